/** Calls `update` with each response, for ever. A failure only waits for the next round. */
export function poll(url, seconds, update, report = () => {}) {
  let timer;
  async function round() {
    try {
      const response = await fetch(url, { signal: AbortSignal.timeout(30_000) });
      if (response.ok) update(await response.text());
      report(response.ok);
    } catch {
      report(false);
    }
    clearTimeout(timer);
    timer = setTimeout(round, seconds * 1000);
  }
  // A browser slows the timers of a tab that is out of sight.
  document.addEventListener("visibilitychange", () => document.hidden || round());
  round();
}
