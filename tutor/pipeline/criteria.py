"""Levels on a teacher's rubric: the model's answer for each criterion, and the scorer's."""

from functools import lru_cache
from statistics import fmean
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, WithJsonSchema, create_model

from tutor.language.rubric_table import RubricCriterion, RubricTable
from tutor.language.scorer.terms import LanguageProfile
from tutor.language.traits import trait_named
from tutor.llm.quoting import exact_words, in_marks, quoted
from tutor.pipeline.checking.quotes import without_false_quotes
from tutor.pipeline.context import tokens
from tutor.pipeline.sentences import without_numbers
from tutor.pipeline.terms import Assessment, Criterion
from tutor.pipeline.turn import TurnState

ANSWER_TOKENS = 150  # for one criterion
TOO_SMALL = "The AI model on this site is too small to judge this, so it gives no level."
NO_REASON = "The tutor could not give a reason for this level."
BY_SCORER = "The language scorer gave this level, from its estimate for “{trait}”."
NO_SUCH_TRAIT = "The language scorer on this site does not judge this, so it gives no level."


def key_of(number: int) -> str:
    """A criterion's field in the answer.

    Its name could hold anything, so it stays in the prompt.
    """
    return f"criterion_{number}"


def instruction(turn: TurnState, table: RubricTable) -> str:
    keys = [key_of(number) for number in range(1, len(table.criteria) + 1)]
    rubric = "\n\n".join(
        f"{key}: {_described(criterion)}"
        for key, criterion in zip(keys, table.criteria, strict=True)
    )
    return turn.prompts.fill(
        "criteria/assess", rubric=quoted("rubric", rubric), keys=", ".join(map(in_marks, keys))
    )


def _described(criterion: RubricCriterion) -> str:
    levels = [
        f"- {level.span}: {in_marks(': '.join(filter(None, [level.label, level.descriptor])))}"
        for level in criterion.levels
    ]
    about = f" {in_marks(criterion.description)}" if criterion.description else ""
    return "\n".join([f"{in_marks(criterion.name)}{about}", *levels])


def schema_for(table: RubricTable, base: type[BaseModel]) -> type[BaseModel]:
    """`base` with a required field for each criterion, so that none can be skipped."""
    return _schema(table.model_dump_json(), base)


@lru_cache(maxsize=64)
def _schema(table_json: str, base: type[BaseModel]) -> type[BaseModel]:
    criteria = RubricTable.model_validate_json(table_json).criteria
    fields: dict[str, Any] = {
        key_of(number): (_judgement(criterion), ...) for number, criterion in enumerate(criteria, 1)
    }
    return create_model("RubricMarking", __base__=base, **fields)


def _judgement(criterion: RubricCriterion) -> type[BaseModel]:
    def on_the_scale(given: object) -> float:
        """A model that ignores the schema may answer with the level's label, or with 3/4."""
        text = str(given).strip().casefold()
        for level in criterion.levels:
            if level.label and text in (level.label.casefold(), level.heading.casefold()):
                return criterion.nearest(level.middle)
        score = float(text.removeprefix("level ").removesuffix(f"/{criterion.top}"))
        if criterion.level_at(score) is None:
            spans = ", ".join(level.span for level in criterion.levels)
            raise ValueError(f"the score must be one of {spans}")
        return criterion.nearest(score)

    score = Annotated[int | float, BeforeValidator(on_the_scale), WithJsonSchema(_scale(criterion))]
    # The score comes last, so that it follows from the evidence.
    return create_model("Judgement", quote=(str, ""), reason=(str, ...), score=(score, ...))


def _scale(criterion: RubricCriterion) -> dict[str, Any]:
    scores = criterion.scores
    kind = "integer" if all(isinstance(score, int) for score in scores) else "number"
    return {"type": kind, "enum": scores}


def by_model(
    table: RubricTable, answers: list[Any], parts: list[str], draft: str, task: str, disorder: float
) -> list[Criterion]:
    """From the answer for each part of a text. A false quote is dropped, and its level stays."""
    levels, rubric = [], "\n".join(table.texts)
    for number, criterion in enumerate(table.criteria, 1):
        judgements = [getattr(answer, key_of(number)) for answer in answers]
        mean = fmean([each.score for each in judgements], [len(part) for part in parts])
        read = zip(judgements, parts, strict=True)
        typical, part = min(read, key=lambda pair: abs(pair[0].score - mean))
        score = criterion.nearest(mean - (mean - min(criterion.scores)) * disorder)
        reason = without_numbers(typical.reason, part)
        reason = without_false_quotes(reason, draft, task, rubric) or NO_REASON
        evidence = exact_words(typical.quote, draft)
        levels.append(_level(criterion, score, reason=reason, evidence=evidence, rater="model"))
    return levels


def total_in(table: RubricTable, answer: Any) -> float:
    levels = {
        criterion.name: getattr(answer, key_of(number)).score
        for number, criterion in enumerate(table.criteria, 1)
    }
    return table.total(levels) or 0


def without_levels(table: RubricTable, reason: str) -> list[Criterion]:
    return [Criterion(name=each.name, score=None, reason=reason) for each in table.criteria]


def with_tied_levels(
    table: RubricTable, levels: list[Criterion], profile: LanguageProfile | None
) -> list[Criterion]:
    """The scorer's level replaces any other where the teacher has tied a criterion to a trait."""
    if profile is None or profile.too_short or profile.zero_reason:
        return levels
    return [
        _by_scorer(criterion, level, profile) if criterion.trait else level
        for criterion, level in zip(table.criteria, levels, strict=True)
    ]


def _by_scorer(criterion: RubricCriterion, other: Criterion, profile: LanguageProfile) -> Criterion:
    """The raters' weakest writing gets the lowest level, and their best the highest."""
    estimates = {key.strip().lower(): estimate for key, estimate in profile.traits.items()}
    if criterion.trait not in estimates:  # an operator's own fit may have other traits
        return other if other.rater else other.model_copy(update={"reason": NO_SUCH_TRAIT})
    below_best = profile.highest - estimates[criterion.trait].value
    share = min(max(below_best / ((profile.highest - profile.lowest) or 1), 0), 1)
    level = criterion.levels[round(share * (len(criterion.levels) - 1))]
    reason = BY_SCORER.format(trait=trait_named(criterion.trait).name)
    return _level(criterion, criterion.nearest(level.middle), reason=reason, rater="scorer")


def _level(criterion: RubricCriterion, score: float, **why: Any) -> Criterion:
    level = criterion.level_at(score)
    return Criterion(name=criterion.name, score=score, label=level.label if level else "", **why)


def for_reply(turn: TurnState) -> str:
    """The rubric, so that the tutor can explain it. Only its names, if there is little room."""
    table = turn.request.table
    if table is None or turn.small:
        return ""
    rubric = "\n".join(map(_described, table.criteria))
    if tokens(rubric) > turn.context.spare_tokens:
        rubric = ", ".join(in_marks(criterion.name) for criterion in table.criteria)
    return turn.prompts.fill("criteria/reply", rubric=quoted("rubric", rubric))


def score_lines(assessment: Assessment) -> list[str]:
    return [
        f"- {in_marks(criterion.name)}: {given.score} out of {criterion.top}"
        for criterion, given in assessment.by_criterion
        if given.score is not None
    ]


def reason_lines(assessment: Assessment) -> list[str]:
    """They hold no figure, so the reply also gets them where a teacher hides the scores."""
    return [
        f"- {in_marks(given.name)}: {given.reason}"
        for given in assessment.criteria
        if given.rater == "model"
    ]
