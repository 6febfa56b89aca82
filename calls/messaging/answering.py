"""What is done with one message: danger first, then STOP, then whose it is, then the dialogue."""

from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from agent.dialogue.turn import CustomerStatus
from agent.understanding.meaning import Awaiting, Meaning
from calls import typed
from calls.dialling.queue import lock_queue
from calls.messaging import attachments, people
from calls.messaging.clients import messenger
from calls.messaging.consent import restart_messages, stop_messages
from calls.messaging.reading import (
    asks_for_something,
    is_about_health,
    needs_a_turn,
    only_acknowledges,
    opts_out,
    read,
    takes_back,
)
from calls.messaging.replies import (
    answer_with,
    ask_for_contact,
    language_in,
    queue_reply,
    queue_turn,
    settle,
)
from calls.messaging.wording import is_keyword, say
from calls.models import Call, Chat, Message, Messaging, TypedConversation
from calls.models.messages import Channel
from pharmacy.models import Customer, Order
from pharmacy.models.customers import Mode
from telephony.carrier import OutcomeUnknownError, RefusedError

Kind, Purpose, Status = Message.Kind, Message.Purpose, Message.Status

MOST_ASKINGS = 2  # of whom it is for, before they are served as a stranger
AFTER_A_YES = timedelta(minutes=10)  # staff cannot work on the order until the chat is closed
THANKS_WITHIN = timedelta(hours=12)


def answer(message: Message, chat: Chat) -> None:
    """Leaves it settled, and its reply queued."""
    latest = chat.conversation
    _close_if_over(chat)
    if message.kind == Kind.CONTACT:
        _take_contact(message, chat)
    elif message.kind == Kind.OTHER:
        answer_with(message, chat, "unsupported")
    elif message.kind == Kind.PHOTO:
        if _knows_whose(chat):
            attachments.file_photo(message, chat)
        else:
            _ask_whose(message, chat, keep=True)
    elif message.text or attachments.hear(message, chat):
        _answer_words(message, chat, read(message.text, language_in(chat)), latest)


def _answer_words(
    message: Message, chat: Chat, meaning: Meaning, latest: TypedConversation | None
) -> None:
    """`latest` is the chat's last conversation, though it may be over."""
    text, leaves = message.text, opts_out(meaning)
    if is_keyword(text, "stop") or (leaves and not (chat.phone or is_about_health(meaning))):
        stop_messages(phone=chat.phone)
        answer_with(message, chat, "stopped")
    elif is_keyword(text, "start") and restart_messages(phone=chat.phone):
        answer_with(message, chat, "restarted")
    elif _is_a_caption(message, chat) and not needs_a_turn(text, meaning):
        settle(message, chat, detail="It is the caption of a file.")
    elif chat.conversation:
        _take_turn(message, chat, chat.conversation)
    elif only_acknowledges(text, meaning) and _had_the_last_word(chat):
        settle(message, chat, detail="It needed no answer.")
    elif takes_back(text, meaning) and (order := _open_order(chat)):
        _leave_order_to_staff(message, chat, order)
    elif latest and _is_still_theirs(latest, chat) and typed.still_answers(latest, text):
        _take_turn(message, chat, latest)
    elif _knows_whose(chat) or is_about_health(meaning) or leaves:
        _begin(message, chat, meaning)
    elif not _take_choice(message, chat, meaning):
        _ask_whose(message, chat, keep=needs_a_turn(text, meaning))


def _is_a_caption(message: Message, chat: Chat) -> bool:
    with_it = chat.messages.filter(sid=message.sid, status=Status.WAITING)
    return message.kind == Kind.TEXT and with_it.exclude(kind=Kind.TEXT).exists()


def _is_still_theirs(stored: TypedConversation, chat: Chat) -> bool:
    return stored.customer == chat.customer and stored.customer.phone == chat.phone


def _close_if_over(chat: Chat) -> None:
    stored = chat.conversation
    if stored and (typed.is_over(stored) or stored.customer.phone != chat.phone):
        typed.hang_up(stored=stored)
        chat.conversation = None


def _knows_whose(chat: Chat) -> bool:
    """Outside a conversation, the chat goes back to whoever has its number now."""
    if chat.conversation:
        return True
    if not chat.phone:
        return chat.channel != Channel.TELEGRAM
    if (owner := people.presumed_owner(chat.phone)) != chat.customer:
        chat.customer = owner
        chat.save(update_fields=["customer"])
    return len(people.customers_on(chat.phone)) < 2


def _had_the_last_word(chat: Chat) -> bool:
    """We said goodbye or gave news, and asked nothing."""
    ours = chat.messages.exclude(purpose=Purpose.INCOMING).select_related("call")
    last = ours.filter(created_at__gt=timezone.now() - THANKS_WITHIN).order_by("pk").last()
    if last is None or last.call is None:
        return last is not None and last.purpose in (Purpose.SUMMARY, Purpose.READY)
    return last.call.outcome not in ("", Call.Outcome.HUNG_UP)


def _open_order(chat: Chat) -> Order | None:
    theirs = Order.objects.filter(customer__phone=chat.phone, simulated=False)
    return theirs.filter(status__in=Order.OPEN).order_by("pk").last() if chat.phone else None


