// A participant's page: saves as they work, says that they are there, and leaves only once all is saved.
import { byId, say } from "../tutor/dom.js";
import { onPaste, sizeOf, whilePresent } from "../tutor/presence.js";
import { Saver } from "./saving.js";
import { keepTime } from "./timed.js";

const PRESENT_MS = 15000;
const DRAFT_MS = 8000;

function submitOnce(form) {
  let sent = false;
  form.addEventListener("submit", (event) => {
    if (sent) event.preventDefault();
    sent = true;
  });
  addEventListener("pageshow", () => (sent = false));
}

function saveChanges(form, saver) {
  if ("keeps" in form.dataset) {
    form.addEventListener("input", ({ target }) => saver.change(target));
  }
  if ("pastes" in form.dataset) onPaste((text) => saver.paste(sizeOf(text)));
}

async function draftIsSaved() {
  if (!byId("desk")) return true;
  const { draft } = await import("../tutor/desk.js");
  const deadline = Date.now() + DRAFT_MS;
  draft.save();
  while (!draft.isSaved && Date.now() < deadline) await new Promise((wake) => setTimeout(wake, 50));
  if (!draft.isSaved) say(byId("step-problem"), "Your draft is not saved yet. Please look at it, then try again.");
  return draft.isSaved;
}

function submitWhenSaved(form, saver) {
  let saved = false;
  form.addEventListener("submit", async (event) => {
    if (saved) return void (saved = false);
    event.preventDefault();
    if (saver.leaving || (form.dataset.confirm && !confirm(form.dataset.confirm))) return;
    saver.leaving = true;
    saver.leaving = saved = (await saver.send()) && (await draftIsSaved());
    if (!saved) return;
    if (form.dataset.waiting) byId("step-status").textContent = form.dataset.waiting;
    form.requestSubmit(event.submitter);
  });
  addEventListener("pageshow", () => (saver.leaving = false));
}

function countWords(box) {
  const show = () => {
    const count = box.value.split(/\s+/).filter((word) => /[\p{L}\p{N}]/u.test(word)).length;
    byId("words").textContent = `${count} ${count === 1 ? "word" : "words"}`;
  };
  box.addEventListener("input", show);
  show();
}

document.querySelectorAll("form[data-once]").forEach(submitOnce);
const step = byId("step");
if (step) {
  const saver = new Saver(step);
  saveChanges(step, saver);
  whilePresent(() => saver.leaving || saver.send(), PRESENT_MS);
  submitWhenSaved(step, saver);
  if (byId("clock")) keepTime(step, saver);
  if (byId("words")) countWords(step.elements.text);
  step.querySelector(".question:has(.field-error) :is(input, textarea)")?.focus();
  byId("desk")?.addEventListener("input", () => byId("not-yet")?.remove());
}
