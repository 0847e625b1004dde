"""Every row of the function table: both back ends and SymPy agree, and each derivative is the slope."""

import math

import pytest

from slipcheck.expr import tree
from slipcheck.expr.facts import Facts
from slipcheck.expr.functions import FUNCTIONS, LETTER_FUNCTIONS, ROWS
from slipcheck.lower.derivatives import Variation, derivative
from slipcheck.lower.lowering import lower
from slipcheck.numeric.backends import BALLS, floats, precision
from slipcheck.numeric.binders import new_point
from slipcheck.numeric.evaluate import Budget
from slipcheck.numeric.library_calls import BALL_CALLS
from slipcheck.numeric.sampling import Model, Sample
from slipcheck.read.reader import read_text
from slipcheck.symbolic.bridge import to_sympy
from slipcheck.theories.special.letters import EULER_GAMMA, MEANINGS

X = tree.symbol("x")
# A delta has no values: its formula is an unknown function.
VALUED = [row for row in ROWS if row.arity and row.name != "dirac"]
ANALYTIC = [row for row in VALUED if row.flint or row.formula or row.name in BALL_CALLS]
# One point in each quadrant, and one on each stretch of the real line that a branch cut may cover.
OFF_THE_LINE = ("0.4+0.7i", "-1.3+0.6i", "-0.6-1.4i", "2.1-0.3i")
ON_THE_LINE = ("0.37", "2.6", "-0.45", "-2.3")
PARAMETERS = {
    "kummer": ("0.3", "1.7"),
    "gauss": ("0.3", "1.2", "2.1"),
    "logarithm": ("3",),
    "lowerbeta": ("0.3", "1.2"),
    "betashare": ("0.3", "1.2"),
}
NOT_IN_SYMPY = {"zetaderivative", "tricomi", "barnesg", "repeatederfc"}
# These take whole numbers only, or their last argument is a parameter of a series.
COUNTED = {"bernoullinumber", "plusbernoulli", "eulernumber"}
NO_SLOPE = {"sign", "lowerbeta", "betashare", *COUNTED}
DIFFERENTIABLE = [row for row in ANALYTIC if (row.derivative or row.formula) and row.name not in NO_SLOPE]


def call(row):
    parameters = PARAMETERS.get(row.name, ("3",) * (row.arity - 1))
    return lower((tree.function(row.name, *map(read_text, parameters), X), tree.ZERO), Facts()).sides[0]


def at(node, place):
    real, _, imaginary = place.replace("+", " ").replace("-", " -").strip().removesuffix("i").partition(" ")
    value = tree.add(read_text(real), tree.multiply(read_text(imaginary), tree.IMAGINARY) if imaginary else tree.ZERO)
    return tree.substitute(node, {"x": value})


def value(node, backend=BALLS):
    with precision(backend, 256):
        return complex(new_point(backend, Model(), Sample(0, "unit"), Budget()).scalar(node))


@pytest.mark.parametrize("row", ANALYTIC, ids=lambda row: row.name)
def test_the_three_libraries_take_the_same_branch(row):
    for place in ("0", "2", "10") if row.name in COUNTED else (*ON_THE_LINE, *OFF_THE_LINE):
        node = at(call(row), place)
        assert value(node, floats()) == pytest.approx(value(node), rel=1e-12), place
        if row.name not in NOT_IN_SYMPY:
            assert complex(to_sympy(node, Model()).evalf(20)) == pytest.approx(value(node), rel=1e-12), place


@pytest.mark.parametrize("row", DIFFERENTIABLE, ids=lambda row: row.name)
def test_the_derivative_is_the_slope(row):
    node, step = call(row), read_text("10^{-20}")
    ahead, behind = (tree.substitute(node, {"x": tree.add(X, own)}) for own in (step, tree.negate(step)))
    quotient = tree.divide(tree.subtract(ahead, behind), tree.multiply(tree.TWO, step))
    slope = lower((derivative(node, Variation("x")), tree.ZERO), Facts()).sides[0]
    # A row that turns on the sign of its argument is defined on the real line only.
    for place in (*ON_THE_LINE, *(() if "{sign}" in row.formula else OFF_THE_LINE)):
        assert value(at(slope, place)) == pytest.approx(value(at(quotient, place)), rel=1e-12), place


@pytest.mark.parametrize(
    ("name", "arguments", "expected"),
    [
        ("abs", (-3,), 3),
        ("floor", (-2.5,), -3),
        ("ceiling", (-2.5,), -2),
        ("max", (1, 4, 2), 4),
        ("min", (3, 1, 2), 1),
        ("gcd", (12, 18), 6),
        ("lcm", (4, 6), 12),
        ("conjugate", (2,), 2),
        ("re", (2,), 2),
        ("im", (2,), 0),
        ("factorial", (5,), 120),
        ("doublefactorial", (7,), 105),
        ("binomial", (-2, 3), -4),
    ],
)
def test_the_evaluators_own_functions(name, arguments, expected):
    node = tree.function(name, *(read_text(str(argument)) for argument in arguments))
    found = (value(node), value(node, floats()), complex(to_sympy(node, Model())))
    assert found == pytest.approx((expected,) * 3)


@pytest.mark.parametrize("backend", [BALLS, floats()], ids=["balls", "floats"])
@pytest.mark.parametrize(
    ("text", "expected"),
    [
        # Each side of the place where another way of computing takes over.
        (r"\operatorname{Ein}(-8-10^{-20})/\operatorname{Ein}(-8+10^{-20})", 1),
        (r"\operatorname{Cin}(-8-10^{-20})/\operatorname{Cin}(-8+10^{-20})", 1),
        (r"\operatorname{bernoullipoly}(502,0)/\operatorname{bernoullipoly}(500,0)", -501 * 502 / math.tau**2),
        (r"{}_3F_2(1,1,1;2,2;\frac12)", math.pi**2 / 6 - math.log(2) ** 2),
        (r"\operatorname{continuedfraction}(1,1,1)", (math.sqrt(5) - 1) / 2),
    ],
)
def test_functions_with_calls_of_their_own(backend, text, expected):
    assert value(read_text(text), backend) == pytest.approx(expected, rel=1e-12)


def test_each_letter_names_a_row_with_its_number_of_arguments():
    assert all(FUNCTIONS[name].arity == 1 for name in LETTER_FUNCTIONS.values())
    for shape, meanings in MEANINGS.items():
        count = sum(map(shape.count, "_^."))
        # A bracket above may also be the order of a derivative.
        allowed = (count, count - shape.count("^"))
        assert all(own.name == EULER_GAMMA or FUNCTIONS[own.name].arity in allowed for own in meanings), shape
    assert all(row.inverse in FUNCTIONS for row in ROWS if row.inverse)
