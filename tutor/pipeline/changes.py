"""What the learner changed since the last version, for the reply. No other step sees it."""

from tutor.language.alignment import Alignment, Change, unix_lines
from tutor.language.spans import Span
from tutor.llm.quoting import in_marks, paragraphs, quoted
from tutor.pipeline.context import tokens
from tutor.pipeline.steps import off_loop
from tutor.pipeline.turn import TurnState

MAX_TOKENS = 400
SHARE_OF_CONTEXT = 20  # a twentieth, which the room kept for a step's instruction can spare
MAX_PASSAGES = 6
PASSAGE_CHARS = 160
BESIDE_WORDS = 3
REWRITTEN = 0.8  # of the new text
SHORT_CHARS = 400  # a text that can be told whole


async def changes_for_reply(turn: TurnState) -> str:
    old, new = turn.request.last_version.strip(), unix_lines(turn.request.draft).strip()
    if not (old and new) or old == new:
        return ""
    room = min(MAX_TOKENS, turn.steps.model.context_tokens // SHARE_OF_CONTEXT)
    changes = quoted("changes", await off_loop(_summary, old, new, room))
    return paragraphs(changes, turn.prompts.fill("changes")) if changes else ""


def _summary(old: str, new: str, room: int) -> str:
    """The largest changes that fit, in the order of the text."""
    changes = Alignment(old, new).changes
    replaced = (
        sum(len(each.old.of(old)) for each in changes) / len(old),
        sum(map(_added, changes)) / len(new),
    )
    if min(replaced) > REWRITTEN and len(new) > SHORT_CHARS:
        return "Nearly all of the text is new."
    lines = {}
    largest = sorted(changes, key=lambda each: -max(_added(each), len(each.old.of(old))))
    for change in largest[:MAX_PASSAGES]:
        line = f"- Before: {_passage(change.old, old)} Now: {_passage(change.new, new)}"
        if tokens(line) <= room:
            lines[change], room = line, room - tokens(line)
    listed = [lines[change] for change in sorted(lines)]
    if left_out := len(changes) - len(lines):
        listed.append(f"Changes not listed: {left_out}.")
    return "\n".join(listed)


def _added(change: Change) -> int:
    return change.new.end - change.new.start


def _passage(span: Span, text: str) -> str:
    """With a few words on each side, which say where it is."""
    before, after = text[max(0, span.start - 40) : span.start], text[span.end : span.end + 40]
    words = span.of(text)
    if len(words) > PASSAGE_CHARS:
        words = words[:PASSAGE_CHARS].rsplit(" ", 1)[0] + "… "
    beside = BESIDE_WORDS + 1  # the space next to the change makes an empty part
    return in_marks(
        " ".join(before.split(" ")[-beside:]) + words + " ".join(after.split(" ")[:beside])
    )
