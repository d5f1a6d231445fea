"""A version of a draft for a demonstration study, with its notes.

Every text says that it is simulated.
"""

import re
from datetime import timedelta
from random import Random

from django.db.models import Model

from tutor.models import DraftVersion, Note, NoteAction, Turn

SLIP = "Simulated slip"
HINT = "[Simulated note] In a real study, a hint about these words is here."
WAYS = [
    [],
    ["opened"],
    ["opened", "done"],
    ["opened", "help", "done"],
    ["opened", "chat"],
    ["opened", "disagreed"],
]


def simulated_version(turn: Turn, rng: Random) -> list[Model]:
    words = rng.sample(list(re.finditer(r"\w+", turn.draft)), rng.randint(1, 3))
    version = DraftVersion(
        conversation=turn.conversation,
        number=1,
        text=turn.draft,
        task=turn.task,
        rubric=turn.rubric,
        slips={SLIP: len(words)},
        created_at=turn.created_at,
    )
    rows: list[Model] = [version]
    now = turn.created_at
    for rank, word in enumerate(words):
        actions = rng.choice(WAYS)
        span = {"start": word.start(), "end": word.end(), "quote": word.group(), "rank": rank}
        status = next(
            (action for action in actions if action in Note.Status.values), Note.Status.OPEN
        )
        rows.append(
            note := Note(
                version=version, kind="language", title=SLIP, hint=HINT, status=status, **span
            )
        )
        for action in actions:
            now += timedelta(seconds=rng.randint(3, 20))
            rows.append(NoteAction(note=note, action=action, created_at=now))
    return rows
