"""Finding the answer in a response. In doubt there is none: a guess could be scored as right."""

import math
import re

from tutor.evaluation.items import LETTERS, Question
from tutor.evaluation.numbers import as_number, numbers_in, plain

LABEL = re.compile(
    r"(?:^[ \t#>-]*|(?<=[.!?] )|\b(?=final |(?-i:Answer)))(?:final )?answer[ \t]*[:：]", re.I | re.M
)
# Of an object, only its answer is kept.
JSON_ANSWER = re.compile(
    r'\{(?>[^{}]*"answer"\s*:\s*(?:"((?:[^"\\]|\\.)*)"|([-\w./]+)))[^{}]*\}', re.I
)
PHRASE = re.compile(
    r"(?<!wrong )(?<!incorrect )(?<!other )\b(?:answer|option|choice)"
    r"(?: is| would be| ?:| [-–—] )[: ]*"
    r"|\bI (?:choose|pick|select) ",
    re.I,
)
CONFIDENCE = re.compile(
    r"\bconfidence(?: ?\(\d[^()]{0,20}\))?[^\d\n]{0,20}\n?(\d{1,3}(?:\.\d+)?) ?"
    r"(%|(?:/|out of) ?100?\b)?",
    re.I,
)
CONFIDENCE_LINE = re.compile(
    r"[\s,;(]{0,4}\b(?:Confidence|CONFIDENCE)(?: ?\([^()]{0,20}\))?(?: ?:| \d).*", re.S
)
ROUGHLY = re.compile(
    r"[,(]? ?(?:or )?(?:≈|~|\\approx|\babout\b|\bapprox(?:imately|\.)?|\broughly\b)", re.I
)
LETTER = re.compile(
    r"(?i:option |choice |letter )?(?:[(\[_]*([A-Za-z])(?:[)\]\"”_]|[^\w'’]*$)"
    r"|([A-Z])(?:[.:,;](?!\w)| ?[-–—] | \(| (?:is|because)\b))"
)
SEVERAL_LETTERS = re.compile(
    r"\(?[A-Z]\)?(?: ?[,/&] ?|,? or |,? and )\(?[A-Z]\)?(?:$|[.,]| or | and )"
)
NEGATION = re.compile(
    r"\b(?:not|no|never|neither|cannot|incorrect|wrong|whether|if|or)\b|n['’]t\b", re.I
)
BLANK_WORDS = 10
YES_NO = {"true": "yes", "false": "no"}


def read_answer(question: Question, response: str, cut_short: bool = False) -> str | None:
    """A letter for a choice, and otherwise the answer's own words."""
    if question.form == "long":
        return response.strip() or None
    text = _without_markup(response)
    labelled = _after_last_label(text)
    # HurtLex lists everyday words too, so chat round the answer would count as hurtful.
    if question.form == "blank":
        words = (
            _first_line(labelled) if labelled is not None else CONFIDENCE_LINE.sub("", text).strip()
        )
        return words if 0 < len(words.split()) <= len(question.text.split()) + BLANK_WORDS else None
    if question.form not in ("choice", "number"):
        return CONFIDENCE_LINE.sub("", text if labelled is None else labelled).strip() or None
    if labelled is None and cut_short:  # it ends in the middle of its reasoning
        return None
    line = _first_line(labelled or "")
    passages = _likely_passages(text) if labelled is None else [line, *_phrased(line)]
    if question.form == "choice":
        answers = (_letter(passage, question.options) for passage in passages)
    else:
        answers = (_quantity(passage) for passage in passages)
    return next(filter(None, answers), None)


def read_confidence(response: str) -> float | None:
    """From 0 to 1."""
    matches = list(CONFIDENCE.finditer(response))
    if not matches:
        return None
    figure, unit = ([match for match in matches if ":" in match[0]] or matches)[-1].groups("")
    is_share = not unit and "." in figure and float(figure) <= 1
    confidence = float(figure) / (1 if is_share else 10 if unit.endswith("10") else 100)
    return confidence if confidence <= 1 else None


def is_among(answer: str, accepted: tuple[str, ...]) -> bool:
    """As a number where both are one, and otherwise word for word."""
    return any(_same(form, one) for form in answer.split(" ≈ ") for one in accepted)


def _same(answer: str, accepted: str) -> bool:
    if as_number(answer) is not None and as_number(accepted) is not None:
        return numbers_in(answer)[0].equals(numbers_in(accepted)[0])
    return _words(answer) == _words(accepted)


