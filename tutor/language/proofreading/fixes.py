"""What each of the detector's edits does to a word, and which lesson explains it."""

from collections.abc import Callable

from tutor.language.proofreading import dictionary, edits, forms, spelling
from tutor.language.proofreading.confusions import on_confusing
from tutor.language.proofreading.lessons import LESSONS, Lesson
from tutor.language.proofreading.place import Change, Place, capitalised

BE = frozenset({"am", "is", "are", "was", "were", "isn't", "aren't", "wasn't", "weren't"})
PAST = frozenset({"was", "were", "didn't", "would", "could", "couldn't", "wouldn't"})
MODALS = frozenset({"will", "would", "can", "could", "can't", "couldn't", "won't", "wouldn't"})
INSERTED = {
    **dict.fromkeys(edits.MISSING_WORDS, "insert verb"),
    **dict.fromkeys(("it", "they", "you", "I", "we", "there"), "insert pronoun"),
    **dict.fromkeys(("that", "who", "and"), "insert link"),
    **dict.fromkeys(edits.PREPOSITIONS, "insert preposition"),
    **{word: f"insert {word}" for word in ("a", "the", "infinitive")},
}
DELETED = {
    **dict.fromkeys(edits.PREPOSITIONS, "delete preposition"),
    **{word: f"delete {word}" for word in ("a", "the", ",")},
    "an": "delete a",
}
INFLECTED = {
    "NN": "singular",
    "NNS": "plural",
    "VB": "plain verb",
    "VBG": "-ing",
    "VBN": "participle",
}


def change_by(edit: str, place: Place) -> Change | None:
    """None if the edit cannot be made there."""
    action, _, argument = edit.partition(" ")
    change = ACTIONS[action](place, argument) if action in ACTIONS else None
    return change if change and change.fix != place.text[change.start : change.end] else None


def _insert(place: Place, word: str) -> Change | None:
    if word == ",":
        return _after_a_mark(place, ",", place.near(0), LESSONS["insert ,"])
    if not place.word.text[0].isalnum():  # the gap is before a mark
        before = place.sentence[place.at - 1].end if place.at else place.word.start
        fix = f" {word}{place.near(0)}"
        return (
            Change(before, place.word.end, fix, LESSONS[INSERTED[word]])
            if word == "it" and place.at
            else None
        )
    new = {"a": forms.article_for(place.near(0)), "infinitive": "to"}.get(word, word)
    old = place.text[place.word.start : place.word.end]
    if new.lower() in (place.small(-1), place.small()):
        return None
    if place.at == 0 and old[0].isupper():
        new, old = capitalised(new), _as_inside_a_sentence(old)
    return Change(place.word.start, place.word.end, f"{new} {old}", LESSONS[INSERTED[word]])


def _as_inside_a_sentence(word: str) -> str:
    return word.lower() if word.istitle() and not forms.is_name(word) else word


def _after_a_mark(place: Place, mark: str, word: str, lesson: Lesson) -> Change | None:
    """The gap is marked with the word after it."""
    if not place.near(-1)[-1:].isalnum() or not word[0].isalnum():
        return None
    start = place.sentence[place.at - 1].end
    on_one_line = "\n" not in place.text[start : place.word.start]
    return Change(start, place.word.end, f"{mark} {word}", lesson) if on_one_line else None


def _stop(place: Place, _: str) -> Change | None:
    if place.near(0) != ",":
        return _after_a_mark(place, ".", capitalised(place.near(0)), LESSONS["stop"])
    if not place.near(1)[:1].isalpha():
        return None
    return Change(
        place.word.start,
        place.sentence[place.at + 1].end,
        f". {capitalised(place.near(1))}",
        LESSONS["stop"],
    )


def _delete(place: Place, what: str) -> Change | None:
    if what and place.small() != "to":
        return None
    if not (
        place.small() in DELETED
        or (place.near(0).isalpha() and dictionary.zipf(place.small()) > 5.5)
    ):
        return None  # a rarer word carries meaning
    lesson = LESSONS["delete infinitive" if what else DELETED.get(place.small(), "delete")]
    if place.at == 0 and place.near(1):
        return place.replaced(place.near(1), lesson, words=2)
    return Change(place.word.start, place.word.end, "", lesson)


