// The editor. It saves as the learner types, and keeps a copy in the browser until the server has the text.
// "change" comes at once after write(), and a moment after typing.
import { get, post } from "./api.js";
import { byId, randomKey, say } from "./dom.js";
import { forget, keep, keysFrom, recall } from "./local.js";

const CATCH_UP_MS = 150; // counting words and copying the text wait this long, so that a keystroke does neither
const SAVE_MS = 700;
const RETRY_MS = 3000;
const FIELDS = ["draft", "task", "rubric"];

const unixLines = (text) => text.replace(/\r\n?/g, "\n"); // as a textarea gives it back
const same = (a, b) => Boolean(a && b) && FIELDS.every((name) => unixLines(a[name]) === unixLines(b[name]));
const countWords = (text) => text.split(/\s+/).filter((word) => /[\p{L}\p{N}]/u.test(word)).length;

export class Draft extends EventTarget {
  #path;
  #key; // one for each page, so that two tabs never overwrite each other's copy
  #revision; // the server's revision that this text builds on
  #saved; // that revision's text
  #unconfirmed = []; // saves whose answer was lost: they may have arrived
  #other = null; // the server's version, while the learner has to choose
  #timer = null;
  #behind = null; // a timer, while something typed is not yet counted or copied
  #saving = false;
  #kept = true;

  constructor(id, revision) {
    super();
    this.#path = `conversations/${id}/`;
    this.#key = `draft:${id}:${randomKey()}`;
    this.#revision = revision;
    this.#saved = { draft: byId("draft").defaultValue, task: byId("task").defaultValue, rubric: byId("rubric").value };
    this.#listen();
    this.#recover(`draft:${id}:`);
    this.#changed();
  }

  get value() {
    return Object.fromEntries(FIELDS.map((name) => [name, byId(name).value]));
  }

  get isEmpty() {
    return !byId("draft").value.trim();
  }

  get isSaved() {
    return !this.#dirty && !this.#other;
  }

  get #dirty() {
    return !same(this.value, this.#saved);
  }

  write(value) {
    for (const [name, text] of Object.entries(value)) if (FIELDS.includes(name)) byId(name).value = text;
    this.#changed();
  }

  /** Takes what another tab saved, unless there are changes here. Those meet it when they are saved. */
  sync(state) {
    if (state.draft_revision <= this.#revision || this.#saving || this.#dirty || this.#other) return;
    this.#buildOn(state);
    this.write(state);
  }

  #listen() {
    for (const name of FIELDS) byId(name).addEventListener("input", () => this.#typed());
    // These come first, so nothing typed is missing from the copy when the page is left.
    for (const type of ["beforeunload", "pagehide", "visibilitychange", "focusout"]) addEventListener(type, () => this.#catchUp(), true);
    byId("keep-mine").addEventListener("click", () => this.#choose(this.value));
    byId("use-other").addEventListener("click", () => this.#choose(this.#other));
    byId("draft").addEventListener("blur", () => this.#save());
    document.addEventListener("visibilitychange", () => this.#save());
    addEventListener("beforeunload", (event) => this.#dirty && !this.#kept && event.preventDefault());
  }

  /** Picks up one copy that an earlier page could not save. Any others wait for the next visit. */
  #recover(prefix) {
    for (const key of keysFrom(prefix)) {
      const copy = recall(key);
      forget(key);
      if (!copy || same(copy, this.#saved)) continue;
      const builtOnServer = copy.revision === this.#revision || copy.unconfirmed.some((sent) => same(sent, this.#saved));
      if (!builtOnServer) {
        this.#ask({ ...this.#saved, draft_revision: this.#revision });
        this.#revision = copy.revision;
      }
      return this.write(copy);
    }
  }

  #typed() {
    if (this.#behind) return;
    this.#behind = setTimeout(() => this.#changed(), CATCH_UP_MS);
    if (!this.#other) say(byId("save-status"), "Saving…");
  }

  #catchUp() {
    if (this.#behind) this.#changed();
  }

  #changed() {
    clearTimeout(this.#behind);
    this.#behind = null;
    this.#keepCopy();
    this.#show();
    if (this.#dirty) this.#saveIn(SAVE_MS);
    else say(byId("draft-error"), "");
    this.dispatchEvent(new Event("change"));
  }

  #keepCopy() {
    if (!this.#dirty && !this.#unconfirmed.length) return forget(this.#key);
    this.#kept = keep(this.#key, { ...this.value, revision: this.#revision, unconfirmed: this.#unconfirmed });
  }

  #saveIn(ms) {
    this.#timer ??= setTimeout(() => {
      this.#timer = null;
      this.#save();
    }, ms);
  }

  async #save() {
    if (this.#saving || this.#other || !(this.#dirty || this.#unconfirmed.length)) return;
    this.#saving = true;
    try {
      await this.#send(this.value);
      say(byId("draft-error"), "");
      this.#changed();
    } catch (error) {
      this.#failed(error);
    } finally {
      this.#saving = false;
    }
  }

  async #send(value) {
    // Remembers the first and the latest only. At worst the learner is asked, which loses nothing.
    this.#unconfirmed = [...this.#unconfirmed.slice(0, 1), value];
    this.#keepCopy();
    try {
      const { revision } = await post(`${this.#path}draft/`, { ...value, revision: this.#revision });
      this.#buildOn({ ...value, draft_revision: revision });
    } catch (error) {
      if (error.status !== 409) throw error;
      const state = await get(this.#path);
      if ([this.#saved, ...this.#unconfirmed].some((known) => same(known, state))) this.#buildOn(state);
      else this.#ask(state);
    }
  }

  #failed(error) {
    const refused = [400, 403, 404, 413].includes(error.status); // sending it again would not help
    say(byId("draft-error"), refused ? error.message : "");
    say(byId("save-status"), this.#kept ? "Saved on this device only" : "Not saved");
    if (!refused) this.#saveIn(RETRY_MS);
  }

  #buildOn(state) {
    [this.#saved, this.#revision, this.#unconfirmed] = [state, state.draft_revision, []];
  }

  #ask(state) {
    this.#other = state;
    byId("other-draft").textContent = [state.task && `Task: ${state.task}`, state.draft].filter(Boolean).join("\n\n");
    this.dispatchEvent(new Event("conflict"));
  }

  get inConflict() {
    return Boolean(this.#other);
  }

  #choose(value) {
    this.#buildOn(this.#other);
    this.#other = null;
    this.write(value);
    byId("draft").focus();
  }

  #show() {
    const words = countWords(byId("draft").value);
    const rubric = byId("rubric").selectedOptions[0];
    byId("conflict").hidden = !this.#other;
    say(byId("word-count"), `${words} ${words === 1 ? "word" : "words"}`);
    say(byId("save-status"), this.#other ? "Not saved" : this.#dirty ? "Saving…" : "Saved");
    say(byId("rubric-name"), rubric.text);
    say(byId("sources-hint"), "needsSources" in rubric.dataset ? "Paste the reading and the lecture into the box below." : "");
  }
}
