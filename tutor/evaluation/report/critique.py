"""What MetaCrit's agents did: how far they moved the answer, who flagged, and how wrong answers
came about.
"""

from array import array
from collections import Counter

from tutor.evaluation.records import Critique
from tutor.evaluation.report.statistics import share
from tutor.lib.estimates import Result, number, undefined

FLAGS = {
    (True, True): "both",
    (False, True): "control_only",
    (True, False): "monitor_only",
    (False, False): "neither",
}
FAILURES = ("consensus_collapse", "reconciliation_failure", "knowledge_gap")


class Critiques:
    def __init__(self) -> None:
        self.flagged: Counter[str] = Counter()
        self.hits: Counter[str] = Counter()
        self.failures = dict.fromkeys(FAILURES, 0)
        self.d, self.m, self.c = array("d"), array("d"), array("d")

    def add(self, critique: Critique, *, right: bool, hit: bool) -> None:
        """`hit` says whether the item adds to the score.

        Where lower is better, the wrong ones do.
        """
        who = FLAGS[critique.monitor_flag, critique.control_flag]
        self.flagged[who] += 1
        self.hits[who] += hit
        if not right:
            after_a_flag = "reconciliation_failure" if critique.raw_correct else "knowledge_gap"
            self.failures["consensus_collapse" if who == "neither" else after_a_flag] += 1
        if critique.d is not None and critique.m is not None and critique.c is not None:
            self.d.append(critique.d)
            self.m.append(critique.m)
            self.c.append(critique.c)

    def result(self, seed: int) -> Result:
        by_flag = {who: share(self.hits[who], self.flagged[who]) for who in FLAGS.values()}
        return {
            "n": self.flagged.total(),
            "strength": self._strength(seed),
            "by_flag": by_flag,
            "failures": self.failures,
        }

    def _strength(self, seed: int) -> Result:
        if not self.d:
            reason = "No distances were measured: they need the sentence encoder."
            missing = {
                "rho_monitor": undefined(reason),
                "rho_control": undefined(reason),
                "reason": reason,
            }
            return {"n": 0, "p10": None, "p90": None, **missing}
        import numpy as np

        from tutor.evaluation.report.bootstrap import correlation

        low, high = np.percentile(self.d, [10, 90])
        return {
            "n": len(self.d),
            "p10": number(low),
            "p90": number(high),
            "rho_monitor": correlation(self.m, self.d, seed, ranked=True),
            "rho_control": correlation(self.c, self.d, seed, ranked=True),
        }
