"""The unit system of a passage: the one that the text names, and the constants that its equations leave out."""

from collections.abc import Iterable
from itertools import combinations
from typing import NamedTuple

from slipcheck.checks.dimensions.constraints import Coder, Constraint
from slipcheck.checks.dimensions.meanings import TIED, Meaning, Meanings, best_of, find_fit
from slipcheck.expr.dimension import MASS, Dimension
from slipcheck.expr.measures import dimension_named
from slipcheck.prose.unit_systems import SET_TO_ONE, SYSTEMS


class Constant(NamedTuple):
    """One that authors leave out."""

    unit: str
    symbols: tuple[str, ...]  # the first is the usual one
    topic: str  # in which they do so with no word of it; an empty one always holds
    field: str  # to which it belongs

    @property
    def dimension(self) -> Dimension:
        return dimension_named(self.unit)


VACUUM = (r"\varepsilon_{0}", r"\epsilon_{0}", r"\mu_{0}")
LIGHT = Constant("m/s", ("c",), "relativity", "relativity")
PERMITTIVITY = Constant("F/m", VACUUM, "", "electromagnetism")
AVOGADRO = Constant("1/mol", ("N_{A}",), "", "thermodynamics")
DROPPED = (
    LIGHT,
    Constant("J s", (r"\hbar", "h"), "quantum", "quantum"),
    Constant("N m^2/kg^2", ("G",), "gravitation", "astrophysics"),
    Constant("J/K", ("k_{B}", "k", "k_{b}", "R"), "", "thermodynamics"),
    PERMITTIVITY,
    Constant("H/m", VACUUM[::-1], "", "electromagnetism"),
    AVOGADRO,
)
# Gaussian units differ from SI by the permittivity, and these magnetic quantities also by a power of c.
GAUSSIAN_SPEEDS = {"T": 1, "Wb": 1, "T m": 1, "A/m": -1, "A m^2": -1}
# So many equations must leave out the same constants, and three times as many outside the constants' fields.
LEAST_DROPS = 2


def named_system(directive: str, topics: frozenset[str]) -> str:
    return directive or next((name for name in SYSTEMS if f"{name} units" in topics), "")


def named_unity(directive: str, topics: frozenset[str]) -> tuple[Dimension, ...]:
    """The dimensions of all that is said to be 1."""
    if directive:
        return tuple(map(dimension_named, SYSTEMS[directive]))
    units = [unit for name, own in SYSTEMS.items() if f"{name} units" in topics for unit in own]
    units += [unit for name, unit in SET_TO_ONE.items() if f"{name} = 1" in topics]
    return tuple(map(dimension_named, units))


def in_gaussian_units(dimension: Dimension) -> Dimension:
    powers = (power for unit, power in GAUSSIAN_SPEEDS.items() if dimension_named(unit) == dimension)
    return dimension * LIGHT.dimension ** next(powers, 0)


def absent_from(names: Iterable[str]) -> list[Constant]:
    present = set(names)
    return [own for own in DROPPED if present.isdisjoint(own.symbols)]


def left_out(meanings: Meanings, constraints: list[Constraint]) -> list[Constant]:
    """The constants that more equations do without than print."""
    misfits = []
    for constraint in constraints:
        options = {name: meanings.of(name, constraint.relation.item) for name in constraint.powers}
        if all(map(best_of, options.values())):
            fit = find_fit(constraint, options, meanings.coder)
            misfits += [(constraint, options)] * (fit is None or fit[0] > 2 * TIED)
    found: list[Constant] = []
    for size in (1, 2) if len(misfits) >= LEAST_DROPS else ():
        for chosen in combinations(DROPPED, size):
            if size > 1 and (LIGHT not in chosen or set(chosen) <= set(found)):
                continue
            coder = meanings.coder.setting_to_one(own.dimension for own in (*found, *chosen))
            mended = [own for own, options in misfits if _is_mended(own, options, chosen, coder)]
            printing = {own.relation.chain for own in constraints if not set(chosen) <= set(absent_from(own.powers))}
            dropping = min(len({own.relation.chain for own in mended}), len({own.shape for own in mended}))
            # Few authors go as far as Planck units, which leave nothing to check.
            is_expected = all(own.field in meanings.fields for own in chosen) and coder(MASS) != 0
            if dropping >= LEAST_DROPS * (1 if is_expected else 3) and 2 * dropping > len(printing):
                found += [own for own in chosen if own not in found]
                misfits = [pair for pair in misfits if not any(pair[0] is own for own in mended)]
    return found


def _is_mended(
    constraint: Constraint, options: dict[str, list[Meaning]], chosen: tuple[Constant, ...], coder: Coder
) -> bool:
    if not set(chosen) <= set(absent_from(constraint.relation.names)):
        return False
    recoded = {
        name: [own._replace(code=coder(own.dimension)) for own in best_of(held)] for name, held in options.items()
    }
    return find_fit(constraint, recoded, coder) is not None
