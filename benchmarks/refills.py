"""Works out who is due among 100,000 customers, as the standing campaign does each day."""

import json
import os
import random
import sys
import tempfile
import time
from argparse import ArgumentParser
from collections.abc import Iterator
from datetime import date, timedelta
from itertools import groupby
from operator import itemgetter

import django
from django.utils import timezone

MOST_SECONDS = 10
MEDICINES, MONTHS = 5_000, 12


def sales(customers: int, today: date) -> Iterator[tuple[int, int, str, int]]:
    """A year's bills: one to four medicines each, bought together about every 30 days."""
    dice = random.Random(1)
    days = [str(today - timedelta(ago)) for ago in range(500)]
    baskets = [
        (dice.sample(range(1, MEDICINES + 1), dice.randint(1, 4)), dice.randrange(36))
        for _ in range(customers)
    ]
    for month in reversed(range(MONTHS)):  # month by month, as a shop imports them
        for customer, (medicines, offset) in enumerate(baskets, 1):
            day = days[offset + 30 * month + dice.randrange(4)]
            yield from ((customer, medicine, day, 2) for medicine in medicines)


def fill(customers: int) -> None:
    from django.db import connection, transaction

    from benchmarks.admin_data import insert
    from pharmacy.models import Customer, Medicine, Order, OrderLine, Sale

    now, adapt = timezone.now(), connection.ops.adapt_datetimefield_value
    people, stocked = range(1, customers + 1), range(1, MEDICINES + 1)
    with transaction.atomic():
        insert(Customer(name="A", consent=True), "id phone", ((n, f"+919{n:09}") for n in people))
        named = (
            (n, f"M{n}", f"Brand{n} 40", f"Salt{'abcdefghij'[n % 10] * (n % 97)}") for n in stocked
        )
        insert(Medicine(pack=15), "id code name generic", named)
        rows = ((n, *sale) for n, sale in enumerate(sales(customers, timezone.localdate()), 1))
        insert(Sale(), "id customer_id medicine_id date packs", rows)
        orders = ((n, n, adapt(now - timedelta(n % 200))) for n in people)
        insert(Order(status="delivered"), "id customer_id created_at", orders)
        line = OrderLine(quantity=2, unit="pack", state="sure")
        insert(line, "id order_id medicine_id", ((n, n, n % MEDICINES + 1) for n in people))


def order_every_bill(customers: int) -> None:
    """Each bill was for an order taken by phone, released and delivered on its day."""
    from django.db import transaction

    from benchmarks.admin_data import insert
    from pharmacy.models import Order, OrderLine

    def orders() -> Iterator[tuple[int, int, str, list[int]]]:
        bills = groupby(sales(customers, timezone.localdate()), itemgetter(0, 2))
        for pk, ((customer, day), rows) in enumerate(bills, customers + 1):
            yield pk, customer, f"{day} 06:{pk % 60:02}:00.{pk % 10**6:06}", [r[1] for r in rows]

    with transaction.atomic():
        rows = ((pk, customer, at, at[:10], at[:10]) for pk, customer, at, _ in orders())
        columns = "id customer_id created_at released_on handed_over_on"
        insert(Order(status="delivered"), columns, rows)
        lines = ((None, pk, each) for pk, _, _, medicines in orders() for each in medicines)
        insert(OrderLine(quantity=2, unit="pack", state="sure"), "id order_id medicine_id", lines)


def measure(customers: int, ordering: bool) -> dict[str, object]:
    from django.core.management import call_command

    from calls.standing import who_to_ring
    from pharmacy.models import Sale
    from pharmacy.refills import DUE_WITHIN_DAYS

    call_command("migrate", verbosity=0)
    fill(customers)
    if ordering:
        order_every_bill(customers)
    began, cpu = time.perf_counter(), time.process_time()
    due = who_to_ring(timezone.now(), DUE_WITHIN_DAYS)
    seconds, cpu = time.perf_counter() - began, time.process_time() - cpu
    return {
        "customers": customers,
        "sales": Sale.objects.count(),
        "due": len(due),
        "seconds": round(seconds, 2),
        "cpu_seconds": round(cpu, 2),
        "passed": bool(due) and seconds <= MOST_SECONDS,
    }


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--customers", type=int, default=100_000)
    parser.add_argument("--ordering", action="store_true", help="every bill has its order too")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as home:
        os.environ.pop("DATABASE_URL", None)
        os.environ.update(PHARMABOT_HOME=home, DJANGO_SETTINGS_MODULE="pharmacy.project.settings")
        django.setup()
        result = measure(options.customers, options.ordering)
    print(json.dumps(result))
    sys.exit(not result["passed"])


if __name__ == "__main__":
    main()
