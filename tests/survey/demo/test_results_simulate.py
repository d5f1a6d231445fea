"""`simulate` and the planning page."""

import json
from io import StringIO

import pytest
from django.core.management import CommandError, call_command
from django.urls import reverse

from survey.models import Study
from survey.results.results import results_of
from survey.results.tidy import tables_of
from tutor.models import Turn

pytestmark = pytest.mark.django_db


def command(*args):
    call_command(*map(str, args), "--json", stdout=(out := StringIO()))
    return json.loads(out.getvalue())


def simulated(*args):
    return Study.objects.get(name=command("simulate", *args)["study"])


def test_it_makes_a_closed_study_with_no_model_whose_answers_analyze_to_the_dashboards_numbers(
    fake, tmp_path
):
    study = simulated("--participants", 36, "--effect", 1)
    results = results_of(study)
    assert (study.status, study.simulated, fake.requests) == ("closed", True, [])
    assert [row["enrolled"] for row in results["enrolment"]] == [6] * 6
    assert 18 < results["n"] < results["headcount"]["finished"] < 36
    assert 0.5 < results["primary"]["value"] < 1.5
    assert all(aspect["ties"] for aspect in results["preference"]["aspects"].values())
    assert all(
        "Simulated" in turn.message and "Simulated" in turn.reply
        for turn in Turn.objects.filter(status="done")
    )
    assert all(frame.simulated.all() and len(frame) for frame in tables_of(study).frames().values())
    tables_of(study).included().answers.to_csv(tmp_path / "answers.csv", index=False)
    assert (
        command("analyze", tmp_path / "answers.csv")["aspects"] == results["preference"]["aspects"]
    )


def test_the_seed_decides_the_answers():
    one, same, other = (
        tables_of(simulated("--participants", 3, "--seed", seed)).answers for seed in (1, 1, 2)
    )
    assert one.equals(same)
    assert not one.equals(other)


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        (["--participants", 0], "--participants must be between 1 and"),
        (["--effect", "nan"], "--effect must be between"),
        (["--seed", -1], "--seed must be between"),
        (["--owner", "nobody"], "no researcher called nobody"),
        (["--plan", "--effect", 0], "effect setting must be between"),
    ],
)
def test_a_bad_option_is_named_and_makes_nothing(args, cause):
    with pytest.raises(CommandError, match=cause):
        command("simulate", *args)
    assert not Study.objects.exists()


def test_the_command_and_the_page_give_the_textbook_size(client, researcher):
    plan = command("simulate", "--plan", "--effect", 0.5, "--sd", 1)
    assert (plan["finishers"], Study.objects.count()) == (34, 0)
    client.force_login(researcher)
    page = client.get(
        reverse("survey:planning"), {"effect": 0.5, "sd": 1, "layout": "between", "drop_out": 0}
    )
    assert "Recruit 192 participants" in page.text
    assert "Enter a number" in client.get(reverse("survey:planning"), {"effect": "inf"}).text


def test_only_a_researcher_can_make_a_demonstration_from_the_page(client, researcher, owner):
    client.force_login(owner)
    assert client.post(reverse("survey:planning")).status_code == 403
    client.force_login(researcher)
    assert (
        "Ratings by aspect"
        in client.post(reverse("survey:planning"), {"layout": "between"}, follow=True).text
    )
    assert Study.objects.get().owner == researcher
