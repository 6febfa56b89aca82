"""What the agent remembers."""

from collections.abc import Iterator
from typing import Any

from django import forms
from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.db.models import Q
from django.http import HttpRequest
from django.utils.html import format_html

from agent.language.vocabulary import written_in
from calls.memory.brief import standing_memories
from calls.memory.keeping import accept_change, allowed_values, forget, keep
from calls.models import Memory
from pharmacy.admin.base import Tab, time_column
from pharmacy.admin.pages import Button, page, staff
from pharmacy.admin.refills import CustomerNoteAdmin
from pharmacy.history import purchases
from pharmacy.models import Customer
from pharmacy.refills import usual_list
from pharmacy.templatetags.shop import link, page_url

Kind = Memory.Kind
ABOUT_A_MEDICINE = (Kind.OWED, Kind.CHANGE)
DECIDE = "pharmacy.release_order"
PROPOSED = Q(kind=Kind.CHANGE)


def regular_context(customer: Customer) -> dict[str, Any]:
    """For the customer's page."""
    return {
        "usual": usual_list(customer),
        "stopped": customer.usual_medicines.filter(stopped=True).select_related("medicine"),
        "memories": standing_memories(customer, purchases(customer)),
    }


def _may_alter(request: HttpRequest, memory: Memory | None) -> bool:
    """A changed medicine holds its orders for review until a pharmacist decides."""
    return not (memory and memory.kind == Kind.CHANGE) or request.user.has_perm(DECIDE)


class MemoryForm(forms.ModelForm):
    class Meta:
        help_texts = {
            "value": "Preferred hour: 10 to 20. Form of address: a title such as அம்மா. Pace: slow.",
            "medicine": "Only for an item owed or a changed medicine.",
            "instead": "Only for a changed medicine. Empty: it was stopped.",
        }

    def clean(self) -> None:
        super().clean()
        data = self.cleaned_data
        kind, value = data.get("kind"), data.get("value", "")
        allowed = allowed_values(kind or "")
        if allowed and value not in allowed:
            self.add_error("value", f"Write one of: {', '.join(allowed)}.")
        elif kind in ABOUT_A_MEDICINE and not data.get("medicine"):
            self.add_error("medicine", "Choose the medicine.")
        elif kind not in ABOUT_A_MEDICINE and not value:
            self.add_error("value", "Write what should be remembered.")


@admin.register(Memory)
class MemoryAdmin(CustomerNoteAdmin):
    form = MemoryForm
    autocomplete_fields = ["customer", "medicine", "instead"]
    list_display = ["kind", "who", "summary", "source", "noted"]
    list_select_related = ["customer", "medicine", "instead"]
    empty_text = "What the agent learns on calls appears here, and on each customer's page."
    noted = time_column("created_at", "noted")

    def tabs(self) -> list[Tab]:
        return [Tab("all", "All"), Tab("changes", "Changed medicines", PROPOSED, counted=True)]

    def list_buttons(self, request: HttpRequest) -> Iterator[Button]:
        yield from ()  # a memory is added from its customer's page

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return _may_alter(request, obj) and super().has_change_permission(request, obj)

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return _may_alter(request, obj) and super().has_delete_permission(request, obj)

    def get_list_display(self, request: HttpRequest) -> list[Any]:
        return [*self.list_display, *["decide"] * request.user.has_perm(DECIDE)]

    @admin.display(description="")
    def decide(self, memory: Memory) -> str:
        if memory.kind != Kind.CHANGE:
            return ""
        url = f"{page_url(memory.customer)}#memory"
        return format_html('<a class="pb-button small" href="{}">Decide</a>', url)

    def get_fields(self, request: HttpRequest, obj: Any = None) -> tuple[str, ...]:
        if obj is None:
            return ("customer", "kind", "value", "medicine", "instead")
        about = {Kind.OWED: ["medicine"], Kind.CHANGE: ["medicine", "instead"]}.get(obj.kind, [])
        return ("customer", "kind", "value", *about, "came_from")

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        """Moved to another customer, it would take the first one's words along."""
        return ["customer", "came_from"] if obj else []

    def formfield_for_choice_field(self, db_field: Any, request: Any, **kwargs: Any) -> Any:
        saved = "object_id" in request.resolver_match.kwargs
        return super().formfield_for_choice_field(db_field, request, disabled=saved, **kwargs)

    def save_model(self, request: HttpRequest, obj: Any, form: Any, change: bool) -> None:
        obj.source = Memory.Source.STAFF
        keep(memory=obj)

    def delete_model(self, request: HttpRequest, obj: Memory) -> None:
        forget(memory=obj)

    @admin.display(description="came from")
    def came_from(self, memory: Memory) -> str:
        if memory.turn is None:
            return "Entered by staff, or its call is no longer kept."
        turn = memory.turn
        words = turn.heard or turn.played
        return format_html(
            '{}, turn {}: <q lang="{}">{}</q>',
            link(turn.call),
            turn.number,
            written_in(turn.heard),
            words,
        )

    @page("<int:object_id>/remove/", needs="calls.delete_memory", post_only=True)
    def remove(self, request: HttpRequest, memory: Memory) -> None:
        if not self.has_delete_permission(request, memory):
            raise PermissionDenied
        forget(memory=memory)
        messages.success(request, "It is forgotten.")

    @page("<int:object_id>/accept/", needs=DECIDE, post_only=True)
    def accept(self, request: HttpRequest, memory: Memory) -> None:
        accept_change(memory=memory, by=staff(request))
        self.log_change(request, memory.customer, "Accepted a changed medicine.")
        messages.success(request, "The usual list is changed.")
