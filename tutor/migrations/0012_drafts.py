from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('tutor', '0011_language_checks'),
    ]

    operations = [
        migrations.AddField(
            model_name='classwork',
            name='given_rubric',
            field=models.CharField(blank=True, db_default='', default='', max_length=40),
        ),
        migrations.AddField(
            model_name='classwork',
            name='given_text',
            field=models.TextField(blank=True, db_default='', default=''),
        ),
        migrations.AddField(
            model_name='conversation',
            name='draft_saved_by',
            field=models.CharField(blank=True, db_default='', default='', max_length=100),
        ),
        migrations.AddField(
            model_name='draftversion',
            name='handed_in',
            field=models.BooleanField(db_default=True, default=True),
        ),
        migrations.AddField(
            model_name='exam',
            name='late_at',
            field=models.DateTimeField(blank=True, null=True),
        ),
        migrations.AddField(
            model_name='exam',
            name='late_draft',
            field=models.TextField(blank=True, db_default='', default=''),
        ),
        migrations.AddField(
            model_name='turn',
            name='assessed',
            field=models.CharField(blank=True, db_default='', default='', max_length=64, db_index=True),
        ),
    ]
