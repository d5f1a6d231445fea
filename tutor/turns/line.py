"""A turn's wait until it may start."""

from tutor.pipeline.steps import within
from tutor.turns.live import LiveJournal
from tutor.turns.slots import Share

UNNOTICED_SECONDS = 0.3  # a shorter wait is not shown
LOOK_SECONDS = 1


async def wait_in_line(share: Share, journal: LiveJournal) -> None:
    await within(UNNOTICED_SECONDS, share.let_in.wait())
    while not share.let_in.is_set():
        journal.in_line(share.position)
        await within(LOOK_SECONDS, share.let_in.wait())
    journal.leave_line(share.waited_ms)
