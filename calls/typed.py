"""Conversations held one message at a time, by whichever process gets the message.

A turn is worked out in memory. Its log, its facts and the new state are then stored in one
transaction, and only if no other turn got there first. So a reply is never sent for something
that was not stored, and a crash leaves the conversation as it was, with no lock to wait out.
"""

from collections.abc import Awaitable, Callable
from contextlib import suppress
from datetime import datetime, timedelta
from typing import TYPE_CHECKING

from asgiref.sync import async_to_sync
from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Q
from django.utils import timezone
from pydantic import TypeAdapter

from agent.dialogue import turn_object
from agent.dialogue.events import Signal
from agent.dialogue.listening import in_danger, only_asks
from agent.dialogue.state import State
from agent.dialogue.turn import Phrase, Turn
from agent.ledger import Entry, Ledger
from agent.understanding.meaning import Intent, Meaning
from agent.vendors.meter import charging
from calls.conversations import begin_call, open_conversation
from calls.dialling.queue import lock_queue
from calls.finalising import finalise
from calls.ledger import PracticeLedger
from calls.lifecycle import end_call
from calls.models import Call, TypedConversation
from calls.recording import record
from calls.talk.watching import WatchedLedger
from pharmacy.models import Customer

if TYPE_CHECKING:
    from agent.conversation import Conversation

IDLE_LIMIT = timedelta(minutes=30)
LONGEST_MESSAGE = 2000
CHATS = (Call.Channel.WHATSAPP, Call.Channel.TELEGRAM)

_STATE = TypeAdapter(State)
_SPEECH = TypeAdapter(tuple[Phrase, ...])


class OutOfTurnError(ValidationError):
    """The conversation has ended or moved on, so nothing was done."""


@transaction.atomic
def start_conversation(
    *,
    customer: Customer,
    channel: Call.Channel,
    save: bool = False,
    mode: str = "",
    owner: User | None = None,
    inbound: bool = False,
    idle_limit: timedelta = IDLE_LIMIT,
    greet: bool = True,
) -> TypedConversation:
    """Its first turn is the greeting, shown only if `greet`. Unless `save`, it is practice."""
    stored = TypedConversation.objects.create(
        customer=customer,
        call=begin_call(customer=customer, channel=channel) if save else None,
        owner=owner,
        mode=mode or customer.mode,
        inbound=inbound,
        state={},
        speech=[],
        result={},
        idle_limit=idle_limit,
        expires_at=timezone.now() + idle_limit,
    )
    _advance(stored, lambda conversation: conversation.signal(Signal.OPEN), shown=greet)
    return stored


def take_turn(*, stored: TypedConversation, text: str, reply_to: int) -> None:
    """`reply_to` numbers the turn that the customer was last shown.

    It is the evidence that a read-back reached them, and it makes a repeated message harmless.
    Only danger and "never call again" are taken out of turn.
    """
    if not (text := text.strip()):
        raise ValidationError("The message is empty.")
    if len(text) > LONGEST_MESSAGE:
        raise ValidationError(f"The message is longer than {LONGEST_MESSAGE} characters.")
    if is_over(stored):
        hang_up(stored=stored)

    def answer(conversation: Conversation) -> Awaitable[Turn]:
        if (cause := _out_of_turn(stored, reply_to)) and not _cannot_wait(conversation.read(text)):
            raise OutOfTurnError(cause)
        return conversation.hear(text)

    _advance(stored, answer)


def take_message(
    *, stored: TypedConversation, text: str, seen: bool, then: Callable[[], None]
) -> None:
    """In a chat they write when they like: unless they had `seen` the latest turn, a yes confirms
    nothing. `then` runs in the transaction that stores the new turn.
    """

    def answer(conversation: Conversation) -> Awaitable[Turn]:
        if not seen:
            conversation.played(conversation.turn_number, phrases=0)
        return conversation.hear(text)

    _advance(stored, answer, then=then)


def still_answers(stored: TypedConversation, text: str) -> bool:
    """Whether it has just ended with an order, and the text only asks something."""
    if not stored.ended or stored.expires_at <= timezone.now():
        return False
    conversation = _reopen(stored, PracticeLedger())
    return bool(conversation.state.agreed) and only_asks(conversation.read(text))


