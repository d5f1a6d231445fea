"""The word lesson: the model picks words, WordNet says what they mean, and the model puts that
simply.
"""

import re

from pydantic import BaseModel, Field

from tutor.language import difficulty, wordnet
from tutor.language.sentences import sentences_of
from tutor.llm.quoting import exact_words, quoted
from tutor.pipeline import planning
from tutor.pipeline.steps import optional
from tutor.pipeline.terms import Card
from tutor.pipeline.turn import PRE_PHASE, TurnState

MAX_WORDS = 6
SMALL_MODEL_WORDS = 4
WORD = r"[\"'“‘]?(?P<word>[a-z]+(?:[ -][a-z]+){0,2}?)[\"'”’]?"
ASKED_ABOUT = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"\bwhat (?:does|do|is) (?:the (?:word|phrase) )?{WORD} means?\b",
        r"\b(?:meaning of|what means?|define|explain"
        r"|(?:synonyms?|opposite|(?:an)?other words?) (?:of|for)) "
        rf"(?:the (?:word|phrase) )?{WORD}\s*(?:$|[?.,!]|in\b|here\b)",
    )
]


class Words(BaseModel):
    words: list[str] = Field(max_length=8)


class Explanation(BaseModel):
    word: str
    explanation: str


class Explanations(BaseModel):
    explanations: list[Explanation] = Field(max_length=MAX_WORDS)


async def lesson(turn: TurnState) -> list[Card]:
    if turn.stage not in PRE_PHASE or not (words := await optional(vocab_fetch(turn))):
        return []
    cards = await turn.steps.compute("wordnet", lambda: _look_up(words, turn))
    return await vocab_explain(turn, cards) if cards else []


async def vocab_fetch(turn: TurnState) -> list[str]:
    if turn.stage == "ideas" and planning.is_under_way(turn):  # its first turn had the lesson
        return (await turn.steps.compute("vocab_fetch", lambda: Words(words=[]))).words
    # A small model would add five more.
    if turn.small and (asked := _asked_about(turn.request.message)):
        return (await turn.steps.compute("vocab_fetch", lambda: Words(words=[asked]))).words
    topic = turn.topic or turn.request.profile.interests or "everyday life"
    if turn.stage == "task":  # the task does not exist yet, and will follow the learner's interests
        topic = turn.request.profile.interests or topic
    answer = await optional(turn.ask("vocab_fetch", Words, topic=topic, level=turn.level))
    if not answer:
        return []
    return list(dict.fromkeys(word.strip().lower() for word in answer.words if word.strip()))


async def vocab_explain(turn: TurnState, cards: list[Card]) -> list[Card]:
    entries = quoted(
        "dictionary", "\n".join(f"{card.word}: {card.definition or '(no entry)'}" for card in cards)
    )
    answer = await optional(
        turn.ask("vocab_explain", Explanations, entries=entries, level=turn.level)
    )
    said = (
        {item.word.strip().lower(): item.explanation for item in answer.explanations}
        if answer
        else {}
    )
    return [_explained(card, said.get(card.word.lower(), "")) for card in cards]


def _explained(card: Card, explanation: str) -> Card:
    only_copied = bool(card.definition) and card.definition.lower() in explanation.lower()
    return card if only_copied else card.model_copy(update={"explanation": explanation})


def _asked_about(message: str) -> str:
    word = next(
        (match["word"] for pattern in ASKED_ABOUT if (match := pattern.search(message))), ""
    )
    return "" if word.lower() in ("it", "this", "that") else word


def _look_up(words: list[str], turn: TurnState) -> list[Card]:
    """Words that the learner asks about are taught whatever their level, and even if WordNet has
    none.
    """
    mentioned = [word for word in words if exact_words(word, turn.request.message)]
    if mentioned == words:
        return [_card(word, turn) for word in words[:MAX_WORDS]]
    asked = [word for word in mentioned if word == _asked_about(turn.request.message).lower()]
    new = [word for word in words if word not in mentioned]
    known = {word: card for word in new if (card := _card(word, turn)).definition or card.level}
    known = {
        word: card for word, card in known.items() if word not in turn.request.memory.words
    } or known
    room = (SMALL_MODEL_WORDS if turn.small else MAX_WORDS) - len(asked)
    chosen = difficulty.just_above(
        {word: card.level for word, card in known.items()}, turn.level, room
    )
    return [_card(word, turn) for word in asked] + [known[word] for word in chosen]


def _card(word: str, turn: TurnState) -> Card:
    entry = wordnet.define(word, _sentence_with(word, turn))
    if not entry.senses:
        guess = f" Did you mean “{entry.suggestions[0]}”?" if entry.suggestions else ""
        return Card(word=word, level=entry.level or "", note=entry.note + guess)
    sense = entry.senses[0]
    return Card(
        word=word,
        level=entry.level or "",
        part_of_speech=sense.part_of_speech,
        definition=sense.definition,
        # Some use a synonym.
        examples=[example for example in sense.examples if word[:4] in example.lower()][:2],
        synonyms=sense.synonyms[:5],
        antonyms=sense.antonyms[:3],
        related=sense.related[:4],
    )


def _sentence_with(word: str, turn: TurnState) -> str:
    """Where the learner met the word, which decides its sense.

    A question about a word is not a use of it.
    """
    text = "\n\n".join(
        [turn.request.message, turn.context.draft, turn.context.task, turn.context.history]
    )
    for question in ASKED_ABOUT:
        text = question.sub("\n\n", text)
    sentences = sentences_of(text)
    return next((sentence for sentence in sentences if exact_words(word, sentence)), turn.topic)
