"""The real commands, with a carrier on loopback whose pharmacist picks up and presses 1."""

import asyncio
import json

import pytest

from tests.fakes.carrier_vendors import CUSTOMER, FakeExotel, FakeTwilio
from tests.fakes.outbox import PHARMACIST, rest_carrier
from tests.server import Home, free_port, wait_until

SHOP = f"""
Customer.objects.create(name="Palani", phone="{CUSTOMER}")
Recipient.objects.create(name="Selvi", phone="{PHARMACIST}")
"""
CALL = """
call = Notification.objects.get(route="call")
print(call.status, call.detail, call.alert.status, call.alert.chase.answered_by)
"""
FLOW = """
import json
from calls.vendors import active_carrier
print(json.dumps(active_carrier().flow_urls(settings.PUBLIC_URL)))
"""


def twilio(url):
    return {
        "SMS_ROUTE": "twilio",
        "TWILIO_ACCOUNT_SID": "AC1",
        "TWILIO_AUTH_TOKEN": "auth-token",
        "TWILIO_FROM_NUMBER": "+15005550006",
        "TWILIO_BASE_URL": url,
    }


def exotel(url):
    return {
        "EXOTEL_ACCOUNT_SID": "shop1",
        "EXOTEL_API_KEY": "key",
        "EXOTEL_API_TOKEN": "token",
        "EXOTEL_CALLER_ID": "04400000000",
        "EXOTEL_FLOW_ID": "42",
        "EXOTEL_BASE_URL": url,
    }


def open_shop(path, **variables):
    home = Home(path, **variables).migrated()
    home.python(SHOP)
    return home


def report(home, *options):
    home.run("chat", CUSTOMER, *options, stdin="நெஞ்சு ரொம்ப வலிக்குது மூச்சு விட முடியல\n")


def test_a_saved_chat_sends_with_no_server_and_practice_does_not(tmp_path):
    with rest_carrier() as carrier:
        home = open_shop(tmp_path, PUBLIC_URL="https://shop.example", **twilio(carrier.url))
        report(home)
        assert carrier.requests == []
        report(home, "--save")
        assert (len(carrier.texts()), carrier.rings()) == (1, 1)


@pytest.mark.parametrize(("far_end", "account"), [(FakeTwilio, twilio), (FakeExotel, exotel)])
async def test_the_pharmacist_hears_the_alert_and_acknowledges_by_key(tmp_path, far_end, account):
    def run(vendor):
        port = free_port()
        home = open_shop(tmp_path, PUBLIC_URL=f"http://127.0.0.1:{port}", **account(vendor.url))
        if far_end is FakeExotel:
            vendor.flow = json.loads(home.python("from django.conf import settings" + FLOW))
        with home.serving(port):
            report(home, "--save")
            wait_until(lambda: vendor.status == "completed")
            return home.python(CALL)

    async with far_end() as vendor:
        result = await asyncio.to_thread(run, vendor)
    assert result == "answered Pressed 1. acknowledged Selvi, by key press"
    assert len(set(b"".join(vendor.played))) > 100  # speech, and not silence
