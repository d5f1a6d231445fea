// The place under the editor where one thing at a time opens: a note, the list of notes, or a word. So nothing covers the text.
import { byId } from "../dom.js";

const CRAMPED_PX = 180;

/** Sends "change" when something else, or nothing, is open. */
export const dock = new (class extends EventTarget {
  open = null;

  show(node) {
    this.open = node;
    for (const each of document.querySelectorAll(".docked")) each.hidden = each !== node;
    this.dispatchEvent(new Event("change"));
    if (!node) return;
    if (byId("editor").offsetHeight < CRAMPED_PX) for (const task of document.querySelectorAll("details.task")) task.open = false;
    node.scrollTop = 0;
  }

  /** Focus that would be lost goes to `fallback`. */
  close(fallback) {
    const focused = this.open?.contains(document.activeElement);
    this.show(null);
    if (focused) fallback.focus({ preventScroll: true });
  }
})();

export function closeOnEscape(node, close) {
  byId("draft-pane").addEventListener("keydown", (event) => event.key === "Escape" && !event.isComposing && dock.open === node && close());
}
