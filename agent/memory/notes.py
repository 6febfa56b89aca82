"""Reading a customer's habits from their own words. Every value comes from a closed set."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum

from agent.language.grammar import Tagged, grammar_of
from agent.language.times import read_time
from agent.language.words import load_data, split_words
from agent.scene import INDIA, Customer
from agent.understanding.meaning import Awaiting
from agent.understanding.rules import MOST_CHARACTERS

SLOW = "slow"


class Habit(StrEnum):
    HOUR = "hour"
    ANSWERED_BY = "answered_by"
    ADDRESS = "address"
    PACE = "pace"


@dataclass(frozen=True, slots=True)
class Said:
    """One of the customer's turns."""

    number: int
    text: str
    at: datetime
    awaiting: Awaiting
    rung_back: bool = False  # the agent took it as a time to ring again


@dataclass(frozen=True, slots=True)
class Note:
    habit: Habit
    value: str  # empty when the words show that it no longer holds
    turn: int


def titles(language: str) -> dict[str, list[str]]:
    found: dict[str, list[str]] = load_data(language, "regulars")["memory"]["titles"]
    return found


def title_asked_for(text: str, language: str) -> str:
    """The X of "call me X"."""
    data = load_data(language, "regulars")["memory"]
    words = [word.text for word in split_words(text[:MOST_CHARACTERS])]
    for index in (at for at, word in enumerate(words) if word in data["me"]):
        one, two = "".join(words[index + 1 : index + 2]), "".join(words[index + 1 : index + 3])
        for joined in (one, two):
            if joined.endswith(tuple(data["quoting"])) and (title := _title([joined], language)):
                return title
    return ""


def _title(words: Sequence[str], language: str) -> str:
    """Bare or quoted, and no other ending: a longer word that starts like one is not a title."""
    endings = ("", *load_data(language, "regulars")["memory"]["quoting"])
    known = titles(language).items()
    forms = {stem + end: title for title, stems in known for stem in stems for end in endings}
    return next((forms[word] for word in words if word in forms), "")


def is_about_calls(text: str, language: str) -> bool:
    stems = tuple(load_data(language, "habits")["about_calls"])
    return any(word.text.startswith(stems) for word in split_words(text[:MOST_CHARACTERS]))


def _hour(said: Tagged, turn: Said, _language: str) -> str:
    """ "In an hour" says nothing of which hour suits them."""
    moment = read_time(said, turn.at) if said["PART_OF_DAY"] or said["CLOCK"] else None
    return str(moment.astimezone(INDIA).hour) if moment else ""


def _relative(said: Tagged, _turn: Said, _language: str) -> str:
    kin = said["KIN"] & (said["RELATIVE"] or ~said["ADDRESS"])
    return next((word.text for at, word in enumerate(said.words) if kin & 2 << at), "")


VALUES: dict[Habit, Callable[[Tagged, Said, str], str]] = {
    Habit.HOUR: _hour,
    Habit.ANSWERED_BY: _relative,
    Habit.ADDRESS: lambda said, _, language: _title([word.text for word in said.words], language),
    Habit.PACE: lambda said, *_: SLOW if said["SLOWLY"] or said["TOO_FAST"] else "",
}


def value_in(words: str, habit: Habit, turn: Said, customer: Customer) -> str:
    """What these words of a turn would set the habit to, if they are about it at all."""
    return VALUES[habit](_tagged(words, customer), turn, customer.language)


def by_rules(turns: Sequence[Said], customer: Customer) -> list[Note]:
    """For each habit, the last word on it."""
    notes = (note for turn in turns for note in _in_turn(turn, customer))
    return list({note.habit: note for note in notes}.values())


def _in_turn(turn: Said, customer: Customer) -> Iterator[Note]:
    said, language = _tagged(turn.text, customer), customer.language
    found = {
        Habit.HOUR: _hour(said, turn, language) if turn.rung_back else "",
        Habit.ADDRESS: title_asked_for(turn.text, language),
        Habit.PACE: SLOW if said["SLOWER"] else "",
    }
    yield from (Note(habit, value, turn.number) for habit, value in found.items() if value)
    if turn.awaiting is Awaiting.IDENTITY and (said["RELATIVE"] or said["IT_IS_ME"]):
        relative = _relative(said, turn, language) if said["RELATIVE"] else ""
        yield Note(Habit.ANSWERED_BY, relative, turn.number)


def says_stopped(text: str, customer: Customer) -> bool:
    return bool(_tagged(text, customer)["STOP"])


def _tagged(text: str, customer: Customer) -> Tagged:
    return grammar_of(customer.language).tag(text[:MOST_CHARACTERS], name=customer.name)
