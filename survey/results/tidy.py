"""A study as tidy tables, for the dashboard and the export. People appear only under pseudonyms."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, fields
from operator import itemgetter
from typing import TYPE_CHECKING, Any

from django.db.models import QuerySet

from survey.design import Design, Plan
from survey.models import DraftScore, Participant, Response, Study, Trial
from survey.studies import closing, exclusions
from survey.studies.tidy_turns import Row

if TYPE_CHECKING:
    import pandas as pd

COLUMNS = {
    "participants": (
        "arm pilot academic_level proficiency step finished withdrawn active_minutes own_minutes "
        "excluded exclusion_reasons late finished_late cluster stratum waves_finished"
    ),
    "background": "question text after_closing",
    "trials": (
        "task condition position label prompt prompt_text finished turns failed_turns pastes "
        "pasted_characters paste_sizes first_words final_words first_draft final_draft "
        "after_closing wave timed_out late_draft"
    ),
    "answers": "task question choice aspect sub_dimension after_closing wave",
    "ratings": "task condition question value kind primary aspect sub_dimension after_closing wave",
    "comments": "task question text after_closing wave",
    "turns": (
        "task condition position turn stage status attempts model prompt_version message_words "
        "prompt_tokens cached_tokens completion_tokens first_word_ms shown_wait_ms reply_ms judged "
        "all_steps_ran missed_steps fell_back full_path flag_raised pipeline_changed "
        "pipeline_changes errors_arrived after_closing wave"
    ),
    "draft_scores": "task condition draft rater score after_closing wave",
}
MAY_BE_MISSING = (
    "prompt_tokens",
    "cached_tokens",
    "completion_tokens",
    "first_word_ms",
    "shown_wait_ms",
    "reply_ms",
)
# Nobody watches the page for longer, so more was never in their active time.
LONGEST_WAIT_MS = 600_000
_TRIAL_KEY = itemgetter("wave", "task", "position")


@dataclass(frozen=True)
class Tables:
    """Each table has `participant` (a pseudonym), then its COLUMNS, then `version` (a number) and
    `simulated`.
    """

    # exclusion_reasons: keys of exclusions.REASONS, with spaces between.
    participants: "pd.DataFrame"
    background: "pd.DataFrame"  # every background question; Q1 and Q2 are in `participants` too
    trials: "pd.DataFrame"  # paste_sizes: characters, with spaces between
    # The comparisons, as `analyze` reads them; the attention check has no aspect.
    answers: "pd.DataFrame"
    # Kind: rating (after each tutor), statement or attention (between subjects).
    ratings: "pd.DataFrame"
    comments: "pd.DataFrame"
    # first_word_ms is the real wait; see fidelity.flags_of for `judged` to `flag_raised`.
    turns: "pd.DataFrame"
    draft_scores: "pd.DataFrame"  # draft: first, final or unaided; rater: "Rater 1"

    def frames(self) -> dict[str, "pd.DataFrame"]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def included(self) -> "Tables":
        kept = self.participants.participant[~self.participants.excluded.astype(bool)]
        frames = self.frames().items()
        return Tables(
            **{
                name: rows[rows.participant.isin(kept)].reset_index(drop=True)
                for name, rows in frames
            }
        )


def counted(study: Study) -> QuerySet[Participant]:
    """Pilots never count, but they are all that a study in pilot has to show."""
    return study.participants.filter(pilot=study.status == Study.Status.PILOT)


def tables_of(study: Study) -> Tables:
    """The sample: what the results are made from.

    Nothing that a participant does after closing is in it.
    """
    return sample_and_all(study)[0]


def sample_and_all(study: Study) -> tuple[Tables, Tables]:
    """The second also has what came after closing.

    In both, who finished and who is excluded is as at closing.
    """
    stored = _Stored(study)
    sample = stored.tables(in_sample=True)
    return sample, stored.tables(in_sample=False) if sample.participants.late.any() else sample


def _frame(rows: list[Row], columns: str) -> "pd.DataFrame":
    import pandas as pd

    frame = pd.DataFrame(rows, columns=["participant", *columns.split(), "version", "simulated"])
    return frame.astype({name: "Int64" for name in MAY_BE_MISSING if name in frame})


class _Stored:
    """All that the database holds of the participants who count, read in a fixed
    number of queries.
    """

    def __init__(self, study: Study) -> None:
        people = counted(study)
        self.study, self.plan = study, study.plan()
        in_order = people.order_by("joined_at", "pseudonym")
        self.people = list(in_order.prefetch_related("version", "sittings"))
        self.work = closing.work_of(people, study.closed_at)
        late = Response.objects.filter(participant__in=people, at_closing__isnull=False)
        self.responded_late = set(late.values_list("participant", flat=True))
        self.trials = _grouped(
            Trial.objects.filter(participant__in=people).values(), "participant_id"
        )
        scores = list(
            DraftScore.objects.filter(trial__participant__in=people).order_by("id").values()
        )
        self.scores = _grouped(scores, "trial_id")
        usernames = dict.fromkeys(score["rater"] for score in scores)
        self.raters = {username: f"Rater {number}" for number, username in enumerate(usernames, 1)}

    def tables(self, in_sample: bool) -> Tables:
        rows, simulated = defaultdict(list), self.study.simulated
        for person in self.people:
            shared = {
                "participant": person.pseudonym,
                "version": person.version.number,
                "simulated": simulated,
            }
            for table, row in self._rows_of(person, in_sample):
                rows[table].append(shared | row)
        return Tables(**{name: _frame(rows[name], columns) for name, columns in COLUMNS.items()})

    def _rows_of(self, person: Participant, in_sample: bool) -> Iterator[tuple[str, Row]]:
        then, now = closing.then_and_now(person, self.work[person.id])
        work, design = then if in_sample else now, person.version.design
        if in_sample and not closing.had_arm(person):
            yield "participants", self._participant(person, then, now) | {"arm": "", "stratum": ""}
            yield from _answer_rows(work.answers, design, self.plan)
            return
        yield "participants", self._participant(person, then, now)
        yield from _answer_rows(work.answers, design, self.plan)
        yield from (("turns", turn) for turn in work.turns)
        for trial in self.trials[person.id]:
            after_closing = closing.is_after(trial["finished_at"], self.study.closed_at)
            turns = [turn for turn in work.turns if _TRIAL_KEY(turn) == _TRIAL_KEY(trial)]
            row = _trial(trial, turns, design) | {"after_closing": after_closing}
            yield "trials", row
            if not (in_sample and after_closing):
                yield from (
                    ("draft_scores", self._score(score, row, person))
                    for score in self.scores[trial["id"]]
                )

    def _participant(self, person: Participant, then: closing.Work, now: closing.Work) -> Row:
        closed_at, present = self.study.closed_at, person.withdrawn_at is None
        background = {
            answer["question"]: answer["text"] for answer in then.answers if not answer["task"]
        }
        finished = present and closing.finished_in_time(person, closed_at)
        finished_late = present and not finished and person.finished_at is not None
        wrote_on = any(
            closing.is_after(trial["finished_at"], closed_at) for trial in self.trials[person.id]
        )
        went_on = wrote_on or now.goes_past_closing or person.id in self.responded_late
        minutes = exclusions.own_minutes(person, sum(map(_waited_ms, now.turns)))
        inattentive = _inattentive(then.answers, person.version.design)
        ends = [sitting.finished_at for sitting in person.sittings.all() if sitting.finished_at]
        waves_finished = sum(not closing.is_after(end, closed_at) for end in ends)
        # Somebody who missed a wave had less to do, and is not hasty for that.
        share = waves_finished / len(person.version.design.waves) if waves_finished else 1
        reasons = (
            exclusions.reasons_for(self.plan.exclusions, finished, minutes / share, inattentive)
            if present
            else ["withdrawn"]
        )
        return {
            "arm": person.arm,
            "pilot": person.pilot,
            "academic_level": background.get("Q1", ""),
            "proficiency": background.get("Q2", ""),
            "step": person.step,
            "finished": finished,
            "withdrawn": not present,
            "active_minutes": round(person.active_seconds / 60, 2),
            "own_minutes": round(minutes, 2),
            "excluded": bool(reasons),
            "exclusion_reasons": " ".join(reasons),
            "late": present and (finished_late or went_on),
            "finished_late": finished_late,
            "waves_finished": waves_finished,
            "cluster": person.cluster,
            "stratum": person.stratum,
        }

    def _score(self, score: Row, trial: Row, person: Participant) -> Row:
        row = trial | {
            "draft": score["draft"],
            "rater": self.raters[score["rater"]],
            "score": score["score"],
        }
        if trial["condition"]:
            return row
        # An unaided draft follows one tutor only between subjects.
        return row | {
            "draft": "unaided",
            "condition": person.arm if person.version.design.layout == "between" else "",
        }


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
    return not all(
        exclusions.passes_attention_check(answer["choice"], answer["value"]) for answer in given
    )


def _answer_rows(answers: list[Row], design: Design, plan: Plan) -> Iterator[tuple[str, Row]]:
    questions = {question.id: question for question in design.questions}
    for answer in answers:
        question = questions.get(answer["question"])
        scored = question if question and question.kind == "scored" else None
        row = answer | {
            "aspect": scored.aspect if scored else "",
            "sub_dimension": scored.sub_dimension if scored else "",
        }
        if not answer["task"]:
            yield "background", row
        elif answer["choice"]:
            yield "answers", row
        elif answer["value"] is not None:
            kind = "statement" if scored else "attention" if question else "rating"
            yield (
                "ratings",
                row | {"kind": kind, "primary": answer["question"] in plan.primary_outcome},
            )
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
        "timed_out": trial["due_at"] is not None and trial["due_at"] == trial["finished_at"],
        "turns": len(turns),
        "failed_turns": sum(turn["status"] == "failed" for turn in turns),
        "pastes": len(trial["pastes"]),
        "pasted_characters": sum(trial["pastes"]),
        "paste_sizes": " ".join(map(str, trial["pastes"])),
        "first_words": len(trial["first_draft"].split()),
        "final_words": len(trial["final_draft"].split()),
    }
