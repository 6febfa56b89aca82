from datetime import timedelta

import pytest

from agent.dialogue.review import restricted
from calls.scenes import current_catalogue, shop_view
from pharmacy.models import Shop
from tests.factories import make_medicine


@pytest.mark.parametrize(
    ("fields", "schedule", "is_restricted"),
    [
        ({"generic": "Telmisartan", "schedule": "H"}, "H", False),
        ({"generic": "Alprazolam", "schedule": "H"}, "H1", True),
        ({"name": "Ketamine 50", "schedule": "H1"}, "X", True),
        ({"generic": "Clonazepam"}, "NDPS", True),
        ({"psychotropic": True}, "NDPS", True),
    ],
)
def test_the_agent_knows_a_controlled_medicine_however_the_shop_marked_it(
    db, fields, schedule, is_restricted
):
    code = make_medicine(**fields).code
    product = current_catalogue()[code]
    assert (product.schedule, restricted(product)) == (schedule, is_restricted)


def test_the_agent_trusts_a_stock_count_for_as_long_as_the_shop_says(db):
    assert shop_view(Shop(stock_trusted_hours=6)).stock_trusted_for == timedelta(hours=6)


@pytest.mark.parametrize(
    ("stored", "given"), [("+918023456789", "080 2345 6789"), ("+919840012345", "98400 12345")]
)
def test_the_agent_has_the_counters_number_as_it_is_dialled(db, stored, given):
    assert shop_view(Shop(counter_phone=stored)).phone == given
