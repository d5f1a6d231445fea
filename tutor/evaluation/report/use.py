"""Calls, tokens, time and cost."""

from collections.abc import Mapping

from tutor.evaluation.records import Price, Record, Step
from tutor.evaluation.report.statistics import NOTHING
from tutor.lib.estimates import Result, number

TOKENS = ("prompt_tokens", "cached_tokens", "completion_tokens")
FIELDS = ("calls", *TOKENS, "seconds", "cost")


class Use:
    """The method's use, or the judge's. A sum with an unknown part is unknown."""

    def __init__(self, prices: Mapping[str, Price], *, judging: bool) -> None:
        self.prices, self.judging = prices, judging
        self.questions, self.cost_reason = 0, ""
        self.totals: dict[str, float | None] = dict.fromkeys(FIELDS, 0)

    def add(self, record: Record) -> None:
        self.questions += 1
        for step in record.steps:
            if step.judging == self.judging and step.calls:
                for name, total in self.totals.items():
                    part = self._cost(step) if name == "cost" else getattr(step, name)
                    self.totals[name] = None if total is None or part is None else total + part

    def per_question(self) -> Result:
        if not self.questions:
            return dict.fromkeys(FIELDS) | {"cost_reason": NOTHING}
        means = {
            name: None if total is None else number(total / self.questions)
            for name, total in self.totals.items()
        }
        return {**means, "cost_reason": self.cost_reason} if self.cost_reason else means

    def _cost(self, step: Step) -> float | None:
        if (price := self.prices.get(step.model)) is None:
            reason = (
                f"{step.model} has no price. Give one with --price "
                "[MODEL=]PROMPT,COMPLETION[,CACHED]."
            )
        elif step.prompt_tokens is None or step.completion_tokens is None:
            reason = f"The server of {step.model} did not count tokens."
        elif price.cached is not None and step.cached_tokens is None:
            reason = (
                f"The server of {step.model} did not count cached tokens. Leave CACHED out of "
                "--price."
            )
        else:
            cached = min(step.cached_tokens or 0, step.prompt_tokens)
            saved = 0 if price.cached is None else cached * (price.prompt - price.cached)
            return (
                step.prompt_tokens * price.prompt
                - saved
                + step.completion_tokens * price.completion
            ) / 1e6
        self.cost_reason = self.cost_reason or reason
        return None
