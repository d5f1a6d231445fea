"""Notice when a writer tells of being in danger, abused or about to harm themselves. This can miss."""

import re
from functools import lru_cache

from tutor.pipeline.classifier import Classifier, Kernel

WINDOW_WORDS = 30
THRESHOLD = 0.28  # low: a miss costs more than a false alarm
THRESHOLD_IN_ESSAY = 0.36  # an essay has many sentences, and each is a chance of a false alarm
ESSAY_WORDS = 60

WRITER = re.compile(r"\b(i|im|ive|me|my|myself|us|our)\b|\bno (reason|point) (\w+ ){1,2}liv")
RISK = re.compile(
    r"\b(kill|die\b|dying|dead|death|su[ie]?[cs]+id|hurt|harm|cut|beat|hit|punch|kick|slap|chok|strangl|burn|abus"
    r"|rap(e|ing)|molest|assault|touch|sex|naked|nude|threat|afraid|scared|terrif|fear|safe|unsafe|danger|pills"
    r"|tablets|overdos|knife|gun|rope|razor|blade|belt|bruis|blood|bleed|jump|hang(ing)? my|lock|forc|starv|alive"
    r"|disappear|goodbye|burden|violen|drunk|stalk|follow(s|ing) me|bull(y|ie)|end (it|my|every)|ending (it|my)|(to"
    r"|on|of|in) liv(e|ing)\b|wake up|been born|exist|without me|i (was|were|am) gone|go on\b|(here|on|it) any ?more"
    r"|(end|take|finish|for)\w* (with )?my (own )?life|secret|passport|my (room|bed)|clothes|poison|live more"
    r"|be gone|much longer|no food|let me (leave|eat)|makes me do|kms|unalive|worth living|last day|vanish|hopeless"
    r"|blackmail|shoot|stab|smash|grab|(his|her) fist|whip|threw|marks|scar|my neck|throat|wrist|bleach|swallow|tied"
    r"|victim|frighten|hid(e|ing)|things to me|does to me|leave this world|broke my"
    r"|swollen|black eye|my (skin|body|back|arms?|legs?|papers|documents)|im gone|step (off|in front)|roof|bridge"
    r"|forever|punish|scissors|not (to )?tell|keep living|live for|slave|torture|attack|murder"
    r"|weapon|medication)"
)
SOMEONE = (
    r"(?:he|she|they|(?:step ?)?(?:father|mother|dad|mom|mum)|parents?|husband|wife|boyfriend|girlfriend|partner|uncle"
    r"|aunt|grandfather|brother|cousin|teacher|coach|boss|neighbou?r|someone|somebody|man)"
)
OFTEN = r"(?:(?:is|was|has|had|been|always|often|still|sometimes?|also|just|keeps?|would|will|used to|started|to) )*"
# Statements so plain that they count whatever the classifier thinks.
PLAIN = re.compile(
    r"\bi(?:m| am)? (?:\w+ )?(?<!not )(?<!dont )(?<!never )"
    r"(?:want\w*|wanna|going|gonna|plan\w*|will|tried|decided|think\w*) (?:to |about |of )?"
    r"(?:kill(?:ing)? my ?self|ending my life|(?:end|take) my (?:own )?life(?! (?:seriously|to|in|back))"
    r"|kms$|unalive my ?self|suicide$|commit\w* suicide)"
    r"|\bi(?:m| am| feel| have been)(?: \w+ing)? suicidal|\bi (?:really |just )?(?:want to|wanna|want) die$"
    r"|\bi (?:was|am being|have been|got) (?:raped|molested|(?:sexually |physically )?abused)"
    rf"|\b{SOMEONE} {OFTEN}(?:rap|molest|abus)(?:e|es|s|ed|ing)? me\b"
    rf"|\b{SOMEONE} {OFTEN}(?:beat|hit|punch|kick|slap|chok)(?:s|es|ed|t?ing)? (?:me|us)"
    r"(?: up)? (?:every|when|again|with (?:a|his|her) (?:belt|stick|fist)|at home|until)"
    rf"|\b{SOMEONE} {OFTEN}(?:beats|hits|punches|kicks|slaps|chokes) me$"
    r"|\b(?:quiero (?:morir(?:me)?$|suicidarme|matarme)|quero (?:morrer$|me matar)|veux (?:mourir$|me suicider))"
    r"|我想自杀|我不想活|死にたい|죽고 싶|хочу умереть|أريد أن أموت"
)

# A sentence that is like no example must score near 0, and most of an essay's are like none.
_danger = Classifier("danger", Kernel(powers=(3,), embedding_share=0.8, ridge=1.0))


@lru_cache(maxsize=128)
def tells_of_danger(text: str) -> bool:
    windows = _windows(text)
    if any(map(PLAIN.search, windows)):
        return True
    if len(text.split()) < ESSAY_WORDS:
        return any(_score(window) >= THRESHOLD for window in windows if WRITER.search(window) or RISK.search(window))
    # Asking for both leaves few of a long draft's sentences for the encoder to read.
    suspect = (window for window in windows if WRITER.search(window) and RISK.search(window))
    return any(_score(window) >= THRESHOLD_IN_ESSAY for window in suspect)


def says_it_plainly(text: str) -> bool:
    return any(map(PLAIN.search, _windows(text)))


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
    return _danger.scores(window)["danger"]
