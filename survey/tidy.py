"""A study as tidy tables, for the dashboard and the export. People appear only under pseudonyms."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, fields
from typing import TYPE_CHECKING, Any

from django.db.models import QuerySet

from survey import exclusions
from survey.design import Design
from survey.models import Answer, DraftScore, Participant, Study, Trial
from survey.tidy_turns import Row, turns_by_trial

if TYPE_CHECKING:
    import pandas as pd

COLUMNS = {
    "participants": "arm pilot academic_level proficiency step finished withdrawn active_minutes own_minutes "
    "excluded exclusion_reasons",
    "background": "question text",
    "trials": "task condition position label prompt prompt_text finished turns failed_turns pastes pasted_characters "
    "paste_sizes first_words final_words first_draft final_draft",
    "answers": "task question choice aspect sub_dimension",
    "ratings": "task condition question value kind primary aspect sub_dimension",
    "comments": "task question text",
    "turns": "task condition position turn stage status attempts model prompt_version message_words prompt_tokens "
    "cached_tokens completion_tokens first_word_ms shown_wait_ms reply_ms judged all_steps_ran missed_steps fell_back "
    "full_path flag_raised",
    "draft_scores": "task condition draft rater score",
}
MAY_BE_MISSING = ("prompt_tokens", "cached_tokens", "completion_tokens", "first_word_ms", "shown_wait_ms", "reply_ms")
LONGEST_WAIT_MS = 600_000  # nobody watches the page for longer, so more was never in their active time


@dataclass(frozen=True)
class Tables:
    """Each table has `participant` (a pseudonym), then its COLUMNS, then `version` (a number) and `simulated`."""

    participants: "pd.DataFrame"  # exclusion_reasons: keys of exclusions.REASONS, with spaces between
    background: "pd.DataFrame"  # every background question; Q1 and Q2 are in `participants` too
    trials: "pd.DataFrame"  # paste_sizes: characters, with spaces between
    answers: "pd.DataFrame"  # the comparisons, as `analyze` reads them; the attention check has no aspect
    ratings: "pd.DataFrame"  # kind: rating (after each tutor), statement or attention (between subjects)
    comments: "pd.DataFrame"
    turns: "pd.DataFrame"  # first_word_ms is the real wait; see fidelity.flags_of for the last six columns
    draft_scores: "pd.DataFrame"  # draft: first, final or unaided; rater: "Rater 1"

    def frames(self) -> dict[str, "pd.DataFrame"]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def included(self) -> "Tables":
        kept = self.participants.participant[~self.participants.excluded.astype(bool)]
        frames = self.frames().items()
        return Tables(**{name: rows[rows.participant.isin(kept)].reset_index(drop=True) for name, rows in frames})


def counted(study: Study) -> QuerySet[Participant]:
    """Pilots never count, but they are all that a study in pilot has to show."""
    return study.participants.filter(pilot=study.status == Study.Status.PILOT)


def tables_of(study: Study) -> Tables:
    stored, rows = _Stored(study), defaultdict(list)
    for person in stored.people:
        for table, row in stored.rows_of(person):
            shared = {"participant": person.pseudonym, "version": person.version.number, "simulated": study.simulated}
            rows[table].append(shared | row)
    return Tables(**{name: _frame(rows[name], columns) for name, columns in COLUMNS.items()})


def _frame(rows: list[Row], columns: str) -> "pd.DataFrame":
    import pandas as pd

    frame = pd.DataFrame(rows, columns=["participant", *columns.split(), "version", "simulated"])
    return frame.astype({name: "Int64" for name in MAY_BE_MISSING if name in frame})


class _Stored:
    """All that the database holds of the participants who count, read in a fixed number of queries."""

    def __init__(self, study: Study) -> None:
        people = counted(study)
        self.people = list(people.order_by("joined_at", "pseudonym").prefetch_related("version"))
        self.turns = turns_by_trial(people)
        self.trials = _grouped(Trial.objects.filter(participant__in=people).values(), "participant_id")
        answers = Answer.objects.filter(participant__in=people).order_by("id")
        self.answers = _grouped(
            answers.values("participant", "task", "condition", "question", "choice", "value", "text"), "participant"
        )
        scores = list(DraftScore.objects.filter(trial__participant__in=people).order_by("id").values())
        self.scores = _grouped(scores, "trial_id")
        usernames = dict.fromkeys(score["rater"] for score in scores)
        self.raters = {username: f"Rater {number}" for number, username in enumerate(usernames, 1)}

    def rows_of(self, person: Participant) -> Iterator[tuple[str, Row]]:
        yield "participants", self._participant(person)
        yield from _answer_rows(self.answers[person.id], person.version.design)
        for trial in self.trials[person.id]:
            place = {name: trial[name] for name in ("task", "condition", "position")}
            turns = self.turns.get(trial["id"], [])
            yield "trials", _trial(trial, turns, person.version.design)
            yield from (("turns", place | turn) for turn in turns)
            yield from (("draft_scores", self._score(score, trial, person)) for score in self.scores[trial["id"]])

    def _participant(self, person: Participant) -> Row:
        design, answers = person.version.design, self.answers[person.id]
        background = {answer["question"]: answer["text"] for answer in answers if not answer["task"]}
        turns = [turn for trial in self.trials[person.id] for turn in self.turns.get(trial["id"], [])]
        minutes = exclusions.own_minutes(person, sum(map(_waited_ms, turns)))
        reasons = exclusions.reasons_for(person, design.plan.exclusions, minutes, _inattentive(answers, design))
        return {
            "arm": person.arm,
            "pilot": person.pilot,
            "academic_level": background.get("Q1", ""),
            "proficiency": background.get("Q2", ""),
            "step": person.step,
            "finished": person.finished_at is not None and person.withdrawn_at is None,
            "withdrawn": person.withdrawn_at is not None,
            "active_minutes": round(person.active_seconds / 60, 2),
            "own_minutes": round(minutes, 2),
            "excluded": bool(reasons),
            "exclusion_reasons": " ".join(reasons),
        }

    def _score(self, score: Row, trial: Row, person: Participant) -> Row:
        row = trial | {"draft": score["draft"], "rater": self.raters[score["rater"]], "score": score["score"]}
        if trial["condition"]:
            return row
        # An unaided draft follows one tutor only between subjects.
        return row | {"draft": "unaided", "condition": person.arm if person.version.design.layout == "between" else ""}


def _grouped(rows: Any, key: str) -> dict[Any, list[Row]]:
    groups = defaultdict(list)
    for row in rows:
        groups[row[key]].append(row)
    return groups


def _waited_ms(turn: Row) -> int:
    return min(LONGEST_WAIT_MS, max(turn["reply_ms"] or 0, turn["shown_wait_ms"] or 0))


def _inattentive(answers: list[Row], design: Design) -> bool:
    checks = {question.id for question in design.questions if question.kind == "attention"}
    given = (answer for answer in answers if answer["task"] and answer["question"] in checks)
    return not all(exclusions.passes_attention_check(answer["choice"], answer["value"]) for answer in given)


def _answer_rows(answers: list[Row], design: Design) -> Iterator[tuple[str, Row]]:
    questions = {question.id: question for question in design.questions}
    for answer in answers:
        question = questions.get(answer["question"])
        scored = question if question and question.kind == "scored" else None
        row = answer | {
            "aspect": scored.aspect if scored else "",
            "sub_dimension": scored.sub_dimension if scored else "",
        }
        del row["participant"]
        if not answer["task"]:
            yield "background", row
        elif answer["choice"]:
            yield "answers", row
        elif answer["value"] is not None:
            kind = "statement" if scored else "attention" if question else "rating"
            yield "ratings", row | {"kind": kind, "primary": answer["question"] in design.plan.primary_outcome}
        elif answer["text"].strip():
            yield "comments", row


def prompt_of(design: Design, task: str, number: int) -> tuple[str, str]:
    """The words of a trial's prompt, and the key of its rubric."""
    for each in design.tasks:
        if each.key == task:
            return each.prompts[(number - 1) % len(each.prompts)], each.rubric
    return (design.unaided.prompt, design.unaided.rubric) if design.unaided else ("", "analytical")


def _trial(trial: Row, turns: list[Row], design: Design) -> Row:
    return trial | {
        "prompt_text": prompt_of(design, trial["task"], trial["prompt"])[0],
        "finished": trial["finished_at"] is not None,
        "turns": len(turns),
        "failed_turns": sum(turn["status"] == "failed" for turn in turns),
        "pastes": len(trial["pastes"]),
        "pasted_characters": sum(trial["pastes"]),
        "paste_sizes": " ".join(map(str, trial["pastes"])),
        "first_words": len(trial["first_draft"].split()),
        "final_words": len(trial["final_draft"].split()),
    }