@transaction.atomic
def _leave_order_to_staff(message: Message, chat: Chat, order: Order) -> None:
    """The dialogue would say "all right", and they would think that it had been cancelled."""
    chat.customer = order.customer
    attachments.leave_to_staff(chat, f"Wrote “{message.text}” while {order} was open.")
    answer_with(message, chat, "order_stands")


def _open(chat: Chat, customer: Customer, *, greet: bool) -> TypedConversation:
    """One list and one read-back, whatever their mode on calls: each question costs a message."""
    stored = typed.start_conversation(
        customer=customer,
        channel=Call.Channel(chat.channel),
        save=True,
        mode=Mode.ORDER_TAKER,
        inbound=True,
        idle_limit=timedelta(hours=Messaging.load().idle_hours),
        greet=greet,
    )
    chat.customer, chat.conversation, chat.asked_who = customer, stored, 0
    chat.save(update_fields=["customer", "conversation", "asked_who"])
    if greet:
        queue_turn(chat, stored)
    return stored


def _begin(message: Message, chat: Chat, meaning: Meaning) -> None:
    """A first message that asks for something is the first turn, and the greeting is not sent."""
    asks = needs_a_turn(message.text, meaning)
    with transaction.atomic():
        stored = _open(chat, chat.customer, greet=not asks)
        if not asks:
            settle(message, chat)
    if asks:
        _take_turn(message, chat, stored)


def _take_turn(message: Message, chat: Chat, stored: TypedConversation) -> None:
    def reply() -> None:
        settle(message, chat)
        queue_turn(chat, stored)
        if stored.result["agent_action"]["customer_status"] == CustomerStatus.ORDER_PLACED:
            open_one = TypedConversation.objects.filter(pk=stored.pk)
            open_one.update(expires_at=timezone.now() + AFTER_A_YES)

    seen = _saw_latest_turn(message, chat, stored)
    typed.take_message(stored=stored, text=message.text, seen=seen, then=reply)
    if not chat.phone and chat.channel == Channel.TELEGRAM:
        # They reported something about their health, and the pharmacist has no number to ring.
        typed.hang_up(stored=stored)
        ask_for_contact(chat)


def _saw_latest_turn(message: Message, chat: Chat, stored: TypedConversation) -> bool:
    """Whether all of it had gone out before they wrote, and they were not answering another."""
    ours = chat.messages.exclude(purpose=Purpose.INCOMING).defer("text", "content", "audio")
    parts = list(ours.filter(call=stored.call, turn=stored.turn_number).order_by("pk"))
    if not parts or any(part.status != Status.SENT for part in parts):
        return False
    since, quoted = ours.filter(pk__gte=parts[0].pk), message.content["quotes"]
    if parts[-1].tried_at is None or parts[-1].tried_at > message.created_at:
        return False
    if since.filter(call=None).exclude(status=Status.CANCELLED).exists():
        return False  # their "ok" may be for that: a photo's receipt, or a note from staff
    if quoted and not since.filter(sid=quoted).exists():
        return False
    if stored.result["awaiting"] != Awaiting.CONFIRMATION:
        return True
    try:
        service = messenger(chat.channel)
        return all(service.came_before(part.sid, message.sid) for part in parts)
    except RefusedError, OutcomeUnknownError:
        return False


@transaction.atomic
def _ask_whose(message: Message, chat: Chat, *, keep: bool) -> None:
    settle(message, chat, Status.HELD if keep else Status.HANDLED)
    if not chat.phone:
        ask_for_contact(chat)
        return
    chat.asked_who += not (keep and chat.asked_who)
    chat.save(update_fields=["asked_who"])
    sharing, language = enumerate(people.customers_on(chat.phone), 1), language_in(chat)
    names = [say(language, "person", place=str(place), name=each.name) for place, each in sharing]
    queue_reply(chat, [say(language, "which_person"), *names])


def _take_choice(message: Message, chat: Chat, meaning: Meaning) -> bool:
    if not (chat.phone and chat.asked_who):
        return False
    chosen = people.picked(message.text, people.customers_on(chat.phone))
    if chosen is None and (chat.asked_who < MOST_ASKINGS or asks_for_something(meaning)):
        return False
    _take_up_held(message, chat, chosen or chat.customer)
    return True


@transaction.atomic
def _take_contact(message: Message, chat: Chat) -> None:
    lock_queue()
    phone = people.valid_phone(message.content["phone"])
    if not phone and chat.phone:
        answer_with(message, chat, "unsupported")
    elif not phone:
        _ask_whose(message, chat, keep=False)
    elif phone == chat.phone and chat.conversation:
        settle(message, chat)
    else:
        people.tie(chat=chat, phone=phone)
        _close_if_over(chat)
        if _knows_whose(chat):
            _take_up_held(message, chat, chat.customer)
        else:
            _ask_whose(message, chat, keep=False)


@transaction.atomic
def _take_up_held(message: Message, chat: Chat, customer: Customer) -> None:
    """What they sent before we knew who they were is answered next, in its order."""
    held = chat.messages.filter(status=Status.HELD)
    _open(chat, customer, greet=not held.exclude(kind=Kind.PHOTO).exists())
    settle(message, chat)
    held.update(status=Status.WAITING)
