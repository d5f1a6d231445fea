// On a narrow screen the draft and the chat are two tabs. The stylesheet hides the other one.
import { byId } from "./dom.js";

const tabs = [...document.querySelectorAll("#desk [role=tab]")];

export function showTab(name) {
  byId("desk").dataset.tab = name;
  for (const tab of tabs) {
    tab.setAttribute("aria-selected", tab.dataset.tab === name);
    tab.tabIndex = tab.dataset.tab === name ? 0 : -1;
  }
}

tabs.forEach((tab, index) => {
  tab.addEventListener("click", () => showTab(tab.dataset.tab));
  tab.addEventListener("keydown", (event) => {
    const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (!step) return;
    const next = tabs.at((index + step) % tabs.length);
    next.click();
    next.focus();
  });
});
