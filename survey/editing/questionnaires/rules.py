"""What a design's questionnaires must satisfy, whether they come from a form, a table or a file."""

import re
from collections import Counter
from collections.abc import Iterator

from survey.analysis.arms import AND
from survey.design import Design, OwnQuestionnaire, QuestionnaireItem, score_key
from survey.editing.fields import MAX_OPTIONS
from survey.editing.questionnaires.points import points_in_words
from tutor.for_studies import storable

MAX_QUESTIONNAIRES, MAX_ITEMS, MAX_SUBSCALES = 30, 200, 5
MAX_KEY_CHARS = 20  # so that `responses_` and a key can name a sheet
FEWEST_POINTS, MOST_POINTS = 2, 11
LARGEST_NUMBER = 10**9
MOST_CHARS = {"title": 200, "instructions": 5000, "text": 1000, "options": 200, "subscales": 100}
KEY = re.compile(rf"[a-z][a-z0-9_]{{0,{MAX_KEY_CHARS - 1}}}")
ITEM_ID = re.compile(r"[A-Za-z0-9][A-Za-z0-9_]{0,39}")
SEPARATOR = AND.strip()

Problem = tuple[str, str]  # a field, and a message


def problems_with_questionnaires(design: Design) -> Iterator[str]:
    if len(design.questionnaires) > MAX_QUESTIONNAIRES:
        yield f"A study can have up to {MAX_QUESTIONNAIRES}."
    keys, points = Counter(each.key for each in design.questionnaires), points_in_words(design)
    for each in design.questionnaires:
        name = f"“{storable(each.title[:50])}”"
        if not KEY.fullmatch(each.key) or keys[each.key] > 1:
            yield (
                f"{name} needs a key of its own: a small letter, then up to {MAX_KEY_CHARS - 1} "
                "small letters, digits or _."
            )
        yield from (f"{name}, {field}: {message}" for field, message in problems_with_heading(each))
        for point in each.asked:
            if point not in points:
                yield (
                    f"{name} is asked at {point[:60]!r}, which the design would not have. Choose "
                    "another point for it under Questionnaires."
                )
        if len(each.items) > MAX_ITEMS:
            yield f"{name} can have up to {MAX_ITEMS} items."
            continue
        for index, (_, message) in problems_with_items(each.items):
            yield f"{name}, item {index + 1}: {message}"


def problems_with_heading(questionnaire: OwnQuestionnaire) -> Iterator[Problem]:
    if not questionnaire.title:
        yield "title", "This cannot be empty."
    yield from _of_texts("title", [questionnaire.title])
    yield from _of_texts("instructions", [questionnaire.instructions])


def problems_with_items(items: list[QuestionnaireItem]) -> Iterator[tuple[int, Problem]]:
    """Each with its item's index."""
    ids = {item.id.casefold() for item in items}
    earlier_ids: set[str] = set()
    first_of: dict[str, QuestionnaireItem] = {}
    for index, item in enumerate(items):
        own = list(problems_with_item(item))
        yield from ((index, problem) for problem in own)
        if item.id.casefold() in earlier_ids:
            yield index, ("id", f"The id {item.id[:40]!r} is used twice.")
        earlier_ids.add(item.id.casefold())
        for name in [] if own else item.subscales:
            first = first_of.setdefault(score_key(name), item)
            if score_key(name) in ids:
                yield index, ("subscales", f"The subscale “{name}” has the name of an item’s id.")
            elif first.limits != item.limits:
                message = (
                    f"The items of “{name}” must have the same points, but {first.id} goes "
                    f"{first.limits} and {item.id} {item.limits}."
                )
                yield index, ("subscales", message)


def problems_with_item(item: QuestionnaireItem) -> Iterator[Problem]:
    if not ITEM_ID.fullmatch(item.id):
        yield "id", f"{item.id[:50]!r} cannot be an id. Use up to 40 letters, digits or _."
    if not item.text:
        yield "text", "The question cannot be empty."
    yield from _of_texts("text", [item.text])
    yield from _of_texts("options", item.options)
    yield from _of_texts("subscales", item.subscales)
    if item.kind == "scale":
        yield from _of_scale(item)
        return
    if item.reversed:
        yield "reversed", "Only a scale can be reversed."
    if item.subscales:
        yield "subscales", "Only a scale can count toward a subscale."
    if item.is_number:
        yield from _of_number(item)
    elif item.limits:
        yield "lowest", "Only a scale or a number has a lowest and a highest value."
    if item.is_choice:
        yield from _of_choice(item)
    elif item.options:
        yield "options", "Only a scale or a choice has options."


