"""The reply at the stage `language`. A small model garbles a rule, so it has no word in it."""

from tutor.llm.quoting import in_markdown, paragraphs
from tutor.pipeline import errors, exercise, memory
from tutor.pipeline.coaching import Coaching
from tutor.pipeline.errors import Findings
from tutor.pipeline.small.wording import pattern_line, rule_in_words
from tutor.pipeline.terms import Exercise
from tutor.pipeline.turn import TurnState

STANDARD_TEXT = (
    "This reply is standard text about the errors that the check found. The AI model did not "
    "write it."
)
MAX_PATTERNS = 2
VERDICTS = {
    "right": "Yes, you have corrected that error.",
    "changed": (
        "You have changed those words, and the check finds no error there now. Compare them with "
        "the rule."
    ),
    "wrong": "Those words are not right yet.",
    "unchecked": (
        "The check could not tell whether you have corrected it. Please send the whole sentence."
    ),
}
SET = (
    "**Next step:** Correct this sentence, and send it to me. Look for an error of this kind: "
    "{kind}."
)
INTO_THE_DRAFT = "**Next step:** Make the change in your draft."


def practice(turn: TurnState, findings: Findings | None, coached: Coaching) -> str:
    """Nothing if there is no error to speak of. The model then answers the learner's question."""
    if coached.result and turn.request.exercise:
        said = f"{VERDICTS[coached.result]} {rule_in_words(turn.request.exercise.rule)}"
        return paragraphs(said, _setting(coached.exercise))
    if turn.stage != "language" or findings is None or coached.exercise is None:
        return ""
    if asked := errors.asked_about(turn, findings):
        return paragraphs(pattern_line(findings.text, asked), _setting(coached.exercise))
    patterns = findings.patterns[:MAX_PATTERNS]
    lines = [
        f"- {pattern_line(findings.text, findings.of_kind(each.kind)[0], each.count)}"
        for each in patterns
    ]
    return paragraphs("\n".join(lines), memory.remark(turn, findings), _setting(coached.exercise))


def _setting(task: Exercise | None) -> str:
    if task is None:
        return INTO_THE_DRAFT
    sentence = in_markdown(" ".join(task.sentence.split()))
    return paragraphs(SET.format(kind=exercise.kind_of(task).lower()), f"> {sentence}")
