"""What comes in: authenticated, stored once, answered at once, and limited."""

from datetime import timedelta

import pytest
from django.core.management import CommandError, call_command
from django.utils import timezone

from calls.erasing import erase_customer
from calls.messaging import receiving
from calls.messaging.clients import forget_clients
from calls.messaging.consent import record_message_consent
from calls.messaging.serving import resume_chats
from calls.messaging.upkeep import tidy_messages
from calls.models import Chat, Message, MessageConsent
from pharmacy.models import Alert, Customer
from tests.calls.messaging.conftest import ORDER, ORIGIN, PHONE, Phone, reach_shop
from tests.fakes.chat_services import VOICE_NOTES
from tests.server import wait_until

INCOMING = Message.objects.filter(purpose="incoming")


@pytest.mark.parametrize(
    "path", ["whatsapp", "whatsapp/status", "telegram", "sms", "voice/1/forged.ogg"]
)
def test_a_service_that_is_not_set_up_is_refused(db, client, path):
    assert client.post(f"/messages/{path}", {"From": PHONE, "Body": "STOP"}).status_code == 403


def test_with_nothing_set_up_the_sweep_asks_the_database_nothing(db, django_assert_num_queries):
    with django_assert_num_queries(0):
        resume_chats(now=timezone.now())


def test_forged_oversized_and_malformed_requests_store_nothing(whatsapp, telegram):
    twilio, bot, url = whatsapp.service, telegram.service, f"{ORIGIN}/messages/whatsapp"
    form = {"MessageSid": "SM1", "From": f"whatsapp:{PHONE}", "Body": ORDER}
    assert twilio.post(url, form, token="another") == 403
    assert twilio.post(url, form | {"Body": "அ" * 9000}) == 403
    assert twilio.post(url, {"Body": ORDER}) == 400
    bot.last = {"update_id": 1, "message": "?"}
    assert bot.repeat(secret="guess") == 403
    assert bot.repeat() == 400
    bot.last = {"update_id": 2, "my_chat_member": {}}
    assert bot.repeat() == 200
    assert twilio.write(PHONE, "👍", MessageType="reaction") == 200
    assert not Message.objects.exists()


def test_a_repeated_webhook_is_answered_once_even_after_erasure(phone, lakshmi):
    phone.say(ORDER)
    assert phone.service.repeat() == 200
    assert phone.news() == []
    erase_customer(customer=lakshmi)
    assert phone.service.repeat() == 200
    assert not any(model.objects.exists() for model in (Message, Chat, Customer))


def test_a_webhook_and_other_chats_do_not_wait_for_a_slow_recogniser(whatsapp, may_hear):
    assert whatsapp.service.write(PHONE, file=VOICE_NOTES[0]) == 200
    assert INCOMING.get().status == "waiting"
    whatsapp.service.write("+919000000055", ORDER)
    assert wait_until(lambda: whatsapp.service.sent)[0].to == "+919000000055"
    may_hear.set()
    whatsapp.news()
    assert whatsapp.received


def test_a_file_is_fetched_only_from_twilio(whatsapp, telegram):
    whatsapp.say(file=VOICE_NOTES[0], MediaUrl0=f"{telegram.service.url}/file")
    assert INCOMING.get().detail == "The file is not at Twilio's address"


def test_a_flood_is_told_once_and_still_heeds_danger_and_stop(whatsapp, lakshmi, monkeypatch):
    monkeypatch.setattr(receiving, "MOST_FROM_A_CHAT", 2)
    record_message_consent(customer=lakshmi, channel="whatsapp", source="Counter")
    whatsapp.reach_read_back()
    assert "108" in whatsapp.say("டெல்மா 40 ஒரு அட்டை")[0]
    assert whatsapp.say("டெல்மா 40 ஒரு அட்டை") == whatsapp.say("STOP") == []
    assert MessageConsent.objects.get().stopped_at
    assert INCOMING.count() == 2
    for _ in range(4):
        whatsapp.say("நெஞ்சு ரொம்ப வலிக்குது")
    assert Alert.objects.exists()
    assert INCOMING.count() == 4


def test_a_crowd_of_strangers_does_not_shut_out_a_customer(whatsapp, monkeypatch):
    monkeypatch.setattr(receiving, "MOST_FROM_STRANGERS", 1)
    assert Phone(whatsapp.service, "+919000000055").say(ORDER)
    assert not Phone(whatsapp.service, "+919000000056").say(ORDER)
    assert whatsapp.say(ORDER)
    assert Customer.objects.count() == 2


def test_our_voice_note_is_served_only_by_its_signed_address_and_not_for_long(
    whatsapp, time_machine
):
    whatsapp.say(ORDER)
    url = whatsapp.received[-1].form["MediaUrl"]
    assert reach_shop("GET", url, b"", {})[1].startswith(b"OggS")
    assert reach_shop("GET", url.replace("/voice/", "/voice/1"), b"", {})[0] == 403
    time_machine.shift(timedelta(minutes=61))
    tidy_messages()
    assert reach_shop("GET", url, b"", {})[0] == 403


def test_registering_says_what_is_wrong_and_never_shows_the_token(telegram, settings):
    assert telegram.service.webhook["url"] == f"{ORIGIN}/messages/telegram"
    for token, cause in [("1:wrong", "check the bot token"), ("wrong", "must look like")]:
        settings.TELEGRAM = settings.TELEGRAM | {"token": token}
        forget_clients()
        with pytest.raises(CommandError, match=cause) as refusal:
            call_command("register_telegram")
        assert "wrong" not in str(refusal.value)
