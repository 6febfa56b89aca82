import asyncio
from argparse import ArgumentParser
from functools import partial
from pathlib import Path
from typing import Any

from django.core.management import CommandError
from django.utils import timezone
from tqdm import tqdm

from agent import scene
from agent.language import DEFAULT_LANGUAGE, LANGUAGES
from agent.understanding.meaning import Context
from agent.vendors.build import build_recogniser
from agent.vendors.connections import close_connections
from agent.vendors.interfaces import BYTES_PER_SECOND
from calls.comparison.listening import Hearing, hear_all
from calls.comparison.manifest import NAME, Clip, read_manifest
from calls.comparison.report import compare, write_report, write_transcripts
from calls.comparison.scoring import MEASURES
from calls.costs.prices import price_of
from calls.scenes import current_catalogue
from calls.talk.clips import load_clip
from calls.vendors import vendor_settings
from pharmacy.commands import ShopCommand


class Command(ShopCommand):
    help = "Compare every recogniser that is set on a folder of recordings, and write a report."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("folder", type=Path, help=f"holds {NAME}, with columns file,text")
        parser.add_argument(
            "--from-text", action="store_true", help="score the manifest's other columns instead"
        )
        parser.add_argument("--language", choices=LANGUAGES, default=DEFAULT_LANGUAGE)
        parser.add_argument("--out", type=Path, help="default: FOLDER/report")

    def handle(self, *, folder: Path, out: Path | None, language: str, **options: Any) -> None:
        clips, out = read_manifest(folder), out or folder / "report"
        if out.resolve() == folder.resolve() and not options["from_text"]:
            raise CommandError(
                f"The transcripts would overwrite your {NAME}. Choose another --out."
            )
        self.catalogue = current_catalogue()
        self.context = Context(timezone.localtime(), customer=scene.Customer(language=language))
        self.rupees: dict[str, float | None] = {}
        try:
            out.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise CommandError(f"{out} cannot be made: {error.strerror}. Try --out.") from None
        if options["from_text"]:
            hearings = _transcribed_elsewhere(clips)
        else:
            hearings = self.listen(folder, clips)
            write_transcripts(out / NAME, clips, hearings)
        if not len(self.catalogue):
            self.say("The shop has no medicines, so order lines compare only their amounts.")
        figures = compare(
            clips, hearings, rupees=self.rupees, catalogue=self.catalogue, context=self.context
        )
        for name, one in figures["recognisers"].items():
            self.stdout.write(name)
            for measure, estimate in one["measures"].items():
                if estimate:
                    self.stdout.write(f"  {MEASURES[measure]}: {estimate['value']:.1%}")
        self.stdout.write(f"Report: {write_report(out, figures)}")

    def listen(self, folder: Path, clips: list[Clip]) -> dict[str, list[Hearing]]:
        settings = vendor_settings()
        if not settings.recognisers:
            raise CommandError("No recogniser is set. Set one, or score text with --from-text.")
        if problems := " ".join(settings.speech_problems()):
            raise CommandError(problems)
        recordings = [load_clip(folder / clip.file) for clip in clips]
        seconds = sum(map(len, recordings)) / BYTES_PER_SECOND
        listen = partial(
            hear_all,
            recordings=recordings,
            language=self.context.customer.language,
            hints=self.catalogue.hints(self.context.customer),
        )
        hearings = {}
        for name in settings.recognisers:
            build = partial(build_recogniser, [name], settings)
            with asyncio.Runner() as loop, tqdm(None, name, len(clips), disable=None) as bar:
                hearings[name] = loop.run(listen(build, done=bar.update))
                loop.run(close_connections())
            each = price_of("recognition", build().name).each
            self.rupees[name] = None if each is None else round(each * seconds, 2)
            for error in {hearing.error for hearing in hearings[name]} - {""}:
                self.say(f"{name} failed: {error}")
        heard = {name: each for name, each in hearings.items() if not all(h.error for h in each)}
        if not heard:
            raise CommandError("Every recogniser failed on every recording.")
        return heard


def _transcribed_elsewhere(clips: list[Clip]) -> dict[str, list[Hearing]]:
    if not clips[0].transcripts:
        raise CommandError(f"--from-text needs a column in {NAME} for each recogniser's words.")
    return {
        name: [Hearing(clip.transcripts[name]) for clip in clips] for name in clips[0].transcripts
    }
