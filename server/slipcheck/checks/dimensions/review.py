"""The dimension check: each relation is tested against what the text and the other relations say of its symbols."""

from slipcheck.checks.dimensions import sources
from slipcheck.checks.dimensions.audit import Audit, audit_passage
from slipcheck.checks.dimensions.failures import Failure, examine
from slipcheck.checks.dimensions.orders import uneven_derivatives
from slipcheck.checks.dimensions.relations import Relation
from slipcheck.checks.dimensions.scaling import lone_dissenters, unlike_their_twins
from slipcheck.checks.dimensions.signs import signs_of
from slipcheck.checks.dimensions.statements import Trust
from slipcheck.document.account import Account, Review
from slipcheck.expr.dimension import Dimension


def review(account: Account) -> Review:
    audit = audit_passage(account)
    found = Review(problems=audit.walk.problems, has_own_record=True)
    failures: list[Failure] = []
    for relation in audit.walk.relations:
        earlier = failures[-1] if failures and failures[-1].relation.chain == relation.chain else None
        result = examine(audit, relation, relation.sides if earlier else relation.members)
        if isinstance(result, Dimension):
            found.evidence[relation.position] = sources.consistent(result)
        elif result and earlier and _is_same_slip(audit, earlier, result):
            failures[-1] = result if result.trust > earlier.trust else earlier
        elif result:
            failures.append(result)
    failures += lone_dissenters(audit, {own.relation.chain for own in failures}, set(found.evidence))
    # A twin tells more than a guess at the letters that no exponent mends.
    explained = {own.relation.chain for own in failures if own.is_mended_by_a_power or own.trust == Trust.STATED}
    twinned = {own.relation.chain: own for own in unlike_their_twins(audit, explained, set(found.evidence))}
    failures = [*(own for own in failures if own.relation.chain not in twinned), *twinned.values()]
    for failure in (own for own in failures if not own.is_rejected):
        found.evidence[failure.relation.position] = sources.inconsistent(
            audit, failure, signs_of(audit, failure, failures)
        )
    for position, judged in enumerate(account.judged):
        is_failing = position in found.evidence and not found.evidence[position].holds
        if not (is_failing or judged.ignored) and (uneven := next(uneven_derivatives(judged.step), None)):
            found.evidence[position] = sources.of_uneven_derivative(judged, uneven)
    for position, (setting, comparison) in audit.walk.printed.items():
        found.evidence[position] = sources.compared(audit, position, setting, comparison)
    return found


def _is_same_slip(audit: Audit, earlier: Failure, later: Failure) -> bool:
    """A wrong member of a chain breaks the link after it as well."""
    relation: Relation = later.relation
    if audit.mismatch(relation, later.chosen, later.sides[:1]):
        return True
    outer = (earlier.sides[-2], later.sides[-1])
    return audit.mismatch(relation, {**later.chosen, **earlier.chosen}, outer) is None
