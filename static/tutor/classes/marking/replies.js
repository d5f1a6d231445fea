// What a pupil and their teachers have said about a returned mark. The pupil's desk and the marking screen share it.
import { element, randomKey, say } from "../../dom.js";
import { forget, keep, recall } from "../../local.js";

export function replyItem({ who, text }, about = "") {
  const item = element("li", "", "");
  const words = Object.assign(element("p", "verbatim", text), { dir: "auto", translate: false });
  item.append(element("strong", "", who), element("span", "hint", about), words);
  return item;
}

/** The text stays in this browser until `send` has resolved. Returns whether some was waiting. */
export function sendReplies(form, storageKey, send) {
  const [box, problem] = [form.querySelector("textarea"), form.querySelector(".field-error")];
  const unsent = recall(storageKey);
  let key = unsent?.key ?? randomKey();
  box.value = unsent?.text ?? "";
  box.addEventListener("input", () => {
    key = randomKey(); // other words are another reply
    if (box.value.trim()) keep(storageKey, { key, text: box.value });
    else forget(storageKey);
  });
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    const text = box.value;
    try {
      await send({ key, text });
    } catch (error) {
      return say(problem, error.message);
    }
    say(problem, "");
    if (box.value !== text) return; // they have typed on meanwhile
    box.value = "";
    forget(storageKey);
  });
  return Boolean(unsent);
}
