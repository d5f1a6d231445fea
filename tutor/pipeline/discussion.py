"""The stage `discussion`: whether a note stands after what the learner said about it.

The verdict is a step of its own, so that the reply and the page cannot disagree.
"""

from dataclasses import dataclass

from pydantic import BaseModel

from tutor.language.alignment import Span, sentence_around
from tutor.llm.quoting import in_marks, paragraphs, quoted
from tutor.pipeline import router, subject
from tutor.pipeline.revision import opening_of, place_of
from tutor.pipeline.steps import off_loop, optional
from tutor.pipeline.terms import Discussed, Point, Result
from tutor.pipeline.turn import Turn

STEP = "weigh_reply"
SURE, UNLIKELY = 0.75, 0.4  # that the learner is right. Between them the tutor says that it is not sure
BARE_WORDS = 12  # a longer message may hold a reason, however it insists
MAX_NOTES = 15  # that a capable model chooses from
REPLY_CHARS = 600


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


async def ruling_on(turn: Turn) -> Ruling | None:
    """None if the message is about no point that the tutor has made."""
    if turn.stage != "discussion" or not turn.request.points:
        return None
    words = subject.own_words(turn.request)
    rejoinder = await off_loop(router.rejoinder, words) if words else ""
    point = await off_loop(subject.subject_of, turn.request, rejoinder)
    if point and not words:
        return Ruling(point, "question")
    ruling = await optional(_by_choice(turn, point, words, rejoinder) if turn.small else _by_reasons(turn, point))
    if ruling is None:
        return Ruling(point, "unsure") if point and STEP in turn.steps.failures else None
    # Whether words are good English does not depend on how the learner argues.
    only_insists = rejoinder == "insist" and len(words.split()) <= BARE_WORDS and ruling.point.kind != "language"
    return Ruling(ruling.point, "stands") if only_insists and ruling.result == "withdrawn" else ruling


async def _by_reasons(turn: Turn, likeliest: Point | None) -> Ruling | None:
    points = await off_loop(_candidates, turn, likeliest)
    if not points:
        return None
    lines = (f"{number}. {_described(point)}" for number, point in enumerate(points, 1))
    answer = await turn.ask(STEP, Weighing, notes=quoted("notes", "\n".join(lines)))
    if not 1 <= answer.note <= len(points):
        return None
    return Ruling(points[answer.note - 1], answer.result, answer.reason)


def _candidates(turn: Turn, likeliest: Point | None) -> list[Point]:
    request = turn.request
    if subject.is_named(request):
        return [likeliest] if likeliest else []
    others = [each for each in request.points if each.status == "open" and each != likeliest]
    others.sort(key=lambda each: (each.kind == "language", each.quote not in request.message))
    return [*([likeliest] if likeliest else []), *others][:MAX_NOTES]


async def _by_choice(turn: Turn, point: Point | None, words: str, rejoinder: str) -> Ruling | None:
    if point is None or await off_loop(place_of, point, turn.request) is None:
        return None
    if rejoinder == "agree":
        return Ruling(point, "accepted")
    if rejoinder not in router.OBJECTIONS and words.endswith("?"):
        return Ruling(point, "question")
    if point.kind == "language":
        is_right = await _is_good_english(turn, point, words)
    elif len(words.split()) < 3 or (rejoinder == "insist" and len(words.split()) <= BARE_WORDS):
        return Ruling(point, "stands")
    else:
        told = {"sentence": in_marks(_sentence(point)), "note": in_marks(point.said)}
        question = turn.prompts.fill("discussion/who", **told, reply=in_marks(words[:REPLY_CHARS]))
        is_right = (await turn.choose(STEP, question, ("Teacher", "Student")))["Student"]
    return Ruling(point, "withdrawn" if is_right >= SURE else "stands" if is_right <= UNLIKELY else "unsure")


async def _is_good_english(turn: Turn, point: Point, words: str) -> float:
    told = {"sentence": in_marks(_sentence(point)), "words": in_marks(point.quote)}
    question = turn.prompts.fill("discussion/english", **told)
    return (await turn.choose(STEP, question, ("Wrong", "Correct")))["Correct"]


def opening(turn: Turn, ruling: Ruling | None) -> str:
    """The verdict in the program's words. A small model would not keep to it, and garbles a rule."""
    if ruling is None or ruling.result == "question" or not turn.small:
        return ""
    point = ruling.point
    is_on_the_desk = point.note_id and (point.status == "open" or ruling.result == "withdrawn")
    said = dict(line.split(": ", 1) for line in turn.prompts.fill("discussion/verdicts").splitlines())
    verdict = said[f"{ruling.result}{'' if is_on_the_desk else ' with no note'}"].replace("…", opening_of(point.quote))
    return f"{verdict} {point.rule}".strip() if ruling.result == "stands" else verdict


def duties(turn: Turn, ruling: Ruling) -> str:
    point, fill = ruling.point, turn.prompts.fill
    result = "language" if turn.small and point.rule and ruling.result == "stands" else ruling.result
    said = opening(turn, ruling)
    return paragraphs(
        fill("discussion/point", point=_described(point)),
        fill("discussion/reason", reason=in_marks(ruling.reason)) if ruling.reason.strip() else "",
        fill("discussion/said", verdict=in_marks(said)) if said else fill(f"discussion/tell_{ruling.result}"),
        fill(f"discussion/{result}"),
    )


def _described(point: Point) -> str:
    where = f" in {in_marks(_sentence(point))}" if point.kind == "language" else ""
    return f"On {in_marks(point.quote)}{where}: {in_marks(f'{point.said} {point.rule}')}"


def _sentence(point: Point) -> str:
    sentence = sentence_around(point.span, point.text)
    near = Span(max(sentence.start, point.span.start - 200), min(sentence.end, point.span.end + 200))
    return near.of(point.text)
