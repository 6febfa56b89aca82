from dataclasses import replace
from datetime import timedelta

import pytest
from pydantic import TypeAdapter

from agent.dialogue.events import Signal
from agent.dialogue.state import State
from agent.dialogue.turn import Gap, NoteQuestion, RaiseAlert, SaveCallback, SaveOrder
from agent.scene import OrderStatus, PastOrder
from tests.fakes.answering_shop import DELIVERY, PARKING, SHOP, converse
from tests.fakes.small_shop import MONTHLY, NEWCOMER, NOW, REGULAR, MemoryLedger, keys, play

YES, OKAY = "ஆமா", "சரி"
DOLO = "டோலோ 650 ரெண்டு அட்டை"
DELIVERS, DOLO_THERE, MY_ORDER = "டெலிவரி உண்டா", "டோலோ இருக்கா", "என் ஆர்டர் என்ன ஆச்சு"


@pytest.fixture
def ledger():
    return MemoryLedger()


@pytest.fixture
def call(ledger):
    return lambda *said, **options: play(converse(ledger, **options), Signal.OPEN, *said)


def lines(turn):
    return [(line.code, line.quantity, line.confirmed) for line in turn.lines]


def gaps(ledger):
    return [note.gap for note in ledger.facts(NoteQuestion)]


def with_order(status, days_ago=2):
    return replace(REGULAR, orders=(PastOrder(status, NOW - timedelta(days=days_ago)),))


async def test_the_shops_own_words_are_said_and_then_the_open_question(call):
    turn = await call(YES, DELIVERS)
    assert (keys(turn), turn.speech[0].text, turn.facts) == (
        ["shop_answer", "ask_list"],
        DELIVERY,
        (),
    )


@pytest.mark.parametrize(("phone", "said"), [(SHOP.phone, "number_is"), ("", "cannot_answer")])
async def test_the_counters_number_needs_no_written_answer(call, phone, said):
    turn = await call(YES, "கடை நம்பர் என்ன", shop=replace(SHOP, answers=(), phone=phone))
    assert keys(turn)[0] == said


async def test_hours_come_from_the_settings(call):
    turn = await call(YES, "கடை எத்தனை மணி வரைக்கும் இருக்கும்")
    assert "காலையில 9 மணி முதல் ராத்திரி 10 மணி" in turn.text
    assert "ஞாயிற்றுக்கிழமை" in turn.text
    assert not any(map(str.isdigit, turn.speech[0].spoken))


@pytest.mark.parametrize(
    "asked", ["parking irukka", "பார்க்கிங்குக்கு இடம் இருக்கா", "vandi nirutha edam irukka"]
)
async def test_a_keyword_is_found_with_endings_and_in_either_script(call, asked):
    assert (await call(YES, asked)).speech[0].text == PARKING


@pytest.mark.parametrize(
    "asked", ["டிஸ்கவுண்ட் உண்டா", "பொங்கலுக்கு கடை திறந்திருக்குமா", "லேப் எத்தனை மணிக்கு திறக்கும்"]
)
async def test_what_has_no_answer_in_their_language_goes_to_staff(call, ledger, asked):
    turn = await call(YES, asked)
    assert keys(turn) == ["cannot_answer", "staff_will_call", "ask_list"]
    assert ledger.facts(NoteQuestion) == [NoteQuestion(asked, Gap.NO_ANSWER, "ta")]
    assert asked in ledger.facts(SaveCallback)[0].reason


async def test_no_call_is_promised_unless_the_task_was_stored(ledger):
    conversation = converse(ledger)
    await play(conversation, Signal.OPEN, YES)
    ledger.stores = False
    assert keys(await conversation.hear("டிஸ்கவுண்ட் உண்டா")) == ["not_stored"]


