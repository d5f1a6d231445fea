"""What an assignment is, apart from its class, its times and its rubric: what a copy keeps."""

from typing import Annotated, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, model_validator

from tutor.backends.database import storable
from tutor.models import ClassTask
from tutor.pipeline.terms import MAX_TASK_CHARS
from tutor.practice.exams import MAX_MINUTES
from tutor.practice.tasks import MAX_WORD_TARGET
from tutor.web.forms import MAX_TITLE_CHARS

MAX_SOURCES = 10
MAX_SOURCE_CHARS = 30_000  # of all together
MAX_FOCUS_CHARS = 1_000
MAX_ROUNDS = 100

Text = Annotated[str, AfterValidator(storable)]


def check_word_range(words: int | None, max_words: int | None) -> None:
    if words and max_words and max_words < words:
        raise ValueError(f"The most words, {max_words}, cannot be under the fewest, {words}.")


def check_source_size(texts: list[str]) -> None:
    if (size := sum(map(len, texts))) > MAX_SOURCE_CHARS:
        raise ValueError(
            f"The source texts have {size:,} characters together, and the limit is "
            f"{MAX_SOURCE_CHARS:,}."
        )


class Source(BaseModel):
    model_config = ConfigDict(extra="forbid", str_strip_whitespace=True)

    title: Text = Field("", max_length=MAX_TITLE_CHARS)
    text: Text = Field(min_length=1)


class Content(BaseModel):
    # A misspelt rule in a file must not pass as the default.
    model_config = ConfigDict(extra="forbid", str_strip_whitespace=True, use_enum_values=True)

    title: Text = Field(min_length=1, max_length=MAX_TITLE_CHARS)
    text: Text = Field(min_length=1, max_length=MAX_TASK_CHARS)
    sources: list[Source] = Field([], max_length=MAX_SOURCES)
    words: int | None = Field(None, ge=1, le=MAX_WORD_TARGET)
    max_words: int | None = Field(None, ge=1, le=MAX_WORD_TARGET)
    late_work: ClassTask.LateWork = ClassTask.LateWork.ACCEPTED
    help: ClassTask.Help = ClassTask.Help.ALL
    feedback_rounds: int | None = Field(None, ge=1, le=MAX_ROUNDS)
    show_scores: bool = True
    exam_minutes: int | None = Field(None, ge=1, le=MAX_MINUTES)
    focus: Text = Field("", max_length=MAX_FOCUS_CHARS)

    @model_validator(mode="after")
    def _fits_together(self) -> Self:
        check_word_range(self.words, self.max_words)
        check_source_size([source.text for source in self.sources])
        return self


def content_of(task: ClassTask) -> dict[str, object]:
    return {name: getattr(task, name) for name in Content.model_fields}
