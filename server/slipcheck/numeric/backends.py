"""Two kinds of number behind one interface: balls decide, and mpmath gives an independent second opinion."""

import math
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager
from fractions import Fraction
from functools import cache
from operator import methodcaller
from typing import Any, Protocol

from flint import acb, arb, ctx, fmpq

from slipcheck.expr.errors import UndefinedError
from slipcheck.expr.functions import Function
from slipcheck.numeric.library_calls import BALL_CALLS, FLOAT_CALLS

# An `acb`, or an `mpf` or `mpc`. They share their arithmetic operators, `.real`, `.imag` and `.conjugate()`.
Scalar = Any


class Backend(Hashable, Protocol):
    gauss_orders: tuple[int, ...]

    @property
    def bits(self) -> int: ...
    def set_bits(self, bits: int) -> None: ...
    def number(self, value: int | float | complex | Fraction) -> Scalar: ...
    def pi(self) -> Scalar: ...
    def call(self, row: Function, arguments: Sequence[Scalar]) -> Scalar: ...

    def function(self, row: Function) -> Callable[[Scalar], Scalar]:
        """An elementary function of one argument, for a caller that needs it many times."""

    def absolute(self, value: Scalar) -> Scalar: ...
    def is_finite(self, value: Scalar) -> bool: ...
    def is_real(self, value: Scalar) -> bool: ...
    def middle(self, value: Scalar) -> Scalar: ...

    def magnitude(self, value: Scalar) -> float:
        """The binary logarithm of the size, or minus infinity if the value may be zero."""

    def radius(self, value: Scalar) -> float:
        """The binary logarithm of the uncertainty."""

    def widen(self, value: Scalar, error: Scalar) -> Scalar: ...
    def floor(self, value: Scalar) -> Scalar: ...


class Balls:
    gauss_orders: tuple[int, ...] = (12, 24, 48)

    @property
    def bits(self) -> int:
        return int(ctx.prec)

    def set_bits(self, bits: int) -> None:
        ctx.prec = bits

    def number(self, value: int | float | complex | Fraction) -> Scalar:
        return acb(fmpq(value.numerator, value.denominator)) if type(value) is Fraction else acb(value)  # type: ignore[arg-type]

    def pi(self) -> Scalar:
        return acb.pi()

    def call(self, row: Function, arguments: Sequence[Scalar]) -> Scalar:
        if not row.flint:
            return acb(BALL_CALLS[row.name](*arguments))
        *parameters, last = arguments
        return acb(getattr(last, row.flint)(*parameters))

    def function(self, row: Function) -> Callable[[Scalar], Scalar]:
        return methodcaller(row.flint)

    def absolute(self, value: Scalar) -> Scalar:
        return acb(abs(value))

    def is_finite(self, value: Scalar) -> bool:
        return bool(value.is_finite())

    def is_real(self, value: Scalar) -> bool:
        return bool(value.imag.contains(0))

    def middle(self, value: Scalar) -> Scalar:
        return value.mid()

    def magnitude(self, value: Scalar) -> float:
        estimate = float(size := value.abs_lower())
        return math.log2(estimate) if 1e-300 < estimate < 1e300 else _log2(size)

    def radius(self, value: Scalar) -> float:
        return _log2(value.rad())

    def widen(self, value: Scalar, error: Scalar) -> Scalar:
        spread = arb(0, abs(error).upper())
        return value + acb(spread, 0 if value.imag.is_zero() else spread)

    def floor(self, value: Scalar) -> Scalar:
        result = value.real.floor()
        if not result.is_exact():
            raise UndefinedError("a value lies on a jump")
        return acb(result)


def _log2(size: arb) -> float:
    estimate = float(size)
    if 1e-300 < estimate < 1e300:
        return math.log2(estimate)
    if size.is_zero():
        return -math.inf
    if not size.is_finite():
        return math.inf
    mantissa, exponent = size.mid().man_exp()
    return float(max(min(int(exponent) + mantissa.bit_length(), 10**300), -(10**300)))


class Floats:
    """mpmath has no error bounds, so it is only asked to confirm a difference."""

    gauss_orders: tuple[int, ...] = (15, 30, 60)

    def __init__(self) -> None:
        import mpmath

        self.mp = mpmath.mp.clone()

    @property
    def bits(self) -> int:
        return int(self.mp.prec)

    def set_bits(self, bits: int) -> None:
        self.mp.prec = bits

    def number(self, value: int | float | complex | Fraction) -> Scalar:
        return self.mp.mpf(value.numerator) / value.denominator if type(value) is Fraction else self.mp.convert(value)

    def pi(self) -> Scalar:
        return +self.mp.pi

    def call(self, row: Function, arguments: Sequence[Scalar]) -> Scalar:
        if any(self.magnitude(argument) > 100_000 for argument in arguments):
            raise UndefinedError("a number is too large")
        try:
            return (
                getattr(self.mp, row.mpmath)(*arguments) if row.mpmath else FLOAT_CALLS[row.name](self.mp, *arguments)
            )
        except (ValueError, TypeError, ArithmeticError, self.mp.NoConvergence) as error:
            raise UndefinedError(f"`{row.name}` has no value here") from error

    def function(self, row: Function) -> Callable[[Scalar], Scalar]:
        return lambda argument: self.call(row, [argument])

    def absolute(self, value: Scalar) -> Scalar:
        return abs(value)

    def is_finite(self, value: Scalar) -> bool:
        return bool(self.mp.isfinite(value))

    def is_real(self, value: Scalar) -> bool:
        return bool(abs(value.imag) <= self.mp.ldexp(abs(value.real), -self.bits // 2))

    def middle(self, value: Scalar) -> Scalar:
        return value

    def magnitude(self, value: Scalar) -> float:
        size = self.mp.mag(value)
        if not value or abs(size) > 900:
            return float(max(min(size, 10**300), -(10**300))) if value else -math.inf
        return math.log2(abs(complex(value)))

    def radius(self, value: Scalar) -> float:
        return -math.inf

    def widen(self, value: Scalar, error: Scalar) -> Scalar:
        return value

    def floor(self, value: Scalar) -> Scalar:
        return self.mp.floor(value.real)


BALLS: Backend = Balls()


@cache
def floats() -> Backend:
    return Floats()


@contextmanager
def precision(backend: Backend, bits: int) -> Iterator[None]:
    """Both libraries keep their precision in global state."""
    before = backend.bits
    backend.set_bits(bits)
    try:
        yield
    finally:
        backend.set_bits(before)
