"""Arithmetic on values that may be scalars, vectors or matrices, over either back end's numbers."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import reduce
from operator import add, mul, neg
from typing import Any

from slipcheck.expr.errors import Cause, Obstacle, UndecidedError, UndefinedError
from slipcheck.numeric.backends import Backend, Scalar

Value = Any  # a Scalar or a Matrix


@dataclass(slots=True, eq=False)
class Matrix:
    """A vector is a matrix with one column. Both back ends' numbers leave `+`, `-` and `*` with one to this class."""

    rows: int
    columns: int
    entries: tuple[Scalar, ...]

    def at(self, row: int, column: int) -> Scalar:
        return self.entries[row * self.columns + column]

    def map(self, change: Callable[[Scalar], Scalar]) -> "Matrix":
        return Matrix(self.rows, self.columns, tuple(map(change, self.entries)))

    @property
    def is_vector(self) -> bool:
        return self.rows == 1 or self.columns == 1

    def __neg__(self) -> "Matrix":
        return self.map(neg)

    def __add__(self, other: Value) -> Value:
        return _add(self, other)

    def __radd__(self, other: Scalar) -> Value:
        return _add(other, self)

    def __sub__(self, other: Value) -> Value:
        return _add(self, -other)

    def __rsub__(self, other: Scalar) -> Value:
        return _add(other, -self)

    def __mul__(self, other: Value) -> Value:
        return _product(self, other) if type(other) is Matrix else self.map(lambda entry: entry * other)

    def __rmul__(self, other: Scalar) -> "Matrix":
        return self.map(lambda entry: other * entry)


def build(rows: int, columns: int, entry: Callable[[int, int], Scalar]) -> Value:
    entries = tuple([entry(row, column) for row in range(rows) for column in range(columns)])
    return entries[0] if len(entries) == 1 else Matrix(rows, columns, entries)


def identity(backend: Backend, size: int) -> Value:
    return build(size, size, lambda row, column: backend.number(int(row == column)))


def entries(value: Value) -> tuple[Scalar, ...]:
    return value.entries if type(value) is Matrix else (value,)


def entrywise(value: Value, change: Callable[[Scalar], Scalar]) -> Value:
    return value.map(change) if type(value) is Matrix else change(value)


class ShapeError(UndecidedError):
    """Scalars, vectors and matrices that don't fit together."""

    def __init__(self, text: str, cause: Cause, *values: Value) -> None:
        shapes = tuple((value.rows, value.columns) if type(value) is Matrix else () for value in values)
        super().__init__(Obstacle(text, cause, shapes))


def describe(value: Value) -> str:
    if type(value) is not Matrix:
        return "a scalar"
    return f"a vector of {value.rows}" if value.columns == 1 else f"a {value.rows}×{value.columns} matrix"


def total(terms: Iterable[Scalar]) -> Scalar:
    return reduce(add, terms)


def _add(one: Value, other: Value) -> Value:
    if type(one) is not Matrix or type(other) is not Matrix:
        scalar, matrix = (other, one) if type(one) is Matrix else (one, other)
        if scalar == 0:
            return matrix
    elif (one.rows, one.columns) == (other.rows, other.columns):
        return Matrix(one.rows, one.columns, tuple(map(add, one.entries, other.entries)))
    raise ShapeError(f"{describe(one)} is added to {describe(other)}", Cause.UNLIKE_TERMS, one, other)


def _product(one: Matrix, other: Matrix) -> Value:
    if one.columns == other.columns == 1:
        raise UndecidedError("two vectors side by side could be a dot product or a dyad")
    if one.columns != other.rows:
        raise ShapeError(f"{describe(one)} is multiplied by {describe(other)}", Cause.UNLIKE_FACTORS, one, other)
    rows = [one.entries[at : at + one.columns] for at in range(0, len(one.entries), one.columns)]
    columns = [other.entries[at :: other.columns] for at in range(other.columns)]
    return build(one.rows, other.columns, lambda i, j: total(map(mul, rows[i], columns[j])))


def dot(one: Value, other: Value) -> Value:
    vectors = type(one) is Matrix and type(other) is Matrix and one.is_vector and other.is_vector
    if not vectors or (one.columns != other.columns and one.rows != other.rows):
        return one * other
    if len(one.entries) != len(other.entries):
        raise ShapeError(f"{describe(one)} is dotted with {describe(other)}", Cause.UNLIKE_SHAPES, one, other)
    return total(a * b for a, b in zip(one.entries, other.entries, strict=True))


def cross(one: Value, other: Value) -> Value:
    if type(one) is not Matrix or type(other) is not Matrix or not (one.is_vector and one.rows == other.rows):
        return one * other
    a, b = one.entries, other.entries
    if len(a) != 3 or len(b) != 3:
        raise UndecidedError("a cross product needs three dimensions")
    return Matrix(one.rows, one.columns, tuple(a[i - 2] * b[i - 1] - a[i - 1] * b[i - 2] for i in range(3)))


