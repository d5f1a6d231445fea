// Sends each change of a step to the server, and keeps a copy in the browser until it has arrived.
import { csrfToken, showContacts } from "../tutor/api.js";
import { byId, say } from "../tutor/dom.js";
import { forget, keep, recall } from "../tutor/local.js";
import { onLeaving, outlivesPage, Pace } from "../tutor/pace.js";

const RETRY_MS = 3000;
const TIMEOUT_MS = 15000;
const PROBLEMS = {
  offline: "There is no connection. Your work is still here, and we will keep trying.",
  401: "You are signed out. Please reload the page and type your private code.",
};

// A group of checkboxes is one field: the values of the ticked ones, with spaces between.
const checkboxes = (form, name) => [...form.querySelectorAll(`[type=checkbox][name="${name}"]`)];

function valueOf({ form, name, type, value }) {
  if (type !== "checkbox") return value;
  const ticked = checkboxes(form, name).filter((box) => box.checked);
  return ticked.map((box) => box.value).join(" ");
}

function restore(form, name, value) {
  const boxes = checkboxes(form, name);
  for (const box of boxes) box.checked = value.split(" ").includes(box.value);
  if (!boxes.length) form.elements[name].value = value;
}

export class Saver {
  #form;
  #key;
  #fields; // changed, and not yet on the server
  #pastes = [];
  #timer = null;
  #pace = new Pace(() => this.#sendIn(0));
  #parted = null; // what was sent as the page was last left
  #last = Promise.resolve(); // requests go one at a time, so an old one cannot overtake a new one
  leaving = false;

  constructor(form) {
    this.#form = form;
    this.#key = `step:${form.elements.step.value}`;
    this.#fields = recall(this.#key) ?? {};
    for (const [name, value] of Object.entries(this.#fields)) restore(form, name, value);
    if (Object.keys(this.#fields).length) this.send();
    onLeaving(() => this.#leave());
  }

  change(input) {
    this.#fields[input.name] = valueOf(input);
    keep(this.#key, this.#fields);
    this.#status("Saving…");
    if (["radio", "checkbox"].includes(input.type)) this.#sendIn(0);
    else this.#pace.changed();
  }

  paste(size) {
    this.#pastes.push(size);
    this.#sendIn(0);
  }

  /** Resolves to whether the server has everything. */
  send() {
    return (this.#last = this.#last.then(() => this.#send()));
  }

  #sendIn(ms) {
    this.#timer ??= setTimeout(() => {
      this.#timer = null;
      if (!this.leaving) this.send();
    }, ms);
  }

  /** It cannot wait its turn. A page that stays open sends the same again, in order. */
  #leave() {
    const fields = { ...this.#fields, step: this.#form.elements.step.value };
    const body = String(new URLSearchParams(fields));
    if (!Object.keys(this.#fields).length || body === this.#parted) return;
    this.#parted = body;
    this.#post(fields, outlivesPage(body));
  }

  async #send() {
    this.#pace.cancel();
    const [fields, pastes] = [{ ...this.#fields }, [...this.#pastes]];
    const answer = await this.#post({ ...fields, pastes: pastes.join(" "), step: this.#form.elements.step.value });
    showContacts(answer);
    say(byId("step-problem"), answer.problem);
    if (answer.failed) this.#sendIn(RETRY_MS);
    else this.#pastes.splice(0, pastes.length);
    if (answer.problem) {
      if (Object.keys(fields).length) this.#status("Not saved");
      return false;
    }
    for (const name in fields) if (this.#fields[name] === fields[name]) delete this.#fields[name];
    if (Object.keys(this.#fields).length) keep(this.#key, this.#fields);
    else {
      forget(this.#key);
      if (Object.keys(fields).length) this.#status("Saved");
    }
    // A researcher, or another tab, has moved on or released the code.
    if (!this.leaving && (!answer.current || answer.code !== this.#form.dataset.code)) location.replace(this.#form.action);
    return true;
  }

  async #post(fields, keepalive = false) {
    const request = { method: "POST", headers: { "X-CSRFToken": csrfToken() }, body: new URLSearchParams(fields), keepalive };
    try {
      const response = await fetch(this.#form.dataset.save, { ...request, signal: AbortSignal.timeout(TIMEOUT_MS) });
      if ([400, 413].includes(response.status)) return { problem: "This text is too long. Please make it shorter." };
      return response.ok ? await response.json() : { failed: true, problem: PROBLEMS[response.status] ?? PROBLEMS.offline };
    } catch {
      return { failed: true, problem: PROBLEMS.offline };
    }
  }

  #status(text) {
    if (byId("step-status")) byId("step-status").textContent = text;
  }
}
