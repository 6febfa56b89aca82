from collections.abc import Callable, Iterator
from typing import Any

from django import forms
from django.contrib import admin, messages
from django.contrib.admin.widgets import AutocompleteSelect
from django.core.exceptions import ValidationError
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.defaultfilters import pluralize
from django.utils import timezone
from django.utils.html import format_html

from pharmacy.admin.base import CustomerRowsAdmin, RecordPageAdmin, Tab, time_column
from pharmacy.admin.pages import (
    Button,
    confirm_action,
    download,
    log_shown,
    page,
    refusals_shown,
    render_page,
    staff,
)
from pharmacy.exports import for_excel, query_rows
from pharmacy.models import Medicine, Order, OrderLine, Shop, Unit
from pharmacy.release_checks import CheckedOrder, check_orders, with_wanted_lines
from pharmacy.services.lines import add_line
from pharmacy.services.orders import MOVES, move_order, release_order
from pharmacy.templatetags.shop import page_url, pill, status

Status = Order.Status
MOST_AT_ONCE = 200
MOST_CHECKED = 1000  # in the search for ordinary orders
MOVE_BUTTONS = {
    Status.PICKED: ("Mark picked", "inventory_2", "primary", ""),
    Status.DELIVERED: ("Delivered", "local_shipping", "primary", ""),
    Status.COLLECTED: ("Collected", "storefront", "primary", ""),
    Status.CANCELLED: ("Cancel order", "close", "danger", "Cancel this order for good?"),
}
_UNSURE = Exists(OrderLine.objects.filter(order=OuterRef("pk"), state=OrderLine.State.REVIEW))
READY_TO_RELEASE = Q(~_UNSURE, status=Status.REVIEW, in_progress=False)


class NewLineForm(forms.Form):
    medicine = forms.ModelChoiceField(
        Medicine.objects.all(),
        widget=AutocompleteSelect(
            OrderLine._meta.get_field("medicine"),
            admin.site,
        ),
    )
    quantity = forms.FloatField(initial=1, widget=forms.NumberInput({"aria-label": "Quantity"}))
    unit = forms.ChoiceField(choices=Unit.choices, widget=forms.Select({"aria-label": "Unit"}))


def _audit_trail(order: Order) -> list[Any]:
    rows = [order.history.all(), OrderLine.history.filter(order=order)]
    changes = [
        change
        for history in rows
        for change in history.exclude(history_change_reason=None).select_related("history_user")
        if change.history_change_reason
    ]
    return sorted(changes, key=lambda change: change.history_date, reverse=True)


