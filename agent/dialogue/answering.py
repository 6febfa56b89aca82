"""Answers a customer's questions from what the shop has on record, or leaves them to staff.

The answer is said ahead of whatever the dialogue does next, so the open question comes last and a
yes still has to follow it.
"""

from collections.abc import Iterator
from dataclasses import replace
from datetime import timedelta

from agent.dialogue import endings, quoting
from agent.dialogue.events import Heard
from agent.dialogue.questions import speaker
from agent.dialogue.quoting import Told
from agent.dialogue.state import Move, Scene, State
from agent.dialogue.turn import Action, Gap, NoteQuestion, Phrase
from agent.scene import INDIA, OrderStatus, PastOrder, ShopAnswer, Topic
from agent.understanding.meaning import Cue, Enquiry, Intent

MOST_PUT_OFF = 4
OPEN = (OrderStatus.REVIEW, OrderStatus.RELEASED, OrderStatus.PICKED)
STILL_FRESH = timedelta(hours=12)  # until then, the shop's usual delivery time answers "when?"
PRIVATE = frozenset({Topic.STOCK, Topic.PRICE, Topic.TOTAL, Topic.ORDER, Topic.ARRIVAL})


def with_answers(move: Move, heard: Heard, scene: Scene) -> Move:
    """`move` is what the rest of the utterance did; answers describe the order as it left it."""
    state, say = move.state, speaker(scene)
    scene = scene.seen_from(state)
    asked = _enquiries(heard)
    waiting = (*state.put_off, *asked)
    put_off = () if state.identified else tuple(e for e in waiting if e.topic in PRIVATE)
    told = [(e, each) for e in waiting if e not in put_off for each in _told(e, state, scene)]
    speech = _once([each for _, each in told if not isinstance(each, Gap)])
    if heard.meaning.intent is Intent.SAY_AGAIN and not waiting:
        speech = state.last_answer
    state = replace(state, put_off=put_off[-MOST_PUT_OFF:], last_answer=speech)
    move = replace(move, state=state)
    if state.question and set(asked) & set(put_off):
        move = move.after(say("identity_first"))
    gaps = {enquiry.words: each for enquiry, each in told if isinstance(each, Gap)}
    # A complaint already has the pharmacist's attention.
    if gaps and Cue.COMPLAINT not in heard.meaning.cues:
        move = _left_to_staff(move, gaps, scene, partly=bool(speech))
    return move.after(*speech)


def _enquiries(heard: Heard) -> tuple[Enquiry, ...]:
    meaning = heard.meaning
    answered_elsewhere = meaning.cues & {Cue.COMPLAINT, Cue.WHO_IS_CALLING}
    if meaning.intent is Intent.QUESTION and not (meaning.enquiries or answered_elsewhere):
        return (Enquiry(heard.text),)
    return meaning.enquiries


def _once(answers: list[tuple[Phrase, ...]]) -> tuple[Phrase, ...]:
    return tuple(phrase for answer in dict.fromkeys(answers) for phrase in answer)


def _left_to_staff(move: Move, gaps: dict[str, Gap], scene: Scene, *, partly: bool) -> Move:
    state, say = move.state, speaker(scene)
    for words in gaps:
        state, callback = endings.staff_callback(state, f"Asked: {words}")
    notes = (NoteQuestion(words, gap, scene.customer.language) for words, gap in gaps.items())
    # Last, since it repeats the reasons of any staff callback that the move made.
    move = replace(move, state=state, facts=(*move.facts, callback, *notes))
    action = Action.SAVE_CALLBACK if move.action in (Action.NONE, Action.END_CALL) else None
    apology = say("cannot_answer_the_rest" if partly else "cannot_answer")
    return move.after(apology, say("staff_will_call"), action=action)


def _told(enquiry: Enquiry, state: State, scene: Scene) -> Iterator[Told]:
    match enquiry.topic:
        case Topic.STOCK | Topic.PRICE | Topic.TOTAL:
            yield from quoting.quote(enquiry, state, scene)
        case Topic.ORDER:
            yield from _order_status(state, scene)
        case Topic.ARRIVAL:
            yield from _arrival(state, scene)
        case Topic.AGENT:
            yield (speaker(scene)("is_automated"),)
        case _:
            yield _shop_answer(enquiry.topic, scene, enquiry.answer)


def _shop_answer(topic: Topic | None, scene: Scene, chosen: int | None = None) -> Told:
    def fits(answer: ShopAnswer) -> bool:
        return answer.id == chosen if chosen else topic is not None and answer.topic is topic

    language = scene.customer.language
    # The counter's number is true once it is set. The hours have a default, so staff must say so.
    number = ShopAnswer(0, language, "", "", Topic.PHONE, from_settings=True)
    found = next(filter(fits, (*scene.shop.answers_in(language), number)), None)
    return (found and speaker(scene).shop_answer(found, scene.shop)) or Gap.NO_ANSWER


def _order_status(state: State, scene: Scene) -> Iterator[Told]:
    """An order that is closed, yet asked after, may not have reached them: staff should ring."""
    say, orders = speaker(scene), scene.customer.orders
    still_open = [order for order in orders if order.status in OPEN]
    if state.agreed:
        yield (say("status_just_placed"),)
    elif _is_ordering(state) and not orders:
        yield (say("status_not_confirmed"),)
    yield from (_standing(order, scene) for order in still_open or orders[:1])
    if not (still_open or state.agreed):
        yield Gap.ORDER


def _is_ordering(state: State) -> bool:
    """A usual list that is only on offer is not their order."""
    return any(not line.proposed for line in state.draft)


def _standing(order: PastOrder, scene: Scene) -> tuple[Phrase, ...]:
    say = speaker(scene)
    return (say(f"status_{order.status}", date=say.date(order.placed_at.astimezone(INDIA))),)


def _arrival(state: State, scene: Scene) -> Iterator[Told]:
    """No record says when something will come, so only the shop's own words can."""
    if quoting.is_awaiting_stock(state, scene):
        yield Gap.STOCK
        return
    ordering_now = state.agreed or _is_ordering(state)
    earlier = [] if ordering_now else [o for o in scene.customer.orders if o.status in OPEN]
    yield from (_standing(order, scene) for order in earlier)
    overdue = any(scene.now - order.placed_at > STILL_FRESH for order in earlier)
    yield Gap.ORDER if overdue else _shop_answer(Topic.DELIVERY, scene)
