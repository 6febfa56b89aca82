"""Calls that were right when they were queued, and are not any more."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import Exists, F, OuterRef, QuerySet
from django.db.models.functions import TruncDate
from django.utils import timezone

from calls.dialling.queue import hand_to_staff, lock_queue, withdraw
from calls.dialling.rules import bought_since, just_bought
from calls.models import Campaign, Dial, Dialler, RefillDial, StandingCampaign
from pharmacy.models import Callback

STALE_AFTER = timedelta(days=4)  # enough for three tries around a closed day


def waiting_refill_dials() -> QuerySet[Dial]:
    """First tries and retries, but not a call that staff have since brought forward."""
    return Dial.objects.waiting().filter(_of_a_refill_round(), urgent=False, callback=None)


def _of_a_refill_round() -> Exists:
    return Exists(
        RefillDial.objects.filter(
            dial__customer=OuterRef("customer"), dial__campaign=OuterRef("campaign")
        )
    )


def withdraw_stale_calls(*, now: datetime) -> None:
    """Before any dial, since the first would hide that the queue had stood still."""
    cutoff = now - STALE_AFTER
    if StandingCampaign.objects.filter(on=True).exists():
        # Paused or not: the next round chooses afresh whoever is still due.
        old = Campaign.objects.filter(starts_at__lt=cutoff)
        _give_up(waiting_refill_dials().filter(campaign__in=old), now)
    # A call that a rule puts off gets a new time, so it is never overdue.
    overdue = Dial.objects.due(cutoff)
    if Dialler.objects.filter(last_dial_at__gt=cutoff).exists():
        overdue = overdue.filter(callback__isnull=False)  # the rest are waiting their turn
    _give_up(overdue, now)


def _give_up(stale: QuerySet[Dial], now: datetime) -> None:
    if not stale.exists():  # an update would wait for the database's lock every time
        return
    with transaction.atomic():
        lock_queue()
        promised = stale.filter(callback__status=Callback.Status.PENDING)
        for dial in promised.select_related("callback"):
            day = timezone.localdate(dial.due_at)
            reason = f"The agent could not ring back. The call was due on {day.day} {day:%B}."
            hand_to_staff(dial=dial, reason=reason, now=now)
        theirs = stale.filter(
            customer=OuterRef("dial__customer"), campaign=OuterRef("dial__campaign")
        )
        unreached = list(RefillDial.objects.filter(Exists(theirs)).values_list("pk", flat=True))
        withdraw(stale, "It waited too long")
        RefillDial.objects.filter(pk__in=unreached).delete()


def served_meanwhile(dials: Sequence[Dial], now: datetime) -> set[int]:
    """The ids of the campaign calls whose customer has just bought or ordered."""
    ids = [dial.pk for dial in dials if dial.campaign_id and not dial.urgent]
    served = Dial.objects.filter(just_bought("customer", now), pk__in=ids).alias(
        began=F("campaign__starts_at"), first_day=TruncDate("campaign__starts_at")
    )
    # Staff may have chosen to ring someone who was served before their campaign began.
    unforeseen = bought_since("customer", moment=OuterRef("began"), day=OuterRef("first_day"))
    return set(served.filter(unforeseen | _of_a_refill_round()).values_list("pk", flat=True))
