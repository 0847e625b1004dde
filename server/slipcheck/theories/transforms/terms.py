"""A signal as a sum of powers times exponentials, each on an interval. Most tables of transforms hold nothing else."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from fractions import Fraction
from functools import lru_cache, reduce
from itertools import pairwise, product
from typing import NamedTuple

from slipcheck.expr import tree
from slipcheck.expr.errors import UndecidedError, UndefinedError
from slipcheck.expr.exact import exact_value
from slipcheck.expr.tree import IMAGINARY, ONE, TWO, ZERO, Kind, Node
from slipcheck.numeric.backends import BALLS, precision
from slipcheck.numeric.binders import new_point
from slipcheck.numeric.evaluate import Budget
from slipcheck.numeric.sampling import Model, Sample

STEP, DELTA = "heaviside", "dirac"
HALF = tree.number(Fraction(1, 2))
MOST_TERMS, HIGHEST_POWER, MOST_CORNERS = 96, 8, 4


class NotClosedError(Exception):
    """The expression is not of a form whose integral or sum is known here."""


class Term(NamedTuple):
    """coefficient t^degree ratio^t exp(rate t + curvature t^2), wherever all of `steps` are positive."""

    coefficient: Node = ONE
    degree: Node = ZERO
    ratio: Node = ONE
    rate: Node = ZERO
    curvature: Node = ZERO
    steps: tuple[Node, ...] = ()


@lru_cache(maxsize=4096)
def typical(node: Node) -> complex:
    """The value at one random point. Rates and roots are analytic, so one that vanishes there vanishes everywhere."""
    if (exact := exact_value(node)) is not None and abs(exact) < 1e300:
        return complex(exact)
    try:
        with precision(BALLS, 128):
            value = new_point(BALLS, Model(), Sample(7, "unit"), Budget(20_000)).scalar(node)
            return 0j if value.contains(0) else complex(value)
    except (UndecidedError, UndefinedError, OverflowError):
        raise NotClosedError from None


def vanishes(node: Node) -> bool:
    return typical(node) == 0


def step(argument: Node) -> Node:
    return tree.function(STEP, argument)


def is_call(node: Node, name: str) -> bool:
    return node.kind == Kind.FUNCTION and node.text == name


def holds(name: str, *nodes: Node) -> bool:
    return any(part.text == name for part in tree.find(Kind.FUNCTION, *nodes))


def exponential(exponent: Node) -> Node:
    return ONE if exponent == ZERO else tree.function("exp", exponent)


def raised(base: Node, exponent: Node) -> Node:
    return ONE if exponent == ZERO or base == ONE else tree.power(base, exponent)


def folded(node: Node) -> Node:
    return node if (value := exact_value(node)) is None else tree.number(value)


def polynomial(node: Node, name: str, degree: int) -> list[Node]:
    """The coefficients from the constant term up."""
    found = [ZERO] * (degree + 1)
    for term in terms_in(node, name):
        power = exact_value(term.degree)
        if term[2:] != Term()[2:] or power is None or power not in range(degree + 1):
            raise NotClosedError
        found[int(power)] = term.coefficient
    return found


def signal_terms(node: Node, name: str, *, is_discrete: bool) -> list[Term]:
    """Cases, signs and absolute values become steps first. Between whole numbers, a step stands half way."""
    margin = HALF if is_discrete else ZERO
    node = tree.rewrite(node, lambda part: _as_steps(part, name, margin) if part.kind == Kind.CASES else part)
    for _ in range(MOST_CORNERS):
        corners = (part for part in tree.find(Kind.FUNCTION, node) if part.text in ("abs", "sign"))
        if (corner := next((part for part in corners if name in part.free), None)) is None:
            break
        inside = corner.children[0]
        if any(typical(own).imag for own in polynomial(inside, name, 1)) or (is_discrete and corner.text == "sign"):
            raise NotClosedError
        value, edge = inside if corner.text == "abs" else ONE, tree.add(inside, margin)
        halves = ((edge, value), (tree.negate(edge), tree.negate(value)))
        node = tree.add(*(tree.multiply(step(side), tree.replace(node, corner, own)) for side, own in halves))
    return terms_in(node, name)


def _as_steps(cases: Node, name: str, margin: Node) -> Node:
    conditions = cases.children[1::2]
    if not any(name in own.free for own in conditions):
        return cases
    # A signal that is given on one interval only may repeat beyond it, so some case must apply far out.
    applies = cases.rebuilt(own if at % 2 else ONE for at, own in enumerate(cases.children))
    typical(tree.substitute(applies, {name: tree.number(10**6)}))
    parts, left = [], ONE
    for value, condition in zip(cases.children[::2], (*conditions, None), strict=False):
        links = zip(condition.text.split(), pairwise(condition.children), strict=True) if condition else ()
        inside = tree.multiply(*(_indicator(sign, tree.subtract(*pair), margin) for sign, pair in links))
        parts.append(tree.multiply(left, inside, value))
        left = tree.multiply(left, tree.subtract(ONE, inside))
    return tree.add(*parts)


def _indicator(sign: str, gap: Node, margin: Node) -> Node:
    above, below = step(tree.subtract(gap, margin)), step(tree.negate(tree.add(gap, margin)))
    at_least, at_most = step(tree.add(gap, margin)), step(tree.subtract(margin, gap))
    either = {"=": tree.multiply(at_least, at_most), r"\ne": tree.add(above, below)}
    return (either | {">": above, "<": below, r"\ge": at_least, r"\le": at_most})[sign]


def terms_in(node: Node, name: str) -> list[Term]:
    if name not in node.mentions:
        return [Term(node)] * (node != ZERO)
    if node.kind not in RULES:
        raise NotClosedError
    return RULES[node.kind](node, name)


def _merged(terms: Iterable[Term]) -> list[Term]:
    alike: dict[object, Term] = {}
    for term in terms:
        key: object = term[1:]
        with suppress(NotClosedError):
            key = (*map(typical, term[1:5]), frozenset(term.steps))
        old = alike.get(key)
        alike[key] = old._replace(coefficient=tree.add(old.coefficient, term.coefficient)) if old else term
        if len(alike) > MOST_TERMS:
            raise NotClosedError
    return list(alike.values())


def _times(ones: list[Term], others: list[Term]) -> list[Term]:
    return _merged(
        Term(
            tree.multiply(one.coefficient, other.coefficient),
            folded(tree.add(one.degree, other.degree)),
            tree.multiply(one.ratio, other.ratio),
            tree.add(one.rate, other.rate),
            tree.add(one.curvature, other.curvature),
            tuple(dict.fromkeys(one.steps + other.steps)),
        )
        for one, other in product(ones, others)
    )


def _symbol(node: Node, name: str) -> list[Term]:
    if node.text != name:
        raise NotClosedError
    return [Term(degree=ONE)]


def _power(base: Node, exponent: Node, name: str) -> list[Term]:
    if name not in base.mentions:
        constant, slope = polynomial(exponent, name, 1)
        return [Term(raised(base, constant), ratio=raised(base, slope))]
    terms, count = terms_in(base, name), exact_value(exponent)
    if count is not None and count in range(HIGHEST_POWER + 1):
        return reduce(_times, [terms] * int(count), [Term()])
    if len(terms) != 1 or terms[0].steps or name in exponent.mentions:
        raise NotClosedError
    term = terms[0]
    # The root of t^2 is not t.
    if (count is None or count.denominator > 1) and term[1:] != Term(degree=ONE)[1:]:
        raise NotClosedError
    degree, rate, curvature = (tree.multiply(own, exponent) for own in (term.degree, term.rate, term.curvature))
    return [Term(raised(term.coefficient, exponent), folded(degree), raised(term.ratio, exponent), rate, curvature)]


def _function(node: Node, name: str) -> list[Term]:
    inside = node.children[0]
    if node.text == STEP:
        return [Term(steps=(inside,))]
    if node.text == "sqrt":
        return _power(inside, HALF, name)
    if node.text == "exp":
        constant, rate, curvature = polynomial(inside, name, 2)
        return [Term(exponential(constant), rate=rate, curvature=curvature)]
    if node.text not in ("sin", "cos", "sinh", "cosh"):
        raise NotClosedError
    unit = ONE if node.text.endswith("h") else IMAGINARY
    up, down = (exponential(tree.multiply(own, inside)) for own in (unit, tree.negate(unit)))
    if node.text.startswith("cos"):
        return terms_in(tree.divide(tree.add(up, down), TWO), name)
    return terms_in(tree.divide(tree.subtract(up, down), tree.multiply(TWO, unit)), name)


RULES: dict[Kind, Callable[[Node, str], list[Term]]] = {
    Kind.SYMBOL: _symbol,
    Kind.ADD: lambda node, name: _merged(term for child in node.children for term in terms_in(child, name)),
    Kind.NEGATE: lambda node, name: [
        term._replace(coefficient=tree.negate(term.coefficient)) for term in terms_in(node.children[0], name)
    ],
    Kind.MULTIPLY: lambda node, name: reduce(_times, [terms_in(child, name) for child in node.children]),
    Kind.DIVIDE: lambda node, name: _times(
        terms_in(node.children[0], name),
        _power(node.children[1], tree.negate(ONE), name)
        if name in node.children[1].mentions
        else [Term(tree.divide(ONE, node.children[1]))],
    ),
    Kind.POWER: lambda node, name: _power(node.children[0], node.children[1], name),
    Kind.FUNCTION: _function,
}


def linear_parts(node: Node, is_atom: Callable[[Node], bool]) -> tuple[Node, list[tuple[Node, Node]]]:
    """What holds no atom, and each atom with its coefficient. In a product of atoms, the first one counts."""
    if is_atom(node):
        return ZERO, [(ONE, node)]
    at = next((at for at, child in enumerate(node.children) if any(map(is_atom, tree.walk(child)))), None)
    if at is None or node.kind == Kind.SYMBOL:
        return node, []
    if node.kind == Kind.ADD:
        parts = [linear_parts(child, is_atom) for child in node.children]
        return tree.add(*(rest for rest, _ in parts)), [pair for _, pairs in parts for pair in pairs]
    if node.kind not in (Kind.MULTIPLY, Kind.NEGATE) and (node.kind, at) != (Kind.DIVIDE, 0):
        raise NotClosedError

    def around(part: Node) -> Node:
        return ZERO if part == ZERO else node.rebuilt((*node.children[:at], part, *node.children[at + 1 :]))

    inner, pairs = linear_parts(node.children[at], is_atom)
    rest, later = linear_parts(around(inner), is_atom)
    return rest, [(around(coefficient), atom) for coefficient, atom in pairs] + later
