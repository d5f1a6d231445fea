// Selected words offer "Ask about this" and "Look up". The buttons come next after the editor, so Tab reaches them.
import { post } from "../api.js";
import { askTutor, layer } from "../desk.js";
import { byId, say } from "../dom.js";
import { closeOnEscape, dock } from "./dock.js";

const GAP_PX = matchMedia("(pointer: coarse)").matches ? 28 : 8; // a finger's selection has handles under it
const QUOTED_CHARS = 600; // the tutor reads the draft, so the two ends of a long passage are enough
const SENTENCE_CHARS = 300; // on each side of a word
const WORD_CHARS = 100;
const WORD_OR_PHRASE = /^\P{L}*\p{L}[\p{L}\p{M}'’-]*(?: [\p{L}\p{M}'’-]+){0,2}\P{L}*$/u;

const [box, tools, ask, lookUp] = ["draft", "selection-tools", "ask-about", "look-up"].map(byId);
const selection = () => ({ start: box.selectionStart, end: box.selectionEnd });
const selected = () => box.value.slice(box.selectionStart, box.selectionEnd).trim();
let dragging = false;
let latestLookUp = 0;

function offer() {
  const words = !dragging && byId("editor").contains(document.activeElement) ? selected() : "";
  const isWord = words.length <= WORD_CHARS && WORD_OR_PHRASE.test(words);
  tools.hidden = !words || !(ask || isWord);
  if (tools.hidden) return;
  if (lookUp) lookUp.hidden = !isWord;
  place();
}

/** Under the selection, or above it where there is no room, and always in view. */
function place() {
  const words = layer.rangeOf(selection()).getBoundingClientRect();
  const [page, view] = [box, byId("editor")].map((node) => node.getBoundingClientRect());
  const { offsetWidth: width, offsetHeight: height } = tools;
  const fitting = [words.bottom + GAP_PX, words.top - GAP_PX - height].find((top) => top >= view.top && top + height <= view.bottom);
  const left = (words.left + words.right - width) / 2 - page.left;
  tools.style.top = `${(fitting ?? view.bottom - height - GAP_PX) - page.top}px`;
  tools.style.left = `${Math.max(8, Math.min(left, page.width - width - 8))}px`;
}

function shortened(passage) {
  const characters = [...passage];
  if (characters.length <= QUOTED_CHARS) return passage;
  return `${characters.slice(0, QUOTED_CHARS / 2).join("")} … ${characters.slice(-QUOTED_CHARS / 2).join("")}`;
}

function sentenceAround({ start, end }) {
  const before = [...box.value.slice(0, start).split(/[.!?]\s|\n/).at(-1)].slice(-SENTENCE_CHARS);
  const after = [...box.value.slice(end).split(/(?<=[.!?])\s|\n/, 1)[0]].slice(0, SENTENCE_CHARS);
  return [...before, box.value.slice(start, end), ...after].join("");
}

async function showWord() {
  const [number, word, span] = [++latestLookUp, selected(), selection()];
  const entry = byId("word-entry");
  entry.replaceChildren();
  say(byId("word-status"), `Looking up “${word}”…`);
  dock.show(byId("word"));
  byId("word").focus({ preventScroll: true });
  const path = `conversations/${byId("desk").dataset.conversation}/look-up/`;
  const answer = await post(path, { word, sentence: sentenceAround(span) }).catch((error) => ({ problem: error.message }));
  if (number !== latestLookUp) return;
  say(byId("word-status"), answer.problem ?? "");
  entry.innerHTML = answer.html ?? ""; // the server's template has escaped every text
  if (dock.open === byId("word") && document.activeElement !== box) layer.reveal(selection());
}

function drag(now) {
  dragging = now;
  offer();
}

box.addEventListener("pointerdown", ({ pointerType, button }) => drag(pointerType === "mouse" && button === 0));
for (const type of ["pointerup", "pointercancel"]) addEventListener(type, () => dragging && drag(false));
for (const type of ["select", "input", "focus"]) box.addEventListener(type, offer);
document.addEventListener("selectionchange", offer);
addEventListener("resize", offer);
byId("editor").addEventListener("focusout", ({ relatedTarget }) => (tools.hidden ||= !byId("editor").contains(relatedTarget)));
tools.addEventListener("mousedown", (event) => event.preventDefault()); // keeps the selection
ask?.addEventListener("click", () => askTutor(`I have a question about this part of my draft: “${shortened(selected())}”\n`));
if (lookUp) {
  lookUp.addEventListener("click", showWord);
  byId("word-close").addEventListener("click", () => dock.close(box));
  closeOnEscape(byId("word"), () => dock.close(box));
}
