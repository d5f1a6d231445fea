"""Looking up a word of the draft. No model is called."""

from uuid import UUID

from django.http import HttpRequest
from django.template.loader import render_to_string

from tutor.desk.access import conversation_with
from tutor.drafts.assigned import check_no_class_exam
from tutor.language import wordnet
from tutor.web.json_routes import Json, Refusal, body_of, route, text_in

MAX_SENTENCE_CHARS = 1_000
OTHER_SENSES = 5
NO_ENTRY = {
    wordnet.UNKNOWN: (
        "This is not in the dictionary. Please check the spelling, or select only one word."
    ),
    wordnet.FUNCTION_WORD: (
        "This is a grammar word, so it is not in this dictionary. You can ask the tutor about it."
    ),
}


@route("POST")
def look_up(request: HttpRequest, id: UUID) -> Json:
    """Django gives each request a thread of its own, so waiting for WordNet here holds up no other
    page or socket.
    """
    conversation = conversation_with("look_up", request, id, "You cannot look up words here.")
    check_no_class_exam(conversation.owner_id)
    body = body_of(request)
    word = text_in(body, "word", wordnet.MAX_WORD_CHARS)
    sentence = text_in(body, "sentence", MAX_SENTENCE_CHARS)
    if not any(character.isalpha() for character in word):
        raise Refusal("Please select a word first.")
    entry = wordnet.define(word, sentence)
    shown = {"cards": [_card(entry)], "others": entry.senses[1 : 1 + OTHER_SENSES]}
    return {"html": render_to_string("tutor/desk/word.html", shown)}


def _card(entry: wordnet.Entry) -> Json:
    if not entry.senses:
        guess = f" Did you mean “{entry.suggestions[0]}”?" if entry.suggestions else ""
        return {
            "word": entry.word,
            "level": entry.level,
            "note": NO_ENTRY.get(entry.note, entry.note) + guess,
        }
    sense = entry.senses[0]
    examples = [example for example in sense.examples if entry.base[:4].lower() in example.lower()]
    return sense.model_dump() | {"word": entry.base, "level": entry.level, "examples": examples[:2]}
