"""The one place that decides whether unlike dimensions are a slip. Everything here errs towards silence."""

from collections.abc import Iterator

from slipcheck.checks.dimensions.inference import MismatchError
from slipcheck.checks.dimensions.scope import SPEED, DimensionScope
from slipcheck.document.step import Sides
from slipcheck.expr import tree
from slipcheck.expr.dimension import LENGTH, MASS, Basis, Dimension, base, is_product_of
from slipcheck.expr.exact import exact_value, is_bare, is_power_of_ten
from slipcheck.expr.measures import dimension_named, result_unit, size_of, unit_names
from slipcheck.expr.tree import Kind, Node

GUESSED = frozenset({Basis.PROSE, Basis.CONSTANT, Basis.CONVENTION})
ACTION, ENTROPY, GRAVITATION, PERMITTIVITY, ACCELERATION = map(
    dimension_named, ("J s", "J/K", "N m^2/kg^2", "F/m", "m/s^2")
)
VACUUM_SYMBOLS = frozenset({r"\epsilon_{0}", r"\varepsilon_{0}", r"\mu_{0}"})
# A constant's dimension, its symbols, and the topics whose writers drop it. An empty topic always holds.
DROPPED = (
    (SPEED, {"c"}, "relativity"),
    (ACTION, {r"\hbar", "h"}, "quantum"),
    (GRAVITATION, {"G"}, "gravitation"),
    (ENTROPY, {"k", "k_{B}", "R"}, ""),
    (base("N"), {"N_{A}"}, ""),
)
# What it takes to turn a unit into its other meaning: a pound of force, a `g` of acceleration, a `C` without its ring.
OTHER_MEANINGS = {
    "pound": (ACCELERATION,),
    "ounce": (ACCELERATION,),
    "gram": (ACCELERATION / MASS,),
    "coulomb": (base("Θ") / dimension_named("C"),),
    "farad": (base("Θ") / dimension_named("F"),),
    "degree": (base("Θ"),),
    "mole": (base("N"),),
}
# These hold only where one quantity is set against another: an energy for a mass, a mass for a weight, `A` for `Å`.
CORRESPONDENCES = {
    "electron_volt": (SPEED, ACTION, ENTROPY),
    "mole": (ACTION * SPEED / base("N"),),
    "kelvin": (ENTROPY / ACTION / SPEED,),
    "gram": (ACCELERATION,),
    "ampere": (LENGTH / base("I"),),
}
EXACT_DECIMALS = frozenset({"0.5", "0.25", "0.75", "1.5"})
SMALL = 9


def rests_on_guess(mismatch: MismatchError) -> bool:
    return any(source.basis in GUESSED for source in mismatch.residual.sources)


def is_declared(mismatch: MismatchError) -> bool:
    """Whether only directives, and what follows from them, gave the symbols their dimensions."""
    bases = {source.basis for source in mismatch.residual.sources}
    return Basis.DIRECTIVE in bases and bases.isdisjoint((Basis.PROSE, Basis.VALUE))


def looks_measured(number: Node, sides: Sides, numerical: bool) -> bool:
    """Whether a coefficient may be a quantity whose unit is left out, as in `x = 4.9 t^2`."""
    number = tree.unsigned(number)
    parts = list(tree.walk(number))
    digits = [part.text for part in parts if part.kind == Kind.NUMBER]
    if any(map(is_power_of_ten, parts)) or any(not own.isdigit() and own not in EXACT_DECIMALS for own in digits):
        return True
    largest = max((float(own) for own in digits), default=1)
    if not digits or (number.kind == Kind.DIVIDE and largest <= SMALL):
        return False
    # The 32 of `32 \pi` and the 12 of `m L^2 / 12` come from geometry.
    geometric = largest < 100 and largest % 10 != 0
    if not any(side.free for side in sides):
        in_formula = largest == 2 and len(tree.find(Kind.UNIT, *sides)) > 2
        return not (in_formula or (geometric and _beside_pi(number, sides)))
    if numerical and largest != 1 and not any(Kind.UNIT in side.kinds for side in sides):
        return True
    return largest > SMALL and not (geometric and (_beside_pi(number, sides) or _divides(number, sides)))


def _beside_pi(number: Node, sides: Sides) -> bool:
    products = (number, *(node for node in tree.find(Kind.MULTIPLY, *sides) if number in node.children))
    return any(tree.PI in tree.walk(part) for node in products for part in tree.factors_of(node) if is_bare(part))


def _divides(number: Node, sides: Sides) -> bool:
    below = (part for node in tree.find(Kind.DIVIDE, *sides) for part in tree.factors_of(node.children[1]))
    return number.kind == Kind.DIVIDE or number in below


def is_excused(mismatch: MismatchError, sides: Sides, scope: DimensionScope) -> bool:
    """Whether a convention that the text does not state could explain the mismatch."""
    if _is_equivalence(sides) or (mismatch.reference and _leaves_out_a_unit(mismatch)):
        return True
    if is_product_of(mismatch.residual, (*scope.unity, *_silent_factors(mismatch, sides, scope))):
        return True
    if any(is_product_of(mismatch.residual, (*scope.unity, *factors)) for factors in _other_meanings(sides)):
        return True
    if all(source.basis in (Basis.CONVENTION, Basis.EQUATION) for source in mismatch.residual.sources):
        return bool(mismatch.residual.sources) or not unit_names(*sides)
    if scope.rescaled or ("other units" in scope.topics and not scope.system and not _names_its_units(scope)):
        return True
    return not is_declared(mismatch) and not _is_physical_law(mismatch, scope)


