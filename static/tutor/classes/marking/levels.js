// The rubric. A digit sets the level of the criterion in hand, and goes on to the next one.
import { announce, byId, say } from "../../dom.js";

const part = (row, name) => row.querySelector(`[data-part=${name}]`);
const choicesIn = (row) => [...row.querySelectorAll("[type=radio]")];
const fieldOf = (row) => `level:${row.dataset.criterion}`;
const choiceAt = (row, score) => choicesIn(row).findLast(({ dataset }) => score != null && Number(dataset.lowest) <= score && score <= Number(dataset.highest));

export class Levels {
  #store;
  #rows = [...document.querySelectorAll("[data-criterion]")];
  #inHand;

  constructor(store) {
    this.#store = store;
    this.#inHand = this.#rows.find((row) => this.#scoreIn(row) === null) ?? this.#rows[0];
    for (const row of this.#rows) {
      row.addEventListener("change", ({ target }) => this.#changed(row, target));
      row.addEventListener("focusin", () => this.#take(row));
      part(row, "clear").addEventListener("click", () => this.clear(row));
    }
    byId("accept").addEventListener("click", () => this.accept());
  }

  get missing() {
    return this.#rows.filter((row) => this.#scoreIn(row) === null).length;
  }

  show() {
    for (const row of this.#rows) this.#fill(row);
    const { total, tutor } = this.#store.state;
    const isSaved = this.#rows.every((row) => this.#scoreIn(row) === this.#store.saved(fieldOf(row)));
    byId("total").textContent = isSaved && total !== null ? total : "–";
    byId("accept").hidden = !this.#acceptable.length;
    say(byId("no-proposal"), tutor.no_proposal);
  }

  press(digit) {
    const row = this.#inHand;
    const choice = choicesIn(row).find(({ dataset }) => dataset.key === digit);
    if (!choice) return;
    this.#store.set({ [fieldOf(row)]: Number(choice.value) });
    const wasInRubric = byId("rubric").contains(document.activeElement);
    this.#take(this.#rows[(this.#rows.indexOf(row) + 1) % this.#rows.length]);
    this.#inHand.scrollIntoView({ block: "nearest" });
    if (wasInRubric) (this.#inHand.querySelector(":checked") ?? choicesIn(this.#inHand)[0]).focus();
    announce(`${row.dataset.criterion}: ${choice.dataset.heading}. Next: ${this.#inHand.dataset.criterion}.`);
  }

  clear(row) {
    this.#store.set({ [fieldOf(row)]: null });
    choicesIn(row)[0].focus();
  }

  /** A level that the teacher has set stays. */
  accept() {
    const rows = this.#acceptable;
    if (document.activeElement === byId("accept")) byId("rubric-heading").focus();
    this.#store.set(Object.fromEntries(rows.map((row) => [fieldOf(row), this.#proposalFor(row).score])));
    if (rows.length) announce("The tutor’s levels are set.");
  }

  get #acceptable() {
    return this.#rows.filter((row) => this.#scoreIn(row) === null && this.#proposalFor(row));
  }

  #scoreIn(row) {
    return this.#store.value(fieldOf(row));
  }

  #proposalFor(row) {
    return this.#store.state.tutor.proposals.find(({ criterion }) => criterion === row.dataset.criterion);
  }

  #take(row) {
    this.#inHand = row;
    this.show();
  }

  #changed(row, input) {
    const score = input.value === "" ? null : Number(input.value);
    const fits = score === null || Boolean(choiceAt(row, score));
    say(part(row, "problem"), fits ? "" : `No level has ${input.value} points.`);
    if (fits) this.#store.set({ [fieldOf(row)]: score });
  }

  #fill(row) {
    const [score, proposal] = [this.#scoreIn(row), this.#proposalFor(row)];
    const [chosen, proposed] = [choiceAt(row, score), choiceAt(row, proposal?.score)];
    for (const choice of choicesIn(row)) {
      choice.checked = choice === chosen;
      choice.parentElement.classList.toggle("proposed", choice === proposed);
    }
    const points = part(row, "points");
    if (points && points !== document.activeElement) points.value = score ?? "";
    row.classList.toggle("in-hand", row === this.#inHand);
    part(row, "clear").hidden = score === null;
    say(part(row, "descriptor"), chosen?.dataset.descriptor ?? "");
    const exactly = points && proposed ? `${proposal.score}, in ` : "";
    say(part(row, "proposal"), proposed ? `The tutor proposes ${exactly}${proposed.dataset.heading}. ${proposal.reason}` : "");
  }
}
