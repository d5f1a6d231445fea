import { byId, replaceKeepingFocus, say } from "../tutor/dom.js";
import { poll } from "../tutor/poll.js";

const roster = byId("roster");
let shown = "";

function show(html) {
  if (html === shown || !byId("live").checked) return;
  shown = html;
  const scrolled = byId("roster-table")?.scrollLeft;
  replaceKeepingFocus(roster, html);
  byId("roster-table")?.scrollTo({ left: scrolled });
}

poll(roster.dataset.url, 4, show, (reached) => {
  say(byId("stale"), reached ? "" : "The roster is out of date: the server does not answer, or you are signed out.");
});
