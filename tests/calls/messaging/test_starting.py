"""Messages that the shop starts, and staff's part in them."""

import io
import json
from datetime import timedelta

import pytest
from django.core.management import call_command
from django.utils import timezone

from calls.backups.catching_up import LatestWishes, catch_up
from calls.messaging.consent import record_message_consent, save_messaging, stop_messages
from calls.messaging.starting import may_start, start_messages
from calls.messaging.upkeep import starting_problems, tidy_messages
from calls.models import Call, Campaign, Dial, Message, MessageConsent, Messaging
from calls.outbox import sending as outbox
from calls.outbox.sending import wait_until_sent
from pharmacy.models import BlockedNumber, Callback, Customer, Medicine, Order
from pharmacy.roles import Role
from pharmacy.services.stock import wake_stock_callbacks
from tests.calls.messaging.conftest import ORIGIN, PHONE, YES
from tests.factories import make_customer, make_line, make_order
from tests.staff import Desk

STARTED = Message.objects.filter(purpose__in=Message.STARTED).order_by("pk")


def switch(**changes):
    rules = Messaging.load()
    vars(rules).update(changes)
    save_messaging(settings=rules)


def agree(customer, channel="whatsapp"):
    record_message_consent(customer=customer, channel=channel, source="At the counter")


@pytest.fixture
def agreed(whatsapp, lakshmi, settings):
    """Her WhatsApp, with her consent, messages on and every template approved."""
    settings.WHATSAPP_TEMPLATES = {purpose: f"HX{purpose}" for purpose in Message.STARTED}
    agree(lakshmi)
    switch(on=True)
    return whatsapp


def round_for(phone):
    """The templates that a round brings, by name, and the free texts."""
    before = len(phone.received)
    start_messages()
    wait_until_sent()
    phone.news()
    return [each.form.get("ContentSid") or each.text for each in phone.received[before:]]


def order_by_phone(customer, **fields):
    order = make_order(customer, **fields)
    make_line(order, medicine=Medicine.objects.get(code="DOLO"))
    Call.objects.create(customer=customer, order=order, finalised=True, outcome="order")
    return order


def pick(customer):
    return make_order(customer, status="picked")


def miss_calls(customer):
    campaign = Campaign.objects.create(name="January")
    dial = Dial.objects.create(customer=customer, campaign=campaign, status=Dial.Status.DIALLED)
    Call.objects.create(customer=customer, dial=dial, finalised=True, outcome="no_answer")
    return campaign


def restock(customer):
    medicine = Medicine.objects.get(code="TELMA")
    Callback.objects.create(customer=customer, kind="stock", medicine=medicine)
    medicine.stock = 5
    medicine.save()
    wake_stock_callbacks()


def test_each_occasion_is_told_once_by_its_template(agreed, lakshmi):
    switch(a_day=9)
    for occasion, purpose in [
        (miss_calls, "refill"),
        (restock, "in_stock"),
        (pick, "ready"),
        (order_by_phone, "summary"),
    ]:
        occasion(lakshmi)
        assert round_for(agreed) == [f"HX{purpose}"]
    assert round_for(agreed) == []
    variables = json.loads(agreed.received[-1].form["ContentVariables"])
    assert variables == {"1": "லட்சுமி", "2": "அன்பு மெடிக்கல்ஸ்", "3": "Dolo 650 – 2 அட்டை"}

    printed = io.StringIO()
    call_command("message_templates", "whatsapp", stdout=printed)
    registered = printed.getvalue()
    for number, value in variables.items():
        registered = registered.replace("{{" + number + "}}", value)
    assert f"summary\n{STARTED.last().text}\n" in registered


def test_inside_the_window_it_is_free_text_and_outside_it_needs_a_template(
    agreed, lakshmi, settings, time_machine
):
    settings.WHATSAPP_TEMPLATES = {}
    assert "“ready” in WHATSAPP_TEMPLATES is not set." in starting_problems()
    agreed.say("வணக்கம்")
    order = pick(lakshmi)
    [text] = round_for(agreed)
    assert f"எண் {order.pk}" in text
    assert "STOP" in text
    time_machine.shift(timedelta(hours=24))
    pick(lakshmi)
    assert round_for(agreed) == []
    assert "needs “ready” in WHATSAPP_TEMPLATES" in STARTED.last().detail


def test_each_language_has_its_own_templates(agreed, lakshmi, settings):
    Customer.objects.update(language="en")
    assert "“ready_en” in WHATSAPP_TEMPLATES is not set." in starting_problems()
    settings.WHATSAPP_TEMPLATES |= {"ready_en": "HXenglish"}
    pick(lakshmi)
    assert round_for(agreed) == ["HXenglish"]
    assert "is ready" in STARTED.get().text


