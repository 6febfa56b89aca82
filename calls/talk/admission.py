"""Who may open the microphone socket, and for which conversation."""

from collections.abc import Callable
from typing import Any

from channels.db import database_sync_to_async
from django import forms
from django.conf import settings
from django.contrib.auth.models import User
from django.core.exceptions import ImproperlyConfigured, ValidationError
from django.http import QueryDict
from django.http.request import split_domain_port, validate_host

from agent.ledger import Entry
from calls.models import Call
from calls.talk.voice_call import VoiceCall
from pharmacy.models import Customer
from pharmacy.models.customers import Mode
from pharmacy.models.privacy import Access
from pharmacy.privacy.access import log_conversation


class RefusedError(Exception):
    """Its message is shown on the page."""


class Choices(forms.Form):
    customer = forms.ModelChoiceField(Customer.objects.all())
    mode = forms.ChoiceField(choices=Mode.choices, required=False)
    save = forms.BooleanField(required=False)


def is_same_origin(scope: dict[str, Any]) -> bool:
    """Browsers send the session's cookie from any site, but cannot forge the origin."""
    headers = {name: value.decode("latin-1") for name, value in scope["headers"]}
    origin, host = headers.get(b"origin", ""), headers.get(b"host", "")
    if not validate_host(split_domain_port(host)[0], settings.ALLOWED_HOSTS):
        return False
    return origin in (f"http://{host}", f"https://{host}", *settings.CSRF_TRUSTED_ORIGINS)


@database_sync_to_async
def may_talk(user: User) -> bool:
    return user.is_staff and user.has_perm("calls.talk_to_agent")


@database_sync_to_async
def admit(scope: dict[str, Any], *, watch: Callable[[Entry], None]) -> VoiceCall:
    choices = Choices(QueryDict(scope["query_string"]))
    if not choices.is_valid():
        raise RefusedError(f"Choose the {' and '.join(choices.errors)}.")
    if choices.cleaned_data["save"] and not scope["user"].has_perm("calls.save_conversation"):
        raise RefusedError("You may practise, but not save a conversation.")
    customer, username = choices.cleaned_data["customer"], scope["user"].get_username()
    log_conversation(customer_id=customer.pk, via=Access.Via.ADMIN, username=username)
    try:
        return VoiceCall(channel=Call.Channel.BROWSER, watch=watch, **choices.cleaned_data)
    except ValidationError as refusal:
        raise RefusedError(" ".join(refusal.messages)) from None
    except ImproperlyConfigured as refusal:
        raise RefusedError(str(refusal)) from None
