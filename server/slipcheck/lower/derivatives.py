"""Differentiation on the tree. It is exact, nests freely, and keeps the order of factors that may not commute."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property

from slipcheck.expr import tree
from slipcheck.expr.errors import UndecidedError
from slipcheck.expr.exact import exact_value
from slipcheck.expr.functions import FUNCTIONS, PARAMETERS
from slipcheck.expr.printer import latex
from slipcheck.expr.tree import ONE, ZERO, Kind, Node
from slipcheck.numeric.binders import infinite_sign
from slipcheck.read.reader import template

LINEAR_FUNCTIONS = frozenset({"conjugate", "re", "im", "trace", "transpose", "adjoint", "diag"})


@dataclass(frozen=True)
class Variation:
    """What varies: `variable` does, and so does each symbol that `depends` on something that does."""

    variable: str
    depends: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    arrays: frozenset[str] = frozenset()
    held: frozenset[str] = frozenset()  # symbols that a partial derivative keeps fixed
    # The chain rule meets the same arguments again and again.
    taken: dict[Node, Node] = field(default_factory=dict, init=False, compare=False)

    @cached_property
    def moving(self) -> frozenset[str]:
        found, loose = {self.variable}, self.depends.keys() - self.held
        while more := {name for name in loose - found if not found.isdisjoint(self.depends[name])}:
            found |= more
        return frozenset(found)


def apply_template(formula: str, arguments: tuple[Node, ...]) -> Node:
    names = (*PARAMETERS[: len(arguments) - 1], "x")
    return tree.substitute(template(formula), dict(zip(names, arguments, strict=True)))


def derivative(node: Node, by: Variation) -> Node:
    if by.moving.isdisjoint(node.free):
        return ZERO
    if known := by.taken.get(node):
        return known
    rule = RULES.get(node.kind)
    if rule is None:
        raise UndecidedError(f"the derivative of `{latex(node)}` is not modelled")
    return by.taken.setdefault(node, rule(node, by))


def _symbol(node: Node, by: Variation) -> Node:
    if node.text == by.variable:
        return ONE
    return _call(Node(Kind.CALL, "", (node, *map(tree.symbol, by.depends[node.text]))), by)


def _call(node: Node, by: Variation) -> Node:
    arguments = node.children[1:]
    if node.children[0].text == by.variable:
        raise UndecidedError("a derivative by a function is not modelled")
    orders = [int(order) for order in node.text.split(",")] if node.text else [0] * len(arguments)
    terms = []
    for index, argument in enumerate(arguments):
        if (change := derivative(argument, by)) != ZERO:
            raised = ",".join(str(order + (at == index)) for at, order in enumerate(orders))
            terms.append(tree.multiply(Node(Kind.CALL, raised, node.children), change))
    return tree.add(*terms)


def _product(node: Node, by: Variation) -> Node:
    """The product rule, for every operation that is linear in each operand."""
    terms = []
    for index, factor in enumerate(node.children):
        changed = (*node.children[:index], derivative(factor, by), *node.children[index + 1 :])
        if changed[index] != ZERO:
            terms.append(tree.multiply(*changed) if node.kind == Kind.MULTIPLY else node.rebuilt(changed))
    return tree.add(*terms)


def _quotient(node: Node, by: Variation) -> Node:
    top, bottom = node.children
    rise, change = derivative(top, by), derivative(bottom, by)
    first = tree.divide(rise, bottom) if rise != ZERO else ZERO
    return tree.subtract(first, tree.multiply(node, tree.divide(change, bottom))) if change != ZERO else first


def _is_array(node: Node, by: Variation) -> bool:
    return Kind.MATRIX in node.kinds or not by.arrays.isdisjoint(node.free)


def _power(node: Node, by: Variation) -> Node:
    base, exponent = node.children
    change, growth, exact = derivative(base, by), derivative(exponent, by), exact_value(exponent)
    if _is_array(base, by) and (exact is None or exact.denominator == 1):
        if exact is None or not 0 < abs(exact) <= 8:
            raise UndecidedError("the derivative of this power of an array is not modelled")
        if exact < 0:
            inner = derivative(tree.power(base, tree.number(-exact)), by)
            return tree.negate(tree.multiply(node, inner, node))
        return _product(Node(Kind.DOT if exact == 2 else Kind.MULTIPLY, "", (base,) * int(exact)), by)
    lowered = tree.subtract(exponent, ONE) if exact is None else tree.number(exact - 1)
    by_base = tree.multiply(exponent, ONE if lowered == ZERO else tree.power(base, lowered), change)
    return tree.add(by_base, tree.multiply(node, tree.function("ln", base), growth))


def _function(node: Node, by: Variation) -> Node:
    *parameters, last = node.children
    if node.text in LINEAR_FUNCTIONS:
        return node.rebuilt(derivative(child, by) for child in node.children)
    change, row = derivative(last, by), FUNCTIONS[node.text]
    is_square = last.kind == Kind.MATRIX and len(last.children) == int(last.text) ** 2
    if node.text == "det" or (node.text == "abs" and is_square):
        return tree.multiply(node, tree.function("trace", tree.multiply(tree.power(last, tree.number(-1)), change)))
    if node.text == "norm" and Kind.MATRIX in last.kinds:
        inner = tree.function("trace", tree.multiply(tree.function("adjoint", last), change))
        return tree.divide(tree.function("re", inner), node)
    if node.text in ("abs", "norm"):
        # This is also right for a vector. For a matrix it has no scalar value, which stops the evaluation.
        inner = Node(Kind.DOT, "", (tree.function("conjugate", last), change))
        return tree.divide(tree.function("re", Node(Kind.ENTRY, "scalar", (inner,))), node)
    if node.text == "factorial":
        return derivative(tree.function("gamma", tree.add(last, ONE)), by)
    commutes = node.text != "exp" or not any(_is_array(call, by) for call in tree.find(Kind.CALL, change))
    if not row.derivative or not commutes or any(derivative(parameter, by) != ZERO for parameter in parameters):
        raise UndecidedError(f"the derivative of `{latex(node)}` is not modelled")
    return tree.multiply(apply_template(row.derivative, node.children), change)


def _inner(node: Node, by: Variation) -> Node:
    """The derivative of a binder's body, in which the bound variable hides any other of its name."""
    body, variable = node.children[:2]
    if variable.text == by.variable:
        return ZERO
    return derivative(body, Variation(by.variable, by.depends, by.arrays, by.held | {variable.text}))


