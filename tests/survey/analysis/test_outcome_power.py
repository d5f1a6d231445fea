"""Sizes for a design of one's own."""

import pytest
from django.urls import reverse

from survey.analysis.outcomes.power import Assumptions, power_of, sample_size


def size(**given):
    return sample_size(Assumptions(**{"effect": 0.5, "drop_out": 0} | given))["participants"]


def test_the_textbook_sizes():
    assert size() == 2 * 64
    assert size(layout="within", correlation=0.5) == 34
    assert size(arms=3, drop_out=0.2) == 3 * 80


def test_several_contrasts_a_pretest_and_classes_follow_the_usual_rules():
    from statsmodels.stats.power import TTestIndPower

    t_test = TTestIndPower().power
    several = Assumptions(effect=0.5, arms=4, contrasts=3, drop_out=0)
    assert power_of(several, 200) == pytest.approx(t_test(0.5, 50, 0.05 / 3), abs=1e-4)
    adjusted = Assumptions(effect=0.4, pretest=True, correlation=0.6, drop_out=0)
    assert power_of(adjusted, 100) == pytest.approx(t_test(0.4 / 0.8, 50, 0.05), abs=1e-3)
    classes = Assumptions(effect=0.5, unit="class", class_size=20, icc=0.1, drop_out=0)
    sd_of_a_class_mean = ((1 + 19 * 0.1) / 20) ** 0.5
    assert power_of(classes, 240) == pytest.approx(
        t_test(0.5 / sd_of_a_class_mean, 6, 0.05), abs=1e-4
    )


def test_earlier_waves_make_up_for_part_of_the_drop_out():
    course = {"effect": 0.2, "pretest": True, "correlation": 0.7}
    assert size(**course) == size(**course, waves=3)
    assert size(**course) < size(**course, waves=3, drop_out=0.4) < size(**course, drop_out=0.4)


def test_a_huge_effect_still_needs_the_classes_that_the_analysis_needs():
    assert size(effect=4, unit="class", class_size=20) == 6 * 20


@pytest.mark.sqlite_is_enough
def test_the_page_plans_whole_classes_and_names_what_is_wrong(client, researcher):
    def page(**given):
        query = {f"own-{name}": value for name, value in given.items()}
        return client.get(reverse("survey:planning"), query).text

    client.force_login(researcher)
    assert "Recruit 128 participants" in page(effect=0.5, pretest="no", drop_out=0)
    assert "Recruit 22 classes of 20" in page(assignment="class", class_size=20)
    assert "give the number of pupils" in page(assignment="class")
    assert "can be at most 1" in page(contrasts=2)
    assert "Enter a number" in page(icc="nan")
