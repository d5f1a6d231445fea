// When somebody else has changed the same thing, the teacher sees both and chooses.
import { byId, say } from "../../dom.js";

function nameOf(field, store, essay) {
  if (field === "closing") return "the closing word";
  if (field.startsWith("level:")) return `the level for “${field.slice("level:".length)}”`;
  const span = store.value(field) ?? store.saved(field);
  return span ? `the comment on “${essay.quote(span).slice(0, 60)}”` : "a comment";
}

function wordsOf(value) {
  if (value === null) return "(nothing)";
  return value.status === "struck" ? "(struck)" : String(value.text ?? value);
}

export function askAboutConflicts(store, essay) {
  store.addEventListener("change", () => {
    const [field] = store.conflicts;
    const { returned, teacher } = store.state;
    byId("conflict").hidden = !field;
    if (!field) return;
    const what = nameOf(field, store, essay);
    say(byId("conflict-what"), returned ? `This mark was returned before your change to ${what} was saved.` : `${teacher} changed ${what} on another page. Which do you want?`);
    say(byId("conflict-theirs"), wordsOf(store.saved(field)));
    say(byId("conflict-mine"), wordsOf(store.value(field)));
    say(byId("keep-mine"), returned ? "Take the mark back and keep mine" : "Keep mine");
  });
  byId("keep-mine").addEventListener("click", async () => {
    const [field] = store.conflicts;
    if (!store.state.returned || (await store.act("take-back"))) store.keepMine(field);
    byId("essay").focus({ preventScroll: true });
  });
  byId("use-theirs").addEventListener("click", () => {
    store.useTheirs(store.conflicts[0]);
    byId("essay").focus({ preventScroll: true });
  });
}
