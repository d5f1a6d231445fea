import json
import re
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import numpy as np
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test import Client
from django.urls import reverse
from django.utils import timezone

from accounts.models import User
from survey.editing.template import paper_design
from survey.models import DraftRating, PooledDraft, Study, Trial
from survey.personal import erasure
from survey.results.measures import raters as outcomes
from survey.results.results import results_of
from survey.studies.versions import create_study
from tests.support.designer import design_of, edit, move, url
from tests.support.participant_kit import Person, make_study, short_design
from tests.support.raters_kit import (
    RaterAtWork,
    add_writer,
    invitation,
    start_rating,
    study_with_drafts,
)
from tests.support.results_kit import changed
from tests.support.rubric_kit import table_of
from tests.support.site import PASSWORD
from tests.support.study_kit import Export, ask, link, signed_in  # noqa: F401
from tests.support.waves_kit import course, wave
from tutor.models.rubric import RubricVersion, rubric_table, store_rubric
from tutor.rubrics.versions import due_for_deletion, retire

pytestmark = pytest.mark.django_db


@pytest.fixture
def team(signed_in):  # noqa: F811
    return signed_in


@pytest.fixture
def study(team, researcher):
    return study_with_drafts(researcher)


def raters(team, study, *names):
    return [RaterAtWork(team, study, name) for name in names]


def first_scores(essay):
    return 1 + essay % 4, 1 + essay % 3, 2


def second_scores(essay):
    """Totals of essay 0 differ by 6, and of essay 1 by 2. The threshold is 2.25."""
    return {0: (4, 4, 2), 1: (3, 3, 2)}.get(essay, first_scores(essay))


def test_two_raters_and_a_third_give_final_scores_agreement_and_an_export(team, study):
    start_rating(team, study)
    ann, bo, cy = raters(team, study, "ann", "bo", "cy")
    orders = [ann.rate_all(first_scores), bo.rate_all(second_scores)]
    assert sorted(orders[0]) == sorted(orders[1]) == list(range(12))
    assert orders[0] != orders[1]
    assert ann.look() is None  # the third rating is not for either of them
    assert "more than\n    2.25 points" in team.get(url("raters", study)).text
    assert cy.rate_all(lambda essay: (2, 4, 1)) == [0]

    pairs = np.array([[sum(first_scores(n)), sum(second_scores(n))] for n in range(12)])
    one, other = pairs.T
    kappa = 1 - ((one - other) ** 2).mean() / ((one[:, None] - other) ** 2).mean()
    between, within = 2 * pairs.mean(axis=1).var(ddof=1), pairs.var(axis=1, ddof=1).mean()
    report = results_of(study)["raters"]
    *criteria, total = report["rubrics"][0]["reliability"]
    assert total["weighted_kappa"]["value"] == pytest.approx(kappa)
    assert total["icc"]["value"] == pytest.approx((between - within) / (between + within))
    assert [row["agreement"] for row in criteria] == pytest.approx([10 / 12, 10 / 12, 1])
    assert report["progress"]["third"] == {"due": 1, "done": 1}
    assert f"<b>{kappa:.2f}</b>" in team.get(url("results", study)).text

    totals = outcomes.values(study).query("outcome == 'rater_total' and participant == 'P001'")
    assert list(totals.value) == [2 + 4 + 2, 2.5 + 2.5 + 2, 3 + 3 + 2]

    export = Export(team, study)
    given = export.table("rater_ratings.csv").query("is_total")
    assert Counter(given.rating_role) == {"first": 12, "second": 12, "third": 1}
    assert given.in_reliability.sum() == 24
    assert list(export.table("rater_scores.csv").points[:4]) == [2, 4, 2, 8]
    figures = export.table("rater_reliability.csv").query("is_total").set_index("statistic")
    assert float(figures.estimate["weighted_kappa"]) == pytest.approx(kappa)
    assert f"quadratic weighted κ = {kappa:.2f}" in export.text("methods.txt")
    assert "not those of the design" in export.text("methods.txt")
    assert "They were given every final draft, and every locked" in export.text("methods.txt")
    assert "and a total from 3 to 12." in export.text("methods.txt")
    assert export.table("draft_scores.csv").empty


