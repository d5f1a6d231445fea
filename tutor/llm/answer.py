"""One response, put together from its chunks, with the model's thinking kept out of sight."""

import math
import re
from dataclasses import dataclass, field
from typing import Any

from tutor.llm.schemas import storable

_OPEN = re.compile(r"<think(?:ing)?>")
_CLOSE = re.compile(r"</think(?:ing)?>")
_THOUGHT = re.compile(r"<think(?:ing)?>.*?(?:</think(?:ing)?>|\Z)", re.S)
_TAGS = ("<think>", "</think>", "<thinking>", "</thinking>")


@dataclass
class Answer:
    raw: str = ""
    finish_reason: str = ""
    refused: bool = False
    reasoned_apart: bool = False
    prompt_tokens: int | None = None
    cached_tokens: int | None = None
    completion_tokens: int | None = None
    loosened: str = ""
    probabilities: dict[str, float] = field(default_factory=dict)

    def add(self, chunk: Any) -> None:
        self._count(chunk)
        choices = _at(chunk, "choices")
        choice = choices[0] if isinstance(choices, list) and choices else None
        delta = _at(choice, "delta") or _at(choice, "message")
        self.raw += _text(_at(delta, "content"))
        self.probabilities = self.probabilities or _probabilities(
            _at(choice, "logprobs", "content")
        )
        self.refused |= bool(_at(delta, "refusal"))
        self.reasoned_apart |= bool(_at(delta, "reasoning_content") or _at(delta, "reasoning"))
        self.finish_reason = str(_at(choice, "finish_reason") or self.finish_reason).lower()

    def _count(self, chunk: Any) -> None:
        usage, timings = _at(chunk, "usage"), _at(chunk, "timings")
        if not usage and not timings:
            return
        self.prompt_tokens = _first_count(_at(usage, "prompt_tokens"), self.prompt_tokens)
        self.completion_tokens = _first_count(
            _at(usage, "completion_tokens"), self.completion_tokens
        )
        self.cached_tokens = _first_count(
            _at(usage, "prompt_tokens_details", "cached_tokens"),
            _at(usage, "prompt_cache_hit_tokens"),  # DeepSeek
            _at(timings, "cache_n"),  # llama.cpp
            self.cached_tokens,
        )
        self.reasoned_apart |= bool(_at(usage, "completion_tokens_details", "reasoning_tokens"))
        total = _first_count(_at(usage, "total_tokens"))
        if (
            total
            and self.prompt_tokens
            and total > self.prompt_tokens + (self.completion_tokens or 0)
        ):
            # Gemini shows its thinking nowhere else.
            self.completion_tokens = total - self.prompt_tokens
            self.reasoned_apart = True

    def add_cost_of(self, earlier: "Answer") -> None:
        for name in ("prompt_tokens", "cached_tokens", "completion_tokens"):
            if getattr(self, name) is not None:
                setattr(self, name, getattr(self, name) + (getattr(earlier, name) or 0))

    @property
    def text(self) -> str:
        if self._is_bare_json:
            return storable(self.raw).strip()
        return storable(_CLOSE.split(_THOUGHT.sub("", self.raw))[-1]).strip()

    @property
    def text_so_far(self) -> str:
        """Holds back an ending that the next chunk may turn into a tag."""
        before, bracket, after = (text := self.text).rpartition("<")
        if bracket and any(tag.startswith("<" + after) for tag in _TAGS):
            return before.rstrip()
        return text

    @property
    def cut_short(self) -> bool:
        return self.finish_reason in ("length", "max_tokens", "model_length")

    @property
    def thought(self) -> bool:
        return self.reasoned_apart or self.has_tag

    @property
    def has_tag(self) -> bool:
        return not self._is_bare_json and bool(_OPEN.search(self.raw) or _CLOSE.search(self.raw))

    @property
    def thought_unannounced(self) -> bool:
        """Some chat templates put the opening tag in the prompt, so that only the closing one
        arrives.
        """
        return not self._is_bare_json and bool(_CLOSE.search(_THOUGHT.sub("", self.raw)))

    @property
    def _is_bare_json(self) -> bool:
        """A tag inside one of its strings is a quote from the learner."""
        return bool(re.fullmatch(r'\s*\{(?>(?:[^"<]|"(?>(?:[^"\\]|\\.)*)")*)\s*', self.raw, re.S))


def _at(value: Any, *keys: str) -> Any:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def _text(content: Any) -> str:
    if isinstance(content, list):  # typed parts, of which thinking is one
        return "".join(_text(_at(part, "text")) for part in content if _at(part, "type") == "text")
    return content if isinstance(content, str) else ""


def _probabilities(tokens: Any) -> dict[str, float]:
    alternatives = _at(tokens[0], "top_logprobs") if isinstance(tokens, list) and tokens else None
    pairs = [(_at(each, "token"), _at(each, "logprob")) for each in alternatives or ()]
    return {
        storable(token): math.exp(min(logprob, 0))
        # Two tokens can have one text, and the likelier comes first.
        for token, logprob in reversed(pairs)
        if isinstance(token, str) and isinstance(logprob, int | float)
    }


def _first_count(*counts: Any) -> int | None:
    return next((count for count in counts if isinstance(count, int) and count >= 0), None)
