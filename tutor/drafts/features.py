"""What a conversation's desk offers. Pages, routes and prompts all ask here."""

from tutor.drafts.assigned import assignment_of, has_no_tutor, is_study_coursework
from tutor.models import ClassTask, Conversation

# These work the same under every condition, so a study may switch each on for all of its arms.
NEUTRAL = {
    "open_file": "Open a file as the draft",
    "download": "Download and print the draft",
    "language_notes": "Notes on spelling and grammar, after Get feedback",
    "check_english": "Check my English, which marks the draft with no language model",
    "ask_about": "Ask about a selected passage",
    "look_up": "Look up a selected word",
    "versions": "Compare versions, and tell the tutor what changed",
    "first_language": "Ask for an explanation in one's first language",
}
# A study may switch these on too. Their pages are the same in every arm, but `zero-shot` makes no
# use of them.
TUTORING = {
    "plan": (
        "A plan beside the draft, which multi-agent and metacrit fill from the participant’s "
        "answers"
    ),
    "memory": "A memory of earlier texts with the same tutor, in multi-agent and metacrit",
}
FOR_STUDIES = NEUTRAL | TUTORING
# These would tell the conditions apart or change a study's task, so a study never has them.
OUTSIDE_STUDIES = ("tutor_notes", "scores", "estimates", "checking", "word_bank", "practice")
SHOW_FIXES = "show_fixes"  # the last step of help on a language note. It is on unless turned off
IN_EXAMS = frozenset({"practice"})  # nothing that helps
# `checking` shows MetaCrit's answers as the model wrote them, and one could name a score.
OF_SCORES = frozenset({"scores", "estimates", "checking"})
NO_HELP = frozenset({"practice", "open_file", "download"})
# On an assignment, by the help that its teacher chose.
WITH_LESS_HELP: dict[str, frozenset[str]] = {
    ClassTask.Help.LANGUAGE: NO_HELP | {"check_english", SHOW_FIXES},
    ClassTask.Help.QUESTIONS: NO_HELP | {"versions", "ask_about"},
    ClassTask.Help.NONE: NO_HELP,
}


def features_of(conversation: Conversation) -> frozenset[str]:
    if conversation.setup is None:
        exam = getattr(conversation, "exam", None)
        if exam and exam.seconds_left:
            return IN_EXAMS
        fixes = {SHOW_FIXES} if _class_shows_fixes(conversation) else set()
        features = frozenset([*FOR_STUDIES, *OUTSIDE_STUDIES, *fixes])
        task = assignment_of(conversation)
        return _allowed_on(task, features) if task else features
    fixes = {SHOW_FIXES} if conversation.setup.show_fixes else set()
    features = frozenset(FOR_STUDIES.keys() & set(conversation.setup.desk) | fixes)
    return _in_class(conversation, features) if is_study_coursework(conversation) else features


def _in_class(conversation: Conversation, features: frozenset[str]) -> frozenset[str]:
    exam = getattr(conversation, "exam", None)
    clock = IN_EXAMS if exam else frozenset()
    is_alone = has_no_tutor(conversation) or (exam and exam.seconds_left)
    return clock if is_alone else features | clock


def _allowed_on(task: ClassTask, features: frozenset[str]) -> frozenset[str]:
    allowed = features & WITH_LESS_HELP.get(task.help, features)
    return allowed if task.show_scores else allowed - OF_SCORES


def _class_shows_fixes(conversation: Conversation) -> bool:
    """A teacher's choice holds for the work that they set."""
    work = getattr(conversation, "class_work", None)
    if work and work.is_preview and work.task:
        return work.task.school_class.show_fixes
    return work is None or work.membership is None or work.membership.school_class.show_fixes


def has_language_notes(features: frozenset[str]) -> bool:
    return bool(features & {"language_notes", "check_english"})


def offers_feedback(features: frozenset[str]) -> bool:
    """Whether there is a Get feedback button. Notes belong to a version, so they need it too."""
    return bool(features & {"versions", "language_notes"})
