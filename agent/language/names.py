"""Takes apart product names as billing software writes them, and writes them cleanly."""

import re
import tomllib
from dataclasses import dataclass
from enum import Enum, auto
from functools import lru_cache
from importlib.resources import files

from agent.scene import Product

_DATA = tomllib.loads((files("agent.language") / "names.toml").read_text("utf-8"))
MEASURES, NOISE, VARIANTS, OPTIONAL, RELEASE, SALTS = (
    frozenset(_DATA[key].split())
    for key in ("measures", "noise", "variants", "optional", "release", "salts")
)
AILMENTS = {ailment: tuple(stems.split()) for ailment, stems in _DATA["ailments"].items()}
DOSING = frozenset(_DATA["dosing"].split())
SIZES: dict[str, str] = _DATA["sizes"]
FORM_GROUPS = {form: group for group, forms in _DATA["forms"].items() for form in forms}
FORMS = {
    word: form
    for forms in _DATA["forms"].values()
    for form, words in forms.items()
    for word in words.split()
}
_SPELLED = str.maketrans(
    dict(zip("abcdefghijklmnopqrstuvwxyz", _DATA["letter_names"].split(), strict=True))
    | dict(zip("0123456789", _DATA["digit_names"].split(), strict=True))
)
_VOLUMES = frozenset({"g", "gm", "gms", "gram", "grams", "ml", "kg", "ltr", "md", "mdi"})
_TITLES = frozenset(_DATA["titles"].split())
_SHORTEST_BRAND = 3

_TOKEN = re.compile(r"[a-z]+|\d+\.\d+|(?<![a-z])\.\d+|\d+|%|[\u0900-\u0d7f]+")
_PACK = re.compile(
    r"\b(?:\d+\s*[*x]\s*)+(\d+)(?![\d.]|\s*(?:ml|gm?)\b)(?:\s*['`]?s\b|[tc]\b)?"
    r"|\b(\d+)\s*['`’]s\b|\b(\d+)s\b|\b(?:strip|pack|bottle|box) of (\d+)(?![\d.]|\s*(?:ml|gm?)\b)"
    r"|\b(\d+)(?=(?:tab|cap)s?\b)(?<!\d{3})|\((\d+)\s*(?:tab|cap)[a-z]*\)"
)
# "per 5 ml", the "1*" before a volume, and the "E/D" of eye drops.
_CLUTTER = re.compile(r"/\s*\d*\s*ml\b|\b\d+\s*[*x]\s*(?=\d)|\bw/[wv]\b|(?<=\d),(?=\d{3})")
_CALLED = re.compile(rf"\b(?:{'|'.join(_DATA['also_called'])})\b")
_LETTER_FIRST = re.compile(
    r"(?!ps|pn|kn|tw|dw|gw|kw|ts)(?:[b-df-hj-np-rtv-xz][b-df-gjkmnpqstvxz]|[hlmnr][lr])"
)
_MAY_HAVE_PACK = re.compile(r"\d(?:\s*[*x'`’]|s\b|tab|cap)|of \d|\(\d")  # _PACK is slow
_EYE_DROPS = re.compile(r"\be[/.]d\b")
_PRONOUNCEABLE = re.compile(r"[^aeiou]+[aeiouy]+[^aeiou]*|.*[aeiou].*[aeiouy].*|.{4,}|[aeiou]x.")


class Kind(Enum):
    WORD = auto()
    LETTERS = auto()
    NUMBER = auto()
    VOLUME = auto()  # the size of the bottle or tube
    FORM = auto()


@dataclass(frozen=True, slots=True)
class Part:
    kind: Kind
    text: str
    measure: str = ""

    @property
    def value(self) -> float:
        return float(self.text) * (1000 if self.measure == "k" else 1)


@dataclass(frozen=True, slots=True)
class Name:
    head: tuple[str, ...]  # the brand, which is several pieces in "T-Stat"
    parts: tuple[Part, ...]
    pack: int | None

    @property
    def brand(self) -> str:
        return " ".join(self.head)

    @property
    def suffix(self) -> tuple[str, ...]:
        return tuple(p.text for p in self.parts if p.kind in (Kind.WORD, Kind.LETTERS))

    @property
    def strength(self) -> tuple[float, ...]:
        return tuple(part.value for part in self.parts if part.kind is Kind.NUMBER)

    @property
    def form(self) -> str:
        return next((FORMS[p.text] for p in self.parts if p.kind is Kind.FORM), "")


def split_brand(name: str) -> tuple[tuple[str, ...], list[str]]:
    """The pieces of the brand, and the tokens after it."""
    tokens = _TOKEN.findall(name.lower())
    if (
        len(tokens) > 1
        and tokens[0] in _TITLES
        and len(tokens[1]) > _SHORTEST_BRAND
        and tokens[1] not in FORMS
    ):
        tokens = tokens[1:]
    if len(tokens) > 1 and tokens[0] in FORMS and tokens[1].isalpha():
        tokens = [*tokens[1:], tokens[0]]  # "TAB. DOLO 650"
    length = 0
    for count, token in enumerate(tokens):
        strength = tokens[0].isalpha() and token[-1].isdigit()
        if length >= _SHORTEST_BRAND or (count and (token in FORMS or strength)):
            return tuple(tokens[:count]), tokens[count:]
        length += len(token)
    return tuple(tokens), []


