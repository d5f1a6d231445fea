"""The designs that a new study can start from. Each is ready to pilot as it comes."""

from collections.abc import Callable
from typing import NamedTuple

from survey.design import Design, Layout
from survey.editing.template.ablation import ablation_design
from survey.editing.template.course import course_design
from survey.editing.template.paper import DEBRIEF, paper_design

__all__ = ["DEBRIEF", "PAPER", "TEMPLATES", "paper_design"]


class Template(NamedTuple):
    make: Callable[[str], Design]  # from a title
    summary: str
    layouts: tuple[Layout, ...] = ("within", "between")  # the first is its own

    def design(self, title: str, layout: str | None = None) -> Design:
        """In its own layout, unless it can have the one that is asked for."""
        design = self.make(title)
        design.layout = next((each for each in self.layouts if each == layout), self.layouts[0])
        return design


PAPER = "paper"
TEMPLATES = {
    PAPER: Template(
        paper_design, "which tutor do people prefer? Three tutors, two tasks and a survey."
    ),
    "ablation": Template(
        ablation_design,
        "which agent matters? MetaCrit whole, without each of its two checks, and multi-agent.",
    ),
    "course": Template(
        course_design,
        "do pupils write better afterwards? Classes practise with the tutor or with none, and "
        "raters score a pre-test, a post-test and a delayed test.",
        layouts=("between",),
    ),
}
