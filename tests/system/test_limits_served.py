"""Limits that only a real server shows."""

from http.client import HTTPConnection

import httpx2

from tests.support.learner import Learner


def announce(site, path, size):
    """Sends only the headers, so an answer proves that the body was not waited for."""
    connection = HTTPConnection("127.0.0.1", site.port, timeout=20)
    connection.request("POST", path, headers={"Content-Length": str(size)})
    with connection.getresponse() as response:
        return response.status, response.read().decode()


def test_a_body_over_its_limit_is_refused_before_it_is_read(site):
    for path, size, words in [
        ("/api/anything/", 3 * 2**20, '"error": "This text is much too long'),
        ("/introduction/", 3 * 2**20, "much too long"),
        ("/studies/load/", 21 * 2**20, "limit is 20 MB"),
        ("/studies/upload/", 51 * 2**20, "limit is 50 MB"),
    ]:
        status, page = announce(site, path, size)
        assert status == 413 and words in page
    with httpx2.Client(base_url=site.url, trust_env=False, timeout=20) as http:
        assert (
            http.post("/introduction/", content=(b"a" * 2**20 for _ in range(4))).status_code == 413
        )
        # Read, then judged.
        assert http.post("/studies/load/", files={"file": b"a" * 20 * 2**20}).status_code == 403
    assert "ERROR" not in site.log


def test_a_turns_tokens_are_counted_once_and_outlive_its_conversation(site):
    learner = Learner(site)
    learner.send()
    learner.result()
    [steps] = site.rows(
        "SELECT SUM(prompt_tokens + completion_tokens) AS known, MAX(cancelled) AS guessed FROM "
        "tutor_steprecord"
    )
    learner.http.post(f"/conversations/{learner.conversation}/delete/", headers=learner._csrf())
    [counted] = site.rows("SELECT SUM(tokens) AS tokens FROM tutor_tokenuse")
    assert not site.rows("SELECT id FROM tutor_turn")
    assert (
        counted["tokens"] > steps["known"]
        if steps["guessed"]
        else counted["tokens"] == steps["known"]
    )
