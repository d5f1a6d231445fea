"""The export's tables of raters' ratings, of drafts' measures, and of what became of notes."""

from collections.abc import Iterator
from typing import Any

from survey.export.tables import Frames, table
from survey.models import RatingScheme, Study
from survey.results.draft_measures import MEASURES, measured_drafts
from survey.results.raters.pool import scheme_of
from survey.results.raters.scores import Levels, RatedDraft, rated_drafts
from survey.results.results import Results
from survey.results.tidy import Tables
from survey.results.uptake import KINDS, uptake_of
from survey.results.written import finished_trials, present_trials
from survey.studies.tidy_turns import Row

TRIAL = "task condition position"
SCORE = "rubric criterion is_total points"
COLUMNS = {
    "draft_measures": (f"{TRIAL} draft {' '.join(MEASURES)} errors other_traits unscored scorer"),
    "note_uptake": f"{TRIAL} draft_version note slip {' '.join(KINDS)}",
    "rater_ratings": f"{TRIAL} draft rater_number rating_role in_reliability {SCORE}",
    "rater_scores": f"{TRIAL} draft ratings_given rating_complete {SCORE}",
}
STATISTICS = ("weighted_kappa", "krippendorff_alpha", "icc")


def frames(study: Study, tidy: Tables, results: Results) -> Frames:
    import pandas as pd

    rows: dict[str, list[Row]] = {"draft_measures": [], "note_uptake": []}
    in_time = finished_trials(study)
    late = present_trials(study).filter(finished_at__isnull=False).exclude(pk__in=in_time)
    for trials, after_closing in ((in_time, False), (late, True)):
        mark = {"after_closing": after_closing}
        rows["draft_measures"] += (
            each.trial._asdict() | {"draft": each.draft} | each.values | mark
            for each in measured_drafts(trials)
        )
        rows["note_uptake"] += (
            each.trial._asdict() | each._asdict() | mark for each in uptake_of(trials)
        )
    if scheme := scheme_of(study):
        drafts = rated_drafts(scheme)
        rows["rater_ratings"] = [row for draft in drafts for row in _ratings(draft)]
        rows["rater_scores"] = [row for draft in drafts for row in _final_scores(draft)]
    tables = {name: _table(own, COLUMNS[name], study, tidy) for name, own in rows.items()}
    if scheme and results["raters"]:
        about = {"rater_reliability": _reliability(results), "rater_rubrics": _rubrics(scheme)}
        for name, own in about.items():
            tables[name] = pd.DataFrame(own).assign(simulated=study.simulated)
    return tables


def _table(rows: list[Row], columns: str, study: Study, tidy: Tables) -> Any:
    import pandas as pd

    listed = set(tidy.participants.participant)  # somebody may have joined since
    last = ["after_closing", "wave", *(["detector"] if "scorer" in columns else [])]
    frame = pd.DataFrame(
        [{"after_closing": False} | row for row in rows if row["participant"] in listed],
        columns=["participant", *columns.split(), "version", *last],
    )
    whole = dict.fromkeys({"errors", "draft_version"} & {*frame}, "Int64")
    frame = frame.astype(whole).sort_values("participant", kind="stable")
    return table(frame.assign(simulated=study.simulated), columns, tidy)


def _ratings(draft: RatedDraft) -> Iterator[Row]:
    for given in draft.ratings:
        about = {
            "rater_number": given.rater,
            "rating_role": given.role,
            "in_reliability": draft.shows_agreement(given),
        }
        yield from (about | row for row in _scores(draft, given.levels))


def _final_scores(draft: RatedDraft) -> Iterator[Row]:
    if levels := draft.final_levels():
        about = {"ratings_given": len(draft.counted), "rating_complete": draft.is_complete}
        yield from (about | row for row in _scores(draft, levels))


def _scores(draft: RatedDraft, levels: Levels) -> Iterator[Row]:
    about = draft.trial._asdict() | {"draft": draft.draft, "rubric": draft.rubric.name}
    for name in (criterion.name for criterion in draft.rubric.criteria):
        yield about | {"criterion": name, "is_total": False, "points": levels[name]}
    yield about | {"criterion": "Total", "is_total": True, "points": draft.rubric.total(levels)}


def _reliability(results: Results) -> Iterator[Row]:
    for rubric in results["raters"]["rubrics"]:
        for row in rubric["reliability"]:
            about = {name: row[name] for name in ("criterion", "is_total", "double_rated")}
            for statistic in STATISTICS:
                result = row[statistic]
                low, high = result.get("interval") or (None, None)
                yield {
                    "rubric": rubric["name"],
                    **about,
                    "statistic": statistic,
                    "estimate": result["value"],
                    "interval_low": low,
                    "interval_high": high,
                    "why_missing": result.get("reason") or result.get("interval_reason") or "",
                }


def _rubrics(scheme: RatingScheme) -> Iterator[Row]:
    for rubric in scheme.rubrics.values():
        for criterion in rubric.criteria:
            for level in criterion.levels:
                yield {
                    "rubric": rubric.name,
                    "criterion": criterion.name,
                    "weight": criterion.weight,
                    "weighting": rubric.weighting,
                    "level": level.heading,
                    "descriptor": level.descriptor,
                }
