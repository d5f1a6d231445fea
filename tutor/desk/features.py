"""What a conversation's desk offers. Pages, routes and prompts all ask here."""

from tutor.models import Conversation

# These work the same under every condition, so a study may switch each on for all of its arms.
NEUTRAL = {
    "open_file": "Open a file as the draft",
    "download": "Download and print the draft",
    "language_notes": "Notes on spelling and grammar, found by rule",
    "check_english": "Check my English, which marks the draft with no language model",
    "ask_about": "Ask about a selected passage",
    "look_up": "Look up a selected word",
    "versions": "Compare versions, and tell the tutor what changed",
    "first_language": "Ask for an explanation in one's first language",
}
# These would tell the conditions apart or change a study's task, so a study never has them.
OUTSIDE_STUDIES = ("tutor_notes", "scores", "estimates", "checking", "word_bank", "practice")
SHOW_FIXES = "show_fixes"  # the last step of help on a language note. It is on unless a study turns it off
IN_EXAMS = frozenset({"practice"})  # nothing that helps


def features_of(conversation: Conversation) -> frozenset[str]:
    if conversation.setup is None:
        exam = getattr(conversation, "exam", None)
        if exam and exam.seconds_left:
            return IN_EXAMS
        return frozenset([*NEUTRAL, *OUTSIDE_STUDIES, SHOW_FIXES])
    fixes = {SHOW_FIXES} if conversation.setup.show_fixes else set()
    return frozenset(NEUTRAL.keys() & set(conversation.setup.desk) | fixes)


def hands_in(features: frozenset[str]) -> bool:
    """Whether there is a Get feedback button. Notes belong to a version, so they need it too."""
    return bool(features & {"versions", "language_notes"})
