"""After a call: note what will help on the next one, each thing with the turn that it came from."""

import asyncio
from collections.abc import Iterator, Sequence
from itertools import pairwise

from django.conf import settings
from django.db import transaction

from agent import scene
from agent.memory.model import by_model, worth_asking
from agent.memory.notes import Habit, Note, Said, by_rules, says_stopped
from agent.understanding.meaning import Awaiting
from agent.vendors.connections import close_connections
from agent.vendors.meter import charging
from calls.costs.metering import store_usage
from calls.memory.keeping import keep, outranking
from calls.models import Call, Memory, Turn, UnreadCall
from calls.vendors import language_model
from pharmacy.history import purchases
from pharmacy.models import Callback, Medicine
from pharmacy.models.shop import EARLIEST_CALL, LATEST_CALL
from pharmacy.substances import ingredients

Kind, Source = Memory.Kind, Memory.Source
NOT_THE_CUSTOMER = (Call.Outcome.WRONG_NUMBER, Call.Outcome.MACHINE, Call.Outcome.OPT_OUT)
READ_AT_ONCE = 10


def note_when_committed(*, call: Call, turns: Sequence[Turn]) -> None:
    """For the transaction that ends a call, which noting must neither prolong nor fail.

    The call stays unread until that is done, so the worker makes up for a crash.
    """
    if not _tells_of_the_customer(call, turns):
        return
    unread = UnreadCall.objects.filter(pk=UnreadCall.objects.create(call=call).pk)

    def note() -> None:
        _note_by_rules(call, turns)
        if _for_the_model(call, turns):
            unread.update(read_by_rules=True)
        else:
            unread.delete()

    transaction.on_commit(note, robust=True)


def read_unread_calls() -> None:
    """The slow part, which may ask the model. A call is read at most once."""
    waiting = UnreadCall.objects.select_related("call__customer").order_by("-pk")
    for unread in waiting[:READ_AT_ONCE]:
        call = unread.call
        if UnreadCall.objects.filter(pk=unread.pk).delete()[0] and (turns := [*call.turns.all()]):
            if not unread.read_by_rules:  # again would bring back what staff have since forgotten
                _note_by_rules(call, turns)
            if asked := _for_the_model(call, turns):
                _note_by_model(call, turns, asked)


def _tells_of_the_customer(call: Call, turns: Sequence[Turn]) -> bool:
    rehearsal = call.simulated and not call.customer.is_sample
    if len(turns) < 2 or rehearsal or not call.customer.name:
        return False
    return call.outcome not in NOT_THE_CUSTOMER and turns[-1].caller != Turn.Caller.STRANGER


def _note_by_rules(call: Call, turns: Sequence[Turn]) -> None:
    speaker = scene.Customer(call.customer.name)
    _keep_habits(call, turns, by_rules(_said(turns), speaker), Source.RULES)
    for memory in (*_owed(turns), *_promised(call, turns), *_changed(call, turns, speaker)):
        memory.customer, memory.source = call.customer, Source.RULES
        keep(memory=memory)


def _for_the_model(call: Call, turns: Sequence[Turn]) -> list[Said]:
    """The turns in which it might find more than the rules did."""
    if call.simulated or not settings.MODELS:
        return []
    said, speaker = _said(turns), scene.Customer(call.customer.name)
    known = {note.habit for note in by_rules(said, speaker)}
    return worth_asking(said, speaker, known | _beyond_the_caller(turns))


def _beyond_the_caller(turns: Sequence[Turn]) -> set[Habit]:
    """Anyone else's hour, title and pace are their own, and not the customer's."""
    own = turns[-1].caller == Turn.Caller.CUSTOMER
    return set() if own else set(Habit) - {Habit.ANSWERED_BY}


def _note_by_model(call: Call, turns: Sequence[Turn], asked: Sequence[Said]) -> None:
    model, speaker = language_model(), scene.Customer(call.customer.name)

    async def ask() -> list[Note]:
        try:
            return await by_model(asked, speaker, model) if model else []
        finally:
            await close_connections()

    with charging(call.pk):
        notes = asyncio.run(ask())
    store_usage()
    known = {note.habit for note in by_rules(_said(turns), speaker)}
    with transaction.atomic():
        if Call.objects.filter(pk=call.pk).exists():  # they may have been erased meanwhile
            _keep_habits(call, turns, [n for n in notes if n.habit not in known], Source.MODEL)


