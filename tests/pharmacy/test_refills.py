from datetime import timedelta

import pytest
from django.utils import timezone

from pharmacy import supply
from pharmacy.models import Customer, UsualMedicine
from pharmacy.refills import due_refills, next_refill, usual_list
from tests.factories import make_customer, make_line, make_medicine, make_order
from tests.fakes.regulars import days_ago, sell


@pytest.fixture
def customer(db, time_machine):
    time_machine.move_to("2027-01-04 06:30Z", tick=False)
    return make_customer()


@pytest.fixture
def telma(db):
    return make_medicine("Telma 40", generic="Telmisartan")


def order(customer, medicine, ago, status="delivered", simulated=False, took=0, **line):
    at = timezone.now() - timedelta(ago)
    moved = {"released": "released_on", "delivered": "handed_over_on"}.get(status)
    dates = {moved: days_ago(ago - took)} if moved else {}
    made = make_order(customer, created_at=at, status=status, simulated=simulated, **dates)
    make_line(made, medicine=medicine, **line)


def names(usual):
    return [each.medicine.name for each in usual]


def test_daily_use_and_run_out_follow_from_the_gaps(customer, telma):
    sell(customer, telma, 70, 40)
    sell(customer, telma, 10, packs=4)
    [usual] = usual_list(customer)
    assert (usual.amount, usual.daily_use, usual.runs_out) == ("4 packs", 1, days_ago(-50))


def test_an_order_and_a_sale_make_two_purchases(customer, telma):
    sell(customer, telma, 50)
    order(customer, telma, 20, quantity=30, unit="piece")
    [usual] = usual_list(customer)
    assert (usual.amount, usual.runs_out) == ("30 pieces", days_ago(-10))


def test_an_order_and_its_bill_are_one_purchase(customer, telma):
    order(customer, telma, 31)
    sell(customer, telma, 30)
    assert usual_list(customer) == []
    sell(customer, telma, 60)
    assert usual_list(customer)[0].amount == "2 packs"


@pytest.mark.parametrize("billed", [[], [20], [12]], ids=str)
def test_an_order_that_took_days_is_one_refill_from_its_bill_or_hand_over(customer, telma, billed):
    sell(customer, telma, 110, 80, 50, *billed)
    order(customer, telma, 20, took=8)
    [usual] = usual_list(customer)
    had = days_ago(billed[0] if billed else 12)
    assert (usual.daily_use, usual.last_bought, usual.runs_out) == (1, had, had + timedelta(30))


def test_an_order_that_was_closed_weeks_late_counts_from_its_own_day(customer, telma):
    sell(customer, telma, 58)
    order(customer, telma, 28, took=27)
    assert usual_list(customer)[0].runs_out == days_ago(-2)


def test_an_order_that_was_released_weeks_late_counts_from_then(customer, telma):
    sell(customer, telma, 120, 90, 60)
    order(customer, telma, 30, status="released", took=29)
    assert usual_list(customer)[0].runs_out == days_ago(-29)


def test_what_is_ordered_early_starts_when_the_last_supply_ends(customer, telma):
    sell(customer, telma, 85, 55, 25, 0)
    assert usual_list(customer)[0].runs_out == days_ago(-28)
    order(customer, telma, 0)
    [usual] = usual_list(customer)
    assert (usual.daily_use, usual.last_bought, usual.runs_out) == (1, days_ago(0), days_ago(-35))


def a_year_of_orders(wait):
    """The days between orders of 30 tablets. `wait` gives each from the forecast's days."""
    rows, gaps = [(day, 30, "piece", supply.BILLED) for day in (0, 30, 60, 90)], []
    for month in range(12):
        day = rows[-1][0]
        _, runs_out = supply.forecast(rows, supply.occasions(rows, 15), 15)
        gaps.append(wait(month, runs_out - day))
        rows.append((day + gaps[-1], 30, "piece", supply.RELEASED))
    return gaps, runs_out - day


@pytest.mark.parametrize("ahead", [5, 14])
def test_ringing_ahead_does_not_bring_each_call_further_forward(ahead):
    gaps, _ = a_year_of_orders(lambda _, lasts: lasts - ahead)
    assert gaps == [30 - ahead] + [30] * 11


