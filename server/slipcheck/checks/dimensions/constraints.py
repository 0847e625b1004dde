"""What a relation demands of its symbols, as linear equations. These are quick to test against many meanings."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from slipcheck.checks.dimensions.coefficients import looks_measured
from slipcheck.checks.dimensions.inference import Inference, fits_anything
from slipcheck.checks.dimensions.reading import may_be_a_product
from slipcheck.checks.dimensions.relations import Relation
from slipcheck.document.step import Sides
from slipcheck.expr import tree
from slipcheck.expr.dimension import BASES, SCALE, Dimension, Power, Solver, setting_to_one, unknown
from slipcheck.expr.exact import is_bare
from slipcheck.expr.tree import Node

# Each base has so much room in a code, and its powers count in these parts.
ROOM, PARTS = 1 << 28, 144


class Constraint(NamedTuple):
    """The product of these powers of symbols, and of a fixed dimension, is dimensionless."""

    powers: Mapping[str, Power]
    fixed: Dimension
    relation: Relation
    shape: int  # the same for the same demand, wherever it is made


def in_si_units(dimension: Dimension) -> Dimension:
    return dimension


@dataclass
class Coder:
    """A dimension as one number, such that products are sums, and all that the unit system sets to 1 is 0."""

    unity: tuple[Dimension, ...] = ()
    convert: Callable[[Dimension], Dimension] = in_si_units  # from SI into the unit system
    codes: dict[str, int] = field(init=False)

    def __post_init__(self) -> None:
        solver = setting_to_one(self.unity)
        places = {name: PARTS * ROOM**at for at, name in enumerate((*BASES, SCALE))}
        resolved = {name: solver.resolve(Dimension({name: 1})).powers for name in places}
        self.codes = {
            name: int(sum(places[str(key)] * power for key, power in own.items())) for name, own in resolved.items()
        }

    def __call__(self, dimension: Dimension) -> int:
        return int(sum([self.codes[str(key)] * power for key, power in self.convert(dimension).powers.items()]))

    def setting_to_one(self, more: Iterable[Dimension]) -> "Coder":
        return Coder((*self.unity, *more), self.convert)


@dataclass
class Recorder(Inference):
    """It solves nothing, and keeps each demand."""

    residuals: list[Dimension] = field(default_factory=list)

    def equate(self, one: Dimension, other: Dimension) -> bool:
        self.residuals.append(one / other)
        return True

    def of(self, node: Node) -> Dimension:
        # A misread demand would outvote sound ones.
        return unknown() if may_be_a_product(node) else super().of(node)

    def alike(self, nodes: Sequence[Node]) -> Dimension:
        terms = [self.of(node) for node in nodes if not fits_anything(node)]
        for at, term in enumerate(terms[1:], 1):
            for other in {0, at - 1}:
                self.equate(term, terms[other])
        return terms[0] if terms else unknown()


def constraints_of(relation: Relation, members: Sides) -> list[Constraint]:
    """With its own members, or those of a repair. A coefficient that may hide a unit demands nothing."""
    unknowns = {name: unknown() for name in relation.names}
    names = {own.unknowns[0]: name for name, own in unknowns.items()}
    recorder = Recorder(
        _lookup(relation, unknowns),
        hides_unit=lambda number: looks_measured(number, relation.sides, numerical=False),
        dummies=False,
    )
    recorder.alike([term for side in members if not is_bare(side) for term in tree.terms_of(side)])
    gaps, found = Solver(), dict[int, Constraint]()
    for residual in map(gaps.resolve, recorder.residuals):
        if (gap := next((key for key in residual.unknowns if key not in names), None)) is not None:
            gaps.eliminate(gap, residual)
        elif residual.unknowns:
            powers = {names[key]: residual.powers[key] for key in residual.unknowns}
            fixed = Dimension({key: power for key, power in residual.powers.items() if isinstance(key, str)})
            sign = 1 if powers[min(powers)] > 0 else -1
            # As numbers, -1 and -2 have the same hash.
            shape = hash(frozenset((key, str(power * sign)) for key, power in (*powers.items(), *fixed.powers.items())))
            found.setdefault(shape, Constraint(powers, fixed, relation, shape))
    return list(found.values())


def _lookup(relation: Relation, unknowns: Mapping[str, Dimension]) -> Callable[[Node], Dimension]:
    return lambda node: unknowns.get(relation.key(node)) or unknown()
