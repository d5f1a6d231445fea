// Feedback in place: joins the notes to the highlights, the card and the bar under the editor.
import { get } from "../api.js";
import { askTutor, layer } from "../desk.js";
import { byId, say } from "../dom.js";
import { isActive } from "../turn.js";
import { Checker } from "./check.js";
import { closeOnEscape, dock } from "./dock.js";
import { isRefusal, NoteActions } from "./note_actions.js";
import { NoteList } from "./note_list.js";
import { card, counted, drawCard, drawRows, spoken } from "./note_view.js";

const RETRY_MS = 4000;

const { conversation } = byId("desk").dataset;
const box = byId("draft");
const notes = new NoteList(new NoteActions(conversation), layer.text);
const checkButton = byId("check-english");
const checker = new Checker(conversation, { waiting, answer: checked, failed });
const theDraft = () => ({ draft: layer.text });
let chosenId = null;
let latestLoad = 0;
let loadsUnderWay = 0;
let crossed = false; // a load and a check were under way together, so either answer may be the older one
let checking = ""; // what the check is doing, or why it failed

const current = () => (dock.open === byId("note") ? notes.find(chosenId) : undefined);
const tell = (text) => (byId("notes-news").textContent = text);
const onClick = (node, action) => node.addEventListener("click", action);

async function load() {
  const number = ++latestLoad;
  loadsUnderWay++;
  crossed = true;
  const answer = await get(`conversations/${conversation}/notes/`).catch((error) => {
    if (!isRefusal(error)) setTimeout(() => number === latestLoad && load(), RETRY_MS);
  });
  loadsUnderWay--;
  if (!answer || number !== latestLoad) return;
  if (answer.notes_due) setTimeout(() => number === latestLoad && load(), RETRY_MS);
  const fresh = take(answer);
  if (fresh.length) notes.showFirst(current());
  draw();
  if (fresh.length && notes.highlighted.length) tell(`${counted(notes.highlighted.length)} on your draft, under the text.`);
  if (notes.checked && notes.checked.text !== layer.text) checkAgainSoon();
}

/** Returns the new notes. If the open one's words were changed and are still wrong, their new note opens. */
function take(answer) {
  const wasGone = current()?.gone;
  const fresh = notes.load(answer, layer.text, current());
  const successor = current()?.gone && notes.successorOf(current(), fresh, layer.text);
  if (successor) chosenId = successor.id;
  if (successor) tell(spoken(successor));
  else if (current()?.gone && !wasGone) tell("No error is found there now.");
  if (dock.open === byId("note") && !current()) dock.close(box);
  return fresh;
}

function waiting(asked) {
  crossed = loadsUnderWay > 0;
  if (!asked) return;
  checking = "Checking your English…";
  drawAround();
}

function checked(answer, asked) {
  if (crossed) load();
  checking = "";
  take(answer);
  if (asked) notes.showFirst(current());
  else notes.topUp(layer.text, document.activeElement === box ? box.selectionEnd : -1);
  draw();
  if (!asked) return;
  const [first] = notes.highlighted;
  if (first && !current() && document.activeElement !== box) layer.reveal(notes.placeOf(first));
  tell(first ? `${counted(notes.highlighted.length)} on your draft, under the text.` : nextStep());
}

function failed(error, asked) {
  checking = asked ? error.message : "";
  drawAround();
  if (asked) tell(checking);
}

function checkAgainSoon() {
  if (checkButton && notes.hasLanguage) checker.soon(theDraft);
}

/** A check finds only some errors, so the page never says that there are none. */
function nextStep() {
  if (!notes.checked || notes.listed.length) return byId("notes-next-step").dataset.text;
  return notes.checked.text === layer.text ? "The check found no errors. It can miss some." : "";
}

function listenForChecks() {
  const noted = new Set();
  document.addEventListener("turn-shown", ({ detail: turn }) => {
    if (!isActive(turn) || turn.message !== byId("get-feedback")?.dataset.message || noted.has(turn.id)) return;
    noted.add(turn.id);
    if (current() && notes.stateOf(current()) !== "open") dock.close(byId("get-feedback"));
    if ("afterFeedback" in byId("notes").dataset) checker.now(checkButton ? theDraft : () => ({}), true);
  });
  checkButton?.addEventListener("click", () => {
    if (layer.text.trim()) return checker.now(theDraft, true);
    failed(new Error("Write something in your draft first."), true);
    box.focus();
  });
}

function draw() {
  drawAround();
  layer.draw();
}

/** Runs on every keystroke, so it touches the page only where something differs. */
function drawAround() {
  const [note, highlighted, listed, heldBack] = [current(), notes.highlighted, notes.listed, notes.heldBack.length];
  layer.marks = highlighted.map((each) => ({ ...notes.placeOf(each), look: each === note ? `${each.kind} current` : each.kind }));
  byId("notes").hidden = !listed.length && !heldBack && !notes.checked && !checking;
  byId("notes-toggle").hidden = !listed.length;
  byId("notes-steps").hidden = !highlighted.length;
  byId("notes-more").hidden = !heldBack;
  byId("notes-basic").hidden = !notes.checked?.basic;
  say(byId("notes-checking"), checking);
  say(byId("notes-next-step"), highlighted.length + heldBack || checking ? "" : nextStep());
  say(byId("notes-count"), highlighted.length ? counted(highlighted.length) : "Notes");
  say(byId("notes-held"), `(${heldBack})`);
  say(byId("note-place"), highlighted.includes(note) ? `${highlighted.indexOf(note) + 1} of ${highlighted.length}` : "");
  say(byId("draft-badge"), highlighted.length ? counted(highlighted.length) : "");
  if (note) drawCard(note, { state: notes.stateOf(note), help: notes.helpFor(note), hasNext: highlighted.length > 0, pattern: notes.patternOf(note) });
  if (dock.open === byId("note-list")) drawList(listed);
}

function drawList(listed) {
  const rows = drawRows(listed, notes);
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
    checking = "";
    checkAgainSoon();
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
  onClick(list, ({ target }) => {
    const { note, pattern } = target.closest("button")?.dataset ?? {};
    if (note) return openAndFocus(notes.find(note));
    if (!pattern) return;
    notes.showPattern(notes.find(pattern));
    draw();
    list.querySelector(`[data-note="${pattern}"]`).focus();
  });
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
    [card.next, card.undo, card.close].find((each) => !each.hidden).focus();
  };
  onClick(card.close, close);
  closeOnEscape(byId("note"), close);
  onClick(card.done, () => settle("done", "Marked as done."));
  onClick(card.disagree, () => settle("disagreed", "You disagree. The highlight is gone."));
  onClick(card.next, () => openAndFocus(notes.beside(current(), 1)));
  onClick(card.alike, () => {
    const pattern = notes.patternOf(current());
    open(pattern[(pattern.indexOf(current()) + 1) % pattern.length]);
  });
  onClick(card.undo, () => {
    act("reopened", "The note is open again.");
    card.done.focus();
  });
  onClick(card.more, () => {
    act("help", current().help[notes.helpFor(current()).length]);
    if (card.more.hidden) card.help.focus({ preventScroll: true });
    byId("note").scrollTop = byId("note").scrollHeight;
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
  onClick(card.reply, () => {
    const { quote, hint } = current();
    act("chat", "");
    askTutor(`About your note on “${quote}”: ${hint}\nMy reply: `); // the server knows the note by these words
  });
}

listenToTheText();
listenToTheBar();
listenToTheCard();
listenForChecks();
addEventListener("resize", () => document.activeElement !== box && reveal());
document.addEventListener("turn-ended", load);
addEventListener("online", load);
load();
