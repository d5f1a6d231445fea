"""Put first the sense that a word has in its sentence. Hold `corpus.LOCK`."""

import re
from collections import Counter
from functools import cache, lru_cache
from pathlib import Path

import numpy as np

from tutor.language import usage
from tutor.language.lemmas import Lemma, text_of
from tutor.language.usage import Usage
from tutor.llm.embeddings import EmbeddingsUnavailable, embed, embed_in_context

# From a softmax regression on tests/data/senses.txt and the everyday sentences, rounded.
WEIGHTS = {
    "frequency": 0.8,
    "everyday": 1.0,
    "name": -2.6,
    "own_plural": 1.0,
    "tagger": 3.3,
    "hint": 6.0,
    "shared_words": 1.4,
    "definition": 9.5,
    "family": 11.5,
    "word_in_definition": 8.2,
    "word_in_example": 8.2,
}
MAX_EXAMPLES = 3
EVERYDAY = Path(__file__).with_name("everyday_senses.txt")


def best_first(lemmas: list[Lemma], key: str, context: str) -> list[Lemma]:
    if len(lemmas) < 2:
        return lemmas
    scores = sum(
        WEIGHTS[name] * np.array(values) for name, values in evidence(lemmas, key, context).items()
    )
    return [lemmas[index] for index in np.argsort(-np.asarray(scores), kind="stable")]


def evidence(lemmas: list[Lemma], key: str, context: str) -> dict[str, list[float]]:
    """For each kind of evidence, how well each sense does."""
    used = usage.find(key, context)
    capital = bool(used and used.before.strip() and used.word.istitle())
    signs = {
        "frequency": _frequency(lemmas),
        "name": [float(x.name()[0].isupper() and not capital) for x in lemmas],
    }
    # Glasses.
    signs["own_plural"] = [
        float(key.endswith("s") and x.name() == key and pos_of(x) == "n") for x in lemmas
    ]
    signs["everyday"] = [
        float((text_of(lemma), lemma.synset().name()) in _everyday()) for lemma in lemmas
    ]
    if used:
        tag, hint = usage.tagged_as(used), usage.hinted_as(used)
        signs["tagger"] = [float(pos_of(lemma) == tag) for lemma in lemmas]
        signs["hint"] = [float(pos_of(lemma) in hint) for lemma in lemmas]
    if context.strip():
        signs |= _meaning(lemmas, used or Usage("", key.replace("_", " "), f": {context}"))
    return signs


def pos_of(lemma: Lemma) -> str:
    return lemma.synset().pos().replace("s", "a")


@cache
def _everyday() -> dict[tuple[str, str], str]:
    """WordNet's counts come from old books and news, and many everyday senses have no example
    there.
    """
    rows = (line.split(" | ") for line in EVERYDAY.read_text(encoding="utf-8").splitlines()[1:])
    return {(word, synset): sentence for word, synset, sentence in rows}


def _examples(synset: Lemma, word: str) -> list[str]:
    own = _everyday().get((word, synset.name()))
    return [own, *synset.examples()] if own else synset.examples()


def _frequency(lemmas: list[Lemma]) -> list[float]:
    """Counts in WordNet's tagged texts.

    Most senses have none, and there WordNet's own order decides.
    """
    seen: Counter[tuple[str, str]] = Counter()
    scores = []
    for lemma in lemmas:
        group = (lemma.name().lower(), pos_of(lemma))
        seen[group] += 1
        scores.append(float(np.log(lemma.count() + 0.5 + 1 / seen[group])))
    return scores


def _meaning(lemmas: list[Lemma], used: Usage) -> dict[str, list[float]]:
    around = _stems(f"{used.before} {used.after}") - _stems(used.word)
    signs = {
        "shared_words": [
            float(np.log1p(len(around & _stems(_description(lemma))))) for lemma in lemmas
        ]
    }
    try:
        word, sentence = embed_in_context(used.before, used.word, used.after)
    except EmbeddingsUnavailable:
        return signs
    vectors = [_vectors(lemma.synset(), text_of(lemma)) for lemma in lemmas]
    examples = [float((rows[3:] @ word).max()) if len(rows) > 3 else np.nan for rows in vectors]
    # For a sense with no example.
    typical = 0.0 if np.isnan(examples).all() else float(np.nanmedian(examples))
    return signs | {
        "definition": [float(rows[0] @ sentence) for rows in vectors],
        "family": [float(rows[1] @ sentence) for rows in vectors],
        "word_in_definition": [float(rows[2] @ word) for rows in vectors],
        "word_in_example": [typical if np.isnan(score) else score for score in examples],
    }


@lru_cache(maxsize=1500)
def _vectors(synset: Lemma, word: str) -> np.ndarray:
    """Rows: the definition, the sense's family, the word beside its definition, then the word in
    each example.
    """
    in_definition, definition = embed_in_context("", word, f": {synset.definition()}")
    family = embed(
        [f"{word}: {_family(synset)}. {'; '.join(_examples(synset, word)[:MAX_EXAMPLES])}"]
    )[0]
    in_examples = [
        embed_in_context(x.before, x.word, x.after)[0] for x in _uses(synset, word)[:MAX_EXAMPLES]
    ]
    return np.array([definition, family, in_definition, *in_examples], np.float16)


def _uses(synset: Lemma, word: str) -> list[Usage]:
    """The word in the sense's examples.

    Where an example has a synonym, the word takes its place.
    """
    own, borrowed = [], []
    for example in _examples(synset, word):
        if used := usage.find(word.lower().replace(" ", "_"), example):
            own.append(used)
        elif used := next(
            filter(None, (usage.find(name.lower(), example) for name in synset.lemma_names())), None
        ):
            borrowed.append(Usage(used.before, word, used.after))
    return own + borrowed


def _family(synset: Lemma) -> str:
    near = (
        sorted(synset.hypernyms() + synset.similar_tos() + synset.topic_domains())[:3]
        + sorted(synset.hyponyms())[:6]
    )
    names = synset.lemma_names() + [other.lemma_names()[0] for other in near]
    return ", ".join(names).replace("_", " ")


def _description(lemma: Lemma) -> str:
    synset = lemma.synset()
    return " ".join([synset.definition(), *_examples(synset, text_of(lemma)), _family(synset)])


def _stems(text: str) -> set[str]:
    common = {
        "that",
        "with",
        "this",
        "have",
        "from",
        "they",
        "were",
        "their",
        "some",
        "when",
        "very",
        "will",
    }
    return {
        word.removesuffix("s")[:5]
        for word in re.findall(r"[a-z]{4,}", text.lower())
        if word not in common
    }
