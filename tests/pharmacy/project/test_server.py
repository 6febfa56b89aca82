"""`serve` itself: real processes, a simulated carrier, and a speech vendor on loopback."""

import asyncio
import shutil

import aiohttp
import pytest
import pytest_asyncio

from benchmarks.faults.customers import Customer
from benchmarks.faults.rig import UNFINISHED, open_rig, still_running
from telephony.simulated.callers import Pickup, ScriptedCaller
from tests.server import Home

pytestmark = pytest.mark.asyncio(loop_scope="module")

COUNTER = "+919100000099"
PHONES = [f"+91910000000{number}" for number in range(8)]
BUYER = Customer((("D001", 2), ("D042", 1)))
SET_UP = f"""
from datetime import time
from calls.tokens import issue_token
Shop.objects.update(dial_gap=0, calls_at_once=1, counter_phone={COUNTER!r})
Shop.objects.update(opens_at=time.min, closes_at=time.max)
for phone in {PHONES}:
    Customer.objects.create(name="கமலா", phone=phone, consent=True, is_sample=True)
owner = User.objects.create(username="owner", is_staff=True, is_superuser=True)
print(issue_token(token=ApiToken(name="Test", user=owner)))
"""


class Shop(Home):
    """A copy of the prepared shop, with whoever answers each number."""

    def __init__(self, prepared, path):
        super().__init__(shutil.copytree(prepared.path, path / "home"))
        self.token, self.callers = prepared.token, {}

    def caller_for(self, phone):
        return self.callers.get(phone) or BUYER.caller()

    async def ring(self, phone):
        await asyncio.to_thread(self.run, "call", phone)

    async def rows(self, kind, phone):
        return [row for row in await asyncio.to_thread(self.export, kind) if row["phone"] == phone]

    async def finished_call(self, phone):
        async def finished():
            return [call for call in await self.rows("calls", phone) if call["outcome"]]

        [call] = await eventually(finished, pause=2)
        return call

    async def api(self, server, path, method="GET"):
        headers = {"Authorization": f"Bearer {self.token}"}
        url = f"{server.url}/api/calls{path}"
        async with aiohttp.request(method, url, headers=headers, raise_for_status=True) as response:
            return await response.json()


async def eventually(condition, pause=0.2):
    async with asyncio.timeout(120):
        while not (result := await condition()):  # noqa: ASYNC110
            await asyncio.sleep(pause)
    return result


async def ended_leg(rig, phone):
    async def ended():
        records = await rig.records()
        return [each for each in records if each.phone == phone and each.status not in UNFINISHED]

    [record] = await eventually(ended)
    return record


async def all_gone(processes):
    async def gone():
        return not still_running(processes)

    return await eventually(gone)


@pytest.fixture(scope="module")
def prepared(tmp_path_factory):
    home = Home(tmp_path_factory.mktemp("prepared")).migrated()
    home.run("seed")
    home.token = home.python(SET_UP)
    return home


@pytest.fixture(scope="module")
def shop(prepared, tmp_path_factory):
    return Shop(prepared, tmp_path_factory.mktemp("shop"))


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def rig(shop):
    async with open_rig(shop, shop.caller_for, servers=2) as rig:
        yield rig


async def test_a_customer_who_rings_in_can_order(shop, rig):
    hooks = f"{rig.servers[0].url}/telephony/simulated"
    await asyncio.to_thread(
        rig.carrier.ring_in,
        caller=PHONES[0],
        incoming_url=f"{hooks}/incoming",
        status_url=f"{hooks}/status",
    )
    await ended_leg(rig, PHONES[0])
    assert (await shop.finished_call(PHONES[0]))["outcome"] == "order"
    lines = await shop.rows("orders", PHONES[0])
    assert [(line["code"], int(line["quantity"])) for line in lines] == list(BUYER.order)


