// Single keys, which the teacher can turn off: speech input and screen readers need them for themselves.
import { byId } from "../../dom.js";
import { keep, recall } from "../../local.js";

const SWITCHED_OFF = "marking-keys-off";
const TAKES_TEXT = "textarea, select, input:not([type=radio], [type=checkbox])";
const MAY_REPEAT = ["j", "k"];

/** `actions` are by key. */
export function listenForKeys(actions, onDigit) {
  const inUse = byId("use-keys");
  inUse.checked = !recall(SWITCHED_OFF);
  inUse.addEventListener("change", () => keep(SWITCHED_OFF, !inUse.checked));
  byId("show-keys").addEventListener("click", () => byId("keys").showModal());

  document.addEventListener("keydown", (event) => {
    if (event.isComposing || event.altKey || byId("keys").open) return;
    if (event.ctrlKey || event.metaKey) return void (event.key === "Enter" && !event.repeat && actions.n());
    if (event.defaultPrevented || event.target !== document.activeElement) return; // the key has just opened a comment
    if (event.target.matches(TAKES_TEXT)) return void (event.key === "Escape" && byId("essay").focus({ preventScroll: true }));
    // Shift decides the case, so Caps Lock changes nothing.
    const letter = event.shiftKey ? event.key.toUpperCase() : event.key.toLowerCase();
    const key = event.key.length === 1 ? letter : event.key;
    if ((!inUse.checked && key !== "Escape") || (event.repeat && !MAY_REPEAT.includes(key))) return;
    const action = /^\d$/.test(key) ? () => onDigit(key) : actions[key];
    if (!action) return;
    event.preventDefault();
    action();
  });
}
