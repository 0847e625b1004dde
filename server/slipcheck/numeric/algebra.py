"""The evaluator's rules for every kind of node that binds no variable. Those for the others are in `binders`."""

import math
from collections.abc import Callable
from fractions import Fraction
from functools import lru_cache, reduce
from operator import add

from slipcheck import limits
from slipcheck.expr import tree
from slipcheck.expr.errors import UndecidedError, UndefinedError
from slipcheck.expr.exact import exact_value
from slipcheck.expr.functions import FUNCTIONS
from slipcheck.expr.printer import latex
from slipcheck.expr.tree import Kind, Node
from slipcheck.numeric import matrices
from slipcheck.numeric.backends import Backend, Scalar
from slipcheck.numeric.continued import continued_fraction
from slipcheck.numeric.evaluate import Point, Rule, as_integer, last_place
from slipcheck.numeric.matrices import Matrix, Value
from slipcheck.numeric.sampling import draw, smooth_function

LARGEST_EXPONENT_BITS = 4096
# How many binary digits it takes to tell each function from the constant that it approaches.
SATURATION: dict[str, Callable[[float], float]] = {
    **dict.fromkeys(("tanh", "coth"), lambda size: 3 * size),
    **dict.fromkeys(("erf", "erfc"), lambda size: 1.5 * size * size),
    "zeta": lambda size: size,
}
# These take many times as long as a sine, and more so at a high precision.
SLOW_FUNCTIONS = frozenset(
    {"erf", "erfc", "erfi", "Ei", "Si", "Ci", "Shi", "Chi", "li", "Ai", "Bi", "fresnels", "fresnelc"}
)


def _number(point: Point, node: Node) -> Value:
    if node.text.isdigit():
        return point.backend.number(int(node.text))
    value = point.backend.number(Fraction(node.text.removesuffix("...")))
    return point.backend.widen(value, point.backend.number(last_place(node) / 2)) if point.rounding else value


def _constant(point: Point, node: Node) -> Value:
    backend = point.backend
    if node.text == "infinity":
        raise UndecidedError("arithmetic with infinity is not modelled")
    if node.text == "identity":
        return matrices.identity(backend, point.model.size)
    if node.text == "e":
        return backend.call(FUNCTIONS["exp"], [backend.number(1)])
    return backend.pi() if node.text == "pi" else backend.number(1j)


@lru_cache(maxsize=4096)
def printed(node: Node) -> str:
    """A part that serves as a name is printed again at every point."""
    return latex(node)


def _name(point: Point, node: Node) -> str:
    """A symbol's name at this point: under a sum, `x_i` is each of `x_1`, `x_2` and so on in turn."""
    if not node.children:
        return node.text
    if node.kind == Kind.KET:
        return node.text + "".join(str(point.integer(part)) for part in node.children if part.text in point.counters)
    return f"{tree.base_name(node.text)}_{{{','.join([_index(point, part) for part in node.children])}}}"


def _index(point: Point, index: Node) -> str:
    if index.kind == Kind.NUMBER:
        return index.text
    if index.kind == Kind.SYMBOL and index.text in point.counters:
        return str(point.counters[index.text])
    # The infinity of `V_\infty` is a label.
    if tree.contains(tree.INFINITY, index) or not index.free <= point.model.counters.union(point.counters):
        return printed(index)
    try:
        return str(point.integer(index))
    except UndefinedError:
        return str(complex(point.scalar(index)).real)


def _symbol(point: Point, node: Node) -> Value:
    if node.text in point.bound:
        return point.bound[node.text]
    name = _name(point, node) if node.children else node.text
    if (value := point.drawn.get(name)) is None:
        value = point.drawn[name] = draw(point.backend, point.model, point.sample, name, node.text)
    return value


