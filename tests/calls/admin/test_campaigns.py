import pytest

from calls.dialling.campaigns import start_campaign
from calls.models import Call, Campaign, Dial, Dialler, Turn
from pharmacy.models import BlockedNumber, Customer
from pharmacy.roles import Role
from tests.factories import make_customer, make_order
from tests.staff import Desk


def test_the_confirmation_says_who_is_skipped_and_why_and_starts_nothing(desk, monday):
    make_customer()
    silent, blocked = make_customer(consent=False), make_customer()
    BlockedNumber.objects.create(phone=blocked.phone)
    page = desk.act("pharmacy_customer", "campaign")
    assert page.context["skipped"] == [
        ("No recorded consent", 1, [silent]),
        ("Asked not to be called", 1, [blocked]),
    ]
    assert "Ring 1 customer<" in page.text
    assert not Campaign.objects.exists()


def test_a_campaign_takes_the_filtered_list_and_may_start_later(desk, monday):
    wanted, _ = make_customer(name="Kamala"), make_customer(name="Joseph")
    form = {"query": "?q=kamala", "confirmed": 1, "attempts": 2}
    page = desk.act("pharmacy_customer", "campaign", **form, starts_at="2027-01-03T11:00")
    assert "That time has passed" in page.text
    page = desk.act("pharmacy_customer", "campaign", **form, starts_at="2027-01-05T11:00")
    assert "Scheduled" in page.text
    assert (Dial.objects.get().customer, Dial.objects.get().due_at.day) == (wanted, 5)


@pytest.mark.parametrize(("tick", "rung"), [({}, 1), ({"ring_served": "on"}, 2)])
def test_those_just_served_are_left_out_unless_staff_say(desk, monday, tick, rung):
    make_customer()
    make_order(make_customer())
    assert "1 skipped.</b> Bought or ordered" in desk.act("pharmacy_customer", "campaign").text
    desk.act("pharmacy_customer", "campaign", confirmed=1, attempts=1, **tick)
    assert Dial.objects.count() == rung


def test_counter_staff_cannot_start_one_by_posting(desk):
    make_customer()
    Desk(Role.COUNTER).act("pharmacy_customer", "campaign", confirmed=1, attempts=1)
    assert not Campaign.objects.exists()


def test_pause_resume_and_cancel_move_its_waiting_calls(desk):
    make_customer()
    campaign, _ = start_campaign(customers=Customer.objects.all())
    for step, status in [("pause", "paused"), ("resume", "queued"), ("cancel", "cancelled")]:
        desk.press(f"calls_campaign_{step}", campaign)
        assert Dial.objects.get().status == status
    assert "is cancelled" in desk.press("calls_campaign_resume", campaign).text


def test_retry_rings_only_the_unanswered(desk):
    missed, reached = make_customer(), make_customer()
    campaign, _ = start_campaign(customers=Customer.objects.all())
    Dial.objects.update(status="dialled")
    for customer, outcome in [(missed, "no_answer"), (reached, "order")]:
        Call.objects.create(
            customer=customer, dial=customer.dials.get(), outcome=outcome, finalised=True
        )
    assert desk.listed("calls_call", dial__campaign=campaign.pk, outcome__exact="order") == [
        reached.calls.get()
    ]
    desk.press("calls_campaign_retry", campaign)
    assert Dial.objects.waiting().get().customer == missed


def test_anyone_stops_all_dialling_and_every_page_says_so(desk):
    counter = Desk(Role.COUNTER)
    counter.press("calls_dial_stop")
    assert f"{counter.user} stopped it" in desk.open("pharmacy_order_changelist").text
    desk.press("calls_dial_resume")
    assert not Dialler.load().stopped


def test_a_call_log_shows_what_was_cut_off_and_where_the_time_went(desk, monday):
    call = Call.objects.create(customer=make_customer(), carrier="simulated", connected_at=monday)
    Turn.objects.create(
        call=call,
        number=0,
        result={"assistant_speech": "ஒன்று இரண்டு", "agent_action": {"type": "SAVE_ORDER"}},
        lines=[],
        played="ஒன்று",
        cut=True,
        timings_ms={"recognition": 301.2, "reply": 412.0},
    )
    text = desk.open("calls_call_change", call).text
    for shown in ["<s> இரண்டு</s>", "Replied in 412 ms", "Recognition 301 ms", "Order saved"]:
        assert shown in text
    desk.press("calls_call_end", call)
    assert Call.objects.get().end_request == "staff"


def test_a_do_not_disturb_refusal_is_shown_as_such(desk):
    Call.objects.create(customer=make_customer(), status="failed", outcome="do_not_disturb")
    assert (
        "do-not-disturb register</span>" in desk.open("calls_call_changelist", view="failed").text
    )
