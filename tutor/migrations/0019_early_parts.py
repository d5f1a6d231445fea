from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("tutor", "0018_withdrawn_notes"),
    ]

    operations = [
        migrations.AddField(
            model_name="draftversion",
            name="language_only",
            field=models.BooleanField(db_default=False, default=False),
        ),
        migrations.AddField(
            model_name="turn",
            name="early",
            field=models.JSONField(blank=True, db_default={}, default=dict),
        ),
    ]
