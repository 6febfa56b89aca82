"""From one customer's purchases of one medicine to how fast they use it.

Days are ordinals and rows are plain tuples, because a large shop has millions of them.
"""

from itertools import pairwise
from statistics import median

from pharmacy.models import Unit

Supply = tuple[int, float, str, int]  # day, quantity, unit, and how we know of it
ASKED, RELEASED, BILLED = range(3)
Occasion = tuple[int, float, str]

SAME_OCCASION_DAYS = 6
OCCASIONS_WEIGHED = 4  # few, so that a changed dose soon shows
LONGEST_SUPPLY_DAYS = 365
MOST_LEFT_OVER_DAYS = 14  # as far ahead as a refill call can be set
PACK, PIECE, DAY = Unit.PACK.value, Unit.PIECE.value, Unit.DAY.value


def occasions(
    supplies: list[Supply], pack: int | None, most: int = OCCASIONS_WEIGHED
) -> list[Occasion]:
    """The latest refills, newest first.

    An order and the bill made for it are one refill, and so are a purchase and its top-up.
    """
    found: list[Occasion] = []
    newest = best = 0
    for day, quantity, unit, source in sorted(supplies, reverse=True):
        if not found or newest - day > SAME_OCCASION_DAYS:
            if len(found) == most:
                break
            found.append((day, quantity, unit))
            newest, best = day, source
        elif source == best == BILLED:
            found[-1] = (day, *_sum(found[-1], quantity, unit, pack))
        elif source > best:  # the bill says what was really handed over
            found[-1], best = (day, quantity, unit), source
    return found


def _sum(later: Occasion, quantity: float, unit: str, pack: int | None) -> tuple[float, str]:
    if unit == later[2]:
        return later[1] + quantity, unit
    first, second = pieces(quantity, unit, pack), pieces(later[1], later[2], pack)
    return (first + second, PIECE) if first and second else (quantity, unit)


def pieces(quantity: float, unit: str, pack: int | None) -> float | None:
    """None for a box or some days' supply. A pack of unknown size counts as one piece."""
    if unit == PACK:
        return quantity * (pack or 1)
    return quantity if unit == PIECE and pack else None


def daily_use(refills: list[Occasion], pack: int | None) -> float | None:
    """Pieces a day: all that was bought before the latest refill had been used by then."""
    used = 0.0
    for _, quantity, unit in refills[1:]:
        if not (count := pieces(quantity, unit, pack)):
            return None
        used += count
    return used / (refills[0][0] - refills[-1][0]) if used else None


def usual_gap(refills: list[Occasion]) -> float | None:
    return (refills[0][0] - refills[-1][0]) / (len(refills) - 1) if len(refills) > 1 else None


def run_out(refills: list[Occasion], daily: float | None, pack: int | None) -> int | None:
    """The first day with none left. Where amounts cannot be compared, the usual gap decides."""
    day, quantity, unit = refills[0]
    lasts: float | None
    if unit == DAY:
        lasts = quantity
    elif daily and (count := pieces(quantity, unit, pack)):
        lasts = count / daily
    else:
        lasts = usual_gap(refills)
    return None if lasts is None else day + round(min(lasts, LONGEST_SUPPLY_DAYS))


def forecast(
    supplies: list[Supply], latest: list[Occasion], pack: int | None, daily: float | None = None
) -> tuple[float | None, int | None]:
    """Daily use, unless it is given, and the run-out day. `latest` is from `occasions`."""
    ordered = {day for day, _, _, source in supplies if source != BILLED}
    if ordered and len(latest) > 1:
        latest = _as_opened(occasions(supplies, pack, len(supplies)), ordered, pack, daily)
        daily = daily or _middle_use(latest, pack)
    else:
        daily = daily or daily_use(latest, pack)
    return daily, run_out(latest, daily, pack)


def _as_opened(
    refills: list[Occasion], ordered: set[int], pack: int | None, daily: float | None
) -> list[Occasion]:
    """The latest refills, with each early order moved to the day that the one before ran out.

    We ask for orders ahead of time. Read as faster use, each would bring the next call forward.
    """
    opened = refills[-1:]
    for at in reversed(range(len(refills) - 1)):
        day, quantity, unit = refills[at]
        ends = run_out(opened, daily or _middle_use(opened, pack), pack) or 0
        ends = max(ends, opened[0][0] + 1)
        if day in ordered and ends - day <= MOST_LEFT_OVER_DAYS:
            day = max(day, ends)
        elif day <= opened[0][0] or ends - day > SAME_OCCASION_DAYS:
            opened = refills[at + 1 :]  # they needed it this soon, so nothing was left over
        opened = [(day, quantity, unit), *opened[: OCCASIONS_WEIGHED - 1]]
    return opened


def _middle_use(refills: list[Occasion], pack: int | None) -> float | None:
    """Not the mean: orders that follow our dates would keep one late refill in it for good."""
    rates = []
    for (until, _, _), (day, quantity, unit) in pairwise(refills):
        if not (count := pieces(quantity, unit, pack)):
            return None
        rates.append(count / (until - day))
    return median(rates) if rates else None


def as_said(quantity: float, unit: str, pack: int | None) -> tuple[float, str]:
    """A bill's 1.33 packs of 15 is 20 tablets to the customer."""
    if unit != PACK or round(quantity, 3) % 1 == 0:
        return round(quantity, 3), unit
    if pack and pack > 1:
        return max(1, round(quantity * pack)), PIECE
    return max(1, round(quantity)), unit
