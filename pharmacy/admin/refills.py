"""Who is running out, and staff's entries on usual lists."""

from datetime import date
from typing import Any

from django import forms
from django.contrib import messages
from django.core.cache import cache
from django.core.exceptions import ValidationError
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils import timezone

from pharmacy.admin.base import CustomerRowsAdmin, Tab
from pharmacy.admin.pages import page, render_page
from pharmacy.history import purchases
from pharmacy.models import Customer, Order, OrderLine, Sale, UsualMedicine
from pharmacy.refills import due_refills
from pharmacy.templatetags.shop import page_url

TABS = (Tab("late", "Late"), Tab("due", "Due soon"))
LARGE_SHOP = 50_000  # purchases on record, beyond which the list is too slow to redo for each page
KEPT_SECONDS = 600


class UsualMedicineForm(forms.ModelForm):
    def clean_supplied_on(self) -> date | None:
        day: date | None = self.cleaned_data["supplied_on"]
        if day and day > timezone.localdate():
            raise ValidationError("That date is still to come.")
        return day

    def clean(self) -> None:
        super().clean()
        data = self.cleaned_data
        customer, medicine = data.get("customer"), data.get("medicine")
        if not (customer and medicine):
            return
        same = UsualMedicine.objects.filter(customer=customer, medicine=medicine)
        if same.exclude(pk=self.instance.pk).exists():
            self.add_error("medicine", "They already have an entry for this medicine.")
        unknown = not (data.get("quantity") or data.get("stopped") or "quantity" in self.errors)
        if unknown and all(each.code != medicine.code for each in purchases(customer)):
            self.add_error("quantity", "They have not bought it before, so give the amount.")


class CustomerNoteAdmin(CustomerRowsAdmin):
    """Rows that staff reach from a customer's page, may delete, and are taken back from."""

    allows = ["add", "change", "delete"]

    def response_add(self, request: HttpRequest, obj: Any, *_: Any, **__: Any) -> HttpResponse:
        return self.response_change(request, obj)

    def response_change(self, request: HttpRequest, obj: Any) -> HttpResponse:
        messages.success(request, "Saved. The next call will go by it.")
        return redirect(page_url(obj.customer))


class UsualMedicineAdmin(CustomerNoteAdmin):
    """Registered by the calls app, which adds the state of refill calls."""

    form = UsualMedicineForm
    fields = ["customer", "medicine", "quantity", "unit", "daily_use", "supplied_on", "stopped"]
    autocomplete_fields = ["customer", "medicine"]
    list_display = ["medicine", "who", "daily_use", "stopped"]
    list_select_related = ["customer", "medicine"]
    empty_text = "Usual lists follow purchases by themselves. Your corrections are listed here."

    @page("refills/", needs="pharmacy.view_usualmedicine")
    def refills(self, request: HttpRequest) -> HttpResponse:
        today = timezone.localdate()
        running_out = _running_out(today)
        ids = {
            "late": [pk for pk, day in reversed(running_out) if day < today],
            "due": [pk for pk, day in running_out if day >= today],
        }
        first = next((tab for tab in TABS if ids[tab.slug]), TABS[0])
        current = next((tab for tab in TABS if tab.slug == request.GET.get("view")), first)
        shown = Paginator(ids[current.slug], self.list_per_page).get_page(request.GET.get("p"))
        people = Customer.objects.filter(pk__in=list(shown))
        customers = people.with_do_not_call().in_bulk()
        dues = {due.customer_id: due for due in due_refills(customers=people)}
        orders = Order.objects.filter(customer__in=people, status__in=Order.OPEN).order_by("pk")
        latest = {order.customer_id: order for order in orders.defer("notes")}
        calling, contact = self.calling(request, list(dues))
        return render_page(
            request,
            "refills",
            "Refills",
            tabs=[(tab, len(ids[tab.slug])) for tab in TABS],
            current_tab=current,
            page=shown,
            rows=[
                (customers[pk], dues[pk], latest.get(pk), contact.get(pk))
                for pk in shown
                if pk in dues
            ],
            anyone_due=bool(running_out),
            **calling,
        )

    def calling(
        self, request: HttpRequest, customer_ids: list[int]
    ) -> tuple[dict[str, Any], dict[int, Any]]:
        """More context for the page, and each customer's waiting or latest call."""
        raise NotImplementedError


def _running_out(today: date) -> list[tuple[int, date]]:
    """Customers' ids, with the day of their first need. A page's own rows are always fresh."""

    def work_out() -> list[tuple[int, date]]:
        return [(due.customer_id, due.runs_out) for due in due_refills(today=today)]

    if not any(model.objects.all()[LARGE_SHOP:].exists() for model in (Sale, OrderLine)):
        return work_out()
    return cache.get_or_set(f"running-out-{today}", work_out, KEPT_SECONDS) or []
