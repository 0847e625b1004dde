"""Lowered trees into SymPy and back. Text is never parsed by SymPy, and an unknown node is refused, not guessed."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

import sympy

from slipcheck.expr import tree
from slipcheck.expr.errors import UndecidedError
from slipcheck.expr.exact import exact_value
from slipcheck.expr.functions import FUNCTIONS, ROWS
from slipcheck.expr.printer import latex
from slipcheck.expr.tree import Kind, Node
from slipcheck.expr.vocabulary import INDEX_LETTERS
from slipcheck.numeric.sampling import Domain, Model

Expression = Any
LARGEST_EXPONENT = 2000
CONSTANTS = {tree.PI: sympy.pi, tree.EULER: sympy.E, tree.IMAGINARY: sympy.I, tree.INFINITY: sympy.oo}
VALUELESS = (sympy.nan, sympy.zoo, sympy.AccumBounds)
RELATIONS = {"<": sympy.Lt, ">": sympy.Gt, r"\le": sympy.Le, r"\ge": sympy.Ge, "=": sympy.Eq, r"\ne": sympy.Ne}
OWN_FUNCTIONS: dict[str, Callable[..., Expression]] = {
    "kummer": lambda a, b, x: sympy.hyper([a], [b], x),
    "gauss": lambda a, b, c, x: sympy.hyper([a, b], [c], x),
    "limitkummer": lambda b, x: sympy.hyper([], [b], x),
    "pFq": lambda count, *rest: sympy.hyper(rest[:count], rest[count:-1], rest[-1]),
    "Ein": lambda x: x * sympy.hyper([1, 1], [2, 2], -x),
    "Cin": lambda x: x**2 / 4 * sympy.hyper([1, 1], [2, 2, sympy.Rational(3, 2)], -(x**2) / 4),
    "rising": lambda n, x: sympy.rf(x, n),
    "rgamma": lambda x: 1 / sympy.gamma(x),
    "hurwitz": sympy.zeta,
    "lambertbranch": lambda n, x: sympy.LambertW(x, n),
    "det": lambda x: x.det(),
    "trace": lambda x: x.trace(),
    "transpose": lambda x: x.T,
    "adjoint": lambda x: x.H,
    # SymPy takes these of symbols as polynomials, so that gcd(m, n) would be 1.
    "gcd": sympy.igcd,
    "lcm": sympy.ilcm,
}
ROW_NAMES = {row.sympy: row.name for row in ROWS if row.sympy}


@dataclass(frozen=True)
class Context:
    model: Model
    bound: tuple[tuple[str, Expression], ...] = ()

    def binding(self, name: str, **assumptions: bool) -> tuple["Context", Expression]:
        variable = sympy.Dummy(name, **assumptions)
        return replace(self, bound=(*self.bound, (name, variable))), variable


def to_sympy(node: Node, model: Model) -> Expression:
    """Integrals, sums and limits stay unevaluated. Raises UndecidedError."""
    return _convert(node, Context(model))


def _convert(node: Node, context: Context) -> Expression:
    if node in CONSTANTS:
        return CONSTANTS[node]
    if node.kind not in RULES:
        raise UndecidedError(f"`{latex(node)}` has no symbolic form")
    return RULES[node.kind](node, context)


def _children(node: Node, context: Context) -> list[Expression]:
    return [_convert(child, context) for child in node.children]


def _assumptions(domain: Domain) -> dict[str, bool]:
    """Never more than the sampler assumes, so that what SymPy shows holds on the whole domain."""
    if domain.complex:
        return {"complex": True}
    facts = {"integer" if domain.integer else "real": True}
    low = 0 if domain.low is None and domain.high is None and not domain.signed else domain.low
    if low is not None and low >= 0:
        facts["nonnegative" if domain.integer and domain.low == 0 else "positive"] = True
    elif domain.high is not None and domain.high <= 0:
        facts["nonpositive" if domain.integer and domain.high == 0 else "negative"] = True
    return facts


def _symbol(node: Node, context: Context) -> Expression:
    bound, domain = dict(context.bound), context.model.domain(node.text)
    if node.text in bound:
        return bound[node.text]
    if domain.shape:
        raise UndecidedError(f"`{node.text}` is an array")
    if indices := [bound[name] for name in sorted(node.mentions & bound.keys())]:
        return sympy.Function(node.text)(*indices)
    return sympy.Symbol(node.text, **_assumptions(domain))


def _call(node: Node, context: Context) -> Expression:
    head, *rest = node.children
    if context.model.domain(head.text).shape or not head.mentions.isdisjoint(dict(context.bound)):
        raise UndecidedError(f"`{head.text}` is an array or a family of functions")
    marks = "'" * int(node.text) if node.text.isdigit() else f"^{{({node.text})}}" if node.text else ""
    return sympy.Function(head.text + marks)(*(_convert(argument, context) for argument in rest))


def _power(node: Node, context: Context) -> Expression:
    base, exponent = _children(node, context)
    if exponent.is_Rational and max(abs(exponent.p), exponent.q) > LARGEST_EXPONENT:
        raise UndecidedError("a power is too large to compute")
    if exponent.is_Rational and exponent.q % 2 and exponent.q > 1 and not context.model.principal_roots:
        return sympy.real_root(base, exponent.q) ** exponent.p
    return base**exponent


def _function(node: Node, context: Context) -> Expression:
    row, arguments = FUNCTIONS[node.text], _children(node, context)
    if (row.integers or row.arity > 1 or row.name in ("gamma", "zeta")) and any(
        argument.is_Rational and abs(argument) > LARGEST_EXPONENT for argument in arguments
    ):
        raise UndecidedError("a number is too large to compute exactly")
    if row.name in OWN_FUNCTIONS:
        return OWN_FUNCTIONS[row.name](*arguments)
    if not row.sympy or any(argument.is_Matrix for argument in arguments) or (not row.arity and len(arguments) < 2):
        raise UndecidedError(f"`{latex(node)}` has no symbolic form")
    try:
        return getattr(sympy, row.sympy)(*arguments)
    except ValueError as error:
        raise UndecidedError(f"`{latex(node)}` has no symbolic form") from error


def _integral(node: Node, context: Context) -> Expression:
    body, variable, *ends = node.children
    if not ends:
        return sympy.Integral(_convert(body, context), _symbol(variable, context))
    limits = [_convert(end, context) for end in ends]
    sign = "positive" if all(limit.is_extended_nonnegative for limit in limits) else "real"
    inner, dummy = context.binding(variable.text, **{sign: True})
    return sympy.Integral(_convert(body, inner), (dummy, *limits))


def _ranged(node: Node, context: Context) -> Expression:
    body, index, *ends = node.children
    low, high = (_convert(end, context) for end in ends)
    sign = "positive" if low.is_positive else "nonnegative" if low.is_nonnegative else "real"
    inner, dummy = context.binding(index.text, integer=True, **{sign: True})
    # SymPy gives such a sum the negative of the terms that lie between, where authors mean none at all.
    if (high - low + 1).is_negative:
        raise UndecidedError("the limits of a sum or product are in the wrong order")
    return (sympy.Sum if node.kind == Kind.SUM else sympy.Product)(_convert(body, inner), (dummy, low, high))


def _limit(node: Node, context: Context) -> Expression:
    body, variable, target = node.children
    point = _convert(target, context)
    whole = {"integer": True} if point.is_infinite and variable.text in INDEX_LETTERS else {}
    inner, dummy = context.binding(variable.text, **{"positive" if point == sympy.oo else "real": True}, **whole)
    return sympy.Limit(_convert(body, inner), dummy, point, node.text or "+-")


def _at(node: Node, context: Context) -> Expression:
    body, variable, *ends = node.children
    inner, dummy = context.binding(variable.text, real=True)
    expression, points = _convert(body, inner), [_convert(end, context) for end in ends]
    if len(points) == 1 and not points[0].is_infinite:
        return expression.subs(dummy, points[0])
    values = [sympy.Limit(expression, dummy, point, side) for point, side in zip(points, "+-", strict=False)]
    return values[0] if len(values) == 1 else values[1] - values[0]


def _cases(node: Node, context: Context) -> Expression:
    parts = [*_children(node, context), True]
    return sympy.Piecewise(*zip(parts[::2], parts[1::2], strict=False))


def _relation(node: Node, context: Context) -> Expression:
    sides = _children(node, context)
    return sympy.And(*(RELATIONS[sign](*sides[at : at + 2]) for at, sign in enumerate(node.text.split())))


def _matrix(node: Node, context: Context) -> Expression:
    entries = _children(node, context)
    if any(entry.is_Matrix for entry in entries):
        raise UndecidedError("a matrix of blocks has no symbolic form")
    return sympy.ImmutableMatrix(len(entries) // int(node.text), int(node.text), entries)


def _fold(operation: Callable[[Expression, Expression], Expression]) -> Callable[[Node, Context], Expression]:
    def apply(node: Node, context: Context) -> Expression:
        result, *rest = _children(node, context)
        for operand in rest:
            result = operation(result, operand)
        return result

    return apply


RULES: dict[Kind, Callable[[Node, Context], Expression]] = {
    Kind.NUMBER: lambda node, _: sympy.Rational(*(exact_value(node) or Fraction()).as_integer_ratio()),
    Kind.SYMBOL: _symbol,
    Kind.CALL: _call,
    Kind.ADD: _fold(lambda a, b: a + b),
    Kind.NEGATE: lambda node, context: -_convert(node.children[0], context),
    Kind.MULTIPLY: _fold(lambda a, b: a * b),
    Kind.DIVIDE: _fold(lambda a, b: a / b),
    Kind.DOT: _fold(lambda a, b: a.dot(b) if a.is_Matrix and b.is_Matrix and min(a.shape) == 1 else a * b),
    Kind.CROSS: _fold(lambda a, b: a.cross(b) if a.is_Matrix and b.is_Matrix and min(a.shape) == 1 else a * b),
    Kind.POWER: _power,
    Kind.FUNCTION: _function,
    Kind.INTEGRAL: _integral,
    Kind.SUM: _ranged,
    Kind.PRODUCT: _ranged,
    Kind.LIMIT: _limit,
    Kind.AT: _at,
    Kind.CASES: _cases,
    Kind.RELATION: _relation,
    Kind.MATRIX: _matrix,
}


def from_sympy(expression: Expression) -> Node:
    """A closed form as a tree, with signs and fractions as people write them. Raises UndecidedError."""
    if constant := next((node for node, value in CONSTANTS.items() if expression == value), None):
        return constant
    if expression.is_Rational:
        return tree.number(Fraction(expression.p, expression.q))
    if expression.is_Symbol:
        return tree.symbol(expression.name)
    if expression.is_Add:
        return tree.add(*map(from_sympy, expression.as_ordered_terms()))
    if expression.could_extract_minus_sign():
        return tree.negate(from_sympy(-expression))
    if expression.is_Mul or expression.is_Pow:
        return _product_from_sympy(expression)
    name = ROW_NAMES.get(type(expression).__name__)
    if name and FUNCTIONS[name].arity in (0, len(expression.args)):
        return tree.function(name, *map(from_sympy, expression.args))
    raise UndecidedError("the closed form uses a function that is not modelled")


def _product_from_sympy(expression: Expression) -> Node:
    top, bottom = sympy.fraction(expression, exact=False)
    if bottom != 1:
        return tree.divide(from_sympy(top), from_sympy(bottom))
    if expression.is_Mul:
        return tree.multiply(*map(from_sympy, expression.as_ordered_factors()))
    if expression.exp == sympy.S.Half:
        return tree.function("sqrt", from_sympy(expression.base))
    return tree.power(from_sympy(expression.base), from_sympy(expression.exp))


def show(expression: Expression) -> str:
    """LaTeX in which each symbol is spelt as its author spelt it."""
    names = {symbol: symbol.name.replace("~", "") for symbol in expression.atoms(sympy.Symbol)}
    return str(sympy.latex(expression, symbol_names=names, ln_notation=True, inv_trig_style="full"))
