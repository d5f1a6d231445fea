// Text that the server does not have yet, kept in this browser. Storage may be full or turned off.

function attempt(action, fallback) {
  try {
    return action();
  } catch {
    return fallback;
  }
}

export const recall = (key, store = "localStorage") => attempt(() => JSON.parse(window[store].getItem(key)), null);
export const forget = (key, store = "localStorage") => attempt(() => window[store].removeItem(key));
export const keysFrom = (prefix) => attempt(() => Object.keys(localStorage).filter((key) => key.startsWith(prefix)), []);

/** Returns whether it worked. */
export function keep(key, value, store = "localStorage") {
  return attempt(() => {
    window[store].setItem(key, JSON.stringify(value));
    return true;
  }, false);
}
