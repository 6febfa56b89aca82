"""Sending one stored message. Only what certainly did not go is tried again."""

import asyncio
from base64 import b64encode
from datetime import timedelta

from asgiref.sync import async_to_sync
from django.conf import settings
from django.core.signing import Signer
from django.utils import timezone

from agent.dialogue.turn import Phrase
from agent.vendors.interfaces import VendorError
from agent.vendors.meter import charging
from agent.vendors.recordings import to_voice_note
from calls.messaging import clients
from calls.messaging.consent import why_not_send
from calls.messaging.wording import say
from calls.models import Chat, Message
from calls.models.messages import Channel
from calls.talk.clips import speak
from calls.vendors import speech_vendors
from telephony import g711
from telephony.carrier import OutcomeUnknownError, Refusal, RefusedError
from telephony.messaging import SlowDownError

Kind, Status = Message.Kind, Message.Status

ATTEMPTS = 4
RETRY_AFTER = timedelta(seconds=5)
SPEAKING_SECONDS = 20


def voice_signer() -> Signer:
    return Signer(salt="voice note", sep="/")


def send(message: Message, chat: Chat) -> None:
    """Of all who try, in any process, one sends it."""
    row, attempt = Message.objects.filter(pk=message.pk), message.attempts + 1
    queued = row.filter(status=Status.QUEUED)
    if why := _no_longer_wanted(message, chat):
        queued.update(status=Status.CANCELLED, detail=why)
        return
    if not queued.update(status=Status.SENDING, tried_at=timezone.now(), attempts=attempt):
        return
    try:
        sid = _hand_over(message, chat)
    except RefusedError as refused:
        again = refused.kind == Refusal.TEMPORARY and attempt < ATTEMPTS
        asked = timedelta(seconds=refused.seconds if isinstance(refused, SlowDownError) else 0)
        row.update(
            status=Status.QUEUED if again else Status.FAILED,
            detail=str(refused)[:300],
            due_at=timezone.now() + max(asked, RETRY_AFTER * attempt),
        )
    except OutcomeUnknownError as unknown:
        row.update(status=Status.UNKNOWN, detail=str(unknown)[:300])
    except (VendorError, TimeoutError) as error:
        row.update(status=Status.FAILED, detail=str(error)[:300] or "The voice took too long.")
    else:
        # WhatsApp's report that it failed may have come first.
        row.exclude(status=Status.FAILED).update(status=Status.SENT, sid=sid, detail="")


def _no_longer_wanted(message: Message, chat: Chat) -> str:
    if message.purpose in Message.STARTED:
        return why_not_send(message)
    if not chat.window_open:
        return "They last wrote more than a day ago."
    if message.kind == Kind.VOICE and chat.messages.filter(status=Status.WAITING).exists():
        return "They had written again."
    return ""


def _hand_over(message: Message, chat: Chat) -> str:
    started = message.purpose in Message.STARTED
    if started and chat.channel == Channel.WHATSAPP and not chat.window_open:
        name = message.content["template"]
        if not (template := settings.WHATSAPP_TEMPLATES.get(name)):
            cause = f"After 24 hours WhatsApp needs “{name}” in WHATSAPP_TEMPLATES."
            raise RefusedError(Refusal.ACCOUNT, cause)
        variables = message.content["variables"]
        return clients.whatsapp().send_template(chat.address, template, variables)
    if message.kind == Kind.CONTACT:
        button = say(chat.customer.language, "share_button").text
        return clients.telegram().ask_for_contact(chat.address, message.text, button)
    service = clients.messenger(chat.channel)
    if message.kind == Kind.TEXT:
        return service.send_text(chat.address, message.text)
    ogg = _voice_note(message)
    if chat.channel == Channel.WHATSAPP:
        Message.objects.filter(pk=message.pk).update(audio=b64encode(ogg).decode())
    url = clients.webhook_url(f"voice/{voice_signer().sign(str(message.pk))}.ogg")
    return service.send_voice(chat.address, ogg, url)


def _voice_note(message: Message) -> bytes:
    """Whole or not at all: a read-back must not lose a medicine."""
    speech, voice = message.content, speech_vendors().voice
    phrases = [Phrase(**each) for each in speech["phrases"]]

    async def sound() -> bytes:
        async with asyncio.timeout(SPEAKING_SECONDS):
            return await speak(voice, phrases, language=speech["language"], slow=speech["slow"])

    with charging(message.call_id):
        return to_voice_note(async_to_sync(sound)(), g711)
