"""Every page has a check for accessibility. Here are those that no other test comes to."""

import ast
from pathlib import Path

from playwright.sync_api import expect

from tests.support.browser.accessible import check, checks, visit
from tests.support.browser.learner import (
    ESSAY,
    MARKING,
    button,
    editor,
    make_researcher,
    send,
    sign_in,
)
from tests.support.routes_kit import routes

# Beside the API: these only take a form, lead elsewhere, or give a file or a part of a page.
NOT_PAGES = """
    health skip_introduction new_conversation switch_condition remove_word marking_file
    classes:archive classes:hand_in classes:preview_task classes:save_task classes:publish_task
    classes:assignment_state survey:download_questionnaire
    account_set_password account_confirm_login_code account_request_reauthentication_code
    account_confirm_reauthentication_code classes:alerts classes:start classes:joining
    classes:mark_seen classes:fixes classes:grid_file classes:lesson_seats
    classes:remove_teacher classes:hand_over classes:change_teacher
    rubrics:accept
    marking:hide_names marking:return_chosen marking:state marking:save marking:return
    marking:take_back marking:answer marking:reply marking:writing
    lti:keys lti:enter lti:choose lti:send_again lti:move
    survey:alerts survey:save_step survey:call_for_help survey:take_a_break
    survey:download_my_data survey:chart survey:download_questionnaire
    survey:save_pupil_answers
    survey:export_download survey:roster_rows survey:payment_file
    survey:discard_changes survey:invite
    survey:invite_rater survey:remove_rater
    survey:remove_colleague survey:budget survey:save_study
"""


def promised_in(file):
    for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Call) and getattr(node.func, "id", "") == "checks":
            yield from node.args[0].value.split()


def test_every_page_is_checked_by_some_test():
    files = Path(__file__).parent.glob("test_*.py")
    promised = {name for file in files for name in promised_in(file)}
    pages = {name for name, _ in routes() if not name.startswith("api:")} - set(NOT_PAGES.split())
    assert pages == promised


@checks(
    "home invited account_login account_signup account_inactive account_email_verification_sent"
)
@checks("account_confirm_email account_reset_password account_reset_password_done")
@checks("account_reset_password_from_key account_reset_password_from_key_done")
@checks("survey:join_by_code survey:come_back survey:goodbye")
def test_the_pages_before_sign_in_are_accessible(page):
    for wrong in (
        "/nowhere/",
        "/back/wrong/",
        "/accounts/invitation/wrong/",
        "/accounts/confirm-email/wrong/",
    ):
        page.goto(wrong)
        check(page)
    visit(
        page,
        *(
            f"/accounts/password/reset/{step}"
            for step in ("", "done/", "key/1-wrong/", "key/done/")
        ),
    )
    visit(page, "/", "/join/", "/study/goodbye/declined/")
    visit(
        page, *(f"/accounts/{name}/" for name in ("inactive", "confirm-email", "signup", "login"))
    )
    sign_in(page, "nobody")
    expect(page.get_by_role("alert")).to_be_visible()
    check(page)


@checks("conversation rename_conversation delete_conversation introduction profile own_task")
@checks("account_email account_change_password account_reauthenticate account_logout")
def test_the_pages_around_the_desk_are_accessible(desk):
    check(desk)
    own = [f"{desk.url}rename/", f"{desk.url}delete/"]
    visit(desk, *own, "/", "/introduction/", "/profile/", "/tasks/own/", "/progress/")
    visit(
        desk,
        *(
            f"/accounts/{name}/"
            for name in ("email", "password/change", "reauthenticate", "logout")
        ),
    )
    desk.set_viewport_size({"width": 320, "height": 800})
    button(desk, "Menu").click()
    check(desk)


@checks("timeline")
def test_a_score_word_cards_and_the_timeline_are_accessible(desk, site, username):
    make_researcher(site, username)
    desk.reload()
    site.fake.answers["assess"] = MARKING
    editor(desk).fill(ESSAY)
    send(desk)
    desk.get_by_text("See examples from your text").click()
    desk.get_by_text("See the whole rubric").click()
    check(desk)
    site.fake.answers |= {
        "stage": {"stage": "vocabulary"},
        "vocab_fetch": {"words": ["exhausted", "benefit"]},
    }
    send(desk, "Teach me the words exhausted and benefit.")
    expect(desk.locator(".card")).to_have_count(2)
    check(desk)
    visit(desk, desk.get_by_role("link", name="Steps").first.get_attribute("href"))


def test_the_menu_button_shows_only_in_place_of_the_links(page, site, username):
    make_researcher(site, username)
    page.goto("/studies/")
    for width, folded in ((1280, False), (400, True)):
        page.set_viewport_size({"width": width, "height": 800})
        expect(button(page, "Menu")).to_be_visible(visible=folded)
        expect(button(page, "Sign out")).to_be_visible(visible=not folded)
