"""Word's equations, written on one line."""

import re
from xml.etree.ElementTree import Element

from tutor.documents.word_xml import attribute, find, name_of

FORMS = {
    "f": "{num}/{den}",
    "sSup": "{e}^{sup}",
    "sSub": "{e}_{sub}",
    "sSubSup": "{e}_{sub}^{sup}",
    "rad": "{deg}√{e}",
}
NO_SLOTS = dict.fromkeys(("num", "den", "e", "sup", "sub", "deg"), "")


def linear(element: Element) -> str:
    name = name_of(element)
    if name == "t":
        return element.text or ""
    if name == "del":
        return ""
    if name in FORMS:
        return FORMS[name].format_map(
            NO_SLOTS | {name_of(each): _bracketed(linear(each)) for each in element}
        )
    if name == "d":
        signs = {"begChr": "(", "sepChr": "|", "endChr": ")"}
        start, between, end = (
            attribute(find(element, f"dPr/{key}"), default=sign) for key, sign in signs.items()
        )
        return start + between.join(map(linear, element.iterfind("{*}e"))) + end
    texts = [text for each in element if (text := linear(each))]
    if name == "nary":
        texts.insert(0, attribute(find(element, "naryPr/chr"), default="∫"))
    return (" " if name in ("nary", "func", "m", "mr", "eqArr", "limLow", "limUpp") else "").join(
        texts
    )


def _bracketed(text: str) -> str:
    return text if re.fullmatch(r"[\d.]*|\w|\([^()]*\)", text) else f"({text})"
