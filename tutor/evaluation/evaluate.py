"""A whole run, from its options to its report."""

import asyncio
import sys
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import AsyncExitStack, contextmanager, nullcontext
from typing import Any

from filelock import FileLock, Timeout
from tqdm import tqdm

from tutor.evaluation import report
from tutor.evaluation.attempt import Bench
from tutor.evaluation.cache import Cache
from tutor.evaluation.cast import Cast, cast_for
from tutor.evaluation.folder import Folder
from tutor.evaluation.items import Refused
from tutor.evaluation.plan import Options, Plan, prices_in
from tutor.evaluation.records import Record, Run
from tutor.evaluation.resuming import add_prices, run_for
from tutor.evaluation.runner import Backlog, Runner
from tutor.evaluation.slots import Slots
from tutor.evaluation.tutoring import blind
from tutor.llm.client import Client
from tutor.llm.embedded import open_endpoint
from tutor.llm.endpoint import Endpoint
from tutor.llm.faults import NotFound

LOG_SECONDS = 30  # between progress lines, where they go to a file


class Tally:
    """Shows progress, and keeps what must be said at the end."""

    def __init__(self, bar: "tqdm[Any]") -> None:
        self.bar = bar
        self.statuses: Counter[str] = Counter()
        self.last_problem = ""

    def add(self, record: Record) -> None:
        self.statuses[record.status] += 1
        if record.status == "failed":
            self.last_problem = record.problem
        self.bar.set_postfix(self.statuses, refresh=False)
        self.bar.update()


def evaluate(plan: Plan, say: Callable[[str], None]) -> tuple[dict[str, Any], str]:
    """The report's JSON, and why some items are not done, if any are not."""
    folder, others = Folder(plan.options.out), [Folder(path) for path in plan.options.compare]
    if plan.source.resolve() in [
        (folder.path / name).resolve() for name in (*report.FILES, *Folder.FILES)
    ]:
        raise Refused(f"The results would overwrite {plan.source}. Give --out another folder.")
    with _alone_in(folder):
        folder.run()  # a damaged folder is refused before a model is loaded
        with open_endpoint() as endpoint, plan.scorer or nullcontext():
            cast = cast_for(plan.options, endpoint)
            run, records_hold = run_for(plan, cast, folder)
            add_prices(run, plan.prices)
            for other in others:
                report.check_comparable(run.settings, other)
            _note_address(run, endpoint, say)
            if not records_hold:  # they are all failures
                folder.clear()
            folder.save_run(run)
            unfinished = _work(plan, cast, folder, say)
        return report.write(folder, others), unfinished


def report_again(options: Options, say: Callable[[str], None] = print) -> dict[str, Any]:
    """It needs no data and no model, so it opens a run of any earlier release."""
    folder = Folder(options.out)
    if not (run := folder.run()) or run.settings.dataset != options.dataset:
        raise Refused(f"{folder.path} holds no run on {options.dataset}.")
    with _alone_in(folder):
        add_prices(run, prices_in(options))
        folder.save_run(run)
        if options.labels:
            count = blind.read_labels(folder, run, options.labels, options.labelled_by.strip())
            say(f"Labels read from {options.labels}: {count:,}.")
        if options.blind:
            count = blind.write_sheet(folder, options.blind)
            say(
                f"{options.blind} has {count:,} replies. Keep {folder.path} from their reader, "
                "since it holds the key."
            )
        return report.write(folder, [Folder(path) for path in options.compare])


def _note_address(run: Run, endpoint: Endpoint, say: Callable[[str], None]) -> None:
    """A server may move, so this is no reason to refuse."""
    address = "" if endpoint.embedded else endpoint.address
    if run.address and run.address != address:
        say(
            f"Warning: the earlier results came from {run.address}. Make sure that this is the "
            "same model."
        )
    run.address = address


@contextmanager
def _alone_in(folder: Folder) -> Iterator[None]:
    if folder.path.exists() and not folder.path.is_dir():
        raise Refused(f"--out must name a folder, and {folder.path} is a file.")
    folder.path.mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(folder.path / ".lock").acquire(blocking=False)
    except Timeout:
        raise Refused(f"Another `evaluate` is at work in {folder.path}.") from None
    with lock:
        yield


def _work(plan: Plan, cast: Cast, folder: Folder, say: Callable[[str], None]) -> str:
    backlog = Backlog(folder, cast.models, plan.methods, plan.items)
    total, left = len(cast.models) * len(plan.methods) * len(plan.items), sum(1 for _ in backlog)
    say(
        f"{plan.options.dataset}: {len(plan.items):,} of {len(plan.everything):,} items, on "
        f"{', '.join(cast.models)}."
    )
    if not left:
        say("Every item is done already, so no call is made.")
        return ""
    say(_estimate(plan, cast, backlog))
    say(f"Each item is saved in {folder.path}. If this stops, the same command goes on from there.")
    pace = 0.1 if sys.stderr.isatty() else LOG_SECONDS
    with tqdm(
        total=total,
        initial=total - left,
        unit="answer",
        mininterval=pace,
        maxinterval=pace,
        smoothing=0,
    ) as bar:
        tally = Tally(bar)
        gave_up = asyncio.run(_run(plan, cast, folder, backlog, tally))
    if gave_up:
        return f"The run stopped early. {gave_up} The same command goes on from here."
    if failed := tally.statuses["failed"]:
        return (
            f"{failed:,} of {total:,} answers failed. {tally.last_problem} The same command tries "
            "them again."
        )
    return ""


def _estimate(plan: Plan, cast: Cast, backlog: Backlog) -> str:
    fewest, most = (sum(job.method.calls[end] for job in backlog) for end in (0, 1))
    judged = sum(plan.grader.needs_judge(job.item) for job in backlog)
    calls = f"{fewest:,}" if fewest == most else f"{fewest:,} to {most:,}"
    to_judge = f", and about {judged:,} to the judge, {cast.judge}" if judged else ""
    return f"Calls to make: {calls}{to_judge}."


async def _run(plan: Plan, cast: Cast, folder: Folder, backlog: Backlog, tally: Tally) -> str:
    at_once = min(plan.options.concurrency, cast.endpoint.max_in_flight)
    async with AsyncExitStack() as stack:
        client = await stack.enter_async_context(Client(cast.endpoint))
        judges = (
            await stack.enter_async_context(Client(cast.judge_endpoint))
            if cast.judge_endpoint
            else client
        )
        slow_model = client.for_model(cast.slow_model) if cast.slow_model else None
        cache = (
            Cache(plan.options.cache, cast.endpoint.extra_body).open()
            if plan.options.cache
            else None
        )
        bench = Bench(judges.for_model(cast.judge), plan.grader, Slots(at_once), slow_model, cache)
        runner = Runner(
            folder, {name: client.for_model(name) for name in cast.models}, bench, tally.add
        )
        await runner.run(backlog, at_once)
    named = {
        "--model": plan.options.model,
        "--judge": plan.options.judge,
        "--slow-model": plan.options.slow_model,
    }
    flags = ", ".join(
        flag for flag, value in named.items() if value and isinstance(runner.gave_up, NotFound)
    )
    return f"{runner.gave_up} Check {flags} too." if flags else str(runner.gave_up or "")
