"""The rows of the function table that python-flint and mpmath don't offer under one plain name."""

from collections.abc import Callable
from typing import Any

from flint import acb, acb_series

from slipcheck.expr.errors import UndefinedError

# Past this degree, and far beyond its argument, a Bernoulli polynomial is the first waves of its Fourier series.
LARGEST_DEGREE, RATES = 500, (1, 2, 3)
HIGHEST_DERIVATIVE = 9


def _whole(value: Any, least: int = 0, most: int = 2**50) -> int:
    nearest = round(complex(value).real) if abs(complex(value)) <= 2**50 else None
    if nearest is None or not least <= nearest <= most or not abs(value - nearest) < 1e-40:
        raise UndefinedError("the function needs a whole number of a usable size")
    return nearest


def _is_waves(degree: int, place: Any) -> bool:
    if degree > LARGEST_DEGREE and not abs(complex(place)) < degree / 40:
        raise UndefinedError("a number is too large")
    return degree > LARGEST_DEGREE


def _ball_bernoulli(index: Any, place: Any) -> Any:
    if not _is_waves(degree := _whole(index), place):
        return place.bernoulli_poly(degree)
    waves = sum((2 * rate * place - acb(degree % 4) / 2).cos_pi() / acb(rate) ** degree for rate in RATES)
    return -2 * acb(degree + 1).gamma() / (2 * acb.pi()) ** degree * waves * acb("1 +/- 1e-150")


def _float_bernoulli(mp: Any, index: Any, place: Any) -> Any:
    if not _is_waves(degree := _whole(index), place):
        return mp.bernpoly(degree, place)
    waves = sum(mp.cospi(2 * rate * place - mp.mpf(degree % 4) / 2) / mp.mpf(rate) ** degree for rate in RATES)
    return -2 * mp.factorial(degree) / (2 * mp.pi) ** degree * waves


def _ball_zeta_derivative(index: Any, place: Any) -> Any:
    order = _whole(index, most=HIGHEST_DERIVATIVE)
    return acb_series([place, 1], prec=order + 1).zeta()[order] * acb(order + 1).gamma()


def _parameters(count: Any, *rest: Any) -> tuple[list[Any], list[Any]]:
    return list(rest[: _whole(count)]), list(rest[_whole(count) :])


BALL_CALLS: dict[str, Callable[..., Any]] = {
    "airyaiprime": lambda x: x.airy()[1],
    "airybiprime": lambda x: x.airy()[3],
    "rising": lambda n, x: x.rising(n),
    "hurwitz": lambda s, x: s.zeta(x),
    "zetaderivative": _ball_zeta_derivative,
    "bernoullipoly": _ball_bernoulli,
    "lambertbranch": lambda n, x: x.lambertw(_whole(n, -1000, 1000)),
    "pFq": lambda *values: values[-1].hypgeom(*_parameters(*values[:-1])),
    # Their forms with a logarithm would have a cut, and no value at zero.
    "Ein": lambda x: x * (-x).hypgeom([1, 1], [2, 2]) if abs(x) < 8 else (x.expint(1) + x.log() - acb(1).digamma()),
    "Cin": lambda x: (
        x * x / 4 * (-x * x / 4).hypgeom([1, 1], [2, 2, 1.5]) if abs(x) < 8 else x.log() - acb(1).digamma() - x.ci()
    ),
}
FLOAT_CALLS: dict[str, Callable[..., Any]] = {
    "airyaiprime": lambda mp, x: mp.airyai(x, derivative=1),
    "airybiprime": lambda mp, x: mp.airybi(x, derivative=1),
    "rising": lambda mp, n, x: mp.rf(x, n),
    "hurwitz": lambda mp, s, x: mp.zeta(s, x),
    "zetaderivative": lambda mp, n, x: mp.zeta(x, 1, _whole(n, most=HIGHEST_DERIVATIVE)),
    "bernoullipoly": _float_bernoulli,
    "lambertbranch": lambda mp, n, x: mp.lambertw(x, _whole(n, -1000, 1000)),
    "pFq": lambda mp, *values: mp.hyper(*_parameters(*values[:-1]), values[-1]),
    "Ein": lambda mp, x: mp.e1(x) + mp.log(x) + mp.euler if abs(x) > 8 else x * mp.hyp2f2(1, 1, 2, 2, -x),
    "Cin": lambda mp, x: (
        mp.log(x) + mp.euler - mp.ci(x) if abs(x) > 8 else x * x / 4 * mp.hyp2f3(1, 1, 2, 2, 1.5, -x * x / 4)
    ),
}
