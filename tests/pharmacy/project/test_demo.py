"""The whole product: real processes, webhooks, sockets and audio, with scripted customers."""

import shutil

import pytest

from tests.server import Home, wait_until


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    home = Home(tmp_path_factory.mktemp("demo"), SIMULATOR_SPEED="8")
    home.printed = home.run("demo", "--no-serve").stdout
    return home


def of(rows, customer):
    return [row for row in rows if row["phone"] == f"+91900000{customer:04}"]


def ordered(lines, customer):
    return [(line["code"], line["quantity"]) for line in of(lines, customer)]


def statuses(callbacks, kind):
    return [row["status"] for row in callbacks if row["kind"] == kind]


def test_every_story_ends_as_it_should(demo):
    calls, lines = demo.export("calls"), demo.export("orders")
    outcomes = [of(calls, customer)[0]["outcome"] for customer in range(1, 11)]
    assert outcomes == [
        *["order"] * 4,
        *["callback", "machine", "hung_up", "order", "order", "emergency"],
    ]
    assert all("Agent:" in call["transcript"] for call in calls if call["outcome"] != "machine")
    assert [code for code, _ in ordered(lines, 1)] == ["D011", "D042", "D079", "D149", "D090"]
    assert ordered(lines, 2) == [("D001", "3"), ("D096", "1")]
    assert ordered(lines, 8) == [("D064", "2"), ("D076", "2")]
    assert ordered(lines, 9) == [("D053", "3")]
    unknown = [line for line in of(lines, 3) if not line["code"]]
    assert [(line["needs_review"], "ரிபெல்சஸ்" in line["heard"]) for line in unknown] == [
        ("yes", True)
    ]
    assert [(line["confirmed"], line["needs_review"]) for line in of(lines, 7)] == [("no", "yes")]
    callbacks = demo.export("callbacks")
    assert all(of(callbacks, customer) for customer in (4, 5))
    assert sorted(row["category"] for row in demo.export("alerts")) == ["emergency", "shortage"]
    assert ordered(lines, 3)[-1] == ("D001", "2")
    assert [call["channel"] for call in of(calls, 3)] == ["phone", "whatsapp"]
    assert "Password: " in demo.printed


def test_regulars_are_known(demo):
    transcript = of(demo.export("calls"), 8)[0]["transcript"]
    assert transcript.count("Customer:") == 2
    demo.python(
        "from calls.models import Memory; from pharmacy.refills import due_refills\n"
        "assert {m.kind for m in Memory.objects.all()} >= {'hour', 'owed', 'promise'}\n"
        "assert Dial.objects.filter(reason__startswith='Refill of').count() == 4\n"
        "assert len(due_refills(within=-1)) == 1"
    )


def test_a_callback_is_really_dialled(demo, tmp_path):
    home = Home(shutil.copytree(demo.path, tmp_path / "home"), SIMULATOR_SPEED="8")
    home.python("Dial.objects.waiting().update(due_at=timezone.now())")
    with home.serving():
        wait_until(lambda: statuses(of(home.export("callbacks"), 5), "agent") == ["done"], pause=2)
    assert len(of(home.export("calls"), 5)) == 2


def test_the_demo_refuses_a_real_shop(tmp_path):
    home = Home(tmp_path).migrated()
    home.python("Customer.objects.create(name='Real', phone='+919876543210')")
    refused = home.run("demo", "--no-serve", check=False)
    assert (refused.returncode, "real customers" in refused.stderr) == (1, True)
    assert home.export("medicines") == []