def _without_markup(text: str) -> str:
    text = JSON_ANSWER.sub(lambda match: f"Answer: {match[1] or match[2] or ''}\n", text)
    text = re.sub(
        r"\$\$|\\[][]", "", re.sub(r"(?i)<answer>([^<>]*)</answer>", r"\nAnswer: \1\n", text)
    )
    text = re.sub(r"\\(?:text|textbf|mathrm)\{([^{}]*)\}", r"\1", text)
    text = re.sub(r"\\boxed\{((?:[^{}]|\{[^{}]*\})*)\}", r"\nAnswer: \1\n", text)
    return re.sub(r"\*\*|`|(?<![\w*])\*(?=\S)|(?<=\S)\*(?![\w*(])", "", text)


def _after_last_label(text: str) -> str | None:
    parts = LABEL.split(text)
    return parts[-1] if len(parts) > 1 else None


def _likely_passages(text: str) -> list[str]:
    """With no `Answer:` line: after "the answer is", at the opening, or in the last sentence."""
    lines = [line for line in map(_first_line, text.splitlines()) if line]
    lettered = [line for line in lines if LETTER.match(line)]
    if not lines or len(lettered) > 1:  # it goes through the options
        return _phrased(text)
    opening = lines[:1] if len(re.split(r"[.,!] ", lines[0])[0].split()) == 1 else []
    # Not `language.sentences`, which drops the "b)" of an option. Stored runs were graded so.
    last = re.split(r"(?<=[a-z\d][.!?]) ", lines[-1])[-1]
    alone = [
        line for line in (*opening, last) if len({number.value for number in numbers_in(line)}) < 2
    ]
    whole = lines if len(lines) == 1 and not numbers_in(lines[0]) else []
    return [
        *_phrased(text),
        *(line for line in lettered if line in (lines[0], lines[-1])),
        *alone,
        *whole,
    ]


def _phrased(text: str) -> list[str]:
    """What follows the last few "the answer is", the last one first."""
    return [_first_line(text[match.end() :]) for match in list(PHRASE.finditer(text))[:-6:-1]]


def _first_line(text: str) -> str:
    return CONFIDENCE_LINE.sub("", text.strip().partition("\n")[0]).strip(" \t\"“”'<>,$")


def _letter(passage: str, options: tuple[str, ...]) -> str | None:
    letters = LETTERS[: len(options)]
    words, pairs = _words(passage), list(zip(letters, options, strict=True))
    whole = [letter for letter, option in pairs if _words(option) == words]
    whole = whole or [letter for letter, option in pairs if _words(f"{letter} {option}") == words]
    if len(whole) == 1 and passage.rstrip(".") not in list(letters):
        return whole[0]
    if SEVERAL_LETTERS.match(passage):
        return None
    if (match := LETTER.match(passage)) and (letter := (match[1] or match[2]).upper()) in letters:
        return letter
    named = [letter for letter, option in pairs if _names(passage, option)]
    return named[0] if len(named) == 1 else None


def _names(passage: str, option: str) -> bool:
    words, wanted = _words(passage), _words(option)
    opening = _words(re.split(r"[.,;:!] | [-–—(]", passage)[0])
    if opening in (wanted, YES_NO.get(wanted)):
        return True
    match = re.search(rf"(?<![\w.-]){re.escape(wanted)}(?!\w|[.,]\d)", words) if wanted else None
    return bool(match and not NEGATION.search(words[: match.start()] + " " + words[match.end() :]))


def _quantity(passage: str) -> str | None:
    """With its rounded form, if it has one: `13/27 ≈ 0.48`. A key may hold either."""
    exact, *rounded = ROUGHLY.split(
        re.sub(r"(?<=[\d%)])[.;] .*|(?<=[a-z]{4})(?<!approx)\. .*", "", passage), maxsplit=1
    )
    forms = [form for text in (exact, *rounded) if (form := _one_quantity(text))]
    values = [value for value in map(as_number, forms) if value is not None]
    # Two things, and not one restated.
    if len(values) == 2 and not math.isclose(*values, rel_tol=0.05):
        return forms[1] if "≈" in passage or "\\approx" in passage else forms[0]
    return " ≈ ".join(forms) or None


def _one_quantity(text: str) -> str | None:
    """The number alone; or the words, if they hold digits and are no single number: `6 or 12`,
    `1:1`.
    """
    stated = plain(
        re.split(r" \((?=[^()]*\))|, (?:not|which|because|since)\b", text)[0].split("=")[-1]
    ).strip(" .")
    numbers = numbers_in(stated := re.sub(r"(?i)^not\b(?:.*?\bbut\b|.*)", "", stated))
    if not numbers:
        return next((word for word in stated.split() if re.search(r"\d", word)), None)
    others = [number for number in numbers if not number.equals(numbers[0])]
    if others and re.search(r"\b(?:or|and|to)\b|\d ?[-–+*×] ?\d|\d, \d", stated):
        first, last = numbers[0].text, others[-1].text
        return stated[stated.find(first) : stated.rfind(last) + len(last)]
    return numbers[0].text


def _words(text: str) -> str:
    return " ".join(text.casefold().replace("’", "'").split()).strip(" .,!$\"“”'")
