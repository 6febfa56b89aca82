"""Item lists and stock reports."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property, partial
from typing import Any

from django.core.exceptions import ValidationError
from django.utils import timezone

from pharmacy.imports.catalogue import (
    FIELDS,
    MADE_CODE,
    STOCK_FIELDS,
    Catalogue,
    Stored,
    fold,
    same_brand,
    same_medicine,
    same_strength,
    store_medicines,
)
from pharmacy.imports.dates import check_past, expired, start_of, stated_date
from pharmacy.imports.packs import Counting, read_pack, read_stock, split_name
from pharmacy.imports.plans import DoubtError, Plan
from pharmacy.imports.tables import Column, Row, Table, squeeze
from pharmacy.imports.values import read_count, read_flag, read_identifier, read_number, read_text
from pharmacy.models import Alias, Callback, Medicine, OrderLine, Prescription, Sale, UsualMedicine
from pharmacy.services.stock import wake_stock_callbacks

_ITEM = "(item|product|medicine|drug|brand)"
CODE = Column("code", "Code", f"code {_ITEM}(code|id|no) sku identifier")
NAME_HEADERS = f"{_ITEM}name nameof(the)?{_ITEM} {_ITEM}s? {_ITEM}?description particulars மருந்து"
COLUMNS = (
    CODE,
    Column("name", "Name", f"name {NAME_HEADERS} பெயர் genericname"),
    Column("generic", "Ingredients", "generic(name)? (salt)?composition salt(name)? ingredients?"),
    Column("strength", "Strength", "strength dosage dose"),
    Column("form", "Form", "(dosage)?form"),
    Column("pack", "Pack", "pack(size|ing|qty)? unitsize (units|pieces|tablets)per(pack|strip)"),
    Column("schedule", "Schedule", "(drug)?schedule(type)? sch"),
    Column("psychotropic", "Narcotic or psychotropic", "(is)?(narcotic|psychotropic|ndps|nrx)"),
    Column(
        "stock",
        "Stock",
        "stock (current|closing|available|in)stock(qty|quantity)? "
        "stock(qty|quantity|inhand|onhand) "
        "closing(balance|qty)? (balance|available)?(qty|quantity) balance "
        "openingstock(qty|quantity)? இருப்பு",
        unless=r"₹|rs\b|inr|rupee|val|amount|min|max|re-?order",
    ),
    Column("loose", "Loose pieces", "loose(qty|pieces|stock)?"),
    Column(
        "price",
        "Price of a pack",
        "price mrp (sales?|selling)(price|rate) rate",
        unless="cost|purchase|gst",
    ),
    Column("active", "Offered", "active"),
    Column("batch", "Batch", "batch(no|number)?"),
    Column("expiry", "Expiry", "exp(iry)?(date|dt)?"),
)
_LONGEST = {
    key: Medicine._meta.get_field(key).max_length  # type: ignore[union-attr]
    for key in ("code", "name", "generic", "strength", "form")
}


@dataclass(slots=True)
class _Line:
    row: Row
    given: dict[str, Any]  # only what the row states
    stored: Stored | None


def plan_medicines(table: Table, plan: Plan) -> None:
    table.require("name", "code")
    importer = _Importer(table, plan)
    items: dict[str, list[_Line]] = defaultdict(list)
    for row in plan.progress(table.rows(), "Reading", len(table.body)):
        if not _is_filler(row):
            importer.read(row, items)
    importer.match_new_packs(items)
    for code, lines in items.items():
        subject = lines[0].given.get("name", code)
        with plan.listing((line.row.number for line in lines), subject):
            importer.merge(code, lines)
    plan.writes += [importer.write, wake_stock_callbacks]


def _is_filler(row: Row) -> bool:
    """Marg's second header row, and total rows that have figures but no label."""
    if row["name"] or row["code"] or row["stock"]:
        return False
    words = {squeeze(cell) for cell in row.cells if any(char.isalpha() for char in cell)}
    return words <= {"deal", "free"}


