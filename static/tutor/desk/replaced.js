// Keeps a draft that a file, a message or another tab's text has replaced, for as long as the tab is open.
// The browser's own undo knows only what was typed.
import { announce, byId } from "../dom.js";
import { forget, keep, recall } from "../local.js";

const MOST = 10;
const STORE = "sessionStorage";

export function keepReplaced(draft, id) {
  const [key, button] = [`replaced:${id}`, byId("bring-back")];
  let texts = recall(key, STORE) ?? []; // the latest is last
  let [undos, redos] = [0, 0];
  let written = null; // the keys belong to the browser while the draft differs from this

  function show(text) {
    written = text;
    texts = texts.filter((each) => each.trim()).slice(-MOST);
    if (texts.length) keep(key, texts, STORE);
    else forget(key, STORE);
    button.hidden = !texts.length;
  }

  /** The text that gives way is kept too, so going round loses nothing. */
  function turn(back) {
    const now = draft.value.draft;
    draft.write({ draft: back ? texts.pop() : texts.shift() });
    texts = back ? [now, ...texts] : [...texts, now];
    [undos, redos] = back ? [Math.max(0, undos - 1), redos + 1] : [undos + 1, redos - 1];
    show(draft.value.draft);
    announce("The replaced text is in your draft again.");
  }

  draft.addEventListener("replaced", ({ detail: old }) => {
    if (!old.trim() || old === draft.value.draft) return;
    texts.push(old);
    [undos, redos] = [undos + 1, 0];
    show(draft.value.draft);
  });
  button.addEventListener("click", () => {
    if (byId("draft").readOnly) return;
    turn(true);
    byId("draft").focus();
  });
  byId("draft").addEventListener("keydown", (event) => {
    if (!(event.ctrlKey || event.metaKey) || event.altKey || event.target.readOnly) return;
    // Under a Russian or Greek layout the key has another name.
    const letter = /^[a-z]$/i.test(event.key) ? event.key.toLowerCase() : event.code.replace("Key", "").toLowerCase();
    const back = letter === "z" && !event.shiftKey;
    const possible = back ? undos : ["z", "y"].includes(letter) && redos;
    if (!possible || !texts.length || draft.value.draft !== written) return;
    event.preventDefault();
    turn(back);
  });
  show(null);
}
