"""The immutable views of the shop, catalogue and customer that a conversation is given."""

from collections import Counter, defaultdict
from datetime import timedelta
from functools import lru_cache
from threading import Lock
from typing import Any

from django.db.models import Count, Max, QuerySet
from django.utils import timezone

from agent import scene
from agent.enquiries.keywords import split_keywords
from agent.language import DEFAULT_LANGUAGE
from agent.understanding.catalogue import Catalogue
from calls.memory.brief import brief_from, standing_memories, usual_view
from calls.models import Answer, Messaging
from pharmacy.history import purchases, recent_orders, recent_sales_by_medicine
from pharmacy.models import Alias, Customer, Medicine, Shop
from pharmacy.phones import as_dialled
from pharmacy.substances import strictest_schedule

_building = Lock()


def answer_view(answer: Answer) -> scene.ShopAnswer:
    return scene.ShopAnswer(
        id=answer.pk,
        language=answer.language,
        title=str(answer),
        text=answer.text,
        topic=None if answer.topic == Answer.Topic.OTHER else scene.Topic(answer.topic),
        keywords=split_keywords(answer.keywords),
        from_settings=answer.from_settings,
    )


def answers_view(*, samples: bool) -> tuple[scene.ShopAnswer, ...]:
    """The demo's answers are true of no real shop, so only its own customers get them."""
    rows = Answer.objects.filter(active=True).order_by("pk")
    return tuple(map(answer_view, rows if samples else rows.filter(is_sample=False)))


def shop_view(shop: Shop, *, samples: bool = False) -> scene.Shop:
    return scene.Shop(
        name=shop.name,
        agent_name=shop.agent_name,
        calls_from=shop.calls_from,
        calls_until=shop.calls_until,
        closed_weekdays=frozenset(shop.closed_weekdays),
        stock_trusted_for=timedelta(hours=shop.stock_trusted_hours),
        price_trusted_for=timedelta(days=shop.price_trusted_days),
        opens_at=shop.opens_at,
        closes_at=shop.closes_at,
        phone=as_dialled(shop.counter_phone),
        map_link=Messaging.objects.values_list("map_link", flat=True).first() or "",
        answers=answers_view(samples=samples),
    )


def customer_view(customer: Customer, *, mode: str = "") -> scene.Customer:
    bought = purchases(customer)
    times = Counter(code for _, code in {(each.day, each.code) for each in bought})
    history: dict[str, scene.Purchase] = {}
    for day, code, quantity, unit in bought:
        last = day == bought[0].day
        history.setdefault(
            code, scene.Purchase(code, quantity, scene.Unit(unit), times[code], in_last_order=last)
        )
    memories = standing_memories(customer, bought)
    return scene.Customer(
        name=customer.name,
        language=customer.language,
        mode=scene.Mode(mode or customer.mode),
        history=tuple(history.values()),
        list_pause_ms=customer.list_pause_ms,
        slow_voice=customer.slow_voice,
        usual=usual_view(customer, memories),
        brief=brief_from(memories),
        orders=tuple(
            scene.PastOrder(scene.OrderStatus(status), at) for status, at in recent_orders(customer)
        ),
    )


def current_catalogue() -> Catalogue:
    """The index, rebuilt only after an edit, or daily for the sales ranking."""
    edits = [
        tuple(model.objects.aggregate(Max("changed_at"), Count("pk")).values())
        for model in (Medicine, Alias)
    ]
    with _building:
        return _catalogue((timezone.localdate(), *edits))


def languages_in_use() -> list[str]:
    """The default, for callers who are not on file, and every customer's."""
    return sorted(
        {DEFAULT_LANGUAGE, *Customer.objects.values_list("language", flat=True).distinct()}
    )


@lru_cache(maxsize=1)
def _catalogue(_version: object) -> Catalogue:
    aliases = defaultdict(list)
    for medicine_id, spelling in Alias.objects.values_list("medicine_id", "spelling"):
        aliases[medicine_id].append(spelling)
    sales = recent_sales_by_medicine()
    offered = Medicine.objects.filter(active=True).order_by("pk")
    rows: QuerySet[Any] = offered.annotate(pieces=Medicine.PIECES_IN_STOCK)
    described = ("id", "code", "name", "generic", "strength", "form", "pack")
    fields = (*described, "schedule", "psychotropic", "pieces", "counted_at", "price", "priced_at")
    return Catalogue(
        scene.Product(
            row.code,
            row.name,
            row.generic,
            row.strength,
            row.form,
            row.pack,
            schedule=strictest_schedule(row),
            aliases=tuple(aliases.get(row.id, ())),
            sales=sales[row.id],
            pieces_in_stock=row.pieces,
            counted_at=row.counted_at,
            price=row.price,
            priced_at=row.priced_at,
        )
        for row in rows.values_list(*fields, named=True).iterator(5000)
    )
