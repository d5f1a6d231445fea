"""What a draft left out of the learner's plan.

A false "you left this out" costs trust, so any doubt means silence.
"""

import re

from rapidfuzz import fuzz, process

from tutor.language.lemmas import is_function_word
from tutor.language.levels import level_of
from tutor.llm.embeddings import EmbeddingsUnavailable, embed
from tutor.llm.quoting import in_markdown, paragraphs, quoted
from tutor.pipeline import sentences
from tutor.pipeline.terms import Plan, PlanPart
from tutor.pipeline.turn import TurnState

# Not the claim: the encoder hears the subject of a sentence, but hardly which side it takes.
POINTS: dict[PlanPart, str] = {
    "other_side": "this view of the other side",
    "reasons": "this reason",
    "evidence": "this evidence",
}
SIMILAR = 0.33  # the cosine from which a passage may make the same point
SIMILAR_IF_CHECKED = 0.45  # a capable model reads the draft too, and drops a false alarm
SAME_WORD = 80  # per cent alike, as an inflected or misspelt word is
MIN_OWN_WORDS = 2
MAX_SHARED = 1 / 3  # of a point's own words
MIN_ENGLISH = 0.7
MAX_PASSAGES = 200  # a longer draft would keep the reply waiting
MAX_POINTS = 12
QUOTE_WORDS = 16
CLAUSE_END = re.compile(r"[,;:] | (?=(?:because|and|but|so) )")
# They can open any point, so they say nothing of this one.
FRAMING = frozenset(
    """is are was were be been has have had do does did not no yes also very too more so some many
    other people think thinks say says said believe maybe example reason first second
    """.split()  # noqa: SIM905
)


def left_out(turn: TurnState) -> str:
    """A short line of Markdown, or nothing.

    It runs the sentence encoder, so call it off the event loop.
    """
    request = turn.request
    # An unfinished draft has left nothing out yet.
    if request.plan is None or turn.stage != "reflection":
        return ""
    said = [each["content"] for each in request.history if each["role"] == "assistant"]
    draft = request.draft.strip() or request.earlier_draft
    similar = SIMILAR if turn.small else SIMILAR_IF_CHECKED
    for part, point in missing_from(draft, request.plan, request.task, similar):
        quote = _as_quote(point)
        # They may have dropped it on purpose.
        if not any(quote in reply and "your plan:" in reply for reply in said):
            return (
                f"Check that your draft has {POINTS[part]} from your plan: “{quote}”. I did not "
                "find it."
            )
    return ""


def for_reply(turn: TurnState) -> str:
    """For a model that writes the reply itself."""
    if turn.request.plan and turn.stage == "drafting" and not turn.small:
        plan = as_material(turn.request.plan)
        return paragraphs(plan, turn.prompts.fill("plan/drafting")) if plan else ""
    return turn.prompts.fill("plan/left_out", fact=fact) if (fact := left_out(turn)) else ""


def as_material(plan: Plan) -> str:
    return quoted(
        "plan", "\n".join(f"{part.replace('_', ' ')}: {point}" for part, point in plan.points())
    )


def missing_from(
    draft: str, plan: Plan, task: str = "", similar: float = SIMILAR
) -> list[tuple[PlanPart, str]]:
    """The points that neither the draft's words nor its meaning come near."""
    written, subject = _words(draft), _words(f"{task} {plan.claim}")
    points = [(part, point) for wanted in POINTS for part, point in plan.points() if part == wanted]
    unworded = [
        (part, point)
        for part, point in points[:MAX_POINTS]
        if _lacks_the_words(point, written, subject)
    ]
    if not unworded or not 0 < len(passages := _passages(draft)) <= MAX_PASSAGES:
        return []
    try:
        nearest = (embed([point for _, point in unworded]) @ embed(passages).T).max(axis=1)
    except EmbeddingsUnavailable:
        return []
    return [
        each for each, similarity in zip(unworded, nearest, strict=True) if similarity < similar
    ]


def _lacks_the_words(point: str, written: set[str], subject: set[str]) -> bool:
    """False also if the point is too short to tell, or is in a language that the encoder cannot
    read.
    """
    every = re.findall(r"[^\W\d_]+", point)
    own = [word for word in _words(point) if not _among(word, subject)]
    if len(own) < MIN_OWN_WORDS or sum(bool(level_of(word)) for word in every) < MIN_ENGLISH * len(
        every
    ):
        return False
    return sum(_among(word, written) for word in own) <= MAX_SHARED * len(own)


def _words(text: str) -> set[str]:
    words = re.findall(r"\w[\w']*+", text.lower().replace("’", "'"))
    return {word for word in words if word not in FRAMING and not is_function_word(word)}


def _among(word: str, words: set[str]) -> bool:
    return process.extractOne(word, words, scorer=fuzz.ratio, score_cutoff=SAME_WORD) is not None


def _passages(draft: str) -> list[str]:
    """Clauses too, since the rest of a long sentence would drown the point."""
    whole = [sentence.text for sentence in sentences.split(draft)]
    clauses = [
        clause
        for sentence in whole
        for clause in CLAUSE_END.split(sentence)
        if len(clause.split()) > 2
    ]
    return list(dict.fromkeys([*whole, *clauses]))


def _as_quote(point: str) -> str:
    words = point.rstrip(".!,; ").split()
    start = " ".join(words[:QUOTE_WORDS]) + ("…" if len(words) > QUOTE_WORDS else "")
    return in_markdown(start)
