"""A whole school at once, on real sockets. The site, its services, the endpoint and the crowd share the machine."""

import asyncio
import random
import resource
from statistics import median, quantiles

import pytest

from tests.benchmarks.bench_load_kit import EndpointProcess, Visitor, cpu_seconds, each, enrol, megabytes
from tests.deployment import Deployment
from tests.fake_endpoint import REPLY
from tests.site import Site

LEARNERS = 200
MINUTES = 1
SOCKETS = 2000
TURNS = 2000
CALLS_IN_A_TURN = 10
SLOW = {"delay": 1, "tokens_per_second": 30}


@pytest.fixture(params=[Site, Deployment], ids=["single", "celery"])
def school(request, tmp_path):
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (min(4 * SOCKETS, most_files), most_files))
    with EndpointProcess() as endpoint, request.param(tmp_path, endpoint) as site:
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
    assert all((frames[-1]["status"], frames[-1]["reply"]) == ("done", REPLY) for _, frames in answers)
    return [waited for waited, _ in answers]


def listed(figures, unit):
    return ", ".join(f"{name} {figure:.0f} {unit}" for name, figure in figures.items())


async def one_a_minute(visitor, first_at):
    async def ask_in(seconds):
        await asyncio.sleep(seconds)
        return await visitor.ask()

    return await asyncio.gather(*(ask_in(first_at + 60 * minute) for minute in range(MINUTES)))


async def test_200_learners_wait_little_longer_than_one(school, crowd):
    alone = median(waits_of([await visitor.ask() for visitor in crowd[:3]]))
    chance, cpu, stored = random.Random(0), cpu_seconds(), stored_bytes(school)
    by_learner = await asyncio.gather(*(one_a_minute(visitor, chance.uniform(0, 60)) for visitor in crowd))
    answers = [answer for answers in by_learner for answer in answers]
    waits, turns = waits_of(answers), len(answers)
    high = quantiles(waits, n=20)[-1]
    print(f"\nAlone {alone:.2f} s. {turns} turns: median {median(waits):.2f} s, p95 {high:.2f} s, {high / alone:.2f} x")
    print("CPU a turn:", listed({role: used / turns * 1000 for role, used in (cpu_seconds() - cpu).items()}, "ms"))
    frames = sum(len(frames) for _, frames in answers) / turns
    [tokens] = school.rows("SELECT sum(prompt_tokens) AS read, sum(completion_tokens) AS written FROM tutor_steprecord")
    print(f"A turn: {frames:.0f} frames, {(stored_bytes(school) - stored) / turns / 1000:.0f} kB stored,", end=" ")
    print(listed({name: count / (turns + 4) for name, count in tokens.items()}, "tokens"))
    assert high / alone <= 1.25


def stored_bytes(site):
    if isinstance(site, Deployment):
        return site.rows("SELECT pg_database_size(current_database()) AS size")[0]["size"]
    return site.rows("SELECT page_count * page_size AS size FROM pragma_page_count, pragma_page_size")[0]["size"]


async def test_200_messages_in_one_second_are_each_answered_once(school, crowd):
    answers = await asyncio.gather(*map(Visitor.ask, crowd))
    waits, calls = waits_of(answers), school.fake.calls()
    in_line = sum(any(frame["place"] for frame in frames) for _, frames in answers)
    print(f"\n{len(waits)} answered with {calls.total()} calls; {in_line} saw their place in line.", end=" ")
    print(f"First word: soonest {min(waits):.1f} s, median {median(waits):.1f} s, latest {max(waits):.1f} s")
    assert list(calls.values()) == [LEARNERS] * CALLS_IN_A_TURN
    turns = school.rows("SELECT status, attempt, count(*) AS number FROM tutor_turn GROUP BY status, attempt")
    assert turns == [{"status": "done", "attempt": 1, "number": LEARNERS + 1}]


async def test_memory_follows_the_sockets_and_not_the_turns(school):
    """The endpoint answers at once here, or the turns would take ten minutes."""
    visitors, by_sockets, by_turns = enrol(school, SOCKETS), [], []
    for group in (visitors[:200], visitors[200:1100], visitors[1100:]):
        await each(group, Visitor.open, at_once=20)
        by_sockets.append(megabytes()["web"])
    earlier, later = ((by_sockets[index + 1] - by_sockets[index]) / 900 * 1000 for index in (0, 1))
    print(f"\nWeb process at 200, 1,100 and {SOCKETS:,} sockets:", *map(round, by_sockets), "MB;", end=" ")
    print(f"{earlier:.0f} kB, then {later:.0f} kB a socket")

    for _ in range(1 + TURNS // LEARNERS):  # the first round fills caches and buffers
        waits_of(await each(visitors[:LEARNERS], Visitor.ask, at_once=20))
        school.fake.calls()
        by_turns.append(megabytes())
    totals = [sum(sample.values()) for sample in by_turns]
    print(f"Every {LEARNERS} turns:", *map(round, totals), f"MB. At the end: {listed(by_turns[-1], 'MB')}")
    await each(visitors, Visitor.close, at_once=100)
    assert later <= 1.25 * earlier
    assert max(totals) <= 1.05 * totals[0]
