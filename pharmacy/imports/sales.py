"""Past purchases, from which the agent knows what a customer usually takes."""

import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date
from functools import cache

from django.core.exceptions import ValidationError

from pharmacy.imports import medicines, people
from pharmacy.imports.catalogue import Catalogue, Stored, same_medicine
from pharmacy.imports.dates import check_past, looks_month_first, read_date
from pharmacy.imports.packs import known_pack, split_name, split_unit
from pharmacy.imports.plans import DATE, DATE_ORDER, OTHER_NAMES, UNIT, DoubtError, Plan
from pharmacy.imports.tables import Column, Row, Table, squeeze
from pharmacy.imports.values import check_letters, read_count, read_identifier, read_number
from pharmacy.models import Customer, Sale

COLUMNS = (
    Column("date", "Date", "(bill|invoice|inv|sales?|purchase|voucher)?(date|dt) தேதி"),
    people.PHONE,
    Column(
        "customer",
        "Customer's name",
        f"{people.NAME_HEADERS} name {people.FIRST_NAME_HEADERS}",
        many=True,
    ),
    *people.LATER_NAMES,
    medicines.CODE,
    Column("name", "Medicine's name", medicines.NAME_HEADERS),
    Column("quantity", "Quantity", "quantity (sold|sales?)?(qty|quantity)(sold)? packs strips"),
    Column("unit", "Unit", "unit uom"),
)
_WALK_IN = re.compile(r"cash(sales?|customer)?|walkin(customer)?|counter(sales?)?")


@dataclass(frozen=True)
class _Buyer:
    phone: str
    name: str = field(compare=False)
    key: str  # the name, however it is spaced
    id: int | None


@dataclass(slots=True)
class _Purchase:
    packs: float = 0
    rows: list[int] = field(default_factory=list)


def settle_bare_name(table: Table, mapping: Mapping[str, str]) -> None:
    """A column headed "name" is the buyer's only if another gives the medicine, and none them."""
    buyers = table.columns.get("customer", [])
    bare = [index for index in buyers if table.keys[index] == "name"]
    if not bare or mapping.keys() & {"customer", "name"} or "name" in table.columns:
        return
    if len(buyers) > 1 or "code" not in table.columns:
        buyers.remove(bare[-1])
        table.remap({"name": str(bare[-1] + 1)} | ({} if buyers else {"customer": ""}))


def plan_sales(table: Table, plan: Plan) -> None:
    table.require("phone")
    table.require("code", "name")
    table.require("quantity")
    importer = _Importer(table, plan)
    importer.ask_about_the_file()
    for row in plan.progress(table.rows(), "Reading", len(table.body)):
        if not _is_unlabelled_total(row):
            with plan.listing([row.number], row["name"] or row["code"]):
                importer.read(row)
    importer.merge()
    plan.writes.append(importer.write)


def _is_unlabelled_total(row: Row) -> bool:
    return not any(row[key] for key in ("date", "phone", "customer", "code", "name"))


