"""Errors that are certain from a word and its neighbours.

Each rule would rather miss one than mark good English.
"""

import re
from collections.abc import Callable

from tutor.language import lemmas
from tutor.language.proofreading import dictionary, fixes, forms
from tutor.language.proofreading.confusions import on_confusing
from tutor.language.proofreading.lessons import LESSONS, OWNER
from tutor.language.proofreading.terms import Error
from tutor.language.proofreading.tokens import Change, Token

SURE, UNLISTED = 0.96, 0.9
LONG_WORD = 9
NUMBER_AND_STOP = re.compile(
    r"(?:\d|(?<!\S)[a-z])\. {0,4}\Z"
)  # it may be the mark of a list's item


def _table(pairs: str) -> dict[str, str]:
    return dict(pair.strip().split("=") for pair in pairs.split(","))


SHORT_FORMS = (
    "don't doesn't didn't isn't aren't wasn't weren't hasn't haven't couldn't shouldn't wouldn't "
    "can't won't"
)
SHORT_FORMS += " you're they're you'll they'll you've they've that's what's there's I'm I've"
# Words that spelling lists let pass, by their lesson.
NEVER_RIGHT = {
    "apostrophe": {form.replace("'", "").lower(): form for form in SHORT_FORMS.split()},
    "uncountable": {
        f"{noun}s": noun
        for noun in (
            "advice",
            "information",
            "homework",
            "knowledge",
            "furniture",
            "equipment",
            "luggage",
        )
    },
    "irregular plural": _table(
        "childs=children, childrens=children, womans=women, womens=women, mens=men"
    ),
    "split": _table(
        "alot=a lot, infact=in fact, aswell=as well, everytime=every time, atleast=at least, "
        "eachother=each other, incase=in case, ofcourse=of course, noone=no one, highschool=high "
        "school, eventhough=even though"
    ),
    "chat": _table(
        "u=you, wanna=want to, gonna=going to, gotta=have to, cuz=because, kinda=kind of, "
        "pls=please"
    ),
}
ALSO_NOUNS = ("cant", "wont")
SUBJECTS = frozenset({"i", "you", "he", "she", "it", "we", "they"})
PLURALS = frozenset({"we", "they", "you", "people"})
MODALS = frozenset({"can", "cannot", "can't", "could", "should", "would", "must", "will", "won't"})
NOT_DOING = frozenset({"don't", "doesn't", "didn't"})
# "Does he have" and "let it go" are right, so a subject counts only where a clause starts.
OPENS_A_CLAUSE = frozenset({"", "because", "but", "when"})
BEFORE_EXCEPT = frozenset({"nobody", "anybody", "everybody", "one", "anyone", "everyone"})
IMAGINING = frozenset({"if", "though", "wish", "wishes", "wished", "suppose", "imagine"})
LEAVES_A_GAP = frozenset({"what", "whatever", "all", "everything", "anything", "best", "as"})
BEFORE_A_NOUN = frozenset({"a", "the", "my", "your", "his", "her", "its", "our", "their", "every"})
FOR_ONE = _table(
    "have=has, do=does, don't=doesn't, are=is, go=goes, want=wants, make=makes, know=knows, "
    "think=thinks"
)
FOR_MANY = {right: wrong for wrong, right in FOR_ONE.items()} | {"was": "were"}
COMPARATIVES = frozenset({"better", "worse", "easier", "happier", "stronger", "healthier", "safer"})
# "plan a or b".
AFTER_A = frozenset(
    {"and", "or", "is", "in", "on", "at", "as", "if", "of", "are", "instead", "into"}
)


def error_at(token: Token) -> Error | None:
    if token.small() in NEVER_RIGHT["irregular plural"] and forms.is_mostly_a_noun(token.small(1)):
        # "childrens books" lacks an apostrophe.
        return token.doubt("punctuation", UNLISTED, hint=OWNER)
    change = next(filter(None, (rule(token) for rule in RULES)), None)
    return token.error(change, SURE) if change else None


def misspelling_at(token: Token) -> Error | None:
    """A word with a capital may be a name, and a short one an abbreviation."""
    word = token.near(0)
    if not (
        word.isascii() and word.isalpha() and word.islower() and len(word) > 3
    ) or dictionary.is_word(word):
        return None
    # A path, or code.
    if token.near(-1) in ("/", "\\", "=", "<") or token.near(1) in ("/", "\\", "=", ">"):
        return None
    if dictionary.is_rare_word(word):
        return None
    if change := fixes.respell(token):
        return token.error(change, SURE)
    # In use, and like no other word.
    is_a_term = len(word) >= LONG_WORD and dictionary.zipf(word) > 0
    return None if is_a_term else token.doubt("spelling", UNLISTED)


