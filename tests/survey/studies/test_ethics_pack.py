import html
import re

import pytest

from survey.studies.wording import SOURCES, _texts_in
from tests.support.participant_kit import Person, make_study, short_design
from tests.support.results_kit import url

pytestmark = pytest.mark.django_db
NOT_THE_SITES = re.compile(r"My secret|My own words|A reply to look|nurse from Peru|^[A-Z\d-]+$")


def texts_of(page):
    page = re.sub(
        r"<(textarea|select|blockquote)\b.*?</\1>|<head>.*?</head>|</?strong[^>]*>",
        "",
        page,
        flags=re.S,
    )
    return {
        " ".join(html.unescape(text).replace("·", "").split())
        for text in re.split(r"<[^>]*>", page)
    } - {""}


@pytest.mark.parametrize("layout", ["within", "between"])
def test_the_pack_holds_every_line_that_a_participant_met(client, researcher, fake, layout):
    study = make_study(short_design(layout, locked=True), owner=researcher)
    person = Person(f"/join/{study.code}/")
    person.go_on(age="old")
    person.go_to("background").go_on()
    person.go_to("tutor").go_on()
    for page in ["/my-data/", "/study/code/", "/join/", "/join/UNKNOWN/", "/study/"]:
        person.get(page)
    person.go_to("debrief").submit("/study/sign-out/")
    client.force_login(researcher)
    lines = texts_of(client.get(url("ethics", study)).text)
    pack = " ".join(lines)
    with_gaps = [
        re.escape(line).replace("…", ".*") for line in lines if "…" in line and len(line) > 5
    ]
    met = {
        text for page in person.seen for text in texts_of(page) if not NOT_THE_SITES.search(text)
    }
    assert not {
        text
        for text in met
        if text not in pack and not any(re.fullmatch(each, text) for each in with_gaps)
    }
    assert "Please wait for the reply, or press Stop." in lines and "Checking the facts" not in pack


def test_no_source_of_the_packs_words_has_moved():
    assert not [
        source
        for sources in SOURCES.values()
        for source in sources.split()
        if not any(_texts_in(source))
    ]
