from datetime import date, timedelta
from importlib import import_module
from itertools import product

import pytest
from django.apps import apps
from django.core.exceptions import PermissionDenied, ValidationError

from pharmacy.models import MissingPrescription, Order, OrderLine
from pharmacy.release_checks import check_orders, with_wanted_lines
from pharmacy.roles import Role
from pharmacy.services.lines import add_line, approve_line
from pharmacy.services.orders import move_order, release_order
from pharmacy.services.prescriptions import file_prescription
from tests.factories import (
    make_customer,
    make_line,
    make_medicine,
    make_order,
    make_prescription,
    make_staff,
)


@pytest.fixture
def by(db):
    return make_staff()


def look_at(order):
    return check_orders(with_wanted_lines(Order.objects.filter(pk=order.pk)))[0]


def test_only_legal_moves_are_made(by):
    made = set()
    for source, target in product(Order.Status.values, repeat=2):
        try:
            move_order(order=make_order(status=source), to=target, by=by)
        except ValidationError:
            continue
        made.add(f"{source}>{target}")
    assert made == {
        *("released>picked", "picked>delivered", "picked>collected"),
        *("review>cancelled", "released>cancelled", "picked>cancelled"),
    }


def test_an_order_keeps_the_days_of_its_moves_and_older_ones_get_theirs(by, time_machine):
    def days():
        return list(Order.objects.order_by("pk").values_list("released_on", "handed_over_on"))

    time_machine.move_to("2027-01-03 20:00Z")  # already the 4th in India
    order, _ = make_line(make_order()).order, make_order()
    release_order(order=order, by=by, seen=look_at(order).fingerprint)
    for status in ("picked", "collected"):
        time_machine.shift(timedelta(days=1))
        move_order(order=order, to=status, by=by)
    expected = [(date(2027, 1, 4), date(2027, 1, 6)), (None, None)]
    assert days() == expected
    Order.objects.update(released_on=None, handed_over_on=None)
    import_module("pharmacy.migrations.0002_order_days").fill_from_history(apps, None)
    assert days() == expected


def test_only_a_pharmacist_releases(by):
    order = make_line().order
    with pytest.raises(PermissionDenied):
        release_order(order=order, by=make_staff(Role.COUNTER))
    release_order(order=order, by=by)
    assert (order.history.first().status, order.history.first().history_user) == ("released", by)


def test_an_unfinished_order_is_never_released(by):
    orders = {
        "needs review": make_line(state="review").order,
        "on the call": make_line(make_order(in_progress=True)).order,
        "no medicines": make_line(state="rejected").order,
        "already cancelled": make_line(make_order(status="cancelled")).order,
        "Name the caller": make_line(make_order(make_customer(name=""))).order,
    }
    for cause, order in orders.items():
        with pytest.raises(ValidationError, match=cause):
            release_order(order=order, by=by, seen=look_at(order).fingerprint)


def test_a_concern_needs_a_look_at_the_order_as_it_now_is(by):
    order = make_line(medicine=make_medicine(schedule="H1")).order
    with pytest.raises(ValidationError, match="Schedule H1"):
        release_order(order=order, by=by)
    seen = look_at(order).fingerprint
    add_line(order=order, medicine=make_medicine(), quantity=1, unit="pack", by=by)
    with pytest.raises(ValidationError, match="has changed"):
        release_order(order=order, by=by, seen=seen)
    release_order(order=order, by=by, seen=look_at(order).fingerprint)
    with pytest.raises(ValidationError, match="already released"):
        add_line(order=order, medicine=make_medicine(), quantity=1, unit="pack", by=by)


def test_a_missing_prescription_is_raised_once_until_one_is_filed(by):
    line = make_line(medicine=make_medicine(schedule="H"))
    customer = line.order.customer
    release_order(order=line.order, by=by, seen=look_at(line.order).fingerprint)
    Order.objects.update(created_at=line.order.created_at.replace(year=2020))
    release_order(order=make_line(make_order(customer), medicine=line.medicine).order, by=by)
    assert MissingPrescription.objects.count() == 1
    file_prescription(prescription=make_prescription(customer, line.medicine))
    assert not MissingPrescription.objects.exists()


@pytest.mark.parametrize(("simulated", "left"), [(False, 2), (True, 3)])
def test_a_real_order_uses_one_repeat_and_cancelling_returns_it(by, simulated, left):
    order = make_order(simulated=simulated)
    medicines = [make_line(order).medicine for _ in range(2)]
    prescription = make_prescription(order.customer, *medicines, repeats_left=3)
    release_order(order=order, by=by)
    prescription.refresh_from_db()
    assert prescription.repeats_left == left
    move_order(order=order, to="cancelled", by=by)
    prescription.refresh_from_db()
    assert prescription.repeats_left == 3


def test_a_changed_line_keeps_what_the_agent_wrote_and_is_no_longer_confirmed(by):
    medicine = make_medicine()
    written = OrderLine(order=make_order(), medicine=medicine, quantity=20, confirmed=True)
    [line] = OrderLine.objects.bulk_create([written])
    approve_line(line=line, revision=0, medicine=medicine, quantity=2, unit="pack", by=by)
    history = line.history.values_list("quantity", "confirmed", "history_user")
    assert list(history) == [(2, False, by.pk), (20, True, None)]
