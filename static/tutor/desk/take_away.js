// Downloads the draft, and gives the printer a page of its own: a textarea prints only what is scrolled into view.
import { csrfToken, post } from "../api.js";
import { draft } from "../desk.js";
import { announce, byId, element, say } from "../dom.js";
import { showTab } from "../tabs.js";

const PATH = `conversations/${byId("desk").dataset.conversation}/`;
const WORD = "application/vnd.openxmlformats-officedocument.wordprocessingml.document";
const KEEP_FILE_MS = 60000;
const [dialog, problem] = ["take-away-choice", "file-error"].map(byId);
const sheet = element("div", "printout", "");
let printed = null; // the draft that the sheet shows with its notes

async function download() {
  const { name, base64 } = await post(`${PATH}download/`, draft.value);
  const bytes = Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0));
  const href = URL.createObjectURL(new Blob([bytes], { type: WORD }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), KEEP_FILE_MS);
  announce(`${name} is in your downloads.`);
}

/** The request blocks, because a browser waits for no promise before it prints. */
function pageWithNotes() {
  if (!byId("offline").hidden) return null;
  const request = new XMLHttpRequest();
  try {
    request.open("POST", `/api/${PATH}printout/`, false);
    request.setRequestHeader("Content-Type", "application/json");
    request.setRequestHeader("X-CSRFToken", csrfToken());
    request.send(JSON.stringify(draft.value));
    return JSON.parse(request.responseText).html;
  } catch {
    return null;
  }
}

function fillSheet() {
  const [text, html] = [draft.value.draft, pageWithNotes()];
  document.body.append(sheet);
  if (html) {
    [sheet.innerHTML, printed] = [html, text];
  } else if (printed !== text) {
    const why = draft.isEmpty ? "Your draft is empty." : "The notes and feedback could not be loaded.";
    sheet.replaceChildren(element("p", "printed-draft", text), element("p", "hint", why));
    printed = null;
  }
}

addEventListener("beforeprint", fillSheet);
byId("take-away").addEventListener("click", () => {
  say(problem, draft.isEmpty ? "Your draft is empty. Write something first." : "");
  showTab("draft"); // or turning a tablet could hide the open dialog
  dialog.returnValue = "";
  if (!draft.isEmpty) dialog.showModal();
});
dialog.addEventListener("close", () => {
  if (dialog.returnValue === "download") download().catch((error) => say(problem, error.message));
  if (dialog.returnValue === "print") {
    fillSheet(); // a browser may refuse requests once print() is under way
    print();
  }
});
