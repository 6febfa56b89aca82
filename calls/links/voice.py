"""Sound on a customer's own page: their list aloud, and a conversation through the browser's
recognition. With a recogniser of the shop's, socket.py carries the conversation instead."""

from uuid import UUID

from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404

from agent.dialogue.speech import Speaker
from agent.dialogue.turn import Phrase
from agent.vendors.interfaces import VendorError
from calls import typed
from calls.links.pages import behind_link
from calls.links.talking import IDLE_LIMIT, clear_to_talk, conversations_of, hang_up_all
from calls.links.wording import amount_in
from calls.models import Call, TypedConversation
from calls.scenes import current_catalogue
from calls.talk.sound import wav_response
from pharmacy.models import Link
from pharmacy.refills import usual_list


@behind_link("GET")
def list_aloud(_request: HttpRequest, link: Link) -> HttpResponse:
    usual, catalogue = usual_list(link.customer), current_catalogue()
    say = Speaker(link.customer.language)
    phrases = [say("usual_list")]
    for each in usual:
        phrases.append(say.medicine(catalogue, each.medicine.code))
        phrases += [amount_in(say.language, each)] if each.quantity else []
    return _sound(phrases, language=say.language, slow=link.customer.slow_voice)


@behind_link("POST")
def start(_request: HttpRequest, link: Link) -> HttpResponse:
    try:
        with clear_to_talk(customer=link.customer):
            stored = typed.start_conversation(
                customer=link.customer,
                channel=Call.Channel.LINK,
                save=True,
                inbound=True,
                idle_limit=IDLE_LIMIT,
            )
    except ValidationError as refusal:
        return JsonResponse({"detail": refusal.message}, status=409)
    return _latest_turn(stored)


@behind_link("POST")
def answer(request: HttpRequest, link: Link, id: UUID, reply_to: int) -> HttpResponse:
    stored = get_object_or_404(conversations_of(link.customer), pk=id)
    try:
        text = request.POST.get("text", "").replace("\0", "")
        typed.take_turn(stored=stored, text=text, reply_to=reply_to)
    except ValidationError as refusal:
        return JsonResponse({"detail": refusal.message}, status=409)
    return _latest_turn(stored)


@behind_link("POST")
def end(_request: HttpRequest, link: Link) -> HttpResponse:
    hang_up_all(customer=link.customer)
    return HttpResponse(status=204)


@behind_link("GET")
def turn_aloud(_request: HttpRequest, link: Link, id: UUID) -> HttpResponse:
    stored = get_object_or_404(conversations_of(link.customer), pk=id)
    speech, language = list(typed.latest_speech(stored)), typed.language_spoken(stored)
    return _sound(speech, language=language, slow=typed.speaks_slowly(stored))


def _latest_turn(stored: TypedConversation) -> HttpResponse:
    turn = {"number": stored.turn_number, "speech": stored.result["assistant_speech"]}
    language = typed.language_spoken(stored)
    return JsonResponse({"id": stored.pk, "ended": stored.ended, "language": language, **turn})


def _sound(phrases: list[Phrase], *, language: str, slow: bool) -> HttpResponse:
    try:
        return wav_response(phrases, language=language, slow=slow)
    except VendorError:
        return JsonResponse({"detail": "The voice failed."}, status=502)
