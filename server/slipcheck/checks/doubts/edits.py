"""Whether the edit that mends an equation shows a slip, or only stands in for something unsaid."""

from slipcheck.checks.doubts.equations import Case, has_nested_choices, visible
from slipcheck.checks.doubts.text import INTRODUCING, doubts_in_text
from slipcheck.checks.repair.edits import Edit
from slipcheck.checks.repair.search import Repair
from slipcheck.checks.roles import ARROWS, OPERATORS, Role, concludes_a_solution, names_in_passing
from slipcheck.checks.trials import Trial
from slipcheck.document.step import Sides, Step
from slipcheck.expr import tree
from slipcheck.expr.exact import exact_value
from slipcheck.expr.facts import Fact, head_name
from slipcheck.expr.tree import Kind, Node
from slipcheck.expr.vocabulary import PHYSICAL_CONSTANTS
from slipcheck.lower.domains import symbols_of
from slipcheck.numeric.compare import free_names, is_stated
from slipcheck.prose.cues import Cue

# No unstated fact looks like one of these edits.
TELLING_EDITS = frozenset({"sign", "number", "fraction", "function", "bound", "order"})
SMALLEST_IDENTITY, SMALLEST_NEAR_MISS = 16, 9


def convinces(case: Case, repair: Repair, unlikely: bool = False) -> bool:
    """Whether an edit that makes the step true shows it to be a slip. Under an `unlikely` reading, fewer do."""
    left, right = repair.sides
    if (unlikely and repair.edit.kind not in ("sign", "number")) or _cancels(repair) or _breaks_a_square(case, repair):
        return False
    if case.role == Role.CONSEQUENCE:
        # A whole number that is concluded may be the solution, rounded to a count.
        if concludes_a_solution(case.step) and case.sides[1].text.isdigit() and repair.edit.kind not in TELLING_EDITS:
            return False
        copied = any(_is_copy(repair.sides, fact) for fact in case.trial.used)
        # The same left side with one term more is another case, as for bright fringes and dark ones.
        longer = (fact.left == left and fact.right.size < case.sides[1].size for fact in case.trial.used)
        copied |= repair.edit.kind == "term" and any(longer)
        return (
            not is_alike(left, right) and (not copied or case.step.link.joint in ARROWS) and _is_telling(case, repair)
        )
    # An edit that merely makes two different equations the same shows nothing.
    if any(fact.left == left and is_alike(fact.right, right) for fact in case.trial.used):
        return False
    if (name := head_name(left)) and not case.step.is_later and (name in right.free or _undoes_a_term(repair)):
        return False
    if is_alike(left, right) and not (case.role == Role.IDENTITY or (case.step.is_later and left.size > 4)):
        return False
    if case.role == Role.STATEMENT and left.size + right.size < SMALLEST_IDENTITY:
        return False
    return _is_telling(case, repair)


def _is_copy(sides: Sides, fact: Fact) -> bool:
    left, right = map(_in_lowest_terms, sides)
    return {*sides} == {fact.left, fact.right} or (left == fact.left and _in_step(right, fact.right))


def _in_lowest_terms(side: Node) -> Node:
    """An edit can turn 1/2 into 2/2, which is 1 all the same."""

    def reduced(part: Node) -> Node:
        is_fraction = part.kind == Kind.DIVIDE and all(own.text.isdigit() for own in part.children)
        return tree.number(value) if is_fraction and (value := exact_value(part)) else part

    return tree.rewrite(side, reduced)


def is_rework(repair: Repair) -> bool:
    """Whether an edit mends a rewriting of the left side, rather than turning the right into a copy of it."""
    return is_numerical(repair) and not _in_step(*repair.sides)


def _undoes_a_term(repair: Repair) -> bool:
    """A formula for a quantity with one term more than before is another model of it."""
    added = repair.edit.added_term
    return added is not None and any(is_alike(term, added) for term in tree.terms_of(repair.edit.site.node))


def _cancels(repair: Repair) -> bool:
    """An edit that turns `m - n` into `m - m`, or `m/n` into `n/n`, is what an unstated condition does."""
    sums = (part.children for part in tree.find(Kind.ADD, repair.sides[repair.side]) if len(part.children) == 2)
    idle = [tree.unsigned(one) for one, other in sums if tree.negate(one) == other or one == tree.negate(other)]
    quotients = (part.children for part in tree.find(Kind.DIVIDE, repair.sides[repair.side]))
    idle += [top for top, bottom in quotients if top == bottom and repair.edit.kind == "symbol"]
    return repair.edit.kind != "sign" and any(own.free and repair.edit.new in tree.walk(own) for own in idle)