def _of_texts(field: str, texts: list[str]) -> Iterator[Problem]:
    most = MOST_CHARS[field]
    if any(storable(text) != text for text in texts):
        yield field, "It holds a character that is not text."
    elif (longest := max(map(len, texts), default=0)) > most:
        yield field, f"A text has {longest:,} characters. The most you can use there is {most:,}."
    elif field != "instructions" and any(re.search(r"[\r\n]", text) for text in texts):
        yield field, "Keep each text on one line."
    elif field in ("options", "subscales") and any(SEPARATOR in text for text in texts):
        yield field, f"The sign {SEPARATOR} cannot be used here, since tables put it between them."


def _of_scale(item: QuestionnaireItem) -> Iterator[Problem]:
    if item.lowest not in (0, 1):
        yield "lowest", "A scale starts from 0 or 1."
    elif item.highest not in [item.lowest + n - 1 for n in range(FEWEST_POINTS, MOST_POINTS + 1)]:
        ends = f"{item.lowest + FEWEST_POINTS - 1:g} to {item.lowest + MOST_POINTS - 1:g}"
        yield (
            "highest",
            f"A scale has {FEWEST_POINTS} to {MOST_POINTS} points, so its highest is a whole "
            f"number from {ends}.",
        )
    elif len(item.options) not in (0, 2, len(item.points)):
        yield (
            "options",
            f"The scale has {len(item.points)} points and {len(item.options)} labels. Give one "
            "for each point, or two for its ends.",
        )
    keys = {score_key(name) for name in item.subscales}
    if "" in keys:
        yield "subscales", "A subscale’s name needs a letter or a digit."
    elif len(keys) < len(item.subscales) or len(keys) > MAX_SUBSCALES:
        yield "subscales", f"Name up to {MAX_SUBSCALES} subscales, each only once."


def _of_number(item: QuestionnaireItem) -> Iterator[Problem]:
    for field, limit in (("lowest", item.lowest), ("highest", item.highest)):
        if limit is not None and not abs(limit) <= LARGEST_NUMBER:
            yield field, f"Use a number between −{LARGEST_NUMBER:,} and {LARGEST_NUMBER:,}."
        elif limit is not None and item.kind == "whole" and limit % 1:
            yield field, "The limits of a whole number are whole numbers."
    if item.lowest is not None and item.highest is not None and item.lowest >= item.highest:
        yield "highest", "The highest value must be above the lowest."


def _of_choice(item: QuestionnaireItem) -> Iterator[Problem]:
    if not 2 <= len(item.options) <= MAX_OPTIONS:
        yield "options", f"A choice needs 2 to {MAX_OPTIONS} options."
    elif not all(item.options):
        yield "options", "An option is empty."
    elif len(set(item.options)) < len(item.options):
        yield "options", "Two options are the same."


def unready_questionnaires(design: Design) -> Iterator[str]:
    for each in design.questionnaires:
        if not each.items:
            yield f"“{each.title}” has no items. Give it some, or remove it."
        if not each.asked:
            yield f"“{each.title}” is never asked. Choose when, or remove it."


def incomparable_questionnaires(opened: Design, design: Design) -> Iterator[str]:
    """Each ends where `rules.NOT_COMPARABLE` goes on."""
    later = {each.key: each for each in design.questionnaires}
    for was in opened.questionnaires:
        if (now := later.get(was.key)) is None:
            yield f"“{was.title}” cannot be removed"
            continue
        if set(was.asked) - set(now.asked):
            yield f"No point at which “{was.title}” is asked can be removed"
        items = {item.id: item for item in now.items}
        ranges = {score.key: score.limits for score in now.scores}
        for item in was.items:
            if item.id not in items:
                yield f"Item {item.id} of “{was.title}” cannot be removed"
            elif (item.kind, item.limits) != (items[item.id].kind, items[item.id].limits):
                yield f"The type and limits of item {item.id} of “{was.title}” cannot change"
        for score in was.scores:
            if score.is_subscale and ranges.get(score.key, score.limits) != score.limits:
                yield f"The points of the subscale “{score.name}” cannot change"
