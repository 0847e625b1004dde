"""What the plotting job sends back. It stands apart so that reading it imports no mathematics."""

from typing import NamedTuple

Point = tuple[float, float | None, float | None]  # the variable, the left side and the right


class Plot(NamedTuple):
    variable: str
    points: tuple[Point, ...]
    witness: float  # the variable's value in the counterexample
    discrete: bool
    held: tuple[str, ...] = ()  # the values of the other symbols
    notes: tuple[str, ...] = ()

    @property
    def caption(self) -> str:
        held = f" at {', '.join(f'`{text}`' for text in self.held)}" if self.held else ""
        return "; ".join([f"against `{self.variable}`{held}", *self.notes])
