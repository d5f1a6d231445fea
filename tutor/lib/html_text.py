"""The text of HTML, as a learning platform exports an essay, or as a .docx embeds one."""

import re

BLOCKS = (
    "p div h1 h2 h3 h4 h5 h6 li ul ol dl dt dd blockquote pre table tr hr section article header "
    "footer figure"
)
UNSEEN = "head title script style del s strike"
OTHERS = (
    "a b big body br code em font html i img ins link mark meta small span strong sub sup tbody td "
    "th thead u"
)
TAG = rf"(?:{'|'.join(f'{BLOCKS} {UNSEEN} {OTHERS}'.split())}|[a-z]:[a-z]+)(?=[\s/>])"
MARKUP = re.compile(rf"</{TAG}>|<br ?/?>|\A<(?:p|div)[ >]", re.I)
ENTITY = re.compile(r"&(?:#\d{2,6}|#x[\da-fA-F]{2,5}|[A-Za-z]{2,8});")
NO_TAG = re.compile(rf"<(?![!?]|/?{TAG})", re.I)  # such as <NAME>, or x<y


def without_markup(text: str) -> str:
    """Text that is not HTML stays as it is."""
    import html

    if MARKUP.search(text):
        # With no paragraphs of its own, it is plain text with a few tags, and its line ends are
        # meant.
        lines = text if re.search(r"<(?:p|div|br|li)\b", text, re.I) else text.replace("\n", "<br>")
        return text_of(NO_TAG.sub("&lt;", lines))
    return ENTITY.sub(lambda entity: html.unescape(entity[0]), text)


def text_of(markup: str) -> str:
    """Paragraphs have an empty line between them. Struck words are left out."""
    from lxml.etree import HTMLParser

    parser = HTMLParser(target=_Paragraphs(), huge_tree=True)
    parser.feed(markup or " ")
    return parser.close()


class _Paragraphs:
    """A target for lxml's parser."""

    blocks, unseen = set(BLOCKS.split()), set(UNSEEN.split())

    def __init__(self) -> None:
        self.parts: list[str] = []
        self.hidden = 0

    def start(self, tag: str, attributes: object) -> None:
        self.hidden += tag in self.unseen
        self.parts.append("\n\n" if tag in self.blocks else "\n" if tag == "br" else "")

    def end(self, tag: str) -> None:
        self.hidden -= tag in self.unseen
        self.parts.append("\n\n" if tag in self.blocks else "\t" if tag in ("td", "th") else "")

    def data(self, text: str) -> None:
        if not self.hidden:
            self.parts.append(re.sub(r"\s+", " ", text))

    def close(self) -> str:
        lines = (
            re.sub(" +", " ", line).strip(" ").rstrip() for line in "".join(self.parts).split("\n")
        )
        return re.sub(r"\n{3,}", "\n\n", "\n".join(lines)).strip()
