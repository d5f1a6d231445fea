import { byId, replaceKeepingFocus, say } from "../dom.js";
import { poll } from "../poll.js";

const seats = byId("seats");
let shown = "";

function show(html) {
  if (html === shown || !byId("live").checked) return;
  shown = html;
  replaceKeepingFocus(seats, html);
}

poll(seats.dataset.url, 5, show, (reached) => {
  say(byId("stale"), reached ? "" : "This is out of date: the server does not answer, or you are signed out.");
});
