// Signing out empties this browser's storage, so the next person at a shared computer finds no text.
// A login that only expires leaves it, since its owner is coming back.
import { forget, keysFrom, recall } from "./local.js";

const FORMS = "form[action$='/logout/'], form[action$='/sign-out/']";
const MARK = "signing-out";
const SAVE_MS = 2000;
const ASK = "Some of your text is not sent or saved yet. If you sign out, it is deleted from this device. Do you want to sign out?";

const isUnsaved = () => keysFrom("draft:").length + keysFrom("step:").length > 0;

/** A tab that closed could not hear that its last save had arrived. */
async function forgetIfSaved(key) {
  const answer = await fetch(`/api/conversations/${key.split(":")[1]}/`, { signal: AbortSignal.timeout(SAVE_MS) });
  const [saved, copy] = [await answer.json(), recall(key)];
  if (["draft", "task", "rubric"].every((name) => saved[name] === copy[name])) forget(key);
}

async function mayLeave() {
  await Promise.allSettled(keysFrom("draft:").map(forgetIfSaved));
  const deadline = Date.now() + SAVE_MS; // a save may be on its way
  while (isUnsaved() && Date.now() < deadline) await new Promise((wake) => setTimeout(wake, 50));
  return !(isUnsaved() || keysFrom("message:").length || keysFrom("plan:").length || keysFrom("mark:").length) || confirm(ASK);
}

document.addEventListener("submit", async (event) => {
  const form = event.target;
  if (form.matches("[data-erases]")) sessionStorage.setItem(MARK, "1");
  if (!form.matches(FORMS)) return;
  event.preventDefault();
  if (!(await mayLeave())) return;
  try {
    sessionStorage.setItem(MARK, "1");
  } finally {
    form.submit();
  }
});

// On the next page: the one that is left saves its draft again as it closes, and the sign-out can fail.
if (sessionStorage.getItem(MARK) && !("signedIn" in document.body.dataset)) {
  for (const key of keysFrom("")) forget(key);
  sessionStorage.clear();
}
sessionStorage.removeItem(MARK);
