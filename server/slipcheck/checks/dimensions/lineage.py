"""Whether a line that leads to a result with the wrong dimension still has the right one."""

from slipcheck.checks.dimensions.inference import Inference, MismatchError
from slipcheck.checks.dimensions.review import audit_passage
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
    before = account.judged[: account.judged.index(judged) + 1]
    head = next((own for own in reversed(before) if not own.step.is_later), judged)
    if not (head.sides and judged.sides):
        return None, None
    scope = audit_passage(account, judged.item, described=True).scope
    inference = Inference(scope.lookup, scope.solver.copy(), scope.unity)
    right = inference.solver.resolve(inference.of(judged.sides[1]))
    left = inference.of(head.sides[0])
    return None if left.unknowns else left, None if right.unknowns else right
