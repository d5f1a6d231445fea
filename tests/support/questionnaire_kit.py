"""A questionnaire with an item of each type, and ways to answer it."""

from survey.design import OwnQuestionnaire, QuestionnaireItem


def scale(id, **changes):
    usual = {"text": f"Statement {id}.", "lowest": 1, "highest": 5, "subscales": ["Calm"]}
    return QuestionnaireItem(id=id, **usual | changes)


def feelings(*asked):
    optional = {"required": False}
    items = [
        scale("A", options=["Never", "Always"]),
        scale("B", reversed=True, **optional),
        scale("C", **optional),
        QuestionnaireItem(
            id="place", text="Where?", kind="single", options=["Home", "=School"], **optional
        ),
        QuestionnaireItem(
            id="tools", text="Which?", kind="multiple", options=["Pen", "Phone", "PC"], **optional
        ),
        QuestionnaireItem(
            id="hours", text="How long?", kind="number", lowest=0, highest=24, **optional
        ),
        QuestionnaireItem(id="more", text="Anything else?", kind="text", **optional),
    ]
    return OwnQuestionnaire(key="feelings", title="Feelings", asked=list(asked), items=items)


def calm(*points):
    """The form's fields for A, B and C. None leaves one out."""
    return {f"choice{n}": point for n, point in enumerate(points, 1) if point is not None}
