"""Customer lists and phone books."""

import re
from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django.core.exceptions import ValidationError
from django.utils import timezone

from pharmacy.imports.catalogue import Stored
from pharmacy.imports.dates import check_past, read_date, start_of
from pharmacy.imports.people import (
    FIRST_NAME_HEADERS,
    LATER_NAMES,
    NAME_HEADERS,
    PHONE,
    WHO,
    People,
    whole_name,
)
from pharmacy.imports.plans import Plan
from pharmacy.imports.tables import Column, Row, Table, squeeze
from pharmacy.imports.values import read_flag, read_text
from pharmacy.models import BlockedNumber, Customer
from pharmacy.models.customers import Language
from pharmacy.privacy.erased_numbers import conceal_blocks
from pharmacy.privacy.notice import UNKNOWN_VERSION, notice_version

COLUMNS = (
    Column("name", "Name", f"(full)?name {NAME_HEADERS} {FIRST_NAME_HEADERS} பெயர்", many=True),
    *LATER_NAMES,
    PHONE,
    Column(
        "consent",
        "Consent",
        "(call)?consent(ed|given|tocall|yn|yesno)? optin agreed ஒப்புதல்",
        unless="(?!.*call)(sms|whatsapp|e-?mail|messag)",
    ),
    Column("consent_at", "Date of consent", "consent(at|on|date)"),
    Column("consent_source", "Source of consent", "consentsource"),
    Column("consent_version", "Version of the notice", "(consent|notice)version"),
    Column("do_not_call", "Do not call", "(donot|dont)(call|disturb) dnc dnd opt(ed)?out"),
    Column("address", "Address", f"{WHO}?address(1formatted)? முகவரி"),
    Column("language", "Language", "(preferred|call)?lang(uage)? மொழி"),
    Column("notes", "Notes", "notes? remarks?"),
)
_LONGEST = {"address": 1000, "notes": 5000, "consent_source": 200, "consent_version": 200}
_OWN_NAMES = {"தமிழ்": "ta", "ஆங்கிலம்": "en", "இந்தி": "hi", "हिंदी": "hi", "हिन्दी": "hi"}
_SOURCE = "Imported from"
_DOCTOR = re.compile(r"(dr|doctor|டாக்டர்)[. ]", re.IGNORECASE)


@dataclass(slots=True)
class _Line:
    number: int
    given: dict[str, Any]  # only what the row states
    stored: Stored | None


def plan_customers(table: Table, plan: Plan) -> None:
    table.require("name")
    table.require("phone")
    importer = _Importer(table, plan)
    for row in plan.progress(table.rows(), "Reading", len(table.body)):
        with plan.listing([row.number], whole_name(row, "name")):
            importer.read(row)
    for lines in importer.persons.values():
        with plan.listing((line.number for line in lines), lines[0].given["name"]):
            importer.merge(lines)
    if "consent" not in table.columns and plan.counts["new"]:
        plan.remarks.append(
            "The file has no consent column. New customers are not rung until consent is recorded."
        )
    importer.report_refusals()
    plan.writes.append(importer.write)


