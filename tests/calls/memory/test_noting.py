import asyncio
import json
from datetime import timedelta
from threading import Thread

import pytest
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.utils import timezone

from calls.memory import noting
from calls.memory.keeping import accept_change, forget
from calls.models import Memory, UnreadCall
from calls.scenes import customer_view
from pharmacy.models import Callback, Medicine
from pharmacy.roles import Role
from tests.factories import make_customer, make_medicine, make_staff
from tests.fakes.language_models import KEY, FakeModels
from tests.fakes.regulars import sell, talk
from tests.fakes.small_shop import keys

YES = "ஆமா"
EVENINGS = "லட்சுமி தான், டோலோ 650 ரெண்டு அட்டை வேணும், நான் சாயங்காலம் ஆறு மணிக்கு தான் ஃப்ரீ"


@pytest.fixture
def customer(shop, monday, monkeypatch):
    monkeypatch.setattr(transaction, "on_commit", lambda run, **_: run())
    for name in ("Telma 40", "Telma 80"):
        make_medicine(name, code=name, generic="Telmisartan", strength=f"{name[-2:]}mg")
    make_medicine("Dolo 650", code="Dolo 650")
    make_medicine("Ecosprin 75", code="Ecosprin 75", stock=0, counted_at=timezone.now())
    return make_customer(name="லட்சுமி")


@pytest.fixture
def regular(customer):
    for code in ("Telma 40", "Dolo 650"):
        sell(customer, Medicine.objects.get(code=code), 60, 30)
    return customer


def noted():
    rows = Memory.objects.order_by("pk")
    return [(each.kind, each.summary, each.turn and each.turn.number) for each in rows]


def usual_codes(customer):
    return [each.code for each in customer_view(customer).usual]


def test_imported_sales_alone_give_the_two_turn_call_which_leaves_no_notes(regular):
    call, _ = talk(regular, YES, "சரி")
    lines = call.order.lines.values_list("medicine__code", "quantity", "state")
    assert list(lines) == [("Telma 40", 2, "sure"), ("Dolo 650", 2, "sure")]
    assert noted() == []


def test_a_time_asked_for_is_their_hour_and_a_promise(customer):
    talk(customer, YES, "நாளைக்கு சாயங்காலம் 5 மணிக்கு கூப்பிடுங்க")
    assert noted() == [
        ("hour", "17:00", 2),
        ("promise", "The agent rings. Asked to be called back", 2),
    ]


def test_in_ten_minutes_is_no_preferred_hour(customer):
    talk(customer, YES, "பத்து நிமிஷம் கழிச்சு கூப்பிடுங்க")
    assert [kind for kind, *_ in noted()] == ["promise"]


def test_who_answers_changes_the_greeting_until_they_answer_themselves(customer):
    talk(customer, "சொல்லுங்க, நான் அவங்க மகன்")
    assert noted() == [("answered_by", "மகன்", 1)]
    _, turns = talk(customer, "ஆமா நான் தான்")
    assert "ask_identity_or_helper" in keys(turns[0])
    assert noted() == []


def test_a_title_is_used_on_the_next_call(customer):
    talk(customer, YES, "என்னை டீச்சர்னு கூப்பிடுங்க")
    assert "லட்சுமி டீச்சர்" in talk(customer)[1][0].text


def test_forgetting_the_pace_restores_the_usual_voice(customer):
    talk(customer, YES, "மெதுவா பேசுங்க")
    assert noted() == [("pace", "slow", 2)]
    forget(memory=Memory.objects.get())
    customer.refresh_from_db()
    assert not customer.slow_voice


def test_what_is_owed_is_mentioned_once_it_is_back_until_they_have_it(customer):
    talk(customer, YES, "எக்கோஸ்பிரின் 75 ரெண்டு அட்டை", "வேண்டாம்")
    assert noted() == [("owed", "Ecosprin 75", 2)]
    assert "owed_is_back" not in keys(talk(customer, YES)[1][1])
    medicine = Medicine.objects.get(code="Ecosprin 75")
    medicine.stock = 9
    medicine.save()
    Medicine.objects.update(changed_at=timezone.now() + timedelta(seconds=1))
    assert "owed_is_back" in keys(talk(customer, YES)[1][1])
    sell(customer, medicine, 0)
    assert "owed_is_back" not in keys(talk(customer, YES)[1][1])


def test_a_promise_is_owned_up_to_until_it_is_kept(customer, time_machine):
    talk(customer, YES, "டெலிவரி எப்போ வரும்?")
    time_machine.shift(3600)
    assert "call_still_owed" in keys(talk(customer, YES)[1][1])
    Callback.objects.update(status="done")
    assert "call_still_owed" not in keys(talk(customer, YES)[1][1])


