from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('tutor', '0026_any_condition'),
    ]

    operations = [
        migrations.AlterField(
            model_name='note',
            name='kind',
            field=models.CharField(max_length=20),
        ),
    ]
