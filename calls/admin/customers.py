"""Customers, with their calls and the ways to ring them."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime
from typing import Any
from urllib.parse import quote

from django import forms
from django.contrib import admin, messages
from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.defaultfilters import pluralize
from django.urls import reverse
from django.utils import timezone

from calls.admin.links import LinkActions, link_buttons
from calls.admin.memory import regular_context
from calls.admin.messages import customer_buttons as message_buttons
from calls.admin.privacy import PrivacyActions
from calls.dialling.campaigns import JUST_SERVED, plan_campaign, start_campaign
from calls.dialling.queue import block_number, lock_queue, queue_call, queue_callback
from calls.dialling.rules import why_not_now
from calls.models import Call, Campaign, Message
from pharmacy.admin import customers as shop
from pharmacy.admin.base import ShopAdmin, time_column
from pharmacy.admin.pages import Button, DateTimeInput, confirm_action, confirmation_data, page
from pharmacy.admin.summaries import SummaryPages
from pharmacy.models import BlockedNumber, Callback, Customer
from pharmacy.models.customers import Mode
from pharmacy.search import phone_matches
from pharmacy.templatetags.shop import page_url, phone


class CampaignForm(forms.Form):
    name = forms.CharField(max_length=100, required=False, help_text="Empty: named by its date.")
    starts_at = forms.DateTimeField(
        label="Start", required=False, widget=DateTimeInput, help_text="Empty: now."
    )
    mode = forms.ChoiceField(
        label="Conversation",
        choices=[("", "As set for each customer"), *Mode.choices],
        required=False,
    )
    attempts = Campaign._meta.get_field("attempts").formfield()
    ring_served = forms.BooleanField(
        label="Also ring those who bought or ordered in the last seven days", required=False
    )

    def clean_starts_at(self) -> datetime | None:
        start = self.cleaned_data["starts_at"]
        if start and start < timezone.now().replace(second=0, microsecond=0):
            raise ValidationError("That time has passed. Leave it empty to start now.")
        return start


@admin.register(Customer)
class CustomerAdmin(shop.CustomerAdmin, PrivacyActions, LinkActions, SummaryPages):
    actions = ["campaign", *shop.CustomerAdmin.actions, "erase_customers"]

    def list_buttons(self, request: HttpRequest) -> Iterator[Button]:
        yield Button("Start campaign", "campaign", action="campaign", style="primary")
        yield from super().list_buttons(request)

    def page_buttons(self, request: HttpRequest, record: Customer) -> Iterator[Button]:
        url = page_url(record, "call_now")
        yield Button("Call now", "call", url, "calls.add_dial", post=True, style="primary")
        yield from super().page_buttons(request, record)
        url = f"{reverse('admin:calls_typedconversation_changelist')}?customer={record.pk}"
        yield Button("Talk as them", "mic", url, "calls.talk_to_agent")
        yield from message_buttons(record)
        yield from link_buttons(record)
        yield Button("For the doctor", "summarize", page_url(record, "supply_summary"))
        if record.phone and not record.do_not_call:
            url = f"{reverse('admin:pharmacy_blockednumber_add')}?phone={quote(record.phone)}"
            yield Button("Do not call", "block", url, "pharmacy.add_blockednumber")
        yield from PrivacyActions.page_buttons(self, request, record)

    def events(self, customer: Customer) -> Iterator[shop.Event]:
        yield from super().events(customer)
        calls = customer.calls.defer("transcript").order_by("-pk")[: shop.TIMELINE_ROWS]
        yield from ((call.started_at, "call", call) for call in calls)
        started = customer.messages.filter(purpose__in=Message.STARTED).order_by("-pk")
        yield from ((each.created_at, "message", each) for each in started[: shop.TIMELINE_ROWS])

    def page_context(self, request: HttpRequest, record: Customer) -> dict[str, Any]:
        next_call = {"next_call": record.dials.waiting().first()}
        return super().page_context(request, record) | next_call | regular_context(record)

    @transaction.atomic
    def join(self, keep: Customer, customers: list[Customer]) -> None:
        lock_queue()
        if Call.objects.filter(customer__in=customers, finalised=False).exists():
            raise ValidationError("One of them is on a call. Merge them when it has ended.")
        super().join(keep, customers)
        # Only one call may wait for a customer, and a promised one comes before a campaign's.
        promised = keep.callbacks.filter(kind=Callback.Kind.AGENT, status=Callback.Status.PENDING)
        if first := promised.order_by("due_at").first():
            queue_callback(callback=first)
            promised.exclude(pk=first.pk).update(kind=Callback.Kind.STAFF)

    @page("<int:object_id>/call/", needs="calls.add_dial", post_only=True)
    def call_now(self, request: HttpRequest, customer: Customer) -> None:
        queue_call(customer=customer)
        messages.success(request, f"{customer} is next to be rung.")
        for cause in why_not_now(timezone.now(), any_hour=customer.is_sample):
            messages.warning(request, cause)

    def has_campaign_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm("calls.add_campaign")

    @admin.action(description="Start campaign", permissions=["campaign"])
    def campaign(self, request: HttpRequest, customers: QuerySet[Customer]) -> HttpResponse:
        form = CampaignForm(confirmation_data(request))
        if form.is_valid():
            choices = dict(form.cleaned_data)
            choices["skip_served"] = not choices.pop("ring_served")
            try:
                campaign, plan = start_campaign(customers=customers, **choices)
            except ValidationError as refusal:
                form.add_error(None, refusal)
            else:
                self.log_addition(request, campaign, "Started.")
                return redirect(page_url(campaign))
        plan = plan_campaign(customers=customers, skip_served=True)
        skipped = defaultdict(list)
        for customer, why in plan.skipped:
            skipped[why].append(customer)
        count = len(plan.ring)
        submit = count and f"Ring {count:,} customer{pluralize(count)}"
        if JUST_SERVED in skipped:
            submit = "Start campaign"  # how many depends on the tick
        else:
            del form.fields["ring_served"]
        return confirm_action(
            request,
            "Start campaign",
            template="start_campaign",
            form=form,
            count=count,
            skipped=[
                (why, len(people), people[: shop.NAMES_SHOWN]) for why, people in skipped.items()
            ],
            delays=why_not_now(timezone.now(), any_hour=all(c.is_sample for c in plan.ring)),
            submit=submit,
        )


@admin.register(BlockedNumber)
class BlockedNumberAdmin(ShopAdmin):
    allows = ["add", "change", "delete"]
    list_display = ["number", "reason", "since"]
    fields = ["phone", "reason"]
    search_fields = ["phone"]
    search_help_text = "Phone"
    ordering = ["-pk"]
    empty_text = "When someone asks not to be called, their number is kept here and never rung."
    since = time_column("created_at", "since")

    def get_search_results(self, request: HttpRequest, queryset: QuerySet[Any], term: str) -> Any:
        return (queryset.filter(phone_matches(term)) if term else queryset), False

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        return ["phone"] if obj else []

    def save_model(self, request: HttpRequest, obj: Any, form: Any, change: bool) -> None:
        lock_queue()  # always the first lock, or a worker could deadlock with this
        super().save_model(request, obj, form, change)
        block_number(phone=obj.phone, reason=obj.reason)

    @admin.display(description="phone", ordering="phone")
    def number(self, row: BlockedNumber) -> str:
        return phone(row.phone)
