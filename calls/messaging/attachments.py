"""Voice notes to words, and photos to prescriptions. A customer's voice is never stored."""

import asyncio
from dataclasses import replace

from asgiref.sync import async_to_sync
from django.core.files.base import ContentFile
from django.db import transaction
from django.utils import timezone

from agent.vendors.interfaces import VendorError
from agent.vendors.meter import charging
from agent.vendors.recordings import RecordingError, read_recording
from calls.messaging.clients import messenger
from calls.messaging.replies import answer_with, language_in
from calls.models import Chat, Message
from calls.scenes import current_catalogue, customer_view
from calls.talk.clips import transcribe
from calls.vendors import speech_vendors
from pharmacy.models import Callback, Prescription
from pharmacy.services.prescriptions import file_prescription
from telephony import g711
from telephony.carrier import OutcomeUnknownError, RefusedError
from telephony.messaging import TooLargeError

HEARING_SECONDS = 60
SIGNATURES = {b"\xff\xd8\xff": "photo.jpg", b"\x89PNG": "photo.png", b"%PDF": "photo.pdf"}


def leave_to_staff(chat: Chat, reason: str) -> None:
    """Unless there is no number to ring; the message then stands in the list as failed."""
    if chat.customer.phone:
        pending = Callback.objects.filter(customer=chat.customer, status=Callback.Status.PENDING)
        if reason not in pending.values_list("reason", flat=True):
            Callback.objects.create(customer=chat.customer, due_at=timezone.now(), reason=reason)


def hear(message: Message, chat: Chat) -> bool:
    """Keep its words as the message's text. If there are none, it has been answered."""
    if (file := _download(message, chat)) is None:
        return False
    try:
        message.text = _words(read_recording(file, g711), chat)
    except RecordingError as error:
        _give_up(message, chat, str(error))
        return False
    except (VendorError, TimeoutError) as error:
        _give_up(message, chat, str(error) or "The recogniser took too long.")
        return False
    if not message.text:
        answer_with(message, chat, "not_opened", "if_urgent", failure="No words were heard.")
        return False
    message.save(update_fields=["text"])
    return True


def _words(mulaw: bytes, chat: Chat) -> str:
    recogniser = speech_vendors().recogniser
    customer = replace(customer_view(chat.customer), language=language_in(chat))
    if recogniser is None:
        raise VendorError("No speech recogniser is set.")
    hints = current_catalogue().hints(customer)

    async def listen() -> str:
        async with asyncio.timeout(HEARING_SECONDS):
            return await transcribe(recogniser, mulaw, language=customer.language, hints=hints)

    with charging(chat.conversation.call_id if chat.conversation else None):
        return async_to_sync(listen)().strip()


def file_photo(message: Message, chat: Chat) -> None:
    """With no repeats and no medicines, it covers nothing until a pharmacist has read it."""
    if (file := _download(message, chat)) is None:
        return
    name = next((name for start, name in SIGNATURES.items() if file.startswith(start)), None)
    if name is None:
        answer_with(message, chat, "unsupported", failure="It is not a JPEG, PNG or PDF.")
        return
    with transaction.atomic():
        prescription = Prescription.objects.create(
            customer=chat.customer, written_on=timezone.localdate(), repeats_left=0
        )
        file_prescription(prescription=prescription, photo=ContentFile(file, name))
        leave_to_staff(chat, "Sent a photo of a prescription. See Prescriptions, To review.")
        answer_with(message, chat, "photo_filed")


def _download(message: Message, chat: Chat) -> bytes | None:
    try:
        return messenger(chat.channel).download(message.content["media"])
    except TooLargeError as error:
        answer_with(message, chat, "too_large", "if_urgent", failure=str(error))
    except (RefusedError, OutcomeUnknownError) as error:
        _give_up(message, chat, str(error))
    return None


@transaction.atomic
def _give_up(message: Message, chat: Chat, cause: str) -> None:
    what = message.get_kind_display().lower()
    leave_to_staff(chat, f"Sent a {what} on {chat.get_channel_display()} that could not be read.")
    answer_with(message, chat, "not_opened", "if_urgent", failure=cause)
