from datetime import timedelta

import pytest
from django.utils import timezone

from calls import tasks
from calls.dialling.campaigns import pause_campaign, resume_campaign, start_campaign
from calls.dialling.queue import queue_call, queue_callback
from calls.models import Call, Dial
from pharmacy.models import Callback, Customer, Shop
from tests.factories import make_customer, make_medicine, make_order
from tests.fakes.regulars import sell

pytestmark = pytest.mark.usefixtures("shop", "monday")


@pytest.fixture
def rung_after(exchange, time_machine):
    def run(days):
        time_machine.shift(timedelta(days))
        tasks.run_dial_queue()
        Call.objects.update(finalised=True, status="completed", ended_at=timezone.now())
        return exchange.dialled

    return run


def start(count):
    customers = [make_customer() for _ in range(count)]
    return start_campaign(customers=Customer.objects.all())[0], customers


def promise(due_at):
    callback = Callback.objects.create(customer=make_customer(), kind="agent", due_at=due_at)
    queue_callback(callback=callback)
    return callback


def test_calls_that_outlasted_an_outage_are_withdrawn(rung_after):
    start(1)
    queue_call(customer=make_customer())
    assert rung_after(30) == []
    assert list(Dial.objects.values_list("note", flat=True)) == ["It waited too long"] * 2


@pytest.mark.parametrize("brake", [{"calls_a_day": 1}, {"dial_gap": 60}])
def test_a_campaign_that_keeps_moving_may_take_as_long_as_it_needs(rung_after, brake):
    Shop.objects.update(**brake)
    _, customers = start(4)
    for days in (0, 2, 2, 3):
        rung = rung_after(days)
    assert rung == [customer.phone for customer in customers]


def test_a_resumed_campaign_skips_only_those_served_since_it_began(rung_after):
    served_before = make_order(make_customer()).customer
    rung_after(1)
    campaign, (bought, ordered) = start(2)
    pause_campaign(campaign=campaign)
    rung_after(5)
    sell(bought, make_medicine(), 1)
    make_order(ordered)
    resume_campaign(campaign=campaign)
    assert rung_after(1) == [served_before.phone]


def test_a_long_overdue_callback_goes_to_staff(rung_after, monday):
    promise(monday)
    a_little_late = promise(monday + timedelta(29))
    assert rung_after(30) == [a_little_late.customer.phone]
    assert "due on 4 January" in Callback.objects.get(kind="staff", status="pending").reason


def test_staff_may_give_an_old_callback_to_the_agent(rung_after, monday):
    callback = promise(monday - timedelta(30))
    assert rung_after(0) == [callback.customer.phone]
