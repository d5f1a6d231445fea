// Draws a note's card, and the rows of the list.
import { byId, element, say } from "../dom.js";

const STATES = { open: "", changed: "Words changed", done: "Done", disagreed: "You disagree" };

const partsOf = (node) => Object.fromEntries([...node.querySelectorAll("[data-part]")].map((part) => [part.dataset.part, part]));
export const card = partsOf(byId("note"));

function drawHead(parts, note, state) {
  const kind = byId("note-kinds").content.querySelector(`.${note.kind}`);
  if (!parts.kind.firstChild?.isEqualNode(kind)) parts.kind.replaceChildren(kind.cloneNode(true));
  say(parts.title, note.title);
  say(parts.quote, note.quote);
  say(parts.state, STATES[state]);
}

export function drawCard(note, { state, help, hasNext }) {
  const settled = state === "done" || state === "disagreed";
  drawHead(card, note, state);
  byId("note").dataset.kind = note.kind;
  say(card.hint, note.hint);
  if (card.help.textContent !== help.join("")) card.help.replaceChildren(...help.map((text) => element("p", "", text)));
  card.choices.hidden = settled;
  card.settled.hidden = !settled;
  card.more.hidden = help.length === note.help.length;
  card.edit.hidden = state !== "open";
  card.next.hidden = !hasNext;
}

export function drawRow(note, state) {
  const row = byId("note-row").content.firstElementChild.cloneNode(true);
  drawHead(partsOf(row), note, state);
  Object.assign(row.firstElementChild.dataset, { note: note.id, state });
  return row;
}

export const spoken = (note) => `${card.kind.textContent}: ${note.title}. “${note.quote}”. ${note.hint}`;
export const counted = (count) => `${count} ${count === 1 ? "note" : "notes"}`;
