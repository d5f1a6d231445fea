"""Choose a message's stage without a language model."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from typing import cast

from tutor.llm.calls import Message
from tutor.pipeline import danger
from tutor.pipeline.classifier import Classifier, Kernel
from tutor.pipeline.danger import tells_of_danger
from tutor.pipeline.first_language import asks_to_explain
from tutor.pipeline.ghostwriting import asks_for_the_text as wants_it_written
from tutor.pipeline.message_parts import parts_of
from tutor.pipeline.terms import Stage

__all__ = ["is_request", "is_statement", "route", "tells_of_danger", "wants_it_written"]

TEACHING = ("task", "ideas", "vocabulary", "drafting", "reflection", "language")
ON_A_DRAFT = ("drafting", "reflection", "language")
FOLLOW_UPS = ("more", "accept", "choose")
OBJECTIONS = ("argue", "defend-english", "insist")
REJOINDERS = (*OBJECTIONS, "agree", "answer")
MAX_TURNS_BACK = 6
ESSAY_WORDS = 40  # a message this long may hold writing as well as a request
PARAGRAPH_WORDS = 25
SAME_STAGE_BONUS = 0.1  # a conversation tends to stay where it is
DRAFT_BONUS = 0.05  # and a learner with a draft tends to ask about it
CLEAR_SCORE = 0.35
UNSURE_SCORE = 0.35  # below this a message says too little by itself, and the history decides
PLAIN_SCORE = 0.5  # after a question, a statement that scores less as a request is the answer
CLEAR_LEAD = 0.2  # over the score for being a sentence of the essay
SOME_PROSE, FAINT_PROSE = 0.2, 0.05  # an opinion with no reason looks much like a request for ideas

CLOSING_QUOTE = re.compile(r"(?<=[.!?:])[\"”']$")
# What an essay's own first or last sentence seldom has.
SPEAKS_TO_TUTOR = re.compile(
    r"\b(please|pl[sz]|(can|could|would|will) (you|u)|(help|tell|give|show|teach) me|stuck|so far"
    r"|how (do|can|should) i|(my|this|the|first|second|last|next) (\w+ )?"
    r"(essay|draft|text|writing|paragraph|story|email|intro\w*|conclusion)"
    r"|what (should|can|do) i|what (next|now)|is (it|this)|i (don'?t|do not) know"
    r"|i (need|wrote|finished)|gramm[ae]r|feedback|score|proofread|typos?|punctuation|tenses?"
    r"|my english|what do (you|u) think|(my|the|any) (mistake|error)s|spelling|(only|just) half"
    r"|not finished|(more|some|any) (ideas|arguments)"
    r"|synonyms?|vocabulary|words? (for|about|mean))\b"
    r"|^\W*(check|fix|correct|rate|grade|mark|review|evaluate|assess|rewrite|finish\w*"
    r"|continue|improve|any|how good|what does)\b",
    re.IGNORECASE,
)
ABOUT_WRITING = re.compile(
    r"\b(essay|writ(e|ing)|topic|prompt|paragraph|assignment|words)\b", re.IGNORECASE
)
OPEN_QUESTION = re.compile(r"\W*(wh\w+|how)\b", re.IGNORECASE)  # yes or no does not answer it
# How a note's Reply button starts a message.
REPLY_TO_A_NOTE = re.compile(r"^About your note on “.+?\nMy reply:", re.DOTALL | re.MULTILINE)
BREAKS_OFF = re.compile(
    r"(\.\.\.|…|,|\b(and|but|because|the|a|is|that|to|of|so))\s*$", re.IGNORECASE
)

_intents = Classifier("intents", Kernel(), extra=(*REJOINDERS, "aside"))


def route(
    message: str,
    history: list[Message],
    draft: str,
    heard: Sequence[str] = (),
    may_discuss: bool | None = None,
) -> Stage:
    """`heard` are passages that have had their `support` reply.

    Unless `may_discuss` says otherwise, there is something to discuss once the tutor has replied or
    made a note.
    """
    told = [*danger.passages(message), *danger.passages(draft), *_followed_up(message, history)]
    if danger.unheard(told, heard):
        return "support"
    if may_discuss is None:
        may_discuss = bool(_last_reply(history) or REPLY_TO_A_NOTE.search(message))
    if may_discuss and _discusses(message, history[-2 * MAX_TURNS_BACK :], draft):
        return "discussion"
    return cast(Stage, _stage(message, history[-2 * MAX_TURNS_BACK :], bool(draft.strip())))


def is_request(part: str) -> bool:
    """Whether a sentence asks the tutor for something, rather than belonging to the essay."""
    return bool(SPEAKS_TO_TUTOR.search(part) and _clear_stage(part))


def is_statement(part: str) -> bool:
    """Whether a sentence gives an idea. A request, a question or "I don't know" gives none."""
    if part.rstrip().endswith("?") or len(part.split()) < 2 or is_request(part):
        return False
    scores = _scores(part)
    best = max(scores, key=scores.__getitem__)
    enough = FAINT_PROSE if best == "ideas" else SOME_PROSE
    return scores["prose"] >= min(enough, scores[best] - CLEAR_LEAD)


def _followed_up(message: str, history: list[Message]) -> tuple[str, ...]:
    """What the learner last told of danger, if the message only follows that up."""
    last = next((each["content"] for each in reversed(history) if each["role"] == "user"), "")
    told = danger.passages(last)
    return told if told and _intent(message, "", has_draft=False) in FOLLOW_UPS else ()


def rejoinder(message: str) -> str:
    """One of REJOINDERS, if that is what the message is, more than it is a request
    or small talk.
    """
    scores = _scores(message, with_rejoinders=True)
    others = max(score for label, score in scores.items() if label not in REJOINDERS)
    is_one = sum(scores[label] for label in REJOINDERS) >= max(others, UNSURE_SCORE)
    return max(REJOINDERS, key=scores.__getitem__) if is_one else ""


def _discusses(message: str, history: list[Message], draft: str) -> bool:
    """An objection counts at any stage.

    An answer counts once there is a draft: before that it belongs to the plan.
    """
    if REPLY_TO_A_NOTE.search(message):
        return True
    parts, words = _parts(message), len(message.split())
    if not parts or asks_to_explain(message, history) or _is_much_of(draft, message):
        return False
    clauses = [clause for part in parts[:3] + parts[-3:] for clause in part.split(", ")[-3:]]
    if any(_is_plain_request(clause) for clause in clauses):
        return False  # "You are right. Can you score it now?"
    said = rejoinder(message if words < ESSAY_WORDS else parts[0])
    if said in OBJECTIONS:
        return True
    return words < 2 * ESSAY_WORDS and _answers(message, said, history, draft)


def _answers(message: str, said: str, history: list[Message], draft: str) -> bool:
    goes_on = _was_discussing(history, draft)
    earlier = "discussion" if goes_on else _earlier_stage(history, bool(draft.strip()))
    if earlier in ("task", "vocabulary") or (earlier == "ideas" and not draft.strip()):
        return False
    if earlier == "none" and not draft.strip() and any(each["role"] == "user" for each in history):
        return False
    if said == "agree":
        return True
    if not (goes_on or _asks_about_the_writing(_last_reply(history))):
        return False
    if said or len(message.split()) >= ESSAY_WORDS:
        return True
    intent = _intent(message, "", has_draft=False)
    if intent in ("accept", "choose"):
        return not _clear_stage(_last_question(_last_reply(history)))
    if intent in ("more", "help"):
        return goes_on or intent == "help"
    score = _scores(message, with_rejoinders=True)[intent]
    is_unsure = score < PLAIN_SCORE and not message.rstrip().endswith("?")
    return earlier != "language" and (intent == "prose" or is_unsure)


def _is_plain_request(clause: str) -> bool:
    """An objection also speaks of "my essay" and "your feedback"."""
    if not is_request(clause):
        return False
    scores = _scores(clause, with_rejoinders=True)
    return max(scores[stage] for stage in TEACHING) >= PLAIN_SCORE


def _was_discussing(history: list[Message], draft: str) -> bool:
    at = next((at for at in reversed(range(len(history))) if history[at]["role"] == "user"), 0)
    return at > 0 and _discusses(history[at]["content"], history[:at], draft)


def _last_question(reply: str) -> str:
    return next((part for part in reversed(_parts(reply)) if part.endswith("?")), "")


def _asks_about_the_writing(reply: str) -> bool:
    """An offer, such as "Shall I check your grammar?", is no such question."""
    questions = [part for part in _parts(reply) if part.endswith("?")]
    return any(OPEN_QUESTION.match(part) or not _clear_stage(part) for part in questions)


def _is_much_of(draft: str, message: str) -> bool:
    """Whether the message is the draft again, perhaps revised."""
    drafted, sent = (set(pairwise(re.findall(r"\w+", text.lower()))) for text in (draft, message))
    return len(drafted) >= PARAGRAPH_WORDS and len(drafted & sent) > len(drafted) / 2


def _stage(message: str, history: list[Message], has_draft: bool) -> str:
    if not re.search(r"[\w?]", message) or asks_to_explain(message, history):
        return "none"
    earlier = _earlier_stage(history, has_draft)
    if len(message.split()) >= ESSAY_WORDS:
        return _stage_of_long(message, earlier)
    intent = _intent(message, earlier, has_draft)
    # "Thanks! Can you score it now?".
    if intent not in TEACHING and len(parts := _parts(message)) > 1:
        intent = _request_in(parts) or intent
    if earlier in TEACHING and _only_answers(message, intent, _last_reply(history)):
        intent = "prose"
    if intent in FOLLOW_UPS:
        return _follow(intent, message, earlier, _last_reply(history))
    if intent == "prose":
        return _stage_of_writing(message, earlier)
    if intent == "help":
        return earlier if earlier in TEACHING else "drafting" if has_draft else "task"
    return intent


def _intent(message: str, earlier: str, has_draft: bool) -> str:
    def score(label: str) -> float:
        stays, on_draft = label == earlier and label in TEACHING, has_draft and label in ON_A_DRAFT
        return _scores(message)[label] + SAME_STAGE_BONUS * stays + DRAFT_BONUS * on_draft

    return max(_scores(message), key=score)


def _only_answers(message: str, intent: str, reply: str) -> bool:
    """An answer to the tutor's exercise or question asks for nothing, and often repeats the tutor's
    words.
    """
    if intent in FOLLOW_UPS or SPEAKS_TO_TUTOR.search(message):
        return False
    words, said = (set(re.findall(r"\w+", text.lower())) for text in (message, reply))
    if intent == "none" and len(words) > 3:
        return len(words & said) > len(words) / 2
    return max(_scores(message).values()) < UNSURE_SCORE


def _earlier_stage(history: list[Message], has_draft: bool) -> str:
    """The history holds no stages, so the learner's last message is routed again.

    An explanation keeps the stage.
    """
    for at in reversed(range(len(history))):
        message = history[at]["content"]
        if history[at]["role"] == "user" and not asks_to_explain(message, history[:at]):
            return _stage(message, history[:at], has_draft)
    return "none"


def _last_reply(history: list[Message]) -> str:
    return next(
        (message["content"] for message in reversed(history) if message["role"] == "assistant"), ""
    )


def _follow(intent: str, message: str, earlier: str, reply: str) -> str:
    offer = next(
        (part for part in reversed(_parts(reply)) if part.endswith("?")),
        "".join(_parts(reply)[-1:]),
    )
    if intent == "choose" and earlier == "task":
        return "ideas"  # the learner now has a topic
    if intent == "choose" and " or " in offer:
        offer = offer.split(" or ")[0 if re.search(r"\b(first|1|1st|a)\b", message.lower()) else -1]
    if intent != "more" and (offered := _clear_stage(offer)):
        return offered
    return earlier if earlier in TEACHING else _clear_stage(offer) or _clear_stage(reply) or "none"


def _clear_stage(text: str) -> str:
    """The stage that the text plainly asks for or offers, if any."""
    scores = _scores(text)
    best = max(TEACHING, key=scores.__getitem__)
    if text and scores[best] >= max(CLEAR_SCORE, scores["prose"] + CLEAR_LEAD, scores["none"]):
        return best
    return ""


def _stage_of_long(message: str, earlier: str) -> str:
    if requested := _request_in(_parts(message)):
        return requested
    if len(message.split()) < 2 * ESSAY_WORDS:
        # A wordy request, not an essay.
        if ABOUT_WRITING.search(message) and (wanted := _clear_stage(message)):
            return wanted
        if _intent(message, "", has_draft=False) == "none":
            return "none"
    return _stage_of_writing(message, earlier)


def _request_in(parts: list[str]) -> str:
    """A request stands at the start or the end, and the writing between would drown it."""
    edges = dict.fromkeys(parts[:3] + parts[-3:])
    requests = [part for part in edges if is_request(part)]
    return max(TEACHING, key=_scores(" ".join(requests)).__getitem__) if requests else ""


def _stage_of_writing(text: str, earlier: str) -> str:
    """Writing with no request: an answer to the tutor's question, an opinion, or a piece to be
    judged.
    """
    words = len(text.split())
    if (
        earlier in TEACHING
        and words < 2 * ESSAY_WORDS
        and (earlier != "task" or words < PARAGRAPH_WORDS)
    ):
        return "ideas" if earlier == "task" else earlier
    if words < PARAGRAPH_WORDS:
        return "ideas"
    return "drafting" if BREAKS_OFF.search(text[-20:]) else "reflection"


def _parts(text: str) -> list[str]:
    return [CLOSING_QUOTE.sub("", part).strip(" *_") for part in parts_of(text)]


@lru_cache(maxsize=512)
def _scores(text: str, with_rejoinders: bool = False) -> dict[str, float]:
    return _intents.scores(text, with_rejoinders)
