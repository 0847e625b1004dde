"""One claim with all that reaches it: what a check is given."""

from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import NamedTuple

from slipcheck import limits
from slipcheck.expr.errors import Obstacle, UnreadableError, obstacle_of
from slipcheck.expr.facts import Fact, Facts, is_value
from slipcheck.expr.tree import Node
from slipcheck.limits import LimitError
from slipcheck.numeric.evaluate import Budget
from slipcheck.parse.links import Link, Side
from slipcheck.parse.pieces import Run
from slipcheck.prose.cues import Cue
from slipcheck.read.reader import readings
from slipcheck.read.readings import Lexicon, Reading
from slipcheck.read.unknown_macros import unknown_macro
from slipcheck.sources.items import Item

Sides = tuple[Node, ...]


class Held(NamedTuple):
    """A link that holds, with its sides as they were read for that."""

    link: Link
    sides: Sides


@dataclass(frozen=True)
class Step:
    """One claim with all that reaches it. Its evidence is a pure function of this."""

    link: Link
    formula: Item
    lexicon: Lexicon
    facts: Facts  # its equations are candidates: a check picks the ones to impose
    cues: frozenset[Cue] = frozenset()
    previous: Fact | None = None  # the line before, even if that is refuted
    cited: tuple[Fact, ...] = ()
    recent: tuple[Fact, ...] = ()  # the last few definitions, latest first, from which it may have been derived
    earlier: tuple[Fact, ...] = ()  # all the equations before it that may lead to it, latest first
    retracted: tuple[Fact, ...] = ()  # refuted lines, which excuse what follows from them but prove nothing
    alternatives: tuple[Link, ...] = ()  # the other links of `x = 1 or x = 2`
    following: Link | None = None  # the next claim in the formula
    before: Held | None = None  # the link before it in its chain, if that holds under one of several readings
    in_derivation: bool = False  # the claim before it, in the same formula, was verified
    continued: bool = False  # its left side is the last one of the formula before
    must_hold: bool = False  # `expect identity`
    deep: bool = False
    wider: "Step | None" = None  # the same with distant definitions as well, if it can reach any
    distant: frozenset[str] = frozenset()  # in that one, the names that they define

    @property
    def is_later(self) -> bool:
        """Whether it is a later link of its chain."""
        return self.link.position > 0 or self.continued

    @cached_property
    def sides(self) -> Sides:
        """The likeliest reading. Raises UnreadableError."""
        return read_sides((self.link.left, self.link.right), self.lexicon).value

    @property
    def is_repeated(self) -> bool:
        """Whether it is among its own facts."""
        known, sides = (*self.facts.definitions, *self.facts.equations), {*self.sides}
        return any({fact.left, fact.right} == sides for fact in known)

    @property
    def unread(self) -> str:
        """The reason to give if a side holds an unknown macro. No guess about one is enough for `expect identity`."""
        return unknown_macro(self.link.left.run + self.link.right.run, is_strict=self.must_hold)

    @property
    def tolerant(self) -> "Step":
        """The same, with whatever cannot be read kept as a name."""
        is_read = try_reading((self.link.left, self.link.right), self.lexicon)
        return self if is_read else replace(self, lexicon=replace(self.lexicon, is_tolerant=True))

    def current(self, fact: Fact) -> Fact | None:
        """Remembered evidence holds equal facts from wherever they stood then."""
        return self._known.get(fact)

    @cached_property
    def _known(self) -> dict[Fact, Fact]:
        scope = (*self.facts.definitions, *self.facts.equations, *self.facts.conditions)
        known = (*scope, *self.cited, *self.recent, *self.earlier, self.previous)
        return {own: own for own in reversed(known) if own}

    def bars(self, fact: Fact) -> bool:
        """Whether it is a value that can only excuse the claim, by whichever way it is reached."""
        return is_value(fact) and any((own.left, own.right) == (fact.left, fact.right) for own in self.retracted)

    def distant_among(self, used: tuple[Fact, ...]) -> list[Fact]:
        return [fact for fact in used if fact.name in self.distant and fact in self.facts.definitions]

    def readings(self) -> tuple[Reading[Sides], ...]:
        return _all_readings((self.link.left.run, self.link.right.run), self.lexicon)

    def budget(self) -> Budget:
        return claim_budget(self.deep)

    def quote(self, start: int, end: int) -> str:
        return " ".join(self.formula.text[start:end].split())


def claim_budget(is_deep: bool) -> Budget:
    return Budget(limits.CLAIM_WORK * (limits.DEEP_FACTOR if is_deep else 1))


def read_sides(sides: tuple[Side, ...], lexicon: Lexicon) -> Reading[Sides]:
    errors = [side.error for side in sides if side.error]
    found = Obstacle(errors[0]) if errors else _first_reading(tuple([side.run for side in sides]), lexicon)
    if isinstance(found, Obstacle):
        raise UnreadableError(found)
    return found


def try_reading(sides: tuple[Side, ...], lexicon: Lexicon) -> Sides | None:
    try:
        return read_sides(sides, lexicon).value
    except UnreadableError:
        return None


@lru_cache(maxsize=4096)
def _first_reading(runs: tuple[Run, ...], lexicon: Lexicon) -> Reading[Sides] | Obstacle:
    try:
        return next(readings(runs, lexicon))
    except (UnreadableError, LimitError) as error:
        return obstacle_of(error)
    except RecursionError:
        return Obstacle(f"the formula is nested deeper than the limit of {limits.NESTING}")


@lru_cache(maxsize=64)
def _all_readings(runs: tuple[Run, ...], lexicon: Lexicon) -> tuple[Reading[Sides], ...]:
    first = _first_reading(runs, lexicon)
    if isinstance(first, Reading) and not first.answers:
        return (first,)
    distinct: dict[Sides, Reading[Sides]] = {}
    for reading in readings(runs, lexicon):
        known = distinct.setdefault(reading.value, reading)
        if reading.supported and not known.supported:
            distinct[reading.value] = reading
    return tuple(distinct.values())
