"""Dimensions as products of powers, and the linear equations that relate unknown ones."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from fractions import Fraction
from itertools import count
from typing import NamedTuple

# Mass, length, time, current, temperature, amount of substance and luminous intensity.
BASES = ("M", "L", "T", "I", "Θ", "N", "J")
# No base of physics: whatever unit the data, or the lengths of a figure, are measured in.
SCALE = "X"
Key = str | int  # a base, or the number of an unknown
Power = Fraction | int  # whole powers are kept as integers, which are many times quicker


class Basis(StrEnum):
    """What a dimension rests on."""

    DIRECTIVE = "directive"
    VALUE = "value"
    PRINTED = "printed"
    UNIT = "unit"
    PROSE = "prose"
    CONSTANT = "constant"
    CONVENTION = "convention"
    USAGE = "usage"
    EQUATION = "equation"
    SCALING = "scaling"


class Source(NamedTuple):
    """Where a symbol got its dimension."""

    basis: Basis
    symbol: str
    item: int = -1  # -1 if no place in the passage says so
    words: str = ""


@dataclass(frozen=True)
class Dimension:
    """Equality ignores the sources."""

    powers: Mapping[Key, Power] = field(default_factory=dict)
    sources: frozenset[Source] = field(default=frozenset(), compare=False)

    def __mul__(self, other: "Dimension") -> "Dimension":
        return self._times(other, 1)

    def _times(self, other: "Dimension", exponent: int) -> "Dimension":
        if not (other.powers or other.sources):
            return self
        powers = dict(self.powers)
        for key, power in other.powers.items():
            if total := powers.get(key, 0) + power * exponent:
                powers[key] = total
            else:
                powers.pop(key, None)
        return Dimension(powers, self.sources | other.sources)

    def __pow__(self, exponent: Power) -> "Dimension":
        exponent = exponent.numerator if exponent.denominator == 1 else exponent
        return Dimension({key: power * exponent for key, power in self.powers.items() if exponent}, self.sources)

    def __truediv__(self, other: "Dimension") -> "Dimension":
        return self._times(other, -1)

    def is_given_to(self, name: str) -> bool:
        """Whether the text or the usage gives it to a symbol, and not only the equations."""
        return any(own.symbol == name and own.basis != Basis.EQUATION for own in self.sources)

    def __str__(self) -> str:
        powers = [(base, self.powers[base]) for base in (*BASES, SCALE) if base in self.powers]
        return " ".join(base + _exponent(power) for base, power in powers) or "1"

    @property
    def unknowns(self) -> list[int]:
        return [key for key in self.powers if isinstance(key, int)]

    def citing(self, *sources: Source) -> "Dimension":
        return Dimension(self.powers, self.sources.union(sources))


def _exponent(power: Power) -> str:
    return "" if power == 1 else f"^{power}" if power.denominator == 1 else f"^({power})"


def base(name: Key) -> Dimension:
    return Dimension({name: 1})


DIMENSIONLESS = Dimension()
MASS, LENGTH, TIME = map(base, "MLT")
_numbers = count()


def unknown() -> Dimension:
    return base(next(_numbers))


@dataclass
class Solver:
    """Gaussian elimination, one equation at a time. Each row names only keys that were unsolved when it was added."""

    rows: dict[Key, Dimension] = field(default_factory=dict)

    def copy(self) -> "Solver":
        return Solver(dict(self.rows))

    def resolve(self, dimension: Dimension) -> Dimension:
        if self.rows and not self.rows.keys().isdisjoint(dimension.powers):
            for key, row in self.rows.items():
                if power := dimension.powers.get(key):
                    dimension *= (row / base(key)) ** power
        return dimension

    def eliminate(self, key: Key, residual: Dimension) -> None:
        """Record that a resolved dimension is 1, by solving for one of its keys."""
        self.rows[key] = base(key) / residual ** (Fraction(1) / residual.powers[key])


def is_product_of(dimension: Dimension, factors: Iterable[Dimension]) -> bool:
    """Whether some powers of the factors multiply to the dimension."""
    return not dimension.powers or not setting_to_one(factors).resolve(dimension).powers


def setting_to_one(factors: Iterable[Dimension]) -> Solver:
    solver = Solver()
    for factor in factors:
        if (rest := solver.resolve(factor)).powers:
            solver.eliminate(next(iter(rest.powers)), rest)
    return solver
