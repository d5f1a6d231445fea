"""The frozen encoder: the lower half of RoBERTa.

Its middle layers know form well, at half the cost of the whole.
"""

import math
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock

from tutor.language.scorer.terms import ScorerError
from tutor.language.words import plain
from tutor.lib.folders import cache_dir

REPOSITORY = "FacebookAI/roberta-base"
FILES = ["tokenizer.json", "model.safetensors"]
LAYERS, WIDTH = 6, 768
POOLED = 2  # the last of those layers; the ones below them add nothing
# Fitted weights name it: whatever changes a vector needs a new name.
NAME = f"roberta-base-{LAYERS}-v1"
WINDOW = 254  # tokens read at once; attention costs the square of this
START, END = 0, 2
HUB_TIMEOUT_SECONDS = 5


def session_of(graph: Path, threads: int) -> Any:
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    # Other work needs the cores.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    with _opening():
        return onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])


@contextmanager
def _opening() -> Iterator[None]:
    try:
        yield
    except Exception as error:  # the tokenizer and ONNX Runtime share no narrower class
        raise ScorerError(
            f"The scorer's encoder is damaged. Delete {folder()}, and it is made again."
        ) from error


class Encoder:
    def __init__(self, threads: int = 0) -> None:
        from tokenizers import Tokenizer

        self.session = session_of(fetch() / "model.onnx", threads)
        with _opening():
            self.tokenizer = Tokenizer.from_file(str(folder() / "tokenizer.json")).compile()

    def vector(self, text: str) -> np.ndarray:
        """The mean and the spread of each number in the pooled layers, over all tokens."""
        tokens, sums, squares = 0, np.zeros((POOLED, WIDTH)), np.zeros((POOLED, WIDTH))
        for window in self._states(text):
            tokens += window.shape[1]
            sums += window.sum(axis=1, dtype=float)
            squares += np.square(window, dtype=float).sum(axis=1)
        means = sums / max(tokens, 1)
        spreads = np.sqrt(np.maximum(squares / max(tokens, 1) - means**2, 0))
        return np.stack([means, spreads]).astype(np.float32).ravel()

    def ids(self, text: str) -> list[int]:
        text = text.replace("<", "(")  # so that "</s>" stays text
        return self.tokenizer.encode(
            text, add_special_tokens=False, padding=None, truncation=None
        ).ids

    def _states(self, text: str) -> Iterator[np.ndarray]:
        """Layers × tokens × width for each window, to the end of the text."""
        ids = self.ids(" ".join(plain(text).split()))
        for window in np.array_split(np.array(ids, np.int64), max(1, math.ceil(len(ids) / WINDOW))):
            yield np.concatenate(self.layers(window)[-POOLED:])[:, 1:-1]

    def layers(self, ids: Sequence[int] | np.ndarray) -> list[np.ndarray]:
        """Each layer's states, those of the start and the end included."""
        tokens = np.concatenate([[START], ids, [END]]).astype(np.int64)[None]
        return self.session.run(None, {"ids": tokens, "positions": np.arange(tokens.size)[None]})


_loading = threading.Lock()


def shared() -> Encoder:
    with _loading:
        return _only_one()


@cache
def _only_one() -> Encoder:
    return Encoder()


def folder() -> Path:
    return cache_dir() / "models" / NAME


def is_fetched() -> bool:
    return (folder() / "model.onnx").is_file()


def fetch() -> Path:
    def build(source: Path, target: Path) -> None:
        from tutor.language.scorer.convert import convert

        target.with_name("tokenizer.json").write_bytes((source / "tokenizer.json").read_bytes())
        convert(source / "model.safetensors", target, LAYERS)

    return made(folder() / "model.onnx", build).parent


def made(graph: Path, build: Callable[[Path, Path], None]) -> Path:
    """Builds a graph from the pretrained files, unless it is there. Only that needs the network."""
    if not graph.is_file():
        with _storing():
            folder().mkdir(parents=True, exist_ok=True)
            with FileLock(folder() / "lock"):  # two processes may start at once
                if not graph.is_file():
                    build(pretrained(), folder() / "partial")
                    # An interrupted run must not leave what looks like a model.
                    (folder() / "partial").replace(graph)
    return graph


def pretrained() -> Path:
    """The folder of the files as they were published."""
    import huggingface_hub as hub

    if kept := kept_files():
        return kept
    with _storing():
        # The download retries for a long time. This fails at once when there is no network.
        hub.get_hf_file_metadata(hub.hf_hub_url(REPOSITORY, FILES[0]), timeout=HUB_TIMEOUT_SECONDS)
        print(
            f"Downloading {REPOSITORY} for the scorer and the detector. This happens only once.",
            file=sys.stderr,
        )
        paths = [hub.hf_hub_download(REPOSITORY, name) for name in FILES]
        return Path(paths[0]).parent


def kept_files() -> Path | None:
    import huggingface_hub as hub

    kept = [hub.try_to_load_from_cache(REPOSITORY, name) for name in FILES]
    return Path(str(kept[0])).parent if all(isinstance(path, str) for path in kept) else None


@contextmanager
def _storing() -> Iterator[None]:
    from tutor.llm.hub import DownloadFailed, downloading

    try:
        with downloading():
            yield
    except DownloadFailed as error:
        raise ScorerError(
            f"The scorer's encoder, {REPOSITORY}, could not be downloaded and stored ({error}). "
            "Connect this computer to huggingface.co once, or set TUTOR_SCORER=off."
        ) from error
