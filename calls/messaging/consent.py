"""Who may be sent a message that we start, and when."""

from datetime import datetime, timedelta

from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils import timezone

from calls.models import MessageConsent, Messaging
from calls.models.messages import Message
from pharmacy.models import BlockedNumber, Customer
from pharmacy.privacy.notice import notice_version

STALE_AFTER = timedelta(hours=1)


def record_message_consent(*, customer: Customer, channel: str, source: str) -> MessageConsent:
    if not (customer.name and customer.phone):
        raise ValidationError("Give the customer a name and a phone number first.")
    if not source.strip():
        raise ValidationError("Say how the customer told you.")
    agreed = {
        "channel": channel,
        "phone": customer.phone,
        "source": source.strip(),
        "version": notice_version(),
        "agreed_at": timezone.now(),
        "stopped_at": None,
    }
    return MessageConsent.objects.update_or_create(customer=customer, defaults=agreed)[0]


def stop_messages(*, phone: str) -> None:
    """Like "don't call", it belongs to the number, and so covers every channel and relative."""
    MessageConsent.objects.filter(phone=phone, stopped_at=None).update(stopped_at=timezone.now())


def restart_messages(*, phone: str) -> bool:
    """It renews only a consent that was once given."""
    stopped = MessageConsent.objects.filter(phone=phone, stopped_at__isnull=False)
    return bool(stopped.update(stopped_at=None, agreed_at=timezone.now(), source="Sent START"))


@transaction.atomic
def save_messaging(*, settings: Messaging) -> None:
    """What happened while a switch was off is never told afterwards."""
    before = Messaging.load()
    switches = ("on", *Message.AUTOMATIC)
    if any(getattr(settings, name) and not getattr(before, name) for name in switches):
        settings.on_since = timezone.now()
    settings.save()


def refusal(customer: Customer) -> str:
    """Why nothing may be started with this customer, or ""."""
    consent = MessageConsent.objects.filter(customer=customer).first()
    if consent is None:
        return "They have not agreed to messages."
    if consent.stopped_at:
        return "They asked for messages to stop."
    if consent.phone != customer.phone:
        return "Their number has changed since they agreed."
    if customer.wrong_number:
        return "Their number is marked as wrong."
    if BlockedNumber.objects.filter(phone=customer.phone).exists():
        return "Their number is on the do-not-call list."
    return ""


def why_not_now(rules: Messaging, now: datetime) -> str:
    if not rules.on:
        return "Messages that we start are turned off."
    if not rules.sends_from <= timezone.localtime(now).time() < rules.sends_until:
        return f"Messages go only from {rules.sends_from:%H:%M} to {rules.sends_until:%H:%M}."
    return ""


def why_not_send(message: Message) -> str:
    """Asked as it is stored, and again as it leaves. Staff may answer one who has just written."""
    if timezone.now() - message.created_at > STALE_AFTER:
        return "It could not be sent while it was news."
    by_staff, chat = message.purpose == Message.Purpose.CORRECTION, message.chat
    if chat and chat.phone != message.customer.phone:
        return "That chat is no longer on their number."
    stopped = MessageConsent.objects.filter(customer=message.customer, stopped_at__isnull=False)
    if by_staff and chat and chat.window_open and not stopped.exists():
        return ""
    rules = Messaging.load()
    if not (by_staff or getattr(rules, message.purpose)):
        return "This kind of message is turned off."
    return refusal(message.customer) or why_not_now(rules, timezone.now())
