"""The sources of outcomes. Each module is a `survey.editing.outcomes.Source`.

They are imported at start, so they import pandas only where they use it.
"""

from survey.editing.outcomes import Source
from survey.results.measures import aspects, drafts, questionnaires, raters, ratings

SOURCES: list[Source] = [
    ratings,
    aspects,
    questionnaires,
    raters,
    drafts,
]
