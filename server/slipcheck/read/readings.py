"""Ambiguity. The reader asks at each doubtful place, and a reading is one set of answers."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from enum import StrEnum
from itertools import chain, combinations, islice, product
from typing import Generic, NamedTuple, TypeVar

from slipcheck.expr.errors import UnreadableError
from slipcheck.expr.symbols import NO_SYMBOLS, Symbols
from slipcheck.expr.tree import Node
from slipcheck.parse.pieces import Piece, Run
from slipcheck.read.survey import Survey

T = TypeVar("T")
MOST_READINGS = 32
# An option with this prefix is merely plausible: it can excuse a step, but never verify one.
DOUBTFUL = "?"


@dataclass(frozen=True)
class Lexicon:
    """What the reader may look at around a formula."""

    symbols: Symbols = NO_SYMBOLS
    topics: frozenset[str] = frozenset()
    variables: tuple[str, ...] = ()  # the chain's variables of integration, latest first
    gathered: tuple[Hashable, ...] = ()  # by the theories, each in a type of its own
    is_tolerant: bool = False  # what cannot be read is kept as a name, which only a sealed model accepts

    def gathered_as(self, kind: type[T]) -> T | None:
        return next((own for own in self.gathered if isinstance(own, kind)), None) if self.gathered else None


class Meaning(StrEnum):
    """The options that matter outside the reader. Any other is given by its words alone."""

    FACTOR = "a factor"
    FIRST_FACTOR = "the first factor"
    VARIABLE = "a variable"
    LETTER = "a letter"
    ONE_TERM = "one term"
    TWO_SIGNS = "two signs"
    PI = "3.14159…"
    RADIANS = "radians"
    ANGLE = "an angle"
    HUNDREDTH = "a hundredth"
    USUAL = "as usual"
    DECIMAL = "decimal"
    DECIMAL_MARK = "a decimal mark"


# Read so, `\cos\omega t` would be odd in `t`, and a matrix with `i` in it would be real.
FAR_FETCHED = frozenset({Meaning.FIRST_FACTOR, Meaning.VARIABLE})
OBVIOUS = frozenset(Meaning) - FAR_FETCHED


class Answer(NamedTuple):
    question: str
    meaning: str
    letter: str = ""  # if the question is whether this letter acts on what follows it


class Reading(NamedTuple, Generic[T]):
    value: T
    supported: bool = True
    answers: tuple[Answer, ...] = ()


@dataclass
class Cursor:
    run: Run
    at: int = 0

    def peek(self, ahead: int = 0) -> Piece | None:
        return self.run[self.at + ahead] if self.at + ahead < len(self.run) else None

    def take(self) -> Piece:
        if self.at >= len(self.run):
            raise UnreadableError("the formula is unfinished")
        self.at += 1
        return self.run[self.at - 1]


@dataclass
class Reader:
    """One pass over a claim. The callables let the modules for each notation recurse without importing each other."""

    lexicon: Lexicon
    survey: Survey
    read_sum: Callable[[Reader, Run], Node]
    read_term: Callable[[Reader, Cursor], Node]
    read_factor: Callable[[Reader, Cursor], Node]
    chosen: Mapping[str, str] = field(default_factory=dict)
    asked: dict[str, tuple[str, ...]] = field(default_factory=dict)
    letters: dict[str, str] = field(default_factory=dict)  # by question
    bound: tuple[str, ...] = ()

    @property
    def symbols(self) -> Symbols:
        return self.lexicon.symbols

    def expression(self, run: Run) -> Node:
        return self.read_sum(self, run)

    def term(self, cursor: Cursor) -> Node:
        return self.read_term(self, cursor)

    def factor(self, cursor: Cursor) -> Node:
        return self.read_factor(self, cursor)

    @contextmanager
    def binding(self, *names: str) -> Iterator[None]:
        outer, self.bound = self.bound, (*self.bound, *names)
        try:
            yield
        finally:
            self.bound = outer

    def choose(self, question: str, *options: str, letter: str = "") -> str:
        """The answer in this reading. The first option is the likeliest."""
        options, self.letters[question] = self.asked.setdefault(question, options), letter
        return self.chosen.get(question, options[0]).removeprefix(DOUBTFUL)

    def signature(self, name: str) -> tuple[str, ...] | None:
        """The usual variables of a known function, or None."""
        return self.symbols.functions.get(name, self.survey.called.get(name))


def enumerate_readings(
    make: Callable[[Mapping[str, str]], Reader], read: Callable[[Reader], T]
) -> Iterator[Reading[T]]:
    """The likeliest reading, then those that differ from it in one answer, in two, and so on.

    If the likeliest one cannot be read, its error is raised: other readings are never a way round a failure.
    """
    first = make({})
    yield _reading(first, read(first))
    questions = {question: options[1:] for question, options in first.asked.items() if len(options) > 1}
    raised: list[dict[str, str]] = []
    for chosen in chain(_changes(questions), raised):
        with suppress(UnreadableError):
            yield _reading(reader := make(chosen), read(reader))
            # Another answer may raise a question of its own.
            for question in (own for own in reader.asked if own not in first.asked and len(chosen) == 1):
                raised += ({**chosen, question: answer} for answer in reader.asked[question][1:])


def _changes(questions: Mapping[str, tuple[str, ...]]) -> Iterator[dict[str, str]]:
    """Every single change of an answer, and then as many of the others as the limit allows."""
    sets = (changed for size in range(len(questions)) for changed in combinations(questions, size + 1))
    every = (
        dict(zip(own, answers, strict=True)) for own in sets for answers in product(*map(questions.__getitem__, own))
    )
    return islice(every, max(MOST_READINGS - 1, sum(map(len, questions.values()))))


def _reading(reader: Reader, value: T) -> Reading[T]:
    taken = {question: reader.chosen.get(question, options[0]) for question, options in reader.asked.items()}
    answers = (Answer(asked, option.removeprefix(DOUBTFUL), reader.letters[asked]) for asked, option in taken.items())
    return Reading(value, not any(option.startswith(DOUBTFUL) for option in taken.values()), tuple(answers))
