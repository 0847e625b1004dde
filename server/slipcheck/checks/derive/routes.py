"""The small sets of earlier equations from which a claim may follow by algebra.

An unknown that stands in one place only cannot cancel. So a set is worth a trial only if each unknown, of the claim
and of the set, stands in two. Few sets are closed like that, and they are found without evaluating anything.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache

from slipcheck.checks.lonely import count_names
from slipcheck.expr import tree
from slipcheck.expr.errors import UndecidedError
from slipcheck.expr.facts import Fact, Facts, head_name
from slipcheck.expr.tree import Kind, Node
from slipcheck.limits import LimitError
from slipcheck.lower.sealing import seal

Unknowns = Counter[str]
Count = Callable[[Fact], Unknowns | None]
LONGEST_ROUTE, MOST_VISITS = 4, 120


def routes(claim: Fact, pool: Sequence[Fact], count: Count) -> Iterator[tuple[Fact, ...]]:
    """The shortest first, and among those the ones that come first in the pool. The empty one counts too."""
    if (start := count(claim)) is None:
        return
    counted, visits = {fact: own for fact in pool if (own := count(fact))}, 0
    level: dict[frozenset[Fact], tuple[tuple[Fact, ...], Unknowns]] = {frozenset(): ((), start)}
    for _ in range(LONGEST_ROUTE + 1):
        longer = {}
        for route, seen in level.values():
            lonely = [name for name, times in seen.items() if times == 1]
            if not lonely:
                yield route
            others = [fact for fact in counted if fact not in route]
            if lonely:
                following = min(([fact for fact in others if name in counted[fact]] for name in lonely), key=len)
            else:
                # Both sides may have every unknown, and still be equal only by an earlier equation.
                following = [fact for fact in others if not route and counted[fact].keys() <= seen.keys()]
            for fact in following[: max(MOST_VISITS - visits, 0)]:
                visits += 1
                longer[frozenset((*route, fact))] = ((*route, fact), seen + counted[fact])
        level = longer


@lru_cache(maxsize=4096)
def count_symbols(fact: Fact) -> Unknowns | None:
    """None if it has parts that only a sealed model accepts."""
    if Kind.TENSOR in fact.left.kinds | fact.right.kinds:
        return None
    # The variable of a definition is no unknown of its own.
    variables = {own.text for own in fact.left.children[1:]} if head_name(fact.left) else set()
    # A variable of differentiation may drop out.
    slopes = tree.find(Kind.DERIVATIVE, fact.left, fact.right)
    found = count_names((fact.left, fact.right)) + Counter(own.text for part in slopes for own in part.children[1:])
    return Counter({name: times + (name in variables) for name, times in found.items() if name in fact.free})


@lru_cache(maxsize=4096)
def count_parts(fact: Fact, surroundings: Facts) -> Unknowns | None:
    with suppress(UndecidedError, LimitError):
        found = unknowns_of(*seal([fact.left, fact.right], surroundings))
        return Counter((own.children[0] if own.kind == Kind.CALL else own).text for own in found)
    return None


def unknowns_of(*nodes: Node) -> Iterator[Node]:
    """A function's value is one unknown, whatever its arguments are."""
    for node in nodes:
        if node.kind in (Kind.SYMBOL, Kind.CALL):
            yield node
        else:
            inner = unknowns_of(*node.children)
            yield from (own for own in inner if own.free <= node.free) if node.binds else inner
