"""Signs that a physical constant was left out on purpose."""

from itertools import combinations

from slipcheck.checks.dimensions import systems
from slipcheck.checks.dimensions.audit import Audit
from slipcheck.checks.dimensions.failures import Failure
from slipcheck.expr.dimension import Basis, is_product_of


def of_constants(audit: Audit, failure: Failure) -> dict[str, object]:
    missing = missing_constants(audit, failure)
    is_explicit = {own.basis for own in failure.mismatch.residual.sources} <= {Basis.UNIT, Basis.CONSTANT}
    is_usual = missing and all(not own.topic or own.topic in audit.topics for own in missing)
    chains = [{chain for name in own.symbols[:2] for chain in audit.printed_names.get(name, ())} for own in missing]
    return {
        "dropped-constant": is_usual and not is_explicit and not failure.relation.setting.system,
        "constant-kept": is_usual and all(len(own) > 2 for own in chains),
    }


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
    return next((own for own in groups if is_product_of(residual, (*unity, *(each.dimension for each in own)))), [])
