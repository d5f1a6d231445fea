"""The export's prose: the methods paragraph, and the note that says what each file is."""

from collections.abc import Iterable, Iterator
from datetime import datetime

from django.contrib.humanize.templatetags.humanize import apnumber

from survey.analysis.questionnaire import PAPER
from survey.design import RATING, Design
from survey.editing.arm_differences import arm_in_words
from survey.editing.fields import desk_in_words
from survey.editing.plan import is_the_papers
from survey.export import measures_in_words, questionnaires, waves
from survey.in_class import wording as in_class
from survey.models import Version
from survey.results.results import Results
from survey.studies.exclusions import rules_in_words
from survey.taking_part.assignment import block_size
from tutor.for_studies import PARTS

SIMULATED = (
    "SIMULATED: a program made these data up. No person took part, and no model was called.\n\n"
)
ABOUT_THE_PIPELINE = {
    "scorer": (
        "Tutors that scored drafts were also given a calibrated language profile (scorer {})."
    ),
    "detector": "Language errors were found by detector {}.",
    "code_version": "The pipeline's code had the fingerprint {}.",
}
REASONS = {
    "attention_check": "failed the attention check",
    "unfinished": "did not finish",
    "too_fast": "were too fast",
    "withdrawn": "withdrew",
}
README = """\
{title}
Exported from MetaCrit Tutor on {now:%Y-%m-%d at %H:%M} UTC. Status: {status}.

POSSIBLY IDENTIFYING. These hold what participants typed. Read them before you share them.
  transcripts_possibly_identifying.jsonl  each turn: the message, the draft and the reply
  drafts_possibly_identifying.csv         first and final drafts
  comments_possibly_identifying.csv       free comments
  draft_versions_possibly_identifying.csv the text of each draft that was sent for feedback
  notes_possibly_identifying.csv          the words that each note is about, and its hint
  plans_possibly_identifying.csv          each plan, if the design had plans

The other files hold nothing that a participant typed, and name people only by pseudonym.
  answers.csv            the survey's answers after the planned exclusions; `analyze` reads it
  answers_everyone.csv   the same before the exclusions
  arms.csv               what each arm was: its condition, steps, model, prompts and desk
  participants.csv       one row each: arm, background, time and exclusions
  background.csv         the answers to all background questions
  ratings.csv            every rating from 1 to 5, among them the primary outcome
  ratings_counted.csv    the ratings that the results count, as they stood at closing
  trials.csv             each tutor's position and prompt, turn counts and paste sizes
  waves.csv              who finished or missed each wave, if the design had waves
  turns.csv              tokens, waiting time and the treatment check
  draft_scores.csv       the raters' scores
  rater_*.csv            invited raters' ratings, final scores, reliability and rubrics, if any
  draft_measures.csv     each finished draft's traits, errors, length and time on task
  note_uptake.csv        whether each note was opened, disputed, or followed by a change
  draft_versions.csv     each draft that was sent for feedback: its length and its language errors
  notes.csv              the notes on those drafts
  note_actions.csv       what participants did with the notes
  checked_notes.csv      the language notes on words that were never sent for feedback
  codebook.csv           what each column means
  questions.csv          each question's wording and aspect
  tables.xlsx            all of these tables in one workbook
  outcomes.csv           every outcome in one long table, with everyone who was assigned
  outcome_labels.csv     what each outcome is
  outcomes.sav           the long table for SPSS, with labels
  analysis.R             prints the primary result. With R and lme4, run here: Rscript analysis.R
  results.json           the dashboard's numbers
  results_everyone.json  the same before the exclusions
  results_late.json      those who finished after the study closed, apart
  results.tex            the results tables
  methods.txt            a methods paragraph
  figures/               the charts, as SVG and PNG
  versions/              each version's design, model and prompts

Only answers.csv and ratings_counted.csv leave the excluded out. In the other tables, use the
column `excluded`.
The column `late` marks those who went on after the study closed. The results count them as they
stood at closing.
The CSV files are UTF-8. In R: read.csv("answers.csv", fileEncoding = "UTF-8-BOM")
In them, text that a spreadsheet would run as a formula has an apostrophe before it.
"""


def readme(results: Results, now: datetime) -> str:
    study = results["study"]
    text = README.format(title=study["title"], status=study["status"], now=now)
    if "questionnaires" in results:
        text += questionnaires.README
    return SIMULATED + text if study["simulated"] else text


def paragraph(results: Results, design: Design, versions: list[Version]) -> str:
    study = results["study"]
    counted = [version for version in versions if version.number in study["version_numbers"]]
    sentences = [
        *_arms(design),
        *_versions(counted or versions[-1:], study["simulated"]),
        *_changed_pipeline(results),
        *_procedure(design),
        *questionnaires.sentences(design),
        *in_class.procedure(versions[-1].study if versions else None, design),
        *_people(results, design),
        *_analysis(results, design),
        *measures_in_words.sentences(results),
        _credit(design),
    ]
    warnings = [SIMULATED] if study["simulated"] else []
    if not results["tests"]:
        warnings.append(f"PROVISIONAL: the study is not closed (status: {study['status']}).\n\n")
    elif study["needs_raters"] and _awaits_ratings(results):
        warnings.append("PROVISIONAL: the raters have not rated every draft.\n\n")
    return "".join(warnings) + " ".join(sentences) + "\n"


