// When to save typing. A class types all the time, so saves are batched. tests/benchmarks/bench_load_typist.py does the same.

const PAUSE_MS = 700;
const EVERY_MS = 10000; // while the typing goes on
const IN_A_ROW = 4; // saves that need no such wait, after a rest
const KEEPALIVE_BYTES = 60000; // a browser sends 64 KiB at most for a page that has closed

export class Pace {
  #save;
  #timer = null;
  #since = null; // the first change that waits
  #restedAt = -Infinity; // each save puts it off by EVERY_MS

  constructor(save) {
    this.#save = save;
  }

  changed() {
    const now = performance.now();
    this.#since ??= now;
    const allowed = this.#restedAt - (IN_A_ROW - 1) * EVERY_MS;
    const due = Math.min(Math.max(now + PAUSE_MS, allowed), this.#since + EVERY_MS);
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => {
      this.#restedAt = Math.max(this.#restedAt, performance.now()) + EVERY_MS;
      this.cancel();
      this.#save();
    }, due - now);
  }

  /** What waited is being saved anyway. */
  cancel() {
    clearTimeout(this.#timer);
    this.#since = null;
  }
}

export const outlivesPage = (body) => new Blob([body]).size < KEEPALIVE_BYTES;

/** A phone can end a hidden page with no further event. */
export function onLeaving(listener) {
  addEventListener("pagehide", listener);
  document.addEventListener("visibilitychange", () => document.hidden && listener());
}