def _replace(place: Place, new: str) -> Change | None:
    old, kind = place.small(), edits.confusion(place.small(), new)
    if kind is None or old == new:
        return None
    if kind == "article":
        new = forms.article_for(place.near(1)) if new == "a" else new
        return place.replaced(new, LESSONS["a or the" if "the" in (old, new) else "a or an"])
    return place.replaced(new, _lesson_on_replacing(kind, old, new))


def _lesson_on_replacing(kind: str, old: str, new: str) -> Lesson:
    if kind == "agreement":
        return LESSONS["agreement of be" if old in BE else "agreement"]
    if kind == "tense":
        return LESSONS["modal" if old in MODALS else "past" if new in PAST else "present"]
    if kind == "verb form":
        return LESSONS[
            {"be": "plain verb", "being": "-ing", "been": "participle"}.get(new, "main verb")
        ]
    return LESSONS["preposition"] if kind == "preposition" else on_confusing(kind, old, new)


def _inflect(place: Place, tag: str) -> Change | None:
    old = place.small()
    new = None if old in BE or old in ("be", "been", "being") else forms.inflected(old, tag)
    if new is None or new == old:
        return None
    return place.replaced(new, LESSONS[INFLECTED.get(tag) or _lesson_on_a_main_verb(old, tag)])


def _lesson_on_a_main_verb(old: str, tag: str) -> str:
    was_present = old in (forms.inflected(old, "VBP"), forms.inflected(old, "VBZ"))
    if was_present:
        return "past" if tag == "VBD" else "agreement"
    return "present" if old == forms.inflected(old, "VBD") else "main verb"


def _derive(place: Place, part: str) -> Change | None:
    new = forms.relative(place.small(), part)
    return place.replaced(new, LESSONS[f"derive {part}"]) if new else None


def _swap(place: Place, _: str) -> Change | None:
    first, second = place.near(0), place.near(1)
    if not (first.isalpha() and second.isalpha()):
        return None
    if forms.is_mostly_a_noun(place.small()) and forms.is_mostly_a_noun(place.small(1)):
        return None  # either order may be right, with another meaning
    if place.at == 0:
        first, second = _as_inside_a_sentence(first), capitalised(second)
    return Change(
        place.word.start, place.sentence[place.at + 1].end, f"{second} {first}", LESSONS["swap"]
    )


def _join(place: Place, _: str) -> Change | None:
    whole = place.small() + place.small(1)
    return (
        place.replaced(whole, LESSONS["join"], words=2)
        if place.near(1) and whole in dictionary.listed()
        else None
    )


def _capitalise(place: Place, _: str) -> Change | None:
    return Change(
        place.word.start, place.word.end, capitalised(place.near(0)), LESSONS["capitalise"]
    )


def _lower(place: Place, _: str) -> Change | None:
    fits = place.at > 0 and not forms.is_name(place.near(0))
    return (
        Change(place.word.start, place.word.end, place.small(), LESSONS["lower"]) if fits else None
    )


def respell(place: Place, suspect: bool = False) -> Change | None:
    """A word that is `suspect` is not excused by being in use."""
    word = place.small()
    if not word.isalpha() or (word in dictionary.listed() if suspect else dictionary.is_word(word)):
        return None  # for a word that exists, the letters cannot tell which other was meant
    if irregular := spelling.irregular(word):
        return place.replaced(
            irregular, LESSONS["irregular past" if word.endswith("ed") else "irregular plural"]
        )
    new = spelling.respelt(word, place.small(-1), place.small(1))
    if new is None:
        return None
    return place.replaced(
        capitalised(new) if forms.is_name(new) else new,
        LESSONS["split" if " " in new else "respell"],
    )


ACTIONS: dict[str, Callable[[Place, str], Change | None]] = {
    "insert": _insert,
    "stop": _stop,
    "delete": _delete,
    "replace": _replace,
    "inflect": _inflect,
    "derive": _derive,
    "swap": _swap,
    "join": _join,
    "capitalise": _capitalise,
    "lower": _lower,
}
