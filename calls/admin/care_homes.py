"""Care homes, their residents and their staff's logins, as the shop sees them."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from django.conf import settings
from django.contrib import admin, messages
from django.contrib.auth.forms import SetPasswordForm, UserCreationForm
from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.db import models
from django.db.models import Count, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.defaultfilters import pluralize
from django.urls import reverse
from unfold.widgets import UnfoldAdminTextInputWidget

from calls.homes import ordering
from calls.homes.board import access_log, board
from calls.homes.services import add_login, order_together, ring_residents
from pharmacy.admin.base import CustomerRowsAdmin, RecordPageAdmin
from pharmacy.admin.pages import Button, log_shown, page, render_page, staff
from pharmacy.models import CareHome, Resident, Shop
from pharmacy.templatetags.shop import page_url

LOGINS = "pharmacy.change_homelogin"
LOG_ROWS = 5


@admin.register(CareHome)
class CareHomeAdmin(RecordPageAdmin):
    page_template = "care_home"
    list_display = ["name", "residents"]
    ordering = ["name"]
    empty_text = "Add a home, then its residents, and a login for each of its staff."

    def get_queryset(self, request: HttpRequest) -> QuerySet[CareHome]:
        return super().get_queryset(request).annotate(people=Count("residents"))

    @admin.display(description="residents")
    def residents(self, home: Any) -> str:
        return f"{home.people} resident{pluralize(home.people)}"

    def page_buttons(self, request: HttpRequest, record: CareHome) -> Iterator[Button]:
        url = f"{reverse('admin:pharmacy_resident_add')}?home={record.pk}"
        yield Button("Add resident", "person_add", url, "pharmacy.add_resident")
        yield Button("Edit", "edit", page_url(record, "edit"), "pharmacy.change_carehome")

    def page_context(self, request: HttpRequest, record: CareHome) -> dict[str, Any]:
        rows, shop, portal = board(record), Shop.load(), reverse("home:board")
        log_shown(request, "Board", [row.resident.customer_id for row in rows])
        sharing = max(Counter(row.resident.customer.phone for row in rows).values(), default=0)
        return {
            "home": record,
            "shop": shop,
            "rows": rows,
            "crowded": sharing > shop.calls_a_number_a_day and sharing,
            "groups": ordering.latest_groups(record),
            "logins": record.logins.select_related("user").order_by("pk"),
            "portal": request.build_absolute_uri(settings.PUBLIC_URL + portal),
            "entries": access_log(record)[:LOG_ROWS],
        }

    def response_change(self, request: HttpRequest, obj: CareHome) -> HttpResponse:
        return redirect(page_url(obj))

    @page("<int:object_id>/edit/", needs="pharmacy.change_carehome")
    def edit(self, request: HttpRequest, home: CareHome) -> HttpResponse:
        return self.changeform_view(request, str(home.pk))

    @page("<int:object_id>/order/", needs="pharmacy.add_grouporder")
    def order(self, request: HttpRequest, home: CareHome) -> HttpResponse:
        if "confirmed" not in request.POST:
            form = ordering.order_form(home, ordering.ticked_residents(home, request.POST))
            log_shown(request, "Order form", ordering.customers_on(form))
            return render_page(request, "home_order", f"Order for {home}", home=home, **form)
        choices = ordering.choices_in(home, request.POST)
        group = order_together(home=home, choices=choices, by=staff(request))
        messages.success(request, f"{group} is placed." if group else "It is under Callbacks.")
        return redirect(page_url(group or home))

    @page("<int:object_id>/ring/", needs="calls.add_campaign", post_only=True)
    def ring(self, request: HttpRequest, home: CareHome) -> HttpResponse:
        ticked = ordering.ticked_residents(home, request.POST)
        campaign, plan = ring_residents(home=home, residents=ticked)
        for customer, why in plan.skipped:
            messages.warning(request, f"{customer} will not be rung. {why}.")
        return redirect(page_url(campaign))

    @page("<int:object_id>/logins/add/", needs=LOGINS)
    def new_login(self, request: HttpRequest, home: CareHome) -> HttpResponse:
        form: UserCreationForm[User] = UserCreationForm(request.POST or None)
        if not form.is_valid():
            return render_page(request, "home_login", f"A login for {home}", home=home, form=form)
        add_login(home=home, user=form.save(commit=False))
        self.log_change(request, home, f"Added the login {form.instance}.")
        return redirect(page_url(home))

    @page("<int:object_id>/logins/password/", needs=LOGINS)
    def login_password(self, request: HttpRequest, home: CareHome) -> HttpResponse:
        """Also switches the login back on."""
        user = _chosen_login(request, home)
        form = SetPasswordForm(user, request.POST or None)
        if not form.is_valid():
            return render_page(request, "home_login", f"Password of {user}", home=home, form=form)
        user.is_active = True
        form.save()
        self.log_change(request, home, f"Set the password of {user}.")
        messages.success(request, f"{user} can log in with the new password.")
        return redirect(page_url(home))

    @page("<int:object_id>/logins/off/", needs=LOGINS, post_only=True)
    def switch_off(self, request: HttpRequest, home: CareHome) -> None:
        user = _chosen_login(request, home)
        user.is_active = False
        user.save(update_fields=["is_active"])
        self.log_change(request, home, f"Switched off {user}.")


def _chosen_login(request: HttpRequest, home: CareHome) -> User:
    login = home.logins.filter(pk__in=ordering.ids_in(request.GET.getlist("login"))).first()
    if login is None:
        raise ValidationError(f"That is not one of the logins of {home}.")
    return login.user


@admin.register(Resident)
class ResidentAdmin(CustomerRowsAdmin):
    allows = ["add", "change", "delete"]
    fields = ["home", "customer", "room", "consent_source"]
    actions = None
    formfield_overrides = {models.TextField: {"widget": UnfoldAdminTextInputWidget}}
    autocomplete_fields = ["customer"]
    list_display = ["home", "who", "room"]
    list_select_related = ["customer", "home"]
    empty_text = "A resident is a customer whom a care home's staff may see and order for."

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        """Their consent was for this home. To move them, delete this and add them to the other."""
        return ["home", "customer"] if obj else []

    def response_add(self, request: HttpRequest, obj: Any, *_: Any, **__: Any) -> HttpResponse:
        return self.response_change(request, obj)

    def response_change(self, request: HttpRequest, obj: Any) -> HttpResponse:
        return redirect(page_url(obj.home))
