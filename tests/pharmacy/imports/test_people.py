"""Old lists go on naming people as they were before staff merged or corrected them."""

import pytest

from calls.api.enrolling import edit_customer, enrol_customers
from calls.erasing import erase_customer
from pharmacy.models import Customer, Sale
from pharmacy.services.customers import merge_customers
from tests.factories import make_medicine

LIST = """name,phone,consent,address
Kamakshi,9840000001,{},Car Street
Kamatchi,9840000001,,Old house
Kamakshi V,9840000002,{},Old house
"""


@pytest.fixture
def merged(load):
    load("customers", LIST.format("no", "yes"))
    keep, *twins = Customer.objects.order_by("pk")
    merge_customers(keep=keep, duplicates=twins)
    return Customer.objects.get()


def test_a_merged_duplicate_does_not_return_and_its_row_changes_nothing(load, merged):
    plan = load("customers", LIST.format("", "yes"))
    assert list(Customer.objects.values_list("consent", "address")) == [(False, "Car Street")]
    assert ["now on file as Kamakshi" in each.cause for each in plan.problems] == [True, True]
    [result] = enrol_customers(rows=[{"name": "kamakshi v", "phone": "9840000002", "consent": 0}])
    assert result == (merged.pk, False)


def test_a_refusal_under_a_former_name_holds(load, merged):
    Customer.objects.update(consent=True)
    load("customers", LIST.format("", "no"))
    assert not Customer.objects.get().consent


def test_a_do_not_call_on_a_former_phone_follows_the_person(load, merged):
    Customer.objects.update(consent=True)
    load("customers", "name,phone,do_not_call\nKamakshi V,9840000002,yes\n")
    assert not Customer.objects.get().consent


def test_bills_under_a_former_name_or_phone_are_theirs(load, merged):
    code = make_medicine().code
    bills = f"01/11/2026,9840000001,Kamatchi,{code},1\n02/11/2026,9840000002,,{code},1\n"
    load("sales", f"date,phone,customer,code,quantity\n{bills}")
    assert [sale.customer for sale in Sale.objects.all()] == [merged, merged]


def test_a_corrected_wrong_number_is_not_imported_again(load):
    load("customers", text := "name,phone,consent\nMeena,9840000009,yes\n")
    Customer.objects.update(wrong_number=True)
    edit_customer(customer=Customer.objects.get(), changes={"phone": "9840000008"})
    load("customers", text)
    assert list(Customer.objects.values_list("phone", "wrong_number")) == [("+919840000008", False)]


def test_erasure_covers_their_former_phones(load, merged):
    erase_customer(customer=merged)
    assert load("customers", LIST.format("", "yes")).left_out == 3
    assert not Customer.objects.exists()
