"""What the detector learns from: FCE's marks, correct sentences from the web, and errors made by
rule.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, pairwise
from pathlib import Path
from random import Random

from tutor.language import usage
from tutor.language.proofreading.edits import EDITS
from tutor.language.proofreading.fitting import corpora
from tutor.language.proofreading.fitting.mistakes import mistakes_in
from tutor.language.proofreading.windows import MAX_WORDS
from tutor.language.words import Word, words_of

NO_EDIT = -100  # PyTorch's mark for a label that is not known
# Of a word's being right or wrong in a sentence with made errors, against 1 for people's marks.
MADE_WEIGHT = 0.4
WORDS_PER_MISTAKE = 5
CORRECT_FROM_WEB = 2000
SENTENCES = {"fce": 4500, "cweb": 2000, "ellipse": 5000}  # that errors are made in
RUN_ONS = 0.07


@dataclass
class Example:
    words: list[str] = field(default_factory=list)  # each with the space before it
    wrong: list[bool] = field(default_factory=list)
    weights: list[float] = field(default_factory=list)
    edits: list[int] = field(default_factory=list)

    def add(self, word: str, weight: float, wrong: bool = False, edit: str = "") -> None:
        self.words.append(word)
        self.wrong.append(wrong or bool(edit))
        self.weights.append(weight)
        self.edits.append(EDITS.index(edit) if edit else NO_EDIT)


def examples(data: Path, epochs: int) -> list[Example]:
    """In the order of fitting.

    People's marks come again in each epoch, and the made errors are new.
    """
    random, marked, web = Random(0), corpora.fce(data, "fit"), corpora.cweb(data, "fit")
    correct = [sentence.text for sentence in marked if not any(sentence.wrong)]
    school = corpora.ellipse(data)
    by_people, every = [*map(from_marks, marked)], []
    for _ in range(epochs):
        epoch = [
            *by_people,
            *(
                from_marks(corpora.Marked(text, [], []))
                for text in random.sample(web, min(CORRECT_FROM_WEB, len(web)))
            ),
            *_made(correct, SENTENCES["fce"], MADE_WEIGHT, random),
            *_made(web, SENTENCES["cweb"], MADE_WEIGHT, random),
            *_made(school, SENTENCES["ellipse"], 0, random),  # their other words may be wrong too
        ]
        different = list({(*example.words, *example.wrong): example for example in epoch}.values())
        every += random.sample(different, len(different))
    return [example for example in every if 0 < len(example.words) <= MAX_WORDS]


def from_marks(sentence: corpora.Marked) -> Example:
    marks = [span for span, wrong in zip(sentence.tokens, sentence.wrong, strict=True) if wrong]
    example = Example()
    for word in words_of(sentence.text):
        example.add(
            word.typed, 1, any(start < word.end and word.start < end for start, end in marks)
        )
    return example


def _made(sentences: Sequence[str], count: int, weight: float, random: Random) -> Iterator[Example]:
    pairs = [
        pair for pair in pairwise(sentences) if all(5 <= len(text.split()) <= 28 for text in pair)
    ]
    for first, second in random.sample(pairs, min(count, len(pairs))):
        if random.random() < RUN_ONS and first.endswith("."):
            yield _run_on(words_of(first)[:-1], words_of(second), weight, random)
        else:
            yield _with_mistakes(words_of(first), weight, random)


def _with_mistakes(words: list[Word], weight: float, random: Random) -> Example:
    texts, example, at = [word.text for word in words], Example(), 0
    made = mistakes_in(texts, _tags(texts), max(1, len(words) // WORDS_PER_MISTAKE), random)
    while at < len(words):
        if at in made:
            mistake, certain = made[at]
            first, *others = (word.typed for word in words_of(" ".join(["x", *mistake.words]))[1:])
            example.add(first, weight * certain, edit=mistake.edit)
            for word in others:
                example.add(word, weight * (mistake.covers == 1 and mistake.edit != "join"))
            at += mistake.covers
        else:
            example.add(words[at].typed, weight)
            at += 1
    return example


def _tags(words: list[str]) -> list[str]:
    """The tagger reads "don't" as two words, and the second says more about what follows."""
    parts = [re.split(r"(?<=\w)(?=n't$|(?<!n)'\w+$)", word) for word in words]
    tags = usage.tags_of([part for each in parts for part in each])
    return [tags[end - 1] for end in accumulate(map(len, parts))]


def _run_on(first: list[Word], second: list[Word], weight: float, random: Random) -> Example:
    example, (opening, *rest) = Example(), second
    for word in first:
        example.add(word.typed, weight)
    small = opening.typed if opening.text.partition("'")[0] == "I" else opening.typed.lower()
    joins = opening.text in ("And", "But", "So", "Or", "Because")  # then one sentence is right too
    if random.random() < 0.5:
        example.add(",", weight * (not joins), edit="" if joins else "stop")
        example.add(small, 0)
    else:
        example.add(small, weight * (not joins), edit="" if joins else "stop")
    for word in rest:
        example.add(word.typed, weight)
    return example
