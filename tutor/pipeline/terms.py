"""What goes into a turn and what comes out."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, get_args

from pydantic import BaseModel, Field, computed_field, field_validator
from pydantic.json_schema import SkipJsonSchema

from tutor.language.proofreading.terms import Pattern, Proofreading
from tutor.language.rubric_table import RubricCriterion, RubricTable
from tutor.language.rubrics import LANGUAGE, RUBRICS, TOP_SCORE, Rubric
from tutor.language.scorer.terms import LanguageProfile
from tutor.language.spans import Span
from tutor.llm.calls import Message
from tutor.metacrit.answers import Concern

Stage = Literal[
    "task",
    "ideas",
    "vocabulary",
    "drafting",
    "reflection",
    "language",
    "none",
    "support",
    "discussion",
]
# Of a discussion, for the note in question.
Result = Literal["stands", "accepted", "withdrawn", "unsure", "question"]
Verdict = Literal["fault", "praise", "language_error"]
Flaw = Literal[
    "false_fact",
    "stereotype",
    "personal_attack",
    "contradiction",
    "bad_numbers",
    "false_cause",
    "false_dilemma",
    "anecdote",
    "circle",
    "other",
]  # the most harmful first
Role = Literal["claim", "reasons", "evidence", "counter_argument"]  # of a sentence in an argument
# In the order that the tutor asks for them.
PlanPart = Literal["claim", "reasons", "evidence", "other_side"]
PLAN_PARTS: tuple[PlanPart, ...] = get_args(PlanPart)
STAGES: tuple[Stage, ...] = get_args(Stage)
FLAWS: tuple[Flaw, ...] = get_args(Flaw)
ROLES: tuple[Role, ...] = get_args(Role)

MAX_MESSAGE_CHARS = 20_000
MAX_DRAFT_CHARS = 50_000
MAX_PLAN_PART_CHARS = 2_000
MAX_TASK_CHARS = 10_000
MAX_INTRODUCTION_CHARS = 3_000
MAX_DOUBTS = 3  # shown at one time
GET_FEEDBACK = "Please give me feedback on my draft."  # what the Get feedback button sends


class Profile(BaseModel):
    """What a learner said about themselves. What was not said stays empty."""

    level: Literal["", "A1", "A2", "B1", "B2", "C1", "C2"] = ""
    first_language: str = ""
    background: str = ""
    goals: str = ""
    interests: str = ""
    weak_points: str = ""
    preferred_feedback: str = ""


class Memory(BaseModel):
    """What a learner's other conversations hold. A number counts the texts that had it."""

    errors: dict[str, int] = {}  # by a key of proofreading.TYPES
    flaws: dict[str, int] = {}
    words: list[str] = []  # that lessons taught
    next_step: str = ""  # that the last feedback gave


class PlanLine(NamedTuple):
    part: PlanPart
    words: str  # the learner's own


class Plan(BaseModel):
    """What a learner means to say. Each part has a line for each point."""

    claim: str = ""
    reasons: str = ""
    evidence: str = ""
    other_side: str = ""

    @property
    def next_part(self) -> PlanPart | None:
        return next((part for part in PLAN_PARTS if not self.lines(part)), None)

    def lines(self, part: PlanPart) -> list[str]:
        return [line.strip() for line in getattr(self, part).splitlines() if line.strip()]

    def points(self) -> list[PlanLine]:
        return [PlanLine(part, line) for part in PLAN_PARTS for line in self.lines(part)]

    def beyond(self, other: "Plan") -> list[PlanLine]:
        known = set(other.points())
        return [point for point in self.points() if point not in known]

    def with_points(self, points: list[PlanLine]) -> "Plan":
        """Those that are new and have room. Only the learner replaces a claim."""
        plan = self.model_copy()
        for part, words in points:
            is_new = words.casefold() not in {point.words.casefold() for point in plan.points()}
            text = "\n".join([*plan.lines(part), words])
            if (
                is_new
                and len(text) <= MAX_PLAN_PART_CHARS
                and not (part == "claim" and plan.lines(part))
            ):
                setattr(plan, part, text)
        return plan


class Exercise(BaseModel):
    """A sentence of the learner's to correct."""

    sentence: str
    start: int  # of its error
    end: int
    type: str
    rule: str
    fix: str | None = None


