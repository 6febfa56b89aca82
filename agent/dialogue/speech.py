"""Turns names, amounts and times into phrases, cut so that each caches on its own."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import datetime, time
from decimal import Decimal

from agent.dialogue.turn import Phrase
from agent.dialogue.units import unit_noun
from agent.language.latin import readable_in
from agent.language.numbers import say_day, say_half_past, say_number
from agent.language.phrasebook import Wording, phrasebook
from agent.scene import INDIA, Product, Shop, ShopAnswer, Topic, Unit
from agent.understanding.catalogue import Catalogue

PERSONAL = frozenset(
    {"ask_identity", "ask_identity_or_helper", "their_words", "small_talk", "callback_saved"}
)
PHONE_OR_LINK = re.compile(
    r"(?:https?://|www\.)\S*[^\s.,;)]|(?:\+|\b0)\d[\d -]{7,}\d|\d{5}[ -]?\d{5,}"
)
SENTENCE_END = re.compile(r"(?<=\S{4}[.?!।])\s+|\s*\n\s*")  # not after "Rs." or "No."
LONGEST_QUOTE = 80  # characters of the customer's own words that are said back
PERIOD_ENDS = {4: "night", 12: "morning", 16: "afternoon", 19: "evening", 24: "night"}
COMMON_AMOUNTS = {Unit.PACK: (1, 2, 3, 4, 5, 6), Unit.PIECE: (10, 15, 20, 30, 60), Unit.DAY: (30,)}


@dataclass(frozen=True, slots=True)
class Speaker:
    language: str
    in_chat: bool = False

    def __call__(self, key: str, /, **slots: str | Wording) -> Phrase:
        wording = phrasebook(self.language, self.in_chat).word(key, **slots)
        text, spoken = (readable_in(self.language, each) for each in wording)
        return Phrase(key, text, spoken, personal=key in PERSONAL)

    def introduction(self, shop: Shop, *, inbound: bool) -> Phrase:
        key = "introduce_inbound" if inbound else "introduce"
        words = phrasebook(self.language).words
        name, agent = shop.name or words["unnamed_shop"], shop.agent_name or words["unnamed_agent"]
        return self(key, shop=name, agent=agent)

    def medicine(self, catalogue: Catalogue, code: str) -> Phrase:
        name = Wording(catalogue.written_name(code), catalogue.spoken_name(code, self.language))
        return self("medicine", name=name)

    def quote(self, words: str) -> Phrase:
        return self("their_words", words=words[:LONGEST_QUOTE])

    def amount(self, quantity: float, unit: Unit, product: Product | None) -> Phrase:
        book, key = phrasebook(self.language), unit_noun(unit, product)
        noun = book.plurals.get(key, book.words[key]) if quantity > 1 else book.words[key]
        return replace(self("amount", number=self._count(quantity), unit=noun), resume_here=False)

    def callback(self, due: datetime, now: datetime) -> Phrase:
        book = phrasebook(self.language)
        due, now = due.astimezone(INDIA), now.astimezone(INDIA)
        days_ahead = (due.date() - now.date()).days
        day: str | Wording
        if days_ahead <= 1:
            day = book.words["tomorrow" if days_ahead else "today"]
        else:
            day = book.word(
                "on_date",
                month=book.calendar["months"][due.month - 1],
                day=self._day(due),
                weekday=book.calendar["weekdays"][due.weekday()],
            )
        at = due.time()
        hour = book.word("past_the_hour" if at.minute % 30 else "on_the_hour", **self._clock(at))
        return self("callback_saved", day=day, period=self._period(at), time=hour)

    def date(self, day: datetime) -> Wording:
        book = phrasebook(self.language)
        month = book.calendar["months"][day.month - 1]
        return book.word("date", month=month, day=self._day(day))

    def money(self, rupees: Decimal) -> Wording:
        whole, paise = divmod(int(rupees * 100), 100)
        return phrasebook(self.language).word(
            "rupees_and_paise" if paise else "rupees",
            figure=f"{rupees:.2f}" if paise else str(whole),
            rupees=self._count(whole),
            paise=self._count(paise),
        )

    def shop_answer(self, answer: ShopAnswer, shop: Shop) -> tuple[Phrase, ...]:
        """A phrase a sentence, so that each is synthesised in time."""
        sentences = filter(None, SENTENCE_END.split(answer.text.strip()))
        own = [self("shop_answer", words=self._with_numbers(each)) for each in sentences]
        facts = list(self._from_settings(answer.topic, shop)) if answer.from_settings else []
        said = (*own, *facts) if answer.topic is Topic.ADDRESS else (*facts, *own)
        return tuple(each for each in said if self.in_chat or any(map(str.isalnum, each.spoken)))

    def _from_settings(self, topic: Topic | None, shop: Shop) -> Iterator[Phrase]:
        if topic is Topic.HOURS:
            opens, closes = self._time_of_day(shop.opens_at), self._time_of_day(shop.closes_at)
            yield self("opening_hours", opens=opens, closes=closes)
            weekdays = phrasebook(self.language).calendar["weekdays"]
            closed = ", ".join(weekdays[day] for day in sorted(shop.closed_weekdays))
            yield self("closed_on", days=closed) if closed else self("open_every_day")
        elif topic is Topic.PHONE and shop.phone:
            number = self._with_numbers(shop.phone)
            yield self("number_follows") if self.in_chat else self("number_is", number=number)
            if self.in_chat:
                yield Phrase("shop_answer", shop.phone, "")
        elif topic is Topic.ADDRESS and shop.map_link and self.in_chat:
            yield Phrase("shop_answer", shop.map_link, "")

    def _with_numbers(self, text: str) -> Wording:
        """A call gives a phone number digit by digit, and no link. A chat sends both apart."""

        def spelled(found: re.Match[str]) -> str:
            dialled = found[0].replace("+91", "0")  # a landline needs it, and a mobile allows it
            digits = "" if found[0][0].isalpha() else dialled
            return ", ".join(say_number(int(d), self.language) for d in digits if d.isdecimal())

        return Wording(text, text if self.in_chat else PHONE_OR_LINK.sub(spelled, text))

    def _time_of_day(self, at: time) -> Wording:
        book, clock = phrasebook(self.language), self._clock(at)
        key = "time_past_the_hour" if at.minute % 30 else "time_on_the_hour"
        return book.word(key, period=self._period(at), **clock)

    def _period(self, at: time) -> str:
        name = next(name for end, name in PERIOD_ENDS.items() if at.hour < end)
        return phrasebook(self.language).words[name]

    def _clock(self, at: time) -> dict[str, str | Wording]:
        hour = at.hour % 12 or 12
        return {
            "clock": f"{hour}:{at.minute:02}" if at.minute else str(hour),
            "hour": say_half_past(hour, self.language) if at.minute == 30 else self._count(hour),
            "minute": self._count(at.minute),
        }

    def _day(self, day: datetime) -> Wording:
        return Wording(str(day.day), say_day(day.day, self.language))

    def _count(self, value: float) -> Wording:
        return Wording(f"{value:.10g}", say_number(value, self.language, before_noun=True))


def stock_phrases(shop: Shop, language: str) -> tuple[Phrase, ...]:
    """Every sentence that is the same on all of a shop's calls."""
    say = Speaker(language)
    return (
        say.introduction(shop, inbound=False),
        say.introduction(shop, inbound=True),
        *map(say, phrasebook(language).fixed_keys()),
        *(each for answer in shop.answers_in(language) for each in say.shop_answer(answer, shop)),
    )


def product_phrases(catalogue: Catalogue, code: str, language: str) -> tuple[Phrase, ...]:
    """A product's name, then its common amounts, which it shares with others of its form."""
    say = Speaker(language)
    amounts = (
        say.amount(quantity, unit, catalogue[code])
        for unit, quantities in COMMON_AMOUNTS.items()
        for quantity in quantities
    )
    return (say.medicine(catalogue, code), *amounts)
