// A rater types scores, and each is saved as it is chosen.
import { csrfToken } from "../tutor/api.js";
import { byId } from "../tutor/dom.js";

const NEXT_DIGIT_MS = 900; // after "1", where "10" or "1.5" is a score too
const RETRY_MS = 3000;
const TIMEOUT_MS = 15000;
const OFFLINE = "Not saved yet. Check your connection, and that you are signed in.";

const form = byId("levels");
const criteria = [...form.querySelectorAll(".criterion")];
const goOn = form.querySelector("button.primary");
let typed = "";
let timer = null;
let waiting = 0; // saves that have not ended
let saving = Promise.resolve(); // one request at a time, so an old choice cannot overtake a new one

const radiosOf = (criterion) => [...criterion.querySelectorAll("input")];

function focus(criterion, options) {
  const target = criterion ? (criterion.querySelector(":checked") ?? radiosOf(criterion)[0]) : goOn;
  target.focus(options);
}

function leave(criterion) {
  const next = criteria[criteria.indexOf(criterion) + 1];
  typed = "";
  focus(next, { preventScroll: true });
  next?.scrollIntoView({ block: "nearest" });
}

function type(criterion, key) {
  clearTimeout(timer);
  typed += key === "," ? "." : key;
  const matches = radiosOf(criterion).filter((radio) => radio.value.startsWith(typed));
  const exact = matches.find((radio) => radio.value === typed);
  if (exact) {
    exact.checked = true;
    save();
  }
  if (!matches.length) {
    byId("saved").textContent = `${typed} is not a score here.`;
    typed = "";
  } else if (exact && matches.length === 1) leave(criterion);
  else timer = setTimeout(() => (exact ? leave(criterion) : (typed = "")), NEXT_DIGIT_MS);
}

function save() {
  waiting += 1;
  byId("saved").textContent = "Saving…";
  saving = saving.then(async () => {
    const outcome = waiting === 1 ? await send() : ""; // the last one sends all the choices
    waiting -= 1;
    if (!waiting) byId("saved").textContent = outcome;
  });
}

async function send() {
  const body = new URLSearchParams(new FormData(form));
  body.delete("once"); // that key is for the form's own sending
  body.set("csrfmiddlewaretoken", csrfToken());
  body.set("action", "keep");
  try {
    const request = { method: "POST", body, keepalive: true, signal: AbortSignal.timeout(TIMEOUT_MS) };
    const answer = await (await fetch(form.getAttribute("action"), request)).json();
    return answer.problem || "Saved";
  } catch {
    setTimeout(save, RETRY_MS);
    return OFFLINE;
  }
}

addEventListener("pagehide", () => waiting && send());
form.addEventListener("change", save);
form.addEventListener("focusin", () => {
  clearTimeout(timer);
  typed = "";
});
form.addEventListener("keydown", (event) => {
  const criterion = event.target.closest(".criterion");
  if (!criterion || event.ctrlKey || event.metaKey || event.altKey || !/^[\d.,]$/.test(event.key)) return;
  event.preventDefault();
  if (!event.repeat) type(criterion, event.key);
});

// The text comes first on a phone, so the page stays where it is.
focus(criteria.find((criterion) => !criterion.querySelector(":checked")) ?? criteria[0], { preventScroll: true });
