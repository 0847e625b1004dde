"""Inequalities: conditions are left alone, and the sign analysis never proves what a search can falsify."""

import random
from fractions import Fraction
from itertools import product

import pytest

from slipcheck.expr import tree
from slipcheck.expr.exact import exact_value
from slipcheck.expr.tree import Kind, Node
from slipcheck.numeric.algebra import ORDERINGS
from slipcheck.numeric.evaluate import Budget
from slipcheck.numeric.sampling import Domain, Model
from slipcheck.read.reader import read_text
from slipcheck.symbolic.inequalities import prove
from support import check, verdicts

CONDITIONS = [
    r"For all sufficiently large $n\ge1$, \[ n^2 \le 2^n \]",
    r"The series converges for all $|x|<1$ and diverges for all $|x|>1$.",
    r"The claim $x^2 \ge x$ for all real $x$ fails at one half.",
    r"\[ 0 > 4 \]",
    r"\[ 2(0)+3(0) > 6 \]",
    r"\[ \sqrt2 \le 1.414 \]",
    r"$e < 1$",
    r"$e > 1$",
    r"$0 \le e < 1$",
    r"$0 < e$ and $i \ne 3$",
    r"$x > 0$",
    r"$x + 1 > 0$",
    r"$x^2 + x > 0$",
    r"$b^2 - 4ac > 0$",
    r"$0 < |x-a| < \delta$",
    r"$-1 < 2x+1 < 3$",
    r"$1 < x < x^2$ and $0<x<\infty$",
    r"Let $x=3$. If $x<0$ then",
    r"Let $x=3$. The region $x^2<4$",
    r"For all $n \ge N$, \[ \frac1n < 0.01 \]",
    r"For all $x$, \[ x^2+bx+c > 0 \]",
    r"For all $x>0$, \[ |f(x)| \le M \]",
    r"We need $2x+1<5$, so we take $x<1$.",
    r"$ax<b \implies x<\frac{b}{a}$",
    r"$x^2>4 \implies x>2$",
    r"\[ 0.1+0.2 \ne 0.3 \]",
    r"\[ AB \ne BA \]",
    r"$x \ne 0$",
    r"\[ (x+1)^2 = x^2+2x+1 \le 4 \]",
    r"\[ (x+1)^2 = x^2+2x+1 \le 5x \]",
]
ROUNDS = 40
PLANE = Model({"x": Domain(signed=True), "y": Domain(signed=True)})
GRID = [tree.number(Fraction(text)) for text in ("-7", "-2", "-1", "-1/2", "0", "1/3", "1/2", "1", "3/2", "2", "9")]


@pytest.mark.parametrize("text", CONDITIONS)
def test_a_condition_is_neither_verified_nor_refuted(text):
    assert verdicts(text)[-1] in ("given", "inconclusive")


def test_a_condition_sets_the_domain_of_the_next_step():
    assert verdicts(r"For $x < 0$, \[ \sqrt{x^2} = -x \]") == ["given", "verified"]


@pytest.mark.parametrize(("typed", "fix"), [("<", ">"), (r"\leq", r"\geq"), (r"\leqslant", r"\geqslant"), ("≤", "≥")])
def test_the_flipped_sign_keeps_the_authors_spelling(typed, fix):
    claim = check(rf"\[ -2x {typed} 4 \implies x {typed} -2 \]").claims[-1]
    assert (claim.rule, claim.fix.text) == ("false-consequence", fix)


def expression(chance, depth):
    if not depth:
        return read_text(chance.choice(["x", "y", "x", "y", "1", "2"]))
    one, other = expression(chance, depth - 1), expression(chance, chance.randrange(depth))
    shapes = [tree.add, tree.add, tree.subtract, tree.multiply, tree.divide]
    shapes += [lambda a, _: tree.power(a, tree.TWO), lambda a, _: tree.function("abs", a)]
    shapes += [lambda a, b: tree.function("max", a, b), lambda a, _: tree.function("floor", a)]
    return chance.choice(shapes)(one, other)


def sign_at(node, x, y):
    value = exact_value(tree.substitute(node, {"x": x, "y": y}))
    return None if value is None else (value > 0) - (value < 0)


def test_no_proof_has_a_counterexample():
    chance, proved = random.Random(1), 0
    for _ in range(ROUNDS):
        gap = tree.subtract(expression(chance, chance.randint(1, 3)), expression(chance, chance.randint(0, 2)))
        pairs = [(expression(chance, chance.randint(0, 1)), expression(chance, 0)) for _ in range(chance.randint(0, 3))]
        conditions = tuple(Node(Kind.RELATION, chance.choice(["<", ">", r"\le", r"\ge"]), pair) for pair in pairs)
        for sign in ("<", ">", r"\le", r"\ge", r"\ne"):
            if prove(gap, frozenset(ORDERINGS[sign]), conditions, PLANE, Budget(10_000)):
                proved += 1
                for x, y in product(GRID, GRID):
                    if all(sign_at(tree.subtract(*c.children), x, y) in ORDERINGS[c.text] for c in conditions):
                        assert sign_at(gap, x, y) in (None, *ORDERINGS[sign]), (gap, sign, conditions, x, y)
                break
    assert proved > ROUNDS / 5


@pytest.mark.parametrize(("gap", "holds"), [("e^n - 1 - n", True), ("e^n - 1 - 2n", False)])
def test_a_slope_counts_between_whole_numbers_too(gap, holds):
    counter = Model({"n": Domain(low=0, integer=True)})
    start = Node(Kind.RELATION, r"\ge", (tree.symbol("n"), tree.ZERO))
    assert prove(read_text(gap), frozenset({0, 1}), (start,), counter, Budget(100_000)) == holds


def test_an_end_that_there_is_no_work_left_for_holds_back_a_pass(monkeypatch):
    text = r"For $0 \le x \le {0}$, \[ (x+{0})^2 = x^2 + 2 \cdot {0} x + {0}^2 \]"
    assert verdicts(text.format(17))[-1] == "verified"
    monkeypatch.setattr("slipcheck.checks.values.reservations.ENDS_SHARE", 10**9)
    assert verdicts(text.format(19))[-1] == "inconclusive"
