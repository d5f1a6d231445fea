"""Why a learner's message is not taken. The JSON routes turn each into an answer."""


class Busy(Exception):
    """The conversation has a turn that is not finished.

    A constraint in the database holds this rule.
    """


class Closed(Exception):
    """The conversation can only be read."""


class OverLimit(Exception):
    """Its text is for the learner."""
