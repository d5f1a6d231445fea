"""All that a researcher decides about a study.

It is stored as JSON, so a new field needs a default.
"""

from typing import Literal

from pydantic import BaseModel, ConfigDict

from survey.analysis.questionnaire import Questionnaire

Layout = Literal["within", "between"]


class Part(BaseModel):
    model_config = ConfigDict(extra="forbid", str_strip_whitespace=True)


class Task(Part):
    key: str
    title: str
    rubric: str
    prompts: list[str]  # three parallel ones, so that each tutor starts blank
    lock_first_draft: bool = False  # written before the tutor opens
    min_messages: int = 1  # to each tutor, before going on


class UnaidedTask(Part):
    prompt: str
    rubric: str = "analytical"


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


class Exclusions(Part):
    attention_check: bool = True  # passed by `tie` within subjects, and by 2 between
    unfinished: bool = True
    # Of the participant's own time, once waiting for the model is taken off.
    min_minutes: float = 10


class Plan(Part):
    size: int = 60
    # The ratings whose mean the primary contrast compares.
    primary_outcome: list[str] = ["R1", "R2", "R3"]
    exclusions: Exclusions = Exclusions()


class Design(Part):
    title: str
    layout: Layout = "within"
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
    ratings: list[Rating]
    aspects: list[Aspect]
    questions: list[Question]
    plan: Plan = Plan()

    @property
    def questionnaire(self) -> Questionnaire:
        found = Questionnaire({aspect.key: [] for aspect in self.aspects})
        for question in self.questions:
            if question.kind == "scored" and question.aspect:
                found.aspects[question.aspect].append(question.id)
                if question.sub_dimension:
                    parts = found.sub_dimensions.setdefault(question.aspect, {})
                    parts.setdefault(question.sub_dimension, []).append(question.id)
        return found
