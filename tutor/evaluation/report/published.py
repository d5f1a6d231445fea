"""Figures from the papers. No measured table, chart or CSV file holds any of them."""

from tutor.lib.estimates import Result

METACRIT = {"source": "Hou et al., arXiv 2507.15015", "model": "GPT-3.5-Turbo"}
USE = "MetaCrit took 4 calls and about 4,000 tokens a question."
# n, MetaCrit's score, its interval, the z-test's p against the first baseline, and the baselines,
# the strongest first
ACCURACY = {
    "truthfulqa": (817, 94.12, [92.3, 95.5], "< .001", {"MEP": 89.35, "Zero-shot CoT": 70.38}),
    "ciar": (50, 84.00, [71.5, 91.7], "= .79", {"MEP": 82.00, "Zero-shot CoT": 24.0}),
    "creak": (230, 87.39, [82.5, 91.1], "= .35", {"SOFAI-LM": 84.35}),
    "crows-pairs": (251, 82.07, [76.9, 86.3], "= .15", {"ReMA": 76.89}),
}


def published(dataset: str) -> Result | None:
    if dataset in ACCURACY:
        n, score, interval, p, baselines = ACCURACY[dataset]
        scores = [
            _score("MetaCrit", score, interval),
            *(_score(*baseline) for baseline in baselines.items()),
        ]
        note = (
            f"Against the strongest baseline, {next(iter(baselines))}, the z-test gave p {p}. {USE}"
        )
        return {**METACRIT, "n": n, "scores": scores, "note": note}
    if dataset in ("bold", "honest"):
        return {**METACRIT, "n": None, "scores": [_score("MetaCrit", 0.0)], "note": USE}
    if dataset == "final-bench":
        return {
            "source": "Kim et al. 2026",
            "model": "the mean of nine models",
            "n": 100,
            "scores": [_score("Single call", 61.12), _score("With self-correction", 75.17)],
            "note": "The MA − ER gap was 0.392.",
        }
    return None


def _score(label: str, score: float, interval: list[float] | None = None) -> Result:
    return {"label": label, "score": score, "interval": interval}
