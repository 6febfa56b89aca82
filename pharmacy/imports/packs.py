"""Pack sizes, and stock counted in packs and loose pieces."""

import re
from dataclasses import dataclass

from django.core.exceptions import ValidationError

from pharmacy.imports.plans import DECIMALS, DoubtError
from pharmacy.imports.values import read_count, read_number

_PIECES = r"(?:['’`]?s|tab(?:let)?s?|cap(?:sule)?s?|nos?|pcs?|pieces?)"
_MEASURE = r"(?:ml|l|ltr|g|gms?|kg|mdi?|doses?)"
_IN_NAME = re.compile(
    rf"\s+\(?(?:1 ?[*x×] ?(?P<times>[1-9]\d{{0,3}}) ?{_PIECES}?\.?"
    rf"|(?P<count>[1-9]\d{{0,3}})['’`]?s"
    rf"|1 ?[*x×] ?(?P<measure>[\d.]+ ?{_MEASURE}))\)?$",
    re.IGNORECASE,
)
_COUNTED = re.compile(
    rf"(?:1 ?[*x×] ?)?(\d+) ?(?:{_PIECES}|sachets?)\b.*|1 ?[*x×] ?(\d+)"
    rf"|(?:(?:combi)?pack|strip|box|bottle) of (\d+)(?![\d.]| ?{_MEASURE}\b).*"
)
_SINGLE = re.compile(
    rf"(?:1 ?[*x×] ?)?[\d.]+ ?{_MEASURE}\b"
    r"|\D*(?:1(?:\.0)?\D+)?(?:vial|amp|bottle|tube|pair|sachet|cartridge|jar|container|kit|syringe|pen\b)"
)
_SEVERAL = re.compile(
    rf"[a-z] ?[*x×] ?(?!1\b)\d|\d ?{_PIECES}\b|\bof \d+(?![\d.]| ?(?:{_MEASURE}|mg)\b)"
)
_NUMBER_WORDS = {"one": 1, "two": 2, "three": 3, "four": 4, "five": 5, "six": 6, "ten": 10}
_STOCK = re.compile(
    r"(?P<number>.*?\d) ?(?:(?P<packs>strips?|strp|packs?|bottles?|btl)"
    r"|(?P<pieces>tab(?:let)?s?|cap(?:sule)?s?|pieces?|pcs)|nos)?\.?",
    re.IGNORECASE,
)


def split_name(name: str) -> tuple[str, int | None]:
    """Takes the pack off the end of a name such as "OMEE D CAP 1*20"."""
    found = _IN_NAME.search(name)
    if not found:
        return name, None
    bare = name[: found.start()]
    if found["measure"]:
        return f"{bare} {found['measure']}", 1
    return bare, int(found["times"] or found["count"])


def read_pack(text: str) -> int:
    """Pieces in a pack. A bottle or tube is one piece, whatever it holds."""
    words = text.lower()
    if found := _COUNTED.fullmatch(words):
        words = found[1] or found[2] or found[3]
    elif (number := _containers(words)) and not _SEVERAL.search(words):
        return number
    elif re.search(r"\d", words) and re.search(r"[a-z*×]", words):
        raise DoubtError(f"The pack “{text}” does not say how many pieces are sold together.")
    if not (pack := read_count(words, "pack")):
        raise ValidationError("The pack is 0.")
    return pack


def _containers(words: str) -> int:
    return _NUMBER_WORDS.get(words.split()[0], 1 if _SINGLE.match(words) else 0)


@dataclass(frozen=True)
class Counting:
    """How a file writes quantities."""

    unit: str  # "packs", "pieces", or empty when it does not say
    decimals: str  # "loose", "fraction", or empty likewise
    padded: bool = False  # a spreadsheet has given every number the same decimal places


def split_unit(text: str) -> tuple[str, str]:
    """The number and the unit, if any, of a quantity such as "6:0 STRP"."""
    found = _STOCK.fullmatch(text)
    if not found:
        return text, ""
    return found["number"], "packs" if found["packs"] else "pieces" if found["pieces"] else ""


def read_stock(text: str, pack: int | None, counting: Counting) -> tuple[int, int]:
    """Whole packs and loose pieces."""
    figure, unit = split_unit("0" if text.lower() == "nil" else text)
    if ":" in figure:
        packs, _, loose = figure.partition(":")
        return read_count(packs, "stock"), read_count(loose, "stock")
    number = read_number(figure, "stock")
    if number < 0:
        refusal = DoubtError if counting.decimals == "loose" else ValidationError
        raise refusal(f"The stock {text} is below zero.")
    if (unit or counting.unit) == "pieces":
        return divmod(read_count(figure, "stock"), known_pack(pack))
    if not number % 1:
        return int(number), 0
    if not counting.decimals:
        raise DoubtError(f"The stock {text} may be packs.loose or a fraction of a pack.", DECIMALS)
    if counting.decimals == "fraction":
        return divmod(round(number * known_pack(pack)), known_pack(pack))
    digits = f"{number:f}".partition(".")[2]
    whole = int(number)
    return whole, _loose(whole, digits.rstrip("0") if counting.padded else digits, pack, text)


def known_pack(pack: int | None) -> int:
    if pack is None:
        raise DoubtError("It counts loose pieces, but the medicine's pack size is not known.")
    return pack


def _loose(packs: int, digits: str, pack: int | None, text: str) -> int:
    """Excel drops trailing zeros, so .5 is 5 or 50 unless the pack is too small for 50."""
    written, size = int(digits), known_pack(pack)
    if written >= size:
        raise DoubtError(f"The stock {text} has {written} loose, but a pack holds {size}.")
    if written * 10 < size and not (digits.startswith("0") or digits.endswith("0")):
        raise DoubtError(
            f"The stock {text} may have {written} or {written * 10} loose, since Excel drops "
            f"trailing zeros. Write it as packs:loose, like {packs}:{written}."
        )
    return written
