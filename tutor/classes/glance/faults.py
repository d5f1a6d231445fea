"""The commonest language errors, and the commonest flaws of reasoning."""

from collections import defaultdict
from dataclasses import dataclass

from tutor.classes.glance.texts import Text
from tutor.classes.marking.notes import TutorNote
from tutor.drafts.advice import ADVICE
from tutor.drafts.flaw_help import HELP
from tutor.drafts.note_making import type_named
from tutor.language.proofreading import TYPES, UNKNOWN
from tutor.models import Note
from tutor.pipeline.terms import Flaw

FLAW_NAMES: dict[Flaw, str] = {
    "false_fact": "A doubtful fact",
    "stereotype": "A claim about a whole group",
    "personal_attack": "An attack on the person",
    "contradiction": "A contradiction",
    "bad_numbers": "Numbers that do not show it",
    "false_cause": "A cause that is not shown",
    "false_dilemma": "Only two choices",
    "anecdote": "One story as proof",
    "circle": "A reason that repeats the claim",
    "other": "Other doubts",
}
TYPE_BY_TITLE = {title: key for key, title in TYPES.items()}

Case = tuple[Text, TutorNote]


@dataclass(frozen=True)
class Fault:
    """A type of error, or a kind of flaw."""

    key: str
    name: str
    advice: str
    cases: list[Case]

    @property
    def pupils(self) -> int:
        return len({text.pupil_id for text, _ in self.cases})

    @property
    def times(self) -> int:
        return len(self.cases)


def common_errors(texts: list[Text]) -> list[Fault]:
    by_type = defaultdict(list)
    for text, note in _cases(texts, Note.Kind.LANGUAGE):
        by_type[TYPE_BY_TITLE.get(note.title) or type_named(note.title)].append((text, note))
    by_type.pop(UNKNOWN, None)
    return _ranked(
        [Fault(key, TYPES.get(key, key), ADVICE.get(key, ""), by_type[key]) for key in by_type]
    )


def common_flaws(texts: list[Text]) -> list[Fault]:
    by_flaw = defaultdict(list)
    for text, note in _cases(texts, Note.Kind.REASONING):
        by_flaw[note.flaw if note.flaw in FLAW_NAMES else "other"].append((text, note))
    return _ranked(
        [
            Fault(flaw, name, _tip_on(flaw), by_flaw[flaw])
            for flaw, name in FLAW_NAMES.items()
            if flaw in by_flaw
        ]
    )


def _cases(texts: list[Text], kind: str) -> list[Case]:
    return [(text, note) for text in texts for note in text.notes if note.kind == kind]


def _tip_on(flaw: Flaw) -> str:
    tip, _ = HELP[flaw]
    return tip[0].upper() + tip[1:]


def _ranked(faults: list[Fault]) -> list[Fault]:
    """Those that the most pupils make come first."""
    return sorted(faults, key=lambda fault: (-fault.pupils, -fault.times, fault.name))
