"""A course goes from its template, through its waves and the rating, to the export."""

import csv
import io
import zipfile
from datetime import UTC, datetime, timedelta
from itertools import count

from playwright.sync_api import expect
from pytest import approx

from survey.editing.template.course import course_design
from survey.taking_part import strata
from survey.taking_part.assignment import arm_of, assign
from tests.support.browser.accessible import check, checks, visit
from tests.support.browser.learner import (
    ESSAY,
    button,
    editor,
    expect_replies,
    link,
    make_researcher,
    send,
)
from tests.support.site import PASSWORD

TESTS = {
    "pre_test": "Sleep is good.",
    "post_test": "Cooking helps.",
    "delayed_test": "Let us pick.",
}
# What a rater types for each: a score for each of three criteria.
KEYS = {"Sleep is good.": "447\n", "Cooking helps.": "1097\n", "Let us pick.": "847\n"}
OWN_RUBRIC = """
from accounts.models import User
from tests.support.rubric_kit import ROWS, table_of
from tutor.models.rubric import store_rubric
header = ["Criterion", "Excellent (10)", "Good (7-9)", "Fair (4)", "Weak (1)"]
store_rubric(User.objects.get(username={username!r}), table_of([header, *ROWS]))
"""


def arrive(page, heading):
    expect(page.get_by_role("heading", level=1).first).to_contain_text(heading)
    page.wait_for_load_state()  # a page does nothing until its script has run


def answer(guest, question):
    expect(guest.get_by_text(question)).to_be_visible()
    guest.locator("fieldset.question").evaluate_all(
        "all => all.forEach(each => each.querySelector('input').click())"
    )
    button(guest, "Go on").click()


def open_a_course(page):
    page.goto("/studies/new/")
    page.get_by_label("Title").fill("A month later")
    page.get_by_label("Course:").check()
    expect(page.get_by_label("Within subjects")).to_be_hidden()
    button(page, "Make the study").click()
    link(page, "Design").first.click()
    link(page, "Waves").click()
    page.locator("summary", has_text="Delayed test").click()
    window = "[name='waves.delayed_test.window.{}']".format
    page.select_option(window("counted_from"), "dates")
    dates = {"opens_at": "2020-03-01T09:00", "closes_at": "2090-03-08T17:00"}
    for field, value in (dates | {"after_days": "0", "open_days": "0"}).items():
        page.fill(window(field), value)
    page.get_by_label("Time zone").select_option("Asia/Tokyo")
    check(page)
    button(page, "Save").click()
    expect(page.get_by_text("open from Sun 1 March 2020, 09:00 JST")).to_be_visible()
    link(page, "Overview").click()
    link(page, "Open the study").click()
    button(page, "Freeze and open").click()
    return page.inner_text("#join-link")


def seed_that_starts_with_the_tutor():
    design = course_design()
    stratum = strata.stratum_named(design, "", {})
    arms = (arm_of(assign(design, strata.seed_of(seed, stratum), 0)) for seed in count())
    return next(seed for seed, arm in enumerate(arms) if arm == "metacrit")


def join(guest, address):
    guest.goto(address)
    button(guest, "Start").click()
    guest.get_by_label("How old are you?").fill("24")
    button(guest, "Go on").click()
    button(guest, "I agree").click()
    answer(guest, "What is your level of study?")
    arrive(guest, "Tell the tutor")
    guest.get_by_role("textbox").fill("I am a nurse.")
    button(guest, "Go on").click()


def begin(guest, wave):
    arrive(guest, wave)
    button(guest, "Start").click()


def write_a_test(guest, text):
    arrive(guest, "Write with no tutor")
    guest.get_by_label("Your text").fill(text)


def run_out_of_time(guest):
    expect(guest.get_by_role("timer")).to_contain_text("Time left: 29:")
    check(guest)
    guest.clock.fast_forward("30:00")
    expect(guest.get_by_text("The time is up")).to_be_visible()
    expect(guest.get_by_label("Your text")).not_to_be_editable()


def end_the_test(guest):
    button(guest, "Go on").click()
    answer(guest, "I like writing in English.")
    expect(guest.locator("#completion-code")).to_be_visible()


def come_back(guest, site, study_id, day):
    expect(guest.locator("#opens")).to_be_visible()
    consented_at = f"{datetime.now(UTC) - timedelta(days=day + 1):%Y-%m-%d %H:%M:%S}"
    update = "UPDATE survey_participant SET consented_at = ? WHERE study_id = ?"
    site.rows(update, consented_at, study_id)
    link(guest, "Check again").click()


def practise(guest):
    editor(guest).fill(ESSAY)
    send(guest)
    expect_replies(guest)
    button(guest, "I have finished").click()
    answer(guest, "I would like to use this tutor again.")
    answer(guest, "The tutor was easy to understand.")


