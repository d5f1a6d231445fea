"""What can be counted in an essay: its length, sentences, range of words and punctuation.

Stored scorers depend on each count by its name. To count a thing another way, add a name.
"""

import math
import re
from functools import lru_cache

import numpy as np

from tutor.language import corpus, lemmas

WORD = re.compile(r"[^\W\d_]+(?:'[^\W\d_]+)?")
# Not `language.sentences`: stored scorers were fitted on these ends, which differ in many essays.
SENTENCE_END = re.compile(r"[.!?]+|\n\s*\n")
LINKS = re.compile(
    r"\b(?:however|therefore|moreover|furthermore|although|whereas|in addition"
    r"|for (?:example|instance)|as a result|in conclusion|on the other hand|first(?:ly)?"
    r"|second(?:ly)?|finally|lastly|instead|such as|even though)\b"
)
CLAUSES = re.compile(r"\b(?:which|who|while|whether|unless|since|rather|would|could|may|might)\b")
CHAINS = re.compile(r"\b(?:and|because|so|but)\b")
NO_APOSTROPHE = re.compile(
    r"\b(?:(?:do|does|did|ca|wo|is|are|was|could|should|would)nt|youre|theyre|thats|im|ive)\b"
)
STRETCH = 50  # words over which variety is measured, so that it does not fall with length
LONG_WORD = 8


def words_of(text: str) -> list[str]:
    return WORD.findall(text.lower())


def count(text: str) -> dict[str, float]:
    words = words_of(text) or [""]
    return _size(text, words) | _sentences(text) | _vocabulary(words) | _rates(text, len(words))


def _size(text: str, words: list[str]) -> dict[str, float]:
    paragraphs = min(sum(1 for line in text.splitlines() if len(line.split()) > 10), 6)
    return {
        "words": math.log(len(words)),
        "few words": max(math.log(300 / len(words)), 0),  # length counts for more at the short end
        "paragraphs": paragraphs,
        "one paragraph": paragraphs <= 1,
    }


def _sentences(text: str) -> dict[str, float]:
    parts = map(WORD.findall, SENTENCE_END.split(text))
    sentences = [words for words in parts if words] or [["a"]]
    lengths = np.array([len(sentence) for sentence in sentences])
    return {
        "sentence length": float(np.log(lengths.mean())),
        "spread of sentence length": float(np.log(lengths).std()),
        "words in long sentences": lengths[lengths > 40].sum() / lengths.sum(),
        "sentences with a capital": float(
            np.mean([sentence[0][0].isupper() for sentence in sentences])
        ),
        "different openings": len({sentence[0].lower() for sentence in sentences}) / len(sentences),
    }


def _vocabulary(words: list[str]) -> dict[str, float]:
    different = set(words)
    unknown = {
        word for word in different if len(word) > 3 and "'" not in word and not _is_a_word(word)
    }
    starts = range(0, max(len(words) - STRETCH, 0) + 1, 10)
    trigrams = list(zip(words, words[1:], words[2:], strict=False))
    return {
        "different words": math.log1p(len(different) - len(unknown)),
        "different long words": math.log1p(
            sum(len(word) >= LONG_WORD for word in different - unknown)
        ),
        "variety": float(
            np.mean([len(set(part := words[at : at + STRETCH])) / len(part) for at in starts])
        ),
        "word length": float(np.mean([len(word) for word in words])),
        "unknown words": math.sqrt(len(unknown) / len(words)),
        "repeated phrases": math.sqrt(1 - len(set(trigrams)) / len(trigrams)) if trigrams else 0,
    }


@lru_cache(maxsize=50_000)
def _is_a_word(word: str) -> bool:
    with corpus.LOCK:
        return word in lemmas.FUNCTION_WORDS or corpus.reader().morphy(word) is not None


def _rates(text: str, words: int) -> dict[str, float]:
    """Square roots, since the first few of anything say more than the next few."""
    lower = text.lower()
    totals = {
        "missing apostrophes": len(NO_APOSTROPHE.findall(lower)),
        "small i": len(re.findall(r"\bi\b", text)),
        "spaces at a comma": len(re.findall(r",[A-Za-z]| ,", text)),
        "commas": text.count(","),
        "apostrophes": text.count("'"),
        "quotation marks": text.count('"'),
        "questions": text.count("?"),
        "capitals inside a sentence": len(re.findall(r"[a-z,] [A-Z][a-z]", text)),
        "no space after a full stop": len(re.findall(r"[a-z]\.[A-Za-z]| \.", text)),
        "different links": len(set(LINKS.findall(lower))),
        "clauses": len(CLAUSES.findall(lower)),
        "chains": len(CHAINS.findall(lower)),
    }
    return {name: math.sqrt(number / words) for name, number in totals.items()}
