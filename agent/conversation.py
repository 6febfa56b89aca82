"""One conversation, on any channel: understands, steps the dialogue, and stores before speaking."""

import asyncio
from collections.abc import Callable, Mapping
from dataclasses import replace
from datetime import datetime

from agent.dialogue import flow, usual_answers
from agent.dialogue.events import Event, Heard, NotStored, Pressed, Signal
from agent.dialogue.listening import in_danger
from agent.dialogue.speech import Speaker, product_phrases, stock_phrases
from agent.dialogue.state import Question, Scene, State
from agent.dialogue.turn import Phrase, SpeakLanguage, SpeakSlower, Turn
from agent.enquiries import picking, reading
from agent.enquiries.offers import as_answer_to_offer
from agent.ledger import Ledger, TurnPlayed, TurnTaken
from agent.scene import Customer, Shop, ShopAnswer
from agent.understanding.catalogue import Catalogue
from agent.understanding.meaning import Awaiting, Cue, Meaning
from agent.understanding.usual import as_answer_to_usual, stance_of
from agent.vendors.interfaces import Model

__all__ = ["Conversation", "product_phrases", "stock_phrases"]

STORE_DEADLINE_S = 4.0


class Conversation:
    """Start with `signal(Signal.OPEN)`, and report each turn's playback with `played`."""

    def __init__(
        self,
        *,
        shop: Shop,
        customer: Customer,
        catalogue: Catalogue,
        ledger: Ledger,
        model: Model | None = None,
        clock: Callable[[], datetime],
        inbound: bool = False,
        can_transfer: bool = False,
        keypad: bool = False,
        in_chat: bool = False,
        state: State | None = None,
    ) -> None:
        self.state = state or State()
        self._opening = Scene(
            shop, customer, catalogue, clock(), inbound, can_transfer, keypad, in_chat
        )
        self.catalogue = catalogue
        self._ledger = ledger
        self._model = model
        self._clock = clock
        self._speech: dict[int, tuple[Phrase, ...]] = {}  # of turns not yet reported as played
        self._with_model: Heard | None = None  # the rules' reading, while the model is asked
        self._last_read: tuple[str, Meaning] | None = None  # a turn is read ahead, then heard

    @property
    def awaiting(self) -> Awaiting | None:
        return flow.awaiting(self.state)

    @property
    def identified(self) -> bool:
        return self.state.identified

    @property
    def ended(self) -> bool:
        return self.state.question is None

    @property
    def turn_number(self) -> int:
        """Of the latest turn; the greeting is 0."""
        return self.state.turn_number

    @property
    def customer(self) -> Customer:
        customer = self._opening.customer
        if self.state.language:
            customer = replace(customer, language=self.state.language)
        return replace(customer, slow_voice=True) if self.state.slow else customer

    def greeting(self) -> tuple[Phrase, ...]:
        opened = flow.step(State(), Signal.OPEN, self._scene())
        assert opened is not None
        return opened[1].speech

    def acknowledgement(self) -> Phrase:
        return Speaker(self.customer.language)("one_moment")

    def read(self, text: str) -> Meaning:
        """By rules alone, changing nothing."""
        if self._last_read is None or self._last_read[0] != text:
            self._last_read = text, self._by_rules(text)
        return self._last_read[1]

    def _by_rules(self, text: str) -> Meaning:
        context = flow.context(self.state, self._scene())
        meaning = reading.read(text, self.catalogue, context, self._answers)
        if self.state.question is Question.OFFER:
            return as_answer_to_offer(text, meaning, context)
        if usual_answers.is_open(self.state) and not meaning.enquiries:
            return as_answer_to_usual(text, meaning, self.catalogue, context)
        return meaning

    def needs_model(self, meaning: Meaning) -> bool:
        """Danger never waits for the model, and a caller's name is never sent to it."""
        may_pick = self._answers and any(map(picking.is_open, meaning.enquiries))
        settled = (
            (meaning.accounted_for and not may_pick)
            or in_danger(meaning)
            or Cue.TOO_LONG in meaning.cues
        )
        settled = settled or bool(meaning.language)
        private = self.state.question is Question.NAME
        return self._model is not None and not (settled or private or self.ended)

    def preview(self, text: str) -> Turn | None:
        """The turn that `hear` would give, changing nothing; None when the model must be asked,
        or when it would be in another language than the voice is set to.
        """
        meaning = self.read(text)
        if self.needs_model(meaning) or meaning.language:
            return None
        stepped = flow.step(self.state, self._heard(text, meaning), self._scene())
        return stepped[1] if stepped else None

    async def hear(self, text: str) -> Turn:
        """After the end, only danger, "never call again" and a chat's questions get an answer."""
        heard = self._heard(text, self.read(text))
        self._with_model = None
        if self._model and self.needs_model(heard.meaning):
            self._with_model = heard
            context = flow.context(self.state, self._scene())
            meaning = await picking.consult(
                text,
                self.catalogue,
                context,
                rules=heard.meaning,
                answers=self._answers,
                model=self._model,
            )
            if self._with_model is not heard and not in_danger(meaning):
                return self._nothing_to_say()  # the call moved on meanwhile
            self._with_model = None
            heard = replace(heard, meaning=meaning, by_model=meaning != heard.meaning)
        return await self._take(heard, text) or self._nothing_to_say()

    async def signal(self, signal: Signal) -> Turn | None:
        if self._with_model and signal in (Signal.HUNG_UP, Signal.FAILURE, Signal.TIME_UP):
            # The model's answer will come too late, and the words must not be lost.
            heard, self._with_model = self._with_model, None
            await self._take(replace(heard, by_model=True), heard.text)
        return await self._take(signal, "")

    async def press(self, digit: str) -> Turn | None:
        return await self._take(Pressed(digit), f"[{digit}]")

    def played(
        self, turn_number: int, *, phrases: int, timings_ms: Mapping[str, float] | None = None
    ) -> None:
        """Only a read-back that played to its last phrase can be confirmed."""
        self.state = flow.played(self.state, turn_number, phrases)
        speech = self._speech.pop(turn_number, None)
        if speech is not None:
            words = " ".join(phrase.text for phrase in speech[:phrases])
            cut = phrases < len(speech)
            self._ledger.write(TurnPlayed(turn_number, words, cut, timings_ms or {}))

    def _heard(self, text: str, meaning: Meaning) -> Heard:
        if not usual_answers.is_open(self.state):
            return Heard(text, meaning)
        return Heard(text, meaning, stance=stance_of(text, meaning, self.customer.language))

    @property
    def _answers(self) -> tuple[ShopAnswer, ...]:
        return self._opening.shop.answers_in(self.customer.language)

    def _scene(self) -> Scene:
        return replace(self._opening, now=self._clock())

    def _nothing_to_say(self) -> Turn:
        return Turn((), self.awaiting, outcome=self.state.outcome)

    async def _take(
        self, event: Event, heard: str, repeats: TurnTaken | None = None
    ) -> Turn | None:
        stepped = flow.step(self.state, event, self._scene())
        if stepped is None:
            return None
        self.state, turn = stepped
        self._with_model = self._last_read = None
        self._speech[self.turn_number] = turn.speech
        by_model = isinstance(event, Heard) and event.by_model
        entry = TurnTaken(self.turn_number, heard, turn, by_model, repeats)
        writing = self._ledger.write(entry)
        claims = any(not isinstance(fact, SpeakSlower | SpeakLanguage) for fact in turn.facts)
        if not claims or isinstance(event, NotStored):
            return turn
        try:
            # Shielded: a write that is late, or whose caller is cancelled, must still land.
            stored = await asyncio.wait_for(asyncio.shield(writing), STORE_DEADLINE_S)
        except TimeoutError:
            stored = False
        return turn if stored else await self._take(NotStored(turn), heard, entry)
