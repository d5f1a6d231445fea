"""The responses to a researcher's own questionnaires: a table for each, with a row a response."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from survey.analysis.arms import AND
from survey.design import Design, OwnQuestionnaire, QuestionnaireItem, Score
from survey.editing.questionnaires.points import when_asked
from survey.editing.questionnaires.words import MISSING_ITEMS, item_in_words
from survey.export.tables import Frames, table
from survey.models import Study
from survey.results.questionnaires.responses import Batch, batches_of
from survey.results.tidy import Tables

if TYPE_CHECKING:
    import pandas as pd

WHERE = "condition moment task position"
ITEMS, TEXTS = "questionnaire_items", "questionnaire_texts_possibly_identifying"
MEANINGS = {
    "questionnaire": "The questionnaire's key.",
    "moment": (
        "When it was asked: at the start or end of the study or wave, after the task, or after "
        "the trial in `position`. The position is 0 at any other moment."
    ),
    "item": "The item's id. questionnaire_items.csv has its wording.",
    "item_type": "scale, single (choice), multiple (choice), number, whole (number) or text.",
    "lowest": "The lowest point of the scale, or the lowest number that was allowed.",
    "highest": "The highest point of the scale, or the highest number that was allowed.",
    "reversed": "TRUE if the item is turned round in the scores: lowest + highest - answer.",
    "subscales": "The subscales that the item counted toward in that version, with | between.",
    "required": "TRUE if the item had to be answered.",
}
README = f"""
The study's own questionnaires:
  responses_KEY.csv        a row for each response: the answers as given, and their scores
  {ITEMS}.csv  each item's wording, options and scoring, by version
  {TEXTS}.csv  the free texts: POSSIBLY IDENTIFYING
A response that was changed after closing has two rows: as it stood then, and as it was left.
"""


@dataclass
class Files:
    shareable: Frames = field(default_factory=dict)
    private: Frames = field(default_factory=dict)
    # Of the columns that are named after items and subscales, by file and column.
    meanings: dict[str, dict[str, str]] = field(default_factory=dict)


def files_of(study: Study, designs: dict[int, Design], tidy: Tables) -> Files:
    import pandas as pd

    files, versions = Files(), [(n, each) for n in designs for each in designs[n].questionnaires]
    if not versions:
        return files
    batches = batches_of(study, with_late=True)
    for key in dict.fromkeys(each.key for _, each in versions):
        name = f"responses_{key}"
        meanings = _meanings([each for _, each in versions if each.key == key])
        rows = [_wide(batch) for batch in batches if batch.questionnaire.key == key]
        files.shareable[name] = _table(rows, [*WHERE.split(), *meanings], study, tidy)
        files.meanings[f"{name}.csv"] = meanings
    items = [_item(each, item) | {"version": n} for n, each in versions for item in each.items]
    files.shareable[ITEMS] = pd.DataFrame(items).assign(simulated=study.simulated)
    texts = [text for batch in batches for text in _texts(batch)]
    files.private[TEXTS] = _table(
        texts, ["questionnaire", *WHERE.split(), "item", "text"], study, tidy
    )
    return files


def _table(
    parts: list["pd.DataFrame"], columns: list[str], study: Study, tidy: Tables
) -> "pd.DataFrame":
    import pandas as pd

    rows = pd.concat(parts, ignore_index=True) if parts else pd.DataFrame()
    rows = rows.reindex(columns=["participant", *columns, "version", "wave", "after_closing"])
    return table(rows.assign(simulated=study.simulated), " ".join(columns), tidy)


def _wide(batch: Batch) -> "pd.DataFrame":
    import pandas as pd

    columns = {}
    for item in batch.questionnaire.items:
        given = batch.answers[item.id]
        if item.kind == "multiple":
            columns[f"item_{item.id}"] = given.map(AND.join, na_action="ignore")
        elif item.kind != "text":
            columns[f"item_{item.id}"] = given
    for score in batch.questionnaire.scores:
        if score.is_subscale or score.items[0].reversed:
            columns[f"score_{score.key}"] = batch.scored(score)
    return pd.concat([batch.about, pd.DataFrame(columns)], axis="columns")


def _meanings(versions: list[OwnQuestionnaire]) -> dict[str, str]:
    """In the words of the last version that has the column."""
    items = {
        f"item_{item.id}": f"The answer as given to “{item.text}” {item_in_words(item)}"
        + (" The chosen options have | between them." if item.kind == "multiple" else "")
        for each in versions
        for item in each.items
        if item.kind != "text"
    }
    scores = {}
    for score in (score for each in versions for score in each.scores):
        ids = ", ".join(
            f"{item.id} (reversed)" if item.reversed else item.id for item in score.items
        )
        if score.is_subscale:
            scores[f"score_{score.key}"] = f"“{score.name}”, {score.limits}: {ids}. {MISSING_ITEMS}"
        elif score.items[0].reversed:
            scores[f"score_{score.key}"] = f"The score of {ids}."
    return items | scores


def _texts(batch: Batch) -> Iterator["pd.DataFrame"]:
    for item in batch.questionnaire.items:
        if item.kind == "text":
            about = {"questionnaire": batch.questionnaire.key, "item": item.id}
            yield batch.about.assign(**about, text=batch.answers[item.id]).dropna(subset="text")


def _item(questionnaire: OwnQuestionnaire, item: QuestionnaireItem) -> dict[str, Any]:
    labelled = [
        f"{point} ({label})" if label else str(point) for point, label in item.labels.items()
    ]
    return {
        "questionnaire": questionnaire.key,
        "item": item.id,
        "item_type": item.kind,
        "wording": item.text,
        "options": AND.join(labelled or item.options),
        "lowest": item.lowest,
        "highest": item.highest,
        "reversed": item.reversed,
        "subscales": AND.join(item.subscales),
        "required": item.required,
    }


def _subscale(score: Score) -> str:
    turned = sum(item.reversed for item in score.items)
    size = "1 item" if len(score.items) == 1 else f"{len(score.items)} items"
    return f"“{score.name}” had {size} {score.limits}, with {turned or 'none'} reversed."


def sentences(design: Design) -> Iterator[str]:
    """For the methods paragraph."""
    has_subscales = False
    for each in design.questionnaires:
        subscales = [f"“{score.name}”" for score in each.scores if score.is_subscale]
        has_subscales |= bool(subscales)
        size = "1 item" if len(each.items) == 1 else f"{len(each.items)} items"
        if subscales:
            size += f"; subscales: {', '.join(subscales)}"
        yield f"The questionnaire “{each.title}” ({size}) was asked {when_asked(design, each)}."
        yield from (_subscale(score) for score in each.scores if score.is_subscale)
    if has_subscales:
        yield MISSING_ITEMS
