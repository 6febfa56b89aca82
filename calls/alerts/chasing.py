"""Who is told of an alert, and when. Every step may be asked for twice, from any process."""

import logging
from datetime import datetime, timedelta
from typing import NamedTuple
from uuid import uuid4

from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils import timezone

from calls.alerts import wording
from calls.alerts.links import link_for
from calls.models import Call, Chase, Deadlines, Notification, Recipient
from calls.outbox.sending import notify
from pharmacy.models import Alert, FamilyContact, Shop

logger = logging.getLogger(__name__)
Route = Notification.Route

EMERGENCY_ROUND = timedelta(minutes=2)
QUICK_ROUNDS = 15
SLOW_ROUND = timedelta(minutes=10)
REMINDER = timedelta(days=1)
MOST_A_SWEEP = 20


class Address(NamedTuple):
    route: Route
    to: str
    name: str
    contact: FamilyContact | None = None


@transaction.atomic
def raise_alert(*, call: Call, category: str, heard: str) -> Alert:
    """Store it. Its first messages leave as soon as the transaction commits.

    A call has one emergency being chased at a time. Once someone has answered, the next is new.
    """
    emergency = category == Alert.Category.EMERGENCY
    chased = call.alerts.filter(status=Alert.Status.OPEN, chase__next_at__isnull=False)
    if emergency and (same := chased.filter(category=category).first()):
        if heard not in same.heard:
            Alert.objects.filter(pk=same.pk).update(heard=f"{same.heard}\n{heard}")
        return same
    alert = Alert.objects.create(customer=call.customer, category=category, heard=heard)
    call.alerts.add(alert)
    allowed = EMERGENCY_ROUND if emergency else Deadlines.load().of(category)
    chase = Chase.objects.create(
        alert=alert,
        rehearsal=_is_rehearsal(call),
        deadline=alert.created_at + allowed,
        next_at=alert.created_at,
    )
    _try_round(chase, alert.created_at)
    return alert


def report_shortage(*, call: Call, medicine: str) -> None:
    """The shortage list shows them all, so this is an alert only if someone has asked for it."""
    rehearsal, shortage = _is_rehearsal(call), Alert.Category.SHORTAGE
    waiting = Alert.objects.filter(
        category=shortage, status=Alert.Status.OPEN, chase__rehearsal=rehearsal
    )
    if recipients(shortage, rehearsal) and medicine not in waiting.values_list("heard", flat=True):
        raise_alert(call=call, category=shortage, heard=medicine)


def chase_alerts(*, now: datetime) -> None:
    due = Chase.objects.filter(next_at__lte=now).select_related("alert__customer")
    for chase in due.order_by("next_at")[:MOST_A_SWEEP]:
        _try_round(chase, now)


@transaction.atomic
def tell_family(*, alert: Alert) -> None:
    if not family_to_tell(alert):
        raise ValidationError("There is no family contact to tell, or they have been told.")
    if _mark_family_told(alert.chase, timezone.now()):
        _send(alert.chase, "asked", "family", _family(alert))


def family_to_tell(alert: Alert) -> bool:
    untold = Chase.objects.filter(alert=alert, family_told_at=None)
    return alert.category == Alert.Category.EMERGENCY and untold.exists() and bool(_family(alert))


@transaction.atomic
def answer(*, notice: Notification) -> None:
    """Its recipient followed the link or pressed the key. The first to answer is recorded.

    A relative's answer ends the chase, but leaves the alert open for the pharmacist.
    """
    if notice.alert_id is None:
        return
    how = "key press" if notice.route == Route.CALL else "link"
    chase = Chase.objects.filter(alert_id=notice.alert_id)
    still_open = Alert.objects.filter(pk=notice.alert_id, status=Alert.Status.OPEN)
    if notice.contact_id:
        chase.filter(answered_by="", alert__in=still_open).update(
            answered_by=f"{notice.name} (family), by {how}", next_at=None
        )
    elif still_open.update(status=Alert.Status.ACKNOWLEDGED, acknowledged_at=timezone.now()):
        chase.update(answered_by=f"{notice.name}, by {how}", next_at=None)


