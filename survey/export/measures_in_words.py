"""What the codebook and the methods paragraph say of raters, drafts' measures and uptake."""

from collections.abc import Iterator
from typing import Any

from django.utils.text import get_text_list

from survey.editing.fields import RATED_DRAFTS
from survey.results.raters.scores import FINAL_RULE
from tutor.language.traits import TRAITS

UNMEASURED = "Empty until it is measured, and if the study's own {} is off or has changed."
MEANINGS = {
    "language_score": (
        f"The calibrated scorer's overall score for the draft. {UNMEASURED.format('scorer')}"
    ),
    **{trait: f"The calibrated scorer's estimate of the draft's {trait}." for trait in TRAITS},
    "other_traits": "Further traits of an operator's own scorer, as name=value with | between.",
    "unscored": (
        "Why a draft that the scorer read has no traits: too_short, or screened_out (such as a "
        "copy of the prompt, or a text that is not in English)."
    ),
    "scorer": "The version of the calibrated scorer that read the draft.",
    "errors": f"The language errors that were found in the draft. {UNMEASURED.format('detector')}",
    "errors_per_100": "Those errors per 100 words.",
    "minutes": (
        "Minutes on the page from the trial's start until this draft was locked or handed in, "
        "without breaks but with any wait for the tutor. Empty if it was not timed."
    ),
    "opened": "TRUE if the participant opened the note.",
    "disputed": "TRUE if the participant disagreed with the note, even if they took that back.",
    "changed": (
        "TRUE if the note's words were changed, removed or added to in the next draft that was "
        "sent for feedback, or else in the final draft. Empty if that cannot be told."
    ),
    "rater_number": "The invited rater's number in this study.",
    "rating_role": "first, second or third; or practice, which counts toward nothing.",
    "in_reliability": "TRUE for a first or second rating of a draft that was not used in practice.",
    "rubric": "The name of the raters' rubric.",
    "criterion": "The rubric's criterion, or Total.",
    "is_total": "TRUE for the rubric's weighted total.",
    "points": f"The score on that criterion. In rater_scores.csv it is final: {FINAL_RULE}",
    "ratings_given": "How many ratings the final score is made from.",
    "rating_complete": "FALSE while the draft still waits for a second or third rating.",
    "double_rated": "How many drafts with two ratings the statistic is made from.",
    "statistic": "weighted_kappa (quadratic), krippendorff_alpha (ordinal) or icc (1,1).",
    "estimate": "The statistic's value.",
    "interval_low": "The lower end of its 95% interval.",
    "interval_high": "The upper end of its 95% interval.",
    "why_missing": "Why there is no value, or no interval.",
    "weight": "The criterion's weight in the total.",
    "weighting": "times: a score is multiplied by its weight. share: the best level earns it.",
    "level": "The level's label and score.",
    "descriptor": "The level's words, as the raters read them.",
}
STATISTICS = {
    "weighted_kappa": "quadratic weighted κ",
    "krippendorff_alpha": "ordinal Krippendorff’s α",
    "icc": "ICC(1,1)",
}
OF_DRAFTS = (
    "For each finished draft the site recorded its length and the active time on task and, where "
    "the study's own scorer and detector ran, its calibrated traits and errors per 100 words."
)
OF_NOTES = (
    "A note counted as followed by a change if its words were altered, removed or added to in the "
    "next draft."
)


def sentences(results: dict[str, Any]) -> Iterator[str]:
    if (report := results["raters"]) and report["raters"]:
        yield from _procedure(report)
        for rubric in report["rubrics"]:
            yield _agreement(rubric)
    yield OF_DRAFTS
    if results["uptake"]:
        yield OF_NOTES


def _procedure(report: dict[str, Any]) -> Iterator[str]:
    progress, rules = report["progress"], report["rules"]
    rubrics = " and ".join(f"“{rubric['name']}”" for rubric in report["rubrics"])
    raters = "One invited rater" if report["raters"] == 1 else f"{report['raters']} invited raters"
    yield (
        f"{raters} rated {progress['first']['done']} of {progress['drafts']} drafts with "
        f"{rubrics}, in random order, and saw only the text"
        f"{', its prompt' if rules['show_prompt'] else ''} and the rubric."
    )
    yield f"They were given {RATED_DRAFTS[rules['drafts']].lower()}."
    yield from map(_scale, report["rubrics"])
    if report["researchers"]:
        yield f"Of them, {report['researchers']} could see transcripts as researchers of the study."
    if not report["as_designed"]:
        yield "The rules of rating were not those of the design, and were chosen when rating began."
    if progress["practice"]:
        yield (
            f"They first practised on {progress['practice']} of the drafts, which were then rated "
            "afresh and left out of the reliability."
        )
    if progress["second"]["due"]:
        yield (
            f"A seeded draw chose {rules['double_percent']}% of the drafts for a second rater, and "
            f"{progress['second']['done']} got one. Where two totals differed by more than "
            f"{rules['far_apart_percent']}% of the rubric's range, a third person was to rate the "
            f"draft ({progress['third']['due']} were due, and {progress['third']['done']} done). "
            f"{FINAL_RULE}"
        )


def _scale(rubric: dict[str, Any]) -> str:
    span = f"from {rubric['minimum']} to {rubric['maximum']}"
    if len(rubric["criteria"]) == 1:
        return f"“{rubric['name']}” gives one score, {span}."
    criteria = get_text_list([f"“{name}”" for name in rubric["criteria"]], "and")
    return f"“{rubric['name']}” has the criteria {criteria}, and a total {span}."


def _agreement(rubric: dict[str, Any]) -> str:
    total = rubric["reliability"][-1]
    figures = [
        f"{name} = {total[key]['value']:.2f}"
        for key, name in STATISTICS.items()
        if total[key]["value"] is not None
    ]
    if not figures:
        return f"Agreement on “{rubric['name']}” is undefined. {total['icc']['reason']}"
    return (
        f"On the total of “{rubric['name']}”, the first two ratings of {total['double_rated']} "
        f"drafts gave {', '.join(figures)}."
    )
