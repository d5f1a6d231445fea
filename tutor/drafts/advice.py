"""What to say of a type of error in general, away from any one sentence."""

ADVICE = {
    "run-on": "Find where each idea ends, and put a full stop there.",
    "agreement": "Find the subject of each verb. Is it one, or more than one?",
    "verb form": (
        "Look at the word before each verb. It often decides the form: can go, has gone, enjoy "
        "going."
    ),
    "tense": "Ask when each thing happens: in the past, now, or later.",
    "word order": "Most sentences have the subject first, then the verb, then the rest.",
    "missing word": "Read your text aloud, slowly. Small words are easy to leave out.",
    "word form": (
        "Ask what the word does in the sentence: success, succeed, successful or successfully."
    ),
    "word choice": "When you look up a word, read its example sentences too.",
    "noun number": "Ask of each noun: can you count it, and is it one or more than one?",
    "preposition": "Learn a word together with its preposition: depend on, good at.",
    "article": "Look at each noun. Does it need a, an, the, or nothing?",
    "extra word": "Read your text aloud, and listen for words that do no work.",
    "spelling": (
        "Keep a list of the words that you misspell, and check for them before you hand in."
    ),
    "punctuation": "Read your text once only for commas, full stops and apostrophes.",
    "capital letter": "A sentence, a name and the word I start with a capital letter.",
}
