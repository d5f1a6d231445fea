"""A class's work, as release 912ae37 stored it.

Ana chose Get feedback twice on one text, and was told 3 and then 5. Ben only asked in the chat. Cem
edited his task. Then the teacher reworded both tasks.
"""

import io
from pathlib import Path

from django.core.management import call_command
from django.urls import reverse

from tests.support.class_kit import signed_in, text_of
from tests.support.revision_kit import Writer, set_answers
from tutor.models import ClassTask, Conversation, DraftVersion, Exam


def test_stored_work_comes_through_whole_and_its_results_are_corrected(transactional_db, fake):
    call_command(
        "restore",
        Path(__file__).parents[2] / "data" / "backup-with-versions.zip",
        stdout=io.StringIO(),
    )
    zoos, cars = ClassTask.objects.order_by("id")
    ana, ben = (
        Conversation.objects.get(class_work__task=zoos, owner__username=name)
        for name in ("ana", "ben")
    )

    def read(page, id):
        address = reverse(f"classes:{page}", args=[zoos.school_class_id, id])
        return text_of(signed_in(zoos.school_class.teacher).get(address))

    def row(task, name):
        return read("task", task.id).split(f">{name}<")[1].split("</tr>")[0]

    assert all(version.text and version.notes.exists() for version in DraftVersion.objects.all())
    assert (DraftVersion.objects.count(), Exam.objects.get().final_draft) == (4, "My exam answer.")
    assert "Handed in" in row(zoos, "Ana") and "Not scored" in row(zoos, "Ben")
    assert "From the chat" in read("work", ben.id)
    assert [
        "changed task" in row(*each) for each in ((zoos, "Ana"), (cars, "Ana"), (zoos, "Cem"))
    ] == [0, 0, 1]

    set_answers(fake, score=1)
    for conversation in (ana, ben):
        writer = Writer(conversation.owner, conversation)
        text = conversation.versions.get().text
        assert [writer.get_feedback(text).outcome["assessment"]["score"]] == writer.versions(
            "score"
        )
    assert (ana.versions.get().score, ana.versions.get().estimate) == (3, 4)
    assert "of 5" in row(zoos, "Ben") and "Provisional" not in row(zoos, "Ben")
