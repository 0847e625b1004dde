"""Seeded random models: a number for each symbol, a matrix for each array, a smooth function for each unknown one."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from hashlib import blake2b
from operator import mul
from typing import NamedTuple

from slipcheck.expr.errors import UndefinedError
from slipcheck.expr.functions import FUNCTIONS
from slipcheck.expr.tree import base_name
from slipcheck.numeric import matrices
from slipcheck.numeric.backends import Backend, Scalar
from slipcheck.numeric.matrices import Matrix, Value

SIGN = "±"
WAVES = 3
# The sizes that each style of sample draws from, log-uniformly.
SIZES = {"unit": (0.4, 2.5), "fraction": (0.06, 0.9), "wide": (0.1, 12.0), "large": (3.0, 40.0), "extreme": (1e-7, 1e7)}
SMALL_NUMBERS = (2.0, 3.0, 1.0, 5.0, 4.0, 7.0, 6.0, 0.5)


@dataclass(frozen=True)
class Domain:
    """With no bound and no `signed`, a symbol is taken to be positive."""

    low: float | None = None
    high: float | None = None
    signed: bool = False
    integer: bool = False
    complex: bool = False
    shape: tuple[int, int] | None = None
    properties: frozenset[str] = frozenset()
    fixed: float | None = None  # the size of an array's dimension, or an end of the range


POSITIVE = Domain()


@dataclass(frozen=True)
class Model:
    domains: Mapping[str, Domain] = field(default_factory=dict)
    size: int = 3  # of the identity matrix
    counters: frozenset[str] = frozenset()  # symbols whose value also counts in a subscript
    principal_roots: bool = False
    scalars_are_operators: bool = False

    def domain(self, name: str) -> Domain:
        return self.domains.get(name) or (self.domains.get(base_name(name)) if "_" in name else None) or POSITIVE


class Sample(NamedTuple):
    """One point of a model. Styles not in SIZES are near, edge, signed, whole, equal, small, run, tall."""

    seed: int
    style: str
    centre: float = 1.0
    order: tuple[str, ...] = ()  # for `small`: which symbol gets which small number


@lru_cache(maxsize=65536)
def uniform(name: str, seed: int) -> float:
    digest = blake2b(f"{seed}|{name}".encode("utf-8", "replace"), digest_size=6).digest()
    return (int.from_bytes(digest) + 0.5) / 2**48


def draw(backend: Backend, model: Model, sample: Sample, name: str, declared_as: str) -> Value:
    domain = model.domain(declared_as)
    if name == SIGN:
        return backend.number(1 if sample.seed % 2 else -1)
    if domain.shape:
        return _drawn_array(backend, backend.bits, domain, name, sample.seed)
    real = _real(domain, sample, name)
    if domain.complex and not domain.integer:
        height = 4 * uniform(name + "|imaginary", sample.seed) - 2
        # A tall point lies outside the strip in which the logarithm undoes the exponential.
        height = sample.centre * (8 * height + math.copysign(math.pi, height)) if sample.style == "tall" else height
        return backend.number(complex(real, height))
    return backend.number(real)


@lru_cache(maxsize=1024)
def _drawn_array(backend: Backend, bits: int, domain: Domain, name: str, seed: int) -> Value:
    """One with a property is worked out, and so is only as exact as the precision, `bits`, allows."""
    return _array(backend, domain, lambda part: backend.number(4 * uniform(f"{name}{part}", seed) - 2))


def _real(domain: Domain, sample: Sample, name: str) -> float:
    if domain.fixed is not None:
        return domain.fixed
    chance, low, high, style = uniform(name, sample.seed), domain.low, domain.high, sample.style
    flip = (domain.integer or style in ("whole", "near")) and uniform(name + "|sign", sample.seed) < 0.5
    if domain.integer or style == "whole":
        if (whole := _whole(domain, sample, chance, flip)) is not None:
            return whole
    if style == "small" and name in sample.order:
        size = SMALL_NUMBERS[(sample.order.index(name) + sample.seed // 2) % len(SMALL_NUMBERS)]
        size = size / 10 if high is not None and high > 0 and size >= high else size
        size = -size if (domain.signed and sample.seed % 2) or (high is not None and high <= 0) else size
        if (low is None or size > low) and (high is None or size < high):
            return size
    smallest, largest = SIZES.get(style, SIZES["unit"])
    size = smallest * (largest / smallest) ** chance
    if style == "near":
        size = sample.centre + (chance - 0.5) * min(2.0, sample.centre)
        size = -size if flip and (domain.signed or (high is not None and size >= high)) else size
        if (low is None or size > low) and (high is None or size < high):
            return size
        size = abs(size)
    if low is not None and high is not None:
        shares = {"extreme": 1 / (1 + size), "edge": sample.centre + (chance - 0.5) / 50}
        return low + (high - low) * shares.get(style, chance)
    if low is not None or high is not None:
        return low + size if low is not None else (high or 0) - size
    # Even and odd seeds take opposite signs, so every signed symbol is seen on both sides of zero.
    is_signed = domain.signed or domain.complex or style == "signed"
    return -size if is_signed and (uniform(name + "|sign", sample.seed // 2) < 0.5) == bool(sample.seed % 2) else size


def _whole(domain: Domain, sample: Sample, chance: float, flip: bool) -> int | None:
    spread = {"large": 14, "extreme": 40, "fraction": 3, "small": 3, "run": 4 + int(sample.centre)}.get(sample.style, 7)
    step = (
        sample.seed + int(2 * uniform("", sample.seed)) if sample.style == "equal" else int(chance * spread)
    ) % spread
    step += 1 if sample.style == "small" else 0
    low = None if domain.low is None else math.ceil(domain.low)
    high = None if domain.high is None else math.floor(domain.high)
    if low is not None and high is not None:
        value = low + step % (high - low + 1) if high >= low and (domain.integer or high - low > 1) else None
    elif low is not None or high is not None:
        value = low + step if low is not None else (high or 0) - step
    elif sample.style == "near":
        value = round(min(sample.centre, 200)) + step - 3
    else:
        value = -step if domain.signed and flip and sample.style != "small" else step + 1
    if value is not None and not domain.properties.isdisjoint(("even", "odd")):
        value += (value + ("odd" in domain.properties)) % 2
    return value


def _array(backend: Backend, domain: Domain, entry: Callable[[str], Scalar]) -> Value:
    assert domain.shape is not None
    rows, columns = domain.shape
    has = domain.properties.__contains__
    unit = backend.number(1j) if domain.complex and not (has("symmetric") or has("orthogonal")) else None
    value = matrices.build(
        rows, columns, lambda i, j: entry(f"|{i},{j}") + (unit * entry(f"|{i},{j}i") if unit is not None else 0)
    )
    if type(value) is not Matrix:
        return value
    if value.is_vector and has("unit"):
        length = backend.call(FUNCTIONS["sqrt"], [matrices.dot(value.map(lambda x: x.conjugate()), value)])
        return value.map(lambda x: x / length)
    if rows != columns or domain.properties <= {"matrix", "operator"}:
        return value
    flipped = matrices.adjoint(value)
    skew, one = value - flipped, matrices.identity(backend, rows)
    if has("orthogonal") or has("unitary"):
        # Cayley's transform gives only rotations, so every other sample is reflected.
        turn = (one - skew) * matrices.inverse(backend, one + skew)
        mirror = -1 if complex(entry("|mirror")).real < 0 and not has("rotation") else 1
        return matrices.build(rows, rows, lambda i, j: turn.at(i, j) * (mirror if i == 0 else 1))
    if has("idempotent"):
        column = matrices.build(rows, 1, value.at)
        row = matrices.adjoint(column)
        return column * row * (1 / (row * column))
    if has("diagonal"):
        return matrices.build(rows, rows, lambda i, j: value.at(i, j) * int(i == j))
    if has("definite"):
        return value * flipped
    if has("symmetric") or has("hermitian"):
        return value + flipped
    return skew if has("antisymmetric") else value


def smooth_function(
    backend: Backend,
    model: Model,
    sample: Sample,
    names: tuple[str, str],
    orders: Sequence[int],
    arguments: Sequence[Scalar],
) -> Value:
    """A derivative of a random function, which is a positive constant plus a few sine waves."""
    name, domain, turns = names[0], model.domain(names[1]), sum(orders)
    if any(backend.magnitude(argument) > 200 for argument in arguments):
        raise UndefinedError("an unknown function has no known limit")
    wave, sign = backend.function(FUNCTIONS["cos" if turns % 2 else "sin"]), -1 if turns % 4 > 1 else 1

    def component(part: str) -> Scalar:
        level, waves = _waves(backend, f"{name}{part}|", sample.seed, len(arguments))
        result = 0 if domain.signed or domain.shape or sample.style == "signed" or turns else level
        for phase, height, rates in waves:
            if turns:
                height = math.prod(map(pow, rates, orders), start=height)
            result += height * wave(sum(map(mul, arguments, rates), phase))
        return result if sign > 0 else -result

    if domain.shape:
        return _array(backend, domain if not any(orders) else _linear_properties(domain), component)
    return component("") + backend.number(1j) * component("|imaginary") if domain.complex else component("")


@lru_cache(maxsize=4096)
def _waves(
    backend: Backend, key: str, seed: int, variables: int
) -> tuple[Scalar, list[tuple[Scalar, Scalar, list[Scalar]]]]:
    """The constant; and the phase, height and rates of each wave. Each is a float, and so exact at any precision."""
    return backend.number(1.6 + uniform(key, seed)), [
        (
            backend.number(6 * uniform(f"{key}{wave}", seed)),
            backend.number(0.2 + 0.3 * uniform(f"{key}{wave}|height", seed)),
            [backend.number(0.3 + 1.4 * uniform(f"{key}{wave}|{index}", seed)) for index in range(variables)],
        )
        for wave in range(WAVES)
    ]


def _linear_properties(domain: Domain) -> Domain:
    """A derivative keeps a symmetry, but not a property such as unit length."""
    if not domain.properties.isdisjoint(("unit", "orthogonal", "unitary", "idempotent", "definite")):
        raise UndefinedError("the derivative of a constrained array is not modelled")
    return domain
