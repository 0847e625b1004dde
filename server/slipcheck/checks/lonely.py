"""The unknowns that stand in one place only. They cannot cancel, which spares most of the searches that would fail."""

from collections import Counter
from collections.abc import Iterator

from slipcheck.document.step import Sides
from slipcheck.expr import tree
from slipcheck.expr.tree import Kind, Node
from slipcheck.numeric.problem import Problem

# The value of these changes with each of their parts. A limit or a function, such as a modulus, may lose one.
ARITHMETIC = frozenset({Kind.ADD, Kind.NEGATE, Kind.MULTIPLY, Kind.DIVIDE, Kind.POWER, Kind.DOT, Kind.CROSS})
# These may lose a number, but not an unknown function.
LINEAR = frozenset({Kind.INTEGRAL, Kind.SUM, Kind.DERIVATIVE, Kind.DIFFERENTIAL, Kind.NABLA})


def lonely_names(sides: Sides, problem: Problem) -> frozenset[str]:
    """Those of a claim. `problem` is what it was lowered to, with its facts."""
    # A product is zero whatever its other factors are, and a remainder hides whole terms.
    is_product = tree.ZERO in sides and all(len(tree.terms_of(side)) == 1 for side in sides)
    if len(sides) > 2 or is_product or problem.differentiated_by or any(Kind.ORDER in side.kinds for side in sides):
        return tree.NO_NAMES
    # A theory may write a part out in names that the claim does not show.
    counts, left_over = count_names(sides), problem.sides[0].free ^ problem.sides[1].free
    known = {name for fact in problem.used for name in fact.left.mentions | fact.right.mentions}
    # Under a sum, `x_i` stands for `x_1` and `x_j` too.
    is_summed = any(not side.kinds.isdisjoint((Kind.SUM, Kind.PRODUCT)) for side in problem.sides)
    families = Counter(map(tree.base_name, (*counts, *known))) if is_summed else Counter[str]()
    return frozenset(
        name
        for side in sides
        for name in _exposed(side)
        if counts[name] == 1 and name in left_over and name not in known and families[tree.base_name(name)] < 2
        if not problem.model.domain(name).integer
    )


def count_names(sides: Sides) -> Counter[str]:
    return Counter([part.text for part in tree.walk(*sides) if part.kind in tree.NAMED])


def _exposed(node: Node, is_operand: bool = False) -> Iterator[str]:
    if node.kind == Kind.CALL:
        yield node.children[0].text
    elif node.kind in tree.NAMED:
        yield from [node.text] if not is_operand or node.kind != Kind.SYMBOL else ()
    elif node.kind in LINEAR:
        body = node.children[0]
        yield from _exposed(body, is_operand=body.kind != Kind.SYMBOL)
    elif node.kind in ARITHMETIC and tree.ZERO not in node.children:
        for child in node.children[: 1 if node.kind == Kind.POWER else None]:
            yield from _exposed(child, is_operand)
