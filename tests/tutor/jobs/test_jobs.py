"""Exports and long analyses, off the request."""

import io
import json
import zipfile
from datetime import timedelta

import psutil
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from survey.demo.simulating import simulate
from survey.export import jobs as study_jobs
from survey.personal.erasure import withdraw
from survey.results.results import results_of
from survey.studies.versions import delete_study
from survey.views.results import dashboard
from tests.support.deployment import Deployment
from tests.support.learner import Learner
from tests.support.results_kit import finisher, open_study, url
from tests.support.site import wait_for
from tutor import jobs
from tutor.jobs import kinds, queue, running
from tutor.models import Job, JobFile


@pytest.fixture
def held(monkeypatch, db):
    """Jobs stay queued. It lists what was dispatched."""
    dispatched = []
    monkeypatch.setattr(queue, "dispatch", dispatched.append)
    return dispatched


@pytest.fixture
def kind(monkeypatch, db):
    def register(work):
        monkeypatch.setitem(kinds.KINDS, "test", jobs.Kind("test", "Counting", work))

    return register


def test_asking_twice_gives_one_job_whose_page_only_the_studys_researchers_see(
    held, client, researcher, owner
):
    study = open_study(researcher)
    client.force_login(researcher)
    page = client.post(url("export", study)).url
    assert (client.post(url("export", study)).url, len(held)) == (page, 1)
    assert "Waiting to start" in client.get(page).text
    running.claim(held[0]).progress(1, 4, "Wrote answers.csv")
    assert client.get(page + "?state").json()["percent"] == 25

    owner.is_researcher = True
    owner.save()
    client.force_login(owner)
    assert (client.get(page).status_code, client.get(page + "?state").status_code) == (404, 404)
    study.colleagues.add(owner)
    assert "Wrote answers.csv" in client.get(page).text


def test_a_lost_job_goes_on_from_what_it_kept_and_its_old_attempt_can_write_nothing(
    held, kind, owner
):
    kind(lambda work: {"result": work.job.read("given") + work.job.read("part")})
    job = jobs.submit("test", "1", owner, given={"given": b"a"})
    old = running.claim(job.id)
    old.keep({"part": b"b"})
    jobs.sweep()
    assert running.claim(job.id) is None
    jobs.sweep(timedelta(0))
    new = running.claim(job.id)
    with pytest.raises(kinds.Replaced):
        old.end({"result": b"stale"})
    running.perform(new)
    assert (job.read("result"), job.read("given"), held) == (b"ab", None, [job.id] * 2)


def test_a_job_that_keeps_breaking_off_fails_in_plain_sight(held, kind, client, owner):
    kind(dict)
    job = jobs.submit("test", "1", owner, given={"given": b"a"})
    for _ in range(3):
        running.claim(job.id)
        jobs.sweep(timedelta(0))
    client.force_login(owner)
    assert "broke off 3 times" in client.get(reverse("job", args=[job.id])).text
    assert not job.files.exists()


@pytest.mark.parametrize(
    ("error", "shown"), [(jobs.Refused("<No rows>"), "&lt;No rows&gt;"), (KeyError("x"), "log")]
)
def test_a_failure_is_shown_and_the_job_can_be_asked_for_again(kind, client, owner, error, shown):
    def fail(work):
        raise error

    kind(fail)
    job = jobs.submit("test", "1", owner)
    client.force_login(owner)
    assert shown in client.get(reverse("job", args=[job.id])).text.split('role="alert">')[1][:150]
    assert jobs.submit("test", "1", owner) != job


def test_a_large_studys_results_come_from_a_job_until_somebody_withdraws(
    db, client, researcher, monkeypatch
):
    monkeypatch.setattr(dashboard, "LARGE", 5)
    study = simulate(participants=6, owner=researcher)
    client.force_login(researcher)
    page = client.get(url("results", study), follow=True)
    (waited, _), (shown, _) = page.redirect_chain
    assert waited.startswith("/jobs/") and "has changed" not in page.text
    assert page.context["results"] == results_of(study)
    chart = (
        url("chart", study, next(iter(page.context["charts"])), "png") + "?" + shown.split("?")[1]
    )
    assert client.get(chart).content.startswith(b"\x89PNG")
    assert client.get(url("results", study)).status_code == 200

    study.participants.update(active_seconds=4000)
    assert "has changed" in client.get(shown).text
    withdraw(study.participants.first())
    assert not JobFile.objects.exists()
    assert (client.get(waited).status_code, client.get(chart).status_code) == (404, 404)