class _Importer:
    def __init__(self, table: Table, plan: Plan) -> None:
        self.table, self.plan = table, plan
        self.catalogue = Catalogue()
        self.counting = _counting(table, plan)
        self.day = check_past(
            plan.answers.date or stated_date(table.titles) or timezone.localdate()
        )
        self.counted_at = start_of(self.day) if self.day < timezone.localdate() else timezone.now()
        self.spoiled: set[str] = set()  # codes and names with a row that was left out
        self.claimed: set[int] = set()
        self.recoded: dict[int, str] = {}
        self.rebranded: list[int] = []
        self.records: list[tuple[Any, ...]] = []

    @cached_property
    def used(self) -> set[int]:
        uses = (OrderLine, Sale, UsualMedicine, Callback, Prescription.medicines.through)
        first, *others = (use._default_manager.order_by().values_list("medicine") for use in uses)
        return {pk for (pk,) in first.union(*others)}

    def read(self, row: Row, items: dict[str, list[_Line]]) -> None:
        try:
            given = self._given(row)
            code = given.pop("code", "")
            if code:
                stored = self.catalogue.with_code(code, given)
            elif "name" in given:
                stored = self.catalogue.named(given)
            else:
                raise ValidationError("It has no name.")
        except ValidationError as error:
            self.plan.list_error([row.number], row["name"] or row["code"], error)
            self.spoiled.add(row["code"] or row["name"])
            return
        if stored and not stored.code.startswith(MADE_CODE):
            code = stored.code
        code = code or (stored.code if stored else self.catalogue.make_code(given))
        items[code].append(_Line(row, given, stored or self.catalogue.by_code.get(code)))

    def match_new_packs(self, items: dict[str, list[_Line]]) -> None:
        """Without codes, a name that the file has once is the stored one, whatever its pack."""
        uncoded = {code: lines for code, lines in items.items() if code.startswith(MADE_CODE)}
        names = Counter(fold(lines[0].given.get("name")) for lines in uncoded.values())
        for code, lines in uncoded.items():
            first = lines[0]
            if not first.stored and names[fold(first.given.get("name"))] == 1:
                first.stored = self.catalogue.repacked(first.given)
                if first.stored and first.stored.code not in items:
                    items[first.stored.code] = items.pop(code)

    def _given(self, row: Row) -> dict[str, Any]:
        row.check_width()
        given: dict[str, Any] = {
            key: read_text(text, key, longest or 0)
            for key, longest in _LONGEST.items()
            if (text := row[key])
        }
        if "code" in given:
            given["code"] = read_identifier(given["code"], "code")
        if "name" in given:
            bare, pack = split_name(given["name"])
            if pack:
                given |= {"name": bare, "pack": pack}
        for key, reader in _READERS.items():
            try:
                if (text := row[key]) and (value := reader(text)) is not None:
                    given[key] = value
            except DoubtError as doubt:
                self.plan.note(row.number, row["name"], f"{doubt.message} It was not recorded.")
        return given

    def merge(self, code: str, lines: list[_Line]) -> None:
        stored = lines[0].stored
        given = self._agreed(lines)
        if stored and stored.id in self.claimed:
            stored = None  # two codes have one name; the first took over the made-up code
        before = stored._asdict() if stored else _BLANK
        record = before | given | {"code": code}
        if not record["name"]:
            raise ValidationError("It has no name, and no medicine has this code.")
        kept = before
        if stored and _becomes_another(stored, record):
            kept = self._handed_on(stored, record)
            record = kept | given | {"code": code}
        record |= self._stock(lines, record) | self._price(given, kept)
        change = "new" if not stored else "updated" if _differs(record, before) else "unchanged"
        self.plan.take(change, lambda: _shown(record))
        if stored and kept is not before:
            cause = f"Code {code} was {_title(stored)}. Check the details that the file leaves out."
            self.plan.note(lines[0].row.number, record["name"], cause)
            if not same_brand(stored.name, record["name"]):
                self.rebranded.append(stored.id)
        if stored:
            self.claimed.add(stored.id)
            if stored.code != code:
                self.recoded[stored.id] = code
        if record != before:
            self.records.append(tuple(record[key] for key in FIELDS + STOCK_FIELDS))

    def _handed_on(self, stored: Stored, record: dict[str, Any]) -> dict[str, Any]:
        """What a code brings to its new medicine. Another strength stays as restricted."""
        if stored.id in self.used:
            raise ValidationError(
                f"Code {record['code']} is {_title(stored)}, which customers take, have bought or "
                "wait for. If it is the same medicine, change it on its own page."
            )
        if not same_brand(stored.name, record["name"]):
            return _BLANK
        shared = ["name", "form", "schedule", "psychotropic", "active"]
        if not re.search(r"\d", stored.generic):
            shared.append("generic")
        return _BLANK | {key: getattr(stored, key) for key in shared}

    def _agreed(self, lines: list[_Line]) -> dict[str, Any]:
        """What the rows of one medicine say. Only the price may differ from batch to batch."""
        given = lines[0].given
        for line in lines[1:]:
            for key in line.given.keys() & given.keys() - {"price"}:
                if fold(line.given[key]) != fold(given[key]):
                    raise ValidationError(
                        f"Rows {lines[0].row.number} and {line.row.number} are the same item, "
                        f"but differ in {key}."
                    )
            given = given | line.given
        return given

    def _price(self, given: dict[str, Any], before: dict[str, Any]) -> dict[str, Any]:
        """A price has the report's date. Without one for a new pack, the old is not quoted."""
        repacked = given.get("pack", before["pack"]) != before["pack"]
        if "price" not in given:
            return {"priced_at": None} if repacked else {}
        dated = before["priced_at"]
        if dated and timezone.localdate(dated) > self.day and not repacked:
            return {"price": before["price"]}
        return {"priced_at": self.counted_at}

    def _stock(self, lines: list[_Line], record: dict[str, Any]) -> dict[str, Any]:
        rows = [line.row for line in lines if line.row["stock"]]
        if not rows:
            return {}
        try:
            packs, loose = self._total(rows, record)
            if record["counted_at"] and timezone.localdate(record["counted_at"]) > self.day:
                raise DoubtError("It has been counted since the date of this report.")
        except DoubtError as doubt:
            doubt.message += " Its stock was not changed."
            self.plan.list_error([rows[0].number], record["name"], doubt, left_out=False)
            return {}
        if record["pack"]:
            packs, loose = divmod(packs * record["pack"] + loose, record["pack"])
        return {"stock": packs, "loose": loose, "counted_at": self.counted_at}

    def _total(self, rows: list[Row], record: dict[str, Any]) -> tuple[int, int]:
        counts = [self._count(row, record) for row in rows]
        if not self.table.columns.keys() & {"batch", "expiry"}:
            if len(set(counts)) > 1:
                raise ValidationError(
                    f"Rows {rows[0].number} and {rows[-1].number} are the same item with "
                    "different stock, and there is no batch column."
                )
            return counts[0]
        if (rows[0]["code"] or rows[0]["name"]) in self.spoiled:
            raise DoubtError("Another of its batches was left out.")
        return sum(packs for packs, _ in counts), sum(loose for _, loose in counts)

    def _count(self, row: Row, record: dict[str, Any]) -> tuple[int, int]:
        packs, loose = read_stock(row["stock"], record["pack"], self.counting)
        if text := row["loose"]:
            loose += read_count(text, "loose count")
        if (packs or loose) and (text := row["expiry"]) and expired(text, timezone.localdate()):
            self.plan.note(row.number, record["name"], "This batch has expired, so is not counted.")
            return 0, 0
        return packs, loose

    def write(self) -> None:
        for pk, code in self.recoded.items():
            Medicine.objects.filter(pk=pk).update(code=code)
        Alias.objects.filter(medicine__in=self.rebranded).delete()
        for batch in self.plan.batches(self.records):
            store_medicines(batch)


