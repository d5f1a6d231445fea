"""What the learner's other conversations have to say of this draft.

No model is called, so none of it is invented.
"""

import re
from collections import Counter
from collections.abc import Iterator

from tutor.language.proofreading import TYPES
from tutor.llm.quoting import exact_words, in_marks, paragraphs
from tutor.pipeline import sentences
from tutor.pipeline.errors import Findings
from tutor.pipeline.terms import Flaw
from tutor.pipeline.turn import TurnState

ENOUGH_ERRORS = 2  # of one type, since the detector is wrong about one in four
MAX_STEP_CHARS = 300
FLAW_NAMES: dict[Flaw, str] = {
    "false_fact": "a fact that may be wrong",
    "stereotype": "a claim about a whole group of people",
    "personal_attack": "an attack on a person, not on their idea",
    "contradiction": "two points that do not agree",
    "bad_numbers": "numbers that do not prove the point",
    "false_cause": "a cause that may not be the real one",
    "false_dilemma": "only two choices, when there are more",
    "anecdote": "one story used as proof",
    "circle": "a reason that only repeats the claim",
}
SAME_STEP = "This was your next step in an earlier text too."
LABELLED_STEP = re.compile(r"(?:your |one |the )?next step ?(?::|\n) ?", re.IGNORECASE)
QUOTE = re.compile(r"“[^“”]*+”|\"[^\"]*+\"")


def remark(turn: TurnState, findings: Findings | None) -> str:
    """One short sentence in Markdown, or nothing.

    It reads `turn.doubts` and `turn.next_step`, and goes last.
    """
    return _first_new(turn, [*_on_flaws(turn), *_on_next_step(turn), *_on_language(turn, findings)])


def for_reply(turn: TurnState, findings: Findings | None) -> str:
    """For a model that writes the reply itself.

    Only a capable one can judge whether the last next step applies.
    """
    if turn.stage not in ("reflection", "language") or turn.answer:
        return ""
    step = "" if turn.small or turn.stage == "language" else turn.request.memory.next_step
    return paragraphs(
        _told(turn, _first_new(turn, list(_on_language(turn, findings)))),
        turn.prompts.fill("memory/next_step", step=in_marks(step)) if step else "",
    )


def for_notes(turn: TurnState) -> str:
    """What follows from a doubt goes with MetaCrit's notes, which are all that two conditions may
    differ in.
    """
    return _told(turn, _first_new(turn, list(_on_flaws(turn))))


def next_step_in(reply: str) -> str:
    """Of a reply that a model wrote: the line that it calls so, or else its closing question."""
    plain = "\n".join(
        filter(None, (line.strip(" #>-") for line in re.sub(r"[*`]", "", reply).splitlines()))
    )
    if label := LABELLED_STEP.search(plain):
        step = plain[label.end() :].strip().partition("\n")[0]
    else:
        closing = sentences.split(plain.rpartition("\n")[2])
        step = next((each.text for each in reversed(closing) if each.text.endswith("?")), "")
    return step if len(step) <= MAX_STEP_CHARS else ""


def _told(turn: TurnState, fact: str) -> str:
    return turn.prompts.fill("memory/fact", fact=fact) if fact else ""


def _first_new(turn: TurnState, remarks: list[str]) -> str:
    """Once in a conversation is enough."""
    said = [each["content"] for each in turn.request.history if each["role"] == "assistant"]
    return next((each for each in remarks if not any(each in reply for reply in said)), "")


def _on_flaws(turn: TurnState) -> Iterator[str]:
    for doubt in turn.doubts:
        if doubt.kind in turn.request.memory.flaws and doubt.kind in FLAW_NAMES:
            yield (
                "I had the same kind of doubt about an earlier text of yours: "
                f"{FLAW_NAMES[doubt.kind]}."
            )


def _on_next_step(turn: TurnState) -> Iterator[str]:
    """The same advice quotes other words in another text."""
    now, before = (
        QUOTE.sub("", step).split() for step in (turn.next_step, turn.request.memory.next_step)
    )
    if now and now == before:
        yield SAME_STEP


def _on_language(turn: TurnState, findings: Findings | None) -> Iterator[str]:
    memory = turn.request.memory
    for kind, count in (
        Counter(error.type for error in findings.errors).most_common() if findings else []
    ):
        if count >= ENOUGH_ERRORS and kind in memory.errors:
            yield (
                "One kind of error from your earlier writing comes back here: "
                f"**{TYPES[kind].lower()}**."
            )
    for word in memory.words if turn.stage != "language" else []:
        if exact_words(word, turn.context.draft) and not exact_words(word, turn.context.task):
            yield f"You used **{word}**, a word from an earlier lesson."
