// The word target, beside the word count.
import { post } from "../api.js";
import { draft } from "../desk.js";
import { byId, say } from "../dom.js";

const [count, field] = [byId("word-count"), byId("target-words")];
let target = Number(byId("word-target").dataset.words);

function show() {
  const words = parseInt(count.textContent, 10); // the editor has just counted them
  say(count, `${target ? `${words} of ${target}` : words} ${(target || words) === 1 ? "word" : "words"}`);
  count.classList.toggle("reached", target > 0 && words >= target);
}

function edit(open) {
  byId("target-editor").hidden = !open;
  say(byId("target-change"), open ? "" : target ? "Change target" : "Set a target");
  say(byId("target-error"), "");
  field.value = target || "";
  (open ? field : byId("target-change")).focus();
  if (open) field.select();
}

async function save() {
  const typed = field.value.normalize("NFKC").trim().replace(/,(?=\d{3}$)/, "");
  try {
    const words = /^\d*$/.test(typed) ? Number(typed) : typed; // the server says what is wrong with the rest
    target = (await post(`conversations/${byId("desk").dataset.conversation}/target/`, { words })).words;
    show();
    edit(false);
  } catch (error) {
    say(byId("target-error"), error.message);
  }
}

byId("target-change").addEventListener("click", () => edit(true));
byId("target-save").addEventListener("click", save);
field.addEventListener("keydown", (event) => {
  if (event.key === "Enter") save();
  if (event.key === "Escape") edit(false);
});
draft.addEventListener("change", show);
show();
