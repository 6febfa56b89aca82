import pytest
from django.core.exceptions import ValidationError

from pharmacy.imports import customers
from pharmacy.models import BlockedNumber, Customer, Shop
from tests.factories import make_customer
from tests.fakes.racing import twice_at_once

PHONE = "+919000000001"


def stored(*fields):
    return list(Customer.objects.order_by("id").values_list(*fields))


@pytest.mark.parametrize(
    "phone",
    ["9000000001.0", "090000 00001", "919000000001", "+91 90000-00001", "'09000000001"],
)
def test_any_form_of_a_phone_is_the_same_customer(load, phone):
    make_customer(name="Meena R", phone=PHONE)
    assert load("customers", f"name,phone\nMEENA. R,{phone}\n").counts == {"unchanged": 1}


def test_google_contacts_come_in_without_consent(load):
    plan = load("customers", "google_contacts.csv")
    assert stored("name", "phone", "consent") == [
        ("Test One", PHONE, False),
        ("சோதனை", "+919000000002", False),
    ]
    assert [(p.row, p.left_out) for p in plan.problems] == [(3, False), (4, True)]


def test_a_contact_is_known_by_their_second_phone(load):
    make_customer(name="சோதனை", phone="+919000000003")
    assert load("customers", "google_contacts.csv").counts == {"new": 1, "updated": 1}


def test_people_who_share_a_phone_stay_separate(load):
    for _ in range(2):
        load("customers", f"name,phone,consent\nமாலா,{PHONE},yes\nமீலா,{PHONE},no\n")
    assert stored("name", "consent") == [("மாலா", True), ("மீலா", False)]


def test_consent_changes_only_when_the_file_states_it(load):
    load("customers", f"name,phone,consent,address\nMeena,{PHONE},Y,Madurai\n")
    first = stored("consent", "consent_source", "address", "consent_at")
    assert first[0][:3] == (True, "Imported from list.csv", "Madurai")
    assert first[0][3]
    for text in ("\nMeena,{}", ",consent,address\nMeena,{},,", ",consent\nMeena,{},yes"):
        load("customers", "name,phone" + text.format(PHONE))
        assert stored("consent", "consent_source", "address", "consent_at") == first
    load("customers", f"name,phone,consent\nMeena,{PHONE},no\n")
    assert stored("consent") == [(False,)]


def test_a_refusal_and_notes_recorded_by_staff_outlast_an_old_list(load):
    refusal = {"consent": False, "consent_at": "2026-11-01 10:00Z", "consent_source": "Counter"}
    make_customer(name="Meena", phone=PHONE, notes="Hard of hearing", **refusal)
    load("customers", f"name,phone,consent,notes\nMeena,{PHONE},yes,Regular\n")
    assert stored("consent", "notes") == [(False, "Hard of hearing")]
    load("customers", f"name,phone,consent,consent date\nMeena,{PHONE},yes,20/11/2026\n")
    assert stored("consent") == [(True,)]


def test_an_imported_refusal_outlasts_a_yes_that_is_dated_before_it(load):
    old = f"name,phone,consent,consent date\nMeena,{PHONE},yes,01/03/2026\n"
    for text in (old, f"name,phone,consent\nMeena,{PHONE},no\n", old):
        load("customers", text)
    assert stored("consent") == [(False,)]


@pytest.mark.parametrize("rows", ["{0},no,Klingon", "{0},no,\n{0},yes,"])
def test_a_refusal_holds_whatever_else_is_wrong_with_its_rows(load, rows):
    make_customer(name="Meena", phone=PHONE)
    plan = load("customers", "name,phone,consent,language\n" + rows.format(f"Meena,{PHONE}"))
    assert stored("consent", "consent_source") == [(False, "Imported from list.csv")]
    assert "Their consent is withdrawn" in str(plan.problems)


@pytest.mark.parametrize("header", ["do_not_call", "Don't call", "Opted out", "Do not disturb"])
def test_blocked_numbers_are_counted_in_the_report(load, header):
    make_customer(name="Meena", phone=PHONE)
    plan = load("customers", f"name,phone,{header}\nMeena,{PHONE},yes\n")
    assert plan.remarks == ["Numbers added to the do-not-call list: 1."]
    assert BlockedNumber.objects.get().phone == PHONE


def test_consent_to_something_else_is_not_consent_to_calls(load):
    load("customers", f"name,phone,Consent (SMS)\nMeena,{PHONE},yes\n")
    assert stored("consent") == [(False,)]


def test_a_file_can_block_a_number_but_never_unblock_it(load):
    load("customers", f"name,phone,do_not_call\nMeena,{PHONE},yes\n")
    plan = load("customers", f"name,phone,consent,do_not_call\nMeena,{PHONE},yes,no\n")
    assert BlockedNumber.objects.get().phone == PHONE
    assert "do-not-call" in plan.problems[0].cause


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("Meena,12345,yes", "not a valid phone"),
        ("Meena,90000 FLOWR,yes", "not a valid phone"),
        ("Meena,9.19E+11,yes", "shortened"),
        (f",{PHONE},yes", "no name"),
        (f"Meena,{PHONE},maybe", "neither yes nor no"),
        (f"Meena,{PHONE},yes\nMeena,{PHONE},no", "disagree"),
    ],
)
def test_a_doubtful_row_is_listed(load, rows, cause):
    plan = load("customers", f"name,phone,consent\n{rows}\n")
    assert cause in plan.problems[0].cause
    assert stored("name") == []


def test_a_doctors_number_is_never_taken(load):
    text = f"Patient,Mobile No (Doctor),Mobile\nMeena,{PHONE},\nRavi,,{PHONE}\n"
    assert load("customers", text).left_out == 2
    assert load("customers", f"First Name,Name Prefix,Phone 1 - Value\nRao,Dr.,{PHONE}").left_out
    with pytest.raises(ValidationError, match="doctor"):
        load("customers", text, {"phone": "2"})
    assert stored("name") == []


@pytest.mark.parametrize("header", ["Consent (Y/N)", "Consent（Y/N）"])
def test_a_header_is_known_by_its_words_before_any_bracket(load, header):
    load("customers", f"name,phone,{header}\nMeena,{PHONE},Y\n")
    assert stored("consent") == [(True,)]


def test_one_list_imported_twice_at_once_adds_nobody_twice(transactional_db, load):
    Shop.load()
    text = f"name,phone\nMeena,{PHONE}\n"
    twice_at_once(lambda: load("customers", text), meeting_after=(customers, "People"))
    assert stored("name") == [("Meena",)]


@pytest.mark.parametrize(
    ("header", "cells"),
    [
        ("Name,Surname", "Meena,Raman"),
        ("Patient name,Patient surname", "Meena,Raman"),
        ("Name,Middle name,Surname", "Meena Raman,K,RAMAN"),
        ("Name,First name,Last name", ",Meena,Raman"),
    ],
)
def test_a_surname_in_its_own_column_is_kept_once(load, header, cells):
    load("customers", f"{header},phone\n{cells},{PHONE}\n")
    load("medicines", "code,name\n101,Dolo 650\n")
    sales = load("sales", f"{header},phone,date,code,quantity\n{cells},{PHONE},2026-11-20,101,1\n")
    assert (stored("name"), sales.taken) == ([("Meena Raman",)], 1)


def test_a_surname_does_not_double_someone_on_file_without_it(load):
    make_customer(name="Meena", phone=PHONE)
    load("customers", f"Name,Surname,phone,consent\nMeena,Raman,{PHONE},no\n")
    assert stored("name", "consent") == [("Meena", False)]
