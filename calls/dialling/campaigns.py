"""Starting and steering campaigns."""

from dataclasses import dataclass
from datetime import datetime
from itertools import batched
from typing import Any

from django.core.exceptions import ValidationError
from django.db import connection, transaction
from django.db.models import Exists, OuterRef, QuerySet, Value
from django.db.models.functions import Greatest
from django.utils import timezone

from calls.dialling.queue import cancel_dials, lock_queue
from calls.dialling.rules import just_bought, refusal
from calls.models import Call, Campaign, Dial
from calls.models.queue import ATTEMPTS
from pharmacy.models import Customer

UNANSWERED = (Call.Outcome.BUSY, Call.Outcome.NO_ANSWER, Call.Outcome.MACHINE)
JUST_SERVED = "Bought or ordered in the last seven days"
LARGE_CAMPAIGN = 1000


@dataclass(frozen=True)
class Plan:
    ring: list[Customer]
    skipped: list[tuple[Customer, str]]


def plan_campaign(*, customers: QuerySet[Customer], skip_served: bool = False) -> Plan:
    """Who would be rung, and who would be skipped and why."""
    chosen = Customer.objects.filter(pk__in=customers.order_by().values("pk"))
    rows: QuerySet[Any] = (
        chosen.with_do_not_call()
        .annotate(
            waits=Exists(Dial.objects.waiting().filter(customer=OuterRef("pk"))),
            talks=Exists(Call.objects.filter(customer=OuterRef("pk"), finalised=False)),
        )
        .only("name", "phone", "consent", "wrong_number", "is_sample")
        .order_by("pk")
    )
    served = chosen.filter(just_bought("pk", timezone.now())).values_list("pk", flat=True)
    left_out = set(served) if skip_served else set()
    plan = Plan([], [])
    for customer in rows:
        if why := refusal(customer):
            plan.skipped.append((customer, why))
        elif customer.waits or customer.talks:
            plan.skipped.append((customer, "Already has a call waiting or under way"))
        elif customer.pk in left_out:
            plan.skipped.append((customer, JUST_SERVED))
        else:
            plan.ring.append(customer)
    return plan


@transaction.atomic
def start_campaign(
    *,
    customers: QuerySet[Customer],
    name: str = "",
    mode: str = "",
    starts_at: datetime | None = None,
    attempts: int = ATTEMPTS,
    skip_served: bool = False,
) -> tuple[Campaign, Plan]:
    """Queue a round of calls. Refused when it would ring nobody."""
    lock_queue()
    plan = plan_campaign(customers=customers, skip_served=skip_served)
    if not plan.ring:
        causes = "; ".join(sorted({why.lower() for _, why in plan.skipped})) or "none was chosen"
        raise ValidationError(f"No customer can be rung: {causes}.")
    starts_at = starts_at or timezone.now()
    name = name or f"Calls of {timezone.localtime(starts_at):%d %B %Y, %H:%M}"
    campaign = Campaign.objects.create(name=name, mode=mode, starts_at=starts_at, attempts=attempts)
    dials = (
        Dial(customer_id=customer.pk, campaign_id=campaign.pk, reason="Campaign", due_at=starts_at)
        for customer in plan.ring
    )
    for batch in batched(dials, 2000, strict=False):
        Dial.objects.bulk_create(batch)
    Customer.objects.filter(dials__campaign=campaign).update(status=Customer.Status.PENDING)
    if len(plan.ring) >= LARGE_CAMPAIGN:
        _recount_queue()
    return campaign, plan


def _recount_queue() -> None:
    """Until PostgreSQL learns how long the queue is, it sorts all of it for every claim."""
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute(f"ANALYZE {Dial._meta.db_table}")


def _move(campaign: Campaign, allowed: list[Campaign.Status], to: Campaign.Status) -> None:
    lock_queue()
    moved = Campaign.objects.filter(pk=campaign.pk, status__in=allowed).update(status=to)
    campaign.refresh_from_db()
    if not moved:
        raise ValidationError(f"“{campaign}” is {campaign.status}, so it cannot be set to {to}.")


@transaction.atomic
def pause_campaign(*, campaign: Campaign) -> None:
    _move(campaign, [Campaign.Status.RUNNING], Campaign.Status.PAUSED)
    campaign.dials.waiting().update(status=Dial.Status.PAUSED)


@transaction.atomic
def resume_campaign(*, campaign: Campaign) -> None:
    _move(campaign, [Campaign.Status.PAUSED], Campaign.Status.RUNNING)
    # Staff want these rung, so the pause must not count as waiting too long.
    due_at = Greatest("due_at", Value(timezone.now()))
    campaign.dials.waiting().update(status=Dial.Status.QUEUED, due_at=due_at)


@transaction.atomic
def cancel_campaign(*, campaign: Campaign) -> None:
    _move(campaign, [Campaign.Status.RUNNING, Campaign.Status.PAUSED], Campaign.Status.CANCELLED)
    cancel_dials(dials=campaign.dials.all(), note="The campaign was cancelled")


def unanswered_customers(campaign: Campaign) -> QuerySet[Customer]:
    """Those whom the campaign rang, and whom nothing has reached since it began."""
    calls = Call.objects.filter(customer=OuterRef("pk"), started_at__gte=campaign.starts_at)
    rung = Dial.objects.filter(campaign=campaign, call__outcome__in=UNANSWERED)
    return Customer.objects.filter(
        ~Exists(calls.exclude(outcome__in=UNANSWERED)), pk__in=rung.values("customer")
    )


def retry_unanswered(*, campaign: Campaign) -> tuple[Campaign, Plan]:
    return start_campaign(
        customers=unanswered_customers(campaign),
        name=f"{campaign.name[:80]}: unanswered",
        mode=campaign.mode,
        attempts=1,
    )


def finish_campaigns() -> None:
    """Close the campaigns that have nothing left to do, paused ones too."""
    waiting = Dial.objects.waiting().filter(campaign=OuterRef("pk"))
    open_calls = Call.objects.filter(finalised=False, dial__campaign=OuterRef("pk"))
    active = Campaign.objects.filter(status__in=[Campaign.Status.RUNNING, Campaign.Status.PAUSED])
    done = active.filter(~Exists(waiting), ~Exists(open_calls))
    if done.exists():
        done.update(status=Campaign.Status.FINISHED)
