"""Common slips that a pattern finds for certain. A small model invents errors, so it is given these to talk about.

Each rule prefers to miss a slip than to mark good English. A hint names the rule and leaves the change to the learner.
"""

import re
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain

from pydantic import BaseModel

from tutor.language import corpus, lemmas, levels

# "Does he have" and "let it go" are right, so a subject counts only where a clause starts.
CLAUSE = r"(?:^|(?<=[.!?] )|(?<=because )|(?<=but )|(?<=when )|(?<=so )|(?<=think ))"
VERB = "go|have|want|need|like|make|think|know|say|take|help|give|get|do|don['’]?t"
MODAL = "can|could|should|would|must|cannot|can['’]t|won['’]t|doesn['’]t|don['’]t|didn['’]t"
OWNED = "own|house|homes?|life|lives|parents|friends|family|families|teachers?|classmates|hair|lessons?|phones?|grades"
RULES = {
    "Subject and verb": (
        "With he, she, it or one thing, the verb ends in -s. With I, you, we, they or people, it does not.",
        rf"{CLAUSE}(?:(?:he|she|it|everyone|everybody) (?:{VERB}|are)|(?:they|we|you|people|students|children)"
        r" (?:is|was|has|does|doesn['’]?t|goes|wants|makes|thinks|knows|says|takes|gets))\b|\bI (?:has|does|goes)\b",
    ),
    "Verb form": (
        "After can, should, would, must or don't, use the plain verb, with no ending and no 'to'.",
        rf"\b(?<!a )(?<!the )(?:{MODAL}) (?:to (?:go|do|have|make)|went|goes|has|had|made|makes|helps|gets|took"
        r"|going|being|having|doing|making|wants|wanted|knew|came)\b",
    ),
    "Agree is a verb": ("Agree and disagree need no am, is or are before them.", r"\b(?:am|is|are) (?:dis)?agree\b"),
    "Words that sound alike": (
        "Check their / there, your / you're, its / it's and than / then. They sound alike but mean different things.",
        rf"\b(?:(?<!is )(?<!are )there (?:{OWNED})|their (?:is|are|was|were)"
        r"|your (?:a|an|the|not|going to|ready to)"
        r"|its (?:a|an|the|not|because)|it['’]s own"
        r"|(?:better|more|less|rather|worse|easier) then (?!you can|it will)\w+)\b",
    ),
    "Comparing": (
        "Use -er or 'more' to compare, never both.",
        r"\b(?:more (?:better|worse|easier|harder|faster|bigger|smarter|happier|stronger)|most (?:best|easiest))\b",
    ),
    "A or an": (
        "Use 'an' before a vowel sound, and 'a' before other sounds.",
        r"\b(?-i:a (?!one\b|once|eu|and\b|or\b|is\b|in\b|on\b|at\b|as\b)[aeio][a-z]{2,}"
        r"|an [bcdfgjklmnpqrstvwy][a-z]{2,})\b",
    ),
    "Words with no plural": (
        "Some nouns, such as advice, information and homework, never take -s.",
        r"\b(?:advices|informations|homeworks|knowledges|furnitures|equipments|childrens|childs)\b",
    ),
    "Apostrophes": (
        "A short form needs an apostrophe where letters are left out, as in isn't.",
        r"\b(?:dont|doesnt|didnt|cant|wont|isnt|arent|wasnt|couldnt|shouldnt|wouldnt|youll|youre|theyre|thats|im|ive)\b",
    ),
    "Chat language": (
        "Chat words are too informal here. Write the full word.",
        r"(?<![\w.-])(?-i:u|ur|wanna|gonna|gotta|cuz|bc|kinda|idk|pls|cause(?= (?:they|you|I|we|he|she) ))(?![\w.-])",
    ),
    "Capital letters": (
        "Start each sentence with a capital letter, and always write I as a capital.",
        r"(?-i:(?<=\w{3}[.!?] )(?<!etc\. )[a-z]+ \w+|(?<= )i(?= [a-z]))",
    ),
    "Spaces": ("Put a space after a comma, and none before it.", r"[a-z]{2,}(?:,| , ?)[a-z]{2,}"),
}
PATTERNS = {kind: re.compile(pattern, re.IGNORECASE | re.MULTILINE) for kind, (_, pattern) in RULES.items()}
SPELLING, LONG_SENTENCE = "Spelling", "Very long sentences"
HINTS = {
    **{kind: hint for kind, (hint, _) in RULES.items()},
    SPELLING: "This word is not in the tutor's dictionary. Check how it is spelled.",
    LONG_SENTENCE: "This sentence has more than 50 words. Find where each idea ends, and put a full stop there.",
}
LIGHT = ("Spaces", "Capital letters")  # frequent, but they cost the reader little
NOT_SPELLING = ("Apostrophes", "Chat language", "Words with no plural")


class Slip(BaseModel):
    kind: str
    start: int
    end: int


class Pattern(BaseModel):
    """One kind of slip in a draft."""

    kind: str
    hint: str
    count: int
    quotes: list[str]


def find(text: str) -> list[Slip]:
    by_rule = (
        Slip(kind=kind, start=match.start(), end=match.end())
        for kind, pattern in PATTERNS.items()
        for match in pattern.finditer(text)
    )
    return sorted(chain(by_rule, _misspelt(text), _long_sentences(text)), key=lambda slip: slip.start)


def patterns(text: str, limit: int = 3) -> list[Pattern]:
    """The kinds of slip that matter most, each with up to three examples."""
    slips = find(text)
    counts = Counter(slip.kind for slip in slips)
    ranked = sorted(counts, key=lambda kind: -min(counts[kind], 4) / (2 if kind in LIGHT else 1))
    quotes = {kind: dict.fromkeys(text[s.start : s.end] for s in slips if s.kind == kind) for kind in ranked[:limit]}
    return [Pattern(kind=kind, hint=HINTS[kind], count=counts[kind], quotes=[*quotes[kind]][:3]) for kind in quotes]


def _misspelt(text: str) -> Iterator[Slip]:
    """Words with a capital may be names, so they are left alone."""
    for word in re.finditer(r"(?<![\w'’@/.-])[a-z]{4,}(?![\w'’@/-]|\.\w)", text):
        if not is_known(word.group()) and not any(PATTERNS[kind].fullmatch(word.group()) for kind in NOT_SPELLING):
            yield Slip(kind=SPELLING, start=word.start(), end=word.end())


@lru_cache(maxsize=20_000)
def is_known(word: str) -> bool:
    if levels.level_of(word):
        return True
    with corpus.LOCK:
        return bool(lemmas.lemmas_of(word))


def _long_sentences(text: str) -> Iterator[Slip]:
    for sentence in re.finditer(r"[^\s.!?;:][^.!?;:\n]*", text):
        if len(sentence.group().split()) > 50 and (opening := re.match(r"(?:\S+\s+){5}\S+", sentence.group())):
            yield Slip(kind=LONG_SENTENCE, start=sentence.start(), end=sentence.start() + opening.end())
