// The notes on the desk: which of them show, and where their words are now.
import { Anchors } from "./anchors.js";
import { editBetween } from "./edits.js";

const AT_A_TIME = 5;
const UNFINISHED = /[^.!?\n]*$/y;

export class NoteList {
  checked = null; // {text, basic} of the latest check of the English
  #notes = []; // in the order of the text. Each knows the `text` that its `start` and `end` are in
  #shown = new Set();
  #helped = new Map(); // how many of a note's help texts the learner has asked for
  #actions;
  #anchors;

  constructor(actions, draft) {
    this.#actions = actions;
    this.#anchors = new Anchors(draft);
  }

  /** Takes the server's answer, and returns the notes that are new. `open` stays while its card does. */
  load({ text, notes, language, order }, draft, open) {
    const versions = notes.filter(({ kind }) => !language || kind !== "language").map((note) => ({ ...note, text }));
    const checks = (language?.notes ?? []).map((note) => ({ ...note, text: language.text }));
    const all = [...versions, ...checks];
    const fresh = all.filter(({ id }) => !this.find(id));
    if (order) for (const note of all) note.rank = order.indexOf(note.id);
    this.checked = language ? { text: language.text, basic: language.basic } : null;
    // Notes that are known keep their places, unless this very text was checked.
    this.#pin(versions.filter((note) => fresh.includes(note)), text);
    this.#pin(checks.filter((note) => fresh.includes(note) || note.text === draft), language?.text);
    const isGone = open?.kind === "language" && language && !all.some(({ id }) => id === open.id);
    if (isGone) all.push({ ...open, gone: true });
    this.#anchors.keepOnly(new Set(all.map(({ id }) => id)));
    const at = new Map(all.map((note) => [note, this.#anchors.spanOf(note.id)?.start ?? note.start]));
    this.#notes = all.sort((a, b) => at.get(a) - at.get(b) || a.rank - b.rank);
    return fresh;
  }

  /** Of these new notes, the one on the words that took the place of a note that is gone. */
  successorOf(gone, fresh, draft) {
    const unitsTo = (point) => [...gone.text].slice(0, point).join("").length;
    const edit = editBetween(gone.text, draft);
    const [from, to] = [unitsTo(gone.start), unitsTo(gone.end)];
    const moved = (at, within) => (at < edit.start ? at : at > edit.end ? at + edit.newEnd - edit.end : within);
    const [start, end] = gone.text === draft ? [from, to] : [moved(from, edit.start), moved(to, edit.newEnd)];
    const isThere = (place) => place && place.start <= end && place.end >= start;
    const successor = fresh.find((note) => note.kind === "language" && isThere(this.placeOf(note)));
    if (successor) this.#shown.add(successor.id);
    if (successor?.hint === gone.hint) this.#helped.set(successor.id, this.#helped.get(gone.id));
    return successor;
  }

  /** Starts again with the five that matter most, and the one that is open. */
  showFirst(open) {
    this.#shown = new Set(open ? [open.id] : []);
    this.#showBest(this.heldBack, AT_A_TIME - this.highlighted.length);
  }

  /** Back to five, but not with a note on the sentence that is still being written. */
  topUp(draft, caret) {
    const isFinished = (note) => {
      UNFINISHED.lastIndex = this.placeOf(note).end;
      return caret < draft.trimEnd().length || !UNFINISHED.test(draft);
    };
    this.#showBest(this.heldBack.filter(isFinished), AT_A_TIME - this.highlighted.length);
  }

  edited(text, how) {
    this.#anchors.update(text, how);
  }

  find(id) {
    return this.#notes.find((note) => note.id === id);
  }

  placeOf(note) {
    return this.#anchors.placeOf(note.id);
  }

  /** "open", "done", "disagreed" or "withdrawn"; "changed" if its words are not there any more; "gone" once a check agrees. */
  stateOf(note) {
    if (note.withdrawn) return "withdrawn";
    const status = this.#actions.statusOf(note);
    if (status !== "open") return status;
    return note.gone ? "gone" : this.placeOf(note) ? status : "changed";
  }

  get hasLanguage() {
    return Boolean(this.checked) || this.#notes.some(({ kind }) => kind === "language");
  }

  /** The open notes of this one's type, itself too. Errors of no known type have nothing in common. */
  patternOf(note) {
    if (note.kind !== "language" || note.type === "unknown") return [];
    return this.#notes.filter((other) => other.type === note.type && this.#isDue(other));
  }

  showPattern(note) {
    for (const { id } of this.patternOf(note)) this.#shown.add(id);
  }

  get highlighted() {
    return this.#notes.filter((note) => this.#shown.has(note.id) && this.#isDue(note));
  }

  get heldBack() {
    return this.#notes.filter((note) => !this.#shown.has(note.id) && this.#isDue(note));
  }

  /** Also those that were dealt with, so that the learner can go back to them. */
  get listed() {
    return this.#notes.filter((note) => !note.gone && (this.#shown.has(note.id) || note.withdrawn || this.#actions.statusOf(note) !== "open"));
  }

  /** Returns the notes that it added. */
  showMore() {
    return this.#showBest(this.heldBack, AT_A_TIME);
  }

  /** The highlighted note after (1) or before (-1) this one, going round at the ends. */
  beside(note, step) {
    const others = this.highlighted.filter((other) => other !== note);
    const at = this.#notes.indexOf(note);
    if (step > 0) return others.find((other) => this.#notes.indexOf(other) > at) ?? others[0];
    return others.findLast((other) => this.#notes.indexOf(other) < at) ?? others.at(-1);
  }

  helpFor(note) {
    return note.help.slice(0, this.#helped.get(note.id) ?? 0);
  }

  act(note, action) {
    if (action === "help") this.#helped.set(note.id, this.helpFor(note).length + 1);
    this.#shown.add(note.id);
    this.#actions.add(note, action);
  }

  #isDue(note) {
    return this.stateOf(note) === "open";
  }

  #pin(notes, text) {
    if (notes.length) this.#anchors.add(notes, text);
  }

  #showBest(notes, count) {
    const best = notes.sort((a, b) => a.rank - b.rank).slice(0, Math.max(0, count));
    for (const { id } of best) this.#shown.add(id);
    return best;
  }
}
