import re
from datetime import datetime
from typing import Any
from uuid import UUID

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from ninja import Field, Router, Schema, Status

from agent.dialogue.published import TurnObject
from agent.dialogue.turn import Phrase
from calls import typed
from calls.api.access import acting_user, require, staff
from calls.api.inputs import NO_NUL, Body, Id
from calls.models import Call, TypedConversation
from calls.talk.sound import wav_response
from pharmacy.models import Customer
from pharmacy.models.customers import Language, Mode
from pharmacy.models.privacy import Access
from pharmacy.privacy.access import log_conversation

LONGEST_SPEECH = 500
WAV = {"responses": {200: {"description": "8 kHz, 16-bit, mono", "content": {"audio/wav": {}}}}}

router = Router(tags=["Conversations and speech"], auth=staff("calls.talk_to_agent"))


class NewConversation(Body):
    customer_id: Id
    mode: Mode | None = Field(None, description="The customer's own, unless given.")
    save: bool = Field(False, description="Practice stores no order, callback, alert or call log.")


class Message(Body):
    text: str = Field(min_length=1, max_length=typed.LONGEST_MESSAGE, pattern=NO_NUL)
    reply_to: int = Field(description="The `turn_number` that the customer was last shown.")


class ConversationOut(Schema):
    id: UUID
    customer_id: int
    mode: Mode
    language: Language = Field(description="Of the latest turn.")
    call_id: int | None = Field(description="Null for practice.")
    turn_number: int
    turn: TurnObject = Field(validation_alias="result")
    ended: bool
    expires_at: datetime

    @staticmethod
    def resolve_language(stored: TypedConversation) -> str:
        return typed.language_spoken(stored)


class Words(Body):
    text: str = Field(max_length=LONGEST_SPEECH, pattern=r"^[^\x00]*[\p{L}\p{N}][^\x00]*$")
    language: Language = Language.TAMIL
    slow: bool = False


@router.post("/conversations", response={201: ConversationOut})
def start_conversation(request: HttpRequest, body: NewConversation) -> Any:
    """Returns the agent's greeting."""
    user = require(acting_user(request), *["calls.save_conversation"] if body.save else [])
    customer = get_object_or_404(Customer, pk=body.customer_id)
    by_token = "Authorization" in request.headers
    via = Access.Via.API if by_token else Access.Via.ADMIN
    log_conversation(customer_id=customer.pk, via=via, username=user.get_username())
    stored = typed.start_conversation(
        customer=customer,
        channel=Call.Channel.API if by_token else Call.Channel.BROWSER,
        save=body.save,
        mode=body.mode or "",
        owner=user,
    )
    return Status(201, stored)


@router.get("/conversations/{uuid:id}", response=ConversationOut)
def get_conversation(request: HttpRequest, id: UUID) -> Any:
    """With its latest turn, for when a reply was lost on the way."""
    return _own(request, id)


@router.post("/conversations/{uuid:id}/messages", response=ConversationOut)
def send_message(request: HttpRequest, id: UUID, body: Message) -> Any:
    """409 if `reply_to` is not the latest turn, so a yes never confirms what was not shown."""
    stored = _own(request, id)
    typed.take_turn(stored=stored, text=body.text, reply_to=body.reply_to)
    return stored


@router.post("/conversations/{uuid:id}/end", response=ConversationOut)
def end_conversation(request: HttpRequest, id: UUID) -> Any:
    """Hangs up. If it is being saved, an unconfirmed draft goes to review."""
    stored = _own(request, id)
    typed.hang_up(stored=stored)
    return stored


@router.get("/conversations/{uuid:id}/speech", openapi_extra=WAV)
def speak_latest_turn(request: HttpRequest, id: UUID) -> HttpResponse:
    """The latest turn, as it would sound on a call."""
    stored = _own(request, id)
    speech, language = typed.latest_speech(stored), typed.language_spoken(stored)
    return wav_response(speech, language=language, slow=typed.speaks_slowly(stored))


@router.post("/speech", openapi_extra=WAV)
def speak_text(request: HttpRequest, body: Words) -> HttpResponse:
    """Text in the shop's voice. It is never cached on disk."""
    sentences = re.split(r"(?<=[.?!।])\s+", body.text)
    return wav_response(
        [Phrase("text", each, each, personal=True) for each in sentences],
        language=body.language,
        slow=body.slow,
    )


def _own(request: HttpRequest, pk: UUID) -> TypedConversation:
    conversations = TypedConversation.objects.select_related("customer", "call")
    return get_object_or_404(conversations, pk=pk, owner=request.user)
