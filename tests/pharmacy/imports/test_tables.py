import io
import zipfile
from datetime import date

import openpyxl
import pytest
import xlwt
from django.core.exceptions import ValidationError

from pharmacy.imports import sheets
from pharmacy.models import Customer, Medicine, Sale
from tests.factories import make_customer, make_medicine


def xlsx(*pages):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for rows in pages:
        page = book.create_sheet()
        for row in rows:
            page.append(row)
    book.save(file)
    return file.getvalue()


def xls(rows):
    book, file = xlwt.Workbook(), io.BytesIO()
    page = book.add_sheet("Report")
    for y, row in enumerate(rows):
        for x, value in enumerate(row):
            style = "DD/MM/YY" if isinstance(value, date) else "General"
            page.write(y, x, value, xlwt.easyxf(num_format_str=style))
    book.save(file)
    return file.getvalue()


@pytest.mark.parametrize(
    "text",
    [
        "\ufeffCODE,NAME,STOCK\r\n1,டோலோ,1200\r\n",
        "sep=;\nItem Code;Product Name;Closing Stock\n1;டோலோ;1200,0\n",
        'code\tname\tstock\n1.0\t டோலோ\u200b\t"1,200"\n',
        "Sri Medicals, Madurai\n\n,Qty,Item_Name,SKU\n\n,1200,டோலோ,1\n-----\nGrand Total,1200\n",
        "code,name,stock\n1,டோலோ,1200\nPage 2\ncode,name,stock\nTotal,1 item,1200\n",
        "name,code,stock\nடோலோ,1,1200\nTotal,,1200 strips\nPrinted on 24/11/2026\n",
    ],
)
def test_csv_is_read_as_people_save_it(load, text):
    assert load("medicines", text).problems == []
    assert list(Medicine.objects.values_list("code", "name", "stock")) == [("1", "டோலோ", 1200)]


def test_a_medicine_may_be_called_total(load):
    assert load("medicines", "name,code\nTotal,T1\nTotal Care Gel,\n").taken == 2


@pytest.mark.parametrize("workbook", [xlsx, xls])
def test_workbook_numbers_and_dates_keep_their_meaning(load, workbook):
    make_customer(phone="+919000000001"), make_medicine(code="101")
    header = ["Date", "Mobile", "Code", "Qty"]
    load("sales", workbook([["Sales"], header, [date(2026, 3, 4), 9000000001.0, 101.0, 2]]))
    assert list(Sale.objects.values_list("date", "packs")) == [(date(2026, 3, 4), 2)]


def test_an_unread_sheet_is_reported(load):
    plan = load("medicines", xlsx([["Notes"]], [["name"], ["Dolo"]], [["name"], ["Telma"]]))
    assert Medicine.objects.get().name == "Dolo"
    assert ["Sheet3" in remark for remark in plan.remarks] == [True]


def test_columns_can_be_named_or_numbered(load):
    load("customers", "Who,Ring\nMeena,9000000001\n", {"name": "who", "phone": "2"})
    assert Customer.objects.get().name == "Meena"


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "empty"),
        (b"name\n", "no rows"),
        (b"colour,size\nred,1\n", "No name or code column"),
        (b'name\n"Dolo\nTelma\n', "Row 2 is not valid CSV"),
        ("name\nDolo".encode("utf-16"), "CSV UTF-8"),
        ("name\nThyronorm® 50µg".encode("cp1252"), "CSV UTF-8"),
        ("பெயர்\r\nDolo\r\n".encode("cp1252", "replace"), "CSV UTF-8"),
        (b"<html><table>", "web page"),
        (b"PK\x03\x04 cut short", "damaged"),
        (b"\xd0\xcf\x11\xe0 cut short", "damaged"),
    ],
)
def test_an_unusable_file_is_refused_with_its_cause(load, data, cause):
    with pytest.raises(ValidationError, match=cause):
        load("medicines", data)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_workbook_may_not_swell_through_entities(load, encoding):
    def saved(declaration, name):
        file = io.BytesIO()
        plain = zipfile.ZipFile(io.BytesIO(xlsx([["name"], ["Dolo"]])))
        with zipfile.ZipFile(file, "w") as archive:
            archive.writestr("xl/media/logo.png", b"\x89PNG")
            for part in plain.namelist():
                text = plain.read(part).decode()
                if "Dolo" in text:
                    text = declaration + text.replace("Dolo", name)
                archive.writestr(part, text.encode(encoding if name in text else "utf-8"))
        return file.getvalue()

    with pytest.raises(ValidationError, match="damaged"):
        load("medicines", saved('<!DOCTYPE x [<!ENTITY name "Dolo">]>', "&name;"))
    load("medicines", saved("", "Telma"))
    assert Medicine.objects.get().name == "Telma"


def test_files_past_a_limit_are_refused(load, monkeypatch):
    monkeypatch.setattr(sheets, "MAX_ROWS", 50)
    monkeypatch.setattr(sheets, "MAX_CELLS", 1000)
    monkeypatch.setattr(sheets, "MAX_UNZIPPED_MEGABYTES", 1)
    swollen = io.BytesIO()
    with zipfile.ZipFile(swollen, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", bytes(2**21))
    large, long, blank = b"x" * (sheets.MAX_BYTES + 1), b"name\n" * 51, b"name" + b"\n" * 999
    for data in (large, long, blank, swollen.getvalue()):
        with pytest.raises(ValidationError, match="over the limit"):
            load("medicines", data)


@pytest.mark.parametrize(
    ("kind", "text"),
    [
        ("medicines", "name\r\nDolo\r\nநிலவேம்பு Kudineer\r\n"),
        ("customers", "name,phone\r\nMeena,9000000001\r\nR. லட்சுமி,9000000002\r\n"),
        ("customers", "name,phone\r\nMeena,9000000001\r\nலட்சுமி,9000000002\r\n"),
        ("customers", "name,phone,consent\r\nMeena,9000000001,no\r\nRavi,9000000002,ஆம்\r\n"),
    ],
)
def test_tamil_that_excel_turned_into_question_marks_is_not_taken(load, kind, text):
    plan = load(kind, text.encode("cp1252", "replace"))
    [problem] = plan.problems
    assert (plan.taken, problem.row, problem.left_out) == (1, 3, True)
    assert "CSV UTF-8" in problem.cause
