"""How a study assigned its arms and used classes, for the methods paragraph and the ethics pack."""

from collections.abc import Iterator

from django.contrib.humanize.templatetags.humanize import apnumber
from django.template.defaultfilters import pluralize
from django.utils.text import get_text_list

from survey.design import BY_CLASS, Design
from survey.in_class.counts import invitations_of
from survey.models import Study


def strata_in_words(design: Design) -> str:
    """Empty if there are none."""
    names = {BY_CLASS: "class"} | {
        each.id: f"the answer to “{each.text}”" for each in design.background
    }
    return str(get_text_list([names[key] for key in design.assignment.strata], "and"))


def procedure(study: Study | None, design: Design) -> Iterator[str]:
    """A draft has no version to name its study, and has invited nobody."""
    if strata := strata_in_words(design):
        yield f"The blocks were dealt separately within strata of {strata}."
    if not design.assignment.in_classes:
        return
    if study and (counts := invitations_of(study)).invited:
        too_young = f", {counts.too_young} were too young" if counts.too_young else ""
        yield (
            f"We invited {counts.invited} pupil{pluralize(counts.invited)} in "
            f"{apnumber(counts.classes)} class{pluralize(counts.classes, 'es')}: {counts.agreed} "
            f"consented, {counts.declined} declined{too_young} and {counts.unanswered} did not "
            "answer."
        )
    yield (
        "In classes the tasks were ordinary assignments, which every pupil did in an arm. Consent "
        "was separate from the course. Only work that a pupil began after consenting was analysed, "
        "as it stood at their first hand-in, and no least number of messages was enforced. The "
        "site showed teachers only the handed-in texts and alerts of danger, and neither who had "
        "consented nor any arm."
    )
    if design.waves:
        yield (
            "A class's windows were the same for all its pupils, unless a teacher gave more time. "
            "Days were counted from its first day in place of consent, and from a wave's closing "
            "in place of a pupil's finishing it."
        )
