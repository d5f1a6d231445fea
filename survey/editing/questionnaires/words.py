"""Items in words, for the design's pages, the ethics pack and the comparison of versions."""

from collections.abc import Iterator

from survey.design import Design, OwnQuestionnaire, QuestionnaireItem
from survey.editing.questionnaires.points import when_asked

KINDS = {
    "scale": "Scale",
    "single": "Single choice",
    "multiple": "Multiple choice",
    "number": "Number",
    "whole": "Whole number",
    "text": "Free text",
}
MISSING_ITEMS = (
    "A subscale's score is the mean of its answered items, after reversal, if at least half of "
    "them are answered. Cronbach's α uses only the responses that have all its items."
)


def item_in_words(item: QuestionnaireItem) -> str:
    """All but its question."""
    parts = [f"{KINDS[item.kind]} {item.limits}".strip()]
    if item.kind == "scale" and item.options:
        parts[0] += ": " + " / ".join(f"{n} {label}" for n, label in item.labels.items() if label)
    elif item.options:
        parts[0] += ": " + " / ".join(item.options)
    if item.reversed:
        parts.append("Reversed")
    if item.subscales:
        parts.append(f"Counts toward {' and '.join(item.subscales)}")
    return ". ".join([*parts, "Required." if item.required else "Optional."])


def questionnaire_changes(old: Design, new: Design) -> Iterator[tuple[str, str, str]]:
    """What changed, from what, and to what."""
    before, after = ({each.key: each for each in design.questionnaires} for design in (old, new))
    for key in before | after:
        was, now = _described(old, before.get(key)), _described(new, after.get(key))
        parts = was | now if was and now else ["title"]
        for part in parts:
            if was.get(part) != now.get(part):
                yield f"Questionnaire {key}, {part}", was.get(part, ""), now.get(part, "")
        if was and now and (orders := _reordered(list(was), list(now))):
            yield f"Questionnaire {key}, order", *orders
    if orders := _reordered(list(before), list(after)):
        yield "Questionnaires, order", *orders


def _reordered(was: list[str], now: list[str]) -> tuple[str, str] | None:
    kept = set(was) & set(now)
    old, new = ([name for name in names if name in kept] for names in (was, now))
    moved = [(one, other) for one, other in zip(old, new, strict=True) if one != other]
    if not moved:
        return None
    return ", ".join(one for one, _ in moved), ", ".join(other for _, other in moved)


def _described(design: Design, questionnaire: OwnQuestionnaire | None) -> dict[str, str]:
    if questionnaire is None:
        return {}
    return {
        "title": questionnaire.title,
        "instructions": questionnaire.instructions,
        "asked": when_asked(design, questionnaire),
    } | {f"item {item.id}": f"{item.text} ({item_in_words(item)})" for item in questionnaire.items}
