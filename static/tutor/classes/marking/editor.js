// The box in which one comment at a time is written, with the teacher's frequent comments under it.
import { byId, element } from "../../dom.js";

const OFFERED = 5;

/** Sends "type" as the text changes, "done" when the teacher has finished with it, and "leave" on Escape. */
export class Editor extends EventTarget {
  node = byId("comment-editor");
  box = byId("comment-text");
  #list = byId("frequent");
  #frequent;

  constructor(frequent) {
    super();
    this.#frequent = frequent;
    this.box.addEventListener("input", () => this.#typed());
    this.node.addEventListener("keydown", (event) => this.#pressed(event));
    byId("comment-done").addEventListener("click", () => this.#done());
    this.#list.addEventListener("click", ({ target }) => {
      if (!target.matches("button")) return;
      this.box.value = target.textContent;
      this.#typed();
      this.#done();
    });
  }

  open(parent, text) {
    parent.append(this.node);
    this.node.hidden = false;
    this.box.value = text;
    this.#offer();
    this.box.focus({ preventScroll: true });
  }

  close() {
    this.node.hidden = true;
    byId("marking").append(this.node);
  }

  /** So that it can be used again in this text. */
  learn(text) {
    if (text && !this.#frequent.includes(text)) this.#frequent.push(text);
  }

  #typed() {
    this.#offer();
    this.dispatchEvent(new Event("type"));
  }

  #done() {
    this.dispatchEvent(new Event("done"));
  }

  #offer() {
    const typed = this.box.value.toLowerCase().split(/\s+/);
    const fits = (text) => text !== this.box.value && typed.every((word) => text.toLowerCase().includes(word));
    const buttons = this.#frequent.filter(fits).slice(0, OFFERED).map((text) => element("button", "quiet", text));
    this.#list.replaceChildren(...buttons);
    this.#list.hidden = !buttons.length;
  }

  #pressed(event) {
    if (event.isComposing || event.keyCode === 229) return; // Safari reports only the code
    const inBox = event.target === this.box;
    const stops = [this.box, ...this.#list.children];
    const at = stops.indexOf(event.target);
    const leavesBox = this.box.selectionStart === this.box.value.length && stops.length > 1;
    if (event.key === "Escape") this.dispatchEvent(new Event("leave"));
    else if (inBox && event.key === "Enter" && !event.shiftKey) this.#done();
    else if (event.key === "ArrowDown" && (inBox ? leavesBox : at > 0)) stops[at + 1]?.focus();
    else if (event.key === "ArrowUp" && at > 0) stops[at - 1].focus();
    else return;
    event.preventDefault();
  }
}
