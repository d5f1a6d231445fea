"""What a table's marks add up to: their distribution, their agreement with people's scores, and
bias by group.
"""

from collections import Counter
from collections.abc import Sequence
from statistics import fmean
from typing import Any

from tutor.language.agreement import counts, mean_with_interval, round_to, scale_of, score_agreement
from tutor.lib.tables import BadTable, fold
from tutor.marking.essays import Essays, is_missing, number_in, same_label
from tutor.marking.raters import Mark

Report = dict[str, Any]
Scores = Sequence[float | None]
NO_GROUP = "(not given)"
NO_ESSAY = "This row has no essay, so it is left out of the figures."
MOST_ROWS_NAMED = 10


def report(
    essays: Essays,
    marks: Sequence[Mark],
    traits: Sequence[str],
    human: int | None = None,
    group: int | None = None,
) -> Report:
    """`human` and `group` are the indices of columns.

    A column with a trait's name holds people's scores for that trait.
    """
    empty, marks = essays.empty, of_essays_only(essays, marks)
    scored = [mark for mark in marks if mark.score is not None]
    ends = scored[0].scale if scored else Mark().scale
    warnings: list[str] = []
    by_trait = {
        trait: _human_scores(essays, column, ends, warnings)
        for trait in traits
        if (column := _trait_column(essays, trait, warnings)) is not None
    }
    overall, source = None, None
    if human is not None:
        overall = _human_scores(essays, human, ends, warnings)
        source = f"the column “{essays.table.header[human]}”"
    scale = scale_of(min(0, ends[0]), ends[1], _step([overall or [], *by_trait.values()]))
    if overall is None and by_trait and len(by_trait) == len(traits):
        overall = [_mean_of_all(row) for row in zip(*by_trait.values(), strict=True)]
        source = "the mean of the traits"
    machine = [mark.score for mark in marks]
    summary: Report = {
        "rows": len(marks),
        "scored": len(scored),
        "zeros": sum(mark.score == 0 for mark in scored),
        "not_scored": [
            {"row": row, "reason": mark.reason}
            for row, mark, is_empty in zip(essays.row_numbers, marks, empty, strict=True)
            if mark.score is None and not is_empty
        ],
        "empty": sum(empty),
        "mean": _mean(machine),
        "distribution": distribution(
            [score for score in machine if score is not None], ends, 0.5 if traits else 1
        ),
        "agreement": None,
        "groups": (
            None
            if group is None
            else _groups(essays.cells(group), machine, overall or [None] * len(marks))
        ),
        "warnings": warnings,
    }
    if overall is not None or by_trait:
        summary["agreement"] = {"human": source} | _agreement(marks, overall, by_trait, scale)
    return summary


def of_essays_only(essays: Essays, marks: Sequence[Mark]) -> list[Mark]:
    """A rater gives blank text 0, but an absent pupil has earned no score."""
    return [
        Mark(reason=NO_ESSAY) if empty else mark
        for mark, empty in zip(marks, essays.empty, strict=True)
    ]


def distribution(scores: Sequence[float], ends: tuple[float, float], step: float) -> list[Report]:
    counted = Counter(round_to(score, step) for score in scores)
    scale = scale_of(min([0, ends[0], *counted]), max([ends[1], *counted]), step)
    return [{"score": score, "essays": counted[score]} for score in scale]


def _agreement(
    marks: Sequence[Mark], overall: Scores | None, by_trait: dict[str, Scores], scale: list[float]
) -> Report:
    pairs = _pairs([mark.score for mark in marks], overall or [None] * len(marks))
    traits = {
        trait: score_agreement(*_pairs([_trait(mark, trait) for mark in marks], scores), scale)
        for trait, scores in by_trait.items()
    }
    return {
        "scale": scale,
        "step": scale[1] - scale[0],
        "score": score_agreement(*pairs, scale),
        "counts": counts(*pairs, scale).astype(int).tolist(),
        "traits": traits,
        "mean_trait_rmse": _mean([figures["rmse"]["value"] for figures in traits.values()]),
    }


def _groups(labels: Sequence[str], machine: Scores, human: Scores) -> list[Report]:
    members: dict[str, list[int]] = {}
    for row, label in enumerate(labels):
        members.setdefault(same_label(label), []).append(row)
    groups = []
    for rows in sorted(members.values(), key=len, reverse=True):
        ours, theirs = _pairs([machine[row] for row in rows], [human[row] for row in rows])
        groups.append(
            {
                "group": Counter(labels[row] for row in rows).most_common(1)[0][0] or NO_GROUP,
                "rows": len(rows),
                "mean": _mean([machine[row] for row in rows]),
                "n": len(ours),
                "human_mean": _mean(theirs),
                "bias": mean_with_interval(
                    [one - other for one, other in zip(ours, theirs, strict=True)]
                ),
            }
        )
    return groups


def _trait_column(essays: Essays, trait: str, warnings: list[str]) -> int | None:
    """Nobody asked for this column, so one that holds comments, or is there
    twice, stops nothing.
    """
    if fold(trait) not in map(fold, essays.table.header):
        return None
    try:
        column = essays.index_of(trait)
    except BadTable as error:
        warnings.append(f"{trait} is not compared. {error}")
        return None
    return column if any(number_in(cell) is not None for cell in essays.cells(column)) else None


def _human_scores(
    essays: Essays, column: int, ends: tuple[float, float], warnings: list[str]
) -> Scores:
    """A cell that is no score on the rater's scale is left out.

    If most are not, the few that fit prove nothing.
    """
    name = essays.table.header[column]
    # A row with no essay, such as a total under the table, has nothing that was rated.
    cells = [
        "" if empty else cell
        for cell, empty in zip(essays.cells(column), essays.empty, strict=True)
    ]
    lowest, highest = min(0, ends[0]), ends[1]
    scores = [
        None if (one := number_in(cell)) is None or not lowest <= one <= highest else one
        for cell in cells
    ]
    rows = zip(essays.row_numbers, cells, scores, strict=True)
    unusable = [
        f"row {row} (“{cell[:20]}”)"
        for row, cell, score in rows
        if score is None and not is_missing(cell)
    ]
    if not unusable:
        return scores
    wanted = f"a number from {lowest:g} to {highest:g}"
    if len(unusable) > len(scores) - scores.count(None):
        warnings.append(
            f"“{name}” is not compared: most of its cells, such as {unusable[0]}, are not {wanted}."
        )
        return [None] * len(cells)
    more = f" and {len(unusable) - MOST_ROWS_NAMED} more" if len(unusable) > MOST_ROWS_NAMED else ""
    warnings.append(
        f"Not compared, since “{name}” is not {wanted}: "
        f"{', '.join(unusable[:MOST_ROWS_NAMED])}{more}."
    )
    return scores


def _step(columns: Sequence[Scores]) -> float:
    """A machine's 3.5 could never agree with people who give only whole points."""
    return 0.5 if any(score and score % 1 for column in columns for score in column) else 1


def _pairs(machine: Scores, human: Scores) -> tuple[list[float], list[float]]:
    both = [
        (one, other)
        for one, other in zip(machine, human, strict=True)
        if one is not None and other is not None
    ]
    return [one for one, _ in both], [other for _, other in both]


def _trait(mark: Mark, trait: str) -> float | None:
    return mark.traits[trait].value if trait in mark.traits else None


def _mean(scores: Scores) -> float | None:
    given = [score for score in scores if score is not None]
    return fmean(given) if given else None


def _mean_of_all(scores: Scores) -> float | None:
    return None if None in scores else _mean(scores)