def _call(point: Point, node: Node) -> Value:
    head, *rest = node.children
    arguments = [entry for argument in rest for entry in matrices.entries(point.finite(argument))]
    orders = [int(order) for order in node.text.split(",")] if node.text else [0] * len(arguments)
    if len(orders) != len(arguments):
        raise UndecidedError("the derivative of a function of a vector is not modelled")
    point.budget.spend(14 + 6 * len(arguments))
    return smooth_function(point.backend, point.model, point.sample, (_name(point, head), head.text), orders, arguments)


def _add(point: Point, node: Node) -> Value:
    terms = [point.value(term) for term in node.children]
    if point.watching:
        for term in terms:
            point.note(term)
    if point.model.scalars_are_operators and Matrix in map(type, terms):
        terms = as_operators(point.backend, terms)
    return reduce(add, terms)


def as_operators(backend: Backend, values: list[Value]) -> list[Value]:
    """Beside an operator, a number stands for that multiple of the identity."""
    size = next((value.rows for value in values if type(value) is Matrix and value.rows == value.columns), 1)
    one = matrices.identity(backend, size)
    return [value if type(value) is Matrix else value * one for value in values]


def _multiply(point: Point, node: Node) -> Value:
    product: Value = None
    for factor in node.children:
        product = point.value(factor) if product is None else product * point.value(factor)
    return product


def _divide(point: Point, node: Node) -> Value:
    top, bottom = point.value(node.children[0]), point.value(node.children[1])
    if type(bottom) is Matrix:
        raise UndecidedError("a division by a vector or a matrix is not modelled")
    return top.map(lambda entry: entry / bottom) if type(top) is Matrix else top / bottom


@lru_cache(maxsize=1024)
def _exponent(typed: Node) -> tuple[Fraction | None, int | None]:
    """Its exact value, and the same if it is a whole number of a usable size."""
    exact = exact_value(typed)
    return exact, int(exact) if exact is not None and exact.denominator == 1 and abs(exact) < 10_000 else None


def _power(point: Point, node: Node) -> Value:
    backend, base, typed = point.backend, point.value(node.children[0]), node.children[1]
    exact, whole = (None, None) if typed.free else _exponent(typed)
    if whole is not None and type(base) is not Matrix:
        return base**whole
    exponent = point.scalar(typed)
    whole = as_integer(backend, exponent)
    if type(base) is Matrix:
        if whole is None or abs(whole) > 10_000:
            raise UndefinedError("a matrix has only whole powers")
        return matrices.power(backend, base, whole)
    if backend.magnitude(exponent) > LARGEST_EXPONENT_BITS or backend.magnitude(base) > 2.0**1000:
        raise UndefinedError("a power is too large to compute")
    negative = backend.is_real(base) and base.real < 0
    # An exponent that only looks whole must keep its remainder, unless the base leaves no choice.
    if whole is not None and abs(whole) < 10_000 and (negative or exponent == whole):
        return base**whole
    if negative and exact is not None and exact.denominator % 2 and not point.model.principal_roots:
        return (-base) ** exponent * (-1 if exact.numerator % 2 else 1)
    if exact is not None and exact > 0 and backend.magnitude(base) == -math.inf and backend.radius(base) > -math.inf:
        return backend.widen(backend.number(0), backend.number(2) ** (backend.radius(base) * float(exact) + 2))
    point.note(exponent)
    result = base**exponent
    point.left_reals |= negative and not backend.is_real(result)
    return result


