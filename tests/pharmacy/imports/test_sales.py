from datetime import date

import pytest

from pharmacy.imports.plans import DATE, DATE_ORDER, OTHER_NAMES, UNIT
from pharmacy.models import Customer, Sale
from tests.factories import make_customer, make_medicine

HEADER = "date,phone,code,quantity\n"
GOFRUGAL, MARG = "gofrugal_sales_detail_itemwise.csv", "marg_patient_product_sales.csv"


@pytest.fixture(autouse=True)
def shop(db):
    make_customer(name="Test Patient One", phone="+919000000001")
    make_medicine("Telma 40 Tab", code="101")
    make_medicine("Glycomet 500 SR Tab", code="102", pack=20)
    make_medicine("Glycomet GP 1 Tab", code="103")


def stored():
    return list(
        Sale.objects.order_by("id").values_list("customer__phone", "medicine__code", "packs")
    )


def test_gofrugal_is_asked_for_its_unit(load):
    assert load("sales", GOFRUGAL).questions == [UNIT]
    assert stored() == []
    assert load("sales", GOFRUGAL, unit="pieces").problems == []
    assert stored() == [("+919000000001", "101", 2), ("+919000000002", "102", 2)]
    assert not Customer.objects.get(phone="+919000000002").consent


def test_margs_summary_is_asked_for_its_date_and_read_across_pages(load):
    assert load("sales", MARG).questions == [DATE]
    plan = load("sales", MARG, date=date(2026, 8, 31))
    assert stored() == [("+919000000002", "101", 3.333333), ("+919000000002", "103", 2)]
    assert [problem.row for problem in plan.problems] == [6, 16]


def test_a_days_bills_and_returns_are_summed_once(load):
    text = HEADER + "".join(f"3/4/26,9000000001,101,{packs}\n" for packs in (2, 2, -1))
    load("sales", text)
    assert load("sales", text).counts == {"unchanged": 1}
    assert stored() == [("+919000000001", "101", 3)]


def test_a_sale_that_was_returned_after_its_import_is_taken_back(load):
    sold = f"{HEADER}3/4/26,9000000001,101,2\n"
    load("sales", sold)
    assert load("sales", f"{sold}3/4/26,9000000001,101,-2\n").counts == {"updated": 1}
    assert stored() == []


@pytest.mark.parametrize(
    "text", ["03/04/2026", "3.4.26", "2026-04-03T10:00", "03-Apr-26", "3rd April 2026", "46115"]
)
def test_dates_have_the_day_first(load, text):
    load("sales", f"{HEADER}{text},9000000001,101,1")
    assert Sale.objects.get().date == date(2026, 4, 3)


def test_month_first_dates_are_asked_about(load):
    text = f"{HEADER}03/04/2026,9000000001,101,1\n03/24/2026,9000000001,101,1"
    assert load("sales", text).questions == [DATE_ORDER]
    load("sales", text, date_order="month-first")
    assert {sale.date.month for sale in Sale.objects.all()} == {3}


@pytest.mark.parametrize(("answer", "customers"), [("same", 1), ("separate", 2)])
def test_another_name_on_a_known_phone_is_asked_about(load, answer, customers):
    text = "date,phone,customer,code,quantity\n3/4/26,9000000001,Meena,101,1"
    assert load("sales", text).questions == [OTHER_NAMES]
    assert load("sales", text, other_names=answer).taken == 1
    assert Customer.objects.count() == customers


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("31/02/2026,9000000001,101,1", "not a date"),
        ("01/12/2026,9000000001,101,1", "future"),
        (",9000000001,101,1", "no date"),
        ("3/4/26,9000000005,101,1", "No customer"),
        ("3/4/26,9000000007,101,1", "share this phone"),
        ("3/4/26,9000000001,999,1", "not in the medicine list"),
        ("3/4/26,9000000001,101,0", "not above zero"),
    ],
)
def test_a_doubtful_sale_is_listed(load, row, cause):
    make_customer(phone="+919000000007"), make_customer(phone="+919000000007")
    assert cause in load("sales", HEADER + row).problems[0].cause
    assert stored() == []


@pytest.mark.parametrize("item", ["Warfarin 5", "Telma AM 40 Tab"])
def test_a_code_that_is_another_medicine_here_is_not_trusted(load, item):
    plan = load("sales", f"date,phone,code,item,quantity\n3/4/26,9000000001,101,{item},1")
    assert "code 101 is Telma" in plan.problems[0].cause


@pytest.mark.parametrize(
    ("columns", "cells"),
    [
        ("name", "Telma 40 Tab"),
        ("customer,name", "Test Patient One,Telma 40 Tab"),
        ("customer,code,name", ",101,Telma 40 Tab"),
        ("name,code", "Test Patient One,101"),
        ("name,item", "Test Patient One,Telma 40 Tab"),
    ],
)
def test_a_column_headed_name_is_whichever_name_no_other_column_gives(load, columns, cells):
    plan = load("sales", f"date,phone,{columns},quantity\n01/11/2026,9000000001,{cells},2")
    assert (plan.problems, plan.questions) == ([], [])
    assert stored() == [("+919000000001", "101", 2)]
