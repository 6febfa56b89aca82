"""Adding and editing customers from another program's data."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils import timezone

from pharmacy.imports.tables import squeeze
from pharmacy.models import Customer, FormerIdentity
from pharmacy.privacy.erased_numbers import ErasedNumbers
from pharmacy.privacy.notice import notice_version
from pharmacy.services.customers import lock_customer_list, record_consent, save_details


class Enrolled(NamedTuple):
    customer_id: int
    created: bool


def _identity(customer: Customer | FormerIdentity) -> tuple[str, str]:
    """As imports tell people apart, so that the two never make twins of each other's rows."""
    return customer.phone, squeeze(customer.name)


def _checked(customer: Customer) -> Customer:
    customer.clean_fields()
    if customer.consent and not customer.consent_source:
        raise ValidationError({"consent_source": "Say how the customer gave their consent."})
    return customer


@transaction.atomic
def enrol_customers(*, rows: Sequence[Mapping[str, Any]]) -> list[Enrolled | ValidationError]:
    """One result a row. Someone who is already on file is left as they are."""
    evidence = {"consent_at": timezone.now(), "consent_version": notice_version()}
    read: list[Customer | ValidationError] = []
    for row in rows:
        try:
            read.append(_checked(Customer(**row, **evidence if row["consent"] else {})))
        except ValidationError as error:
            read.append(error)
    lock_customer_list()
    phones = {each.phone for each in read if isinstance(each, Customer)}
    on_file = Customer.objects.filter(phone__in=phones).only("name", "phone")
    former = FormerIdentity.objects.filter(phone__in=phones).select_related("customer")
    people = {_identity(each): each.customer for each in former}
    people |= {_identity(each): each for each in on_file}
    erased = ErasedNumbers()
    for index, each in enumerate(read):
        if isinstance(each, Customer) and each.phone in erased and _identity(each) not in people:
            read[index] = erased.refusal()
    valid = [each for each in read if isinstance(each, Customer)]
    new = [each for each in valid if people.setdefault(_identity(each), each) is each]
    Customer.objects.bulk_create(new)
    return [
        Enrolled(people[_identity(each)].pk, created=each.pk is not None)
        if isinstance(each, Customer)
        else each
        for each in read
    ]


@transaction.atomic
def edit_customer(*, customer: Customer, changes: Mapping[str, Any]) -> None:
    fields = dict(changes)
    consent, source = fields.pop("consent", None), fields.pop("consent_source", "")
    if bool(source) != (consent is not None):
        raise ValidationError({"consent_source": "Send consent and its source together."})
    lock_customer_list()
    chosen = Customer.objects.filter(pk=customer.pk)
    if consent is not None:  # first, so that a "don't call" that follows a new phone outweighs it
        record_consent(customers=chosen, agreed=consent, source=source)
    customer = chosen.select_for_update().get()
    old_phone = customer.phone
    for field, value in fields.items():
        setattr(customer, field, value)
    customer.clean_fields()
    if customer.phone != old_phone and customer.phone in (erased := ErasedNumbers()):
        raise erased.refusal()
    sharing = Customer.objects.filter(phone=customer.phone).exclude(pk=customer.pk)
    if {"name", "phone"} & set(fields) and _identity(customer) in map(_identity, sharing):
        raise ValidationError("Another customer has that name and phone. Merge them in the admin.")
    save_details(customer=customer)
