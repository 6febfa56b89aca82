"""Keeps the web process from growing over a campaign."""

import asyncio
import ctypes
import gc

from calls.switchboard import switchboard

POLL_SECONDS = 5
M_ARENA_MAX = -8  # from malloc.h

_libc = ctypes.CDLL(None)
_IS_GLIBC = hasattr(_libc, "malloc_trim")


def prepare_heap() -> None:
    """Call once all that lasts until exit is loaded, and before any request."""
    gc.freeze()  # or each full collection would stall every call to scan it
    gc.collect()
    young, middling, _ = gc.get_threshold()
    gc.set_threshold(young, middling, 0)  # a call leaves cycles that only full collections find
    if _IS_GLIBC:
        _libc.mallopt(M_ARENA_MAX, 1)  # the end of a thread's own heap is never trimmed


async def trim_after_calls() -> None:
    """glibc keeps freed memory until it is told to give it back."""
    was_busy = False
    while _IS_GLIBC:
        await asyncio.sleep(POLL_SECONDS)
        if was_busy and not switchboard:
            gc.collect()
            _libc.malloc_trim(0)
        was_busy = bool(switchboard)
