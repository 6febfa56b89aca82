"""What chat services tell us. Nothing is read or stored before it is authenticated."""

from base64 import b64decode
from collections.abc import Callable
from dataclasses import replace
from functools import wraps

from django.conf import settings
from django.core.signing import BadSignature
from django.db.models import Q
from django.http import HttpRequest, HttpResponse, HttpResponseBadRequest, HttpResponseForbidden
from django.urls import path
from django.utils.crypto import constant_time_compare
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import csrf_exempt

from calls.messaging.clients import service_problems, telegram_secret
from calls.messaging.consent import restart_messages, stop_messages
from calls.messaging.receiving import receive
from calls.messaging.sending import voice_signer
from calls.messaging.serving import wake
from calls.messaging.wording import is_keyword
from calls.models import Message
from calls.models.messages import Channel
from calls.webhooks import is_too_large, read_webhook
from telephony import wire
from telephony.carrier import Webhook, WireError
from telephony.messaging import Inbound
from telephony.telegram.updates import SECRET_HEADER, read_update
from telephony.twilio.webhooks import TwilioWebhooks
from telephony.twilio.whatsapp import read_failure, read_message, read_sent

Handler = Callable[[Webhook], None]
View = Callable[[HttpRequest], HttpResponse]


def _is_authentic(channel: Channel, webhook: Webhook) -> bool:
    if channel == Channel.SMS:
        set_up = settings.SMS_ROUTE == "twilio" and settings.TWILIO.get("auth_token")
    else:
        set_up = not service_problems(channel)
    if not set_up:
        return False
    if channel == Channel.TELEGRAM:
        return constant_time_compare(webhook.headers.get(SECRET_HEADER, ""), telegram_secret())
    return TwilioWebhooks(settings.TWILIO["auth_token"]).is_authentic(webhook)


def from_service(channel: Channel) -> Callable[[Handler], View]:
    def guard(handler: Handler) -> View:
        @csrf_exempt
        @wraps(handler)
        def view(request: HttpRequest) -> HttpResponse:
            if is_too_large(request):
                return HttpResponseForbidden()
            # Chats are real even while calls are simulated, so the address is the public one.
            url = settings.PUBLIC_URL + request.get_full_path()
            if not _is_authentic(channel, webhook := replace(read_webhook(request), url=url)):
                return HttpResponseForbidden()
            try:
                handler(webhook)
            except WireError as error:
                return HttpResponseBadRequest(str(error), content_type="text/plain")
            empty_twiml = "" if channel == Channel.TELEGRAM else "<Response/>"
            return HttpResponse(empty_twiml, content_type="text/xml")

        return view

    return guard


def _take(channel: Channel, parts: list[Inbound]) -> None:
    if parts and (chat := receive(channel=channel, parts=parts)):
        wake(chat.pk)


@from_service(Channel.TELEGRAM)
def telegram(webhook: Webhook) -> None:
    _take(Channel.TELEGRAM, read_update(webhook.body))


@from_service(Channel.WHATSAPP)
def whatsapp(webhook: Webhook) -> None:
    _take(Channel.WHATSAPP, read_message(webhook.form))


@from_service(Channel.WHATSAPP)
def whatsapp_status(webhook: Webhook) -> None:
    if cause := read_failure(webhook.form):
        sid, to = read_sent(webhook.form)
        ours = Message.objects.filter(channel=Channel.WHATSAPP)
        failed = {"status": Message.Status.FAILED, "detail": cause, "sid": sid[:100]}
        if not ours.filter(sid=sid).update(**failed):  # it came before Twilio's own answer
            leaving = Q(status=Message.Status.SENDING, chat__address=to)
            ours.filter(Q(sid=sid) | leaving).update(**failed)


@from_service(Channel.SMS)
def sms(webhook: Webhook) -> None:
    text, phone = webhook.form.get("Body", ""), wire.text(webhook.form, "From")
    if is_keyword(text, "stop"):
        stop_messages(phone=phone)
    elif is_keyword(text, "start"):
        restart_messages(phone=phone)


@never_cache
def voice_note(_request: HttpRequest, signed: str) -> HttpResponse:
    """Twilio fetches a voice note from us, with nothing but the signed address that we gave it."""
    try:
        found = Message.objects.filter(pk=int(voice_signer().unsign(signed)))
    except BadSignature:
        return HttpResponseForbidden()
    audio = found.values_list("audio", flat=True).first()
    return HttpResponse(b64decode(audio), "audio/ogg") if audio else HttpResponseForbidden()


urlpatterns = [
    path("telegram", telegram),
    path("whatsapp", whatsapp),
    path("whatsapp/status", whatsapp_status),
    path("sms", sms),
    path("voice/<path:signed>.ogg", voice_note),
]
