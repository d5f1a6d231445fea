"""A model's Markdown as HTML that is safe to put in a page."""

import re

import nh3
from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock, hr
from markdown_it.rules_inline import StateInline, emphasis, strikethrough
from markdown_it.token import Token

# A blank to fill in, or the `![` of an image. With the image rule merely off, the rest would become
# a link.
_AS_TEXT = re.compile(r"_{3,}|(?<=[(\[（])(?:_++|\*++)(?=[)\]）])|(?<=[\"“'‘])__(?=[\"”'’])|!\[")
_BREAK = re.compile(r"<br ?/?>\n?", re.I)

# The `commonmark` preset lets HTML through unless it is told not to.
_PARSER = MarkdownIt("commonmark", {"html": False, "breaks": True}).enable(
    ["table", "strikethrough"]
)
_CLEANER = nh3.Cleaner(
    tags={
        "p", "br", "hr", "em", "strong", "s", "a", "code", "pre", "blockquote", "ul", "ol", "li",
        "h3", "table", "thead", "tbody", "tr", "th", "td",
    },
    attributes={"a": {"href"}, "ol": {"start"}},
    url_schemes={"http", "https"},
    link_rel="noopener noreferrer nofollow",
    set_tag_attribute_values={"a": {"target": "_blank"}},
)  # fmt: skip


def parse(text: str) -> list[Token]:
    return _PARSER.parse(text)


def render(text: str) -> str:
    """Raw HTML, images and links that do not lead to the web stay visible as text."""
    tokens = parse(text)
    for token in tokens:
        if token.type in ("heading_open", "heading_close"):
            token.tag = "h3"  # a reply sits below the page's own headings
    return _CLEANER.clean(_PARSER.renderer.render(tokens, _PARSER.options, {}))


def _literal(state: StateInline, silent: bool) -> bool:
    if not (match := _AS_TEXT.match(state.src, state.pos, state.posMax)):
        return False
    if not silent:
        state.pending += match[0]
    state.pos = match.end()
    return True


def _line_break(state: StateInline, silent: bool) -> bool:
    """`<br>` is the only way to break a line in a table's cell."""
    if not (match := _BREAK.match(state.src, state.pos, state.posMax)):
        return False
    if not silent:
        state.push("hardbreak", "br", 0)
    state.pos = match.end()
    return True


def _emphasis(state: StateInline, silent: bool) -> bool:
    """CommonMark wants a space after `**Tip:**`, which Chinese, Japanese, Korean and Thai do not
    write.
    """
    start, known = state.pos, len(state.delimiters)
    if not (emphasis.tokenize(state, silent) or strikethrough.tokenize(state, silent)):
        return False
    before, after = state.src[start - 1 : start] or " ", state.src[state.pos : state.pos + 1] or " "
    if state.src[start] != "_" and not (before + after).isascii():
        for delimiter in state.delimiters[known:]:
            delimiter.open, delimiter.close = not after.isspace(), not before.isspace()
    return True


def _rule(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """A line of underscores is a blank for an answer."""
    return not state.src.startswith("_", state.bMarks[start] + state.tShift[start]) and hr(
        state, start, end, silent
    )


_PARSER.disable("image")
_PARSER.inline.ruler.before("strikethrough", "literal", _literal)
_PARSER.inline.ruler.before("strikethrough", "line_break", _line_break)
_PARSER.inline.ruler.before("strikethrough", "unspaced_emphasis", _emphasis)
_PARSER.block.ruler.at("hr", _rule, {"alt": ["paragraph", "reference", "blockquote", "list"]})
_PARSER.validateLink = lambda url: url.lower().startswith(("http://", "https://"))  # type: ignore[method-assign]
