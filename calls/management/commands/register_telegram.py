from typing import Any

from django.core.management import CommandError

from calls.messaging.clients import telegram, telegram_secret, webhook_url
from pharmacy.commands import ShopCommand
from telephony.carrier import OutcomeUnknownError, RefusedError


class Command(ShopCommand):
    help = "Tell Telegram to send the bot's messages to this server."

    def handle(self, **_: Any) -> None:
        url = webhook_url("telegram")
        try:
            telegram().set_webhook(url, telegram_secret())
        except (RefusedError, OutcomeUnknownError) as error:
            raise CommandError(str(error)) from None
        self.stdout.write(f"Telegram now sends messages to {url}")
