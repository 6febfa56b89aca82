"""Daphne in this process, with the worker and the simulated carrier as its children."""

import asyncio
import logging
import os
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from datetime import datetime
from importlib import import_module

from channels.db import database_sync_to_async
from django.conf import settings
from django.core.management import CommandError, call_command
from django.db import Error, connection, connections
from django.utils import timezone

from agent.language import DEFAULT_LANGUAGE
from agent.live.runner import LONGEST_CALL
from agent.understanding.catalogue import Catalogue
from agent.vendors.connections import close_connections
from calls.clock import WEB_GONE_AFTER
from calls.cluster import STOP_DIALLING
from calls.finalising import finalise
from calls.lifecycle import RINGS_AT_MOST, STATUS_LATE_AFTER
from calls.models import Call, Dialler
from calls.polling import Poller
from calls.switchboard import switchboard
from calls.vendors import active_carrier, call_vendors, carrier_is_real, language_model
from calls.warming import keep_warm, load_language
from calls.watch import keep_watch
from pharmacy.processes import StopRequest
from pharmacy.project.asgi import application
from pharmacy.project.heap import prepare_heap, trim_after_calls
from pharmacy.project.request_limit import limit_requests
from pharmacy.project.resting import RestingServer

logger = logging.getLogger(__name__)

LAST_DIAL_SECONDS = 1  # for a dial that was being claimed as the signal came
GOODBYE_SECONDS = 20
LARGEST_FRAME = 256 * 1024
POLL_SECONDS = 0.25
SECONDS_BETWEEN_STARTS = 5  # so that a child that cannot start does not take a core from the calls
MIGRATION_LOCK = 0x70686172  # any number that PostgreSQL's other users leave alone
POOL = {"min_size": 2, "max_size": 20, "timeout": 20}

# Runs once the server listens; returning True shuts the server down.
Errand = Callable[[str], Awaitable[bool]]


class Child:
    """A `pharmabot` command that is started again if it dies."""

    def __init__(self, *words: str, keep_open: tuple[int, ...] = ()) -> None:
        self.words, self.keep_open = words, keep_open
        self.process = self._start()

    def _start(self) -> subprocess.Popen[bytes]:
        self._started_at = time.monotonic()
        return subprocess.Popen(
            [sys.executable, "-P", "-m", "pharmacy.project", *self.words],
            env=os.environ | {"PHARMABOT_SUPERVISOR": str(os.getpid())},
            stdin=subprocess.DEVNULL,
            pass_fds=self.keep_open,
            start_new_session=True,  # Ctrl-C reaches only us, and we stop them in order
        )

    def revive(self) -> None:
        rested = time.monotonic() - self._started_at > SECONDS_BETWEEN_STARTS
        if self.process.poll() is not None and rested:
            logger.error("`%s` exited with %s; restarting", self.words[0], self.process.returncode)
            self.process = self._start()

    def signal(self, number: signal.Signals) -> None:
        self.process.send_signal(number)

    async def stop(self) -> None:
        self.process.terminate()
        with suppress(subprocess.TimeoutExpired):
            await asyncio.to_thread(self.process.wait, 60)
        self.process.kill()


def migrate() -> None:
    """Servers that start together on PostgreSQL take turns."""
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute("SELECT pg_advisory_lock(%s)", [MIGRATION_LOCK])
    call_command("migrate", verbosity=0)
    connection.close()  # which frees the lock


def _pool_connections() -> None:
    """Under ASGI each request has its own thread, and so would open its own connection.

    This is not in the settings because the worker forks, which a pool does not survive.
    """
    connection.close()
    if connection.vendor == "postgresql":
        database = connections.settings["default"]
        database["OPTIONS"].setdefault("pool", POOL)
        database.update(CONN_MAX_AGE=0, CONN_HEALTH_CHECKS=True)


def _listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), backlog=512)
    except (OSError, OverflowError) as error:
        raise CommandError(f"Cannot listen on {host}:{port}: {error}. Try --port.") from error


def _publish(name: str, listener: socket.socket) -> None:
    """Give this process and its children a socket's address, unless the setting is set."""
    if not getattr(settings, name):
        os.environ[name] = f"http://127.0.0.1:{listener.getsockname()[1]}"
        setattr(settings, name, os.environ[name])


