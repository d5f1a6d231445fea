// The conversation. Snapshots of a turn may come twice, late or not at all: the highest `seq` wins.
import { post } from "./api.js";
import { Composer } from "./composer.js";
import { announce, byId, randomKey } from "./dom.js";
import { isActive, TurnView, waitingWords } from "./turn.js";

const NEAR_END_PX = 80;

export class Chat {
  #views = new Map();
  #last = null;
  #loaded = false;
  #asked = null; // what `ask` sent, until its turn is seen: sending it again makes no second turn
  #draft;
  #submit;
  #composer;
  #onTake;

  constructor(id, draft, onTake) {
    this.#draft = draft;
    this.#onTake = onTake;
    this.#submit = async (sent) => {
      const turn = await post(`conversations/${id}/turns/`, { ...sent, ...draft.value });
      this.update(turn);
      this.#scrollTo(this.#views.get(turn.id));
    };
    this.#composer = new Composer(id, this.#submit);
    draft.addEventListener("change", () => this.#showOffer());
    byId("stop").addEventListener("click", () => this.#active && this.#act(this.#active, "stop"));
    for (const starter of byId("starters").querySelectorAll("button")) {
      starter.addEventListener("click", () => this.#composer.suggest(starter.textContent));
    }
  }

  get isBusy() {
    return Boolean(this.#active);
  }

  /** Puts words in the message box, for the learner to change or send. */
  suggest(text) {
    this.#composer.suggest(text);
  }

  /** Sends a button's message, and leaves the message box as it is. */
  async ask(sent) {
    if (this.isBusy) return this.#composer.complain("Please wait for the reply, or press Stop.");
    const what = JSON.stringify([sent, this.#draft.value]);
    if (this.#asked?.what !== what) this.#asked = { what, key: randomKey() };
    this.#composer.complain("");
    try {
      await this.#submit({ ...sent, key: this.#asked.key });
    } catch (error) {
      if (this.#asked) this.#composer.complain(error.message); // otherwise the socket has shown that it arrived
    }
  }

  get #active() {
    return [...this.#views.values()].map((view) => view.turn).find(isActive);
  }

  /** Takes all turns, oldest first. */
  load(turns) {
    const first = !this.#views.size;
    const fresh = turns.filter((turn) => this.#apply(turn));
    // A frame may have brought a new turn before the older ones were loaded.
    const list = byId("turns");
    turns.forEach(({ id }, index) => {
      const { node } = this.#views.get(id);
      if (list.children[index] !== node) list.insertBefore(node, list.children[index]);
    });
    this.#loaded = true;
    this.#settle(fresh);
    if (first && this.#last) this.#scrollTo(this.#last);
  }

  update(turn) {
    this.#settle(this.#apply(turn) ? [turn] : []);
  }

  #apply(turn) {
    this.#composer.received(turn);
    if (turn.key === this.#asked?.key) this.#asked = null;
    const view = this.#views.get(turn.id) ?? this.#add(turn);
    const before = view.turn;
    if (before && turn.seq <= before.seq) return false;
    const following = isNearEnd();
    const heard = view.earlyParts;
    view.show(turn);
    view.node.dispatchEvent(new CustomEvent("turn-shown", { bubbles: true, detail: turn }));
    if (following) this.#scrollTo(view);
    const wasActive = Boolean(before) && isActive(before);
    if (isActive(turn) && !wasActive) announce("The tutor is working on a reply.");
    if (turn.place && (!before?.place || (turn.place === 1 && before.place > 1))) announce(waitingWords(turn));
    const parts = view.earlyParts.filter((part) => !heard.includes(part));
    if (wasActive && isActive(turn) && parts.length) announce(parts.join(" "));
    if (isActive(turn) && before?.status === "failed") this.#composer.takeAgain(turn.message);
    if (wasActive && !isActive(turn)) announce(view.spoken);
    // A quick turn may be first seen when it is over.
    if (!isActive(turn) && (before ? before.status !== turn.status : this.#loaded)) {
      document.dispatchEvent(new CustomEvent("turn-ended", { detail: turn }));
    }
    if (before?.language_due && view.node.querySelector(".traits")) announce("Your language profile is ready.");
    return true;
  }

  #add(turn) {
    const view = new TurnView(turn, { onRetry: (turn) => this.#retry(turn), onTake: this.#onTake });
    this.#views.set(turn.id, view);
    byId("turns").append(view.node);
    return view;
  }

  #settle(changed) {
    const views = [...this.#views.values()];
    this.#last = views.find((view) => view.node === byId("turns").lastElementChild);
    for (const view of views) view.parts.retry.hidden = view !== this.#last || view.parts.problem.hidden;
    byId("starters").hidden = views.length > 0;
    this.#composer.busy = this.isBusy;
    const turn = this.#last?.turn;
    if (turn?.status === "failed" && changed.includes(turn)) {
      this.#composer.giveBack(turn.message);
      byId("transcript").scrollTop = byId("transcript").scrollHeight; // the box has grown over the error
    }
    this.#showOffer();
  }

  #showOffer() {
    const views = [...this.#views.values()];
    const latest = this.#draft.isEmpty && views.findLast((view) => view.turn.extracted_draft);
    for (const view of views) view.parts.offer.hidden = view !== latest;
  }

  #retry(turn) {
    this.#composer.takeAgain(turn.message);
    byId("message").focus();
    this.#act(turn, "retry");
  }

  async #act(turn, action) {
    try {
      this.update(await post(`turns/${turn.id}/${action}/`));
    } catch (error) {
      this.#composer.complain(error.message);
    }
  }

  /** Follows a growing reply until its first line reaches the top, so that the learner can read from the start. */
  #scrollTo(view) {
    const transcript = byId("transcript");
    transcript.scrollTop = Math.max(transcript.scrollTop, view.parts.speaker.offsetTop - NEAR_END_PX);
  }
}

function isNearEnd() {
  const { scrollHeight, scrollTop, clientHeight } = byId("transcript");
  return scrollHeight - scrollTop - clientHeight < NEAR_END_PX;
}
