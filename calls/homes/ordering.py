"""The grouped order's form and its display, which the home's pages and the admin share."""

from collections import defaultdict
from typing import Any

from django.core.exceptions import ValidationError
from django.db.models import QuerySet
from django.http import QueryDict

from calls.homes.services import Choice, ungrouped_orders
from calls.reordering import offer_for
from pharmacy.models import CareHome, GroupOrder, Order, Resident
from pharmacy.models.orders import amount_in_words
from pharmacy.release_checks import with_wanted_lines

GROUPS_SHOWN = 10
STAGES = {
    Order.Status.REVIEW: "With the pharmacist",
    Order.Status.RELEASED: "Being packed",
    Order.Status.PICKED: "Ready",
    Order.Status.DELIVERED: "Delivered",
    Order.Status.COLLECTED: "Collected",
    Order.Status.CANCELLED: "Cancelled",
}


def ids_in(values: list[str]) -> set[int]:
    return {int(value) for value in values if value.isdecimal() and len(value) < 19}


def ticked_residents(home: CareHome, form: QueryDict) -> list[Resident]:
    ticked = ids_in(form.getlist("resident"))
    found = home.residents.filter(pk__in=ticked).select_related("customer")
    if len(found) != len(ticked):
        raise ValidationError(f"Someone who was ticked is not a resident of {home}.")
    return sorted(found, key=str)


def choices_in(home: CareHome, form: QueryDict) -> list[Choice]:
    return [
        Choice(each, form.get(f"seen_{each.pk}", ""), ids_in(form.getlist(f"medicine_{each.pk}")))
        for each in ticked_residents(home, form)
    ]


def order_form(home: CareHome, residents: list[Resident]) -> dict[str, Any]:
    return {
        "offers": [(each, offer_for(each.customer)) for each in residents],
        "joining": with_wanted_lines(ungrouped_orders(home)),
    }


def customers_on(form: dict[str, Any]) -> list[int]:
    """The ids of those whose medicines an `order_form` shows."""
    residents = [resident for resident, _ in form["offers"]]
    return [each.customer_id for each in (*residents, *form["joining"])]


def orders_in(group: GroupOrder) -> QuerySet[Order]:
    """Without anyone who has left the home since: theirs is no longer its business."""
    theirs = group.orders.filter(customer__residence__home=group.home_id)
    return with_wanted_lines(theirs).select_related("customer__residence").order_by("pk")


def latest_groups(home: CareHome) -> list[tuple[GroupOrder, Order.Status]]:
    """Each with the status of its order that is furthest behind."""
    found = []
    for group in home.group_orders.order_by("-pk")[:GROUPS_SHOWN]:
        statuses = set(orders_in(group).values_list("status", flat=True))
        if statuses:
            found.append((group, next(status for status in STAGES if status in statuses)))
    return found


def totals(orders: list[Order]) -> list[tuple[str, str]]:
    """Without what is still to follow, since the home signs for these."""
    sums: dict[tuple[str, str], float] = defaultdict(float)
    for line in (line for order in orders for line in order.wanted):
        if not line.to_follow:
            sums[str(line.medicine), line.unit] += line.quantity or 0
    return [
        (name, amount_in_words(quantity, unit)) for (name, unit), quantity in sorted(sums.items())
    ]
