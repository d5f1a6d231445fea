// The tutor's notes and the teacher's comments, as one list in the order of the text.
import { announce, byId, randomKey, say } from "../../dom.js";
import { Editor } from "./editor.js";

const FIELD = "comment:";
const STATUS_WORDS = { kept: "Kept", edited: "Edited", struck: "Struck" };

const part = (card, name) => card.querySelector(`[data-part=${name}]`);
const inTextOrder = (a, b) => a.start - b.start || a.end - b.end || a.key.localeCompare(b.key);

export class Remarks {
  #store;
  #essay;
  #editor;
  #list = byId("remarks");
  #cards = new Map(); // by key
  #currentKey = null;
  #writing = null; // the key and span of the remark in the editor, which may have no text yet

  constructor(store, essay, frequent) {
    [this.#store, this.#essay, this.#editor] = [store, essay, new Editor(frequent)];
    essay.addEventListener("comment", () => this.add());
    essay.addEventListener("pick", ({ detail: keys }) => this.open(keys[(keys.indexOf(this.#currentKey) + 1) % keys.length]));
    this.#editor.addEventListener("type", () => this.#typed());
    this.#editor.addEventListener("done", () => this.#finishWriting());
    this.#editor.addEventListener("leave", () => this.#readOn());
    this.#list.addEventListener("click", ({ target }) => this.#clicked(target));
    byId("keep-all").addEventListener("click", () => this.keepAll());
  }

  /** Each has a key, a span, a `text`, a `status`, and its `note` if the tutor made it. */
  get all() {
    const remarks = new Map(this.#store.state.notes.map((note) => [note.key, { ...note, note, status: "open" }]));
    if (this.#writing && !remarks.has(this.#writing.key)) remarks.set(this.#writing.key, { ...this.#writing, status: "own", text: "" });
    for (const field of this.#store.fields.filter((name) => name.startsWith(FIELD))) {
      const key = field.slice(FIELD.length);
      remarks.set(key, { ...remarks.get(key), ...this.#store.value(field), key });
    }
    return [...remarks.values()].sort(inTextOrder);
  }

  get current() {
    return this.#withKey(this.#currentKey);
  }

  show() {
    const remarks = this.all;
    for (const [key, card] of this.#cards) {
      if (remarks.some((remark) => remark.key === key)) continue;
      card.remove();
      this.#cards.delete(key);
    }
    remarks.forEach((remark, index) => this.#fill(this.#cards.get(remark.key) ?? this.#newCard(remark, index), remark, remarks));
    const marks = remarks.map(({ key, start, end, status, note }) => ({ key, start, end, look: status === "open" ? `open ${note.kind}` : status }));
    this.#essay.draw(marks, this.#currentKey);
    const open = remarks.filter(({ status }) => status === "open").length;
    byId("no-remarks").hidden = remarks.length > 0;
    byId("undecided").hidden = !open;
    byId("undecided-count").textContent = open;
    // A colleague may have changed the comment that is open.
    const written = this.#writing && this.#store.value(FIELD + this.#writing.key);
    if (written && written.text !== this.#editor.box.value) this.#editor.box.value = written.text;
  }

  open(key) {
    this.#stopWriting();
    this.#currentKey = key;
    this.show();
    this.#cards.get(key)?.focus({ preventScroll: true });
    this.#reveal();
  }

  close() {
    this.open(null);
  }

  step(by) {
    const keys = this.all.map(({ key }) => key);
    const at = keys.indexOf(this.#currentKey);
    if (keys.length) this.open(keys.at(at < 0 ? Math.min(by, 0) : (at + by) % keys.length));
  }

  add() {
    const span = this.#essay.take();
    if (span) return this.#write({ key: randomKey(), ...span }, "");
    this.#essay.focus(this.current);
    announce("Choose words with the arrow keys and Shift, then press Enter.");
  }

  edit(remark = this.current) {
    if (remark) this.#write({ key: remark.key, start: remark.start, end: remark.end }, remark.text);
  }

  /** With no note open, a key first opens one: nothing is decided unseen. */
  keep(remark = this.current) {
    if (!remark) return this.#openNextUndecided();
    if (remark.note) this.#decide(remark, this.#asKept(remark, remark.text), "Kept");
  }

  strike(remark = this.current) {
    if (!remark) return this.#openNextUndecided();
    const { start, end, text, note } = remark;
    this.#decide(remark, note ? { start, end, status: "struck", text } : null, note ? "Struck" : "Removed");
  }

  /** With every undecided note of the same title: an essay can have dozens. */
  strikeAlike(remark = this.current) {
    if (!remark?.note) return this.#openNextUndecided();
    this.#stopWriting();
    const struck = [remark, ...this.#othersLike(remark, this.all)];
    this.#store.set(Object.fromEntries(struck.map(({ key, start, end, text }) => [FIELD + key, { start, end, status: "struck", text }])));
    announce(`Struck ${struck.length}.`);
    this.#openNextUndecided(remark);
  }

  keepAll() {
    this.#stopWriting();
    const open = this.all.filter(({ status }) => status === "open");
    this.#store.set(Object.fromEntries(open.map((remark) => [FIELD + remark.key, this.#asKept(remark, remark.text)])));
    byId("remarks-heading").focus();
    announce(`Kept ${open.length}.`);
  }

  #withKey(key) {
    return this.all.find((remark) => remark.key === key);
  }

  #othersLike({ key, note }, remarks) {
    return remarks.filter((other) => other.status === "open" && other.key !== key && other.note.title === note?.title);
  }

  #asKept({ start, end, note }, text) {
    if (!note) return { start, end, status: "own", text };
    return { start, end, status: text === note.text ? "kept" : "edited", text };
  }

  #decide(remark, value, words) {
    this.#stopWriting();
    this.#store.set({ [FIELD + remark.key]: value });
    announce(words);
    if (remark.key === this.#currentKey) this.#openNextUndecided(remark);
  }

  #openNextUndecided(after) {
    const open = this.all.filter(({ status }) => status === "open");
    const next = open.find((remark) => !after || inTextOrder(remark, after) > 0);
    this.open(next?.key ?? null);
    if (!next) byId("remarks-heading").focus({ preventScroll: true });
  }

  #write(writing, text) {
    if (this.#store.state.returned) return;
    this.#stopWriting();
    this.#store.remember([FIELD + writing.key]);
    [this.#writing, this.#currentKey] = [writing, writing.key];
    this.show();
    this.#editor.open(part(this.#cards.get(writing.key), "editor"), text);
    this.#reveal();
  }

  #typed() {
    const text = this.#editor.box.value;
    const remark = this.#withKey(this.#writing.key);
    this.#store.type(FIELD + remark.key, text.trim() ? this.#asKept(remark, text) : null);
  }

  #stopWriting() {
    if (!this.#writing) return;
    const remark = this.#withKey(this.#writing.key);
    if (!remark.note) this.#editor.learn(remark.text.trim());
    this.#writing = null;
    this.#editor.close();
    this.#store.save();
  }

  #finishWriting() {
    const key = this.#writing.key;
    this.#stopWriting();
    const remark = this.#withKey(key);
    if (remark?.note) this.keep(remark);
    else this.#readOn();
  }

  #readOn() {
    this.close();
    byId("essay").focus({ preventScroll: true });
  }

  #clicked(target) {
    const card = target.closest(".remark");
    if (!card || this.#editor.node.contains(target)) return;
    const remark = this.#withKey(card.dataset.key);
    const action = target.closest("button")?.dataset.part;
    if (action === "close") this.close();
    else if (target.getAttribute("aria-pressed") === "true") this.#store.set({ [FIELD + remark.key]: null });
    else if (["keep", "edit", "strike", "strikeAlike"].includes(action)) this[action](remark);
    else if (remark.key !== this.#writing?.key) this.open(remark.key);
  }

  #reveal() {
    this.#cards.get(this.#currentKey)?.scrollIntoView({ block: "nearest" });
    this.#essay.revealCurrent();
  }

  #newCard(remark, index) {
    const card = byId("remark-template").content.firstElementChild.cloneNode(true);
    card.dataset.key = remark.key;
    part(card, "quote").textContent = this.#essay.quote(remark);
    this.#cards.set(remark.key, card);
    return this.#list.insertBefore(card, this.#list.children[index] ?? null);
  }

  #fill(card, remark, remarks) {
    const { key, note, status, text } = remark;
    const others = key === this.#currentKey ? this.#othersLike(remark, remarks).length : 0;
    say(part(card, "strikeAlike"), others ? `Strike all ${others + 1} of this kind` : "");
    const isWriting = key === this.#writing?.key;
    Object.assign(card.dataset, { status, kind: note?.kind ?? "own" });
    card.classList.toggle("current", key === this.#currentKey);
    say(part(card, "title"), note?.title ?? this.#store.state.authors[key] ?? "Your comment");
    say(part(card, "status"), STATUS_WORDS[status] ?? "");
    say(part(card, "text"), isWriting ? "" : text);
    say(part(card, "disputed"), note?.disputed ? "The pupil disagreed with this note." : "");
    say(part(card, "strike"), note ? "Strike" : "Remove");
    part(card, "actions").hidden = isWriting;
    part(card, "keep").hidden = !note || status === "edited";
    part(card, "keep").setAttribute("aria-pressed", status === "kept");
    if (note) part(card, "strike").setAttribute("aria-pressed", status === "struck");
  }
}
