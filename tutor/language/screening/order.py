"""How much of a text has its words in no order."""

import numpy as np

from tutor.language.screening.frequency import pair_fits
from tutor.language.screening.words import Words

# A pair's mean fit is above this in the weakest writing, and below it after a shuffle.
BETWEEN = -0.21
SWITCH = 12.0  # the evidence that it takes to start or end a shuffled stretch
WHOLE = 5.0  # and to call a short text shuffled from end to end


def disorder(words: Words) -> float:
    if len(words) < 2:
        return 0.0
    evidence = BETWEEN - pair_fits(words.keys[:-1], words.keys[1:])
    breaks = [sentence.stop - 1 for sentence in words.sentences[:-1]]
    if len(breaks) < len(words) / 5:  # with more, they are not sentences
        evidence[breaks] = 0
    return _shuffled_share(evidence)


def _shuffled_share(evidence: np.ndarray) -> float:
    """The best split into ordered and shuffled stretches (Viterbi).

    Each path is its score and its shuffled pairs.
    """
    ordered, shuffled = (0.0, 0), (-WHOLE, 0)
    for each in evidence.tolist():
        score, count = max(shuffled, (ordered[0] - SWITCH, ordered[1]))
        ordered = max(ordered, (shuffled[0] - SWITCH, shuffled[1]))
        shuffled = (score + each, count + 1)
    return max(ordered, shuffled)[1] / len(evidence)
