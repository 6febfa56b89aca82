"""When a customer may talk to the agent from their own link."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from calls import typed
from calls.dialling.queue import lock_queue
from calls.models import Call, TypedConversation
from calls.reordering import Offer, is_talking, offer_for
from calls.scenes import current_catalogue
from pharmacy.models import Customer

MOST_A_DAY = 10  # each costs the shop money, and a link may have been passed on
IDLE_LIMIT = timedelta(minutes=5)


def conversations_of(customer: Customer) -> QuerySet[TypedConversation]:
    theirs = TypedConversation.objects.filter(customer=customer, call__channel=Call.Channel.LINK)
    return theirs.select_related("customer", "call")


def hang_up_all(*, customer: Customer) -> None:
    """On those that were left open, as when a phone's screen went off."""
    for stored in conversations_of(customer).filter(ended=False):
        with suppress(typed.OutOfTurnError):
            typed.hang_up(stored=stored)


def why_not_by_voice(offer: Offer) -> str:
    if offer.on_order:  # the agent would offer the usual list again, and one yes would double it
        return "Their usual medicines are already on order."
    recent = offer.customer.calls.filter(started_at__gte=timezone.now() - timedelta(days=1))
    if recent.filter(channel=Call.Channel.LINK).count() >= MOST_A_DAY:
        return f"A link allows {MOST_A_DAY} conversations a day."
    return ""


@contextmanager
def clear_to_talk(*, customer: Customer) -> Iterator[None]:
    """Begin the conversation inside it, so that of two starts the second finds the first."""
    hang_up_all(customer=customer)  # outside the transaction, since a refusal must not undo it
    current_catalogue()  # slow to build, and the lock holds up every call
    with transaction.atomic():
        lock_queue()
        if is_talking(customer):
            raise ValidationError("They are talking to the agent already.")
        if why := why_not_by_voice(offer_for(customer)):
            raise ValidationError(why)
        yield
