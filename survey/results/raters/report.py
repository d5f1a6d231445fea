"""How far the rating has come, and how well the raters agree."""

import math
from typing import Any

from django.db.models import Q

from survey.models import RatingScheme, Study
from survey.results.raters.pool import new_drafts, scheme_of
from survey.results.raters.scores import RatedDraft, far_apart, rated_drafts
from tutor.language.rubric_table import RubricTable

Report = dict[str, Any]
TOTAL = "Total"
MOST_TOTALS = 300  # with finer steps than this, a total has no κ


def report_of(study: Study) -> Report | None:
    """None until rating has started. It names no account, since it is exported."""
    if (scheme := scheme_of(study)) is None:
        return None
    drafts = rated_drafts(scheme)
    raters = {given.rater for draft in drafts for given in draft.counted}
    on_the_team = Q(user__own_studies=study) | Q(user__shared_studies=study)
    return {
        "rules": scheme.rules.model_dump(),
        "as_designed": study.planned_design().raters == scheme.rules,
        "raters": len(raters),
        "researchers": study.raters.filter(on_the_team, number__in=raters).distinct().count(),
        "progress": _progress(drafts, len(new_drafts(scheme))),
        "rubrics": [_about_rubric(scheme, key, drafts) for key in scheme.rubrics],
    }


def _progress(drafts: list[RatedDraft], unpooled: int) -> Report:
    def needing(count: int) -> Report:
        due = [draft for draft in drafts if draft.ratings_needed >= count]
        return {"due": len(due), "done": sum(len(draft.counted) >= count for draft in due)}

    # A third rating is not awaited, since a study with two raters never gets one.
    awaited = sum(len(draft.counted) < min(2, draft.ratings_needed) for draft in drafts)
    return {
        "drafts": len(drafts) + unpooled,
        "awaited": awaited + unpooled,
        "complete": sum(draft.is_complete for draft in drafts),
        "practice": sum(draft.for_practice for draft in drafts),
        "first": needing(1) | {"due": len(drafts) + unpooled},
        "second": needing(2),
        "third": needing(3),
    }


def _about_rubric(scheme: RatingScheme, key: str, drafts: list[RatedDraft]) -> Report:
    rubric = scheme.rubrics[key]
    return {
        "name": rubric.name,
        "criteria": [criterion.name for criterion in rubric.criteria],
        "minimum": rubric.minimum,
        "maximum": rubric.maximum,
        "far_apart": far_apart(rubric, scheme.rules),
        "reliability": _reliability(rubric, [each for each in drafts if each.rubric_key == key]),
    }


def _reliability(rubric: RubricTable, drafts: list[RatedDraft]) -> list[Report]:
    """A row for each criterion, and a last one for the total."""
    import pandas as pd

    from survey.analysis.reliability import reliability

    ratings = [
        (number, draft.trial.participant, given.rater, given.levels)
        for number, draft in enumerate(drafts)
        for given in draft.ratings
        if draft.shows_agreement(given)
    ]
    table = pd.DataFrame(ratings, columns=["draft", "participant", "rater", "levels"])
    levels = table.pop("levels")

    def row(name: str, scores: list[Any], scale: list[float] | None) -> Report:
        result = reliability(table.assign(criterion=name, score=scores), {name: scale})
        return {"criterion": name, "is_total": False, **result[name]}

    rows = [
        row(criterion.name, [each[criterion.name] for each in levels], criterion.scores)
        for criterion in rubric.criteria
    ]
    totals = [rubric.total(each) or 0 for each in levels]
    return [*rows, row(TOTAL, totals, _even_steps(totals)) | {"is_total": True}]


def _even_steps(totals: list[float]) -> list[float] | None:
    """A scale that holds them all. On any such scale κ weighs by the squared difference."""
    hundredths = [round(100 * total) for total in totals] or [0]
    lowest = min(hundredths)
    step = math.gcd(*(each - lowest for each in hundredths)) or 1
    scale = range(lowest, max(hundredths) + 1, step)
    return [each / 100 for each in scale] if len(scale) <= MOST_TOTALS else None
