// Small helpers. Schools serve over plain http, where crypto.randomUUID and navigator.clipboard are missing.

export const byId = (id) => document.getElementById(id);

export function element(tag, className, text) {
  return Object.assign(document.createElement(tag), { className, textContent: text });
}

/** Shows the text, or hides the node when there is none. The same text is not set twice, nor read out twice. */
export function say(node, text) {
  if (node.textContent !== text) node.textContent = text;
  node.hidden = !text;
}

/** `html` is made and escaped by the server. The focus goes to the element that has the same ID. */
export function replaceKeepingFocus(box, html) {
  const focused = box.contains(document.activeElement) && document.activeElement.id;
  box.innerHTML = html;
  if (focused) byId(focused)?.focus({ preventScroll: true });
}

export function announce(text) {
  byId("announcer").textContent = text;
}

export function randomKey() {
  return [...crypto.getRandomValues(new Uint8Array(16))].map((byte) => byte.toString(16).padStart(2, "0")).join("");
}

export async function copy(text) {
  try {
    await navigator.clipboard.writeText(text);
    return true;
  } catch {
    return copyBySelection(text);
  }
}

function copyBySelection(text) {
  const focused = document.activeElement;
  const box = document.body.appendChild(element("textarea", "visually-hidden", text));
  box.select();
  const copied = document.execCommand("copy");
  box.remove();
  focused.focus();
  return copied;
}
