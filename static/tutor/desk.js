// Joins the desk's parts.
import { get } from "./api.js";
import { Chat } from "./chat.js";
import { Layer } from "./desk/layer.js";
import { keepReplaced } from "./desk/replaced.js";
import { byId } from "./dom.js";
import { Draft } from "./draft.js";
import { follow } from "./live.js";
import { showTab } from "./tabs.js";

const { conversation, revision } = byId("desk").dataset;
export const draft = new Draft(conversation, Number(revision));
export const layer = new Layer(draft);
export const chat = new Chat(conversation, draft, (text) => {
  draft.replace({ draft: text });
  showTab("draft");
  byId("draft").focus();
});

/** Starts a message, which the learner can change or send. */
export function askTutor(text) {
  showTab("chat");
  chat.suggest(text);
}

keepReplaced(draft, conversation);
showTab(draft.inConflict ? "draft" : byId("desk").dataset.tab);
draft.addEventListener("conflict", () => showTab("draft"));
// The first turn names the conversation.
document.addEventListener("turn-ended", async () => {
  const heading = byId("untitled");
  const state = heading && (await get(`conversations/${conversation}/`).catch(() => null));
  if (state) Object.assign(heading, { id: "", textContent: state.title });
});
follow(conversation, {
  onState(state) {
    draft.sync(state);
    chat.load(state.turns);
  },
  onTurn: (turn) => chat.update(turn),
  isBusy: () => chat.isBusy,
});