def kronecker(one: Value, other: Value) -> Value:
    if type(one) is not Matrix or type(other) is not Matrix:
        raise UndecidedError("a tensor product of things that are not known to be matrices or vectors")
    rows, columns = other.rows, other.columns
    if max(one.rows * rows, one.columns * columns) > 36:
        raise UndecidedError("the tensor product is too large")
    return build(
        one.rows * rows,
        one.columns * columns,
        lambda i, j: one.at(i // rows, j // columns) * other.at(i % rows, j % columns),
    )


def transpose(value: Value) -> Value:
    return build(value.columns, value.rows, lambda i, j: value.at(j, i)) if type(value) is Matrix else value


def adjoint(value: Value) -> Value:
    return entrywise(transpose(value), lambda entry: entry.conjugate())


def square(value: Value, operation: str) -> Matrix:
    matrix = value if type(value) is Matrix else Matrix(1, 1, (value,))
    if matrix.rows != matrix.columns:
        raise ShapeError(f"{describe(value)} has no {operation}", Cause.UNLIKE_SHAPES, value)
    return matrix


def trace(value: Value) -> Scalar:
    matrix = square(value, "trace")
    return total(matrix.at(index, index) for index in range(matrix.rows))


def determinant(value: Value) -> Scalar:
    """Bird's method needs no division, so a singular matrix gives a ball around zero rather than no value."""
    matrix = product = square(value, "determinant")
    size, zero = matrix.rows, matrix.entries[0] * 0
    for _ in range(size - 1):
        upper = [product.at(i, j) if j > i else zero for i in range(size) for j in range(size)]
        for i in range(size - 1):
            upper[i * size + i] = -total(product.at(k, k) for k in range(i + 1, size))
        product = Matrix(size, size, tuple(upper)) * matrix
    return product.entries[0] if size % 2 else -product.entries[0]


def inverse(backend: Backend, value: Value) -> Value:
    matrix = square(value, "inverse")
    size = matrix.rows
    rows = [
        [matrix.at(i, j) for j in range(size)] + [backend.number(int(i == j)) for j in range(size)] for i in range(size)
    ]
    for column in range(size):
        sizes = [backend.magnitude(row[column]) for row in rows[column:]]
        if max(sizes) == float("-inf"):
            raise UndefinedError("a matrix has no inverse")
        best = column + sizes.index(max(sizes))
        rows[column], rows[best] = rows[best], rows[column]
        pivot = [entry / rows[column][column] for entry in rows[column]]
        rows = [[a - row[column] * b for a, b in zip(row, pivot, strict=True)] for row in rows]
        rows[column] = pivot
    return build(size, size, lambda i, j: rows[i][size + j])


def power(backend: Backend, matrix: Matrix, exponent: int) -> Value:
    if matrix.is_vector and exponent > 0 and exponent % 2 == 0:
        return dot(matrix, matrix) ** (exponent // 2)
    base = square(matrix, "power") if exponent >= 0 else inverse(backend, matrix)
    result = identity(backend, matrix.rows)
    for bit in bin(abs(exponent))[2:]:
        result = result * result
        result = result * base if bit == "1" else result
    return result


def exponential(backend: Backend, matrix: Matrix) -> Value:
    """Scale down, sum Taylor's series, and square."""
    largest = max(*map(backend.magnitude, square(matrix, "exponential").entries), 0)
    if largest > 12:
        raise UndefinedError("a matrix is too large to exponentiate")
    halvings = int(largest) + 24
    small = matrix.map(lambda entry: entry / 2**halvings)
    result = term = identity(backend, matrix.rows)
    for order in range(1, backend.bits // 18 + 2):
        term = term * small * (backend.number(1) / order)
        result = result + term
    result = result.map(lambda entry: backend.widen(entry, backend.number(2) ** -backend.bits))
    return power(backend, result, 2**halvings)


def from_blocks(blocks: list[Value], columns: int) -> Value:
    """A matrix whose entries may be matrices themselves. A plain zero fills a block of any size."""
    if not any(type(block) is Matrix for block in blocks):
        return build(len(blocks) // columns, columns, lambda i, j: blocks[i * columns + j])
    sizes = [(block.rows, block.columns) if type(block) is Matrix else (1, 1) for block in blocks]
    heights = [max(size[0] for size in sizes[at : at + columns]) for at in range(0, len(blocks), columns)]
    widths = [max(size[1] for size in sizes[at::columns]) for at in range(columns)]
    for index, block in enumerate(blocks):
        if sizes[index] != (heights[index // columns], widths[index % columns]) and (
            type(block) is Matrix or block != 0
        ):
            raise UndecidedError("the blocks of a matrix have sizes that the text does not state")
    down = [(block, inner) for block, height in enumerate(heights) for inner in range(height)]
    across = [(block, inner) for block, width in enumerate(widths) for inner in range(width)]

    def entry(i: int, j: int) -> Scalar:
        block = blocks[down[i][0] * columns + across[j][0]]
        return block.at(down[i][1], across[j][1]) if type(block) is Matrix else block

    return build(len(down), len(across), entry)
