// Shows the chosen rubric, so that the learner can read it before they write.
import { draft } from "../desk.js";
import { byId } from "../dom.js";

const details = byId("rubric-details");
let shown = "";

function show() {
  const key = byId("rubric").value;
  if (!details.open || key === shown) return;
  shown = key;
  byId("rubric-levels").replaceChildren(byId(`rubric-${key}`).content.cloneNode(true));
}

details.addEventListener("toggle", show);
draft.addEventListener("change", show);
show();
// Once the writing has begun, the draft needs the room.
if (draft.isEmpty) byId("draft").addEventListener("input", () => (details.open = false), { once: true });