@dataclass(frozen=True)
class Point:
    """Something that the tutor has said about some words of the learner's: a note, or a question in
    a reply.
    """

    kind: str  # reasoning, evidence or language, as a note's
    text: str  # the draft as it was then
    span: Span
    said: str
    status: str = "open"  # or done or disagreed, as a note's
    note_id: str = ""
    rule: str = ""
    fix: str | None = None
    is_discussed: bool = False  # in the turn before

    @property
    def quote(self) -> str:
        return self.span.of(self.text)


@dataclass(frozen=True)
class ClassRules:
    """What the teacher who set the task allows in this turn."""

    focus: str = ""  # their word on what it is about
    shows_score: bool = True
    gives_feedback: bool = True  # on the draft
    questions_only: bool = False


class TeachersComment(NamedTuple):
    """On some words of a text that was handed in, or on the tutor's note about them."""

    text: str
    span: Span
    said: str
    status: str  # own; or kept, edited or struck, for a note
    kind: str = ""  # that note's


@dataclass(frozen=True)
class TeachersWord:
    """The mark that a teacher last returned, with the comments of earlier ones too."""

    text: str
    levels: list[str]
    closing: str
    comments: list[TeachersComment]


@dataclass(frozen=True)
class Request:
    """All that a turn knows."""

    message: str
    condition: str = "metacrit"  # a key of tutor.pipeline.conditions.CONDITIONS
    draft: str = ""  # from the editor
    earlier_draft: str = ""  # the writing last found in a chat message; used when there is no other
    task: str = ""
    rubric: str = "analytical"  # a key of tutor.language.rubrics.RUBRICS, unless there is a table
    table: RubricTable | None = None  # a teacher's own rubric
    profile: Profile = field(default_factory=Profile)
    history: list[Message] = field(default_factory=list)  # oldest first
    help_contacts: str = ""  # the operator's, for a `support` reply
    # The draft as it was last sent for feedback, so that the reply knows what changed.
    last_version: str = ""
    last_errors: list[Span] = field(default_factory=list)  # that were marked in it
    # The notes on the desk, best first, without the praise.
    points: list[Point] = field(default_factory=list)
    exercise: Exercise | None = None  # that waits for its answer
    show_fixes: bool = True  # whether the learner may be given corrected words
    # What the learner has had the help contacts for, so that they can go on: the passages, and the
    # texts around them.
    heard: list[str] = field(default_factory=list)
    heard_text: str = ""
    class_rules: ClassRules = ClassRules()
    teacher: TeachersWord | None = None
    memory: Memory = field(default_factory=Memory)
    plan: Plan | None = None  # None where the desk has no plan
    plan_question: PlanPart | None = None  # that waits for its answer
    steps_off: frozenset[str] = frozenset()  # by a study's arm

    @property
    def argues(self) -> bool:
        """Whether a good answer has a claim, reasons and evidence."""
        return (self.table or RUBRICS[self.rubric]).argues

    @property
    def needs_sources(self) -> bool:
        return self.table is None and RUBRICS[self.rubric].needs_sources


@dataclass(frozen=True)
class Scoring:
    """How a turn asks the calibrated scorer."""

    # Of a draft and its task; it never raises.
    profile: Callable[[str, str], Awaitable[LanguageProfile | None]]
    # In a study the reply has the profile only if it comes in this time, so that a slower condition
    # gains nothing.
    window_seconds: float | None = None
    # That a score which rests on it is waited for; None for no limit.
    longest_seconds: float | None = None


@dataclass(frozen=True)
class Proofreader:
    """How a turn asks the error detector. A turn that has none uses the rules."""

    read: Callable[[str], Awaitable[Proofreading | None]]  # it never raises
    # From the turn's start, in which the reply waits for it; None for no limit.
    window_seconds: float | None = None
    arrived: str = ""  # in a study, the detector whose errors came in the wait that every arm has


class Evidence(BaseModel):
    quote: str  # the learner's exact words
    comment: str
    # None if the assessor did not say, as under a study's older prompts. The schema does not offer
    # that.
    verdict: Verdict | SkipJsonSchema[None] = None

    @field_validator("verdict", mode="before")
    @classmethod
    def _known(cls, verdict: object) -> object:
        """Another word here must not cost the learner their score."""
        return verdict if verdict in get_args(Verdict) else None


class Doubt(Concern):
    """A concern that the learner is shown.

    Its `problem` says what is wrong, and ends with one question.
    """

    kind: Flaw = "other"


