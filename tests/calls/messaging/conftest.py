import asyncio
import io
import threading
from dataclasses import dataclass

import pytest
from django.core.management import call_command
from django.db import connection
from django.test import Client
from django.utils import timezone

from calls import vendors
from calls.messaging import attachments
from calls.messaging.clients import forget_clients
from calls.messaging.serving import resume_chats, wait_until_served
from tests.calls.conftest import MONDAY_NOON
from tests.factories import make_customer, make_medicine
from tests.fakes import chat_services as fakes
from tests.fakes.sarvam_speech import KEY, FakeSarvam
from tests.fakes.speech import Hearing, Speaking, tone

ORIGIN = "https://shop.example"
PHONE = "+919000000001"
ORDER, YES = "டோலோ 650 ரெண்டு அட்டை", "ஆமா"


def reach_shop(method, url, body, headers):
    headers = dict(headers)
    kind = headers.pop("Content-Type", "text/plain")
    got = Client().generic(method, url.removeprefix(ORIGIN), body, kind, headers=headers)
    if threading.current_thread() is not threading.main_thread():
        connection.close()
    return got.status_code, got.content


@dataclass
class Phone:
    """A customer's phone. Each action returns the texts that it brought."""

    service: fakes.Service
    number: str = PHONE
    seen: int = 0

    @property
    def received(self):
        return [each for each in self.service.sent if each.to == self.number]

    def say(self, text="", **more):
        assert self.service.write(self.number, text, **more) == 200
        return self.news()

    def share_contact(self, **changes):
        assert self.service.share_contact(self.number, **changes) == 200
        return self.news()

    def news(self):
        wait_until_served()
        resume_chats(now=timezone.now())
        wait_until_served()
        fresh, self.seen = self.received[self.seen :], len(self.received)
        return [each.text for each in fresh if each.text]

    def reach_read_back(self):
        self.say(ORDER)
        [read_back] = self.say(YES)  # to "Are you …?"
        assert "Dolo 650" in read_back
        return read_back


@pytest.fixture(scope="package")
def sarvam():
    loop, fake = asyncio.new_event_loop(), FakeSarvam()
    threading.Thread(target=loop.run_forever, daemon=True).start()
    asyncio.run_coroutine_threadsafe(fake.__aenter__(), loop).result()
    yield fake
    asyncio.run_coroutine_threadsafe(fake.__aexit__(), loop).result()
    loop.call_soon_threadsafe(loop.stop)


@pytest.fixture
def speech(sarvam, settings, tmp_path):
    sarvam.hearing = Hearing(lambda _: ORDER, end_silence=5, interims=False)
    sarvam.speaking = Speaking(lambda *_: tone(0.05))
    settings.HOME, settings.SARVAM = tmp_path, {"key": KEY, "endpoint": sarvam.url}
    settings.RECOGNISERS = settings.VOICES = ["sarvam"]
    vendors.speech_vendors.cache_clear()
    yield sarvam
    vendors.speech_vendors.cache_clear()


@pytest.fixture
def may_hear(lakshmi, monkeypatch):
    """No voice note is recognised until this is set."""
    event, hear = threading.Event(), attachments.hear
    monkeypatch.setattr(attachments, "hear", lambda *given: event.wait() and hear(*given))
    yield event
    event.set()


@pytest.fixture
def lakshmi(transactional_db, shop, speech, settings, time_machine):
    time_machine.move_to(MONDAY_NOON)
    settings.PUBLIC_URL = ORIGIN
    make_medicine("Dolo 650", code="DOLO", strength="650mg")
    make_medicine("Telma 40", code="TELMA", strength="40mg")
    yield make_customer(name="லட்சுமி", phone=PHONE)
    wait_until_served()
    forget_clients()


@pytest.fixture
def whatsapp(lakshmi, settings):
    with fakes.FakeWhatsApp(reach_shop, ORIGIN) as service:
        settings.WHATSAPP_NUMBER = fakes.SENDER
        login = {"account_sid": fakes.ACCOUNT, "auth_token": fakes.AUTH_TOKEN}
        settings.TWILIO = {**login, "from_number": "+15005550006", "base_url": service.url}
        yield Phone(service)


@pytest.fixture
def telegram(lakshmi, settings):
    """It has not yet shared its contact."""
    with fakes.FakeTelegram(reach_shop, ORIGIN) as service:
        settings.TELEGRAM = {"token": fakes.BOT_TOKEN, "base_url": service.url}
        call_command("register_telegram", stdout=io.StringIO())
        yield Phone(service)


@pytest.fixture(params=["whatsapp", "telegram"])
def phone(request, lakshmi, time_machine):
    """Each service in turn, with the chat known to be hers and no conversation open."""
    phone = request.getfixturevalue(request.param)
    if request.param == "telegram":
        phone.share_contact()
        time_machine.shift(5 * 3600)
    return phone
