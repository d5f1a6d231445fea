"""What the detector's own layers are given of a sentence, alike when it is fitted and
when it runs.
"""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from tutor.language.proofreading import dictionary
from tutor.language.scorer.encoder import LAYERS, Encoder

MAX_PIECES = 5  # of a word; with `windows.MAX_WORDS`, this keeps within the encoder's 512 positions
FACTS = 4
TUNED_LAYERS = range(LAYERS, 10)  # counted from 0; they follow the scorer's


class Reading(NamedTuple):
    states: np.ndarray  # of the scorer's last layer, for each piece, with the start and the end
    pieces: np.ndarray  # how many each word has
    facts: np.ndarray  # words × FACTS

    def pooling(self) -> np.ndarray:
        """Words × pieces. A product with it gives the mean of each word's pieces."""
        owners = np.concatenate([[-1], np.repeat(np.arange(len(self.pieces)), self.pieces), [-1]])
        return ((owners == np.arange(len(self.pieces))[:, None]) / self.pieces[:, None]).astype(
            np.float32
        )


def read(words: Sequence[str], encoder: Encoder) -> Reading:
    """Each word comes with the space before it."""
    pieces = [_pieces(word[: dictionary.LONGEST], encoder) for word in words]
    states = encoder.layers([piece for word in pieces for piece in word])[-1][0]
    return Reading(
        states,
        np.array([*map(len, pieces)]),
        np.array([_facts(word.strip()) for word in words], np.float32),
    )


@lru_cache(maxsize=50_000)
def _pieces(word: str, encoder: Encoder) -> list[int]:
    return encoder.ids(word)[:MAX_PIECES]


def _facts(word: str) -> tuple[float, ...]:
    if not word[0].isalpha():
        return 0, 0, 0, 0
    small = word.lower()
    unknown = not dictionary.is_word(small)
    rarity = max(0, 1 - dictionary.zipf(small[: dictionary.LONGEST]) / 5)
    return unknown and word == small, unknown and word != small, rarity, word != small
