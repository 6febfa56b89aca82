"""Customers' usual medicines and when they run out.

Worked out afresh from orders, imported sales and staff's entries, so it is never out of date.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import date, datetime, time, timedelta
from functools import cache
from heapq import merge
from itertools import groupby
from operator import itemgetter
from typing import Any, NamedTuple

from django.db.models import CharField, Q, QuerySet
from django.db.models.functions import Cast
from django.utils import timezone

from pharmacy import supply
from pharmacy.history import settled_lines
from pharmacy.models import Customer, Medicine, Order, OrderLine, Sale, UsualMedicine
from pharmacy.models.orders import amount_in_words
from pharmacy.substances import controls, ingredients, is_antibiotic
from pharmacy.supplied import ON_THE_WAY

LOOK_BACK = timedelta(days=270)
DUE_WITHIN_DAYS = 5
LAPSES_AFTER_DAYS = 90  # this long without it, and they have stopped or buy it elsewhere
LONGEST_GAP_DAYS = 135
ROUND_DAYS = 30
ROWS_A_FETCH = 20_000
SINGLE_LOOK_UPS = 500  # of medicines; beyond that, fetching the whole catalogue is quicker


class Usual(NamedTuple):
    medicine: Medicine
    quantity: float | None
    unit: str
    daily_use: float | None  # pieces
    last_bought: date | None
    runs_out: date | None
    needs_person: bool  # Schedule H1, X or NDPS: never ordered by a yes
    entry: UsualMedicine | None  # what staff entered, if anything

    @property
    def amount(self) -> str:
        return amount_in_words(self.quantity, self.unit)

    def is_due(self, today: date, within: int = DUE_WITHIN_DAYS) -> bool:
        return self.runs_out is not None and (self.runs_out - today).days <= within


class Due(NamedTuple):
    customer_id: int
    runs_out: date  # the earliest
    medicines: list[Usual]  # those that are due, earliest first
    last_bought: date | None  # anything at all, ordered or at the counter


class _Kind(NamedTuple):
    medicine: Medicine
    ingredients: frozenset[str]
    antibiotic: bool
    controlled: bool


Bought = dict[int, list[supply.Supply]]  # by medicine id
_Line = tuple[int, int, int, supply.Supply]  # medicine id, and the first and last day it was open


def usual_list(customer: Customer, *, today: date | None = None) -> list[Usual]:
    """What runs out first comes first."""
    today = today or timezone.localdate()
    lists = _usual_lists(Q(customer=customer), Q(order__customer=customer), today, date.max)
    return next((usual for _, usual, _ in lists), [])


def next_refill(customer: Customer, *, today: date | None = None) -> list[Usual]:
    """The usual list, without what will outlast the refill after this one."""
    today = today or timezone.localdate()
    usual = usual_list(customer, today=today)
    start = max(today, usual[0].runs_out or today) if usual else today
    return [u for u in usual if not u.runs_out or (u.runs_out - start).days <= ROUND_DAYS]


def due_refills(
    *,
    customers: QuerySet[Customer] | None = None,
    today: date | None = None,
    within: int = DUE_WITHIN_DAYS,
) -> list[Due]:
    """Everyone with a usual medicine that runs out within so many days, or has. Earliest first."""
    today = today or timezone.localdate()
    whose = (Q(), Q())
    if customers is not None:
        whose = (Q(customer__in=customers), Q(order__customer__in=customers))
    found = []
    for customer_id, usual, bought in _usual_lists(*whose, today, today + timedelta(within)):
        due = [each for each in usual if each.is_due(today, within)]
        if due and due[0].runs_out:
            latest = max((max(rows)[0] for rows in bought.values() if rows), default=0)
            last_bought = date.fromordinal(latest) if latest else None
            found.append(Due(customer_id, due[0].runs_out, due, last_bought))
    return sorted(found, key=itemgetter(1, 0))


def _usual_lists(
    whose: Q, whose_lines: Q, today: date, until: date
) -> Iterator[tuple[int, list[Usual], Bought]]:
    """What lasts beyond `until` may be left out, which spares most of the work."""
    days = range(today.toordinal() - LAPSES_AFTER_DAYS, until.toordinal() + 1)
    entries: dict[int, dict[int, UsualMedicine]] = defaultdict(dict)
    for entry in UsualMedicine.objects.filter(whose):
        entries[entry.customer_id][entry.medicine_id] = entry
    since = today - LOOK_BACK
    sales = Sale.objects.filter(whose, date__gte=since)
    start = datetime.combine(since, time.min, timezone.get_current_timezone())
    lines = settled_lines().filter(whose_lines, order__created_at__gte=start)
    kinds = _Kinds()
    nothing: Iterable[tuple[int, list[_Line]]] = ((pk, []) for pk in sorted(entries))
    sources: Iterable[tuple[int, Bought | list[_Line]]] = merge(
        _sold(sales), _ordered(lines, today), nothing, key=itemgetter(0)
    )
    for customer_id, parts in groupby(sources, itemgetter(0)):
        bought: Bought = defaultdict(list)
        for _, part in parts:
            if isinstance(part, list):
                _add_lines(bought, part)
            else:
                bought = part
        yield customer_id, _usual(bought, entries.get(customer_id, {}), kinds, days), bought


def _sold(sales: QuerySet[Sale]) -> Iterator[tuple[int, Bought]]:
    ordinal = cache(lambda day: date.fromisoformat(day).toordinal())
    rows = sales.order_by("customer").values_list(
        "customer", "medicine", Cast("date", CharField()), "packs"
    )
    for customer_id, theirs in groupby(rows.iterator(ROWS_A_FETCH), itemgetter(0)):
        bought: Bought = defaultdict(list)
        for _, medicine_id, day, packs in theirs:
            bought[medicine_id].append((ordinal(day), packs, supply.PACK, supply.BILLED))
        yield customer_id, bought


def _ordered(lines: QuerySet[OrderLine], today: date) -> Iterator[tuple[int, list[_Line]]]:
    zone, review = timezone.get_current_timezone(), Order.Status.REVIEW
    lines = lines.exclude(order__status__in=Order.HANDED_OVER, out_of_stock=True)  # unless billed
    rows: QuerySet[OrderLine, Any] = lines.order_by("order__customer").values_list(
        *("order__customer", "medicine", "quantity", "unit", "order__status", "order__created_at"),
        *("order__released_on", "order__handed_over_on"),
    )
    for customer_id, theirs in groupby(rows.iterator(ROWS_A_FETCH), itemgetter(0)):
        found = []
        for _, medicine_id, quantity, unit, status, placed_at, released_on, handed_on in theirs:
            placed = placed_at.astimezone(zone).toordinal()
            day = released_on.toordinal() if released_on else placed
            until = day + ON_THE_WAY.days
            if status == review and until <= today.toordinal():
                continue  # never released, so they never had it
            # A later date says only when staff tidied up.
            if handed_on and (handed := handed_on.toordinal()) <= until:
                day = until = handed
            source = supply.ASKED if status == review else supply.RELEASED
            found.append((medicine_id, placed, until, (day, quantity, unit or supply.PACK, source)))
        yield customer_id, found


def _add_lines(bought: Bought, lines: list[_Line]) -> None:
    """A line takes the day of a bill made while it was open, so that the two count once."""
    for medicine_id, placed, until, (day, quantity, unit, source) in lines:
        rows = bought[medicine_id]
        billed = (on for on, _, _, how in rows if how == supply.BILLED and placed <= on <= until)
        rows.append((min(billed, default=day), quantity, unit, source))


class _Kinds(dict[int, _Kind]):
    """What matters here about each medicine, looked up once."""

    def __init__(self) -> None:
        self.loaded: dict[int, Medicine] = {}

    def __missing__(self, pk: int) -> _Kind:
        if len(self) == SINGLE_LOOK_UPS:
            self.loaded = Medicine.objects.in_bulk()
        medicine = self.loaded.get(pk) or Medicine.objects.get(pk=pk)
        contents = frozenset(ingredients(medicine))
        self[pk] = _Kind(medicine, contents, is_antibiotic(medicine), bool(controls(medicine)))
        return self[pk]


def _usual(
    bought: Bought, entries: dict[int, UsualMedicine], kinds: _Kinds, days: range
) -> list[Usual]:
    found = []
    for pk in [*bought, *(entries.keys() - bought.keys())]:
        entry, rows = entries.get(pk), bought.get(pk, [])
        if entry:
            if not entry.stopped and kinds[pk].medicine.active:
                found.append(_entered(entry, rows, kinds[pk]))
        elif len(rows) > 1:
            usual = _inferred(rows, kinds[pk], days)
            if usual and not _replaced(pk, bought, kinds):
                found.append(usual)
    return sorted(found, key=lambda each: (each.runs_out or date.max, each.medicine.pk))


def _inferred(rows: list[supply.Supply], kind: _Kind, days: range) -> Usual | None:
    """Two courses of an antibiotic do not make a habit, and nor do two purchases far apart."""
    medicine, pack = kind.medicine, kind.medicine.pack
    refills = supply.occasions(rows, pack)
    gap = supply.usual_gap(refills)
    if kind.antibiotic or not medicine.active or not gap or gap > LONGEST_GAP_DAYS:
        return None
    daily, runs_out = supply.forecast(rows, refills, pack)
    if runs_out is None or runs_out not in days:
        return None
    day, quantity, unit = refills[0]
    dates = date.fromordinal(day), date.fromordinal(runs_out)
    amount = supply.as_said(quantity, unit, pack)
    return Usual(medicine, *amount, daily if pack else None, *dates, kind.controlled, None)


def _replaced(pk: int, bought: Bought, kinds: _Kinds) -> bool:
    """Whether they have since had another brand or strength of it instead, from a pharmacist."""
    contents = kinds[pk].ingredients
    for other, rows in bought.items():
        same = other != pk and contents and kinds[other].ingredients == contents
        if same and min(rows)[0] - max(bought[pk])[0] > supply.SAME_OCCASION_DAYS:
            return any(source != supply.ASKED for *_, source in rows)
    return False


def _entered(entry: UsualMedicine, rows: list[supply.Supply], kind: _Kind) -> Usual:
    medicine, pack = kind.medicine, kind.medicine.pack
    refills = supply.occasions(rows, pack)
    latest = supply.as_said(*refills[0][1:], pack) if refills else (None, entry.unit)
    quantity, unit = (entry.quantity, entry.unit) if entry.quantity else latest
    daily, runs_out = entry.daily_use, None
    if refills:
        daily, runs_out = supply.forecast(rows, refills, pack, daily)
    noted = entry.supplied_on.toordinal() if entry.supplied_on else 0
    if quantity and noted > (refills[0][0] if refills else 0):
        refills.insert(0, (noted, quantity, unit))
        runs_out = supply.run_out(refills, daily, pack)
    return Usual(
        medicine,
        quantity,
        unit,
        daily if pack else entry.daily_use,
        date.fromordinal(refills[0][0]) if refills else None,
        date.fromordinal(runs_out) if runs_out else None,
        kind.controlled,
        entry,
    )
