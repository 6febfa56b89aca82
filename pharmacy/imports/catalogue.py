"""Finds the stored medicine that a row speaks of."""

import hashlib
import re
from collections import defaultdict
from functools import cache, cached_property
from typing import Any

from django.core.exceptions import ValidationError
from django.db import connections
from django.utils import timezone

from pharmacy.models import Medicine

_DESCRIPTION = ("code", "name", "generic", "strength", "form", "pack")
FIELDS = (*_DESCRIPTION, "schedule", "psychotropic", "price", "active")
STOCK_FIELDS = ("stock", "loose", "counted_at", "priced_at")
MADE_CODE = "AUTO-"
_VARIETY = ("strength", "form", "pack")
_FORMS_AND_UNITS = {
    *("tab", "cap", "syp", "syr", "sus", "inj", "gel", "eye", "ear", "sol", "new", "of", "s", "x"),
    *("mg", "mcg", "g", "gm", "gms", "ml", "iu", "ip", "bp", "usp"),
}
_LONG_SUFFIXES = {"plus", "forte", "trio", "gold", "beta"}

# A row of `values_list(named=True)`: a tenth of the memory of a model instance.
Stored = Any


def fold(name: object) -> str:
    return "".join(str(name).casefold().split())


def identity(described: dict[str, Any]) -> str:
    return "|".join(fold(described.get(key) or "") for key in ("name", *_VARIETY))


def same_medicine(one: str, other: str) -> bool:
    """Whether two names have one brand, the same suffixes and no different strengths."""
    return one == other or (same_brand(one, other) and same_strength(one, other))


def same_brand(one: str, other: str) -> bool:
    return _brand(one) == _brand(other)


def same_strength(one: str, other: str) -> bool:
    """One may give fewer figures than the other."""
    if one == other:
        return True
    figures = (set(map(float, re.findall(r"\d+(?:\.\d+)?", text))) for text in (one, other))
    fewer, more = sorted(figures, key=len)
    return fewer <= more


def _brand(name: str) -> tuple[str, set[str]]:
    """With the suffixes that make another medicine of it, as in Telma H and Telma AM."""
    first = re.split(r"[\s\d-]", name.casefold())[0]
    words = set(re.findall("[a-z]+", name.casefold().removeprefix(first))) - _FORMS_AND_UNITS
    return first, {word for word in words if len(word) <= 3 or word in _LONG_SUFFIXES}


def store_medicines(records: list[tuple[Any, ...]]) -> None:
    """Adds or updates, by code, records of FIELDS and STOCK_FIELDS.

    With `bulk_create`, preparing each value would take most of a large import's time.
    """
    connection, keys = connections["default"], (*FIELDS, *STOCK_FIELDS)
    blank, fields = Medicine(changed_at=timezone.now()), Medicine._meta.concrete_fields
    others = {
        field.attname: field.get_db_prep_save(field.value_from_object(blank), connection)
        for field in fields
        if not field.primary_key and field.name not in keys
    }
    quote = connection.ops.quote_name
    columns = [quote(column) for column in (*keys, *others)]
    statement = (
        f"INSERT INTO {quote(Medicine._meta.db_table)} ({', '.join(columns)}) "
        f"VALUES ({', '.join(['%s'] * len(columns))}) ON CONFLICT (code) DO UPDATE SET "
        + ", ".join(f"{quote(key)} = excluded.{quote(key)}" for key in (*keys[1:], "changed_at"))
    )
    moment = cache(connection.ops.adapt_datetimefield_value)
    rows = [
        (*values, moment(counted_at), moment(priced_at), *others.values())
        for *values, counted_at, priced_at in records
    ]
    with connection.cursor() as cursor:
        cursor.executemany(statement, rows)


class Catalogue:
    def __init__(self) -> None:
        rows = Medicine.objects.values_list("id", *FIELDS, *STOCK_FIELDS, named=True)
        self.by_code: dict[str, Stored] = {row.code: row for row in rows.iterator()}

    @cached_property
    def _by_name(self) -> dict[str, list[Stored]]:
        index = defaultdict(list)
        for medicine in self.by_code.values():
            index[fold(medicine.name)].append(medicine)
        return index

    def with_code(self, code: str, described: dict[str, Any]) -> Stored | None:
        """Also one whose code has lost its leading zeros, changed case, or was made up by us."""
        if code in self.by_code:
            return self.by_code[code]
        plain = code.casefold().lstrip("0")
        fits = [
            medicine
            for medicine in self._like(described)
            if medicine.code.startswith(MADE_CODE) or medicine.code.casefold().lstrip("0") == plain
        ]
        return fits[0] if len(fits) == 1 else None

    def named(self, described: dict[str, Any]) -> Stored | None:
        fits = self._like(described)
        fits = [each for each in fits if identity(each._asdict()) == identity(described)] or fits
        if len(fits) > 1:
            codes = ", ".join(medicine.code for medicine in fits[:5])
            raise ValidationError(f"Several medicines have this name ({codes}). Give its code.")
        return fits[0] if fits else None

    def repacked(self, described: dict[str, Any]) -> Stored | None:
        """The one medicine, imported without a code, that differs only in its pack."""
        fits = self._like(described | {"pack": None})
        return fits[0] if len(fits) == 1 and fits[0].code.startswith(MADE_CODE) else None

    def make_code(self, described: dict[str, Any]) -> str:
        """The same for the same medicine, unless another has come to hold that code."""
        code = identity(described)
        while True:
            code = MADE_CODE + hashlib.sha256(code.encode()).hexdigest()[:12].upper()
            holder = self.by_code.get(code)
            if not holder or described.get("pack") in (None, holder.pack):
                return code

    def _like(self, described: dict[str, Any]) -> list[Stored]:
        return [
            medicine
            for medicine in self._by_name.get(fold(described.get("name", "")), ())
            if all(
                fold(getattr(medicine, key)) == fold(described[key])
                for key in _VARIETY
                if described.get(key) and getattr(medicine, key)
            )
        ]
