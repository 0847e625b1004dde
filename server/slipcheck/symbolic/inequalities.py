"""Proofs of inequalities. An expression becomes a quotient of polynomials, in which each function is a variable
with known bounds. Where that is not enough, the sign of a derivative may be.

Every answer holds wherever the expression has a real value.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from fractions import Fraction

from flint import fmpq

from slipcheck.expr import tree
from slipcheck.expr.errors import OutOfWorkError, UndecidedError, UndefinedError
from slipcheck.expr.exact import exact_value
from slipcheck.expr.tree import ONE, PI, TWO, ZERO, Kind, Node
from slipcheck.lower.derivatives import Variation, derivative
from slipcheck.numeric.algebra import ORDERINGS
from slipcheck.numeric.backends import BALLS, precision
from slipcheck.numeric.binders import infinite_sign, new_point
from slipcheck.numeric.evaluate import Budget
from slipcheck.numeric.inequalities import Signs
from slipcheck.numeric.sampling import SIGN, Domain, Model, Sample
from slipcheck.symbolic.polynomial_signs import (
    ANY,
    LARGEST_DEGREE,
    NEGATIVE,
    NIL,
    NONNEGATIVE,
    NONPOSITIVE,
    POSITIVE,
    RING,
    VARIABLES,
    Knowledge,
    Polynomial,
    checked,
    is_definite,
    times,
)

Quotient = tuple[Polynomial, Polynomial]
Hypothesis = tuple[Node, Signs]
HALF_PI = tree.divide(PI, TWO)
INCREASING = frozenset({"exp", "ln", "sqrt", "sinh", "tanh", "atan", "asin", "asinh", "atanh", "erf"})
# These have the sign of their argument; some also have a bound that they never reach.
ODD: dict[str, Node | None] = {"tanh": ONE, "erf": ONE, "atan": HALF_PI}
ODD |= dict.fromkeys(("sinh", "asinh", "asin", "atanh", "sign"))
ENTIRE = frozenset({"exp", "sin", "cos", "sinh", "cosh", "tanh", "atan", "asinh", "erf"})
RECIPROCALS = {"sec": "cos", "csc": "sin", "cot": "tan", "coth": "tanh"}
ARITHMETIC = frozenset({Kind.NUMBER, Kind.CONSTANT, Kind.SYMBOL, Kind.ADD, Kind.NEGATE, Kind.MULTIPLY})
DERIVATIVES = 4


def prove(gap: Node, wanted: Signs, conditions: tuple[Node, ...], model: Model, budget: Budget) -> bool:
    """Whether an expression is shown to have only the wanted signs, wherever the conditions hold."""
    hypotheses = tuple((tree.subtract(*test.children), frozenset(ORDERINGS[test.text])) for test in conditions)
    hypotheses += tuple(own for hypothesis in hypotheses for own in _without_bars(*hypothesis))
    try:
        return _holds(gap, wanted, hypotheses, model, budget, DERIVATIVES)
    except (UndecidedError, UndefinedError, RecursionError):
        return False


def _without_bars(node: Node, signs: Signs) -> Iterator[Hypothesis]:
    """`|u| < c` bounds both `u` and `-u`."""
    terms = tree.terms_of(node)
    for at, term in enumerate(terms):
        bars, small = tree.unsigned(term), NONNEGATIVE if term.kind == Kind.NEGATE else NONPOSITIVE
        if bars.kind == Kind.FUNCTION and bars.text == "abs" and signs <= small:
            rest = (*terms[:at], *terms[at + 1 :])
            yield from ((tree.add(own, *rest), signs) for own in (bars.children[0], tree.negate(bars.children[0])))


def _holds(
    gap: Node, wanted: Signs, hypotheses: tuple[Hypothesis, ...], model: Model, budget: Budget, depth: int
) -> bool:
    analysis = _analysis(hypotheses, model, budget)
    if any(analysis.signs(form) <= wanted for form in _same_sign(gap, analysis)):
        return True
    if not depth or not is_definite(wanted) or gap.kinds <= ARITHMETIC | {Kind.DIVIDE}:
        return False
    # From a point where it holds, it goes on holding if the gap only grows on both sides.
    for name in sorted(gap.free)[:2]:
        # The way from that point must stay where the hypotheses are known, so only bounds on the variable are kept.
        kept = tuple(h for h in hypotheses if name not in h[0].free or _is_bound(h, name))
        variable = tree.symbol(name)
        kept += tuple(_domain_of(variable, model))
        # The way passes between the whole numbers too.
        reals = replace(model, domains={**model.domains, name: replace(model.domain(name), integer=False)})
        line = _analysis(kept, reals, budget)
        if not _is_smooth(gap, line):
            continue
        slope = derivative(gap, Variation(name))
        for anchor in (ZERO, ONE):
            start, offset = tree.substitute(gap, {name: anchor}), tree.subtract(variable, anchor)
            if _reaches(line, variable, anchor, kept) and _is_smooth(start, line, at_end=True):
                own = line.signs(start)
                strict = not own <= wanted
                if own <= wanted | NIL and not (strict and 0 in line.signs(offset)):
                    slopes = wanted if strict else wanted | NIL
                    sides = [side for side in (POSITIVE, NEGATIVE) if side <= line.signs(offset)]
                    if all(
                        _holds(slope, times(slopes, side), (*kept, (offset, side)), reals, budget, depth - 1)
                        for side in sides
                    ):
                        return True
    return False


def _is_bound(hypothesis: Hypothesis, name: str) -> bool:
    node, signs = hypothesis
    moving = [tree.unsigned(term) for term in tree.terms_of(node) if term.free]
    return is_definite(signs) and moving == [tree.symbol(name)]


def _reaches(line: "Analysis", variable: Node, anchor: Node, hypotheses: tuple[Hypothesis, ...]) -> bool:
    """Whether a point is in the variable's interval, or at one of its ends."""
    moved = (
        (tree.substitute(node, {variable.text: anchor}), signs)
        for node, signs in hypotheses
        if variable.text in node.free
    )
    return all(line.signs(node) <= signs | NIL for node, signs in moved)


