// One message and its reply, drawn from the turn's latest snapshot.
import { announce, byId, copy, element, say } from "./dom.js";

const LONG_MESSAGE = 500;
const STEP_WORDS = JSON.parse(byId("turn-template")?.dataset.steps ?? "{}"); // a study has none

export const isActive = (turn) => turn.status === "queued" || turn.status === "running";

export function waitingWords({ status, place }) {
  if (!place) return status === "queued" ? "Waiting for the tutor" : "Thinking";
  const where = place === 1 ? "You are next." : `You are number ${place.toLocaleString("en")} in line.`;
  return `The tutor is helping other people. ${where} You can keep writing.`;
}

export class TurnView {
  node = byId("turn-template").content.firstElementChild.cloneNode(true);
  parts = Object.fromEntries([...this.node.querySelectorAll("[data-part]")].map((part) => [part.dataset.part, part]));
  turn = null;
  #steps = new Set(); // those seen running
  #panels = new Map(); // each under its HTML as it came

  constructor(turn, { onRetry, onTake }) {
    const { message, more, retry, take, timeline } = this.parts;
    message.textContent = turn.message;
    more.hidden = turn.message.length < LONG_MESSAGE;
    message.classList.toggle("folded", !more.hidden);
    more.addEventListener("click", () => this.#toggleMessage());
    retry.addEventListener("click", () => onRetry(this.turn));
    take.addEventListener("click", () => onTake(this.turn.extracted_draft));
    this.parts.copy.addEventListener("click", () => this.#copy());
    // The template's link has the conversation's id in the place of the turn's.
    if (timeline) timeline.href = timeline.href.replace(/[^/]+\/$/, `${turn.id}/`);
  }

  show(turn) {
    const { speaker, reply, notices } = this.parts;
    // The server has cleaned both. Setting them only on a change keeps a selection, and an open rubric.
    if (turn.reply_html !== this.turn?.reply_html) reply.innerHTML = turn.reply_html;
    if (turn.panels_html !== this.turn?.panels_html) this.#showPanels(turn.panels_html);
    this.turn = turn;
    this.node.dataset.status = turn.status;
    this.node.classList.toggle("fixed", turn.fixed);
    speaker.textContent = turn.fixed ? "Standard message, not written by the AI model" : byId("desk").dataset.tutor;
    reply.translate = !isActive(turn); // a translator and the stream would fight over the text
    notices.replaceChildren(...turn.notices.map((text) => element("p", "notice", text)));
    this.parts.copy.hidden = isActive(turn) || !turn.reply;
    this.#showProblem();
    this.#showProgress();
  }

  /** What a screen reader hears when the turn ends. */
  get spoken() {
    const { speaker, reply, panels, notices, problem } = this.parts;
    if (!problem.hidden) return problem.textContent;
    const score = panels.querySelector(".score-number");
    const parts = [reply.textContent, score && `Estimated score: ${score.textContent}.`, notices.textContent];
    return `${speaker.textContent}: ${parts.filter(Boolean).join(" ")}`;
  }

  /** The panels come one by one. A new one must not redraw the others, where the learner may be reading the rubric. */
  #showPanels(html) {
    const { panels } = this.parts;
    const fresh = [...Object.assign(document.createElement("div"), { innerHTML: html }).children];
    const unfolded = new Set([...panels.querySelectorAll("details[open] > summary")].map((each) => each.textContent));
    const before = this.#panels;
    this.#panels = new Map(fresh.map((node) => [node.outerHTML, before.get(node.outerHTML) ?? node]));
    before.forEach((node, source) => this.#panels.has(source) || node.remove());
    [...this.#panels.values()].forEach((node, index) => {
      if (panels.children[index] === node) return;
      node.querySelectorAll("summary").forEach((each) => (each.parentNode.open = unfolded.has(each.textContent)));
      panels.insertBefore(node, panels.children[index] ?? null);
    });
  }

  /** What a screen reader hears of the parts that come before the reply. */
  get earlyParts() {
    const score = this.parts.panels.querySelector(".score-number");
    const doubts = this.parts.panels.querySelector(".doubts");
    return [score && `Estimated score: ${score.textContent}.`, doubts?.textContent].filter(Boolean);
  }

  #showProblem() {
    const { status, error } = this.turn;
    const words = { failed: error || "The tutor could not reply. Please try again.", stopped: "You stopped this reply." };
    say(this.parts.problem, words[status] ?? "");
    this.parts.problem.classList.toggle("error", status === "failed");
  }

  #showProgress() {
    const { progress } = this.parts;
    progress.hidden = !isActive(this.turn) || Boolean(this.turn.reply);
    if (progress.hidden) return this.#steps.clear();
    const now = this.turn.working.map((name) => STEP_WORDS[name]).filter(Boolean);
    now.forEach((words) => this.#steps.add(words));
    const items = [...this.#steps].map((words) => element("li", now.includes(words) ? "now" : "", words));
    if (!now.length) items.push(element("li", "now", waitingWords(this.turn)));
    progress.replaceChildren(...items);
  }

  #toggleMessage() {
    const folded = this.parts.message.classList.toggle("folded");
    this.parts.more.textContent = folded ? "Show all" : "Show less";
    this.parts.more.setAttribute("aria-expanded", !folded);
  }

  async #copy() {
    const button = this.parts.copy;
    button.textContent = (await copy(this.turn.reply)) ? "Copied" : "Could not copy";
    announce(button.textContent);
    setTimeout(() => (button.textContent = "Copy"), 2000);
  }
}
