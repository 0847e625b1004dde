"""A passage after its values are judged, for the checks that look at all of it."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from itertools import takewhile

from slipcheck.document.passages import Passage
from slipcheck.document.step import Sides, Step
from slipcheck.evidence import Evidence
from slipcheck.expr.facts import Fact, Facts
from slipcheck.expr.tree import Node
from slipcheck.findings import Label, Span
from slipcheck.parse.links import Formula
from slipcheck.prose.sentences import Prose
from slipcheck.settings import Options

# Work inside `with guard(key)` is under the time limit. If it was stopped before, the guard says why instead.
Guard = Callable[[str], AbstractContextManager[str]]


@dataclass(frozen=True)
class Judged:
    item: int
    step: Step
    sides: Sides | None  # None if unreadable
    evidence: Evidence
    derivation: int
    marks: frozenset[str] = frozenset()  # the `given` and `ignore` directives that cover it

    @property
    def ignored(self) -> bool:
        return "ignore" in self.marks


@dataclass
class Account:
    passage: Passage
    options: Options
    guard: Guard
    prose: Prose
    formulas: dict[int, Formula]
    judged: list[Judged] = field(default_factory=list)
    directives: list[tuple[int, str, str]] = field(default_factory=list)  # the item, the name and the rest
    facts_before: dict[int, Facts] = field(default_factory=dict)  # for each `expect`
    labelled: dict[str, tuple[Fact, ...]] = field(default_factory=dict)
    stated: dict[tuple[int, Node], Span] = field(default_factory=dict)  # each equation, by its item and right side
    unchecked: set[int] = field(default_factory=set)  # the formulas after `off`
    resets: list[int] = field(default_factory=list)  # the items at which facts expire
    problems: list[Label] = field(default_factory=list)

    def claims_before(self, item: int, farthest: int) -> Iterator[Judged]:
        """Those of the last so many items, latest first, as far back as facts hold."""
        first = max(item - farthest, 0, *self.resets[-1:])
        return takewhile(lambda own: own.item >= first, reversed(self.judged))


@dataclass
class Review:
    """What a passage check found."""

    evidence: dict[int, Evidence] = field(default_factory=dict)  # by position in `Account.judged`
    expectations: dict[int, Evidence] = field(default_factory=dict)  # by the item of each directive
    problems: list[Label] = field(default_factory=list)
    cacheable: bool = True
    has_own_record: bool = False  # its signs already say how the check fared on the other claims
