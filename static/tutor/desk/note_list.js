// The notes on the latest version: which of them show, and where their words are now.
import { Anchors } from "./anchors.js";

const AT_A_TIME = 5;

export class NoteList {
  #notes = []; // in the order of the text
  #shown = new Set();
  #helped = new Map(); // how many of a note's help texts the learner has asked for
  #actions;
  #anchors = new Anchors("");

  constructor(actions) {
    this.#actions = actions;
  }

  /** Takes the server's answer, and says whether any note is new. Notes that are known keep their places. */
  load({ text, notes }, draft) {
    const fresh = notes.filter(({ id }) => !this.find(id));
    if (fresh.length === notes.length) this.#anchors = new Anchors(draft);
    this.#notes = [...notes].sort((a, b) => a.start - b.start || a.rank - b.rank);
    if (!fresh.length) return false;
    this.#anchors.add(fresh, text);
    this.#showBest(this.#notes.filter((note) => this.#isDue(note)));
    return true;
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

  /** "open", "done", "disagreed", or "changed" for an open note whose words are not there any more. */
  stateOf(note) {
    const status = this.#actions.statusOf(note);
    return status === "open" && !this.placeOf(note) ? "changed" : status;
  }

  get highlighted() {
    return this.#notes.filter((note) => this.#shown.has(note.id) && this.#isDue(note));
  }

  get heldBack() {
    return this.#notes.filter((note) => !this.#shown.has(note.id) && this.#isDue(note));
  }

  /** Also those that were dealt with, so that the learner can go back to them. */
  get listed() {
    return this.#notes.filter((note) => this.#shown.has(note.id) || this.#actions.statusOf(note) !== "open");
  }

  /** Returns the notes that it added. */
  showMore() {
    return this.#showBest(this.heldBack);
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

  #showBest(notes) {
    const best = notes.sort((a, b) => a.rank - b.rank).slice(0, AT_A_TIME);
    for (const { id } of best) this.#shown.add(id);
    return best;
  }
}
