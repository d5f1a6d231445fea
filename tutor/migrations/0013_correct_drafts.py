"""Works out, for stored conversations, what the fields of the migration before this one record. It deletes nothing."""

import hashlib
import json
import re
from collections import Counter

from django.db import migrations
from rapidfuzz.distance import Levenshtein

HAND_IN = "Please give me feedback on my draft."
TYPO_LETTERS = 3


def digest(*wording):
    return hashlib.sha256(json.dumps([re.sub(r"\r\n?", "\n", text).strip() for text in wording]).encode()).hexdigest()


def correct_versions(apps, _):
    """A version that Get feedback never asked for came from the chat. Each text keeps the score that Progress shows."""
    turns, versions = (apps.get_model("tutor", name).objects for name in ("Turn", "DraftVersion"))
    for conversation in list(versions.order_by().values_list("conversation", flat=True).distinct()):
        asked = turns.filter(conversation=conversation, message=HAND_IN, status="done").exclude(stage="support")
        handed_in = {digest(*wording) for wording in asked.values_list("draft", "task", "rubric")}
        scored_by = {}
        for version in versions.filter(conversation=conversation).order_by("number"):
            wording = digest(version.text, version.task, version.rubric)
            if wording not in handed_in:
                versions.filter(id=version.id).update(handed_in=False)
            if version.score is not None:
                scored_by[wording] = version.turn_id
        for wording, turn in scored_by.items():
            turns.filter(id=turn, outcome__assessment__has_key="score").update(assessed=wording)


def find_given_tasks(apps, _):
    """A task's earlier wording was not stored. A pupil's counts as the teacher's only where there is a sign of that."""
    for task in apps.get_model("tutor", "ClassTask").objects.all():
        firsts = {work: first_wording(work.conversation) for work in task.work.select_related("conversation")}
        pupils = Counter(firsts.values())
        for work, (text, rubric) in firsts.items():
            never_saved, shared = work.conversation.draft_revision == 0, pupils[text, rubric] > 1
            mended = rubric == task.rubric and Levenshtein.distance(text, task.text) <= TYPO_LETTERS
            given = (text, rubric) if never_saved or shared or mended else (task.text, task.rubric)
            task.work.filter(id=work.id).update(given_text=given[0], given_rubric=given[1])


def first_wording(conversation):
    first = conversation.turns.order_by("created_at").first() or conversation
    return first.task, first.rubric


class Migration(migrations.Migration):
    dependencies = [("tutor", "0012_drafts")]

    operations = [
        migrations.RunPython(correct_versions, migrations.RunPython.noop),
        migrations.RunPython(find_given_tasks, migrations.RunPython.noop),
    ]
