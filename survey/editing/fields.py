"""What each value of a design is called, and what it may hold."""

from dataclasses import dataclass
from typing import Any, Literal

from survey.analysis.arms import FEWEST_ARMS, MAX_NAME_CHARS, MOST_ARMS
from survey.design import BY_CLASS, NO_TUTOR, Design, Window
from survey.editing.paths import FEWEST_PROMPTS, item_of, pattern_of
from survey.editing.plan import choices_for_the_plan
from tutor.for_studies import FOR_STUDIES, endpoints_by_name, times
from tutor.models.rubric import BUILT_IN, RubricVersion
from tutor.pipeline.conditions import CONDITIONS, STEPS
from tutor.pipeline.terms import MAX_TASK_CHARS

Kind = Literal[
    "line", "text", "lines", "whole", "number", "tick", "choice", "choices", "wording", "moment"
]
LAYOUTS = {
    "within": "Within subjects: each person meets every arm",
    "between": "Between subjects: each person is in one arm",
}
UNITS = {"person": "Each person", "class": "Whole classes"}
QUESTION_KINDS = {"scored": "Scored", "attention": "Attention check", "comment": "Free comment"}
WINDOWS = {
    "previous": "Some days after the end of the participant’s previous wave",
    "start": "Some days after the participant’s consent",
    "dates": "Between two dates",
}
RATED_DRAFTS = {
    "all": "Every final draft, and every locked first draft",
    "final": "Every final draft",
    "tests": "Only the texts that everybody writes with no tutor",
}
MAX_OPTIONS = 300
MAX_DAYS = 1095
# The numbers of a task's prompts.
_NEEDED, _OPTIONAL = range(1, FEWEST_PROMPTS + 1), range(FEWEST_PROMPTS + 1, MOST_ARMS + 1)


@dataclass(frozen=True)
class Spec:
    label: str
    kind: Kind = "line"
    most: int = 500  # characters of a text, or the value of a number
    least: int = 0
    required: bool = True
    hint: str = ""


@dataclass(frozen=True)
class Items:
    noun: str
    most: int
    blank: dict[str, Any]  # a new one; the first field sums it up
    least: int = 1


