"""Equalities that SymPy can prove. It also gives values to what diverges, so convergence is established first."""

from collections.abc import Callable

import sympy
from sympy.simplify.fu import TR8

from slipcheck.expr.errors import UndecidedError
from slipcheck.expr.tree import Node
from slipcheck.numeric.sampling import Model
from slipcheck.symbolic.bridge import VALUELESS, Expression, to_sympy
from slipcheck.symbolic.work import CALLS, within_budget

WAVES = (sympy.sin, sympy.cos, sympy.besselj, sympy.bessely)
JUMPS = (sympy.floor, sympy.ceiling, sympy.sign, sympy.Piecewise, sympy.arg, sympy.Max, sympy.Min)
# Built from these, a real function has a limit, and keeps one sign in the end.
TAME = (sympy.exp, sympy.log, sympy.atan, sympy.sinh, sympy.cosh, sympy.tanh, sympy.erf, sympy.erfc, sympy.gamma)
UNFINISHED = (sympy.Integral, sympy.Sum, sympy.Product, sympy.Limit, sympy.Piecewise, sympy.meijerg)
INFINITIES = (sympy.oo, -sympy.oo)
# An integrand must beat the power that just diverges by this much.
MARGIN = sympy.Rational(1, 20)


def proves_equal(left: Node, right: Node, model: Model, effort: int = 1) -> bool:
    def decide() -> bool:
        written = [to_sympy(side, model) for side in (left, right)]
        one, other = (evaluated(side, whole=True) for side in written)
        if one.has(*INFINITIES) or other.has(*INFINITIES):
            return bool(one == other and any(side in INFINITIES for side in written))
        return bool(one == other or sympy.simplify(one - other) == 0)

    return bool(within_budget(decide, effort * CALLS))


def evaluated(expression: Expression, whole: bool = False) -> Expression:
    """Innermost first. Only a `whole` side may be infinite. Raises UndecidedError."""
    if isinstance(expression, sympy.Limit):
        result = _limit(evaluated(expression.args[0]), *expression.args[1:])
    elif rule := RANGED.get(type(expression)):
        result = expression.function
        for variable, *ends in expression.limits:
            _require(len(ends) == 2)
            result = rule(evaluated(result), variable, *ends)
    elif isinstance(expression, (sympy.floor, sympy.ceiling)):
        result = expression.func(sympy.simplify(evaluated(expression.args[0])))
    else:
        result = expression.func(*map(evaluated, expression.args)) if expression.args else expression
    _require(not result.has(*UNFINISHED, *VALUELESS) and (whole or not result.has(*INFINITIES)))
    return result


def _require(condition: object) -> None:
    if not condition:
        raise UndecidedError("SymPy's answer cannot be trusted here")


def _is_tame(expression: Expression, variable: Expression) -> bool:
    functions = [part for part in expression.atoms(sympy.Function) if part.has(variable)]
    powers = [part for part in expression.atoms(sympy.Pow) if part.exp.has(variable)]
    known = all(isinstance(part, (*TAME, sympy.factorial)) and not part.has(sympy.I) for part in functions)
    return known and all(part.base.is_positive and not part.has(sympy.I) for part in powers)


def _limit(body: Expression, variable: Expression, point: Expression, side: Expression) -> Expression:
    """SymPy's limits are sound for functions that neither jump nor oscillate without end."""
    _require(not any(part.has(variable) for part in body.atoms(*JUMPS)))
    directions = ("+", "-") if str(side) == "+-" and not point.is_infinite else (str(side)[0],)
    for part in body.atoms(sympy.Function, sympy.Pow):
        if part.has(variable) and not _is_tame(part, variable):
            inner = part.exp if part.is_Pow else part.args[-1]
            _require(all(sympy.limit(inner, variable, point, own).is_finite for own in directions))
    values = {sympy.limit(body, variable, point, own) for own in directions}
    _require(len(values) == 1)
    return values.pop()


