// Loads the arms' replies again until all of them have ended.
import { byId } from "../tutor/dom.js";

const EVERY_MS = 1000;
const arms = document.querySelector("[data-arms]");
const isRunning = () => Boolean(arms.querySelector("[data-running]"));

async function update() {
  try {
    const response = await fetch("?arms", { signal: AbortSignal.timeout(30_000), redirect: "error" });
    if (response.ok) arms.innerHTML = await response.text(); // made and escaped by the server
  } catch {
    // The next round tries again.
  }
  if (isRunning()) setTimeout(update, EVERY_MS);
  else byId("arms-status").textContent = "Every arm has ended.";
}

if (isRunning()) setTimeout(update, EVERY_MS);