def _said(turns: Sequence[Turn]) -> list[Said]:
    return [
        Said(
            turn.number,
            turn.heard,
            turn.created_at,
            Awaiting(before.result["awaiting"] or Awaiting.ORDER),
            rung_back=bool(turn.result["agent_action"]["callback_time"]),
        )
        for before, turn in pairwise(turns)
        if turn.heard
    ]


def _keep_habits(call: Call, turns: Sequence[Turn], notes: list[Note], source: str) -> None:
    numbered = {turn.number: turn for turn in turns}
    for note in notes:
        if (
            note.habit is Habit.HOUR
            and not EARLIEST_CALL.hour <= int(note.value) < LATEST_CALL.hour
        ):
            continue
        turn = numbered[note.turn]
        if note.habit in _beyond_the_caller(turns) or _cleared_since(call, turn, note.habit):
            continue
        if not note.value:
            call.customer.memories.filter(kind=note.habit).exclude(outranking(turn)).delete()
            continue
        memory = Memory(customer=call.customer, kind=note.habit, value=note.value, source=source)
        memory.turn = turn
        keep(memory=memory)


def _cleared_since(call: Call, turn: Turn, habit: Habit) -> bool:
    """A later call that cleared it left no memory to outrank this turn."""
    speaker = scene.Customer(call.customer.name)
    later = call.customer.calls.filter(turns__gt=turn.pk, finalised=True).exclude(pk=call.pk)
    return any(
        note.habit is habit and not note.value
        for each in later.distinct()
        if _tells_of_the_customer(each, turns := list(each.turns.all()))
        for note in by_rules(_said(turns), speaker)
    )


def _first_with(code: str, turns: Sequence[Turn]) -> Turn:
    return next(turn for turn in turns if any(line["code"] == code for line in turn.lines))


def _owed(turns: Sequence[Turn]) -> Iterator[Memory]:
    codes = [line["code"] for line in turns[-1].lines if line["out_of_stock"]]
    for medicine in Medicine.objects.filter(code__in=codes):
        yield Memory(kind=Kind.OWED, medicine=medicine, turn=_first_with(medicine.code, turns))


def _promised(call: Call, turns: Sequence[Turn]) -> Iterator[Memory]:
    """A callback made during the call was promised in the turn that stored it."""
    pending = call.callbacks.filter(status=Callback.Status.PENDING, created_at__lte=call.ended_at)
    for callback in pending:
        earlier = [turn for turn in turns if turn.played and turn.created_at <= callback.created_at]
        if earlier:
            value = f"{callback.get_kind_display()}. {callback.reason}"
            yield Memory(kind=Kind.PROMISE, value=value, callback=callback, turn=earlier[-1])


def _changed(call: Call, turns: Sequence[Turn], speaker: scene.Customer) -> Iterator[Memory]:
    """A medicine that they have had, and now ask for in another form or say is stopped."""
    had = _taken_before(call)
    wanted = {line["code"] for line in turns[-1].lines} - {None}
    medicines = Medicine.objects.in_bulk({*had, *wanted}, field_name="code")
    dropped = [medicines[code] for code in had if code not in wanted]
    for new in (medicines[code] for code in sorted(wanted - {*had}) if code in medicines):
        if old := next((each for each in dropped if _alike(each, new)), None):
            dropped.remove(old)
            turn = _first_with(new.code, turns)
            yield Memory(kind=Kind.CHANGE, value=turn.heard, medicine=old, instead=new, turn=turn)
    for before, turn in pairwise(turns):
        gone = _listed(before) - _listed(turn)
        if gone and turn.result["awaiting"] and says_stopped(turn.heard, speaker):
            for old in (each for each in dropped if each.code in gone):
                yield Memory(kind=Kind.CHANGE, value=turn.heard, medicine=old, turn=turn)


def _taken_before(call: Call) -> list[str]:
    """Codes, without what staff marked as stopped. What they most surely take now comes first."""
    stopped = dict(call.customer.usual_medicines.values_list("medicine__code", "stopped"))
    bought = [each.code for each in purchases(call.customer, but=call.order)]
    return [code for code in dict.fromkeys([*sorted(stopped), *bought]) if not stopped.get(code)]


def _listed(turn: Turn) -> set[str]:
    return {item["code"] for item in turn.result["agent_action"]["order_details"]["items"]}


def _alike(one: Medicine, other: Medicine) -> bool:
    """Of one brand, or with the same ingredients."""
    brands = [medicine.name.lower().split()[:1] for medicine in (one, other)]
    contents = ingredients(one)
    return brands[0] == brands[1] or (bool(contents) and contents == ingredients(other))
