// The handed-in text with its highlights, and the choice of words in it by mouse, touch or keyboard.
// Outside this file a span is in code points, as on the server. Inside, it is in UTF-16 units, as in the DOM.
import { announce, byId, element } from "../../dom.js";

const WORDS = /[\p{L}\p{N}\p{M}]+(?:['’-][\p{L}\p{N}\p{M}]+)*|[^\s\p{L}\p{N}\p{M}]+/gu;
const ENDS_A_SENTENCE = /[.!?。]/;

/** Sends "comment" when the teacher asks to comment on the chosen words, and "pick" with the keys of a highlight. */
export class Essay extends EventTarget {
  chosen = null; // a span
  #node = byId("essay");
  #text;
  #units = [0]; // where each code point starts
  #words;
  #anchor = -1; // the words at the two ends of a choice made by keyboard
  #caret = -1;
  #isChoosing = false; // by keyboard
  #drawn = "";

  constructor(text) {
    super();
    this.#text = text;
    for (const character of text) this.#units.push(this.#units.at(-1) + character.length);
    this.#words = [...text.matchAll(WORDS)].map((word) => ({ start: word.index, end: word.index + word[0].length }));
    document.addEventListener("selectionchange", () => this.#selected());
    this.#node.addEventListener("keydown", (event) => this.#move(event));
    this.#node.addEventListener("click", ({ target }) => {
      if (target.dataset.keys && getSelection().isCollapsed) this.dispatchEvent(new CustomEvent("pick", { detail: target.dataset.keys.split(" ") }));
    });
    // A press would clear the selection before the click.
    byId("add-comment").addEventListener("pointerdown", (event) => event.preventDefault());
    byId("add-comment").addEventListener("click", () => this.dispatchEvent(new Event("comment")));
  }

  quote({ start, end }) {
    return this.#text.slice(this.#units[start], this.#units[end]);
  }

  /** The chosen span, which is then no longer chosen. */
  take() {
    this.#selected();
    const span = this.chosen;
    getSelection().removeAllRanges();
    this.#selected();
    return span;
  }

  /** `marks` have a key, a span and a `look`. Drawing would lose a selection, so it waits for a change. */
  draw(marks, currentKey) {
    const wanted = JSON.stringify(marks);
    if (wanted !== this.#drawn) {
      const chosen = this.chosen;
      this.#drawn = wanted;
      this.#node.replaceChildren(...this.#pieces(marks));
      if (chosen) this.#select(this.#units[chosen.start], this.#units[chosen.end]);
    }
    for (const mark of this.#node.children) mark.classList.toggle("current", mark.dataset.keys.split(" ").includes(currentKey));
  }

  revealCurrent() {
    this.#node.querySelector(".current")?.scrollIntoView({ block: "nearest" });
  }

  /** Starts to choose by keyboard, at the open note or where the last choice ended. */
  focus(span) {
    this.#node.focus({ preventScroll: true });
    if (span) this.#caret = this.#wordAt(this.#units[span.start]);
    this.#chooseWords(Math.max(this.#caret, 0), false);
    this.#isChoosing = Boolean(this.chosen);
  }

  #pieces(marks) {
    const cuts = [...new Set([0, this.#units.length - 1, ...marks.flatMap(({ start, end }) => [start, end])])].sort((a, b) => a - b);
    return cuts.slice(1).map((end, index) => {
      const words = this.quote({ start: cuts[index], end });
      const over = marks.filter((mark) => mark.start < end && mark.end >= end);
      if (!over.length) return words;
      const piece = element("mark", over.map(({ look }) => look).join(" "), words);
      piece.dataset.keys = over.sort((a, b) => a.end - a.start - (b.end - b.start)).map(({ key }) => key).join(" ");
      return piece;
    });
  }

  #selected() {
    const selection = getSelection();
    const range = selection.rangeCount && !selection.isCollapsed ? selection.getRangeAt(0) : null;
    this.chosen = range?.intersectsNode(this.#node) ? this.#spanOf(range) : null;
    const button = byId("add-comment");
    button.hidden = !this.chosen;
    if (!this.chosen) return void (this.#isChoosing = false);
    const words = this.#rangeOf(this.#units[this.chosen.start], this.#units[this.chosen.end]).getBoundingClientRect();
    const page = button.parentElement.getBoundingClientRect();
    button.style.top = `${words.bottom - page.top}px`;
    button.style.left = `${Math.max(0, Math.min(words.left - page.left, page.width - button.offsetWidth))}px`;
  }

  /** Without the spaces at its ends, and without what lies outside the text. */
  #spanOf(range) {
    const from = this.#node.contains(range.startContainer) ? this.#offsetOf(range.startContainer, range.startOffset) : 0;
    const to = this.#node.contains(range.endContainer) ? this.#offsetOf(range.endContainer, range.endOffset) : this.#text.length;
    const words = this.#text.slice(from, to);
    if (!words.trim()) return null;
    let [start, end] = [to - words.trimStart().length, from + words.trimEnd().length];
    // A drag over several words means whole words. Within one, it may mean an ending.
    const [first, last] = [this.#words[this.#wordAt(start)], this.#words[this.#wordAt(end - 1)]];
    if (first !== last && words.trim().includes(" ")) [start, end] = [first.start, last.end];
    return { start: this.#units.findLastIndex((unit) => unit <= start), end: this.#units.findIndex((unit) => unit >= end) };
  }

  #offsetOf(container, offset) {
    const before = new Range();
    before.setStart(this.#node, 0);
    before.setEnd(container, offset);
    return before.toString().length;
  }

  #rangeOf(start, end) {
    const range = new Range();
    range.setStart(...this.#pointAt(start));
    range.setEnd(...this.#pointAt(end));
    return range;
  }

  #pointAt(offset) {
    const walker = document.createTreeWalker(this.#node, NodeFilter.SHOW_TEXT);
    while (walker.nextNode() && offset > walker.currentNode.length) offset -= walker.currentNode.length;
    return [walker.currentNode, offset];
  }

  #select(start, end) {
    getSelection().removeAllRanges();
    getSelection().addRange(this.#rangeOf(start, end));
    this.#selected();
  }

  #wordAt(offset) {
    return this.#words.findIndex(({ end }) => end > offset);
  }

  #move(event) {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.key === "Enter" && this.chosen) {
      event.preventDefault();
      return void this.dispatchEvent(new Event("comment"));
    }
    if (this.#isChoosing && event.key === "Escape") return void this.take();
    // A teacher who starts to type means a comment. As single keys, its letters would set levels and strike notes.
    if (this.#isChoosing && event.key.length === 1 && event.key !== "c") return void this.dispatchEvent(new Event("comment"));
    // After a choice by mouse, the keys go on from there.
    if (this.chosen && this.#units[this.chosen.start] !== this.#words[Math.min(this.#anchor, this.#caret)]?.start) {
      [this.#anchor, this.#caret] = [this.#wordAt(this.#units[this.chosen.start]), this.#wordAt(this.#units[this.chosen.end] - 1)];
    }
    const to = this.#wordAfterKey(event);
    if (to === undefined) return;
    event.preventDefault();
    this.#chooseWords(to, event.shiftKey && this.#anchor >= 0);
  }

  #wordAfterKey({ key, shiftKey }) {
    const [caret, last] = [this.#caret, this.#words.length - 1];
    if (key === "ArrowRight") return caret + 1;
    if (key === "ArrowLeft") return caret - 1;
    if (key === "Home" || key === "End") return key === "Home" ? 0 : last;
    if (key === "ArrowUp") return this.#words.findLastIndex((_, index) => index < caret && this.#startsASentence(index));
    if (key !== "ArrowDown") return undefined;
    const short = shiftKey ? 1 : 0; // a choice stops at the end of its sentence
    const next = this.#words.findIndex((_, index) => index > caret + short && this.#startsASentence(index));
    return next < 0 ? last : next - short;
  }

  #startsASentence(index) {
    const [before, word] = [this.#words[index - 1], this.#words[index]];
    if (!before) return true;
    const gap = this.#text.slice(before.end, word.start);
    return gap.includes("\n") || (gap !== "" && ENDS_A_SENTENCE.test(this.#text.slice(before.start, before.end)));
  }

  #chooseWords(caret, keepsAnchor) {
    if (!this.#words.length) return;
    this.#caret = Math.min(Math.max(caret, 0), this.#words.length - 1);
    if (!keepsAnchor) this.#anchor = this.#caret;
    const [first, last] = [Math.min(this.#anchor, this.#caret), Math.max(this.#anchor, this.#caret)];
    this.#select(this.#words[first].start, this.#words[last].end);
    byId("add-comment").scrollIntoView({ block: "nearest" });
    announce(this.quote(this.chosen));
  }
}
