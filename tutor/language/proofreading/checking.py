"""From a text to its errors: by rule, and by the detector where there is one."""

from itertools import groupby
from typing import TYPE_CHECKING

from tutor.language.proofreading import dictionary, rules
from tutor.language.proofreading.explaining import CLEAR_FIX, explained
from tutor.language.proofreading.lessons import HINTS_ALONE
from tutor.language.proofreading.terms import BASIC, UNKNOWN, Error, Proofreading
from tutor.language.proofreading.tokens import Token
from tutor.language.proofreading.windows import windows_of
from tutor.language.sentences import sentence_words
from tutor.language.words import Word

if TYPE_CHECKING:
    import numpy as np

    from tutor.language.proofreading.detector import Detector

# Probabilities, set on the `tune` parts of the corpora.
WRONG = 0.5  # that a word is wrong
MISSPELT = 0.4  # the same, for a word that is not in the dictionary
WRONG_SOMEHOW = 0.6  # the same, for a note with no fix
# The right tense often depends on other sentences, which the detector does not see.
SURE_ENOUGH = {"tense": 0.7}
COMMON_SHARE = 0.34  # of the words of an English sentence, however weak


def proofread(text: str, detector: "Detector | None") -> Proofreading:
    errors: list[Error] = []
    for sentence, is_read in windows_of(sentence_words(text)):
        if _is_english(sentence):
            tokens = [Token(text, sentence, at) for at in range(len(sentence))]
            errors += _apart(_in_sentence(tokens, detector if is_read else None))
    return Proofreading(errors=errors, detector=detector.version if detector else BASIC)


def by_rules(text: str) -> Proofreading:
    return proofread(text, None)


def _is_english(sentence: list[Word]) -> bool:
    """Another language, code or a table of figures would be marked all over."""
    common = sum(dictionary.is_common(word.text.lower()) for word in sentence)
    return common >= COMMON_SHARE * (len(sentence) - 1) and (
        common > 0 or sentence[0].text.isalpha()
    )


def _in_sentence(tokens: list[Token], detector: "Detector | None") -> list[Error]:
    if detector is None:
        return [
            error
            for token in tokens
            if (error := rules.error_at(token) or rules.misspelling_at(token))
        ]
    wrong, edits, _ = detector.judge(tuple(token.word.typed for token in tokens))
    certain = {token.at: error for token in tokens if (error := _by_rule(token, wrong[token.at]))}
    errors = list(certain.values())
    suspects = [token for token in tokens if wrong[token.at] >= WRONG and token.at not in certain]
    suspects = [
        token
        for token in suspects
        if not (rules.follows_an_idle_modal(token) or rules.need_not_agree(token))
    ]
    for _, run in groupby(enumerate(suspects), key=lambda each: each[1].at - each[0]):
        errors += _in_run([token for _, token in run], wrong, edits)
    return errors


def _by_rule(token: Token, wrong: float) -> Error | None:
    """No dictionary has every word, but the detector knows a term when it sees one."""
    return rules.error_at(token) or (rules.misspelling_at(token) if wrong >= MISSPELT else None)


def _in_run(run: list[Token], wrong: "np.ndarray", edits: "np.ndarray") -> list[Error]:
    """Neighbours are one error.

    A change to only one of them seldom mends it, as in "I suggest to inviting".
    """
    best = max(
        (explained(token, float(wrong[token.at]), edits[token.at]) for token in run),
        key=lambda e: e.confidence,
    )
    surest = float(max(wrong[token.at] for token in run))
    if best.start > run[0].word.start or best.end < run[-1].word.end:
        is_clear = best.type in HINTS_ALONE and best.confidence >= WRONG_SOMEHOW
        best = run[0].doubt(best.type if is_clear else UNKNOWN, surest * CLEAR_FIX, len(run))
    is_sure = best.confidence >= SURE_ENOUGH.get(best.type, 0) and (
        best.fix is not None or surest >= WRONG_SOMEHOW
    )
    return [best] if is_sure else []


def _apart(errors: list[Error]) -> list[Error]:
    """Of two that overlap, the earlier in the list stays."""
    kept: list[Error] = []
    for error in errors:
        if all(error.end <= other.start or other.end <= error.start for other in kept):
            kept.append(error)
    return sorted(kept, key=lambda error: error.start)
