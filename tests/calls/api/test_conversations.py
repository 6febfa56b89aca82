import io
import wave

import pytest
from django.contrib.auth.models import Permission

from calls.models import Call
from pharmacy.models import Alert, Callback, Order
from pharmacy.models.privacy import Access
from pharmacy.roles import Role
from tests.fakes.talking import CHEST_PAIN, ITS_ME, TWO_MEDICINES, YES


def talk(api, customer, *said, **options):
    latest = api("POST", "conversations", {"customer_id": customer.pk, **options}, expect=201)
    for text in said:
        message = {"text": text, "reply_to": latest["turn_number"]}
        latest = api("POST", f"conversations/{latest['id']}/messages", message)
    return latest


def seconds(response):
    assert response["Content-Type"] == "audio/wav"
    assert response["Cache-Control"] == "no-store"
    with wave.open(io.BytesIO(response.content)) as sound:
        return sound.getnframes() / sound.getframerate()


@pytest.mark.parametrize(("mode", "awaiting"), [("order_taker", None), ("conversational", "more")])
def test_a_saved_conversation_can_be_followed_as_a_call(api, customer, mode, awaiting):
    latest = talk(api, customer, ITS_ME, TWO_MEDICINES, YES, save=True, mode=mode)
    assert latest["turn"]["awaiting"] == awaiting
    call = f"calls/{latest['call_id']}"
    transcript = api("GET", f"{call}/transcript?after=1")
    assert transcript["live"] is (awaiting is not None)
    assert [turn["heard"] for turn in transcript["turns"]] == [TWO_MEDICINES, YES]
    done = api("GET", f"{call}/actions")
    assert [each["agent_action"]["type"] for each in done["actions"]] == ["SAVE_ORDER"]
    assert [(line["code"], line["quantity"]) for line in done["order"]["lines"]] == [
        ("D001", 2),
        ("D042", 3),
    ]
    assert api("POST", f"conversations/{latest['id']}/end")["ended"]
    log = api("GET", call)
    assert (log["outcome"], log["channel"]) == ("order", "api")


def test_it_is_practice_unless_saved(api, customer):
    assert talk(api, customer, ITS_ME, TWO_MEDICINES, YES)["ended"]
    assert talk(api, customer, CHEST_PAIN)["turn"]["agent_action"]["type"] == "ESCALATE"
    assert not any(model.objects.exists() for model in (Call, Order, Alert, Callback))


def test_practice_is_in_the_access_log(api, customer):
    talk(api, customer)
    logged = Access.objects.values_list("customer", "username", "via")
    assert list(logged) == [(customer.pk, api.user.username, "api")]


def test_a_yes_to_a_read_back_that_was_never_shown_is_refused(api, customer):
    latest = talk(api, customer, ITS_ME, TWO_MEDICINES, save=True)
    path = f"conversations/{latest['id']}"
    api("POST", f"{path}/messages", {"text": YES, "reply_to": 1}, expect=409)
    assert api("GET", path)["turn"] == latest["turn"]
    assert not Order.objects.exists()


def test_a_conversation_belongs_to_whoever_started_it(api, api_as, customer):
    api_as(Role.OWNER)("GET", f"conversations/{talk(api, customer)['id']}", expect=404)


def test_saving_needs_its_own_permission(api_as, customer):
    api = api_as()
    api.user.user_permissions.add(Permission.objects.get(codename="talk_to_agent"))
    talk(api, customer)
    api("POST", "conversations", {"customer_id": customer.pk, "save": True}, expect=403)


def test_a_turn_and_any_text_can_be_spoken(api, customer):
    assert seconds(api.send("GET", f"conversations/{talk(api, customer)['id']}/speech")) > 3
    words = {"text": "வணக்கம். உங்க மருந்து தயார்."}
    usual = seconds(api.send("POST", "speech", words))
    assert 1 < usual < seconds(api.send("POST", "speech", words | {"slow": True}))


@pytest.mark.parametrize("text", ["", " ... ", "அ" * 501])
def test_text_that_cannot_be_spoken_is_refused(api, text):
    assert api("POST", "speech", {"text": text}, expect=422)["errors"][0]["field"] == "text"
