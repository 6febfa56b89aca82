"""The history of messages, who has agreed to them, and their settings."""

from collections.abc import Iterator
from typing import Any

from django import forms
from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied, ValidationError
from django.db.models import Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.html import format_html

from agent.language.vocabulary import written_in
from calls.messaging.clients import messages_in_use
from calls.messaging.consent import record_message_consent, refusal, save_messaging, stop_messages
from calls.messaging.occasions import REMINDERS, with_order_that_followed
from calls.messaging.starting import LONGEST_CORRECTION, send_correction
from calls.messaging.upkeep import starting_problems
from calls.models import Message, MessageConsent, Messaging
from pharmacy.admin.base import (
    CustomerRowsAdmin,
    RecordPageAdmin,
    SettingsAdmin,
    Tab,
    time_column,
    two_lines,
)
from pharmacy.admin.pages import Button, log_shown, page, render_page, staff
from pharmacy.models import Customer, Order
from pharmacy.templatetags.shop import link, page_url, pill

Purpose, Status = Message.Purpose, Message.Status

TONES = {
    Status.SENT: "good",
    Status.RECORDED: "sim",
    Status.HELD: "warn",
    Status.CANCELLED: "warn",
    Status.FAILED: "bad",
    Status.UNKNOWN: "bad",
}
FAILED = Q(status__in=[Status.FAILED, Status.UNKNOWN])
# Our voice notes only repeat the text above them.
WORTH_SHOWING = ~Q(purpose=Purpose.REPLY, kind=Message.Kind.VOICE) | FAILED
SHOWN_BEFORE = 8


class CorrectionForm(forms.Form):
    text = forms.CharField(
        label="Your message",
        max_length=LONGEST_CORRECTION,
        widget=forms.Textarea({"rows": 4, "class": "pb-input"}),
        help_text="It goes in writing, after the shop's name. Anyone with their phone can read it.",
    )


@admin.register(Message)
class MessageAdmin(CustomerRowsAdmin):
    allows = []
    list_display = ["at", "who", "what", "words", "result", "next_step"]
    list_display_links = None
    list_before_template: Any = "admin/parts/messages_top.html"
    empty_text = "WhatsApp and Telegram chats, and the messages that the shop starts, appear here."
    at = time_column("created_at", "when")

    def tabs(self) -> list[Tab]:
        return [
            Tab("all", "All", WORTH_SHOWING),
            Tab("started", "Started by us", Q(purpose__in=Message.STARTED)),
            Tab("reminders", "Reminders", REMINDERS),
            Tab("failed", "Failed", FAILED),
        ]

    def list_buttons(self, request: HttpRequest) -> Iterator[Button]:
        yield Button("Who has agreed", "how_to_reg", _consents_url())

    def get_queryset(self, request: HttpRequest) -> QuerySet[Message]:
        return with_order_that_followed(super().get_queryset(request).defer("audio", "content"))

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        sent: QuerySet[Any] = with_order_that_followed(Message.objects.filter(REMINDERS))
        figures = {"reminders": sent.count, "ordered": sent.filter(led_to__isnull=False).count}
        response = super().changelist_view(request, figures)
        if listing := getattr(response, "context_data", {}).get("cl"):
            log_shown(request, "Messages", [row.customer_id for row in listing.result_list])
        return response

    def change_view(self, request: HttpRequest, object_id: str, *_: Any, **__: Any) -> Any:
        if not self.has_view_permission(request):
            raise PermissionDenied
        message = self.get_object(request, object_id)
        return redirect(_history_url(message.customer_id) if message else self.url("changelist"))

    def what(self, message: Message) -> str:
        under = " · ".join(filter(None, [message.get_channel_display(), message.author]))
        return two_lines(message.get_purpose_display(), under)

    def words(self, message: Message) -> str:
        kind = "" if message.kind == Message.Kind.TEXT else pill(message.get_kind_display())
        return format_html(
            '<span lang="{}" class="pb-words">{} {}</span>',
            written_in(message.text),
            kind,
            message.text,
        )

    def result(self, message: Any) -> str:
        shown = pill(message.get_status_display(), TONES.get(message.status, ""))
        if message.led_to:
            return two_lines(shown, format_html("Led to {}", link(Order(pk=message.led_to))))
        return two_lines(shown, message.detail)

    @admin.display(description="")
    def next_step(self, message: Message) -> str:
        label = "Answer" if message.purpose == Purpose.INCOMING else "Correct"
        button = '<a class="pb-button small" href="{}">{}</a>'
        return format_html(button, page_url(message, "correct"), label)

    @page("<int:object_id>/correct/", needs="calls.add_message")
    def correct(self, request: HttpRequest, message: Message) -> HttpResponse:
        form = CorrectionForm(request.POST if request.method == "POST" else None)
        if form.is_valid():
            try:
                send_correction(to=message, by=staff(request), **form.cleaned_data)
            except ValidationError as refused:
                form.add_error(None, refused)
            else:
                messages.success(request, "It is on its way. Reload to see how it went.")
                return redirect(_history_url(message.customer_id))
        theirs = message.customer.messages.filter(WORTH_SHOWING, pk__lte=message.pk)
        before = reversed(theirs.order_by("-pk")[:SHOWN_BEFORE])
        title = f"Write to {message.customer} by {message.get_channel_display()}"
        return render_page(request, "correction", title, form=form, before=before, opts=self.opts)


