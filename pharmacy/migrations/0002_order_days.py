from typing import Any

import django.db.models.deletion
from django.db import migrations, models
from django.db.models.functions import TruncDate


def fill_from_history(apps: Any, _: Any) -> None:
    moves = apps.get_model("pharmacy", "HistoricalOrder").objects.filter(id=models.OuterRef("pk"))

    def first_day(*statuses: str) -> models.Subquery:
        marked = moves.filter(status__in=statuses).order_by("history_date")
        return models.Subquery(marked.values_list(TruncDate("history_date"))[:1])

    apps.get_model("pharmacy", "Order").objects.update(
        released_on=first_day("released"), handed_over_on=first_day("delivered", "collected")
    )


class Migration(migrations.Migration):
    dependencies = [
        ("pharmacy", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="order",
            name="handed_over_on",
            field=models.DateField(editable=False, null=True),
        ),
        migrations.AddField(
            model_name="order",
            name="released_on",
            field=models.DateField(editable=False, null=True),
        ),
        migrations.AlterField(
            model_name="sale",
            name="customer",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="sales",
                to="pharmacy.customer",
            ),
        ),
        migrations.AddIndex(
            model_name="sale",
            index=models.Index(fields=["customer", "date", "medicine", "packs"], name="bills"),
        ),
        migrations.RunPython(fill_from_history, migrations.RunPython.noop),
    ]
