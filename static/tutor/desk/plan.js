// The plan beside the draft. The tutor adds the learner's answers to it, and the learner can change or clear it.
import { get, post } from "../api.js";
import { draft } from "../desk.js";
import { byId, element, say } from "../dom.js";
import { forget, keep, recall } from "../local.js";

const [panel, form] = [byId("plan"), byId("plan-form")];
const { conversation } = byId("desk").dataset;
const [path, storageKey] = [`conversations/${conversation}/plan/`, `plan:${conversation}`];
const fields = [...form.querySelectorAll("textarea")];
const planOf = (textOf) => Object.fromEntries(fields.map((field) => [field.name, textOf(field)]));
const typed = () => planOf((field) => field.value);

let saved = planOf((field) => field.defaultValue);
let seen = saved; // what the form began from, so that the server can keep what came since
let cleared = null;
let saves = 0;

function show() {
  for (const place of panel.querySelectorAll("dd")) {
    const lines = saved[place.dataset.part].split("\n").filter(Boolean);
    place.replaceChildren(...(lines.length ? lines.map((line) => element("p", "", line)) : [element("p", "hint", "Not yet")]));
  }
  const count = Object.values(saved).filter(Boolean).length;
  say(byId("plan-count"), count ? `· ${count} of ${fields.length} parts` : "(optional)");
  byId("plan-empty").hidden = count > 0;
  byId("plan-clear").hidden = !count;
  byId("plan-undo").hidden = !cleared;
  showIfItFits();
}

function showIfItFits() {
  const inUse = Object.values(saved).some(Boolean) || cleared || !form.hidden;
  panel.hidden = !(inUse || "argues" in byId("rubric").selectedOptions[0].dataset);
}

function openForm(plan, from) {
  seen = from;
  for (const field of fields) field.value = plan[field.name];
  form.hidden = false;
  byId("plan-view").hidden = true;
}

function closeForm() {
  forget(storageKey);
  say(byId("plan-error"), "");
  form.hidden = true;
  byId("plan-view").hidden = false;
  byId("plan-change").focus();
}

/** Returns whether it worked. */
async function save(plan, from) {
  try {
    saved = (await post(`${path}save/`, { plan, seen: from })).plan;
    saves += 1;
    say(byId("plan-error"), "");
    return true;
  } catch (error) {
    say(byId("plan-error"), error.message);
    return false;
  }
}

async function refresh() {
  const before = saves;
  const plan = (await get(path).catch(() => null))?.plan;
  if (!plan || saves !== before || JSON.stringify(plan) === JSON.stringify(saved)) return;
  saved = plan;
  if (draft.isEmpty) panel.open = true;
  show();
}

byId("plan-change").addEventListener("click", () => {
  openForm(saved, saved);
  (fields.find((field) => !field.value) ?? fields[0]).focus();
});
byId("plan-cancel").addEventListener("click", closeForm);
form.addEventListener("input", () => keep(storageKey, { plan: typed(), seen }));
form.addEventListener("submit", async (event) => {
  event.preventDefault();
  const plan = typed();
  if (!(await save(plan, seen))) return;
  cleared = null;
  if (JSON.stringify(plan) === JSON.stringify(typed())) closeForm();
  else seen = plan; // they have typed on meanwhile
  show();
});
byId("plan-clear").addEventListener("click", async () => {
  const before = saved;
  if (!(await save(planOf(() => ""), before))) return;
  cleared = before;
  show();
  byId("plan-undo").focus();
});
byId("plan-undo").addEventListener("click", async () => {
  if (!cleared || !(await save(cleared, planOf(() => "")))) return;
  cleared = null;
  show();
  byId("plan-change").focus();
});
document.addEventListener("turn-ended", refresh);
draft.addEventListener("change", showIfItFits);

const unsaved = recall(storageKey);
if (unsaved) openForm(unsaved.plan, unsaved.seen);
panel.open = Boolean(unsaved) || (draft.isEmpty && Object.values(saved).some(Boolean));
show();
