"""What a check found, as plain data. It holds no verdict and no sentence: `decide` makes those."""

from collections.abc import Mapping
from enum import Enum, auto
from typing import Any, NamedTuple

from slipcheck.expr.errors import Obstacle
from slipcheck.expr.facts import Fact
from slipcheck.expr.tree import Node
from slipcheck.findings import Label, Span


class Remark(NamedTuple):
    """One observation. Its name is a key of a `sentences.toml`."""

    name: str
    values: tuple[object, ...] = ()


def remark(name: str, *values: object) -> Remark:
    return Remark(name, values)


Reason = Remark | Obstacle


class Mark(NamedTuple):
    span: Span
    remark: Remark


class Result(Enum):
    HOLDS = auto()
    FAILS = auto()  # by a confirmed counterexample, an exact mismatch, or a repair where a side has no value
    UNKNOWN = auto()


class Evidence(NamedTuple):
    result: Result
    found: Reason  # what holds, what fails, or what stood in the way
    check: str = "value"
    signs: tuple[Remark, ...] = ()  # what speaks for or against a slip, if it fails; `decide` weighs them
    is_demanded: bool = False  # a directive says that it must hold
    is_disputed: bool = False  # it fails in such a way that later steps must not rely on it
    is_withheld: bool = False  # a theory has seen why it may fail, which a plainer model would overlook
    is_derived: bool = False  # it is taken as a fact, though the text gives it as a result
    is_approximate: bool = False  # it holds only in a limit, and later steps may go on from its right side
    premise: Remark | None = None  # how the text may impose the claim, rather than derive it
    method: str = "numeric"
    rule: str = "false-step"  # the one that a failure breaks
    guessed: bool = False  # a failure rests on what the prose seems to say of a symbol
    reading: str = ""
    chosen: tuple[Node, ...] = ()  # the sides as they were read, if they can be read in other ways
    notes: tuple[Remark, ...] = ()
    marks: tuple[Mark, ...] = ()
    fix: Label | None = None  # the text to put in place of a span
    focus: Span | None = None  # what is at fault, if not the sign and its right side
    directive: str = ""  # one that may settle it; the engine tries it before it is offered
    used: tuple[Fact, ...] = ()
    missed: tuple[tuple[Fact, ...], ...] = ()  # sets of equations that have all its unknowns, but do not lead to it
    grounds: tuple[object, ...] = ()  # for a certificate: the lowered problems, or the oracle's run

    @property
    def is_carried(self) -> bool:
        """Whether it fails only because it goes on from a flagged line."""
        return any(own.name == "carried" for own in self.signs)

    @property
    def has_repair(self) -> bool:
        """Whether an edit was found that mends it, however little that says."""
        return any(own.name in ("telling-repair", "other-repair") for own in self.signs)

    @property
    def holds(self) -> bool:
        return self.result == Result.HOLDS

    @property
    def approximations(self) -> tuple[Fact, ...]:
        """Those that it holds by."""
        return tuple(fact for fact in self.used if fact.is_approximate) if self.holds else ()

    def with_signs(self, *signs: Remark) -> "Evidence":
        return self._replace(signs=(*self.signs, *signs))

    def without_doubt(self, doubt: str, *instead: Remark) -> "Evidence":
        """For a theory that knows the doubt not to apply. Later steps may then not rely on the claim."""
        if remark(doubt) not in self.signs:
            return self
        return self._replace(signs=(*(own for own in self.signs if own.name != doubt), *instead), is_disputed=True)

    @property
    def is_assumed(self) -> bool:
        return self.premise is not None and not self.is_disputed


def holding(found: Remark, **details: Any) -> Evidence:
    return Evidence(Result.HOLDS, found, **details)


def failing(found: Reason, **details: Any) -> Evidence:
    return Evidence(Result.FAILS, found, is_disputed=True)._replace(**details)


def observed(seen: Mapping[str, object]) -> tuple[Remark, ...]:
    """A remark for each name whose value is true."""
    return tuple(remark(name) for name, is_seen in seen.items() if is_seen)


def untested(reason: Reason, **details: Any) -> Evidence:
    return Evidence(Result.UNKNOWN, reason, **details)


def withheld(doubt: Remark) -> Evidence:
    """A claim that would pass if a theory had not looked closer. No derivation is sought for it."""
    return untested(doubt, is_withheld=True)


def imposed(name: str, *values: object) -> Evidence:
    """A claim that the text imposes, and that is therefore not tested."""
    return untested(remark(name, *values), premise=remark(name, *values))
