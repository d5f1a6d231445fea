// Joins the parts of the marking screen.
import { announce, byId, say } from "../../dom.js";
import { askAboutConflicts } from "./conflicts.js";
import { Essay } from "./essay.js";
import { listenForKeys } from "./keys.js";
import { Levels } from "./levels.js";
import { Remarks } from "./remarks.js";
import { replyItem, sendReplies } from "./replies.js";
import { Store } from "./store.js";

const start = JSON.parse(byId("marking-start").textContent);
const store = new Store(`marking/${start.id}/`, `mark:${start.user}:${start.id}:`, start.state);
const essay = new Essay(start.text);
const remarks = new Remarks(store, essay, start.frequent);
const levels = new Levels(store);
const closing = byId("closing");

function show() {
  const { returned, tutor } = store.state;
  byId("marking").toggleAttribute("data-returned", returned);
  byId("returned").hidden = !returned;
  byId("return").hidden = returned;
  byId("levels").disabled = closing.readOnly = returned;
  if (closing.value !== (store.value("closing") ?? "")) closing.value = store.value("closing") ?? "";
  say(byId("save-status"), store.status);
  say(byId("problem"), store.problem);
  say(byId("tutor-status"), tutor.is_reading ? "The tutor is still reading. You need not wait." : "");
  remarks.show();
  levels.show();
  showReplies();
}

function showReplies() {
  const { replies } = store.state;
  byId("replies").hidden = !replies.length;
  if (replies.length === byId("reply-list").children.length) return;
  const about = ({ comment }) => {
    const remark = remarks.all.find(({ key }) => key === comment);
    return remark ? ` on “${essay.quote(remark).slice(0, 60)}”` : "";
  };
  byId("reply-list").replaceChildren(...replies.map((reply) => replyItem(reply, about(reply))));
}

async function saveAll() {
  if ((await store.save()) || (await store.save())) return true; // the first may have been overtaken
  if (store.conflicts.length) byId("keep-mine").focus();
  else say(byId("problem"), store.problem || "Your changes have not reached the server yet, so you are still on this page.");
  return false;
}

async function follow(link) {
  if (link && (await saveAll())) location.assign(link.href);
}

async function returnMark() {
  if (!(await saveAll())) return;
  const question = "Not every criterion has a level, so the pupil will get no total. Return it anyway?";
  if (levels.missing && store.fields.length && !confirm(question)) return;
  remarks.close();
  if (await store.act("return", { revision: store.state.revision })) byId("next").focus();
}

function undo() {
  remarks.close();
  announce(store.undo() ? "Undone." : "There is nothing to undo.");
}

const unlessReturned = (action) => (key) => store.state.returned || action(key);

listenForKeys(
  {
    n: () => follow(byId("next")),
    p: () => follow(byId("previous")),
    j: () => remarks.step(1),
    k: () => remarks.step(-1),
    y: unlessReturned(() => remarks.keep()),
    Y: unlessReturned(() => remarks.keepAll()),
    e: unlessReturned(() => remarks.edit()),
    x: unlessReturned(() => remarks.strike()),
    X: unlessReturned(() => remarks.strikeAlike()),
    c: unlessReturned(() => remarks.add()),
    a: unlessReturned(() => levels.accept()),
    w: () => closing.focus(),
    z: undo,
    "?": () => byId("keys").showModal(),
    Escape: () => remarks.close(),
  },
  unlessReturned((digit) => levels.press(digit)),
);

for (const link of document.querySelectorAll("a[data-saves]")) {
  link.addEventListener("click", (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return; // it opens elsewhere
    event.preventDefault();
    follow(link);
  });
}
closing.addEventListener("focus", () => store.remember(["closing"]));
closing.addEventListener("input", () => store.type("closing", closing.value || null));
byId("undo").addEventListener("click", undo);
byId("return").addEventListener("click", returnMark);
byId("take-back").addEventListener("click", async () => (await store.act("take-back")) && byId("return").focus());
sendReplies(byId("answer"), `message:answer:${start.user}:${start.id}`, async (reply) => {
  if (!(await store.act("answer", reply))) throw new Error(store.problem);
});
store.addEventListener("theirs", () => say(byId("news"), `${store.state.teacher} has changed this mark on another page. You see those changes now.`));
store.addEventListener("change", show);
askAboutConflicts(store, essay);
show();
