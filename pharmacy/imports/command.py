"""What the import commands share."""

import sys
from argparse import ArgumentTypeError
from collections.abc import Iterable
from dataclasses import replace
from datetime import date
from pathlib import Path
from typing import Any

from django.core.exceptions import ValidationError
from django.core.management.base import CommandError, CommandParser
from tqdm import tqdm

from pharmacy.commands import ShopCommand
from pharmacy.imports.dates import read_date
from pharmacy.imports.plans import Answers, Plan, Question
from pharmacy.imports.services import Kind, preview_import, run_import
from pharmacy.imports.sheets import MAX_BYTES
from pharmacy.imports.tables import Table
from pharmacy.loading import kept_for_good


class ImportCommand(ShopCommand):
    kind: Kind

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path, help="a CSV, xlsx or xls file")
        parser.add_argument("--dry-run", action="store_true", help="report, but save nothing")
        parser.add_argument(
            "--column",
            action="append",
            default=[],
            metavar="FIELD=HEADER",
            help="say which column holds a field: " + ", ".join(c.key for c in self.kind.columns),
        )
        for question in self.kind.questions:
            if question.choices:
                choices = list(dict(question.choices))
                parser.add_argument(_option(question), choices=choices, help=question.text)
            else:
                parser.add_argument(_option(question), type=_date, help=question.text)

    def handle(self, *args: Any, **options: Any) -> None:
        path = options["file"]
        mapping = dict(pair.partition("=")[::2] for pair in options["column"])
        answers = Answers(**{q.key: options[q.key] for q in self.kind.questions if options[q.key]})
        try:
            with path.open("rb") as file, kept_for_good():
                table = self.kind.open(file.read(MAX_BYTES + 1), mapping)
            if sys.stdin.isatty():
                answers = self._ask(table, answers)
            action = preview_import if options["dry_run"] else run_import
            plan = action(kind=self.kind, table=table, plan=Plan(answers, path.name, self._bar))
        except OSError as error:
            raise CommandError(f"Cannot read {path}: {error.strerror}.") from None
        self._report(plan, dry_run=options["dry_run"])

    def _bar(self, items: Iterable[Any], label: str, total: int) -> Iterable[Any]:
        return tqdm(items, label, total, leave=False, file=sys.stderr, disable=None)

    def _ask(self, table: Table, answers: Answers) -> Answers:
        while True:
            plan = preview_import(kind=self.kind, table=table, plan=Plan(answers, "", self._bar))
            if not plan.questions:
                return answers
            for question in plan.questions:
                answers = replace(answers, **{question.key: self._answer(question)})

    def _answer(self, question: Question) -> Any:
        hints = [f"  {value}: {label}" for value, label in question.choices] or ["  DD/MM/YYYY"]
        while True:
            self.stderr.write("\n".join([question.text, *hints, "> "]), str, ending="")
            if not (line := sys.stdin.readline()):
                raise CommandError("No answer was given, so nothing was imported.")
            reply = line.strip().lower()
            if reply in dict(question.choices):
                return reply
            if not question.choices:
                try:
                    return read_date(reply)
                except ValidationError as error:
                    self.say(error.messages[0])

    def _report(self, plan: Plan, *, dry_run: bool) -> None:
        for line in (*plan.problems, *plan.remarks):
            self.stdout.write(str(line))
        advice = " ".join(
            f"{q.text} Say with {_option(q)} {'|'.join(dict(q.choices)) or 'DD/MM/YYYY'}."
            for q in plan.questions
        )
        if not plan.taken:
            outcome = "Nothing was imported."
            if plan.saved:
                refusals = "refusal was" if plan.refusals == 1 else "refusals were"
                outcome = f"Every row was left out, but {plan.refusals:,} {refusals} saved."
            raise CommandError(f"{outcome} {advice or plan.problems[0]}")
        ending = " Nothing was saved." if dry_run else ""
        self.stdout.write(f"{self.kind.name.capitalize()}: {plan.summary}.{ending}")
        if advice:
            self.say(advice)


def _option(question: Question) -> str:
    return "--" + question.key.replace("_", "-")


def _date(text: str) -> date:
    try:
        return read_date(text)
    except ValidationError as error:
        raise ArgumentTypeError(error.message) from None
