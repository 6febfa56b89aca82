"""What a customer was really given: orders that were handed over, and imported sales."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date, timedelta
from math import isclose

from django.utils import timezone

from pharmacy import supply
from pharmacy.history import settled_lines
from pharmacy.models import Customer, Medicine, Order, OrderLine, Sale, Unit
from pharmacy.models.orders import amount_in_words

ON_THE_WAY = timedelta(days=14)  # an order open for longer has been forgotten


@dataclass(frozen=True)
class Supplied:
    """From an order's line, a bill, or both when the bill was for that line."""

    day: date
    medicine: Medicine
    quantity: float
    unit: str
    line: OrderLine | None = None
    sale: Sale | None = None

    @property
    def amount(self) -> str:
        return amount_in_words(self.quantity, self.unit)

    @property
    def pieces(self) -> float | None:
        return supply.pieces(self.quantity, self.unit, self.medicine.pack)

    @property
    def doubtful(self) -> bool:
        """It was out of stock when ordered, and no bill says that it went with the rest."""
        return bool(self.line and self.line.out_of_stock and not self.sale)


def supplied_to(customer: Customer, *, days: int | None = None) -> list[Supplied]:
    """Newest first; `days` counts back from today, inclusive. Never a simulated order."""
    ordered, billed = defaultdict(list), defaultdict(list)
    for each in _handed_over(customer):
        ordered[each.medicine].append(each)
    for sale in customer.sales.filter(packs__gt=0).select_related("medicine").order_by("date"):
        amount = supply.as_said(sale.packs, Unit.PACK, sale.medicine.pack)
        billed[sale.medicine].append(Supplied(sale.date, sale.medicine, *amount, sale=sale))
    first = timezone.localdate() - timedelta(days - 1) if days else date.min
    found = [
        each
        for medicine in {*ordered, *billed}
        for each in _once(ordered[medicine], billed[medicine])
        if each.day >= first
    ]
    return sorted(found, key=lambda each: (-each.day.toordinal(), each.medicine.name))


def _handed_over(customer: Customer) -> Iterator[Supplied]:
    lines = (
        settled_lines()
        .filter(order__customer=customer, order__simulated=False)
        .filter(order__status__in=Order.HANDED_OVER)
        .select_related("order", "medicine", "prescription")
    )
    for line in lines.order_by("pk"):
        if line.medicine and line.quantity:
            day = line.order.handed_over_on or timezone.localdate(line.order.created_at)
            yield Supplied(day, line.medicine, line.quantity, line.unit or Unit.PACK, line=line)


def _once(lines: list[Supplied], bills: list[Supplied]) -> Iterator[Supplied]:
    """A bill is for a line if it has the same amount and came within days, or else if it was
    made while the order was open."""
    under: dict[Supplied | None, list[Supplied]] = defaultdict(list)
    for line in lines:
        same = [bill for bill in bills if _same_amount(line, bill)]
        if bill := _nearest(line, same, days_after=supply.SAME_OCCASION_DAYS):
            bills.remove(bill)
            yield replace(line, sale=bill.sale)
        else:
            under[None].append(line)
    for line in under.pop(None, []):
        under[_nearest(line, bills, days_after=1)].append(line)
    yield from under[None]
    for bill in bills:
        match under[bill]:
            case []:
                yield bill
            case [line]:  # the bill says how much was really handed over
                yield replace(bill, day=line.day, line=line.line)
            case several:
                yield from (replace(line, sale=bill.sale) for line in several)


def _same_amount(line: Supplied, bill: Supplied) -> bool:
    return bool(line.pieces and bill.pieces and isclose(line.pieces, bill.pieces))


def _nearest(line: Supplied, bills: list[Supplied], *, days_after: int) -> Supplied | None:
    assert line.line is not None
    placed = timezone.localdate(line.line.order.created_at)
    near = [bill for bill in bills if placed <= bill.day <= line.day + timedelta(days_after)]
    return min(near, key=lambda bill: abs(bill.day - line.day), default=None)
