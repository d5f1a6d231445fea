"""Balanced blocks within strata. Each stratum has a seeded sequence of blocks of its own."""

import hashlib
from collections.abc import Mapping
from random import Random

from survey.design import BY_CLASS, Design
from survey.models import BlockSequence, Participant, Study

UNKNOWN = "none"  # in the place of a class or an answer
EVERYBODY = "everybody"  # the one sequence of a study in classes that has no strata
CLASSES = "whole classes"  # the sequence that deals them


def needs_answers(design: Design) -> bool:
    return any(key != BY_CLASS for key in design.assignment.strata)


def stratum_named(design: Design, cluster: str, background: Mapping[str, str]) -> str:
    """Such as "class: C-7KQ2; Q2: Beginner". Empty in a design with no strata."""
    known = {**background, BY_CLASS: cluster}
    return "; ".join(f"{key}: {known.get(key) or UNKNOWN}" for key in design.assignment.strata)


def stratum_of(participant: Participant) -> str:
    background = dict(participant.answers.filter(task="").values_list("question", "text"))
    return stratum_named(participant.version.design, participant.cluster, background)


def next_in(study: Study, sequence: str) -> tuple[int, int]:
    """The sequence's seed, and its next slot. Call it with the study locked."""
    digest = hashlib.sha256(sequence.encode()).hexdigest()
    counter, _ = BlockSequence.objects.get_or_create(study=study, digest=digest)
    slot = counter.dealt
    counter.dealt += 1
    counter.save(update_fields=["dealt"])
    return seed_of(study.seed, sequence), slot


def seed_of(studys_seed: int, sequence: str) -> int:
    return Random(f"{studys_seed} {sequence}").randrange(2**31)