async def test_of_two_questions_one_is_answered_and_one_passed_on(call, ledger):
    turn = await call(YES, f"{DELIVERS} டிஸ்கவுண்ட் உண்டா")
    assert keys(turn) == ["shop_answer", "cannot_answer_the_rest", "staff_will_call", "ask_list"]
    assert [note.words for note in ledger.facts(NoteQuestion)] == ["டிஸ்கவுண்ட் உண்டா"]


@pytest.mark.parametrize(
    "said",
    [
        f"{DOLO} அனுப்புங்க {DELIVERS}",
        f"{DELIVERS} {DOLO} வேணும்",
        f"{DOLO} டெலிவரி பண்ணுவீங்களா",
        "send 2 strips of Dolo 650, and do you deliver?",
    ],
)
async def test_a_question_in_the_same_breath_as_an_order_loses_neither(call, said):
    turn = await call(YES, said)
    assert (turn.speech[0].text, lines(turn)) == (DELIVERY, [("DOLO", 2, False)])
    assert turn.awaiting == "confirmation"


@pytest.mark.parametrize(
    "asked", [DOLO_THERE, f"{DOLO} இருக்கா", "is Dolo there?", "how much is Dolo?", f"{DOLO} எவ்வளவு"]
)
async def test_asking_about_a_medicine_does_not_order_it(call, ledger, asked):
    turn = await call(YES, asked)
    assert (keys(turn)[-1], turn.lines) == ("ask_add", ())
    await call(YES, asked, Signal.HUNG_UP)
    assert ledger.facts(SaveOrder) == []


@pytest.mark.parametrize(
    ("answers", "ordered"),
    [
        (["மூணு அட்டை அனுப்புங்க"], [("DOLO", 3)]),
        ([YES, "மூணு அட்டை"], [("DOLO", 3)]),
        (["சேர்த்துடுங்க", "மூணு அட்டை"], [("DOLO", 3)]),
        (["எவ்வளவு", "மூணு அட்டை"], [("DOLO", 3)]),
        (["ஆமா அப்புறம் ஷெல்கால் ஒரு அட்டை", "மூணு அட்டை"], [("DOLO", 3), ("SHELCAL", 1)]),
        (["ஷெல்கால் ஒரு அட்டை"], [("SHELCAL", 1)]),
        (["வேண்டாம்"], []),
    ],
)
async def test_what_was_asked_about_joins_the_order_only_if_they_want_it(call, answers, ordered):
    turn = await call(YES, "டெல்மா 40 ஒரு அட்டை", DOLO_THERE, *answers, OKAY)
    assert lines(turn) == [(*line, True) for line in [("TELMA40", 1), *ordered]]


async def test_asking_about_a_medicine_does_not_take_it_off(call):
    turn = await call(YES, DOLO, f"டெல்மா 40 ஒரு அட்டை அனுப்புங்க {DOLO_THERE}", OKAY)
    assert lines(turn) == [("DOLO", 2, True), ("TELMA40", 1, True)]


async def test_a_bare_brand_is_answered_for_each_strength(call):
    turn = await call(YES, "டெல்மா இருக்கா")
    assert keys(turn).count("in_stock") == 3
    assert lines(await call(YES, "டெல்மா இருக்கா", "நாப்பது ரெண்டு அட்டை")) == [("TELMA40", 2, False)]


async def test_a_yes_that_comes_with_a_question_confirms_nothing(call):
    turn = await call(YES, DOLO, "சரி எப்போ வரும்")
    assert (keys(turn), lines(turn)) == (["shop_answer", "ask_right_again"], [("DOLO", 2, False)])


@pytest.mark.parametrize("cut_short", ["the read-back", "the answer"])
async def test_after_a_digression_a_yes_confirms_only_what_was_heard_out(ledger, cut_short):
    conversation = converse(ledger)
    await play(conversation, Signal.OPEN, YES)
    for said, name in ((DOLO, "the read-back"), (DELIVERS, "the answer")):
        turn = await conversation.hear(said)
        heard = 1 if name == cut_short else len(turn.speech)
        conversation.played(conversation.turn_number, phrases=heard)
    if cut_short == "the answer":
        turn = await play(conversation, OKAY)
    assert (ledger.facts(SaveOrder), "medicine" in keys(turn)) == ([], True)