def _breaks_a_square(case: Case, repair: Repair) -> bool:
    """Nobody mistypes `(x - p)^T (x + p)` as a square. That an edit to it mends the step shows a right angle."""
    before, after = (
        sum(own.children[0] == tree.function("transpose", own.children[-1]) for own in tree.find(Kind.MULTIPLY, side))
        for side in (case.sides[0], repair.sides[0])
    )
    return after < before


def may_be_near_miss(step: Step, trial: Trial) -> bool:
    """Whether an equation is too long to be one edit from an identity, or from a trial's facts, by chance."""
    (left, right), facts = trial.reading.value[:2], [fact for fact in trial.used if fact.sign == "="]
    size = left.size + right.size
    # An approximation drops terms. It is not one sign or digit from exact, unless it is very short.
    if not trial.differs or doubts_in_text(step) or (Cue.APPROXIMATION in step.cues and size < SMALLEST_IDENTITY):
        return False
    if not facts:
        posed = not step.cues.isdisjoint((Cue.CONDITION, Cue.PASSING, Cue.SYSTEM)) or step.link.joint == "system"
        marked = OPERATORS | {Kind.FUNCTION, Kind.COMMUTATOR}
        named = size >= (
            SMALLEST_NEAR_MISS if left.kinds & marked else SMALLEST_IDENTITY if right.kinds & marked else 99
        )
        alike = left.free == right.free and bool(left.free) and (not step.is_later or Cue.APPROXIMATION in step.cues)
        if posed:
            return alike and named and Cue.SOLVING not in step.cues and size >= SMALLEST_IDENTITY + SMALLEST_NEAR_MISS
        return alike and (named or step.is_later or size >= 2 * SMALLEST_IDENTITY)
    aside = step.link.joint == "system" or (step.link.joint == "note" and Cue.THEREFORE not in step.cues)
    listed = left.kind == Kind.MATRIX and names_in_passing(step)
    if not step.is_later and (aside or listed or not step.cues.isdisjoint(INTRODUCING)):
        return False
    known = {name for fact in facts for name in fact.left.mentions | fact.right.mentions}
    covered = left.free ^ right.free <= known
    return covered and right.size > 2 and size >= SMALLEST_NEAR_MISS - 3 * bool(head_name(left))


def is_within_reach(step: Step, trial: Trial) -> bool:
    """Whether one sign or digit could make a first link hold: every symbol is on both sides, or in the facts."""
    left, right = trial.reading.value[:2]
    known = {name for fact in trial.used if fact.sign == "=" for name in fact.free}
    is_long = left.size + right.size >= SMALLEST_NEAR_MISS - 2
    return trial.differs and not step.is_later and is_long and bool(left.free) and left.free ^ right.free <= known


def is_near_miss(case: Case, repair: Repair) -> bool:
    """A variant of an earlier equation, with another sign or number, is a second case rather than a slip."""
    left, right = repair.sides
    if (
        _cancels(repair)
        or _breaks_a_square(case, repair)
        or any(_is_copy(repair.sides, fact) for fact in case.trial.used)
    ):
        return False
    known = (*case.trial.used, *case.step.facts.definitions, *case.step.facts.equations)
    pairs = [pair for fact in known for pair in ((fact.left, fact.right), (fact.right, fact.left))]
    # Under a line with the same left side, the same terms in another order are a rewriting.
    alike = _in_step if case.step.link.joint == "row" else is_alike
    copies = (is_alike(one, left) and alike(other, right) for one, other in pairs)
    on_array = case.has_symbolic_arrays and repair.edit.site.is_exponent
    # Beside an absolute value, an edit may hold only because the symbols were taken to be positive.
    signs = has_nested_choices(case.sides) or (_has_kinks(case) and not case.step.is_later and bool(case.trial.used))
    return not is_alike(left, right) and not any(copies) and not on_array and not signs


