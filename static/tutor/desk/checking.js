// "How I checked this" is loaded when it is unfolded, so it is never read out with the reply.
import { get } from "../api.js";
import { byId, element } from "../dom.js";

const FAILED = "We could not load this. Please close it and open it again.";

async function load(panel) {
  const body = panel.lastElementChild;
  panel.dataset.loaded = "";
  body.replaceChildren(element("p", "hint", "Loading…"));
  try {
    body.innerHTML = (await get(`turns/${panel.dataset.checking}/checking/`)).html; // the server has escaped it
  } catch {
    delete panel.dataset.loaded;
    body.replaceChildren(Object.assign(element("p", "notice error", FAILED), { role: "alert" }));
  }
}

// `toggle` does not bubble.
byId("turns").addEventListener("toggle", ({ target }) => target.matches("[data-checking][open]:not([data-loaded])") && load(target), true);