async def test_a_yes_to_the_offer_is_no_yes_to_the_read_back(call, ledger):
    turn = await call(YES, "டெல்மா 40 ஒரு அட்டை", f"{DOLO} இருக்கா", OKAY)
    assert lines(turn) == [("TELMA40", 1, False), ("DOLO", 2, False)]
    assert (keys(turn).count("medicine"), ledger.facts(SaveOrder)) == (2, [])


async def test_the_usual_list_survives_a_question(call):
    turn = await call(YES, "டெல்மா 40 என்ன விலை", OKAY, customer=MONTHLY)
    assert [line.confirmed for line in turn.lines] == [True] * 3


@pytest.mark.parametrize(
    ("asked", "said"),
    [
        (DOLO_THERE, "ஸ்டாக் இருக்கு"),
        ("எக்கோஸ்பிரின் இருக்கா", "ஸ்டாக் இல்லை"),
        ("அட்டோர்வா 10 மூணு அட்டை இருக்கா", "கேட்ட அளவுக்கு இப்போ ஸ்டாக் இல்லை"),
        ("டோலோ என்ன விலை", "₹33.60"),
        ("டெல்மா 40 எவ்வளவு", "₹110"),
        (f"{DOLO} டெல்மா 40 முப்பது மாத்திரை அனுப்புங்க மொத்தம் எவ்வளவு", "₹287"),
    ],
)
async def test_fresh_stock_and_prices_are_quoted(call, ledger, asked, said):
    assert (said in (await call(YES, asked)).text, gaps(ledger)) == (True, [])


@pytest.mark.parametrize(
    ("asked", "gap"),
    [
        ("அம்லாங் 5 இருக்கா", Gap.STOCK),  # counted nine days ago
        ("டெல்மா 10 இருக்கா", Gap.STOCK),
        ("அல்ப்ராக்ஸ் இருக்கா", Gap.STOCK),
        ("அல்ப்ராக்ஸ் என்ன விலை", Gap.PRICE),
        ("கிளைகோமெட் என்ன விலை", Gap.PRICE),  # 31 days old
        ("ஷெல்கால் என்ன விலை", Gap.PRICE),
        (f"{DOLO} ஷெல்கால் ஒரு அட்டை அனுப்புங்க மொத்தம் எவ்வளவு", Gap.PRICE),
    ],
)
async def test_stock_and_prices_that_cannot_be_trusted_are_not(call, ledger, asked, gap):
    turn = await call(YES, asked)
    assert (keys(turn)[:2], gaps(ledger)) == (["cannot_answer", "staff_will_call"], [gap])
    assert "₹" not in turn.text


async def test_what_is_out_of_stock_can_be_waited_for_and_has_no_delivery_time(call, ledger):
    turn = await call(YES, "எக்கோஸ்பிரின் இருக்கா", "எப்போ வரும்", YES)
    assert (gaps(ledger), turn.lines) == ([Gap.STOCK], ())
    assert ledger.facts(SaveCallback)[-1].code == "ECOSPRIN"


@pytest.mark.parametrize("status", OrderStatus)
async def test_an_order_is_reported_as_it_stands(call, ledger, status):
    turn = await call(YES, MY_ORDER, customer=with_order(status))
    assert (keys(turn)[0], "ஜனவரி 2" in turn.text) == (f"status_{status}", True)
    assert gaps(ledger) == ([] if status in ("review", "released", "picked") else [Gap.ORDER])


async def test_an_order_from_days_ago_is_not_promised_the_usual_delivery_time(call, ledger):
    turn = await call(YES, "ஆர்டர் எப்போ வரும்", customer=with_order(OrderStatus.PICKED))
    assert (keys(turn)[0], DELIVERY in turn.text, gaps(ledger)) == (
        "status_picked",
        False,
        [Gap.ORDER],
    )


