// The mark as this page has it: what the server has, with this page's unsaved changes on top.
// A mark is a set of fields (a level, a comment, the closing word), and each is saved by itself.
// So two teachers meet only if both change the same one, and then the second is asked.
import { get, post } from "../../api.js";
import { randomKey } from "../../dom.js";
import { forget, keep, keysFrom, recall } from "../../local.js";
import { onLeaving, outlivesPage } from "../../pace.js";

const TYPING_MS = 600;
const RETRY_MS = 3000;
const LOOK_MS = 10000; // for a colleague's changes
const LOOK_SOON_MS = 2500; // while the tutor is reading
const GONE = "This work is not here any more. Copy what you need before you leave the page.";

const canonical = (value) => JSON.stringify(value ?? null, ["start", "end", "status", "text"]);
const same = (a, b) => canonical(a) === canonical(b);

/** Sends "change", and "theirs" when somebody else's change has arrived. */
export class Store extends EventTarget {
  state; // the server's
  problem = ""; // why it refused
  #path;
  #rubric; // that this page shows
  #storageKey; // one for each page, so that two tabs never overwrite each other's copy
  #pending = new Map(); // by field: its `value`, the values that it may replace, and `inConflict`
  #undoable = [];
  #saving = null;
  #timer = null;
  #writes = 0; // so that a slow answer cannot bring back an older state
  #failing = false;
  #kept = true;

