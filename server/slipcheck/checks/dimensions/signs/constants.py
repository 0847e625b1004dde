"""Signs that a physical constant was left out on purpose."""

from itertools import combinations

from slipcheck.checks.dimensions import systems
from slipcheck.checks.dimensions.audit import Audit, mismatch_in
from slipcheck.checks.dimensions.failures import Failure
from slipcheck.checks.dimensions.statements import Trust
from slipcheck.expr import tree
from slipcheck.expr.dimension import MASS, Basis, is_product_of


def of_constants(audit: Audit, failure: Failure) -> dict[str, object]:
    missing = missing_constants(audit, failure)
    is_explicit = {own.basis for own in failure.mismatch.residual.sources} <= {Basis.UNIT, Basis.CONSTANT}
    is_usual = missing and all(not own.topic or own.topic in audit.topics for own in missing)
    chains = [{chain for name in own.symbols[:2] for chain in audit.printed_names.get(name, ())} for own in missing]
    is_open = not is_explicit and not failure.relation.setting.system
    return {
        # Where constants are 1, one letter serves several quantities, and any of them may be the one that was guessed.
        "constants-of-one": failure.trust < Trust.NAMED and audit.unity(failure.relation.setting),
        "dropped-constant": is_open and (is_usual or _is_gaussian(audit, failure)),
        # A quantity per mole has the letter of the whole, whether or not Avogadro's constant is printed.
        "constant-kept": is_usual and systems.AVOGADRO not in missing and all(len(own) > 2 for own in chains),
    }


def _is_gaussian(audit: Audit, failure: Failure) -> bool:
    """Whether its terms are alike in Gaussian units, in a passage that prints no constant of the vacuum."""
    if "I" not in {base for own in failure.chosen.values() for base in own.dimension.powers}:
        return False
    if not audit.printed_names.keys().isdisjoint(systems.VACUUM):
        return False
    chosen = {
        name: own._replace(dimension=systems.in_gaussian_units(own.dimension)) for name, own in failure.chosen.items()
    }
    inference = audit.inference(failure.relation, chosen)
    inference.unity = (*inference.unity, systems.PERMITTIVITY.dimension)
    compared = (failure.mismatch.node, failure.mismatch.reference or tree.ONE)
    return chosen != failure.chosen and mismatch_in(inference, (tree.add(*compared),)) is None


def missing_constants(audit: Audit, failure: Failure) -> list[systems.Constant]:
    """The fewest of those that it does not print, whose powers would make it fit."""
    residual, unity = failure.mismatch.residual, audit.unity(failure.relation.setting)
    is_inferred = any(source.basis == Basis.EQUATION for source in residual.sources)
    absent = (
        list(systems.DROPPED) if is_inferred and not failure.repairs else systems.absent_from(failure.relation.names)
    )
    # The two constants of the vacuum would together stand in for c.
    usual = [own for own in absent if (not own.topic or own.topic in audit.topics) and own.unit != "H/m"]
    groups = [*([own] for own in absent), *map(list, combinations(usual, 2)), *map(list, combinations(usual, 3))]
    for group in groups:
        ones = (*unity, *(own.dimension for own in group))
        # In Planck units anything fits, so they explain nothing.
        if is_product_of(residual, ones) and not (len(group) > 1 and is_product_of(MASS, ones)):
            return group
    return []