class _Importer:
    def __init__(self, table: Table, plan: Plan) -> None:
        self.plan = plan
        self.source = f"{_SOURCE} {plan.source}"[:100]
        self.notice_version = notice_version()
        self.people = People(table)
        self.is_phone_book = table.has_header("phone1value")
        self.blocked = set(BlockedNumber.objects.values_list("phone", flat=True))
        self.persons: dict[tuple[str, str], list[_Line]] = defaultdict(list)
        self.new: list[Customer] = []
        self.changes: dict[int, dict[str, Any]] = {}
        self.to_block: set[str] = set()
        self.withdrawn: dict[int, tuple[int, str]] = {}  # by id: the row and the name

    def read(self, row: Row) -> None:
        row.check_width()
        phones = self.people.phones(row)
        # A wish not to be rung holds even if the rest of the row is faulty.
        if blocks := read_flag(row["do_not_call"], "do-not-call flag"):
            self.to_block.update(phones)
        name = self._name(row, phones)
        stored = self.people.find(phones, name)
        phone = stored.phone if stored else phones[0]
        consent = read_flag(row["consent"], "consent")
        if blocks and phone not in phones and not self.blocked.issuperset(phones):
            consent = False  # the block stays with their former number
        if consent is False and stored and stored.consent:
            self.withdrawn.setdefault(stored.id, (row.number, stored.name))
        given: dict[str, Any] = {"name": stored.name if stored else name, "phone": phone}
        given |= {key: read_text(row[key], key, most) for key, most in _LONGEST.items() if row[key]}
        if consent is not None:
            given["consent"] = consent
        if row["language"]:
            given["language"] = _language(row["language"])
        if consent and row["consent_at"]:
            given["consent_at"] = _consent_time(row["consent_at"])
        if len(phones) > 1 and not stored:
            self.plan.note(row.number, name, f"It has {len(phones)} phones; {phone} was kept.")
        if stored and (phone not in phones or squeeze(name) != squeeze(stored.name)):
            self.plan.note(row.number, name, f"They are now on file as {stored.name}, {phone}.")
            # The row is out of date, so only a refusal is taken from it.
            given = {"name": stored.name, "phone": phone}
            given |= {"consent": False} if consent is False else {}
        self.persons[phone, squeeze(given["name"])].append(_Line(row.number, given, stored))

    def _name(self, row: Row, phones: list[str]) -> str:
        name = self.people.name(row, "name", phones)
        if not name:
            raise ValidationError("It has no name.")
        titled = row.under("nameprefix") + " " + name
        if self.is_phone_book and _DOCTOR.match(titled.lstrip()):
            raise ValidationError("This contact is a doctor. If also a customer, add them by hand.")
        return name

    def merge(self, lines: list[_Line]) -> None:
        if len({line.given["consent"] for line in lines if "consent" in line.given}) > 1:
            raise ValidationError("The rows for this person disagree about consent.")
        stored = lines[0].stored
        given = {key: value for line in reversed(lines) for key, value in line.given.items()}
        if stored:
            self._keep_what_staff_recorded(lines[0].number, stored, given)
        # Consent with a date of its own was given before today's notice could be shown.
        version = UNKNOWN_VERSION if "consent_at" in given else self.notice_version
        evidence = {
            "consent_version": given.pop("consent_version", version),
            "consent_at": given.pop("consent_at", timezone.now()),
            "consent_source": given.pop("consent_source", self.source),
        }
        had_consent = bool(stored and stored.consent)
        consent = given.get("consent", had_consent)
        fields = {key: value for key, value in given.items() if getattr(stored, key, None) != value}
        if consent != had_consent:
            fields |= evidence
        if not stored:
            self.new.append(Customer(**fields))
        elif fields:
            self.changes[stored.id] = fields
        if consent and not had_consent and given["phone"] in self.blocked:
            self.plan.note(lines[0].number, given["name"], "It stays on the do-not-call list.")
        self.plan.take(
            "new" if not stored else "updated" if fields else "unchanged",
            lambda: {
                "Name": given["name"],
                "Phone": given["phone"],
                "Consent": "yes" if consent else "no",
            },
        )

    def _keep_what_staff_recorded(self, row: int, stored: Stored, given: dict[str, Any]) -> None:
        """An old list, imported again, must not undo a refusal or wipe a note."""
        if stored.notes and given.pop("notes", "") not in stored.notes:
            self.plan.note(row, stored.name, "The notes already on record were kept.")
        corrects_a_file = stored.consent_source.startswith(_SOURCE) and "consent_at" not in given
        refused_at = None if stored.consent or corrects_a_file else stored.consent_at
        if (
            given.get("consent")
            and refused_at
            and given.get("consent_at", refused_at) <= refused_at
        ):
            del given["consent"]
            self.plan.note(row, stored.name, "Their refusal stands. Record new consent by hand.")

    def report_refusals(self) -> None:
        for row, name in self.withdrawn.values():
            self.plan.note(row, name, "Their consent is withdrawn.")
        if count := len(self.to_block - self.blocked):
            self.plan.remarks.append(f"Numbers added to the do-not-call list: {count:,}.")
        self.plan.refusals = count + len(self.withdrawn)

    def write(self) -> None:
        refusal = {
            "consent": False,
            "consent_at": timezone.now(),
            "consent_source": self.source,
            "consent_version": self.notice_version,
        }
        self.changes = dict.fromkeys(self.withdrawn, refusal) | self.changes  # for rows left out
        Customer.objects.bulk_create(self.new, batch_size=1000)
        for pk, fields in self.plan.progress(self.changes.items(), "Saving", len(self.changes)):
            Customer.objects.filter(pk=pk).update(**fields)
        BlockedNumber.objects.bulk_create(
            BlockedNumber(phone=phone, reason=self.source) for phone in self.to_block - self.blocked
        )
        conceal_blocks(phones=self.to_block)


def _language(text: str) -> str:
    """By its code or its name."""
    for code, name in Language.choices:
        if _OWN_NAMES.get(text, text).casefold() in (code, f"{code}-in", str(name).casefold()):
            return code
    raise ValidationError(f"The language “{text[:40]}” is not one of {', '.join(Language.labels)}.")


def _consent_time(text: str) -> datetime:
    return start_of(check_past(read_date(text)))
