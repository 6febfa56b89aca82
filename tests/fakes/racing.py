"""Two requests at the same moment, on a connection each."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from threading import Barrier, BrokenBarrierError
from unittest.mock import patch

from django.db import connection


def twice_at_once(act, *, meeting_after):
    """Both results. The first to finish that function waits there, unless a lock bars the other."""
    meeting, (owner, name) = Barrier(2), meeting_after
    real = getattr(owner, name)

    def then_wait(*args, **kwargs):
        result = real(*args, **kwargs)
        with suppress(BrokenBarrierError):
            meeting.wait(0.3)
        return result

    def run(_):
        try:
            return act()
        finally:
            connection.close()

    with patch.object(owner, name, then_wait), ThreadPoolExecutor(2) as pool:
        return list(pool.map(run, range(2)))
