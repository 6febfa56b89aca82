"""The microphone on a customer's own page, heard by the shop's recogniser as a call would be."""

from collections.abc import Callable

from channels.db import database_sync_to_async
from django.core.exceptions import ImproperlyConfigured, ValidationError
from django.urls import path

from agent.ledger import Entry
from calls.links.issuing import live_link
from calls.links.talking import clear_to_talk
from calls.models import Call
from calls.talk.admission import RefusedError
from calls.talk.consumer import Message, TalkConsumer
from calls.talk.voice_call import VoiceCall


class LinkConsumer(TalkConsumer):
    async def may_open(self, scope: Message) -> bool:
        link = await database_sync_to_async(live_link)(scope["url_route"]["kwargs"]["token"])
        if link is None or link.contact:
            return False
        self._customer = link.customer
        return True

    async def admit(self, scope: Message, watch: Callable[[Entry], None]) -> VoiceCall:
        try:
            return await database_sync_to_async(self._open)(watch)
        except ValidationError, ImproperlyConfigured:
            raise RefusedError("Ordering by voice is not possible just now.") from None

    def _open(self, watch: Callable[[Entry], None]) -> VoiceCall:
        with clear_to_talk(customer=self._customer):
            return VoiceCall(
                customer=self._customer,
                channel=Call.Channel.LINK,
                save=True,
                mode="",
                watch=watch,
                inbound=True,
            )


link_sockets = [path("l/<slug:token>/stream", LinkConsumer.as_asgi())]
