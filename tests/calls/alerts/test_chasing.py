from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.core.exceptions import ValidationError
from django.db import connection

from agent.dialogue.turn import CallbackKind, SaveCallback, Turn
from agent.ledger import TurnTaken
from calls.alerts import chasing, wording
from calls.alerts.trouble import route_trouble
from calls.conversations import begin_call
from calls.dialling.queue import block_number, stop_dialling
from calls.models import Budget, Call, Chase, Deadlines
from calls.outbox import sending
from calls.recording import record
from pharmacy.models import Alert, Shop
from pharmacy.services.family_contacts import withdraw_family_consent
from pharmacy.services.follow_ups import acknowledge_alert
from tests.factories import make_customer, make_medicine, make_staff
from tests.fakes.outbox import (
    DAUGHTER,
    PHARMACIST,
    WORDS,
    add_daughter,
    add_pharmacist,
    report,
    statuses,
    sweep,
)


@pytest.fixture
def customer(carrier):
    add_pharmacist()
    customer = make_customer(name="Palanisamy")
    add_daughter(customer)
    return customer


@pytest.fixture
def later(time_machine):
    def move(**span):
        time_machine.shift(timedelta(**span))
        sweep()

    return move


def test_an_emergency_is_texted_and_rung_whatever_holds_other_calls_back(
    carrier, customer, time_machine
):
    time_machine.shift(timedelta(hours=15))
    stop_dialling(notice="Stopped")
    block_number(phone=PHARMACIST, reason="")
    Shop.objects.update(calls_a_day=0)
    Budget.objects.create(monthly_cap=0)
    report(customer=customer)
    [text] = carrier.texts()
    assert "Palanisamy" in text
    assert customer.phone in text
    assert WORDS not in text
    assert carrier.rings() == 1
    assert statuses() == ["sent", "sent"]


def test_the_family_is_told_after_two_minutes_and_all_are_chased_until_one_answers(
    carrier, customer, later
):
    alert = report(customer=customer)
    later(seconds=119)
    assert (carrier.rings(), carrier.texts(DAUGHTER)) == (1, [])
    later(seconds=1)
    assert (carrier.rings(), carrier.rings(DAUGHTER), len(carrier.texts(DAUGHTER))) == (2, 1, 1)
    later(days=1)
    assert (carrier.rings(), carrier.rings(DAUGHTER)) == (3, 2)
    acknowledge_alert(alert=alert, by=make_staff("Pharmacist"))
    later(days=1)
    assert (carrier.rings(), Chase.objects.get().next_at) == (3, None)


def test_an_acknowledged_alert_reaches_the_family_only_when_the_pharmacist_says(
    carrier, customer, later
):
    alert = report(customer=customer)
    acknowledge_alert(alert=alert, by=make_staff("Pharmacist"))
    later(minutes=5)
    assert carrier.texts(DAUGHTER) == []
    chasing.tell_family(alert=alert)
    with pytest.raises(ValidationError, match="have been told"):
        chasing.tell_family(alert=alert)
    assert len(carrier.texts(DAUGHTER)) == 1


def test_a_relative_without_consent_is_told_nothing(carrier, customer, later):
    alert = report(customer=customer)
    withdraw_family_consent(contact=customer.family_contacts.get())
    later(minutes=2)
    with pytest.raises(ValidationError, match="no family contact"):
        chasing.tell_family(alert=alert)
    assert (carrier.texts(DAUGHTER), carrier.rings(DAUGHTER)) == ([], 0)


def test_sweeps_that_race_send_each_round_once(carrier, customer, time_machine):
    def sweep_and_close(_):
        sweep()
        connection.close()

    report(customer=customer)
    time_machine.shift(timedelta(minutes=2))
    with ThreadPoolExecutor(4) as racers:
        list(racers.map(sweep_and_close, range(4)))
    assert (len(carrier.texts()), carrier.rings(), carrier.rings(DAUGHTER)) == (2, 2, 1)


@pytest.mark.parametrize(("module", "step"), [(sending, "_start"), (wording, "written")])
def test_an_alert_outlives_a_failure_before_its_first_send(
    carrier, customer, monkeypatch, module, step
):
    with monkeypatch.context() as broken:
        broken.setattr(module, step, None)
        report(customer=customer)
    assert (Alert.objects.count(), carrier.requests) == (1, [])
    sweep()
    sweep()
    assert (len(carrier.texts()), carrier.rings()) == (1, 1)


