"""Consent, corrections, and making one record of two."""

from collections.abc import Sequence

from django.core.exceptions import ValidationError
from django.db import IntegrityError, transaction
from django.db.models import ManyToOneRel, QuerySet
from django.utils import timezone

from pharmacy.models import BlockedNumber, Customer, Shop
from pharmacy.models.customers import Language
from pharmacy.privacy.notice import notice_version


def lock_customer_list() -> None:
    """Inside a transaction, before looking for someone to add: no constraint forbids twins."""
    Shop.objects.select_for_update(no_key=True).get_or_create(pk=1)


def record_consent(*, customers: QuerySet[Customer], agreed: bool, source: str) -> int:
    """Those whose answer is already on record keep their earlier date and source."""
    if not source.strip():
        raise ValidationError("Say how the customers told you.")
    chosen = Customer.objects.filter(pk__in=customers.order_by().values("pk"))
    answer = {"consent": agreed, "consent_version": notice_version()}
    return chosen.exclude(**answer, consent_at__isnull=False).update(
        **answer, consent_at=timezone.now(), consent_source=source.strip()
    )


@transaction.atomic
def save_details(*, customer: Customer) -> None:
    """Saves an edited customer. Their old name and phone go on meaning them in imports."""
    before = Customer.objects.select_for_update().get(pk=customer.pk)
    if customer.phone != before.phone:
        customer.wrong_number = False
    if before.consent and _blocked_elsewhere(customer, before.phone):
        _end_consent(customer)
    customer.save()
    _remember(before, now=customer)


def _blocked_elsewhere(customer: Customer, other_phone: str) -> bool:
    return (
        other_phone != customer.phone and BlockedNumber.objects.filter(phone=other_phone).exists()
    )


def _end_consent(customer: Customer) -> None:
    """A block stays with its number, but the person's "don't call" must follow them."""
    customer.consent, customer.consent_at = False, timezone.now()
    customer.consent_source = "Asked not to be called on their other number"


def _remember(former: Customer, *, now: Customer) -> None:
    if former.name and (former.name, former.phone) != (now.name, now.phone):
        now.former_identities.create(name=former.name, phone=former.phone)


@transaction.atomic
def merge_customers(*, keep: Customer, duplicates: Sequence[Customer]) -> None:
    """Everything that points at a duplicate comes to point at `keep`; the duplicates go."""
    keep = Customer.objects.select_for_update().get(pk=keep.pk)
    others = Customer.objects.select_for_update().filter(pk__in=[each.pk for each in duplicates])
    for duplicate in others.exclude(pk=keep.pk).order_by("pk"):
        if duplicate.name and duplicate.is_sample != keep.is_sample:
            raise ValidationError("A sample customer cannot be merged with a real one.")
        for relation in Customer._meta.get_fields(include_hidden=True):
            if isinstance(relation, ManyToOneRel):
                _carry_over(relation, duplicate, keep)
        _absorb(keep, duplicate)
        _remember(duplicate, now=keep)
        duplicate.delete()
    keep.save()


def _carry_over(relation: ManyToOneRel, duplicate: Customer, keep: Customer) -> None:
    rows, field = relation.field.model._base_manager, relation.field.name
    for pk in list(rows.filter(**{field: duplicate}).values_list("pk", flat=True)):
        try:
            with transaction.atomic():
                rows.filter(pk=pk).update(**{field: keep})
        except IntegrityError:  # `keep` has its twin, such as the same sale imported for both
            if rows.filter(pk=pk).delete()[0] > 1:
                kind = relation.field.model._meta.verbose_name
                raise ValidationError(f"Both have a {kind}. Remove one, then merge.") from None


def _absorb(keep: Customer, duplicate: Customer) -> None:
    keep.name, keep.phone = keep.name or duplicate.name, keep.phone or duplicate.phone
    keep.address = keep.address or duplicate.address
    if keep.language == Language.TAMIL:  # the default, which nobody need have chosen
        keep.language = duplicate.language
    keep.slow_voice |= duplicate.slow_voice
    notes = [keep.notes, duplicate.notes]
    if duplicate.address not in ("", keep.address):
        notes.append(f"Other address: {duplicate.address}")
    if duplicate.phone not in ("", keep.phone):
        notes.append(f"Other phone: {duplicate.phone}")
    keep.notes = "\n".join(dict.fromkeys(filter(None, notes)))
    _merge_consent(keep, duplicate)


def _merge_consent(keep: Customer, duplicate: Customer) -> None:
    """Their latest word stands; but a yes holds only for its number, and a no for the person."""
    same_phone = duplicate.phone == keep.phone
    if _blocked_elsewhere(keep, duplicate.phone):
        _end_consent(keep)
    elif (
        duplicate.consent_at
        and (keep.consent_at is None or duplicate.consent_at > keep.consent_at)
        and (same_phone or not duplicate.consent)
    ):
        keep.consent, keep.consent_at = duplicate.consent, duplicate.consent_at
        keep.consent_source = duplicate.consent_source
        keep.consent_version = duplicate.consent_version
