"""Reads who a row is about, and finds them among the customers."""

import re
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from functools import cache

from django.core.exceptions import ValidationError

from pharmacy.imports.catalogue import Stored
from pharmacy.imports.tables import Column, Row, Table, squeeze
from pharmacy.imports.values import read_identifier, read_text
from pharmacy.models import Customer, FormerIdentity
from pharmacy.phones import normalise_phone
from pharmacy.privacy.erased_numbers import ErasedNumbers

WHO = "(customer|cust|patient|party|client|contact)"
NAME_HEADERS = f"{WHO}name nameof(the)?{WHO} (customer|patient|party) வாடிக்கையாளர்(பெயர்)?"
FIRST_NAME_HEADERS = f"{WHO}?(first|given)name"
LATER_NAMES = (
    Column("middle_name", "Middle name", f"{WHO}?(middle|additional)name"),
    Column("last_name", "Last name", f"{WHO}?(last|family|sur)name"),
)
_NUMBER = r"(no|num|number)?\d?"
PHONE = Column(
    "phone",
    "Phone",
    f"{WHO}?(mobile|mob|cell)(phone)?{_NUMBER}(smsalerts)? {WHO}?(phone|ph){_NUMBER}(value)? "
    f"(contact|whatsapp|telephone|tel|landline){_NUMBER} "
    f"(alt|alternate|primary|home)(phone|mobile){_NUMBER} (தொலை|கை|அலை)பேசி(எண்)?",
    many=True,
)
_CONSENT = ("consent", "consent_at", "consent_source")
LONGEST_NAME = Customer._meta.get_field("name").max_length or 0


_ByPhone = dict[str, list[tuple[str, Stored]]]  # each customer under the name known there


class People:
    def __init__(self, table: Table) -> None:
        self._normalise = cache(normalise_phone)
        self._erased = ErasedNumbers()
        fields = ("id", "name", "phone", "address", "notes", "language", *_CONSENT)
        rows = Customer.objects.named().values_list(*fields, named=True)
        customers = {customer.id: customer for customer in rows.iterator()}
        self._current = _by_phone((each.phone, each.name, each) for each in customers.values())
        former = FormerIdentity.objects.values_list("phone", "name", "customer")
        self._former = _by_phone((phone, name, customers[pk]) for phone, name, pk in former)
        columns = table.doctor_columns()
        cells = {row.cell(index) for row in table.rows() for index in columns} if columns else ()
        self._doctors: set[str] = set()
        for cell in cells:
            with suppress(ValidationError):
                self._doctors.update(self._numbers([cell]))

    def phones(self, row: Row) -> list[str]:
        """The row's usable numbers, in column order."""
        numbers = self._numbers(row.all("phone"))
        if own := [number for number in numbers if number not in self._doctors]:
            return own
        raise ValidationError("Its only phone is a doctor's." if numbers else "It has no phone.")

    def find(self, phones: list[str], name: str) -> Stored | None:
        """On an erased customer's phone, only someone who is on file by that name is taken."""
        wanted = squeeze(name)
        known = (*_on(phones, self._current), *_on(phones, self._former))
        found = next((each for known_as, each in known if squeeze(known_as) == wanted), None)
        if not found and any(phone in self._erased for phone in phones):
            raise self._erased.refusal()
        return found

    def name(self, row: Row, key: str, phones: list[str]) -> str:
        """With the middle and last names, unless they are on file without them."""
        first, whole = row[key], whole_name(row, key)
        if whole != first:
            known = (*_on(phones, self._current), *_on(phones, self._former))
            names = {squeeze(known_as) for known_as, _ in known}
            if squeeze(first) in names and squeeze(whole) not in names:
                return read_name(first)
        return read_name(whole)

    def owners(self, phones: list[str]) -> list[Stored]:
        """Those who have one of these numbers; failing that, those who had."""
        known = _on(phones, self._current) or _on(phones, self._former)
        return list(dict.fromkeys(each for _, each in known))

    def _numbers(self, cells: list[str]) -> list[str]:
        numbers, errors = [], []
        for cell in cells:
            # In "044/2345 6789" the slash is part of one number.
            for text in re.split(r":::|(?<=[\d -]{9}\d) ?(?:[,;/&]|or) ?", cell):
                try:
                    plain = read_identifier(text.strip()[:60], "phone")
                    if re.search(r"[A-Za-z]{3}", plain.lstrip("MobPhTel.: ")):
                        # The phone library would read letters as keypad digits.
                        raise ValidationError(f"“{plain}” is not a valid phone number")
                    numbers.append(self._normalise(plain))
                except ValidationError as error:
                    errors.append(error)
        if errors and not numbers:
            raise errors[0]
        return list(dict.fromkeys(numbers))


def _by_phone(identities: Iterable[tuple[str, str, Stored]]) -> _ByPhone:
    index = defaultdict(list)
    for phone, name, customer in identities:
        index[phone].append((name, customer))
    return index


def _on(phones: list[str], index: _ByPhone) -> list[tuple[str, Stored]]:
    return [each for phone in phones for each in index.get(phone, ())]


def whole_name(row: Row, key: str) -> str:
    """The column `key` may hold the first name alone, or all of it already."""
    name, later = row[key], [part for column in LATER_NAMES if (part := row[column.key])]
    if not later or _words(later[-1]) <= _words(name):
        return name
    return " ".join((name, *later)).strip()


def _words(name: str) -> set[str]:
    return set(map(squeeze, re.findall(r"[^\s.,]+", name)))


def read_name(text: str) -> str:
    if read_text(text, "name", LONGEST_NAME) and not any(char.isalpha() for char in text):
        raise ValidationError(f"“{text[:40]}” is not a name.")
    return text
