import json

import pytest
from channels.testing import WebsocketCommunicator
from django.test import Client

from agent.vendors.connections import close_connections
from calls.links import talking
from calls.links.issuing import issue_link
from calls.links.talking import MOST_A_DAY
from calls.models import Call
from pharmacy.models import Alert, Customer, Link, OrderLine
from pharmacy.models.privacy import Access
from pharmacy.project.asgi import application
from telephony import g711
from tests.factories import make_customer
from tests.fakes.racing import twice_at_once
from tests.fakes.speech import silence, tone
from tests.fakes.talking import CHEST_PAIN, ITS_ME, YES

PATIENCE = 60
LOCAL = [(b"host", b"localhost"), (b"origin", b"http://localhost")]


def say(client, link, *lines):
    turn = client.post(f"{link}/talk").json()
    for text in lines:
        turn = client.post(f"{link}/talk/{turn['id']}/{turn['number']}", {"text": text}).json()
    return turn


def ordered():
    return list(OrderLine.objects.order_by("pk").values_list("medicine__name", "state"))


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize(
    ("language", "expected"),
    [("ta", ["டெல்மா", "டோலோ", "ரெண்டு அட்டை"]), ("en", ["Telma", "Dolo", "two strips"])],
)
async def test_the_list_is_played_aloud_in_their_language(
    async_client, own_link, sarvam, language, expected
):
    await Customer.objects.aupdate(language=language)
    sound = await async_client.get(f"{own_link}/list")
    await close_connections()
    assert (sound["Content-Type"], sound.content[:4]) == ("audio/wav", b"RIFF")
    assert await Access.objects.filter(via="link").aexists()
    spoken = " ".join(each["text"] for each in sarvam.speaking.requests)
    assert [words for words in expected if words not in spoken] == [], spoken


def test_two_answers_order_the_usual_list_and_it_cannot_be_ordered_again(client, own_link):
    assert say(client, own_link, ITS_ME, YES)["ended"]
    assert ordered() == [("Telma 40", "sure"), ("Dolo 650", "sure")]
    assert Call.objects.get().channel == "link"
    assert client.post(f"{own_link}/talk").status_code == 409


def test_leaving_after_the_list_was_read_orders_nothing(client, own_link):
    assert "Telma 40" in say(client, own_link, ITS_ME)["speech"]
    client.post(f"{own_link}/talk/end")
    page = client.get(own_link).text
    assert ("We have your order" in page, "Order these" in page) == (False, True)


def test_an_emergency_raises_an_alert(client, own_link):
    assert "108" in say(client, own_link, CHEST_PAIN)["speech"]
    assert Alert.objects.get().category == "emergency"


def test_a_link_reaches_only_its_own_conversations(client, own_link):
    turn, other = say(client, own_link), issue_link(customer=make_customer())
    assert client.post(f"{other}/talk/{turn['id']}/0", {"text": ITS_ME}).status_code == 404
    assert client.get(f"{other}/talk/{turn['id']}").status_code == 404


def test_a_stale_or_empty_answer_is_refused(client, own_link):
    turn = say(client, own_link, ITS_ME)
    address = f"{own_link}/talk/{turn['id']}"
    assert client.post(f"{address}/{turn['number'] - 1}", {"text": YES}).status_code == 409
    assert client.post(f"{address}/{turn['number']}").status_code == 409
    assert ordered() == []


def test_conversations_are_limited_each_day(client, own_link):
    started = [client.post(f"{own_link}/talk").status_code for _ in range(MOST_A_DAY + 1)]
    assert started == [200] * MOST_A_DAY + [409]


def test_two_starts_at_once_leave_one_conversation_open(transactional_db, own_link):
    twice_at_once(
        lambda: Client().post(f"{own_link}/talk"), meeting_after=(talking, "why_not_by_voice")
    )
    assert Call.objects.live().count() == 1


async def next_turn(socket):
    while True:
        message = json.loads((await socket.receive_output(PATIENCE)).get("text", "{}"))
        if message.get("type") == "mark":
            await socket.send_to(f"played {message['name']}")
        if message.get("type") == "turn":
            return message["turn"]


async def play_out(socket):
    # Longer than the answer takes to say, or it would date from before the question's end.
    while not await socket.receive_nothing(1.5):
        message = json.loads((await socket.receive_output()).get("text", "{}"))
        if message.get("type") == "mark":
            await socket.send_to(f"played {message['name']}")


async def test_the_shops_recogniser_hears_an_order(transactional_db, own_link, sarvam):
    socket = WebsocketCommunicator(application, f"{own_link}/stream", LOCAL)
    assert (await socket.connect(PATIENCE))[0]
    turn = await next_turn(socket)
    for words in (ITS_ME, YES):
        await play_out(socket)
        sarvam.hearing.script.append(words)
        await socket.send_to(bytes_data=g711.decode(tone(0.3) + silence(0.7)))
        turn = await next_turn(socket)
    await socket.send_to("end")
    await socket.wait(PATIENCE)
    await close_connections()
    assert turn["agent_action"]["type"] == "SAVE_ORDER"
    assert [line.state async for line in OrderLine.objects.all()] == ["sure", "sure"]


@pytest.mark.django_db(transaction=True)
async def test_the_socket_refuses_relatives_and_dead_links(own_link, family_link):
    await Link.objects.filter(contact=None).aupdate(expires_at="2020-01-01T00:00Z")
    for link in (own_link, family_link):
        socket = WebsocketCommunicator(application, f"{link}/stream", LOCAL)
        assert not (await socket.connect(PATIENCE))[0]
