"""Gives freed memory back to the system when the calls are over. Only glibc needs telling."""

import asyncio
import ctypes
import gc

from calls.switchboard import switchboard

POLL_SECONDS = 5
M_ARENA_MAX = -8  # from malloc.h

_libc = ctypes.CDLL(None)
_IS_GLIBC = hasattr(_libc, "malloc_trim")


def share_one_heap() -> None:
    """Or each request's thread may get a heap of its own, whose end is never trimmed."""
    if _IS_GLIBC:
        _libc.mallopt(M_ARENA_MAX, 1)


async def trim_after_calls() -> None:
    was_busy = False
    while _IS_GLIBC:
        await asyncio.sleep(POLL_SECONDS)
        if was_busy and not switchboard:
            gc.collect()  # a call leaves cycles, and full collections are rare
            _libc.malloc_trim(0)
        was_busy = bool(switchboard)
