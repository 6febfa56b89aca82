"""What an import would do, and what it must be told first."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import date
from typing import Any

from django.core.exceptions import ValidationError

SAMPLE_SIZE = 10
_BATCH = 2000


@dataclass(frozen=True)
class Question:
    key: str  # a field of Answers
    text: str
    choices: tuple[tuple[str, str], ...] = ()  # none for a date


DATE = Question("date", "On which date should these be recorded?")
UNIT = Question(
    "unit",
    "Do the quantities count strips or tablets?",
    (("packs", "Packs: strips, bottles"), ("pieces", "Pieces: tablets, capsules")),
)
DECIMALS = Question(
    "decimals",
    "What does a stock of 2.5 mean?",
    (("loose", "2 packs and 5 loose pieces"), ("fraction", "Two and a half packs")),
)
DATE_ORDER = Question(
    "date_order",
    "What date is 03/04 in this file?",
    (("day-first", "3 April"), ("month-first", "4 March")),
)
OTHER_NAMES = Question(
    "other_names",
    "Whose is a bill with a customer's phone but another name?",
    (("same", "That customer's"), ("separate", "A new customer's, who shares the phone")),
)

Day = date


@dataclass(frozen=True)
class Answers:
    """What the file leaves unsaid."""

    date: Day | None = None
    unit: str = ""
    decimals: str = ""
    date_order: str = ""
    other_names: str = ""


class DoubtError(ValidationError):
    """A value that could mean several things. An answer to `question` would settle it."""

    def __init__(self, message: str, question: Question | None = None) -> None:
        super().__init__(message)
        self.question = question


@dataclass(frozen=True, order=True, slots=True)
class Problem:
    row: int
    subject: str
    cause: str
    left_out: bool = True

    def __str__(self) -> str:
        subject = f" ({self.subject})" if self.subject else ""
        verdict = "left out" if self.left_out else "taken with a note"
        return f"Row {self.row}{subject}, {verdict}: {self.cause}"


def _unwatched(items: Iterable[Any], label: str, total: int) -> Iterable[Any]:
    return items


# Wraps a long loop, given its label and length.
Progress = Callable[[Iterable[Any], str, int], Iterable[Any]]


@dataclass
class Plan:
    """Filled in by an importer; `writes` run only when the import is for real."""

    answers: Answers
    source: str
    progress: Progress = _unwatched
    may_add_customers: bool = True  # as an import of sales does on the side
    counts: Counter[str] = field(default_factory=Counter)  # new, updated, unchanged
    problems: list[Problem] = field(default_factory=list)
    questions: list[Question] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)
    sample: list[dict[str, Any]] = field(default_factory=list)
    refusals: int = 0  # new blocks and withdrawals, which hold even for rows left out
    saved: bool = False
    writes: list[Callable[[], Any]] = field(default_factory=list)

    @property
    def taken(self) -> int:
        return self.counts.total()

    @property
    def left_out(self) -> int:
        return len({problem.row for problem in self.problems if problem.left_out})

    @property
    def summary(self) -> str:
        counts = ", ".join(f"{self.counts[key]:,} {key}" for key in ("new", "updated", "unchanged"))
        return f"{counts}; {self.left_out:,} {'row' if self.left_out == 1 else 'rows'} left out"

    def take(self, change: str, shown: Callable[[], dict[str, Any]]) -> None:
        self.counts[change] += 1
        if len(self.sample) < SAMPLE_SIZE:
            self.sample.append(shown() | {"Change": change})

    def batches(self, records: list[Any]) -> Iterator[list[Any]]:
        """Model instances are made a batch at a time, to keep memory low."""
        starts = range(0, len(records), _BATCH)
        for start in self.progress(starts, "Saving", len(starts)):
            yield records[start : start + _BATCH]

    def ask(self, question: Question) -> None:
        if question not in self.questions:
            self.questions.append(question)

    def note(self, row: int, subject: str, cause: str) -> None:
        self.problems.append(Problem(row, subject[:80], cause, left_out=False))

    def list_error(
        self, rows: Iterable[int], subject: str, error: ValidationError, *, left_out: bool = True
    ) -> None:
        if isinstance(error, DoubtError) and error.question:
            self.ask(error.question)
        cause = " ".join(error.messages)[:400]
        self.problems.extend(Problem(row, subject[:80], cause, left_out) for row in rows)

    @contextmanager
    def listing(self, rows: Iterable[int], subject: str) -> Iterator[None]:
        """Leaves these rows out, with the cause, if the block refuses them."""
        try:
            yield
        except ValidationError as error:
            self.list_error(rows, subject, error)
