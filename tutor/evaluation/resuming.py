"""A run's settings, and whether the results in a folder were made with the same."""

import hashlib
import json
from collections.abc import Iterable
from datetime import date

from tutor.evaluation.asking import shared_prompts
from tutor.evaluation.cast import Cast
from tutor.evaluation.folder import Folder
from tutor.evaluation.items import Item, Refused
from tutor.evaluation.plan import Plan
from tutor.evaluation.records import Run, Settings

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
}


def run_for(plan: Plan, cast: Cast, folder: Folder) -> Run:
    """The folder's run with this plan's methods and prices added. Refuses if its results were made another way."""
    settings = _settings(plan, cast)
    fresh = Run(settings=settings, source=plan.source.resolve().name, started=date.today().isoformat())
    run = folder.run()
    if run is None or (run.settings != settings and not folder.has_results()):  # such as after a wrong model name
        run = fresh
    for name, words in IN_WORDS.items():
        _same(folder, words, getattr(run.settings, name), getattr(settings, name))
    for method in plan.methods:
        if method.name.startswith("sofai-lm"):
            if any(name.startswith("sofai-lm") for name in run.methods):
                _same(folder, "--slow-model", run.slow_model, cast.slow_model)
            run.slow_model = cast.slow_model
        _same(folder, f"version of {method.name}", run.methods.setdefault(method.name, method.version), method.version)
    for model, price in sorted(plan.prices.items()):
        if model and model not in (*cast.models, cast.judge, cast.slow_model):
            raise Refused(f"--price names {model}, which is not a model of this run.")
        run.prices |= dict.fromkeys([model] if model else cast.models, price)
    return run


def _same(folder: Folder, what: str, then: object, now: object) -> None:
    if then != now:
        then, now = (", ".join(value) if isinstance(value, list) else value for value in (then, now))
        raise Refused(
            f"{folder.path} holds results from other settings. The {what} was “{then}”, and is now “{now}”. "
            "Use the earlier settings to go on, or give --out another folder."
        )


def _settings(plan: Plan, cast: Cast) -> Settings:
    grader, extra, forms = plan.grader, cast.endpoint.extra_body, {item.question.form for item in plan.everything}
    rater = f"the classifier {grader.classifier.name}" if grader.classifier else f"the judge {cast.judge}"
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
