"""What a home's own staff see. Every record is reached through their home, and no other way."""

from collections.abc import Callable, Iterable
from functools import wraps
from typing import Any

from django.contrib import messages
from django.contrib.auth import update_session_auth_hash
from django.contrib.auth.forms import AuthenticationForm, PasswordChangeForm
from django.core.exceptions import ValidationError
from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods

from calls.dialling.rules import why_not_now
from calls.homes import ordering
from calls.homes.board import access_log, board
from calls.homes.services import order_together, ring_residents
from calls.reordering import medicines_on_order, open_orders
from pharmacy.admin.pages import staff
from pharmacy.models import CareHome, Shop
from pharmacy.models.privacy import Access
from pharmacy.privacy.access import log_accesses
from pharmacy.refills import usual_list
from pharmacy.summaries import PERIODS, summarise

View = Callable[..., HttpResponse]
LOG_ROWS = 50


def home_of(user: Any) -> CareHome | None:
    if not (user.is_active and Shop.load().uses_care_homes):
        return None
    return CareHome.objects.filter(logins__user=user).first()


class LoginForm(AuthenticationForm):
    def confirm_login_allowed(self, user: Any) -> None:
        if home_of(user) is None:
            raise self.get_invalid_login_error()


def for_home(*methods: str) -> Callable[[View], View]:
    """Hands the view the home of whoever is logged in, and shows a refusal on the board."""

    def guard(view: View) -> View:
        @never_cache
        @wraps(view)
        def guarded(request: HttpRequest, **arguments: Any) -> HttpResponse:
            if (home := home_of(request.user)) is None:
                return redirect("home:login")
            try:
                return require_http_methods(list(methods))(view)(request, home, **arguments)
            except ValidationError as refusal:
                messages.error(request, " ".join(refusal.messages))
                return redirect("home:board")

        return guarded

    return guard


@for_home("GET")
def board_page(request: HttpRequest, home: CareHome) -> HttpResponse:
    rows = board(home)
    _log(request, "Board", [row.resident.customer_id for row in rows])
    return _render(request, home, "board", rows=rows, groups=ordering.latest_groups(home))


@for_home("GET")
def resident_page(request: HttpRequest, home: CareHome, pk: int) -> HttpResponse:
    resident = get_object_or_404(home.residents, pk=pk)
    _log(request, "Resident's page", [resident.customer_id])
    return _render(
        request,
        home,
        "resident",
        resident=resident,
        usual=usual_list(resident.customer),
        on_order=medicines_on_order(resident.customer),
        orders=open_orders(resident.customer),
    )


@for_home("GET")
def summary_page(request: HttpRequest, home: CareHome, pk: int, days: int) -> HttpResponse:
    resident = get_object_or_404(home.residents, pk=pk)
    if days not in PERIODS:
        raise Http404
    _log(request, "Supply summary", [resident.customer_id])
    return _render(request, home, "summary", summary=summarise(resident.customer, days=days))


@for_home("POST")
def order_page(request: HttpRequest, home: CareHome) -> HttpResponse:
    """Shows each ticked resident's list, and orders when that page is sent back."""
    residents = ordering.ticked_residents(home, request.POST)
    if "confirmed" not in request.POST:
        form = ordering.order_form(home, residents)
        _log(request, "Order form", ordering.customers_on(form))
        return _render(request, home, "order", **form)
    choices = ordering.choices_in(home, request.POST)
    group = order_together(home=home, choices=choices, by=staff(request))
    _log(request, "Ordered", [each.resident.customer_id for each in choices if each.medicines])
    if group is None:
        messages.success(request, "The pharmacy has been asked to ring about those medicines.")
        return redirect("home:board")
    messages.success(request, "The pharmacy has your order.")
    return redirect("home:group", group.pk)


@for_home("GET")
def group_page(request: HttpRequest, home: CareHome, pk: int) -> HttpResponse:
    group = get_object_or_404(home.group_orders, pk=pk)
    orders = ordering.orders_in(group)
    _log(request, str(group), [order.customer_id for order in orders])
    return _render(request, home, "group", group=group, orders=orders)


@for_home("POST")
def ring(request: HttpRequest, home: CareHome) -> HttpResponse:
    _, plan = ring_residents(home=home, residents=ordering.ticked_residents(home, request.POST))
    _log(request, "Asked for a call", [customer.pk for customer in plan.ring])
    messages.success(request, f"Residents who will be rung: {len(plan.ring)}.")
    for customer, why in plan.skipped:
        messages.warning(request, f"{customer} will not be rung. {why}.")
    if why_not_now(timezone.now(), any_hour=all(each.is_sample for each in plan.ring)):
        messages.warning(request, "The pharmacy is not making calls just now, so these will wait.")
    return redirect("home:board")


@for_home("GET")
def log_page(request: HttpRequest, home: CareHome) -> HttpResponse:
    entries = Paginator(access_log(home), LOG_ROWS).get_page(request.GET.get("p"))
    return _render(request, home, "log", entries=entries)


@for_home("GET", "POST")
def password_page(request: HttpRequest, home: CareHome) -> HttpResponse:
    form = PasswordChangeForm(staff(request), request.POST or None)
    if not form.is_valid():
        return _render(request, home, "password", form=form)
    update_session_auth_hash(request, form.save())
    messages.success(request, "Your password is changed.")
    return redirect("home:board")


def _log(request: HttpRequest, what: str, customer_ids: Iterable[int]) -> None:
    username = request.user.get_username()
    log_accesses(customer_ids=customer_ids, username=username, what=what, via=Access.Via.CARE_HOME)


def _render(request: HttpRequest, home: CareHome, page: str, **context: Any) -> HttpResponse:
    return render(request, f"homes/{page}.html", {"home": home, "shop": Shop.load(), **context})
