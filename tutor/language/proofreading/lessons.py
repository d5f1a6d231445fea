"""What a note says: a hint about the learner's own words, then a rule with an example on other
words.

A rule must be true wherever its edit is right, so it names each use of a form. The English is for
level B1. In a hint, {word} is the marked word, and {before} and {after} are its neighbours.
"""

from typing import NamedTuple

from tutor.language.proofreading.terms import UNKNOWN


class Lesson(NamedTuple):
    type: str
    hint: str
    rule: str = ""
    examples: str = ""  # "wrong > right", with | between them

    def rule_for(self, sentence: str) -> str:
        """With the example that is least like the learner's sentence."""
        own = set(sentence.lower().split())
        example = min(
            self.examples.split(" | "), key=lambda example: len(own & set(example.lower().split()))
        )
        wrong, _, right = example.partition(" > ")
        return f"{self.rule} For example, “{wrong}” becomes “{right}”." if example else self.rule


SUBJECT = "Who or what goes with “{word}”? Is that one, or more than one?"
TIME = "Look at “{word}”. When does this happen?"
FORM = "Look at “{word}”. Which form of the verb does this place need?"
JOB = "What job does “{word}” do here? Does it have the right form for that job?"
GAP = "Read “{before} {word}” in its sentence. Is a word missing before “{word}”?"
OWNER = "Look at “{word} {after}”. Does the second belong to the first? If so, what shows that?"
NEEDED = "Read the sentence without “{word}”. Do you need it?"