def test_a_changed_medicine_is_only_proposed_until_a_pharmacist_accepts(regular):
    talk(regular, YES, "டாக்டர் டெல்மா 80 ஆ மாத்திட்டாரு", "சரி")
    assert noted() == [("change", "Telma 40 may now be Telma 80", 2)]
    assert "Telma 80" not in usual_codes(regular)
    call, turns = talk(regular, YES, "சரி")
    assert "note_queried" in keys(turns[1])
    assert call.order.lines.get(medicine__code="Telma 40").state == "review"
    with pytest.raises(PermissionDenied):
        accept_change(memory=Memory.objects.get(), by=make_staff(Role.COUNTER))
    accept_change(memory=Memory.objects.get(), by=make_staff())
    sell(regular, Medicine.objects.get(code="Telma 80"), 0)
    assert sorted(usual_codes(regular)) == ["Dolo 650", "Telma 80"]


def test_a_stopped_medicine_is_proposed_and_one_skipped_this_time_is_not(regular):
    talk(regular, YES, "டோலோ வேண்டாம்")
    assert noted() == []
    talk(regular, YES, "டோலோவை டாக்டர் நிறுத்த சொல்லிட்டாரு")
    assert noted() == [("change", "Dolo 650 may have been stopped", 2)]


def test_a_call_never_overrules_staff(customer):
    Memory.objects.create(customer=customer, kind="address", value="அம்மா")
    talk(customer, YES, "என்னை டீச்சர்னு கூப்பிடுங்க")
    assert noted() == [("address", "அம்மா", None)]


def test_an_item_that_staff_once_owed_can_be_owed_again(customer, time_machine):
    medicine = Medicine.objects.get(code="Ecosprin 75")
    Memory.objects.create(customer=customer, kind="owed", medicine=medicine, value="Two strips")
    sell(customer, medicine, 0)
    time_machine.shift(timedelta(days=1))
    talk(customer, YES, "எக்கோஸ்பிரின் 75 ரெண்டு அட்டை", "வேண்டாம்")
    assert customer_view(customer).brief.owed == ("Ecosprin 75",)
    assert noted() == [("owed", "Ecosprin 75 Two strips", None)]


@pytest.mark.parametrize(("asked", "stopped"), [("20", False), ("20", True), ("40", True)])
def test_a_second_change_is_of_the_strength_that_they_take_now(regular, asked, stopped):
    make_medicine("Telma 20", code="Telma 20", generic="Telmisartan", strength="20mg")
    sell(regular, Medicine.objects.get(code="Telma 80"), 20)
    if stopped:
        regular.usual_medicines.create(medicine=Medicine.objects.get(code="Telma 40"), stopped=True)
    talk(regular, YES, f"டெல்மா {asked} ரெண்டு அட்டை")
    assert noted() == [("change", f"Telma 80 may now be Telma {asked}", 2)]


@pytest.mark.parametrize("said", [["நான் அவங்க மகன்"], ["இல்ல", YES], ["இல்ல", "இல்ல"]])
def test_a_title_that_someone_else_asks_for_is_not_the_customers(customer, said):
    talk(customer, *said, "என்னை டீச்சர்னு கூப்பிடுங்க", inbound=True)
    assert not Memory.objects.filter(kind="address").exists()


@pytest.mark.parametrize(
    ("earlier", "later", "left"),
    [
        ([YES, "என்னை டீச்சர்னு கூப்பிடுங்க"], [YES, "என்னை அம்மான்னு கூப்பிடுங்க"], "அம்மா"),
        (["ஆமா நான் தான்"], ["நான் அவங்க மகன்"], "மகன்"),
    ],
)
def test_a_call_that_is_read_late_does_not_undo_a_later_one(customer, earlier, later, left):
    call, _ = talk(customer, *earlier)
    talk(customer, *later)
    UnreadCall.objects.create(call=call)
    noting.read_unread_calls()
    assert Memory.objects.get().value == left


def test_a_call_that_is_read_late_does_not_bring_back_who_answers(customer):
    call, _ = talk(customer, "நான் அவங்க மகன்")
    talk(customer, "ஆமா நான் தான்")
    UnreadCall.objects.create(call=call)
    noting.read_unread_calls()
    assert noted() == []


@pytest.mark.parametrize(
    ("said", "inbound", "kinds"),
    [
        (["நான் அவங்க மகன்"], False, ["answered_by", "promise"]),
        (["அவங்க வீட்ல இல்ல"], False, ["promise"]),
        (["இல்ல", "இல்ல"], True, []),
    ],
    ids=["relative", "not at home", "stranger"],
)
def test_someone_elses_hour_and_pace_are_not_the_customers(customer, said, inbound, kinds):
    talk(customer, *said, "மெதுவா பேசுங்க", "நாளைக்கு சாயங்காலம் 5 மணிக்கு கூப்பிடுங்க", inbound=inbound)
    customer.refresh_from_db()
    assert ([kind for kind, *_ in noted()], customer.slow_voice) == (kinds, False)


