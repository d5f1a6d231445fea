"""Which ways of assigning arms can run."""

from collections.abc import Iterator

from survey.design import BY_CLASS, Design

MOST_STRATA = 3  # each further one leaves fewer people in a stratum than a block needs
NEEDS_CLASSES = "Tick “Let teachers bring their classes” first."


def problems_with_assignment(design: Design) -> Iterator[tuple[str, str]]:
    """Each with the path that it is about."""
    assignment = design.assignment
    if assignment.unit == "class":
        if not assignment.in_classes:
            yield (
                "assignment.unit",
                f"Whole classes can be assigned only in classes. {NEEDS_CLASSES}",
            )
        if design.layout == "within":
            yield "assignment.unit", "Whole classes need the layout between subjects."
        if assignment.strata:
            yield "assignment.strata", "Strata are for assigning each person, not whole classes."
    elif BY_CLASS in assignment.strata and not assignment.in_classes:
        yield "assignment.strata", f"The class can be a stratum only in classes. {NEEDS_CLASSES}"
    if len(assignment.strata) > MOST_STRATA:
        yield "assignment.strata", f"Choose at most {MOST_STRATA}, or the blocks would never fill."
