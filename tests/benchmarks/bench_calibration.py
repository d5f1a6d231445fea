"""In simulated studies with no true difference, do tests reject in 5% and 95% intervals cover in
95%?
"""

import os
from collections import defaultdict

import numpy as np
from scipy import stats

from survey.analysis import drafts, preference, ratings
from survey.analysis.questionnaire import PAPER, Questionnaire
from survey.analysis.simulation import simulate_answers, simulate_ratings, simulate_scores

STUDIES = int(os.environ.get("STUDIES", "1000"))
PEOPLE = int(os.environ.get("PEOPLE", "40"))
ASPECTS = Questionnaire(PAPER.aspects)
ONE = Questionnaire({"critical_thinking": PAPER.aspects["critical_thinking"]})
KAPPAS = ["kappa_between_tasks", "kappa_between_participants", "fleiss_kappa", "krippendorff_alpha"]


class Tally:
    def __init__(self):
        self.rejected, self.covered = defaultdict(list), defaultdict(list)

    def test(self, name, *p_values):
        self.rejected[name].append(any(p is not None and p < 0.05 for p in p_values))

    def interval(self, name, interval, truth):
        self.covered[name].append(interval is not None and interval[0] <= truth <= interval[1])

    def check(self):
        """Allows two points either way, and what chance adds in this many studies."""
        slack = 2 + stats.norm.ppf(0.995) * 100 * np.sqrt(0.05 * 0.95 / STUDIES)
        off = []
        for verb, found, target in (("rejects", self.rejected, 5), ("covers", self.covered, 95)):
            for name, outcomes in found.items():
                print(f"\n{name} {verb} in {100 * np.mean(outcomes):.1f}%", end="")
                off += [name] if abs(100 * np.mean(outcomes) - target) > slack else []
        assert not off


def true_kappas(consensus, questionnaire):
    """From 40,000 people, in parts, since all their pairs at once would take long."""
    parts = [
        preference.analyze(
            simulate_answers(1000, seed=10**6 + part, consensus=consensus),
            questionnaire,
            tests=False,
        )
        for part in range(40)
    ]
    return {
        (key, name): np.mean([part["aspects"][key][name]["value"] for part in parts])
        for key in questionnaire.aspects
        for name in KAPPAS
    }


def test_comparison_questions():
    tally, truth = Tally(), true_kappas(0, ONE)
    for seed in range(STUDIES):
        aspects = preference.analyze(simulate_answers(PEOPLE, seed=seed), ASPECTS, seed=seed)[
            "aspects"
        ]
        aspect = aspects["critical_thinking"]
        tally.test("Friedman", aspect["friedman"]["p"])
        tally.test("Wilcoxon", aspect["pairwise"][0]["p"])
        tally.test(
            "Any of 4 Friedman, after Holm",
            *(one["friedman"]["p_holm"] for one in aspects.values()),
        )
        tally.test(
            "Any of 12 Wilcoxon, after Holm",
            *(p["p_holm"] for a in aspects.values() for p in a["pairwise"]),
        )
        tally.interval("Preference", aspect["preference_interval"]["metacrit"], 100 / 3)
        tally.interval(
            "Preference in a question",
            aspect["questions"]["Q3"]["preference_interval"]["metacrit"],
            100 / 3,
        )
        for name in KAPPAS:
            tally.interval(name, aspect[name]["interval"], truth["critical_thinking", name])
    print(f"\n{truth}")
    tally.check()


def test_agreement_when_each_question_favours_a_tutor():
    tally, truth = Tally(), true_kappas(1, ONE)
    for seed in range(STUDIES):
        found = preference.analyze(
            simulate_answers(PEOPLE, seed=seed, consensus=1), ONE, tests=False, seed=seed
        )
        for key, name in truth:
            tally.interval(name, found["aspects"][key][name]["interval"], truth[key, name])
    print(f"\n{truth}")
    tally.check()


def test_ratings():
    tally, questions = Tally(), ONE.aspects["critical_thinking"]
    large = ratings.analyze_ratings(
        simulate_ratings(20_000, "between", seed=10**6, questions=questions), ONE
    )
    alpha = large["aspects"]["critical_thinking"]["cronbach_alpha"]["value"]
    for seed in range(STUDIES):
        for layout in ("within", "between"):
            contrast = ratings.primary_contrast(simulate_ratings(PEOPLE, layout, seed=seed))
            tally.test(f"Primary contrast, {layout}", contrast["test"]["p"])
            tally.interval(f"Primary contrast, {layout}", contrast["interval"], 0)
        table = simulate_ratings(PEOPLE, "between", seed=seed, questions=questions)
        aspect = ratings.analyze_ratings(table, ONE)["aspects"]["critical_thinking"]
        tally.test("Welch's ANOVA", aspect["welch_anova"]["p"])
        tally.test(
            "Any of 3 Welch t, after Holm", *(pair["test"]["p_holm"] for pair in aspect["pairwise"])
        )
        tally.interval("Mean rating", aspect["means"]["metacrit"]["interval"], 3)
        tally.interval("Cronbach's α", aspect["cronbach_alpha"]["interval"], alpha)
    tally.check()


def test_drafts():
    tally = Tally()
    parts = [drafts.analyze_drafts(simulate_scores(1000, seed=10**6 + part)) for part in range(20)]
    kappa = np.mean([part["weighted_kappa"]["value"] for part in parts])
    for seed in range(STUDIES):
        found = drafts.analyze_drafts(simulate_scores(PEOPLE, seed=seed), baseline_task="task-1")
        tally.interval("Weighted κ", found["weighted_kappa"]["interval"], kappa)
        for outcome in ("final", "unaided"):
            tally.test(f"Adjusted {outcome} score", found[outcome]["pairwise"][0]["test"]["p"])
            tally.interval(
                f"Adjusted {outcome} score", found[outcome]["pairwise"][0]["interval"], 0
            )
    tally.check()