def test_a_withdrawal_starts_a_running_job_afresh_and_deleting_the_study_ends_it(held, researcher):
    study = open_study(researcher)
    participant = finisher(study)
    work = running.claim(
        study_jobs.start(study_jobs.RESULTS, study, researcher, exclusions=True).id
    )
    withdraw(participant)
    with pytest.raises(kinds.Replaced):
        work.end({"results": b"with their comment"})
    jobs.sweep()
    assert held == [work.job.id] * 2
    delete_study(study)
    assert not Job.objects.exists()


def test_an_uploaded_file_is_gone_once_read_and_its_page_is_its_owners_alone(
    db, client, researcher, owner
):
    client.force_login(researcher)
    file = SimpleUploadedFile(
        "a.csv", b"participant,task,question,choice\nann@example.org,1,Q3,Blue\n"
    )
    page = client.post(reverse("survey:upload"), {"file": file}, follow=True)
    assert "Which tutor is which?" in page.text
    assert [b"ann@" in bytes(each.content) for each in JobFile.objects.all()] == [False]
    owner.is_researcher = True
    owner.save()
    client.force_login(owner)
    assert [client.get(address).status_code for address, _ in page.redirect_chain] == [404, 404]


def start_export(site):
    site.manage("simulate", "--participants", "3")
    user = Learner(site)
    site.rows(
        "UPDATE accounts_user SET is_researcher = true, is_staff = true WHERE username = ?",
        user.name,
    )
    name = site.rows("SELECT name FROM survey_study")[0]["name"]
    return user, lambda: user.http.post(f"/studies/{name}/export/", headers=user._csrf()).headers[
        "location"
    ]


def downloaded(user, page):
    wait_for(
        lambda: user.http.get(page + "?state").json()["status"] in ("done", "failed"), seconds=120
    )
    return zipfile.ZipFile(
        io.BytesIO(user.http.get(page, follow_redirects=True).content)
    ).namelist()


def test_an_export_outlives_a_killed_server_and_leaves_no_process_behind(site):
    user, export = start_export(site)
    page = export()
    (child,) = wait_for(psutil.Process(site.process.pid).children)
    site.kill()
    wait_for(lambda: not child.is_running() or child.status() == "zombie")
    site.start()
    user.send()
    assert user.result()["status"] == "done"
    assert "answers.csv" in downloaded(user, page)
    assert site.rows("SELECT attempt FROM tutor_job WHERE kind = 'export'") == [{"attempt": 2}]
    wait_for(
        lambda: site.rows("SELECT id FROM tutor_job WHERE kind = 'retention' AND status = 'done'")
    )


@pytest.mark.system
def test_a_worker_makes_the_export_after_a_lost_queue_and_the_operator_sees_what_is_away(
    fake, tmp_path
):
    def faults():
        findings = json.loads(site.manage("doctor", "--json", check=False).stdout)["findings"]
        return " ".join(
            f"{each['detail']} {each['mend']}" for each in findings if each["status"] == "fault"
        )

    with Deployment(tmp_path, fake, workers=0, TUTOR_SILENCE="6") as site:
        user, export = start_export(site)
        assert (
            "No worker takes jobs" in faults()
            and "No worker takes turns" in user.http.get("/status/").text
        )
        page = export()
        wait_for(lambda: site.redis.client().llen("jobs"))
        site.redis.stop()
        assert user.http.get("/health/").status_code == 503
        assert "Redis does not answer" in user.http.get("/status/").text
        site.redis.start()
        site.add_worker().start()
        assert "answers.csv" in downloaded(user, page)
        assert user.http.get("/health/").status_code == 200
        assert "No worker" not in user.http.get("/status/").text
        site.postgres.stop()
        assert user.http.get("/health/").status_code == 503
        assert "Start PostgreSQL" in (found := faults()) and "worker" not in found
