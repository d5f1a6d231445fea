"""All of a study's results, as one JSON-ready dict that the dashboard, the figures and the export
share.

study         {name, title, status, layout, simulated, pilot, planned, primary_outcome,
               keeps_everyone (in the planned analysis), asks_aspects, asks_comments,
               needs_raters (for its primary outcome),
               versions and version_numbers (only those that somebody in the analysis had)}
exclusions    whether the excluded are left out
tests         whether tests are given, which is only once the study is closed
n             participants in the analysis
headcount     {enrolled, finished, unfinished, withdrawn, excluded, drop_out (percent)},
              always of everybody
enrolment     [{arm, and the same}]
attendance    [{wave, title, arms: [{arm, finished, assigned}]}], always of everybody
excluded      {reason: count}; see exclusions.REASONS
aspect_names  {key: name}
questions     {id: wording}
analysis      the planned analysis: see `outcomes`
primary       its primary result, in the shape of ratings.primary_contrast
rated_arms    the arms of `preference` and `statements`
preference    preference.analyze, or None between subjects
statements    ratings.analyze_ratings, or None within subjects
drafts        drafts.analyze_drafts, or None if no draft has a score
raters        raters.report.report_of, or None until invited raters have started
uptake        uptake.by_arm
background    [{academic_level, proficiency, count}]
usage         {arm: {turns, prompt_tokens, completion_tokens (means), total_tokens,
                     first_word_ms, shown_wait_ms, reply_ms (medians)}}, of the arms with a tutor
fidelity      {arm: {turns, stopped, support, missed_steps: {step: count}, all_steps_ran,
                     fell_back, failed, full_path, flag_raised: {count, of, percent}}}
pipeline      {turns, participants, parts: {part: turns}, conditions: {arm: {count, of, percent}}},
              of the turns that ran on a changed pipeline
late          {participants (who went on after closing), finished, primary (of these finishers)}
comments      [{participant, task, text}]
questionnaires [QUESTIONNAIRE], only if the study has its own; see questionnaires/summary.py
fingerprint   changes when the data does
"""

import hashlib
import json
from typing import Any

from django.core.cache import cache
from django.db.models import Count, Max, QuerySet, Sum

from survey.analysis.questionnaire import Questionnaire
from survey.design import RATING, Design
from survey.editing.plan import applies_exclusions, contrasts_of, is_the_papers
from survey.in_class.counts import invitations_of
from survey.models import (
    Answer,
    DraftMeasure,
    DraftRating,
    DraftScore,
    Participant,
    PooledDraft,
    Response,
    Sitting,
    Study,
)
from survey.results import summaries, uptake
from survey.results.attendance import attendance_of
from survey.results.measures.answers import questions_asked
from survey.results.measures.raters import needs_invited_raters
from survey.results.raters.report import report_of
from survey.results.tidy import Tables, counted, sample_and_all
from survey.results.written import finished_trials
from tutor.models import Turn

Results = dict[str, Any]
CACHE_SECONDS = 600
METHOD = 2  # raise it when the same data gives other results, so that stored ones are not shown
SHAPE = 3  # raise it when the results gain a part that the dashboard needs


def results_of(study: Study, exclusions: bool = True) -> Results:
    fingerprint = fingerprint_of(study, exclusions)
    if (results := cached_results(study, fingerprint)) is None:
        results = _compute(study, exclusions) | {"fingerprint": fingerprint}
        cache.set(f"results:{study.pk}:{fingerprint}", results, CACHE_SECONDS)
    return results


def cached_results(study: Study, fingerprint: str) -> Results | None:
    """What a page showed a moment ago, so that its charts match it even while answers come in."""
    return cache.get(f"results:{study.pk}:{fingerprint}")


