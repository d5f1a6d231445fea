// What changed between two texts, and where some words went. Pure. Positions are UTF-16 units, as in a textarea.

const NEIGHBOURS = 5; // words on each side that tell one use of some words from another
const NEIGHBOUR_CHARS = 80;
const SENTENCE_CHARS = 40; // words this long are known without their neighbours
const TELLING_CHARS = 4; // shorter words, such as "a" and "the", turn up in any new sentence
const MAX_IN_ORDER = 20; // pairing them costs the square of their number
const NEXT = "="; // marks the word right beside, which counts once more
const WORDS = /[\p{L}\p{N}\p{M}]+/gu;
const JOINS_BEFORE = /[\p{L}\p{N}\p{M}\u200d]$/u;
const JOINS_AFTER = /^(?:[\p{L}\p{N}\p{M}\p{Emoji_Modifier}\u200d]|['’]\p{L})/u;

/** How many items two strings or arrays share at their starts, and at their ends. The two may overlap. */
export function sharedEnds(a, b) {
  const most = Math.min(a.length, b.length);
  let [head, tail] = [0, 0];
  while (head < most && a[head] === b[head]) head++;
  while (tail < most && a[a.length - 1 - tail] === b[b.length - 1 - tail]) tail++;
  return { head, tail, most };
}

/**
 * `before` from `start` to `end` became `after` from `start` to `newEnd`.
 * The texts cannot tell which half of "the the" went. What was `selected` before can, or the `caret` after.
 * With neither, the edit takes in all that is in doubt.
 */
export function editBetween(before, after, { selected, caret } = {}) {
  const { head, tail, most } = sharedEnds(before, after);
  const keeping = (start, kept) => ({ start, end: before.length - kept, newEnd: after.length - kept });
  if (selected && selected.start < selected.end) {
    const kept = before.length - selected.end;
    if (selected.start <= head && kept <= tail && selected.start + kept <= most) return keeping(selected.start, kept);
  }
  const kept = after.length - caret;
  if (kept <= tail && most - kept <= head) return keeping(most - kept, kept);
  return keeping(Math.min(head, most - tail), Math.min(tail, most - head));
}

/** Where a span is after an edit, or null if its words are changed or gone. */
export function follow(span, edit, before, after) {
  if (span.end <= edit.start) return span;
  if (span.start >= edit.end) return shifted(span, edit.newEnd - edit.end);
  const rewritten = edit.end > edit.start && edit.newEnd > edit.start;
  return rewritten ? findAgain(span, edit, before, after) : null;
}

export const shifted = ({ start, end }, by) => ({ start: start + by, end: end + by });

/** Whether a span runs into a longer word at its start, and at its end: "go" in "goes". */
export function joins(text, { start, end }) {
  return [JOINS_BEFORE.test(text.slice(Math.max(0, start - 2), start)), JOINS_AFTER.test(text.slice(end, end + 3))];
}

/** In a rewritten passage, the same words are known by their neighbours, or else by their order. */
function findAgain(span, edit, before, after) {
  const words = before.slice(span.start, span.end);
  const edges = String(joins(before, span));
  const uses = (text, end) => usesOf(words, text, edit.start, end).filter((use) => String(joins(text, use)) === edges);
  const [were, are] = [uses(before, edit.end), uses(after, edit.newEnd)];
  const pairOf = (use) => twinOf(use, before, were, after, are);
  const found = pairOf(span);
  if (found || words.length < TELLING_CHARS || were.length !== are.length || were.length > MAX_IN_ORDER) return found;
  const inOrder = are[were.findIndex(({ start }) => start === span.start)];
  return inOrder && !were.some((use) => pairOf(use) === inOrder) ? inOrder : null;
}

/** The old and the new place must be each other's one best match, and have something in common. */
function twinOf(span, before, were, after, are) {
  const own = neighbours(before, span);
  const found = bestMatch(own, after, are);
  if (!found) return null;
  const theirs = neighbours(after, found);
  const keptNext = own.some((word) => word.startsWith(NEXT) && theirs.includes(word));
  if (span.end - span.start < SENTENCE_CHARS && !keptNext && 2 * shared(own, theirs) < own.length) return null;
  return bestMatch(theirs, before, were)?.start === span.start ? found : null;
}

/** Every use of the words that reaches into `text` between `from` and `to`. */
function usesOf(words, text, from, to) {
  const uses = [];
  for (let at = text.indexOf(words, from - words.length + 1); at >= 0 && at < to; at = text.indexOf(words, at + 1)) {
    uses.push({ start: at, end: at + words.length });
  }
  return uses;
}

function neighbours(text, { start, end }) {
  const left = text.slice(Math.max(0, start - NEIGHBOUR_CHARS), start).toLowerCase().match(WORDS) ?? [];
  const right = text.slice(end, end + NEIGHBOUR_CHARS).toLowerCase().match(WORDS) ?? [];
  const side = (words, sign) => [...words.slice(0, 1).map((word) => NEXT + sign + word), ...words.slice(0, NEIGHBOURS).map((word) => sign + word)];
  return [...side(left.reverse(), "<"), ...side(right, ">")];
}

const shared = (some, others) => some.filter((word) => others.includes(word)).length;

function bestMatch(wanted, text, uses) {
  const scores = uses.map((use) => shared(wanted, neighbours(text, use)));
  const best = Math.max(...scores);
  return scores.indexOf(best) === scores.lastIndexOf(best) ? uses[scores.indexOf(best)] : undefined;
}
