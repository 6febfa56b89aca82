from datetime import date
from decimal import Decimal

import pytest
from django.core.exceptions import ValidationError
from django.utils import timezone

from pharmacy.imports.plans import DECIMALS
from pharmacy.models import Callback, Medicine
from tests.factories import make_customer, make_line, make_medicine, make_prescription


def stored(*fields):
    return list(Medicine.objects.order_by("id").values_list(*fields))


def test_marg_report_gives_packs_loose_stock_and_summed_batches(load):
    plan = load("medicines", "marg_stock_report.csv")
    assert stored("name", "pack", "stock", "loose") == [
        ("OMEE D CAP", 20, 1, 19),
        ("ENTROQUIN TAB", 20, 3, 14),
        ("ACEMIZ MR TAB", 10, 11, 8),
        ("CLAVAM 625MG", 10, 7, 0),
        ("DISPO VAN 5CC", 100, None, 0),
        ("ABDOMINAL BELT FLA.[LARGE]", 1, 2, 0),
        ("TYNOR KNEE CAP XL", 1, 5, 0),
    ]
    [problem] = plan.problems
    assert problem.row == 10
    assert "5 or 50" in problem.cause
    assert timezone.localdate(Medicine.objects.get(code="C1").counted_at) == date(2026, 11, 24)


def test_vyapar_items_keep_an_empty_stock_uncounted(load):
    load("medicines", "vyapar_items.csv")
    assert stored("code", "stock", "price") == [("P1", 100, 32), ("P2", None, 110)]
    assert Medicine.objects.get(code="P2").counted_at is None


def test_public_list_layouts_are_known(load):
    load("medicines", "Identifier,Product Name\n1585891000189107,Examplin\n")
    load("medicines", "Sr No,Drug Code,Generic Name,Unit Size,MRP\n1,7,Aspirin 75 mg,14's,5.16\n")
    assert stored("code", "name", "pack", "price") == [
        ("1585891000189107", "Examplin", None, None),
        ("7", "Aspirin 75 mg", 14, Decimal("5.16")),
    ]


def test_a_stock_only_file_changes_nothing_else(load, time_machine):
    before = make_medicine(code="D1", generic="Paracetamol", schedule="H", stock=1, loose=4)
    time_machine.shift(60)
    plan = load("medicines", "code,generic,stock\nD1,,9\nD2,,3\n")
    assert stored("name", "generic", "schedule", "pack", "stock", "loose") == [
        ("Dolo 650", "Paracetamol", "H", 15, 9, 0)
    ]
    assert Medicine.objects.get().changed_at > before.changed_at
    assert [problem.row for problem in plan.problems] == [3]


def test_medicines_without_codes_keep_theirs(load):
    text = "name,strength,pack\nTelma,40mg,15\nTelma,80mg,15\nDolo,,\nDolo,,10\n"
    load("medicines", text)
    first = stored("id", "code")
    assert load("medicines", text).counts == {"unchanged": 4}
    assert stored("id", "code") == first


def test_a_new_pack_size_updates_a_medicine_without_a_code(load):
    load("medicines", "name,pack\nDolo,10\n")
    load("medicines", "name,pack\nDolo,15\n")
    assert stored("pack") == [(15,)]
    load("medicines", "name,pack\nDolo,10\nDolo,15\n")
    assert stored("pack") == [(15,), (10,)]


def test_a_later_file_supplies_the_code_and_may_lose_its_zeros(load):
    for text in ("name\nDolo 650", "code,name\n007,DOLO 650", "code,name\n7,Dolo 650"):
        load("medicines", text)
    assert stored("code") == [("007",)]


@pytest.mark.parametrize("name", ["Warfarin 40", "Telma 80", "Telma H 40", "Telma 2.40"])
def test_a_bought_medicine_does_not_become_another(load, name):
    make_line(medicine=make_medicine("Telma 40", code="101"))
    assert load("medicines", f"code,name\n101,{name}\n").left_out == 1
    assert stored("name") == [("Telma 40",)]


def test_a_bought_medicine_may_be_respelt_but_keeps_its_strength(load):
    make_line(medicine=make_medicine("Telma", code="101", strength="40mg"))
    load("medicines", "code,name,strength\n101,TELMA 40MG TAB,40.0 mg\n")
    assert load("medicines", "code,strength\n101,80mg\n").left_out == 1
    assert stored("name", "strength") == [("TELMA 40MG TAB", "40.0 mg")]


def test_nor_does_one_on_a_usual_list_or_a_prescription_become_another(load):
    customer = make_customer()
    customer.usual_medicines.create(medicine=make_medicine("Telma 40", code="101"))
    make_prescription(customer, make_medicine("Pan 40", code="102"))
    assert load("medicines", "code,name\n101,Warfarin 5\n102,Alprax 1\n").left_out == 2