def is_other_system(mismatch: MismatchError, scope: DimensionScope) -> bool:
    """Whether a printed dimension may be meant in natural or Gaussian units."""
    if scope.system or is_declared(mismatch) or not mismatch.residual.sources:
        return False
    dropped = [dimension for dimension, _, topic in DROPPED if not topic or topic in scope.topics]
    return "other units" in scope.topics or is_product_of(mismatch.residual, (*scope.unity, *dropped, PERMITTIVITY))


def _names_its_units(scope: DimensionScope) -> bool:
    """The words "units in which c = 1" leave something to check for symbols that a directive declares."""
    return bool(scope.has_directives and scope.unity)


def _is_equivalence(sides: Sides) -> bool:
    """`1 L = 1 kg` and `1 mol = 22.4 L` say what corresponds to what."""
    is_one = [side.kind == Kind.UNIT and all(exact_value(part) == 1 for part in side.children) for side in sides]
    defines_si_unit = all(is_one) and all(size_of(result_unit(side) or ()) == 1 for side in sides)
    return is_one[0] and not sides[1].free and not defines_si_unit


def _leaves_out_a_unit(mismatch: MismatchError) -> bool:
    """In `20 + 273 K` and `5 \\pm 0.1 m`, one unit serves several terms."""
    bare = [term for term in mismatch.among if is_bare(term) and tree.unsigned(term) != tree.ONE]
    return bool(bare) and any(Kind.UNIT in term.kinds for term in mismatch.among)


def _silent_factors(mismatch: MismatchError, sides: Sides, scope: DimensionScope) -> Iterator[Dimension]:
    if "electron_volt" in unit_names(*sides) and any(side.free for side in sides):
        yield from CORRESPONDENCES["electron_volt"]
    if scope.system or is_declared(mismatch) or not mismatch.residual.sources:
        return
    names = sides[0].free | sides[1].free
    inferred = any(source.basis == Basis.EQUATION for source in mismatch.residual.sources)
    for dimension, symbols, topic in DROPPED:
        if (not topic or topic in scope.topics) and (inferred or names.isdisjoint(symbols)):
            yield dimension
    electric = [own for name in names if (own := scope.known(name)) and "I" in own.powers]
    if (electric or inferred) and not any(name in names or scope.symbols[name].stated for name in VACUUM_SYMBOLS):
        yield PERMITTIVITY
        if any(own == dimension_named(unit) for own in electric for unit in ("T", "Wb", "A m^2")):
            yield SPEED


def _other_meanings(sides: Sides) -> list[tuple[Dimension, ...]]:
    tables = (OTHER_MEANINGS, CORRESPONDENCES) if all(map(result_unit, sides)) else (OTHER_MEANINGS,)
    return [table[name] for table in tables for name in unit_names(*sides) & table.keys()]


def _is_physical_law(mismatch: MismatchError, scope: DimensionScope) -> bool:
    """`x = t^2` and `m \\ddot x = -x` have constants of 1 left out. A law names enough quantities to leave none out."""
    pair = [mismatch.node, *([mismatch.reference] if mismatch.reference else [])]
    found, everything = _quantities(pair, scope), _quantities([*pair, *mismatch.among], scope)
    dimensions = list(found.values())
    if all(own == LENGTH for own in everything.values()):
        return False
    if len(found) != 2:
        geometric = all(own.powers.keys() == {"L"} for own in dimensions)
        return len(found) > 2 and not (geometric and scope.numerical) and not _has_lone_variable(mismatch, scope)
    if any(source.basis == Basis.CONSTANT for own in dimensions for source in own.sources):
        return True
    if dimensions[0] == dimensions[1]:
        return len(everything) > 2 or mismatch.reference is None or any(map(is_bare, pair))
    with_pi = any(tree.PI in tree.walk(node) for node in pair)
    return with_pi and not scope.numerical and mismatch.reference is not None and Kind.FUNCTION not in pair[0].kinds


def _has_lone_variable(mismatch: MismatchError, scope: DimensionScope) -> bool:
    """Whether a differential equation has a term with no coefficient, as the drag in `m \\dot v = m g - v`."""
    differential = any(Kind.DERIVATIVE in term.kinds for term in mismatch.among)
    varying = {name for node in tree.find(Kind.DERIVATIVE, *mismatch.among) for name in node.free}
    pair = (mismatch.node, mismatch.reference or mismatch.node)
    return differential and any(_quantities([term], scope).keys() <= varying for term in pair if term.size < 5)


def _quantities(nodes: list[Node], scope: DimensionScope) -> dict[str, Dimension]:
    """The symbols that have a dimension, apart from variables of differentiation."""
    variables = {part.text for node in tree.find(Kind.DERIVATIVE, *nodes) for part in node.children[1:]}
    found = {node.text: scope.lookup(node) for node in tree.find(Kind.SYMBOL, *nodes) if node.text not in variables}
    resolved = {name: scope.solver.resolve(own) for name, own in found.items()}
    units = {node.text: dimension for node in tree.find(Kind.UNIT, *nodes) if (dimension := _unit_dimension(node))}
    return {name: own for name, own in (resolved | units).items() if own.powers and not own.unknowns}


def _unit_dimension(node: Node) -> Dimension | None:
    return dimension_named(node.text) if unit_names(node) else None