@transaction.atomic
def send_test(*, recipient: Recipient) -> None:
    """By every route that their alerts would take."""
    values = wording.details()
    addresses = _phone(recipient.phone, recipient.name) if recipient.emergency else []
    for route, to, name, _ in dict.fromkeys([*addresses, _preferred(recipient)]):
        say = wording.spoken if route == Route.CALL else wording.written
        notify(
            key=uuid4().hex,
            purpose="test",
            route=route,
            to=to,
            name=name,
            text=say("test", **values),
            rehearsal=recipient.is_sample,
        )


def recipients(category: str, rehearsal: bool) -> list[Address]:
    people = Recipient.objects.filter(**{category: True}).order_by("pk")
    people = people if rehearsal else people.filter(is_sample=False)
    if category != Alert.Category.EMERGENCY:
        return [_preferred(person) for person in people]
    phones = [address for person in people for address in _phone(person.phone, person.name)]
    return phones or _phone(Shop.load().counter_phone, "The counter")


def _is_rehearsal(call: Call) -> bool:
    return call.simulated or call.customer.is_sample


def _try_round(chase: Chase, now: datetime) -> None:
    """A fault in the telling must lose neither this alert nor the next one's round."""
    try:
        _round(chase, now)
    except Exception:
        logger.exception("Alert %s is left for the next sweep", chase.alert_id)


@transaction.atomic
def _round(chase: Chase, now: datetime) -> None:
    alert, number = chase.alert, chase.rounds
    this_round = Chase.objects.filter(pk=chase.pk, rounds=number, next_at__isnull=False)
    if alert.status != Alert.Status.OPEN:
        this_round.update(next_at=None)
        return
    if emergency := alert.category == Alert.Category.EMERGENCY:
        purpose, then = (
            "emergency",
            now + (EMERGENCY_ROUND if number < QUICK_ROUNDS else SLOW_ROUND),
        )
    else:
        purpose, then = ("overdue", now + REMINDER) if number else ("alert", chase.deadline)
    if not this_round.update(rounds=number + 1, next_at=then):
        return
    staff = recipients(alert.category, chase.rehearsal)
    nobody = [] if number else [Address(Route.SMS, "", "")]  # recorded once, as a failure
    if emergency and now >= chase.deadline and (family := _family(alert)):
        _mark_family_told(chase, now)
        _send(chase, str(number), "family", family)
    _send(chase, str(number), purpose, staff or nobody)


def _mark_family_told(chase: Chase, now: datetime) -> bool:
    return bool(Chase.objects.filter(pk=chase.pk, family_told_at=None).update(family_told_at=now))


def _send(chase: Chase, step: str, purpose: str, addresses: list[Address]) -> None:
    alert, values = chase.alert, wording.details(chase)
    once_each = {(each.route, each.to): each for each in addresses}
    for position, (route, to, name, contact) in enumerate(once_each.values()):
        key = f"{purpose} {alert.pk} {alert.created_at.timestamp()} {step} {position}"
        link, digest = link_for(key)
        if route == Route.CALL:
            offer = ["offer_family"] if family_to_tell(alert) else []
            text, digest = wording.spoken(purpose, *offer, **values), ""
        else:
            text = wording.written(purpose, link=link, **values)
        notify(
            key=key,
            customer=alert.customer,
            alert=alert,
            contact=contact,
            purpose=purpose,
            route=route,
            to=to,
            name=name,
            text=text,
            link_digest=digest,
            rehearsal=chase.rehearsal,
        )


def _family(alert: Alert) -> list[Address]:
    contacts = FamilyContact.objects.consented().filter(customer_id=alert.customer_id)
    return [each for one in contacts.order_by("pk") for each in _phone(one.phone, one.name, one)]


def _phone(number: str, name: str, contact: FamilyContact | None = None) -> list[Address]:
    return [Address(route, number, name, contact) for route in (Route.SMS, Route.CALL) if number]


def _preferred(person: Recipient) -> Address:
    if person.prefers_email or not person.phone:
        return Address(Route.EMAIL, person.email, person.name)
    return Address(Route.SMS, person.phone, person.name)
