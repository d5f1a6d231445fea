// The JSON API. Every failure becomes an ApiError with words for the learner.
import { byId } from "./dom.js";

const TIMEOUT_MS = 15000;
const WORDS = {
  0: "There is no connection. Your text is still here. Please try again.",
  401: "You are signed out. Your text is still here. Please sign in again.",
  404: "This conversation is not here any more. Copy your text before you leave the page.",
  413: "This text is too long. Please make it shorter.",
};

export class ApiError extends Error {
  constructor(status, message) {
    super(WORDS[status] ?? message ?? "Something went wrong. Your text is still here. Please try again.");
    this.status = status; // 0: the server was not reached
  }
}

export const get = (path) => request(path, {});

export function post(path, body = {}, options = {}) {
  const headers = { "Content-Type": "application/json", "X-CSRFToken": csrfToken() };
  return request(path, { method: "POST", headers, body: JSON.stringify(body), ...options });
}

// The cookie comes first, because signing in from another tab changes the token.
export function csrfToken() {
  return document.cookie.match(/(?:^|; )csrftoken=([^;]+)/)?.[1] ?? document.querySelector("[name=csrfmiddlewaretoken]").value;
}

// The answer to a save can bring the help contacts: see contacts.js.
export function showContacts(answer) {
  if (answer?.contacts) document.dispatchEvent(new CustomEvent("contacts", { detail: answer.contacts }));
}

async function request(path, options) {
  const { status, data } = await exchange(path, options);
  byId("offline").hidden = status !== 0;
  if (status) byId("signed-out").hidden = status !== 401;
  showContacts(data);
  if (status >= 200 && status < 300) return data;
  throw new ApiError(status, data?.error);
}

async function exchange(path, options) {
  try {
    const response = await fetch(`/api/${path}`, { ...options, cache: "no-store", signal: AbortSignal.timeout(TIMEOUT_MS) });
    const data = await (response.ok ? response.json() : response.json().catch(() => null));
    return { status: response.status, data };
  } catch {
    return { status: 0 };
  }
}