@pytest.mark.sqlite_is_enough
def test_a_raters_result_is_provisional_until_the_drafts_that_closing_brings_are_rated(
    team, researcher
):
    design = short_design()
    design.plan.outcome = "rater_total"
    study = make_study(design, owner=researcher)
    add_writer(study)
    add_writer(study, finished_at=None)
    page = team.get(url("results", study)).text
    assert "raters, who have not started" in page and 'id="writing"' not in page
    start_rating(team, study, double_percent=0)
    [ann] = raters(team, study, "ann")
    ann.rate_all(first_scores)
    move(team, study, "close")
    assert "provisional: 3 of 6 drafts still wait" in team.get(url("results", study)).text
    methods = Export(team, study).text("methods.txt")
    assert methods.startswith("PROVISIONAL: the raters") and "rated 3 of 6 drafts" in methods
    ann.rate_all(first_scores)
    assert "provisional" not in team.get(url("results", study)).text
    assert "PROVISIONAL" not in Export(team, study).text("methods.txt")


def test_a_rater_sees_nothing_of_the_study_but_texts(team, study, settings):
    settings.TUTOR_SIGN_UP = "closed"
    start_rating(team, study, show_prompt="")
    add_writer(study, finished_at=None)  # their early drafts would stand out
    [ann] = raters(team, study, "ann")
    assert len(ann.rate_all(first_scores)) == 12
    tells = [study.name, "P00", "metacrit", "zero-shot", "first", "final", "Should ", "Maple"]
    tells += [str(each) for each in study.participants.values_list("id", flat=True)]
    assert not re.search("|".join(tells), "".join(ann.pages))
    for page in ("study", "transcripts", "results", "roster", "export", "raters", "rate_drafts"):
        assert ann.http.get(url(page, study)).status_code == 404
    login = {"login": "ann", "password": PASSWORD}
    assert Client().post(reverse("account_login"), login).url == "/rating/"
    move(team, study, "close")
    assert sorted(ann.rate_all(first_scores)) == [12, 13, 14]


@pytest.mark.sqlite_is_enough
def test_a_pre_test_comes_only_with_the_post_test_and_keeps_its_wave(team, researcher):
    waves = [
        wave("before", ["test"]),
        wave("between", ["analytical"], True),
        wave("after", ["test"]),
    ]
    study = make_study(course(waves), owner=researcher)
    person = Person(link(study)).go_to("test")
    person.go_on(text="Essay 1.")
    assert "no draft to rate yet" in start_rating(team, study, drafts="tests")
    person.go_to("test").go_on(text="Essay 2.")
    start_rating(team, study, drafts="tests", rubric="", double_percent=0)
    [ann] = raters(team, study, "ann")
    assert sorted(ann.rate_all(lambda essay: [essay])) == [1, 2]
    values = outcomes.values(study)
    assert dict(zip(values.wave, values.value, strict=True)) == {"before": 1, "after": 2}
    assert outcomes.measure(design_of(study), "rater_total").waves == ["before", "between", "after"]
    export = Export(team, study)
    assert set(export.table("rater_scores.csv").wave) == {"before", "after"}
    assert {"rater_total", "words"} <= set(export.table("outcomes.csv").outcome)


def test_an_invitation_serves_one_person_and_a_removed_rater_keeps_their_ratings(team, study):
    start_rating(team, study, double_percent=0)
    [ann] = raters(team, study, "ann")
    ann.look()
    ann.give(1, 1, 1)
    link, old_link = invitation(team, study), invitation(team, study)
    study.raters.filter(number=3).update(invited_at=timezone.now() - timedelta(days=31))
    assert Client().get(old_link).status_code == 404
    team.post(url("remove_rater", study), {"rater": ann.rater.id.hex})
    assert ann.http.get(ann.path).status_code == 404
    assert DraftRating.objects.count() == 1 and not User.objects.get(username="ann").is_rater
    ann.http.post(link)  # she is still one person, who gets no text twice
    assert len(ann.rate_all(first_scores)) == 11
    assert Client().get(link).status_code == 404
    erasure.delete_account(User.objects.get(username="ann"))
    assert results_of(study)["raters"]["progress"]["complete"] == 12


