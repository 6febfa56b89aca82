"""The standing campaign: once a day, ring whoever is about to run out, once for all they take."""

import logging
from collections.abc import Sequence
from datetime import date, datetime, timedelta

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Exists, Max, OuterRef, Q
from django.utils import timezone

from calls.costs.budget import cap_reached
from calls.dialling.campaigns import start_campaign
from calls.dialling.queue import lock_queue, withdraw
from calls.dialling.rules import just_bought, next_calling_time, refusal, start_of_day
from calls.dialling.staleness import waiting_refill_dials, withdraw_stale_calls
from calls.memory.brief import preferred_hours
from calls.models import Call, Campaign, Dial, RefillDial, StandingCampaign
from pharmacy.history import settled_lines
from pharmacy.models import Customer, Order, Shop
from pharmacy.refills import Due, due_refills

logger = logging.getLogger(__name__)

LEFT_IN_PEACE = timedelta(days=14)  # after a refill call, or after "I need nothing"
TOO_LATE_DAYS = 30  # by then it is a matter for a person, from the late list
NEXT_MONTH = timedelta(days=28)


def is_wanted(now: datetime) -> bool:
    """Whether today's round is still to be queued, and calls may be made."""
    waiting = StandingCampaign.objects.filter(on=True).exclude(ran_on=timezone.localdate(now))
    return waiting.exists() and next_calling_time(Shop.load(), now) <= now and not cap_reached(now)


def run_standing_campaign() -> None:
    now = timezone.now()
    if not is_wanted(now):
        return
    today = timezone.localdate(now)
    withdraw_stale_calls(now=now)
    # Worked out before any lock is taken, as it takes seconds in a large shop.
    chosen = who_to_ring(now, StandingCampaign.load().days_ahead)[: Shop.load().calls_a_day]
    with transaction.atomic():
        lock_queue()
        ours = StandingCampaign.objects.filter(on=True).exclude(ran_on=today).update(ran_on=today)
        if ours and chosen:
            _queue(chosen, now)


def who_to_ring(now: datetime, days_ahead: int) -> list[Due]:
    """Most urgent first, each with only the medicines that the agent may ring about."""
    today = timezone.localdate(now)
    declined = Call.objects.filter(
        Q(customer__is_sample=True) | ~Q(carrier="simulated"),
        outcome=Call.Outcome.NOTHING_NEEDED,
    )
    rung = RefillDial.objects.filter(dial__status=Dial.Status.DIALLED)
    unreleased = Order.objects.filter(
        Exists(settled_lines().filter(order=OuterRef("pk"))),
        status=Order.Status.REVIEW,
        created_at__gt=now - NEXT_MONTH,
    )
    people = (
        Customer.objects.named()
        .with_do_not_call()
        .filter(~just_bought("pk", now), consent=True)
        .exclude(pk__in=declined.filter(started_at__gt=now - LEFT_IN_PEACE).values("customer"))
        .exclude(pk__in=unreleased.values("customer"))  # they would only order it twice
        .exclude(pk__in=Dial.objects.waiting().values("customer"))
        .exclude(pk__in=rung.filter(dial__due_at__gt=now - LEFT_IN_PEACE).values("dial__customer"))
        .only("consent", "wrong_number", "is_sample")
    )
    may_ring = {customer.pk for customer in people.iterator(5000) if not refusal(customer)}
    rung_about = dict(rung.values_list("dial__customer").annotate(Max("runs_out")))
    too_late = today - timedelta(TOO_LATE_DAYS)
    after = {pk: max(day, too_late) for pk, day in rung_about.items()}
    month_ago = now - NEXT_MONTH
    put_off = declined.filter(started_at__range=(month_ago - LEFT_IN_PEACE, month_ago)).exclude(
        customer__in=rung.filter(dial__due_at__gt=month_ago).values("dial__customer")
    )
    after |= dict.fromkeys(put_off.values_list("customer", flat=True), too_late - LEFT_IN_PEACE)
    ringable = (
        _for_the_agent(due, after.get(due.customer_id, too_late))
        for due in due_refills(today=today, within=days_ahead)
        if due.customer_id in may_ring
    )
    return sorted((due for due in ringable if due), key=lambda due: due.runs_out)


def _for_the_agent(due: Due, after: date) -> Due | None:
    medicines = [
        each
        for each in due.medicines
        if each.quantity and not each.needs_person and each.runs_out and each.runs_out > after
    ]
    first = medicines[0].runs_out if medicines else None
    return due._replace(runs_out=first, medicines=medicines) if first else None


def _queue(chosen: Sequence[Due], now: datetime) -> None:
    customers = Customer.objects.filter(pk__in=[due.customer_id for due in chosen])
    name = f"Refills due, {timezone.localdate(now):%d %B %Y}"
    try:
        campaign, _ = start_campaign(customers=customers, name=name, starts_at=now)
    except ValidationError as refused:
        logger.warning("No refill calls were queued today: %s", " ".join(refused.messages))
        return
    explain(campaign=campaign, dues=chosen)
    shop = Shop.load()
    for customer_id, hour in preferred_hours(due.customer_id for due in chosen).items():
        at = start_of_day(now) + timedelta(days=hour < timezone.localtime(now).hour, hours=hour)
        dial = campaign.dials.filter(customer=customer_id)
        dial.update(due_at=next_calling_time(shop, max(at, now)), note="At the hour they prefer")


def explain(*, campaign: Campaign, dues: Sequence[Due]) -> None:
    """Put on each due customer's call why it is made. The reason names no medicine."""
    by_customer = {due.customer_id: due for due in dues}
    dials = [dial for dial in campaign.dials.all() if dial.customer_id in by_customer]
    marks = []
    for dial in dials:
        due = by_customer[dial.customer_id]
        count = len(due.medicines)
        what = "1 usual medicine" if count == 1 else f"{count} usual medicines"
        dial.reason = f"Refill of {what}, due {due.runs_out.day} {due.runs_out:%B}"
        marks.append(RefillDial(dial=dial, runs_out=due.medicines[-1].runs_out or due.runs_out))
    Dial.objects.bulk_update(dials, ["reason"], batch_size=500)
    RefillDial.objects.bulk_create(marks, batch_size=500)


@transaction.atomic
def save_standing_campaign(*, settings: StandingCampaign) -> None:
    lock_queue()
    settings.ran_on = settings.ran_on if settings.on else None
    settings.save()
    if not settings.on:
        withdraw(waiting_refill_dials(), "Refill calls were turned off")
