"""Words from lessons, and the sentences in which the learner later used them."""

import re

from tutor.drafts.features import features_of
from tutor.language import corpus, lemmas
from tutor.language.sentences import sentences_of
from tutor.models import BankWord, DraftVersion, Turn, WordUse
from tutor.pipeline.terms import GET_FEEDBACK, Card, Outcome
from tutor.practice.inflections import pattern_of, plain
from tutor.turns.hooks import TurnHook

MAX_KEY_CHARS = 200
AROUND_CHARS = 200  # of a sentence, on each side of the word


class WordBankHook(TurnHook):
    def react(self, outcome: Outcome) -> None:
        if self.turn.message == GET_FEEDBACK:
            for version in DraftVersion.objects.filter(turn=self.turn):
                mark_uses(version)
        if outcome.lesson:
            add_lesson(self.turn, outcome.lesson)


def add_lesson(turn: Turn, taught: list[Card]) -> None:
    conversation = turn.conversation
    if "word_bank" not in features_of(conversation):
        return
    lesson = map(_in_base_form, taught)
    cards = {
        lemmas.key_of(card.word): card.model_dump() for card in lesson if not _is_misspelt(card)
    }
    words = [
        BankWord(user_id=conversation.owner_id, key=key, card=card, turn=turn)
        for key, card in cards.items()
        if 0 < len(key) <= MAX_KEY_CHARS
    ]
    BankWord.objects.bulk_create(words, ignore_conflicts=True)


def _is_misspelt(card: Card) -> bool:
    """A learner can ask about any spelling. A phrase may be right though no list has it."""
    key = lemmas.key_of(card.word)
    return not (card.definition or card.level or "_" in key or lemmas.is_function_word(key))


def _in_base_form(card: Card) -> Card:
    """A lesson names a word as the learner typed it: "consequences" and "consequence"
    are one word.
    """
    key = lemmas.key_of(card.word)
    with corpus.LOCK:
        meant = [
            lemma
            for lemma in lemmas.lemmas_of(key)
            if card.definition in lemma.synset().definition()
        ]
    if card.definition and meant and meant[0].name().count("_") == key.count("_"):
        return card.model_copy(update={"word": lemmas.text_of(meant[0])})
    return card


def mark_uses(version: DraftVersion) -> None:
    conversation = version.conversation
    if "word_bank" not in features_of(conversation):
        return
    known = BankWord.objects.filter(user=conversation.owner_id, created_at__lte=version.created_at)
    sentences = {plain(sentence): sentence for sentence in sentences_of(version.text)}
    uses = [
        WordUse(word=word, conversation=conversation, sentence=sentence)
        for word in known.exclude(uses__conversation=conversation)
        if (sentence := _own_sentence(word, sentences, version.task))
    ]
    WordUse.objects.bulk_create(uses, ignore_conflicts=True)


def _own_sentence(word: BankWord, sentences: dict[str, str], task: str) -> str:
    """Not one that was copied from the card or the task, or that was in the draft before the
    lesson.
    """
    pattern = pattern_of(word.card["word"], word.card.get("part_of_speech", ""))
    matches = [match for sentence in sentences if pattern and (match := pattern.search(sentence))]
    if not matches:
        return ""
    given = [task, word.card.get("explanation", ""), *word.card.get("examples", [])]
    if word.turn:
        given += [word.turn.draft, word.turn.message]
    earlier = _bare(" ".join(given))
    for match in matches:
        if _bare(match.string) not in earlier:
            return _around(sentences[match.string], match.start())
    return ""


def _bare(text: str) -> str:
    words = re.findall(r"\w+", plain(text))
    return f" {' '.join(words)} "


def _around(sentence: str, position: int) -> str:
    """Some learners write a page with no full stop."""
    start, end = max(0, position - AROUND_CHARS), position + AROUND_CHARS
    before = "…" if start > 0 else ""
    after = "…" if end < len(sentence) else ""
    return before + sentence[start:end] + after
