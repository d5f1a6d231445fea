"""Other people's words on the way into a prompt, and a model's quotes of them on the way out."""

import json
import re

QUOTE_MARKS = "\"'“”‘’«»"
# A tag in quoted text could pass for the end of the quotation, and a chat template's token for a
# new speaker.
MARKUP = re.compile(r"<(?=\s*/|\||[a-z_]+>)", re.IGNORECASE)


def quoted(tag: str, text: str) -> str:
    """Text as data between tags; nothing when there is no text."""
    return f"<{tag}>\n{MARKUP.sub('‹', text.strip())}\n</{tag}>" if text.strip() else ""


def in_marks(text: str) -> str:
    """A few words as data, on one line."""
    return json.dumps(" ".join(MARKUP.sub("‹", text).split()), ensure_ascii=False)


def in_markdown(text: str) -> str:
    """Text that stays text within a line of Markdown."""
    return re.sub(r"([\\`*_\[\]<~&])", r"\\\1", text)


def paragraphs(*parts: str) -> str:
    return "\n\n".join(part for part in parts if part)


def exact_words(quote: str, text: str) -> str:
    """The text's own spelling of a quote, or nothing if it is not there.

    Models tidy case, spaces and apostrophes.
    """
    words = quote.strip().strip(QUOTE_MARKS + ".…, ").split()
    if not words:
        return ""
    pattern = re.sub("['’]", "['’]", r"\s+".join(map(re.escape, words)))
    match = re.search(rf"(?<![A-Za-z]){pattern}(?![A-Za-z])", text, re.IGNORECASE)
    return match.group() if match else ""
