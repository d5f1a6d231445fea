// An unseen copy of the draft behind the textarea. It carries the highlights, and says where any words are on the screen.
// It also gives the textarea its height, so the two scroll as one and cannot slip apart.
import { byId, element } from "../dom.js";
import { sharedEnds } from "./edits.js";

const MARGIN_PX = 16;

/** Sends "edit" before it draws a new text, so that a listener can set `marks` in time. */
export class Layer extends EventTarget {
  marks = []; // {start, end, look}, where `look` is class names
  teachersMarks = []; // likewise
  text = "";
  #node = byId("marks");
  #drawn = []; // a key for each paragraph
  #selected = null;

  constructor(draft) {
    super();
    const box = byId("draft");
    box.addEventListener("beforeinput", () => (this.#selected = { start: box.selectionStart, end: box.selectionEnd }));
    box.addEventListener("input", ({ inputType }) => {
      this.#edited(inputType ? { inputType, selected: this.#selected, caret: box.selectionEnd } : {});
      // The browser looked for the caret before the textarea had grown.
      if (inputType && document.activeElement === box) this.reveal({ start: box.selectionEnd, end: box.selectionEnd });
    });
    draft.addEventListener("change", () => this.#edited({}));
    this.#edited({});
  }

  #edited(how) {
    const text = byId("draft").value;
    if (text === this.text) return;
    this.text = text;
    this.dispatchEvent(new CustomEvent("edit", { detail: how }));
    this.draw();
  }

  /** Replaces only the paragraphs that changed. */
  draw() {
    const paragraphs = paragraphsOf(this.text, [...this.teachersMarks, ...this.marks]);
    const keys = paragraphs.map(({ text, marks }) => (marks.length ? `${text}\n${JSON.stringify(marks)}` : text));
    const { head, tail, most } = sharedEnds(this.#drawn, keys);
    const kept = Math.min(tail, most - head);
    const nodes = [...this.#node.children];
    const fresh = new DocumentFragment();
    for (const paragraph of paragraphs.slice(head, keys.length - kept)) fresh.append(drawParagraph(paragraph));
    this.#node.insertBefore(fresh, nodes[nodes.length - kept] ?? null);
    for (const node of nodes.slice(head, nodes.length - kept)) node.remove();
    this.#drawn = keys;
  }

  rangeOf({ start, end }) {
    const range = new Range();
    range.setStart(...this.#pointAt(start));
    range.setEnd(...this.#pointAt(end));
    return range;
  }

  /** Whether a point of the screen is on these words. The gap between two lines counts. */
  isAt(span, x, y) {
    const near = ({ left, right, top, bottom, height }) => x >= left && x <= right && y >= top - height / 4 && y <= bottom + height / 4;
    return [...this.rangeOf(span).getClientRects()].some(near);
  }

  /** Scrolls no further than it takes to show the words, or their start if they are too many. */
  reveal(span) {
    const range = this.rangeOf(span);
    const words = (range.getClientRects().length ? range : range.startContainer.parentElement).getBoundingClientRect();
    const view = byId("editor").getBoundingClientRect();
    const by = Math.min(Math.max(0, words.bottom + MARGIN_PX - view.bottom), words.top - MARGIN_PX - view.top);
    if (by) byId("editor").scrollTop += by;
  }

  #pointAt(position) {
    const lines = this.text.slice(0, position).split("\n");
    const paragraph = this.#node.children[lines.length - 1];
    const walker = document.createTreeWalker(paragraph, NodeFilter.SHOW_TEXT);
    let offset = lines.at(-1).length;
    while (walker.nextNode()) {
      if (offset <= walker.currentNode.length) return [walker.currentNode, offset];
      offset -= walker.currentNode.length;
    }
    return [paragraph.firstChild, 0]; // an empty line's <br>
  }
}

function paragraphsOf(whole, allMarks) {
  let next = 0;
  return whole.split("\n").map((text) => {
    const [from, to] = [next, next + text.length];
    next = to + 1;
    const within = ({ start, end, look }) => ({ start: Math.max(start, from) - from, end: Math.min(end, to) - from, look });
    return { text, marks: allMarks.filter(({ start, end }) => start < to && end > from).map(within) };
  });
}

/** Where highlights overlap, they nest, and each draws its own line. */
function drawParagraph({ text, marks }) {
  const paragraph = document.createElement("div");
  const cuts = [...new Set([0, text.length, ...marks.flatMap(({ start, end }) => [start, end])])].sort((a, b) => a - b);
  cuts.slice(1).forEach((to, index) => {
    const over = marks.filter(({ start, end }) => start < to && end >= to);
    const inner = over.reduce((parent, { look }) => parent.appendChild(element("mark", look, "")), paragraph);
    inner.append(text.slice(cuts[index], to));
  });
  if (!text) paragraph.append(document.createElement("br"));
  return paragraph;
}
