"""The text that every step's prompt starts with.

It is the same for all, so a server reads the draft only once.
"""

from bisect import bisect
from dataclasses import dataclass, replace

from tutor.llm.calls import Message, Model, PromptTooLong
from tutor.llm.quoting import paragraphs, quoted
from tutor.pipeline.sentences import numbered, split
from tutor.pipeline.terms import Profile, Request

RESERVE_TOKENS = 2400  # for a step's own instruction and answer
HISTORY_TOKENS = 6000
# It reads slowly, and copies its earlier replies when it sees many.
SMALL_MODEL_HISTORY_TOKENS = 700
NUMBER_TOKENS = 4  # of a sentence's number
THE_DRAFT = "[the draft]"


@dataclass(frozen=True)
class Context:
    system: str
    task: str
    draft: str
    profile: str
    history: str
    message: str
    notices: tuple[str, ...] = ()
    spare_tokens: int = 0  # beyond those that are kept for a step's own instruction and answer
    # A small model reads the draft only once, so with its sentences' numbers.
    has_numbers: bool = False

    @property
    def examined(self) -> str:
        """The text whose sentences have numbers."""
        return self.draft if self.draft.strip() else self.message

    def with_numbers(self) -> tuple["Context", str]:
        """A context, and the numbered sentences to put after it, so that the shared text stays the
        same.

        If there is no room for the text twice, the numbers are in the context itself.
        """
        text = numbered(self.examined)
        if tokens(text) <= self.spare_tokens:
            return self, quoted("sentences", text)
        return replace(self, draft=text) if self.draft.strip() else replace(self, message=text), ""

    def messages(self, instruction: str) -> list[Message]:
        about_learner = quoted("profile", self.profile), quoted("history", self.history)
        return self.draft_alone(
            paragraphs(*about_learner, quoted("message", self.message), instruction)
        )

    def opening(self) -> list[Message]:
        """What all of a turn's calls begin with, and so what a server can read ahead."""
        return self.draft_alone("")

    def draft_alone(self, instruction: str) -> list[Message]:
        """For a score, which nothing said in the conversation may sway."""
        draft = numbered(self.draft) if self.has_numbers else self.draft
        content = paragraphs(quoted("task", self.task), quoted("draft", draft), instruction)
        return [{"role": "system", "content": self.system}, {"role": "user", "content": content}]


def fit(request: Request, model: Model, system: str, reserved_tokens: int = 0) -> Context:
    """As much as the model can read.

    The oldest history goes first, and a cut text is never passed over in silence.
    """
    whole_draft = request.draft if request.draft.strip() else request.earlier_draft
    profile = describe(request.profile)
    room = (
        model.context_tokens
        - min(RESERVE_TOKENS, model.context_tokens // 2)
        - reserved_tokens
        - tokens(request.task + profile)
    )
    if room < 200:
        raise PromptTooLong(
            f"the task and profile alone fill the model's context of {model.context_tokens} tokens"
        )
    message = _start(request.message, max(room // 2, room - tokens(whole_draft)))
    draft = _start(whole_draft, room - tokens(message))
    has_numbers = model.small and request.condition != "zero-shot"
    if has_numbers:
        draft = _with_room_for_numbers(draft, room - tokens(message))
        room -= NUMBER_TOKENS * len(split(draft))
    history_room = min(
        room - tokens(message + draft),
        SMALL_MODEL_HISTORY_TOKENS if model.small else HISTORY_TOKENS,
    )
    history = _recent(request.history, whole_draft, history_room)
    notices = _notice("message", request.message, message) + _notice("draft", whole_draft, draft)
    spare = room - tokens(message + draft + history)
    return Context(
        system, request.task, draft, profile, history, message, notices, spare, has_numbers
    )


def describe(profile: Profile) -> str:
    return "\n".join(
        f"{name.replace('_', ' ')}: {value}"
        for name, value in profile.model_dump().items()
        if value
    )


def tokens(text: str) -> int:
    """An estimate on the high side, since the tokenizer is the server's.

    Other scripts cost up to a token a byte.
    """
    plain = len(text.encode("ascii", "ignore"))
    return plain * 2 // 7 + len(text.encode(errors="replace")) - plain


def _start(text: str, room: int) -> str:
    while tokens(text) > room:
        shorter = text[: len(text) * room // tokens(text)]
        text = shorter.rpartition(" ")[0] or shorter
    return text


def _with_room_for_numbers(draft: str, room: int) -> str:
    sentences = split(draft)
    count = bisect(
        sentences,
        room,
        key=lambda each: tokens(draft[: each.span.end]) + each.number * NUMBER_TOKENS,
    )
    return draft if count == len(sentences) else draft[: sentences[count].span.start].rstrip()


def _recent(history: list[Message], draft: str, room: int) -> str:
    lines: list[str] = []
    for message in reversed(history):
        text = (
            message["content"].replace(draft, THE_DRAFT) if len(draft) > 100 else message["content"]
        )
        line = f"{'Learner' if message['role'] == 'user' else 'Tutor'}: {text}"
        if tokens(line) > room:
            return "\n".join(lines or [_start(line, max(room, 0))])
        room -= tokens(line)
        lines.insert(0, line)
    return "\n".join(lines)


def _notice(name: str, whole: str, read: str) -> tuple[str, ...]:
    if read == whole:
        return ()
    return (
        (
            f"Your {name} is too long for this model. The tutor read only the first "
            f"{len(read.split())} words."
        ),
    )