def _integral(node: Node, by: Variation) -> Node:
    body, variable, *ends = node.children
    if not ends:
        return tree.multiply(body, derivative(variable, by)) if variable.text in by.moving else _under(node, by)
    moving = [ZERO if infinite_sign(end) else derivative(end, by) for end in ends]
    lower, upper = (tree.multiply(Node(Kind.AT, "", (body, variable, e)), m) for e, m in zip(ends, moving, strict=True))
    return tree.add(upper, tree.negate(lower), _under(node, by))


def _under(node: Node, by: Variation) -> Node:
    inner = _inner(node, by)
    return ZERO if inner == ZERO else node.rebuilt((inner, *node.children[1:]))


def _sum(node: Node, by: Variation) -> Node:
    if any(derivative(end, by) != ZERO for end in node.children[2:]):
        raise UndecidedError("the derivative of a sum by its limit is not modelled")
    return _under(node, by)


def _big_product(node: Node, by: Variation) -> Node:
    body, *rest = node.children
    if _is_array(body, by):
        raise UndecidedError("the derivative of a long product of arrays is not modelled")
    return tree.multiply(node, _sum(Node(Kind.SUM, "", (tree.function("ln", body), *rest)), by))


def _at(node: Node, by: Variation) -> Node:
    body, variable, *ends = node.children
    slope = derivative(body, Variation(variable.text, by.depends, by.arrays))
    moved = [tree.multiply(Node(Kind.AT, "", (slope, variable, end)), derivative(end, by)) for end in ends]
    return tree.add(_under(node, by), moved[-1], *map(tree.negate, moved[:-1]))


def _each(node: Node, by: Variation) -> Node:
    return node.rebuilt(child if child.kind == Kind.RELATION else derivative(child, by) for child in node.children)


RULES: dict[Kind, Callable[[Node, Variation], Node]] = {
    Kind.SYMBOL: _symbol,
    Kind.CALL: _call,
    Kind.ADD: lambda node, by: tree.add(*(derivative(term, by) for term in node.children)),
    Kind.NEGATE: lambda node, by: tree.negate(derivative(node.children[0], by)),
    **dict.fromkeys((Kind.MULTIPLY, Kind.DOT, Kind.CROSS, Kind.KRONECKER, Kind.COMMUTATOR), _product),
    **dict.fromkeys((Kind.MATRIX, Kind.CASES, Kind.ENTRY), _each),
    Kind.DIVIDE: _quotient,
    Kind.POWER: _power,
    Kind.FUNCTION: _function,
    Kind.INTEGRAL: _integral,
    Kind.SUM: _sum,
    Kind.PRODUCT: _big_product,
    Kind.AT: _at,
}
