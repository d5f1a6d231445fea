// Feedback in place: joins the notes to the highlights, the card and the bar under the editor.
import { get } from "../api.js";
import { askTutor, layer } from "../desk.js";
import { byId, say } from "../dom.js";
import { closeOnEscape, dock } from "./dock.js";
import { isRefusal, NoteActions } from "./note_actions.js";
import { NoteList } from "./note_list.js";
import { card, counted, drawCard, drawRow, spoken } from "./note_view.js";

const RETRY_MS = 4000;

const { conversation } = byId("desk").dataset;
const box = byId("draft");
const notes = new NoteList(new NoteActions(conversation));
let chosenId = null;
let latestLoad = 0;

const current = () => (dock.open === byId("note") ? notes.find(chosenId) : undefined);
const tell = (text) => (byId("notes-news").textContent = text);
const onClick = (node, action) => node.addEventListener("click", action);

async function load() {
  const number = ++latestLoad;
  const answer = await get(`conversations/${conversation}/notes/`).catch((error) => {
    if (!isRefusal(error)) setTimeout(() => number === latestLoad && load(), RETRY_MS);
  });
  if (!answer || number !== latestLoad) return;
  const fresh = notes.load(answer, layer.text);
  if (dock.open === byId("note") && !current()) dock.close(box);
  draw();
  if (fresh && notes.highlighted.length) tell(`${counted(notes.highlighted.length)} on your draft, under the text.`);
}

function draw() {
  drawAround();
  layer.draw();
}

/** Runs on every keystroke, so it touches the page only where something differs. */
function drawAround() {
  const [note, highlighted, listed, heldBack] = [current(), notes.highlighted, notes.listed, notes.heldBack.length];
  layer.marks = highlighted.map((each) => ({ ...notes.placeOf(each), look: each === note ? `${each.kind} current` : each.kind }));
  byId("notes").hidden = !listed.length && !heldBack;
  byId("notes-steps").hidden = !highlighted.length;
  byId("notes-more").hidden = !heldBack;
  byId("notes-next-step").hidden = highlighted.length + heldBack > 0;
  say(byId("notes-count"), highlighted.length ? counted(highlighted.length) : "Notes");
  say(byId("notes-held"), `(${heldBack})`);
  say(byId("note-place"), highlighted.includes(note) ? `${highlighted.indexOf(note) + 1} of ${highlighted.length}` : "");
  say(byId("draft-badge"), highlighted.length ? counted(highlighted.length) : "");
  if (note) drawCard(note, { state: notes.stateOf(note), help: notes.helpFor(note), hasNext: highlighted.length > 0 });
  if (dock.open === byId("note-list")) drawList(listed);
}

function drawList(listed) {
  const rows = listed.map((note) => drawRow(note, notes.stateOf(note)));
  const drawn = byId("note-list").children;
  if (rows.length !== drawn.length || rows.some((row, at) => !row.isEqualNode(drawn[at]))) byId("note-list").replaceChildren(...rows);
}

function open(note) {
  if (!note) return reveal();
  if (note !== current()) notes.act(note, "opened");
  chosenId = note.id;
  dock.show(byId("note"));
  reveal();
  tell(spoken(note));
}

function reveal() {
  const place = current() && notes.placeOf(current());
  if (place) layer.reveal(place);
}

function openAndFocus(note) {
  open(note);
  card.title.focus({ preventScroll: true });
}

function act(action, news) {
  notes.act(current(), action);
  draw();
  reveal();
  tell(news);
}

/** Of overlapping highlights the shortest wins, since a longer one can be reached beside it. */
function noteAt({ clientX, clientY }) {
  const hits = notes.highlighted.filter((note) => layer.isAt(notes.placeOf(note), clientX, clientY));
  return hits.sort((a, b) => a.quote.length - b.quote.length || (b === current()) - (a === current()))[0];
}

function listenToTheText() {
  let touched = false;
  layer.addEventListener("edit", ({ detail }) => {
    notes.edited(layer.text, detail);
    drawAround();
  });
  box.addEventListener("pointerdown", ({ pointerType }) => (touched = pointerType === "touch"));
  // A first tap is for reading: a phone's keyboard would leave little room for the note.
  box.addEventListener("mousedown", (event) => {
    const note = touched && document.activeElement !== box && noteAt(event);
    if (note && note !== current()) event.preventDefault();
  });
  onClick(box, (event) => {
    const selecting = document.activeElement === box && box.selectionStart !== box.selectionEnd;
    const note = !selecting && noteAt(event);
    if (note && note !== current()) open(note);
  });
}

function listenToTheBar() {
  const list = byId("note-list");
  onClick(byId("notes-toggle"), () => dock.show(dock.open === list ? null : list));
  onClick(byId("note-previous"), () => open(notes.beside(current(), -1)));
  onClick(byId("note-next"), () => open(notes.beside(current(), 1)));
  onClick(byId("notes-more"), () => {
    const added = notes.showMore();
    draw();
    if (!notes.heldBack.length) byId("note-next").focus();
    if (!current()) layer.reveal(notes.placeOf(added[0]));
    tell(`${counted(notes.highlighted.length)} now.`);
  });
  onClick(list, ({ target }) => target.closest("button") && openAndFocus(notes.find(target.closest("button").dataset.note)));
  closeOnEscape(list, () => dock.close(byId("notes-toggle")));
  dock.addEventListener("change", () => {
    byId("notes-toggle").setAttribute("aria-expanded", dock.open === list);
    draw();
  });
}

function listenToTheCard() {
  const close = () => dock.close(byId("notes-toggle"));
  const settle = (action, news) => {
    act(action, news);
    (card.next.hidden ? card.undo : card.next).focus();
  };
  onClick(card.close, close);
  closeOnEscape(byId("note"), close);
  onClick(card.done, () => settle("done", "Marked as done."));
  onClick(card.disagree, () => settle("disagreed", "You disagree. The highlight is gone."));
  onClick(card.next, () => openAndFocus(notes.beside(current(), 1)));
  onClick(card.undo, () => {
    act("reopened", "The note is open again.");
    card.done.focus();
  });
  onClick(card.more, () => {
    act("help", current().help[notes.helpFor(current()).length]);
    if (card.more.hidden) card.help.focus({ preventScroll: true });
    card.help.lastElementChild.scrollIntoView({ block: "nearest" });
  });
  onClick(card.edit, () => {
    const { end } = notes.placeOf(current());
    box.setSelectionRange(end, end);
    box.focus({ preventScroll: true });
    reveal();
  });
  onClick(card.ask, () => {
    const { quote, hint } = current();
    act("chat", "");
    askTutor(`Please help me with “${quote}” in my draft. The note says: ${hint}`);
  });
}

listenToTheText();
listenToTheBar();
listenToTheCard();
addEventListener("resize", () => document.activeElement !== box && reveal());
document.addEventListener("turn-ended", load);
addEventListener("online", load);
load();
