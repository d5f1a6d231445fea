"""Which words, pairs of words and runs of letters an essay has. They are hashed, so no essay's words are stored."""

import re
from zlib import crc32

import numpy as np

SLOTS = 2**16
TOKEN = re.compile(r"[^\W_]+|[^\w\s]")


def slots_of(text: str) -> np.ndarray:
    """Each once, so that saying a thing again earns nothing."""
    line = " ".join(text.split())
    tokens = TOKEN.findall(line.lower())
    grams = {line[at : at + size] for size in (3, 4) for at in range(len(line) - size + 1)}
    grams |= {"\t" + " ".join(tokens[at : at + size]) for size in (1, 2) for at in range(len(tokens) - size + 1)}
    return np.unique(np.array([crc32(gram.encode()) % SLOTS for gram in grams], np.int32))
