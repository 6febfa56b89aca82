"""Work done before it is needed: the index, fixed phrases, and greetings while phones ring."""

import asyncio
import logging
from collections import defaultdict

from channels.db import database_sync_to_async
from django.utils import timezone

from agent.conversation import Conversation, product_phrases, stock_phrases
from agent.dialogue.turn import Phrase
from agent.scene import Customer
from agent.understanding import understand
from agent.understanding.catalogue import Catalogue
from agent.understanding.meaning import Context
from agent.vendors.meter import charging
from calls.conversations import open_phone_conversation
from calls.models import Call
from calls.polling import Poller
from calls.scenes import current_catalogue, languages_in_use, shop_view
from calls.vendors import call_vendors
from pharmacy.models import Shop

logger = logging.getLogger(__name__)

POLL_SECONDS = 1
REFRESH_SECONDS = 15

Voicing = tuple[int, str, bool]  # call, language, slow


async def keep_warm() -> None:
    """Runs for the life of the web process."""
    greeted: set[int] = set()
    poller = Poller("warming")
    async with asyncio.TaskGroup() as syntheses:
        syntheses.create_task(_keep_stock_phrases())
        while True:
            try:
                phrases, greeted = await poller.run(_for_ringing_calls, greeted)
                for voicing, wanted in phrases.items():
                    syntheses.create_task(_synthesise(wanted, voicing))
            except Exception:
                logger.exception("Greetings could not be prepared")
            await asyncio.sleep(POLL_SECONDS)


async def _keep_stock_phrases() -> None:
    """Also loads each language and rebuilds its index after an edit, so that no call has to."""
    stored: dict[str, tuple[Phrase, ...]] = {}
    while True:
        try:
            for language, wanted in (await _refresh()).items():
                stale = wanted != stored.get(language)
                if stale and not await call_vendors().voice.warm(wanted, language=language):
                    stored[language] = wanted
        except Exception:
            logger.exception("Fixed phrases could not be prepared")
        await asyncio.sleep(REFRESH_SECONDS)


async def _synthesise(phrases: list[Phrase], voicing: Voicing) -> None:
    call_id, language, slow = voicing
    with charging(call_id):
        await call_vendors().voice.warm(phrases, language=language, slow=slow)


@database_sync_to_async
def _refresh() -> dict[str, tuple[Phrase, ...]]:
    """The fixed phrases of each language in use."""
    catalogue, shop, languages = current_catalogue(), shop_view(Shop.load()), languages_in_use()
    for language in languages:
        load_language(language, catalogue)
    return {language: stock_phrases(shop, language) for language in languages}


def load_language(language: str, catalogue: Catalogue) -> None:
    """Its word lists, and the catalogue's index for it."""
    understand("", catalogue, Context(timezone.now(), customer=Customer(language=language)))


def _for_ringing_calls(done: set[int]) -> tuple[defaultdict[Voicing, list[Phrase]], set[int]]:
    ringing = Call.objects.live().filter(connected_at=None, inbound=False)
    ids = set(ringing.values_list("pk", flat=True))
    phrases: defaultdict[Voicing, list[Phrase]] = defaultdict(list)
    if ids <= done:
        return phrases, ids
    for call in Call.objects.filter(pk__in=ids - done).select_related("customer", "dial__campaign"):
        conversation = open_phone_conversation(call)
        customer = conversation.customer
        phrases[call.pk, customer.language, customer.slow_voice] += likely_phrases(conversation)
    return phrases, ids


def likely_phrases(conversation: Conversation) -> list[Phrase]:
    """The greeting, then the names of what they bought last time."""
    customer, catalogue = conversation.customer, conversation.catalogue
    codes = [bought.code for bought in customer.history if bought.in_last_order]
    return [
        *conversation.greeting(),
        *(
            phrase
            for code in codes
            if code in catalogue
            for phrase in product_phrases(catalogue, code, customer.language)
        ),
    ]