class Site:
    def __init__(self, *, host: str, port: int, with_worker: bool = True) -> None:
        self.listener = _listen(host, port)
        self.address = f"http://{host}:{self.listener.getsockname()[1]}"
        self.stop = StopRequest()
        _publish("LOCAL_URL", self.listener)
        self.exchange = None
        if not carrier_is_real() and not settings.SIMULATOR_URL:
            self.exchange = _listen("127.0.0.1", 0)
            _publish("SIMULATOR_URL", self.exchange)
        active_carrier(), call_vendors(), language_model()  # refuse now if one is set up wrongly
        self.with_worker = with_worker

    def run(self, errand: Errand) -> None:
        """Serve until asked to stop; then stop dialling and let live calls finish."""
        supervisor: list[asyncio.Task[None]] = []

        def start() -> None:
            limit_requests(server.http_factory)
            supervisor.append(asyncio.get_event_loop().create_task(self._supervise(errand)))
            supervisor[0].add_done_callback(lambda _: server.stop())

        _pool_connections()
        self.listener.setblocking(False)
        server = RestingServer(
            application,
            endpoints=[f"fd:fileno={os.dup(self.listener.fileno())}"],
            signal_handlers=False,  # its own would drop every call at once
            websocket_max_message_size=LARGEST_FRAME,
            websocket_max_frame_size=LARGEST_FRAME,
            ready_callable=start,
        )
        import_module(settings.ROOT_URLCONF)
        load_language(DEFAULT_LANGUAGE, Catalogue(()))
        prepare_heap()
        server.run()
        supervisor[0].result()

    async def _supervise(self, errand: Errand) -> None:
        workers = [Child("worker")] if self.with_worker else []
        carriers = []
        if self.exchange:
            descriptor = self.exchange.fileno()
            carriers = [Child("simulate_carrier", f"--fd={descriptor}", keep_open=(descriptor,))]
        warming = asyncio.create_task(keep_warm())
        watching = asyncio.create_task(keep_watch())
        offering = asyncio.create_task(_offer_to_take_calls())
        trimming = asyncio.create_task(trim_after_calls())
        running = asyncio.ensure_future(errand(self.address))
        try:
            while not self.stop and not (running.done() and running.result()):
                await asyncio.sleep(POLL_SECONDS)
                for child in workers + carriers:
                    child.revive()
        finally:
            running.cancel()
            offering.cancel()
            trimming.cancel()
            for child in workers:
                child.signal(STOP_DIALLING)  # it still has orders to file and alerts to send
            await self._drain()
            await asyncio.gather(*(child.stop() for child in workers))
            await _finalise_ended_calls()
            warming.cancel()
            watching.cancel()
            await asyncio.wait([watching])
            await close_connections()
            await asyncio.gather(*(child.stop() for child in carriers))

    async def _drain(self) -> None:
        """Wait for live calls and ringing phones. A second signal has the agent say goodbye."""
        switchboard.closing = True
        await asyncio.sleep(LAST_DIAL_SECONDS)
        since, signals = timezone.now(), max(self.stop.signals, 1)
        if switchboard:
            logger.warning("Letting %d calls finish. Signal again to end them.", len(switchboard))
        with suppress(TimeoutError):
            async with asyncio.timeout(LONGEST_CALL):
                while self.stop.signals <= signals and (await _expecting(since) or switchboard):  # noqa: ASYNC110
                    await asyncio.sleep(POLL_SECONDS)
        with suppress(TimeoutError):
            async with asyncio.timeout(GOODBYE_SECONDS):
                switchboard.end_all()
                while switchboard:  # noqa: ASYNC110
                    await asyncio.sleep(POLL_SECONDS)


async def _offer_to_take_calls() -> None:
    """The clusters dial only while some web process does this."""

    def offer() -> None:
        if not Dialler.objects.filter(pk=1).update(web_seen_at=timezone.now()):
            Dialler.objects.get_or_create(pk=1, defaults={"web_seen_at": timezone.now()})

    poller = Poller("offer")
    while True:
        try:
            await poller.run(offer)
        except Error as error:
            logger.warning("The database is not taking writes: %s", error)
        await asyncio.sleep(WEB_GONE_AFTER.total_seconds() / 3)


@database_sync_to_async
def _expecting(since: datetime) -> bool:
    """Whether a call placed before then may yet connect. Later ones are other servers' concern."""
    now = timezone.now()
    placed = Call.objects.live().filter(connected_at=None, started_at__lte=since)
    ringing = placed.exclude(sid="", started_at__lt=now - STATUS_LATE_AFTER)
    try:
        return ringing.filter(started_at__gt=now - RINGS_AT_MOST).exists()
    except Error:
        return False


@database_sync_to_async
def _finalise_ended_calls() -> None:
    """Or the last orders would stay hidden from staff until a worker next runs."""
    ended = Call.objects.filter(finalised=False, ended_at__isnull=False)
    try:
        for call_id in ended.values_list("pk", flat=True):
            finalise(call_id=call_id, now=timezone.now())
    except Exception:
        logger.exception("Some calls are left for the next start to finalise")