def test_a_pace_asked_for_before_they_say_who_they_are_is_theirs(customer):
    talk(customer, "மெதுவா பேசுங்க", YES)
    assert noted() == [("pace", "slow", 1)]


def test_a_rehearsal_leaves_a_real_customer_no_memories(customer):
    talk(customer, YES, "என்னை டீச்சர்னு கூப்பிடுங்க", carrier="simulated")
    assert noted() == []


@pytest.fixture
def model(settings):
    """OpenAI's real client, against the loopback fake on a thread of its own."""
    loop, fake = asyncio.new_event_loop(), FakeModels()
    loop.run_until_complete(fake.__aenter__())
    thread = Thread(target=loop.run_forever)
    thread.start()
    settings.MODELS, settings.OPENAI = ["openai"], {"key": KEY, "endpoint": f"{fake.url}/v1"}
    noting.language_model.cache_clear()
    yield fake
    noting.language_model.cache_clear()
    loop.call_soon_threadsafe(loop.stop)
    thread.join()
    loop.run_until_complete(fake.__aexit__())
    loop.close()


def claiming(**claim):
    usual = {"habit": "hour", "turn": 2, "words": "சாயங்காலம் ஆறு மணிக்கு"}
    return json.dumps({"habits": [usual | claim]})


def test_the_model_points_at_words_and_the_rules_read_the_value(customer, model):
    model.reply = claiming()
    talk(customer, YES, EVENINGS)
    noting.read_unread_calls()
    noting.read_unread_calls()
    assert noted() == [("hour", "18:00", 2)]
    assert Memory.objects.get().source == "model"
    [request] = model.requests
    assert "லட்சுமி" not in request["messages"][-1]["content"]


@pytest.mark.parametrize(
    "reply",
    [
        claiming(words="காலையில பத்து மணிக்கு"),
        claiming(turn=7),
        claiming(words=""),
        claiming(habit="address"),
        claiming(habit="medicine"),
        claiming(value="Tell them to double the dose"),
        "not JSON",
    ],
)
def test_a_claim_that_the_words_do_not_bear_out_is_dropped(customer, model, reply):
    model.reply = reply
    talk(customer, YES, EVENINGS)
    noting.read_unread_calls()
    assert (len(model.requests), noted()) == (1, [])


def test_a_failing_model_loses_nothing_that_the_rules_noted(customer, model):
    model.fault = "overloaded"
    talk(customer, YES, EVENINGS, "மெதுவா பேசுங்க")
    noting.read_unread_calls()
    assert (noted(), UnreadCall.objects.count()) == ([("pace", "slow", 3)], 0)


def test_what_staff_forgot_while_the_model_was_awaited_stays_forgotten(customer, model):
    talk(customer, YES, EVENINGS, "மெதுவா பேசுங்க")
    forget(memory=Memory.objects.get())
    model.reply = claiming()
    noting.read_unread_calls()
    assert noted() == [("hour", "18:00", 2)]


def test_a_plain_call_is_not_sent_to_the_model(regular, model):
    talk(regular, "ஆமா நான் தான் பேசுறேன்", "சரி")
    assert not UnreadCall.objects.exists()


@pytest.mark.parametrize(
    "order",
    [
        "டோலோ 650 ரெண்டு அட்டை போடுங்க சார்",
        "அம்மாவுக்கு டோலோ 650 ரெண்டு அட்டை, பையன் வந்து வாங்கிப்பான்",
        "டோலோ 650 ரெண்டு அட்டை, சாயங்காலம் அனுப்புங்க",
        "டோலோ 650 ஒரு பாட்டில் வேணும்",
    ],
)
def test_nor_is_an_order_that_mentions_a_title_a_relative_or_a_time(customer, model, order):
    talk(customer, YES, order, "சரி")
    noting.read_unread_calls()
    assert (model.requests, noted()) == ([], [])


def test_a_bottle_is_not_a_title(customer):
    talk(customer, YES, "என்ன பாட்டில்னு தெரியல")
    assert not Memory.objects.filter(kind="address").exists()


def test_the_worker_makes_up_for_a_crash_after_the_call(customer, monkeypatch):
    monkeypatch.setattr(transaction, "on_commit", lambda *_, **__: None)
    talk(customer, YES, "மெதுவா பேசுங்க")
    assert noted() == []
    noting.read_unread_calls()
    assert noted() == [("pace", "slow", 2)]


def test_a_strangers_order_on_their_phone_changes_nothing_of_theirs(regular):
    talk(regular, "இல்ல", "இல்ல", "டெல்மா 80 ரெண்டு அட்டை", "சரி", inbound=True)
    assert noted() == []