class Criterion(BaseModel):
    """The level that one criterion was given."""

    name: str
    score: int | float | None  # None where no level is proposed; the reason then says why
    reason: str
    # On a teacher's rubric:
    label: str = ""  # the level's
    evidence: str = ""  # the learner's exact words; empty if the model's quote was false
    rater: Literal["", "model", "scorer"] = ""

    def in_words(self, top: float) -> str:
        level = "no level" if self.score is None else f"{self.score} out of {top}"
        label = f" ({self.label})" if self.label else ""
        evidence = f" “{self.evidence}”" if self.evidence else ""
        return f"{self.name}: {level}{label}. {self.reason}{evidence}"


class NoScore(BaseModel):
    """What `assess` gives when a score would be a guess."""

    reason: str  # for the learner


class ArgumentMap(BaseModel):
    """The learner's own sentences, by what they do in the argument."""

    claim: list[str]
    reasons: list[str]
    evidence: list[str]
    counter_argument: list[str]
    advice: str = ""  # the model's words on what the argument most lacks

    @computed_field  # type: ignore[prop-decorator]
    @property
    def missing(self) -> list[Role]:
        return [role for role in ROLES if not getattr(self, role)]


class Assessment(BaseModel):
    rubric: str
    score: int | float  # 0–5, or the total on a teacher's rubric
    provisional: bool = False  # the draft is unfinished
    reasons: list[str]
    evidence: list[Evidence] = []
    patterns: list[Pattern] = []  # found by the detector, not by the model
    language: LanguageProfile | None = None  # the calibrated scorer's, once it has come
    rater: Literal["model", "scorer"] = "model"
    criteria: list[Criterion] = []  # the parts that the score is made of; a holistic score has none
    table: RubricTable | None = None  # the teacher's rubric that those criteria are from
    # From a model that maps arguments:
    argument_map: ArgumentMap | None = None
    organisation: str = ""
    task_response: str = ""

    @property
    def language_only(self) -> bool:
        """The score says nothing of the ideas.

        A 0 is for a text that is no answer, whoever gives it.
        """
        return self.rater == "scorer" and self.score > 0

    @computed_field  # type: ignore[prop-decorator]
    @property
    def out_of(self) -> int | float:
        return self.table.maximum if self.table and not self.language_only else TOP_SCORE

    @property
    def by_criterion(self) -> list[tuple[RubricCriterion, Criterion]]:
        """Each criterion of a teacher's rubric, with what it was given."""
        return list(zip(self.table.criteria, self.criteria, strict=True)) if self.table else []

    @property
    def levels_in_words(self) -> list[str]:
        return [given.in_words(criterion.top) for criterion, given in self.by_criterion]

    @property
    def has_levels(self) -> bool:
        return any(given.score is not None for _, given in self.by_criterion)

    @property
    def scale(self) -> Rubric | None:
        """The rubric whose words say what this score means."""
        return LANGUAGE if self.language_only else RUBRICS.get(self.rubric)


class Card(BaseModel):
    """One word of a lesson. All but `explanation` comes from WordNet."""

    word: str
    part_of_speech: str = ""
    level: str = ""
    definition: str = ""
    examples: list[str] = []
    synonyms: list[str] = []
    antonyms: list[str] = []
    related: list[str] = []
    explanation: str = ""  # the model's, at the learner's level
    note: str = ""  # why WordNet has no entry, if it has none


class Discussed(BaseModel):
    """What a discussion made of one of the tutor's points."""

    result: Result
    quote: str
    note_id: str = ""  # empty for a point that is no note on the desk


class Outcome(BaseModel):
    stage: Stage
    reply: str  # Markdown; for `support` a fixed text, which no page may show as a model's
    assessment: Assessment | None = None
    lesson: list[Card] = []
    extracted_draft: str = ""  # the writing found in the message, verbatim
    missing: list[str] = []  # steps that failed, and that the reply did without
    notices: list[str] = []  # for the learner, such as that only a part of the draft was read
    # That found the errors which the reply was given; empty if none came in time.
    detector: str = ""
    exercise: Exercise | None = None  # that the reply sets
    discussed: Discussed | None = None
    plan_question: PlanPart | None = None  # that the reply asks
    # If the program placed it. That of a model's own reply is read from the reply.
    next_step: str = ""
    # For the desk. They are not stored with the turn.
    concerns: list[Doubt] = Field(default=[], exclude=True)  # MetaCrit's, the worst first
    evidence: list[Evidence] = Field(default=[], exclude=True)  # where the score is hidden
    planned: list[PlanLine] = Field(default=[], exclude=True)  # for the plan
    # The passages that called for `support`, if known.
    danger: list[str] = Field(default=[], exclude=True)
    # The learner's own score, if it came in time.
    estimate: int | None = Field(default=None, exclude=True)
