"""Ambiguity. The reader asks at each doubtful place, and a reading is one set of answers."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import combinations, product
from typing import Generic, NamedTuple, TypeVar

from slipcheck.expr.errors import UnreadableError
from slipcheck.expr.tree import Node
from slipcheck.parse.pieces import Piece, Run
from slipcheck.read.survey import Survey

T = TypeVar("T")
MOST_READINGS = 32
# An option with this prefix is merely plausible: it can excuse a step, but never verify one.
DOUBTFUL = "?"


@dataclass(frozen=True)
class Lexicon:
    """What the text around a formula says about its letters."""

    functions: frozenset[tuple[str, tuple[str, ...]]] = frozenset()  # each name with its usual variables
    values: frozenset[str] = frozenset()  # names known to be no functions, and no mathematical constants
    arrays: frozenset[str] = frozenset()  # vectors, matrices and operators
    variables: tuple[str, ...] = ()  # the chain's variables of integration, latest first
    topics: frozenset[str] = frozenset()


class Reading(NamedTuple, Generic[T]):
    value: T
    supported: bool
    answers: tuple[tuple[str, str], ...]  # each question, with the option taken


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
    bound: tuple[str, ...] = ()

    def expression(self, run: Run) -> Node:
        return self.read_sum(self, run)

    def term(self, cursor: Cursor) -> Node:
        return self.read_term(self, cursor)

    def factor(self, cursor: Cursor) -> Node:
        return self.read_factor(self, cursor)

    def choose(self, question: str, *options: str) -> str:
        """The answer in this reading. The first option is the likeliest."""
        options = self.asked.setdefault(question, options)
        return self.chosen.get(question, options[0]).removeprefix(DOUBTFUL)

    def signature(self, name: str) -> tuple[str, ...] | None:
        """The usual variables of a known function, or None."""
        known = [variables for own, variables in self.lexicon.functions if own == name]
        return max(known) if known else self.survey.called.get(name)


def enumerate_readings(
    make: Callable[[Mapping[str, str]], Reader], read: Callable[[Reader], T]
) -> Iterator[Reading[T]]:
    """The likeliest reading, then those that differ from it in one answer, in two, and so on.

    If the likeliest one cannot be read, its error is raised: other readings are never a way round a failure.
    """
    first = make({})
    yield _reading(first, read(first))
    questions = {question: options[1:] for question, options in first.asked.items() if len(options) > 1}
    count = 1
    for size in range(1, len(questions) + 1):
        for changed in combinations(questions, size):
            for answers in product(*(questions[question] for question in changed)):
                if count >= MOST_READINGS and size > 1:
                    return
                count += 1
                reader = make(dict(zip(changed, answers, strict=True)))
                try:
                    yield _reading(reader, read(reader))
                except UnreadableError:
                    continue


def _reading(reader: Reader, value: T) -> Reading[T]:
    answers = [(question, reader.chosen.get(question, options[0])) for question, options in reader.asked.items()]
    supported = not any(answer.startswith(DOUBTFUL) for _, answer in answers)
    return Reading(value, supported, tuple((question, answer.removeprefix(DOUBTFUL)) for question, answer in answers))
