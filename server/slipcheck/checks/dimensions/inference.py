"""The dimension of an expression, with the constraints that its sums and functions put on unknown ones."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from fractions import Fraction

from slipcheck.expr import tree
from slipcheck.expr.dimension import (
    DIMENSIONLESS,
    LENGTH,
    TIME,
    Basis,
    Dimension,
    Solver,
    Source,
    is_product_of,
    unknown,
)
from slipcheck.expr.exact import exact_value, is_bare, is_power_of_ten
from slipcheck.expr.measures import dimension_of
from slipcheck.expr.tree import Kind, Node
from slipcheck.expr.unit_names import parse_unit

KEEP_DIMENSION = frozenset({"abs", "norm", "re", "im", "conjugate", "transpose", "adjoint", "trace"})
TAKE_ANY_DIMENSION = frozenset({"sign", "arg"})
# What is read as a step, such as `u(r)`, may be any function.
UNMODELLED = frozenset({"heaviside", "det", "diag", "floor", "ceiling", "gcd", "lcm", "dirac"})
LOGARITHMS = frozenset({"ln", "lg", "lb", "logarithm"})
# Beside these, the logarithm of a quantity is usual, because the unit cancels or joins a constant.
CALCULUS = frozenset({Kind.DERIVATIVE, Kind.DIFFERENTIAL, Kind.INTEGRAL, Kind.AT, Kind.NABLA, Kind.SUM})
MEASURE = re.compile(r"int(?:_\{.*\})?d(?:\^\{(?P<power>[23])\}(?:\\\w+\{)?[xr]\}?|(?P<letter>[VAl]))'?~")
MEASURES = {"V": 3, "A": 2, "l": 1}
PROCESS = re.compile(r".*_\{(?:[stu]|\\tau)\}")
INDICES = frozenset({"i", "j", r"\mu", r"\nu", r"\alpha", r"\beta"})
TIME_BY_CONVENTION = TIME.citing(Source(Basis.CONVENTION, "t", words="`t` is taken for the time"))
SPACE_BY_CONVENTION = LENGTH.citing(
    Source(Basis.CONVENTION, r"\nabla", words="the coordinates are taken to be lengths")
)


@dataclass
class MismatchError(Exception):
    """`node` has the dimension `found` where `wanted` is needed: that of `reference`, or else none."""

    node: Node
    found: Dimension
    reference: Node | None
    wanted: Dimension
    role: str  # what must be dimensionless, if there is no reference
    among: Sequence[Node] = ()  # all the terms that must be alike

    @property
    def residual(self) -> Dimension:
        return self.found / self.wanted


@dataclass
class Inference:
    """One pass over one relation. It adds to its solver, so give it a copy of any that must last."""

    lookup: Callable[[Node], Dimension]  # for a symbol, or a call of one
    solver: Solver = field(default_factory=Solver)
    unity: tuple[Dimension, ...] = ()  # what the unit system sets to 1
    hides_unit: Callable[[Node], bool] = lambda number: False  # whether a coefficient may be a quantity
    dummies: bool = False  # a variable of a definite integral has nothing to do with its namesake outside
    logarithms: bool = False  # their arguments must be dimensionless
    bound: dict[str, Dimension] = field(default_factory=dict)
    integrand: Node | None = None  # of the integral that was entered last
    complete: bool = True  # nothing had to be left open or inferred

    def gap(self) -> Dimension:
        self.complete = False
        return unknown()

    def of(self, node: Node) -> Dimension:
        if node in (tree.ZERO, tree.INFINITY):
            return unknown()
        if is_bare(node) and _is_number(node):
            return self.gap() if self.hides_unit(node) else DIMENSIONLESS
        rule = RULES.get(node.kind)
        return rule(self, node) if rule else self.gap()

    def alike(self, nodes: Sequence[Node]) -> Dimension:
        """The one dimension of some terms."""
        terms = [(node, self.of(node)) for node in nodes if not fits_anything(node)]
        if not terms:
            return unknown()
        resolved = [self.solver.resolve(dimension) for _, dimension in terms]
        known = [at for at, own in enumerate(resolved) if not own.unknowns]
        # The odd one out is at fault, so the commonest dimension is the reference.
        reference, wanted = terms[max(known, key=lambda at: resolved.count(resolved[at]), default=0)]
        for at, (node, found) in enumerate(terms):
            if found is not wanted and not self.equate(found, wanted):
                # A symbol that nothing is known of has only passed on the dimension of the term after it.
                is_lone = not known and at > 1 and tree.unsigned(reference).kind in (Kind.SYMBOL, Kind.CALL)
                reference, resolve = terms[1][0] if is_lone else reference, self.solver.resolve
                raise MismatchError(node, resolve(found), reference, resolve(wanted), "", nodes)
        return wanted

    def pure(self, node: Node, role: str) -> None:
        if not self.equate(found := self.of(node), DIMENSIONLESS):
            raise MismatchError(node, self.solver.resolve(found), None, DIMENSIONLESS, role)

    def equate(self, one: Dimension, other: Dimension) -> bool:
        residual = self.solver.resolve(one / other)
        if residual.unknowns:
            self.solver.eliminate(max(residual.unknowns), residual)
            return True
        return is_product_of(residual, self.unity)


def _is_number(bare: Node) -> bool:
    """`\\int_0^\\infty dv` has no free symbol, but is as much a speed as `v` is."""
    is_extent = any(is_bare(own.children[0]) for own in tree.find(Kind.INTEGRAL, bare))
    return bare.kinds.isdisjoint((Kind.MATRIX, Kind.HOLE)) and bare != tree.IDENTITY and not is_extent


def fits_anything(term: Node) -> bool:
    term = tree.unsigned(term)
    return term in (tree.ZERO, tree.INFINITY) or term.kind == Kind.ORDER


def is_lone_logarithm(sides: Sequence[Node]) -> bool:
    found = [node for node in tree.find(Kind.FUNCTION, *sides) if node.text in LOGARITHMS]
    return len(found) == 1 and all(side.kinds.isdisjoint(CALCULUS) for side in sides)


def coefficients(*roots: Node) -> list[Node]:
    """The bare numbers that stand as factors or terms, each as large as it goes."""
    found: list[Node] = []
    for node in roots:
        if is_bare(node):
            found.append(node)
        elif node.kind == Kind.POWER:
            found += coefficients(node.children[0])
        elif node.kind not in (Kind.UNIT, Kind.SYMBOL, Kind.CALL):
            found += coefficients(*(node.children[:1] if node.binds else _without_mantissas(node)))
    return found


def _without_mantissas(node: Node) -> list[Node]:
    """The 3 of `3 \\times 10^8 m` belongs to the quantity after it."""
    parts = node.children
    scaled = [
        part.kind == Kind.UNIT and all(is_power_of_ten(inner) or inner == tree.PI for inner in part.children)
        for part in parts
    ]
    return [
        part
        for part, before_scale in zip(parts, [*scaled[1:], False], strict=False)
        if not (node.kind == Kind.MULTIPLY and before_scale and is_bare(part))
    ]


def _unit(inference: Inference, node: Node) -> Dimension:
    unit = parse_unit(node.text)
    return dimension_of(unit) if unit else inference.gap()


def _symbol(inference: Inference, node: Node) -> Dimension:
    dimension = inference.bound.get(node.text) or inference.lookup(node)
    inference.complete &= node.text in inference.bound or not inference.solver.resolve(dimension).unknowns
    return dimension


def _call(inference: Inference, node: Node) -> Dimension:
    if node.children[0].text.endswith("~"):
        return _over_region(inference, node)
    dimension = _symbol(inference, Node(Kind.CALL, "", node.children))
    orders = node.text.split(",") if node.text else []
    for at, argument in enumerate(node.children[1:]):
        if at < len(orders) and orders[at] != "0":
            measure = _variable if argument.text == "t" else Inference.of
            dimension /= (inference.gap() if is_bare(argument) else measure(inference, argument)) ** int(orders[at])
        elif argument.kind == Kind.ADD and not any(map(is_bare, argument.children)):
            inference.of(argument)
        else:
            # Whatever the function is, an exponent inside its argument is a pure number.
            for exponential in (own for own in tree.find(Kind.FUNCTION, argument) if own.text == "exp"):
                inference.of(exponential)
    return dimension


def _over_region(inference: Inference, node: Node) -> Dimension:
    """An integral that is not worked out is a call of its sign and its measure."""
    measure, body = MEASURE.search(node.children[0].text), node.children[1]
    if measure is None or any(name.startswith(r"\mathbf{d}") for name in body.free):
        return inference.gap()
    return inference.of(body) * SPACE_BY_CONVENTION ** (int(measure["power"] or 0) or MEASURES[measure["letter"]])


def _product(inference: Inference, node: Node) -> Dimension:
    product = DIMENSIONLESS
    for factor in _without_mantissas(node):
        product *= inference.of(factor)
    return product


def _power(inference: Inference, node: Node) -> Dimension:
    body, exponent = node.children
    power = exact_value(exponent)
    if power == 0 and exponent.end and body.free:
        # Nobody prints the power 0 of a quantity, so it is a label.
        return inference.gap()
    if power is not None and power.denominator <= 12 and abs(power) < 100:
        return inference.of(body) ** power
    if is_bare(body):
        inference.pure(exponent, "an exponent")
        return DIMENSIONLESS
    # `V^\gamma` is usual, the `t` of `\beta^t` counts steps, and `x^\mu` may be no power at all.
    dimension = inference.solver.resolve(inference.of(body))
    if body.text == "e" and exponent.free:
        inference.pure(exponent, "an exponent")
        return DIMENSIONLESS
    return inference.gap() if dimension.powers else dimension


def _function(inference: Inference, node: Node) -> Dimension:
    name, last = node.text, node.children[-1]
    if name == "sqrt" or name in KEEP_DIMENSION:
        return inference.of(last) ** (Fraction(1, 2) if name == "sqrt" else 1)
    if name in ("max", "min"):
        return inference.alike([part for part in node.children if not is_bare(part)])
    if name in UNMODELLED:
        inference.of(last)
        return inference.gap()
    if name in TAKE_ANY_DIMENSION or (name in LOGARITHMS and not _must_be_pure(inference, last)):
        inference.of(last)
        return DIMENSIONLESS
    for argument in node.children:
        inference.pure(argument, "an exponent" if name == "exp" else f"the argument of `{name.replace('arithm', '')}`")
    return DIMENSIONLESS


def _must_be_pure(inference: Inference, argument: Node) -> bool:
    """A logarithm's argument is checked, but nothing is inferred from it."""
    return inference.logarithms and not inference.solver.resolve(inference.of(argument)).unknowns


