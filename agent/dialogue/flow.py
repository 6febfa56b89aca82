"""The dialogue's one step: a state and an event give the next state and a turn.

Danger is looked for first, then the ways of leaving, then asides, and only then is the utterance
taken as an answer. A yes confirms only while `State.armed`, which every step clears and only
`played` sets.
"""

from dataclasses import replace

from agent.dialogue import endings, identity, listening, ordering, repair
from agent.dialogue.draft import offered
from agent.dialogue.events import Event, Heard, NotStored, Pressed, Signal
from agent.dialogue.questions import speaker
from agent.dialogue.review import order_lines, proposed_lines
from agent.dialogue.state import AWAITING, Move, Question, Scene, State
from agent.dialogue.turn import Caller, CustomerStatus, Outcome, SpeakLanguage, SpeakSlower, Turn
from agent.understanding.meaning import Awaiting, Context, Intent, Meaning

MOST_TURNS = 80
KEYS = {"1": Intent.YES, "2": Intent.NO, "0": Intent.HUMAN}


def step(state: State, event: Event, scene: Scene) -> tuple[State, Turn] | None:
    """None when the event changes nothing and needs no answer."""
    scene = scene.seen_from(state)
    move = _move(state, event, scene)
    if move is None:
        return None
    scene = scene.seen_from(move.state)
    known = _own_choices(state, scene)
    if new := tuple(each for each in _own_choices(move.state, scene) if each not in known):
        move = move.after(facts=new)
    if move.state.question and state.turn_number >= MOST_TURNS:
        last = endings.leave_to_staff(move.state, "The call ran too long", scene, "cannot_go_on")
        move = last.after(facts=move.facts)
    if move.state.question and not move.state.introduced and not move.holding:
        move = move.after(speaker(scene).introduction(scene.shop, inbound=scene.inbound))
    state = replace(
        move.state,
        turn_number=state.turn_number + 1,
        phrases=len(move.speech),
        phrases_played=0,
        holding=move.holding,
    )
    return state, Turn(
        speech=move.speech,
        awaiting=awaiting(state),
        action=move.action,
        facts=move.facts,
        lines=order_lines(state, scene),
        customer_status=_customer_status(state),
        outcome=state.outcome,
        holding=move.holding,
        transfer=move.transfer,
        proposed=proposed_lines(state, scene),
        caller=_caller(state, scene),
    )


def played(state: State, turn_number: int, phrases: int) -> State:
    """Note how many of a turn's phrases reached the customer."""
    if turn_number != state.turn_number:
        return state
    # Until it has been heard, the introduction is the first phrase of every turn.
    introduced = state.introduced or (phrases > 0 and not state.holding)
    return replace(state, phrases_played=phrases, introduced=introduced)


def awaiting(state: State) -> Awaiting | None:
    return AWAITING[state.question] if state.question else None


def context(state: State, scene: Scene) -> Context:
    """What understanding needs to know of the conversation so far."""
    scene = scene.seen_from(state)
    line = state.asked_line if state.question in (Question.CHOICE, Question.QUANTITY) else None
    draft = tuple(line.item for line in state.draft)
    if state.question is Question.OFFER:
        with_offer = (*draft, state.offers[0])
        return Context(scene.now, Awaiting.QUANTITY, scene.customer, with_offer, len(draft))
    return Context(
        now=scene.now,
        awaiting=awaiting(state) or Awaiting.ORDER,
        customer=scene.customer,
        draft=draft,
        asked_line=line,
        offered=() if line is None else offered(state.draft[line], scene),
    )


def _move(state: State, event: Event, scene: Scene) -> Move | None:
    match event:
        case Heard():
            return listening.hear(state, event, scene)
        case Pressed(digit):
            if digit not in KEYS:
                return None
            heard = Heard(f"[{digit}]", Meaning(KEYS[digit]), keyed=True)
            return listening.hear(state, heard, scene)
        case NotStored(turn):
            return endings.not_stored(state, turn, scene)
        case Signal.TRANSFER_FAILED if state.outcome is Outcome.TRANSFERRED:
            reason = "Asked for a person, and nobody picked up"
            return endings.leave_to_staff(state, reason, scene, "nobody_picked_up")
        case _:
            return _signal(state, event, scene) if state.question else None


def _signal(state: State, signal: Signal, scene: Scene) -> Move | None:
    match signal:
        case Signal.OPEN if state.turn_number < 0:
            return identity.greet(state, scene)
        case Signal.SILENCE if state.question is Question.NEXT and state.draft:
            return ordering.advance(state, scene)
        case Signal.SILENCE:
            return repair.silence(state, scene)
        case Signal.MACHINE if not (state.answered or scene.inbound):
            return endings.machine(state, scene)
        case Signal.FAILURE:
            reason = "The agent could not hear or speak"
            return endings.leave_to_staff(state, reason, scene, "cannot_go_on", Outcome.FAILED)
        case Signal.TIME_UP:
            return endings.leave_to_staff(state, "The call was cut short", scene, "cannot_go_on")
        case Signal.HUNG_UP:
            return endings.end(state, Outcome.HUNG_UP, scene)
        case _:
            return None


def _caller(state: State, scene: Scene) -> Caller:
    if not state.identified:
        return Caller.UNKNOWN
    if state.proxy:
        return Caller.PROXY
    return Caller.STRANGER if state.stranger and scene.customer.name else Caller.CUSTOMER


def _own_choices(state: State, scene: Scene) -> list[SpeakLanguage | SpeakSlower]:
    """The language and pace to remember: not what somebody else on their phone asked for."""
    if _caller(state, scene) is not Caller.CUSTOMER:
        return []
    language = [SpeakLanguage(state.language)] if state.language else []
    return [*language, SpeakSlower()] if state.slow else [*language]


def _customer_status(state: State) -> CustomerStatus:
    if state.agreed:
        return CustomerStatus.ORDER_PLACED
    if state.outcome in (Outcome.NOTHING_NEEDED, Outcome.OPT_OUT):
        return CustomerStatus.NOT_INTERESTED
    if state.callback_promised:
        return CustomerStatus.CALLBACK_SCHEDULED
    spoke = state.answered or state.outcome is Outcome.EMERGENCY
    return CustomerStatus.CONTACTED if spoke else CustomerStatus.PENDING
