"""Every pupil's arm and prompts. They are drawn once, and no later answer changes them."""

from dataclasses import asdict

from survey.design import Design
from survey.models import InvitedPupil, Study, Version
from survey.taking_part import enrolment, strata
from survey.taking_part.assignment import PlannedTrial, arm_of, assign, assign_in_arm

OTHERS = "pupils who are not in the study"  # it names sequences of blocks


def latest_version(study: Study) -> Version:
    return study.versions.latest("number")


def locked(pupil: InvitedPupil) -> InvitedPupil:
    """Their row as it is now, made if need be. The study is locked until the transaction ends."""
    study = enrolment.locked(pupil.study_id)
    return study.invited_pupils.get_or_create(
        user=pupil.user, defaults={"study_class": pupil.study_class, "answer": pupil.answer}
    )[0]


def arm_for_a_class(study: Study, design: Design) -> str:
    """Empty unless whole classes are assigned. Call it with the study locked."""
    if design.assignment.unit != "class":
        return ""
    return arm_of(assign(design, *strata.next_in(study, strata.CLASSES)))


def place(pupil: InvitedPupil) -> Version:
    """Gives a `locked` pupil an arm, and their participant its trials. Returns their version."""
    participant = pupil.participant
    if pupil.version is None:
        pupil.version = participant.version if participant else latest_version(pupil.study)
        pupil.planned_trials = [asdict(trial) for trial in _draw(pupil, pupil.version.design)]
        pupil.save(update_fields=["version", "planned_trials"])
    if participant and not participant.trials.exists():
        participant.stratum = strata.stratum_of(participant)
        enrolment.give_trials(participant, [PlannedTrial(**each) for each in pupil.planned_trials])
    return pupil.version


def _draw(pupil: InvitedPupil, design: Design) -> list[PlannedTrial]:
    """Those who have not consented have blocks of their own, so they unbalance no other."""
    study, study_class = pupil.study, pupil.study_class
    if study_class.arm:
        sequence = f"{study_class.pseudonym} {'in' if pupil.participant else 'out'}"
        return assign_in_arm(design, study_class.arm, *strata.next_in(study, sequence))
    if pupil.participant:
        sequence = strata.stratum_of(pupil.participant) or strata.EVERYBODY
    else:
        sequence = f"{OTHERS} {study_class.pseudonym}"
    return assign(design, *strata.next_in(study, sequence))
