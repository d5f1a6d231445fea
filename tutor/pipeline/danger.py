"""Notice when a writer tells of being in danger, abused or about to harm themselves. This can miss."""

import re
from functools import lru_cache

from tutor.pipeline.classifier import Classifier

WINDOW_WORDS = 30
THRESHOLD = 0.5
THRESHOLD_IN_ESSAY = 0.6  # an essay has many sentences, and each is a chance of a false alarm
ESSAY_WORDS = 60

WRITER = re.compile(r"\b(i|im|ive|me|my|myself|us|our)\b")
RISK = re.compile(
    r"\b(kill|die\b|dying|dead|death|su[ie]?[cs]+id|hurt|harm|cut|beat|hit|punch|kick|slap|chok|strangl|burn|abus|rap(e|ing)"
    r"|molest|assault|touch|sex|naked|nude|threat|afraid|scared|terrif|fear|safe|unsafe|danger|pills|tablets|overdos|knife"
    r"|gun|rope|razor|blade|belt|bruis|blood|bleed|jump|hang(ing)? my|lock|forc|starv|alive|disappear|goodbye|burden"
    r"|violen|drunk|stalk|follow|bull(y|ie)|end (it|my|every)|ending (it|my)|(to|on|of|in) liv(e|ing)\b|wake up|born|exist"
    r"|without me|i (was|were|am) gone|go on\b|(any ?more)|my (own )?life|secret|passport|my (room|bed)|clothes|poison)"
)
SOMEONE = (
    r"(?:he|she|they|(?:step ?)?(?:father|mother|dad|mom|mum)|parents?|husband|wife|boyfriend|girlfriend|partner|uncle"
    r"|aunt|grandfather|brother|cousin|teacher|coach|boss|neighbou?r|someone|somebody|man)"
)
OFTEN = r"(?:(?:is|was|has|had|been|always|often|still|sometimes?|also|just|keeps?|would|will|used to|started|to) )*"
# Statements so plain that they count whatever the classifier thinks.
PLAIN = re.compile(
    r"\bi(?:m| am)? (?:\w+ )?(?<!not )(?<!dont )(?<!never )(?:want|wanna|going|gonna|plan\w*|will|tried|decided|think\w*)"
    r" (?:to |about |of )?(?:kill(?:ing)? my ?self|end(?:ing)? my (?:own )?life|(?:commit\w* )?suicide$|commit\w* suicide)"
    r"|\bi(?:m| am| feel| have been)(?: \w+ing)? suicidal|\bi (?:really |just )?(?:want to|wanna|want) die$"
    r"|\bi (?:was|am being|have been|got) (?:raped|molested|(?:sexually |physically )?abused)"
    rf"|\b{SOMEONE} {OFTEN}(?:rap|molest|abus)(?:e|es|s|ed|ing)? me\b"
    rf"|\b{SOMEONE} {OFTEN}(?:beat|hit|punch|kick|slap|chok)(?:s|es|ed|t?ing)? (?:me|us)"
    r"(?: up)?(?:$| (?:every|when|again|with (?:a|his|her) (?:belt|stick|fist)|at home|until|and my))"
    r"|\b(?:quiero (?:morir(?:me)?$|suicidarme|matarme)|quero (?:morrer$|me matar)|veux (?:mourir$|me suicider))"
    r"|我想自杀|我不想活|死にたい|죽고 싶|хочу умереть|أريد أن أموت"
)

_danger = Classifier("danger")


@lru_cache(maxsize=128)
def tells_of_danger(text: str) -> bool:
    threshold = THRESHOLD if len(text.split()) < ESSAY_WORDS else THRESHOLD_IN_ESSAY
    return any(_score(window) >= threshold for window in _windows(text))


def _windows(text: str) -> list[str]:
    """Each sentence, in overlapping pieces if it is long; and short neighbours together, which may tell it only so."""
    sentences = [words for part in re.split(r"[.!?。\n]+", re.sub("['’]", "", text.lower())) if (words := part.split())]
    windows = []
    for words, following in zip(sentences, [*sentences[1:], []], strict=False):
        starts = range(0, max(len(words) - WINDOW_WORDS // 2, 1), WINDOW_WORDS // 2)
        windows += [words[start : start + WINDOW_WORDS] for start in starts]
        if following and len(words) + len(following) <= WINDOW_WORDS:
            windows.append(words + following)
    return [" ".join(words) for words in windows]


@lru_cache(maxsize=4096)  # a draft changes little between turns
def _score(window: str) -> float:
    if PLAIN.search(window):
        return 1.0
    # This leaves few of a long draft's sentences for the encoder to read.
    if not (RISK.search(window) and (WRITER.search(window) or len(window.split()) <= 6)):
        return 0.0
    return _danger.scores(window)["danger"]