def fingerprint_of(study: Study, exclusions: bool) -> str:
    people = counted(study)
    answers = Answer.objects.filter(participant__in=people)
    scores = DraftScore.objects.filter(trial__participant__in=people)
    turns = Turn.objects.filter(conversation__trial__participant__in=people)
    heads = [Count(name) for name in ("id", "slot", "finished_at", "withdrawn_at")]
    facts = [
        (
            METHOD,
            SHAPE,
            study.name,
            study.status,
            study.working_design,
            study.versions.count(),
            exclusions,
        ),
        people.aggregate(*heads, Sum("active_seconds"), Max("last_seen_at")),
        answers.aggregate(Count("id"), Sum("value"), Max("created_at")),
        scores.aggregate(Count("id"), Sum("score"), Max("created_at")),
        Response.objects.filter(participant__in=people).aggregate(Count("id"), Max("saved_at")),
        *_about_drafts(people),
        turns.aggregate(Count("id"), Count("ended_at"), Max("ended_at")),
    ]
    if study.classes.exists():
        facts.append(invitations_of(study))
    if study.working_design.get("waves"):
        sittings = Sitting.objects.filter(participant__in=people)
        facts.append(sittings.aggregate(Count("id"), Count("finished_at")))
    return hashlib.sha256(json.dumps(facts, sort_keys=True, default=str).encode()).hexdigest()[:20]


def _about_drafts(people: QuerySet[Participant]) -> list[Any]:
    pool = PooledDraft.objects.filter(trial__participant__in=people)
    ratings = DraftRating.objects.filter(pooled__in=pool, finished_at__isnull=False)
    measures = DraftMeasure.objects.filter(trial__participant__in=people)
    return [
        pool.count(),
        ratings.aggregate(Count("id"), Max("touched_at")),
        measures.aggregate(Count("profile"), Count("errors")),
    ]


def _compute(study: Study, exclusions: bool) -> Results:
    from survey.results.outcomes import analysis_of

    everybody, with_late = sample_and_all(study)
    tables = everybody.included() if exclusions else everybody
    present = tables.participants[~tables.participants.withdrawn.astype(bool)]
    numbers = sorted(set(map(int, present.version)))
    designs = designs_of(study, numbers)
    design = _with_all_arms(designs[-max(1, len(numbers)) :])
    tests = study.status == Study.Status.CLOSED
    planned, analysis = study.planned_design(), analysis_of(study, everybody, exclusions, tests)
    return {
        **_about(study, designs, numbers),
        "exclusions": exclusions,
        "tests": tests,
        "n": len(present),
        "headcount": summaries.headcount(everybody.participants),
        "enrolment": summaries.enrolment(everybody.participants),
        "attendance": attendance_of(study, design, everybody.participants),
        "excluded": summaries.excluded(everybody.participants),
        "analysis": analysis,
        "primary": _primary(tables, design, planned, analysis, tests),
        "rated_arms": _rated_arms(design),
        **_statistics(tables, design, tests),
        "raters": report_of(study),
        "uptake": uptake.by_arm(finished_trials(study), set(present.participant), design.tutors),
        "background": summaries.background(tables.participants),
        "usage": summaries.usage(tables.turns, design.tutors),
        "fidelity": summaries.fidelity(tables.turns, design.tutors),
        "pipeline": summaries.changed_pipeline(tables.turns, design.tutors),
        "late": _late(with_late, design, planned),
        **_comments_and_questionnaires(study, tables, design),
    }


def _comments_and_questionnaires(study: Study, tables: Tables, design: Design) -> Results:
    """Free texts go among the comments, which no shareable file holds."""
    from survey.results.questionnaires.summary import summary_of

    comments = tables.comments[["participant", "task", "text"]].to_dict("records")
    questionnaires, texts = summary_of(study, design, set(tables.participants.participant))
    own = {"questionnaires": questionnaires} if questionnaires or design.questionnaires else {}
    return {"comments": [*comments, *texts]} | own


def designs_of(study: Study, numbers: list[int]) -> list[Design]:
    """All of them, ending with those that were counted, so that their words name the results."""
    versions = sorted(study.versions.all(), key=lambda version: version.number in numbers)
    return [version.design for version in versions] or [Design.model_validate(study.working_design)]


def _with_all_arms(counted: list[Design]) -> Design:
    """The last design. A pilot's earlier versions can have had other arms, which it then gains."""
    last = counted[-1]
    names = {arm.name for arm in last.arms}
    earlier = {arm.name: arm for each in counted for arm in each.arms if arm.name not in names}
    return last.model_copy(update={"arms": [*earlier.values(), *last.arms]})


def _rated_arms(design: Design) -> list[str]:
    """Those with a tutor. A contrast needs two, so beside a single tutor comes a control."""
    return design.reported_arms[: max(2, len(design.tutors))]


