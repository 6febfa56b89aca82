"""Writing and removing memories, whoever does it."""

from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied, ValidationError
from django.db import transaction
from django.db.models import Q

from agent.language import LANGUAGES
from agent.memory.notes import SLOW, titles
from calls.models import Memory, Turn
from pharmacy.models import Customer, UsualMedicine
from pharmacy.models.shop import EARLIEST_CALL, LATEST_CALL
from pharmacy.refills import usual_list

Kind = Memory.Kind


def allowed_values(kind: str) -> list[str]:
    """For the kinds that the agent acts on or speaks; any note will do for the rest."""
    allowed: dict[str, list[str]] = {
        Kind.HOUR: [str(hour) for hour in range(EARLIEST_CALL.hour, LATEST_CALL.hour)],
        Kind.ADDRESS: [title for language in LANGUAGES for title in titles(language)],
        Kind.PACE: [SLOW],
    }
    return allowed.get(kind, [])


def outranking(turn: Turn) -> Q:
    """What a note from this turn must leave alone. Calls are not always read in their order."""
    return Q(source=Memory.Source.STAFF) | Q(turn__gt=turn.pk)


@transaction.atomic
def keep(*, memory: Memory) -> None:
    """It replaces the one on the same subject, but a call never overrules staff or a later call."""
    Customer.objects.select_for_update(no_key=True).only("pk").get(pk=memory.customer_id)
    same = Memory.objects.filter(customer=memory.customer, kind=memory.kind).exclude(pk=memory.pk)
    if memory.kind == Kind.PROMISE:
        same = same.filter(callback=memory.callback) if memory.callback else same.none()
    elif memory.kind not in Memory.ONE_A_CUSTOMER:
        same = same.filter(medicine=memory.medicine)
    if memory.turn and memory.source != Memory.Source.STAFF:
        if memory.kind == Kind.OWED:  # staff's note may have lapsed, and it is owed afresh
            same.filter(source=Memory.Source.STAFF).update(created_at=memory.created_at)
        if same.filter(outranking(memory.turn)).exists():
            return
    same.delete()
    memory.save()
    if memory.kind == Kind.PACE:
        Customer.objects.filter(pk=memory.customer_id).update(slow_voice=True)


@transaction.atomic
def forget(*, memory: Memory) -> None:
    if memory.kind == Kind.PACE:
        Customer.objects.filter(pk=memory.customer_id).update(slow_voice=False)
    memory.delete()


@transaction.atomic
def accept_change(*, memory: Memory, by: User) -> None:
    """The one way in which something said on a call changes a usual list."""
    if not by.has_perm("pharmacy.release_order"):
        raise PermissionDenied("Only a pharmacist changes a medicine.")
    if memory.kind != Kind.CHANGE or memory.medicine is None:
        raise ValidationError("That memory is not a changed medicine.")
    entries, customer = UsualMedicine.objects, memory.customer
    was = next((each for each in usual_list(customer) if each.medicine == memory.medicine), None)
    entries.update_or_create(
        customer=customer, medicine=memory.medicine, defaults={"stopped": True}
    )
    if memory.instead and was:
        # Its amount is left to what they buy: the dose may have changed with the strength.
        entries.update_or_create(
            customer=customer, medicine=memory.instead, defaults={"stopped": False}
        )
    memory.delete()