def _is_telling(case: Case, repair: Repair) -> bool:
    """Changing a symbol, or dropping one, is also what an unstated fact does."""
    edit = repair.edit
    if edit.kind == "transpose":
        return case.has_arrays and not _may_be_a_property(case, repair)
    if case.role != Role.IDENTITY and _edits_an_array(case, edit):
        # M^2 = M, or A x = b x, is a property of these arrays rather than a slip.
        varies = edit.kind == "symbol" and edit.new.free == edit.site.node.free
        return varies or (is_numerical(repair) and not edit.site.is_exponent)
    if is_numerical(repair):
        # A symbol that is added and taken away again is no sign of an unstated fact.
        uses = [part.text for part in tree.find(Kind.SYMBOL, case.sides[1])]
        return case.role == Role.CONSEQUENCE or all(uses.count(name) > 1 for name in case.new)
    before, after = (visible(frozenset(symbols_of(sides))) for sides in (case.sides, repair.sides))
    touched, vanished = edit.site.node.free ^ edit.new.free, before - after
    if touched & PHYSICAL_CONSTANTS or (
        not case.sides[1].free and case.role not in (Role.COMPUTATION, Role.CONSEQUENCE)
    ):
        return False
    if edit.kind == "symbol":
        miscased = {name[0].swapcase() + name[1:] for name in vanished} <= after
        substituted = edit.site.node.kind == Kind.NUMBER and not touched.isdisjoint(case.lost)
        return (miscased or _is_stray(case)) and not substituted
    if case.new and case.role != Role.CONSEQUENCE and edit.kind in ("term", "factor"):
        # It only cancels the new symbol, such as a delta function, or copies it to the other side.
        return False
    if edit.kind == "term":
        return not vanished and case.lost.isdisjoint(edit.new.free)
    called = {call.children[0].text for call in tree.find(Kind.CALL, *case.problem.sides)}
    return not vanished and len(touched & case.lost) <= 1 and called.isdisjoint(touched & case.lost)


def is_numerical(repair: Repair) -> bool:
    """Whether an edit leaves every symbol where it was."""
    edit = repair.edit
    counts = [len(tree.find(Kind.SYMBOL, node) + tree.find(Kind.OPAQUE, node)) for node in (edit.site.node, edit.new)]
    return edit.kind in TELLING_EDITS or (edit.kind in ("factor", "term") and counts[0] == counts[1])


def _may_be_a_property(case: Case, repair: Repair) -> bool:
    """Whether the step may use that a matrix is symmetric or orthogonal, and so be mended by an edit to its left side.

    Whoever still transposes a matrix elsewhere in the result does not take it for a symmetric one.
    """
    old, new = repair.edit.site.node, repair.edit.new
    flipped = new if old.kind == Kind.SYMBOL else old
    sides = (case.sides[repair.side], repair.sides[repair.side])
    return repair.side == 0 or (old.kind != Kind.POWER and not all(tree.contains(flipped, side) for side in sides))


def _edits_an_array(case: Case, edit: Edit) -> bool:
    """A power of a step size is lost among arrays as it is anywhere else."""
    if not case.has_symbolic_arrays:
        return False
    place = edit.site.parent if edit.site.parent and edit.site.is_exponent else edit.site.node
    return edit.kind != "exponent" or any(case.problem.model.domain(name).shape for name in place.free)


def _is_stray(case: Case) -> bool:
    """An antiderivative, or the formula for a function, can only be in its own variable."""
    left, right = case.sides
    if left.kind == Kind.CALL and head_name(left):
        return len(case.new) == 1 and right.free.isdisjoint(part.text for part in left.children[1:])
    return case.role == Role.COMPUTATION and case.sides[0].kind == Kind.INTEGRAL and not case.trial.used


def is_alike(one: Node, other: Node) -> bool:
    """Equal but for order, the names of bound variables, and the ones and zeros that an edit left behind."""
    return sorted(_leaves(one)) == sorted(_leaves(other))


def _in_step(one: Node, other: Node) -> bool:
    return _leaves(one) == _leaves(other)


def _leaves(node: Node) -> list[tuple[str, str]]:
    parts = [part for part in tree.walk(node) if part.text and part not in (tree.ONE, tree.ZERO)]
    bound = {part.children[1] for part in tree.walk(node) if part.binds} if node.kinds & tree.BINDERS else ()
    return [(part.kind, "" if part in bound else part.text) for part in parts]


def partial_failure_counts(case: Case, repair: Repair | None) -> bool:
    """Whether a failure on only part of the domain is a slip."""
    names = free_names(case.problem)
    stated = all(is_stated(case.problem, name) for name in names) and all(fact.firm for fact in case.trial.used)
    # With whole numbers a wrong formula is often right by accident, as n^2 = n is at 1.
    whole = any(case.problem.model.domain(name).integer for name in names) and not case.problem.unknown
    # A sum that has one term makes many more right.
    is_slight = repair is not None and (
        is_numerical(repair) or not case.problem.model.counters.isdisjoint(repair.edit.new.free)
    )
    accidental = whole and is_slight and not _has_kinks(case)
    return case.step.must_hold or case.misses_roots or (stated and case.role == Role.IDENTITY) or accidental


def _has_kinks(case: Case) -> bool:
    return any(part.text in ("abs", "floor", "ceiling", "max", "min") for part in tree.walk(*case.problem.sides))
