"""What is known of dimensions at one place in a passage, and how that comes and goes."""

import re
from dataclasses import dataclass, field
from typing import Any

from slipcheck.expr.dimension import Basis, Dimension, Solver, Source, unknown
from slipcheck.expr.measures import dimension_named, size_of
from slipcheck.expr.symbols import NO_SYMBOLS, Symbols
from slipcheck.expr.tree import Kind, Node
from slipcheck.expr.unit_names import parse_unit
from slipcheck.expr.vocabulary import is_bold
from slipcheck.prose.quantities import Description, name_of_quantity
from slipcheck.prose.quantity_names import CONSTANT_SYMBOLS, CONSTANTS
from slipcheck.prose.unit_systems import SET_TO_ONE, SYSTEMS

# Prose is trusted for this many items, since a letter may be reused with no warning.
TRUSTED_FOR = 40
INCREMENT = re.compile(r"\\[Dd]elta (.+)")
VARIANT = re.compile(r"([mvxyztrTEpFqVRhLIP]|\\(?:omega|lambda|rho|nu))_\{(?:[012if]|max|min)\}")
VECTOR = re.compile(r"\\(?:mathbf|vec)\{([vrFpa])\}")
SPEED = dimension_named("m/s")
# Gaussian units differ from SI by the permittivity, and these magnetic quantities also by a power of c.
GAUSSIAN_SPEEDS = {"T": 1, "Wb": 1, "T m": 1, "A/m": -1, "A m^2": -1}
VACUUM = ("the vacuum permittivity", "the vacuum permeability")


@dataclass
class DimensionScope:
    topics: frozenset[str]
    system: str = ""  # from a directive
    symbols: Symbols = NO_SYMBOLS
    open: dict[str | Node, Dimension] = field(default_factory=dict)  # an unknown for each other symbol
    solver: Solver = field(default_factory=Solver)
    normalized: list[Dimension] = field(default_factory=list)  # of quantities that the text sets to 1
    numerical: bool = False  # the text gives numbers, so that any coefficient may stand for a quantity
    rescaled: bool = False  # the text has made its variables dimensionless

    @property
    def has_directives(self) -> bool:
        return any(own.declared for own in self.symbols.entries.values())

    def set(self, name: str, **known: Any) -> None:
        self.symbols = self.symbols.updated({name: self.symbols[name]._replace(**known)})

    def reset(self) -> None:
        for name in self.symbols.entries:
            self.forget(name)
        self.open, self.solver, self.numerical = {}, Solver(), False

    def expire(self, item: int) -> None:
        for name, own in self.symbols.entries.items():
            if own.stated and all(item - source.item > TRUSTED_FOR for source in own.stated.sources):
                self.forget(name)

    def forget(self, name: str) -> None:
        if self.symbols[name].stated:
            self.set(name, stated=None, measured=False)
        self.open.pop(name, None)

    def state(self, dimension: Dimension, source: Source) -> None:
        self.forget(source.symbol)
        self.set(source.symbol, stated=Dimension(dimension.powers).citing(source))

    def describe(self, description: Description) -> None:
        name = description.symbol
        self.forget(name)
        # With quantities "in years" or "in km/h", a formula relates numbers, and constants of 1 are left out.
        if not description.unit or (description.is_measured and size_of(parse_unit(description.unit) or ()) != 1):
            self.set(name, listed=None)
            return
        basis = Basis.CONSTANT if description.is_constant else Basis.PROSE
        self.state(dimension_named(description.unit), Source(basis, name, description.item, description.words))
        own = self.symbols[name]
        self.set(name, listed=own.stated if description.is_listed else own.listed, measured=description.is_measured)

    def known(self, name: str) -> Dimension | None:
        """The dimension that a symbol has without inference."""
        found = self.symbols[name].dimension or self._constant(name) or self._inherited(name)
        if found and self.unit_system == "gaussian":
            powers = (power for unit, power in GAUSSIAN_SPEEDS.items() if dimension_named(unit) == found)
            return found * SPEED ** next(powers, 0)
        return found

    def _constant(self, name: str) -> Dimension | None:
        title = CONSTANT_SYMBOLS.get(name, "")
        # Beside `\mu_+` or `\epsilon_1`, the subscript 0 only names another member of that family.
        siblings = {
            own for own in self.open if isinstance(own, str) and own.startswith(name[:-2]) and not own.endswith("{r}")
        }
        if title in VACUUM and siblings - {name}:
            return None
        if title and (name in CONSTANTS[title].unmistakable or (title in VACUUM and "electromagnetism" in self.topics)):
            return dimension_named(CONSTANTS[title].unit).citing(Source(Basis.CONSTANT, name, words=title))
        return None

    def _inherited(self, name: str) -> Dimension | None:
        """`\\Delta x`, `x_0` and `\\vec v` are like `x` and `v`."""
        match = INCREMENT.fullmatch(name) or VARIANT.fullmatch(name) or VECTOR.fullmatch(name)
        parent = self.symbols[match[1]].dimension if match else None
        if match is None or parent is None or any(source.basis == Basis.CONSTANT for source in parent.sources):
            return None
        return parent.citing(Source(Basis.CONVENTION, name, words=f"`{name}` is taken to be like `{match[1]}`"))

    def lookup(self, node: Node) -> Dimension:
        name = name_of_quantity(node)
        if found := self.known(name):
            return found
        # A word may be a unit, and the entries of an array need not be alike.
        if name.startswith(r"\mathrm{") or (is_bold(name) and not self.has_directives):
            return unknown()
        # `p(x)` and `p(y)` may be different functions.
        return self.open.setdefault(node if node.kind == Kind.CALL else name, unknown())

    @property
    def unit_system(self) -> str:
        return self.system or next((name for name in SYSTEMS if f"{name} units" in self.topics), "")

    @property
    def unity(self) -> tuple[Dimension, ...]:
        """The dimensions of all that is set to 1."""
        if self.system:
            return tuple(map(dimension_named, SYSTEMS[self.system]))
        units = [unit for name, own in SYSTEMS.items() if f"{name} units" in self.topics for unit in own]
        units += [unit for name, unit in SET_TO_ONE.items() if f"{name} = 1" in self.topics]
        return (*map(dimension_named, units), *self.normalized)