def _is_smooth(node: Node, analysis: "Analysis", at_end: bool = False) -> bool:
    """Whether it is differentiable throughout. At the end of an interval it need only be continuous."""
    inside = NONNEGATIVE if at_end else POSITIVE
    for part in tree.walk(node):
        if part.kind == Kind.DIVIDE:
            smooth = 0 not in analysis.signs(part.children[1])
        elif part.kind == Kind.POWER:
            whole = part.children[1].kind == Kind.NUMBER and part.children[1].text.isdigit()
            smooth = whole or analysis.signs(part.children[0]) == POSITIVE
        elif part.kind == Kind.FUNCTION and part.text in ("ln", "sqrt"):
            smooth = analysis.signs(part.children[0]) <= (inside if part.text == "sqrt" else POSITIVE)
        elif part.kind == Kind.FUNCTION and part.text in ("tan", "sec"):
            smooth = analysis.signs(tree.function("cos", *part.children)) == POSITIVE
        else:
            smooth = part.kind in ARITHMETIC or (part.kind == Kind.FUNCTION and part.text in ENTIRE)
        if not smooth:
            return False
    return True


def _same_sign(gap: Node, analysis: "Analysis") -> Iterator[Node]:
    """The gap, and what is left of `f(a) - f(b)` when `f` is monotonic."""
    yield gap
    if gap.kind != Kind.ADD or len(gap.children) != 2 or gap.children[1].kind != Kind.NEGATE:
        return
    one, other = gap.children[0], gap.children[1].children[0]
    if one.kind == other.kind == Kind.FUNCTION and one.text == other.text and one.text in INCREASING:
        yield from _same_sign(tree.subtract(one.children[0], other.children[0]), analysis)
    elif one.kind == other.kind == Kind.POWER and all(analysis.signs(p.children[0]) == POSITIVE for p in (one, other)):
        base, exponent = map(tree.subtract, one.children, other.children)
        if one.children[0] == other.children[0]:
            yield tree.multiply(exponent, tree.subtract(one.children[0], ONE))
        elif one.children[1] == other.children[1]:
            yield tree.multiply(base, one.children[1])


