"""A teacher's returned comments, which the tutor does not contradict.

The reply reads them. The steps that cannot, such as the assessor and MetaCrit, say nothing of the
words that the teacher has spoken on.
"""

from collections.abc import Iterable, Iterator
from functools import lru_cache

from tutor.language.alignment import Alignment, unix_lines
from tutor.language.reworking import stands_at
from tutor.language.spans import Span
from tutor.llm.quoting import exact_words, in_marks, paragraphs, quoted
from tutor.pipeline.context import tokens
from tutor.pipeline.sentences import split
from tutor.pipeline.steps import off_loop
from tutor.pipeline.terms import Assessment, NoScore, Request, TeachersComment, TeachersWord
from tutor.pipeline.turn import TurnState

FEWEST_TOKENS, MOST_TOKENS = 400, 3000  # the first fits in the room that a step's instruction has
QUOTE_CHARS = 120
SAID_CHARS = 1000


def overrules(comments: Iterable[TeachersComment], text: str, span: Span, kind: str) -> bool:
    """Whether the tutor must leave out a note of this kind on these words of the text."""
    for comment in comments:
        if comment.status == "kept" or (comment.kind == "language") != (kind == "language"):
            continue
        now = _where_now(comment, text)
        shared = span.shared_with(now) if now else 0
        # A comment on one word says nothing of the sentence around it.
        if shared and (comment.status != "own" or 2 * shared >= span.end - span.start):
            return True
    return False


def has_the_last_word(request: Request, words: str) -> bool:
    """On the ideas in these words of the draft."""
    if request.teacher is None:
        return False
    draft = _draft_of(request)
    exact = exact_words(words, draft)
    span = Span(draft.index(exact), draft.index(exact) + len(exact))
    return overrules(request.teacher.comments, draft, span, "reasoning")


def sentences_spoken_on(turn: TurnState) -> set[str]:
    """A small model's feedback neither praises nor questions these."""
    sentences = split(turn.context.draft) if turn.request.teacher else []
    return {each.quote for each in sentences if has_the_last_word(turn.request, each.quote)}


async def deferring(
    request: Request, score: Assessment | NoScore | None
) -> Assessment | NoScore | None:
    """The assessor sees only the draft, so its remarks on such words are taken out afterwards."""
    if request.teacher is None or not isinstance(score, Assessment):
        return score
    evidence = await off_loop(
        lambda: [each for each in score.evidence if not has_the_last_word(request, each.quote)]
    )
    return score.model_copy(update={"evidence": evidence})


async def for_reply(turn: TurnState) -> str:
    return await off_loop(_told, turn, turn.request.teacher) if turn.request.teacher else ""


def _told(turn: TurnState, word: TeachersWord) -> str:
    draft, lines = _draft_of(turn.request), []
    room = min(FEWEST_TOKENS + turn.context.spare_tokens, MOST_TOKENS)
    for line in _lines(word, draft):
        if tokens(line) <= room:
            room -= tokens(line)
            lines.append(line)
    return paragraphs(quoted("teacher", "\n".join(lines)), turn.prompts.fill("teacher"))


def _lines(word: TeachersWord, draft: str) -> Iterator[str]:
    """What matters most comes first, since there may not be room for all."""
    if word.closing.strip():
        yield f"Closing word: {in_marks(word.closing[:SAID_CHARS])}"
    if word.levels:
        yield f"Levels: {in_marks('; '.join(word.levels))}"
    for comment in sorted(word.comments, key=lambda each: each.status == "kept"):
        words = in_marks(comment.span.of(comment.text)[:QUOTE_CHARS])
        stands = _where_now(comment, draft) is not None
        if comment.status == "struck":
            if stands:
                yield f"Your note on {words} is struck out."
        elif stands:
            yield f"On {words}: {in_marks(comment.said[:SAID_CHARS])}"
        elif comment.text == word.text:
            yield f"On {words}, which I have changed since: {in_marks(comment.said[:SAID_CHARS])}"


def _draft_of(request: Request) -> str:
    return unix_lines(request.draft if request.draft.strip() else request.earlier_draft)


@lru_cache(maxsize=1024)  # each note of a text asks about each comment
def _where_now(comment: TeachersComment, text: str) -> Span | None:
    alignment = _aligned(comment.text, text)
    if comment.kind == "language":
        return alignment.place(comment.span)
    return stands_at(comment.span, alignment, settled=True)


@lru_cache(maxsize=8)
def _aligned(old: str, new: str) -> Alignment:
    return Alignment(old, new)
