// Hand in. It sends the text that is on the page, whether or not that has been saved.
import { get, post } from "../api.js";
import { draft } from "../desk.js";
import { byId, randomKey, say } from "../dom.js";

const path = `conversations/${byId("desk").dataset.conversation}/`;
const dialog = byId("hand-in-dialog");
let sent = null; // until its receipt has come: sending it again hands in nothing new
let sending = false;

/** Resolves to how the work stands, or to null with no connection. */
async function refresh() {
  const state = await get(`${path}assignment/`).catch(() => null);
  if (state) byId("assignment-state").innerHTML = state.html;
  return state;
}

function refuse(why) {
  say(byId("hand-in-error"), why);
  byId("hand-in-question").hidden = byId("hand-in-now").hidden = Boolean(why);
}

async function ask() {
  const { words } = draft;
  const [fewest, most] = [dialog.dataset.fewest, dialog.dataset.most].map(Number);
  say(byId("hand-in-words"), `${words} ${words === 1 ? "word" : "words"}`);
  byId("hand-in-length").hidden = words >= fewest && !(most && words > most);
  byId("hand-in-receipt").replaceChildren();
  say(byId("hand-in-heading"), "Hand in your text");
  refuse(draft.isEmpty ? "Your draft is empty. Write something first." : "");
  dialog.showModal();
  const state = await refresh();
  byId("hand-in-late").hidden = !state?.would_be_late;
  if (state?.why_not_taken && !sent && !byId("hand-in-now").hidden) refuse(state.why_not_taken);
}

async function handIn() {
  const text = draft.value.draft;
  if (sent?.draft !== text) sent = { key: randomKey(), draft: text };
  say(byId("hand-in-error"), "");
  draft.save();
  try {
    const answer = await post(`${path}hand-in/`, sent);
    sent = null;
    say(byId("hand-in-heading"), "Your text is handed in");
    byId("hand-in-question").hidden = byId("hand-in-now").hidden = true;
    byId("hand-in-receipt").innerHTML = answer.receipt_html;
    byId("assignment-state").innerHTML = answer.html;
    byId("hand-in-close").focus();
  } catch (error) {
    say(byId("hand-in-error"), error.message);
  }
}

byId("hand-in")?.addEventListener("click", ask);
byId("hand-in-now").addEventListener("click", async () => {
  if (sending) return;
  sending = true;
  await handIn();
  sending = false;
});
document.addEventListener("turn-ended", refresh);
// The dialog would cover the help contacts. The bar still shows that the text is handed in.
document.addEventListener("contacts", () => dialog.close());
