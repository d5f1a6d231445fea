// The place beside or under the editor where one thing at a time opens: a note, the list of notes, or a word. So nothing covers the text.
import { byId } from "../dom.js";

const LINES = 13; // of the draft, with its margin, which a task that is open must leave

/** Sends "change" when something else, or nothing, is open. */
export const dock = new (class extends EventTarget {
  open = null;

  show(node) {
    this.open = node;
    for (const each of document.querySelectorAll(".docked")) each.hidden = each !== node;
    this.dispatchEvent(new Event("change"));
    if (!node) return;
    if (isCramped()) for (const task of document.querySelectorAll("details.task")) task.open = false;
    node.scrollTop = 0;
  }

  /** Focus that would be lost goes to `fallback`. */
  close(fallback) {
    const focused = this.open?.contains(document.activeElement);
    this.show(null);
    if (focused) fallback.focus({ preventScroll: true });
  }
})();

const isCramped = () => byId("editor").offsetHeight < LINES * parseFloat(getComputedStyle(byId("draft")).lineHeight);

// On a wide screen the notes stand over the chat, and the stylesheet moves the chat down by their height.
const beside = [...document.querySelectorAll(".notes .docked")];
const watcher = new ResizeObserver(() => {
  byId("desk").style.setProperty("--beside", `${Math.max(...beside.map((node) => node.offsetHeight))}px`);
});
for (const node of beside) watcher.observe(node);

export function closeOnEscape(node, close) {
  byId("draft-pane").addEventListener("keydown", (event) => event.key === "Escape" && !event.isComposing && dock.open === node && close());
}