def follows_an_idle_modal(token: Token) -> bool:
    """In "giving what you can helps" and "the trash can has", the modal does not govern the verb
    after it.
    """
    if token.small(-1) not in MODALS | {"might", "may"} or not token.small().endswith(
        ("s", "ed", "to", "are")
    ):
        return False
    if token.small(-2) in SUBJECTS:
        return token.small(-3) in LEAVES_A_GAP
    return token.small(-2) in BEFORE_A_NOUN or forms.is_compound(token.small(-2), token.small(-1))


def need_not_agree(token: Token) -> bool:
    """In "nobody but you knows" and "if he were here", the verb is right not to match the word
    before it.
    """
    if (
        token.small(-1) in SUBJECTS
        and token.small(-2) == "but"
        and token.small(-3) in BEFORE_EXCEPT
    ):
        return True
    return token.small() in ("were", "weren't") and any(
        token.small(-back) in IMAGINING for back in range(2, 6)
    )


def _never_right(token: Token) -> Change | None:
    word = token.small()
    if (
        word in ALSO_NOUNS
        and token.small(-1) not in SUBJECTS
        and not forms.is_lemma(token.small(1), "VB")
    ):
        return None
    if (
        token.near(0) != word
        and (token.at > 0 or token.near(0).isupper())
        and token.near(0) not in ("Im", "Ive")
    ):
        return None
    for lesson, table in NEVER_RIGHT.items():
        if word in table and not (
            lesson == "chat" and (_is_quoted(token) or not _is_among_words(token))
        ):
            return token.replaced(table[word], LESSONS[lesson])
    return None


def _is_quoted(token: Token) -> bool:
    before = token.sentence[: token.at]
    # An apostrophe has no space before it.
    opens = [word.spaced for word in before if word.text == "'"]
    return sum(word.text == '"' for word in before) % 2 == 1 or any(opens[-1:])


def _is_among_words(token: Token) -> bool:
    return token.near(1)[:1].isalpha() and token.small(-1) not in ("letter", "the", "a", "(")


def _small_i(token: Token) -> Change | None:
    word = token.near(0)
    is_pronoun = word in ("i'm", "i've", "i'll", "i'd") or (word == "i" and _is_among_words(token))
    if not is_pronoun or token.small(1) in ("is", "and", "or", "in", "to", "of"):
        return None
    return fixes.change_by("capitalise", token)


def _small_opening(token: Token) -> Change | None:
    word = token.near(0)
    if (
        token.at
        or not word.islower()
        or word not in dictionary.listed()
        or not token.near(2)[:1].isalpha()
    ):
        return None
    before = token.text[max(0, token.word.start - 200) : token.word.start]
    if NUMBER_AND_STOP.search(before):
        return None
    before = before.rstrip()
    follows_a_sentence = before[-1:] in (".", "!", "?") or (
        not before and token.sentence[-1].text[0] in ".!?"
    )
    return fixes.change_by("capitalise", token) if follows_a_sentence else None


def _spaces(token: Token) -> Change | None:
    if token.near(0) not in (",", ".") or not (
        token.near(-1).isalpha() and len(token.near(-1)) > 1
    ):
        return None
    start, end = token.sentence[token.at - 1].end, token.word.end
    following = token.text[end : end + 2]
    crowded = (
        following.isalpha()
        and len(following) == 2
        and (token.near(0) == "," or following.istitle())
    )
    if not crowded and (token.text[start : token.word.start] != " " or following[:1].strip()):
        return None
    fix = f"{token.near(0)} " if crowded else token.near(0)
    return Change(start, end, fix, LESSONS["spaces"])


def _a_or_an(token: Token) -> Change | None:
    word, following = token.small(), token.near(1)
    if word not in ("a", "an") or (token.at and token.near(0) != word) or following in AFTER_A:
        return None
    # "An historic" and "an herb" are in use, and a rare word may be said as letters.
    if (
        not following.islower()
        or following[0] in "hx"
        or len(following) < 3
        or dictionary.zipf(following) < 3.5
    ):
        return None
    if forms.is_only_a_verb(following):  # "a agree" stands for "I agree"
        return None
    right = forms.article_for(following)
    said_as_a_word = following in dictionary.listed() and set(following) & set("aeiou")
    return token.replaced(right, LESSONS["a or an"]) if right != word and said_as_a_word else None


