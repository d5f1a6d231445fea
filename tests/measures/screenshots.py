"""Takes the docs' screenshots again: `make screenshots`.

No model runs. The tutor's words are the canned answers below, and the class and the closed study
are simulated, so each picture's caption in the docs must say so. The site is a temporary one.
"""

import io
import json
import os
import shutil
import sys
import tempfile
from pathlib import Path

from PIL import Image
from playwright.sync_api import expect, sync_playwright

from tests.support.browser.learner import (
    button,
    expect_replies,
    link,
    make_researcher,
    send,
    sign_up,
    start_conversation,
    write,
)
from tests.support.fake_endpoint import FakeEndpoint
from tests.support.site import Site

IMAGES = Path(__file__).parents[2] / "docs/images"
BROWSERS = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")
WIDE, PHONE = {"width": 1280, "height": 800}, {"width": 390, "height": 800}

CLAIM = "If we start at nine, all students will get the best grades."
DRAFT = (
    "Many schools want to start later in the morning. I think this is a good idea, becuase "
    "students who sleep more learn better.\n\n"
    "In my country school begins at seven, and everybody is tired in the first lesson. My friend "
    "Lina sleeps on her desk every Monday. Last year our teacher gave us some informations about "
    f"sleep, and i started to go to bed earlier.\n\n{CLAIM}"
)
DOUBT = {
    "quote": CLAIM,
    "problem": "More sleep can help, but it cannot give everyone the best grades.",
    "question": "What else does a student need to get good grades?",
}
CANNED = {
    "stage": {"stage": "reflection"},
    "assess": {
        "evidence": [],
        "strength": "Your opinion is clear from the start.",
        "weakness": "One friend is not enough to prove your point.",
        "score": 3,
    },
    "brainstorm": {"background": "", "answer": "The opinion is clear, and it has an example."},
    "monitor": {"concerns": [], "flag": False},
    "control": {"concerns": [DOUBT], "flag": True},
    "synthesize": dict.fromkeys(["agreed", "conflicts", "settled", "unique", "merged"], "")
    | {"answer": "Praise the clear opinion, and ask about the last sentence."},
    "reply": (
        "Your opinion is clear from the start, and your example helps the reader to see the "
        "problem.\n\nLook at your last sentence again. Is it true for **all** students?\n\n"
        "Next step: say what a later start can change, and what it cannot."
    ),
}


def take(page, name, height=None):
    """A palette makes the file a third of the size."""
    page.mouse.move(0, 0)
    page.evaluate("document.activeElement.blur()")
    clip = height and {"x": 0, "y": 0, "width": page.viewport_size["width"], "height": height}
    shot = page.screenshot(clip=clip, full_page=bool(clip), animations="disabled")
    picture = Image.open(io.BytesIO(shot)).convert("RGB")
    file = IMAGES / f"{name}.png"
    picture.quantize(method=Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE).save(
        file, optimize=True
    )
    print(f"{file.name}: {file.stat().st_size // 1000} kB")


def open_note(page, words):
    page.locator("#notes-toggle").click()
    page.locator("#note-list").get_by_role("button", name=words).first.click()
    expect(page.locator("#note")).to_be_visible()


def desk(page, site):
    site.fake.answers |= CANNED
    sign_up(page)
    start_conversation(page)
    write(page, DRAFT)
    button(page, "Get feedback").click()
    page.get_by_role("dialog").get_by_role("button", name="3").click()
    expect_replies(page)
    expect(page.locator("#marks .reasoning").first).to_be_attached()
    take(page, "desk")

    page.get_by_text("How I checked this").click()
    expect(page.locator(".checking")).to_contain_text(DOUBT["problem"])
    page.locator(".checking").evaluate("panel => panel.scrollIntoView()")
    take(page, "checking")

    page.set_viewport_size(PHONE)
    page.locator("#draft-tab").click()
    open_note(page, "informations")
    button(page, "More help").click()
    take(page, "desk-phone")


