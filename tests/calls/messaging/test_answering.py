"""Customers' chats, through the real webhooks and the services' real clients."""

import io
from datetime import timedelta

import pytest
import soundfile
from django.utils import timezone

from agent.dialogue.turn import Phrase
from agent.vendors.interfaces import VendorError
from calls.messaging.replies import queue_reply
from calls.messaging.upkeep import forget_old_messages, tidy_messages
from calls.messaging.wording import say
from calls.models import Answer, Call, Chat, Message, Messaging, UnansweredQuestion
from calls.typed import close_idle
from calls.vendors import speech_vendors
from pharmacy.models import Alert, BlockedNumber, Callback, Customer, Order, OrderLine, Shop
from tests.calls.messaging.conftest import ORDER, PHONE, YES, Phone
from tests.factories import make_customer
from tests.fakes.chat_services import VOICE_NOTES

EMERGENCY = "நெஞ்சு ரொம்ப வலிக்குது"
JPEG = b"\xff\xd8\xff\xe0 a prescription"
COUNTER, MAP = "+914412345678", "https://maps.example/anbu"


def lines():
    return list(OrderLine.objects.values_list("medicine__code", "quantity", "confirmed"))


def reasons():
    return " ".join(Callback.objects.values_list("reason", flat=True))


@pytest.mark.parametrize("phone", ["whatsapp"], indirect=True)
def test_numbers_and_links_go_apart_and_are_never_spoken(phone, speech):
    phone.say("வணக்கம்")
    answer = Phrase("answer", *[f"கூப்பிடுங்க 044 2345 6789, {MAP}."] * 2)
    queue_reply(Chat.objects.get(), [answer, Phrase("link", "www.anbu.example", "")])
    assert phone.news() == [answer.text, f"044 2345 6789\n{MAP}\nwww.anbu.example"]
    assert speech.speaking.requests[-1]["text"].strip(" ,.") == "கூப்பிடுங்க"


def test_a_voice_note_becomes_an_order_after_its_read_back(phone, speech, lakshmi):
    Shop.objects.update(counter_phone=COUNTER)
    Messaging.objects.update_or_create(pk=1, defaults={"map_link": MAP})
    [greeting] = phone.say(file=VOICE_NOTES[phone.service.channel == "telegram"])
    assert "லட்சுமி" in greeting
    assert "Dolo" not in greeting
    heard = speech.hearing.streams[0]
    assert heard.received / 8000 == pytest.approx(2.5, abs=0.1)
    [read_back] = phone.say(YES)
    assert "\n• Dolo 650 – 2 அட்டை\n" in read_back
    note = soundfile.info(io.BytesIO(phone.received[-1].voice))
    assert (note.format, note.subtype, note.channels) == ("OGG", "OPUS", 1)
    assert note.duration > 0.3
    assert not Order.objects.exists()

    saved, apart = phone.say(YES)
    assert lines() == [("DOLO", 2, True)]
    call = Call.objects.get(order__customer=lakshmi, order__in_progress=False)
    assert (call.channel, call.outcome) == (phone.service.channel, "order")
    assert ORDER in call.transcript
    assert COUNTER in apart
    assert MAP in apart
    assert COUNTER not in saved
    assert not [each for each in speech.speaking.requests if "44" in each["text"]]
    assert phone.say("நன்றி") == []


def test_messages_sent_in_a_rush_keep_their_order_and_an_early_yes_confirms_nothing(
    phone, may_hear
):
    phone.service.write(PHONE, file=VOICE_NOTES[0])
    for text in (YES, YES, YES):
        phone.service.write(PHONE, text)
    may_hear.set()
    phone.news()
    heard = Call.objects.order_by("pk").last().turns.exclude(heard="").order_by("number")
    assert [turn.heard for turn in heard] == [ORDER, YES, YES, YES]
    assert ("DOLO", 2, True) not in lines()


