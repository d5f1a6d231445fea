// Asks the tutor, as an ordinary message, to explain a reply in the learner's first language.
import { chat } from "../desk.js";
import { byId } from "../dom.js";

const QUOTED_CHARS = 2000;
const form = byId("which-language");
const box = form.elements.language;

function requestFor(turn) {
  const language = `in my first language (${box.value.trim().replace(/[()\s]+/g, " ")})`;
  const isLast = turn === [...byId("turns").querySelectorAll(".turn[data-status=done]")].at(-1);
  if (isLast) return `Please explain your last reply ${language}.`;
  // An older reply may no longer be in the history that the model reads.
  const reply = [...turn.querySelector(".reply").innerText.trim()].slice(0, QUOTED_CHARS).join("");
  return `Please explain this reply ${language}:\n${reply}`;
}

const explain = (turn) => chat.ask({ message: requestFor(turn) });

function askWhich(turn) {
  turn.append(form);
  form.hidden = false;
  box.focus();
}

function closeForm() {
  form.hidden = true;
  form.closest(".turn").querySelector(".explain").focus();
}

// A language that is typed here is asked for each time, so that a slip in it can be mended.
byId("turns").addEventListener("click", ({ target, detail }) => {
  const turn = target.closest(".explain")?.closest(".turn");
  if (turn && detail < 2) (box.defaultValue.trim() ? explain : askWhich)(turn);
});
form.addEventListener("submit", (event) => {
  event.preventDefault();
  closeForm();
  explain(form.closest(".turn"));
});
form.elements.cancel.addEventListener("click", closeForm);