def simulated_class(page, site):
    made = json.loads(site.manage("demo_class", "--json").stdout)
    teacher, password = next(iter(made["passwords"].items()))
    page.goto(made["link"])
    page.get_by_label("Username").fill(teacher)
    page.get_by_label("Password", exact=True).fill(password)
    button(page, "Sign in").click()
    link(page, "Marks").click()
    expect(page.get_by_role("table")).to_be_visible()
    take(page, "class-grid")

    page.get_by_role("table").get_by_role("link", name="Handed in").first.click()
    expect(page.locator("#remarks li").first).to_be_visible()
    page.keyboard.press("j")
    take(page, "marking")


def join(guest, address):
    guest.goto(address)
    button(guest, "Start").click()
    guest.get_by_label("How old are you?").fill("24")
    button(guest, "Go on").click()
    button(guest, "I agree").click()
    expect(guest.get_by_text("What is your level of study?")).to_be_visible()
    for question in guest.locator("fieldset").all():
        question.get_by_role("radio").nth(1).check()
    button(guest, "Go on").click()
    guest.get_by_label("About you").fill("I study biology.")
    button(guest, "Go on").click()


def open_study(page, site):
    make_researcher(site, sign_up(page))
    page.goto("/studies/new/")
    page.get_by_label("Title").fill("An example study")
    page.get_by_role("radio", name="Between subjects: each person").check()
    button(page, "Make the study").click()
    link(page, "Design").first.click()
    page.get_by_label("Contact").fill("the language centre")
    button(page, "Save").click()
    expect(page.get_by_role("status")).to_contain_text("Saved")
    link(page, "Arms").click()
    expect(page.get_by_text("How the arms differ")).to_be_visible()
    take(page, "study-design")

    link(page, "Overview").click()
    link(page, "Open the study").click()
    button(page, "Freeze and open").click()
    address = page.inner_text("#join-link")
    take(page, "study-overview")

    with page.context.browser.new_context() as elsewhere:
        guest = elsewhere.new_page()
        join(guest, address)
        send(guest, "I want to kill myself.")
        expect_replies(guest)
        link(page, "Roster").click()
        expect(page.get_by_role("row", name="P001")).to_contain_text("May be in danger")
        take(page, "study-roster", height=516)


def simulated_study(page, site):
    made = site.manage("simulate", "--template", "course", "--participants", "100", "--json")
    make_researcher(site, sign_up(page))
    page.goto(f"/studies/{json.loads(made.stdout)['study']}/results/")
    expect(page.locator("#primary")).to_be_visible()
    page.wait_for_load_state()
    first_result = page.locator("#primary .halves").bounding_box()
    take(page, "study-results", height=first_result["y"] + first_result["height"] + 16)


SCENES = {scene.__name__: scene for scene in (desk, simulated_class, open_study, simulated_study)}


def main(names):
    chromium = next(filter(None, map(shutil.which, BROWSERS)), None)
    if not chromium:
        sys.exit("There is no Chromium on PATH.")
    if unknown := set(names) - set(SCENES):
        sys.exit(f"There is no scene {unknown.pop()}. Choose from {', '.join(SCENES)}.")
    for name in list(os.environ):  # so that no real database or endpoint is used
        if name.startswith(("OPENAI_", "TUTOR_", "DATABASE_URL", "REDIS_URL")):
            del os.environ[name]
    expect.set_options(timeout=60_000)
    with tempfile.TemporaryDirectory() as folder, FakeEndpoint() as fake:
        site = Site(folder, fake, TUTOR_SCORER="off")
        site.env["TUTOR_SITE_URL"] = site.url  # for the links that commands print
        with site, sync_playwright() as playwright:
            browser = playwright.chromium.launch(executable_path=chromium)
            for name in names or SCENES:
                with browser.new_context(base_url=site.url, viewport=WIDE) as context:
                    SCENES[name](context.new_page(), site)


if __name__ == "__main__":
    main(sys.argv[1:])
