import asyncio

import pytest

from pharmacy.project import resting
from pharmacy.project.resting import MOST_WAITING, Inbox


class Transport:
    connected = reading = True

    def pauseProducing(self):  # noqa: N802 (Twisted's name)
        self.reading = False

    def resumeProducing(self):  # noqa: N802
        self.reading = True


@pytest.fixture(autouse=True)
def short_rests(monkeypatch):
    monkeypatch.setattr(resting, "REST_SECONDS", 0.001)


async def test_a_socket_is_not_read_until_its_application_has_caught_up():
    queue, transport = asyncio.Queue(), Transport()
    inbox = Inbox(queue, transport)
    for number in range(MOST_WAITING + 1):
        assert transport.reading
        inbox.put_nowait({"text": number})
    await asyncio.sleep(0.01)
    assert not transport.reading
    assert [queue.get_nowait()["text"] for _ in range(queue.qsize())] == [*range(MOST_WAITING + 1)]
    await asyncio.sleep(0.01)
    assert transport.reading


async def test_a_socket_that_closed_while_behind_leaves_no_timer():
    transport = Transport()
    inbox = Inbox(asyncio.Queue(), transport)
    for _ in range(MOST_WAITING + 1):
        inbox.put_nowait({})
    transport.connected = False
    await asyncio.sleep(0.01)
    assert not asyncio.get_running_loop()._scheduled
