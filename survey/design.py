"""All that a researcher decides about a study.

It is stored as JSON, so a new field needs a default.
"""

import re
from datetime import UTC, datetime
from typing import Literal, NamedTuple
from zoneinfo import ZoneInfo

from pydantic import BaseModel, ConfigDict

from survey.analysis.arms import PAPER_ARMS, reporting_order
from survey.analysis.questionnaire import Questionnaire

Layout = Literal["within", "between"]
# When a questionnaire is asked: at an end of the study or a wave, or after a task or its trials.
Moment = Literal["start", "trial", "task", "end"]
NO_TUTOR = "none"  # in the place of an arm's condition
BY_CLASS = "class"  # among strata, beside the ids of background questions
RATING = "rating"  # the paper's outcome
MINUS = " minus "


class Part(BaseModel):
    model_config = ConfigDict(extra="forbid", str_strip_whitespace=True)


class Arm(Part):
    key: str  # stays the same when the arm is renamed
    name: str  # in trials, answers, results and the export
    condition: str  # a key of CONDITIONS, or NO_TUTOR
    steps_off: list[str] = []
    endpoint: str = ""  # a name that the operator has set up; empty for the site's own model
    desk: list[str] = []  # features besides those that every arm has
    prompts: dict[str, str] = {}  # its own wording, by the prompt's name

    @property
    def has_tutor(self) -> bool:
        return self.condition != NO_TUTOR

    @property
    def is_bare(self) -> bool:
        """It is a condition as it ships, under that condition's name."""
        return self == Arm(key=self.key, name=self.condition, condition=self.condition)


class Task(Part):
    key: str
    title: str
    rubric: str
    prompts: list[str]  # parallel ones, so that each arm starts blank
    lock_first_draft: bool = False  # written before the tutor opens
    min_messages: int = 1  # to each tutor, before going on


class UnaidedTask(Part):
    prompt: str
    rubric: str = "analytical"


class Window(Part):
    """When a wave can be begun: between two dates, or some days after the participant's consent
    (`start`) or the end of their previous wave.
    """

    counted_from: Literal["previous", "start", "dates"] = "previous"
    after_days: int = 0
    open_days: int = 0  # 0 keeps it open until it is done
    opens_at: str = ""  # such as 2030-03-27T17:00, in the design's time zone
    closes_at: str = ""


class Wave(Part):
    key: str
    title: str
    window: Window = Window()
    tasks: list[str] = []  # their keys. A task can be in several waves, with a new prompt in each
    tutor: bool = True  # if not, no arm has one
    minutes: int = 0  # for each text of a wave with no tutor; 0 for no limit
    completion_code: str = ""


class Aspect(Part):
    key: str
    name: str


class Question(Part):
    id: str
    kind: Literal["scored", "attention", "comment"] = "scored"
    comparison: str  # as asked within subjects: "Which tutor…?"
    statement: str  # as asked between subjects, from 1 (disagree) to 5 (agree)
    aspect: str = ""
    sub_dimension: str = ""


class Rating(Part):
    """Asked straight after each tutor, from 1 to 5."""

    id: str
    statement: str


class Background(Part):
    id: str
    text: str
    options: list[str]


def plain_number(number: float | None) -> str:
    return "" if number is None else f"{number:.15g}"


def score_key(name: str) -> str:
    """Of a subscale's name, which can be spelled in several ways."""
    return re.sub(r"\W+", "_", name.casefold()).strip("_")


class QuestionnaireItem(Part):
    id: str
    text: str
    kind: Literal["scale", "single", "multiple", "number", "whole", "text"] = "scale"
    required: bool = True
    lowest: float | None = None  # a scale's first point, or a number's limit
    highest: float | None = None
    options: list[str] = []  # of a choice; or a scale's labels, for each point or for its two ends
    reversed: bool = False
    subscales: list[str] = []  # their names

    @property
    def is_number(self) -> bool:
        return self.kind in ("number", "whole")

    @property
    def is_choice(self) -> bool:
        return self.kind in ("single", "multiple")

    @property
    def is_typed(self) -> bool:
        return self.is_number or self.kind == "text"

    @property
    def points(self) -> range:
        if self.kind != "scale" or self.lowest is None or self.highest is None:
            return range(0)
        return range(int(self.lowest), int(self.highest) + 1)

    @property
    def labels(self) -> dict[int, str]:
        """Of each point of a scale."""
        points = self.points
        labelled = points[:: len(points) - 1] if points and len(self.options) == 2 else points
        return dict.fromkeys(points, "") | dict(zip(labelled, self.options, strict=False))

    @property
    def limits(self) -> str:
        lowest, highest = plain_number(self.lowest), plain_number(self.highest)
        if lowest and highest:
            return f"from {lowest} to {highest}"
        if lowest:
            return f"of {lowest} or more"
        return f"up to {highest}" if highest else ""


class Score(NamedTuple):
    """A subscale, or else one item that is a number or a scale."""

    key: str
    name: str
    items: list[QuestionnaireItem]
    is_subscale: bool

    @property
    def limits(self) -> str:
        return self.items[0].limits


class OwnQuestionnaire(Part):
    key: str
    title: str
    instructions: str = ""
    asked: list[str] = []  # see editing/questionnaires/points.py
    items: list[QuestionnaireItem] = []

    def item_of(self, id: str) -> QuestionnaireItem | None:
        return next((item for item in self.items if item.id == id), None)

    @property
    def scores(self) -> list[Score]:
        scores: dict[str, Score] = {}
        for item in self.items:
            for name in item.subscales:
                key = score_key(name)
                scores.setdefault(key, Score(key, name, [], is_subscale=True)).items.append(item)
            if not item.subscales and (item.kind == "scale" or item.is_number):
                key = item.id.casefold()
                name = f"{item.text} (reversed)" if item.reversed else item.text
                scores[key] = Score(key, name, [item], is_subscale=False)
        return list(scores.values())


