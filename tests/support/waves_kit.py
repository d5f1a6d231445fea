"""A study in waves, and a clock that a test can put forward."""

from datetime import UTC, datetime, timedelta

import pytest
from django.utils import timezone

from survey.design import Task, Wave, Window
from tests.support.arms_kit import arm, design_with
from tutor.signals import minute_passed

TEST = Task(
    key="test",
    title="An opinion",
    rubric="analytical",
    prompts=[f"Is {topic} good for us?" for topic in ("sport", "television", "homework")],
)


def wave(key, tasks, tutor=False, minutes=0, code="", **window):
    title = key.capitalize()
    return Wave(
        key=key,
        title=title,
        tasks=tasks,
        tutor=tutor,
        minutes=minutes,
        completion_code=code,
        window=Window(**window),
    )


def week(key, tasks, day, **own):
    """It opens on that day after consent, for five days."""
    return wave(key, tasks, counted_from="start", after_days=day, open_days=5, **own)


def course(waves=None, arms=None, **changes):
    """A timed pre-test, practice on day 7 and on day 14, and a post-test on day 21."""
    design = design_with(arms or [arm("Alone", "none"), arm("Whole")], "between", **changes)
    design.tasks.append(TEST.model_copy(deep=True))
    design.waves = waves or [
        week("before", ["test"], 0, minutes=20, code="CODE1"),
        week("practice", ["analytical"], 7, tutor=True),
        week("more", ["analytical"], 14, tutor=True),
        week("after", ["test"], 21, code="CODE4"),
    ]
    return design


class Clock:
    ahead = timedelta(0)

    def forward(self, **time):
        """Then the site's chores run, as they would have."""
        self.ahead += timedelta(**time)
        minute_passed.send(None)

    def set(self, *moment):
        self.forward(seconds=(datetime(*moment, tzinfo=UTC) - timezone.now()).total_seconds())


@pytest.fixture(name="clock")
def clock_fixture(monkeypatch):
    """Models hold `timezone.now` itself as a default, so it is `datetime` that is replaced."""
    made = Clock()

    class AnyDatetime(type):
        def __instancecheck__(cls, value):
            return isinstance(value, datetime)

    class Shifted(metaclass=AnyDatetime):
        @staticmethod
        def now(tz=None):
            return datetime.now(tz) + made.ahead

    monkeypatch.setattr(timezone, "datetime", Shifted)
    return made
