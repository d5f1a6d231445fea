// Opens a file as the draft. It asks before it changes a draft that is there.
import { ApiError, csrfToken } from "../api.js";
import { draft } from "../desk.js";
import { announce, byId, say } from "../dom.js";
import { showTab } from "../tabs.js";

const TIMEOUT_MS = 180000; // a large file, on a slow connection
const [button, input, dialog, problem] = ["open-file", "file", "file-choice", "file-error"].map(byId);
const label = button.firstElementChild;

async function textOf(file) {
  if (file.size > Number(input.dataset.maxBytes)) throw new Error(input.dataset.tooLarge);
  const body = await file.arrayBuffer().catch(() => {
    throw new Error("We cannot open this file. Close it in other programs, and try again.");
  });
  const response = await fetch(`/api/conversations/${byId("desk").dataset.conversation}/file/`, {
    method: "POST",
    headers: { "Content-Type": "application/octet-stream", "X-CSRFToken": csrfToken() },
    body,
    signal: AbortSignal.timeout(TIMEOUT_MS),
  }).catch(() => {
    throw new ApiError(0);
  });
  const answer = await response.json().catch(() => null);
  if (response.ok && answer) return answer;
  throw new ApiError(response.status, answer?.error);
}

function ask(name, text) {
  byId("file-name").textContent = name;
  byId("file-text").textContent = text;
  dialog.returnValue = "";
  dialog.showModal();
  byId("file-text").scrollTop = 0;
  return new Promise((resolve) => dialog.addEventListener("close", () => resolve(dialog.returnValue), { once: true }));
}

async function open(file) {
  const { text, notice } = await textOf(file).finally(() => showTab("draft")); // on a phone, the learner may have left it
  const choice = draft.isEmpty ? "replace" : await ask(file.name, text);
  byId("file-text").textContent = "";
  if (!choice) return announce("Your draft was not changed.");
  const before = choice === "add" ? `${draft.value.draft.trimEnd()}\n\n` : "";
  draft.replace({ draft: before + text });
  byId("draft").setSelectionRange(before.length, before.length);
  byId("draft").focus();
  problem.classList.remove("error"); // the file did open
  say(problem, notice);
  announce(`The text from ${file.name} is in your draft.`);
  document.dispatchEvent(new CustomEvent("file-opened", { detail: text })); // a study counts it as pasted
}

function setBusy(busy) {
  button.setAttribute("aria-disabled", busy);
  button.replaceChildren(busy ? "Opening…" : label);
}

button.addEventListener("click", () => button.getAttribute("aria-disabled") !== "true" && input.click());
draft.addEventListener("change", () => document.activeElement === byId("draft") && say(problem, ""));
input.addEventListener("change", async () => {
  const [file] = input.files;
  if (!file) return;
  say(problem, "");
  problem.classList.add("error");
  setBusy(true);
  announce(`Opening ${file.name}.`);
  await open(file).catch((error) => say(problem, `${file.name}: ${error.message}`));
  setBusy(false);
  input.value = ""; // so that the same file can be chosen again
});