def test_a_yes_to_a_read_back_that_twilio_still_holds_confirms_nothing(whatsapp):
    whatsapp.say(ORDER)
    whatsapp.service.backlog = True
    whatsapp.say(YES)
    whatsapp.service.backlog = False
    assert "Dolo 650" in whatsapp.say(YES)[0]
    assert lines() == []
    whatsapp.say(YES)
    assert lines() == [("DOLO", 2, True)]


def test_a_yes_written_before_the_read_back_but_delivered_after_it_confirms_nothing(telegram):
    telegram.say(ORDER)
    telegram.share_contact()
    earlier = next(telegram.service.ids)
    telegram.say(YES)
    assert "Dolo 650" in telegram.say(YES, message_id=earlier)[0]
    assert lines() == []


@pytest.mark.parametrize("between", ["quotes an older message", "photo", "lost"])
def test_a_yes_that_may_be_for_something_else_gets_the_read_back_again(whatsapp, between):
    whatsapp.reach_read_back()
    if between == "photo":
        whatsapp.say(file=JPEG, kind="image/jpeg")
    if between == "lost":
        assert whatsapp.service.report(whatsapp.received[-2], "undelivered", "63003") == 200
    quoting = whatsapp.received[0] if between.startswith("quotes") else None
    assert "Dolo 650" in whatsapp.say(YES, quoting=quoting)[0]
    assert lines() == []


def test_an_edited_message_corrects_the_order_and_is_read_back(telegram):
    telegram.say(ORDER)
    written = telegram.service.last["message"]["message_id"]
    telegram.share_contact()
    telegram.say(YES)
    assert "Dolo 650 – 3" in telegram.say("டோலோ 650 மூணு அட்டை", edits=written)[0]
    assert telegram.say(edits=written, location={"latitude": 13, "longitude": 80}) == []


def test_a_chat_left_idle_goes_to_review_and_a_late_yes_confirms_nothing(whatsapp, time_machine):
    whatsapp.reach_read_back()
    time_machine.shift(3.9 * 3600)
    close_idle(now=timezone.now())
    assert lines() == []
    time_machine.shift(0.2 * 3600)
    assert "லட்சுமி" in whatsapp.say(YES)[0]
    assert lines() == [("DOLO", 2, False)]
    assert OrderLine.objects.get().state == "review"


@pytest.mark.parametrize("words", ["வேண்டாம்", "டோலோ வேண்டாம்", "ஆர்டரை கேன்சல் பண்ணுங்க"])
def test_second_thoughts_about_a_saved_order_go_to_staff(whatsapp, lakshmi, words):
    whatsapp.reach_read_back()
    whatsapp.say(YES)
    assert "மாத்த முடியாது" in whatsapp.say(words)[0]
    assert words in reasons()
    assert lines() == [("DOLO", 2, True)]
    assert Customer.objects.get(pk=lakshmi.pk).status == "order_placed"


def test_questions_after_a_saved_order_get_their_answers_and_no_greeting(whatsapp, time_machine):
    Answer.objects.create(topic="delivery", text="சாயங்காலம் வரும்.")
    whatsapp.reach_read_back()
    whatsapp.say(YES)
    assert whatsapp.say("டெலிவரி எப்போ வரும்?") == ["சாயங்காலம் வரும்."]
    Order.objects.update(status="picked")
    [standing] = whatsapp.say("என் ஆர்டர் என்ன ஆச்சு")
    assert ("தயாரா" in standing, "சரிபார்" in standing) == (True, False)
    assert "கூப்பிடுவாங்க" in whatsapp.say("டெல்மா 40 விலை என்ன")[0]
    assert "விலை என்ன" in reasons()
    assert (lines(), Call.objects.get().outcome) == ([("DOLO", 2, True)], "order")
    assert "மாத்த முடியாது" in whatsapp.say("வேண்டாம்")[0]
    time_machine.shift(timedelta(minutes=11))
    assert "லட்சுமி" in whatsapp.say("டெலிவரி எப்போ வரும்?")[0]


