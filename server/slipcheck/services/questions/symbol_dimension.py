"""The worker job behind a hover on a symbol: its dimension, and where that comes from."""

from collections.abc import Iterator
from contextlib import contextmanager

from slipcheck.checks.dimensions.audit import audit_passage
from slipcheck.checks.dimensions.reading import LETTERS, key_of, name_of_quantity
from slipcheck.checks.dimensions.sources import origin
from slipcheck.decide.wording import sentence
from slipcheck.document.account import Account, Guard
from slipcheck.document.passages import Passage
from slipcheck.document.step import try_reading
from slipcheck.engine.fold import fold_passage
from slipcheck.engine.passage import unguarded
from slipcheck.expr import tree
from slipcheck.expr.tree import Kind, Node
from slipcheck.settings import Options


@contextmanager
def _declining(key: str) -> Iterator[str]:
    yield "values are not needed"


def describe_symbol(passage: Passage, options: Options, item: int, offset: int, guard: Guard = unguarded) -> str:
    """One line of Markdown for the symbol at an offset in an item's text; empty if its dimension is unknown."""
    with guard("dimensions") as refusal:
        account = None if refusal else fold_passage(passage, options, _declining)
        node = _symbol_at(account, item, offset) if account and item in account.formulas else None
        if account is None or node is None:
            return ""
        audit = audit_passage(account)
    held = audit.meanings.held(key_of(node, audit.walk.statements), item)
    # A letter that may as well mean two things has no one dimension to show.
    return sentence(origin(name_of_quantity(node), held[0])) if len(held) == 1 else ""


def _symbol_at(account: Account, item: int, offset: int) -> Node | None:
    formula = account.formulas[item]
    sides = [*formula.loose, *(side for link in formula.links for side in (link.left, link.right))]
    read = next((try_reading((side,), LETTERS) for side in sides if side.start <= offset < side.end), None)
    found = None
    for node in tree.walk(*(read or ())):
        inner = node.children[0] if node.kind in (Kind.POWER, Kind.DERIVATIVE) else node
        head = inner.children[0] if inner.kind == Kind.CALL else inner
        # A symbol with both scripts, or under a dot, has only the span of the whole.
        end = node.end if head.end <= head.start and head is not node else head.end
        if name_of_quantity(inner) and head.start <= offset < end and not (found and found.children[:1] == (node,)):
            found = inner
    return found
