"""The notes, against people's marks and corrections."""

from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate
from pathlib import Path

from tutor.language.proofreading.fitting import corpora
from tutor.language.proofreading.terms import Error
from tutor.language.words import words_of

Check = Callable[[str], list[Error]]
DRAFT_SENTENCES, FIRST = 18, 5  # a draft of about 300 words, and the notes that it shows first


def measure(data: Path, part: corpora.Part, check: Check) -> dict[str, float]:
    fce, cweb, jfleg = corpora.fce(data, part), corpora.cweb(data, part), corpora.jfleg(data, part)
    return {
        **on_marks(fce, check),
        "CWEB: correct sentences": len(cweb),
        "CWEB: share with a note": sum(bool(check(text)) for text in cweb) / len(cweb),
        **on_corrections(jfleg, check),
    }


def on_marks(sentences: Sequence[corpora.Marked], check: Check) -> dict[str, float]:
    tokens: list[tuple[bool, bool]] = []  # has a note, is wrong
    first: list[bool] = []
    for draft in _drafts(sentences):
        errors = check(draft.text)
        marked = list(zip(draft.tokens, draft.wrong, strict=True))
        tokens += [
            (any(_touches(error, token) for error in errors), wrong) for token, wrong in marked
        ]
        surest = sorted(errors, key=lambda error: -error.priority)[:FIRST]
        first += [
            any(wrong and _touches(error, token) for token, wrong in marked) for error in surest
        ]
    hits = sum(noted and wrong for noted, wrong in tokens)
    precision = hits / max(1, sum(noted for noted, _ in tokens))
    recall = hits / max(1, sum(wrong for _, wrong in tokens))
    return {
        "FCE: sentences": len(sentences),
        "FCE: precision": precision,
        "FCE: recall": recall,
        "FCE: F0.5": 1.25 * precision * recall / (0.25 * precision + recall or 1),
        "FCE: precision of the first notes": sum(first) / max(1, len(first)),
    }


def _drafts(sentences: Sequence[corpora.Marked]) -> Iterator[corpora.Marked]:
    """Each sentence is a paragraph, as the corpus has titles and greetings with no full stop."""
    for at in range(0, len(sentences), DRAFT_SENTENCES):
        run = sentences[at : at + DRAFT_SENTENCES]
        starts = accumulate((len(each.text) + 2 for each in run), initial=0)
        tokens = [
            (base + start, base + end)
            for base, each in zip(starts, run, strict=False)
            for start, end in each.tokens
        ]
        yield corpora.Marked(
            "\n\n".join(each.text for each in run),
            tokens,
            [mark for each in run for mark in each.wrong],
        )


def _touches(error: Error, token: tuple[int, int]) -> bool:
    return error.start < token[1] and token[0] < error.end


def on_corrections(rows: Sequence[list[str]], check: Check) -> dict[str, float]:
    notes = [(text, error, rewrites) for text, *rewrites in rows for error in check(text)]
    made = [was_made(*note) for note in notes if note[1].fix is not None]
    return {
        "JFLEG: notes": len(notes),
        "JFLEG: share with a fix": len(made) / max(1, len(notes)),
        "JFLEG: fixes that a writer made": sum(made) / max(1, len(made)),
    }


def was_made(text: str, error: Error, rewrites: Sequence[str]) -> bool:
    """A rewrite made the fix if the fix takes the sentence a whole step closer to it,
    word by word.
    """
    from rapidfuzz.distance import Levenshtein

    old, new = _words(text), _words(text[: error.start] + (error.fix or "") + text[error.end :])
    step = Levenshtein.distance(old, new)
    return step > 0 and any(
        Levenshtein.distance(new, rewrite) == Levenshtein.distance(old, rewrite) - step
        for rewrite in map(_words, rewrites)
    )


def _words(text: str) -> list[str]:
    return [word.text for word in words_of(text)]