def take_part(guest, site, study_id):
    begin(guest, "Pre-test")
    write_a_test(guest, TESTS["pre_test"])
    run_out_of_time(guest)
    end_the_test(guest)
    check(guest)
    waiting = guest.url
    visit(guest, "/study/reminders/", "/study/reminders/unknown/")
    guest.goto(waiting)
    come_back(guest, site, study_id, day=7)
    begin(guest, "Practice")
    practise(guest)
    practise(guest)
    come_back(guest, site, study_id, day=21)
    for wave, title in (("post_test", "Post-test"), ("delayed_test", "Delayed test")):
        begin(guest, title)
        write_a_test(guest, TESTS[wave])
        end_the_test(guest)
    arrive(guest, "Thank you")


def start_the_rating(page):
    link(page, "Raters").click()
    button(page, "Invite a rater").click()
    page.get_by_label("Raters’ rubric").select_option(label="Essay")
    page.get_by_label("Drafts in the practice round").fill("1")
    button(page, "Start the rating").click()
    expect(page.locator(".facts")).to_contain_text("0 of 3")
    return page.locator(".rater-link").inner_text()


def practise_rating(guest, invitation, username):
    guest.goto(invitation)
    check(guest)
    guest.get_by_label("Username").fill(username)
    guest.get_by_label("Password").fill(PASSWORD)
    button(guest, "Become a rater").click()
    check(guest)
    link(guest, "Rate texts").click()
    check(guest)
    guest.keyboard.type("108")
    expect(guest.locator("#saved")).to_have_text("Saved")
    guest.wait_for_load_state("networkidle")
    guest.reload()
    chosen = guest.locator(":checked").evaluate_all("all => all.map(radio => radio.value)")
    assert chosen == ["10", "8"]
    guest.keyboard.type("4\n")
    expect(guest.get_by_role("row", name="Total")).to_contain_text("22")
    check(guest)
    link(guest, "Go on to the rating").click()


def rate(guest):
    for rated in range(len(TESTS)):
        expect(guest.get_by_text(f"You have rated {rated} text")).to_be_visible()
        guest.wait_for_load_state()
        guest.keyboard.type(KEYS[guest.locator(".rater-text .writing").inner_text()])
    expect(guest.get_by_text("There is nothing for you to rate now")).to_be_visible()


def exported_outcomes(page):
    link(page, "Export").click()
    with page.expect_download(timeout=120_000) as download:
        button(page, "Download the export").click()
    with zipfile.ZipFile(download.value.path()) as archive:
        assert "analysis.R" in archive.namelist()
        return list(csv.DictReader(io.StringIO(archive.read("outcomes.csv").decode("utf-8-sig"))))


@checks("survey:step survey:reminders survey:stop_reminders")
@checks("survey:raters survey:rater_invitation survey:my_rating survey:rate survey:rating_practice")
def test_a_course_goes_through_its_waves_and_the_rating_to_the_export(
    page, site, browser, username
):
    make_researcher(site, username)
    site.manage("shell", "-c", OWN_RUBRIC.format(username=username))
    with browser.new_context(base_url=site.url) as elsewhere:
        elsewhere.add_cookies(page.context.cookies())
        researcher = elsewhere.new_page()
        address = open_a_course(researcher)
        reseed = "UPDATE survey_study SET seed = ? WHERE code = ? RETURNING id"
        (study,) = site.rows(reseed, seed_that_starts_with_the_tutor(), address.split("/")[-2])

        page.context.clear_cookies()
        page.on("dialog", lambda dialog: dialog.accept())
        page.clock.install()
        join(page, address)
        take_part(page, site, study["id"])
        link(researcher, "Close the study").click()
        button(researcher, "Close for good").click()

        page.context.clear_cookies()
        practise_rating(page, start_the_rating(researcher), f"rater{username}")
        rate(page)
        researcher.reload()
        expect(researcher.locator(".facts")).to_contain_text("3 of 3")
        check(researcher)
        rows = exported_outcomes(researcher)

    assert {(row["participant"], row["arm"]) for row in rows} == {("P001", "metacrit")}

    def by_wave(outcome):
        return {row["wave"]: float(row["value"]) for row in rows if row["outcome"] == outcome}

    assert by_wave("rater_total") == {"pre_test": 15, "post_test": 26, "delayed_test": 19}
    # Every answer was 1, and one item of the three is reversed.
    assert by_wave("questionnaire:attitudes:enjoyment") == approx(dict.fromkeys(TESTS, 7 / 3), 0.01)
    assert by_wave("rating") == {"practice": 1}
