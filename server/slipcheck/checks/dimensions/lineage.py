"""Whether a line that leads to a result with the wrong dimension still has the right one."""

from slipcheck.checks.dimensions.audit import audit_passage
from slipcheck.checks.dimensions.inference import MismatchError
from slipcheck.checks.dimensions.statements import Trust
from slipcheck.document.account import Account, Judged
from slipcheck.expr.dimension import Dimension


def keeps_dimension(origin: Account, result: Judged, account: Account, line: Judged) -> tuple[bool | None, str]:
    """A line whose left side has no stated dimension is taken to give the same quantity as the result."""
    try:
        left, right = _dimensions(account, line)
    except MismatchError:
        return False, "its terms differ in dimension"
    try:
        wanted, found = _dimensions(origin, result)
    except MismatchError:
        wanted = found = None
    if right is None:
        return None, "the dimension of one of its symbols is not known"
    if left is None and found is not None and right not in (wanted, found):
        return None, "it gives another quantity"
    wanted = wanted if left is None else left
    return wanted in (None, right), f"its right side has the dimension {right}"


def _dimensions(account: Account, judged: Judged) -> tuple[Dimension | None, Dimension | None]:
    """Of the start of its chain, and of its right side. Raises MismatchError."""
    audit = audit_passage(account)
    relation = next((own for own in audit.walk.relations if own.judged == judged), None)
    if relation is None:
        return None, None
    head = next(own for own in audit.walk.relations if own.chain == relation.chain)
    held = {name: audit.meanings.held(name, relation.item, relation.chain) for name in (*head.names, *relation.names)}
    chosen = {name: own[0] for name, own in held.items() if len(own) == 1}
    # A dimension that was inferred for the left side may come from the very line that lost it.
    stated = {name: own for name, own in chosen.items() if own.trust >= Trust.NAMED}
    inference = audit.inference(relation, chosen)
    right = inference.solver.resolve(inference.of(relation.sides[1]))
    left = audit.inference(head, stated).of(head.sides[0])
    return None if left.unknowns else left, None if right.unknowns else right
