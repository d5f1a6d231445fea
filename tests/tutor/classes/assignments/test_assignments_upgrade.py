"""A class as release 912ae37 stored it: see test_versions_upgrade.py. It counted any version as
handed in, also Ben's, which came from the chat.
"""

import io
from pathlib import Path

from django.core.management import call_command

from tutor.classes.assignments.status import Status, statuses
from tutor.models import ClassTask, ClassWork, Membership, Submission

BACKUP = Path(__file__).parents[3] / "data" / "backup-with-versions.zip"


def test_work_that_counted_as_handed_in_still_does(transactional_db):
    call_command("restore", BACKUP, stdout=io.StringIO())
    by_pair = statuses(ClassTask.objects.all(), Membership.objects.all())
    handed_in = {pair for pair, each in by_pair.items() if each.status == Status.HANDED_IN}
    counted = ClassWork.objects.filter(conversation__versions__isnull=False)
    assert handed_in == set(counted.values_list("membership", "task")) and len(handed_in) == 4
    for submission in Submission.objects.all():
        version = submission.work.conversation.versions.last()
        assert (submission.text, submission.created_at) == (version.text, version.created_at)
    assert len({submission.receipt for submission in Submission.objects.all()}) == 4
    rules = ClassTask.objects.values_list("is_draft", "due_at", "help", "show_scores")
    assert set(rules) == {(False, None, "all", True)}
