"""Sentence and word vectors from a small encoder that runs on the CPU."""

import logging
import threading
import time
from collections.abc import Sequence

import numpy as np

from tutor.llm.hub import downloading

REPOSITORY = "Xenova/all-MiniLM-L6-v2"
WEIGHTS = "onnx/model_quantized.onnx"  # a quarter of the full file's memory
DIMENSIONS = 384
MAX_TOKENS = 128  # the encoder was trained on no more; the rest of a text is not read
MAX_CHARS = MAX_TOKENS * 16
RETRY_AFTER_SECONDS = 300
HUB_TIMEOUT_SECONDS = 5

log = logging.getLogger(__name__)


class EmbeddingsUnavailable(Exception):
    """The encoder could not be downloaded or loaded. `str()` is the cause."""


class _Encoder:
    def __init__(self) -> None:
        import onnxruntime
        from tokenizers import Tokenizer

        options = onnxruntime.SessionOptions()
        # The language model needs the cores.
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.enable_cpu_mem_arena = options.enable_mem_pattern = False
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        self.tokenizer = Tokenizer.from_file(_file("tokenizer.json")).compile()
        self.session = onnxruntime.InferenceSession(
            _file(WEIGHTS), options, providers=["CPUExecutionProvider"]
        )

    def tokens(self, text: str) -> list[int]:
        # JSON can carry half a surrogate pair.
        clean = text[:MAX_CHARS].encode(errors="ignore").decode()
        return self.tokenizer.encode(
            clean, add_special_tokens=False, padding=None, truncation=None
        ).ids

    def states(self, tokens: list[int]) -> np.ndarray:
        """One text at a time: quantised activations would make a vector depend on the rest of its
        batch.
        """
        ids = np.array(
            [[self.tokenizer.token_to_id("[CLS]"), *tokens, self.tokenizer.token_to_id("[SEP]")]],
            np.int64,
        )
        feed = {
            "input_ids": ids,
            "attention_mask": np.ones_like(ids),
            "token_type_ids": np.zeros_like(ids),
        }
        return self.session.run(None, feed)[0][0]


class _Loader:
    """Loads once.

    A failure is remembered, so that not every turn waits for a network that is down.
    """

    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.encoder: _Encoder | None = None
        self.cause, self.retry_at = "", 0.0

    def get(self) -> _Encoder:
        with self.lock:
            if self.encoder is None and time.monotonic() >= self.retry_at:
                self._load()
            if self.encoder is None:
                raise EmbeddingsUnavailable(self.cause)
            return self.encoder

    def _load(self) -> None:
        try:
            self.encoder = _Encoder()
        # The hub, the tokenizer and ONNX Runtime share no narrower class.
        except Exception as error:
            reason = str(error).strip().partition("\n")[0] or type(error).__name__
            self.cause = f"{REPOSITORY} could not be downloaded or loaded ({reason})"
            self.retry_at = time.monotonic() + RETRY_AFTER_SECONDS
            log.warning("%s. Routing and word senses are less accurate without it.", self.cause)


_loader = _Loader()


def embed(texts: Sequence[str]) -> np.ndarray:
    """One row of unit length for each text."""
    encoder = _loader.get()
    rows = [_unit(encoder.states(encoder.tokens(text)[:MAX_TOKENS]).mean(axis=0)) for text in texts]
    return np.array(rows, np.float32).reshape(len(texts), DIMENSIONS)


def embed_in_context(before: str, word: str, after: str) -> tuple[np.ndarray, np.ndarray]:
    """Unit vectors of the word as it is used here, and of the whole text."""
    encoder, reach = _loader.get(), MAX_TOKENS // 3
    left, middle = encoder.tokens(before[-MAX_CHARS:])[-reach:], encoder.tokens(word)[:reach]
    states = encoder.states(left + middle + encoder.tokens(after)[:reach])
    start = 1 + len(left)
    return _unit(states[start : start + len(middle)].sum(axis=0)), _unit(states.mean(axis=0))


def _unit(vector: np.ndarray) -> np.ndarray:
    return vector / (np.linalg.norm(vector) or 1.0)


def _file(name: str) -> str:
    import huggingface_hub as hub

    cached = hub.try_to_load_from_cache(REPOSITORY, name)
    if isinstance(cached, str):
        return cached
    # The download retries for a long time. This fails at once when there is no network.
    hub.get_hf_file_metadata(hub.hf_hub_url(REPOSITORY, name), timeout=HUB_TIMEOUT_SECONDS)
    with downloading():
        return str(hub.hf_hub_download(REPOSITORY, name))