def _history_url(customer_id: int) -> str:
    return f"{reverse('admin:calls_message_changelist')}?customer={customer_id}"


def _consents_url() -> str:
    return reverse("admin:calls_messageconsent_changelist")


class ConsentForm(forms.ModelForm):
    def validate_unique(self) -> None:
        """A customer's new answer replaces their last."""

    def clean_customer(self) -> Any:
        if not (self.cleaned_data["customer"].name and self.cleaned_data["customer"].phone):
            raise ValidationError("Give this customer a name and a phone number first.")
        return self.cleaned_data["customer"]


@admin.register(MessageConsent)
class MessageConsentAdmin(RecordPageAdmin, CustomerRowsAdmin):
    form = ConsentForm
    page_template = "message_consent"
    list_display = ["channel", "who", "standing", "agreed"]
    fields = ["customer", "channel", "source"]
    autocomplete_fields = ["customer"]
    empty_text = "The shop starts messages only with customers whose consent is recorded here."
    agreed = time_column("agreed_at", "agreed")

    def standing(self, consent: MessageConsent) -> str:
        return pill("Stopped", "warn") if consent.stopped_at else pill("Agreed", "good")

    def save_model(self, request: HttpRequest, obj: Any, form: Any, change: bool) -> None:
        obj.pk = record_message_consent(**form.cleaned_data).pk

    def page_context(self, request: HttpRequest, record: MessageConsent) -> dict[str, Any]:
        obstacle = refusal(record.customer)
        return {"consent": record, "standing": self.standing(record), "obstacle": obstacle}

    def page_buttons(self, request: HttpRequest, record: MessageConsent) -> Iterator[Button]:
        url = f"{self.url('add')}?customer={record.customer_id}"
        yield Button("Record a new answer", "edit", url, "calls.add_messageconsent")
        if not record.stopped_at:
            url, needs = page_url(record, "stop"), "calls.change_messageconsent"
            yield Button("Stop messages", "block", url, needs, post=True, style="danger")

    @page("<int:object_id>/stop/", needs="calls.change_messageconsent", post_only=True)
    def stop(self, request: HttpRequest, consent: MessageConsent) -> None:
        stop_messages(phone=consent.phone)
        self.log_change(request, consent, "Stopped.")
        messages.success(request, "No more messages will be started with that number.")


@admin.register(Messaging)
class MessagingAdmin(SettingsAdmin):
    fieldsets = [
        ("Messages that we start", {"fields": ["on", *Message.AUTOMATIC]}),
        ("Limits", {"fields": ["sends_from", "sends_until", "a_day", "a_week"]}),
        ("WhatsApp and Telegram chats", {"fields": ["map_link", "idle_hours"]}),
    ]

    def formfield_for_dbfield(self, db_field: Any, request: Any, **kwargs: Any) -> Any:
        scheme = {"assume_scheme": "https"} if db_field.name == "map_link" else {}
        return super().formfield_for_dbfield(db_field, request, **kwargs, **scheme)

    def save_model(self, request: HttpRequest, obj: Any, form: Any, change: bool) -> None:
        save_messaging(settings=obj)

    def response_change(self, request: HttpRequest, obj: Messaging) -> HttpResponse:
        messages.success(request, f"Messages that we start are {'on' if obj.on else 'off'}.")
        for problem in starting_problems():
            messages.warning(request, problem)
        return redirect(_consents_url() if obj.on else "admin:index")


def customer_buttons(customer: Customer) -> Iterator[Button]:
    if not messages_in_use():
        return
    yield Button("Messages", "chat", _history_url(customer.pk), "calls.view_message")
    consent = MessageConsent.objects.filter(customer=customer).first()
    url = f"{reverse('admin:calls_messageconsent_add')}?customer={customer.pk}"
    needs = "calls.add_messageconsent"
    yield Button("Consent to messages", "how_to_reg", page_url(consent) if consent else url, needs)