FIELDS = {
    "title": Spec("Title", most=200, hint="Participants see it, so it should not name the arms."),
    "layout": Spec("Layout", "choice"),
    "contact": Spec("Contact", required=False, hint="Whom participants can ask, and how."),
    "even_wait": Spec(
        "Even out the wait for the first word",
        "tick",
        hint="Otherwise a tutor’s speed can give its arm away.",
    ),
    "assignment.in_classes": Spec(
        "Let teachers bring their classes",
        "tick",
        hint="The study’s tasks become their assignments. The page Classes has the link for them.",
    ),
    "assignment.unit": Spec(
        "What is assigned to an arm",
        "choice",
        hint="Whole classes keep neighbours from seeing another arm, but need many more people.",
    ),
    "assignment.strata": Spec(
        "Strata",
        "choices",
        required=False,
        hint="Arms are balanced among those who share these. Choose none for one set of blocks.",
    ),
    "desk": Spec(
        "Features of the desk",
        "choices",
        required=False,
        hint=(
            "Always off: scores and estimates of them, the tutor’s notes on the draft, word cards, "
            "the word bank and “How I checked this”, which would tell the conditions apart; and "
            "practice, which would change the task."
        ),
    ),
    "show_fixes": Spec(
        "Let the last step of help on a language note show the changed words",
        "tick",
        hint=(
            "If it is off, help ends with the rule and an example. It matters only where the desk "
            "has such notes."
        ),
    ),
    "completion_code": Spec(
        "Prolific completion code",
        most=64,
        required=False,
        hint=(
            "Everybody gets it as soon as you save, even those who have joined. If empty, each "
            "gets their own code."
        ),
    ),
    "consent": Spec("Consent text", "text", 50_000, hint="An empty line starts a new paragraph."),
    "adult_age": Spec("Age of an adult", "whole", 25, 13),
    "minors_allowed": Spec(
        "Let younger people take part", "tick", hint="Only with a guardian’s recorded consent."
    ),
    "retention_days": Spec("Days that the data is kept after closing", "whole", 36_500, 1),
    "debrief": Spec("Debrief", "text", 50_000, hint="Shown after the last answer."),
    "arms.*.name": Spec(
        "Name",
        most=MAX_NAME_CHARS,
        hint="For the results and the export. Participants never see it.",
    ),
    "arms.*.condition": Spec("Condition", "choice"),
    "arms.*.steps_off": Spec(
        "Steps to switch off",
        "choices",
        required=False,
        hint="The check for danger and the reply always run.",
    ),
    "arms.*.endpoint": Spec(
        "Model", "choice", required=False, hint="Whoever runs the site can add more."
    ),
    "arms.*.desk": Spec(
        "More features of the desk",
        "choices",
        required=False,
        hint="Besides those under Desk, which every tutor has.",
    ),
    "arms.*.prompts": Spec("Own wording", "wording"),
    "background.*.text": Spec("Question"),
    "background.*.options": Spec(
        "Options", "lines", 200, hint=f"One on each line, 2 to {MAX_OPTIONS} of them."
    ),
    "tasks.*.title": Spec("Title", most=200),
    **{f"tasks.*.prompts.{n}": Spec(f"Prompt {n}", "text", MAX_TASK_CHARS) for n in _NEEDED},
    **{
        f"tasks.*.prompts.{n}": Spec(
            f"Prompt {n} (optional)", "text", MAX_TASK_CHARS, required=False
        )
        for n in _OPTIONAL
    },
    "tasks.*.rubric": Spec("Rubric", "choice"),
    "tasks.*.min_messages": Spec("Messages to each tutor before going on", "whole", 50),
    "tasks.*.lock_first_draft": Spec(
        "Lock a first draft before the tutor opens",
        "tick",
        hint="Raters can then score it beside the final draft.",
    ),
    "unaided.prompt": Spec(
        "Unaided task",
        "text",
        MAX_TASK_CHARS,
        required=False,
        hint="A last text with no tutor. Empty for none.",
    ),
    "unaided.rubric": Spec("Rubric of the unaided task", "choice"),
    "waves.*.title": Spec("Title", most=100, hint="Participants see it, such as “Week 1”."),
    "waves.*.tasks": Spec(
        "Tasks",
        "choices",
        required=False,
        hint="A task in several waves has a new prompt in each, in counterbalanced orders.",
    ),
    "waves.*.tutor": Spec(
        "The tutor is on", "tick", hint="Switch it off for a test: then no arm has a tutor."
    ),
    "waves.*.minutes": Spec(
        "Minutes for each text", "whole", 240, hint="Only with the tutor off. 0 sets no limit."
    ),
    "waves.*.window.counted_from": Spec("It opens", "choice"),
    "waves.*.window.after_days": Spec("Days until it opens", "whole", MAX_DAYS),
    "waves.*.window.open_days": Spec(
        "Days that it stays open", "whole", MAX_DAYS, hint="0 keeps it open until it is done."
    ),
    "waves.*.window.opens_at": Spec("Or the date when it opens", "moment", required=False),
    "waves.*.window.closes_at": Spec("And the date when it closes", "moment", required=False),
    "waves.*.completion_code": Spec(
        "Prolific completion code",
        most=64,
        required=False,
        hint="It holds as soon as you save. If empty, each participant gets their own.",
    ),
    "time_zone": Spec(
        "Time zone", "choice", hint="Of the dates above, and of those that participants see."
    ),
    "reminders": Spec(
        "Offer reminders by e-mail",
        "tick",
        hint="Participants choose whether to give an address. You never see it.",
    ),
    "ratings.*.statement": Spec("Statement"),
    "aspects.*.name": Spec("Name", most=100),
    "questions.*.comparison": Spec(
        "Within subjects", hint="Participants choose a tutor, or no difference."
    ),
    "questions.*.statement": Spec(
        "Between subjects", hint="Participants answer from 1 (disagree) to 5 (agree)."
    ),
    "questions.*.kind": Spec(
        "Kind", "choice", hint="An attention check is passed by “No difference”, or by 2."
    ),
    "questions.*.aspect": Spec("Aspect", "choice", required=False),
    "questions.*.sub_dimension": Spec("Sub-dimension", most=100, required=False),
    "questionnaires": Spec("Questionnaires"),  # they have pages and rules of their own
    "raters.rubric": Spec(
        "Raters’ rubric",
        "choice",
        required=False,
        hint="Make or upload your own under Rubrics, and it appears here.",
    ),
    "raters.drafts": Spec("Drafts to rate", "choice"),
    "raters.show_prompt": Spec(
        "Show raters the writing prompt",
        "tick",
        hint="A prompt or a rubric that only one wave has can tell them that wave’s texts apart.",
    ),
    "raters.practice_drafts": Spec(
        "Drafts in the practice round",
        "whole",
        30,
        hint="Every rater rates these first, and then sees how the others did. 0 for no practice.",
    ),
    "raters.double_percent": Spec(
        "Drafts that get a second rater, in percent",
        "whole",
        100,
        hint="Agreement is worked out from these. Aim at 30 drafts or more.",
    ),
    "raters.far_apart_percent": Spec(
        "Gap that calls for a third rater, in percent of the rubric’s range",
        "whole",
        100,
        hint="Two totals must differ by more. From 0 to 5, 25 means 2 points. 100 means never.",
    ),
    "plan.size": Spec("Planned number of participants", "whole", 100_000, 2),
    "plan.hypotheses": Spec(
        "Hypotheses",
        "text",
        10_000,
        required=False,
        hint="What you expect to find, for the preregistration. Participants never see it.",
    ),
    "plan.outcome": Spec(
        "Primary outcome", "choice", hint="The others are analysed too, as exploratory."
    ),
    "plan.primary_outcome": Spec(
        "The plan’s ratings",
        "choices",
        required=False,
        hint="The outcome “Rating of the tutor” is the mean of these.",
    ),
    "plan.wave": Spec("Primary wave", "choice", required=False),
    "plan.baseline": Spec(
        "Pre-test",
        "choice",
        required=False,
        hint="Later waves are adjusted for the outcome’s value in this one.",
    ),
    "plan.contrast": Spec("Primary contrast", "choice", required=False),
    "plan.other_contrasts": Spec(
        "Other planned contrasts",
        "choices",
        required=False,
        hint="The p-values are corrected for their number, so each one costs some power.",
    ),
    "plan.exclusions.attention_check": Spec("Exclude those who fail the attention check", "tick"),
    "plan.exclusions.unfinished": Spec("Exclude those who do not finish", "tick"),
    "plan.exclusions.min_minutes": Spec(
        "Exclude those faster than, in minutes",
        "number",
        1440,
        hint="Waiting for the model is taken off first. 0 excludes nobody.",
    ),
}
ITEMS = {
    "arms": Items(
        "arm",
        MOST_ARMS,
        {"name": "", "condition": "metacrit", "steps_off": [], "endpoint": "", "desk": []},
        least=FEWEST_ARMS,
    ),
    "background": Items("background question", 30, {"text": "", "options": []}),
    "tasks": Items(
        "task",
        10,
        {"title": "", "rubric": "analytical", "min_messages": 1, "lock_first_draft": False}
        | {f"prompts.{n}": "" for n in (*_NEEDED, *_OPTIONAL)},
    ),
    "waves": Items(
        "wave",
        12,
        {"title": "", "tasks": [], "tutor": True, "minutes": 0, "completion_code": ""}
        | {f"window.{name}": value for name, value in Window().model_dump().items()},
        least=0,
    ),
    "ratings": Items("rating", 30, {"statement": ""}),
    "aspects": Items("aspect", 20, {"name": ""}),
    "questions": Items(
        "question",
        120,
        {"comparison": "", "statement": "", "kind": "scored", "aspect": "", "sub_dimension": ""},
    ),
}


