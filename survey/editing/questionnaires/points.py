"""The points at which a questionnaire can be asked.

A design names one by its moment, with a wave's or a task's key: `start`, `end:post_test`,
`task:essay`. With waves, the study starts with its first wave and ends with its last.
"""

from typing import NamedTuple

from survey.design import Design, Moment, OwnQuestionnaire


class Point(NamedTuple):
    moment: Moment
    wave: str = ""
    task: str = ""
    position: int = 0  # of the trial that it follows


def asked_at(design: Design, point: Point) -> list[OwnQuestionnaire]:
    names = {f"{point.moment}:{point.task or point.wave}"}
    waves = [wave.key for wave in design.waves] or [""]
    if (point.moment, point.wave) in (("start", waves[0]), ("end", waves[-1])):
        names.add(point.moment)
    return [each for each in design.questionnaires if names.intersection(each.asked)]


def points_in_words(design: Design) -> dict[str, str]:
    points = {"start": "At the start of the study"}
    for wave in design.waves:
        points[f"start:{wave.key}"] = f"At the start of the wave “{wave.title}”"
        points[f"end:{wave.key}"] = f"At the end of the wave “{wave.title}”"
    for task in design.tasks:
        points[f"trial:{task.key}"] = f"After each arm in the task “{task.title}”"
        points[f"task:{task.key}"] = f"After the task “{task.title}”"
    return points | {"end": "At the end of the study"}


def points_to_offer(design: Design, chosen: list[str]) -> dict[str, str]:
    """Between subjects a task has one arm, so after the arm is much the same as after the task."""
    return {
        name: words
        for name, words in points_in_words(design).items()
        if design.layout == "within" or name in chosen or not name.startswith("trial:")
    }


def when_asked(design: Design, questionnaire: OwnQuestionnaire) -> str:
    points = points_in_words(design).items()
    chosen = [words[0].lower() + words[1:] for name, words in points if name in questionnaire.asked]
    return "; ".join(chosen) or "at no point yet"
