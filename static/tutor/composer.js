// The message box. Its text leaves only once the server has it, and comes back if the turn fails.
import { byId, randomKey, say } from "./dom.js";
import { forget, keep, recall } from "./local.js";

export class Composer {
  #box = byId("message");
  #storageKey;
  #submit;
  #sent = null; // {key, message} until the turn is seen: sending it again makes no second turn
  #sending = false;
  #busy = false;

  constructor(id, submit) {
    this.#storageKey = `message:${id}`;
    this.#submit = submit;
    const kept = recall(this.#storageKey);
    this.#sent = kept?.sent ?? null;
    this.#write(this.#box.value || (kept?.text ?? ""));
    this.#listen();
  }

  set busy(busy) {
    if (this.#busy && !busy) this.complain("");
    this.#busy = busy;
    if (!busy && document.activeElement === byId("stop")) this.#box.focus();
    byId("stop").hidden = !busy;
    byId("send").setAttribute("aria-disabled", busy);
  }

  complain(text) {
    say(byId("message-error"), text);
  }

  suggest(text) {
    this.#write([this.#box.value.trimEnd(), text].filter(Boolean).join("\n\n"));
    this.#box.focus();
  }

  /** The server has this turn. */
  received(turn) {
    if (turn.key !== this.#sent?.key) return;
    const { message } = this.#sent;
    const text = this.#box.value;
    this.#sent = null;
    this.#write(text.startsWith(message) ? text.slice(message.length) : text);
    this.complain("");
  }

  giveBack(message) {
    if (!this.#box.value.trim()) this.#write(message);
  }

  takeAgain(message) {
    if (this.#box.value === message) this.#write("");
  }

  #listen() {
    this.#box.addEventListener("input", () => {
      this.complain("");
      this.#changed();
    });
    this.#box.addEventListener("keydown", (event) => {
      if (!sends(event)) return;
      event.preventDefault();
      this.#send();
    });
    byId("composer").addEventListener("submit", (event) => {
      event.preventDefault();
      this.#send();
    });
    byId("send").addEventListener("click", (event) => event.detail > 1 && event.preventDefault()); // a double click
  }

  async #send() {
    const message = this.#box.value;
    if (this.#sending) return;
    if (this.#busy) return this.complain(message.trim() ? "Please wait for the reply, or press Stop." : "");
    if (!message.trim()) return this.complain("Please write a message first.");
    if (this.#sent?.message !== message) this.#sent = { key: randomKey(), message };
    this.#changed();
    this.#sending = true;
    try {
      await this.#submit(this.#sent);
    } catch (error) {
      if (this.#sent) this.complain(error.message); // otherwise the socket has shown that it arrived
    }
    this.#sending = false;
  }

  #write(text) {
    this.#box.value = text;
    this.#changed();
  }

  #changed() {
    if (this.#box.value) keep(this.#storageKey, { text: this.#box.value, sent: this.#sent });
    else forget(this.#storageKey);
  }
}

// Safari ends the composition before it reports the Enter that confirms it, which then has only keyCode 229.
// On a touch keyboard Enter is the only way to a new line.
function sends(event) {
  const composing = event.isComposing || event.keyCode === 229;
  return event.key === "Enter" && !event.shiftKey && !composing && !matchMedia("(pointer: coarse)").matches;
}
