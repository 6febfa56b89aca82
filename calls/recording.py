"""Storing what a conversation reports: its turns, and the facts that they carry."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict

from django.db import transaction
from django.utils import timezone

from agent.dialogue import turn as facts
from agent.dialogue import turn_object
from agent.ledger import Entry, TurnPlayed, TurnTaken
from calls.alerts.chasing import raise_alert, report_shortage
from calls.dialling.queue import block_number, lock_queue, queue_callback
from calls.models import Call, Turn, UnansweredQuestion
from pharmacy.models import Callback, Customer, Medicine, Order, OrderLine


def record(*, call_id: int, entry: Entry) -> None:
    if isinstance(entry, TurnPlayed):
        Turn.objects.filter(call_id=call_id, number=entry.number).update(
            played=entry.played, cut=entry.cut, timings_ms=dict(entry.timings_ms)
        )
    saved = isinstance(entry, TurnPlayed) or _record_turn(call_id, entry)
    # A chat goes on after its call has closed, and danger is heard at any time.
    if (closed := Call.objects.filter(pk=call_id, finalised=True)).exists():
        closed.update(transcript=transcript(Turn.objects.filter(call_id=call_id)))
    if not saved:
        raise RuntimeError("The call was closed as idle, and its order is with staff")


def transcript(turns: Iterable[Turn]) -> str:
    """What was really heard and played, with a mark where the agent was cut short."""
    lines = []
    for turn in turns:
        if turn.heard:
            lines.append(f"Customer: {turn.heard}")
        if turn.played:
            lines.append(f"Agent: {turn.played}{' [cut off]' if turn.cut else ''}")
    return "\n".join(lines)


@transaction.atomic
def _record_turn(call_id: int, entry: TurnTaken) -> bool:
    """False if it claims to save an order that can no longer be saved. The turn is kept."""
    turn = entry.turn
    if any(map(_changes_queue, turn.facts)):
        lock_queue()
    Turn.objects.create(
        call_id=call_id,
        number=entry.number,
        heard=entry.heard,
        caller=turn.caller,
        result=turn_object(turn),
        lines=[asdict(line) for line in turn.lines],
        outcome=turn.outcome,
        by_model=entry.by_model,
    )
    if turn.facts:
        call = Call.objects.select_for_update(no_key=True).get(pk=call_id)
        for fact in _not_yet_stored(call, entry):
            _store(call, fact)
        return not (call.finalised and turn.action is facts.Action.SAVE_ORDER)
    return True


def _not_yet_stored(call: Call, entry: TurnTaken) -> Sequence[facts.Fact]:
    """Writes keep their order, so a turn that was only late has landed by now."""
    first = entry.repeats
    if first and call.turns.filter(number=first.number).exists():
        return [fact for fact in entry.turn.facts if fact not in first.turn.facts]
    return entry.turn.facts


def _changes_queue(fact: facts.Fact) -> bool:
    if isinstance(fact, facts.SaveCallback):
        return fact.kind == facts.CallbackKind.AGENT
    return isinstance(fact, facts.OptOut)


def _store(call: Call, fact: facts.Fact) -> None:
    customer = Customer.objects.filter(pk=call.customer_id)
    match fact:
        case facts.SaveOrder() if call.finalised:
            pass  # the turn holds the draft, and an alert or a callback beside it must be kept
        case facts.SaveOrder():
            save_order(call=call, lines=fact.lines, notes=fact.notes)
        case facts.SaveCallback():
            _save_callback(call, fact)
        case facts.RaiseAlert():
            raise_alert(call=call, category=fact.category, heard=fact.heard)
        case facts.NoteQuestion():
            UnansweredQuestion.objects.create(
                call=call, customer_id=call.customer_id, **asdict(fact)
            )
        case facts.OptOut() if call.phone:  # a withheld number cannot be rung
            block_number(phone=call.phone, reason="Asked the agent")
        case facts.WrongNumber():
            customer.update(wrong_number=True)
        case facts.SpeakSlower():
            customer.update(slow_voice=True)
        case facts.SpeakLanguage():
            customer.update(language=fact.language)


def save_order(*, call: Call, lines: Sequence[facts.Line], notes: str = "") -> None:
    """Write the call's one order, replacing what it held."""
    order = call.order
    if order is None:
        if not lines:
            return
        order = Order(customer_id=call.customer_id, simulated=call.simulated)
    else:
        order.lines.all().delete()
    order.notes, order.in_progress = notes, not call.finalised
    order.status = Order.Status.REVIEW if lines else Order.Status.CANCELLED
    order.save()
    call.order = order
    call.save(update_fields=["order"])
    codes = [line.code for line in lines if line.code]
    ids = dict(Medicine.objects.filter(code__in=codes).values_list("code", "pk"))
    OrderLine.objects.bulk_create(
        _order_line(order, line, ids.get(line.code or "")) for line in lines
    )


def _order_line(order: Order, line: facts.Line, medicine_id: int | None) -> OrderLine:
    reason = line.reason
    if not reason and not line.confirmed:
        reason = "The call ended before the customer confirmed it"
    elif not reason and not (medicine_id and line.quantity):
        reason = "The medicine or its amount is not known"
    return OrderLine(
        order=order,
        medicine_id=medicine_id,
        quantity=line.quantity,
        unit=line.unit or "",
        heard=line.heard,
        confidence=line.confidence,
        candidates=list(line.candidates),
        reason=reason[:500],
        confirmed=line.confirmed,
        out_of_stock=line.out_of_stock,
        state=OrderLine.State.REVIEW if reason else OrderLine.State.SURE,
    )


def _save_callback(call: Call, fact: facts.SaveCallback) -> None:
    medicine = Medicine.objects.filter(code=fact.code).first() if fact.code else None
    same = Callback.objects.filter(
        customer_id=call.customer_id,
        kind=fact.kind,
        medicine=medicine,
        status=Callback.Status.PENDING,
    )
    # One wait for stock serves every call; other callbacks belong to the call that made them.
    callback = (same if medicine else same.filter(calls=call)).first() or Callback(
        customer_id=call.customer_id, kind=fact.kind, medicine=medicine
    )
    callback.reason = fact.reason
    callback.due_at = fact.due_at
    if fact.kind == facts.CallbackKind.STAFF and not fact.due_at:
        callback.due_at = timezone.now()
    callback.save()
    call.callbacks.add(callback)
    if medicine and fact.kind == facts.CallbackKind.STOCK:
        report_shortage(call=call, medicine=str(medicine))
    if fact.kind == facts.CallbackKind.AGENT:
        queue_callback(callback=callback)
