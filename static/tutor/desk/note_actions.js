// Tells the server what the learner did with notes, in order. What it has not got yet outlives a lost connection and a reload.
import { post } from "../api.js";
import { forget, keep, recall } from "../local.js";

const RETRY_MS = 3000;
const STATUS_AFTER = { done: "done", disagreed: "disagreed", reopened: "open" };

/** Asking again would not help. */
export const isRefusal = (error) => [400, 403, 404].includes(error.status);

export class NoteActions {
  #key;
  #waiting;
  #sending = false;
  #statuses = new Map(); // what was chosen here is newer than any answer that is on its way

  constructor(conversation) {
    this.#key = `notes:${conversation}`;
    this.#waiting = recall(this.#key) ?? [];
    this.#waiting.forEach((done) => this.#apply(done));
    this.#send();
  }

  statusOf(note) {
    return this.#statuses.get(note.id) ?? note.status;
  }

  add({ id }, action) {
    this.#apply({ id, action });
    this.#waiting.push({ id, action });
    keep(this.#key, this.#waiting);
    this.#send();
  }

  #apply({ id, action }) {
    if (action in STATUS_AFTER) this.#statuses.set(id, STATUS_AFTER[action]);
  }

  async #send() {
    if (this.#sending) return;
    this.#sending = true;
    while (this.#waiting.length) {
      const { id, action } = this.#waiting[0];
      const settled = await post(`notes/${id}/`, { action }).then(() => true, isRefusal);
      if (!settled) await new Promise((wake) => setTimeout(wake, RETRY_MS));
      else if (this.#waiting.shift() && this.#waiting.length) keep(this.#key, this.#waiting);
      else forget(this.#key);
    }
    this.#sending = false;
  }
}