  constructor(path, storagePrefix, state) {
    super();
    [this.#path, this.#storageKey, this.state] = [path, storagePrefix + randomKey(), state];
    this.#rubric = state.rubric;
    this.#recover(storagePrefix);
    this.#lookLater();
    addEventListener("online", () => this.save());
    addEventListener("focus", () => this.#look());
    onLeaving(() => this.#due.length && this.#send(true));
    addEventListener("beforeunload", (event) => this.#pending.size && event.preventDefault());
    this.save();
  }

  value(field) {
    return this.#pending.has(field) ? this.#pending.get(field).value : this.saved(field);
  }

  saved(field) {
    return this.state.fields[field] ?? null;
  }

  get fields() {
    return [...new Set([...Object.keys(this.state.fields), ...this.#pending.keys()])].filter((field) => this.value(field) !== null);
  }

  get conflicts() {
    return [...this.#pending].filter(([, change]) => change.inConflict).map(([field]) => field);
  }

  get status() {
    if (!this.#pending.size) return "Saved";
    if (this.problem || this.conflicts.length) return "Not saved";
    if (!this.#failing) return "Saving…";
    return this.#kept ? "Saved on this device only" : "Not saved";
  }

  /** One step that Undo takes back. `values` are by field. */
  set(values) {
    if (this.state.returned || !Object.keys(values).length) return;
    this.remember(Object.keys(values));
    this.#put(values, 0);
  }

  type(field, value) {
    this.#put({ [field]: value }, TYPING_MS);
  }

  remember(fields) {
    this.#undoable.push(Object.fromEntries(fields.map((field) => [field, this.value(field)])));
  }

  /** Returns whether there was anything to undo. */
  undo() {
    while (this.#undoable.length && !this.state.returned) {
      const values = this.#undoable.pop();
      if (Object.entries(values).every(([field, value]) => same(value, this.value(field)))) continue;
      this.#put(values, 0);
      return true;
    }
    return false;
  }

  keepMine(field) {
    this.#pending.set(field, { value: this.value(field), seen: [this.saved(field)] });
    this.#changed();
    return this.save();
  }

  useTheirs(field) {
    this.#pending.delete(field);
    this.#changed();
  }

  /** Saves now. Resolves to whether the server has everything. */
  async save() {
    while (this.#saving) await this.#saving;
    if (this.#due.length) await this.#send(false);
    return !this.#pending.size;
  }

  /** Returning, taking back, or answering a reply. Resolves to whether it was done. */
  async act(action, body = {}) {
    this.#writes += 1;
    this.problem = "";
    try {
      this.#take(await post(`${this.#path}${action}/`, body));
    } catch (error) {
      this.problem = error.status === 404 ? GONE : error.message;
      if (error.status === 409) await this.#look();
    }
    this.#writes += 1;
    this.#changed();
    return !this.problem;
  }

  get #due() {
    return [...this.#pending].filter(([, change]) => !change.inConflict);
  }

  #put(values, delay) {
    for (const [field, value] of Object.entries(values)) {
      const change = this.#pending.get(field) ?? { seen: [this.saved(field)] };
      this.#pending.set(field, { ...change, value });
    }
    this.#saveIn(delay);
    this.#changed();
  }

  #saveIn(delay) {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.save(), delay);
  }

  #send(leaving) {
    const changes = this.#due.map(([field, { value, seen }]) => ({ field, value, seen }));
    // A save whose answer is lost may have arrived. The first and the latest are remembered: at worst the teacher is asked.
    for (const [, change] of this.#due) {
      const isKnown = change.seen.some((value) => same(value, change.value));
      if (!isKnown) change.seen = [...change.seen.slice(0, 2), ...change.seen.slice(2).slice(-1), change.value];
    }
    this.#keepCopy();
    const keepalive = leaving && outlivesPage(JSON.stringify(changes));
    const number = ++this.#writes;
    const saving = post(`${this.#path}save/`, { changes }, { keepalive })
      .then((answer) => number === this.#writes && this.#answered(changes, answer), (error) => this.#failed(error))
      .finally(() => {
        if (this.#saving === saving) this.#saving = null;
        if (this.#due.length && !this.problem) this.#saveIn(this.#failing ? RETRY_MS : TYPING_MS);
        this.#changed();
      });
    return (this.#saving = saving);
  }

  #answered(changes, answer) {
    [this.#failing, this.problem] = [false, ""];
    this.#take(answer, changes.map(({ field }) => field));
    for (const { field, value } of changes) {
      const change = this.#pending.get(field);
      if (!change) continue;
      if (answer.conflicts.includes(field)) change.inConflict = true;
      else if (same(change.value, value)) this.#pending.delete(field);
      else change.seen = [this.saved(field)];
    }
  }

  #failed(error) {
    const refused = [400, 404, 413].includes(error.status); // sending it again would not help
    this.#failing = true;
    this.problem = refused ? (error.status === 404 ? GONE : error.message) : "";
  }

  #take(state, ownFields = []) {
    const fields = Object.keys({ ...state.fields, ...this.state.fields });
    const theirs = fields.filter((field) => !ownFields.includes(field) && !same(state.fields[field], this.saved(field)));
    this.state = state;
    if (!theirs.length) return;
    this.#undoable = []; // it would take their change back unseen
    this.dispatchEvent(new Event("theirs"));
  }

  async #look() {
    if (this.#saving || this.#failing || document.hidden) return;
    const writes = this.#writes;
    const state = await get(this.#path).catch(() => null);
    if (!state || writes !== this.#writes) return;
    this.#take(state);
    this.#changed();
  }

  #lookLater() {
    setTimeout(() => this.#look().then(() => this.#lookLater()), this.state.tutor.is_reading ? LOOK_SOON_MS : LOOK_MS);
  }

  /** Picks up what earlier pages could not save. A copy that clashes with another waits for the next visit. */
  #recover(prefix) {
    for (const key of keysFrom(prefix)) {
      const { rubric, changes = [] } = recall(key) ?? {};
      const applies = (field) => rubric === this.#rubric || !field.startsWith("level:");
      const unsaved = changes.filter(([field, { value }]) => applies(field) && !same(value, this.saved(field)));
      if (unsaved.some(([field]) => this.#pending.has(field))) continue;
      for (const [field, { value, seen }] of unsaved) this.#pending.set(field, { value, seen });
      this.#keepCopy();
      forget(key);
    }
  }

  #keepCopy() {
    if (this.#pending.size) this.#kept = keep(this.#storageKey, { rubric: this.#rubric, changes: [...this.#pending] });
    else forget(this.#storageKey);
  }

  #changed() {
    this.#keepCopy();
    this.dispatchEvent(new Event("change"));
  }
}
