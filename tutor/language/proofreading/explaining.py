"""From the detector's odds for a wrong word to a note that says no more than is clear."""

from collections import defaultdict
from typing import TYPE_CHECKING

from tutor.language.proofreading import fixes, forms
from tutor.language.proofreading.edits import EDITS
from tutor.language.proofreading.lessons import HINTS_ALONE, OWNER
from tutor.language.proofreading.terms import UNKNOWN, Error
from tutor.language.proofreading.tokens import Change, Token

if TYPE_CHECKING:
    import numpy as np

# Set on the `tune` parts of the corpora.
CLEAR_FIX = 0.65  # the probability that one change mends the word
CLEAR_TYPE = 0.75  # that one of the changes of a type does
LIKELY_EDIT = 0.01
OF_VERBS = ("agreement", "tense", "verb form")
RESPELL = EDITS.index("respell")


def explained(token: Token, wrong: float, edits: "np.ndarray") -> Error:
    """Its confidence falls with the doubt about the change."""
    if change := fixes.respell(token, suspect=edits[RESPELL] >= CLEAR_FIX):
        return token.error(change, wrong)
    if edits[RESPELL] >= CLEAR_TYPE:
        return token.doubt("spelling", wrong * CLEAR_FIX)
    if forms.may_own(token.small(), token.small(1)):
        return token.doubt("punctuation", wrong * CLEAR_FIX, hint=OWNER)
    types: dict[str, float] = defaultdict(float)
    for change, share in _changes(token, edits).items():
        if share >= CLEAR_FIX:
            return token.error(change, wrong * share**0.5)
        types[change.lesson.type] += share
    kind = next(
        (kind for kind, share in types.items() if share >= CLEAR_TYPE and kind in HINTS_ALONE),
        UNKNOWN,
    )
    # "sleeps" or "slept"?
    if kind == UNKNOWN and sum(types[each] for each in OF_VERBS) >= CLEAR_TYPE:
        kind = "verb form"
    return token.doubt(kind, wrong * CLEAR_FIX)


def _changes(token: Token, edits: "np.ndarray") -> dict[Change, float]:
    """Each change's probability.

    Two edits may make the same one, and then the likelier gives the lesson.
    """
    by_result: dict[tuple[int, int, str], Change] = {}
    shares: dict[Change, float] = defaultdict(float)
    for number in sorted((edits >= LIKELY_EDIT).nonzero()[0], key=lambda number: -edits[number]):
        if change := fixes.change_by(EDITS[number], token):
            shares[by_result.setdefault(change[:3], change)] += float(edits[number])
    return shares
