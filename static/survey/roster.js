import { byId, say } from "../tutor/dom.js";
import { poll } from "../tutor/poll.js";

const roster = byId("roster");
let shown = "";

function show(html) {
  if (html === shown || !byId("live").checked) return;
  shown = html;
  const focused = roster.contains(document.activeElement) && document.activeElement.id;
  const scrolled = byId("roster-table")?.scrollLeft;
  roster.innerHTML = html; // made and escaped by the server
  byId("roster-table")?.scrollTo({ left: scrolled });
  if (focused) byId(focused)?.focus({ preventScroll: true });
}

poll(roster.dataset.url, 4, show, (reached) => {
  say(byId("stale"), reached ? "" : "The roster is out of date: the server does not answer, or you are signed out.");
});
