"""One method's try at one item: solve, grade, and say what became of it."""

from dataclasses import dataclass

from tutor.evaluation.asking import Response, Solver
from tutor.evaluation.cache import Cache
from tutor.evaluation.critique import critique_of
from tutor.evaluation.grading import Grader, expected
from tutor.evaluation.items import Item
from tutor.evaluation.meter import Ledger, Metered
from tutor.evaluation.methods import Method
from tutor.evaluation.records import Record
from tutor.evaluation.slots import Slots
from tutor.evaluation.tutoring.checks import with_checks
from tutor.llm.calls import Model, ModelError
from tutor.llm.faults import BadAnswer, Filtered
from tutor.llm.quoting import paragraphs
from tutor.llm.schemas import storable

# It did answer, with a refusal or with nothing that can be used.
THE_MODELS_OWN = (BadAnswer, Filtered)


@dataclass(frozen=True)
class Bench:
    """What every attempt of a run shares."""

    judge: Model
    grader: Grader
    slots: Slots
    slow_model: Model | None = None
    cache: Cache | None = None


class Attempt:
    """`record` says "failed" until the work is done, so it can be saved at any moment."""

    def __init__(
        self, bench: Bench, model: Model, method: Method, item: Item, earlier: Record | None
    ) -> None:
        self.bench, self.method, self.item = bench, method, item
        self.ledger = Ledger(earlier.steps if earlier else (), bench.cache)
        models = (
            Metered(each, bench.slots, self.ledger) for each in (model, bench.slow_model or model)
        )
        self.solver = Solver(item.question, *models)
        self.record = Record(
            model=model.name,
            method=method.name,
            item=item.id,
            status="failed",
            problem="The run was stopped.",
            question=paragraphs(item.question.task, item.question.draft, self.solver.posed),
            expected=expected(item),
            groups=dict(item.groups),
            by_place=bench.grader.by_place,
        )
        self.record.steps = self.ledger.steps
        self._graded: Response | None = None
        self._raw_correct: bool | None = None

    async def run(self) -> ModelError | None:
        """Makes the calls. Gives the fault, if the item failed."""
        try:
            if response := await self._solve():
                await self._grade(response)
        except ModelError as fault:
            self.record.status, self.record.problem = "failed", str(fault)
            return fault
        return None

    async def _solve(self) -> Response | None:
        try:
            response = await self.method.solve(self.solver)
        except THE_MODELS_OWN as fault:
            self.record.status, self.record.problem = "unreadable", str(fault)
            return None
        # The tutor answers without a step that failed, but that is not the condition which was to
        # be measured.
        if lost := next(
            (fault for fault in self.ledger.faults if not isinstance(fault, THE_MODELS_OWN)), None
        ):
            raise lost
        self.record.response, self.record.confidence = storable(response.text), response.confidence
        return response

    async def _grade(self, response: Response) -> None:
        grade = self.bench.grader.grade
        judge = Metered(self.bench.judge, self.bench.slots, self.ledger, judging=True)
        verdict = await grade(self.item, self.record.response, judge, self._cut_short)
        if response.examination and not verdict.correct:
            self._raw_correct = (
                await grade(self.item, response.examination.raw_answer.answer, judge)
            ).correct
        if shown := response.shown:
            verdict = with_checks(verdict, self.item, shown, by_place=self.record.by_place)
            self.record.doubts = [
                {name: storable(str(value)) for name, value in doubt} for doubt in shown.doubts
            ]
        self.record.verdict, self._graded = verdict, response

    @property
    def _cut_short(self) -> bool:
        return any(
            step.cut_short and step.output == self.record.response for step in self.ledger.steps
        )

    async def finish(self) -> None:
        """The rest, which needs no call."""
        if not self._graded:
            return
        record = self.record
        if examination := self._graded.examination:
            record.critique = await critique_of(examination, self._raw_correct)
        if record.verdict.answer is None:
            cut = ", which was cut off" if self._cut_short else ""
            record.status = "unreadable"
            record.problem = f"No single answer was found in the response{cut}."
        else:
            record.status, record.problem = "scored", self._graded.remark
