"""What each of the detector's edits does to a word, and which lesson explains it."""

from collections.abc import Callable

from tutor.language.proofreading import dictionary, edits, forms, spelling
from tutor.language.proofreading.confusions import on_confusing
from tutor.language.proofreading.lessons import LESSONS, Lesson
from tutor.language.proofreading.tokens import Change, Token, capitalised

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


def change_by(edit: str, token: Token) -> Change | None:
    """None if the edit cannot be made there."""
    action, _, argument = edit.partition(" ")
    change = ACTIONS[action](token, argument) if action in ACTIONS else None
    return change if change and change.fix != token.text[change.start : change.end] else None


def _insert(token: Token, word: str) -> Change | None:
    if word == ",":
        return _after_a_mark(token, ",", token.near(0), LESSONS["insert ,"])
    if not token.word.text[0].isalnum():  # the gap is before a mark
        before = token.sentence[token.at - 1].end if token.at else token.word.start
        fix = f" {word}{token.near(0)}"
        if word == "it" and token.at:
            return Change(before, token.word.end, fix, LESSONS[INSERTED[word]])
        return None
    new = {"a": forms.article_for(token.near(0)), "infinitive": "to"}.get(word, word)
    old = token.text[token.word.start : token.word.end]
    if new.lower() in (token.small(-1), token.small()):
        return None
    if token.at == 0 and old[0].isupper():
        new, old = capitalised(new), _as_inside_a_sentence(old)
    return Change(token.word.start, token.word.end, f"{new} {old}", LESSONS[INSERTED[word]])


def _as_inside_a_sentence(word: str) -> str:
    return word.lower() if word.istitle() and not forms.is_name(word) else word


def _after_a_mark(token: Token, mark: str, word: str, lesson: Lesson) -> Change | None:
    """The gap is marked with the word after it."""
    if not token.near(-1)[-1:].isalnum() or not word[0].isalnum():
        return None
    start = token.sentence[token.at - 1].end
    on_one_line = "\n" not in token.text[start : token.word.start]
    return Change(start, token.word.end, f"{mark} {word}", lesson) if on_one_line else None


def _stop(token: Token, _: str) -> Change | None:
    if token.near(0) != ",":
        return _after_a_mark(token, ".", capitalised(token.near(0)), LESSONS["stop"])
    if not token.near(1)[:1].isalpha():
        return None
    return Change(
        token.word.start,
        token.sentence[token.at + 1].end,
        f". {capitalised(token.near(1))}",
        LESSONS["stop"],
    )


def _delete(token: Token, what: str) -> Change | None:
    if what and token.small() != "to":
        return None
    if not (
        token.small() in DELETED
        or (token.near(0).isalpha() and dictionary.zipf(token.small()) > 5.5)
    ):
        return None  # a rarer word carries meaning
    lesson = LESSONS["delete infinitive" if what else DELETED.get(token.small(), "delete")]
    if token.at == 0 and token.near(1):
        return token.replaced(token.near(1), lesson, words=2)
    return Change(token.word.start, token.word.end, "", lesson)


def _replace(token: Token, new: str) -> Change | None:
    old, kind = token.small(), edits.confusion(token.small(), new)
    if kind is None or old == new:
        return None
    if kind == "article":
        new = forms.article_for(token.near(1)) if new == "a" else new
        return token.replaced(new, LESSONS["a or the" if "the" in (old, new) else "a or an"])
    return token.replaced(new, _lesson_on_replacing(kind, old, new))


def _lesson_on_replacing(kind: str, old: str, new: str) -> Lesson:
    if kind == "agreement":
        return LESSONS["agreement of be" if old in BE else "agreement"]
    if kind == "tense":
        return LESSONS["modal" if old in MODALS else "past" if new in PAST else "present"]
    if kind == "verb form":
        lessons = {"be": "plain verb", "being": "-ing", "been": "participle"}
        return LESSONS[lessons.get(new, "main verb")]
    return LESSONS["preposition"] if kind == "preposition" else on_confusing(kind, old, new)


def _inflect(token: Token, tag: str) -> Change | None:
    old = token.small()
    new = None if old in BE or old in ("be", "been", "being") else forms.inflected(old, tag)
    if new is None or new == old:
        return None
    return token.replaced(new, LESSONS[INFLECTED.get(tag) or _lesson_on_a_main_verb(old, tag)])


def _lesson_on_a_main_verb(old: str, tag: str) -> str:
    was_present = old in (forms.inflected(old, "VBP"), forms.inflected(old, "VBZ"))
    if was_present:
        return "past" if tag == "VBD" else "agreement"
    return "present" if old == forms.inflected(old, "VBD") else "main verb"


def _derive(token: Token, part: str) -> Change | None:
    new = forms.relative(token.small(), part)
    return token.replaced(new, LESSONS[f"derive {part}"]) if new else None


def _swap(token: Token, _: str) -> Change | None:
    first, second = token.near(0), token.near(1)
    if not (first.isalpha() and second.isalpha()):
        return None
    if forms.is_mostly_a_noun(token.small()) and forms.is_mostly_a_noun(token.small(1)):
        return None  # either order may be right, with another meaning
    if token.at == 0:
        first, second = _as_inside_a_sentence(first), capitalised(second)
    return Change(
        token.word.start, token.sentence[token.at + 1].end, f"{second} {first}", LESSONS["swap"]
    )


def _join(token: Token, _: str) -> Change | None:
    whole = token.small() + token.small(1)
    if token.near(1) and whole in dictionary.listed():
        return token.replaced(whole, LESSONS["join"], words=2)
    return None


def _capitalise(token: Token, _: str) -> Change | None:
    return Change(
        token.word.start, token.word.end, capitalised(token.near(0)), LESSONS["capitalise"]
    )


def _lower(token: Token, _: str) -> Change | None:
    fits = token.at > 0 and not forms.is_name(token.near(0))
    return (
        Change(token.word.start, token.word.end, token.small(), LESSONS["lower"]) if fits else None
    )


def respell(token: Token, suspect: bool = False) -> Change | None:
    """A word that is `suspect` is not excused by being in use."""
    word = token.small()
    if not word.isalpha() or (word in dictionary.listed() if suspect else dictionary.is_word(word)):
        return None  # for a word that exists, the letters cannot tell which other was meant
    if irregular := spelling.irregular(word):
        return token.replaced(
            irregular, LESSONS["irregular past" if word.endswith("ed") else "irregular plural"]
        )
    new = spelling.respelt(word, token.small(-1), token.small(1))
    if new is None:
        return None
    return token.replaced(
        capitalised(new) if forms.is_name(new) else new,
        LESSONS["split" if " " in new else "respell"],
    )


ACTIONS: dict[str, Callable[[Token, str], Change | None]] = {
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
