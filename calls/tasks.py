"""django-q tasks. Each may be delivered twice, and takes nothing but ids."""

import logging
from collections.abc import Callable
from datetime import timedelta
from typing import Any

from django.utils import timezone

from calls.dialling.campaigns import finish_campaigns
from calls.dialling.claims import claim_dials
from calls.dialling.halting import halted
from calls.dialling.placing import place_calls
from calls.dialling.staleness import withdraw_stale_calls
from calls.finalising import finalise
from calls.lifecycle import check_in, sweep
from calls.models import Call
from calls.typed import close_idle
from pharmacy.imports.uploads import remove_stale_uploads

logger = logging.getLogger(__name__)

BATCHES_A_TICK = 20


def run_dial_queue() -> None:
    _whatever_fails(withdraw_stale_calls, now=timezone.now())
    for _ in range(BATCHES_A_TICK):
        if halted() or not (calls := claim_dials()):
            return
        place_calls(calls=calls)


def finalise_call(call_id: int) -> None:
    finalise(call_id=call_id, now=timezone.now())
    finish_campaigns()


def tidy_up() -> None:
    now = timezone.now()
    check_in()
    forgotten = Call.objects.filter(finalised=False, ended_at__lt=now - timedelta(seconds=5))
    for call_id in forgotten.values_list("pk", flat=True):
        _whatever_fails(finalise, call_id=call_id, now=now)
    _whatever_fails(finish_campaigns)
    _whatever_fails(remove_stale_uploads)
    _whatever_fails(close_idle, now=now)
    sweep(now=timezone.now())  # last, as it may wait on the carrier


def _whatever_fails(chore: Callable[..., object], **arguments: Any) -> None:
    """One bad row must not keep every later chore undone for ever."""
    try:
        chore(**arguments)
    except Exception:
        logger.exception("%s failed with %s", chore.__name__, arguments)
