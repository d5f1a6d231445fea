"""A whole school at once, on real sockets.

The site, its services, the endpoint and the crowd share the machine.
"""

import asyncio
import json
import os
import random
import resource
import time
from statistics import median, quantiles

import pytest

from tests.benchmarks.bench_load_kit import (
    EndpointProcess,
    Visitor,
    cpu_seconds,
    each,
    enrol,
    megabytes,
    new_draft,
)
from tests.benchmarks.bench_load_typist import Typist
from tests.support.deployment import Deployment
from tests.support.fake_endpoint import REPLY
from tests.support.site import Site

LEARNERS = int(os.environ.get("LEARNERS", 200))
LONGEST_LESSON = 1200  # seconds
SOCKETS = 2000
TURNS = 2000
CALLS_IN_A_TURN = 10
SLOW = {"delay": 1, "tokens_per_second": 30}
LATEST_OUTCOMES = "SELECT outcome FROM tutor_turn ORDER BY created_at DESC LIMIT"


@pytest.fixture
def scorer():
    return "off"


@pytest.fixture(params=[Site, Deployment], ids=["single", "celery"])
def school(request, tmp_path, scorer):
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (min(4 * SOCKETS, most_files), most_files))
    with (
        EndpointProcess() as endpoint,
        request.param(tmp_path, endpoint, TUTOR_SCORER=scorer) as site,
    ):
        yield site
        assert "Traceback" not in site.log


@pytest.fixture
async def crowd(school):
    visitors = enrol(school, LEARNERS)
    await each(visitors, Visitor.open, at_once=20)
    await visitors[0].ask()  # loads what the first turn needs
    school.fake.calls(**SLOW)
    yield visitors
    await each(visitors, Visitor.close, at_once=100)


def waits_of(answers):
    assert all(
        (frames[-1]["status"], frames[-1]["reply"]) == ("done", REPLY) for _, frames in answers
    )
    return [waited for waited, _ in answers]


def listed(figures, unit):
    return ", ".join(f"{name} {figure:.0f} {unit}" for name, figure in figures.items())


def p95(seconds):
    return quantiles(seconds, n=20, method="inclusive")[-1] if len(seconds) > 1 else seconds[0]


def spread(seconds):
    return f"median {median(seconds):.2f} s, p95 {p95(seconds):.2f} s, latest {max(seconds):.2f} s"


async def a_lesson(typists):
    """All type throughout, and each chooses Get feedback at a random moment of one minute."""
    chance, over = random.Random(0), asyncio.Event()

    async def ask_for_feedback(typist, after):
        await asyncio.sleep(after)
        return await typist.get_feedback()

    async with asyncio.timeout(LONGEST_LESSON), asyncio.TaskGroup() as group:
        for typist in typists:
            group.create_task(typist.type(until=over))
        answers = await asyncio.gather(
            *(ask_for_feedback(typist, chance.uniform(0, 60)) for typist in typists)
        )
        over.set()
    return answers


async def warm_up(typist):
    """Until the encoder has loaded, a check is the basic one."""
    async with asyncio.timeout(LONGEST_LESSON):
        while not any(typist.detectors):
            typist.draft = new_draft()
            await typist.get_feedback()


