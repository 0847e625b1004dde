"""What the plotting job sends back. It stands apart so that reading it imports no mathematics."""

from typing import NamedTuple


class Plot(NamedTuple):
    variable: str
    points: tuple[tuple[float, float | None, float | None], ...]  # the variable, the left side and the right
    witness: float  # the variable's value in the counterexample
    discrete: bool
    held: tuple[str, ...] = ()  # the values of the other symbols
    notes: tuple[str, ...] = ()
