"""What each agent says. A model writes the fields in order, so reasons come before verdicts."""

from pydantic import BaseModel, Field

from tutor.llm.quoting import exact_words, in_marks


class RawAnswer(BaseModel):
    background: str
    answer: str

    def as_text(self) -> str:
        return f"{self.background}\n{self.answer}"


class Concern(BaseModel):
    quote: str  # the exact words that are doubted; empty if the concern is about something else
    problem: str

    def as_text(self) -> str:
        return f"- {in_marks(self.quote)}: {self.problem}" if self.quote else f"- {self.problem}"


class Review(BaseModel):
    concerns: list[Concern] = Field(max_length=3)
    flag: bool

    def as_text(self) -> str:
        return "\n".join(concern.as_text() for concern in self.concerns) or "No concern."

    def checked_against(self, text: str) -> "Review":
        """Without invented quotes or repeats, and with a flag that says whether a concern was
        raised.
        """
        problems = {
            concern.problem.strip(): concern.quote
            for concern in self.concerns
            if concern.problem.strip()
        }
        concerns = [
            Concern(quote=exact_words(quote, text), problem=problem)
            for problem, quote in problems.items()
        ]
        return Review(concerns=concerns if self.flag else [], flag=self.flag)


class Synthesis(BaseModel):
    agreed: str
    conflicts: str
    settled: str
    unique: str
    merged: str
    answer: str
