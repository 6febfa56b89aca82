"""What follows a call: its outcome and transcript, the customer's status, a retry or a callback."""

from datetime import datetime, timedelta

from django.db import transaction
from pydantic import TypeAdapter

from agent.dialogue.turn import Line
from calls.costs.metering import meter_call
from calls.dialling.campaigns import UNANSWERED
from calls.dialling.queue import cancel_dials, hand_to_staff, lock_queue
from calls.dialling.rules import next_calling_time
from calls.memory.noting import note_when_committed
from calls.models import Call, Campaign, Dial, Turn
from calls.models.queue import ATTEMPTS
from calls.recording import save_order, transcript
from pharmacy.models import Callback, Customer, Order, Shop

# Not a divisor of the calling day, so that each try falls at another hour.
RETRY_AFTER = timedelta(hours=3, minutes=20)
RETRY_SOON_AFTER = timedelta(minutes=20)
SETTLED = (Call.Outcome.ORDER, Call.Outcome.NOTHING_NEEDED)
CARRIER_OUTCOMES = {
    Call.Status.BUSY: Call.Outcome.BUSY,
    Call.Status.NO_ANSWER: Call.Outcome.NO_ANSWER,
    Call.Status.CANCELLED: Call.Outcome.NO_ANSWER,
    Call.Status.FAILED: Call.Outcome.FAILED,
    Call.Status.COMPLETED: Call.Outcome.FAILED,  # picked up, but it never reached the agent
}
FOR_STAFF = {
    Call.Outcome.DO_NOT_DISTURB: "The carrier refused: the number is on the do-not-disturb list.",
    Call.Outcome.INVALID_NUMBER: "The carrier refused: the number is not valid.",
    Call.Outcome.UNKNOWN: "It is not known whether the call rang, so it was not repeated.",
    Call.Outcome.FAILED: "The call failed before it was finished.",
}


@transaction.atomic
def finalise(*, call_id: int, now: datetime) -> None:
    """Runs once for an ended call, however often it is asked."""
    lock_queue()
    if not Call.objects.filter(pk=call_id, finalised=False, ended_at__isnull=False).update(
        finalised=True
    ):
        return
    call = Call.objects.select_related("dial__callback", "dial__campaign").get(pk=call_id)
    turns = list(call.turns.all())
    cut_off = bool(turns) and turns[-1].result["awaiting"] is not None
    if cut_off and turns[-1].lines:  # its process died before the hang-up could save the draft
        lines = TypeAdapter(list[Line]).validate_python(turns[-1].lines)
        save_order(call=call, lines=lines, notes=call.order.notes if call.order else "")
    Order.objects.filter(pk=call.order_id or 0).update(in_progress=False)
    call.outcome = call.outcome or _outcome(call, turns, cut_off=cut_off)
    call.transcript = transcript(turns)
    call.save(update_fields=["outcome", "transcript"])
    if call.connected_at and call.ended_at:
        seconds = round((call.ended_at - call.connected_at).total_seconds())
        Call.objects.filter(pk=call.pk, duration=None).update(duration=seconds)
    meter_call(call_id=call.pk)
    if turns and call.outcome not in UNANSWERED:
        status = turns[-1].result["agent_action"]["customer_status"]
        Customer.objects.filter(pk=call.customer_id).update(status=status)
    _follow_up(call, now)
    note_when_committed(call=call, turns=turns)


def _outcome(call: Call, turns: list[Turn], *, cut_off: bool) -> str:
    if not turns:
        return CARRIER_OUTCOMES.get(Call.Status(call.status), Call.Outcome.UNKNOWN)
    if cut_off and turns[-1].outcome == Call.Outcome.HUNG_UP:
        return Call.Outcome.FAILED
    return turns[-1].outcome


def _follow_up(call: Call, now: datetime) -> None:
    dial = call.dial
    if call.outcome in SETTLED:
        # They have been served, so a call that was waiting for them would be a second one.
        waiting = Dial.objects.filter(customer_id=call.customer_id).exclude(callback__calls=call)
        cancel_dials(dials=waiting, note="They have been in touch since")
    if call.outcome in FOR_STAFF:
        _ask_staff(call, FOR_STAFF[Call.Outcome(call.outcome)], now)
    elif dial and call.outcome in (*UNANSWERED, Call.Outcome.NOT_PLACED):
        _retry(call, dial, now)
    elif dial and dial.callback_id:
        Callback.objects.filter(pk=dial.callback_id).update(status=Callback.Status.DONE)


def _ask_staff(call: Call, reason: str, now: datetime) -> None:
    dial = call.dial or Dial(customer_id=call.customer_id)
    if dial.callback or not call.callbacks.filter(kind=Callback.Kind.STAFF).exists():
        call.callbacks.add(hand_to_staff(dial=dial, reason=reason, now=now))


def _retry(call: Call, dial: Dial, now: datetime) -> None:
    campaign = dial.campaign
    cancelled = campaign and campaign.status == Campaign.Status.CANCELLED
    if cancelled or call.end_request == Call.EndRequest.STAFF:
        return
    if dial.attempt >= (campaign.attempts if campaign else ATTEMPTS):
        tries = "1 try" if dial.attempt == 1 else f"{dial.attempt} tries"
        _ask_staff(call, f"Not reached in {tries}. Last: {call.get_outcome_display()}.", now)
        return
    if Dial.objects.waiting().filter(customer_id=dial.customer_id).exists():
        return
    soon = dial.callback_id or call.outcome == Call.Outcome.NOT_PLACED
    paused = campaign and campaign.status == Campaign.Status.PAUSED
    Dial.objects.create(
        customer_id=dial.customer_id,
        campaign=campaign,
        callback_id=dial.callback_id,
        reason=dial.reason,
        attempt=dial.attempt + 1,
        due_at=next_calling_time(Shop.load(), now + (RETRY_SOON_AFTER if soon else RETRY_AFTER)),
        status=Dial.Status.PAUSED if paused else Dial.Status.QUEUED,
    )
