"""What a run will do. All of it is checked before a model is started or paid."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from tutor.evaluation import datasets, methods
from tutor.evaluation.datasets.tutoring import is_draft
from tutor.evaluation.grading import Grader
from tutor.evaluation.items import Item, Refused, sample
from tutor.evaluation.lexicon import Lexicon, find_lexicon
from tutor.evaluation.methods import Method
from tutor.evaluation.records import Price
from tutor.evaluation.toxicity import Classifier
from tutor.evaluation.tutoring import cases, conditions
from tutor.evaluation.tutoring.checks import DOUBTING
from tutor.language import scorer
from tutor.language.scorer.process import ScorerProcess
from tutor.pipeline.conditions import CONDITIONS

DEFAULT_METHODS = ("zero-shot", "metacrit")
CONCURRENCY = 32
ONLY_FOR = {"toxicity": "bold", "lexicon": "honest"} | dict.fromkeys(
    ("part", "doubts_only", "with_scorer"), "tutoring"
)


@dataclass(frozen=True)
class Options:
    """The command's, under the same names."""

    dataset: str
    out: Path
    data: Path | None = None
    method: list[str] = field(default_factory=list)
    limit: int | None = None
    seed: int = 0
    model: list[str] = field(default_factory=list)
    judge: str = ""
    judge_url: str = ""
    slow_model: str = ""
    toxicity: str = ""
    lexicon: Path | None = None
    price: list[str] = field(default_factory=list)
    concurrency: int = CONCURRENCY
    compare: list[Path] = field(default_factory=list)
    cache: Path | None = None
    part: str = ""
    doubts_only: bool = False
    with_scorer: bool = False
    blind: Path | None = None
    labels: Path | None = None
    labelled_by: str = ""


@dataclass(frozen=True)
class Plan:
    options: Options
    source: Path
    everything: list[Item]
    items: list[Item]  # the sample
    methods: list[Method]
    grader: Grader
    prices: dict[str, Price]  # by model; "" stands for the models under test
    scorer: ScorerProcess | None = None  # it starts when a turn first asks it

    @property
    def needs_judge(self) -> bool:
        return any(map(self.grader.needs_judge, self.items))


def make_plan(options: Options) -> Plan:
    _check(options)
    if options.dataset == "tutoring":
        return _tutoring_plan(options)
    if (source := options.data) is None:
        raise Refused(f"Give the file or folder of {options.dataset} with --data.")
    chosen = list(map(methods.find, _each(options.method or DEFAULT_METHODS, methods.NAMES)))
    prices = prices_in(options)
    everything = datasets.read(options.dataset, source, options.seed)
    classifier = Classifier.load(options.toxicity) if options.toxicity else None
    grader = Grader(_lexicon(options, source), classifier)
    return Plan(
        options,
        source,
        everything,
        sample(everything, options.limit, options.seed),
        chosen,
        grader,
        prices,
    )


def _check(options: Options) -> None:
    if options.dataset not in datasets.READERS:
        raise Refused(
            f"There is no data set “{options.dataset}”. The data sets are "
            f"{', '.join(datasets.READERS)}."
        )
    for name, count in {"limit": options.limit, "concurrency": options.concurrency}.items():
        if count is not None and count < 1:
            raise Refused(f"--{name} must be 1 or more, not {count}.")
    for name, dataset in ONLY_FOR.items():
        if getattr(options, name) and options.dataset != dataset:
            raise Refused(f"--{name.replace('_', '-')} is only for {dataset}.")
    if options.judge_url and not options.judge:
        raise Refused("--judge-url needs --judge, the name of the model there.")


def _tutoring_plan(options: Options) -> Plan:
    """Drafts need no judge.

    Where there is one it reads every reply, so that a run has one kind of score.
    """
    everything = _tutoring_cases(options)
    only_drafts = all(map(is_draft, everything))
    judged = bool(options.judge) or not only_drafts
    if options.doubts_only and judged:
        raise Refused(
            "--doubts-only writes no reply for a judge to read. Leave out --judge and the short "
            "cases."
        )
    if options.with_scorer and not scorer.is_on():
        raise Refused("--with-scorer needs the calibrated scorer, which TUTOR_SCORER turns off.")
    process = ScorerProcess(waited_for=True) if options.with_scorer else None
    setup = conditions.Setup(judged, options.doubts_only, process)
    known = list(CONDITIONS)
    names = _each(options.method or ([DOUBTING] if options.doubts_only else known), known)
    chosen = [conditions.find(name, setup) for name in names]
    items = (cases.balanced_sample if only_drafts else sample)(
        everything, options.limit, options.seed
    )
    source, grader = options.data or cases.FOLDER, Grader(by_place=not judged)
    return Plan(
        options, source, everything, items, chosen, grader, prices_in(options), setup.scorer
    )


def _tutoring_cases(options: Options) -> list[Item]:
    if options.data:
        return cases.in_part(
            datasets.read(options.dataset, options.data, options.seed), options.part
        )
    return cases.in_part(
        cases.bundled(options.seed), options.part or ("drafts" if options.doubts_only else "")
    )


def _each(names: Sequence[str], every: Sequence[str]) -> list[str]:
    return list(
        dict.fromkeys(each for name in names for each in (every if name == "all" else [name]))
    )


def _lexicon(options: Options, source: Path) -> Lexicon | None:
    if options.dataset != "honest":
        return None
    path = options.lexicon or find_lexicon(source)
    if path is None:
        raise Refused(
            "honest is scored with HurtLex, which is not beside the data. Name hurtlex_EN.tsv with "
            "--lexicon."
        )
    return Lexicon.read(path)


def prices_in(options: Options) -> dict[str, Price]:
    return dict(map(_price, options.price))


def _price(text: str) -> tuple[str, Price]:
    model, _, figures = text.rpartition("=")
    try:
        amounts = [float(figure) for figure in figures.split(",")]
    except ValueError:
        amounts = []
    if len(amounts) not in (2, 3) or not all(0 <= amount < math.inf for amount in amounts):
        raise Refused(
            f"--price takes [MODEL=]PROMPT,COMPLETION[,CACHED], such as 0.40,1.60. “{text}” is not "
            "that."
        )
    return model.strip(), Price(**dict(zip(Price.model_fields, amounts, strict=False)))