def test_an_emergency_said_twice_on_a_call_is_one_alert_with_all_the_words(carrier, customer):
    call = begin_call(customer=customer, channel="terminal")
    for heard in (WORDS, WORDS, "மயக்கம்"):
        report(call=call, heard=heard)
    assert (Alert.objects.get().heard, carrier.rings()) == (f"{WORDS}\nமயக்கம்", 1)


@pytest.mark.parametrize("why", ["simulated call", "sample customer"])
def test_a_rehearsal_reaches_no_real_phone(carrier, later, why):
    add_pharmacist()
    customer = make_customer(is_sample=why == "sample customer")
    add_daughter(customer)
    name = "simulated" if why == "simulated call" else "twilio"
    report(call=Call.objects.create(customer=customer, carrier=name))
    later(minutes=2)
    assert (statuses(), carrier.requests) == (["recorded"] * 6, [])


def test_a_sample_recipient_is_never_given_a_real_alert(carrier):
    add_pharmacist(is_sample=True)
    report()
    assert (statuses(), carrier.requests) == (["failed"], [])
    assert "Nobody is set to receive these alerts: emergency" in route_trouble()[0]


def test_with_no_recipient_an_emergency_goes_to_the_counter(carrier):
    Shop.objects.update(counter_phone="+919000000099")
    report()
    assert carrier.rings("+919000000099") == 1


def test_other_alerts_go_by_category_name_nobody_and_come_back_when_overdue(
    carrier, customer, later
):
    add_pharmacist(phone="+919000000092", side_effect=False)
    Deadlines.objects.create(pk=1, side_effect=45)
    report("side_effect", customer)
    later(minutes=44)
    [text] = carrier.texts()
    assert "Side effect" in text
    assert "04 Jan 12:45" in text
    assert "Palanisamy" not in text
    later(minutes=1)
    assert carrier.texts()[1].startswith("OVERDUE")
    assert len(carrier.requests) == 2


def test_a_shortage_is_one_alert_a_medicine_and_only_if_someone_asks_for_them(carrier):
    def run_out():
        call = begin_call(customer=make_customer(), channel="terminal")
        wait = SaveCallback(CallbackKind.STOCK, "Out of stock", code="D1")
        record(call_id=call.pk, entry=TurnTaken(0, "", Turn((), None, facts=(wait,))))

    make_medicine("Januvia 100", code="D1")
    run_out()
    assert not Alert.objects.exists()
    add_pharmacist(shortage=True)
    run_out()
    run_out()
    [text] = carrier.texts()
    assert "Januvia 100 is out" in text


def test_a_long_name_is_cut_short_and_not_the_news_that_it_is_out(carrier):
    add_pharmacist(shortage=True)
    report("shortage", heard="Glycomet Trio Forte 2 Tablet SR")
    assert "Glycomet Trio Forte 2 T is out" in carrier.texts()[0]


def test_a_failed_route_is_trouble_until_something_gets_through(carrier, later):
    person = add_pharmacist()
    assert route_trouble() == []
    carrier.status = 401
    report("complaint")
    [trouble] = route_trouble()
    assert trouble.startswith("The last SMS to Selvi failed. Twilio refused (HTTP 401")
    carrier.status = 201
    later(seconds=1)
    chasing.send_test(recipient=person)
    assert (len(carrier.texts()), carrier.rings(), route_trouble()) == (2, 1, [])


def test_routes_that_are_not_set_up_are_trouble_before_any_alert(carrier, settings):
    settings.SMS_ROUTE = "record"
    add_pharmacist(email="selvi@shop.example", prefers_email=True)
    assert route_trouble() == [
        "EMAIL_URL is not set.",
        "EMAIL_FROM is not set.",
        "SMS is only recorded, as SMS_ROUTE is not set.",
    ]


@pytest.mark.parametrize("answered_by", [DAUGHTER, PHARMACIST])
def test_danger_after_the_chase_has_ended_starts_one_new_chase(
    carrier, customer, later, answered_by
):
    call = begin_call(customer=customer, channel="terminal")
    first = report(call=call)
    later(minutes=2)
    notice = next(each for each in first.notifications.all() if each.to == answered_by)
    chasing.answer(notice=notice)
    for heard in ("மயக்கம்", "மயக்கம்", WORDS):
        report(call=call, heard=heard)
    assert (Alert.objects.count(), carrier.rings()) == (2, 3)
    chasing.answer(notice=notice)  # an answer to the first says nothing of the second
    later(minutes=2)
    assert (carrier.rings(), carrier.rings(DAUGHTER)) == (4, 2)
