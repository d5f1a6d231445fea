"""What of a reply may reach the learner: no false quote, no score but the page's, and no text to
hand in.

No model is called, and a reply that passes is not changed.
"""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

from tutor.llm.quoting import paragraphs
from tutor.pipeline.checking import scores
from tutor.pipeline.checking.marks import LINE_MARK, MARKED, MORE, plain, sentences
from tutor.pipeline.checking.prose import SEEN_WORDS, Stretch
from tutor.pipeline.checking.quotes import Sources, has_a_false_quote, is_in
from tutor.pipeline.material import Material
from tutor.pipeline.sentences import by_number
from tutor.pipeline.terms import Assessment
from tutor.pipeline.turn import ABOUT_A_DRAFT, TurnState

THE_SCORE = "Your score is {score} out of {out_of}{so_far}."
DECLINED = (
    "I cannot write the text for you, but I can help you step by step. What do you want to say "
    "first?"
)
NOTHING_LEFT = (
    "I could not give you an answer that I am sure of. Which part would you like to work on?"
)
OWN_WORDS = 3  # a shorter quote, such as "5/5", may be in the learner's text by chance

NUMBERED = re.compile(
    r"(?P<named>\b[Ss]entences? )?\[(?P<number>\d{1,4})\](?!\()(?P<quote>:? (?=[\"“]))?"
)
HEADING = re.compile(r"#|\*\*[^*\n]{1,40}\*\*\s*$")
POINTS_BACK = re.compile(
    r"\W*(?:(?:But|Why|How) (?:\w+ )?)?(?:this|that|these|it|here|they)\b", re.IGNORECASE
)
# Where a quote, a score or a sentence's number may begin.
UNSETTLED = re.compile(
    rf"[\"“„«「『‘*_`\[>★⭐:\d]|(?<!\w)'"
    rf"|(?i:\b(?:{'|'.join(scores.WORDS)}|full|top|perfect|highest|maximum)\b)"
    r"|(?<= )[A-F]\b"
)


def holds(sentence: str, turn: TurnState, assessment: Assessment | None = None) -> bool:
    """Whether these words may be shown as they are. With no assessment they may state no score."""
    return not sentence.strip() or Checks(turn, assessment).whole(sentence) == sentence


class Unchecked:
    whole = so_far = staticmethod(str)


def checks_for(turn: TurnState, material: Material | None) -> "Checks | Unchecked":
    """`zero-shot` is the paper's single agent, so its reply is its own."""
    if turn.request.condition == "zero-shot":
        return Unchecked()
    if material is None:
        return Checks(turn, None)
    words = [
        text
        for card in material.lesson
        for text in (card.word, card.definition, card.explanation, *card.examples)
    ]
    rules = (
        [f"{each.rule} {each.hint}" for each in material.findings.errors]
        if material.findings
        else []
    )
    return Checks(turn, material.assessment, [*words, *set(rules)])


