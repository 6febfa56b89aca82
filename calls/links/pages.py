"""The pages behind a link. Opening one changes nothing, as phones open links to preview them."""

from collections.abc import Callable
from datetime import timedelta
from functools import wraps
from itertools import groupby
from typing import Any

from django.conf import settings
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse, HttpResponseNotAllowed
from django.shortcuts import redirect, render
from django.utils import timezone
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_http_methods

from calls.links.issuing import live_link
from calls.links.talking import hang_up_all, why_not_by_voice
from calls.reordering import ListChangedError, medicines_on_order, offer_for, open_orders, reorder
from pharmacy.models import Alert, Customer, Link, Shop
from pharmacy.models.privacy import Access
from pharmacy.privacy.access import log_access
from pharmacy.refills import usual_list
from pharmacy.summaries import summarise

View = Callable[..., HttpResponse]

SHOWN_DAYS = 90
HEADERS = {
    "Referrer-Policy": "no-referrer",
    "X-Robots-Tag": "noindex, nofollow",
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; form-action 'self'",
}


def behind_link(*methods: str, own: bool = True) -> Callable[[View], View]:
    """Hands the view a live link in place of its token. Unless `own` is off, not a relative's."""

    def guard(view: View) -> View:
        @csrf_exempt  # the address is the secret, and no cookie lends any authority here
        @never_cache
        @require_http_methods(list(methods))
        @wraps(view)
        def guarded(request: HttpRequest, token: str, **arguments: Any) -> HttpResponse:
            link = live_link(token)
            if link is None or (own and link.contact):
                response = render(request, "links/gone.html", status=404)
            else:
                _log_visit(link)
                response = view(request, link, **arguments)
            for name, value in HEADERS.items():
                response[name] = value
            return response

        return guarded

    return guard


def _log_visit(link: Link) -> None:
    log_access(
        customer_id=link.customer_id,
        username=f"Family contact {link.contact_id}" if link.contact else "The customer",
        what=str(link),
        via=Access.Via.LINK,
    )


@behind_link("GET", "HEAD", "POST", own=False)
def link_page(request: HttpRequest, link: Link) -> HttpResponse:
    if request.method == "POST":
        return HttpResponseNotAllowed(["GET"]) if link.contact else _press(request, link)
    if link.contact:
        return _render(request, link, "family", **_family_view(link.customer))
    return _own_page(request, link)


def _press(request: HttpRequest, link: Link) -> HttpResponse:
    hang_up_all(customer=link.customer)
    try:
        seen = request.POST.get("seen", "")
        reorder(customer=link.customer, seen=seen, source="Ordered from their own link.")
    except ListChangedError:
        if offer_for(link.customer).wanted:  # otherwise this was a second press, and all is well
            return _own_page(request, link, problem="changed")
    except ValidationError:
        return _own_page(request, link, problem="on_a_call")
    return redirect(request.path)


def _own_page(request: HttpRequest, link: Link, problem: str = "") -> HttpResponse:
    offer, usual = offer_for(link.customer), usual_list(link.customer)
    notes = {
        each.medicine: note
        for note in ("with_staff", "on_order", "just_supplied")
        for each in getattr(offer, note)
    }
    wanted = {each.medicine for each in offer.wanted}
    return _render(
        request,
        link,
        "own",
        offer=offer,
        usual=usual,
        others=[(each, notes.get(each.medicine)) for each in usual if each.medicine not in wanted],
        problem=problem,
        may_talk=not why_not_by_voice(offer),
        server_hears=bool(settings.RECOGNISERS),
    )


def _family_view(customer: Customer) -> dict[str, Any]:
    medicines = summarise(customer, days=SHOWN_DAYS).medicines
    supplies = [each for medicine in medicines for each in medicine.supplies]
    supplies.sort(key=lambda each: each.day, reverse=True)
    since = timezone.now() - timedelta(SHOWN_DAYS)
    alerts = customer.alerts.filter(category__in=Alert.ABOUT_HEALTH, created_at__gte=since)
    due = [(each.usual, each.regularity) for each in medicines if each.usual]
    return {
        "alerts": alerts.defer("heard").order_by("-pk"),
        "on_order": medicines_on_order(customer),
        "due": sorted(due, key=lambda row: row[0].runs_out or timezone.localdate().max),
        "supplies": [(day, list(rows)) for day, rows in groupby(supplies, lambda each: each.day)],
    }


def _render(request: HttpRequest, link: Link, page: str, **context: Any) -> HttpResponse:
    shared = {
        "link": link,
        "shop": Shop.load(),
        "today": timezone.localdate(),
        "orders": open_orders(link.customer),
    }
    status = 409 if context.get("problem") else 200
    return render(request, f"links/{page}.html", shared | context, status=status)