def _credit(design: Design) -> str:
    has_its_aspects = set(PAPER.aspects) <= {aspect.key for aspect in design.aspects}
    taken = "conditions and the template's four aspects" if has_its_aspects else "tutors' designs"
    return (
        f"The {taken} are from Hou et al. The tutors' prompts, the wording of tasks and questions, "
        "the assignment of questions to sub-dimensions, the primary outcome and the statistical "
        "procedure are this study's and not that paper's, so the results are not directly "
        "comparable with it."
    )


def _awaits_ratings(results: Results) -> bool:
    return not results["raters"] or results["raters"]["progress"]["awaited"] > 0


def _arms(design: Design) -> Iterator[str]:
    if design.has_paper_arms:
        yield (
            "In MetaCrit Tutor, we compared three writing tutors after Hou et al. "
            "(arXiv:2507.15015): a zero-shot tutor, a multi-agent tutor, and MetaCrit, which adds "
            "a metacognitive critique to the multi-agent tutor."
        )
        return
    yield (
        "In MetaCrit Tutor, whose tutors follow Hou et al. (arXiv:2507.15015), we compared "
        f"{apnumber(len(design.arms))} arms."
    )
    yield from (f"The arm “{arm.name}” had {arm_in_words(arm)}." for arm in design.arms)


def _models(versions: list[Version]) -> Iterator[str]:
    """Arms that ran alike share a sentence."""
    models: dict[str, dict[str, None]] = {}
    for version in versions:
        for arm, setup in version.setups.items():
            model = setup.model or "a model that was not recorded"
            models.setdefault(arm, {})[f"{model} (prompt version {setup.prompt_version})"] = None
    arms: dict[str, list[str]] = {}
    for arm, used in models.items():
        arms.setdefault(_listed(used), []).append(f"“{arm}”")
    for used_models, names in arms.items():
        is_shared = len(arms) == 1 and len(names) > 2
        who = f"All {apnumber(len(names))} tutors" if is_shared else _listed(names)
        yield f"{who} ran on {used_models}."


def _versions(versions: list[Version], simulated: bool) -> Iterator[str]:
    if not simulated:
        yield from _models(versions)
    for part, sentence in ({} if simulated else ABOUT_THE_PIPELINE).items():
        if used := dict.fromkeys(filter(None, (getattr(each.setup, part) for each in versions))):
            yield sentence.format(_listed(used))
    if len(versions) > 1:
        numbers = _listed(str(each.number) for each in versions)
        yield (
            f"The design had {len(versions)} versions with counted participants ({numbers}), whose "
            "data are pooled; this describes the last. Each answer counts toward the aspect that "
            "its question had in its own version."
        )


def _changed_pipeline(results: Results) -> Iterator[str]:
    if (changed := results["pipeline"])["turns"]:
        yield (
            f"{_count(changed['turns'], 'turn')} of "
            f"{_count(changed['participants'], 'participant')} in the analysis ran after a change "
            f"to {_listed(PARTS[part] for part in changed['parts'])}; the data mark these turns."
        )


def _procedure(design: Design) -> Iterator[str]:
    tasks = (
        f"{_count(len(design.tasks), 'writing task')} "
        f"({_listed(f'“{task.title}”' for task in design.tasks)})"
    )
    ratings = _count(len(design.ratings), "statement")
    scored = sum(question.kind == "scored" for question in design.questions)
    aspects = _listed(aspect.name for aspect in design.aspects)
    block = apnumber(block_size(design))
    if design.layout == "within":
        yield (
            f"The design was within subjects, with {tasks}. In each task participants met every "
            "arm, each starting blank on its own parallel prompt. The orders were those of a "
            f"balanced Latin square (Williams), dealt in seeded balanced blocks of {block}, and "
            f"the prompts were rotated. Participants rated {ratings} from 1 to 5 after each tutor."
        )
        if len(design.tutors) > 1:
            yield (
                "After each task they chose one tutor or “No difference” in "
                f"{_count(scored, 'question')} on {aspects}."
            )
    else:
        with_tutor = " with a tutor" if design.waves else ""
        yield (
            f"The design was between subjects, with {tasks}. Each participant was assigned one "
            f"arm, in seeded balanced blocks of {block}. After each task{with_tutor} they rated "
            f"{ratings} on the tutor overall, and {scored} on {aspects}, from 1 to 5."
        )
    yield from waves.procedure(design)
    yield from _blinding(design)
    if locked := [f"“{task.title}”" for task in design.tasks if task.lock_first_draft]:
        yield f"In {_listed(locked)}, a first draft was locked before the tutor opened."
    if design.unaided:
        yield "The study ended with an unaided text."


