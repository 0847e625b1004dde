"""Signs in the relation itself: how many quantities it has, and which edit mends it."""

from itertools import combinations

from slipcheck.checks.dimensions.audit import Audit
from slipcheck.checks.dimensions.constraints import constraints_of
from slipcheck.checks.dimensions.failures import Failure
from slipcheck.checks.dimensions.inference import MismatchError
from slipcheck.checks.dimensions.meanings import best_of
from slipcheck.checks.dimensions.orders import uneven_derivatives
from slipcheck.checks.dimensions.relations import names_in
from slipcheck.checks.dimensions.repairs import Repair
from slipcheck.checks.dimensions.scaling import is_forced_pure
from slipcheck.checks.dimensions.statements import Trust
from slipcheck.expr import tree
from slipcheck.expr.exact import is_bare
from slipcheck.expr.measures import unit_names
from slipcheck.expr.tree import Kind, Node
from slipcheck.expr.vocabulary import core_letter

# A polynomial in these may have any terms. The last three are the unit vectors.
COORDINATES = frozenset("xyztijk")


def of_form(audit: Audit, failure: Failure) -> dict[str, object]:
    """`x = t^2` and `m \\ddot x = -x` have constants of 1 left out. A law names enough quantities to leave none out."""
    mismatch, repairs, relation = failure.mismatch, failure.repairs, failure.relation
    pair = [own for own in (mismatch.node, mismatch.reference) if own]
    names = names_in(failure.sides, relation.statements)
    described = {name for own in relation.expressions for name in own.subject.free}
    held = {name: own for name in names for own in best_of(failure.options.get(name, []))[:1]} | dict(failure.chosen)
    quantities = {name for name in names if name in described or (name in held and held[name].dimension.powers)}
    variables = {own.text for node in tree.find(Kind.DERIVATIVE, *failure.sides) for own in node.children[1:]}
    numbers = {name for name, own in failure.chosen.items() if own.trust >= Trust.NAMED}
    count = len((quantities | numbers) - variables) + len({own.text for own in tree.find(Kind.UNIT, *pair)})
    kinds = {failure.chosen[name].code for name in quantities & failure.blamed}
    is_uneven = any(uneven_derivatives(relation.judged.step))
    is_power, is_partial = is_uneven or failure.is_mended_by_a_power, any(own.is_partial for own in repairs)
    compared = quantities & failure.blamed
    letters = {core_letter(name) for name in (failure.blamed if failure.is_of_scaling else quantities)}
    is_missing = not (repairs or is_power) and _lacks_a_factor(audit, failure)
    return {
        "power-mends": is_power,
        "power-mends-a-sum": is_partial and not is_power,
        "slip-within-a-sum": failure.is_mended_by_a_power and _is_within_a_side(failure),
        "mended-to-a-law": repairs and len(kinds) > 2 and failure.chosen.keys() >= set(names),
        "square-mends": is_power and any(own.is_slip_of_a_power and own.new == 2 for own in repairs),
        "mended-form-recurs": any(own.recurs for own in repairs),
        "needs-no-meanings": (is_power or is_partial) and repairs and _contradicts_itself(failure),
        "factor-mends": repairs and not (is_power or is_partial),
        "factor-missing": is_missing,
        "nothing-mends": not (repairs or is_power or is_missing),
        "uneven-derivative": is_uneven,
        "may-be-a-number": not is_power and any(_drops_a_guess(own, failure) for own in repairs),
        "few-quantities": count < 3,
        "one-symbol": len(compared) == 1 and not described and not unit_names(*pair),
        "many-quantities": len(kinds) > 3 and not failure.is_of_scaling,
        "only-coordinates": letters and letters <= COORDINATES and not described,
        "lone-variable": _has_lone_variable(mismatch, quantities),
        "in-a-logarithm": mismatch.role.endswith(("`ln`", "`log`", "`lg`", "`lb`")),
        "fitted-power": any(
            _is_fitted(own.children[1]) for own in tree.find(Kind.POWER, *pair) if own.children[0].free
        ),
    }


def _is_within_a_side(failure: Failure) -> bool:
    """A new quantity or a normalization can make one side unlike the other, but not two terms of one side."""
    node, reference = failure.mismatch.node, failure.mismatch.reference
    terms = [tree.terms_of(side) for side in failure.sides]
    home = next((own for own in terms if any(term is node for term in own)), None)
    return home is None or any(term is reference for term in home)


def _contradicts_itself(failure: Failure) -> bool:
    """As `a^2 + 2ab + b^3` does in any units, and does no more once it is repaired."""
    relation, repair = failure.relation, failure.repairs[0]
    names = names_in((repair.base,), relation.statements)
    before, after = (is_forced_pure(constraints_of(relation, own), names) for own in (failure.sides, repair.sides))
    return before and not after


def _lacks_a_factor(audit: Audit, failure: Failure) -> bool:
    """Whether it needs one more of its own quantities, or one in place of another. Guessed letters mostly would."""
    residual = failure.mismatch.residual
    if (
        failure.trust < Trust.NAMED
        or audit.unity(failure.relation.setting)
        or any(map(is_bare, failure.mismatch.among))
    ):
        return False
    if len(failure.blamed) < 2:
        return False
    inside = [failure.chosen[name].dimension for name in failure.blamed & failure.mismatch.node.free]
    moved = [one / other for one, other in combinations(inside, 2)]
    return any(
        own in (residual, residual**-1) for own in (*(each.dimension for each in failure.chosen.values()), *moved)
    )


def _drops_a_guess(repair: Repair, failure: Failure) -> bool:
    meaning = failure.chosen.get(failure.relation.key(repair.base))
    return repair.new == 0 and meaning is not None and meaning.trust < Trust.CONFIRMED


def _is_fitted(exponent: Node) -> bool:
    own = tree.unsigned(exponent)
    return own.kind == Kind.NUMBER and "." in own.text and not own.text.endswith(".5")


def _has_lone_variable(mismatch: MismatchError, quantities: set[str]) -> bool:
    """Whether a differential equation has a term with no coefficient, as the drag in `m \\dot v = m g - v`."""
    varying = {name for node in tree.find(Kind.DERIVATIVE, *mismatch.among) for name in node.free}
    pair = (mismatch.node, mismatch.reference or mismatch.node)
    return bool(varying) and any(
        term.free & quantities <= varying and term.size < 5 and term.kinds.isdisjoint((Kind.DERIVATIVE, Kind.NABLA))
        for term in pair
    )
