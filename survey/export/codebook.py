"""What every column and every question means."""

from collections.abc import Iterator, Mapping

from survey.analysis.arms import AND
from survey.design import Design, Plan
from survey.export import measures_in_words, questionnaires, transcripts, waves
from survey.export.tables import Frames
from survey.studies.exclusions import REASONS
from tutor.for_studies import FROM_THE_SERVER

# A column means the same in every file, but for those of `outcomes.MEANINGS`.
MEANINGS = {
    **measures_in_words.MEANINGS,
    "participant": "The participant's pseudonym.",
    "task": "The task's key, or `unaided` for the closing task with no tutor.",
    "question": "The question's ID. questions.csv has its wording.",
    "choice": "The name of the arm whose tutor was chosen, or tie. Empty between subjects.",
    "condition": (
        "The name of the arm that the row is about. arms.csv says what each was. Empty if there is "
        "no one arm."
    ),
    "arms": "The arms that were rated, with | between. `analyze` reads them here.",
    "pipeline": "The condition that the arm ran, or none for an arm with no tutor.",
    "steps_off": "The steps that the arm did without, with spaces between.",
    "own_prompts": "The prompts that the arm had in its own wording. versions/ has the words.",
    "desk": "The features of the arm's desk, with spaces between.",
    "value": "Agreement with the statement, from 1 (disagree) to 5 (agree). Empty for a choice.",
    "aspect": (
        "The aspect that the question counted toward in that version. Empty if it counts toward "
        "none."
    ),
    "sub_dimension": "The part of the aspect that the question counts toward, if any.",
    "excluded": (
        "TRUE if the planned exclusions leave the participant out of the results, or the row came "
        "after closing."
    ),
    "late": (
        "TRUE if the participant was under way when the study closed, and went on. The results "
        "count them as they stood at closing."
    ),
    "finished_late": "TRUE if the participant finished only after the study closed.",
    "after_closing": (
        "TRUE if the answer was given or changed, or the turn or trial ended, after the study "
        "closed. No result counts the row."
    ),
    "pipeline_changed": (
        "TRUE if the turn ran when the server's pipeline was not that of the participant's version."
    ),
    "pipeline_changes": (
        f"What differed, with spaces between: {', '.join(FROM_THE_SERVER)} or model."
    ),
    "version": "The version of the study that the participant joined. versions/ has each one.",
    "simulated": "TRUE if a program made the data up, and no person took part.",
    "arm": (
        "Between subjects, the arm's name. Within subjects, the names of all arms in the order of "
        "the first task."
    ),
    "cluster": "The pseudonym of the pupil's class. Empty for somebody who joined by the link.",
    "stratum": (
        "The group within which the arms were balanced: the class, or background answers. “none” "
        "stands for one that was not known then. Empty after a withdrawal."
    ),
    "pilot": "TRUE for a pilot participant. They are exported only while the study is in pilot.",
    "academic_level": "The answer to Q1.",
    "proficiency": "The answer to Q2: the participant's own view of their English.",
    "step": "The last step that the participant reached.",
    "finished": (
        "TRUE if the participant finished: in participants.csv the study, before it closed, and in "
        "trials.csv the trial."
    ),
    "withdrawn": "TRUE if the participant withdrew. Their answers and texts are erased.",
    "active_minutes": "Minutes on the study's pages, without the breaks between sittings.",
    "own_minutes": "active_minutes without the time spent waiting for the model.",
    "exclusion_reasons": (
        f"Why the participant is excluded, with spaces between: {', '.join(REASONS)}."
    ),
    "option": "The option that the participant chose.",
    "kind": (
        "rating (after a tutor), statement (between subjects), attention, comparison, comment or "
        "background."
    ),
    "primary": "TRUE if the question is part of the mean rating, the paper's primary outcome.",
    "position": "The arm's position in the task's order, from 1.",
    "tutor_name": "The neutral name under which the participant met the tutor, if there was one.",
    "prompt": "Which of the task's parallel writing prompts was given, from 1.",
    "prompt_text": "The writing prompt's words.",
    "turns": "How many messages the participant sent to the tutor.",
    "failed_turns": "How many of them ended in an error.",
    "pastes": "How many times the participant pasted text.",
    "pasted_characters": "Characters pasted, in all.",
    "paste_sizes": "The characters in each paste, with spaces between.",
    "first_words": "Words in the locked first draft; 0 if the task locks none.",
    "final_words": "Words in the final draft.",
    "turn": "The turn's position in its conversation, from 1.",
    "stage": "The stage of writing that the tutor took the message to be about, or `support`.",
    "status": "done, failed or stopped; queued or running if the turn had not ended.",
    "attempts": "How many times the turn was started.",
    "model": "The language model that answered.",
    "prompt_version": "The fingerprint of the tutor's prompts.",
    "message_words": "Words in the participant's message.",
    "prompt_tokens": (
        "Tokens sent to the model over all the turn's calls. Empty if the provider did not say."
    ),
    "cached_tokens": (
        "The prompt tokens that the provider had in its cache. Empty if it did not say."
    ),
    "completion_tokens": (
        "Tokens that the model wrote over all the turn's calls. Empty if the provider did not say."
    ),
    "first_word_ms": "Milliseconds until the model wrote the reply's first word.",
    "shown_wait_ms": (
        "Milliseconds until the participant saw that word, once the wait was evened out."
    ),
    "reply_ms": "Milliseconds until the turn ended.",
    "judged": (
        "TRUE if the turn counts in the treatment check: it was answered or failed, and was not "
        "`support`."
    ),
    "all_steps_ran": "TRUE if every step that was due in the arm ran.",
    "missed_steps": "The due steps that did not run, with spaces between.",
    "fell_back": "TRUE if the turn was answered without a due step.",
    "full_path": "TRUE if all of the MetaCrit agents ran that the arm has.",
    "flag_raised": "TRUE if the monitoring or the control agent raised a flag.",
    "draft": "Which draft it is: first or final. draft_scores.csv also has unaided.",
    "rater": "The rater's pseudonym.",
    "score": "The rater's score, from 0 to 5.",
    "first_draft": "The draft that was locked before the tutor opened.",
    "final_draft": "The draft as it stood at the end of the trial.",
    "text": "The participant's comment.",
    "draft_version": "The draft's position among those sent to this tutor for feedback, from 1.",
    "words": "Words in that draft.",
    "slips": (
        "The language errors that were found in that draft. Empty while the detector has not "
        "read it."
    ),
    "detector": (
        "The version of the detector that found those errors, or rules for the basic check."
    ),
    "errors_arrived": (
        "The detector whose errors came in the wait that every arm has, or rules. Empty if none "
        "came."
    ),
    "actions": (
        "What the participant did with a note whose words were never sent for feedback, in order."
    ),
    "tutor_score": (
        "The tutor's score for that draft, on the task's rubric. Always empty in an arm with no "
        "`assess` step, such as zero-shot."
    ),
    "draft_text": "That draft's text.",
    "plan_part": "A part of the plan beside the draft: claim, reasons, evidence or other_side.",
    "plan_text": "That part as the participant left it, with a line for each point.",
    "note": "The note's position among that draft's notes, from 1. The first matters most.",
    "note_kind": "language: an error that the detector found. A study makes no other kind.",
    "slip": "The type of error that a language note is about.",
    "start": "How many characters (code points) of the draft come before the note's words.",
    "end": (
        "How many characters (code points) of the draft come before the end of the note's words."
    ),
    "note_status": "How the participant left the note: open, done or disagreed.",
    "quote": "The participant's words that the note is about.",
    "hint": "The text that the note opened with.",
    "action": (
        "What the participant did: opened, help (asked for more), done, disagreed, reopened or "
        "chat."
    ),
    "seconds": "Seconds from the request for feedback to the action.",
    "sent_at": "When the message was sent, in UTC.",
    "message": "The participant's message.",
    "editor_draft": "The draft that was in the editor when the message was sent.",
    "reply": "The tutor's reply. It is whole only if the status is done.",
    "possibly_identifying": "Always true: people put names and private matters in what they write.",
    "wording": "The question as the participant read it.",
    "options": "The answers on offer, with | between.",
    **waves.MEANINGS,
    **questionnaires.MEANINGS,
}
QUESTION_COLUMNS = (
    "question",
    "kind",
    "wording",
    "options",
    "aspect",
    "sub_dimension",
    "primary",
    "version",
)
SCALE = "1 (disagree) | 2 | 3 | 4 | 5 (agree)"


