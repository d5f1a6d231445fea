// Whether somebody is at work on this page, and the size of what they paste. Studies and classes both record these.

const IDLE_MS = 180000; // long enough to read a reply

/** Calls `listener` with each text that is pasted, dropped or opened as a file, and where it went. */
export function onPaste(listener) {
  const note = (text, target) => text && listener(text, target);
  document.addEventListener("paste", (event) => note(event.clipboardData.getData("text"), event.target));
  document.addEventListener("drop", (event) => note(event.dataTransfer.getData("text"), event.target));
  document.addEventListener("file-opened", (event) => note(event.detail, document.getElementById("draft")));
}

export const sizeOf = (text) => [...text].length;

// Waiting for the tutor counts even in a hidden tab. A study's results take that time off again.
export function whilePresent(report, everyMs) {
  let usedAt = Date.now();
  for (const type of ["pointerdown", "keydown", "input", "scroll"]) addEventListener(type, () => (usedAt = Date.now()), true);
  setInterval(() => {
    if (document.querySelector(".turn:is([data-status=queued], [data-status=running])")) usedAt = Date.now();
    else if (document.hidden) return;
    if (Date.now() - usedAt < IDLE_MS) report();
  }, everyMs);
}
