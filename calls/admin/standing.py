"""The switch for refill calls."""

from typing import Any

from django.contrib import admin, messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils import timezone

from calls.dialling.rules import why_not_now
from calls.models import StandingCampaign
from calls.standing import save_standing_campaign
from pharmacy.admin.base import SettingsAdmin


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
