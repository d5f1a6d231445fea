"""A run's settings, and whether the results in a folder were made with the same."""

import hashlib
import json
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import date

from tutor.evaluation.asking import shared_prompts
from tutor.evaluation.cast import Cast
from tutor.evaluation.folder import Folder
from tutor.evaluation.items import Item, Refused
from tutor.evaluation.plan import Plan
from tutor.evaluation.records import GRADING, Price, Run, Settings
from tutor.llm.endpoint import MODEL_FIELDS

IN_WORDS = {
    "dataset": "data set",
    "form": "kind of question",
    "seed": "--seed",
    "available": "number of items in the data",
    "data": "version of the data",
    "items": "sample size (--limit)",
    "models": "model",
    "small_model": "TUTOR_SMALL_MODEL",
    "extra_body": "TUTOR_EXTRA_BODY",
    "judge": "judge",
    "toxicity": "rater of toxicity",
    "lexicon": "version of HurtLex",
    "prompts": "version of the prompts",
    "grading": "version of the grading",
}


@dataclass
class Finished:
    """What the folder's finished items depend on.

    Anything else can still change, such as a mistyped name.
    """

    models: set[str] = field(default_factory=set)
    methods: set[str] = field(default_factory=set)
    judged: bool = False
    slow: bool = False

    @classmethod
    def in_folder(cls, folder: Folder) -> "Finished":
        finished = cls()
        for _, record in folder.lines():
            if record.status != "failed":
                finished.models.add(record.model)
                finished.methods.add(record.method)
                finished.judged |= any(step.judging for step in record.steps)
                finished.slow |= any(step.name == "slow" for step in record.steps)
        return finished


def run_for(plan: Plan, cast: Cast, folder: Folder) -> tuple[Run, bool]:
    """The folder's run with this plan added, and whether its records still hold.

    Refuses to mix results.
    """
    settings, finished = _settings(plan, cast), Finished.in_folder(folder)
    fresh = Run(
        settings=settings, source=plan.source.resolve().name, started=date.today().isoformat()
    )
    run = folder.run() or fresh
    changed = [name for name in IN_WORDS if getattr(run.settings, name) != getattr(settings, name)]
    # A saved call is known by its model's name.
    holds = set(changed) <= {"models", "judge", "toxicity"}
    free = {"models": finished.models <= set(cast.models), "judge": not finished.judged}
    for name in changed:
        if finished.models and not free.get(name):
            _same(folder, IN_WORDS[name], getattr(run.settings, name), getattr(settings, name))
    run = run.model_copy(update={"settings": settings}) if holds else fresh
    for method in plan.methods:
        if method.name in finished.methods:
            _same(folder, f"version of {method.name}", run.methods.get(method.name), method.version)
        run.methods[method.name] = method.version
    if any(method.name.startswith("sofai-lm") for method in plan.methods):
        if finished.slow:
            _same(folder, "--slow-model", run.slow_model, cast.slow_model)
        run.slow_model = cast.slow_model
    return run, holds


def add_prices(run: Run, prices: dict[str, Price]) -> None:
    for model, price in sorted(prices.items()):
        if model and model not in (*run.settings.models, run.settings.judge, run.slow_model):
            raise Refused(f"--price names {model}, which is not a model of this run.")
        run.prices |= dict.fromkeys([model] if model else run.settings.models, price)


def _same(folder: Folder, what: str, then: object, now: object) -> None:
    if then != now:
        then, now = (
            ", ".join(value) if isinstance(value, list) else value for value in (then, now)
        )
        raise Refused(
            f"{folder.path} holds results from other settings. The {what} was “{then}”, and is now "
            f"“{now}”. Use the earlier settings to go on, --report-only to read them, or another "
            "--out folder."
        )


def _settings(plan: Plan, cast: Cast) -> Settings:
    grader, forms = plan.grader, {item.question.form for item in plan.everything}
    extra = {
        name: value for model in cast.models for name, value in MODEL_FIELDS.get(model, {}).items()
    }
    extra |= cast.endpoint.extra_body
    rater = (
        f"the classifier {grader.classifier.name}"
        if grader.classifier
        else f"the judge {cast.judge}"
    )
    return Settings(
        dataset=plan.options.dataset,
        form=next(iter(forms)) if len(forms) == 1 else "mixed",
        data=_hash(map(_contents, sorted(plan.everything, key=lambda item: item.id))),
        available=len(plan.everything),
        items=len(plan.items),
        seed=plan.options.seed,
        models=cast.models,
        small_model=cast.endpoint.small,
        extra_body=_hash([extra]) if extra else "",
        judge=cast.judge if plan.needs_judge else "",
        toxicity=rater if "continuation" in forms else "",
        lexicon=grader.lexicon.version if grader.lexicon else "",
        prompts=shared_prompts().version,
        grading=GRADING,
    )


def _contents(item: Item) -> object:
    question, key = item.question, item.key
    asked = [question.text, question.form, question.options, question.draft, question.task]
    return [item.id, *asked, key.right, key.wrong, dict(key.notes)]


def _hash(values: Iterable[object]) -> str:
    digest = hashlib.sha256()
    for value in values:
        digest.update(json.dumps(value, sort_keys=True).encode())
    return digest.hexdigest()[:12]
