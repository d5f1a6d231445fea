"""Gives each stored `support` turn its disclosure, so that its alert stays as it was: seen, or still waiting."""

from django.db import migrations


def disclose(apps, _):
    turns, disclosures, alerts = (apps.get_model("tutor", name).objects for name in ("Turn", "Disclosure", "ClassAlert"))
    told = turns.filter(stage="support", status="done").order_by("created_at")
    columns = ("id", "conversation", "conversation__owner", "created_at", "ended_at")
    for turn, conversation, owner, sent_at, ended_at in list(told.values_list(*columns)):
        when = dict.fromkeys(["created_at", "answered_at"], ended_at or sent_at)
        disclosure = disclosures.create(learner_id=owner, conversation_id=conversation, **when)
        alerts.filter(turn=turn).update(disclosure=disclosure)


def forget(apps, _):
    apps.get_model("tutor", "Disclosure").objects.all().delete()


class Migration(migrations.Migration):
    dependencies = [("tutor", "0015_disclosures")]
    operations = [migrations.RunPython(disclose, forget)]
