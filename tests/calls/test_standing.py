from datetime import timedelta

import pytest
from django.utils import timezone

from calls import standing, tasks
from calls.dialling.campaigns import finish_campaigns
from calls.models import Budget, Call, Campaign, Dial, Memory, StandingCampaign
from pharmacy.models import BlockedNumber, Shop
from tests.factories import make_customer, make_line, make_medicine, make_order
from tests.fakes.regulars import sell


@pytest.fixture
def on(shop, monday):
    return StandingCampaign.objects.create(pk=1, on=True)


def due_customer(ago=(58, 28), medicine=None, **fields):
    customer = make_customer(**fields)
    sell(customer, medicine or make_medicine(), *ago)
    return customer


def rung():
    standing.run_standing_campaign()
    return [dial.customer for dial in Dial.objects.waiting().order_by("pk")]


def test_it_is_off_until_the_owner_turns_it_on(shop, monday):
    due_customer()
    assert rung() == []


def test_one_call_covers_all_their_medicines_and_says_why(on):
    customer = due_customer()
    sell(customer, make_medicine("Telma 40"), 56, 26)
    due_customer(ago=(45, 15))
    assert rung() == [customer]
    assert Dial.objects.get().reason == "Refill of 2 usual medicines, due 6 January"


def test_it_runs_once_a_day_and_within_calling_hours(on, monday, time_machine):
    due_customer()
    time_machine.move_to(monday.replace(hour=8))
    assert rung() == []
    time_machine.move_to(monday)
    rung()
    due_customer()
    assert (len(rung()), Campaign.objects.count()) == (1, 1)


def test_it_leaves_alone_those_whom_it_should(on):
    sell(due_customer(), make_medicine("Vicks"), 2)
    make_order(due_customer())
    make_line(make_order(due_customer(), created_at=timezone.now() - timedelta(20)))
    due_customer(consent=False)
    BlockedNumber.objects.create(phone=due_customer().phone)
    due_customer(medicine=make_medicine("Alprax", schedule="H1"))
    due_customer(ago=(100, 70))
    Call.objects.create(customer=due_customer(), outcome="nothing_needed", finalised=True)
    assert rung() == []


def test_nobody_is_rung_twice_about_one_refill(on, monday, time_machine):
    customer = due_customer()
    rung()
    Dial.objects.update(status=Dial.Status.DIALLED)
    for days in (1, 20):
        time_machine.move_to(monday + timedelta(days))
        assert rung() == []
    sell(customer, customer.sales.first().medicine, 0)
    time_machine.move_to(monday + timedelta(58))
    assert rung() == [customer]


def test_a_counter_sale_after_queueing_stops_the_call(on, exchange):
    bought, other = due_customer(), due_customer()
    rung()
    sell(bought, make_medicine(), 0)
    tasks.run_dial_queue()
    assert exchange.dialled == [other.phone]
    assert bought.dials.get().note == "They have just bought"


@pytest.mark.parametrize("status", Dial.WAITING)
def test_calls_left_waiting_for_weeks_are_chosen_afresh(on, monday, time_machine, status):
    bought, still_due = due_customer(), due_customer()
    rung()
    Dial.objects.update(status=status)
    Campaign.objects.update(status="paused" if status == "paused" else "running")
    time_machine.move_to(monday + timedelta(21))
    sell(bought, bought.sales.first().medicine, 10)
    assert rung() == [still_due]
    finish_campaigns()
    assert Campaign.objects.exclude(status="finished").get().name == "Refills due, 25 January 2027"


def test_a_retry_that_outlasted_an_outage_waits_for_a_new_round(on, monday, time_machine, exchange):
    customer = due_customer()
    rung()
    Dial.objects.update(status=Dial.Status.DIALLED)
    Dial.objects.create(customer=customer, campaign=Campaign.objects.get(), attempt=2)
    time_machine.move_to(monday + timedelta(21))
    tasks.run_dial_queue()
    assert exchange.dialled == []
    assert rung() == [customer]


def test_no_round_is_queued_while_the_cost_cap_is_reached(on):
    customer = due_customer()
    Budget.objects.create(pk=1, monthly_cap=0)
    assert rung() == []
    Budget.objects.update(monthly_cap=100)
    assert rung() == [customer]


def test_nothing_this_month_is_asked_once_more_the_next(on, monday, time_machine):
    customer, days_rung = due_customer(), []
    for day in (0, 15, 27, 29, 30, 44, 58):
        time_machine.move_to(monday + timedelta(day))
        if rung():
            days_rung.append(day)
            Dial.objects.waiting().update(status=Dial.Status.DIALLED)
            Call.objects.create(customer=customer, outcome="nothing_needed", finalised=True)
    assert days_rung == [0, 29]


@pytest.mark.parametrize(("hour", "due"), [("17", "Mon 17:00"), ("10", "Tue 10:00")])
def test_they_are_rung_at_the_hour_they_prefer(on, hour, due):
    Memory.objects.create(customer=due_customer(), kind="hour", value=hour)
    rung()
    assert f"{timezone.localtime(Dial.objects.get().due_at):%a %H:%M}" == due


def test_the_most_urgent_fill_the_days_limit(on):
    Shop.objects.update(calls_a_day=1)
    due_customer()
    late = due_customer(ago=(70, 40))
    assert rung() == [late]


def test_turning_it_off_withdraws_its_calls(on):
    due_customer()
    rung()
    on.on = False
    standing.save_standing_campaign(settings=on)
    assert rung() == []
