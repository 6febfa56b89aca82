"""Finds the brands, ingredients and aliases that sound like a heard word."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from enum import IntEnum, auto
from functools import lru_cache
from typing import NamedTuple

from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

from agent.language import names
from agent.language.sounds import sounds_of
from agent.scene import Product
from agent.understanding.amounts import read_amount
from agent.understanding.tokeniser import tokenise
from agent.understanding.tokens import Role

_RUNNER_UP_WITHIN = 0.8
_PLAINLY_A_NAME = 0.3
_FURTHEST = 3.0
_SHORTEST_INNER_WORD = 4
_NOT_NAMES = names.NOISE | names.VARIANTS | names.MEASURES | names.SALTS | set(names.FORMS)


class Source(IntEnum):
    BRAND = auto()
    INNER_WORD = auto()  # "Mixtard" in "Human Mixtard"
    INGREDIENT = auto()
    ALIAS = auto()


class Entry(NamedTuple):
    source: Source
    key: str
    suffix: str = ""  # said in one breath with the brand: "பாண்டி" is Pan D


class Match(NamedTuple):
    cost: float
    entry: Entry


class NameIndex:
    def __init__(self, products: Iterable[Product], language: str) -> None:
        self._sounds = sounds_of(language)
        self._language = language
        self._products: dict[Entry, list[Product]] = defaultdict(list)
        self._buckets: dict[str, list[int]] = defaultdict(list)
        spellings = self._gather(products)
        self._entries = list(spellings)
        self._sound = self._sounds.of_latin(list(spellings.values()))
        for number, entry in enumerate(self._entries):
            if not spellings[entry].isascii():
                self._sound[number] = self._sounds.of(spellings[entry])
        self._outline = self._sounds.outline("\n".join(self._sound)).split("\n")
        skeletons = (part.split("\n") for part in self._sounds.skeletons("\n".join(self._sound)))
        for number, keys in enumerate(zip(*skeletons, strict=True) if spellings else ()):
            for key in set(keys):
                self._buckets[key].append(number)
        self.find = lru_cache(maxsize=4096)(self._find)

    def products(self, entry: Entry) -> list[Product]:
        return self._products.get(Entry(entry.source, entry.key), [])

    def written(self, text: str) -> list[Entry]:
        """The names that are spelled just so."""
        return [Entry(source, text) for source in Source if Entry(source, text) in self._products]

    def is_written(self, text: str) -> bool:
        return Entry(Source.BRAND, text) in self._products

    def sounds_like(self, text: str) -> bool:
        nearest = self.find(self._sounds.of(text), False)
        return bool(nearest) and nearest[0].cost <= _PLAINLY_A_NAME

    def alias(self, text: str) -> Entry | None:
        entry = Entry(Source.ALIAS, text)
        return entry if entry in self._products else None

    def among(self, sound: str, brands: Iterable[Entry]) -> list[Match]:
        """A closer look at a few brands, however many consonants differ."""
        outline, matches = self._sounds.outline(sound), []
        for brand in brands:
            own = self._sounds.of(names.as_pronounced(brand.key))
            if Levenshtein.distance(outline, self._sounds.outline(own)) <= len(outline) // 2:
                matches.append(Match(self._sounds.distance(sound, own, _FURTHEST), brand))
        return matches

    def _gather(self, products: Iterable[Product]) -> dict[Entry, str]:
        spellings: dict[Entry, str] = {}
        for product in products:
            for entry, spelling in self._names_of(product):
                spellings[entry] = spelling
                if not entry.suffix:
                    self._products[entry].append(product)
        return spellings

    def _names_of(self, product: Product) -> Iterator[tuple[Entry, str]]:
        head, rest = names.split_brand(product.name)
        brand, spoken = "".join(head), "".join(map(names.as_pronounced, head))
        yield Entry(Source.BRAND, brand), spoken
        if rest and rest[0].isalpha() and rest[0] not in names.FORMS:
            yield Entry(Source.BRAND, brand, rest[0]), spoken + names.as_pronounced(rest[0])
        for word in dict.fromkeys(rest):
            if len(word) >= _SHORTEST_INNER_WORD and word.isalpha() and word not in _NOT_NAMES:
                yield Entry(Source.INNER_WORD, word), word
        for word in ingredient_words(product.generic):
            yield Entry(Source.INGREDIENT, word), word
        for alias in product.aliases:
            if spelling := self.read_alias(alias)[0]:
                yield Entry(Source.ALIAS, spelling), spelling

    def read_alias(self, alias: str) -> tuple[str, bool]:
        """An alias up to its strength or amount, and whether that much names one product.

        "டெல்லுமா நாப்பது" only teaches a spelling of the brand: the speaker may change the strength.
        """
        tokens = tokenise(alias, self._language)
        leading = read_amount(tokens, 0)
        start = leading.end if leading and leading.unit and leading.end < len(tokens) else 0
        end = next(
            (i for i in range(start + 1, len(tokens)) if tokens.role(i) is Role.NUMBER), None
        )
        count = read_amount(tokens, end) if end else None
        key = " ".join(token.word.text for token in tokens[start:end] if token.first)
        return key, count is None or count.unit is not None

    def _find(self, sound: str, widely: bool) -> tuple[Match, ...]:
        """The nearest names, best first. `widely` allows for one wrong consonant."""
        skeleton, outline = self._sounds.skeleton(sound), self._sounds.outline(sound)
        numbers = self._nearest(outline, self._buckets.get(skeleton, []), most=20, slack=2)
        if widely:
            near = [n for key in self._one_edit_from(skeleton) for n in self._buckets.get(key, ())]
            numbers += self._nearest(outline, near, most=8, slack=1)
        limit, matches = _FURTHEST if widely else _RUNNER_UP_WITHIN, []
        for number in dict.fromkeys(numbers):
            cost = self._sounds.distance(sound, self._sound[number], limit)
            if cost <= limit:
                matches.append(Match(cost, self._entries[number]))
                limit = min(limit, cost + _RUNNER_UP_WITHIN)
        return tuple(sorted((m for m in matches if m.cost <= limit), key=lambda m: m.cost))

    def _nearest(self, outline: str, numbers: list[int], most: int, slack: int) -> list[int]:
        """A rough ranking, to choose the few that are worth aligning."""
        found = process.extract(
            outline,
            [self._outline[number] for number in numbers],
            scorer=Levenshtein.distance,
            limit=most,
            score_cutoff=2 + len(outline) // 4,
        )
        return [numbers[place] for _, distance, place in found if distance <= found[0][1] + slack]

    def _one_edit_from(self, skeleton: str) -> list[str]:
        cuts = [(skeleton[:i], skeleton[i:]) for i in range(len(skeleton) + 1)]
        classes = self._sounds.consonant_classes
        edits = [start + end[1:] for start, end in cuts]
        edits += [
            start + new + end[skip:] for start, end in cuts for new in classes for skip in (0, 1)
        ]
        return [edit for edit in dict.fromkeys(edits) if edit != skeleton]


@lru_cache(maxsize=8192)
def ingredient_words(generic: str) -> tuple[str, ...]:
    words = filter(str.isalpha, names.split_text(names.with_other_names(generic)))
    return tuple(dict.fromkeys(w for w in words if len(w) > 2 and w not in _NOT_NAMES))
