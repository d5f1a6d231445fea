"""The progress page and the status page follow the server by themselves."""

import uuid

from playwright.sync_api import expect

from tests.support.browser.accessible import check, checks


@checks("status job")
def test_an_operator_follows_a_job_on_both_pages(page, site, username):
    site.rows(
        "UPDATE accounts_user SET is_staff = 1, is_researcher = 1 WHERE username = ?", username
    )
    job = uuid.uuid4()
    site.rows(  # with a heartbeat that no sweep finds old
        "INSERT INTO tutor_job (id, kind, key, owner_id, scope, arguments, status, attempt, tries, "
        "heartbeat_at, percent, doing, error, created_at) SELECT ?, 'upload', 'a', id, '', '{}', "
        "'running', 1, 1, '2999-01-01 00:00:00', 0, '', '', datetime() FROM accounts_user WHERE "
        "username = ?",
        *(job.hex, username),
    )
    page.goto("/status/")
    check(page)
    site.rows("UPDATE tutor_job SET percent = 40 WHERE id = ?", job.hex)
    expect(page.get_by_text("running, 40%")).to_be_visible()

    page.goto(f"/jobs/{job}/")
    site.rows("UPDATE tutor_job SET percent = 70, doing = 'Drawing' WHERE id = ?", job.hex)
    expect(page.get_by_role("status")).to_have_text("Drawing")
    expect(page.get_by_role("progressbar")).to_have_js_property("value", 70)
    check(page)
    site.rows("UPDATE tutor_job SET status = 'failed', error = 'No rows.' WHERE id = ?", job.hex)
    expect(page.get_by_text("No rows.")).to_be_visible()