class _Importer:
    def __init__(self, table: Table, plan: Plan) -> None:
        self.table, self.plan = table, plan
        self.people = people.People(table)
        self.catalogue = Catalogue()
        self.unit = plan.answers.unit or _stated_unit(table)
        self.order_unclear = not plan.answers.date_order and looks_month_first(
            row["date"] for row in table.rows()
        )
        self._day = cache(self._read_day)
        self.purchases: dict[tuple[_Buyer, Stored, date], _Purchase] = defaultdict(_Purchase)
        self.changed: list[tuple[_Buyer, int, date, float]] = []

    def ask_about_the_file(self) -> None:
        """Asked before any row is read, so that one question does not hide the next."""
        if "date" not in self.table.columns and not self.plan.answers.date:
            self.plan.ask(DATE)
        if self.order_unclear:
            self.plan.ask(DATE_ORDER)

    def read(self, row: Row) -> None:
        row.check_width()
        if _WALK_IN.fullmatch(squeeze(row["customer"])) and not row["phone"]:
            raise ValidationError("It is a cash sale, with no customer.")
        medicine = self._medicine(row)
        packs, buyer, day = self._packs(row, medicine), self._buyer(row), self._day(row["date"])
        purchase = self.purchases[buyer, medicine, day]
        purchase.packs += packs
        purchase.rows.append(row.number)

    def _buyer(self, row: Row) -> _Buyer:
        phones = self.people.phones(row)
        name = self.people.name(row, "customer", phones)
        if _WALK_IN.fullmatch(squeeze(name)):
            name = ""
        stored = self.people.find(phones, name) or self._owner(phones, name)
        if stored:
            return _Buyer(stored.phone, stored.name, "", stored.id)
        if not self.plan.may_add_customers:
            raise ValidationError("It is for a new customer, and you may not add customers.")
        return _Buyer(phones[0], name, squeeze(name), None)

    def _owner(self, phones: list[str], name: str) -> Stored | None:
        """The customer to go by when the name does not say. None for someone new."""
        owners = self.people.owners(phones)
        answer = self.plan.answers.other_names
        if name and (not owners or answer == "separate"):
            return None
        if not owners:
            raise ValidationError(f"No customer has the phone {phones[0]}. Import customers first.")
        if name and not answer:
            raise DoubtError(f"The bill says {name}; the phone is {owners[0].name}'s.", OTHER_NAMES)
        if len(owners) > 1:
            raise ValidationError("Several customers share this phone, and no name says which.")
        return owners[0]

    def _medicine(self, row: Row) -> Stored:
        code, (name, pack) = read_identifier(row["code"], "code"), split_name(row["name"])
        if not code and not name:
            raise ValidationError("It has no medicine.")
        described = {"name": check_letters(name, "medicine"), "pack": pack}
        coded = self.catalogue.by_code.get(code)
        if coded and (not name or same_medicine(coded.name, name)):
            return coded
        if named := self.catalogue.named(described):
            return named
        if coded:
            raise ValidationError(f"In the medicine list, code {code} is {coded.name}.")
        raise ValidationError("It is not in the medicine list. Import medicines first.")

    def _read_day(self, text: str) -> date:
        answers = self.plan.answers
        if not text and answers.date:
            return check_past(answers.date)
        if "date" not in self.table.columns:
            raise DoubtError("The file gives no date for each sale.", DATE)
        if not text:
            raise ValidationError("It has no date.")
        if self.order_unclear:
            raise DoubtError("The file's dates may have the month first.", DATE_ORDER)
        return check_past(read_date(text, month_first=answers.date_order == "month-first"))

    def _packs(self, row: Row, medicine: Stored) -> float:
        if not row["quantity"]:
            raise ValidationError("It has no quantity.")
        figure, unit = split_unit(row["quantity"])
        if ":" in figure:
            packs, loose = (read_count(n, "quantity") for n in figure.lstrip("-").split(":", 1))
            total = packs + (loose / known_pack(medicine.pack) if loose else 0)
            return -total if figure.startswith("-") else total
        number = float(read_number(figure, "quantity"))
        unit = unit or split_unit(f"1 {row['unit']}")[1] or ("" if row["unit"] else self.unit)
        unit = unit or self.plan.answers.unit
        if not unit and medicine.pack != 1:
            raise DoubtError("The quantity may count strips or tablets.", UNIT)
        return number / known_pack(medicine.pack) if unit == "pieces" else number

    def merge(self) -> None:
        days = [day for _, _, day in self.purchases] or [date.min]
        sales = Sale.objects.filter(date__range=(min(days), max(days)))
        rows = sales.values_list("customer", "medicine", "date", "packs").iterator()
        before = {row[:3]: row[3] for row in rows}
        for (buyer, medicine, day), purchase in self.purchases.items():
            packs = round(purchase.packs, 6)
            known = before.get((buyer.id, medicine.id, day)) if buyer.id else None
            if packs < 0 or not (packs or known):
                error = ValidationError("The day's quantity is not above zero, as for a return.")
                self.plan.list_error(purchase.rows, medicine.name, error)
                continue
            change = "new" if known is None else "unchanged" if known == packs else "updated"
            shown = {"Date": day, "Customer": buyer.name, "Medicine": medicine.name}
            self.plan.take(change, (shown | {"Packs": f"{round(packs, 2):g}"}).copy)
            if known != packs:
                self.changed.append((buyer, medicine.id, day, packs))
        if newcomers := {buyer for buyer, *_ in self.changed if not buyer.id}:
            self.plan.remarks.append(
                f"New customers from these bills: {len(newcomers):,}. "
                "They are not rung until consent is recorded."
            )

    def write(self) -> None:
        new = {b: Customer(name=b.name, phone=b.phone) for b, *_ in self.changed if not b.id}
        Customer.objects.bulk_create(new.values(), batch_size=1000)
        for batch in self.plan.batches(self.changed):
            Sale.objects.bulk_create(
                [
                    Sale(customer_id=who.id or new[who].pk, medicine_id=pk, date=day, packs=packs)
                    for who, pk, day, packs in batch
                    if packs
                ],
                update_conflicts=True,
                unique_fields=["customer", "medicine", "date"],
                update_fields=["packs"],
            )
        for who, pk, day, packs in self.changed:
            if not packs:  # returned since it was imported
                Sale.objects.filter(customer=who.id, medicine=pk, date=day).delete()


def _stated_unit(table: Table) -> str:
    """Our own layout counts packs. A billing program's may count either."""
    header = table.header("quantity")
    if re.search("tab|piece|pcs", header):
        return "pieces"
    from_billing = "sold" in header or table.has_header("(bill|invoice|inv)(no|number)")
    return "packs" if re.search("pack|strip", header) or not from_billing else ""
