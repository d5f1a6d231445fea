"""Before there was Hand in, class work counted as handed in once it had a version. It still does, with its latest one."""

from django.db import migrations


def submit_latest_versions(apps, _):
    work, versions, submissions = (apps.get_model("tutor", name).objects for name in ("ClassWork", "DraftVersion", "Submission"))
    for work_id, conversation in list(work.filter(submissions=None).values_list("id", "conversation")):
        if latest := versions.filter(conversation=conversation).order_by("number").last():
            submissions.create(work_id=work_id, number=1, text=latest.text, created_at=latest.created_at)


class Migration(migrations.Migration):
    dependencies = [("tutor", "0021_assignments")]

    operations = [migrations.RunPython(submit_latest_versions, migrations.RunPython.noop)]
