"""CSV, xlsx and xls files as rows of text, within the size limits."""

import csv
import io
import warnings
import zipfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from typing import Any
from xml.parsers import expat

from django.core.exceptions import ValidationError

MAX_MEGABYTES = 20
MAX_BYTES = MAX_MEGABYTES * 2**20
MAX_UNZIPPED_MEGABYTES = 150
MAX_ROWS = 200_000
MAX_COLUMNS = 256
MAX_CELLS = 6_000_000
_ROW_COST = 4  # in cells, so that endless empty rows reach the limit too


@dataclass(frozen=True)
class Sheet:
    """A worksheet, or one way of splitting a CSV file, which has no name."""

    name: str
    source: Callable[[], Iterable[Iterable[Any]]]

    def rows(self) -> Iterator[list[str]]:
        """Each row without its trailing empty cells."""
        count = number = 0
        try:
            for number, values in enumerate(self.source(), 1):
                cells = [_text(value) for value in values]
                count += len(cells) + _ROW_COST
                while cells and not cells[-1]:
                    cells.pop()
                _check_extent(number if cells else 0, len(cells), count)
                yield cells
        except ValidationError:
            raise
        except csv.Error as error:
            raise ValidationError(
                f"Row {number + 1} is not valid CSV ({error}). Look for a stray quotation mark."
            ) from None
        except Exception as error:
            raise _damaged() from error


def check_size(size: int) -> None:
    if size > MAX_BYTES:
        raise ValidationError(f"The file is over the limit of {MAX_MEGABYTES} MB. Split it.")


def read_sheets(data: bytes) -> list[Sheet]:
    """Goes by content, since billing software gives any file the ending .xls."""
    check_size(len(data))
    if not data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        return _csv_readings(data)
    try:
        return _xlsx_sheets(data) if data.startswith(b"PK") else _xls_sheets(data)
    except ValidationError:
        raise
    except Exception as error:  # the workbook libraries raise every kind for a damaged file
        raise _damaged() from error


def _damaged() -> ValidationError:
    return ValidationError(
        "The file is damaged, has a password or is not an Excel workbook. "
        "Save it again as xlsx or CSV."
    )


def _check_extent(rows: int, columns: int, cells: int) -> None:
    if rows > MAX_ROWS or columns > MAX_COLUMNS or cells > MAX_CELLS:
        raise ValidationError(
            f"The file is over the limit of {MAX_ROWS:,} rows, {MAX_COLUMNS} columns "
            f"or {MAX_CELLS:,} cells. Split it."
        )


def _csv_readings(data: bytes) -> list[Sheet]:
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError:
        text = None
    if text is None or "\0" in text:
        raise ValidationError("The file is not UTF-8 text. Save it as “CSV UTF-8” or as xlsx.")
    if text.lstrip().startswith("<"):
        raise ValidationError("The file is a web page or XML. Open it in Excel and save as xlsx.")

    def split(delimiter: str) -> Iterable[list[str]]:
        lines = io.TextIOWrapper(io.BytesIO(data), "utf-8-sig", newline="")
        return csv.reader(_unpadded(lines), delimiter=delimiter, skipinitialspace=True, strict=True)

    return [Sheet("", partial(split, delimiter)) for delimiter in ",;\t|"]


def _unpadded(lines: Iterable[str]) -> Iterator[str]:
    """A strict reader refuses spaces after a line's closing quotation mark."""
    return (line.rstrip(" \r\n") + "\n" for line in lines)


def _xlsx_sheets(data: bytes) -> list[Sheet]:
    import openpyxl

    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        _check_unpacked_size(archive)
    with warnings.catch_warnings(action="ignore"):  # about styles, which are not read
        book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
    pages = [page for page in book.worksheets if page.sheet_state == "visible"]
    for page in pages:
        page.reset_dimensions()  # some programs state them wrongly, which would drop rows
    return [Sheet(page.title, partial(page.iter_rows, values_only=True)) for page in pages]


def _check_unpacked_size(archive: zipfile.ZipFile) -> None:
    """Entities would swell it further. With defusedxml to refuse them, openpyxl is far slower."""

    def refuse(*_: object) -> None:
        raise _damaged()

    if sum(entry.file_size for entry in archive.infolist()) > MAX_UNZIPPED_MEGABYTES * 2**20:
        raise ValidationError(
            f"Unpacked, the file is over the limit of {MAX_UNZIPPED_MEGABYTES} MB. Split it."
        )
    for entry in archive.infolist():
        parser = expat.ParserCreate()
        parser.EntityDeclHandler = refuse
        with archive.open(entry) as part, suppress(expat.ExpatError):  # pictures are not XML
            parser.ParseFile(part)


def _xls_sheets(data: bytes) -> list[Sheet]:
    import xlrd

    book = xlrd.open_workbook(file_contents=data, logfile=io.StringIO(), ragged_rows=True)

    def value(cell: Any) -> Any:
        if cell.ctype == xlrd.XL_CELL_DATE:
            return xlrd.xldate_as_datetime(cell.value, book.datemode)
        if cell.ctype == xlrd.XL_CELL_ERROR:
            return xlrd.error_text_from_code[cell.value]
        return cell.value

    def rows(page: Any) -> Iterable[Iterable[Any]]:
        return (map(value, row) for row in page.get_rows())

    return [Sheet(page.name, partial(rows, page)) for page in book.sheets() if not page.visibility]


def _text(value: Any) -> str:
    if isinstance(value, str):
        return value.strip()
    if isinstance(value, datetime):
        return value.date().isoformat()
    if isinstance(value, float):
        return f"{value:.15g}"  # all the digits that Excel keeps, and no ".0"
    return "" if value is None else str(value)
