// The editor. It saves as the learner types, and keeps a copy in the browser until the server has the text.
// "change" comes at once after write(), and a moment after typing.
import { get, post } from "./api.js";
import { byId, randomKey, say } from "./dom.js";
import { forget, keep, keysFrom, recall } from "./local.js";
import { onLeaving, outlivesPage, Pace } from "./pace.js";

const CATCH_UP_MS = 150; // counting words and copying the text wait this long, so that a keystroke does neither
const RETRY_MS = 3000;
const FIELDS = ["draft", "task", "rubric"];

const unixLines = (text) => text.replace(/\r\n?/g, "\n"); // as a textarea gives it back
const same = (a, b) => Boolean(a && b) && FIELDS.every((name) => unixLines(a[name]) === unixLines(b[name]));
const countWords = (text) => text.split(/\s+/).filter((word) => /[\p{L}\p{N}]/u.test(word)).length;

export class Draft extends EventTarget {
  #path;
  #page = randomKey();
  #key; // one for each page, so that two tabs never overwrite each other's copy
  #revision; // the server's revision that this text builds on
  #saved; // that revision's text
  #unconfirmed = []; // saves whose answer was lost: they may have arrived
  #other = null; // the server's version, while the learner has to choose
  #pace = new Pace(() => this.save());
  #retry = null;
  #sent = 0; // saves so far
  #saving = null; // the latest of them, until it is answered
  #inExam = Boolean(byId("exam")); // such a page takes no typing once the time is up
  #examText; // the draft as it was last changed in an exam, until the server has that
  #behind = null; // a timer, while something typed is not yet counted or copied
  #kept = true;
  #failing = false;

  constructor(id, revision) {
    super();
    this.#path = `conversations/${id}/`;
    this.#key = `draft:${id}:${this.#page}`;
    this.#revision = revision;
    this.#saved = { draft: byId("draft").defaultValue, task: byId("task").defaultValue, rubric: byId("rubric").value };
    this.#listen();
    this.#recover(`draft:${id}:`);
    this.#changed();
  }

  get value() {
    return Object.fromEntries(FIELDS.map((name) => [name, byId(name).value]));
  }

  get words() {
    return countWords(byId("draft").value);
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

  get #isDue() {
    return !this.#other && (this.#dirty || this.#unconfirmed.length > 0);
  }

  write(value) {
    for (const [name, text] of Object.entries(value)) if (FIELDS.includes(name)) byId(name).value = text;
    this.#changed();
  }

  /** Writes over the learner's text, which they can bring back. */
  replace(value) {
    const old = byId("draft").value;
    this.write(value);
    this.dispatchEvent(new CustomEvent("replaced", { detail: old }));
  }

