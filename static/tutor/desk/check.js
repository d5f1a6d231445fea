// Asks the server to check the draft's English: at a press, after Get feedback, and after an edit.
import { post } from "../api.js";
import { isRefusal } from "./note_actions.js";

const PAUSE_MS = 1200; // in the typing
const LEAST_GAP_MS = 4000; // between two checks that nobody asked for
const FIRST_WAIT_MS = 200;
const LONGEST_WAIT_MS = 10_000;
const RETRY_MS = 5000;

/** One request is under way at a time, so the server ends with the newest text. */
export class Checker {
  #path;
  #on;
  #wanted = null; // {body, asked}: a function that gives the request, and whether the learner asked for it
  #running = false;
  #timer;
  #lastAt = -Infinity;

  /** `on.answer(answer, asked)`, `on.waiting(asked)` and `on.failed(error, asked)` hear what happens. */
  constructor(conversation, on) {
    this.#path = `conversations/${conversation}/check/`;
    this.#on = on;
  }

  now(body, asked) {
    clearTimeout(this.#timer);
    this.#wanted = { body, asked: asked || this.#wanted?.asked };
    this.#run();
  }

  soon(body) {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.now(body, false), Math.max(PAUSE_MS, this.#lastAt + LEAST_GAP_MS - performance.now()));
  }

  async #run() {
    if (this.#running) return;
    this.#running = true;
    while (this.#wanted) {
      const { body, asked } = this.#wanted;
      this.#wanted = null;
      this.#on.waiting(asked);
      await this.#check(body, asked);
    }
    this.#running = false;
  }

  async #check(body, asked) {
    const sent = body();
    if (!asked) this.#lastAt = performance.now();
    try {
      let answer = await post(this.#path, sent);
      for (let wait = FIRST_WAIT_MS; answer.pending; wait = Math.min(1.5 * wait, LONGEST_WAIT_MS)) {
        await new Promise((wake) => setTimeout(wake, wait));
        answer = await post(this.#path, sent);
      }
      this.#on.answer(answer, asked);
    } catch (error) {
      this.#on.failed(error, asked);
      if (isRefusal(error) || asked) return;
      clearTimeout(this.#timer);
      this.#timer = setTimeout(() => this.now(body, false), RETRY_MS);
    }
  }
}
