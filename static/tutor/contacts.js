// The help contacts. They come with a page, or with the answer to a save, and stay until the learner closes them.
import { csrfToken } from "./api.js";
import { byId } from "./dom.js";

const place = byId("contacts-place");
const closed = new Set(); // a save that was under way may bring one back

// The focus stays where it is, since the learner may be typing.
document.addEventListener("contacts", ({ detail }) => {
  const fresh = Object.assign(document.createElement("div"), { innerHTML: detail });
  const { shown } = fresh.querySelector("button").dataset;
  if (!closed.has(shown) && shown !== byId("close-contacts")?.dataset.shown) place.replaceChildren(...fresh.children);
});

place.addEventListener("click", ({ target }) => {
  if (target.id !== "close-contacts") return;
  const { url, shown } = target.dataset;
  closed.add(shown);
  place.replaceChildren();
  // If this is lost, the contacts only show once more.
  const headers = { "Content-Type": "application/json", "X-CSRFToken": csrfToken() };
  fetch(url, { method: "POST", headers, body: JSON.stringify({ shown: Number(shown) }), keepalive: true }).catch(() => {});
});
