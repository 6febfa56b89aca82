"""What the dialogue hands back: words to speak, and facts to store before speaking them."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum

from agent.scene import Unit
from agent.understanding.meaning import Awaiting


class Action(StrEnum):
    NONE = "NONE"
    SAVE_ORDER = "SAVE_ORDER"
    SAVE_CALLBACK = "SAVE_CALLBACK"
    NOT_AVAILABLE = "NOT_AVAILABLE"
    END_CALL = "END_CALL"
    NEXT_CUSTOMER = "NEXT_CUSTOMER"
    ESCALATE = "ESCALATE"


class CustomerStatus(StrEnum):
    PENDING = "pending"
    CONTACTED = "contacted"
    ORDER_PLACED = "order_placed"
    CALLBACK_SCHEDULED = "callback_scheduled"
    NOT_INTERESTED = "not_interested"


class Outcome(StrEnum):
    """How the conversation stands; the last turn's is the call's."""

    HUNG_UP = "hung_up"  # nothing is settled yet
    ORDER = "order"
    CALLBACK = "callback"
    NOTHING_NEEDED = "nothing_needed"
    OPT_OUT = "opt_out"
    WRONG_NUMBER = "wrong_number"
    MACHINE = "machine"
    EMERGENCY = "emergency"
    LEFT_TO_STAFF = "left_to_staff"
    TRANSFERRED = "transferred"
    FAILED = "failed"


class Caller(StrEnum):
    """Who is speaking, by their own word."""

    UNKNOWN = "unknown"
    CUSTOMER = "customer"
    PROXY = "proxy"  # answers for the customer
    STRANGER = "stranger"  # on a named customer's phone


@dataclass(frozen=True, slots=True)
class Phrase:
    """The unit of synthesis, caching and playback: a sentence, a medicine's name or an amount."""

    key: str  # its name in the phrasebook
    text: str  # as written in the transcript
    spoken: str  # as given to the voice: numbers and names in words
    personal: bool = False  # about this person, so never cached on disk
    resume_here: bool = True  # False inside an order line, which is resumed from its start


@dataclass(frozen=True, slots=True)
class Line:
    """An order line as staff will see it."""

    heard: str
    code: str | None
    name: str
    strength: str
    quantity: float | None
    unit: Unit | None
    confidence: float
    candidates: tuple[str, ...] = ()
    reason: str = ""  # in English, why staff must look; empty for a sure line
    confirmed: bool = False
    out_of_stock: bool = False


@dataclass(frozen=True, slots=True)
class SaveOrder:
    """The call's one order, whole: a later SaveOrder replaces it."""

    lines: tuple[Line, ...]
    notes: str = ""


class CallbackKind(StrEnum):
    AGENT = "agent"  # the agent rings again at `due_at`
    STAFF = "staff"
    STOCK = "stock"  # falls due when the product is back


@dataclass(frozen=True, slots=True)
class SaveCallback:
    """A later one of the same kind and product replaces it."""

    kind: CallbackKind
    reason: str
    due_at: datetime | None = None
    code: str | None = None


@dataclass(frozen=True, slots=True)
class RaiseAlert:
    category: str  # emergency, side_effect, medical_question or complaint
    heard: str


class Gap(StrEnum):
    """Why a question could not be answered."""

    NO_ANSWER = "no_answer"
    STOCK = "stock"
    PRICE = "price"
    ORDER = "order"


@dataclass(frozen=True, slots=True)
class NoteQuestion:
    """For the list of unanswered questions."""

    words: str
    gap: Gap
    language: str


@dataclass(frozen=True, slots=True)
class OptOut:
    pass


@dataclass(frozen=True, slots=True)
class WrongNumber:
    pass


@dataclass(frozen=True, slots=True)
class SpeakSlower:
    pass


@dataclass(frozen=True, slots=True)
class SpeakLanguage:
    language: str


Fact = (
    SaveOrder
    | SaveCallback
    | RaiseAlert
    | NoteQuestion
    | OptOut
    | WrongNumber
    | SpeakSlower
    | SpeakLanguage
)


@dataclass(frozen=True, slots=True)
class Turn:
    speech: tuple[Phrase, ...]
    awaiting: Awaiting | None  # None once the agent is ending the call
    action: Action = Action.NONE
    facts: tuple[Fact, ...] = ()
    lines: tuple[Line, ...] = ()  # every line so far, so that a crash loses none
    customer_status: CustomerStatus = CustomerStatus.CONTACTED
    outcome: Outcome = Outcome.HUNG_UP
    holding: bool = False  # the customer asked us to wait, so silence is expected
    transfer: bool = False  # put the caller through to the counter once this has played
    proposed: tuple[Line, ...] = ()  # the usual list, while it is only our suggestion
    caller: Caller = Caller.UNKNOWN

    @property
    def text(self) -> str:
        return " ".join(phrase.text for phrase in self.speech)
