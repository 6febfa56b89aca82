"""Daphne, leaving a socket unread when its application asks for that or has fallen behind."""

import asyncio
from typing import Any

from daphne.server import Server

from calls.streams.intake import REST_EXTENSION, REST_SECONDS

MOST_WAITING = 100  # frames; any more wait in the kernel, and then with their sender


class Inbox:
    """Daphne's own queue would take frames without limit, as while a call waits for a lock."""

    def __init__(self, queue: asyncio.Queue[Any], transport: Any) -> None:
        self._queue, self._transport = queue, transport
        self._loop = asyncio.get_running_loop()
        self._resting = False

    def put_nowait(self, message: dict[str, Any]) -> None:
        self._queue.put_nowait(message)
        if self._queue.qsize() > MOST_WAITING:
            self.rest_until(self._loop.time() + REST_SECONDS)

    def rest_until(self, moment: float) -> None:
        if not self._resting:
            self._resting = True
            self._transport.pauseProducing()
            self._loop.call_at(moment, self._wake)

    def _wake(self) -> None:
        if self._queue.qsize() > MOST_WAITING and self._transport.connected:
            self._loop.call_later(REST_SECONDS, self._wake)
        else:
            self._resting = False
            self._transport.resumeProducing()


class RestingServer(Server):
    def create_application(self, protocol: Any, scope: dict[str, Any]) -> Any:
        if scope["type"] != "websocket":
            return super().create_application(protocol, scope)
        extensions = scope["extensions"] = {}  # the application has yet to start
        inbox = Inbox(super().create_application(protocol, scope), protocol.transport)
        extensions[REST_EXTENSION] = inbox.rest_until
        return inbox