def _function(point: Point, node: Node) -> Value:
    name, backend = node.text, point.backend
    arguments = [point.value(argument) for argument in node.children]
    last = arguments[-1]
    if special := OWN_FUNCTIONS.get(name):
        return special(point, *arguments)
    if type(last) is Matrix:
        if name != "exp":
            raise UndecidedError(f"`{name}` of {matrices.describe(last)} is not modelled")
        point.budget.spend(3000)
        return matrices.exponential(backend, last)
    row = FUNCTIONS[name]
    if row.formula:
        raise UndecidedError(f"`{name}` has no value until it is lowered")
    if len(arguments) > 1 or not row.flint or name in ("zeta", "gamma"):
        point.budget.spend(40)
        if any(type(argument) is Matrix for argument in arguments):
            raise UndecidedError(f"`{name}` of an array is not modelled")
    elif name in SLOW_FUNCTIONS:
        point.budget.spend(backend.bits // 8)
    if point.watching:
        point.note(last, 2)
        if name in SATURATION:
            point.note_size(-SATURATION[name](2 ** min(max(backend.magnitude(last), -10), 100)))
    result = backend.call(row, arguments)
    if row.kinked and not backend.is_real(result) and backend.is_real(last):
        point.left_reals = True
    return result


def _norm(point: Point, value: Value) -> Scalar:
    if type(value) is not Matrix:
        return point.backend.absolute(value)
    squares = matrices.total(point.backend.absolute(entry) ** 2 for entry in value.entries)
    return point.backend.call(FUNCTIONS["sqrt"], [squares])


def _absolute(point: Point, value: Value) -> Scalar:
    return matrices.determinant(value) if type(value) is Matrix and not value.is_vector else _norm(point, value)


def _real(point: Point, value: Value) -> Scalar:
    if type(value) is Matrix or not point.backend.is_real(value):
        raise UndefinedError("only real numbers can be ordered or rounded")
    return value


def _extreme(sign: int) -> Callable[..., Scalar]:
    def pick(point: Point, *values: Value) -> Scalar:
        if len(values) < 2:
            raise UndecidedError("a maximum or minimum over an unstated range is not modelled")
        numbers = [_real(point, value) for value in values]
        return reduce(lambda a, b: (a + b + sign * point.backend.absolute(a - b)) / 2, numbers)

    return pick


def _whole_numbers(operation: Callable[..., int]) -> Callable[..., Scalar]:
    def apply(point: Point, *values: Value) -> Scalar:
        numbers = [as_integer(point.backend, _real(point, value)) for value in values]
        if any(number is None for number in numbers):
            raise UndefinedError("the function needs whole numbers")
        return point.backend.number(operation(*numbers))

    return apply


def _double_factorial(number: int) -> int:
    if not -1 <= number <= limits.SUM_TERMS:
        raise UndefinedError("the double factorial is undefined or too large")
    return math.prod(range(number, 0, -2))


def _modular_power(*numbers: int) -> int:
    if len(numbers) != 3 or not numbers[2] or (numbers[1] < 0 and math.gcd(numbers[0], numbers[2]) != 1):
        raise UndefinedError("the power has no residue")
    return pow(numbers[0], numbers[1], numbers[2])


def _factorial(point: Point, value: Value) -> Scalar:
    return point.backend.call(FUNCTIONS["gamma"], [_real(point, value) + 1])


def _binomial(point: Point, top: Value, bottom: Value) -> Scalar:
    count = as_integer(point.backend, _real(point, bottom))
    if count is None or count > 200 or type(top) is Matrix:
        return _factorial(point, top) / (_factorial(point, bottom) * _factorial(point, top - bottom))
    return math.prod(((top - step) / (step + 1) for step in range(count)), start=point.backend.number(int(count >= 0)))


def _diagonal(point: Point, *values: Value) -> Value:
    if len(values) < 2:
        raise UndecidedError("`diag` of one thing is not modelled")
    zero = point.backend.number(0)
    blocks = [value if row == column else zero for row, value in enumerate(values) for column in range(len(values))]
    return matrices.from_blocks(blocks, len(values))


OWN_FUNCTIONS: dict[str, Callable[..., Value]] = {
    "abs": _absolute,
    "norm": _norm,
    "floor": lambda point, x: point.backend.floor(_real(point, x)),
    "ceiling": lambda point, x: -point.backend.floor(-_real(point, x)),
    "max": _extreme(1),
    "min": _extreme(-1),
    "gcd": _whole_numbers(math.gcd),
    "lcm": _whole_numbers(math.lcm),
    "powermod": _whole_numbers(_modular_power),
    "conjugate": lambda point, x: matrices.entrywise(x, lambda z: z.conjugate()),
    "re": lambda point, x: matrices.entrywise(x, lambda z: point.backend.number(z.real)),
    "im": lambda point, x: matrices.entrywise(x, lambda z: point.backend.number(z.imag)),
    "factorial": _factorial,
    "doublefactorial": _whole_numbers(_double_factorial),
    "binomial": _binomial,
    "det": lambda point, x: matrices.determinant(x),
    "trace": lambda point, x: matrices.trace(x),
    "transpose": lambda point, x: matrices.transpose(x),
    "adjoint": lambda point, x: matrices.adjoint(x),
    "diag": _diagonal,
    "continuedfraction": continued_fraction,
}
ORDERINGS = {"<": (-1,), ">": (1,), r"\le": (-1, 0), r"\ge": (0, 1), "=": (0,), r"\ne": (-1, 1)}


def ordering(point: Point, left: Node, right: Node) -> int:
    """-1, 0 or 1, as the left side is less than, not distinguishable from, or greater than the right."""
    gap = _real(point, point.scalar(left) - point.scalar(right))
    return 0 if point.backend.magnitude(gap) == -math.inf else 1 if gap.real > 0 else -1


def is_true(point: Point, relation: Node) -> bool:
    pairs = zip(relation.text.split(), relation.children, relation.children[1:], strict=False)
    return all(_is_related(point, *pair) for pair in pairs)


def _is_related(point: Point, sign: str, left: Node, right: Node) -> bool:
    """Complex numbers have no order, but can still differ."""
    if sign == r"\ne":
        return point.backend.magnitude(point.scalar(left) - point.scalar(right)) > -math.inf
    return ordering(point, left, right) in ORDERINGS[sign]


def _cases(point: Point, node: Node) -> Value:
    for at in range(0, len(node.children), 2):
        if at + 1 == len(node.children) or is_true(point, node.children[at + 1]):
            return point.value(node.children[at])
    raise UndefinedError("no case applies")


def _entry(point: Point, node: Node) -> Value:
    if node.text == "scalar":
        return point.scalar(node.children[0])
    vector = point.value(node.children[0])
    if type(vector) is not Matrix and vector == 0:
        return vector
    if type(vector) is not Matrix or not vector.is_vector or int(node.text) >= len(vector.entries):
        raise UndecidedError("a divergence or curl of something that is not known to be a vector")
    return vector.entries[int(node.text)]


def _commutator(point: Point, node: Node) -> Value:
    one, other = map(point.value, node.children)
    if type(one) is not Matrix and type(other) is not Matrix:
        raise UndecidedError("a bracket of things that are not known to be matrices or operators")
    back = other * one * int(node.text + "1")
    return one * other + back


def _folded(operation: Callable[[Value, Value], Value]) -> Rule:
    return lambda point, node: reduce(operation, [point.value(child) for child in node.children])


ALGEBRA: dict[Kind, Rule] = {
    Kind.NUMBER: _number,
    Kind.CONSTANT: _constant,
    Kind.SYMBOL: _symbol,
    Kind.KET: _symbol,
    Kind.CALL: _call,
    Kind.ADD: _add,
    Kind.NEGATE: lambda point, node: -point.value(node.children[0]),
    Kind.MULTIPLY: _multiply,
    Kind.DIVIDE: _divide,
    Kind.POWER: _power,
    Kind.FUNCTION: _function,
    Kind.CASES: _cases,
    Kind.MATRIX: lambda point, node: matrices.from_blocks(
        [point.value(part) for part in node.children], int(node.text)
    ),
    Kind.DOT: _folded(matrices.dot),
    Kind.CROSS: _folded(matrices.cross),
    Kind.KRONECKER: _folded(matrices.kronecker),
    Kind.ENTRY: _entry,
    Kind.COMMUTATOR: _commutator,
}