def test_an_order_beside_such_a_question_starts_a_new_conversation(whatsapp):
    whatsapp.reach_read_back()
    whatsapp.say(YES)
    whatsapp.say("டெல்மா 40 ஒரு அட்டை வேணும், டெலிவரி எப்போ வரும்?")
    assert "Telma 40" in whatsapp.say(YES)[0]


def test_a_first_message_that_the_rules_cannot_read_still_reaches_the_dialogue(whatsapp):
    whatsapp.say(words := "அந்த வெள்ளை கலர் சின்னதா இருக்குமே அது")
    assert Call.objects.get().turns.filter(number=1).get().heard == words


def test_only_their_own_contact_ties_a_telegram_chat(telegram, lakshmi):
    stranger = Phone(telegram.service, "+919000000055")
    stranger.say(ORDER)
    assert "request_contact" in stranger.received[0].form["reply_markup"]
    for forged in ({"user_id": int(PHONE)}, {"user_id": None}):
        [reply] = stranger.share_contact(phone_number=PHONE, **forged)
        assert "லட்சுமி" not in reply
    assert Chat.objects.get().phone == ""
    assert telegram.say(ORDER, chat={"id": -5, "type": "group"}) == []
    assert Chat.objects.count() == 1

    telegram.say(ORDER)
    assert "லட்சுமி" in telegram.share_contact()[0]
    assert "Dolo 650" in telegram.say(YES)[0]  # what she sent first was kept
    assert Customer.objects.filter(name="").count() == 1  # the stranger's


def test_an_emergency_waits_for_no_contact_and_gains_the_number_afterwards(telegram, lakshmi):
    replies = telegram.say(EMERGENCY)
    assert "108" in replies[0]
    assert Alert.objects.get().category == "emergency"
    telegram.share_contact()
    assert Alert.objects.get().customer == lakshmi


def test_a_chat_that_never_gave_a_number_is_forgotten_unless_it_raised_an_alert(telegram):
    telegram.say(ORDER)
    Phone(telegram.service, "+919000000055").say(EMERGENCY)
    forget_old_messages(now=timezone.now())
    assert Chat.objects.count() == 2
    forget_old_messages(now=timezone.now() + timedelta(days=31))
    assert Chat.objects.get().customer == Alert.objects.get().customer
    assert ORDER not in Message.objects.values_list("text", flat=True)


def test_people_who_share_a_phone_keep_their_own_orders_and_messages(whatsapp, lakshmi):
    murugan = make_customer(name="முருகன்", phone=PHONE)
    assert whatsapp.say(ORDER)[0].endswith("1. லட்சுமி\n2. முருகன்")
    for answer in ("முருகன்", YES, YES):
        whatsapp.say(answer)
    assert Order.objects.get().customer == murugan
    assert ORDER in murugan.messages.values_list("text", flat=True)
    assert not lakshmi.messages.exists()


def test_an_order_that_nobody_claims_goes_to_staff(whatsapp, time_machine):
    make_customer(name="முருகன்", phone=PHONE)
    whatsapp.say(ORDER)
    time_machine.shift(5 * 3600)
    tidy_messages()
    assert ORDER in reasons()


def test_a_stranger_may_order_and_is_told_nothing_of_a_sample_with_their_number(whatsapp):
    make_customer(name="மாதிரி", phone="+919000000055", is_sample=True)
    stranger = Phone(whatsapp.service, "+919000000055")
    [read_back] = stranger.say(ORDER)
    assert "மாதிரி" not in read_back
    stranger.say(YES)
    line = OrderLine.objects.get()
    assert (line.state, line.order.customer.name) == ("review", "")


def test_never_call_again_is_honoured_in_a_chat(whatsapp):
    whatsapp.say("இனிமே கூப்பிடாதீங்க")
    assert BlockedNumber.objects.get().phone == PHONE


def test_a_photo_is_filed_for_review_and_covers_nothing(phone, lakshmi):
    caption, receipt = phone.say(ORDER, file=JPEG, kind="image/jpeg")
    assert "லட்சுமி" in caption
    assert "சீட்டு" in receipt
    prescription = lakshmi.prescriptions.get()
    assert prescription.photo.content_type == "image/jpeg"
    assert not lakshmi.prescriptions.usable().exists()
    assert "photo of a prescription" in reasons()


