"""Finding a text on which a regular expression takes more than linear time, without a clock.

`re` does not count its steps, so `Walk` backtracks over `re`'s own parse tree in the same order.
The time is linear if no loop comes back to one place of the text more often as the text grows.
"""

import random
from collections import Counter
from functools import cache, partial
from re import _compiler, _parser
from re import _constants as op

LOOPS = (op.MAX_REPEAT, op.MIN_REPEAT, op.POSSESSIVE_REPEAT)
LOOKS = (op.ASSERT, op.ASSERT_NOT)
CHARACTERS = "aA1 \n.,!?'\"-_:;()[]{}<>#*/\\=\t\r’”é中"
# Copies of a run, and the visits to one place that are too many. The first is a quick sieve.
SIZES = ((12, 6), (300, 150))


class TooManyVisits(Exception):
    pass


def _parts(kind, value):
    if kind is op.BRANCH:
        return value[1]
    return (
        [value]
        if kind is op.ATOMIC_GROUP
        else [value[-1]]
        if kind in (*LOOPS, *LOOKS, op.SUBPATTERN)
        else []
    )


def _is_endless(kind, value):
    """Whether the node holds a loop with no upper bound."""
    own = kind is op.GROUPREF or (kind in LOOPS and value[1] is op.MAXREPEAT)
    return own or any(_is_endless(*node) for part in _parts(kind, value) for node in part)


def has_possessive_group(pattern):
    def within(nodes):
        return any(
            (kind is op.POSSESSIVE_REPEAT and not _is_one_character(value[-1]))
            or any(map(within, _parts(kind, value)))
            for kind, value in nodes
        )

    return within(_parser.parse(pattern.pattern, pattern.flags))


def _is_one_character(nodes):
    return len(nodes) == 1 and nodes[0][0] in (op.LITERAL, op.NOT_LITERAL, op.IN, op.ANY)


def _needs_walking(kind, value):
    """`re` itself matches the rest."""
    if kind in LOOKS:
        return _is_endless(kind, value)
    return kind in (op.BRANCH, op.SUBPATTERN, op.GROUPREF, op.ATOMIC_GROUP, *LOOPS)


