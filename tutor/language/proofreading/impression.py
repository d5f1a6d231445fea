"""What the detector makes of a whole text, for the scorer. No threshold or rule has a part in it.

Stored scorers depend on these numbers and their order.
"""

from typing import NamedTuple

import numpy as np

from tutor.language.proofreading.detector import Detector
from tutor.language.proofreading.edits import EDITS, kind_of
from tutor.language.proofreading.windows import windows_of
from tutor.language.sentences import between_plain_ends

KINDS = sorted({*map(kind_of, EDITS)})
RATES = ["errors", "clean sentences", *(f"errors of {kind}" for kind in KINDS)]
_OF_KIND = np.array([[kind_of(edit) == kind for kind in KINDS] for edit in EDITS], np.float32)


class Impression(NamedTuple):
    rates: np.ndarray  # in the order of RATES
    vector: np.ndarray  # the mean and the spread of the words' states


def impression(text: str, detector: Detector) -> Impression:
    windows = windows_of(between_plain_ends(text))  # as stored scorers were fitted
    sentences = [tuple(word.typed for word in part) for part, is_read in windows if is_read]
    words, clean, errors, sums = 0, 0.0, np.zeros(len(KINDS)), np.zeros((2, 1))
    for sentence in sentences or [(" .",)]:
        judged = detector.judge(sentence)
        words += len(sentence)
        clean += len(sentence) * (1 - judged.wrong.max())
        errors += judged.wrong @ judged.edits @ _OF_KIND
        sums = sums + judged.sums
    means, squares = sums / words
    # The first few say more than the next few.
    rates = np.sqrt(np.array([errors.sum(), clean, *errors]) / words)
    return Impression(rates, np.concatenate([means, np.sqrt(np.maximum(squares - means**2, 0))]))
