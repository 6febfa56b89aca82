import pytest

from calls.models import Memory, StandingCampaign
from pharmacy.admin import refills
from pharmacy.refills import usual_list
from tests.factories import make_customer, make_medicine, make_order
from tests.fakes.regulars import sell


@pytest.fixture
def late(desk, monday):
    customer = make_customer()
    sell(customer, make_medicine("Telma 40"), 70, 40)
    return customer


def listed(desk, view):
    return [
        row[0] for row in desk.open("pharmacy_usualmedicine_refills", view=view).context["rows"]
    ]


@pytest.mark.parametrize("large_shop", [0, refills.LARGE_SHOP])
def test_late_refills_are_listed_until_they_buy(desk, late, monkeypatch, large_shop):
    monkeypatch.setattr(refills, "LARGE_SHOP", large_shop)
    soon = make_customer()
    sell(soon, make_medicine(), 58, 28)
    assert (listed(desk, "late"), listed(desk, "due")) == ([late], [soon])
    sell(late, late.sales.first().medicine, 0)
    assert listed(desk, "late") == []


def test_refills_say_what_has_been_done_for_each_customer(desk, late):
    def shown():
        return desk.open("pharmacy_usualmedicine_refills").text

    assert "Refill calls are off" in shown()
    order = make_order(late)
    late.calls.create(outcome="no_answer", finalised=True)
    assert "4 Jan: No answer" in shown()
    assert f"{order}</a> of 4 Jan is not handed over" in shown()
    late.dials.create()
    assert "To be rung" in shown()


def test_refills_open_on_those_due_soon_when_nobody_is_late(desk, monday):
    sell(make_customer(), make_medicine(), 58, 28)
    assert desk.open("pharmacy_usualmedicine_refills").context["current_tab"].slug == "due"


def test_staff_enter_daily_use_and_see_it_on_the_customers_page(desk, late):
    entry = {"customer": late.pk, "medicine": late.sales.first().medicine_id, "unit": "pack"}
    page = desk.press("pharmacy_usualmedicine_add", daily_use=0.5, **entry)
    assert (page.context["usual"], usual_list(late)[0].daily_use) == (usual_list(late), 0.5)
    assert "already have an entry" in desk.press("pharmacy_usualmedicine_add", **entry).text


def test_a_medicine_never_bought_needs_an_amount(desk, late):
    entry = {"customer": late.pk, "medicine": make_medicine().pk, "unit": "pack"}
    assert "give the amount" in desk.press("pharmacy_usualmedicine_add", **entry).text


def test_staff_add_edit_and_forget_a_memory(desk, late):
    assert (
        "Write one of"
        in desk.press("calls_memory_add", customer=late.pk, kind="hour", value="3").text
    )
    assert "17:00" in desk.press("calls_memory_add", customer=late.pk, kind="hour", value="17").text
    memory = Memory.objects.get()
    assert "11:00" in desk.press("calls_memory_change", memory, customer=late.pk, value="11").text
    desk.press("calls_memory_remove", memory)
    assert not Memory.objects.exists()


def test_a_memory_cannot_be_moved_to_another_customer(desk, late):
    memory = Memory.objects.create(customer=late, kind="hour", value="17")
    desk.press("calls_memory_change", memory, customer=make_customer().pk, value="11")
    assert late.memories.get().value == "11"


def test_the_owner_turns_refill_calls_on(desk):
    desk.press("calls_standingcampaign_change", StandingCampaign.load(), on="on", days_ahead=3)
    assert StandingCampaign.objects.filter(on=True, days_ahead=3).exists()