@admin.register(Order)
class OrderAdmin(RecordPageAdmin, CustomerRowsAdmin):
    page_template = "order"
    list_display = ["number", "who", "medicines", "state", "placed"]
    list_filter = ["created_at"]
    search_help_text = "Order number, customer or phone"
    fields = ["customer", "notes"]
    autocomplete_fields = ["customer"]
    empty_text = "Orders from calls wait under “To release” until a pharmacist has seen them."
    actions = [
        "release_many",
        "pick_list",
        "mark_picked",
        "delivery_slips",
        "mark_delivered",
        "mark_collected",
        "billing_export",
    ]
    placed = time_column("created_at", "placed")

    def tabs(self) -> list[Tab]:
        return [
            Tab("review", "To release", Q(status=Status.REVIEW), counted=True),
            Tab("released", "To pick", Q(status=Status.RELEASED), counted=True),
            Tab("picked", "To hand over", Q(status=Status.PICKED), counted=True),
            Tab("done", "Done", Q(status__in=Order.HANDED_OVER)),
            Tab("all", "All"),
        ]

    def list_buttons(self, request: HttpRequest) -> Iterator[Button]:
        tab = self.current_tab(request).slug
        if tab == "review":
            yield Button("Release", "verified", action="release_many", style="primary")
        if tab == "released":
            yield Button("Pick list", "print", action="pick_list", style="primary")
            yield Button("Mark picked", "inventory_2", action="mark_picked")
        if tab == "picked":
            yield Button("Delivery slips", "print", action="delivery_slips", style="primary")
            yield Button("Mark delivered", "local_shipping", action="mark_delivered")
        if tab in ("released", "picked"):
            yield Button("Export for billing", "download", action="billing_export")
        yield from super().list_buttons(request)

    def get_queryset(self, request: HttpRequest) -> QuerySet[Order]:
        return with_wanted_lines(super().get_queryset(request))

    def search_matches(self, term: str) -> Q:
        number = term.removeprefix("#")
        if number.isdecimal() and len(number) < 10:
            by_phone = number == term and len(number) > 3
            return Q(pk=int(number)) | (super().search_matches(term) if by_phone else Q())
        return super().search_matches(term)

    @admin.display(description="order", ordering="pk")
    def number(self, order: Order) -> str:
        return f"#{order.pk}"

    def medicines(self, order: Order) -> str:
        names = [str(line.medicine or f"“{line.heard}”") for line in order.wanted]
        return ", ".join(names[:4]) + (f" and {len(names) - 4} more" if names[4:] else "") or "–"

    @admin.display(description="status")
    def state(self, order: Order) -> str:
        unsure = sum(line.state == OrderLine.State.REVIEW for line in order.wanted)
        if order.in_progress:
            shown = pill("On the call", "busy")
        elif order.status == Status.REVIEW and not order.wanted:
            shown = pill("Empty", "warn")
        elif order.status == Status.REVIEW:
            shown = pill(f"{unsure} to review", "warn") if unsure else pill("To release", "busy")
        else:
            shown = status(order)
        simulated = pill("Simulated", "sim") if order.simulated else ""
        return format_html("<span>{} {}</span>", shown, simulated)

    def page_context(self, request: HttpRequest, record: Order) -> dict[str, Any]:
        editable = record.status == Status.REVIEW and not record.in_progress
        return {
            "order": record,
            "state": self.state(record),
            "checked": check_orders([record])[0],
            "rejected": record.lines.filter(state="rejected").select_related("medicine"),
            "editable": editable and request.user.has_perm("pharmacy.change_orderline"),
            "form": NewLineForm(),
            "audit_trail": _audit_trail(record),
        }

    def page_buttons(self, request: HttpRequest, record: Order) -> Iterator[Button]:
        if record.status not in (Status.REVIEW, Status.CANCELLED):
            label = "Pick list" if record.status == Status.RELEASED else "Delivery slip"
            yield Button(label, "print", page_url(record, "paper"))
        for to in () if record.in_progress else MOVES.get(record.status, ()):
            label, icon, style, confirm = MOVE_BUTTONS[to]
            url, needs = f"{page_url(record, 'move')}?to={to}", "pharmacy.change_order"
            yield Button(label, icon, url, needs, post=True, style=style, confirm=confirm)

    @page("<int:object_id>/release/", needs="pharmacy.release_order", post_only=True)
    def release(self, request: HttpRequest, order: Order) -> HttpResponse:
        release_order(order=order, by=staff(request), seen=request.POST.get("seen", ""))
        ready = Order.objects.filter(READY_TO_RELEASE).order_by("pk")
        following = ready.filter(pk__gt=order.pk).first() or ready.first()
        messages.success(request, f"{order} is released.{' Here is the next.' * bool(following)}")
        return redirect(
            page_url(following) if following else f"{self.url('changelist')}?view=released"
        )

    @page("<int:object_id>/move/", needs="pharmacy.change_order", post_only=True)
    def move(self, request: HttpRequest, order: Order) -> None:
        move_order(order=order, to=request.GET.get("to", ""), by=staff(request))
        messages.success(request, f"{order} is marked {request.GET['to']}.")

    @page("<int:object_id>/add-line/", needs="pharmacy.add_orderline", post_only=True)
    def new_line(self, request: HttpRequest, order: Order) -> None:
        form = NewLineForm(request.POST)
        if not form.is_valid():
            raise ValidationError("Choose a medicine and give its amount.")
        add_line(order=order, by=staff(request), **form.cleaned_data)

    @page("<int:object_id>/print/", needs="pharmacy.view_order")
    def paper(self, request: HttpRequest, order: Order) -> HttpResponse | None:
        sheet = self.pick_list if order.status == Status.RELEASED else self.delivery_slips
        return sheet(request, self.get_queryset(request).filter(pk=order.pk))

    def has_release_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm("pharmacy.release_order")

    @admin.action(description="Release", permissions=["release"])
    def release_many(self, request: HttpRequest, orders: QuerySet[Order]) -> HttpResponse | None:
        """Only those with nothing to look at, and only as the confirmation page showed them."""
        waiting = orders.filter(status=Status.REVIEW).order_by("pk")
        ordinary, held = _sort_for_release(waiting.filter(READY_TO_RELEASE))
        if "confirmed" not in request.POST:
            return confirm_action(
                request,
                "Release orders",
                template="release",
                ordinary=ordinary,
                held=held,
                others=waiting.count() - len(ordinary) - len(held),
                submit=ordinary and f"Release {len(ordinary)} order{pluralize(len(ordinary))}",
            )
        seen = {each.order: request.POST.get(f"seen_{each.order.pk}") for each in ordinary}
        _each(
            request,
            [order for order in seen if seen[order]],
            lambda order: release_order(order=order, by=staff(request), seen=seen[order] or ""),
            "released",
        )
        return None

    def _move_many(self, request: HttpRequest, orders: QuerySet[Order], to: Status) -> Any:
        sources = [source for source, targets in MOVES.items() if to in targets]
        movable = orders.filter(status__in=sources).order_by("pk")
        if "confirmed" in request.POST:
            shown = filter(str.isdecimal, request.POST.getlist("shown"))
            chosen = list(movable.filter(pk__in=list(shown)))
            _each(request, chosen, lambda o: move_order(order=o, to=to, by=staff(request)), to)
            return None
        shown_orders = list(movable[:MOST_AT_ONCE])
        return confirm_action(
            request,
            f"Mark orders {to}",
            template="move",
            orders=shown_orders,
            source=sources[0],
            submit=shown_orders and f"Mark {to}",
        )

    @admin.action(description="Mark picked", permissions=["change"])
    def mark_picked(self, request: HttpRequest, orders: QuerySet[Order]) -> Any:
        return self._move_many(request, orders, Status.PICKED)

    @admin.action(description="Mark delivered", permissions=["change"])
    def mark_delivered(self, request: HttpRequest, orders: QuerySet[Order]) -> Any:
        return self._move_many(request, orders, Status.DELIVERED)

    @admin.action(description="Mark collected", permissions=["change"])
    def mark_collected(self, request: HttpRequest, orders: QuerySet[Order]) -> Any:
        return self._move_many(request, orders, Status.COLLECTED)

    @admin.action(description="Print pick list", permissions=["view"])
    def pick_list(self, request: HttpRequest, orders: QuerySet[Order]) -> HttpResponse | None:
        return _sheet(request, "pick_list", "Pick list", orders.filter(status=Status.RELEASED))

    @admin.action(description="Print delivery slips", permissions=["view"])
    def delivery_slips(self, request: HttpRequest, orders: QuerySet[Order]) -> HttpResponse | None:
        return _sheet(request, "delivery_slips", "Delivery slips", _past_release(orders))

    @admin.action(description="Export for billing", permissions=["view"])
    def billing_export(self, request: HttpRequest, orders: QuerySet[Order]) -> HttpResponse:
        billed = _past_release(orders).order_by()
        log_shown(request, "Export for billing", billed.values_list("customer", flat=True))
        lines = OrderLine.objects.filter(order__in=billed.values("pk"))
        rows = query_rows(
            lines.exclude(state=OrderLine.State.REJECTED).order_by("order", "pk"),
            "order date=order__created_at customer=order__customer__name "
            "phone=order__customer__phone code=medicine__code name=medicine__name quantity unit "
            "pack=medicine__pack price=medicine__price out_of_stock simulated=order__simulated",
        )
        return download(f"billing-{timezone.localdate()}.csv", for_excel(rows), "text/csv")


