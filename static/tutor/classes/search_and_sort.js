// Searching a list or a table of pupils, and sorting the table. A cell sorts by the number in its data-sort, or else by its words.
import { byId } from "../dom.js";

const byWords = new Intl.Collator(undefined, { numeric: true, sensitivity: "base" });
const plain = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();

function compare(one, other) {
  if (one.dataset.sort) return one.dataset.sort - other.dataset.sort;
  return byWords.compare(one.textContent.trim(), other.textContent.trim());
}

function sortBy(heading) {
  const sign = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
  for (const each of heading.parentNode.cells) each.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
  const [body, column] = [heading.closest("table").tBodies[0], heading.cellIndex];
  const inOrder = (one, other) => sign * compare(one.cells[column], other.cells[column]) || compare(one.cells[0], other.cells[0]);
  body.append(...[...body.rows].sort(inOrder));
}

function search() {
  const words = plain(byId("search").value).split(/[\s,]+/).filter(Boolean);
  const rows = [...document.querySelectorAll("[data-search]")];
  for (const row of rows) row.hidden = !words.every((word) => plain(row.dataset.search).includes(word));
  const shown = rows.filter((row) => !row.hidden).length;
  const result = shown ? `${shown} of ${rows.length}` : "Nobody has that name. Try a part of it.";
  byId("search-result").textContent = words.length ? result : "";
}

for (const button of document.querySelectorAll("[data-sortable] thead button")) button.addEventListener("click", () => sortBy(button.closest("th")));
if (byId("search")) {
  byId("search").addEventListener("input", search);
  addEventListener("pageshow", search); // after Back, the browser fills the box again
}
