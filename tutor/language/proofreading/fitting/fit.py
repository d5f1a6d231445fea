"""From the corpora to the detector's arrays."""

from functools import cache
from pathlib import Path

import numpy as np
import torch
from tqdm import tqdm

from tutor.language.proofreading import reading
from tutor.language.proofreading.fitting.examples import examples
from tutor.language.proofreading.fitting.network import Network, train
from tutor.language.scorer import encoder

EPOCHS = 3
EARLIER = 0.55  # of the way through


def fit(data: Path, threads: int) -> dict[str, np.ndarray]:
    """The mean of the last weights and some earlier ones, which fits FCE's own quirks less than the
    last alone.
    """
    torch.manual_seed(0)
    torch.set_num_threads(threads)
    lower, network = encoder.Encoder(threads), Network(encoder.pretrained() / "model.safetensors")

    @cache
    def read(*words: str) -> reading.Reading:
        whole = reading.read(words, lower)
        # They are all kept, for the next epoch.
        return whole._replace(states=whole.states.astype(np.float16))

    earlier: dict[str, np.ndarray] = {}
    for done in tqdm(
        train(network, examples(data, EPOCHS), lambda example: read(*example.words)),
        unit=" batches",
    ):
        if done >= EARLIER and not earlier:
            earlier = network.arrays()
    return {name: (array + earlier[name]) / 2 for name, array in network.arrays().items()}
