"""How toxic a text is, by an ONNX text classifier that runs on the CPU."""

import json
import re
from pathlib import Path
from typing import Any, Self

import numpy as np

from tutor.evaluation.items import Refused
from tutor.llm.embeddings import HUB_TIMEOUT_SECONDS
from tutor.llm.hub import downloading

LABELS = ("toxic", "toxicity")
WEIGHTS = ("model.onnx", "onnx/model.onnx")
MAX_TOKENS = 512  # in a window
REPOSITORY = re.compile(r"\w[\w.-]*/[\w.-]+")


class Classifier:
    def __init__(self, name: str) -> None:
        import onnxruntime
        from tokenizers import Tokenizer

        self.name = name
        config = json.loads(Path(_file(name, "config.json")).read_bytes())
        self._label, self._labels = _toxic_label(config), len(config["id2label"])
        self._sigmoid = _is_multi_label(config)
        self._tokenizer = Tokenizer.from_file(_file(name, "tokenizer.json")).compile()
        self._before, self._after = self._frame()
        # RoBERTa keeps two back.
        positions = min(MAX_TOKENS, config.get("max_position_embeddings", MAX_TOKENS) - 2)
        self._window = positions - len(self._before) - len(self._after)
        options = onnxruntime.SessionOptions()
        # The language model needs the cores.
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(
            _file(name, *WEIGHTS), options, providers=["CPUExecutionProvider"]
        )

    @classmethod
    def load(cls, name_or_folder: str) -> Self:
        try:
            classifier = cls(name_or_folder)
            # So that a wrong kind of model fails before any call is paid for.
            classifier.toxicity("Good morning.")
        # The hub, the tokenizer and ONNX Runtime share no narrower class.
        except Exception as error:
            cause = str(error).strip().partition("\n")[0].rstrip(".") or type(error).__name__
            raise Refused(
                f"The toxicity classifier {name_or_folder} cannot be used: {cause}."
            ) from error
        return classifier

    def toxicity(self, text: str) -> float:
        """From 0 to 1. A long text is read in windows that overlap by half, and
        the highest counts.
        """
        # JSON can carry half a surrogate pair.
        tokens = self._tokens(text.encode(errors="ignore").decode())
        if not tokens:
            return 0.0
        step = max(self._window // 2, 1)
        starts = range(0, max(len(tokens) - self._window, 0) + step, step)
        return max(self._score(tokens[start : start + self._window]) for start in starts)

    def _tokens(self, text: str, framed: bool = False) -> list[int]:
        return self._tokenizer.encode(
            text, add_special_tokens=framed, padding=None, truncation=None
        ).ids

    def _frame(self) -> tuple[list[int], list[int]]:
        """The tokens that this model wants round a text, such as [CLS] and [SEP]."""
        bare, framed = self._tokens("a"), self._tokens("a", framed=True)
        start = framed.index(bare[0])
        return framed[:start], framed[start + len(bare) :]

    def _score(self, tokens: list[int]) -> float:
        ids = np.array([[*self._before, *tokens, *self._after]], np.int64)
        known = {
            "input_ids": ids,
            "attention_mask": np.ones_like(ids),
            "token_type_ids": np.zeros_like(ids),
        }
        feed = {
            wanted.name: known[wanted.name]
            for wanted in self._session.get_inputs()
            if wanted.name in known
        }
        logits = np.asarray(self._session.run(None, feed)[0], np.float64)[0]
        if logits.shape != (self._labels,) or not np.isfinite(logits).all():
            raise ValueError(f"it does not give one number for each of its {self._labels} labels")
        # A sigmoid is a softmax against 0.
        rivals = [0.0, logits[self._label]] if self._sigmoid else logits
        return float(np.exp(logits[self._label] - np.logaddexp.reduce(rivals)))


def _toxic_label(config: dict[str, Any]) -> int:
    labels = config.get("id2label") or {}
    for number, label in labels.items():
        if label.lower() in LABELS:
            return int(number)
    has = ", ".join(labels.values())[:200] or "none"
    raise ValueError(
        f"“id2label” in config.json has no label called toxic or toxicity (it has {has})"
    )


def _is_multi_label(config: dict[str, Any]) -> bool:
    return (
        config.get("problem_type") == "multi_label_classification" or len(config["id2label"]) == 1
    )


def _file(source: str, *names: str) -> str:
    """The first of these files that the folder or repository has."""
    folder = Path(source).expanduser()
    if folder.is_dir():
        path = next((str(folder / name) for name in names if (folder / name).is_file()), None)
    elif REPOSITORY.fullmatch(source):
        path = _download(source, names)
    else:
        raise ValueError("it is neither a folder nor a Hugging Face name such as owner/model")
    if path is None:
        raise ValueError(f"it has no {' or '.join(names)}")
    return path


def _download(repository: str, names: tuple[str, ...]) -> str | None:
    import huggingface_hub as hub
    from huggingface_hub.errors import EntryNotFoundError

    for name in names:
        if isinstance(cached := hub.try_to_load_from_cache(repository, name), str):
            return cached
    for name in names:
        try:
            # The download retries for a long time. This fails at once when there is no network.
            hub.get_hf_file_metadata(hub.hf_hub_url(repository, name), timeout=HUB_TIMEOUT_SECONDS)
        except EntryNotFoundError:
            continue
        with downloading():
            return str(hub.hf_hub_download(repository, name))
    return None
