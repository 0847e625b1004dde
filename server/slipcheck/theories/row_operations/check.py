"""An arrow between two matrices claims that its operations, or some row operations, lead from one to the other."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import islice, product

from flint import fmpq, fmpq_mat

from slipcheck.checks import witness, written_out
from slipcheck.checks.doubts.text import doubts_in_text
from slipcheck.checks.written_out import Component, Test
from slipcheck.document.step import Step, try_reading
from slipcheck.evidence import Evidence, Mark, Remark, failing, holding, observed, remark, untested
from slipcheck.expr import tree
from slipcheck.expr.errors import UndecidedError
from slipcheck.expr.exact import exact_value
from slipcheck.expr.printer import latex
from slipcheck.expr.tree import Kind, Node
from slipcheck.findings import Span
from slipcheck.lower.domains import symbols_of
from slipcheck.lower.linear import Rows, rows_of
from slipcheck.numeric.compare import confirm
from slipcheck.parse.links import Link
from slipcheck.read.readings import Lexicon
from slipcheck.theories.row_operations.labels import ROW, Operation, names_an_entry, read_label, row_number

ARROWS = (r"\to", r"\sim")
MOST_MEANINGS = 16


def makes_claim(link: Link, lexicon: Lexicon) -> bool:
    if link.sign not in ARROWS or len(link.left.run) != 1 or len(link.right.run) != 1:
        return False
    if link.right.run[0].kind not in ("environment", "bracket"):
        return False
    sides = try_reading((link.left, link.right), lexicon)
    if not sides or any(side.kind != Kind.MATRIX or side.text in ("1", str(len(side.children))) for side in sides):
        return False
    return sides[0].text == sides[1].text and len(sides[0].children) == len(sides[1].children)


def examine(step: Step) -> Evidence | None:
    link = step.link
    if link.sign not in ARROWS or not makes_claim(link, step.lexicon):
        return None
    source = step.formula.text[0 if step.continued else link.left.end : link.right.start]
    if names_an_entry(source, step.sides[0].free | step.sides[1].free):
        return untested(remark("unread-operation"))
    operations = read_label(source)
    before, after = map(rows_of, step.sides)
    results = list(_results(before, operations)) if operations else []
    tests = [_test(step, result, after) for result in results]
    if agreeing := next((own for own in tests if own.holds), None):
        return holding(
            remark("row-operation"), grounds=agreeing.grounds, reading=witness.reading_text(step, step.sides)
        )
    reduced = (
        [own for own in map(_reduced, (before, after)) if own] if tests or "row reduction" in step.facts.topics else []
    )
    equivalence = _test(step, *reduced) if len(reduced) == 2 else Test()
    if tests:
        if not symbols_of(own for row in results[0] for own in row) <= step.sides[0].free:
            # The `m` of `R_2 - mR_1` stands for whatever clears the entry.
            return untested(remark("named-multiplier"))
        # A swap or a scaling that goes unmentioned leaves the system as it was.
        is_skipped = equivalence.holds and _has_further_steps(before, results[0], after)
        return untested(remark("mislabelled")) if is_skipped else _failure(step, tests[0], None)
    if equivalence.holds and operations == []:
        if _would_fit_anything(before, after, reduced[0]):
            return untested(remark("full-rank"))
        return holding(remark("row-equivalent"), grounds=equivalence.grounds)
    if link.sign == r"\sim" and equivalence.trial and _may_be_similar(before, after):
        return untested(remark("may-be-similar"))
    columns = [_reduced(list(zip(*own, strict=True))) for own in (before, after)]
    if equivalence.trial and (columns[0] != columns[1] or len(before) < len(before[0])):
        return _failure(step, equivalence, remark("not-row-equivalent"))
    return untested(remark("unread-operation"))


def _results(rows: Rows, operations: list[list[Operation]]) -> Iterator[Rows]:
    """The operations one after another, and all at once on the old rows."""
    for chosen, at_once in islice(product(product(*operations), (False, True)), MOST_MEANINGS):
        result = rows
        try:
            for operation in chosen:
                result = _applied(operation, rows if at_once else result, result)
        except UndecidedError:
            continue
        yield result


def _applied(operation: Operation, source: Rows, target: Rows) -> Rows:
    if operation.is_on_columns:
        flipped = (list(zip(*own, strict=True)) for own in (source, target))
        return list(zip(*_applied(operation._replace(is_on_columns=False), *flipped), strict=True))
    named = [*operation.rows, *(row_number(name) for own in operation.rows.values() for name in own.free)]
    if max(named) > len(source):
        raise UndecidedError("the matrix has no such row")
    columns = [{ROW % at: own for at, own in enumerate(column, 1)} for column in zip(*source, strict=True)]
    changed = {row: [tree.substitute(own, column) for column in columns] for row, own in operation.rows.items()}
    return [changed.get(at, row) for at, row in enumerate(target, 1)]


def _numbers(rows: Rows) -> list[list[Fraction]] | None:
    values = [[value for own in row if (value := exact_value(own)) is not None] for row in rows]
    return values if all(len(own) == len(rows[0]) for own in values) else None


def _matrix(rows: Rows) -> fmpq_mat | None:
    values = _numbers(rows)
    return fmpq_mat([[fmpq(own.numerator, own.denominator) for own in row] for row in values]) if values else None


def _reduced(rows: Rows) -> Rows | None:
    if (matrix := _matrix(rows)) is None:
        return None
    return [[tree.number(Fraction(int(own.p), int(own.q))) for own in row] for row in matrix.rref()[0].tolist()]


def _would_fit_anything(before: Rows, after: Rows, reduced: Rows) -> bool:
    """Matrices with independent columns are all equivalent. Only the determinant or the final form shows a slip."""
    one, other = _matrix(before), _matrix(after)
    if one is None or other is None or one.rank() < one.ncols() or other == _matrix(reduced):
        return False
    return one.nrows() > one.ncols() or abs(one.det()) != abs(other.det())


def _may_be_similar(before: Rows, after: Rows) -> bool:
    one, other = _matrix(before), _matrix(after)
    return one is not None and other is not None and one.nrows() == one.ncols() and one.charpoly() == other.charpoly()


def _has_further_steps(before: Rows, expected: Rows, printed: Rows) -> bool:
    """Whether the rows that differ were only swapped or cancelled down, or were not meant by the label."""
    old, one, other = map(_numbers, (before, expected, printed))
    if not (old and one and other):
        return False
    wrong = [(start, a, b) for start, a, b in zip(old, one, other, strict=True) if a != b]

    def is_cancelled(row: list[Fraction], into: list[Fraction]) -> bool:
        lead, new = (next(filter(None, own), Fraction(1)) for own in (row, into))
        return (abs(new) <= abs(lead) or new == 1) and [own * new for own in row] == [own * lead for own in into]

    is_tidied = all(any(is_cancelled(a, b) for _, a, _ in wrong) for _, _, b in wrong)
    return is_tidied or (len(before) < len(before[0]) and all(start == a for start, a, _ in wrong))


def _test(step: Step, expected: Rows, printed: Rows) -> Test:
    def entries(rows: Sequence[Sequence[Node]]) -> list[tuple[int, int, Node]]:
        return [(row, column, own) for row, line in enumerate(rows, 1) for column, own in enumerate(line, 1)]

    pairs = zip(entries(expected), entries(printed), strict=True)
    found = [
        Component((one, other), remark("wrong-entry", _shown(one), row, column))
        for (row, column, one), (_, _, other) in pairs
    ]
    return written_out.test(step, step.sides, lambda sides: found, step.budget())


def _shown(node: Node) -> str:
    return latex(node if (value := exact_value(node)) is None else tree.number(value))


def _failure(step: Step, result: Test, reason: Remark | None) -> Evidence:
    trial, component = result.trial, result.component
    if not (trial and trial.problem and trial.comparison and component and component.place):
        return untested(result.obstacle or remark("unread-operation"))
    if not confirm(trial.problem, trial.comparison.witness, step.budget()):
        return untested(remark("unconfirmed"))
    entry, is_rounded = component.sides[1], any("." in own.text for own in tree.find(Kind.NUMBER, step.sides[1]))
    doubts = doubts_in_text(step) + [remark("rounded-inputs")] * (is_rounded and _is_close(component))
    # A letter may have been given a value, or be nonzero, for the case at hand.
    doubts += [remark("special-value", fact) for fact in step.facts.definitions[:1]]
    doubts += observed({"shifted-matrix": _is_shifted(step)})
    span = Span(step.link.right.start, step.link.right.end) if reason else Span(entry.start, entry.end)
    return failing(
        reason or component.place,
        signs=(*observed({"written-out": True, "plain": True}), *doubts),
        marks=(Mark(span, reason or component.place),),
        grounds=trial.grounds,
    )


def _is_shifted(step: Step) -> bool:
    """Whether a multiple of the identity was added. Then the `I` on the arrow is no first row."""
    one, other = (_matrix(rows_of(side)) for side in step.sides)
    if one is None or other is None or one.nrows() != one.ncols() or one == other:
        return False
    gap = other - one
    return all(gap[i, j] == (gap[0, 0] if i == j else 0) for i, j in product(range(gap.nrows()), repeat=2))


def _is_close(component: Component) -> bool:
    one, other = map(exact_value, component.sides)
    return one is None or other is None or abs(one - other) <= (abs(one) + 1) / 20