def spec_of(path: str) -> Spec:
    return FIELDS[pattern_of(path)]


def choices_of(path: str, design: Design) -> dict[str, str]:
    if path.startswith("plan."):
        return choices_for_the_plan(path.removeprefix("plan."), design)
    if path.endswith(".rubric"):
        own = {"": "Each task’s own rubric"} if path == "raters.rubric" else {}
        return own | rubric_names(design)
    return {
        "layout": LAYOUTS,
        "condition": {name: each.title for name, each in CONDITIONS.items()}
        | {NO_TUTOR: "No tutor"},
        "steps_off": {
            name: f"{name}: {step.title}"
            for name, step in STEPS.items()
            if not (step.always_on or step.part_of)
        },
        "endpoint": models_for(design),
        "desk": FOR_STUDIES,
        "unit": UNITS,
        "strata": {BY_CLASS: "The pupil’s class"}
        | {each.id: f"{each.id}: {each.text}" for each in design.background},
        "drafts": RATED_DRAFTS,
        "kind": QUESTION_KINDS,
        "tasks": {task.key: task.title for task in design.tasks},
        "counted_from": WINDOWS,
        "time_zone": dict(times.zone_choices()),
        "aspect": {"": "None"} | {aspect.key: aspect.name for aspect in design.aspects},
    }[path.rpartition(".")[2]]


def rubric_names(design: Design) -> dict[str, str]:
    """The built-in rubrics, and the stored ones that the design names."""
    names = {key: table.name for key, table in BUILT_IN.items()}
    keys = [key for key in design.rubric_keys if key not in names and key.isprintable()]
    stored = RubricVersion.objects.filter(key__in=keys) if keys else []
    return names | {version.key: str(version) for version in stored}


def models_for(design: Design) -> dict[str, str]:
    """By endpoint. One that the site lacks stays a choice, so that the design can be saved."""
    lacking = {arm.endpoint: f"{arm.endpoint} (not set up on this site)" for arm in design.arms}
    named = {name: f"{name} ({endpoint.model})" for name, endpoint in endpoints_by_name().items()}
    choices = {"": "The site’s own model"} | named
    return choices | {name: words for name, words in lacking.items() if name not in choices}


def describe(path: str) -> str:
    """As a researcher would say it: "Question Q3, Aspect"."""
    if path in ITEMS:
        return f"{ITEMS[path].noun.capitalize()}s"
    if not (item := item_of(path)):
        return spec_of(path).label
    name, id = item.split(".")
    whole = f"{ITEMS[name].noun.capitalize()} {id}"
    return whole if path == item else f"{whole}, {spec_of(path).label}"


def features_in_words(desk: list[str]) -> list[str]:
    return [label for feature, label in FOR_STUDIES.items() if feature in desk]


def desk_in_words(design: Design) -> list[str]:
    if not {"language_notes", "check_english"} & design.all_desk_features:
        return features_in_words(design.desk)
    fixes = "ends with" if design.show_fixes else "never shows"
    return [
        *features_in_words(design.desk),
        f"Help on a language note, which {fixes} the changed words",
    ]


def in_words(value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return f"{value:g}"
    return ", ".join(value) if isinstance(value, list) else str(value)
