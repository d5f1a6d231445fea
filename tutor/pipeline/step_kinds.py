"""What the rest of the program knows of each step. A condition lists the ones that it runs."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import Any

from tutor.pipeline.turn import PRE_PHASE


@dataclass(frozen=True)
class Facts:
    """What a study's treatment check knows of a turn that has ended."""

    stage: str
    in_editor: bool  # the editor held a draft
    score_is_due: bool
    outputs: Mapping[str, Any]  # of the steps that ran. Only a `deciding` step's is kept

    def says(self, step: str, field: str) -> bool:
        return bool((self.outputs.get(step) or {}).get(field))


def _always(facts: Facts) -> bool:
    return True


def _never(facts: Facts) -> bool:
    return False


def _needs_reasoning(facts: Facts) -> bool:
    return facts.says("reasoning_check", "needs_reasoning")


@dataclass(frozen=True)
class StepKind:
    name: str
    title: str  # for a researcher
    waiting: str  # what the learner reads while it runs
    # Whether a turn had to run it. With no rule, only its failure counts as a missed step.
    due: Callable[[Facts], bool] = _never
    only_by_rule: bool = False  # a call that began when it was not due may fail unnoticed
    deciding: bool = False  # the treatment check reads its output
    # Patterns for the prompts that only it uses. With none given, the prompt with its name.
    prompts: tuple[str, ...] = ()
    # For an arm that switches steps off:
    needs: tuple[str, ...] = ()
    needs_one_of: tuple[str, ...] = ()
    part_of: str = ""  # the step that it goes off with
    always_on: str = ""  # why it cannot be switched off

    def uses(self, prompt: str) -> bool:
        return any(fnmatchcase(prompt, pattern) for pattern in self.prompts or [self.name])


STAGE = StepKind(
    "stage",
    "finding what the learner wants",
    "Reading your message",
    due=_always,
    always_on="It holds the check for danger.",
)
TOPIC = StepKind("topic", "finding the topic", "Finding your topic", due=_always)
EXTRACT = StepKind(
    "extract",
    "finding a draft inside a message",
    "Finding your writing",
    due=lambda facts: not facts.in_editor,
    only_by_rule=True,
)
AGGREGATE = StepKind("aggregate", "the brief for the reply", "Planning how to help", due=_always)
ASSESS = StepKind(
    "assess",
    "scoring the draft",
    "Scoring your draft",
    due=lambda facts: facts.score_is_due,
    prompts=("assess*", "language_profile", "numbered/comments", "numbered/*argument"),
)
VOCAB_FETCH = StepKind(
    "vocab_fetch",
    "word lessons",
    "Choosing useful words",
    due=lambda facts: facts.stage in PRE_PHASE,
    only_by_rule=True,
    deciding=True,
)
WORDNET = StepKind(
    "wordnet",
    "looking up a lesson’s words",
    "Looking in the dictionary",
    due=lambda facts: facts.stage in PRE_PHASE and facts.says("vocab_fetch", "words"),
    only_by_rule=True,
    deciding=True,
    part_of="vocab_fetch",
)
VOCAB_EXPLAIN = StepKind(
    "vocab_explain",
    "explaining a lesson’s words",
    "Making a word lesson",
    due=lambda facts: facts.stage in PRE_PHASE and bool(facts.outputs.get("wordnet")),
    only_by_rule=True,
    part_of="vocab_fetch",
)
PLAN = StepKind(
    "plan",
    "filling in the plan",
    "Looking for ideas for your plan",
    prompts=("plan", "plan/*"),
    always_on="It runs only where the desk has a plan, so leave that feature out.",
)
WEIGH_REPLY = StepKind(
    "weigh_reply",
    "weighing an objection to a note",
    "Thinking about your answer",
    prompts=("weigh_reply", "discussion/*"),
)
REASONING_CHECK = StepKind(
    "reasoning_check",
    "deciding whether to take the full path",
    "Looking for ideas to check",
    due=_always,
    deciding=True,
    part_of="brainstorm",
)
BRAINSTORM = StepKind(
    "brainstorm",
    "MetaCrit’s first answer",
    "Thinking of a first answer",
    due=_needs_reasoning,
    only_by_rule=True,
    prompts=("brainstorm", "*/brainstorm"),
    needs_one_of=("monitor", "control"),
)
_OF_DOUBTS = ("numbered/review", "doubts", "cautions")
MONITOR = StepKind(
    "monitor",
    "MetaCrit’s check of facts",
    "Checking the facts",
    due=_always,
    deciding=True,
    prompts=("*/monitor", *_OF_DOUBTS),
)
CONTROL = StepKind(
    "control",
    "MetaCrit’s critic of logic and bias",
    "Looking from another side",
    due=_needs_reasoning,
    only_by_rule=True,
    deciding=True,
    prompts=("*/control", *_OF_DOUBTS),
    needs=("brainstorm",),
)
SYNTHESIZE = StepKind(
    "synthesize",
    "MetaCrit’s conclusion",
    "Putting the ideas together",
    due=_needs_reasoning,
    only_by_rule=True,
    prompts=("*/synthesize", "sound", "small/sound", "small/doubt"),
    needs=("brainstorm",),
    needs_one_of=("monitor", "control"),
)
META_PROMPT = StepKind(
    "meta_prompt",
    "writing its own prompt",
    "Planning how to help",
    due=_always,
    prompts=("meta_prompt", "meanings"),
)
_NO_REPLY = "Without it the learner gets no answer. For a control, choose “No tutor”."
REPLY = StepKind(
    "reply",
    "the reply",
    "Writing the reply",
    due=_always,
    prompts=(
        *("reply", "duties/*", "exercise/*", "memory/*", "revision/*"),
        *("errors/found", "errors/late", "errors/none", "errors/unlisted"),
        *("small/advice", "small/best", "small/more", "small/openings"),
        *("small/praise", "small/thinnest"),
    ),
    always_on=_NO_REPLY,
)
ZERO_SHOT_REPLY = StepKind(
    "reply",
    "the reply",
    "Writing the reply",
    due=_always,
    prompts=("reply_zero_shot", "general"),
    always_on=_NO_REPLY,
)

# The steps of `understand`, of `prepare`, and of MetaCrit's critique.
UNDERSTANDING = (STAGE, TOPIC, EXTRACT)
PREPARING = (AGGREGATE, ASSESS, VOCAB_FETCH, WORDNET, VOCAB_EXPLAIN, PLAN, WEIGH_REPLY)
CRITIQUE = (REASONING_CHECK, BRAINSTORM, MONITOR, CONTROL, SYNTHESIZE)
