// A long task, shown to be read.
import { draft } from "../desk.js";
import { byId, element } from "../dom.js";
import { showTab } from "../tabs.js";

let shown = byId("task").defaultValue;

function showChanges() {
  if (byId("task").value === shown) return;
  shown = byId("task").value;
  byId("task-text").replaceChildren(element("p", "", shown));
}

draft.addEventListener("change", showChanges);
showChanges();
if ("new" in byId("task-text").dataset) showTab("draft");

// Once the writing has begun, the draft needs the room. A phone never has enough for both.
const fold = () => (byId("task-details").open = false);
if (!draft.isEmpty) fold();
byId("draft").addEventListener("input", () => byId("chat-pane").offsetParent || fold());
