"""The model beside people's scores, on ELLIPSE: python -m tests.measures.raters TRAIN_CSV FOLDER
[model|scorer]

The model reads 30 essays, and keeps its work, so a second run is quick. The scorer is tried on five
of them with the tricks of tests/measures/gaming.py.
"""

import random
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd

from tests.measures import gaming
from tutor.language import agreement, scorer

TRAITS = ["cohesion", "syntax", "vocabulary", "phraseology", "grammar", "conventions"]
MOST_WORDS = 400  # the shorter half, since the embedded model is slow


def sample(essays):
    short = [row for row, text in enumerate(essays.full_text) if len(text.split()) <= MOST_WORDS]
    return random.Random(0).sample(short, 30)


def show(name, machine, human):
    found = agreement.score_agreement(list(machine), list(human))
    figures = ", ".join(f"{figure} {found[figure]['value']:.2f}" for figure in agreement.FIGURES)
    print(
        f"{name}: {figures}; scores "
        f"{dict(pd.Series(agreement.round_to(score, 0.5) for score in machine).value_counts())}"
    )


def by_model(essays, folder):
    essays.to_csv(folder / "sample.csv", index=False)
    options = ["--text-column", "full_text", "--rater", "model", "--out", folder / "model.csv"]
    subprocess.run(
        [sys.executable, "manage.py", "assess", folder / "sample.csv", *options], check=True
    )
    scored = pd.read_csv(folder / "model.csv").dropna(subset="score")
    show(f"model, {len(scored)} essays", scored.score, scored[TRAITS].mean(axis=1))


def tricks(texts):
    shipped, rng = scorer.load(scorer.SHIPPED_WITH_DETECTOR), random.Random(0)
    honest = np.array([shipped.score(text, gaming.TASK).score.value for text in texts])
    for trick in (*gaming.ADDITIONS, *gaming.SCRAMBLES):
        change = [
            shipped.score(trick(text, rng), gaming.TASK).score.value for text in texts
        ] - honest
        print(f"{trick.__name__}: mean change {change.mean():+.2f}, greatest {change.max():+.2f}")


if __name__ == "__main__":
    train, folder, wanted = (
        Path(sys.argv[1]),
        Path(sys.argv[2]),
        sys.argv[3:] or ["model", "scorer"],
    )
    everything = pd.read_csv(train)
    chosen = sample(everything)
    folder.mkdir(parents=True, exist_ok=True)
    if "model" in wanted:
        by_model(everything.iloc[chosen], folder)
    if "scorer" in wanted:
        tricks(everything.full_text[chosen[:5]])
