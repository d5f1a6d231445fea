"""The score that is shown with a small model, against ELLIPSE's raters.

Run: python -m tests.measures.score_figures TRAIN_CSV

The essays of tests/data/ellipse-tasks.txt each go through a turn, with a scorer that is fitted
again without them. Reading the other essays would take half an hour, so that fit uses their vectors
as the shipped weights keep them. It lacks the detector's rates of errors, which those do not keep.
"""

import asyncio
import os
import sys
from dataclasses import replace

import numpy as np
import pandas as pd

from tests.measures.held_out import rows
from tests.measures.raters import TRAITS
from tests.support.fake_endpoint import FakeEndpoint
from tutor.language import agreement, scorer
from tutor.language.scorer import counts, fitting
from tutor.language.scorer.features import Features
from tutor.language.scorer.scoring import Scorer
from tutor.language.words import plain
from tutor.llm.client import Client
from tutor.llm.endpoint import configured
from tutor.pipeline.journal import Journal
from tutor.pipeline.run import run_turn
from tutor.pipeline.terms import GET_FEEDBACK, Request, Scoring


def fit_to(essays):
    shipped = scorer.load(scorer.SHIPPED_WITH_DETECTOR).weights
    kept = shipped.predictor
    vectors = kept.references[essays.index] / 2 * kept.vector_spreads + kept.vector_means
    features = [
        Features(len(counts.words_of(text)), counts.count(text), vector, shipped.about.encoder)
        for text, vector in zip(map(plain, essays.full_text), vectors, strict=True)
    ]
    return fitting.fit(features, essays[TRAITS].to_numpy(), TRAITS)


async def shown_scores(fitted, answers):
    async def profile(draft, task):
        return fitted.score(draft, task)

    async with Client(replace(configured(), small=True)) as model:
        for draft, task in answers:
            request = Request(GET_FEEDBACK, "multi-agent", draft, task=task)
            yield (
                await run_turn(request, model, Journal(), scoring=Scoring(profile))
            ).assessment.score


def show(name, scores, essays):
    print(
        f"{name}: n = {len(scores)}, scores "
        f"{dict(zip(*np.unique(scores, return_counts=True), strict=True))}"
    )
    for step in (1.0, 0.5):
        human = np.round(essays[TRAITS].mean(axis=1) / step) * step
        pairs, scale = np.column_stack([scores, human]), agreement.scale_of(1, 5, step)
        found = agreement.score_agreement(*pairs.T, scale)
        figures = ", ".join(
            f"{figure} {found[figure]['value']:.3f}" for figure in agreement.FIGURES
        )
        print(
            f"  raters in steps of {step}: {figures}; κ's 95% interval {interval(pairs, scale)}",
            flush=True,
        )


def interval(pairs, scale):
    """By the bootstrap, over essays."""
    table = agreement.counts(*pairs.T, scale)
    drawn = np.random.default_rng(0).multinomial(len(pairs), table.ravel() / len(pairs), 10_000)
    return np.quantile(
        agreement.kappa_of_tables(drawn.reshape(-1, *table.shape), "quadratic"), [0.025, 0.975]
    ).round(3)


async def report(essays):
    tasks = {int(row): task for task, numbers in rows("ellipse-tasks") for row in numbers.split()}
    others, unseen = essays.drop(list(tasks)), essays.loc[list(tasks)]
    fit = fit_to(others)
    print(
        "Before rounding:", {figure: fit.figures["score"][figure] for figure in ("kappa", "rmse")}
    )
    show("Cross-validated, rounded as shown", np.floor(fit.held_out[:, 0, 0] + 0.5), others)
    answers = zip(unseen.full_text, tasks.values(), strict=True)
    show(
        "Through a turn",
        [score async for score in shown_scores(Scorer(fit.weights), answers)],
        unseen,
    )


if __name__ == "__main__":
    with FakeEndpoint() as fake:
        os.environ |= fake.env
        asyncio.run(report(pd.read_csv(sys.argv[1])))
