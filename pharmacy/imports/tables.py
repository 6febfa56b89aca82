"""Finds the header of a sheet and which column holds what."""

import re
import unicodedata
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice

from django.core.exceptions import ValidationError

from pharmacy.imports.sheets import Sheet, read_sheets
from pharmacy.imports.values import check_letters

HEADER_WITHIN = 40
_DOCTOR = re.compile(r"doctor|prescriber|physician|(?<![a-z])(doc|dr)(?![a-z])|^(doc|dr)(mob|ph)")
_TOTAL = re.compile(
    r"((grand|sub|net|page)[ -]?)?totals?( (items?|qty|quantity|stock|value|amount))?[\W\d]*"
    r"|continued\W*|page (no\W*)?\d+( of \d+)?|\W*end of report\W*|மொத்தம்"
    r"|(printed|generated|exported) (on|at|by|from)\b.*|marg erp\b.*",
    re.IGNORECASE,
)
_WORD = re.compile(r"\b(?!(rs|inr|items?|strips?|packs?)\b)[^\W\d]", re.IGNORECASE)
_RULE = re.compile(r"[-=_*\s]*")
_ESCAPED_FORMULA = re.compile(r"'(?=[=+\-@])")
_EMPTY = frozenset({"-", "--", "n/a", "#n/a", "na", "null", "none", "nan"})
_INVISIBLE = re.compile("[\x00-\x08\x0e-\x1b\x7f\u200b\u200e\u200f\u202a-\u202e\u2060\ufeff]")


@dataclass(frozen=True)
class Column:
    key: str
    label: str
    # Patterns for the header in lower case, without spaces or punctuation; the best first.
    headers: str
    # Several columns may hold it, such as a customer's four phone columns.
    many: bool = False
    # Words in a bracket that make it something else, as in "Stock (value)".
    unless: str = ""


@dataclass(frozen=True, slots=True)
class Row:
    number: int
    cells: list[str]
    table: Table

    def __getitem__(self, key: str) -> str:
        """The first value among the columns that hold `key`, or empty text."""
        for index in self.table.columns.get(key, ()):
            if text := self.cell(index):
                return text
        return ""

    def all(self, key: str) -> list[str]:
        return [text for index in self.table.columns.get(key, ()) if (text := self.cell(index))]

    def under(self, header: str) -> str:
        """The value in a column that is not one of the fields."""
        keys = self.table.keys
        return self.cell(keys.index(header)) if header in keys else ""

    def cell(self, index: int) -> str:
        text = tidy(self.cells[index]) if index < len(self.cells) else ""
        return "" if text.lower() in _EMPTY else text

    def check_width(self) -> None:
        if len(self.cells) > len(self.table.headers) and self.table.is_csv:
            raise ValidationError(
                "It has more cells than the header. Put quotation marks around text with a comma."
            )


@dataclass
class Table:
    above: list[list[str]]  # the rows above the header
    headers: list[str]
    body: list[list[str]]
    columns: dict[str, list[int]]
    is_csv: bool
    remarks: list[str] = field(default_factory=list)

    @cached_property
    def keys(self) -> list[str]:
        return [squeeze(header) for header in self.headers]

    @property
    def titles(self) -> list[str]:
        return [" ".join(filter(None, cells)) for cells in self.above]

    def header(self, key: str) -> str:
        return self.keys[self.columns[key][0]] if key in self.columns else ""

    def has_header(self, pattern: str) -> bool:
        return any(re.fullmatch(pattern, key) for key in self.keys)

    def doctor_columns(self) -> list[int]:
        return [index for index, text in enumerate(self.headers) if _DOCTOR.search(text.lower())]

    def require(self, *keys: str) -> None:
        """Refuses a table that has none of these columns."""
        if not self.columns.keys() & set(keys):
            for header in self.headers:
                check_letters(header, "heading")
            found = ", ".join(f"“{header[:40]}”" for header in self.headers[:30] if header)
            raise ValidationError(
                f"No {' or '.join(keys)} column was found among {found}. "
                "Add a header row, or say which column it is."
            )

    def remap(self, mapping: Mapping[str, str]) -> None:
        """Gives each key a header, a column number, or (with empty text) no column."""
        for key, choice in mapping.items():
            self.columns.pop(key, None)
            if choice:
                index = self._index(choice)
                taken = [other for other, held in self.columns.items() if held == [index]]
                for other in taken:
                    del self.columns[other]
                self.columns[key] = [index]

    def _index(self, choice: str) -> int:
        numbers = [str(index + 1) for index in range(len(self.headers))]
        names = numbers if choice in numbers else self.keys
        if squeeze(choice) not in names:
            raise ValidationError(f"The file has no column “{choice}”.")
        index = names.index(squeeze(choice))
        if index in self.doctor_columns():
            raise ValidationError(f"“{self.headers[index]}” is about the doctor, so is not read.")
        return index

    def rows(self) -> Iterator[Row]:
        """The rows that hold data: no blanks, totals, rules or repeated page headings."""
        titles = set(self.titles)
        for number, cells in enumerate(self.body, len(self.above) + 2):
            filled = [cell for cell in cells if cell]
            line = " ".join(filled)
            if cells == self.headers or line in titles or _RULE.fullmatch(line):
                continue
            row = Row(number, cells, self)
            if not _is_total(row, filled):
                yield row