def test_one_late_refill_does_not_put_every_later_call_back():
    gaps, _ = a_year_of_orders(lambda month, lasts: 55 if month == 2 else lasts - 5)
    assert gaps[4:] == [30] * 8


@pytest.mark.parametrize("every", [15, 22, 45])
def test_orders_at_a_new_pace_change_the_forecast(every):
    assert a_year_of_orders(lambda *_: every)[1] == every


@pytest.mark.parametrize("ago", [(30,), (30, 28), (260, 20), (200, 170)], ids=str)
def test_a_one_off_a_top_up_a_rare_need_and_a_lapsed_one_are_not_usual(customer, telma, ago):
    sell(customer, telma, *ago)
    assert usual_list(customer) == []


@pytest.mark.parametrize(
    "fields",
    [
        {"status": "cancelled"},
        {"status": "review"},
        {"simulated": True},
        {"state": "review"},
        {"out_of_stock": True},
    ],
)
def test_orders_that_nobody_stands_by_do_not_count(customer, telma, fields):
    sell(customer, telma, 60)
    order(customer, telma, 30, **fields)
    assert usual_list(customer) == []


@pytest.mark.parametrize(("name", "generic"), [("Azax", "Azithromycin"), ("Augmentin 625", "")])
def test_an_antibiotic_is_usual_only_if_staff_say_so(customer, name, generic):
    medicine = make_medicine(name, generic=generic)
    sell(customer, medicine, 60, 30)
    assert usual_list(customer) == []
    UsualMedicine.objects.create(customer=customer, medicine=medicine)
    assert names(usual_list(customer)) == [name]


@pytest.mark.parametrize(
    "fields", [{"schedule": "H1"}, {"schedule": "X"}, {"generic": "Clonazepam"}]
)
def test_controlled_drugs_need_a_person(customer, fields):
    sell(customer, make_medicine("Calm", **fields), 60, 30)
    assert usual_list(customer)[0].needs_person


def test_staffs_daily_use_and_stop_overrule_purchases(customer, telma):
    sell(customer, telma, 40, 10)
    entry = UsualMedicine.objects.create(customer=customer, medicine=telma, daily_use=2)
    assert usual_list(customer)[0].runs_out == days_ago(-5)
    entry.stopped = True
    entry.save()
    assert usual_list(customer) == []


def test_staff_can_set_a_medicine_that_was_never_bought(customer, telma):
    UsualMedicine.objects.create(
        customer=customer, medicine=telma, quantity=2, daily_use=1, supplied_on=days_ago(28)
    )
    assert [(due.customer_id, due.runs_out) for due in due_refills()] == [
        (customer.pk, days_ago(-2))
    ]


def test_another_strength_replaces_the_old_once_a_pharmacist_has_supplied_it(customer, telma):
    stronger = make_medicine("Telma 80", generic="Telmisartan")
    sell(customer, telma, 80, 50)
    order(customer, stronger, 20, status="review")
    assert names(usual_list(customer)) == ["Telma 40"]
    sell(customer, stronger, 19)
    assert usual_list(customer) == []


def test_loose_tablets_are_said_as_tablets(customer, telma):
    sell(customer, telma, 40, 20, packs=1.333333)
    assert usual_list(customer)[0].amount == "20 pieces"


def test_a_long_supply_waits_for_a_later_refill(customer, telma):
    sell(customer, telma, 60, 30)
    sell(customer, make_medicine("Thyronorm 50", pack=120), 150, 30, packs=1)
    assert names(usual_list(customer)) == ["Telma 40", "Thyronorm 50"]
    assert names(next_refill(customer)) == ["Telma 40"]


def test_who_is_due_comes_earliest_first_with_only_what_is_due(customer, telma):
    late, stocked_up = make_customer(), make_customer()
    sell(customer, telma, 57, 27)
    sell(customer, make_medicine(), 40, 10)
    sell(late, telma, 70, 40)
    sell(stocked_up, telma, 54, 24)
    dues = due_refills()
    assert [(due.customer_id, due.runs_out, names(due.medicines)) for due in dues] == [
        (late.pk, days_ago(10), ["Telma 40"]),
        (customer.pk, days_ago(-3), ["Telma 40"]),
    ]
    assert due_refills(customers=Customer.objects.filter(pk=late.pk)) == dues[:1]
