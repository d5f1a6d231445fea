// Asks before edits are left behind.
const form = document.querySelector("form.editor");
let unsaved = "unsaved" in form.dataset;
form.addEventListener("input", () => (unsaved = true));
form.addEventListener("submit", () => (unsaved = false));
addEventListener("beforeunload", (event) => unsaved && event.preventDefault());
form.querySelector("[aria-invalid=true]")?.focus();
