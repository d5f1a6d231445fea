"""The fitted detector: four tuned layers on top of the scorer's six, and a head that judges each
word.
"""

import threading
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.special import expit, softmax
from threadpoolctl import ThreadpoolController

from tutor.language.proofreading import shipped
from tutor.language.proofreading.reading import TUNED_LAYERS, read
from tutor.language.scorer import encoder

SENTENCES_KEPT = 2000  # so that after an edit, only the changed sentence is read


class Judgement(NamedTuple):
    wrong: np.ndarray  # each word's probability
    # Words × EDITS: the probability that each edit mends the word, if it is wrong.
    edits: np.ndarray
    # Over the words: of their states, and of the squares of those. The scorer reads them.
    sums: np.ndarray


class Detector:
    def __init__(
        self, lower: encoder.Encoder, weights: Path = shipped.WEIGHTS, threads: int = 0
    ) -> None:
        with np.load(weights) as file:
            arrays = {name: file[name].astype(np.float32) for name in file}

        def build(source: Path, target: Path) -> None:
            from tutor.language.scorer.convert import convert_tuned

            convert_tuned(source / "model.safetensors", target, TUNED_LAYERS, arrays)

        self.version = shipped.version(weights)
        self._lower = lower
        self._upper = encoder.session_of(encoder.made(graph_of(self.version), build), threads)
        self._head = {
            name: array for name, array in arrays.items() if not name.startswith("encoder")
        }
        # NumPy's products are small here, and its spare threads would spin on the cores that the
        # encoder needs.
        one_thread = ThreadpoolController().wrap(limits=1, user_api="blas")
        self.judge = lru_cache(SENTENCES_KEPT)(one_thread(self._judge))

    def _judge(self, words: tuple[str, ...]) -> Judgement:
        """A sentence's words, each with the space before it."""
        reading = read(words, self._lower)
        tuned = self._upper.run(None, {"states": reading.states[None]})[-1][0]
        means = reading.pooling() @ np.hstack([reading.states, tuned])
        own = self._dense("word", np.hstack([means, reading.facts])).clip(min=0)
        padded = np.pad(own, ((1, 1), (0, 0)))
        hidden = own + self._dense("neighbours", np.hstack([padded[:-2], own, padded[2:]])).clip(
            min=0
        )
        logits = self._dense("out", hidden)
        edits, states = softmax(logits[:, 1:], axis=1), np.hstack([means, hidden])
        sums = np.stack([states.sum(axis=0), np.square(states).sum(axis=0)])
        return Judgement(expit(logits[:, 0]), edits.astype(np.float16), sums)

    def _dense(self, name: str, inputs: np.ndarray) -> np.ndarray:
        return inputs @ self._head[f"{name}.weight"].T + self._head[f"{name}.bias"]


_loading = threading.Lock()


def shared() -> Detector:
    with _loading:
        return _only_one()


@cache
def _only_one() -> Detector:
    return Detector(encoder.shared())


def graph_of(version: str) -> Path:
    return encoder.folder() / f"detector-{version}.onnx"


def is_fetched() -> bool:
    return graph_of(shipped.version()).is_file() or encoder.kept_files() is not None
