"""Who may be rung, and when. Asked when a call is queued, and again as it is dialled."""

from datetime import date, datetime, time, timedelta

from django.db.models import Exists, OuterRef, Q
from django.utils import timezone

from calls.models import Dialler
from calls.vendors import carrier_is_real, carrier_problems, vendor_settings
from pharmacy.models import Customer, Order, Sale, Shop
from pharmacy.models.orders import not_rehearsed
from pharmacy.models.shop import EARLIEST_CALL, LATEST_CALL

JUST_BOUGHT = timedelta(days=7)


def refusal(customer: Customer) -> str:
    """Why this customer must not be rung, or "". Needs `with_do_not_call()`."""
    if customer.do_not_call:
        return "Asked not to be called"
    if not customer.consent:
        return "No recorded consent"
    if customer.wrong_number:
        return "Marked as a wrong number"
    if customer.is_sample and carrier_is_real():
        return "Sample customers are never rung by a real carrier"
    return ""


def just_bought(customer: str, now: datetime) -> Q:
    """`customer` is the outer query's field that holds the customer."""
    since = now - JUST_BOUGHT
    return bought_since(customer, moment=since, day=timezone.localdate(since))


def bought_since(customer: str, *, moment: datetime | OuterRef, day: date | OuterRef) -> Q:
    """An order after the moment, or a sale after its day: sales have no time."""
    sales = Sale.objects.filter(customer=OuterRef(customer), date__gt=day)
    orders = Order.objects.filter(
        not_rehearsed(),
        customer=OuterRef(customer),
        created_at__gt=moment,
    ).exclude(status=Order.Status.CANCELLED)
    return Q(Exists(sales)) | Q(Exists(orders))


def set_up_problems(shop: Shop) -> list[str]:
    """What keeps the whole shop from dialling."""
    problems = carrier_problems()
    if carrier_is_real():
        speech = vendor_settings()
        problems += speech.problems()
        if not speech.recognisers:
            problems.append("No speech recogniser is set, so customers could not be heard.")
        if not shop.name:
            problems.append("The shop has no name in Shop settings.")
        if not shop.declared_on:
            problems.append("Shop settings do not record the declaration to your operator.")
    return problems


def next_calling_time(shop: Shop, earliest: datetime) -> datetime:
    """`earliest` if calls are allowed then, else the next moment that they are."""
    start, end = max(shop.calls_from, EARLIEST_CALL), min(shop.calls_until, LATEST_CALL)
    local = timezone.localtime(earliest)
    for days in range(8):
        day = local.date() + timedelta(days)
        if day.weekday() not in shop.closed_weekdays and (days or local.time() < end):
            return max(local, datetime.combine(day, start, local.tzinfo))
    return local + timedelta(weeks=1)  # closed on every day


def start_of_day(now: datetime) -> datetime:
    local = timezone.localtime(now)
    return datetime.combine(local.date(), time.min, local.tzinfo)


def why_not_now(now: datetime, *, any_hour: bool = False) -> list[str]:
    """For someone who has just queued calls: what will keep them waiting."""
    shop, dialler = Shop.load(), Dialler.load()
    causes = set_up_problems(shop)
    if dialler.stopped:
        causes.append(f"Dialling is stopped. {dialler.notice}")
    if not any_hour and (opening := next_calling_time(shop, now)) > now:
        causes.append(f"It is outside calling hours, so calls wait until {opening:%A %H:%M}.")
    return causes