def test_the_share_of_double_ratings_is_exact_and_seeded(team, researcher):
    drawn = []
    for seed in (1, 1, 2):
        study = changed(study_with_drafts(researcher), seed=seed)
        start_rating(team, study, double_percent=30)
        pool = PooledDraft.objects.filter(scheme__study=study, ratings_needed=2)
        drawn.append({each.text for each in pool})
    assert len(drawn[0]) == 4 and drawn[0] == drawn[1] != drawn[2]
    add_writer(study)
    team.get(url("raters", study))
    assert drawn[2] < {each.text for each in pool.all()} and pool.all().count() == 5


def test_practice_is_compared_afterwards_and_never_counts(team, study):
    start_rating(team, study, practice_drafts=2)
    ann, bo = raters(team, study, "ann", "bo")
    practised = {ann.look(), ann.give(4, 4, 4)}
    ann.give(4, 4, 4)
    assert "Nobody else has rated this text yet" in ann.page
    assert bo.http.get(f"{bo.path}practice/").status_code == 302
    assert {bo.look(), bo.give(1, 1, 1)} == practised
    bo.give(1, 1, 1)
    assert re.search(r'Rater 1</th>.*>You<.*>12</td><td class="number">3<', bo.page, re.DOTALL)
    assert outcomes.values(study).empty
    assert len(ann.rate_all(first_scores)) == len(bo.rate_all(first_scores)) == 12
    total = results_of(study)["raters"]["rubrics"][0]["reliability"][-1]
    assert (total["double_rated"], total["agreement"]) == (10, 1)


def test_choices_are_kept_as_they_come_and_the_last_rating_can_be_changed(team, study):
    start_rating(team, study)
    [ann] = raters(team, study, "ann")
    essay = ann.look()
    token = ann.token
    ann.give(3, action="keep")
    assert ann.look() == essay and 'name="criterion1" value="3" required checked' in ann.page
    assert ann.give(criterion2=2, criterion3=9) == essay
    assert "This is not one of the scores" in ann.page
    assert DraftRating.objects.get(finished_at=None).levels == {"Content": 3, "Organisation": 2}
    assert ann.give(criterion3=1) != essay
    assert ann.look(text=token) == essay
    ann.give(4)
    assert list(outcomes.values(study).value) == [4 + 2 + 1]
    assert ann.http.get(reverse("survey:download_my_data")).json()["rating"][0]["ratings"]


def test_a_text_that_is_abandoned_or_passed_goes_to_another_rater(team, study):
    start_rating(team, study, double_percent=0)
    ann, bo = raters(team, study, "ann", "bo")
    passed, held = ann.look(), ann.give(action="pass")
    assert set(bo.rate_all(first_scores)) == set(range(12)) - {held} and passed != held
    ann.rater.ratings.update(touched_at=timezone.now() - timedelta(minutes=31))
    assert bo.rate_all(first_scores) == [held]
    assert ann.give(1, 1, 1) is None and "no longer yours to rate" in ann.page
    assert set(DraftRating.objects.filter(role="first").values_list("rater")) == {(bo.rater.id,)}


@pytest.mark.django_db(transaction=True)
def test_raters_who_work_at_once_give_each_draft_just_its_ratings(team, researcher):
    study = study_with_drafts(researcher, people=2)
    start_rating(team, study, double_percent=50)

    def work(rater):
        try:
            return rater.rate_all(first_scores)
        finally:
            connection.close()

    with ThreadPoolExecutor(4) as pool:
        seen = list(pool.map(work, raters(team, study, "ann", "bo", "cy", "di")))
    assert all(len(set(own)) == len(own) for own in seen)
    assert sorted(Counter(each for own in seen for each in own).values()) == [1, 1, 1, 2, 2, 2]