@pytest.mark.parametrize("scorer", [""], ids=["scorer"])
async def test_200_learners_who_type_wait_little_longer_than_one(school):
    everyone = enrol(school, 4 + LEARNERS, Typist)
    first, lone, typists = everyone[0], everyone[1:4], everyone[4:]
    await each(everyone, Visitor.open, at_once=20)
    await each(everyone, Typist.save, at_once=20)
    await warm_up(first)
    school.fake.calls(**SLOW)
    alone = median(waits_of([await typist.get_feedback() for typist in lone]))
    print(
        f"\nAlone: first word {alone:.2f} s, notes "
        f"{median(each.seconds['notes'][0] for each in lone):.2f} s"
    )
    for typist in typists:
        typist.seconds.clear()
    cpu, stored, began = cpu_seconds(), stored_bytes(school), time.perf_counter()
    answers = await a_lesson(typists)
    waits, turns, lasted = waits_of(answers), len(answers), time.perf_counter() - began
    print(
        f"{turns} who type, for {lasted:.0f} s: first word {spread(waits)}. Ratio "
        f"{p95(waits) / alone:.2f}"
    )
    for name in ("notes", "check", "profile in time", "late profile", "save"):
        seconds = [each for typist in typists for each in typist.seconds[name]]
        print(f"{name}: {len(seconds)}", spread(seconds) if seconds else "")
    outcomes = [as_json(row["outcome"]) for row in school.rows(f"{LATEST_OUTCOMES} {turns}")]
    print(
        "Replies that had the detector's errors: "
        f"{sum(bool(each['detector']) for each in outcomes)} of {turns}"
    )
    print(
        "CPU a learner:",
        listed({role: used / turns * 1000 for role, used in (cpu_seconds() - cpu).items()}, "ms"),
    )
    frames = sum(len(frames) for _, frames in answers) / turns
    [tokens] = school.rows(
        "SELECT sum(prompt_tokens) AS read, sum(completion_tokens) AS written FROM tutor_steprecord"
    )
    [every] = school.rows("SELECT count(*) AS turns FROM tutor_turn")
    print(
        f"A turn: {frames:.0f} frames, {(stored_bytes(school) - stored) / turns / 1000:.0f} kB "
        "stored,",
        end=" ",
    )
    print(listed({name: count / every["turns"] for name, count in tokens.items()}, "tokens"))
    await each(everyone, Visitor.close, at_once=100)
    drafts = {row["draft"] for row in school.rows("SELECT draft FROM tutor_conversation")}
    assert all(typist.draft in drafts and all(typist.detectors) for typist in typists)
    assert p95(waits) / alone <= 1.25


def as_json(stored):
    return json.loads(stored) if isinstance(stored, str) else stored


def stored_bytes(site):
    if isinstance(site, Deployment):
        return site.rows("SELECT pg_database_size(current_database()) AS size")[0]["size"]
    return site.rows(
        "SELECT page_count * page_size AS size FROM pragma_page_count, pragma_page_size"
    )[0]["size"]


async def test_200_messages_in_one_second_are_each_answered_once(school, crowd):
    answers = await asyncio.gather(*map(Visitor.ask, crowd))
    waits, calls = waits_of(answers), school.fake.calls()
    in_line = sum(any(frame["place"] for frame in frames) for _, frames in answers)
    print(
        f"\n{len(waits)} answered with {calls.total()} calls; {in_line} saw their place in line.",
        end=" ",
    )
    print(
        f"First word: soonest {min(waits):.1f} s, median {median(waits):.1f} s, latest "
        f"{max(waits):.1f} s"
    )
    assert list(calls.values()) == [LEARNERS] * CALLS_IN_A_TURN
    turns = school.rows(
        "SELECT status, attempt, count(*) AS number FROM tutor_turn GROUP BY status, attempt"
    )
    assert turns == [{"status": "done", "attempt": 1, "number": LEARNERS + 1}]


async def test_memory_follows_the_sockets_and_not_the_turns(school):
    """The endpoint answers at once here, or the turns would take ten minutes."""
    visitors, by_sockets, by_turns = enrol(school, SOCKETS), [], []
    for group in (visitors[:200], visitors[200:1100], visitors[1100:]):
        await each(group, Visitor.open, at_once=20)
        by_sockets.append(megabytes()["web"])
    earlier, later = ((by_sockets[index + 1] - by_sockets[index]) / 900 * 1000 for index in (0, 1))
    print(
        f"\nWeb process at 200, 1,100 and {SOCKETS:,} sockets:",
        *map(round, by_sockets),
        "MB;",
        end=" ",
    )
    print(f"{earlier:.0f} kB, then {later:.0f} kB a socket")

    for _ in range(1 + TURNS // LEARNERS):  # the first round fills caches and buffers
        waits_of(await each(visitors[:LEARNERS], Visitor.ask, at_once=20))
        school.fake.calls()
        by_turns.append(megabytes())
    totals = [sum(sample.values()) for sample in by_turns]
    print(
        f"Every {LEARNERS} turns:",
        *map(round, totals),
        f"MB. At the end: {listed(by_turns[-1], 'MB')}",
    )
    await each(visitors, Visitor.close, at_once=100)
    assert later <= 1.25 * earlier
    assert max(totals) <= 1.05 * totals[0]
