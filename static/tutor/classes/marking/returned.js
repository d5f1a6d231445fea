// A returned mark on the pupil's desk: the teacher's comments, their highlights in the draft, and the replies.
import { post } from "../../api.js";
import { layer } from "../../desk.js";
import { Anchors } from "../../desk/anchors.js";
import { closeOnEscape, dock } from "../../desk/dock.js";
import { announce, byId } from "../../dom.js";
import { keep, recall } from "../../local.js";
import { showTab } from "../../tabs.js";
import { replyItem, sendReplies } from "./replies.js";

const [panel, opener, box] = [byId("returned"), byId("read-comments"), byId("draft")];
const { conversation } = byId("desk").dataset;
const comments = [...panel.querySelectorAll("[data-start]")]; // of the newest mark
const anchors = new Anchors(layer.text);
let current = null;

function highlight() {
  const placed = comments.filter(({ id }) => anchors.placeOf(id));
  layer.teachersMarks = placed.map((comment) => ({ ...anchors.placeOf(comment.id), look: comment === current ? "teachers current" : "teachers" }));
  for (const comment of comments) {
    comment.querySelector("[data-part=go]").hidden = !placed.includes(comment);
    comment.querySelector("[data-part=changed]").hidden = placed.includes(comment);
    comment.classList.toggle("current", comment === current);
  }
}

function choose(comment) {
  current = comment;
  highlight();
  layer.draw();
}

for (const form of panel.querySelectorAll("form")) {
  const { receipt, comment } = form.dataset;
  const folder = form.closest("details");
  folder.open = sendReplies(form, `message:reply:${receipt}:${comment}`, async (reply) => {
    const { text } = await post(`conversations/${conversation}/reply/`, { ...reply, receipt, comment });
    folder.previousElementSibling.append(replyItem({ who: "You", text }));
    announce("Your reply is sent.");
  });
  folder.querySelector("summary").addEventListener("click", (event) => {
    if (folder.open) return;
    event.preventDefault();
    folder.open = true;
    form.elements.text.focus();
  });
}

for (const comment of comments) {
  comment.querySelector("[data-part=go]").addEventListener("click", () => {
    const span = anchors.placeOf(comment.id);
    choose(comment);
    box.focus({ preventScroll: true });
    box.setSelectionRange(span.end, span.end);
    layer.reveal(span);
  });
}
box.addEventListener("click", ({ clientX, clientY }) => {
  const comment = comments.find(({ id }) => anchors.placeOf(id) && layer.isAt(anchors.placeOf(id), clientX, clientY));
  if (!comment || box.selectionStart !== box.selectionEnd) return;
  dock.show(panel);
  choose(comment);
  panel.scrollTop += comment.getBoundingClientRect().top - panel.getBoundingClientRect().top;
});
opener.addEventListener("click", () => {
  dock.show(dock.open === panel ? null : panel);
  if (dock.open) panel.focus({ preventScroll: true });
});
byId("returned-close").addEventListener("click", () => dock.close(opener));
closeOnEscape(panel, () => dock.close(opener));
dock.addEventListener("change", () => opener.setAttribute("aria-expanded", dock.open === panel));
layer.addEventListener("edit", ({ detail }) => {
  anchors.update(layer.text, detail);
  highlight();
});

const spans = comments.map(({ id, dataset }) => ({ id, start: Number(dataset.start), end: Number(dataset.end) }));
anchors.add(spans, JSON.parse(byId("marked-text").textContent));
choose(null);

// It opens by itself once for each return, and for each answer.
if (recall(`mark-read:${conversation}`) !== panel.dataset.news) {
  keep(`mark-read:${conversation}`, panel.dataset.news);
  showTab("draft");
  dock.show(panel);
}
