"""A reader can get from the README to every page and picture, and no link is broken."""

import re
from pathlib import Path

ROOT = Path(__file__).resolve().parents[3]
README = ROOT / "README.md"
PAGES = [README, *sorted(ROOT.glob("docs/*.md"))]


def prose_of(page):
    outside_code = page.read_text(encoding="utf-8").split("```")[::2]
    return "".join(outside_code)


def anchors_of(page):
    """As GitHub makes them."""
    headings = re.findall(r"^#+ (.*)", prose_of(page), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links_of(page):
    """The file and the anchor of each link that stays in the repository."""
    for address in re.findall(r'(?:\]\(|<img src=")([^)"]+)', prose_of(page)):
        if not address.startswith("https://"):
            name, _, anchor = address.partition("#")
            yield (page.parent / name).resolve() if name else page, anchor


def test_no_link_or_anchor_is_broken():
    broken = [
        f"{page.name}: {file.name}#{anchor}"
        for page in PAGES
        for file, anchor in links_of(page)
        if not file.exists() or (anchor and anchor not in anchors_of(file))
    ]
    assert not broken


def test_the_readme_leads_to_every_page():
    linked = {file for file, _ in links_of(README)}
    assert [page.name for page in PAGES if page not in linked] == [README.name]


def test_every_picture_is_shown():
    shown = {file for page in PAGES for file, _ in links_of(page) if file.suffix == ".png"}
    assert shown == set(ROOT.glob("docs/images/*"))