def _sort_for_release(ready: QuerySet[Order]) -> tuple[list[CheckedOrder], list[CheckedOrder]]:
    """A page each of ordinary and held orders. Those held must not hide later ordinary ones."""
    ordinary: list[CheckedOrder] = []
    held: list[CheckedOrder] = []
    for start in range(0, MOST_CHECKED, MOST_AT_ONCE):
        checked = check_orders(ready[start : start + MOST_AT_ONCE])
        for each in checked:
            (held if each.obstacle or each.concerns else ordinary).append(each)
        if len(checked) < MOST_AT_ONCE or len(ordinary) >= MOST_AT_ONCE:
            break
    return ordinary[:MOST_AT_ONCE], held[:MOST_AT_ONCE]


def _past_release(orders: QuerySet[Order]) -> QuerySet[Order]:
    return orders.exclude(status__in=[Status.REVIEW, Status.CANCELLED])


def _sheet(
    request: HttpRequest, template: str, title: str, orders: QuerySet[Order]
) -> HttpResponse | None:
    chosen = list(orders.order_by("pk")[: MOST_AT_ONCE + 1])
    if not chosen:
        messages.error(request, "There is nothing to print: an order must be released first.")
    elif len(chosen) > MOST_AT_ONCE:
        messages.error(request, f"Print up to {MOST_AT_ONCE} orders at a time: tick fewer.")
    else:
        log_shown(request, title, [order.customer_id for order in chosen])
        return render_page(request, template, title, orders=chosen, shop=Shop.load())
    return None


def _each(
    request: HttpRequest, orders: list[Order], step: Callable[[Order], None], done: str
) -> None:
    """One order's refusal does not hold up the rest."""
    count = 0
    for order in orders:
        with refusals_shown(request):
            step(order)
            count += 1
    messages.success(request, f"{count} order{pluralize(count)} {done}.")
