// Keeps each note on its own words while the text is edited. Pure.
import { editBetween, follow, joins, shifted } from "./edits.js";

const REMEMBERED_TEXTS = 3000;
const TAKES = ["deleteByCut", "deleteByDrag"];
const PUTS = ["insertFromPaste", "insertFromDrop"];

export class Anchors {
  #text;
  #spans = new Map(); // by note; null once its words are changed or gone
  #joins = new Map(); // by note, as it was sent for feedback
  #earlier = new Map(); // the spans that earlier texts had, by fingerprint
  #taken = null; // words that were cut or are being dragged, with the spans in them

  constructor(text) {
    this.#text = text;
  }

  /** Pins notes whose positions are code points of `noted`. The text may have moved on since. */
  add(notes, noted) {
    const units = [0];
    for (const character of noted) units.push(units.at(-1) + character.length);
    const edit = editBetween(noted, this.#text);
    const original = new Map(this.#earlier.get(fingerprint(noted)));
    for (const { id, start, end } of notes) {
      const span = { start: units[start], end: units[end] };
      original.set(id, span);
      this.#joins.set(id, joins(noted, span));
      this.#spans.set(id, noted === this.#text ? span : follow(span, edit, noted, this.#text));
    }
    this.#remember(noted, original);
  }

  /** Lets go of all other notes. */
  keepOnly(ids) {
    for (const id of [...this.#joins.keys()].filter((id) => !ids.has(id))) {
      this.#spans.delete(id);
      this.#joins.delete(id);
    }
  }

  /** Where a note's characters are, even while they are part of a longer word. */
  spanOf(id) {
    return this.#spans.get(id) ?? null;
  }

  /** Where to highlight a note. "go" lets go in "goes", and in "togo" only until the space is typed. */
  placeOf(id) {
    const span = this.spanOf(id);
    const grown = span && joins(this.#text, span).some((joined, edge) => joined && !this.#joins.get(id)[edge]);
    return grown ? null : span;
  }

  /** `how` has what the browser knows, if anything: the event's `inputType`, what was `selected`, and the `caret` now. */
  update(text, how = {}) {
    const [before, was] = [this.#text, this.#spans];
    this.#text = text;
    if (text === before || !was.size) return;
    this.#remember(before, was);
    const undone = how.inputType?.startsWith("history");
    const edit = editBetween(before, text, undone ? {} : how);
    const earlier = this.#earlier.get(fingerprint(text));
    this.#spans = new Map();
    for (const [id, span] of was) {
      // An earlier text is back, by undo or by taking back a slip of the finger.
      const restored = earlier?.has(id) && (undone || !span);
      this.#spans.set(id, restored ? earlier.get(id) : span && follow(span, edit, before, text));
    }
    if (TAKES.includes(how.inputType)) this.#take(before, edit, was);
    if (PUTS.includes(how.inputType)) this.#put(edit);
  }

  // Trimmed, because a browser may add or drop a space around words that it moves.
  #take(before, { start, end }, spans) {
    const words = before.slice(start, end).trim();
    const from = before.indexOf(words, start);
    const inside = [...spans].filter(([, span]) => span && span.start >= from && span.end <= from + words.length);
    this.#taken = { words, spans: inside.map(([id, span]) => [id, shifted(span, -from)]) };
  }

  #put({ start, newEnd }) {
    if (this.#taken?.words !== this.#text.slice(start, newEnd).trim()) return;
    const from = this.#text.indexOf(this.#taken.words, start);
    for (const [id, span] of this.#taken.spans) this.#spans.set(id, this.#spans.get(id) ?? shifted(span, from));
    this.#taken = null;
  }

  #remember(text, spans) {
    const key = fingerprint(text);
    this.#earlier.delete(key);
    this.#earlier.set(key, spans);
    if (this.#earlier.size > REMEMBERED_TEXTS) this.#earlier.delete(this.#earlier.keys().next().value);
  }
}

// FNV-1a. Thousands of whole drafts would fill a phone's memory.
function fingerprint(text) {
  let hash = 0x811c9dc5 | 0;
  for (let at = 0; at < text.length; at++) hash = Math.imul(hash ^ text.charCodeAt(at), 0x01000193);
  return `${text.length}:${hash}`;
}