def _derivative(inference: Inference, node: Node) -> Dimension:
    dimension = inference.of(node.children[0])
    for variable in node.children[1:]:
        dimension /= _variable(inference, variable)
    return dimension


def _variable(inference: Inference, variable: Node) -> Dimension:
    if variable.text == "t" and "t" not in inference.bound:
        own = inference.solver.resolve(inference.lookup(variable))
        return TIME_BY_CONVENTION if own.unknowns else own
    # A variable with no place in the source is the reader's guess at what a prime means.
    is_index = inference.bound.get(variable.text) is DIMENSIONLESS or variable.text in INDICES
    return inference.of(variable) if variable.end and not is_index else inference.gap()


def _binder(inference: Inference, node: Node) -> Dimension:
    body, variable, *limits = node.children
    if node.kind == Kind.INTEGRAL and Kind.DIFFERENTIAL in body.kinds:
        # A differential is left over, so its variables have not all been matched with their limits.
        return inference.gap()
    if node.kind == Kind.SUM:
        # A sum with no limits may run over wave vectors or energies.
        own = unknown() if any(limit.text.startswith("#") for limit in limits) else DIMENSIONLESS
    elif node.kind == Kind.INTEGRAL and not limits:
        own = _variable(inference, variable)
    else:
        own = inference.solver.resolve(inference.bound.get(variable.text) or inference.lookup(variable))
        own = unknown() if inference.dummies and node.kind == Kind.INTEGRAL else own
        for limit in (limit for limit in limits if not is_bare(limit) and _owns_its_limits(node, inference)):
            if not inference.equate(found := inference.of(limit), own):
                resolve = inference.solver.resolve
                raise MismatchError(limit, resolve(found), variable, resolve(own), "", (variable, limit))
    outer, inference.bound = inference.bound, {**inference.bound, variable.text: own}
    inference.integrand = body if node.kind == Kind.INTEGRAL else None
    dimension = inference.of(body)
    inference.bound = outer
    inference.complete &= node.kind == Kind.SUM or not inference.solver.resolve(own).unknowns
    return dimension * own if node.kind == Kind.INTEGRAL else dimension