class Checks:
    """For one reply. `taught` is other text that it may quote, such as a word lesson."""

    def __init__(
        self, turn: TurnState, assessment: Assessment | None, taught: Sequence[str] = ()
    ) -> None:
        self.turn, self.assessment, self.sources = turn, assessment, _sources(turn, taught)
        # A stream brings each sentence many times.
        self._judged: dict[tuple[str, str], tuple[str, str]] = {}
        self._read = lru_cache(maxsize=1)(self._up_to_a_text)

    def whole(self, text: str) -> str:
        shown = self._passed(sentences(text), "")
        return text if shown == text else shown.strip() or NOTHING_LEFT

    def so_far(self, text: str) -> str:
        """A sentence that is still coming shows up to where it could go wrong."""
        *ended, coming = sentences(text + MORE)
        coming = coming.removesuffix(MORE)
        if coming[-1:] == "\n" and len(sentences(f"{coming}A{MORE}")) > 1:
            return self._passed([*ended, coming], MORE)
        return self._passed(ended, coming or MORE)

    def _passed(self, ended: list[str], coming: str) -> str:
        kept, stretch = self._read(tuple(ended))
        if stretch.is_a_text:
            return paragraphs("".join(kept[: stretch.start]).strip(), DECLINED)
        if not coming:
            return "".join(kept)
        safe = UNSETTLED.split(coming, maxsplit=1)[0].rpartition(" ")[0]
        before, within = "".join(kept[: stretch.start]), "".join([*kept[stretch.start :], safe])
        seen = re.match(rf"(?:\s*+\S++){{0,{SEEN_WORDS}}}", within)
        return (before + (seen[0] if seen else "")).rstrip()

    def _up_to_a_text(self, ended: Sequence[str]) -> tuple[list[str], Stretch]:
        kept: list[str] = []
        stretch = Stretch(self.turn.asks_for_the_text)
        for sentence in self._true(list(ended)):
            stretch.add(
                len(kept), self._without_theirs(sentence), not kept or kept[-1].endswith("\n")
            )
            kept.append(sentence)
            if stretch.is_a_text:
                break
        return kept, stretch

    def _true(self, ended: list[str]) -> list[str]:
        """What only brings in a false quote, or points back at it, goes with it."""
        kept: list[str] = []
        has_score, is_cut = False, False
        for sentence, lead in _with_leads(ended):
            mended, verdict = self._judge(sentence, lead)
            if verdict == "score" and self.assessment and not has_score:
                mended = _in_place_of(sentence, _the_score(self.assessment))
                verdict = "true score"
            has_score |= verdict == "true score"
            is_cut = verdict == "quote" or (is_cut and bool(POINTS_BACK.match(sentence)))
            if not is_cut and verdict != "score":
                kept.append(mended)
                continue
            if (
                kept
                and kept[-1] == lead
                and not HEADING.match(lead)
                and not LINE_MARK.match(sentence)
            ):
                kept.pop()
            _leave_out(sentence, kept)
        return kept[:-1] if kept and LINE_MARK.fullmatch(kept[-1]) and kept != ended else kept

    def _judge(self, sentence: str, lead: str) -> tuple[str, str]:
        if (sentence, lead) not in self._judged:
            mended = scores.without_aims(self._without_numbers(sentence), self.assessment)
            self._judged[sentence, lead] = mended, self._verdict(mended, lead)
        return self._judged[sentence, lead]

    def _verdict(self, sentence: str, lead: str) -> str:
        if has_a_false_quote(sentence, self.sources, lead):
            return "quote"
        said, draft = self._without_theirs(sentence), self.turn.context.draft
        if re.match(rf"\W*{scores.NUMBER}\W*$", said):  # under a heading
            said = f"{lead.strip()} {said}"
        stated = set(scores.stated(said, draft, self.turn.request.table))
        if stated - scores.on_the_page(sentence, lead, self.assessment):
            return "score"
        return "true score" if stated else ""

    def _without_theirs(self, sentence: str) -> str:
        def unless_theirs(match: re.Match[str]) -> str:
            words = match[match.lastgroup or 0]
            is_theirs = match.lastgroup != "bold" and len(words.split()) >= OWN_WORDS
            if is_theirs and is_in(words, self.sources.drafts + self.sources.task):
                return "…"
            return match[0]

        if sentence.startswith(">") and is_in(sentence, self.sources.drafts):
            return ""
        return MARKED.sub(unless_theirs, sentence)

    def _without_numbers(self, sentence: str) -> str:
        """Unlike a comment, a reply may give a number beside the sentence's own words, or speak of
        a citation.
        """
        draft = self.turn.context.draft

        def named(match: re.Match[str]) -> str:
            before, after = sentence[: match.start()], sentence[match.end() :]
            is_a_citation = f"[{match['number']}]" in draft or before.endswith(
                ("like ", "such as ")
            )
            if not draft.strip() or (is_a_citation and not match["named"]):
                return match[0]
            meant = by_number(int(match["number"]), draft)
            words = meant.quote.split() if meant else []
            if match["quote"] or (words and plain(after).startswith(plain(" ".join(words[:2])))):
                return match["named"] or MORE
            if re.search(r"[\"”]\W{0,2}$", before) and not match["named"]:  # after its own words
                return MORE
            return meant.name if meant else "one of your sentences"

        return re.sub(
            rf" ?\({MORE}\)| {MORE}(?!\w|[\"“])|{MORE} ?", "", NUMBERED.sub(named, sentence)
        )


def _the_score(assessment: Assessment) -> str:
    so_far = " so far" if assessment.provisional else ""
    return THE_SCORE.format(score=assessment.score, out_of=assessment.out_of, so_far=so_far)


def _sources(turn: TurnState, taught: Sequence[str]) -> Sources:
    request = turn.request
    drafts = [
        request.draft,
        request.earlier_draft,
        request.last_version,
        *{each.text for each in request.points},
    ]
    said = {
        role: [each["content"] for each in request.history if each["role"] == role]
        for role in ("user", "assistant")
    }
    exercise = [request.exercise.sentence] if request.exercise else []
    plan = [point.words for point in request.plan.points()] if request.plan else []
    learners = [
        *drafts,
        request.message,
        turn.answer,
        *said["user"],
        *exercise,
        *plan,
        turn.context.profile,
    ]
    others = [request.task, *taught, *said["assistant"], *(each.rule for each in request.points)]
    others += request.table.texts if request.table else []
    has_draft = bool(turn.context.draft.strip()) and turn.stage not in ("task", "vocabulary")
    texts = ("|".join(map(plain, each)) for each in (drafts, learners, others))
    return Sources(
        plain(request.task),
        next(texts),
        next(texts),
        next(texts),
        has_draft or turn.stage in ABOUT_A_DRAFT,
    )


def _with_leads(ended: list[str]) -> Iterator[tuple[str, str]]:
    """A line that ends in a colon, or a heading, brings in the next one, and every item of a list
    under it.
    """
    lead = ""
    for sentence in ended:
        yield sentence, lead
        if sentence.rstrip("*_ \n").endswith(":") or HEADING.match(sentence):
            lead = sentence
        elif not (LINE_MARK.match(sentence) or sentence.startswith(">")):
            lead = ""


def _in_place_of(sentence: str, words: str) -> str:
    mark = LINE_MARK.match(sentence)
    return f"{mark[0] if mark else ''}{words}{sentence[len(sentence.rstrip()) :]}"


def _leave_out(sentence: str, kept: list[str]) -> None:
    """The lines around it keep their shape."""
    mark, space = LINE_MARK.match(sentence), sentence[len(sentence.rstrip()) :]
    if "\n" not in space:
        kept += [mark[0]] if mark else []
        return
    if kept and LINE_MARK.fullmatch(kept[-1]):
        kept.pop()
    if kept and kept[-1][len(kept[-1].rstrip()) :].count("\n") < space.count("\n"):
        kept[-1] = kept[-1].rstrip() + space
