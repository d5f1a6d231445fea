"""The export's tables.

Scripts depend on their names and columns: add to them, but never rename or remove one.
"""

from typing import TYPE_CHECKING

from survey.analysis.arms import AND, PAPER_ARMS, Arms
from survey.results.tidy import Tables

if TYPE_CHECKING:
    import pandas as pd

Frames = dict[str, "pd.DataFrame"]
ANSWERS = "task question choice condition value aspect sub_dimension"
SHAREABLE = {
    "participants": (
        "arm pilot academic_level proficiency step finished withdrawn active_minutes own_minutes "
        "exclusion_reasons"
    ),
    "background": "question option",
    "ratings": "task condition question value kind primary aspect sub_dimension",
    "trials": (
        "task condition position tutor_name prompt prompt_text finished turns failed_turns pastes "
        "pasted_characters paste_sizes first_words final_words"
    ),
    "turns": (
        "task condition position turn stage status attempts model prompt_version message_words "
        "prompt_tokens cached_tokens completion_tokens first_word_ms shown_wait_ms reply_ms judged "
        "all_steps_ran missed_steps fell_back full_path flag_raised"
    ),
    "draft_scores": "task condition draft rater score",
}
# Newer columns come last, so that no other column moves.
LAST = (
    "finished_late",
    "after_closing",
    "pipeline_changed",
    "pipeline_changes",
    "errors_arrived",
    "detector",
    "wave",
    "waves_finished",
    "timed_out",
    "cluster",
    "stratum",
)
ONLY_IF_USED = ("cluster", "stratum")
RENAMED = {"background": {"text": "option"}, "trials": {"label": "tutor_name"}}


def shareable(sample: Tables, tidy: Tables, layout: str, arms: Arms) -> Frames:
    """These hold nothing that a participant typed. `tidy` also has what came after closing."""
    # So that `analyze` knows a study's own arms, and their order, from any one of these files.
    listed = {} if tuple(arms) == PAPER_ARMS else {"arms": AND.join(arms)}
    ratings = table(sample.ratings, SHAREABLE["ratings"], sample)
    frames = {
        "answers": _answers(sample, layout).query("not excluded").assign(**listed),
        "answers_everyone": _answers(tidy, layout).assign(**listed),
        "ratings_counted": ratings.query("not excluded").assign(**listed),
        **{
            name: table(getattr(tidy, name).rename(columns=RENAMED.get(name, {})), columns, tidy)
            for name, columns in SHAREABLE.items()
        },
    }
    return frames | {"ratings": frames["ratings"].assign(**listed)}


def private(tidy: Tables) -> Frames:
    texts = tidy.trials[["first_draft", "final_draft", "late_draft"]]
    written = tidy.trials[(texts != "").any(axis="columns")]
    drafts = table(written, "task condition position prompt first_draft final_draft", tidy)
    return {
        "drafts_possibly_identifying": drafts.assign(late_draft=written.late_draft),
        "comments_possibly_identifying": table(tidy.comments, "task question text", tidy),
    }


def _answers(tidy: Tables, layout: str) -> "pd.DataFrame":
    rated = tidy.ratings[(tidy.ratings.kind != "rating") | tidy.ratings.primary.astype(bool)]
    answers = tidy.answers if layout == "within" else rated
    return table(answers.reindex(columns=answers.columns.union(ANSWERS.split())), ANSWERS, tidy)


def table(rows: "pd.DataFrame", columns: str, tidy: Tables) -> "pd.DataFrame":
    """A row from after closing is marked as excluded too, since no result counts it."""
    people = tidy.participants
    excluded, late = (
        rows.participant.isin(people.participant[people[mark].astype(bool)])
        for mark in ("excluded", "late")
    )
    if "after_closing" in rows:
        excluded |= rows.after_closing.astype(bool)
    unused = [name for name in ONLY_IF_USED if name in rows and (rows[name] == "").all()]
    placed = {*unused, *columns.split()}
    last = ["late", *(name for name in LAST if name in rows and name not in placed)]
    return rows.assign(excluded=excluded, late=late)[
        ["participant", *columns.split(), "excluded", "version", "simulated", *last]
    ]
