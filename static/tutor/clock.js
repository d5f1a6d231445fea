// Counts down the seconds that the server gave.

/** Returns a function that gives the whole seconds left. `performance` stops while the device sleeps, and `Date` can be set. */
export function countDown(seconds, clock) {
  const due = clock.now() + 1000 * seconds;
  return () => Math.max(0, Math.ceil((due - clock.now()) / 1000));
}

export const asClock = (seconds) => `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
