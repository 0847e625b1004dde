"""The value check for a congruence. One with symbols that holds for only some of them is an equation to solve."""

from collections.abc import Iterator
from itertools import islice, product
from typing import Any, NamedTuple

from slipcheck.checks import witness
from slipcheck.checks.repair.search import small_repairs
from slipcheck.checks.trials import might_be_array
from slipcheck.document.step import Sides, Step, try_reading
from slipcheck.evidence import Evidence, failing, holding, observed, remark, untested
from slipcheck.expr import tree
from slipcheck.expr.errors import UndefinedError
from slipcheck.expr.printer import latex
from slipcheck.expr.tree import Kind, Node
from slipcheck.findings import Label, Span
from slipcheck.lower.domains import symbols_of
from slipcheck.numeric.problem import Problem
from slipcheck.numeric.sampling import Domain, Model, uniform
from slipcheck.prose.cues import Cue
from slipcheck.theories.congruences.modulus import Congruence
from slipcheck.theories.congruences.residues import is_polynomial, reduced, residue, whole

MOST_RESIDUES, SAMPLES, LARGEST_SAMPLE, LARGEST_CLAIM, MOST_EDITS = 1000, 120, 60, 80, 40
OTHER_KINDS = frozenset({"matrix", "vector", "operator", "function", "real", "complex"})
SUPPOSING = frozenset({Cue.PASSING, Cue.MENTIONED, Cue.CONDITIONAL})


class Residues(NamedTuple):
    point: dict[str, int]
    left: int
    right: int
    modulus: int

    @property
    def agree(self) -> bool:
        return self.left == self.right


def examine(step: Step) -> Evidence | None:
    own = step.lexicon.gathered_as(Congruence)
    read = try_reading((own.left, own.right, own.modulus), step.lexicon) if own else None
    if own is None or read is None or sum(side.size for side in read) > LARGEST_CLAIM:
        return None
    if not _is_about_integers(step, read):
        return None
    try:
        seen = list(_residues(step, read))
        if all(one.agree for one in seen):
            return _agreement(step, own, read, seen[0])
        return None if any(one.agree for one in seen) else _failure(step, own, read, seen[0])
    except UndefinedError:
        return None


def _is_about_integers(step: Step, read: Sides) -> bool:
    """Modulo 1, numbers are real. A sequence's terms are not independent, and as a polynomial `x^2` is never `x`."""
    symbols = tree.find(Kind.SYMBOL, *read)
    if read[2] == tree.ONE or any(index.free for part in symbols for index in part.children):
        return False
    topics = step.lexicon.topics
    if "matrices" in topics and sum(map(might_be_array, symbols_of(read[:2]))) > 1:
        return False
    if "polynomials" in topics and any(own.children[0].free for own in tree.find(Kind.POWER, *read)):
        return False
    declared = (step.lexicon.symbols[part.text].traits for part in symbols)
    return all("integer" in traits or traits.isdisjoint(OTHER_KINDS) for traits in declared)


def _residues(step: Step, read: Sides) -> Iterator[Residues]:
    """Raises UndefinedError."""
    for point in _points(step, read):
        left, right, divisor = (
            tree.substitute(own, {name: tree.number(n) for name, n in point.items()}) for own in read
        )
        if (modulus := abs(whole(divisor))) == 0:
            raise UndefinedError("it divides by zero")
        yield Residues(point, residue(left, modulus), residue(right, modulus), modulus)


def _is_exhaustive(read: Sides) -> bool:
    names = read[0].free | read[1].free
    is_periodic = not read[2].free and all(map(is_polynomial, read[:2]))
    return not names | read[2].free or (is_periodic and abs(whole(read[2])) ** len(names) <= MOST_RESIDUES)


def _points(step: Step, read: Sides) -> Iterator[dict[str, int]]:
    names = sorted(frozenset[str]().union(*(side.free for side in read)))
    if _is_exhaustive(read):
        values: Any = product(range(abs(whole(read[2])) or 1 if names else 1), repeat=len(names))
    else:
        values = (
            [1 + int(uniform(name, seed) * min(seed + 2, LARGEST_SAMPLE)) for name in names] for seed in range(SAMPLES)
        )
    for point in values:
        yield {name: _with_parity(step, name, value) for name, value in zip(names, point, strict=True)}


def _parity(step: Step, name: str) -> frozenset[str]:
    return step.lexicon.symbols[name].traits & {"even", "odd"}


def _with_parity(step: Step, name: str, value: int) -> int:
    parity = _parity(step, name)
    return 2 * value + ("odd" in parity) if parity else value


def _details(step: Step, read: Sides) -> dict[str, Any]:
    """For a certificate, the difference is a multiple of the modulus where a sine vanishes."""
    left, right, modulus = read
    turns = tree.divide(tree.multiply(tree.PI, reduced(tree.subtract(left, right), modulus)), modulus)
    model = Model({name: Domain(integer=True, properties=_parity(step, name)) for name in turns.free})
    return {
        "method": "exact" if _is_exhaustive(read) else "numeric",
        "reading": rf"{latex(left)} \equiv {latex(right)} \pmod{{{latex(modulus)}}}",
        "grounds": (Problem((tree.function("sin", turns), tree.ZERO), model),),
    }


def _agreement(step: Step, own: Congruence, read: Sides, first: Residues) -> Evidence:
    if own.is_remainder and (read[1].free or read[2].free or whole(read[1]) != first.right):
        return untested(remark("other-remainder"))
    return holding(remark("congruent", latex(read[2])), **_details(step, read))


def _failure(step: Step, own: Congruence, read: Sides, first: Residues) -> Evidence | None:
    """With symbols it holds for no value, which is also how a proof shows that an equation has no solution."""
    left, right, modulus = read
    is_claimed = step.is_later or Cue.UNIVERSAL in step.cues
    if first.point and not (is_claimed and right.free <= left.free and _has_repair(step, read)):
        return None
    # In `2 + 7 \bmod 5`, the remainder may be that of the last term alone.
    is_ambiguous = step.link.sign == "=" and any(piece.is_sign("+-") for piece in own.left.run[1:] + own.right.run[1:])
    if is_ambiguous or (not step.is_later and not step.cues.isdisjoint(SUPPOSING)):
        return None
    fix = Label(Span(right.start, right.end), str(first.left)) if _is_literal(right) and not first.point else None
    doubts = {
        "mistake": own.is_quoted,
        "exercise": Cue.EXERCISE in step.cues,
        "literal": all(_is_literal(side) and abs(whole(side)) < first.modulus for side in (left, right)),
    }
    point = witness.at(tuple(f"{name} = {value}" for name, value in first.point.items()))
    return failing(
        remark("because", remark("not-congruent", latex(modulus)), remark("residues", first.left, first.right, point)),
        signs=observed({**doubts, "plain": True, "numbers-only": not first.point}),
        is_demanded=step.must_hold,
        fix=fix,
        **_details(step, read),
    )


def _is_literal(side: Node) -> bool:
    return tree.unsigned(side).text.isdigit()


def _has_repair(step: Step, read: Sides) -> bool:
    def holds(sides: Sides) -> bool:
        try:
            return all(one.agree for one in _residues(step, (*sides, read[2])))
        except UndefinedError:
            return False

    constants = ((read[0], tree.number(next(_residues(step, read)).left)),) if _is_literal(read[1]) else ()
    edited = (repair.sides for repair in islice(small_repairs(step, read[:2]), MOST_EDITS))
    return any(map(holds, (*constants, *edited)))