def is_over(stored: TypedConversation) -> bool:
    ended_by_staff = bool(stored.call and stored.call.end_request)
    return stored.ended or ended_by_staff or stored.expires_at <= timezone.now()


def _out_of_turn(stored: TypedConversation, reply_to: int) -> str:
    if stored.ended:
        return "The conversation has ended. Start another."
    if reply_to != stored.turn_number:
        return (
            f"This answers turn {reply_to}, but the latest is turn {stored.turn_number}. "
            "Show that turn, then send the answer to it."
        )
    return ""


def _cannot_wait(meaning: Meaning) -> bool:
    return in_danger(meaning) or meaning.intent is Intent.OPT_OUT


def hang_up(*, stored: TypedConversation) -> None:
    """As on the phone, a draft that was not confirmed goes to review."""
    if not stored.ended:
        _advance(stored, lambda conversation: conversation.signal(Signal.HUNG_UP))


def latest_speech(stored: TypedConversation) -> tuple[Phrase, ...]:
    return _SPEECH.validate_python(stored.speech)


def speaks_slowly(stored: TypedConversation) -> bool:
    return stored.customer.slow_voice or _STATE.validate_python(stored.state).slow


def language_spoken(stored: TypedConversation) -> str:
    return _STATE.validate_python(stored.state).language or stored.customer.language


def close_idle(*, now: datetime) -> None:
    """Hang up on conversations that were left, or that staff ended, and forget finished ones."""
    conversations = TypedConversation.objects.all()
    conversations.filter(Q(ended=True) | Q(call=None), expires_at__lte=now).delete()
    over = Q(expires_at__lte=now) | Q(call__end_request=Call.EndRequest.STAFF)
    for stored in conversations.filter(over, ended=False).select_related("customer", "call"):
        with suppress(OutOfTurnError):
            hang_up(stored=stored)


def _reopen(stored: TypedConversation, ledger: Ledger) -> Conversation:
    return open_conversation(
        stored.customer,
        call=stored.call,
        mode=stored.mode,
        inbound=stored.inbound,
        in_chat=bool(stored.call and stored.call.channel in CHATS),
        state=_STATE.validate_python(stored.state),
        ledger=ledger,
    )


def _advance(
    stored: TypedConversation,
    event: Callable[[Conversation], Awaitable[Turn | None]],
    *,
    shown: bool = True,
    then: Callable[[], None] = lambda: None,
) -> None:
    entries: list[Entry] = []
    conversation = _reopen(stored, WatchedLedger(PracticeLedger(), entries.append))

    async def step() -> Turn:
        turn = await event(conversation)
        assert turn is not None  # an open conversation answers these events
        conversation.played(conversation.turn_number, phrases=len(turn.speech) if shown else 0)
        return turn

    with charging(stored.call_id):
        turn = async_to_sync(step)()
    with transaction.atomic():
        _store(stored, conversation, turn, entries)
        then()


def _store(
    stored: TypedConversation, conversation: Conversation, turn: Turn, entries: list[Entry]
) -> None:
    now = timezone.now()
    changes = {
        "state": _STATE.dump_python(conversation.state, mode="json"),
        "speech": _SPEECH.dump_python(turn.speech, mode="json"),
        "result": turn_object(turn),
        "turn_number": conversation.turn_number,
        "ended": conversation.ended,
        "expires_at": now + (IDLE_LIMIT if conversation.ended else stored.idle_limit),
    }
    if stored.call_id:
        lock_queue()  # before any row, since a turn's facts and the call's end may need it
    unchanged = TypedConversation.objects.filter(pk=stored.pk, turn_number=stored.turn_number)
    if not unchanged.update(**changes):
        raise OutOfTurnError("Another message was answered first. Show its turn, then go on.")
    if stored.call_id:
        for entry in entries:
            record(call_id=stored.call_id, entry=entry)
        if conversation.ended:
            end_call(call_id=stored.call_id)
            finalise(call_id=stored.call_id, now=now)
    for field, value in changes.items():
        setattr(stored, field, value)
