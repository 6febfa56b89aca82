import io

import pytest
from django.core.management import CommandError, call_command

from pharmacy.models import Medicine, Sale
from tests.factories import make_customer, make_medicine

UNSAID = "phone,code,Sold Qty\n9000000001,101,30\n"


class Terminal(io.StringIO):
    def isatty(self):
        return True


@pytest.fixture
def run(db, tmp_path, capsys):
    make_customer(phone="+919000000001"), make_medicine(code="101")

    def run(command, text, *options):
        (tmp_path / "file.csv").write_text(text)
        call_command(command, str(tmp_path / "file.csv"), *options)
        return capsys.readouterr().out

    return run


def test_a_partial_import_succeeds_and_lists_the_rest(run):
    assert run("import_medicines", "name,stock\nTelma,2\nAmlong,x\n").splitlines() == [
        "Row 3 (Amlong), left out: The stock “x” is not a number.",
        "Medicines: 1 new, 0 updated, 0 unchanged; 1 row left out.",
    ]


def test_a_dry_run_saves_nothing(run):
    assert "1 new" in run("import_medicines", "thing\nTelma", "--dry-run", "--column", "name=thing")
    assert Medicine.objects.count() == 1


def test_a_script_is_told_which_options_to_give(run):
    with pytest.raises(CommandError, match=r"--date DD/MM/YYYY.*--unit packs\|pieces"):
        run("import_sales", UNSAID)
    run("import_sales", UNSAID, "--date", "3/4/2020", "--unit", "pieces")
    assert Sale.objects.get().packs == 2


def test_a_terminal_is_asked_and_shown_progress(run, monkeypatch):
    monkeypatch.setattr("sys.stdin", Terminal("soon\n3/4/2020\npieces\n"))
    monkeypatch.setattr("sys.stderr", screen := Terminal())
    run("import_sales", UNSAID)
    assert Sale.objects.get().packs == 2
    assert screen.getvalue().count("strips or tablets?") == 1
    assert "Reading" in screen.getvalue()


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(CommandError, match=r"absent\.csv: No such file"):
        call_command("import_customers", str(tmp_path / "absent.csv"))


def test_refusals_saved_from_rows_left_out_are_owned_up_to(run):
    text = "name,phone,do_not_call\n,9000000001,yes\n"
    with pytest.raises(CommandError, match="Nothing was imported"):
        run("import_customers", text, "--dry-run")
    with pytest.raises(CommandError, match="1 refusal was saved"):
        run("import_customers", text)
    with pytest.raises(CommandError, match="Nothing was imported"):
        run("import_customers", text)