LESSONS = {
    "agreement": Lesson(
        "agreement",
        SUBJECT,
        "In the present, a verb ends in -s when its subject is he, she, it or one thing. It has no "
        "-s when the subject is I, you, we, they or a plural.",
        "My uncle cook well > My uncle cooks well | Those birds sings > Those birds sing",
    ),
    "agreement of be": Lesson(
        "agreement",
        SUBJECT,
        "“Be” changes with its subject. Use am or was with I. Use is or was with he, she, it or "
        "one thing. Use are or were with you, we, they or a plural.",
        "Both doors was open > Both doors were open | Our garden are small > Our garden is small",
    ),
    "past": Lesson(
        "tense",
        TIME,
        "Use a past form for a time that is over, or for a situation that you only imagine.",
        "Last night we walk home > Last night we walked home | I wish I have wings > I wish I had "
        "wings",
    ),
    "present": Lesson(
        "tense",
        TIME,
        "Use the present for what is true now or in general, and for the future after if or when.",
        "Today Mei lived in Peru > Today Mei lives in Peru | Call if it rained > Call if it rains",
    ),
    "modal": Lesson(
        "tense",
        "Look at “{word}”. Is this real, or is it past or imagined?",
        "Use will and can for what is real, now or later. Use would and could for the past, for "
        "what you only imagine, and to be polite.",
        "If I had wings, I will fly > If I had wings, I would fly | Last year Mei can ski > Last "
        "year Mei could ski",
    ),
    "plain verb": Lesson(
        "verb form",
        FORM,
        "Use the plain verb, with no ending, after words such as can, will, should, do and did, "
        "after make or let someone, and after the “to” of “want to”.",
        "Ali can swims > Ali can swim | Mei hopes to travelling > Mei hopes to travel",
    ),
    "main verb": Lesson(
        "verb form",
        FORM,
        "The main verb needs a tense. A form such as be, eating or eaten cannot do that job alone.",
        "Owls hunting at night > Owls hunt at night | Yesterday Sam seen a fox > Yesterday Sam saw "
        "a fox",
    ),
    "-ing": Lesson(
        "verb form",
        FORM,
        "Use the -ing form when an action is a subject, comes after a preposition or after a verb "
        "such as enjoy or spend time, or is in progress.",
        "Mei left without pay > Mei left without paying | Ali enjoys cook > Ali enjoys cooking",
    ),
    "participle": Lesson(
        "verb form",
        FORM,
        "Use the past participle after have, has or had, and to say what is done to someone or "
        "something.",
        "Sam has eat already > Sam has eaten already | The bridge was build in May > The bridge "
        "was built in May",
    ),
    "irregular past": Lesson(
        "verb form",
        "Look at “{word}”. Does this verb take -ed?",
        "Some common verbs do not take -ed. A dictionary gives their past forms.",
        "Ali swimmed > Ali swam | The lake freezed > The lake froze",
    ),
    "insert infinitive": Lesson(
        "verb form",
        "Look at the verb “{word}”. Does it need a small word before it?",
        "A verb takes “to” when it gives a purpose, and after many words such as want, need, able "
        "and time.",
        "We decided leave > We decided to leave | Ali is ready swim > Ali is ready to swim",
    ),
    "delete infinitive": Lesson(
        "verb form",
        "Do you need “{word}” before “{after}”?",
        "A verb has no “to” when it is the main verb, after can, must, should or will, or after "
        "make or let someone.",
        "Mei must to rest > Mei must rest | Let Ali to try > Let Ali try",
    ),
    "be with a verb": Lesson(
        "verb form",
        "Look at “{word} {after}”. Do you need both verbs?",
        "A simple verb needs no am, is or are before it.",
        "Owls are eat mice > Owls eat mice | Sam is believe me > Sam believes me",
    ),
    "plural": Lesson(
        "noun number",
        "Look at “{word}”. Do you mean one, or more than one?",
        "Use the plural for more than one, after “one of the”, and for things in general that you "
        "can count.",
        "three old tree > three old trees | Lemon are sour > Lemons are sour",
    ),
    "singular": Lesson(
        "noun number",
        "Look at “{word}”. Does it need to be plural here?",
        "Use the singular for one thing, after a, each or every, for what you cannot count, and "
        "mostly for a noun that describes the next noun.",
        "every mornings > every morning | a shoes shop > a shoe shop",
    ),
    "uncountable": Lesson(
        "noun number",
        "Can you count “{word}”? Does it take -s?",
        "Some nouns name what you cannot count. They have no plural.",
        "We packed our luggages > We packed our luggage | Many rices > A lot of rice",
    ),
    "irregular plural": Lesson(
        "noun number",
        "Look at “{word}”. Does this noun take -s?",
        "A few nouns make their plural in another way, with no -s.",
        "two gooses > two geese | clean tooths > clean teeth",
    ),
    "insert a": Lesson(
        "article",
        "Does “{word}” need a small word before it?",
        "One thing that you can count needs a word before it. Use a or an when it is any one, or "
        "new to the reader.",
        "Mei is good dentist > Mei is a good dentist | We saw owl > We saw an owl",
    ),
    "insert the": Lesson(
        "article",
        "Does “{word}” need a small word before it?",
        "Use “the” when the reader knows which one you mean, or there is only one. Some names and "
        "phrases always have it.",
        "Look at moon > Look at the moon | Ali sat in last row > Ali sat in the last row",
    ),
    "delete the": Lesson(
        "article",
        "Do you need “{word}” before “{after}”?",
        "Leave out “the” when you mean things in general, before most names, and in phrases such "
        "as “at home”.",
        "The honesty is a virtue > Honesty is a virtue | Mei flew to the Peru > Mei flew to Peru",
    ),
    "delete a": Lesson(
        "article",
        "Do you need “{word}” before “{after}”?",
        "A and an mean one thing that you can count. They do not go with a plural, with what you "
        "cannot count, or with an adjective alone.",
        "We bought a new chairs > We bought new chairs | Ali needs a luck > Ali needs luck",
    ),
    "a or the": Lesson(
        "article",
        "Look at “{word} {after}”. Does the reader know which one you mean?",
        "Use “the” when it is clear which one you mean. Use a or an for any one, or for one that "
        "is new to the reader.",
        "Mei is a tallest > Mei is the tallest | Once there was the king > Once there was a king",
    ),
    "a or an": Lesson(
        "article",
        "Say “{word} {after}” aloud. Which sound starts the second word?",
        "Use “an” before a vowel sound, and “a” before other sounds.",
        "a owl > an owl | an tiger > a tiger",
    ),
    "preposition": Lesson(
        "preposition",
        "Is “{word}” the right preposition here?",
        "The words around a preposition decide which one is right. Look them up in a dictionary, "
        "and learn them together.",
        "afraid from spiders > afraid of spiders | married with a pilot > married to a pilot",
    ),
    "insert preposition": Lesson(
        "preposition",
        "Does “{word}” need a small word before it?",
        "Many words need a preposition to join them to what comes next. Learn the two together.",
        "We listened the rain > We listened to the rain | Ali waited a bus > Ali waited for a bus",
    ),
    "delete preposition": Lesson(
        "preposition",
        "Do you need “{word}” before “{after}”?",
        "Some words join with no preposition, even where another language has one.",
        "We entered into the hall > We entered the hall | Come on next Friday > Come next Friday",
    ),
    "derive noun": Lesson(
        "word form",
        JOB,
        "Use a noun to name a thing, a person or an idea.",
        "Thank you for your kind > Thank you for your kindness | the arrive of spring > the "
        "arrival of spring",
    ),
    "derive verb": Lesson(
        "word form",
        JOB,
        "Use a verb to say what someone or something does.",
        "Please explanation it > Please explain it | Plants growth fast > Plants grow fast",
    ),
    "derive adjective": Lesson(
        "word form",
        JOB,
        "Use an adjective to describe a noun, and after verbs such as be, feel and seem.",
        "a danger road > a dangerous road | Mei looks happily > Mei looks happy",
    ),
    "derive adverb": Lesson(
        "word form",
        JOB,
        "Use an adverb to describe an action, an adjective or a whole sentence.",
        "Ali sings beautiful > Ali sings beautifully | an extreme cold day > an extremely cold day",
    ),
    "comparing": Lesson(
        "word form",
        "Look at “{word} {after}”. How many times do these words compare?",
        "Compare with -er or with “more”, and with -est or with “most”, but never with both.",
        "a more taller tree > a taller tree | the most coldest day > the coldest day",
    ),
    "insert verb": Lesson(
        "missing word",
        GAP,
        "A sentence needs a whole verb. Often that includes a form of be, have or do, or a word "
        "such as will.",
        "The soup very hot > The soup is very hot | Cats not like rain > Cats do not like rain",
    ),
    "insert pronoun": Lesson(
        "missing word",
        GAP,
        "A statement needs its subject, and many verbs need an object, even when the reader can "
        "guess them.",
        "Stay in, because is cold > Stay in, because it is cold | Buy bread and put here > Buy "
        "bread and put it here",
    ),
    "insert link": Lesson(
        "missing word",
        GAP,
        "Two parts of a sentence often need a word such as and, that or who to join them.",
        "I met a man sells maps > I met a man who sells maps | Ali sang danced > Ali sang and "
        "danced",
    ),
    "delete": Lesson(
        "extra word",
        NEEDED,
        "Each word needs its own job in the sentence. Leave out one whose job another word already "
        "does.",
        "My aunt she lives here > My aunt lives here | Although it rained, but we ran > Although "
        "it rained, we ran",
    ),
    "swap": Lesson(
        "word order",
        "Look at “{word} {after}”. Are these words in the right order?",
        "English word order is mostly fixed. A subject comes before its verb, except in a direct "
        "question. A describing word comes before its noun. A word such as always or also goes "
        "before the main verb, but after be or can.",
        "a coat red > a red coat | Ask where is he > Ask where he is",
    ),
    "stop": Lesson(
        "run-on",
        "Read up to “{before}”, and then on. Is this one sentence, or two?",
        "Two complete sentences need a full stop between them, or a word such as “and”. A comma is "
        "not enough.",
        "The bus was late, we walked > The bus was late. We walked | Snow fell roads closed > Snow "
        "fell. Roads closed",
    ),
    "insert ,": Lesson(
        "punctuation",
        "Read “{before} {word}” aloud in its sentence. Is there a pause between these words?",
        "A comma marks off an opening word or phrase, extra information, the things in a list, or "
        "two long parts of a sentence.",
        "Luckily nobody fell > Luckily, nobody fell | figs plums and limes > figs, plums and limes",
    ),
    "delete ,": Lesson(
        "punctuation",
        "Do you need the comma after “{before}”?",
        "Put no comma between words that belong closely together, such as a subject and its verb, "
        "or a verb and what completes it.",
        "Mei said, that she was cold > Mei said that she was cold | Old maps, are rare > Old maps "
        "are rare",
    ),
    "spaces": Lesson(
        "punctuation",
        "Look at the mark after “{before}”. Where should the space be?",
        "Put a space after a comma or a full stop, and none before it.",
        "figs ,plums,limes > figs, plums, limes",
    ),
    "apostrophe": Lesson(
        "punctuation",
        "“{word}” is two words made into one. What is missing?",
        "A short form has an apostrophe where letters are left out.",
        "It hasnt opened > It hasn't opened | Youd better run > You'd better run",
    ),
    "capitalise": Lesson(
        "capital letter",
        "Look at the first letter of “{word}”. Is it the right size?",
        "Use a capital letter to start a sentence, for I, and for names, including days, months "
        "and languages.",
        "Snow fell. roads closed > Snow fell. Roads closed | We met on friday > We met on Friday",
    ),
    "lower": Lesson(
        "capital letter",
        "Does “{word}” need a capital letter here?",
        "Inside a sentence, a word starts with a small letter, unless it is “I”, a name or made "
        "from a name.",
        "We fed the Ducks > We fed the ducks | Later, She left > Later, she left",
    ),
    "respell": Lesson(
        "spelling",
        "Say “{word}” slowly. Is a letter or a space missing, extra or in the wrong place?",
        "English is not always written as it sounds. Look the word up, cover it, write it, and "
        "check it.",
        "a rabit > a rabbit | my nieghbour > my neighbour",
    ),
    "join": Lesson(
        "spelling",
        "Is “{word} {after}” two words, or one?",
        "Some words are made of two smaller words, and are written with no space.",
        "a rain bow > a rainbow | my bed room > my bedroom",
    ),
    "split": Lesson(
        "spelling",
        "Is “{word}” one word, or two?",
        "Some words often stand together, but are still written apart.",
        "nextdoor to us > next door to us | icecream > ice cream",
    ),
    "chat": Lesson(
        "word choice",
        "Would you write “{word}” to a teacher or a manager?",
        "Short forms from chat and speech do not suit an essay. Write the full words.",
        "Thx for the tickets > Thanks for the tickets | Lemme see > Let me see",
    ),
}

# Where the type is clear and the change is not, a note has only this.
HINTS_ALONE = {
    "agreement": SUBJECT,
    "tense": TIME,
    "verb form": FORM,
    "word form": JOB,
    "missing word": GAP,
    "extra word": NEEDED,
    "article": "Look at “{word}” and the words around it. Do you need a, an, the, or none of them?",
    "preposition": (
        "Look at “{word}” and the words around it. Which preposition do they need, if any?"
    ),
    "noun number": "Look at “{word}”. Do you mean one, or more than one?",
    "spelling": "Is “{word}” the word that you mean? Check how it is spelled.",
    UNKNOWN: (
        "Something at “{word}” may be wrong or missing, but the tutor cannot tell what. How else "
        "can you say it?"
    ),
}
