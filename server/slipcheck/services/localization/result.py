"""What a localization found, and its JSON."""

from collections.abc import Callable
from dataclasses import asdict, dataclass
from enum import StrEnum
from pathlib import Path
from typing import Any

from slipcheck.results import Claim, Location, Range

MOST_NAMED = 6


class Method(StrEnum):
    SPAN = "span"
    SUM = "sum"
    STEP = "step"
    PROPERTY = "property"
    VERIFIER = "verifier"


class LocalizeError(Exception):
    """Localization cannot start, or an outside verifier failed. The message names the cause."""


@dataclass(frozen=True)
class Entry:
    """One step of the result. Steps count from 1."""

    step: int
    path: Path
    line: int
    range: Range
    message: str
    grounds: tuple[Location, ...] = ()  # the other lines that it was judged by
    claim: Claim | None = None  # of a faulty step: its rule, evidence and repair
    probability: float | None = None  # that it is faulty
    between: tuple[int, int] | None = None  # the lines that enclose a fault which is not pinned to one step
    first_step: int | None = None  # of such a fault


@dataclass(frozen=True)
class Query:
    method: Method
    steps: tuple[int, ...]
    faulty: bool | None
    lines_evaluated: int


@dataclass(frozen=True)
class Upstream:
    """What only a search of all that a result rests on can say."""

    steps: tuple[Entry, ...]
    cleared: tuple[Entry, ...]
    given: tuple[Entry, ...]  # the definitions and laws that it starts from
    lost_at: Entry | None = None
    remarks: tuple[str, ...] = ()  # on the property, if one fails


@dataclass(frozen=True)
class Localization:
    path: Path
    lines: tuple[int, ...] = ()  # of each step
    pools: tuple[Query, ...] = ()
    faulty: tuple[Entry, ...] = ()
    suspected: tuple[Entry, ...] = ()  # by an outside verifier or for a lost property, and never more than that
    undecided: tuple[Entry, ...] = ()  # upstream, the likeliest first
    upstream: Upstream | None = None

    @property
    def steps(self) -> int:
        return len(self.lines)

    @property
    def queries(self) -> int:
        return len(self.pools)

    @property
    def lines_evaluated(self) -> int:
        return sum(query.lines_evaluated for query in self.pools)

    @property
    def summary(self) -> str:
        """Such as "step 23 of 64, in 8 queries"."""
        if self.upstream:
            counts = {"faulty": self.faulty, "suspected": self.suspected, "unchecked": self.undecided}
            counts |= {"cleared": self.upstream.cleared, "given": self.upstream.given}
            parts = [f"{len(own)} {name}" for name, own in counts.items() if own]
            return f"the result rests on {_counted(self.steps, 'step', 'steps')}: {', '.join(parts)}"
        found = f"{_name_steps(self.faulty)} of {self.steps}"
        # A pool may have failed although the queries ran out before its faulty step was reached.
        is_open = bool(self.suspected or (self.undecided and any(query.faulty for query in self.pools)))
        nothing = f"no fault {'pinned down' if is_open else 'found'} in {_counted(self.steps, 'step', 'steps')}"
        parts = [f"{found if self.faulty else nothing}, in {_counted(self.queries, 'query', 'queries')}"]
        parts += [f"{_name_steps(self.suspected)} suspected"] if self.suspected else []
        parts += [f"{len(self.undecided)} undecided"] if self.undecided else []
        return "; ".join(parts)


def localization_data(result: Localization, name: Callable[[Path], str] = str) -> dict[str, Any]:
    """The JSON format. Later releases only add to it."""
    pools = [
        {"lines": [result.lines[step - 1] for step in query.steps], "faulty": query.faulty, "method": query.method}
        for query in result.pools
    ]
    lists = {"faulty": result.faulty, "suspected": result.suspected, "undecided": result.undecided}
    data: dict[str, Any] = {
        "summary": result.summary,
        "steps": result.steps,
        "queries": result.queries,
        "lines_evaluated": result.lines_evaluated,
        "pools": pools,
    }
    if upstream := result.upstream:
        lists |= {"cleared": upstream.cleared, "given": upstream.given}
        lost = upstream.lost_at
        data |= {"lost_at": lost and {"path": name(lost.path), "line": lost.line}, "remarks": list(upstream.remarks)}
    return data | {key: [_entry_data(entry, name) for entry in own] for key, own in lists.items()}


def _entry_data(entry: Entry, name: Callable[[Path], str]) -> dict[str, Any]:
    fix = entry.claim and entry.claim.fix
    data = {
        "path": name(entry.path),
        "line": entry.line,
        "step": entry.step,
        "range": asdict(entry.range),
        "message": entry.message,
        "rule": entry.claim and entry.claim.rule,
        "fix": fix and asdict(fix),
        "probability": entry.probability,
        "between": entry.between and list(entry.between),
    }
    return {key: value for key, value in data.items() if value is not None}


def _counted(number: int, one: str, many: str) -> str:
    return f"{number} {one if number == 1 else many}"


def _name_steps(entries: tuple[Entry, ...]) -> str:
    names = [f"{entry.first_step}–{entry.step}" if entry.first_step else str(entry.step) for entry in entries]
    if len(names) > MOST_NAMED:
        return f"{len(names)} steps"
    if len(names) > 1:
        return f"steps {', '.join(names[:-1])} and {names[-1]}"
    return "".join(f"{'step' if name.isdigit() else 'steps'} {name}" for name in names)