_BLANK = {key: getattr(Medicine(), key) for key in FIELDS + STOCK_FIELDS}


def _counting(table: Table, plan: Plan) -> Counting:
    is_marg = table.header("stock") == "currentstock" and table.has_header("(sales|purc)scheme")
    in_pieces = re.search("tab|piece|pcs", table.header("stock"))
    figures = [row["stock"] for row in table.rows()] if is_marg or plan.answers.decimals else []
    return Counting(
        unit=plan.answers.unit or ("pieces" if in_pieces else "packs"),
        decimals=plan.answers.decimals or ("loose" if is_marg else ""),
        padded=len({len(text.partition(".")[2]) for text in figures if text}) == 1
        and any(text.endswith(".00") for text in figures),
    )


def _read_schedule(text: str) -> str:
    schedule = re.sub(r"^SCH(EDULE)?|[\W_]", "", text.upper())
    if schedule in ("OTC", "NO", "NIL", "NONSCHEDULED"):
        return ""
    if schedule not in Medicine.Schedule.values:
        raise ValidationError(f"The schedule “{text[:40]}” is not G, H, H1, X or OTC.")
    return schedule


def _read_price(text: str) -> Decimal | None:
    """None for 0, which lists give when there is no price yet."""
    price = read_number(re.sub(r"(?i)^(₹|rs\.?|inr) ?| ?(/-|₹)$", "", text), "price")
    if price < 0:
        raise ValidationError(f"The price {text} is below zero.")
    if re.fullmatch(r"\d{1,3}\.\d{3}", text):
        raise DoubtError(f"The point in the price {text} may mark thousands.")
    return round(price, 2) or None


_READERS: dict[str, Callable[[str], Any]] = {
    "pack": read_pack,
    "schedule": _read_schedule,
    "psychotropic": partial(read_flag, what="narcotic or psychotropic flag"),
    "price": _read_price,
    "active": partial(read_flag, what="active flag"),
}


def _becomes_another(stored: Stored, record: dict[str, Any]) -> bool:
    return not (
        same_medicine(stored.name, record["name"])
        and same_strength(stored.strength, record["strength"])
    )


def _title(stored: Stored) -> str:
    return f"{stored.name} {stored.strength}".strip()


def _differs(record: dict[str, Any], before: dict[str, Any]) -> bool:
    undated = {"counted_at": None, "priced_at": None}
    return record | undated != before | undated


def _shown(record: dict[str, Any]) -> dict[str, Any]:
    shown = ("code", "name", "generic", "pack", "schedule", "stock", "price")
    cells = {column.label: record[column.key] for column in COLUMNS if column.key in shown}
    if record["stock"] is not None:
        loose = f" + {record['loose']} loose" if record["loose"] else ""
        cells["Stock"] = f"{record['stock']} {'pack' if record['stock'] == 1 else 'packs'}{loose}"
    return cells
