"""The recurring task that tidies chats, and what `pharmabot doctor` says of messages."""

from collections.abc import Iterator
from datetime import datetime, timedelta

from django.conf import settings
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from calls.messaging.clients import chosen_services, service_problems, webhook_url
from calls.messaging.starting import follow_sms
from calls.messaging.wording import template_name
from calls.models import Chat, Message, MessageConsent, Messaging, Notification
from calls.models.messages import Channel
from calls.outbox.routes import only_records, route_problems
from pharmacy.models import Callback, Customer
from telephony.twilio.webhooks import RETRIES

Status = Message.Status

VOICE_NOTE_KEPT_FOR = timedelta(hours=1)
LOOKS_BACK = timedelta(days=2)
UNTIED_CHAT_KEPT_FOR = timedelta(days=30)


def has_messages(now: datetime) -> bool:
    """Whether there may be any to tidy."""
    return Message.objects.filter(created_at__gt=now - LOOKS_BACK).exists()


def tidy_messages() -> None:
    now = timezone.now()
    follow_sms()
    _drop_voice_notes(Message.objects.filter(created_at__gt=now - LOOKS_BACK), now)
    _stop_holding_old_ones(now)


def forget_old_messages(*, now: datetime) -> None:
    """What a long outage left untidied, and those who never gave a number to be erased by."""
    _drop_voice_notes(Message.objects.all(), now)
    _stop_holding_old_ones(now)
    untied = Chat.objects.filter(phone="", heard_at__lt=now - UNTIED_CHAT_KEPT_FOR)
    Customer.objects.filter(
        pk__in=untied.values("customer"), name="", phone="", calls=None
    ).delete()


def _drop_voice_notes(messages: QuerySet[Message], now: datetime) -> None:
    fetched = messages.filter(kind=Message.Kind.VOICE, created_at__lt=now - VOICE_NOTE_KEPT_FOR)
    if (kept := fetched.exclude(audio="")).exists():
        kept.update(audio="")


def _stop_holding_old_ones(now: datetime) -> None:
    for message in Message.objects.filter(status=Status.HELD):
        if now - message.created_at > timedelta(hours=Messaging.load().idle_hours):
            _stop_holding(message)


@transaction.atomic
def _stop_holding(message: Message) -> None:
    held = Message.objects.filter(pk=message.pk, status=Status.HELD)
    if not held.update(status=Status.FAILED, detail="They never said whose it was."):
        return
    Chat.objects.filter(pk=message.chat_id or 0).update(asked_who=0)
    if message.customer.phone:
        what = f"“{message.text}”" if message.text else "a photo"
        reason = f"Sent {what} on {message.get_channel_display()}, but did not say for whom."
        Callback.objects.create(customer=message.customer, due_at=timezone.now(), reason=reason)


def addresses() -> Iterator[tuple[str, str]]:
    chosen = chosen_services()
    yield "Chats", ", ".join(str(channel.label) for channel in chosen) or "none"
    if Channel.WHATSAPP in chosen and settings.PUBLIC_URL:
        yield "A WhatsApp message comes in", webhook_url("whatsapp") + RETRIES


def chat_problems() -> list[str]:
    return [problem for channel in chosen_services() for problem in service_problems(channel)]


def advice() -> Iterator[str]:
    if chosen_services() and not settings.RECOGNISERS:
        yield "No speech recogniser is set, so voice notes are left to staff."
    if Channel.TELEGRAM in chosen_services():
        yield "Run `pharmabot register_telegram` once, and after changing PUBLIC_URL or the token."


def starting_problems() -> list[str]:
    """What would keep a message that we start from a customer who has agreed to it."""
    rules = Messaging.load()
    if not rules.on:
        return []
    purposes = [each for each in Message.STARTED if getattr(rules, each, True)]
    agreed = MessageConsent.objects.filter(stopped_at=None, customer__is_sample=False)
    found: list[str] = []
    for channel, language in sorted(agreed.values_list("channel", "customer__language").distinct()):
        templates = [template_name(each, language) for each in purposes]
        if channel != Channel.SMS:
            found += service_problems(channel)
        elif why := only_records(Notification.Route.SMS):
            found.append(why)
        else:
            found += [problem for each in templates for problem in route_problems(channel, each)]
        if channel == Channel.WHATSAPP:
            missing = [each for each in templates if not settings.WHATSAPP_TEMPLATES.get(each)]
            found += [f"“{each}” in WHATSAPP_TEMPLATES is not set." for each in missing]
    return list(dict.fromkeys(found))