class Walk:
    """Each node becomes a function from a place to the places where its match can
    end, best first.
    """

    def __init__(self, pattern):
        self.pattern, self.tree = pattern, _parser.parse(pattern.pattern, pattern.flags)
        self._ends = self._sequence(list(self.tree), pattern.flags)
        self._fitting = cache(self._fitting)

    def spans(self, text, method="search", most_visits=10**9):
        """What `finditer`, `match` or `fullmatch` finds."""
        self.text, self.groups, self.visits, self.most_visits = text, {}, Counter(), most_visits
        found, at = [], 0
        while at <= (len(text) if method == "search" else 0):
            end = next(
                (end for end in self._ends(at) if method != "fullmatch" or end == len(text)), None
            )
            found += [(at, end)] if end and end > at else []
            at = max(end or 0, at + 1)
        return found

    def _native(self, nodes, flags):
        state = self.tree.state
        with_flags = (
            op.SUBPATTERN,
            (None, flags & ~state.flags, state.flags & ~flags, _parser.SubPattern(state, nodes)),
        )
        return _compiler.compile(_parser.SubPattern(state, [with_flags])).match

    def _sequence(self, nodes, flags):
        plain = next((at for at, node in enumerate(nodes) if _needs_walking(*node)), len(nodes))
        if plain or not nodes:
            match = self._native(nodes[:plain], flags)
            rest = self._sequence(nodes[plain:], flags) if nodes[plain:] else lambda at: (at,)
            return lambda at: rest(found.end()) if (found := match(self.text, at)) else ()
        first, rest = self._node(*nodes[0], flags), self._sequence(nodes[1:], flags)
        return lambda at: (end for middle in first(at) for end in rest(middle))

    def _node(self, kind, value, flags):
        if kind is op.SUBPATTERN:
            return partial(
                self._group,
                value[0],
                self._sequence(list(value[-1]), (flags | value[1]) & ~value[2]),
            )
        if kind is op.GROUPREF:
            return lambda at: (
                [at + len(self.groups[value])] * self.text.startswith(self.groups[value], at)
            )
        parts = [self._sequence(list(part), flags) for part in _parts(kind, value)]
        if kind is op.BRANCH:
            # Only for speed.
            may_match = None if _is_endless(kind, value) else self._native([(kind, value)], flags)
            return lambda at: (
                (e for part in parts for e in part(at))
                if not may_match or may_match(self.text, at)
                else ()
            )
        if kind in LOOKS:
            return lambda at: (at,) if bool(_first(parts[0](at))) == (kind is op.ASSERT) else ()
        if kind is op.ATOMIC_GROUP:
            return lambda at: _first(parts[0](at))
        if kind is op.POSSESSIVE_REPEAT:
            return lambda at: _first(self._loop(parts[0], at, *value[:2], lazy=False))
        return lambda at: self._loop(parts[0], at, *value[:2], lazy=kind is op.MIN_REPEAT)

    def _group(self, number, body, start):
        for end in body(start):
            self.groups[number] = self.text[start:end]
            yield end

    def _loop(self, body, start, least, most, lazy):
        stack = [(start, None)]
        while stack:
            (at, ends), count = stack[-1], len(stack) - 1
            if ends is None:
                self._visit(body, at, most)
                yield from [at] * (lazy and count >= least)
                stack[-1] = at, (ends := iter(body(at) if count < most else ()))
            if (end := next((end for end in ends if end > at or count < least), None)) is not None:
                stack.append((end, None))
            else:
                stack.pop()
                yield from [at] * (not lazy and count >= least)

    def _visit(self, loop, at, most):
        self.visits[loop, at] += most is op.MAXREPEAT
        if self.visits[loop, at] > self.most_visits:
            raise TooManyVisits

    def example(self, rng, nodes=None):
        """A text that nearly fits, mostly by way of the endless loops."""
        text = ""
        for kind, value in self.tree if nodes is None else nodes:
            if parts := _parts(kind, value):
                endless = [part for part in parts if any(_is_endless(*node) for node in part)]
                times = (
                    min(value[0] + rng.randrange(3), value[1])
                    if kind in LOOPS
                    else kind is not op.ASSERT_NOT
                )
                text += "".join(
                    self.example(rng, rng.choice(endless * 20 + parts)) for _ in range(times)
                )
            elif kind in (op.LITERAL, op.NOT_LITERAL, op.ANY, op.IN):
                text += rng.choice(self._fitting(kind, tuple(value) if kind is op.IN else value))
        return text

    def _fitting(self, kind, value):
        if kind is op.LITERAL:
            return chr(value)
        own = (
            [
                chr(item[0] if of is op.RANGE else item)
                for of, item in value
                if of in (op.LITERAL, op.RANGE)
            ]
            if kind is op.IN
            else []
        )
        return [
            *filter(self._native([(kind, value)], self.tree.state.flags), [*CHARACTERS, *own])
        ] or " "


def _first(ends):
    return [end for end in [next(iter(ends), None)] if end is not None]


def slow_text(pattern, method="search", tries=60):
    """`(before, run, after)`, where the time grows faster than the copies of the run.

    None if no such text is found.
    """
    if not any(_is_endless(*node) for node in _parser.parse(pattern.pattern, pattern.flags)):
        return None
    walk, rng = Walk(pattern), random.Random(0)
    plain = [(edge, run, edge + "\0") for run in "a1 \n." for edge in ("", "a")]
    texts = dict.fromkeys([*plain, *(_pumped(walk, rng) for _ in range(tries))])
    return next(
        (text for text in texts if all(_is_slow(walk, method, *text, *size) for size in SIZES)),
        None,
    )


def _pumped(walk, rng):
    example = walk.example(rng) or "a"
    start = rng.choice([0, rng.randrange(len(example)), rng.randrange(len(example))])
    length = rng.choice([1, 1, 2, rng.randint(1, len(example))])
    return (
        example[:start],
        example[start : start + length],
        rng.choice(["", "\0", "\0a", "a\0", "\n\0"]),
    )


def _is_slow(walk, method, before, run, after, copies, most_visits):
    text = before + run * copies + after
    try:
        found = walk.spans(text, method, most_visits)
    except TooManyVisits:
        return True
    pattern = walk.pattern
    real = (
        pattern.finditer(text)
        if method == "search"
        else filter(None, [getattr(pattern, method)(text)])
    )
    assert found == [each.span() for each in real if each[0]], (
        f"The walk is not true to `re` on {text!r}."
    )
    return False
