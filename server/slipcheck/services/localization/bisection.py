"""Finding the line at which a result lost a property, by testing few of the lines that lead to it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from slipcheck.services.localization.graph import Graph, Key, ancestors, lineage


class Loss(NamedTuple):
    """The last line that is known to have the property, the first that lacks it, and the untested ones between."""

    kept: Key | None
    lost: Key
    between: tuple[Key, ...]


@dataclass
class Bisection:
    graph: Graph
    quantities: Mapping[Key, str]  # the letter of what each line gives
    has_property: Callable[[Key], bool | None]
    answers: dict[Key, bool | None] = field(default_factory=dict)

    def ask(self, key: Key) -> bool | None:
        if key not in self.answers:
            self.answers[key] = self.has_property(key)
        return self.answers[key]

    def search(self, result: Key) -> Loss:
        """A line that joins two branches may have the fault from the other one."""
        loss = self._along(lineage(self.graph, result, self.quantities))
        behind = ancestors(self.graph, loss.between[-1] if loss.between else loss.kept)
        others = (own for own in self.graph[loss.lost] if own not in behind)
        akin = (own for own in others if self.quantities[own] == self.quantities[loss.lost])
        branch = next((own for own in akin if self.ask(own) is False), None)
        return self.search(branch) if branch else loss

    def _along(self, line: list[Key]) -> Loss:
        """Another quantity need never have had the property, so its lines count only if one of them has."""
        quantity = self.quantities[line[-1]]
        start = next(at for at, own in enumerate(line) if self.quantities[own] == quantity)
        loss = self._bisect(line[start:])
        if loss.kept is None and not loss.between and start:
            earlier = self._bisect(line[: start + 1])
            return earlier if earlier.kept else loss
        return loss

    def _bisect(self, line: list[Key]) -> Loss:
        """The last line lacks it."""
        low, high = -1, len(line) - 1
        while candidates := [at for at in range(low + 1, high) if self.answers.get(line[at], True) is not None]:
            middle = candidates[len(candidates) // 2]
            if (answer := self.ask(line[middle])) is not None:
                low, high = (middle, high) if answer else (low, middle)
        return Loss(line[low] if low >= 0 else None, line[high], tuple(line[low + 1 : high]))