@pytest.mark.parametrize("caption", ["இந்த சீட்டு", YES])
def test_a_caption_that_asks_nothing_gets_only_the_receipt_and_confirms_nothing(whatsapp, caption):
    whatsapp.reach_read_back()
    [receipt] = whatsapp.say(caption, file=JPEG, kind="image/jpeg")
    assert "சீட்டு கிடைச்சுதுங்க" in receipt
    assert lines() == []


def test_a_question_is_answered_or_listed_and_the_order_goes_on(phone, speech):
    Answer.objects.create(topic="address", text="பஸ் ஸ்டாண்டு எதிர்ல.", from_settings=True)
    Messaging.objects.update_or_create(pk=1, defaults={"map_link": MAP})
    phone.reach_read_back()
    answer, link = phone.say("கடை எங்க இருக்கு")
    assert answer.startswith("பஸ் ஸ்டாண்டு எதிர்ல.")
    assert MAP in link
    assert not any("maps" in each["text"] for each in speech.speaking.requests)
    phone.say("டிஸ்கவுண்ட் உண்டா")
    assert UnansweredQuestion.objects.get().words in reasons()
    phone.say(YES)
    assert lines() == [("DOLO", 2, True)]


def test_files_that_cannot_be_used_are_answered_and_their_causes_kept(phone, lakshmi):
    too_large = JPEG + bytes(10 * 2**20)
    cases = [
        (too_large, "image/jpeg", "larger than 10 MB"),
        (too_large * 2, "audio/ogg", "larger than 10 MB"),
        (b"<script>", "image/jpeg", "not a JPEG"),
        (VOICE_NOTES[0][:-500], "audio/ogg", "damaged"),
        (b"video", "video/mp4", ""),
    ]
    for file, kind, cause in cases:
        assert "மன்னிக்கணும்" in phone.say(file=file, kind=kind)[0]
        assert cause in Message.objects.filter(purpose="incoming").last().detail
    assert not lakshmi.prescriptions.exists()


def test_when_the_recogniser_fails_they_are_asked_to_write_and_staff_are_told(whatsapp, speech):
    speech.hearing.fault = "quota"
    [reply] = whatsapp.say(file=VOICE_NOTES[0])
    assert "எழுதி அனுப்புங்க" in reply
    assert "108" in reply
    assert "voice note on WhatsApp" in reasons()


def test_when_the_voice_fails_the_order_goes_on_in_writing(whatsapp, monkeypatch):
    async def mute(*_, **__):
        raise VendorError("no voice works")

    monkeypatch.setattr(speech_vendors().voice, "audio", mute)
    whatsapp.reach_read_back()
    whatsapp.say(YES)
    assert lines() == [("DOLO", 2, True)]
    assert not [each for each in whatsapp.received if each.voice]


def test_a_fault_in_one_message_holds_up_no_other(whatsapp, monkeypatch):
    with monkeypatch.context() as broken:
        broken.setattr("calls.messaging.answering.read", lambda *_: 1 / 0)
        assert "108" in whatsapp.say(ORDER)[0]
    assert "could not be handled" in reasons()
    whatsapp.reach_read_back()


def test_a_chat_is_heard_written_and_spoken_in_their_language(whatsapp, lakshmi, speech):
    Customer.objects.update(language="hi")
    assert whatsapp.say(file=JPEG, kind="image/jpeg") == [say("hi", "photo_filed").text]
    speech.hearing.script = ["please speak in English"]
    [greeting] = whatsapp.say(file=VOICE_NOTES[0])
    assert speech.hearing.streams[0].config["language_code"] == "hi-IN"
    assert greeting.replace(lakshmi.name, "").replace(Shop.load().name, "").isascii()
    assert speech.speaking.requests[-1]["language"] == "en-IN"
    assert whatsapp.say("ஸ்டாப்") == [say("en", "stopped").text]
