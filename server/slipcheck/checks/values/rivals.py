"""Letters that were taken for positive numbers may be something else. A pass must hold for what the text hints at."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import NamedTuple

from slipcheck.checks.trials import Trial, attempt
from slipcheck.document.step import Sides, Step, try_reading
from slipcheck.evidence import Evidence, Remark, remark, withheld
from slipcheck.expr import tree
from slipcheck.expr.facts import Facts
from slipcheck.expr.symbols import NO_SYMBOLS, Symbols, all_of
from slipcheck.expr.tree import Kind, Node
from slipcheck.expr.vocabulary import INDEX_LETTERS
from slipcheck.lower.domains import is_capital, symbols_of
from slipcheck.numeric.evaluate import Budget
from slipcheck.prose.cues import Cue

RIVAL_SHARE = 8
AMPLITUDES = frozenset({r"\psi", r"\Psi"})
COLUMNS = frozenset("xuv")
# Among complex numbers, these are moduli, arguments and parts.
REAL_LETTERS = frozenset({*"xyrRt", r"\theta", r"\phi", r"\varphi"})
# In quantum theory, no two of one set commute.
CONJUGATES = (
    *(frozenset(f"{letter}_{{{axis}}}" for axis in "xyz") for letter in ("L", "S", "J", r"\sigma")),
    frozenset("xp"),
    frozenset("qp"),
    frozenset("XP"),
)


class Rival(NamedTuple):
    doubt: Remark
    symbols: Symbols
    sides: Sides | None = None  # in place of the claim and its premises
    must_fit: bool = False  # arrays whose shapes don't fit count against the claim, and not against the rival


def fails_in_a_rival(step: Step, trial: Trial, budget: Budget) -> Evidence | None:
    for rival in (own for find in RIVALS for own in find(step, trial) if own.symbols.entries) if trial.agrees else ():
        other = attempt_with(step, trial, trial.facts.symbols.merged(rival.symbols), rival.sides)
        if other.fails or (rival.must_fit and other.misshapen):
            return withheld(rival.doubt)
    return None


def attempt_with(step: Step, trial: Trial, symbols: Symbols, sides: Sides | None = None) -> Trial:
    """The search for the trial may have left no work, so this has its own."""
    reading, share = trial.reading._replace(value=sides or trial.reading.value), step.budget().work // RIVAL_SHARE
    facts = replace(trial.facts, symbols=symbols, equations=() if sides else trial.facts.equations)
    return attempt(reading, facts, Budget(share), trial.options)


def _unknown(facts: Facts, names: set[str]) -> set[str]:
    """Those of which the text does not say what they are."""
    known = facts.symbols.values.union(facts.symbols.arrays, facts.symbols.named("positive", "negative"))
    return names - known.union((fact.name for fact in facts.definitions), *(fact.free for fact in facts.conditions))


def _open(trial: Trial, names: set[str]) -> set[str]:
    """Those that the model has not made arrays either."""
    return {
        name for name in _unknown(trial.facts, names) if not (trial.problem and trial.problem.model.domain(name).shape)
    }


def _insides(name: str, *sides: Node) -> list[Node]:
    return [call.children[0] for call in tree.find(Kind.FUNCTION, *sides) if call.text == name]


def _summands(*sums: Node) -> set[str]:
    terms = (tree.unsigned(term) for own in sums for term in tree.terms_of(own))
    return {term.text for term in terms if term.kind == Kind.SYMBOL}


def _in_norms(step: Step, trial: Trial) -> Iterator[Rival]:
    """Double bars are seldom put round a number, and `\\|x + y\\| = \\|x\\| + \\|y\\|` holds for positive ones."""
    names = _summands(*_insides("norm", *trial.reading.value)) - trial.facts.symbols.values
    if trial.problem and not all(trial.problem.model.domain(name).shape for name in names):
        yield Rival(remark("may-be-vectors"), all_of("vector", names - trial.facts.symbols.arrays))


def _in_bars(step: Step, trial: Trial) -> Iterator[Rival]:
    """Whoever keeps a letter between bars on both sides does not take it to be positive."""
    sides, topics = trial.reading.value[:2], trial.facts.topics
    left, right = (_insides("abs", side) for side in sides)
    if not (left or right) or trial.used:
        return
    kept = _open(trial, _summands(*left, *right) & symbols_of(left) & symbols_of(right))
    yield Rival(remark("may-be-negative", tuple(sorted(kept))), all_of("real", kept))
    if "determinants" in topics:
        yield Rival(remark("may-be-determinants"), all_of("matrix", filter(is_capital, kept)))
    squares = (own.children[0] for own in tree.find(Kind.POWER, *sides) if own.children[1] == tree.TWO)
    insides = [own.children[0] for own in squares if own.text == "abs"]
    squared = _open(trial, _summands(*insides))
    # A lone amplitude is often chosen to be real, but two that interfere are not.
    added = _summands(*(own for own in insides if own.kind == Kind.ADD)) | {"z"} if "complex" in topics else set()
    # Where an `i` shows, the letters are the real and imaginary parts.
    if not tree.contains(tree.IMAGINARY, *sides):
        names = squared & (added | AMPLITUDES)
        yield Rival(remark("may-be-complex", tuple(sorted(names))), all_of("complex", names))


def in_named_domain(step: Step, sides: Sides) -> Symbols:
    """Words such as "for all real numbers" give a domain, but name no symbol. Beside an `i`, letters are the parts."""
    if step.cues.isdisjoint((Cue.ANY_REAL, Cue.ANY_COMPLEX)) or tree.contains(
        tree.IMAGINARY, *tree.find(Kind.ADD, *sides)
    ):
        return NO_SYMBOLS
    names = _unknown(step.facts, symbols_of(sides) - INDEX_LETTERS)
    return all_of("real", names) if Cue.ANY_REAL in step.cues else all_of("complex", names - REAL_LETTERS)


def _in_a_domain(step: Step, trial: Trial) -> Iterator[Rival]:
    if not trial.used:
        yield Rival(remark("other-numbers"), in_named_domain(step, trial.reading.value))


def _in_a_linear_system(step: Step, trial: Trial) -> Iterator[Rival]:
    """In a text on matrices, `Ax = b` is not solved by dividing."""
    if "matrices" not in trial.facts.topics or len(trial.facts.equations) != 1:
        return
    left, right = trial.facts.equations[0].left, trial.facts.equations[0].right
    if left.kind != Kind.MULTIPLY or any(own.kind != Kind.SYMBOL for own in (*left.children, right)):
        return
    names = [own.text for own in (*left.children, right)]
    if len(names) == 3 and is_capital(names[0]) and names[1] in COLUMNS and _open(trial, {*names}) == {*names}:
        symbols = all_of("matrix", names[:1]).merged(all_of("vector", names[1:]))
        sides = tuple(tree.substitute(side, {right.text: left}) for side in trial.reading.value)
        yield Rival(remark("may-be-arrays"), symbols, sides, must_fit=True)


def _in_vector_products(step: Step, trial: Trial) -> Iterator[Rival]:
    """In a text on vectors, a dot or a cross between plain letters may be their product as vectors."""
    link, lexicon = step.link, step.lexicon
    if trial.used or not any(sign in step.formula.text for sign in (r"\cdot", r"\times")):
        return
    if trial.facts.topics.isdisjoint(("vectors", "vector products")):
        return
    # The reader keeps the signs once any array is known.
    sides = try_reading(
        (link.left, link.right), replace(lexicon, symbols=lexicon.symbols.merged(all_of("vector", "~")))
    )
    products = tree.find(Kind.DOT, *sides) + tree.find(Kind.CROSS, *sides) if sides else []
    pairs = ([_carriers(operand) for operand in own.children] for own in products)
    names = {name for one, other in pairs if one and other for name in one | other}
    if names == _open(trial, names):
        yield Rival(remark("may-be-vector-products"), all_of("vector", names), sides)


def _carriers(operand: Node) -> set[str]:
    """The letters that would make an operand a vector: the last factor of each term."""
    if operand.kind in (Kind.ADD, Kind.NEGATE, Kind.CROSS):
        parts = [_carriers(part) for part in operand.children]
        return set[str]().union(*parts) if all(parts) else set()
    if operand.kind == Kind.MULTIPLY:
        return _carriers(operand.children[-1])
    return {operand.text} if operand.kind == Kind.SYMBOL else set()


def _in_an_algebra(step: Step, trial: Trial) -> Iterator[Rival]:
    """Matrices stand in for maps, and for the elements of a group or a ring."""
    names = _open(trial, symbols_of(trial.reading.value) & trial.facts.symbols.named("element"))
    if len(names) > 1 and "commutative" not in trial.facts.topics:
        yield Rival(remark("may-not-commute"), all_of("matrix", names))


def _in_ladders(step: Step, trial: Trial) -> Iterator[Rival]:
    """The point of multiplying out `(x + ip)(x - ip)` in quantum theory is the commutator that is left over."""
    sides = trial.reading.value
    if "quantum" not in trial.facts.topics or not tree.contains(tree.IMAGINARY, *sides):
        return
    for product in tree.find(Kind.MULTIPLY, *sides):
        brackets = [own.free for own in product.children if own.kind == Kind.ADD]
        shared = _open(trial, {*frozenset.intersection(*brackets)}) if len(brackets) > 1 else set()
        for names in (own & shared for own in CONJUGATES if len(own & shared) > 1):
            yield Rival(remark("may-not-commute"), all_of("operator", names))


def _in_evolution(step: Step, trial: Trial) -> Iterator[Rival]:
    """The `H` of `e^{-iHt}` is an operator, and so are the capitals beside it, but for an energy or a time."""
    sides = trial.reading.value
    phases = (own for own in _insides("exp", *sides) if tree.contains(tree.IMAGINARY, own))
    if "H" in map(tree.base_name, symbols_of(phases)) and "commutative" not in trial.facts.topics:
        names = _open(trial, {name for name in symbols_of(sides) if is_capital(name) and name[0] not in "ETN"})
        yield Rival(remark("may-not-commute"), all_of("operator", names if len(names) > 1 else ()))


RIVALS: tuple[Callable[[Step, Trial], Iterator[Rival]], ...] = (
    _in_norms,
    _in_bars,
    _in_a_domain,
    _in_a_linear_system,
    _in_vector_products,
    _in_an_algebra,
    _in_ladders,
    _in_evolution,
)


def splits_a_norm(step: Step, trial: Trial, budget: Budget) -> Evidence | None:
    """`\\|Ax\\| = \\|A\\| \\|x\\|` holds for numbers alone, and no model has the norm of a matrix."""
    insides = _insides("norm", *trial.reading.value)
    normed = _open(trial, _summands(*insides))
    products = (own for own in insides if own.kind == Kind.MULTIPLY)
    is_split = any(len(_summands(*own.children) & normed) > 1 for own in products)
    return withheld(remark("may-be-vectors")) if is_split else None
