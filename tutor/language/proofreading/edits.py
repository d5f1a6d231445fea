"""The edits that the detector chooses among. Their order is part of its weights."""

PREPOSITIONS = tuple("in on at to for of with about from by into during since as like".split())  # noqa: SIM905
ARTICLES = ("a", "an", "the")
MISSING_WORDS = tuple(
    "is are was am be have has do will would it they you I we that who and there".split()  # noqa: SIM905
)
# Words that are taken for one another, by the type of that error.
_CONFUSED = {
    "article": "a/an/the",
    "preposition": "/".join(PREPOSITIONS),
    "agreement": "is/are/am was/were don't/doesn't isn't/aren't wasn't/weren't hasn't/haven't",
    "tense": (
        "is/was am/was are/were don't/didn't doesn't/didn't will/would can/could can't/couldn't "
        "won't/wouldn't"
    ),
    "verb form": "be/being/been be/is be/are",
    "noun number": "this/these that/those another/other",
    "word form": "you/your they/them/their he/him/his we/us/our good/well life/live",
    "word choice": (
        "much/many who/which that/what it/they it/them make/do say/tell said/told it/there no/not"
    ),
    "spelling": (
        "their/there/they're your/you're its/it's then/than to/too lose/loose were/where "
        "affect/effect whether/weather quite/quiet know/now of/off think/thing "
        "though/through/thought from/form choose/chose accept/except by/buy here/hear"
    ),
}
CONFUSED = {
    kind: [tuple(group.split("/")) for group in groups.split()]
    for kind, groups in _CONFUSED.items()
}
_INSERTED = {",": "punctuation", "infinitive": "verb form"}
_INFLECTED = {
    "NN": "noun number",
    "NNS": "noun number",
    "VBP": "agreement",
    "VBZ": "agreement",
    "VBD": "tense",
}
_REPLACEMENTS = sorted(
    {word for groups in CONFUSED.values() for group in groups for word in group} - {"an"}
)

EDITS = (
    "other",  # the word is wrong, and none of these mends it
    "respell",
    "capitalise",
    "lower",
    "swap",  # with the next word
    "join",  # to the next word
    "stop",  # end the sentence before this word, or at this comma
    "delete",
    "delete infinitive",
    "insert infinitive",
    *(f"insert {word}" for word in (",", "a", "the", *PREPOSITIONS, *MISSING_WORDS)),
    *(f"replace {word}" for word in _REPLACEMENTS),
    *(f"inflect {tag}" for tag in ("NN", "NNS", "VB", "VBP", "VBZ", "VBD", "VBN", "VBG")),
    *(f"derive {part}" for part in ("noun", "verb", "adjective", "adverb")),
)


def confusion(wrong: str, right: str) -> str | None:
    """The type of the error, if the one word is ever taken for the other."""
    kinds = (
        kind
        for kind, groups in CONFUSED.items()
        for group in groups
        if wrong in group and right in group
    )
    return next(kinds, None)


def kind_of(edit: str) -> str:
    """The type of error that it most often mends, whatever the word."""
    action, _, word = edit.partition(" ")
    if action == "replace":
        return next(
            kind for kind, groups in CONFUSED.items() if any(word in group for group in groups)
        )
    if action == "insert":
        if word in ARTICLES:
            return "article"
        if word in PREPOSITIONS:
            return "preposition"
        return _INSERTED.get(word, action)
    return _INFLECTED.get(word, "verb form") if action == "inflect" else action
