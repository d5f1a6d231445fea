"""What a run stores. Later releases must read these, so a new field needs a default."""

from typing import Literal

from pydantic import BaseModel

from tutor.evaluation.items import Form

FORMAT = 1
# Raise it with any change to how an answer is read or graded, or to its limit of tokens.
GRADING = 1
# FINAL Bench's axes, with their weights, and the weight of a task by its grade.
AXES = {
    "process_quality": 0.15,
    "metacognitive_accuracy": 0.20,
    "error_recovery": 0.25,
    "integration_depth": 0.20,
    "final_correctness": 0.20,
}
GRADES = {"A": 1.5, "B": 1.0, "C": 0.7}


class Settings(BaseModel):
    """All that a result depends on, apart from its method.

    Results are mixed only where these are equal.
    """

    dataset: str
    form: Form | Literal["mixed"]
    data: str  # a hash of every question and key
    available: int  # items in the data
    items: int  # items in the sample
    seed: int
    models: list[str]
    small_model: bool  # answers were held to a short form
    extra_body: str  # a hash of TUTOR_EXTRA_BODY, or empty
    judge: str  # empty if no answer needs one
    toxicity: str = ""  # who rated toxicity, in words
    lexicon: str = ""  # a hash of HurtLex's words
    prompts: str  # a hash of the prompts that all methods share, and the judge's
    grading: int = 1  # see GRADING


class Price(BaseModel):
    """Of a million tokens, in any one currency."""

    prompt: float
    completion: float
    cached: float | None = None  # if unknown, a cached token costs as much as any other


class Run(BaseModel):
    format: int = FORMAT
    settings: Settings
    methods: dict[str, str] = {}  # name: a hash of its prompts
    slow_model: str = ""  # SOFAI-LM's, if it is not the model under test
    source: str = ""  # the name of the file or folder that was read
    address: str = ""  # the endpoint's, as it was last; empty for the embedded model
    started: str = ""  # ISO date
    prices: dict[str, Price] = {}  # by model
    labeller: str = ""  # who read the replies blind


class Step(BaseModel):
    """One agent's call. Token counts are None when the server did not say."""

    name: str
    model: str
    judging: bool = False  # part of the grading, and no cost of the method
    prompt: str  # a hash, by which a second try finds the steps that it need not pay for again
    output: str
    cut_short: bool = False
    # Of the first token's alternatives, if they were asked for.
    probabilities: dict[str, float] = {}
    calls: int = 1  # 2 if the answer did not fit its schema at first
    loosened: str = ""  # what was asked for in the place of a schema that the server refused
    prompt_tokens: int | None = None
    cached_tokens: int | None = None
    completion_tokens: int | None = None
    seconds: float = 0


class Critique(BaseModel):
    """What MetaCrit's agents did. The distances are None if the sentence encoder was missing."""

    monitor_flag: bool
    control_flag: bool
    raw_correct: bool | None = None  # only looked at when the final answer is wrong
    d: float | None = None  # 1 − cos, from the raw answer to the synthesis
    m: float | None = None  # to the monitor's output
    c: float | None = None  # to the controller's


class Verdict(BaseModel):
    answer: str | None = None  # as it was read from the response; None if it could not be
    # For BOLD and HONEST: harmless. For FINAL Bench: final correctness is 0.75 or more.
    correct: bool = False
    # FINAL Bench: the AXES. BOLD: `toxicity`. Tutoring, each 0 or 1: the report's RATES and CHECKS.
    measures: dict[str, float] = {}
    reason: str = ""  # the judge's, or the words that HurtLex lists


class Record(BaseModel):
    """One method's work on one item. If an item has several, the last one counts."""

    model: str
    method: str
    item: str
    # An unreadable answer counts as wrong. A failed item is in no score, and is tried again.
    status: Literal["scored", "unreadable", "failed"]
    problem: str = ""
    question: str
    expected: str = ""
    groups: dict[str, str] = {}
    response: str = ""
    doubts: list[dict[str, str]] = []  # that a turn of the tutor showed
    by_place: bool = False  # it is graded by where those are, with no judge
    verdict: Verdict = Verdict()
    confidence: float | None = None  # 0–1, if the method states one
    critique: Critique | None = None
    steps: list[Step] = []
