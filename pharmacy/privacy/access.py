"""Who opened whose record. It goes by the address, so a new page is logged without being told."""

import re
from collections.abc import Iterable
from datetime import timedelta
from functools import cache

from django.contrib.admin.models import LogEntry
from django.http import HttpRequest, HttpResponse
from django.urls import ResolverMatch
from django.utils import timezone
from django.utils.deprecation import MiddlewareMixin

from pharmacy.models import BlockedNumber
from pharmacy.models.privacy import Access
from pharmacy.privacy.graph import Model, owner_id, personal_models

ONE_VISIT = timedelta(minutes=5)  # a live transcript is fetched again and again
_API_RECORD = re.compile(r"api/(\w+)s/<int:id>")


def log_access(
    *, what: str, via: Access.Via, customer_id: int | None = None, username: str = ""
) -> None:
    log_accesses(what=what, via=via, customer_ids=[customer_id], username=username)


def log_conversation(*, customer_id: int, via: Access.Via, username: str = "") -> None:
    """Practice too: the agent reads the usual list to whoever plays the customer."""
    log_access(what="Talked to the agent", via=via, customer_id=customer_id, username=username)


def log_accesses(
    *, what: str, via: Access.Via, customer_ids: Iterable[int | None], username: str
) -> None:
    entry = {"username": username, "what": what[:200], "via": via}
    lately = Access.objects.filter(**entry, at__gte=timezone.now() - ONE_VISIT)
    unlogged = set(customer_ids) - set(lately.values_list("customer", flat=True))
    Access.objects.bulk_create(Access(customer_id=pk, **entry) for pk in unlogged)


class AccessLogMiddleware(MiddlewareMixin):
    """If the entry cannot be written, the page is not given."""

    def process_response(self, request: HttpRequest, response: HttpResponse) -> HttpResponse:
        match = request.resolver_match
        if match is None or response.status_code != 200:
            return response
        model, pk = _record_shown(match)
        customer_id = owner_id(model, pk) if model else None
        is_download = "attachment" in response.get("Content-Disposition", "")
        # The API's list, unlike the admin's, gives notes and addresses.
        if customer_id or is_download or match.route == "api/customers":
            log_access(
                customer_id=customer_id,
                username=request.user.get_username(),
                what=request.path,
                via=Access.Via.API if match.route.startswith("api/") else Access.Via.ADMIN,
            )
        return response


def _record_shown(match: ResolverMatch) -> tuple[Model | None, str]:
    if record := _API_RECORD.match(match.route):
        return _by_name().get(record[1]), match.kwargs["id"]
    pk = str(match.kwargs.get("object_id", ""))
    if match.route.startswith("admin/") and pk.isdecimal() and len(pk) < 19:
        return _by_name().get([*match.route.split("/"), ""][2]), pk
    return None, ""


@cache
def _by_name() -> dict[str | None, Model]:
    personal = personal_models()
    proxies = [each for model in personal for each in model.__subclasses__() if each._meta.proxy]
    return {
        model._meta.model_name: model._meta.concrete_model or model
        for model in (*personal, *proxies)
    }


def unname_log_entry(*, instance: LogEntry, **_: object) -> None:
    """Django's own log of changes would keep a customer's name, or a number."""
    model = instance.content_type and instance.content_type.model_class()
    if model and (model is BlockedNumber or model in personal_models()):
        instance.object_repr = f"{model._meta.verbose_name} {instance.object_id}".capitalize()
