"""A teacher's pages with 200 pupils and 20 assignments, beside 20 pupils and 2.

A time is the server's, for the whole page. The two classes take turns, so that a busy moment slows
both.
"""

import time
from statistics import median

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from tests.support.big_class import big_class
from tutor.classes.marking.pile import pile_of

ESSAYS, RUNS = 20, 3


def open_page(room, path):
    started = time.perf_counter()
    response = room.client.get(path)
    assert response.status_code == 200
    return time.perf_counter() - started


def queries_of(room, path):
    open_page(room, path)  # a first visit fills caches
    with CaptureQueriesContext(connection) as queries:
        open_page(room, path)
    return len(queries)


def measure(name, rooms, paths):
    """`paths` has a list for each room. Gives the large class's time over the small one's."""
    queries = [queries_of(room, own[0]) for room, own in zip(rooms, paths, strict=True)]
    rounds = [list(map(open_page, rooms, pair)) for pair in zip(*paths, strict=True)]
    small, large = (median(seconds) * 1000 for seconds in zip(*rounds, strict=True))
    print(
        f"\n{name}: {queries[0]} and {queries[1]} queries; "
        f"{small:.1f} and {large:.1f} ms, {large / small:.2f} times"
    )
    assert queries[1] <= queries[0]
    return large / small


@pytest.mark.django_db
def test_a_large_class_takes_no_more_queries_and_its_next_essay_opens_as_soon():
    rooms = big_class(pupils=20, tasks=2), big_class(pupils=200, tasks=20)
    for page in ("class", "grid", "grid_file", "lesson", "weak_points"):
        measure(page, rooms, [[room.url(page)] * RUNS for room in rooms])
    screens = [
        [reverse("marking:screen", args=[entry.id]) for entry in pile_of(room.task)[:ESSAYS]] * RUNS
        for room in rooms
    ]
    assert measure("the next essay", rooms, screens) <= 1.5