def books(
    frames: Frames,
    designs: dict[int, Design],
    plan: Plan,
    simulated: bool,
    by_file: Mapping[str, Mapping[str, str]],
) -> Frames:
    """`by_file` explains the columns whose meaning belongs to one file."""
    import pandas as pd

    rows = [
        (*question, question[0] in plan.primary_outcome, number)
        for number, design in designs.items()
        for question in _questions(design)
    ]
    questions = pd.DataFrame(rows, columns=QUESTION_COLUMNS).assign(simulated=simulated)
    files = {
        f"{name}.csv": tuple(frame.columns)
        for name, frame in (frames | {"questions": questions}).items()
    }
    files[f"{transcripts.NAME}.jsonl"] = transcripts.fields_of("waves" in frames)
    columns = [
        (file, column, by_file.get(file, {}).get(column) or MEANINGS[column], simulated)
        for file, names in files.items()
        for column in names
    ]
    return {
        "codebook": pd.DataFrame(columns, columns=["file", "column", "meaning", "simulated"]),
        "questions": questions,
    }


def _questions(design: Design) -> Iterator[tuple[str, ...]]:
    for asked in design.background:
        yield asked.id, "background", asked.text, " | ".join(asked.options), "", ""
    for rating in design.ratings:
        yield rating.id, "rating", rating.statement, SCALE, "", ""
    within = design.layout == "within"
    choices = AND.join([*(arm.name for arm in design.tutors), "tie"])
    for question in design.questions:
        wording = question.comparison if within else question.statement
        options = "" if question.kind == "comment" else choices if within else SCALE
        if question.kind == "scored":
            kind = "comparison" if within else "statement"
            yield question.id, kind, wording, options, question.aspect, question.sub_dimension
        else:
            yield question.id, question.kind, wording, options, "", ""
