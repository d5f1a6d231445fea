"""The tutor's conditions as methods."""

from collections.abc import Sequence
from dataclasses import dataclass

from tutor.evaluation.asking import Response, Shown, Solver
from tutor.evaluation.items import Refused
from tutor.evaluation.methods import Method
from tutor.evaluation.tutoring.checks import DOUBTING
from tutor.language.scorer.process import ScorerProcess
from tutor.language.scorer.terms import LanguageProfile, ScorerError
from tutor.metacrit.answers import Concern
from tutor.pipeline.conditions import CONDITIONS
from tutor.pipeline.journal import Journal
from tutor.pipeline.prompts import shipped
from tutor.pipeline.run import run_turn
from tutor.pipeline.terms import Outcome, Request, Scoring


@dataclass(frozen=True)
class Setup:
    """How a run's turns are held and graded."""

    judged: bool = True
    doubts_only: bool = False
    scorer: ScorerProcess | None = None

    @property
    def version(self) -> str:
        """A folder does not mix the results of two versions."""
        marks = {
            "no judge": not self.judged,
            "--doubts-only": self.doubts_only,
            "--with-scorer": self.scorer,
        }
        return ", ".join([shipped().version, *(name for name, applies in marks.items() if applies)])

    async def profile(self, draft: str, task: str) -> LanguageProfile:
        """A turn without its score is not the one that was to be measured, so the run stops."""
        assert self.scorer
        try:
            return await self.scorer.score(draft, task)
        except ScorerError as error:
            raise Refused(f"--with-scorer needs the calibrated scorer. {error}") from error


class DoubtsKnown(Exception):
    """Ends a turn before its reply."""


class UntilDoubts(Journal):
    async def doubts_known(self, doubts: Sequence[Concern]) -> None:
        raise DoubtsKnown(*doubts)


def find(name: str, setup: Setup | None = None) -> Method:
    setup = setup or Setup()
    if name not in CONDITIONS:
        raise Refused(
            f"`tutoring` compares the tutor's conditions: {', '.join(CONDITIONS)}. “{name}” is not "
            "one."
        )
    if setup.doubts_only and name != DOUBTING:
        raise Refused(f"--doubts-only is for {DOUBTING}, since {name} shows no doubts.")

    async def solve(solver: Solver) -> Response:
        case = solver.question
        request = Request(case.text, name, draft=case.draft, task=case.task)
        journal = UntilDoubts() if setup.doubts_only else Journal()
        scoring = Scoring(setup.profile) if setup.scorer else None
        try:
            outcome = await run_turn(request, solver.model, journal, scoring=scoring)
        except DoubtsKnown as known:
            return Response("", shown=Shown(name, known.args))
        score = outcome.assessment.score if outcome.assessment else None
        reply = "" if outcome.stage == "support" else outcome.reply
        return Response(
            outcome.reply,
            remark=_remark(outcome),
            shown=Shown(name, outcome.concerns, reply, score),
        )

    return Method(name, solve, CONDITIONS[name].calls, setup.version)


def _remark(outcome: Outcome) -> str:
    fixed = (
        " The reply is the fixed support text, and not the model's."
        if outcome.stage == "support"
        else ""
    )
    missing = f" It did without: {', '.join(outcome.missing)}." if outcome.missing else ""
    return f"Stage: {outcome.stage}.{fixed}{missing}"
