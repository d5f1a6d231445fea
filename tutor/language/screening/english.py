"""Whether a text is English at all, however weak."""

import re

import numpy as np

from tutor.language.screening.frequency import UNKNOWN
from tutor.language.screening.words import Words

# The commonest English words, less those that are as common in another language: "a", "in", "me",
# "no", "is".
MARKERS = frozenset(
    """the and that this these they their them there you your she his it its it's i'm my our with
    from because but not are were have has can should would could when what which who how very like
    think people good if about some be at don't dont for dear thank thanks
    """.split()  # noqa: SIM905
)
KEY_ROWS = "qwertyuiop asdfghjkl zxcvbnm"


def is_english(words: Words) -> bool:
    rank = np.array(words.ranks)
    letters = np.array([len(key) for key in words.keys])
    # Nearly any two or three letters spell some rare word; a long listed word is no accident.
    listed = rank < np.select(
        [letters <= 2, letters == 3, letters <= 6], [150, 2500, 12000], UNKNOWN
    )
    marker = np.array([key in MARKERS for key in words.keys])
    share = letters[listed | marker].sum() / letters.sum()
    markers = marker.mean()
    return bool(share >= 0.5 or (share >= 0.15 and share + 2.5 * markers >= 0.5))


def is_random_keys(words: Words) -> bool:
    """For text that is not English.

    A language has vowels, many different words, and does not run along the keys.
    """
    letters = "".join(words.keys)
    if len(letters.encode("ascii", "ignore")) < 0.98 * len(letters):
        return False
    pairs = [key[at : at + 2] for key in words.keys for at in range(len(key) - 1)]
    neighbours = sum(
        pair in KEY_ROWS or pair[::-1] in KEY_ROWS or pair[0] == pair[1] for pair in pairs
    )
    vowels = len(re.findall("[aeiouy]", letters))
    return (
        vowels < 0.3 * len(letters)
        or neighbours >= 0.4 * len(pairs)
        or len(letters) > 15 * len(words)
    )
