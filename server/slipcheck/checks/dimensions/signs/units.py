"""Signs that a number or a unit is not what it seems."""

from slipcheck.checks.dimensions.audit import Audit, mismatch_in
from slipcheck.checks.dimensions.failures import Failure
from slipcheck.checks.dimensions.inference import MismatchError
from slipcheck.document.step import Sides
from slipcheck.expr import tree
from slipcheck.expr.dimension import LENGTH, MASS, Basis, Dimension, base, is_product_of
from slipcheck.expr.exact import exact_value, is_bare
from slipcheck.expr.measures import dimension_named, result_unit, size_of, unit_names
from slipcheck.expr.tree import Kind

SPEED, ACTION, ENTROPY, ACCELERATION = map(dimension_named, ("m/s", "J s", "J/K", "m/s^2"))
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


def of_units(audit: Audit, failure: Failure) -> dict[str, object]:
    relation, sides, mismatch, chosen = failure.relation, failure.sides, failure.mismatch, failure.chosen
    unity, setting = audit.unity(relation.setting), relation.setting
    is_hidden = audit.fits_leniently(relation, chosen, sides, numerical=False)
    statements = [relation.statements.about(name, relation.item) for name in failure.blamed]
    is_scaled = any(own and own.is_scaled for own in statements)
    is_measured = setting.numerical or any(own and own.basis == Basis.UNIT for own in statements)
    dummies = audit.inference(relation, chosen)
    dummies.dummies = True
    is_bare_term = not failure.repairs and failure.blamed and any(map(is_bare, mismatch.among))
    is_lenient = not is_hidden and is_measured and audit.fits_leniently(relation, chosen, sides, numerical=True)
    is_figure = failure.blamed and all(chosen[name].dimension.powers.keys() <= {"L"} for name in failure.blamed)
    has_symbols = bool(failure.blamed) and not unit_names(*sides)
    ones = [own if isinstance(own, Dimension) else _dimension_of(audit, failure, own) for own in setting.normalized]
    return {
        "hidden-unit": is_hidden and has_symbols,
        "unit-left-out": (is_hidden and not has_symbols) or (mismatch.reference and _leaves_out_a_unit(mismatch)),
        "number-for-quantity": is_lenient or (is_bare_term and not is_hidden),
        "measured-figure": is_lenient and is_figure and (setting.numerical or tree.PI not in tree.walk(*sides)),
        "unit-not-si": is_scaled,
        "correspondence": _is_equivalence(sides[-2:])
        or any(is_product_of(mismatch.residual, (*unity, *factors)) for factors in _other_meanings(sides[-2:])),
        "dummy-variable": tree.find(Kind.INTEGRAL, *sides) and mismatch_in(dummies, sides) is None,
        "set-to-one": ones and is_product_of(mismatch.residual, (*unity, *ones)),
    }


def _dimension_of(audit: Audit, failure: Failure, name: str) -> Dimension:
    held = audit.meanings.held(name, failure.relation.item)
    return held[0].dimension if held else Dimension()


def _is_equivalence(sides: Sides) -> bool:
    """`1 L = 1 kg` and `1 mol = 22.4 L` say what corresponds to what."""
    is_one = [side.kind == Kind.UNIT and all(exact_value(part) == 1 for part in side.children) for side in sides]
    defines_si_unit = all(is_one) and all(size_of(result_unit(side) or ()) == 1 for side in sides)
    return is_one[0] and not sides[1].free and not defines_si_unit


def _leaves_out_a_unit(mismatch: MismatchError) -> bool:
    """In `20 + 273 K` and `5 \\pm 0.1 m`, one unit serves several terms."""
    bare = [term for term in mismatch.among if is_bare(term) and tree.unsigned(term) != tree.ONE]
    return bool(bare) and any(Kind.UNIT in term.kinds for term in mismatch.among)


def _other_meanings(sides: Sides) -> list[tuple[Dimension, ...]]:
    tables = (OTHER_MEANINGS, CORRESPONDENCES) if all(map(result_unit, sides)) else (OTHER_MEANINGS,)
    found = [table[name] for table in tables for name in unit_names(*sides) & table.keys()]
    is_natural = "electron_volt" in unit_names(*sides) and any(side.free for side in sides)
    return found + [CORRESPONDENCES["electron_volt"]] * is_natural
