"""Serving each chat in order, on threads of the web process that wait for no task queue."""

import asyncio
import logging
import threading
from concurrent.futures import Future, ThreadPoolExecutor, wait
from datetime import datetime, timedelta
from functools import cache

from channels.db import database_sync_to_async
from django.db import InterfaceError, OperationalError, transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from agent.dialogue.speech import Speaker
from calls.messaging.answering import answer
from calls.messaging.attachments import leave_to_staff
from calls.messaging.clients import chosen_services, forget_clients
from calls.messaging.replies import queue_reply, settle
from calls.messaging.sending import send
from calls.messaging.wording import say
from calls.models import Chat, Message
from calls.typed import OutOfTurnError

logger = logging.getLogger(__name__)
Status = Message.Status

LEASE = timedelta(minutes=2)  # longer than the deadlines of any one step
CHATS_AT_ONCE = 8
MOST_RESUMED = 50

_lock = threading.Lock()
_to_start: set[int] = set()
_running: set[Future[None]] = set()


@cache
def _workshop() -> tuple[asyncio.AbstractEventLoop, ThreadPoolExecutor]:
    """Vendors' connections belong to an event loop, so one loop outlives all the messages."""
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="chats", daemon=True).start()
    return loop, ThreadPoolExecutor(CHATS_AT_ONCE, thread_name_prefix="chat")


def wake(chat_id: int) -> None:
    """Have the chat served soon. Never blocks."""
    with _lock:
        if chat_id not in _to_start:
            _to_start.add(chat_id)
            loop, threads = _workshop()
            serve = database_sync_to_async(_serve, thread_sensitive=False, executor=threads)
            running = asyncio.run_coroutine_threadsafe(serve(chat_id), loop)
            _running.add(running)
            running.add_done_callback(_running.discard)


def wait_until_served(seconds: float | None = None) -> None:
    wait(_running.copy(), seconds)


def resume_chats(*, now: datetime) -> None:
    """Take up retries, messages that we start, and whatever a crash left."""
    open_ones = [Status.WAITING, Status.QUEUED, Status.SENDING]
    if not (chosen_services() and Message.objects.filter(status__in=open_ones).exists()):
        return
    stranded = Message.objects.filter(status=Status.SENDING, tried_at__lt=now - LEASE)
    if stranded.exists():
        stranded.update(status=Status.UNKNOWN, detail="Its process stopped while sending.")
    due = Message.objects.filter(status__in=[Status.WAITING, Status.QUEUED], due_at__lte=now)
    chats = _free(now).filter(pk__in=due.values("chat")).order_by("?")
    for chat_id in chats.values_list("pk", flat=True)[:MOST_RESUMED]:
        wake(chat_id)


def _free(now: datetime) -> QuerySet[Chat]:
    return Chat.objects.filter(Q(leased_until=None) | Q(leased_until__lt=now))


def _serve(chat_id: int) -> None:
    with _lock:
        _to_start.discard(chat_id)
    try:
        # Looked for again after the lease is given up, for a message that came just before.
        while _next(chat_id) and _serve_under_lease(chat_id):
            pass
    except Exception:
        logger.exception("Chat %s is left to the sweep", chat_id)
    finally:
        forget_clients()


def _serve_under_lease(chat_id: int) -> bool:
    until = timezone.now() + LEASE
    if not _free(timezone.now()).filter(pk=chat_id).update(leased_until=until):
        return False
    try:
        while message := _next(chat_id):
            if until - timezone.now() < LEASE * 0.9:
                return True  # to take a fresh lease for the next step
            _handle(message)
    finally:
        Chat.objects.filter(pk=chat_id, leased_until=until).update(leased_until=None)
    return True


def _next(chat_id: int) -> Message | None:
    """Our replies leave in order; while one waits to be tried again, theirs are still read."""
    open_ones = Message.objects.filter(chat=chat_id, status__in=[Status.QUEUED, Status.WAITING])
    messages = list(open_ones.select_related("chat__customer").order_by("pk"))
    ours = next((each for each in messages if each.status == Status.QUEUED), None)
    if ours and ours.due_at <= timezone.now():
        return ours
    return next((each for each in messages if each.status == Status.WAITING), None)


def _handle(message: Message) -> None:
    assert message.chat is not None
    try:
        (send if message.status == Status.QUEUED else answer)(message, message.chat)
    except OperationalError, InterfaceError, OutOfTurnError:
        raise  # nothing was stored, so the sweep tries again
    except Exception:
        logger.exception("Message %s met a fault", message.pk)
        _apologise(message)


@transaction.atomic
def _apologise(message: Message) -> None:
    """One bad message must not hold up those behind it."""
    fault = "A fault in the program; see the log."
    if message.status == Status.QUEUED:
        Message.objects.filter(pk=message.pk).update(status=Status.UNKNOWN, detail=fault)
        return
    chat = Chat.objects.get(pk=message.chat_id or 0)
    settle(message, chat, Status.FAILED, fault)
    leave_to_staff(chat, f"Their message on {chat.get_channel_display()} could not be handled.")
    language = chat.customer.language
    sorry = Speaker(language, in_chat=True)("not_stored")
    queue_reply(chat, [sorry, say(language, "if_urgent")])
