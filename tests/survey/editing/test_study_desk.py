"""A researcher switches the desk's features on for a study."""

import pytest

from survey.editing.template import paper_design
from survey.export.methods import paragraph
from survey.results.results import results_of
from survey.studies import study_file
from survey.studies.versions import create_study
from tests.support.designer import design_of, edit, move, url
from tutor.drafts.features import NEUTRAL, features_of
from tutor.lib.saved_files import BadFile
from tutor.models import Conversation

pytestmark = pytest.mark.django_db


@pytest.fixture
def study(client, researcher, fake):
    client.force_login(researcher)
    return create_study(paper_design(), researcher)


def test_features_are_frozen_with_each_version_and_told_wherever_the_design_is(client, study):
    move(client, study, "open")
    assert edit(client, study, "desk", {"desk": ["language_notes", "look_up"]}) == ""
    assert f"{NEUTRAL['language_notes']}; {NEUTRAL['look_up']}" in move(client, study, "publish")
    versions = list(study.versions.all())
    assert [version.setup.desk for version in versions] == [[], ["language_notes", "look_up"]]
    before, after = (
        client.get(url("ethics", study), {"version": n}).text.partition("3. Who")[0] for n in (1, 2)
    )
    for words in (NEUTRAL["look_up"], "what the participant did with each note"):
        assert words in after and words not in before
    assert NEUTRAL["look_up"] in paragraph(results_of(study), versions[-1].design, versions)
    assert edit(client, study, "desk", {"desk": []}) == "" and design_of(study).desk == []


def test_what_would_reveal_the_arm_cannot_be_switched_on(client, study):
    assert "scores" in edit(client, study, "desk", {"desk": ["scores"]})
    study.working_design["desk"] = ["checking"]
    with pytest.raises(BadFile, match="Features of the desk: It names 'checking'"):
        study_file.read(study_file.write(study))


def test_a_study_from_before_the_desk_has_every_feature_off(client, study):
    del study.working_design["desk"]
    study.save()
    assert study_file.read(study_file.write(study)).design.desk == []
    move(client, study, "open")
    assert study.versions.get().setup.desk == []


def test_check_my_english_starts_off_and_showing_the_changed_words_starts_on(client, study):
    del study.working_design["show_fixes"]  # as in a study file of format 1
    study.save()
    assert study_file.read(study_file.write(study)).design.show_fixes
    move(client, study, "open")
    assert edit(client, study, "desk", {"desk": ["check_english"], "show_fixes": False}) == ""
    move(client, study, "publish")
    versions = list(study.versions.all())
    assert [features_of(Conversation(setup=each.setup)) for each in versions] == [
        {"show_fixes"},
        {"check_english"},
    ]
    assert "never shows the changed words" in client.get(url("ethics", study)).text
