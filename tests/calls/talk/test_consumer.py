import json

import pytest
from channels.testing import WebsocketCommunicator
from django.contrib.auth.models import Permission, User

from agent.vendors.connections import close_connections
from calls.models import Call
from calls.talk import consumer
from pharmacy.models import OrderLine
from pharmacy.models.privacy import Access
from pharmacy.project.asgi import application
from telephony import g711
from tests.fakes.speech import silence, tone
from tests.fakes.talking import ITS_ME, TWO_MEDICINES, YES

PATIENCE = 60


@pytest.fixture
def user(customer):
    user = User.objects.create(username="kala", is_staff=True)
    user.user_permissions.set(Permission.objects.filter(content_type__model="typedconversation"))
    return user


@pytest.fixture
def socket_for(customer, user, client):
    client.force_login(user)
    session = f"sessionid={client.cookies['sessionid'].value}"

    def make(query="", **changes):
        headers = {"host": "localhost:8000", "origin": "http://localhost:8000", "cookie": session}
        encoded = [(name.encode(), value.encode()) for name, value in (headers | changes).items()]
        path = f"/talk-stream?customer={customer.pk}&{query}"
        return WebsocketCommunicator(application, path, encoded)

    return make


@pytest.fixture(autouse=True)
async def _vendor_connections():
    yield
    await close_connections()


async def until(socket, kind, *, playing=True):
    """The next message of that kind. Unless `playing`, no sound is reported as played."""
    while True:
        frame = await socket.receive_output(PATIENCE)
        assert frame["type"] == "websocket.send", f"closed before any {kind}"
        message = json.loads(frame.get("text", '{"type": "sound"}'))
        if message["type"] == "mark" and playing:
            await socket.send_to(f"played {message['name']}")
        if message["type"] == kind:
            return message


async def closed(socket):
    while (await socket.receive_output(PATIENCE))["type"] != "websocket.close":
        pass
    await socket.wait(PATIENCE)


@pytest.mark.parametrize(
    "headers",
    [
        {"cookie": ""},
        {"origin": ""},
        {"origin": "http://localhost:9999"},
        {"origin": "https://other.example"},
        {"origin": "https://other.example", "host": "other.example"},
    ],
)
async def test_strangers_and_other_sites_are_refused(socket_for, headers):
    assert not (await socket_for(**headers).connect(PATIENCE))[0]


async def test_someone_who_is_no_longer_staff_is_refused(socket_for, user):
    await User.objects.filter(pk=user.pk).aupdate(is_staff=False)
    assert not (await socket_for().connect(PATIENCE))[0]


async def test_staff_without_the_permission_are_refused(socket_for, user):
    await user.user_permissions.aclear()
    assert not (await socket_for().connect(PATIENCE))[0]


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ("", "No speech recogniser"),
        ("customer=x", "customer"),
        ("mode=x", "mode"),
        ("save=true", "not save"),
    ],
)
async def test_a_call_that_cannot_start_says_why(socket_for, user, query, cause):
    await user.user_permissions.aremove(await Permission.objects.aget(codename="save_conversation"))
    await (socket := socket_for(query)).connect(PATIENCE)
    assert cause in (await until(socket, "error"))["detail"]
    await closed(socket)


async def test_one_socket_too_many_is_refused(socket_for, monkeypatch):
    monkeypatch.setattr(consumer.TalkConsumer, "open_sockets", consumer.MOST_SOCKETS)
    await (socket := socket_for()).connect(PATIENCE)
    assert "already" in (await until(socket, "error"))["detail"]
    await closed(socket)


@pytest.mark.parametrize(
    "frames", [["hello"], [b"odd"], [bytes(20_000)], [bytes(16_000)] * 200], ids=range(4)
)
async def test_bad_frames_end_the_call_and_close_its_log(socket_for, sarvam, frames):
    await (socket := socket_for("save=true")).connect(PATIENCE)
    for frame in frames:
        await socket.send_to(**{"bytes_data" if isinstance(frame, bytes) else "text_data": frame})
    assert "rame" in (await until(socket, "error"))["detail"]
    await closed(socket)
    assert (await Call.objects.aget()).finalised
    assert (await Access.objects.aget()).username == "kala"


@pytest.mark.parametrize("played", [True, False])
async def test_a_yes_confirms_only_a_read_back_that_played(socket_for, sarvam, played):
    await (socket := socket_for("save=true")).connect(PATIENCE)
    for words, playing in [(ITS_ME, True), (TWO_MEDICINES, True), (YES, played)]:
        turn = (await until(socket, "turn", playing=playing))["turn"]
        await socket.receive_nothing(1)
        sarvam.hearing.script.append(words)
        await socket.send_to(bytes_data=g711.decode(tone(0.3) + silence(0.5)))
    assert turn["awaiting"] == "confirmation"
    await socket.receive_nothing(1.5)
    await socket.send_to("end")
    await closed(socket)
    assert [line.confirmed async for line in OrderLine.objects.all()] == [played, played]
