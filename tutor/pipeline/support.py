"""The fixed reply to a learner who may be in danger."""

import re
from collections.abc import Sequence

from tutor.llm.prompts import Prompts
from tutor.pipeline.terms import Outcome

BECAUSE = "You see this message because you wrote:"
QUOTED = 3
MARKUP = re.compile(r"[\\`*_\[\]<>&~|]")


class NeedsSupport(Exception):
    """The learner may be in danger.

    Raised so that no other step runs on. Its arguments are the passages, if known.
    """


def support(prompts: Prompts, help_contacts: str, passages: Sequence[str]) -> Outcome:
    reply = prompts.fill("support", contacts=help_contacts.strip() or prompts.fill("contacts"))
    if passages:
        reply = "\n\n".join([reply, BECAUSE, *map(_as_quote, passages[:QUOTED])])
    return Outcome(stage="support", reply=reply, danger=list(passages))


def _as_quote(passage: str) -> str:
    as_text = MARKUP.sub(r"\\\g<0>", " ".join(passage.split()))
    return f"> “{as_text}”"
