// Draws a note's card, and the rows of the list.
import { byId, element, say } from "../dom.js";

const BESIDE = 40; // characters in which a row looks for the neighbours of its words
const STATES = { open: "", changed: "Words changed", gone: "No error found now", done: "Done", disagreed: "You disagree", withdrawn: "You were right" };

const partsOf = (node) => Object.fromEntries([...node.querySelectorAll("[data-part]")].map((part) => [part.dataset.part, part]));
export const card = partsOf(byId("note"));

function drawHead(parts, note, state) {
  const kind = byId("note-kinds").content.querySelector(`.${note.kind}`);
  if (!parts.kind.firstChild?.isEqualNode(kind)) parts.kind.replaceChildren(kind.cloneNode(true));
  say(parts.title, note.title);
  say(parts.quote, note.quote);
  say(parts.state, STATES[state]);
}

export function drawCard(note, { state, help, hasNext, pattern }) {
  const settled = state !== "open" && state !== "changed";
  drawHead(card, note, state);
  byId("note").dataset.kind = note.kind;
  say(card.hint, note.hint);
  if (card.help.textContent !== help.join("")) card.help.replaceChildren(...help.map((text) => element("p", "", text)));
  say(card.alike, pattern.length > 1 && pattern.includes(note) ? `${pattern.indexOf(note) + 1} of ${pattern.length} like this` : "");
  card.undo.hidden = state === "gone" || state === "withdrawn";
  card.choices.hidden = settled;
  card.settled.hidden = !settled;
  card.more.hidden = help.length === note.help.length;
  card.edit.hidden = state !== "open";
  card.next.hidden = !hasNext;
}

/** Language notes of one type stand together, under their count. */
export function drawRows(listed, notes) {
  const groups = new Map();
  for (const note of [...listed].sort((a, b) => a.rank - b.rank)) {
    const key = note.kind === "language" ? note.type : note.id;
    groups.set(key, [...(groups.get(key) ?? []), note]);
  }
  return [...groups.values()].flatMap((group) => {
    const pattern = notes.patternOf(group[0]);
    const rows = listed.filter((note) => group.includes(note)).map((note) => drawRow(note, notes.stateOf(note)));
    if (pattern.length < 2) return rows;
    for (const row of rows) row.classList.add("in-pattern");
    return [drawPattern(pattern, pattern.every((note) => listed.includes(note))), ...rows];
  });
}

function drawPattern(pattern, isWhole) {
  const row = byId("pattern-row").content.firstElementChild.cloneNode(true);
  const parts = partsOf(row);
  say(parts.title, `${pattern[0].title}: ${pattern.length} times`);
  Object.assign(parts.all, { hidden: isWhole, ariaLabel: `Show all: ${pattern[0].title}` }).dataset.pattern = pattern[0].id;
  return row;
}

/** A word such as "the" says little alone. */
function inContext({ text, start, end, quote }) {
  const points = [...text];
  const before = points.slice(Math.max(0, start - BESIDE), start).join("").match(/\S* ?$/)[0];
  const after = points.slice(end, end + BESIDE).join("").match(/^ ?\S*( \S+)?/)[0];
  return [before, element("mark", "", quote), after];
}

function drawRow(note, state) {
  const row = byId("note-row").content.firstElementChild.cloneNode(true);
  const parts = partsOf(row);
  drawHead(parts, note, state);
  if (note.kind === "language") parts.quote.replaceChildren(...inContext(note));
  Object.assign(row.firstElementChild.dataset, { note: note.id, state });
  return row;
}

export const spoken = (note) => `${card.kind.textContent}: ${note.title}. “${note.quote}”. ${note.hint}`;
export const counted = (count) => `${count} ${count === 1 ? "note" : "notes"}`;
