"""The typed report behind the JSON. Lines and columns count from 1, columns in code points."""

from collections import Counter
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

SUSPECT = 0.2


class Verdict(StrEnum):
    VERIFIED = "verified"
    REFUTED = "refuted"
    INCONCLUSIVE = "inconclusive"
    GIVEN = "given"


@dataclass(frozen=True, order=True, slots=True)
class Position:
    line: int
    column: int


@dataclass(frozen=True, slots=True)
class Range:
    """`end` is just past the last character."""

    start: Position
    end: Position


@dataclass(frozen=True, slots=True)
class Check:
    name: str
    verdict: Verdict


@dataclass(frozen=True, slots=True)
class Fix:
    range: Range
    text: str


@dataclass(frozen=True, slots=True)
class Location:
    path: Path
    range: Range


@dataclass(frozen=True, slots=True)
class Related:
    """Another place that bears on a claim: a side with its value, the line before, or a fact."""

    path: Path
    range: Range
    message: str


@dataclass(frozen=True, slots=True)
class Claim:
    line: int
    column: int
    verdict: Verdict
    range: Range
    message: str
    checks: tuple[Check, ...] = ()
    rule: str | None = None
    method: str | None = None
    fix: Fix | None = None
    severity: str | None = None  # `error` or `warning` if refuted
    repeats: bool = False  # the same slip is already reported at another claim
    reading: str = ""
    notes: tuple[str, ...] = ()
    related: tuple[Related, ...] = ()
    directive: str | None = None  # one that verifies an inconclusive claim, and changes no other verdict
    confidence: float | None = None  # the probability of a real slip, if it failed a test
    reasons: tuple[str, ...] = ()  # what raised or lowered that, weightiest first
    uses: tuple[Location, ...] = ()  # the equations that its verdict rests on
    cell: int | None = None  # in a notebook, the number of its cell, from 1
    # The rest serve slipcheck's own reports, and are private.
    rests_on: tuple[Location, ...] = ()  # the signs of the claims that it seems to come from, whatever its verdict
    typed: str = ""  # both of its sides as they are typed, by which a baseline knows it
    after: str = ""  # the end of the prose before its formula
    baselined: bool = False  # it is a finding or a suspect, and inconclusive only because a baseline lists it

    @property
    def is_suspect(self) -> bool:
        """Whether it is worth a look, though not likely enough to be flagged."""
        return self.verdict != Verdict.REFUTED and (self.confidence or 0) >= SUSPECT


@dataclass(frozen=True, slots=True)
class Problem:
    line: int
    column: int
    message: str


@dataclass(frozen=True, slots=True)
class FileReport:
    path: Path
    claims: tuple[Claim, ...] = ()
    problems: tuple[Problem, ...] = ()


@dataclass(frozen=True, slots=True)
class Report:
    files: tuple[FileReport, ...]

    @property
    def summary(self) -> dict[str, int]:
        counts = Counter(claim.verdict for file in self.files for claim in file.claims)
        return {verdict.value: counts[verdict] for verdict in Verdict}

    @property
    def ok(self) -> bool:
        """Nothing is refuted and no file has a problem. That is not proof: see `summary`."""
        return not self.summary["refuted"] and not any(file.problems for file in self.files)
