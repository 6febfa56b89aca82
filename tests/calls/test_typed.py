import io
from datetime import timedelta

import pytest
from django.core.management import call_command
from django.db import DatabaseError, connection
from django.utils import timezone

from calls import typed
from calls.lifecycle import request_end
from calls.models import Call, Turn, TypedConversation
from calls.tasks import tidy_up
from pharmacy.models import Alert, Customer, Order, OrderLine
from tests.fakes.talking import CHEST_PAIN, ITS_ME, PHONE, TWO_MEDICINES, YES


def load():
    """As another process would find it."""
    return TypedConversation.objects.get()


def say(text, stored=None):
    stored = stored or load()
    typed.take_turn(stored=stored, text=text, reply_to=stored.turn_number)


@pytest.fixture
def read_back(db):
    call_command("seed", stdout=io.StringIO(), stderr=io.StringIO())

    def start(**options):
        customer = Customer.objects.get(phone=PHONE)
        typed.start_conversation(customer=customer, channel=Call.Channel.API, **options)
        say(ITS_ME)
        say(TWO_MEDICINES)
        assert load().result["awaiting"] == "confirmation"

    return start


def test_the_database_holds_none_of_the_words_in_clear(read_back):
    read_back()
    with connection.cursor() as cursor:
        cursor.execute("SELECT * FROM calls_typedconversation")
        row = str(cursor.fetchone())
    assert "D001" in str(load().state)
    assert not any(word in row for word in ('"D001"', "Dolo 650", "டோலோ", "\\u0b"))


def test_of_two_messages_at_once_only_the_first_counts(read_back):
    read_back(save=True)
    first, second = load(), load()
    say("டோலோ 650 வேண்டாம்", first)
    with pytest.raises(typed.OutOfTurnError):
        say(YES, second)
    assert (Turn.objects.count(), Order.objects.count()) == (4, 0)


def test_a_turn_that_cannot_be_stored_changes_nothing_and_can_be_sent_again(read_back, monkeypatch):
    def fail(*_, **__):
        raise DatabaseError

    read_back(save=True)
    with monkeypatch.context() as patch:
        patch.setattr(typed, "finalise", fail)
        with pytest.raises(DatabaseError):
            say(YES)
    assert (load().turn_number, Order.objects.count()) == (2, 0)
    say(YES)
    assert list(OrderLine.objects.values_list("confirmed", flat=True)) == [True, True]
    assert Call.objects.get().transcript.count("Agent:") == 4


def test_an_idle_draft_goes_to_review_and_the_conversation_is_then_forgotten(read_back):
    read_back(save=True)
    typed.close_idle(now=timezone.now() + timedelta(minutes=29))
    assert not load().ended
    typed.close_idle(now=timezone.now() + timedelta(minutes=31))
    assert list(OrderLine.objects.values_list("state", "confirmed")) == [("review", False)] * 2
    assert Call.objects.get().finalised
    typed.close_idle(now=timezone.now() + timedelta(hours=2))
    assert not TypedConversation.objects.exists()


def test_idle_practice_leaves_nothing(read_back, time_machine):
    read_back()
    time_machine.move_to(timezone.now() + timedelta(minutes=31))
    tidy_up()
    assert not any(model.objects.exists() for model in (TypedConversation, Call, Order))


def test_a_late_yes_confirms_nothing_even_with_no_worker(read_back, time_machine):
    read_back(save=True)
    time_machine.move_to(timezone.now() + timedelta(minutes=31))
    with pytest.raises(typed.OutOfTurnError, match="ended"):
        say(YES)
    assert list(OrderLine.objects.values_list("confirmed", flat=True)) == [False, False]


@pytest.mark.parametrize("before", [[], [YES]], ids=["out of turn", "after the end"])
def test_danger_is_never_refused(read_back, before):
    read_back(save=True)
    for text in before:
        say(text)
    typed.take_turn(stored=load(), text=CHEST_PAIN, reply_to=0)
    assert "108" in load().result["assistant_speech"]
    assert (Alert.objects.get().category, OrderLine.objects.count()) == ("emergency", 2)
    ending = f"Customer: {CHEST_PAIN}\nAgent: {load().result['assistant_speech']}"
    assert Call.objects.get().transcript.endswith(ending)


def test_a_channel_may_wait_for_hours(read_back, time_machine):
    read_back(save=True, idle_limit=timedelta(hours=6))
    time_machine.move_to(timezone.now() + timedelta(hours=5))
    tidy_up()
    say(YES)
    assert Call.objects.get().outcome == "order"


def test_staff_can_end_it(read_back):
    read_back(save=True)
    request_end(call_id=load().call_id)
    tidy_up()
    assert load().ended
    assert OrderLine.objects.count() == 2
