"""What the customer may say in any state, most urgent first. The rest answers the question."""

from dataclasses import replace
from datetime import timedelta

from agent.dialogue import answering, endings, identity, naming, offers, ordering, usual_answers
from agent.dialogue.draft import amend, open_offers
from agent.dialogue.events import Heard
from agent.dialogue.hours import callable_time
from agent.dialogue.identity import IDENTITY_QUESTIONS
from agent.dialogue.questions import ask, ask_again, speaker
from agent.dialogue.repair import MOST_FAILURES, failed, give_up, not_following
from agent.dialogue.state import Move, Question, Scene, State
from agent.dialogue.turn import Action, RaiseAlert
from agent.memory.notes import title_asked_for
from agent.scene import INDIA
from agent.understanding.meaning import Cue, Intent, Meaning

ALERTS = {Intent.SIDE_EFFECT: "side_effect", Intent.MEDICAL_QUESTION: "medical_question"}
BESIDE_A_LANGUAGE = frozenset({*ALERTS, Intent.OPT_OUT, Intent.WRONG_NUMBER, Intent.HUMAN})
# A guess ends no call: these phrases ask for plainer words, and a callback asks for its time.
IF_YOU_MEAN = {
    Intent.NOTHING_NEEDED: "if_nothing_needed",
    Intent.OPT_OUT: "if_no_calls",
    Intent.WRONG_NUMBER: "if_wrong_number",
    Intent.HUMAN: "if_a_person",
}
LATER = timedelta(hours=2)  # "call later", and they will not say when; then on the hour


def in_danger(meaning: Meaning) -> bool:
    return meaning.intent is Intent.EMERGENCY or Cue.SELF_HARM in meaning.cues


def only_asks(meaning: Meaning) -> bool:
    """Questions and nothing else, which leave the dialogue nothing to ask in return."""
    asks = meaning.intent is Intent.QUESTION and bool(meaning.enquiries) and meaning.accounted_for
    more = meaning.items or meaning.removed or meaning.language or meaning.cues - {Cue.AFFIRMS}
    return asks and not more


def hear(state: State, heard: Heard, scene: Scene) -> Move | None:
    meaning = heard.meaning
    if in_danger(meaning):
        state = amend(state, meaning, scene) if state.question else state
        return endings.emergency(state, heard.text, scene, self_harm=Cue.SELF_HARM in meaning.cues)
    if state.question is None:
        return _after_the_end(state, heard, scene)
    if Cue.MACHINE in meaning.cues and not (state.answered or scene.inbound):
        return endings.machine(state, scene)
    state = identity.noting_identity(state, meaning)
    if state.identified or meaning.intent is not Intent.UNCLEAR:
        state = replace(state, answered=True)
    respond = _with_answers
    if meaning.language:
        # Whatever was read back in the old language counts as unheard.
        state = replace(_reintroduced(state), language=meaning.language, phrases_played=0)
        scene, respond = scene.seen_from(state), _in_new_language
    if Cue.SLOWER not in meaning.cues:
        return respond(state, heard, scene)
    move = respond(replace(state, slow=True), heard, scene)
    return move.after(speaker(scene)("slower"))


def _after_the_end(state: State, heard: Heard, scene: Scene) -> Move | None:
    """A chat has no line to put down, so a question may follow the goodbye."""
    meaning = heard.meaning
    if meaning.intent is Intent.OPT_OUT and Cue.GUESSED not in meaning.cues:
        return endings.opt_out(state, scene)
    if not (scene.in_chat and state.agreed and only_asks(meaning)):
        return None
    # A customer's order is on file by now, where staff may have moved it on.
    on_file = state if state.stranger else replace(state, agreed=())
    move = answering.with_answers(Move(on_file), heard, scene)
    return replace(move, state=replace(move.state, agreed=state.agreed))


def _in_new_language(state: State, heard: Heard, scene: Scene) -> Move:
    """The same question again, unless something that cannot wait came with the request."""
    meaning, state = heard.meaning, replace(state, failures=0)
    if meaning.intent in BESIDE_A_LANGUAGE or meaning.callback_at or Cue.COMPLAINT in meaning.cues:
        move = _with_alert(state, heard, scene)
    else:
        move = _resume(state, meaning, scene)
    return move.after(speaker(scene)("language_changed"))


def _with_answers(state: State, heard: Heard, scene: Scene) -> Move:
    move = _with_alert(offers.noting_offers(state, heard.meaning), heard, scene)
    return answering.with_answers(move, heard, scene)


def _with_alert(state: State, heard: Heard, scene: Scene) -> Move:
    """Side effects, medical questions and complaints go to the pharmacist; the call goes on."""
    meaning, say = heard.meaning, speaker(scene)
    category = ALERTS.get(meaning.intent) or ("complaint" if Cue.COMPLAINT in meaning.cues else "")
    if not category and _asks_for_a_title(heard, scene):
        return _resume(state, meaning, scene).after(say("okay"))
    move = _leaving(state, heard, scene)
    if not category:
        return move or _aside(state, heard, scene) or _answer(state, heard, scene)
    if move is None and meaning.intent in (Intent.ORDER, Intent.REPEAT_LAST, Intent.CHANGE):
        move = _answer(state, heard, scene) if meaning.items or meaning.removed else None
    move = move or _resume(state, meaning, scene)
    action = Action.ESCALATE if move.action is Action.NONE else None
    alert = RaiseAlert(category, heard.text)
    return move.after(say(category), say("alert_raised"), facts=(alert,), action=action)