def _agreement(token: Token) -> Change | None:
    subject, verb = token.small(-1), token.near(0)
    if token.small(-2) not in OPENS_A_CLAUSE or need_not_agree(token):
        return None
    forms_for = (
        FOR_ONE if subject in ("he", "she", "it") else FOR_MANY if subject in PLURALS else {}
    )
    if subject == "i" and verb in FOR_MANY and verb not in fixes.BE:
        forms_for = FOR_MANY
    if verb not in forms_for:
        return None
    return token.replaced(
        forms_for[verb], LESSONS["agreement of be" if verb in fixes.BE else "agreement"]
    )


def _after_a_modal(token: Token) -> Change | None:
    """In "all we can helps" the verb belongs to another clause, so the subject must
    open its own.
    """
    modal, verb = token.small(-1), token.near(0)
    if (
        verb == "of"
        and modal in ("could", "should", "would")
        and forms.inflected(token.near(1), "VBN") == token.near(1)
    ):
        return token.replaced("have", on_confusing("spelling", "of", "have"))
    if (
        modal not in MODALS | NOT_DOING
        or token.small(-2) not in SUBJECTS
        or token.small(-3) not in OPENS_A_CLAUSE
    ):
        return None
    if verb == "to" and modal in MODALS and forms.is_lemma(token.near(1), "VB"):
        return Change(token.word.start, token.word.end, "", LESSONS["delete infinitive"])
    plain = forms.inflected(verb, "VB") if not forms.is_lemma(verb, "VB") else None
    return token.replaced(plain, LESSONS["plain verb"]) if plain else None


def _fixed_preposition(token: Token) -> Change | None:
    verb = forms.inflected(token.small(-1), "VB") if token.near(0) in ("of", "about") else None
    if verb == "depend" and token.near(0) == "of" and token.near(1) != "course":
        return token.replaced("on", LESSONS["preposition"])
    if (
        verb == "discuss"
        and token.near(0) == "about"
        and token.small(1) in BEFORE_A_NOUN | {"it", "this"}
    ):
        return Change(token.word.start, token.word.end, "", LESSONS["delete preposition"])
    return None


def _no_subject(token: Token) -> Change | None:
    states = token.at == 0 and token.near(0) == "Is" and token.sentence[-1].text == "."
    is_impersonal = (
        states and token.near(2) in ("to", "that") and not forms.is_mostly_a_noun(token.near(1))
    )
    if is_impersonal and token.near(1) not in lemmas.FUNCTION_WORDS:
        return fixes.change_by("insert it", token)
    return None


def _be_agree(token: Token) -> Change | None:
    if (
        token.near(0) in ("am", "are")
        and token.small(-1) in SUBJECTS
        and token.near(1) in ("agree", "disagree")
    ):
        return token.replaced(token.near(1), LESSONS["be with a verb"], words=2)
    return None


def _comparing_twice(token: Token) -> Change | None:
    """ "More better roads" could mean more of them, so the words must follow "be"."""
    if (
        token.near(0) == "more"
        and token.near(1) in COMPARATIVES
        and token.small(-1) in ("is", "be", "much", "feel")
    ):
        return token.replaced(token.near(1), LESSONS["comparing"], words=2)
    return None


def _sounds_alike(token: Token) -> Change | None:
    word, following = token.small(), token.near(1)
    if word == "their" and following in ("is", "are", "was", "were"):
        return token.replaced("there", on_confusing("spelling", word, "there"))
    if (
        word == "their"
        and token.small(-1) in OPENS_A_CLAUSE
        and (following, token.near(2)) == ("going", "to")
    ):
        return token.replaced("they're", on_confusing("spelling", word, "they're"))
    if word in ("its", "your") and following in ("a", "an", "the"):
        right = "it's" if word == "its" else "you're"
        return token.replaced(right, on_confusing("spelling", word, right))
    return None


RULES: list[Callable[[Token], Change | None]] = [
    _never_right,
    _small_i,
    _a_or_an,
    _agreement,
    _after_a_modal,
    _fixed_preposition,
    _no_subject,
    _be_agree,
    _comparing_twice,
    _sounds_alike,
    _small_opening,
    _spaces,
]
