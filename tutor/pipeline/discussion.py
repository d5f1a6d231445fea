"""The stage `discussion`: whether a note stands after what the learner said about it.

The verdict is a step of its own, so that the reply and the page cannot disagree.
"""

from dataclasses import dataclass

from pydantic import BaseModel

from tutor.language.sentences import sentence_around
from tutor.language.spans import Span
from tutor.llm.quoting import in_marks, paragraphs, quoted
from tutor.pipeline import router, subject
from tutor.pipeline.revision import current_span, opening_of
from tutor.pipeline.steps import off_loop, optional
from tutor.pipeline.terms import Discussed, Point, Result
from tutor.pipeline.turn import TurnState

STEP = "weigh_reply"
# That the sentence is sound. Between them the tutor says that it is not sure.
SURE, UNLIKELY = 0.65, 0.15
ANSWER_WORDS = 3  # fewer give no reason
BARE_WORDS = 12  # a longer message may hold a reason, however it insists
MAX_NOTES = 15  # that a capable model chooses from


class Weighing(BaseModel):
    note: int  # from 1; 0 for none
    reason: str
    result: Result


@dataclass(frozen=True)
class Ruling:
    point: Point
    result: Result
    reason: str = ""  # a capable model's

    @property
    def discussed(self) -> Discussed:
        return Discussed(result=self.result, note_id=self.point.note_id, quote=self.point.quote)


async def ruling_on(turn: TurnState) -> Ruling | None:
    """None if the message is about no point that the tutor has made."""
    if turn.stage != "discussion" or not turn.request.points:
        return None
    words = subject.own_words(turn.request)
    rejoinder = await off_loop(router.rejoinder, words) if words else ""
    point = await off_loop(subject.subject_of, turn.request, rejoinder)
    if point and not words:
        return Ruling(point, "question")
    ruling = await optional(
        _by_choice(turn, point, words, rejoinder) if turn.small else _by_reasons(turn, point)
    )
    if ruling is None:
        return Ruling(point, "unsure") if point and STEP in turn.steps.failures else None
    # Whether words are good English does not depend on how the learner argues.
    only_insists = (
        rejoinder == "insist"
        and len(words.split()) <= BARE_WORDS
        and ruling.point.kind != "language"
    )
    return (
        Ruling(ruling.point, "stands") if only_insists and ruling.result == "withdrawn" else ruling
    )


async def _by_reasons(turn: TurnState, likeliest: Point | None) -> Ruling | None:
    points = await off_loop(_candidates, turn, likeliest)
    if not points:
        return None
    lines = (f"{number}. {_described(point)}" for number, point in enumerate(points, 1))
    answer = await turn.ask(STEP, Weighing, notes=quoted("notes", "\n".join(lines)))
    if not 1 <= answer.note <= len(points):
        return None
    return Ruling(points[answer.note - 1], answer.result, answer.reason)


def _candidates(turn: TurnState, likeliest: Point | None) -> list[Point]:
    request = turn.request
    if subject.is_named(request):
        return [likeliest] if likeliest else []
    others = [each for each in request.points if each.status == "open" and each != likeliest]
    others.sort(key=lambda each: (each.kind == "language", each.quote not in request.message))
    return [*([likeliest] if likeliest else []), *others][:MAX_NOTES]


async def _by_choice(
    turn: TurnState, point: Point | None, words: str, rejoinder: str
) -> Ruling | None:
    """A small model sides with whoever speaks last, so it looks at the sentence again without the
    learner's words.
    """
    if point is None or await off_loop(current_span, point, turn.request) is None:
        return None
    is_bare = len(words.split()) <= BARE_WORDS
    if rejoinder == "agree" and is_bare:
        return Ruling(point, "accepted")
    if rejoinder not in router.OBJECTIONS and words.endswith("?"):
        return Ruling(point, "question")
    # It cannot overrule the detector, and a sound sentence may still need an example.
    if point.kind != "reasoning":
        return Ruling(
            point,
            "unsure" if rejoinder in router.OBJECTIONS or point.kind == "language" else "stands",
        )
    if len(words.split()) < ANSWER_WORDS or (rejoinder == "insist" and is_bare):
        return Ruling(point, "stands")
    question = turn.prompts.fill("discussion/second_look", sentence=in_marks(_sentence(point)))
    is_sound = (await turn.choose(STEP, question, ("Yes", "No")))["No"]
    return Ruling(
        point, "withdrawn" if is_sound >= SURE else "stands" if is_sound <= UNLIKELY else "unsure"
    )


def opening(turn: TurnState, ruling: Ruling | None) -> str:
    """The verdict in the program's words.

    A small model would not keep to it, and garbles a rule.
    """
    if ruling is None or not turn.small:
        return ""
    point = ruling.point
    if ruling.result == "question":
        return point.rule
    is_on_the_desk = point.note_id and (point.status == "open" or ruling.result == "withdrawn")
    said = dict(
        line.split(": ", 1) for line in turn.prompts.fill("discussion/verdicts").splitlines()
    )
    result = "marked" if ruling.result == "unsure" and point.kind == "language" else ruling.result
    verdict = said[f"{result}{'' if is_on_the_desk else ' with no note'}"].replace(
        "…", opening_of(point.quote)
    )
    return paragraphs(verdict, point.rule)


def duties(turn: TurnState, ruling: Ruling) -> str:
    fill, result = turn.prompts.fill, ruling.result
    point = fill("discussion/point", point=_described(ruling.point))
    if opening(turn, ruling):  # all that is left to the model is words that judge nothing
        # A question on a word gives its fix away.
        is_open = result != "accepted" and ruling.point.kind != "language"
        job = "closed" if result == "withdrawn" else "answer" if is_open else "heard"
        return paragraphs(point, fill(f"discussion/small_{job}"))
    reason = (
        fill("discussion/reason", reason=in_marks(ruling.reason)) if ruling.reason.strip() else ""
    )
    return paragraphs(
        point, reason, fill(f"discussion/tell_{result}"), fill(f"discussion/{result}")
    )


def _described(point: Point) -> str:
    where = f" in {in_marks(_sentence(point))}" if point.kind == "language" else ""
    return f"On {in_marks(point.quote)}{where}: {in_marks(f'{point.said} {point.rule}')}"


def _sentence(point: Point) -> str:
    sentence = sentence_around(point.span, point.text)
    near = Span(
        max(sentence.start, point.span.start - 200), min(sentence.end, point.span.end + 200)
    )
    return near.of(point.text)
