"""The switch for refill calls, and what they have done for those who are due."""

from datetime import timedelta
from typing import Any

from django.contrib import admin, messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils import timezone

from calls.costs.budget import cap_reached
from calls.dialling.rules import why_not_now
from calls.models import Call, Dial, StandingCampaign
from calls.standing import save_standing_campaign
from pharmacy.admin import refills
from pharmacy.admin.base import SettingsAdmin
from pharmacy.admin.pages import Button, permitted
from pharmacy.models import UsualMedicine

CALL_SHOWN_FOR = timedelta(days=45)


@admin.register(UsualMedicine)
class UsualMedicineAdmin(refills.UsualMedicineAdmin):
    def calling(
        self, request: HttpRequest, customer_ids: list[int]
    ) -> tuple[dict[str, Any], dict[int, Any]]:
        now = timezone.now()
        calls = Call.objects.filter(customer__in=customer_ids, started_at__gt=now - CALL_SHOWN_FOR)
        dials = Dial.objects.waiting().filter(customer__in=customer_ids)
        contact: dict[int, Any] = {
            each.customer_id: each for each in calls.defer("transcript").order_by("pk")
        }
        contact |= {each.customer_id: each for each in dials}
        url = reverse("admin:calls_standingcampaign_changelist")
        switch = Button("Refill calls", "settings_phone", url, "calls.change_standingcampaign")
        return {
            "buttons": permitted(request, [switch]),
            "standing": StandingCampaign.load(),
            "cap_reached": cap_reached(now),
        }, contact


@admin.register(StandingCampaign)
class StandingCampaignAdmin(SettingsAdmin):
    fields = ["on", "days_ahead"]

    def save_model(self, request: HttpRequest, obj: Any, form: Any, change: bool) -> None:
        save_standing_campaign(settings=obj)

    def response_change(self, request: HttpRequest, obj: StandingCampaign) -> HttpResponse:
        messages.success(request, f"Refill calls are {'on' if obj.on else 'off'}.")
        for cause in why_not_now(timezone.now()) if obj.on else ():
            messages.warning(request, cause)
        return redirect("admin:pharmacy_usualmedicine_refills")