def _blinding(design: Design) -> Iterator[str]:
    same_desk = len({frozenset(design.desk_of(arm)) for arm in design.tutors}) == 1
    evened = ", and the wait for the first word was evened out" if design.even_wait else ""
    if same_desk and len(design.tutors) > 1:
        yield (
            "Participants were blind to condition: tutors had shuffled neutral names and the same "
            f"page{evened}."
        )
    elif not same_desk:
        yield f"Tutors had shuffled neutral names{evened}, but their pages differed visibly."
    if design.controls:
        yield (
            "Participants could not be blind to having no tutor. An arm with none was not rated, "
            "and no question was asked about it."
        )
    where = "With every tutor" if design.controls else "In every arm"
    if features := [f"“{feature}”" for feature in desk_in_words(design)]:
        yield (
            f"{where}, the page offered these features beside the draft and the chat: "
            f"{_listed(features)}."
        )
    elif not design.all_desk_features:
        yield f"{where}, the page offered only the draft and the chat."


def _people(results: Results, design: Design) -> Iterator[str]:
    count = results["headcount"]
    kind = next((f"{kind} " for kind in ("simulated", "pilot") if results["study"][kind]), "")
    yield (
        f"We planned for {design.plan.size} and enrolled "
        f"{_count(count['enrolled'], f'{kind}participant')}, of whom {count['finished']} finished."
    )
    yield from map(_attended, results["attendance"])
    yield f"The planned grounds for exclusion were {_listed(rules_in_words(design)) or 'none'}."
    reasons = [
        f"{number} {REASONS.get(reason, reason)}"
        for reason, number in results["excluded"].items()
        if number
    ]
    why = f"({_listed(reasons)}; a person can count twice)"
    if results["study"]["keeps_everyone"]:
        yield from _assigned(results["analysis"])
        if reasons:
            yield (
                f"{count['excluded']} withdrew or met a ground for exclusion {why}. They are left "
                "out only of the supporting analyses."
            )
    else:
        left_out = f"We excluded {count['excluded']} {why}" if reasons else "We excluded nobody"
        yield f"{left_out}, leaving {results['n']} for analysis."
    if late := results["late"]["finished"]:
        yield (
            f"The sample was fixed when the study closed. {_count(late, 'participant')} finished "
            "later, and counted as unfinished."
        )


def _attended(wave: Results) -> str:
    counts = (f"{arm['finished']} of {arm['assigned']} in “{arm['arm']}”" for arm in wave["arms"])
    return f"“{wave['title']}” was finished by {_listed(counts)}."


def _assigned(analysis: Results) -> Iterator[str]:
    arms = analysis["arms"].items()
    counts = [f"{arm['dropped_out']} of {arm['assigned']} in “{name}”" for name, arm in arms]
    yield (
        f"Of the {analysis['participants']} who were assigned, the primary outcome is missing for "
        f"{_listed(counts)}."
    )


def _planned_analysis(results: Results, design: Design) -> Iterator[str]:
    if not is_the_papers(design):
        yield from results["analysis"]["description"].values()
        if design.plan.outcome == RATING:
            yield f"The rating is the mean of {_listed(design.plan.primary_outcome)}."
        return
    interval = "paired t" if design.layout == "within" else "Welch"
    yield (
        "The primary contrast was MetaCrit minus multi-agent on each participant's mean of "
        f"{_listed(design.plan.primary_outcome)}, with a 95% {interval} interval."
    )


def _analysis(results: Results, design: Design) -> Iterator[str]:
    within, asked = design.layout == "within", results["study"]["asks_aspects"]
    yield from _planned_analysis(results, design)
    if asked and not within and len(design.tutors) == 1:
        yield (
            "With one tutor, aspects were described by participants' means and not compared. "
            "Internal consistency is Cronbach's α."
        )
    elif asked and within:
        yield (
            "A preference rate is a tutor's share of an aspect's votes that were not ties, with a "
            "95% interval from a seeded bootstrap over participants. Tests were Friedman's on each "
            "participant's shares and pairwise Wilcoxon tests, with Holm's correction over pairs "
            "and aspects. Cohen's κ, with ties as a category, was computed between a participant's "
            "answers in two tasks, and as the mean over all pairs of participants."
        )
    elif asked:
        yield (
            "Aspects were compared on each participant's mean by Welch's ANOVA and pairwise Welch "
            "tests, with Holm's correction over pairs and aspects. Internal consistency is "
            "Cronbach's α."
        )
    if drafts := results["drafts"]:
        adjusted = "adjusted for" if drafts["final"]["adjusted"] else "not adjusted for"
        yield (
            f"{_count(drafts['raters'], 'rater')} scored {_count(drafts['drafts'], 'draft')} from "
            "0 to 5 in shuffled order, blind to condition and to which draft it was; agreement is "
            f"quadratic weighted κ. Final scores, {adjusted} the first draft's, measure assisted "
            "revision and not learning."
        )


def _listed(items: Iterable[str]) -> str:
    *others, last = list(items) or [""]
    return f"{', '.join(others)} and {last}" if others else last


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}" if number == 1 else f"{number} {noun}s"
