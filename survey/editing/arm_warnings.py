"""What a researcher should know of their arms. None of it stops a design from being saved."""

import re
from collections.abc import Iterable, Iterator
from itertools import combinations

from survey.design import Arm, Design
from survey.editing.arm_differences import differences, own_wording
from survey.editing.arm_rules import steps_run_by
from survey.editing.template import DEBRIEF
from tutor.for_studies import endpoints_by_name
from tutor.pipeline.conditions import CONDITIONS


def threats_to_blinding(design: Design) -> Iterator[str]:
    """Where participants could tell the arms apart."""
    tutors = design.tutors
    if design.controls:
        yield f"Participants in {_named(design.controls)} know that they have no tutor."
    if len({frozenset(design.desk_of(arm)) for arm in tutors}) > 1:
        who = "Everybody" if design.layout == "within" else "People who compare their screens"
        yield f"The desks differ. {who} will see that."
    if len({arm.endpoint for arm in tutors}) > 1:
        yield (
            "The models differ, and each has its own style and speed. The even wait hides only the "
            "time to the first word, and learns the slower model’s from the first turns."
        )
    if not design.even_wait and len(tutors) > 1:
        yield "The wait is not evened out, so an arm with fewer steps answers sooner."
    scoring = [arm for arm in tutors if any(step.name == "assess" for step in steps_run_by(arm))]
    if 0 < len(scoring) < len(tutors):
        yield f"Only the replies of {_named(scoring)} are given a score to tell the participant."
    if any(own_wording(one) != own_wording(other) for one, other in combinations(tutors, 2)):
        yield "Other wording can change a reply’s tone or length. Compare them in the playground."
    yield from _names_shown(design)


def _names_shown(design: Design) -> Iterator[str]:
    texts = {"title": design.title, "consent text": design.consent}
    for where, text in texts.items():
        if shown := [arm for arm in design.tutors if _holds(text, arm.name)]:
            yield f"The {where} has the name {_named(shown)}, and participants read it."


def _holds(text: str, name: str) -> bool:
    """A name of a letter or two, such as “A”, is in any text."""
    return len(name) > 2 and bool(re.search(rf"(?<!\w){re.escape(name)}(?!\w)", text))


def things_to_check(design: Design) -> Iterator[str]:
    for pair in combinations(design.arms, 2):
        if not differences(design, pair):
            yield f"{_named(pair)} do not differ."
    for arm in design.arms:
        if arm.name in CONDITIONS and arm.name != arm.condition:
            yield f"“{arm.name}” is named after a condition that it does not run. Rename it."
        if unused := sorted(arm.prompts.keys() - own_wording(arm).keys()):
            yield f"“{arm.name}” never uses its own wording of {', '.join(unused)}."
        if arm.endpoint and arm.endpoint not in endpoints_by_name():
            yield f"“{arm.name}” needs the endpoint “{arm.endpoint}”, which this site lacks."
    if design.layout == "within" and any(len(t.prompts) < len(design.arms) for t in design.tasks):
        yield f"Each task needs {len(design.arms)} prompts, one for each arm. Add them under Tasks."
    if design.debrief == DEBRIEF and not design.has_paper_arms:
        yield "The debrief still describes the template’s three tutors."
    yield from _of_controls(design)


def _of_controls(design: Design) -> Iterator[str]:
    if design.controls:
        yield (
            f"Nobody rates {_named(design.controls)} or answers questions about a tutor there, so "
            "compare arms by their drafts. Say in the consent text that there may be no tutor."
        )
    if design.controls and design.layout == "between" and design.plan.exclusions.attention_check:
        yield "Only those with a tutor get the attention check, so only they can be excluded by it."
    if design.layout == "within" and len(design.tutors) == 1:
        yield "With one tutor there is nothing to choose between, so the questions are not asked."


def _named(arms: Iterable[Arm]) -> str:
    *others, last = (f"“{arm.name}”" for arm in arms)
    return f"{', '.join(others)} and {last}" if others else last