def test_they_are_off_at_first_and_what_happened_while_off_is_never_told(whatsapp, lakshmi):
    agree(lakshmi)
    whatsapp.say("வணக்கம்")
    pick(lakshmi)
    assert not may_start(timezone.now())
    assert round_for(whatsapp) == []
    switch(on=True, summary=False)
    order_by_phone(lakshmi)
    assert round_for(whatsapp) == []
    pick(lakshmi)
    assert len(round_for(whatsapp)) == 1


def test_the_one_switch_also_holds_back_what_is_already_queued(agreed, lakshmi):
    pick(lakshmi)
    start_messages()
    switch(on=False)
    assert round_for(agreed) == []
    assert STARTED.get().status == "cancelled"


def test_nobody_is_sent_one_without_a_standing_consent_for_that_number(agreed):
    spoilers = {
        "no consent": lambda each: each.message_consent.delete(),
        "new number": lambda each: Customer.objects.filter(pk=each.pk).update(
            phone="+919000009999"
        ),
        "wrong number": lambda each: Customer.objects.filter(pk=each.pk).update(wrong_number=True),
        "do not call": lambda each: BlockedNumber.objects.create(phone=each.phone),
        "sample": lambda each: Customer.objects.filter(pk=each.pk).update(is_sample=True),
        "simulated": lambda each: each.orders.update(simulated=True),
        "no such service": lambda each: agree(each, "telegram"),
        "nothing wrong": lambda each: None,
    }
    for number, spoil in enumerate(spoilers.values()):
        agree(customer := make_customer(phone=f"+91980000000{number}"))
        pick(customer)
        spoil(customer)
    round_for(agreed)
    assert [each.to for each in agreed.service.sent] == [customer.phone]
    assert not STARTED.filter(status="queued").exists()


def test_news_of_the_night_waits_for_the_morning(agreed, lakshmi, time_machine):
    time_machine.shift(timedelta(hours=8))
    pick(lakshmi)
    assert round_for(agreed) == []
    time_machine.shift(timedelta(hours=13, minutes=59))
    assert round_for(agreed) == []
    time_machine.shift(timedelta(minutes=1))
    assert round_for(agreed) == ["HXready"]


def test_a_phone_has_a_limit_for_the_day_and_the_week(agreed, lakshmi, time_machine):
    switch(a_day=2, a_week=3)
    agree(relative := make_customer(phone=PHONE))
    for expected in (2, 1, 0):
        for customer in (lakshmi, relative, lakshmi):
            pick(customer)
        assert len(round_for(agreed)) == expected
        time_machine.shift(timedelta(hours=24, minutes=1))


def test_stop_covers_the_number_until_start(agreed, lakshmi):
    agree(relative := make_customer(phone=PHONE), "sms")
    assert "START" in agreed.say("Stop.")[0]
    pick(lakshmi)
    pick(relative)
    assert round_for(agreed) == []
    assert set(STARTED.values_list("status", flat=True)) == {"cancelled"}
    agreed.say("START")
    pick(lakshmi)
    assert len(round_for(agreed)) == 1


def test_stopping_a_medicine_is_not_a_stop(agreed):
    agreed.say("stop telma 40")
    assert not MessageConsent.objects.get().stopped_at


def test_an_sms_names_no_medicine_and_is_stopped_by_a_reply(agreed, lakshmi, settings):
    settings.SMS_ROUTE = "twilio"
    agree(lakshmi, "sms")
    order_by_phone(lakshmi)
    [text] = round_for(agreed)
    assert agreed.received[0].form["To"] == PHONE
    assert "1 மருந்து" in text
    assert "Dolo" not in text
    tidy_messages()
    assert STARTED.get().status == "sent"
    assert agreed.service.post(f"{ORIGIN}/messages/sms", {"From": PHONE, "Body": "STOP"}) == 200
    assert MessageConsent.objects.get().stopped_at
    assert agreed.service.post(f"{ORIGIN}/messages/sms", {"From": PHONE, "Body": "Start"}) == 200
    assert not MessageConsent.objects.get().stopped_at


@pytest.mark.parametrize("cause", ["stop", "news"])
def test_an_sms_that_was_held_up_is_checked_again_as_it_leaves(
    agreed, lakshmi, settings, monkeypatch, cause
):
    settings.SMS_ROUTE = "twilio"
    agree(lakshmi, "sms")
    order_by_phone(lakshmi)
    monkeypatch.setattr(outbox, "_start", lambda _: None)
    start_messages()
    if cause == "stop":
        stop_messages(phone=PHONE)
    else:
        STARTED.update(created_at=timezone.now() - timedelta(hours=2))
    outbox.deliver(notice_id=STARTED.get().sms_id)
    tidy_messages()
    assert (agreed.received, STARTED.get().status) == ([], "cancelled")
    assert cause in STARTED.get().detail


def test_a_summary_names_nothing_on_a_shared_phone_nor_a_line_in_doubt(agreed, lakshmi):
    telma = Medicine.objects.get(code="TELMA")
    make_line(order_by_phone(lakshmi), medicine=telma, state="review")
    round_for(agreed)
    assert "Dolo 650" in STARTED.last().text
    assert "Telma" not in STARTED.last().text
    make_customer(phone=PHONE)
    order_by_phone(lakshmi)
    round_for(agreed)
    assert "Dolo" not in STARTED.last().text


