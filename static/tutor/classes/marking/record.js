// Reports a pupil's writing time on an assignment, and the size of what they paste into the draft.
import { post } from "../../api.js";
import { byId, randomKey } from "../../dom.js";
import { onLeaving } from "../../pace.js";
import { onPaste, sizeOf, whilePresent } from "../../presence.js";

const EVERY_MS = 30000;

const [box, page] = [byId("draft"), randomKey()];
const sizes = []; // all of this page's go with each report, so a lost one costs nothing
let ownWords = "";
let hasBegun = false;

function report() {
  if (!hasBegun) return; // reading the task or the comments is not writing
  const path = `conversations/${byId("desk").dataset.conversation}/writing/`;
  post(path, { page, pastes: sizes.join(" ") }, { keepalive: true }).catch(() => {});
}

function begin() {
  hasBegun = true;
  report();
}

// Moving words within the draft brings in nothing new.
for (const type of ["cut", "copy", "dragstart"]) box.addEventListener(type, () => (ownWords = box.value.slice(box.selectionStart, box.selectionEnd)));
onPaste((text, target) => {
  if (target !== box || text.replace(/\r\n?/g, "\n").trim() === ownWords.trim()) return;
  sizes.push(sizeOf(text));
  begin();
});
box.addEventListener("input", begin, { once: true });
box.addEventListener("blur", report); // so the time up to Hand in counts
onLeaving(report);
whilePresent(report, EVERY_MS);
