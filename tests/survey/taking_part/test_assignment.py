from collections import Counter

import pytest

from survey.editing.template import paper_design
from survey.taking_part.assignment import arm_of, assign

WITHIN, BETWEEN = paper_design(), paper_design(layout="between")
seeds = pytest.mark.parametrize("seed", [0, 7, 2**31 - 1])


def places(design, seed, slots, task):
    return [[place for place in assign(design, seed, slot) if place.task == task] for slot in slots]


@seeds
@pytest.mark.parametrize("task", ["analytical", "anecdote"])
def test_every_block_of_six_balances_orders_and_prompts(seed, task):
    for start in range(0, 60, 6):
        block = places(WITHIN, seed, range(start, start + 6), task)
        assert len({arm_of(each) for each in block}) == 6
        assert all({place.prompt for place in each} == {1, 2, 3} for each in block)
        for other in ("condition", "position"):
            pairs = Counter(
                (getattr(place, other), place.prompt) for each in block for place in each
            )
            assert list(pairs.values()) == [2] * 9


@seeds
def test_eighteen_people_cross_every_order_with_every_rotation_of_prompts(seed):
    assert (
        len(
            {
                (arm_of(each), each[0].prompt)
                for each in places(WITHIN, seed, range(18), "analytical")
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
    people = places(WITHIN, 1, range(900), "analytical")
    for other in ("condition", "position"):
        pairs = Counter((getattr(place, other), place.label) for each in people for place in each)
        assert len(pairs) == 9 and all(250 < count < 350 for count in pairs.values())


def test_the_seed_decides_the_assignment():
    first, again, other = (places(WITHIN, seed, range(12), "analytical") for seed in (1, 1, 2))
    assert first == again != other
