// Keeps the page up to date. Frames may be lost, so the state is loaded after subscribing, and again after silence.
import { get } from "./api.js";

const TICK_MS = 1000;
const SILENCE_MS = 4000; // while a reply is due, or the socket is down
const PROFILE_SILENCE_MS = 20000; // while only a language profile is due
const PING_MS = 15000;
const MAX_BACKOFF_MS = 15000;

export function follow(id, { onState, onTurn, isBusy }) {
  let socket, ready, heard, pingedAt, loading, profileDue;
  let updatedAt = 0;
  let connectAt = 0;
  let backoff = 500;
  let stale = true;

  async function load() {
    stale = true; // a load that is under way may be older than what asked for this one
    if (loading) return;
    [loading, stale] = [true, false];
    const state = await get(`conversations/${id}/`).catch(() => null);
    [loading, updatedAt] = [false, Date.now()];
    if (!state) return void (stale = true);
    profileDue = state.turns.some((turn) => turn.language_due);
    onState(state);
    if (stale) load();
  }

  function receive({ data }) {
    const frame = JSON.parse(data);
    heard = true;
    if (frame.type === "ready") {
      [ready, backoff] = [true, 500];
      load();
    } else if (frame.type === "turn") {
      updatedAt = Date.now();
      profileDue ||= frame.turn.language_due;
      onTurn(frame.turn);
    }
  }

  function connect() {
    pingedAt = Date.now();
    socket = new WebSocket(`${location.origin.replace(/^http/, "ws")}/ws/conversations/${id}/`);
    socket.onmessage = receive;
    socket.onclose = drop;
  }

  function drop() {
    socket.onmessage = socket.onclose = null;
    socket.close();
    [socket, ready] = [null, false];
    connectAt = Date.now() + backoff * (0.5 + Math.random()); // a whole class must not come back at once
    backoff = Math.min(2 * backoff, MAX_BACKOFF_MS);
  }

  // Lost Wi-Fi leaves a socket that looks open. Only an unanswered ping shows that it is dead.
  function ping() {
    if (!heard || !ready) return drop();
    [heard, pingedAt] = [false, Date.now()];
    socket.send(JSON.stringify({ type: "ping" }));
  }

  function tick() {
    const now = Date.now();
    if (socket && now - pingedAt > PING_MS) ping();
    if (!socket && now >= connectAt) connect();
    if (!loading && (stale || !ready || isBusy()) && now - updatedAt > SILENCE_MS) load();
    if (!loading && profileDue && now - updatedAt > PROFILE_SILENCE_MS) load();
  }

  addEventListener("online", load);
  addEventListener("offline", load);
  addEventListener("focus", load);
  document.addEventListener("visibilitychange", () => document.hidden || load());
  setInterval(tick, TICK_MS);
  tick();
}
