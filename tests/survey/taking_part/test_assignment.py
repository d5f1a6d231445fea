import hashlib
from collections import Counter
from dataclasses import astuple
from itertools import pairwise

import pytest

from survey.editing.template import paper_design
from survey.taking_part.assignment import arm_of, assign, block_size
from tests.support.arms_kit import arm, design_with

WITHIN, BETWEEN = paper_design(), paper_design(layout="between")
seeds = pytest.mark.parametrize("seed", [0, 7, 2**31 - 1])


def trials(design, seed, slots, task):
    return [[trial for trial in assign(design, seed, slot) if trial.task == task] for slot in slots]


@seeds
@pytest.mark.parametrize("task", ["analytical", "anecdote"])
def test_every_block_of_six_balances_orders_and_prompts(seed, task):
    for start in range(0, 60, 6):
        block = trials(WITHIN, seed, range(start, start + 6), task)
        assert len({arm_of(each) for each in block}) == 6
        assert all({trial.prompt for trial in each} == {1, 2, 3} for each in block)
        for other in ("condition", "position"):
            pairs = Counter(
                (getattr(trial, other), trial.prompt) for each in block for trial in each
            )
            assert list(pairs.values()) == [2] * 9


@seeds
def test_eighteen_people_cross_every_order_with_every_rotation_of_prompts(seed):
    assert (
        len(
            {
                (arm_of(each), each[0].prompt)
                for each in trials(WITHIN, seed, range(18), "analytical")
            }
        )
        == 18
    )


@seeds
def test_between_subjects_each_keeps_one_tutor_and_blocks_are_balanced(seed):
    people = [assign(BETWEEN, seed, slot) for slot in range(9)]
    assert all(len(each) == 2 and each[0].condition == each[1].condition for each in people)
    assert all(
        len({arm_of(each) for each in people[start : start + 3]}) == 3 for start in (0, 3, 6)
    )
    assert len({(each[0].condition, each[0].prompt) for each in people}) == 9


def test_a_name_says_nothing_about_the_condition_or_position():
    people = trials(WITHIN, 1, range(900), "analytical")
    for other in ("condition", "position"):
        pairs = Counter((getattr(trial, other), trial.label) for each in people for trial in each)
        assert len(pairs) == 9 and all(250 < count < 350 for count in pairs.values())


def test_the_seed_decides_the_assignment():
    first, again, other = (trials(WITHIN, seed, range(12), "analytical") for seed in (1, 1, 2))
    assert first == again != other


def test_the_papers_arms_are_assigned_as_the_first_release_assigned_them():
    rows = [
        astuple(trial)[:5]  # the release knew no waves
        for design in (WITHIN, BETWEEN)
        for seed in (0, 7)
        for slot in range(60)
        for trial in assign(design, seed, slot)
    ]
    assert hashlib.sha256(repr(rows).encode()).hexdigest()[:16] == "cab441bdd3ebe8a7"


def is_even(counts, cells):
    return len(counts) == cells and len(set(counts.values())) == 1


@pytest.mark.parametrize("count", [2, 3, 4, 5, 6])
def test_any_number_of_arms_is_balanced_for_position_carry_over_and_prompt(count):
    design = design_with([arm(f"Arm {number}") for number in range(count)])
    size, prompts = block_size(design), len(design.tasks[0].prompts)
    assert size == (2 * count if count % 2 else count)
    people = [assign(design, 5, slot) for slot in range(size * prompts)]
    for start in range(0, len(people), size):
        block = people[start : start + size]
        met = [trial for each in block for trial in each]
        follows = Counter((a.condition, b.condition) for each in block for a, b in pairwise(each))
        assert is_even(follows, count * (count - 1))
        assert is_even(Counter((trial.condition, trial.position) for trial in met), count**2)
        assert is_even(Counter((trial.condition, trial.prompt) for trial in met), count**2)
    for each in people:
        assert (
            len({trial.prompt for trial in each}) == len({trial.label for trial in each}) == count
        )
    positions = Counter((trial.position, trial.prompt) for each in people for trial in each)
    assert is_even(positions, count * prompts)
    design.layout = "between"
    alone = [assign(design, 5, slot)[0] for slot in range(count * prompts)]
    assert len({trial.condition for trial in alone[:count]}) == count
    assert is_even(Counter((trial.condition, trial.prompt) for trial in alone), count * prompts)
