"""Fills in the texts of wording.toml."""

import tomllib
from datetime import datetime
from functools import cache
from importlib.resources import files
from typing import Any

from django.utils import timezone

from calls.models import Chase
from pharmacy.models import Alert, Shop

LONGEST_VARIABLE = 30  # operators drop a message with a longer one


@cache
def _texts() -> dict[str, Any]:
    return tomllib.loads((files(__package__) / "wording.toml").read_text("utf-8"))


def details(chase: Chase | None = None) -> dict[str, str]:
    found = {"shop": Shop.load().name or "Pharmacy"}
    if chase:
        alert = chase.alert
        found |= {
            "name": alert.customer.name or "A caller",
            "phone": alert.customer.phone or "number withheld",
            "about": _about(alert),
            "number": str(alert.pk),
            "raised": _time(alert.created_at),
            "deadline": _time(chase.deadline),
        }
    return {key: " ".join(value.split())[:LONGEST_VARIABLE] for key, value in found.items()}


def written(purpose: str, **values: str) -> str:
    return _texts()["written"][purpose].format(**values).strip()


def spoken(*parts: str, **values: str) -> str:
    """One sentence a line."""
    return "\n".join(line.format(**values) for part in parts for line in _texts()["spoken"][part])


def _about(alert: Alert) -> str:
    if alert.category != Alert.Category.SHORTAGE:
        return alert.get_category_display()
    news = " is out"
    return alert.heard[: LONGEST_VARIABLE - len(news)] + news


def _time(moment: datetime) -> str:
    return f"{timezone.localtime(moment):%d %b %H:%M}"
