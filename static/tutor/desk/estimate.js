// Invites the learner to score their own draft, before they can see the tutor's score.
import { post } from "../api.js";
import { announce, byId, element } from "../dom.js";
import { isActive } from "../turn.js";

function addLevels(box) {
  box.querySelector(".estimate-levels").replaceChildren(byId(`levels-${byId("rubric").value}`).content.cloneNode(true));
  const total = box.querySelector("input"); // a teacher's rubric has too many totals for a button each
  total?.addEventListener("input", () => (box.querySelector(".estimate-levels button").value = total.value));
}

/** Gives `{estimate}`, or `{}` if the learner skips it, or null if they go back. */
export function askForEstimate() {
  const dialog = byId("estimate");
  addLevels(dialog);
  dialog.returnValue = "";
  dialog.onclick = (event) => {
    if (event.detail > 1) event.preventDefault(); // the rest of a double click on Get feedback
  };
  dialog.onkeydown = (event) => {
    if (!/^[0-5]$/.test(event.key) || event.ctrlKey || event.metaKey || event.altKey) return;
    const total = dialog.querySelector("input");
    if (total) return total.focus();
    event.preventDefault();
    dialog.close(event.key);
  };
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => {
      const chosen = dialog.returnValue;
      resolve(chosen === "" ? null : chosen === "skip" ? {} : { estimate: Number(chosen) });
    };
  });
}

/** For a learner who asked in the chat. The score ends the invitation, and so does the reply, which may tell it. */
export function inviteWhileScoring(isWanted) {
  const boxes = new Map(); // a turn is invited once
  document.addEventListener("turn-shown", ({ detail: turn, target }) => {
    if (turn.reply || turn.panels_html.trim() || !isActive(turn)) {
      replace(boxes.get(turn.id));
      boxes.set(turn.id, null);
    } else if (!boxes.has(turn.id) && turn.working.includes("assess") && isWanted(turn)) {
      boxes.set(turn.id, invitation(turn));
      target.querySelector("[data-part=progress]").after(boxes.get(turn.id));
      announce("While you wait, you can estimate your score. The buttons are under your message.");
    }
  });
}

function invitation(turn) {
  const box = document.createElement("div");
  box.append(byId("estimate-invitation").content.cloneNode(true));
  addLevels(box);
  box.addEventListener("click", async ({ target }) => {
    const chosen = target.closest("button")?.value;
    if (!chosen) return;
    if (chosen === "skip") return replace(box);
    const words = await post(`turns/${turn.id}/estimate/`, { estimate: Number(chosen) }).then(
      ({ estimate }) => `You estimated ${estimate}. The tutor’s score is coming.`,
      (error) => error.message,
    );
    if (!box.hasChildNodes()) return; // the score has come
    replace(box, element("p", "notice", words));
    announce(words);
  });
  return box;
}

function replace(box, ...nodes) {
  if (box?.contains(document.activeElement)) byId("transcript").focus({ preventScroll: true });
  box?.replaceChildren(...nodes);
}
