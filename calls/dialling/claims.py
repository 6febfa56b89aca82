"""Taking due calls off the queue. Every rule is checked here, at the moment of the dial."""

from collections import Counter
from collections.abc import Callable
from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

from calls.costs.budget import cap_reached
from calls.dialling.campaigns import pause_campaign
from calls.dialling.queue import hand_to_staff, lock_queue
from calls.dialling.rules import next_calling_time, refusal, set_up_problems, start_of_day
from calls.dialling.staleness import served_meanwhile
from calls.models import Call, Campaign, Dial, Dialler
from calls.vendors import active_carrier
from pharmacy.models import BlockedNumber, Callback, Shop

MOST_AT_ONCE = 10  # each takes a thread while it is placed, and a crash strands them all
ON_THE_LINE = (Call.Status.RINGING, Call.Status.ANSWERED)
LOOK_AHEAD = 20
WHILE_LINE_IS_BUSY = timedelta(minutes=1)


class _Usage:
    """How much some numbers have been rung, counting the dials being claimed."""

    def __init__(self, phones: set[str], now: datetime) -> None:
        today = start_of_day(now)
        calls = Call.objects.filter(phone__in=phones, channel=Call.Channel.PHONE)
        recent = calls.filter(started_at__gte=today - timedelta(days=6)).values_list(
            "phone", "started_at", "inbound", "finalised", "status"
        )
        # Until a call is finalised, what it settled may still cancel the next one.
        # After that, its caller may still be talking to the counter.
        self.live = {phone for phone, *_, done, at in recent if not done or at in ON_THE_LINE}
        rung = [(phone, at) for phone, at, inbound, *_ in recent if not inbound]
        self.week = Counter(phone for phone, _ in rung)
        self.day = Counter(phone for phone, at in rung if at >= today)

    def add(self, phone: str) -> None:
        self.live.add(phone)
        self.week[phone] += 1
        self.day[phone] += 1


@transaction.atomic
def claim_dials(*, clock: Callable[[], datetime] = timezone.now) -> list[Call]:
    """Mark as dialled the calls that may be placed now. The caller must place each, once."""
    dialler, shop = lock_queue(), Shop.load()
    now = clock()  # not before: the wait for the lock may have run past calling hours
    if dialler.stopped or set_up_problems(shop):
        return []
    _put_off_outside_hours(shop, now)
    room = _room(dialler, shop, now)
    if room <= 0:
        return []
    if cap_reached(now):
        for campaign in Campaign.objects.filter(status=Campaign.Status.RUNNING):
            pause_campaign(campaign=campaign)
    waiting = _skip_the_served(_next_due(now, room + LOOK_AHEAD), now)
    usage = _Usage({dial.customer.phone for dial in waiting}, now)
    chosen: list[Dial] = []
    for dial in waiting:
        if len(chosen) < room and _passes(dial, shop, usage, now):
            chosen.append(dial)
            usage.add(dial.customer.phone)
    return _claim(chosen, now) if chosen else []


def _put_off_outside_hours(shop: Shop, now: datetime) -> None:
    opening = next_calling_time(shop, now)
    if opening > now:
        # Sample customers are not people, so the demo runs at any hour.
        people = Dial.objects.due(now).filter(customer__is_sample=False)
        people.update(due_at=opening, note="Outside calling hours")


def _room(dialler: Dialler, shop: Shop, now: datetime) -> int:
    if dialler.last_dial_at and now < dialler.last_dial_at + timedelta(seconds=shop.dial_gap):
        return 0
    calls = Call.objects.filter(channel=Call.Channel.PHONE)
    today = start_of_day(now)
    left_today = shop.calls_a_day - calls.filter(inbound=False, started_at__gte=today).count()
    if left_today <= 0:
        tomorrow = next_calling_time(shop, today + timedelta(days=1))
        Dial.objects.due(now).update(due_at=tomorrow, note="The shop's daily limit was reached")
    free_lines = shop.calls_at_once - calls.live().count()
    return min(left_today, free_lines, 1 if shop.dial_gap else MOST_AT_ONCE)


def _next_due(now: datetime, count: int) -> list[Dial]:
    due: QuerySet[Dial] = (
        Dial.objects.filter(status=Dial.Status.QUEUED, due_at__lte=now)
        .select_related("customer", "callback")
        .defer("customer__address", "customer__notes", "callback__reason")
        .annotate(blocked=Exists(BlockedNumber.objects.filter(phone=OuterRef("customer__phone"))))
        .order_by("due_at", "pk")
    )
    dials = [dial for urgent in (True, False) for dial in due.filter(urgent__in=[urgent])[:count]]
    for dial in dials:
        dial.customer.do_not_call = dial.blocked  # type: ignore[attr-defined]
    return dials


def _skip_the_served(dials: list[Dial], now: datetime) -> list[Dial]:
    if served := served_meanwhile(dials, now):
        skipped = Dial.objects.filter(pk__in=served)
        skipped.update(status=Dial.Status.SKIPPED, note="They have just bought")
    return [dial for dial in dials if dial.pk not in served]


def _passes(dial: Dial, shop: Shop, usage: _Usage, now: datetime) -> bool:
    """Whether to dial it now; if not, it is skipped or put off, with a note."""
    phone = dial.customer.phone
    tomorrow = next_calling_time(shop, start_of_day(now) + timedelta(days=1))
    over_limit = (
        usage.day[phone] >= shop.calls_a_number_a_day
        or usage.week[phone] >= shop.calls_a_number_a_week
    )
    if dial.callback and dial.callback.status != Callback.Status.PENDING:
        dial.status, dial.note = Dial.Status.CANCELLED, "The callback is closed"
    elif why := refusal(dial.customer):
        _skip(dial, why, now)
    elif phone in usage.live:
        dial.due_at, dial.note = now + WHILE_LINE_IS_BUSY, "This number is on another call"
    elif over_limit and dial.callback:
        _skip(dial, "This number has had its limit of calls", now)
    elif over_limit:
        dial.due_at, dial.note = tomorrow, "This number has had its limit of calls"
    else:
        return True
    dial.save(update_fields=["status", "due_at", "note"])
    return False


def _skip(dial: Dial, why: str, now: datetime) -> None:
    dial.status, dial.note = Dial.Status.SKIPPED, why
    if dial.callback:  # a promise was made, so somebody must see that it was not kept
        hand_to_staff(dial=dial, reason=f"The agent could not ring back. {why}.", now=now)


def _claim(dials: list[Dial], now: datetime) -> list[Call]:
    # Asked for `status = queued`, SQLite would walk the whole queue by that index.
    other_statuses = [status for status in Dial.Status if status != Dial.Status.QUEUED]
    queued = Dial.objects.filter(pk__in=[d.pk for d in dials]).exclude(status__in=other_statuses)
    if queued.update(status=Dial.Status.DIALLED, note="") != len(dials):
        transaction.set_rollback(True)  # one was withdrawn meanwhile; the next tick starts over
        return []
    Dialler.objects.update(last_dial_at=now)
    carrier = active_carrier().name
    return Call.objects.bulk_create(
        Call(
            customer=dial.customer,
            phone=dial.customer.phone,
            dial=dial,
            carrier=carrier,
            started_at=now,
        )
        for dial in dials
    )