async def test_a_complaint_about_a_late_order_is_raised_and_told_its_status(call, ledger):
    turn = await call(YES, "ஆர்டர் இன்னும் வரல", customer=with_order(OrderStatus.RELEASED))
    assert (keys(turn)[0], ledger.facts(RaiseAlert)[0].category) == ("status_released", "complaint")


@pytest.mark.parametrize(("asked", "key"), [(DOLO_THERE, "in_stock"), (MY_ORDER, "status_picked")])
async def test_orders_and_medicines_wait_for_identity_even_across_a_restart(ledger, asked, key):
    customer, stored = with_order(OrderStatus.PICKED), TypeAdapter(State)
    before = converse(ledger, customer=customer)
    assert keys(await play(before, Signal.OPEN, asked)) == ["identity_first", "ask_identity"]
    after = converse(
        ledger, customer=customer, state=stored.validate_json(stored.dump_json(before.state))
    )
    assert key in keys(await play(after, YES))


@pytest.mark.parametrize("asked", [MY_ORDER, "டெல்மா இருக்கா"])
async def test_a_stranger_on_their_phone_learns_nothing_of_theirs(call, asked):
    turn = await call(asked, "இல்ல", "இல்ல", customer=with_order(OrderStatus.PICKED), inbound=True)
    assert keys(turn) == ["cannot_answer", "staff_will_call", "ask_list"]


async def test_anyone_may_hear_about_the_shop(call):
    assert keys(await call(DELIVERS)) == ["shop_answer", "ask_identity"]


@pytest.mark.parametrize(
    "asked",
    [
        "டோலோ ஒரு நாளைக்கு எவ்வளவு",
        "டோலோ சாப்பிட்டு வண்டி நிறுத்த முடியுமா",
        "டெல்மாவுக்கு பதிலா வேற இருக்கா",
        "how much Dolo for fever?",
    ],
)
async def test_a_medical_question_gets_no_answer_from_here(call, ledger, asked):
    turn = await call(YES, asked)
    assert keys(turn) == ["medical_question", "alert_raised", "ask_list"]
    assert gaps(ledger) == []


async def test_say_again_repeats_the_answer_once(call):
    assert keys(await call(YES, DELIVERS, "மறுபடி சொல்லுங்க")) == ["shop_answer", "ask_list"]
    assert "shop_answer" not in keys(await call(YES, DELIVERS, DOLO, "மறுபடி சொல்லுங்க"))


async def test_a_call_spells_out_a_number_and_never_reads_a_link(call):
    spoken = " ".join(p.spoken for p in (await call(YES, "ஜிபே உண்டா", customer=NEWCOMER)).speech)
    assert "ஒன்பது, எட்டு, நாலு" in spoken.replace("ஒம்பது", "ஒன்பது")
    assert not any(sign.isascii() and sign.isalnum() for sign in spoken)


@pytest.mark.parametrize(
    ("phone", "spoken"),
    [("0452 234 5678", "ஜீரோ, நாலு"), ("98400 12345", "ஒன்பது, எட்டு"), ("+918023456789", "ஜீரோ, எட்டு")],
)
async def test_a_number_is_given_as_it_is_dialled(call, phone, spoken):
    turn = await call(YES, "கடை நம்பர் என்ன", shop=replace(SHOP, answers=(), phone=phone))
    assert turn.speech[0].spoken.startswith(f"கடை நம்பர், {spoken}")


@pytest.mark.parametrize(
    ("orders", "first"),
    [((), "cannot_answer"), (with_order(OrderStatus.PICKED).orders, "status_picked")],
)
async def test_the_usual_list_on_offer_is_not_their_order(call, orders, first):
    turn = await call(YES, "என் ஆர்டர் எங்க", customer=replace(MONTHLY, orders=orders))
    assert keys(turn)[0] == first
