"""Which chat services are set up, and their clients. Imports are local because they are slow."""

import threading
from typing import TYPE_CHECKING

from django.conf import settings

from calls.models.messages import Channel, Message, Messaging
from calls.vendors import derived_secret
from telephony.carrier import Refusal, RefusedError

if TYPE_CHECKING:
    from telephony.telegram.bot import TelegramBot
    from telephony.twilio.whatsapp import WhatsApp

_loading = threading.Lock()  # or threads that import a library together may meet it half loaded
_clients = threading.local()  # neither client may be shared between threads


def chosen_services() -> list[Channel]:
    chosen = {
        Channel.WHATSAPP: settings.WHATSAPP_NUMBER,
        Channel.TELEGRAM: settings.TELEGRAM.get("token"),
    }
    return [channel for channel, is_set in chosen.items() if is_set]


def messages_in_use() -> bool:
    """The history stays within reach after everything has been turned off."""
    turned_on = Messaging.objects.filter(on=True)
    return bool(chosen_services()) or turned_on.exists() or Message.objects.exists()


def can_send_messages() -> bool:
    return settings.SMS_ROUTE != "record" or messages_in_use()


def service_problems(channel: str) -> list[str]:
    needs = {"TELEGRAM_BOT_TOKEN": settings.TELEGRAM.get("token")}
    if channel == Channel.WHATSAPP:
        needs = {
            "WHATSAPP_NUMBER": settings.WHATSAPP_NUMBER,
            "TWILIO_ACCOUNT_SID": settings.TWILIO.get("account_sid"),
            "TWILIO_AUTH_TOKEN": settings.TWILIO.get("auth_token"),
        }
    needs["PUBLIC_URL"] = settings.PUBLIC_URL
    if missing := [f"{name} is not set." for name, value in needs.items() if not value]:
        return missing
    if channel == Channel.TELEGRAM:
        with _loading:
            from telephony.telegram.bot import TOKEN

        if not TOKEN.fullmatch(settings.TELEGRAM["token"]):
            return ["TELEGRAM_BOT_TOKEN must look like 123456:ABC-def."]
    return []


def webhook_url(path: str) -> str:
    return f"{settings.PUBLIC_URL}/messages/{path}"


def telegram_secret() -> str:
    return derived_secret(f"telegram {settings.TELEGRAM['token']}")


def messenger(channel: str) -> WhatsApp | TelegramBot:
    return whatsapp() if channel == Channel.WHATSAPP else telegram()


def whatsapp() -> WhatsApp:
    if not hasattr(_clients, "whatsapp"):
        _require(Channel.WHATSAPP)
        with _loading:
            from telephony.twilio.whatsapp import WhatsApp

            account = settings.TWILIO | {"from_number": settings.WHATSAPP_NUMBER}
            _clients.whatsapp = WhatsApp(**account, status_url=webhook_url("whatsapp/status"))
    return _clients.whatsapp


def telegram() -> TelegramBot:
    if not hasattr(_clients, "telegram"):
        _require(Channel.TELEGRAM)
        from telephony.telegram.bot import TelegramBot

        _clients.telegram = TelegramBot(**settings.TELEGRAM)
    return _clients.telegram


def forget_clients() -> None:
    """One reply's parts share a connection; an idle one might die unseen, and lose the next."""
    vars(_clients).clear()


def _require(channel: Channel) -> None:
    if problems := service_problems(channel):
        raise RefusedError(Refusal.ACCOUNT, " ".join(problems))
