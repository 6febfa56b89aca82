import io
import json

import pytest
from django.core.management import CommandError, call_command

from calls.models import Call, Dial
from pharmacy.models import Alert, Callback, Customer, Order, OrderLine
from pharmacy.models.privacy import Access
from tests.factories import make_customer

pytestmark = pytest.mark.django_db(transaction=True)
PHONE = "9000000002"
THREE = "டோலோ 650 ரெண்டு அட்டை பான் 40 ஒரு அட்டை டெல்மா 40 மூணு அட்டை"


@pytest.fixture
def run(monkeypatch):
    def command(*words, said=()):
        monkeypatch.setattr("sys.stdin", io.StringIO("".join(f"{line}\n" for line in said)))
        printed = io.StringIO()
        call_command(*words, stdout=printed, stderr=io.StringIO())
        return printed.getvalue().splitlines()

    command("seed")
    return command


def test_three_medicines_take_three_turns_and_later_input_is_ignored(run):
    printed = run("chat", PHONE, "--json", "--save", said=["ஆமா", THREE, "சரி", "டோலோ வேணும்"])
    turns = [json.loads(line) for line in printed]
    assert [turn["awaiting"] for turn in turns] == ["identity", "order", "confirmation", None]
    assert turns[-1]["agent_action"]["type"] == "SAVE_ORDER"
    assert list(OrderLine.objects.order_by("pk").values_list("medicine__code", "quantity")) == [
        ("D001", 2),
        ("D096", 1),
        ("D042", 3),
    ]
    call = Call.objects.get()
    assert (call.outcome, call.customer.status) == ("order", "order_placed")
    assert THREE in call.transcript


def test_chat_is_practice_unless_told_to_save(run):
    run("chat", PHONE, said=["ஆமா", THREE, "நெஞ்சு ரொம்ப வலிக்குது"])
    assert not any(model.objects.exists() for model in (Call, Order, Alert, Callback))
    assert Access.objects.get(via="command").customer.phone.endswith(PHONE)


def test_the_end_of_input_is_a_silent_hang_up_that_loses_nothing(run):
    assert len(run("chat", PHONE, "--save", said=["ஆமா", THREE])) == 3
    assert list(OrderLine.objects.values_list("state", "confirmed")) == [("review", False)] * 3


def test_a_shared_phone_needs_a_name(run):
    make_customer(name="Kala", phone=f"+91{PHONE}")
    with pytest.raises(CommandError, match="--name"):
        run("call", PHONE)
    run("call", f"0{PHONE}", "--name", "kala")
    assert Dial.objects.get().customer.name == "Kala"


@pytest.mark.parametrize(("phone", "cause"), [("12", "not a valid"), ("9111111111", "No customer")])
def test_a_bad_phone_is_refused_with_its_cause(run, phone, cause):
    with pytest.raises(CommandError, match=cause):
        run("call", phone)


def test_call_refuses_without_consent(run):
    Customer.objects.update(consent=False)
    with pytest.raises(CommandError, match="consent"):
        run("call", PHONE)


def test_campaign_queues_the_pending(run):
    Customer.objects.filter(phone__endswith=PHONE).update(status="order_placed")
    assert run("campaign")[-1].startswith("Left out 1 whom an earlier call reached. Add --all")
    assert Dial.objects.count() == Customer.objects.count() - 1


def test_campaign_with_nobody_pending_says_how_to_start_a_new_round(run):
    count = Customer.objects.update(status="order_placed")
    with pytest.raises(CommandError, match=f"Left out {count} .* --all"):
        run("campaign")
    [printed] = run("campaign", "--all")
    assert printed.startswith(f"Queued {count} calls")


def test_seeding_twice_adds_nothing(run):
    assert run("seed") == run("seed")


def test_understand_answers_each_line(run):
    said = ["டோலோ 650 ரெண்டு அட்டை", "", "நாளைக்கு சாயங்காலம் கூப்பிடுங்க"]
    order, empty, callback = map(json.loads, run("understand", "--now=2027-01-04T11:00", said=said))
    assert [(i["code"], i["quantity"], i["unit"]) for i in order["items"]] == [("D001", 2, "pack")]
    assert empty["intent"] == "unclear"
    assert callback["callback_at"].startswith("2027-01-05T1")
    assert callback["callback_at"].endswith("+05:30")


def test_doctor_names_what_is_missing(run, settings):
    assert run("doctor")[-1] == "Nothing is wrong."
    settings.CARRIER, settings.PUBLIC_URL = "twilio", "http://shop.example/path"
    printed = io.StringIO()
    with pytest.raises(CommandError):
        call_command("doctor", stdout=printed)
    for cause in ("TWILIO_AUTH_TOKEN", "PUBLIC_URL must", "recogniser", "declaration"):
        assert cause in printed.getvalue()