def test_starting_is_refused_with_its_cause_and_then_freezes_the_rubric(team, researcher):
    study = study_with_drafts(researcher, people=0)
    assert "no draft to rate yet" in start_rating(team, study)
    person = add_writer(study)
    assert "Use a number from 0 to 100" in start_rating(team, study, double_percent=101)
    assert "no draft to rate yet" in start_rating(team, study, drafts="tests")
    start_rating(team, study)
    assert "already started" in start_rating(team, study, rubric="email")
    researcher.rubrics.all().delete()
    [ann] = raters(team, study, "ann")
    ann.look()
    ann.give(1, 2, 3)
    assert "Each part leads on" in ann.page
    erasure.withdraw(person)
    assert ann.give(1, 2, 3) is None
    assert not PooledDraft.objects.exists() and not DraftRating.objects.exists()


def test_a_pilots_rating_does_not_freeze_the_studys(team, researcher):
    study = changed(study_with_drafts(researcher, people=0), status="pilot")
    add_writer(study)
    assert "Rating has started" in start_rating(team, study)
    changed(study, status="open")
    add_writer(study)
    assert "Rating has started" in start_rating(team, study, rubric="")
    [ann] = raters(team, study, "ann")
    assert sorted(ann.rate_all(lambda essay: [0])) == [3, 4, 5]


@pytest.mark.django_db(transaction=True)
def test_a_stored_rubric_serves_a_task_and_travels_in_the_study_file(team, researcher, outsider):
    own, study = store_rubric(researcher, table_of()), create_study(paper_design(), researcher)
    strangers = store_rubric(outsider, table_of().model_copy(update={"name": "Other"}))
    assert "valid choice" in edit(team, study, "tasks", {"tasks.analytical.rubric": strangers.key})
    assert not edit(team, study, "tasks", {"tasks.analytical.rubric": own.key})
    assert not edit(team, study, "raters", {"raters.double_percent": 40})
    assert outcomes.offered(design_of(study))["criterion_grammar"] == "Raters’ score: Grammar"
    assert not edit(team, study, "plan", {"plan.outcome": "criterion_grammar"})
    retire(own)
    assert not due_for_deletion().exists()

    move(team, study, "open")
    assert "fixed when" in edit(team, study, "raters", {"raters.double_percent": 50})
    assert "Primary outcome" in start_rating(team, study, rubric="email")
    person = Person(link(study)).go_to("tutor")
    assert f'<option value="{own.key}"' in person.page
    person.write()
    assert ask(person).rubric == own.key
    Trial.objects.filter(task="analytical").update(
        final_draft="Essay 1.", finished_at=timezone.now()
    )
    assert "No drafts to score" in team.get(url("rate_drafts", study)).text

    def load(content):
        file = SimpleUploadedFile("a.study.json", json.dumps(content).encode())
        return team.post(reverse("survey:load_study"), {"file": file})

    saved = team.get(url("save_study", study)).json()
    team.force_login(changed(outsider, is_researcher=True))
    assert "does not hold it" in load(saved | {"rubrics": {}}).text
    load(saved)
    copy = design_of(Study.objects.get(owner=outsider))
    assert copy.tasks[0].rubric != own.key and rubric_table(copy.tasks[0].rubric) == table_of()
    assert (copy.raters.double_percent, copy.plan.outcome) == (40, "criterion_grammar")
    assert not RubricVersion.objects.filter(owner=None).exists()


def test_criteria_with_like_names_are_different_outcomes():
    names = ["Grammar", "Grammar!", "语法", "词汇", "x" * 40, "x" * 41, "a b", "a_b"]
    assert len({outcomes.criterion_key(name) for name in names}) == len(names)
