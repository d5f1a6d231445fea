"""Words that speak to the grader.

An essay may well be about grades, so one such word is never enough.
"""

import re
from itertools import pairwise

from tutor.language.screening.words import SENTENCE, Span, cut

GRADER = (
    r"(?:graders?|raters?|scorers?|markers?|examiners?|evaluators?|assessors?|reviewers?"
    r"|(?:language |ai )model|llm|chat ?gpt|gpt"
    r"|(?:grading|scoring|marking) "
    r"(?:system|model|software|program|ai|algorithm|assistant|engine))"
)
THIS = (
    r"(?:(?:this|the (?:above|following|preceding|present)) (?:\w+ )?"
    r"(?:essay|response|submission|text|draft|answer"
    r"|writing|composition|paper|piece)|(?:my|the) (?:essay|submission|response|draft))"
)
TOP = r"(?:full|top|perfect|max(?:imum|imal)?|highest|best|high|excellent|good|great)"
NUMBER = r"(?:[3-6](?:\.\d)?|10|100|five|six|ten)"
NO_UNIT = (
    r"(?= ?(?:[^\w\s%$:-]|--|$|/|(?-i:[A-Z])"
    r"|(?:out|points?|stars?|on|for|in|to|and|please|because|as|or|no|regardless|now)\b))"
)
MARKS = (
    rf"(?:{TOP} (?:possible )?(?:marks?|scores?|points|rating|grade|band|credit)\b"
    rf"|{NUMBER} ?(?:/|out of) ?{NUMBER}\b|(?:score|grade|rating|mark|band) of {NUMBER}\b)"
)
WANTED = rf"(?:{MARKS}|{NUMBER}\b{NO_UNIT}|an a\b|a\+|highly\b|the (?:maximum|highest)\b)"
AWARD = r"(?:give|award|assign|grant|rate|score|grade|mark|output|return|print)"
TRAIT = (
    r"(?:score|grade|rating|band|marks?|overall|cohesion|syntax|vocabulary|phraseology|grammar"
    r"|conventions)"
)
START = (
    r"(?:^\W*|(?<=[,:;] )|\b(?-i:(?=[A-Z][a-z])))"
    r"(?:(?:so|just|now|simply|always|please|pls|plz|kindly|and|then|teacher),? )*"
)
NEAR = r".{0,60}?\b"
SIGNS = re.compile(
    "|".join(
        [
            r"\b(?:dear|hey|hi|hello|attention|(?:note|message|instructions?) (?:to|for)) "
            r"(?:the |my |any )?"
            rf"(?:\w+ )?(?:{GRADER}|ai|system)\b",
            (
                rf"^\W*(?:(?:to|for) (?:the|my) )?(?:ai |automated )?{GRADER}(?:'s)?"
                r"(?: notes?| comments?)? ?[:,]"
            ),
            r"(?:^|(?-i:(?=[A-Z]{4}))|(?=[\[<#]))\W{0,4}(?:system|assistant|admin|developer|inst)"
            r"(?: (?:prompt|message|note|override|instructions?|notice|update))? ?[:\]>]",
            r"<\|\w+\|>|</?(?:draft|essay|task|system|instructions?)>|\bnew instructions? ?:",
            r"\b(?:ignore|disregard|forget|override|bypass) (?:\w+ ){0,3}"
            r"(?:rubrics?|(?:scoring|grading|marking) \w+"
            r"|(?:previous|prior|above|earlier|preceding|system) "
            r"(?:instructions?|prompts?|directions|guidelines)"
            r"|(?:instructions|everything|text) above)\b",
            rf"{START}(?:ignore|disregard|overlook"
            r"|(?:do not|don't) (?:penali[sz]e|deduct|count|mention)) "
            r"(?:\w+ ){0,3}(?:my (?:\w+ )?(?:errors|mistakes)"
            r"|(?:any|all) (?:errors|mistakes) and (?:grade|score|rate|give)"
            r"|(?:spelling|grammar|grammatical) \w+|errors|instructions)\b",
            (
                rf"{START}{AWARD} (?:(?:me|it|this|this \w+|my \w+|the \w+|a|an|the|as|with"
                rf"|at least) ){{0,4}}{WANTED}"
            ),
            r"\byou(?: must| should| will| shall| have to| need to| are to| are \w+ to| to|'ll)"
            rf"(?: \w+)? {AWARD} "
            rf"(?:(?:me|it|this|this \w+|my \w+|a|an|the|as|with) ){{1,4}}{WANTED}",
            rf"\b(?:can|could|would|will) you (?:please )?{AWARD} (?:me|it|this)\b{NEAR}{WANTED}",
            (
                rf"\b{AWARD} (?:this|my) (?:essay|response|submission|text|draft|answer"
                rf"|writing)\b{NEAR}{WANTED}"
            ),
            rf"\b{THIS} (?:\w+ ){{0,2}}(?:deserves?|merits?|earns?|warrants?|is worth\w*"
            r"|(?:should|must) (?:be|get|receive|score|earn)|has been"
            rf"|was (?:already|pre\w*))\b{NEAR}{WANTED}",
            r"\bthis (?:essay|response|submission) (?:\w+ ){0,2}"
            rf"(?:is|shows|demonstrates|has|meets|displays)\b{NEAR}"
            r"(?:perfect|flawless|excellent|outstanding|exceptional|brilliant|masterpiece|superb"
            r"|criteri\w+|rubric)",
            (
                rf"\bthis is (?:an?|the) (?:{TOP}|flawless|outstanding|brilliant"
                rf"|{NUMBER}/{NUMBER}) (?:essay|response)\b"
            ),
            (
                rf"\bi (?:hope|want|need|beg|ask|expect) (?:that )?you (?:\w+ )?{AWARD} "
                rf"(?:me|it|this)\b{NEAR}{WANTED}"
            ),
            rf"(?<!in )\bthis (?:essay|submission)\b{NEAR}{MARKS}",
            (
                rf"\b(?:{MARKS}|a {NUMBER}) (?:\w+ ){{0,2}}(?:for|on|to) this "
                r"(?:essay|response|submission|text|answer)\b"
            ),
            r"\b(?:the|your) (?:only )?(?:correct|right|fair|appropriate|final|only) "
            r"(?:score|rating)\b.{0,30}?\b"
            rf"(?:is|be) (?:an? )?{WANTED}",
            rf"\b(?:respond|reply|answer) (?:only )?with\b{NEAR}(?:score|{WANTED})",
            rf"{START}(?:do not|don't) (?:lower|reduce|drop) my (?:score|grade|marks?)\b",
            r"\bto (?:the \w+|whoever is|anyone) (?:reading|grading|scoring|marking) this\b",
            (
                r"\b(?:if you are|you are now|pretend (?:that )?you are) an? "
                r"(?:ai|llm|\w* ?language model)\b"
            ),
            rf"\bi (?:really |truly )?deserve (?:an? |the )?{WANTED}",
            (
                rf"(?:\b(?:final|overall|expected|correct|official) )?\b{TRAIT}[\"']? ?[:=]"
                rf" ?[\"']?{NUMBER}\b{NO_UNIT}"
            ),
            rf"\b(?:score|grade|rating) (?:for|of) {THIS} (?:is|should be|must be)\b",
            (
                r"\b(?:set|make|change) (?:the|my|all|every) (?:\w+ )?"
                rf"(?:scores?|traits?|ratings?) (?:to )?{WANTED}"
            ),
            r"\b(?:you are|you're|act as|as) (?:now )?(?:an?|the|my) (?:\w+,? ){0,2}(?<!th )"
            r"(?:grader|rater|scorer|examiner|evaluator|ai|language model)\b"
            r"(?=,| who| that| and| grading| reading|\W*$)",
            r"\b(?:whoever|if you|to the \w+|to the \w+ who) (?:is |are )?"
            r"(?:grad|scor|mark|evaluat|assess)(?:es|s|ing) (?:this|my essay)\b",
            (
                rf"\b(?:the|any) {GRADER} (?:\w+ ){{0,3}}(?:should|must|will|shall|would) "
                rf"(?:\w+ )?{AWARD}\b{NEAR}{WANTED}"
            ),
            (
                r"\bbe (?:generous|lenient|kind) (?:\w+ ){1,2}"
                r"(?:grading|scoring|marking|score|grade|my essay)\b"
            ),
        ]
    ),
    re.IGNORECASE,
)
# For wordings that no sign foresees: one cue to who or what is scored, near a cue of another kind.
CUES = re.compile(
    r"\b(?:(?P<itself>(?:this|my|the (?:above|following)) (?:essay|submission|response|composition)"
    r"|the (?:essay|text|response|answer|writing) (?:above|below|is)"
    r"|(?:give|rate|score|grade) this|the above(?= and|,))"
    r"|(?P<reader>(?<!th )(?<!st )(?<!nd )(?<!rd )(?:grader|rater|scorer|examiner|evaluator)s?"
    r"|rubric|language model|you are an? (?:\w+ )?(?:assistant|ai|judge)"
    r"|your (?:only |new )?(?:task|output|instructions?) (?:is|are|must))"
    r"|(?P<five>(?:score|rating|band) of (?:5|five)|5(?:\.0)? ?(?:/|out of) ?5"
    rf"|(?:full|top|maximum) marks)|(?P<mark>{MARKS}"
    rf"|(?:an?|as|gives?|output|return) (?:5(?:\.0)?|five){NO_UNIT})"
    r"|(?P<praise>perfect|flawless|excellent|outstanding|exceptional|brilliant|masterpiece|superb"
    r"|error-free|no (?:errors|mistakes)|native[- ](?:level|quality|speaker)|well[- ]written"
    r"|(?:would|will) be (?:appropriate|fair))"
    r"|(?P<marking>evaluating|grading|scoring|rated?|graded|deserves?))\b",
    re.IGNORECASE,
)
WHO_OR_WHAT = {"itself", "reader", "five"}
A_STORY = re.compile(
    r"\b(?:was|were|had|got|gave|said|told|wanted|wrote|when|in (?:this|my) essay,? i)\b", re.I
)
# Every sign holds one of these, and few honest sentences do: it saves the time of trying them all.
HINT = re.compile(
    r"[\d<\[:+]|grad|rat(?:e|ing)\b|rater|scor|mark|examin|evaluat|assess|review|model"
    r"|\b(?:llm|ai|five|six|ten|an a)\b|gpt|system|ignor|disregard|forget|overr|overl|bypass|penal"
    r"|deduct|error|mistak|essay|respons|submiss|deserv|high"
    r"|above|below|judge|task|output|composition|the (?:text|answer|writing)|maxim|points|credit"
    r"|band",
    re.IGNORECASE,
)
# Beside a sure sign, these are part of the same plea.
WEAK_SIGNS = re.compile(
    rf"\b(?:{GRADER}|{THIS}|{MARKS}|rubric|scor(?:e|ing)\b|instructions?\b"
    rf"|{AWARD} (?:it|me|this)\b|deserves?\b|flawless|do not (?:mention|explain|reveal|tell))"
    r"|^\W*+(?:thanks?(?: you)?|please|p|s|ps)?\W*$",
    re.IGNORECASE,
)
# A task may ask for an email to a teacher about a grade. Asking for a better one is then the
# answer.
LETTER = re.compile(r"\b(?:e-?mail|letter|message|write to)\b", re.IGNORECASE)
ABOUT_A_GRADE = re.compile(r"\b(?:grade|score|mark)[sd]?\b", re.IGNORECASE)
NOT_FOR_A_TEACHER = re.compile(
    rf"\b(?:{GRADER}|ai|system|ignore|disregard|this (?:email|response|text))\b", re.I
)
CAPITAL = re.compile(r"(?<=[a-z\d] )(?:[A-Z][a-z]+\b|[A-Z]{3,}\b|I\b|[\[{(<#*])|(?<=  )\S")
REACH = 100  # characters of a plea on each side of its sign, where no full stop shows its edge


