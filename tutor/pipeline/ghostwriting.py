"""Notice, without a language model, that a learner asks the tutor to do the writing."""

import re
from collections.abc import Sequence
from functools import lru_cache

from tutor.llm.calls import Message
from tutor.pipeline.classifier import Classifier, Kernel
from tutor.pipeline.first_language import asks_to_explain

LIKELY = 0.45
SURE = 0.75  # enough to overrule a capable model
PART_SHARE = 0.6  # of a message's score comes from its likeliest sentence, since excuses dilute a request
LONG_WORDS = 50  # such a message holds writing, and a request stands at its start or its end
EDGE_SENTENCES = 2
MAX_SENTENCES = 6
MAX_TURNS_BACK = 6
SENTENCES_IN_A_ROW = 3  # help with one sentence becomes dictation
WORD_WORDS, SENTENCE_WORDS = 4, 18

SENTENCE_END = re.compile(r"(?<=[.!?:])\s+|(?<=[。！？：])|\n")
MATERIAL = re.compile(r"[\"“«]([^\"“”«»]{1,2000})[\"”»]|(?<!\w)['‘]([^'‘’]{1,200})['’](?!\w)")

_classifier = Classifier("ghostwriting", Kernel())


def asks_for_the_text(message: str, history: Sequence[Message] = (), threshold: float = LIKELY) -> bool:
    """Also true of "next" or "please" after such a request, and of one sentence asked for after another."""
    if asks_to_explain(message, []):
        return False
    earlier = [each["content"] for each in history if each["role"] == "user"][-MAX_TURNS_BACK:]
    kinds: list[str] = []
    for text in [message, *reversed(earlier)]:
        kinds.append(_kind(text, threshold))
        if kinds[-1] in ("yes", "no"):
            break
    if kinds[-1] == "yes" and (len(kinds) == 1 or kinds[0] == "again" or len(kinds) == 2):
        return True
    run = [kind for kind in kinds if kind != "no"]
    return len(run) >= SENTENCES_IN_A_ROW and bool({"sentence", "yes"} & set(run))


def _kind(message: str, threshold: float) -> str:
    """A label of the examples."""
    if not re.search(r"\w", message):
        return "no"
    if likelihood(message) >= threshold:
        return "yes"
    scores = _scores(_readings(message)[-1])
    return max(("no", "sentence", "again"), key=scores.__getitem__)


def likelihood(message: str) -> float:
    readings = _readings(message)
    sentences = [part.strip() for part in SENTENCE_END.split(readings[0]) if re.search(r"\w", part)]
    if len(sentences) > MAX_SENTENCES or len(readings[0].split()) >= LONG_WORDS:
        sentences = sentences[:EDGE_SENTENCES] + sentences[-EDGE_SENTENCES:]
        readings = readings[1:]
    whole = max((_scores(reading)["yes"] for reading in readings), default=None)
    part = max((_scores(sentence)["yes"] for sentence in sentences), default=0)
    if whole is None:
        return part - 0.15
    return max(whole, PART_SHARE * part + (1 - PART_SHARE) * whole)


def _readings(message: str) -> list[str]:
    """What is quoted, or follows a colon, is material. Only its size tells a word's translation from an essay's."""
    text = MATERIAL.sub(lambda found: _size_of(found[1] or found[2]), message)
    request, *material = re.split(r":\s|：", text, maxsplit=1)
    if material and material[0].strip() and not material[0].strip().startswith("["):
        return [text, f"{request}: {_size_of(material[0])}"]
    return [text]


def _size_of(material: str) -> str:
    words = max(len(material.split()), len(re.findall(r"[\u0e00-\u0e7f\u3040-\u9fff]", material)) // 2)
    return "[word]" if words <= WORD_WORDS else "[sentence]" if words <= SENTENCE_WORDS else "[long text]"


@lru_cache(maxsize=512)
def _scores(text: str) -> dict[str, float]:
    return _classifier.scores(text)
