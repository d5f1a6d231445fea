import { byId, element } from "../tutor/dom.js";
import { poll } from "./poll.js";

const box = byId("alerts");
const title = document.title;
let shown = "";

function banner({ text, url }) {
  const line = element("p", "notice error", `${text} `);
  line.append(Object.assign(element("a", "", "Open the roster"), { href: url }));
  return line;
}

poll(box.dataset.url, 10, (json) => {
  if (json === shown) return;
  shown = json;
  const { alerts } = JSON.parse(json);
  box.replaceChildren(...alerts.map(banner));
  document.title = alerts.length ? `(!) ${title}` : title;
});