def _analysis(hypotheses: tuple[Hypothesis, ...], model: Model, budget: Budget) -> "Analysis":
    analysis = Analysis(model, Knowledge(budget), hypotheses)
    for node, signs in sorted(hypotheses, key=lambda hypothesis: hypothesis[0].size):
        try:
            analysis.assume(node, signs)
        except OutOfWorkError:
            raise
        except (UndecidedError, UndefinedError):
            continue
    return analysis


def _domain_of(node: Node, model: Model) -> Iterator[Hypothesis]:
    """What the model says beyond the conditions. Its bounds are rounded, so only their signs are used."""
    domain = model.domain(node.text)
    unstated = domain.low is None and domain.high is None and not domain.signed and node.text != SIGN
    if unstated or "positive" in domain.properties:
        yield (tree.subtract(node, ONE), NONNEGATIVE) if domain.integer else (node, POSITIVE)
    elif "negative" in domain.properties:
        yield node, NEGATIVE
    elif "nonnegative" in domain.properties:
        yield node, NONNEGATIVE
    elif "nonpositive" in domain.properties:
        yield node, NONPOSITIVE


@dataclass
class Analysis:
    model: Model
    knowledge: Knowledge
    hypotheses: tuple[Hypothesis, ...]
    atoms: dict[Node, Polynomial] = field(default_factory=dict)

    def signs(self, node: Node) -> Signs:
        top, bottom = self.quotient(node)
        return times(self.knowledge.signs(top), self.knowledge.signs(bottom) - NIL)

    def assume(self, node: Node, signs: Signs) -> None:
        top, bottom = self.quotient(node)
        whole = node.kinds <= ARITHMETIC - {Kind.CONSTANT} and all(self.model.domain(n).integer for n in node.free)
        if whole and signs in (POSITIVE, NEGATIVE) and all(value.q == 1 for value in top.coeffs()):
            top, signs = top - min(signs), signs | NIL
        self.knowledge.assume(top * bottom, signs)

    def quotient(self, node: Node) -> Quotient:
        self.knowledge.budget.spend(4)
        one, children = RING.constant(1), node.children
        if (exact := exact_value(node)) is not None:
            return RING.constant(fmpq(exact.numerator, exact.denominator)), one
        if node.kind == Kind.NEGATE:
            top, bottom = self.quotient(children[0])
            return -top, bottom
        if node.kind in (Kind.ADD, Kind.MULTIPLY, Kind.DIVIDE):
            top, bottom = self.quotient(children[0])
            for above, below in map(self.quotient, children[1:]):
                above, below = (below, above) if node.kind == Kind.DIVIDE else (above, below)
                top, bottom = top * below + above * bottom if node.kind == Kind.ADD else top * above, bottom * below
                if bottom.is_zero():
                    raise UndefinedError("it divides by zero")
                common = checked(top).gcd(checked(bottom)) * bottom.leading_coefficient()
                top, bottom = top / common, bottom / common
            return top, bottom
        plainer = self._rewritten(node)
        return self.quotient(plainer) if plainer else (self._atom(node), one)

    def _rewritten(self, node: Node) -> Node | None:
        """The node in terms of fewer kinds of function, if that is possible."""
        name, children = node.text if node.kind == Kind.FUNCTION else "", node.children
        if node.kind == Kind.POWER:
            return self._rewritten_power(*children)
        if name in RECIPROCALS:
            return tree.divide(ONE, tree.function(RECIPROCALS[name], *children))
        if name == "tan":
            return tree.divide(tree.function("sin", *children), tree.function("cos", *children))
        if name in ("max", "min") and len(children) == 2:
            spread = tree.function("abs", tree.subtract(*children))
            return tree.divide(tree.add(*children, spread if name == "max" else tree.negate(spread)), TWO)
        if name == "abs" and self._is_real(children[0]) and children[0].kind in (Kind.MULTIPLY, Kind.DIVIDE):
            return children[0].rebuilt(tree.function("abs", part) for part in children[0].children)
        if name == "abs" and self._is_real(children[0]) and is_definite(signs := self.signs(children[0])):
            return children[0] if signs <= NONNEGATIVE else tree.negate(children[0])
        return None

    def _rewritten_power(self, base: Node, exponent: Node) -> Node | None:
        exact = exact_value(exponent)
        if exact is not None and exact.denominator <= 2 and abs(exact) <= LARGEST_DEGREE:
            factors = [base if exact.denominator == 1 else tree.function("sqrt", base)] * abs(exact.numerator)
            return tree.multiply(*factors) if exact >= 0 else tree.divide(ONE, tree.multiply(*factors))
        if exponent.kind == Kind.NEGATE:
            return tree.divide(ONE, tree.power(base, exponent.children[0]))
        if exponent.kind == Kind.ADD and self.signs(base) == POSITIVE:
            return tree.multiply(*(tree.power(base, term) for term in exponent.children))
        return tree.function("exp", exponent) if base == tree.EULER else None

    def _is_real(self, node: Node) -> bool:
        domains = map(self.model.domain, node.free)
        plain = not any(domain.shape or domain.complex for domain in domains) and Kind.MATRIX not in node.kinds
        return plain and tree.IMAGINARY not in tree.walk(node)

    def _atom(self, node: Node) -> Polynomial:
        if node in self.atoms:
            return self.atoms[node]
        name = node.text if node.kind == Kind.FUNCTION else ""
        if not self._is_real(node) and name not in ("abs", "norm", "re", "im"):
            raise UndecidedError("only real numbers can be ordered")
        if not node.free:
            low, high = self._enclosure(node)
            if low == high:
                return self.quotient(tree.number(low))[0]
        square = self._square(node) if name in ("sqrt", "abs") and self._is_real(node) else None
        if len(self.atoms) == len(VARIABLES):
            raise UndecidedError("the inequality is too large for a sign analysis")
        self.atoms[node] = variable = VARIABLES[index := len(self.atoms)]
        if square is not None:
            self.knowledge.squares[index] = square
        facts = [*_between(node, tree.number(low), tree.number(high))] if not node.free else []
        for fact, signs in (*facts, *self._bounds(node)):
            if signs != ANY:
                self.assume(fact, signs)
        return variable

    def _square(self, node: Node) -> Polynomial | None:
        top, bottom = self.quotient(node.children[0])
        return (top / bottom) ** (1 if node.text == "sqrt" else 2) if bottom.is_constant() else None

    def _enclosure(self, node: Node) -> tuple[Fraction, Fraction]:
        with precision(BALLS, 128):
            value = new_point(BALLS, self.model, Sample(0, "unit"), self.knowledge.budget).scalar(node)
            if not BALLS.is_real(value) or max(BALLS.magnitude(value), BALLS.radius(value)) > 200:
                raise UndefinedError("a constant is not real, or is too large")
            scale = 2**40
            low, high = (value.real.lower() * scale).floor(), (value.real.upper() * scale).ceil()
            return Fraction(int(low.lower().fmpz()), scale), Fraction(int(high.upper().fmpz()), scale)

    def _bounds(self, node: Node) -> Iterator[Hypothesis]:
        if node.kind == Kind.SYMBOL:
            yield from _domain_of(node, self.model)
        elif node.kind == Kind.FUNCTION and node.free and self._is_real(node):
            yield from self._function_bounds(node, node.text, node.children[-1])
        elif node.kind == Kind.FUNCTION and node.text in ("abs", "norm"):
            yield node, NONNEGATIVE
        elif node.kind == Kind.POWER and (base := self.signs(node.children[0])) <= NONNEGATIVE:
            yield node, base | POSITIVE
            excess = times(self.signs(tree.subtract(node.children[0], ONE)), self.signs(node.children[1]))
            yield tree.subtract(node, ONE), excess
        elif node.kind == Kind.POWER and exact_value(node.children[0]) == -1:
            whole = node.children[1].kind == Kind.SYMBOL and self.model.domain(node.children[1].text).integer
            yield from _between(node, tree.number(-1), ONE) if whole else ()
        elif node.kind in (Kind.SUM, Kind.INTEGRAL) and node.binds and node.free:
            yield node, self._accumulated(node)

    def _function_bounds(self, node: Node, name: str, inner: Node) -> Iterator[Hypothesis]:
        if name in ("sqrt", "abs", "norm"):
            yield node, frozenset(map(abs, self.signs(inner)))
        elif name == "exp":
            yield from ((node, POSITIVE), (tree.subtract(node, ONE), self.signs(inner)))
        elif name == "ln":
            yield node, self.signs(tree.subtract(inner, ONE))
        elif name == "cosh" or (name == "factorial" and self._is_count(inner)):
            yield tree.subtract(node, ONE), NONNEGATIVE
        elif name in ("gamma", "factorial") and self.signs(inner) == POSITIVE:
            yield node, POSITIVE
        elif name in ("floor", "ceiling"):
            gap = tree.subtract(inner, node) if name == "floor" else tree.subtract(node, inner)
            yield from ((gap, NONNEGATIVE), (tree.subtract(gap, ONE), NEGATIVE))
        elif name in ("sin", "cos"):
            yield from self._wave_bounds(node, inner)
        elif name in ODD:
            yield node, self.signs(inner)
            yield from _between(node, tree.negate(bound), bound, POSITIVE) if (bound := ODD[name]) else ()

    def _wave_bounds(self, node: Node, angle: Node) -> Iterator[Hypothesis]:
        yield from _between(node, tree.number(-1), ONE)
        phase = angle if node.text == "sin" else tree.add(angle, HALF_PI)
        after, before = self.signs(phase), self.signs(tree.subtract(PI, phase))
        if after | before <= NONNEGATIVE:
            yield node, after | before
        if node.text == "cos" and self.signs(angle) == self.signs(tree.subtract(PI, angle)) == POSITIVE:
            yield tree.subtract(node, ONE), NEGATIVE

    def _is_count(self, node: Node) -> bool:
        whole = node.kind == Kind.SYMBOL and self.model.domain(node.text).integer
        return (whole and self.signs(node) <= NONNEGATIVE) or self.signs(tree.subtract(node, ONE)) <= NONNEGATIVE

    def _accumulated(self, node: Node) -> Signs:
        """A sum or an integral has the sign of its terms."""
        body, variable, low, high = node.children
        finite = [(end, side) for end, side in ((low, NONNEGATIVE), (high, NONPOSITIVE)) if not infinite_sign(end)]
        if infinite_sign(low) > 0 or infinite_sign(high) < 0 or variable.text in low.free | high.free:
            return ANY
        if node.kind == Kind.INTEGRAL and len(finite) == 2 and -1 in self.signs(tree.subtract(high, low)):
            return ANY
        outer = [h for h in self.hypotheses if variable.text not in h[0].mentions and not h[0].kinds & tree.BINDERS]
        hypotheses = (*outer, *((tree.subtract(variable, end), side) for end, side in finite))
        model = replace(self.model, domains={**self.model.domains, variable.text: Domain(signed=True)})
        return _analysis(hypotheses, model, self.knowledge.budget).signs(body) | NIL


def _between(node: Node, low: Node, high: Node, signs: Signs = NONNEGATIVE) -> Iterator[Hypothesis]:
    yield from ((tree.subtract(node, low), signs), (tree.subtract(high, node), signs))
