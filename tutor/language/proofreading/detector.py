"""The fitted detector: four tuned layers on top of the scorer's six, and a head that judges each word."""

from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from tutor.language.proofreading import shipped
from tutor.language.proofreading.reading import TUNED_LAYERS, read
from tutor.language.scorer import encoder

SENTENCES_KEPT = 3000  # so that after an edit, only the changed sentence is read


class Judgement(NamedTuple):
    wrong: np.ndarray  # each word's probability
    edits: np.ndarray  # words × EDITS: the probability that each edit mends the word, if it is wrong


class Detector:
    def __init__(self, lower: encoder.Encoder, weights: Path = shipped.WEIGHTS, threads: int = 0) -> None:
        with np.load(weights) as file:
            arrays = {name: file[name].astype(np.float32) for name in file}

        def build(source: Path, target: Path) -> None:
            from tutor.language.scorer.convert import convert_tuned

            convert_tuned(source / "model.safetensors", target, TUNED_LAYERS, arrays)

        self.version = shipped.version(weights)
        self._lower, self._upper = lower, encoder.session_of(encoder.made(graph_of(self.version), build), threads)
        self._head = {name: array for name, array in arrays.items() if not name.startswith("encoder")}
        self.judge = lru_cache(SENTENCES_KEPT)(self._judge)

    def _judge(self, words: tuple[str, ...]) -> Judgement:
        """A sentence's words, each with the space before it."""
        reading = read(words, self._lower)
        tuned = self._upper.run(None, {"states": reading.states[None]})[-1][0]
        means = reading.pooling() @ np.hstack([reading.states, tuned])
        own = self._dense("word", np.hstack([means, reading.facts])).clip(min=0)
        padded = np.pad(own, ((1, 1), (0, 0)))
        hidden = own + self._dense("neighbours", np.hstack([padded[:-2], own, padded[2:]])).clip(min=0)
        logits = self._dense("out", hidden)
        odds = np.exp(logits[:, 1:] - logits[:, 1:].max(axis=1, keepdims=True))
        return Judgement(1 / (1 + np.exp(-logits[:, 0])), (odds / odds.sum(axis=1, keepdims=True)).astype(np.float16))

    def _dense(self, name: str, inputs: np.ndarray) -> np.ndarray:
        return inputs @ self._head[f"{name}.weight"].T + self._head[f"{name}.bias"]


@cache
def shared() -> Detector:
    return Detector(encoder.shared())


def graph_of(version: str) -> Path:
    return encoder.folder() / f"detector-{version}.onnx"


def is_fetched() -> bool:
    return encoder.is_fetched() and graph_of(shipped.version()).is_file()