class Assignment(Part):
    """Who is assigned to an arm, and within which groups the arms are balanced."""

    in_classes: bool = False  # teachers can let the study invite their classes
    unit: Literal["person", "class"] = "person"
    strata: list[str] = []


class RatingRules(Part):
    """How invited raters rate the drafts."""

    rubric: str = ""  # for every draft; empty for each task's own
    drafts: Literal["all", "final", "tests"] = "all"  # a test is a text that is in no arm
    show_prompt: bool = True
    practice_drafts: int = 3
    double_percent: int = 25
    far_apart_percent: int = 25  # of the range of the rubric's total


class Exclusions(Part):
    attention_check: bool = True  # passed by `tie` within subjects, and by 2 between
    unfinished: bool = True
    # Of the participant's own time, once waiting for the model is taken off.
    min_minutes: float = 10


class Plan(Part):
    size: int = 60
    hypotheses: str = ""
    outcome: str = RATING  # the primary one: a key that a source in results/measures/ offers
    primary_outcome: list[str] = ["R1", "R2", "R3"]  # the ratings whose mean is RATING
    wave: str = ""  # the primary one's key; empty for the last that measures the outcome
    baseline: str = ""  # the key of the pre-test's wave, if there is one
    # Two arms' keys, with MINUS between. Empty for the first two of `reported_arms`.
    contrast: str = ""
    other_contrasts: list[str] = []
    exclusions: Exclusions = Exclusions()


class Design(Part):
    title: str
    layout: Layout = "within"
    arms: list[Arm] = [Arm(key=name, name=name, condition=name) for name in PAPER_ARMS]
    assignment: Assignment = Assignment()
    contact: str = ""  # the researcher whom participants can ask
    consent: str
    debrief: str
    adult_age: int = 18
    minors_allowed: bool = False  # if so, only with a guardian's recorded consent
    retention_days: int = 1825  # from closing
    even_wait: bool = True
    desk: list[str] = []  # the desk's features that are on, in every arm
    # The last step of help on a language note, which shows the changed words.
    show_fixes: bool = True
    completion_code: str = ""  # Prolific's; if empty, each participant gets one of their own
    background: list[Background]  # Q1 is the academic level, Q2 the English proficiency
    tasks: list[Task]
    unaided: UnaidedTask | None = None
    waves: list[Wave] = []  # with none, the study is done in one pass
    time_zone: str = "UTC"  # of the waves' dates
    reminders: bool = True  # whether participants can ask for an e-mail when a wave opens
    ratings: list[Rating]
    aspects: list[Aspect]
    questions: list[Question]
    questionnaires: list[OwnQuestionnaire] = []
    raters: RatingRules = RatingRules()
    plan: Plan = Plan()

    @property
    def tutors(self) -> list[Arm]:
        return [arm for arm in self.arms if arm.has_tutor]

    @property
    def controls(self) -> list[Arm]:
        return [arm for arm in self.arms if not arm.has_tutor]

    @property
    def has_paper_arms(self) -> bool:
        names = tuple(arm.name for arm in self.arms)
        return names == PAPER_ARMS and all(arm.is_bare for arm in self.arms)

    @property
    def reported_arms(self) -> list[str]:
        """The first two are the primary contrast, unless the plan names another."""
        tutors = reporting_order(arm.name for arm in self.tutors)
        return [*tutors, *(arm.name for arm in self.controls)]

    @property
    def all_desk_features(self) -> set[str]:
        return {*self.desk, *(feature for arm in self.tutors for feature in arm.desk)}

    @property
    def parts_with_a_rubric(self) -> list[Task | UnaidedTask | RatingRules]:
        return [*self.tasks, *([self.unaided] if self.unaided else []), self.raters]

    @property
    def rubric_keys(self) -> set[str]:
        return {part.rubric for part in self.parts_with_a_rubric} - {""}

    @property
    def raters_rubrics(self) -> dict[str, str]:
        """The key of the rubric that raters use, by task."""
        own = {task.key: task.rubric for task in self.tasks}
        own |= {"unaided": self.unaided.rubric} if self.unaided else {}
        return {task: self.raters.rubric or key for task, key in own.items()}

    def arm_named(self, name: str) -> Arm:
        return next(arm for arm in self.arms if arm.name == name)

    def questionnaire_of(self, key: str) -> OwnQuestionnaire | None:
        return next((each for each in self.questionnaires if each.key == key), None)

    def wave_of(self, key: str) -> Wave:
        return next(wave for wave in self.waves if wave.key == key)

    def tasks_in(self, wave: Wave) -> list[Task]:
        return [task for task in self.tasks if task.key in wave.tasks]

    def waves_with(self, task: Task) -> list[Wave]:
        return [wave for wave in self.waves if task.key in wave.tasks]

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.time_zone)

    def moment(self, local_time: str) -> datetime:
        return datetime.fromisoformat(local_time).replace(tzinfo=self.zone).astimezone(UTC)

    def desk_of(self, arm: Arm) -> list[str]:
        return list(dict.fromkeys([*self.desk, *arm.desk])) if arm.has_tutor else []

    @property
    def questionnaire(self) -> Questionnaire:
        questionnaire = Questionnaire({aspect.key: [] for aspect in self.aspects})
        for question in self.questions:
            if question.kind == "scored" and question.aspect:
                questionnaire.aspects[question.aspect].append(question.id)
                if question.sub_dimension:
                    parts = questionnaire.sub_dimensions.setdefault(question.aspect, {})
                    parts.setdefault(question.sub_dimension, []).append(question.id)
        return questionnaire
