// The exam's clock. The server keeps the time: this only counts down from its last answer.
import { get, post } from "../api.js";
import { asClock, countDown } from "../clock.js";
import { draft } from "../desk.js";
import { announce, byId, say } from "../dom.js";
import { showTab } from "../tabs.js";

const TICK_MS = 250;
const ASK_MS = 30000;
const RETRY_MS = 3000;
const WARNINGS = { 300: "5 minutes left.", 60: "1 minute left." }; // all that a screen reader is told

const path = `conversations/${byId("desk").dataset.conversation}/exam/`;
const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
let secondsLeft, secondsByDate, shown;
let over = false;

function setClock(seconds) {
  [secondsLeft, secondsByDate] = [countDown(seconds, performance), countDown(seconds, Date)];
  tick();
}

function tick() {
  if (over) return;
  const left = secondsLeft();
  say(byId("exam-clock"), asClock(left));
  byId("exam-clock").classList.toggle("soon", left <= 60);
  const warning = Object.keys(WARNINGS).find((at) => left <= at && at < shown && at - left < 10);
  if (warning) announce(WARNINGS[warning]);
  shown = Math.min(shown ?? left, left);
  if (!left) end("Time is up.");
  else if (left > 1 && secondsByDate?.() === 0) askOrEnd();
}

/** Either the device slept past the end, or its date was changed. Only the server can give the time back. */
function askOrEnd() {
  secondsByDate = null;
  get(path).then(({ seconds_left }) => setClock(seconds_left), () => over || end("Time is up."));
}

/** The device may have slept, or the exam may have ended in another tab. */
function ask() {
  if (!over) get(path).then(({ seconds_left }) => setClock(seconds_left), () => {});
}

async function end(why) {
  over = true;
  byId("draft").readOnly = true;
  byId("exam-running").hidden = true;
  byId("exam-over").hidden = false;
  say(byId("exam-state"), `${why} Saving your text…`);
  let ended;
  while (!(ended = await finish())) {
    say(byId("exam-state"), `${why} We cannot save your text yet. Keep this page open, and we will keep trying.`);
    await pause(RETRY_MS);
  }
  say(byId("exam-state"), `${why} ${closingWords(ended)}`);
  byId("exam-next").hidden = false;
}

function closingWords({ late }) {
  if ("assignment" in byId("exam").dataset) return late ? "Your last words came too late to be handed in. Please tell your teacher." : "Your text is handed in.";
  return `Your text is saved.${late ? " Your last words count, and are marked as received late." : ""}`;
}

/** The server keeps the saved draft, so the last words go first. A draft that it refuses must not hold the learner here. */
async function finish() {
  const saved = await draft.save();
  const ended = await post(`${path}finish/`).catch(() => null);
  if (ended && !saved) byId("exam-next").hidden = false;
  return saved && ended;
}

byId("exam-finish").addEventListener("click", async () => {
  if (!confirm("Finish the exam now? The clock cannot start again.") || over) return;
  await end("The exam is over.");
  location.reload();
});
document.addEventListener("visibilitychange", ask);
setInterval(tick, TICK_MS);
setInterval(ask, ASK_MS);
setClock(Number(byId("exam").dataset.seconds));
ask(); // the page took time to load
showTab("draft");
// On a wide screen the task stands beside the draft, in the silent tutor's place.
if (byId("chat-pane").offsetParent) byId("task-details").open = false;