def is_page_furniture(text: str) -> bool:
    """A total's label, a page number, or a line ruled across the page."""
    return bool(_TOTAL.fullmatch(text) or _RULE.fullmatch(text))


def _is_total(row: Row, filled: list[str]) -> bool:
    if not _TOTAL.fullmatch(filled[0]):
        return False
    # A medicine or person may be called Total, but then something else describes them.
    described = row["code"] or row["phone"] or _WORD.search(" ".join(filled[1:]))
    return row["name"] != filled[0] or not described


def tidy(text: str) -> str:
    if not (text.isascii() and text.isprintable()):
        text = unicodedata.normalize("NFC", _INVISIBLE.sub("", text))
    if _ESCAPED_FORMULA.match(text):
        text = text[1:]
    return " ".join(text.split())


def squeeze(text: str) -> str:
    """Lower case, without spaces or punctuation. Tamil's vowel signs stay."""
    return "".join(c for c in tidy(text).casefold() if unicodedata.category(c)[0] in "LMN")


def open_table(data: bytes, wanted: tuple[Column, ...], mapping: Mapping[str, str]) -> Table:
    """`mapping` overrules the headers, as in `Table.remap`."""
    if unknown := mapping.keys() - {column.key for column in wanted}:
        keys = ", ".join(column.key for column in wanted)
        raise ValidationError(f"There is no field “{min(unknown)}”. The fields are {keys}.")
    found = [(sheet, *_find_header(sheet, wanted, mapping)) for sheet in read_sheets(data)]
    if not found:
        raise ValidationError("The file is empty.")
    sheet, _, start = max(found, key=lambda each: each[1])
    rows = list(sheet.rows())
    if not any(rows):
        raise ValidationError("The file is empty.")
    headers = rows[start]
    columns = _match(headers, wanted)
    table = Table(rows[:start], headers, rows[start + 1 :], columns, is_csv=not sheet.name)
    table.remarks = [
        f"Sheet “{other.name}” was not read. To import it, save it as a file of its own."
        for other, score, _ in found
        if other.name and other is not sheet and score[0]
    ]
    if not columns:
        table.remarks.append(f"Row {start + 1} was read as the header, so it is not imported.")
    table.remap(mapping)
    _remark_on_twins(table, wanted, mapping)
    return table


def _find_header(
    sheet: Sheet, wanted: tuple[Column, ...], mapping: Mapping[str, str]
) -> tuple[tuple[int, int], int]:
    """The score and index of the first row with most known headers; failing that, the widest."""
    named = {squeeze(header) for header in mapping.values() if header and not header.isdecimal()}
    best, start = (0, 0), 0
    # A fault comes up again when the chosen sheet is read; a wrong delimiter's does not matter.
    with suppress(ValidationError):
        for index, cells in enumerate(islice(sheet.rows(), HEADER_WITHIN)):
            known = len(_match(cells, wanted)) + len(named & set(map(squeeze, cells)))
            score = (known, 0 if known else sum(map(bool, cells)))
            if score > best:
                best, start = score, index
    return best, start


def _match(headers: list[str], wanted: tuple[Column, ...]) -> dict[str, list[int]]:
    # "Stock (strips)" and "Consent (Y/N)" are known by the words before the bracket.
    spellings = {
        index: (squeeze(header), squeeze(re.split("[(（]", header)[0]))
        for index, header in enumerate(headers)
        if 0 < len(header) < 100 and not _DOCTOR.search(header.lower())
    }
    columns = {}
    for column in wanted:
        hits = [
            index
            for pattern in column.headers.split()
            for index, forms in spellings.items()
            if any(re.fullmatch(pattern, form) for form in forms)
            and not _is_something_else(headers[index], column)
        ]
        if hits:
            columns[column.key] = list(dict.fromkeys(hits)) if column.many else hits[:1]
            for index in columns[column.key]:
                del spellings[index]
    return columns


def _is_something_else(header: str, column: Column) -> bool:
    return bool(column.unless and re.search(rf"[(（]\s*(in )?({column.unless})", header.lower()))


def _remark_on_twins(table: Table, wanted: tuple[Column, ...], mapping: Mapping[str, str]) -> None:
    for column in wanted:
        header = table.header(column.key)
        if (
            header
            and not column.many
            and column.key not in mapping
            and table.keys.count(header) > 1
        ):
            number = table.columns[column.key][0] + 1
            table.remarks.append(
                f"Several columns are headed “{table.headers[number - 1]}”. "
                f"Only column {number} was read."
            )
