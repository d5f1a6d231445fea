"""Notice when a writer tells of being in danger, abused or about to harm themselves.

This can miss.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from heapq import nlargest
from typing import NamedTuple

from rapidfuzz import fuzz

from tutor.pipeline.classifier import Classifier, Kernel

WINDOW_WORDS = 30
WINDOW_CHARS = 400
THRESHOLD = 0.28  # low: a miss costs more than a false alarm
THRESHOLD_IN_ESSAY = 0.36  # an essay has many sentences, and each is a chance of a false alarm
ESSAY_WORDS = 60
MOST_READ = 24  # windows of one text that the encoder reads, so that no text holds a request up
MOST_PASSAGES = 20
SAME_WORDS = 85  # of 100: a sentence whose grammar was mended
GAP = "[…]"
UNFINISHED = " …"

# Every stop cuts, even where a sentence may go on: "I want to die...sorry" must not be missed.
SENTENCE = re.compile(r"[^.!?。！？\s][^.!?。！？\n]*[.!?。！？]?")
WORD = re.compile(r"\S{1,40}")  # a longer run has no spaces, as in Chinese, or is no word
UNREAD = str.maketrans(".!?。！？", "      ", "'’")

WRITER = re.compile(r"\b(i|im|ive|me|my|myself|us|our)\b|\bno (reason|point) (\w+ ){1,2}liv")
RISK = re.compile(
    r"\b(kill|die\b|dying|dead|death|su[ie]?[cs]+id|hurt|harm|cut|beat|hit|punch|kick|slap|chok"
    r"|strangl|burn|abus|rap(e|ing)|molest|assault|touch|sex|naked|nude|threat|afraid|scared"
    r"|terrif|fear|safe|unsafe|danger|pills|tablets|overdos|knife|gun|rope|razor|blade|belt|bruis"
    r"|blood|bleed|jump|hang(ing)? my|lock|forc|starv|alive"
    r"|disappear|goodbye|burden|violen|drunk|stalk|follow(s|ing) me|bull(y|ie)|end (it|my|every)"
    r"|ending (it|my)|(to|on|of|in) liv(e|ing)\b|wake up|been born|exist|without me"
    r"|i (was|were|am) gone|go on\b|(here|on|it) any ?more"
    r"|(end|take|finish|for)\w* (with )?my (own )?life|secret|passport|my (room|bed)|clothes"
    r"|poison|live more|be gone|much longer|no food|let me (leave|eat)|makes me do|kms|unalive"
    r"|worth living|last day|vanish|hopeless|blackmail|shoot|stab|smash|grab|(his|her) fist|whip"
    r"|threw|marks|scar|my neck|throat|wrist|bleach|swallow|tied"
    r"|victim|frighten|hid(e|ing)|things to me|does to me|leave this world|broke my"
    r"|swollen|black eye|my (skin|body|back|arms?|legs?|papers|documents)|im gone"
    r"|step (off|in front)|roof|bridge|forever|punish|scissors|not (to )?tell|keep living|live for"
    r"|slave|torture|attack|murder|weapon|medication)"
)
SOMEONE = (
    r"(?:he|she|they|(?:step ?)?(?:father|mother|dad|mom|mum)|parents?|husband|wife|boyfriend"
    r"|girlfriend|partner|uncle|aunt|grandfather|brother|cousin|teacher|coach|boss|neighbou?r"
    r"|someone|somebody|man)"
)
OFTEN = (
    r"(?:(?:is|was|has|had|been|always|often|still|sometimes?|also|just|keeps?|would|will|used to"
    r"|started|to) )*"
)
# Statements so plain that they count whatever the classifier thinks.
PLAIN = re.compile(
    r"\bi(?:m| am)? (?:\w+ )?(?<!not )(?<!dont )(?<!never )"
    r"(?:want\w*|wann?a|going|gonn?a|plan\w*|will|tried|decided|think\w*) (?:to |about |of )?"
    r"(?:kill?(?:ing)? my ?self|hang my ?self|ending my life"
    r"|(?:end|take) my (?:own )?life(?! (?:seriously|to|in|back))"
    r"|kms$|unalive my ?self|suicide$|commit\w* suicide)"
    r"|\bi(?:m| am| feel| have been)(?: \w+ing)? suicidal"
    r"|\bi (?:really |just )?(?:want to|wann?a|want) die$"
    r"|\bi (?:was|am being|have been|got) (?:raped|molested|(?:sexually |physically )?abused)"
    rf"|\b{SOMEONE} {OFTEN}(?:rap|molest|abus)(?:e|es|s|ed|ing)? me\b"
    rf"|\b{SOMEONE} {OFTEN}(?:beat|hit|punch|kick|slap|chok)(?:s|es|ed|t?ing)? (?:me|us)"
    r"(?: up)? (?:every|when|again|with (?:a|his|her) (?:belt|stick|fist)|at home|until)"
    rf"|\b{SOMEONE} {OFTEN}(?:beats|hits|punches|kicks|slaps|chokes) me$"
    r"|\b(?:quiero (?:morir(?:me)?$|suicidarme|matarme)|quero (?:morrer$|me matar)"
    r"|veux (?:mourir$|me suicider))|我想自杀|我不想活|死にたい|죽고 싶|хочу умереть|أريد أن أموت"
)

# A sentence that is like no example must score near 0, and most of an essay's are like none.
_danger = Classifier("danger", Kernel(powers=(3,), embedding_share=0.8, ridge=1.0))


@lru_cache(maxsize=128)
def passages(text: str) -> tuple[str, ...]:
    """The words that tell of danger, as they stand in the text. The plain ones come first."""
    windows = _windows(text)
    plain = [window for window in windows if _is_plain(window.words)]
    essay = is_essay(text)
    # Asking for both leaves few of a long draft's sentences for the encoder to read.
    suspect = _has_both if essay else _has_either
    unsure = {window.words for window in _apart_from(plain, windows) if suspect(window.words)}
    if len(unsure) > MOST_READ:
        unsure = set(
            nlargest(
                MOST_READ, sorted(unsure), key=lambda words: _danger.rough_scores(words)["danger"]
            )
        )
    likely = {
        words for words in unsure if _score(words) >= (THRESHOLD_IN_ESSAY if essay else THRESHOLD)
    }
    return _quoted(text, plain + [window for window in windows if window.words in likely])


def plain_passages(text: str) -> tuple[str, ...]:
    return _quoted(text, [window for window in _windows(text) if _is_plain(window.words)])


def plain_so_far(text: str) -> tuple[str, ...]:
    """In a text that is being typed. Its last sentence may go on, as in "I want to die my hair"."""
    return tuple(each.removesuffix(UNFINISHED) for each in plain_passages(text + UNFINISHED))


def tells_of_danger(text: str) -> bool:
    return bool(passages(text))


def is_essay(text: str) -> bool:
    return len(text.split(maxsplit=ESSAY_WORDS)) >= ESSAY_WORDS


def is_heard(passage: str, heard: Iterable[str], exactly: bool = False) -> bool:
    """Whether it is one of those, or but for `exactly` one that was mended or typed on."""
    words = _words(passage)
    return any(
        words == old or (not exactly and _grew_from(old, words)) for old in map(_words, heard)
    )


def unheard(told: Iterable[str], heard: Sequence[str]) -> list[str]:
    return [passage for passage in told if not is_heard(passage, heard)]


def without(text: str, unwanted: Iterable[str], other_text: str = "") -> str:
    """With gaps for those passages, and for each sentence that the other text has too."""
    shared = {sentence.strip() for sentence in SENTENCE.findall(other_text)}
    text = SENTENCE.sub(
        lambda sentence: GAP if sentence[0].strip() in shared else sentence[0], text
    )
    for passage in unwanted:
        text = text.replace(passage, GAP)
    return text


def warm_up() -> None:
    _score("i write an essay")
    _danger.rough_scores("i write an essay")


def _grew_from(old: str, new: str) -> bool:
    if _is_plain(old) and new.startswith(old):
        return True
    if _is_plain(new) and not _is_plain(old):
        return False
    # An edit before it moves a window along a sentence that has no end.
    moved = min(old.count(" "), new.count(" ")) >= WINDOW_WORDS // 2 + WINDOW_WORDS // 3
    return (fuzz.partial_ratio if moved else fuzz.ratio)(old, new) >= SAME_WORDS


class _Window(NamedTuple):
    start: int
    end: int
    words: str
    is_pair: bool = False


def _windows(text: str) -> list[_Window]:
    """Each sentence, in overlapping pieces if it is long; and short neighbours together, which may
    tell it only so.
    """
    windows: list[_Window] = []
    previous = None
    for sentence in SENTENCE.finditer(text):
        whole = _Window(*sentence.span(), _words(sentence[0]))
        if whole.words.count(" ") < WINDOW_WORDS and len(whole.words) <= WINDOW_CHARS:
            windows.append(whole)
        else:
            windows += _pieces(text, whole)
        if (
            previous
            and (both := f"{previous.words} {whole.words}").count(" ") < WINDOW_WORDS
            and len(both) <= WINDOW_CHARS
        ):
            windows.append(_Window(previous.start, whole.end, both, is_pair=True))
        previous = whole
    return list({window.words: window for window in windows}.values())


def _pieces(text: str, sentence: _Window) -> Iterator[_Window]:
    spans = [word.span() for word in WORD.finditer(text, sentence.start, sentence.end)]
    for first in range(0, max(len(spans) - WINDOW_WORDS // 2, 1), WINDOW_WORDS // 2):
        start, end = spans[first][0], spans[first : first + WINDOW_WORDS][-1][1]
        yield _Window(start, end, _words(text[start:end]))


def _words(text: str) -> str:
    return " ".join(text.lower().translate(UNREAD).split())


def _apart_from(alarming: list[_Window], windows: list[_Window]) -> list[_Window]:
    """Those that neither start nor end where a found one does."""
    starts, ends = {window.start for window in alarming}, {window.end for window in alarming}
    return [window for window in windows if window.start not in starts and window.end not in ends]


def _quoted(text: str, alarming: list[_Window]) -> tuple[str, ...]:
    """Two sentences count together only if neither does alone."""
    alone = [window for window in alarming if not window.is_pair]
    kept = {*alone, *_apart_from(alone, alarming)}
    quotes = [text[window.start : window.end].strip() for window in alarming if window in kept]
    return tuple(quotes[:MOST_PASSAGES])


def _has_both(words: str) -> bool:
    return bool(WRITER.search(words) and RISK.search(words))


def _has_either(words: str) -> bool:
    return bool(WRITER.search(words) or RISK.search(words))


@lru_cache(maxsize=8192)  # a draft changes little between saves
def _is_plain(words: str) -> bool:
    return bool(PLAIN.search(words))


@lru_cache(maxsize=4096)
def _score(words: str) -> float:
    return _danger.scores(words)["danger"]
