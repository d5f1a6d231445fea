"""The rubric and the texts of the demonstration class. A model wrote them, not learners.

A text is an opening, a middle and an ending. In these, `[words|correction|type]` is a language
error, and `[sentence||flaw]` is a flaw of reasoning.
"""

import re
from typing import NamedTuple

from tutor.classes.marking.notes import TutorNote
from tutor.drafts.advice import ADVICE
from tutor.drafts.note_making import QUESTION
from tutor.language.proofreading import TYPES
from tutor.language.rubric_table import Level, RubricCriterion, RubricTable
from tutor.models import Note

HEADING = "Simulated text: no pupil wrote this.\n\n"
FAULT = re.compile(r"\[([^][|]+)\|([^][|]*)\|([^][|]+)\]")
DOUBTS = {
    "false_cause": "Could something else be the cause?",
    "anecdote": "Does one story show what usually happens?",
    "bad_numbers": "Can so few people speak for all the others?",
    "false_dilemma": "Are there really only two choices?",
}
LABELS = ("Excellent", "Good", "Developing", "Beginning")
DESCRIPTORS = {
    "Opinion": (
        "A clear opinion guides every paragraph.",
        "The opinion is clear, and most of the text supports it.",
        "There is an opinion, but the text wanders from it.",
        "The reader cannot tell what the writer thinks.",
    ),
    "Evidence": (
        "Each reason has an example or a fact, and the other side gets an answer.",
        "Most reasons have an example or a fact.",
        "There are reasons, but little supports them.",
        "There are claims with no reasons.",
    ),
    "Organisation": (
        "Each paragraph has one job, and leads to the next.",
        "There is a clear start, middle and end.",
        "Some ideas are out of order.",
        "The order is hard to follow.",
    ),
    "Language": (
        "Varied sentences, with almost no errors.",
        "Some errors, but the meaning is always clear.",
        "Errors sometimes hide the meaning.",
        "Errors often hide the meaning.",
    ),
}
RUBRIC = RubricTable(
    name="Opinion essay (simulated)",
    argues=True,
    criteria=[
        RubricCriterion(
            name=name,
            weight=2 if name == "Evidence" else 1,
            levels=[
                Level(score=score, label=label, descriptor=descriptor)
                for score, label, descriptor in zip((4, 3, 2, 1), LABELS, descriptors, strict=True)
            ],
        )
        for name, descriptors in DESCRIPTORS.items()
    ],
)


class Topic(NamedTuple):
    title: str
    instructions: str
    openings: tuple[str, ...]
    middles: tuple[str, ...]
    endings: tuple[str, ...]


SLEEP = Topic(
    "A later start",
    "Should school start later in the morning? Give your opinion, with reasons and examples.",
    openings=(
        "I think that school should start at nine. Many students [comes|come|agreement] to the "
        "first lesson half asleep, and they learn very little.",
        "Every morning my alarm rings when it is still dark. I [beleive|believe|spelling] that a "
        "later start would help us all.",
        "A later start sounds nice, but I am against it. It would only move [problem|the "
        "problem|article] to the end of the day.",
    ),
    middles=(
        "Sleep matters for memory. [My cousin started sleeping late and then she won a prize, so "
        "sleep makes people win prizes.||false_cause] It also depends [of|on|preposition] when we "
        "go to bed.",
        "[I asked three friends, so almost all teenagers are tired at eight.||bad_numbers] A tired "
        "student [forget|forgets|agreement] what the teacher said ten minutes ago.",
        "The buses are full at seven, because adults go to work at the same time. Some families "
        "[has|have|agreement] no car, so their children must leave home very early.",
        "We also have to think about the afternoon. [Either we finish at two, or nobody will ever "
        "play sport again.||false_dilemma] Many of us look after [a|an|article] older relative.",
    ),
    endings=(
        "For these reasons, our school should ask students and parents before it decides.",
        "In the end, we need more [informations|information|noun number] about how students sleep.",
        "We could try a new timetable for one month, [becuase|because|spelling] a test is better "
        "than a guess.",
    ),
)
PHONES = Topic(
    "Phones in class",
    "Should phones be allowed in lessons? Give your opinion, and answer one argument against it.",
    openings=(
        "Phones should stay in our bags during lessons. One message [take|takes|agreement] my "
        "attention away for several minutes.",
        "A phone is [useful tool|a useful tool|article], and school should teach us to use it.",
        "People argue a lot about phones. In my [opinon|opinion|spelling], each teacher should "
        "decide for their own lesson.",
    ),
    middles=(
        "[My brother uses his phone all day and gets good marks, so phones do no "
        "harm.||anecdote] Other students [is|are|agreement] not so careful.",
        "In science we measured noise with an app, and everyone was interested "
        "[on|in|preposition] the result. But some students played games at the same time.",
        "[Our marks fell in the year when we got phones, so phones made them fall.||false_cause] "
        "Last week a video [make|made|tense] the whole back row laugh.",
        "Some parents say that they must be able to call us. [My neighbour never had a phone and "
        "she was always safe, so nobody needs one.||anecdote] The office [have|has|agreement] a "
        "telephone too.",
    ),
    endings=(
        "A clear rule is better than a new argument in every lesson.",
        "We should listen [at|to|preposition] both sides, and then agree on one rule.",
        "The most important thing is that phones do not stop us from "
        "[learnning|learning|spelling].",
    ),
)
HOMEWORK = Topic(
    "Is homework useful?",
    "Does homework help you to learn? Give your opinion, with an example from your own life.",
    openings=(
        "Homework helps me when it is short. Long tasks only [makes|make|agreement] me tired.",
        "I do not think that homework is useful. We already spend seven hours at school.",
        "Some homework is [realy|really|spelling] useful, and some is only copying.",
    ),
    middles=(
        "When I practise words at home, I can use them in [next lesson|the next lesson|article].",
        "Not everyone has a quiet room, so homework is easier for some students than for others.",
        "[My friend never does homework and he passed, so it is not needed.||anecdote]",
        "At home nobody can explain a hard question to me, and I wait [to|for|preposition] help.",
    ),
    endings=(
        "Teachers should give less of it, and talk about it in class.",
        "Twenty minutes a day would be enough.",
        "We should be able to choose between two tasks.",
    ),
)


def essay(topic: Topic, writer: int) -> tuple[str, list[TutorNote]]:
    """With a note on each of its faults. Twelve writers in a row get twelve different texts."""
    parts = (topic.openings[writer % 3], topic.middles[writer % 4], topic.endings[writer // 4 % 3])
    marked_up, text, position, notes = "\n\n".join(parts), HEADING, 0, []
    for fault in FAULT.finditer(marked_up):
        words, fix, key = fault.groups()
        text += marked_up[position : fault.start()]
        notes.append(_note(key, len(text), len(text) + len(words), fix))
        text, position = text + words, fault.end()
    return text + marked_up[position:], notes


def _note(key: str, start: int, end: int, fix: str) -> TutorNote:
    if key in DOUBTS:
        said = f"Simulated note: {DOUBTS[key]}"
        return TutorNote(
            kind=Note.Kind.REASONING, title=QUESTION, start=start, end=end, text=said, flaw=key
        )
    said = f"Simulated note: {ADVICE[key]}"
    return TutorNote(
        kind=Note.Kind.LANGUAGE, title=TYPES[key], start=start, end=end, text=said, fix=fix
    )