@pytest.mark.parametrize("other", ["Stock (₹)", "Stock (Value)", "Stock (Min)"])
def test_the_worth_or_the_minimum_of_stock_is_not_its_count(load, other):
    load("medicines", f"name,{other},Stock (strips),Price (cost),MRP\nDolo,900,3,24,32\n")
    assert stored("stock", "price") == [(3, 32)]


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("B,Telma,15,H,many", "not a number"),
        ("B,Telma,15,H,-2", "below zero"),
        ("B,Telma,15,H,99999999999", "too large"),
        ("B,Telma,0,H,2", "pack is 0"),
        ("B,Telma,15,Z,2", "schedule"),
        ("B,,15,H,2", "no name"),
        (",,15,,2", "no name"),
        (f"B,{'x' * 251},15,H,2", "longer than 250"),
        ("B,Telma, 40,15,H,2", "more cells"),
        ("1.58589E+15,Telma,15,H,2", "shortened"),
        ("B,Telma,15,H,2\nB,Amlong,15,H,2", "differ in name"),
        ("B,Telma,15,H,2\nB,Telma,15,H,3", "different stock"),
    ],
)
def test_a_bad_row_is_listed_and_the_rest_go_in(load, rows, cause):
    plan = load("medicines", f"code,name,pack,schedule,stock\nA,Dolo,15,,1\n{rows}\n")
    assert stored("code") == [("A",)]
    assert plan.problems[0].row == 3
    assert cause in plan.problems[0].cause


@pytest.mark.parametrize(
    ("answers", "stock"),
    [({}, (None, 0)), ({"decimals": "loose"}, (2, 5)), ({"decimals": "fraction"}, (2, 10))],
)
def test_decimal_stock_is_asked_about(load, answers, stock):
    plan = load("medicines", "name,pack,stock\nDolo,20,2.5\n", **answers)
    assert stored("stock", "loose") == [stock]
    assert plan.questions == ([] if answers else [DECIMALS])


def test_stock_in_tablets_becomes_packs(load):
    load("medicines", "name,pack,Stock (tablets)\nDolo,15,100\n")
    assert stored("stock", "loose") == [(6, 10)]


def test_a_batch_counts_until_its_month_ends(load):
    load("medicines", "name,stock,exp\nDolo,1,01-Nov-26\nDolo,2,10/26\nDolo,4,Jan-27\n")
    assert stored("stock") == [(5,)]


def test_stock_is_not_summed_without_one_of_its_batches(load):
    load("medicines", "code,name,schedule,stock,batch\nA,Dolo,H,1,B1\nA,Dolo,Z,2,B2\n")
    assert stored("stock") == [(None,)]


def test_an_old_report_does_not_replace_a_newer_count(load):
    load("medicines", "name,stock\nDolo,1\n")
    load("medicines", "Stock as on 20/11/2026\nname,stock\nDolo,9\n")
    assert stored("stock") == [(1,)]
    with pytest.raises(ValidationError, match="future"):
        load("medicines", "Stock as on 01/12/2026\nname,stock\nDolo,9\n")


def test_only_restocked_medicines_make_their_callbacks_due(load):
    for code, stock in (("A", 0), ("B", 0), ("C", 1)):
        medicine = make_medicine(code=code, stock=stock)
        Callback.objects.create(customer=make_customer(), kind="stock", medicine=medicine)
    load("medicines", "code,stock\nA,3\nB,0\n")
    assert [c.medicine.code for c in Callback.objects.exclude(due_at=None)] == ["A"]


def test_a_failure_while_saving_keeps_nothing(load, monkeypatch):
    monkeypatch.setattr("pharmacy.imports.medicines.wake_stock_callbacks", lambda: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        load("medicines", "name\nDolo\n")
    assert stored("name") == []


def test_the_narcotic_flag_is_imported_and_an_empty_cell_leaves_it(load):
    load("medicines", "code,name,Narcotic\nA,Calmpose,Y\nB,Dolo,N\n")
    load("medicines", "code,name,psychotropic\nA,Calmpose,\n")
    assert sorted(stored("code", "psychotropic")) == [("A", True), ("B", False)]


@pytest.mark.parametrize("stock", ["2.1", "2,1"])
def test_an_unclear_loose_count_is_shown_how_to_be_written(load, stock):
    plan = load("medicines", f"name;pack;stock\nDolo 650;15;{stock}", decimals="loose")
    assert "like 2:1." in str(plan.problems)


def test_a_code_given_to_another_brand_keeps_nothing_of_the_old(load):
    header = "code,name,generic,strength,form,pack,schedule,narcotic,stock,price"
    load("medicines", f"{header}\n101,Alprax 0.5,Alprazolam,0.5mg,tablet,15,H1,yes,4,50\n")
    Medicine.objects.get().aliases.create(spelling="அல்ப்ராக்ஸ்")
    [note] = load("medicines", "code,name\n101,Dolo 650\n").problems
    assert "was Alprax 0.5" in note.cause
    assert stored("name", "generic", "strength", "form", "schedule", "psychotropic") == [
        ("Dolo 650", "", "", "", "", False)
    ]
    assert stored("pack", "stock", "price", "aliases") == [(None, None, None, None)]


@pytest.mark.parametrize(("generic", "kept"), [("Alprazolam",) * 2, ("Alprazolam 0.5mg", "")])
def test_a_code_given_to_another_strength_stays_restricted(load, generic, kept):
    make_medicine("Alprax 0.5", code="101", generic=generic, strength="0.5mg", schedule="H1")
    load("medicines", "code,name\n101,Alprax 1\n")
    assert stored("generic", "strength", "schedule") == [(kept, "", "H1")]


def test_a_medicine_that_someone_waits_for_does_not_become_another(load):
    medicine = make_medicine("Telma 40", code="101")
    Callback.objects.create(customer=make_customer(), kind="stock", medicine=medicine)
    assert load("medicines", "code,name\n101,Warfarin 5\n").left_out == 1