def _asks_for_a_title(heard: Heard, scene: Scene) -> bool:
    """The verb of "call me Teacher" is also that of "call me back"."""
    bare = (
        heard.meaning.intent in (Intent.CALLBACK, Intent.UNCLEAR) and not heard.meaning.callback_at
    )
    return bare and bool(title_asked_for(heard.text, scene.customer.language))


def _leaving(state: State, heard: Heard, scene: Scene) -> Move | None:
    """The ways in which a customer ends the call early."""
    meaning = heard.meaning
    kept, guessed = amend(state, meaning, scene), Cue.GUESSED in meaning.cues
    if guessed and meaning.intent in IF_YOU_MEAN:
        return _check_guess(kept, heard, scene)
    if meaning.intent is Intent.OPT_OUT:
        return endings.opt_out(kept, scene)
    if meaning.intent is Intent.HUMAN:
        return endings.hand_over(kept, scene)
    if meaning.intent is Intent.WRONG_NUMBER and not (state.identified and state.draft):
        return endings.wrong_number(kept, scene)
    if state.question is Question.CALLBACK_TIME:
        return _callback_time(kept, meaning, scene)
    if meaning.intent is Intent.CALLBACK and state.question is not Question.STOCK_CALLBACK:
        if meaning.callback_at and not guessed:
            return endings.call_back(kept, meaning.callback_at, scene)
        return ask(replace(kept, failures=0), Question.CALLBACK_TIME, scene)
    if meaning.intent is Intent.NOTHING_NEEDED and state.question in IDENTITY_QUESTIONS:
        return endings.finish(state, scene)
    return None


def _check_guess(state: State, heard: Heard, scene: Scene) -> Move:
    """If it never gets plainer, staff are given the words."""
    state = replace(state, failures=state.failures + 1)
    if state.failures >= MOST_FAILURES:
        return give_up(not_following(state, heard.text), scene)
    return ask_again(state, scene).after(speaker(scene)(IF_YOU_MEAN[heard.meaning.intent]))


def _callback_time(state: State, meaning: Meaning, scene: Scene) -> Move | None:
    if meaning.callback_at:
        return endings.call_back(state, meaning.callback_at, scene)
    if meaning.intent in (Intent.CALLBACK, Intent.YES) or Cue.DOES_NOT_KNOW in meaning.cues:
        hour = (scene.now + LATER).astimezone(INDIA).replace(minute=0)
        later = callable_time(hour, scene.now, scene.shop) or scene.now
        return endings.call_back(state, later, scene)
    if meaning.intent in ordering.REFUSALS:
        if not state.identified:
            return endings.not_reached(state, scene)
        return ordering.advance(state, scene)
    return None


def _aside(state: State, heard: Heard, scene: Scene) -> Move | None:
    """Remarks after which the open question still stands."""
    meaning, say = heard.meaning, speaker(scene)
    if Cue.TOO_LONG in meaning.cues:
        return failed(state, scene, "too_long")
    if meaning.intent is Intent.HOLD:
        # Someone else may come to the phone, and must hear who is calling.
        waiting = _resume(_reintroduced(state), meaning, scene)
        if waiting.state.question is None:
            return waiting
        return Move(waiting.state, (say("holding"),), holding=True)
    if Cue.WHO_IS_CALLING in meaning.cues:
        return _resume(replace(state, introduced=False), meaning, scene)
    if meaning.intent is Intent.QUESTION:
        return _resume(state, meaning, scene)
    return None if meaning.items or meaning.removed else _no_answer(state, meaning, scene)


def _no_answer(state: State, meaning: Meaning, scene: Scene) -> Move | None:
    """Say again, hello, small talk, and coming back from a hold."""
    unclear = meaning.intent is Intent.UNCLEAR
    if meaning.intent is Intent.SAY_AGAIN or (unclear and Cue.SLOWER in meaning.cues):
        return _resume(replace(_reintroduced(state), phrases_played=0), meaning, scene)
    if state.holding and (unclear or meaning.intent is Intent.YES):
        return _resume(state, meaning, scene)
    if unclear and meaning.small_talk:
        remark = speaker(scene)("small_talk", words=meaning.small_talk)
        return _resume(state, meaning, scene).after(remark)
    if not (unclear and Cue.HELLO in meaning.cues):
        return None
    # One hello is how a call is answered. More mean that they cannot hear us.
    return failed(state, scene, None) if state.turn_number else _resume(state, meaning, scene)


def _reintroduced(state: State) -> State:
    return state if state.identified else replace(state, introduced=False)


def _resume(state: State, meaning: Meaning, scene: Scene) -> Move:
    """Back to the order. A medicine named in passing is ordered only if it came with an amount."""
    ordered = tuple(item for item in meaning.items if item.quantity)
    amended = amend(state, replace(meaning, items=ordered), scene)
    just_identified = state.identified and state.question in IDENTITY_QUESTIONS
    moved_on = (
        amended.draft != state.draft or open_offers(state) or state.question is Question.OFFER
    )
    if just_identified or (state.identified and moved_on):
        return ordering.advance(amended, scene)
    return ask_again(amended, scene)


def _answer(state: State, heard: Heard, scene: Scene) -> Move:
    if not state.identified:
        return identity.answer(state, heard, scene)
    if state.question in IDENTITY_QUESTIONS:
        return identity.begin_order(state, heard, scene)
    if state.question is Question.NAME:
        return naming.answer(state, heard, scene)
    if state.question is Question.OFFER:
        return offers.answer(state, heard, scene)
    if usual_answers.is_open(state):
        return usual_answers.answer(state, heard, scene)
    return ordering.answer(state, heard, scene)