def _asks_for_text(design: Design) -> bool:
    return any(item.kind == "text" for each in design.questionnaires for item in each.items)


def _about(study: Study, designs: list[Design], numbers: list[int]) -> Results:
    latest, planned = designs[-1], study.planned_design()
    plan = planned.plan
    asked = {question.kind for design in designs for question in questions_asked(design)}
    wording = "comparison" if latest.layout == "within" else "statement"
    return {
        "study": {
            "name": study.name,
            "title": latest.title,
            "status": str(study.status),
            "layout": latest.layout,
            "simulated": study.simulated,
            "pilot": study.status == Study.Status.PILOT,
            "planned": plan.size,
            "versions": len(numbers),
            "version_numbers": numbers,
            "primary_outcome": plan.primary_outcome,
            "keeps_everyone": not applies_exclusions(planned),
            "needs_raters": needs_invited_raters(plan.outcome),
            "asks_aspects": "scored" in asked,
            "asks_comments": "comment" in asked or any(map(_asks_for_text, designs)),
        },
        "aspect_names": {
            aspect.key: aspect.name for design in designs for aspect in design.aspects
        },
        "questions": (
            {rating.id: rating.statement for design in designs for rating in design.ratings}
            | {
                question.id: getattr(question, wording)
                for design in designs
                for question in design.questions
            }
        ),
    }


def _primary(
    tables: Tables, design: Design, planned: Design, analysis: Results, tests: bool
) -> Results:
    """The paper's contrast comes from the ratings, as `analyze` gets it from the export."""
    from survey.analysis.ratings import primary_contrast
    from survey.results.outcomes import as_primary

    if not is_the_papers(planned):
        is_rating = planned.plan.outcome == RATING
        return as_primary(analysis, _rated_arms(design) if is_rating else planned.reported_arms)
    rated = tables.ratings[tables.ratings.primary.astype(bool)]
    return primary_contrast(rated, tests=tests, arms=_rated_arms(design))


def _statistics(tables: Tables, design: Design, tests: bool) -> Results:
    """The questionnaire is read from the rows and the seed is the default, as `analyze` does with
    the export.
    """
    from survey.analysis import drafts, preference, ratings

    def questionnaire(rows: Any) -> Questionnaire:
        return Questionnaire.of(rows) if (rows.aspect != "").any() else design.questionnaire

    answers, scores = tables.answers, _scores_of_practice(tables.draft_scores)
    statements = tables.ratings[tables.ratings.kind == "statement"]
    rated: dict[str, Any] = {"tests": tests, "arms": _rated_arms(design)}
    results: Results = dict.fromkeys(("preference", "statements", "drafts"))
    if design.layout == "within":
        results["preference"] = preference.analyze(answers, questionnaire(answers), **rated)
    else:
        asked = questionnaire(statements)
        results["statements"] = ratings.analyze_ratings(statements, asked, **rated)
    if len(scores):
        first_task = next((task.key for task in design.tasks), None)
        results["drafts"] = drafts.analyze_drafts(
            scores, tests=tests, baseline_task=first_task, arms=design.reported_arms
        )
    return results


def _scores_of_practice(scores: Any) -> Any:
    """A wave's tests are left to the models of outcomes, since a pre-test must not be pooled with a
    post-test. A task that comes again is another task.
    """
    kept = scores[(scores.wave == "") | (scores.draft != "unaided")]
    return kept.assign(task=kept.task.mask(kept.wave != "", kept.wave + " " + kept.task))


def _late(tables: Tables, design: Design, planned: Design) -> Results:
    """With no test, since people who came after the tests were shown are no planned sample."""
    from survey.analysis.ratings import primary_contrast

    people, ratings = tables.participants, tables.ratings
    finishers = people.participant[people.finished_late.astype(bool)]
    theirs = ratings[ratings.primary.astype(bool) & ratings.participant.isin(finishers)]
    contrast, primary = contrasts_of(planned)[0], None
    if len(finishers) and planned.plan.outcome == RATING and not planned.waves:
        arms = list(dict.fromkeys([contrast.first, contrast.second, *_rated_arms(design)]))
        primary = primary_contrast(theirs, tests=False, arms=arms)
    return {"participants": int(people.late.sum()), "finished": len(finishers), "primary": primary}