@pytest.mark.parametrize(
    ("phone", "pickup", "callback"),
    [(PHONES[1], Pickup.ANSWERS, "done"), (PHONES[2], Pickup.NO_ANSWER, "pending")],
)
async def test_a_transfer_leaves_a_callback_unless_it_is_answered(
    shop, rig, phone, pickup, callback
):
    shop.callers[COUNTER] = ScriptedCaller(pickup=pickup)
    shop.callers[phone] = ScriptedCaller.from_data({"lines": ["ஆமா", "கடைக்காரர் கிட்ட பேசணும்"]})
    await shop.ring(phone)
    assert (await ended_leg(rig, phone)).transferred_to == COUNTER
    assert (await shop.finished_call(phone))["outcome"] == "transferred"
    assert [row["status"] for row in await shop.rows("callbacks", phone)] == [callback]


async def test_staff_on_one_process_watch_and_end_a_call_that_another_holds(shop, rig):
    shop.callers[PHONES[3]] = ScriptedCaller.from_data({"lines": ["ஆமா நான் தான்"]})
    await shop.ring(PHONES[3])

    async def held_elsewhere():
        held = [(await server.health())["process"]["calls"] for server in rig.servers]
        return sorted(held) == [0, 1] and rig.servers[held.index(0)]

    other = await eventually(held_elsewhere)
    [call] = (await shop.api(other, "/active"))["items"]

    async def answer_is_shown():
        return "ஆமா நான் தான்" in str(await shop.api(other, f"/{call['id']}/transcript"))

    await eventually(answer_is_shown)
    await shop.api(other, f"/{call['id']}/end", "POST")
    assert "cannot_go_on" in rig.network.heard[(await ended_leg(rig, PHONES[3])).sid]


async def test_with_no_vendor_the_customer_gets_an_apology_and_dialling_pauses(prepared, tmp_path):
    shop = Shop(prepared, tmp_path)
    async with open_rig(shop, shop.caller_for) as rig:
        asked = rig.vendor.speaking.requests

        async def fixed_phrases_are_stored():
            before = len(asked)
            await asyncio.sleep(3)
            return len(asked) == before and any("தொடர முடியல" in each["text"] for each in asked)

        await eventually(fixed_phrases_are_stored)
        rig.vendor.hearing.fault = rig.vendor.speaking.fault = "internal"
        await asyncio.to_thread(shop.run, "campaign")
        [first, *_] = await eventually(rig.records)
        assert (await shop.finished_call(first.phone))["outcome"] == "failed"
        assert "cannot_go_on" in rig.network.heard[first.sid]
        assert [row["status"] for row in await shop.rows("callbacks", first.phone)] == ["pending"]
        notice = await asyncio.to_thread(shop.python, "print(Dialler.load().notice)")
        assert "No speech vendor" in notice
        assert (await rig.servers[0].health())["queue"]["dialling"] == "stopped"
        assert len(await rig.records()) == 1


async def test_sigterm_stops_dialling_and_lets_the_live_call_finish(prepared, tmp_path):
    shop, buyer = Shop(prepared, tmp_path), BUYER.caller()

    class SignalsWhenGreeted:
        pickup = Pickup.ANSWERS

        def respond(self, awaiting):
            if awaiting == "identity" and not shop.callers:
                shop.callers["signalled"] = rig.servers[0].process.terminate()
            return buyer.respond(awaiting)

    async with open_rig(shop, lambda _: SignalsWhenGreeted()) as rig:
        [server] = rig.servers
        cluster = server.cluster()
        await asyncio.to_thread(shop.run, "campaign")
        assert await asyncio.to_thread(server.process.wait) == 0
        [record] = await rig.records()
    assert "order_saved" in rig.network.heard[record.sid]
    assert [call["outcome"] for call in shop.export("calls")] == ["order"]
    assert await all_gone(cluster)


async def test_no_process_outlives_a_killed_fork_worker_or_server(prepared, tmp_path):
    shop = Shop(prepared, tmp_path)
    async with open_rig(shop, shop.caller_for) as rig:
        [server] = rig.servers

        async def whole_cluster():
            return len(cluster := server.cluster()) == 6 and cluster

        for victim in (-1, 0):
            cluster = await eventually(whole_cluster)
            cluster[victim].kill()
            assert await all_gone(cluster)
        cluster = await eventually(whole_cluster)
        server.process.kill()
        assert await all_gone(cluster)
