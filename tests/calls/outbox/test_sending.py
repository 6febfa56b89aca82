from datetime import timedelta
from email import message_from_bytes, policy

import pytest
from aiosmtpd.controller import Controller
from django.db import transaction
from django.utils import timezone

from calls.models import Notification, Usage
from calls.outbox import ringing
from calls.outbox.sending import deliver, send_sms
from calls.routes import notice_routes
from pharmacy.services.family_contacts import withdraw_family_consent
from telephony.carrier import Started, Status, StatusChanged
from tests.factories import make_customer
from tests.fakes.outbox import PHARMACIST, add_daughter, add_pharmacist, report, statuses, sweep
from tests.server import free_port


def text(**fields):
    usual = {"to": PHARMACIST, "text": "வணக்கம்", "purpose": "alert", "customer": make_customer()}
    return send_sms(**usual | fields)


def test_one_key_sends_once_however_often_it_is_asked_or_delivered(carrier):
    for _ in range(2):
        deliver(notice_id=text(key="once").pk)
    assert (carrier.texts(), statuses(sid="X1")) == (["வணக்கம்"], ["sent"])


def test_nothing_leaves_until_it_is_stored(carrier):
    with transaction.atomic():
        text()
        transaction.set_rollback(True)
    assert carrier.texts() == []


def test_the_default_route_only_records_even_with_a_carriers_keys(carrier, settings):
    settings.SMS_ROUTE = "record"
    text()
    assert (statuses(), carrier.requests) == (["recorded"], [])


@pytest.mark.parametrize(
    ("reply", "attempts"), [(429, ["failed"] * 3), (401, ["failed"]), (500, ["unknown"])]
)
def test_only_a_passing_refusal_is_tried_again(carrier, time_machine, reply, attempts):
    carrier.status = reply
    text()
    for _ in range(4):
        statuses()
        time_machine.shift(timedelta(minutes=1))
        sweep()
    assert (statuses(), len(carrier.requests)) == (attempts, len(attempts))


def test_a_retry_is_dropped_once_consent_is_withdrawn(carrier, time_machine):
    carrier.status, contact = 429, add_daughter(make_customer())
    text(contact=contact)
    assert statuses() == ["failed", "queued"]
    withdraw_family_consent(contact=contact)
    time_machine.shift(timedelta(minutes=1))
    sweep()
    assert statuses() == ["failed", "cancelled"]


def test_a_send_cut_off_by_a_crash_is_shown_as_unknown_and_not_repeated(carrier, time_machine):
    Notification.objects.create(key="k", to=PHARMACIST, status="sending", tried_at=timezone.now())
    time_machine.shift(timedelta(minutes=1))
    sweep()
    assert (statuses(), carrier.requests) == (["unknown"], [])


def test_exotel_gets_the_template_of_the_purpose_or_nothing(carrier, settings):
    settings.SMS_ROUTE, settings.EXOTEL_DLT_TEMPLATES = "exotel", {"alert": "22"}
    settings.EXOTEL_SMS = {"sender": "PHARMA", "entity_id": "11"}
    settings.EXOTEL_ACCOUNT = {
        "sid": "s",
        "api_key": "k",
        "api_token": "t",
        "base_url": carrier.url,
    }
    text()
    text(purpose="family")
    assert statuses() == ["sent", "failed"]
    assert [(form["DltEntityId"], form["DltTemplateId"]) for form in carrier.requests] == [
        ("11", "22")
    ]
    assert "“family” in EXOTEL_DLT_TEMPLATES" in Notification.objects.get(status="failed").detail


def test_email_goes_through_the_mail_server_and_waits_for_one_that_is_down_or_busy(
    carrier, settings, time_machine
):
    put_offs = ["451 Try again later"]

    class Inbox(list):
        async def handle_DATA(self, _server, _session, envelope):  # noqa: N802
            if put_offs:
                return put_offs.pop()
            self.append(message_from_bytes(envelope.content, policy=policy.default))
            return "250 OK"

    port = free_port()
    settings.MAILERS = {"default": {"OPTIONS": {"host": "127.0.0.1", "port": port, "timeout": 10}}}
    settings.DEFAULT_FROM_EMAIL = "alerts@shop.example"
    add_pharmacist(email="selvi@shop.example", prefers_email=True)
    alert = report("complaint")
    server = Controller(inbox := Inbox(), "127.0.0.1", port, ready_timeout=60)
    server.start()
    for _ in range(2):
        time_machine.shift(timedelta(minutes=1))
        sweep()
    server.stop()
    assert statuses() == ["failed", "failed", "sent"]
    assert [(mail["To"], mail["Subject"].strip()) for mail in inbox] == [
        ("selvi@shop.example", f"அன்பு மெடிக்கல்ஸ்: Complaint, alert {alert.pk}")
    ]


@pytest.fixture
def ring(carrier):
    add_pharmacist()
    return report().notifications.get(route="call")


def test_a_calls_socket_needs_its_token_and_spends_it(ring):
    token = notice_routes(ring.pk).stream_token
    tries = [Started(ring.sid, "wrong"), Started("other", token), *[Started(ring.sid, token)] * 2]
    let_in = [ringing.connect(notice_id=ring.pk, started=started) for started in tries]
    assert let_in == [None, None, ring, None]


@pytest.mark.parametrize(
    ("ending", "seconds", "status", "minutes"),
    [(Status.NO_ANSWER, 0, "unanswered", []), (Status.COMPLETED, 61, "failed", [2])],
)
def test_a_call_that_spoke_to_nobody_says_so_and_is_metered_once(
    ring, ending, seconds, status, minutes
):
    for _ in range(2):
        ended = StatusChanged(ring.sid, ending, seconds)
        ringing.record_status(notice_id=ring.pk, carrier="twilio", report=ended)
    assert statuses(route="call") == [status]
    assert [usage.quantity for usage in Usage.objects.all()] == minutes
