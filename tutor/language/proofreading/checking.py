"""From a text to its errors: by rule, and by the detector where there is one."""

from itertools import groupby
from typing import TYPE_CHECKING

from tutor.language.proofreading import dictionary, rules
from tutor.language.proofreading.explaining import CLEAR_FIX, explained
from tutor.language.proofreading.lessons import HINTS_ALONE
from tutor.language.proofreading.place import Place
from tutor.language.proofreading.terms import BASIC, UNKNOWN, Error, Proofreading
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
            places = [Place(text, sentence, at) for at in range(len(sentence))]
            errors += _apart(_in_sentence(places, detector if is_read else None))
    return Proofreading(errors=errors, detector=detector.version if detector else BASIC)


def by_rules(text: str) -> Proofreading:
    return proofread(text, None)


def _is_english(sentence: list[Word]) -> bool:
    """Another language, code or a table of figures would be marked all over."""
    common = sum(dictionary.is_common(word.text.lower()) for word in sentence)
    return common >= COMMON_SHARE * (len(sentence) - 1) and (
        common > 0 or sentence[0].text.isalpha()
    )


def _in_sentence(places: list[Place], detector: "Detector | None") -> list[Error]:
    if detector is None:
        return [
            error
            for place in places
            if (error := rules.error_at(place) or rules.misspelling_at(place))
        ]
    wrong, edits, _ = detector.judge(tuple(place.word.typed for place in places))
    certain = {place.at: error for place in places if (error := _by_rule(place, wrong[place.at]))}
    found = list(certain.values())
    suspects = [place for place in places if wrong[place.at] >= WRONG and place.at not in certain]
    suspects = [
        place
        for place in suspects
        if not (rules.follows_an_idle_modal(place) or rules.need_not_agree(place))
    ]
    for _, run in groupby(enumerate(suspects), key=lambda each: each[1].at - each[0]):
        found += _in_run([place for _, place in run], wrong, edits)
    return found


def _by_rule(place: Place, wrong: float) -> Error | None:
    """No dictionary has every word, but the detector knows a term when it sees one."""
    return rules.error_at(place) or (rules.misspelling_at(place) if wrong >= MISSPELT else None)


def _in_run(run: list[Place], wrong: "np.ndarray", edits: "np.ndarray") -> list[Error]:
    """Neighbours are one error.

    A change to only one of them seldom mends it, as in "I suggest to inviting".
    """
    best = max(
        (explained(place, float(wrong[place.at]), edits[place.at]) for place in run),
        key=lambda e: e.confidence,
    )
    surest = float(max(wrong[place.at] for place in run))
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
