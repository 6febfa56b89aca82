"""The shop's side: setting a home up, and sending its order out."""

import pytest
from django.contrib.auth.models import User
from django.test import Client

from calls.erasing import erase_customer
from pharmacy.models import CareHome, GroupOrder, HomeLogin, Order, OrderLine, Resident, Shop
from pharmacy.models.privacy import Access
from pharmacy.services.orders import release_order
from tests.factories import make_customer, make_line, make_order
from tests.staff import Desk, url

PASSWORD = "a long phrase"


@pytest.fixture
def desk(ours):
    return Desk()


def press(desk, group, label):
    buttons = desk.open("pharmacy_grouporder_change", group).context["buttons"]
    [button] = [each for each in buttons if label.lower() in each.label.lower()]
    return (desk.post if button.post else desk.get)(button.url, follow=True)


def test_an_owner_sets_up_a_home_whose_staff_then_see_its_resident(desk):
    desk.press("pharmacy_carehome_add", name="New home")
    home, customer = CareHome.objects.get(name="New home"), make_customer(name="Amala")
    desk.press("pharmacy_resident_add", home=home.pk, customer=customer.pk)
    assert not Resident.objects.exists()  # it must be said how they agreed
    desk.press("pharmacy_resident_add", home=home.pk, customer=customer.pk, consent_source="Form")
    twice = {"password1": PASSWORD, "password2": PASSWORD}
    desk.press("pharmacy_carehome_new_login", home, username="rani", **twice)
    nurse = Client()
    board = nurse.post("/home/login/", {"username": "rani", "password": PASSWORD}, follow=True)
    assert "Amala" in board.text
    assert "rani" not in desk.open("auth_user_changelist").text
    desk.press("pharmacy_carehome_edit", home, name="Renamed")
    desk.press("pharmacy_resident_delete", Resident.objects.get(), post="yes")
    board = nurse.get("/home/").text
    assert ("Renamed" in board, "Amala" in board) == (True, False)


def test_a_login_is_switched_off_and_on_only_from_its_own_home(desk, ours, theirs):
    def send(page, home, **fields):
        login = HomeLogin.objects.get(user=ours.user)
        desk.post(f"{url(f'pharmacy_carehome_{page}', home.record)}?login={login.pk}", fields)
        return User.objects.get(pk=ours.user.pk).is_active

    assert send("switch_off", theirs)
    assert not send("switch_off", ours)
    assert send("login_password", ours, new_password1="new phrase", new_password2="new phrase")


def test_the_shops_own_look_at_a_homes_residents_is_logged(desk, ours):
    resident = ours.admit("Amala")
    desk.press("pharmacy_carehome_order", ours.record, resident=resident.pk)
    desk.press("pharmacy_carehome_order", ours.record, **ours.order_form(resident))
    group = GroupOrder.objects.get()
    Order.objects.update(status=Order.Status.RELEASED)
    desk.open("pharmacy_carehome_change", ours.record)
    desk.open("pharmacy_grouporder_change", group)
    desk.open("pharmacy_grouporder_paper", group)
    logged = Access.objects.filter(customer=resident.customer, via=Access.Via.ADMIN)
    pages = {"Board", "Order form", str(group), "Delivery note"}
    assert set(logged.values_list("what", flat=True)) == pages


def test_released_orders_go_out_together_and_an_unchecked_one_stays(desk, ours):
    residents = [ours.admit(name) for name in ("Amala", "Babu", "Chitra")]
    desk.press("pharmacy_carehome_order", ours.record, **ours.order_form(*residents))
    group = GroupOrder.objects.get()
    make_line(make_order())
    waiting = press(desk, group, "Release 3").context["cl"].result_list
    assert set(waiting) == set(group.orders.all())
    for order in group.orders.exclude(customer__name="Chitra"):
        release_order(order=order, by=desk.user)
    note = press(desk, group, "Delivery note")
    assert note.context["totals"] == [("Amalacillo", "2 packs"), ("Babucillo", "2 packs")]
    assert "checked them: Chitra" in note.text
    press(desk, group, "Picked")
    press(desk, group, "Delivered")
    statuses = group.orders.order_by("pk").values_list("status", flat=True)
    assert list(statuses) == ["delivered", "delivered", "review"]


def test_what_is_still_to_follow_is_not_in_the_total_that_the_home_signs_for(desk, ours):
    ours.order(ours.admit("Amala"), ours.admit("Babu"))
    Order.objects.update(status=Order.Status.RELEASED)
    OrderLine.objects.filter(medicine__name="Babucillo").update(out_of_stock=True)
    note = desk.open("pharmacy_grouporder_paper", GroupOrder.objects.get())
    assert "Out of stock: to follow" in note.text
    assert note.context["totals"] == [("Amalacillo", "2 packs")]


def test_the_shop_rings_residents_and_reads_the_homes_log(desk, ours):
    amala = ours.admit("Amala")
    ours.get()
    page = desk.press("pharmacy_carehome_ring", ours.record, resident=amala.pk)
    assert page.context["original"].dials.get().customer == amala.customer
    assert [row.username for row in desk.listed("pharmacy_access", via__exact="care_home")] == [
        "Anandam-nurse"
    ]


def test_erasing_a_resident_leaves_the_rest_of_the_group(desk, ours):
    amala, babu = ours.admit("Amala"), ours.admit("Babu")
    ours.order(amala, babu)
    Order.objects.update(status="delivered")
    erase_customer(customer=amala.customer, by=desk.user)
    page = ours.get(f"orders/{GroupOrder.objects.get().pk}/").text
    assert ("Amala" in page, "Babu" in page) == (False, True)


def test_the_menu_has_care_homes_only_when_they_are_turned_on(desk):
    assert "Care homes" in desk.open("index").text
    Shop.objects.update(uses_care_homes=False)
    assert "Care homes" not in desk.open("index").text
