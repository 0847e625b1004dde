"""What a check found, as plain data. It holds no verdict and no sentence: `decide` makes those."""

from enum import Enum, auto
from typing import Any, NamedTuple

from slipcheck.expr.errors import Obstacle
from slipcheck.expr.facts import Fact
from slipcheck.findings import Label, Span


class Remark(NamedTuple):
    """One observation. Its name is a key of `decide/sentences.toml`."""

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
    FAILS = auto()
    UNKNOWN = auto()


class Evidence(NamedTuple):
    result: Result
    found: Reason  # what holds, what fails, or what stood in the way
    check: str = "value"
    doubts: tuple[Reason, ...] = ()  # the signs that a failure is no slip
    premise: Remark | None = None  # how the text may impose the claim, rather than derive it
    method: str = "numeric"
    rule: str = "false-step"  # the one that a failure breaks
    guessed: bool = False  # a failure rests on what the prose seems to say of a symbol
    reading: str = ""
    notes: tuple[Remark, ...] = ()
    marks: tuple[Mark, ...] = ()
    fix: Label | None = None  # the text to put in place of a span
    focus: Span | None = None  # what is at fault, if not the sign and its right side
    directive: str = ""  # one that would settle it
    used: tuple[Fact, ...] = ()
    grounds: tuple[object, ...] = ()  # for a certificate: the lowered problems, or the oracle's run

    @property
    def holds(self) -> bool:
        return self.result == Result.HOLDS

    @property
    def is_disputed(self) -> bool:
        """Whether later steps must not rely on the claim."""
        return self.result == Result.FAILS and not self.doubts

    @property
    def is_assumed(self) -> bool:
        return self.premise is not None and not self.is_disputed


def holding(found: Remark, **details: Any) -> Evidence:
    return Evidence(Result.HOLDS, found, **details)


def failing(found: Reason, **details: Any) -> Evidence:
    return Evidence(Result.FAILS, found, **details)


def doubted(*doubts: Reason, **details: Any) -> Evidence:
    """A failure that was not looked into, because of these doubts."""
    return failing(remark("differs"), doubts=doubts, **details)


def untested(reason: Reason, **details: Any) -> Evidence:
    return Evidence(Result.UNKNOWN, reason, **details)


def imposed(name: str, *values: object) -> Evidence:
    """A claim that the text imposes, and that is therefore not tested."""
    return untested(remark(name, *values), premise=remark(name, *values))
