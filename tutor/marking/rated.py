"""The rows of a table that a scorer can be fitted to."""

from dataclasses import dataclass, field

from tutor.language.screening import screen
from tutor.language.words import plain
from tutor.lib.tables import BadTable
from tutor.marking.essays import Essays

FEWEST_ESSAYS, MOST_ESSAYS = 20, 15_000  # memory grows with the square: about 8 GB at the most
WIDEST_SCALE = 200


@dataclass
class RatedEssays:
    traits: list[str]
    texts: list[str] = field(default_factory=list)  # as the scorer will read them
    scores: list[list[float]] = field(default_factory=list)
    left_out: list[dict[str, int | str]] = field(default_factory=list)  # {row, reason}
    notices: list[str] = field(default_factory=list)


def rated_essays(essays: Essays, columns: list[str]) -> RatedEssays:
    """Raises BadTable if no fit is possible."""
    indices = dict.fromkeys(essays.index_of(name) for name in columns)
    rated = RatedEssays([essays.table.header[index] for index in indices], notices=essays.notices)
    if len(essays.texts) > MOST_ESSAYS:
        raise BadTable(
            f"It has {len(essays.texts):,} essays, and a fit takes at most {MOST_ESSAYS:,}. Use a "
            "sample."
        )
    for row, text, *scores in zip(
        essays.row_numbers, essays.texts, *map(essays.numbers, rated.traits), strict=True
    ):
        screened = screen(plain(text))
        if reason := screened.zero_reason or ("A score is missing." if None in scores else ""):
            rated.left_out.append({"row": row, "reason": reason})
        else:
            rated.texts.append(screened.text)
            rated.scores.append(scores)
    _check(rated)
    return rated


def _check(rated: RatedEssays) -> None:
    if (different := len(set(rated.texts))) < FEWEST_ESSAYS:
        raise BadTable(
            f"It has {different} different essays in English with all their scores. "
            f"A fit needs at least {FEWEST_ESSAYS}, and a good one several hundred."
        )
    for trait, scores in zip(rated.traits, zip(*rated.scores, strict=True), strict=True):
        if len(set(scores)) == 1:
            raise BadTable(
                f"Every essay has {scores[0]:g} under “{trait}”, so there is nothing to learn "
                "from it."
            )
    lowest, highest = min(map(min, rated.scores)), max(map(max, rated.scores))
    if highest - lowest > WIDEST_SCALE:
        raise BadTable(
            f"Its scores run from {lowest:g} to {highest:g}. A scale spans at most {WIDEST_SCALE} "
            "points."
        )
