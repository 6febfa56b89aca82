"""Ordering the usual list with no conversation: from a customer's link, or by a care home."""

import hashlib
from collections.abc import Collection
from dataclasses import dataclass, field
from datetime import timedelta

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from calls.dialling.queue import cancel_dials, lock_queue
from calls.models import Memory
from pharmacy.models import Callback, Customer, Order, OrderLine, Shop
from pharmacy.models.orders import not_rehearsed
from pharmacy.refills import ROUND_DAYS, Usual, next_refill
from pharmacy.release_checks import with_wanted_lines
from pharmacy.supplied import ON_THE_WAY, supplied_to

JUST_SUPPLIED = timedelta(days=7)
PAUSE_IN_A_CHAT = timedelta(minutes=5)


class ListChangedError(ValidationError):
    """What would be ordered is no longer what was shown, so nothing was done."""


@dataclass(frozen=True)
class Offer:
    """The next refill, sorted by what a press of the button does with each medicine."""

    customer: Customer
    to_order: list[Usual] = field(default_factory=list)
    for_staff: list[Usual] = field(default_factory=list)  # somebody will ring about these
    with_staff: list[Usual] = field(default_factory=list)
    on_order: list[Usual] = field(default_factory=list)
    just_supplied: list[Usual] = field(default_factory=list)

    @property
    def wanted(self) -> list[Usual]:
        return self.to_order + self.for_staff

    @property
    def fingerprint(self) -> str:
        shown = [
            [(each.medicine.pk, each.amount, each.last_bought) for each in part]
            for part in (self.to_order, self.for_staff)
        ]
        return hashlib.sha256(repr((self.customer.pk, shown)).encode()).hexdigest()[:16]


def orders_on_the_way() -> QuerySet[Order]:
    """Not one that staff forgot to close, which would hide the next refill for good.

    Rehearsals count only for sample customers.
    """
    real = Order.objects.filter(not_rehearsed())
    return real.filter(status__in=Order.OPEN, created_at__gt=timezone.now() - ON_THE_WAY)


def open_lines() -> QuerySet[OrderLine]:
    """With those that staff have yet to check, since they too may be supplied."""
    lines = OrderLine.objects.filter(order__in=orders_on_the_way())
    return lines.exclude(state=OrderLine.State.REJECTED)


def open_orders(customer: Customer) -> list[Order]:
    """Newest first, each with its `wanted` lines."""
    orders = orders_on_the_way().filter(customer=customer).order_by("-pk")
    return [order for order in with_wanted_lines(orders) if order.wanted]


def medicines_on_order(customer: Customer) -> set[int]:
    """Their run-out dates count on an order that has not arrived, so they would mislead."""
    return _medicines(open_lines().filter(order__customer=customer))


def _medicines(rows: QuerySet[OrderLine] | QuerySet[Callback] | QuerySet[Memory]) -> set[int]:
    return set(rows.values_list("medicine", flat=True))


def is_talking(customer: Customer) -> bool:
    """A chat stays open for hours, so it counts only just after a message."""
    spoken_lately = Q(typed=None) | Q(turns__created_at__gte=timezone.now() - PAUSE_IN_A_CHAT)
    return customer.calls.filter(
        spoken_lately, finalised=False, connected_at__isnull=False
    ).exists()


def offer_for(customer: Customer) -> Offer:
    ordered = medicines_on_order(customer)
    asked = _medicines(
        customer.callbacks.filter(kind=Callback.Kind.STAFF, status=Callback.Status.PENDING)
    )
    queried = _medicines(customer.memories.filter(kind=Memory.Kind.CHANGE))
    had = {each.medicine for each in supplied_to(customer, days=JUST_SUPPLIED.days)}
    offer, today = Offer(customer), timezone.localdate()
    for each in next_refill(customer):
        pk = each.medicine.pk
        if pk in ordered:
            offer.on_order.append(each)
        elif each.medicine in had and not each.is_due(today, within=2):
            offer.just_supplied.append(each)
        elif (ordered or had) and each.runs_out and not each.is_due(today, within=ROUND_DAYS):
            continue  # it belongs to the next round, which only looks near as this one is done
        elif each.needs_person or not each.quantity or pk in queried:
            (offer.with_staff if pk in asked else offer.for_staff).append(each)
        else:
            offer.to_order.append(each)
    return offer


@transaction.atomic
def reorder(
    *, customer: Customer, seen: str, source: str, only: Collection[int] | None = None
) -> Order | None:
    """`seen` is the fingerprint of the offer that was shown, and `only` holds medicines' ids."""
    lock_queue()  # so that of two presses, the second finds the first one's order
    if is_talking(customer):
        raise ValidationError(f"{customer} is talking to the agent. Try again in a few minutes.")
    offer = offer_for(customer)
    if seen != offer.fingerprint:
        raise ListChangedError(f"The list of {customer} has changed. Look at it again.")
    to_order, for_staff = (
        [each for each in part if only is None or each.medicine.pk in only]
        for part in (offer.to_order, offer.for_staff)
    )
    for each in for_staff:
        reason = f"Wants {each.medicine}, which needs a person. {source}"
        customer.callbacks.create(medicine=each.medicine, reason=reason, due_at=timezone.now())
    return _place(customer, to_order, source) if to_order else None


def _place(customer: Customer, medicines: list[Usual], source: str) -> Order:
    order = Order.objects.create(customer=customer, notes=source)
    trusted_since = timezone.now() - timedelta(hours=Shop.load().stock_trusted_hours)
    for each in medicines:
        counted = each.medicine.counted_at
        none_left = each.medicine.pieces_in_stock == 0
        order.lines.create(
            medicine=each.medicine,
            quantity=each.quantity,
            unit=each.unit,
            confirmed=True,
            out_of_stock=bool(none_left and counted and counted >= trusted_since),
            state=OrderLine.State.SURE,
        )
    Customer.objects.filter(pk=customer.pk).update(status=Customer.Status.ORDER_PLACED)
    cancel_dials(dials=customer.dials.filter(callback=None), note="They have ordered since")
    return order
