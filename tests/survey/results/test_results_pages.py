"""The dashboard, transcripts and blind rating."""

import json
import re

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from survey.analysis.arms import PAPER_ARMS
from survey.demo.simulating import simulate
from survey.models import DraftScore
from survey.personal.erasure import withdraw
from survey.results.results import results_of
from survey.taking_part.enrolment import join
from tests.support.results_kit import add_turn, answer, changed, finisher, open_study, url
from tutor.pipeline.conditions import CONDITIONS

SCRIPT = "<script>alert(1)</script>"


@pytest.fixture
def study(researcher, client):
    client.force_login(researcher)
    return open_study(researcher)


def read(client, path, **query):
    response = client.get(path, query)
    assert response.status_code == 200
    return response.text


@pytest.mark.parametrize("layout", ["within", "between"])
@pytest.mark.parametrize("size", [0, 1, 2, 9])
def test_the_dashboard_shows_any_number_of_participants(client, study, researcher, layout, size):
    demo = simulate(size, layout, owner=researcher)
    for exclusions in ("on", "off"):
        page = read(client, url("results", demo), exclusions=exclusions)
        assert "Simulated data" in page
        assert ("No results yet" in page) == (size == 0)
        assert not re.search(r"\b(None|nan|NaN)\b", page)
        json.dumps(results_of(demo, exclusions == "on"), allow_nan=False)


def test_the_dashboard_shows_someone_who_has_only_just_joined(client, study):
    join(study)
    for exclusions in ("on", "off"):
        assert "Nobody in this analysis has answered" in read(
            client, url("results", study), exclusions=exclusions
        )


@pytest.mark.parametrize("layout", ["within", "between"])
def test_tests_show_only_once_the_study_is_closed(client, study, researcher, layout):
    demo = simulate(12, layout, owner=researcher)
    assert "<i>p</i>" in read(client, url("results", demo))
    assert "<i>p</i>" not in read(client, url("results", changed(demo, status="open")))
    assert '"p"' not in json.dumps(results_of(demo))


def test_the_query_count_does_not_grow_with_the_participants(client, study, researcher):
    def queries(size):
        path = url("results", simulate(size, owner=researcher))
        with CaptureQueriesContext(connection) as made:
            read(client, path)
        return len(made)

    assert queries(3) == queries(18)


@pytest.mark.sqlite_is_enough
def test_every_chart_on_the_page_is_served_and_says_that_it_is_simulated(client, study, researcher):
    demo = simulate(6, owner=researcher)
    sources = re.findall(r'<img src="(/studies/[^"]+)"', read(client, url("results", demo)))
    assert len(sources) == 6
    assert all("Simulated" in client.get(source).text for source in sources)
    assert client.get(url("chart", demo, "background", "png")).content.startswith(b"\x89PNG")
    assert client.get(url("chart", demo, "background", "table")).status_code == 404
    assert (
        client.get(url("chart", study, "background", "svg"), {"data": sources[0][-20:]}).status_code
        == 404
    )


def test_another_researcher_sees_nothing(client, study, outsider, researcher):
    turn = add_turn(finisher(study))
    client.force_login(changed(outsider, is_researcher=True))
    paths = [url(page, study) for page in ("results", "transcripts", "rate_drafts")]
    paths += [url("chart", study, "heatmap", "svg"), url("turn_steps", study, turn.id)]
    paths += [url("turn_steps", open_study(outsider), turn.id)]
    assert {client.get(path).status_code for path in paths} == {404}


def test_a_participants_words_stay_text(client, study):
    person = finisher(study)
    answer(person, "Q26", text=SCRIPT)
    turn = add_turn(person, message=SCRIPT, reply=SCRIPT)
    turn.steps.create(name="reply", started_ms=0, output=SCRIPT)
    changed(person.trials.last(), final_draft=SCRIPT, finished_at=timezone.now())
    paths = [url(page, study) for page in ("results", "transcripts", "rate_drafts")]
    pages = [read(client, path) for path in (*paths, url("turn_steps", study, turn.id))]
    for page in (*pages, read(client, url("transcripts", study), q="<script>")):
        assert "alert(1)&lt;/script&gt;" in page
        assert "<script>" not in page.replace('value="<script>', "")


def test_transcripts_are_searched_filtered_and_paged(client, study):
    people = [finisher(study) for _ in range(5)]
    for person in people:
        for condition in PAPER_ARMS:
            add_turn(person, condition)
    add_turn(people[1], "zero-shot", message="École is 100% (fun")

    def found(**query):
        return read(client, url("transcripts", study), **query).count("<details class")

    assert [found(), found(page=2), found(page="x")] == [12, 3, 12]
    assert [found(participant="p002"), found(condition="metacrit"), found(condition="other")] == [
        3,
        5,
        0,
    ]
    assert [found(q=words) for words in ("école", "0% (f", ".*", "\0")] == [1, 1, 0, 0]
    assert found(q="école", condition="metacrit") == 0
    assert "<mark>École</mark>" in read(client, url("transcripts", study), q="école")


def with_drafts(study):
    person = finisher(study)
    for trial in person.trials.all():
        changed(
            trial,
            first_draft=f"Text {trial.id}a",
            final_draft=f"Text {trial.id}b",
            finished_at=timezone.now(),
        )
    return person


def rate_all(client, study):
    """Each page that the rater saw. A text that ends in `a` gets 2, and the others 4."""
    pages = []
    while token := re.search(
        r'name="text" value="(\w+)"', page := read(client, url("rate_drafts", study))
    ):
        pages.append(page)
        client.post(
            url("rate_drafts", study),
            {"text": token[1], "score": 2 if text_in(page)[-1] == "a" else 4},
        )
    return pages


def text_in(page):
    return re.search(r"Text \d+[ab]", page)[0]


def test_raters_score_every_draft_blind_and_in_orders_of_their_own(client, study, outsider):
    person = with_drafts(study)
    mine = rate_all(client, study)
    study.colleagues.add(changed(outsider, is_researcher=True))
    client.force_login(outsider)
    my_order, their_order = (
        [text_in(page) for page in pages] for pages in (mine, rate_all(client, study))
    )
    assert my_order != their_order
    assert len(set(my_order) & set(their_order)) == len(my_order) == 12
    tells = "|".join(
        [
            *CONDITIONS,
            person.pseudonym,
            str(person.id),
            "first",
            "final",
            "Maple",
            "Cedar",
            "Willow",
        ]
    )
    assert not re.search(tells, "".join(mine))
    assert set(DraftScore.objects.values_list("draft", "score")) == {("first", 2), ("final", 4)}
    assert results_of(study)["drafts"]["weighted_kappa"]["value"] == 1
    assert "assisted revision" in read(client, url("results", study))


def test_a_score_can_be_changed_and_a_bad_or_late_one_gets_a_message(client, study):
    person, path = with_drafts(study), url("rate_drafts", study)
    token = re.search(r'name="text" value="(\w+)"', read(client, path))[1]
    for score in ("6", "", "2.5"):
        assert (
            "Choose a score from 0 to 5" in client.post(path, {"text": token, "score": score}).text
        )
    client.post(path, {"text": token, "score": 0})
    assert f'href="?text={token}"' in read(client, path)
    assert 'value="0" required checked' in read(client, path, text=token)
    client.post(path, {"text": token, "score": 5})
    assert DraftScore.objects.get().score == 5
    withdraw(person)
    assert (
        "no longer in the study" in client.post(path, {"text": token, "score": 3}, follow=True).text
    )
    assert not DraftScore.objects.exists()
