"""What a result rests on, as a graph of claims."""

from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from slipcheck.results import Claim


class Key(NamedTuple):
    """Where a claim's sign stands."""

    path: Path
    line: int
    column: int


# Each claim with those that it rests on directly. A claim comes after all of these.
Graph = dict[Key, tuple[Key, ...]]


def sources_of(claim: Claim) -> list[Key]:
    return [Key(own.path, own.range.start.line, own.range.start.column) for own in claim.rests_on]


def slice_of(results: Iterable[Key], claim_at: Callable[[Key], Claim | None]) -> Graph:
    graph: Graph = {}
    opened: dict[Key, list[Key]] = {}
    waiting = list(results)[::-1]
    while waiting:
        key = waiting[-1]
        if key in opened:
            graph.setdefault(waiting.pop(), tuple(own for own in opened[key] if own in graph))
            continue
        signs = sources_of(claim) if (claim := claim_at(key)) else []
        opened[key] = sorted(own for own in signs if claim_at(own))
        waiting += [own for own in reversed(opened[key]) if own not in opened]
    return graph


def ancestors(graph: Graph, last: Key | None) -> set[Key]:
    """With the claim itself."""
    found = {last} if last else set()
    for key in reversed(graph):
        found.update(graph[key] if key in found else ())
    return found


def lineage(graph: Graph, last: Key, quantities: Mapping[Key, str]) -> list[Key]:
    """The main line that leads to a claim: through the same quantity where it can, and else the longest way."""
    depths: dict[Key, int] = {}
    for key, sources in graph.items():
        depths[key] = 1 + max((depths[own] for own in sources), default=0)
    line = [last]
    while sources := graph[line[-1]]:
        line.append(max(sources, key=lambda own: (quantities[own] == quantities[line[-1]], depths[own])))
    return line[::-1]
