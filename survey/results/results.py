"""All of a study's results, as one JSON-ready dict that the dashboard, the figures and the export
share.

study         {name, title, status, layout, simulated, pilot, planned, primary_outcome,
               versions and version_numbers (only those that somebody in the analysis had)}
exclusions    whether the excluded are left out
tests         whether tests are given, which is only once the study is closed
n             participants in the analysis
headcount     {enrolled, finished, unfinished, withdrawn, excluded, drop_out (percent)}, always of everybody
enrolment     [{arm, and the same}]
excluded      {reason: count}; see exclusions.REASONS
aspect_names  {key: name}
questions     {id: wording}
primary       ratings.primary_contrast
preference    preference.analyze, or None between subjects
statements    ratings.analyze_ratings, or None within subjects
drafts        drafts.analyze_drafts, or None if no draft has a score
background    [{academic_level, proficiency, count}]
usage         {condition: {turns, prompt_tokens, completion_tokens (means), total_tokens,
                           first_word_ms, shown_wait_ms, reply_ms (medians)}}
fidelity      {condition: {turns, stopped, support, missed_steps: {step: count},
                           all_steps_ran, fell_back, failed, full_path, flag_raised: {count, of, percent}}}
pipeline      {turns, participants, parts: {part: turns}, conditions: {condition: {count, of, percent}}},
              of the turns that ran on a changed pipeline
late          {participants (who went on after closing), finished, primary (of those finishers alone)}
comments      [{participant, task, text}]
fingerprint   changes when the data does
"""

import hashlib
import json
from typing import Any

from django.core.cache import cache
from django.db.models import Count, Max, Sum

from survey.analysis.questionnaire import Questionnaire
from survey.design import Design
from survey.models import Answer, DraftScore, Study
from survey.results import summaries
from survey.results.tidy import Tables, counted, sample_and_all
from tutor.models import Turn

Results = dict[str, Any]
CACHE_SECONDS = 600
METHOD = 2  # raise it when the same data gives other results, so that stored ones are not shown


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
            study.name,
            study.status,
            study.working_design,
            study.versions.count(),
            exclusions,
        ),
        people.aggregate(*heads, Sum("active_seconds"), Max("last_seen_at")),
        answers.aggregate(Count("id"), Sum("value"), Max("created_at")),
        scores.aggregate(Count("id"), Sum("score"), Max("created_at")),
        turns.aggregate(Count("id"), Count("ended_at"), Max("ended_at")),
    ]
    return hashlib.sha256(json.dumps(facts, sort_keys=True, default=str).encode()).hexdigest()[:20]


def _compute(study: Study, exclusions: bool) -> Results:
    everybody, with_late = sample_and_all(study)
    tables = everybody.included() if exclusions else everybody
    present = tables.participants[~tables.participants.withdrawn.astype(bool)]
    numbers = sorted(set(map(int, present.version)))
    designs = designs_of(study, numbers)
    tests = study.status == Study.Status.CLOSED
    return {
        **_about(study, designs, numbers),
        "exclusions": exclusions,
        "tests": tests,
        "n": len(present),
        "headcount": summaries.headcount(everybody.participants),
        "enrolment": summaries.enrolment(everybody.participants),
        "excluded": summaries.excluded(everybody.participants),
        **_statistics(tables, designs[-1], tests),
        "background": summaries.background(tables.participants),
        "usage": summaries.usage(tables.turns),
        "fidelity": summaries.fidelity(tables.turns),
        "pipeline": summaries.changed_pipeline(tables.turns),
        "late": _late(with_late),
        "comments": tables.comments[["participant", "task", "text"]].to_dict("records"),
    }


def designs_of(study: Study, numbers: list[int]) -> list[Design]:
    """All of them, ending with those that were counted, so that their words name the results."""
    versions = sorted(study.versions.all(), key=lambda version: version.number in numbers)
    return [version.design for version in versions] or [Design.model_validate(study.working_design)]


def _about(study: Study, designs: list[Design], numbers: list[int]) -> Results:
    latest, plan = designs[-1], study.plan()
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


def _statistics(tables: Tables, design: Design, tests: bool) -> Results:
    """The questionnaire is read from the rows and the seed is the default, as `analyze` does with
    the export.
    """
    from survey.analysis import drafts, preference, ratings

    def questionnaire(rows: Any) -> Questionnaire:
        return Questionnaire.of(rows) if (rows.aspect != "").any() else design.questionnaire

    answers, scores = tables.answers, tables.draft_scores
    statements = tables.ratings[tables.ratings.kind == "statement"]
    within, first_task = design.layout == "within", next((task.key for task in design.tasks), None)
    return {
        "primary": ratings.primary_contrast(
            tables.ratings[tables.ratings.primary.astype(bool)], tests=tests
        ),
        "preference": (
            preference.analyze(answers, questionnaire(answers), tests=tests) if within else None
        ),
        "statements": (
            None
            if within
            else ratings.analyze_ratings(statements, questionnaire(statements), tests=tests)
        ),
        "drafts": (
            drafts.analyze_drafts(scores, tests=tests, baseline_task=first_task)
            if len(scores)
            else None
        ),
    }


def _late(tables: Tables) -> Results:
    """With no test, since people who came after the tests were shown are no planned sample."""
    from survey.analysis.ratings import primary_contrast

    people, ratings = tables.participants, tables.ratings
    finishers = people.participant[people.finished_late.astype(bool)]
    theirs = ratings[ratings.primary.astype(bool) & ratings.participant.isin(finishers)]
    primary = primary_contrast(theirs, tests=False) if len(finishers) else None
    return {"participants": int(people.late.sum()), "finished": len(finishers), "primary": primary}
