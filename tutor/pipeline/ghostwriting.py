"""Notice, without a language model, that a learner asks the tutor to do the writing."""

import re
from collections.abc import Sequence
from functools import lru_cache

from tutor.llm.calls import Message
from tutor.pipeline.classifier import EXAMPLES, Classifier, Kernel, read_examples
from tutor.pipeline.first_language import asks_to_explain
from tutor.pipeline.message_parts import parts_of

# In cross-validation, everyday wordings then give about as many misses as false alarms.
LIKELY = 0.42
SURE = 0.8  # enough to overrule a capable model
# Of a message's score comes from its likeliest sentence, since excuses dilute a request.
SENTENCE_SHARE = 0.6
LONG_WORDS = 50  # such a message holds writing, and a request stands at its start or its end
LONG_PENALTY = 0.25  # since its own first or last sentence can look like one
EDGE_SENTENCES = 3
MAX_TURNS_BACK = 6
SENTENCES_IN_A_ROW = 3  # help with one sentence has then become dictation
WORD_WORDS, SENTENCE_WORDS = 4, 18
OTHER_INTENTS = ("task", "ideas", "vocabulary", "reflection", "language", "help", "prose", "none")

IN_MARKS = re.compile(r"[\"“«]([^\"“”«»]{1,2000})[\"”»]|(?<!\w)['‘]([^'‘’]{1,200})['’](?!\w)")


class _Requests(Classifier):
    def examples(self) -> list[tuple[str, str]]:
        """The router's examples show what else learners ask for."""
        others = [
            ("no", text)
            for label, text in read_examples(EXAMPLES / "intents.txt")
            if label in OTHER_INTENTS
        ]
        return super().examples() + others


_classifier = _Requests(
    "ghostwriting", Kernel(embedding_share=0.45, ridge=0.15, reach=3, buckets=2**18)
)


def asks_for_the_text(
    message: str, history: Sequence[Message] = (), threshold: float = LIKELY
) -> bool:
    """Also true of "next" or "please" after such a request, and of one sentence asked for after
    another.
    """
    if asks_to_explain(message, []):
        return False
    earlier = [each["content"] for each in history if each["role"] == "user"][-MAX_TURNS_BACK:]
    run: list[str] = []
    for text in [message, *reversed(earlier)]:
        kind = _kind(text, threshold)
        if kind == "yes":
            return True
        if kind == "no":
            break
        run.append(kind)
    return len(run) >= SENTENCES_IN_A_ROW and "sentence" in run


def _kind(message: str, threshold: float) -> str:
    """A label of the examples."""
    if not re.search(r"\w", message):
        return "no"
    if likelihood(message) >= threshold:
        return "yes"
    scores = _scores(_readings(message)[-1])
    # "No" has far more examples, so the rarer kinds need not beat it.
    kind = max(("sentence", "again"), key=scores.__getitem__)
    return kind if scores[kind] > scores["no"] / 2 else "no"


def likelihood(message: str) -> float:
    text, *shortened = _readings(message)
    sentences = parts_of(text)
    edges = sentences[:EDGE_SENTENCES] + sentences[-EDGE_SENTENCES:]
    clauses = [
        clause
        for sentence in edges
        for clause in sentence.split(", ")[:3]
        if len(clause.split()) > WORD_WORDS
    ]
    best = max((_scores(part)["yes"] for part in edges + clauses), default=0)
    wholes = [each for each in (text, *shortened) if len(each.split()) < LONG_WORDS]
    if not wholes:
        return best - LONG_PENALTY
    whole = max(_scores(each)["yes"] for each in wholes)
    # A pasted task, and a question on it.
    if edges and edges[-1].endswith("?") and _scores(edges[-1])["no"] > SURE:
        return whole
    return max(whole, SENTENCE_SHARE * best + (1 - SENTENCE_SHARE) * whole)


def _readings(message: str) -> list[str]:
    """What is quoted, or follows a colon, is material.

    Only its size tells a word's translation from an essay's.
    """
    text = IN_MARKS.sub(lambda match: _size_of(match[1] or match[2]), message)
    request, *material = re.split(r":\s|：", text, maxsplit=1)
    if material and material[0].strip() and not material[0].strip().startswith("["):
        return [text, f"{request}: {_size_of(material[0])}"]
    return [text]


def _size_of(material: str) -> str:
    unspaced = re.findall(r"[\u0e00-\u0e7f\u3040-\u9fff]", material)
    words = max(len(material.split()), len(unspaced) // 2)
    if words <= WORD_WORDS:
        return "[word]"
    if words <= SENTENCE_WORDS:
        return "[sentence]"
    return "[long text]"


@lru_cache(maxsize=512)
def _scores(text: str) -> dict[str, float]:
    return _classifier.scores(text)
