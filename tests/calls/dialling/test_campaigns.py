import pytest
from django.core.exceptions import ValidationError
from django.db import connection

from calls import tasks
from calls.dialling import campaigns
from calls.dialling.queue import queue_call
from calls.models import Call, Campaign, Dial
from pharmacy.models import BlockedNumber, Customer
from tests.factories import make_customer

pytestmark = pytest.mark.usefixtures("shop", "monday", "exchange")


def start(**options):
    return campaigns.start_campaign(customers=Customer.objects.all(), **options)


def end_all(status):
    for call in Call.objects.live():
        Call.objects.filter(pk=call.pk).update(status=status, ended_at=call.started_at)
        tasks.finalise_call(call.pk)


def test_the_plan_says_who_is_skipped_and_why():
    wanted = make_customer(status="order_placed")
    make_customer(consent=False)
    BlockedNumber.objects.create(phone=make_customer().phone)
    queue_call(customer=make_customer())
    _, plan = start()
    assert plan.ring == [wanted]
    assert [why for _, why in plan.skipped] == [
        "No recorded consent",
        "Asked not to be called",
        "Already has a call waiting or under way",
    ]
    wanted.refresh_from_db()
    assert wanted.status == "pending"


def test_starting_twice_rings_nobody_twice():
    make_customer()
    start()
    with pytest.raises(ValidationError, match="already has a call"):
        start()
    tasks.run_dial_queue()
    with pytest.raises(ValidationError, match="already has a call"):
        start()
    assert Campaign.objects.count() == Dial.objects.count() == 1


def test_a_paused_campaign_rings_nobody_until_it_is_resumed(exchange):
    customer = make_customer()
    campaign, _ = start()
    campaigns.pause_campaign(campaign=campaign)
    tasks.run_dial_queue()
    assert exchange.dialled == []
    campaigns.resume_campaign(campaign=campaign)
    tasks.run_dial_queue()
    assert exchange.dialled == [customer.phone]


def test_a_cancelled_campaign_retries_nobody_and_cannot_be_resumed():
    make_customer()
    campaign, _ = start()
    tasks.run_dial_queue()
    campaigns.cancel_campaign(campaign=campaign)
    end_all("busy")
    assert not Dial.objects.waiting().exists()
    with pytest.raises(ValidationError, match="cancelled"):
        campaigns.resume_campaign(campaign=campaign)


def test_a_campaign_finishes_and_its_unanswered_can_be_rung_again():
    customer = make_customer()
    campaign, _ = start(attempts=1)
    tasks.run_dial_queue()
    end_all("no_answer")
    campaign.refresh_from_db()
    assert campaign.status == "finished"
    assert campaigns.retry_unanswered(campaign=campaign)[1].ring == [customer]


def test_a_large_campaign_is_queued_and_postgresql_knows_its_length(monkeypatch):
    monkeypatch.setattr(campaigns, "LARGE_CAMPAIGN", 3)
    for _ in range(3):
        make_customer()
    start()
    assert Dial.objects.waiting().count() == 3
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute("SELECT reltuples FROM pg_class WHERE relname = 'calls_dial'")
            assert cursor.fetchone() == (3,)
