import asyncio
import json
import sys
from argparse import ArgumentParser
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from django.core.management import CommandError

from agent.conversation import Conversation
from agent.dialogue import turn_object
from agent.dialogue.events import Signal
from agent.dialogue.turn import Turn
from agent.ledger import Entry, TurnTaken
from agent.vendors.connections import close_connections
from agent.vendors.interfaces import VendorError
from agent.vendors.meter import charging
from calls.conversations import begin_call, open_conversation
from calls.costs.metering import store_usage
from calls.ledger import write_in_order
from calls.lifecycle import end_call
from calls.memory.noting import read_unread_calls
from calls.models import Call
from calls.outbox.sending import wait_until_sent
from calls.tasks import finalise_call
from pharmacy.commands import CustomerCommand
from pharmacy.models import Customer
from pharmacy.models.customers import Mode
from pharmacy.models.privacy import Access
from pharmacy.privacy.access import log_conversation

# What the customer says, turn by turn. It is not asked for more once the call has ended.
Utterances = Callable[[asyncio.Runner, Conversation], Iterable[str]]


class Command(CustomerCommand):
    """The sound libraries load only for --audio and --mic, so that typed chat starts quickly."""

    help = "A call at the terminal: the greeting, then one turn for each line of input."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("--json", action="store_true", help="print turn objects")
        parser.add_argument("--save", action="store_true", help="store it; the default is practice")
        parser.add_argument("--mode", choices=Mode.values, default="")
        sound = parser.add_mutually_exclusive_group()
        sound.add_argument(
            "--audio",
            action="append",
            type=Path,
            metavar="CLIP",
            help="a WAV or OGG recording as the customer's turn; repeat it for each turn",
        )
        sound.add_argument("--mic", action="store_true", help="talk by microphone and speaker")

    def handle(self, **options: Any) -> None:
        self.as_json, self.save, self.mode = options["json"], options["save"], options["mode"]
        customer = self.find_customer(options)
        log_conversation(customer_id=customer.pk, via=Access.Via.COMMAND)
        if not self.save:
            self.say("Practice: nothing is saved without --save.")
        try:
            if options["mic"]:
                self.talk(customer)
            else:
                clips = options["audio"]
                self.converse(customer, self.recorded(clips) if clips else _typed)
        finally:
            wait_until_sent()
            if self.save:
                read_unread_calls()
            store_usage()

    def converse(self, customer: Customer, utterances: Utterances) -> None:
        call = begin_call(customer=customer, channel=Call.Channel.TERMINAL) if self.save else None
        conversation = open_conversation(customer, call=call, mode=self.mode)
        with charging(call.pk if call else None), asyncio.Runner() as loop:
            try:
                self.reply(loop, conversation, loop.run(conversation.signal(Signal.OPEN)))
                for text in utterances(loop, conversation):
                    self.reply(loop, conversation, loop.run(conversation.hear(text)))
                    if conversation.ended:
                        break
            finally:
                loop.run(_hang_up(conversation, call))

    def recorded(self, paths: list[Path]) -> Utterances:
        """Every clip is read first, so that a bad one does not cut a saved call short."""
        from calls.talk.clips import load_clip, transcribe
        from calls.talk.voice_call import required_recogniser

        recogniser = required_recogniser()
        clips = [(path, load_clip(path)) for path in paths]

        def utterances(loop: asyncio.Runner, conversation: Conversation) -> Iterator[str]:
            hints = conversation.catalogue.hints(conversation.customer)
            for path, clip in clips:
                language = conversation.customer.language  # they may have asked for another
                try:
                    text = loop.run(transcribe(recogniser, clip, language=language, hints=hints))
                except VendorError as error:
                    raise CommandError(f"{path} could not be recognised: {error}") from error
                self.say(f"Heard in {path}: {text or '(no words)'}")
                yield text

        return utterances

    def talk(self, customer: Customer) -> None:
        from calls.talk.microphone import MicrophoneLine
        from calls.talk.voice_call import VoiceCall, required_recogniser

        required_recogniser()
        line = MicrophoneLine(self.show)
        with line.devices(), suppress(KeyboardInterrupt):
            self.say("Speak after the greeting. Headphones prevent echo. Ctrl-C hangs up.")
            call = VoiceCall(
                customer=customer,
                channel=Call.Channel.TERMINAL,
                save=self.save,
                mode=self.mode,
                watch=self.show_heard,
            )
            if not asyncio.run(line.carry(call)):
                raise CommandError("The recogniser or the voice failed. Run `pharmabot doctor`.")

    def reply(self, loop: asyncio.Runner, conversation: Conversation, turn: Turn | None) -> None:
        assert turn is not None
        self.show(turn)
        loop.run(_mark_read(conversation, turn))

    def show(self, turn: Turn) -> None:
        printed = json.dumps(turn_object(turn), ensure_ascii=False) if self.as_json else turn.text
        self.stdout.write(printed)
        self.stdout.flush()

    def show_heard(self, entry: Entry) -> None:
        if isinstance(entry, TurnTaken) and entry.heard:
            self.say(f"Heard: {entry.heard}")


def _typed(_loop: asyncio.Runner, _conversation: Conversation) -> Iterable[str]:
    return (line.strip() for line in sys.stdin)


async def _mark_read(conversation: Conversation, turn: Turn) -> None:
    conversation.played(conversation.turn_number, phrases=len(turn.speech))


async def _hang_up(conversation: Conversation, call: Call | None) -> None:
    await conversation.signal(Signal.HUNG_UP)
    if call:
        await write_in_order(end_call, call_id=call.pk)
        await write_in_order(finalise_call, call_id=call.pk)
    await close_connections()
