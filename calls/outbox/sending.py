"""Storing a notification, and sending it from a thread that waits for no worker."""

import logging
import threading
from datetime import datetime, timedelta
from typing import Any
from uuid import uuid4

from django.db import connection, transaction
from django.utils import timezone

from calls.messaging.consent import why_not_send
from calls.models import Message, Notification
from calls.outbox import routes
from pharmacy.models import Customer, FamilyContact
from telephony.carrier import OutcomeUnknownError, Refusal, RefusedError

logger = logging.getLogger(__name__)
Route, Status = Notification.Route, Notification.Status

ATTEMPTS = 3
RETRY_AFTER = timedelta(seconds=10)
SENDER_DEAD_AFTER = timedelta(seconds=45)  # longer than any route's deadline
MOST_RESUMED = 20  # a sweep; each takes a thread
THREAD_NAME = "outbox"


def send_sms(
    *,
    to: str,
    text: str,
    purpose: str,
    customer: Customer,
    contact: FamilyContact | None = None,
    key: str = "",
    rehearsal: bool = False,
) -> Notification:
    """Store an SMS about a customer, and send it once the transaction commits. Never blocks.

    The row's status says how it went. A second call with the same key sends nothing.
    """
    return notify(
        key=key or uuid4().hex,
        route=Route.SMS,
        to=to,
        name=contact.name if contact else customer.name,
        text=text,
        purpose=purpose,
        customer=customer,
        contact=contact,
        rehearsal=rehearsal or customer.is_sample,
    )


def notify(*, key: str, **fields: Any) -> Notification:
    notice, created = Notification.objects.get_or_create(key=key, attempt=1, defaults=fields)
    if created:
        transaction.on_commit(lambda: _start(notice.pk), robust=True)
    return notice


def resume(*, now: datetime) -> None:
    """Send retries, and whatever a crash left unsent."""
    stranded = Notification.objects.filter(
        status=Status.SENDING, tried_at__lt=now - SENDER_DEAD_AFTER
    )
    if stranded.exists():  # an update would wait for the database's lock every time
        stranded.update(status=Status.UNKNOWN, detail="Its process stopped while sending.")
    due = Notification.objects.filter(status=Status.QUEUED, due_at__lte=now).order_by("due_at")
    for notice_id in due.values_list("pk", flat=True)[:MOST_RESUMED]:
        _start(notice_id)


def wait_until_sent() -> None:
    for thread in threading.enumerate():
        if thread.name == THREAD_NAME and thread.is_alive():
            thread.join()


def _start(notice_id: int) -> None:
    """A thread each, so that a slow route delays no other."""

    def run() -> None:
        try:
            deliver(notice_id=notice_id)
        except Exception:
            logger.exception("Notification %s is left to the sweep", notice_id)
        finally:
            connection.close()

    threading.Thread(target=run, name=THREAD_NAME, daemon=False).start()


def deliver(*, notice_id: int) -> None:
    """Of all who try, in any process, one sends it."""
    row = Notification.objects.filter(pk=notice_id)
    if not row.filter(status=Status.QUEUED).update(status=Status.SENDING, tried_at=timezone.now()):
        return
    notice = row.select_related("alert__chase", "contact").get()
    handed, again = _hand_over(notice)
    with transaction.atomic():
        row.filter(sid="").update(sid=handed.sid)
        # A call's webhook may have moved it on already.
        row.filter(status=Status.SENDING).update(status=handed.status, detail=handed.detail[:300])
        if again and notice.attempt < ATTEMPTS:
            notice.pk, notice.status, notice.tried_at = None, Status.QUEUED, None
            notice.due_at = timezone.now() + RETRY_AFTER * notice.attempt
            notice.attempt += 1
            notice.save(force_insert=True)


def _hand_over(notice: Notification) -> tuple[routes.Handed, bool]:
    """How it went, and whether to try again: only what certainly did not go is repeated."""
    if why := _no_longer_wanted(notice):
        return routes.Handed(Status.CANCELLED, detail=why), False
    try:
        return routes.send(notice), False
    except RefusedError as refused:
        return routes.Handed(Status.FAILED, detail=str(refused)), refused.kind == Refusal.TEMPORARY
    except OutcomeUnknownError as unknown:
        return routes.Handed(Status.UNKNOWN, detail=str(unknown)), False
    except ValueError as unfit:  # an adapter's own check, before any request
        return routes.Handed(Status.FAILED, detail=str(unfit)), False


def _no_longer_wanted(notice: Notification) -> str:
    if notice.contact:
        return "" if notice.contact.consented else "The customer withdrew their consent."
    if notice.alert and notice.alert.acknowledged_at:
        return "The alert was acknowledged first."
    message = None if notice.alert else Message.objects.filter(sms__key=notice.key).first()
    return why_not_send(message) if message else ""
