"""What the reply is told about language, and which duties follow from that."""

from dataclasses import dataclass

from tutor.llm.quoting import in_marks, paragraphs
from tutor.pipeline import errors, exercise
from tutor.pipeline.errors import Findings
from tutor.pipeline.steps import within
from tutor.pipeline.terms import Exercise
from tutor.pipeline.turn import TurnState


@dataclass(frozen=True)
class Coaching:
    material: str
    duties: str
    exercise: Exercise | None = None  # that the reply sets
    result: str = ""  # of the answer to the last one


async def coaching(turn: TurnState, findings: Findings | None) -> Coaching:
    """Meaning comes before form while drafting, and form alone is wanted at `language`."""
    fill = turn.prompts.fill
    if turn.small and turn.stage == "discussion":  # asked whether the learner is right, it agrees
        return Coaching("", fill("discussion/small_answer"))
    if turn.stage not in ("reflection", "language"):
        return Coaching(
            fill("errors/unlisted") if turn.context.draft.strip() else "",
            fill(f"duties/{turn.stage}"),
        )
    if turn.answer and turn.request.exercise:
        return await _after_an_answer(turn, turn.request.exercise, findings)
    lines = errors.listed(turn, findings)
    if findings is None or not lines:
        why = fill("errors/none" if findings else "errors/late")
        return Coaching(why, fill(f"duties/{turn.stage}_without_errors"))
    material, duties = fill("errors/found", errors="\n".join(lines)), fill(f"duties/{turn.stage}")
    if turn.stage == "reflection":
        return Coaching(material, duties)
    asked = errors.asked_about(turn, findings)
    task = exercise.on(findings.text, asked) if asked else exercise.on_commonest(findings)
    return Coaching(material, paragraphs(duties, _setting(turn, task)), task)


async def _after_an_answer(turn: TurnState, task: Exercise, findings: Findings | None) -> Coaching:
    fill = turn.prompts.fill
    proofread = await within(errors.patience(turn), errors.proofread(turn, turn.answer))
    result = exercise.check(task, turn.answer, proofread)
    told = {
        "sentence": in_marks(task.sentence),
        "words": in_marks(task.sentence[task.start : task.end]),
    }
    material = fill("exercise/answered", **told, rule=task.rule, answer=in_marks(turn.answer))
    verdict = fill(f"exercise/{result or 'unchecked'}")
    if result in ("wrong", None):
        return Coaching(material, verdict, task, result or "unchecked")
    following = exercise.on_commonest(findings, done=task) if findings else None
    duties = paragraphs(verdict, _setting(turn, following) or fill("exercise/last"))
    return Coaching(material, duties, following, result)


def _setting(turn: TurnState, task: Exercise | None) -> str:
    if task is None:
        return ""
    return turn.prompts.fill(
        "exercise/set", sentence=in_marks(task.sentence), kind=exercise.kind_of(task).lower()
    )