def _integral(body: Expression, variable: Expression, low: Expression, high: Expression) -> Expression:
    _require(not body.has(*JUMPS) and low != sympy.oo and high != -sympy.oo)
    line = sympy.Dummy(real=True)
    poles = sympy.singularities(body.subs(variable, line), line, sympy.S.Reals)
    _require(poles.is_empty or isinstance(poles, sympy.FiniteSet))
    distance = sympy.Dummy(positive=True)
    positive = body.is_positive or (low.is_finite and body.subs(variable, low + distance).is_positive)
    if (
        positive
        and (high - low).is_extended_positive
        and _is_tame(body, variable)
        and all((pole - low).is_nonpositive for pole in poles)
    ):
        # A positive integrand has an integral, finite or not, and an antiderivative's limits give it.
        primitive = sympy.integrate(body, variable)
        if not primitive.has(*UNFINISHED, sympy.I) and _is_tame(primitive, variable) and not primitive.has(sympy.atan):
            return sympy.limit(primitive, variable, high, "-") - sympy.limit(primitive, variable, low, "+")
    for pole in poles:
        for side in (1, -1):
            outside = (low - pole if side < 0 else pole - high).is_extended_nonnegative
            if not (outside or (pole - high if side < 0 else low - pole).is_extended_positive):
                near = body.subs(variable, pole + side * distance) * distance ** (1 - MARGIN)
                _require(_limit(near, distance, sympy.S.Zero, "+") == 0)
    for end in {low, high} & set(INFINITIES):
        _require(_converges_at_infinity(body.subs(variable, sympy.sign(end) * distance), distance))
    return sympy.integrate(body, (variable, low, high))


def _converges_at_infinity(body: Expression, variable: Expression) -> bool:
    """Dirichlet's test for each wave, and comparison with a power for the rest."""
    for term in sympy.Add.make_args(TR8(body.replace(sympy.exp, _with_waves).expand()).expand()):
        waves = [factor for factor in sympy.Mul.make_args(term) if isinstance(factor, WAVES) and factor.has(variable)]
        height = term / sympy.Mul(*waves)
        if len(waves) > 1 or not _is_tame(height, variable):
            return False
        scale = variable ** (1 + MARGIN)
        for wave in waves:
            phase = wave.args[-1]
            if not _is_tame(phase, variable) or sympy.limit(phase, variable, sympy.oo) not in INFINITIES:
                return False
            scale = 1 / phase.diff(variable) / (sympy.sqrt(phase) if len(wave.args) > 1 else 1)
        if sympy.limit(height * scale, variable, sympy.oo) != 0:
            return False
    return True


def _with_waves(exponent: Expression) -> Expression:
    real, imaginary = exponent.as_real_imag()
    return sympy.exp(real) * (sympy.cos(imaginary) + sympy.I * sympy.sin(imaginary))


def _check_terms(body: Expression, index: Expression, low: Expression) -> None:
    """No term may be undefined, as that of 1/(n - 100) is."""
    _require(low.is_finite and not body.has(*JUMPS))
    line = sympy.Dummy(real=True)
    below = sympy.denom(sympy.together(body))
    poles = sympy.S.EmptySet if below.is_positive else sympy.solveset(below.subs(index, line), line, sympy.S.Reals)
    _require(poles.is_empty or isinstance(poles, sympy.FiniteSet))
    _require(all((low - pole).is_positive or pole.is_integer is False for pole in poles))


def _sum(body: Expression, index: Expression, low: Expression, high: Expression) -> Expression:
    _check_terms(body, index, low)
    total = sympy.Sum(body, (index, low, high))
    if high != sympy.oo:
        return total.doit()
    _require(body.free_symbols == {index})
    if total.is_convergent():
        return total.doit()
    # Divergent terms that keep one sign in the end add up to that infinity.
    _require(_is_tame(body, index) and not body.has(sympy.I))
    rest = body.subs(index, index + low + 2)
    _require(rest.is_positive or rest.is_negative)
    return sympy.oo if rest.is_positive else -sympy.oo


def _product(body: Expression, index: Expression, low: Expression, high: Expression) -> Expression:
    _check_terms(body, index, low)
    count = sympy.Dummy(integer=True, positive=True) if high == sympy.oo else high
    partial = sympy.Product(sympy.factor(body), (index, low, count)).doit()
    _require(not partial.has(*UNFINISHED))
    if high != sympy.oo:
        return partial
    return _limit(sympy.gammasimp(partial.rewrite(sympy.gamma)), count, sympy.oo, "-")


RANGED: dict[type, Callable[..., Expression]] = {sympy.Integral: _integral, sympy.Sum: _sum, sympy.Product: _product}
