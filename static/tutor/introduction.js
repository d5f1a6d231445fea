// Says that the model is at work, and keeps the text over a reload or an expired login.
import { byId } from "./dom.js";

const form = byId("introduction");
const box = form.elements.introduction;
const key = `introduction:${form.dataset.user}`;
const waiting = byId("waiting");

form.addEventListener("submit", (event) => {
  if (!waiting.hidden) event.preventDefault();
  waiting.hidden = false;
});
addEventListener("pageshow", () => (waiting.hidden = true));
box.addEventListener("input", () => {
  waiting.hidden = true;
  sessionStorage.setItem(key, box.value);
});
box.value = sessionStorage.getItem(key) ?? box.value;
