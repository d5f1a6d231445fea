"""What six faults cost a class, with the default settings and an endpoint of realistic speed."""

from tests.support import faults
from tests.support.deployment import Deployment
from tests.support.fake_endpoint import FakeEndpoint
from tests.support.participant_kit import open_on, short_design

LEARNERS, PARTICIPANTS = 20, 4
FAULTS = {
    "`kill -9` one of two web processes": (faults.kill_a_web_process, 5),
    "Redis is killed, and is back empty after 10 s": (faults.restart_redis, 10),
    "PostgreSQL is stopped for 40 s": (faults.restart_postgres, 40),
    "The endpoint is down for 60 s": (faults.stop_the_endpoint, 60),
    "Orderly shutdown of everything, and a new start": (faults.upgrade, 0),
    "`kill -9` one of two workers": (faults.kill_a_worker, 5),
}
COLUMNS = {
    "accepted": "Accepted",
    "answered": "Answered",
    "failed": "Failed",
    "lost": "Lost",
    "resumed": "Resumed",
    "paid_twice": "Steps paid twice",
    "answers": "Survey answers",
    "answers_lost": "Of them lost",
    "longest_wait": "Longest turn (s)",
}


def test_no_fault_loses_a_turn_or_an_answer(tmp_path):
    with (
        FakeEndpoint(delay=1, tokens_per_second=30) as fake,
        Deployment(tmp_path, fake, web=2, workers=2) as site,
    ):
        lesson = faults.Lesson(site, open_on(site, short_design()), LEARNERS, PARTICIPANTS)
        tallies = {name: lesson.go_through(*fault) for name, fault in FAULTS.items()}
    print(f"\n| Fault | {' | '.join(COLUMNS.values())} |\n|---|{'---:|' * len(COLUMNS)}")
    for name, tally in tallies.items():
        print(f"| {name} | {' | '.join(f'{getattr(tally, column):.0f}' for column in COLUMNS)} |")
    for name, tally in tallies.items():
        assert (tally.lost, tally.incomplete, tally.paid_twice, tally.answers_lost) == (
            0,
            0,
            0,
            0,
        ), name
