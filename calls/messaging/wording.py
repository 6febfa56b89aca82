"""Puts the agent's phrases in writing, and words what chats need besides the dialogue."""

import re
import textwrap
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache
from string import Formatter

from agent.dialogue.speech import PHONE_OR_LINK
from agent.dialogue.turn import Phrase
from agent.language import DEFAULT_LANGUAGE, LANGUAGES
from agent.language.phrasebook import Phrasebook
from agent.language.words import load_data, split_words
from calls.models.messages import Channel
from telephony.messaging import LONGEST_TEXT

PLACES = ("first", "second", "third", "fourth")
NAMES = ("medicine", "their_words")


@cache
def _keywords(kind: str) -> tuple[str, ...]:
    """Every language's, since a STOP must count whichever it is written in."""
    lists = (load_data(language, "messages")["keywords"][kind] for language in LANGUAGES)
    return tuple(_plain(words) for each in lists for words in each)


def say(language: str, key: str, /, **slots: str) -> Phrase:
    phrases = load_data(language, "messages")["phrases"]
    text, spoken = Phrasebook(phrases, {}, {}).word(key, **slots)
    return Phrase(key, text, spoken, personal=bool(slots))


def _plain(text: str) -> str:
    return " ".join(word.text for word in split_words(text))


def is_keyword(text: str, kind: str) -> bool:
    """The whole message, so that "stop the Telma" is not a STOP."""
    return _plain(text) in _keywords(kind)


def mentions(text: str, kind: str) -> bool:
    return any(word.text.startswith(_keywords(kind)) for word in split_words(text))


def place_named(text: str) -> int | None:
    """The index on a list that "2" or its word picks."""
    plain = _plain(text)
    places = (at for at, place in enumerate(PLACES) if plain in _keywords(place))
    return int(plain) - 1 if re.fullmatch(r"[1-9]\d?", plain) else next(places, None)


def in_writing(phrases: Sequence[Phrase]) -> list[str]:
    """A line for each sentence or medicine, in as few messages as will hold them."""
    lines: list[str] = []
    for phrase in (each for each in phrases if each.spoken):
        if lines and not phrase.resume_here:
            lines[-1] += f" {phrase.text}"
        else:
            lines.append(f"• {phrase.text}" if phrase.key in NAMES else phrase.text)
    parts: list[str] = []
    tidy = (line.removesuffix(",") if line[0] == "•" else line for line in lines)
    wrap = textwrap.TextWrapper(LONGEST_TEXT, replace_whitespace=False).wrap
    for line in (piece for whole in tidy for piece in wrap(whole)):
        if parts and len(parts[-1]) + len(line) < LONGEST_TEXT:
            parts[-1] += f"\n{line}"
        else:
            parts.append(line)
    return parts


def numbers_and_links(phrases: Iterable[Phrase]) -> list[str]:
    """What goes in a message of its own: ours, never those in their words that are said back."""
    return [
        line
        for each in phrases
        if each.key not in NAMES
        for line in (PHONE_OR_LINK.findall(each.text) if each.spoken else [each.text])
    ]


def for_the_voice(phrases: Iterable[Phrase]) -> list[Phrase]:
    return [replace(each, spoken=PHONE_OR_LINK.sub(" ", each.spoken)) for each in phrases]


def template_name(purpose: str, language: str) -> str:
    """Its name in WHATSAPP_TEMPLATES and EXOTEL_DLT_TEMPLATES."""
    return purpose if language == DEFAULT_LANGUAGE else f"{purpose}_{language}"


def template(purpose: str, channel: str, language: str) -> str:
    """A message that we start, with its slots unfilled."""
    footer = "how_to_stop_sms" if channel == Channel.SMS else "how_to_stop"
    phrases = load_data(language, "messages")["phrases"]
    return "\n".join(phrases[key]["text"] for key in (purpose, footer))


def slots_of(text: str) -> list[str]:
    """In the order in which a registered template numbers them."""
    return [slot for _, slot, _, _ in Formatter().parse(text) if slot]