def _owns_its_limits(binder: Node, inference: Inference) -> bool:
    """Authors pair the signs and differentials of a multiple integral in either order, and `dW_s` has those of `s`."""
    body, variable = binder.children[:2]
    if binder.kind == Kind.INTEGRAL:
        is_multiple = body.kind == Kind.INTEGRAL or binder is inference.integrand
        return not is_multiple and not PROCESS.fullmatch(variable.text)
    # A variable with no place in the source is the reader's guess.
    return binder.kind != Kind.AT or bool(variable.end) or variable.text == "t"


def _nabla(inference: Inference, node: Node) -> Dimension:
    body, *rest = map(inference.of, node.children)
    if node.text == "along":
        return body * rest[0] / SPACE_BY_CONVENTION
    return body / (rest[0] if rest else SPACE_BY_CONVENTION) ** (2 if node.text == "laplacian" else 1)


def _matrix(inference: Inference, node: Node) -> Dimension:
    """The entries need not be alike, but each must make sense."""
    for entry in node.children:
        inference.of(entry)
    return inference.gap()


def _sum(inference: Inference, node: Node) -> Dimension:
    return inference.alike(node.children)


def _cases(inference: Inference, node: Node) -> Dimension:
    return inference.alike([value for value in node.children[::2] if not is_bare(value)])


RULES: dict[Kind, Callable[[Inference, Node], Dimension]] = {
    Kind.UNIT: _unit,
    Kind.SYMBOL: _symbol,
    Kind.CALL: _call,
    Kind.ADD: _sum,
    **dict.fromkeys((Kind.NEGATE, Kind.PLUS_MINUS, Kind.DIFFERENTIAL), lambda own, node: own.of(node.children[0])),
    **dict.fromkeys((Kind.MULTIPLY, Kind.DOT, Kind.CROSS, Kind.KRONECKER, Kind.COMMUTATOR), _product),
    Kind.DIVIDE: lambda inference, node: inference.of(node.children[0]) / inference.of(node.children[1]),
    Kind.POWER: _power,
    Kind.FUNCTION: _function,
    Kind.DERIVATIVE: _derivative,
    **dict.fromkeys((Kind.INTEGRAL, Kind.SUM, Kind.LIMIT, Kind.AT), _binder),
    Kind.NABLA: _nabla,
    Kind.CASES: _cases,
    Kind.MATRIX: _matrix,
}