def test_telegram_is_used_only_once_they_have_shared_their_contact(telegram, lakshmi, time_machine):
    agree(lakshmi, "telegram")
    switch(on=True)
    pick(lakshmi)
    assert round_for(telegram) == []
    assert "not shared their contact" in STARTED.get().detail
    telegram.share_contact()
    time_machine.shift(timedelta(days=3))
    pick(lakshmi)
    assert len(round_for(telegram)) == 1


def test_no_reminder_goes_while_a_call_is_to_come_or_after_they_ordered(agreed, lakshmi):
    retry = Dial.objects.create(customer=lakshmi, campaign=miss_calls(lakshmi))
    assert round_for(agreed) == []
    retry.delete()
    make_order(lakshmi)
    assert round_for(agreed) == []


def test_staff_see_which_reminders_led_to_orders(agreed, lakshmi):
    agree(other := make_customer())
    miss_calls(lakshmi)
    miss_calls(other)
    round_for(agreed)
    agreed.reach_read_back()
    agreed.say(YES)
    page = Desk(Role.COUNTER).open("calls_message_changelist", view="reminders")
    led_to = {each.customer: each.led_to for each in page.context["cl"].result_list}
    assert led_to == {lakshmi: Order.objects.get().pk, other: None}
    assert "sent: <b>2</b>. Followed by an order within a week: <b>1</b>" in page.text


def test_a_correction_is_sent_once_and_joins_the_history(agreed, lakshmi):
    order_by_phone(lakshmi)
    round_for(agreed)
    desk, summary, words = Desk(Role.COUNTER), STARTED.get(), "{shop} மூணு\nஅட்டை"
    desk.press("calls_message_correct", summary, text=words)
    assert round_for(agreed) == ["HXcorrection"]
    assert json.loads(agreed.received[-1].form["ContentVariables"])["3"] == "{shop} மூணு அட்டை"
    assert "sent already" in desk.press("calls_message_correct", summary, text=words).text
    correction = STARTED.get(corrects=summary)
    assert correction.author == desk.user.username
    assert desk.listed("calls_message", customer=lakshmi.pk) == [correction, summary]
    assert words in desk.open("pharmacy_customer_change", lakshmi).text


def test_without_consent_staff_may_answer_only_one_who_has_just_written(whatsapp, time_machine):
    whatsapp.reach_read_back()
    desk, theirs = Desk(Role.COUNTER), Message.objects.filter(purpose="incoming").first()
    desk.press("calls_message_correct", theirs, text="நாளைக்கு வரும்")
    assert "நாளைக்கு வரும்" in whatsapp.news()[0]
    assert "Dolo 650" in whatsapp.say(YES)[0]  # that yes may have been to the note
    time_machine.shift(timedelta(hours=24))
    refused = Desk(Role.COUNTER).press("calls_message_correct", theirs, text="வந்தாச்சு")
    assert "have not agreed to messages" in refused.text


def test_a_restore_sends_nothing_again_and_keeps_a_later_stop(agreed, lakshmi):
    agreed.say("STOP")
    wishes = LatestWishes.read()
    agree(lakshmi)  # as the backup has it, with a message about to go
    pick(lakshmi)
    start_messages()
    catch_up(wishes=wishes, taken_at=timezone.now())
    assert not Messaging.load().on
    assert MessageConsent.objects.get().stopped_at
    assert STARTED.get().status == "unknown"


def test_the_menu_shows_messages_only_to_a_shop_that_can_use_them(shop, settings):
    def menu():
        groups = desk.open("index").context["sidebar_navigation"]
        return {item["title"] for group in groups for item in group["items"]}

    desk, customer = Desk(), make_customer()
    assert not menu() & {"Messages", "Message settings"}
    assert "Consent to messages" not in desk.open("pharmacy_customer_change", customer).text
    settings.SMS_ROUTE = "twilio"
    assert menu() & {"Messages", "Message settings"} == {"Message settings"}

    form = {"on": "on", "sends_until": "20:00", "a_day": 3, "a_week": 6, "idle_hours": 4}
    too_early = desk.press("calls_messaging_change", Messaging.load(), sends_from="06:00", **form)
    assert "between 10:00 and 21:00" in too_early.text
    desk.press("calls_messaging_change", Messaging.load(), sends_from="10:00", **form)
    assert "Messages" in menu()

    for channel in ("whatsapp", "sms"):  # a new answer replaces the last
        desk.press("calls_messageconsent_add", customer=customer.pk, channel=channel, source="Desk")
    consent = MessageConsent.objects.get(channel="sms", phone=customer.phone)
    desk.press("calls_messageconsent_stop", consent)
    assert "asked for messages to stop" in desk.open("calls_messageconsent_change", consent).text
