// The Get feedback button, and the link to the versions that it makes.
import { get } from "../api.js";
import { chat, draft } from "../desk.js";
import { byId, say } from "../dom.js";
import { showTab } from "../tabs.js";
import { askForEstimate, inviteWhileScoring } from "./estimate.js";

const button = byId("get-feedback");
const { message } = button.dataset;
const hasEstimates = Boolean(byId("estimate"));
let scored = null; // the latest text that has its score
let asking = false;

const plain = (text) => text.replace(/\r\n?/g, "\n").trim();
const isScored = () => Boolean(scored) && Object.entries(scored).every(([name, text]) => plain(text) === plain(draft.value[name]));

async function refresh() {
  if (!byId("versions-link")) return;
  const found = await get(`conversations/${byId("desk").dataset.conversation}/versions/`).catch(() => null);
  if (!found) return;
  scored = found.scored;
  byId("versions-link").hidden = found.count < 2;
}

async function getFeedback() {
  if (draft.isEmpty) {
    say(byId("nothing-written"), "Write something in your draft first.");
    return byId("draft").focus();
  }
  const answer = hasEstimates && !chat.isBusy && !isScored() ? await askForEstimate() : {};
  if (!answer) return;
  showTab("chat");
  if (!button.offsetParent) byId("transcript").focus(); // on a phone the button is now out of sight
  await chat.ask({ message, ...answer });
}

button.addEventListener("click", async (event) => {
  if (asking || event.detail > 1) return;
  asking = true;
  await getFeedback();
  asking = false;
});
draft.addEventListener("change", () => say(byId("nothing-written"), ""));
document.addEventListener("turn-ended", refresh);
if (byId("estimate-invitation")) inviteWhileScoring((turn) => turn.message !== message && !isScored());
refresh();
