// Each child of #alerts is one source of banners: a researcher's studies, or a teacher's classes.
import { byId, element } from "./dom.js";
import { poll } from "./poll.js";

const boxes = [...byId("alerts").children];
const title = document.title;

function banner({ text, url }, label) {
  const line = element("p", "notice error", `${text} `);
  line.append(Object.assign(element("a", "", label), { href: url }));
  return line;
}

for (const box of boxes) {
  let shown = "";
  poll(box.dataset.url, 10, (json) => {
    if (json === shown) return;
    shown = json;
    box.replaceChildren(...JSON.parse(json).alerts.map((alert) => banner(alert, box.dataset.label)));
    document.title = boxes.some((each) => each.children.length) ? `(!) ${title}` : title;
  });
}
