"""Studies that the first release ran, through its own pages, and saved with its own `backup`.

"Closed" had a pilot. P001 and P002 finished it. A new version then gave Q3 a sub-dimension, and
made R1 alone the primary outcome. P003 finished that, and P004 finished after closing. The release
showed n = 4, three versions, and each vote on Q3 twice. "Open" had the Prolific ID pilot1 in its
pilot, and has underway1 at the first tutor.
"""

import io
from pathlib import Path
from statistics import mean

import pytest
from django.core.management import call_command

from accounts.models import User
from survey.models import Answer, Study
from tests.support.designer import move, url
from tests.support.participant_kit import Person
from tests.support.study_kit import Export, ask, dashboard, link, signed_in  # noqa: F401
from tutor.models import Setup

pytestmark = [pytest.mark.django_db(transaction=True), pytest.mark.usefixtures("signed_in")]


def test_old_studies_open_whole_with_their_results_corrected_and_their_treatment_guarded(
    client, fake
):
    file = Path(__file__).parents[2] / "data" / "studies-first-release.zip"  # never made again
    call_command("restore", str(file), "--overwrite", stdout=io.StringIO())
    client.force_login(User.objects.get(username="researcher"))
    Setup.objects.update(provider=fake.url)  # the fake endpoint has another port each time
    check_closed(client, Study.objects.get(status="closed"))
    check_open(client, Study.objects.get(status="open"))


def check_closed(client, study):
    study.exports.create(archive=b"")  # with the fields that the release stored
    assert "made by an earlier release" in client.get(url("export", study)).text
    shown, export = dashboard(client, study), Export(client, study)
    assert "made by an earlier release" not in client.get(url("export", study)).text
    assert (shown["n"], shown["late"]["finished"], shown["study"]["version_numbers"]) == (
        3,
        1,
        [2, 3],
    )
    aspect = shown["preference"]["aspects"]["critical_thinking"]
    assert (aspect["votes"], aspect["sub_dimensions"]["Renamed"]["votes"]) == (3, 1)
    ratings = Answer.objects.exclude(value=None).exclude(participant__pseudonym="P004")
    first, second = (
        mean(each.value for each in ratings.filter(condition=arm))
        for arm in ("metacrit", "multi-agent")
    )
    assert shown["study"]["primary_outcome"] == ["R1", "R2", "R3"]
    assert shown["primary"]["value"] == pytest.approx(first - second)
    assert shown["analysis"]["primary"]["value"] == shown["primary"]["value"]
    assert list(export.table("outcomes.csv").query("excluded").participant.unique()) == ["P004"]
    for name, count in [("answers_everyone.csv", 4), ("ratings.csv", 9), ("trials.csv", 3)]:
        rows = export.table(name)
        assert (len(rows), list(rows.participant[rows.late])) == (4 * count, ["P004"] * count)
    columns = export.table("codebook.csv").query("file != 'outcomes.csv'").column
    assert not [name for name in columns if "wave" in name]


def check_open(client, study):
    assert "cannot take new people" in Person(link(study, "pilot1")).page
    assert "What differs: the tutor’s code." in client.get(url("study", study)).text
    person = Person(link(study, "underway1"))
    turn = ask(person)
    assert (turn.status, turn.pipeline_changes) == ("done", "code_version")
    assert 'id="completion-code"' in person.go_to("debrief").page
    move(client, study, "publish")
    assert Person(link(study, "pilot1")).step == "age"
