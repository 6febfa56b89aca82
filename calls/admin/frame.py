"""What stands around every page: the menu with its counts, and notices."""

from collections.abc import Callable
from typing import Any, NamedTuple

from django.db.models import Q
from django.http import HttpRequest
from django.urls import reverse
from django.utils import timezone

from calls.admin.callbacks import due_for_staff
from calls.admin.review import lines_to_review
from calls.costs.budget import cap_reached
from calls.health import worker_is_alive
from calls.messaging.clients import can_send_messages, messages_in_use
from calls.models import Dial, Dialler, Memory, UnansweredQuestion
from calls.vendors import carrier_is_real
from pharmacy.models import Alert, Callback, Order, Shop

EMERGENCY = Q(category=Alert.Category.EMERGENCY)


class Link(NamedTuple):
    title: str
    icon: str
    url_name: str
    needs: str
    badge: str = ""
    shown: Callable[[], bool] = lambda: True  # false while its feature is not turned on


def _list(title: str, icon: str, model: str, badge: str = "", **more: Any) -> Link:
    return Link(title, icon, f"{model}_changelist", model.replace("_", ".view_"), badge, **more)


MENU = {
    "": [
        Link("Today", "home", "index", "pharmacy.view_order"),
        _list("Review", "hearing", "pharmacy_orderline", "lines"),
        _list("Orders", "receipt_long", "pharmacy_order", "orders"),
        _list("Callbacks", "phone_callback", "pharmacy_callback", "callbacks"),
        _list("Alerts", "emergency", "pharmacy_alert", "alerts"),
    ],
    "Customers": [
        _list("Customers", "group", "pharmacy_customer"),
        Link(
            "Refills",
            "event_repeat",
            "pharmacy_usualmedicine_refills",
            "pharmacy.view_usualmedicine",
        ),
        _list(
            "Care homes",
            "home_health",
            "pharmacy_carehome",
            shown=lambda: Shop.load().uses_care_homes,
        ),
        _list("Memory", "sticky_note_2", "calls_memory", "changes"),
        _list("Questions", "help", "calls_unansweredquestion", "questions"),
        _list("Campaigns", "campaign", "calls_campaign"),
        _list("Call logs", "forum", "calls_call"),
        _list("Messages", "chat", "calls_message", shown=messages_in_use),
        _list("Prescriptions", "prescriptions", "pharmacy_prescription"),
        Link(
            "Talk to the agent", "mic", "calls_typedconversation_changelist", "calls.talk_to_agent"
        ),
    ],
    "Shop": [
        _list("Medicines", "medication", "pharmacy_medicine"),
        Link(
            "Shortages",
            "remove_shopping_cart",
            "pharmacy_medicine_shortage_list",
            "pharmacy.view_order",
        ),
        _list("Answers", "question_answer", "calls_answer"),
        Link("Import", "upload", "import_medicines", "pharmacy.add_medicine"),
        _list("Cost", "currency_rupee", "calls_budget"),
    ],
    "Settings": [
        _list("Shop settings", "storefront", "pharmacy_shop"),
        _list("Alert recipients", "notifications_active", "calls_recipient"),
        _list("Message settings", "sms", "calls_messaging", shown=can_send_messages),
        _list("Staff", "badge", "auth_user"),
        _list("Do-not-call list", "block", "pharmacy_blockednumber"),
        Link(
            "Consent notice", "contract", "pharmacy_access_consent_notice", "pharmacy.view_customer"
        ),
        _list("Access log", "visibility", "pharmacy_access"),
        _list("API tokens", "key", "calls_apitoken"),
        Link("Failed tasks", "build", "django_q_failure_changelist", "django_q.view_failure"),
    ],
}


def list_url(model: str) -> str:
    return reverse(f"admin:{model}_changelist")


def waiting_work(request: HttpRequest) -> dict[str, int]:
    """Counted once a request, for the menu and the first page."""
    if "waiting_work" not in vars(request):
        vars(request)["waiting_work"] = {
            "alerts": Alert.objects.filter(status=Alert.Status.OPEN).count(),
            "changes": Memory.objects.filter(kind=Memory.Kind.CHANGE).count(),
            "questions": UnansweredQuestion.objects.filter(status="open").count(),
            "lines": lines_to_review().count(),
            "orders": Order.objects.filter(status=Order.Status.REVIEW).count(),
            "callbacks": Callback.objects.filter(due_for_staff()).count(),
        }
    return vars(request)["waiting_work"]


def sidebar(request: HttpRequest) -> list[dict[str, Any]]:
    urls = {link: reverse(f"admin:{link.url_name}") for links in MENU.values() for link in links}
    under = [url for url in urls.values() if request.path.startswith(url)]
    here = max(under, key=len, default="")
    if here == reverse("admin:index") != request.path:
        here = reverse("admin:import_medicines") if "/import/" in request.path else ""

    def item(link: Link) -> dict[str, Any]:
        return {
            "title": link.title,
            "icon": link.icon,
            "link": urls[link],
            "active": urls[link] == here,
            "badge": link.badge and waiting_work(request)[link.badge],
            "badge_variant": "danger" if link.badge == "alerts" else "primary",
        }

    return [
        {
            "title": title,
            "collapsible": title == "Settings",
            "items": [
                item(link) for link in links if request.user.has_perm(link.needs) and link.shown()
            ],
        }
        for title, links in MENU.items()
    ]


def notices(request: HttpRequest) -> dict[str, Any]:
    if not request.user.has_perm("calls.view_dialler"):
        return {}
    dialler = Dialler.load()
    emergencies = Alert.objects.filter(EMERGENCY, status=Alert.Status.OPEN)
    return {
        "notices": {
            "simulated": not carrier_is_real(),
            "dialler": dialler,
            "cap_reached": cap_reached(timezone.now()),
            "worker_down": not worker_is_alive(dialler)
            and Dial.objects.due(timezone.now()).exists(),
            "emergency": emergencies.select_related("customer").order_by("pk").first(),
        }
    }
