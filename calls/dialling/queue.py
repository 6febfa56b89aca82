"""Putting calls into the dial queue and taking them out."""

from datetime import datetime

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from calls.dialling.rules import refusal
from calls.models import Call, Dial, Dialler
from pharmacy.models import BlockedNumber, Callback, Customer


def lock_queue() -> Dialler:
    """Inside a transaction: wait for, then hold off, everyone else who changes the queue.

    Take it before writing any call, callback or customer. Its holders lock those rows next, so
    the other order can deadlock on PostgreSQL.
    """
    return Dialler.objects.select_for_update().get_or_create(pk=1)[0]


@transaction.atomic
def queue_call(*, customer: Customer, reason: str = "Asked for by staff") -> Dial:
    """Ring this customer next. A call that already waits for them is brought forward."""
    lock_queue()
    customer = Customer.objects.with_do_not_call().get(pk=customer.pk)
    if why := refusal(customer):
        raise ValidationError(f"{customer} cannot be rung. {why}.")
    if Call.objects.live().filter(customer=customer, channel=Call.Channel.PHONE).exists():
        raise ValidationError(f"{customer} is on a call now.")
    dial = customer.dials.waiting().first() or Dial(customer=customer, reason=reason)
    dial.status, dial.due_at, dial.note, dial.urgent = Dial.Status.QUEUED, timezone.now(), "", True
    dial.save()
    return dial


@transaction.atomic
def queue_callback(*, callback: Callback) -> None:
    """Keep the queue in step with a callback that was made or edited."""
    lock_queue()
    withdraw(Dial.objects.filter(callback=callback), "The callback was changed")
    if callback.kind != Callback.Kind.AGENT or callback.status != Callback.Status.PENDING:
        return
    superseded = Dial.objects.filter(customer_id=callback.customer_id)
    cancel_dials(dials=superseded, note="Replaced by a callback")
    now = timezone.now()
    Dial.objects.create(
        customer_id=callback.customer_id,
        callback=callback,
        reason="The customer asked to be rung back",
        due_at=max(callback.due_at or now, now),
        urgent=True,
    )


def withdraw(dials: QuerySet[Dial], note: str) -> int:
    return dials.filter(status__in=Dial.WAITING).update(status=Dial.Status.CANCELLED, note=note)


@transaction.atomic
def cancel_dials(*, dials: QuerySet[Dial], note: str) -> int:
    """Withdraw waiting calls, and the callbacks that they were to keep."""
    lock_queue()
    Callback.objects.filter(
        dials__in=dials.filter(status__in=Dial.WAITING), status=Callback.Status.PENDING
    ).update(status=Callback.Status.CANCELLED)
    return withdraw(dials, note)


@transaction.atomic
def block_number(*, phone: str, reason: str) -> None:
    lock_queue()
    BlockedNumber.objects.get_or_create(phone=phone, defaults={"reason": reason})
    cancel_dials(dials=Dial.objects.filter(customer__phone=phone), note="Asked not to be called")


def hand_to_staff(*, dial: Dial, reason: str, now: datetime) -> Callback:
    """The agent gives up on this call; a person takes it on."""
    callback = dial.callback or Callback(customer_id=dial.customer_id)
    callback.kind, callback.due_at, callback.reason = Callback.Kind.STAFF, now, reason
    callback.save()
    return callback


def stop_dialling(*, notice: str) -> None:
    """Live calls go on; no new one is placed until `resume_dialling`."""
    Dialler.objects.update_or_create(pk=1, defaults={"stopped": True, "notice": notice[:500]})


def resume_dialling() -> None:
    Dialler.objects.update(stopped=False, notice="")