@lru_cache(maxsize=4096)
def is_spelled(token: str) -> bool:
    """Whether people say it letter by letter, as they do "GP" and "HCQS"."""
    if not token.isascii() or token in _DATA["pronounced"]:
        return False
    if len(token) < _SHORTEST_BRAND or not any(vowel in token for vowel in "aeiouy"):
        return True
    return token not in VARIANTS and not _PRONOUNCEABLE.fullmatch(token)


def leading_letter(token: str) -> str:
    """The "H" of "Hmet", which is said as a letter because it cannot be said otherwise."""
    return token[0] if _LETTER_FIRST.match(token) else ""


def as_pronounced(token: str) -> str:
    if token in _DATA["pronounced"]:
        return str(_DATA["pronounced"][token])
    spelled = token if is_spelled(token) else leading_letter(token)
    return spelled.translate(_SPELLED) + token[len(spelled) :]


@lru_cache(maxsize=8192)
def parse_name(name: str) -> Name:
    name = _EYE_DROPS.sub("eye drops", name.lower()).replace("knee cap", "kneecap")
    packs = list(filter(_is_pack, _PACK.finditer(name))) if _MAY_HAVE_PACK.search(name) else []
    for found in reversed(packs):
        name = f"{name[: found.start()]} {name[found.end() :]}"
    head, tokens = split_brand(_CLUTTER.sub(lambda found: "" if found[0] == "," else " ", name))
    pack = int(packs[-1][packs[-1].lastindex or 0]) if packs else None
    return Name(head, parse_parts(tokens), pack)


def _is_pack(found: re.Match[str]) -> bool:
    """In "TELMA 40TAB" the number is the strength; in "TELMA 40 15TAB" the last is the pack."""
    before = found.string[: found.start()]
    described = any(t[-1].isdigit() or t in FORMS for t in _TOKEN.findall(before)[1:])
    return bool(before.strip()) and (found[5] is None or described)


@lru_cache(maxsize=8192)
def parse_text(text: str) -> tuple[Part, ...]:
    """The parts of a strength, a form or a list of ingredients."""
    return parse_parts(split_text(text))


def split_text(text: str) -> list[str]:
    return _TOKEN.findall(_CLUTTER.sub(" ", text.lower().replace(",000", "000")))


@lru_cache(maxsize=8192)
def parse_ingredients(generic: str) -> tuple[Part, ...]:
    return parse_text(with_other_names(generic))


def with_other_names(generic: str) -> str:
    return _CALLED.sub(
        lambda found: f"{found[0]} {_DATA['also_called'][found[0]]}", generic.lower()
    )


def parse_parts(tokens: list[str]) -> tuple[Part, ...]:
    parts: list[Part] = []
    solid = any(FORM_GROUPS.get(FORMS.get(token, "")) == "solid" for token in tokens)
    for before, token in zip(["", *tokens], tokens, strict=False):
        if token[-1].isdigit():
            parts.append(Part(Kind.NUMBER, token))
        elif token in MEASURES and before[-1:].isdigit() and _measures(token, before, solid):
            volume = token in _VOLUMES and not solid and (token == "ml" or float(before) > 2)
            parts[-1] = Part(Kind.VOLUME if volume else Kind.NUMBER, before, token)
        elif token in FORMS:
            if all(FORMS.get(part.text) != FORMS[token] for part in parts):
                parts.append(Part(Kind.FORM, token))
        elif token != "%" and (token not in NOISE or len(token) == 1):
            parts.append(Part(Kind.LETTERS if is_spelled(token) else Kind.WORD, token))
    return tuple(parts)


def _measures(token: str, number: str, solid: bool) -> bool:
    """In "Zolfresh 5 MD" and "Gemer 2 G" what follows the number is a suffix."""
    if token in ("md", "l"):
        return not solid and float(number) >= 100
    return token not in ("g", "gm") or not solid or float(number) <= 1.5


def written_name(product: Product) -> str:
    """ "GLYCOMET GP 1 TAB 1*15TAB" is written "Glycomet GP 1"."""
    name = parse_name(product.name)
    written = [_capitalised(piece, product.name) for piece in name.head]
    before = None
    for part in telling_parts(name):
        if part.kind is Kind.FORM:
            written.append(part.text.title() if len(part.text) > 5 else FORMS[part.text].title())
        elif part.kind is not Kind.NUMBER:
            written.append(_capitalised(part.text, product.name))
        elif before and before.kind is Kind.NUMBER and part.measure != "k":
            written[-1] += f"/{_figure(part)}"
        elif before and re.search(rf"\b{before.text}{part.text}\b", product.name.lower()):
            written[-1] += _figure(part)
        else:
            written.append(_figure(part))
        before = part
    return " ".join(written) or product.name


def telling_parts(name: Name) -> list[Part]:
    """What is worth saying after the brand: nobody says "tablet" or the bottle's size."""
    return [
        part
        for part in name.parts
        if part.kind is not Kind.VOLUME
        and not (part.kind is Kind.FORM and FORM_GROUPS[FORMS[part.text]] == "solid")
    ]


def _figure(part: Part) -> str:
    return part.text + {"k": "K", "%": "%", "g": " g", "gm": " g"}.get(part.measure, "")


def _capitalised(token: str, name: str) -> str:
    if is_spelled(token):
        return token.upper()
    as_written = name[name.lower().find(token) :][: len(token)]
    mixed = as_written.lower() == token and not (as_written.isupper() or as_written.islower())
    return as_written if mixed else token.title()