  /** Saves now. Resolves to whether the server has everything. */
  async save() {
    while (this.#saving) await this.#saving.answered;
    if (this.#isDue) await this.#begin(false);
    return !this.#isDue && !this.#other;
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
    for (const name of FIELDS) byId(name).addEventListener("blur", () => this.save());
    addEventListener("online", () => this.save());
    onLeaving(() => this.#leave());
    addEventListener("beforeunload", (event) => {
      this.#leave();
      const onItsWay = this.#saving?.keepalive || this.#other || this.#failing;
      if (this.#dirty && !(this.#kept && onItsWay)) event.preventDefault();
    });
  }

  /** Picks up one copy that an earlier page could not save. Any others wait for the next visit. */
  #recover(prefix) {
    for (const key of keysFrom(prefix)) {
      const copy = recall(key);
      forget(key);
      if (!copy || same(copy, this.#saved)) continue;
      const builtOnServer = copy.revision === this.#revision || copy.unconfirmed.some((sent) => same(sent, this.#saved));
      this.#examText = copy.examText;
      if (builtOnServer) this.#unconfirmed = copy.unconfirmed; // that page's last save may still be on its way
      else {
        this.#ask({ ...this.#saved, draft_revision: this.#revision });
        this.#revision = copy.revision;
      }
      return this.write(copy);
    }
  }

  #typed() {
    if (this.#behind) return;
    this.#behind = setTimeout(() => this.#changed(), CATCH_UP_MS);
    if (!this.#other && !this.#failing) say(byId("save-status"), "Saving…");
  }

  #catchUp() {
    if (this.#behind) this.#changed();
  }

  #changed() {
    clearTimeout(this.#behind);
    this.#behind = null;
    if (this.#inExam) this.#examText = byId("draft").value === unixLines(this.#saved.draft) ? undefined : byId("draft").value;
    this.#keepCopy();
    this.#show();
    if (this.#isDue) this.#pace.changed();
    else say(byId("draft-error"), "");
    this.dispatchEvent(new Event("change"));
  }

  #keepCopy() {
    if (!this.#dirty && !this.#unconfirmed.length) return forget(this.#key);
    this.#kept = keep(this.#key, { ...this.value, revision: this.#revision, unconfirmed: this.#unconfirmed, examText: this.#examText });
  }

  /** It cannot wait for a save that is under way. The server lets a page's later save follow its earlier one. */
  #leave() {
    if (this.#isDue && !(this.#saving?.leaving && same(this.#saving.value, this.value))) this.#begin(true);
  }

  #begin(leaving) {
    this.#catchUp();
    this.#pace.cancel();
    clearTimeout(this.#retry);
    const value = this.value;
    const body = { ...value, revision: this.#revision, page: this.#page, number: ++this.#sent, exam_draft: this.#examText };
    const save = (this.#saving = { value, body, leaving, keepalive: leaving && outlivesPage(JSON.stringify(body)) });
    // Remembers the first and the latest two. At worst the learner is asked, which loses nothing.
    this.#unconfirmed = [...this.#unconfirmed.slice(0, 1), ...this.#unconfirmed.slice(1).slice(-1), value];
    this.#keepCopy();
    const ifLatest = (act) => (result) => {
      if (this.#saving !== save) return;
      this.#saving = null;
      act(result);
    };
    return (save.answered = this.#send(save).then(ifLatest((state) => this.#answered(state)), ifLatest((error) => this.#failed(error))));
  }

  /** Resolves to what the server has now. */
  async #send({ value, body, keepalive }) {
    try {
      const { revision } = await post(`${this.#path}draft/`, body, { keepalive });
      return { ...value, draft_revision: revision, examText: body.exam_draft };
    } catch (error) {
      if (error.status !== 409) throw error;
      return get(this.#path);
    }
  }

  #answered(state) {
    const endsExam = state.examText !== undefined && !this.#inExam;
    if (endsExam) this.#examText = undefined;
    if ([this.#saved, ...this.#unconfirmed].some((known) => same(known, state))) this.#buildOn(state);
    else this.#ask(state);
    this.#failing = false;
    say(byId("draft-error"), "");
    this.#changed();
    if (endsExam) this.dispatchEvent(new Event("exam-saved"));
  }

  #failed(error) {
    const refused = [400, 403, 404, 413].includes(error.status); // sending it again would not help
    this.#failing = true;
    say(byId("draft-error"), refused ? error.message : "");
    say(byId("save-status"), this.#status);
    if (!refused) this.#retry = setTimeout(() => this.save(), RETRY_MS);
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
    if (value === this.#other) this.#examText = undefined;
    this.#buildOn(this.#other);
    this.#other = null;
    this.replace(value);
    byId("draft").focus();
  }

  get #status() {
    if (this.#other) return "Not saved";
    if (!this.#dirty) return "Saved";
    return !this.#failing ? "Saving…" : this.#kept ? "Saved on this device only" : "Not saved";
  }

  #show() {
    const { words } = this;
    const rubric = byId("rubric").selectedOptions[0];
    byId("conflict").hidden = !this.#other;
    say(byId("word-count"), `${words} ${words === 1 ? "word" : "words"}`);
    say(byId("save-status"), this.#status);
    say(byId("rubric-name"), rubric.text);
    say(byId("sources-hint"), "needsSources" in rubric.dataset ? "Paste the reading and the lecture into the box below." : "");
  }
}
