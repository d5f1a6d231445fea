"""Which of the tutor's points a message is about. It calls no model."""

import re
from collections.abc import Iterable

from tutor.llm.quoting import exact_words
from tutor.pipeline import router
from tutor.pipeline.terms import Point, Request

IN_MARKS = re.compile(r"[\"“]([^\"“”\n]{1,300})[\"”]|(?<!\w)['‘]([^'‘’\n]{1,100})['’](?!\w)")
TELLING_CHARS = 4  # a shorter word, such as "the", is in any message
SHARED_WORDS = 3  # with a sentence, for a message to be about it
OPENING_WORDS = 5  # of a sentence, by which a reply quotes it


def named(request: Request) -> Point | None:
    """A note's buttons put its words and its hint in the message."""
    message = request.message
    return next(
        (
            each
            for each in request.points
            if f"“{each.quote}”" in message and each.said and each.said in message
        ),
        None,
    )


def is_named(request: Request) -> bool:
    """Ask the tutor on a language note starts an exercise instead."""
    point = named(request)
    return bool(
        router.REPLY_TO_A_NOTE.search(request.message) or (point and point.kind != "language")
    )


def disputed_error(request: Request) -> Point | None:
    """A statement that quotes marked words is about their note.

    To the router it is any talk of grammar.
    """
    message = request.message
    if (
        "?" in message
        or named(request)
        or len(message.split()) >= router.ESSAY_WORDS
        or router.is_request(message)
    ):
        return None
    return _first(_quoted_errors(request))


def own_words(request: Request) -> str:
    """The message without what a button put in it."""
    if start := router.REPLY_TO_A_NOTE.search(request.message):
        return f"{request.message[: start.start()]} {request.message[start.end() :]}".strip()
    point = named(request)
    return request.message.rpartition(point.said)[2].strip() if point else request.message


def subject_of(request: Request, rejoinder: str) -> Point | None:
    """None if it is not clear: to close the wrong note is worse than to close none."""
    if point := named(request):
        return point
    if router.REPLY_TO_A_NOTE.search(request.message):
        return None  # its note has gone
    message, points = request.message, [each for each in request.points if each.status == "open"]
    errors = [each for each in points if each.kind == "language"]
    ideas = [each for each in points if each.kind != "language"]
    quotes, quoted = _quotes(message), _quoted_errors(request)
    mentioned = [
        each
        for each in errors
        if len(each.quote) >= TELLING_CHARS and exact_words(each.quote, message)
    ]
    going_on = [each for each in points if each.is_discussed]
    if rejoinder == "defend-english":
        still = [each for each in going_on if each.kind == "language"]
        return _first(quoted, mentioned, still, errors if len(errors) == 1 and not quotes else [])
    objects = rejoinder in router.OBJECTIONS
    by_overlap = sorted(ideas, key=lambda each: -_overlap(each, message))
    about = (
        [each for each in by_overlap if _overlap(each, message) >= SHARED_WORDS] if objects else []
    )
    raised = [each for each in by_overlap if _is_raised(each, request)]
    asked = [each for each in raised if each.kind == "reasoning"]
    in_quotes = [
        each
        for each in ideas
        if any(" " in words and exact_words(words, each.quote) for words in quotes)
    ]
    if not objects:  # an answer is to a question, and only a doubt asks one
        return _first(in_quotes, quoted if disputed_error(request) else [], going_on, asked)
    only_one = points if len(points) == 1 else []
    return _first(quoted, in_quotes, about, going_on, asked, raised, mentioned, only_one)


def _first(*choices: Iterable[Point]) -> Point | None:
    return next((point for points in choices for point in points), None)


def _quotes(message: str) -> list[str]:
    return ["".join(groups) for groups in IN_MARKS.findall(message)]


def _quoted_errors(request: Request) -> list[Point]:
    errors = [each for each in request.points if each.status == "open" and each.kind == "language"]
    quotes = _quotes(request.message)
    return [each for each in errors if any(_is_quote_of(each, words) for words in quotes)]


def _is_quote_of(error: Point, words: str) -> bool:
    """The marked words, alone or with a few of their neighbours."""
    near = error.text[max(0, error.span.start - 30) : error.span.end + 30]
    return bool(exact_words(error.quote, words) and exact_words(words, near))


def _overlap(point: Point, message: str) -> int:
    words = (
        set(re.findall(rf"\w{{{TELLING_CHARS},}}", text.lower())) for text in (point.quote, message)
    )
    return len(set.intersection(*words))


def _is_raised(point: Point, request: Request) -> bool:
    reply = next(
        (each["content"] for each in reversed(request.history) if each["role"] == "assistant"), ""
    )
    return point.said in reply or bool(
        exact_words(" ".join(point.quote.split()[:OPENING_WORDS]), reply)
    )
