// The exam's clock. The server keeps the time: this only counts down from its last answer.
import { get, post } from "../api.js";
import { draft } from "../desk.js";
import { announce, byId, say } from "../dom.js";
import { showTab } from "../tabs.js";

const TICK_MS = 250;
const ASK_MS = 30000;
const RETRY_MS = 3000;
const SAVE_WAIT_MS = 5000;
const WARNINGS = { 300: "5 minutes left.", 60: "1 minute left." }; // all that a screen reader is told

const path = `conversations/${byId("desk").dataset.conversation}/exam/`;
const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
let due, shown;
let over = false;

function setClock(seconds) {
  due = performance.now() + 1000 * seconds;
  tick();
}

function tick() {
  if (over) return;
  const left = Math.max(0, Math.ceil((due - performance.now()) / 1000));
  say(byId("exam-clock"), `${Math.floor(left / 60)}:${String(left % 60).padStart(2, "0")}`);
  byId("exam-clock").classList.toggle("soon", left <= 60);
  const warning = Object.keys(WARNINGS).find((at) => left <= at && at < shown && at - left < 10);
  if (warning) announce(WARNINGS[warning]);
  shown = Math.min(shown ?? left, left);
  if (!left) end("Time is up.");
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
  while (!(await handIn())) {
    say(byId("exam-state"), `${why} We cannot save your text yet. Keep this page open, and we will keep trying.`);
    await pause(RETRY_MS);
  }
  say(byId("exam-state"), draft.isSaved ? `${why} Your text is saved.` : why);
  byId("exam-next").hidden = false;
}

/** The server keeps the saved draft, so the last words go first. */
async function handIn() {
  for (let waited = 0; !draft.isSaved && waited < SAVE_WAIT_MS; waited += TICK_MS) await pause(TICK_MS);
  return post(`${path}finish/`).then(() => true, () => false);
}

byId("exam-finish").addEventListener("click", async () => {
  if (!confirm("Finish the exam now? The clock cannot start again.") || over) return;
  await end("The exam is over.");
  if (draft.isSaved) location.reload();
  else byId("exam-next").focus();
});
document.addEventListener("visibilitychange", ask);
setInterval(tick, TICK_MS);
setInterval(ask, ASK_MS);
setClock(Number(byId("exam").dataset.seconds));
ask(); // the page took time to load
showTab("draft");
// On a wide screen the task stands beside the draft, in the silent tutor's place.
if (byId("chat-pane").offsetParent) byId("task-details").open = false;
