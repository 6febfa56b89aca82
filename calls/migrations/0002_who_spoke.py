from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("calls", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="turn",
            name="caller",
            field=models.CharField(
                choices=[
                    ("unknown", "Unknown"),
                    ("customer", "Customer"),
                    ("proxy", "Someone who answers for them"),
                    ("stranger", "Stranger"),
                ],
                default="unknown",
                max_length=10,
            ),
        ),
        migrations.AddField(
            model_name="unreadcall",
            name="read_by_rules",
            field=models.BooleanField(default=False),
        ),
    ]
