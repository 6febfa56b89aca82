import pytest

from pharmacy.imports.packs import Counting, read_pack, read_stock, split_name
from pharmacy.imports.plans import DoubtError

MARG = Counting("packs", "loose")


@pytest.mark.parametrize(
    ("name", "parts"),
    [
        ("TELMA 40 TAB 1*15TAB", ("TELMA 40 TAB", 15)),
        ("Dolo 650 (15's)", ("Dolo 650", 15)),
        ("ASCORIL SYP 1*100ML", ("ASCORIL SYP 100ML", 1)),
        ("TELMA 40 TAB", ("TELMA 40 TAB", None)),
        ("Ecosprin 75 S", ("Ecosprin 75 S", None)),
        ("GAUZE 10*10", ("GAUZE 10*10", None)),
    ],
)
def test_only_a_pack_is_taken_from_a_name(name, parts):
    assert split_name(name) == parts


@pytest.mark.parametrize(
    ("text", "pack"),
    [
        ("15.0", 15),
        ("1x10", 10),
        ("30's in Bottle", 30),
        ("strip of 15 tablets", 15),
        ("bottle of 100 ml", 1),
        ("100 ml", 1),
        ("1 x 100 ml", 1),
        ("Vial & Wfi", 1),
        ("Three in Mono-Pack", 3),
    ],
)
def test_a_pack_counts_pieces(text, pack):
    assert read_pack(text) == pack


@pytest.mark.parametrize("text", ["2 ml x 5", "1 bottle of 30 tablets", "One strip of 10"])
def test_a_pack_of_several_is_not_taken_for_one_piece(text):
    with pytest.raises(DoubtError):
        read_pack(text)


@pytest.mark.parametrize(
    ("text", "pack", "stock"),
    [("4.8", 10, (4, 8)), ("4.10", 15, (4, 10)), ("4.01", 15, (4, 1)), ("4:1", 15, (4, 1))],
)
def test_loose_pieces_follow_the_point(text, pack, stock):
    assert read_stock(text, pack, MARG) == stock


@pytest.mark.parametrize(("text", "pack"), [("4.1", 15), ("4.25", 15), ("4.2", None), ("-1", 15)])
def test_doubtful_stock_is_not_guessed(text, pack):
    with pytest.raises(DoubtError):
        read_stock(text, pack, MARG)


def test_zeros_added_by_a_spreadsheet_are_not_pieces():
    assert read_stock("4.80", 10, Counting("packs", "loose", padded=True)) == (4, 8)
