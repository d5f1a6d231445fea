"""From the corpora to the detector's arrays."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path

import numpy as np
import torch

from tutor.language.proofreading import reading
from tutor.language.proofreading.fitting.examples import examples
from tutor.language.proofreading.fitting.network import Network, train
from tutor.language.scorer import encoder


def fit(data: Path, epochs: int, threads: int) -> Iterator[tuple[Network, float]]:
    """Gives the network and its loss after each batch."""
    torch.manual_seed(0)
    torch.set_num_threads(threads)
    lower, network = encoder.Encoder(threads), Network(encoder.pretrained() / "model.safetensors")

    @cache
    def read(*words: str) -> reading.Reading:
        found = reading.read(words, lower)
        return found._replace(states=found.states.astype(np.float16))  # they are all kept, for the next epoch

    for loss in train(network, examples(data, epochs), lambda example: read(*example.words)):
        yield network, loss
