"""A model's Markdown as HTML that is safe to put in a page."""

import nh3
from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline

# The `commonmark` preset lets HTML through unless it is told not to.
_PARSER = MarkdownIt("commonmark", {"html": False, "breaks": True}).enable(["table", "strikethrough"])
_CLEANER = nh3.Cleaner(
    tags={"p", "br", "hr", "em", "strong", "s", "a", "code", "pre", "blockquote", "ul", "ol", "li", "h3"}
    | {"table", "thead", "tbody", "tr", "th", "td"},
    attributes={"a": {"href"}, "ol": {"start"}},
    url_schemes={"http", "https"},
    link_rel="noopener noreferrer nofollow",
    set_tag_attribute_values={"a": {"target": "_blank"}},
)


def render(text: str) -> str:
    """Raw HTML, images and links that do not lead to the web stay visible as text."""
    tokens = _PARSER.parse(text)
    for token in tokens:
        if token.type in ("heading_open", "heading_close"):
            token.tag = "h3"  # a reply sits below the page's own headings
    return _CLEANER.clean(_PARSER.renderer.render(tokens, _PARSER.options, {}))


def _image_as_text(state: StateInline, silent: bool) -> bool:
    """Takes an image's `![` as text; with the image rule merely off, the rest would become a link."""
    if not state.src.startswith("![", state.pos):
        return False
    if not silent:
        state.pending += "!["
    state.pos += 2
    return True


_PARSER.inline.ruler.at("image", _image_as_text)
_PARSER.validateLink = lambda url: url.lower().startswith(("http://", "https://"))  # type: ignore[method-assign]
