import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from calls.api import enrolling
from calls.erasing import erase_customer
from calls.models import Call, Dial
from pharmacy.models import BlockedNumber, Callback, Customer
from tests.factories import make_customer, make_line, make_medicine, make_order
from tests.fakes.racing import twice_at_once

LAKSHMI = {"name": "லட்சுமி", "phone": "098400 12345"}


def test_a_new_customer_has_no_consent_and_is_found_in_either_script(api):
    made = api("POST", "customers", LAKSHMI, expect=201)
    assert (made["phone"], made["consent"]) == ("+919840012345", False)
    make_customer()
    for term in ("lakshmi", "லட்சுமி", "91 98400 12345"):
        assert api("GET", "customers", {"search": term})["items"] == [made]
    assert str(made["id"]) in api("POST", "customers", LAKSHMI, expect=409)["detail"]


@pytest.mark.parametrize(
    ("change", "field"),
    [
        ({"phone": "12"}, "phone"),
        ({"phone": ""}, "phone"),
        ({"name": " "}, "name"),
        ({"name": "x" * 151}, "name"),
        ({"name": "a\0b"}, "name"),
        ({"notes": "\ud800"}, "notes"),
        ({"consent": True}, "consent_source"),
        ({"concent": True}, "concent"),
        ({"mode": "chatty"}, "mode"),
    ],
)
def test_a_refusal_names_the_field(api, change, field):
    refusal = api("POST", "customers", LAKSHMI | change, expect=422)
    assert [error["field"] for error in refusal["errors"]] == [field]
    assert not Customer.objects.exists()


def test_a_batch_takes_the_good_rows_once_and_explains_the_rest(api):
    son = LAKSHMI | {"name": "Ravi", "consent": True, "consent_source": "Signed form"}
    batch = {"customers": [LAKSHMI, LAKSHMI | {"phone": "12"}, son, son | {"name": "RAVI"}]}
    rows = api("POST", "customers/batch", batch)["rows"]
    assert [row["result"] for row in rows] == ["created", "refused", "created", "exists"]
    assert "not a valid phone" in rows[1]["detail"]
    assert rows[2]["id"] == rows[3]["id"] == Customer.objects.get(consent_at__isnull=False).pk
    assert api("POST", "customers/batch", batch)["created"] == 0


def test_requests_past_a_limit_or_malformed_are_refused(api):
    too_many = {"customers": [LAKSHMI] * 1001}
    assert "1000" in api("POST", "customers/batch", too_many, expect=422)["detail"]
    assert "2.5 MB" in api("POST", "customers", {"name": "x" * 3_000_000}, expect=413)["detail"]
    assert "200" in api("GET", "customers?limit=201", expect=422)["detail"]
    api("POST", "customers", "{", expect=400)
    api("POST", "customers", "[]", expect=422)
    api("GET", f"customers/{10**30}", expect=404)
    api("GET", "nothing-here", expect=404)


def test_a_change_touches_only_what_was_sent(api):
    customer = make_customer(notes="Deaf in one ear", slow_voice=True)
    path = f"customers/{customer.pk}"
    changed = api("PATCH", path, {"phone": "9840012345"})
    assert changed["phone"] == "+919840012345"
    assert (changed["notes"], changed["slow_voice"]) == ("Deaf in one ear", True)
    api("PATCH", path, {"consent": False}, expect=422)
    withdrawn = api("PATCH", path, {"consent": False, "consent_source": "At the counter"})
    assert (withdrawn["consent"], withdrawn["consent_source"]) == (False, "At the counter")
    api(
        "PATCH",
        f"customers/{make_customer(name=customer.name).pk}",
        {"phone": "9840012345"},
        expect=422,
    )


def test_a_change_cannot_bring_an_erased_number_back(api):
    erased, relative = (make_customer(phone="+919840012345") for _ in range(2))
    erase_customer(customer=erased)
    refusal = api("PATCH", f"customers/{make_customer().pk}", {"phone": "9840012345"}, expect=422)
    assert "was erased" in refusal["detail"]
    api("PATCH", f"customers/{relative.pk}", {"phone": "9840012345", "notes": "Still theirs"})


def test_consent_sent_with_a_new_phone_does_not_lift_a_dont_call(api):
    customer = make_customer()
    BlockedNumber.objects.create(phone=customer.phone)
    whole_record = {"phone": "9840012345", "consent": True, "consent_source": "Old form"}
    assert not api("PATCH", f"customers/{customer.pk}", whole_record)["consent"]


def test_pages_cover_every_customer_once(api):
    ids = [make_customer().pk for _ in range(5)]
    pages = [api("GET", f"customers?limit=2&offset={offset}") for offset in (0, 2, 4)]
    assert [each["id"] for page in pages for each in page["items"]] == ids[::-1]
    assert pages[0]["count"] == 5


def add_records(customer):
    make_line(order := make_order(customer))
    make_line(order, medicine=None)
    Callback.objects.create(customer=customer, reason="Stock", medicine=make_medicine())
    dial = Dial.objects.create(customer=make_customer(), reason="Test")
    Call.objects.create(customer=customer, order=order, dial=dial)


@pytest.mark.parametrize("kind", ["orders", "callbacks", "calls"])
def test_a_customers_lists_hold_only_their_records(api, kind):
    add_records(customer := make_customer())
    add_records(make_customer())
    [record] = api("GET", f"customers/{customer.pk}/{kind}")["items"]
    assert record["customer"]["id"] == customer.pk


def test_no_list_makes_more_queries_as_it_grows(api):
    customer = make_customer()
    paths = ["customers", "orders", "calls", "calls/active", "calls/queue"]
    paths += [f"customers/{customer.pk}/{kind}" for kind in ("orders", "callbacks", "calls")]

    def queries(path):
        with CaptureQueriesContext(connection) as made:
            api("GET", path)
        return len(made)

    add_records(customer)
    for path in paths:
        api("GET", path)  # the token's first use is noted, and so is each first visit
    few = {path: queries(path) for path in paths}
    for _ in range(4):
        add_records(customer)
    assert {path: queries(path) for path in paths} == few
    assert max(few.values()) <= 9


def test_one_batch_sent_twice_at_once_adds_nobody_twice(transactional_db, api):
    batch = {"customers": [LAKSHMI]}
    results = twice_at_once(
        lambda: api("POST", "customers/batch", batch), meeting_after=(enrolling, "ErasedNumbers")
    )
    assert (sorted(each["created"] for each in results), Customer.objects.count()) == ([0, 1], 1)
