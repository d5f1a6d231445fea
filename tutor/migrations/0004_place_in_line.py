from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('tutor', '0003_shown_wait_and_closing'),
    ]

    operations = [
        migrations.AddField(
            model_name='turn',
            name='place',
            field=models.PositiveIntegerField(db_default=0, default=0),
        ),
        migrations.AddField(
            model_name='turn',
            name='queue_ms',
            field=models.PositiveIntegerField(db_default=0, default=0),
        ),
    ]
