"""A study on a running site, with one participant in each arm."""

import uuid

from survey.analysis.arms import PAPER_ARMS
from tests.support.participant_kit import RemotePerson, open_on, short_design


def one_in_each_arm(site, **changes):
    design = short_design("between", **changes)
    design.tasks[0].prompts = ["Should school start later?"] * 3
    link = open_on(site, design)
    people = [RemotePerson(site, link).go_to("tutor") for _ in PAPER_ARMS]
    return {person.condition: person for person in people}


def stored(site, turn):
    return site.rows("SELECT * FROM tutor_turn WHERE id = ?", uuid.UUID(turn["id"]).hex)[0]