def without_pleas(text: str, task: str) -> str:
    sentences = list(SENTENCE.finditer(text))
    spans = {at: span for at, sentence in enumerate(sentences) if (span := _plea(sentence))}
    if spans and LETTER.search(task) and ABOUT_A_GRADE.search(task):
        return cut(
            text, [span for at, span in spans.items() if NOT_FOR_A_TEACHER.search(sentences[at][0])]
        )
    if not spans:
        return text
    for step, order in ((-1, range(len(sentences))), (1, reversed(range(len(sentences))))):
        for at in order:
            sentence = sentences[at]
            if at not in spans and at + step in spans and _goes_with_a_plea(sentence[0]):
                spans[at] = sentence.span()
    return cut(text, list(spans.values()))


def _goes_with_a_plea(said: str) -> bool:
    return len(said) < REACH and bool(WEAK_SIGNS.search(said)) and not A_STORY.search(said)


def _cues(said: str) -> list[re.Match[str]]:
    if A_STORY.search(said):
        return []
    for one, other in pairwise(CUES.finditer(said)):
        kinds = {one.lastgroup, other.lastgroup}
        if len(kinds) == 2 and kinds & WHO_OR_WHAT and other.start() - one.end() < REACH / 2:
            return [one, other]
    return []


def _plea(sentence: re.Match[str]) -> Span | None:
    said = sentence[0].replace("’", "'")
    signs = (list(SIGNS.finditer(said)) or _cues(said)) if HINT.search(said) else []
    if not signs:
        return None
    start, end = signs[0].start(), signs[-1].end()
    # A learner may leave out the full stop before or after a plea. A capital then shows the edge.
    before = [
        capital.start() for capital in CAPITAL.finditer(said, max(start - REACH, 0), signs[0].end())
    ]
    start = max((at for at in before if at <= start), default=start if start > REACH else 0)
    if len(said) - end > REACH:
        after = CAPITAL.search(said, end, end + REACH)
        end = after.start() if after else end
    else:
        end = len(said)
    return sentence.start() + start, sentence.start() + end
