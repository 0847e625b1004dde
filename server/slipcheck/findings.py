"""What a worker sends back for a passage. Places are relative to the passage's items, so findings can be cached."""

from typing import NamedTuple

from slipcheck.results import Verdict

OWN = -1


class Span(NamedTuple):
    start: int
    end: int
    item: int = OWN  # the index in the passage, or OWN for the item that the finding is about


class Label(NamedTuple):
    span: Span
    text: str


class Outcome(NamedTuple):
    """The decision on one check of one claim."""

    check: str
    verdict: Verdict
    message: str
    method: str = ""
    rule: str = ""
    severity: str = "error"
    reading: str = ""
    notes: tuple[str, ...] = ()
    labels: tuple[Label, ...] = ()
    fix: Label | None = None  # the text to put in place of a span
    focus: Span | None = None  # what to underline, if not the sign and its right side
    directive: str = ""
    confidence: float | None = None
    reasons: tuple[str, ...] = ()
    features: tuple[str, ...] = ()  # what the confidence was computed from, for a refit
    # For a certificate: the lowered problems, or the oracle's run, that decided it. They never leave the worker.
    grounds: tuple[object, ...] = ()


class Finding(NamedTuple):
    """One claim. Its first outcome is the one that decides it."""

    item: int
    sign: int
    span: Span
    outcomes: tuple[Outcome, ...]
    derivation: int  # the claims of one chain, or of equations that follow each other, share this
    repeats: bool = False
    uses: tuple[Span, ...] = ()  # the equations and conditions that its verdict rests on
    rests_on: tuple[Span, ...] = ()  # the signs of the claims that it comes from, whatever its verdict
    extent: Span | None = None  # both of its sides
    is_later: bool = False  # it goes on with a chain, whose link before is the first that it rests on


class Findings(NamedTuple):
    claims: tuple[Finding, ...] = ()
    problems: tuple[Label, ...] = ()
    cacheable: bool = True  # False after a time-out, or if a data file or an outside program was used
