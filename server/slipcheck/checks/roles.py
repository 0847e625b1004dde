"""How the text presents an equation. Most equals signs are not claims that two things are identical."""

from collections.abc import Iterator
from enum import Enum, auto
from fractions import Fraction

from slipcheck.checks.conditions import fixes_an_unknown
from slipcheck.checks.trials import Trial, attempt, lists_roots
from slipcheck.document.step import Sides, Step, try_reading
from slipcheck.expr import tree
from slipcheck.expr.facts import Facts, head_name, is_atom, relate
from slipcheck.expr.tree import Kind, Node
from slipcheck.expr.vocabulary import DEFINES, DEMANDED
from slipcheck.numeric.compare import free_names
from slipcheck.parse.pieces import spell
from slipcheck.prose.cues import CONDITIONAL_NOTE, Cue
from slipcheck.read.readings import Reading
from slipcheck.sources.items import ItemKind

OPERATORS = frozenset({Kind.DERIVATIVE, Kind.INTEGRAL, Kind.SUM, Kind.PRODUCT, Kind.LIMIT, Kind.AT, Kind.NABLA})
UNKNOWNS = frozenset({Kind.CALL, Kind.OPAQUE, Kind.KET, Kind.TENSOR})
WITH_EXPONENTIAL_FORM = ("sin", "cos", "tan", "cot", "sinh", "cosh", "tanh", "coth")
ARROWS = ("implies", "iff")


class Role(Enum):
    PREMISE = auto()  # a definition, a law or a condition
    STATEMENT = auto()  # the first link of a chain, with nothing to say that it must always hold
    REWRITING = auto()  # a later link, or an announced simplification
    COMPUTATION = auto()  # it works out an explicit derivative, integral, sum, number or defined function
    CONSEQUENCE = auto()  # it follows from the line before, or from cited ones
    IDENTITY = auto()  # it is said to hold for all values


def role_of(step: Step, plain: Trial) -> Role:
    """`plain` is the trial with the likeliest reading and the definitions in scope."""
    sides = plain.reading.value[:2]
    lowered = plain.problem.sides if plain.problem else sides
    if step.must_hold:
        return Role.IDENTITY
    if step.link.sign == DEMANDED or _sets_to_zero(step, lowered) or names_in_passing(step):
        return Role.PREMISE
    if fixes_an_unknown(step, lowered) and step.link.joint not in ARROWS:
        return Role.PREMISE
    names_result = is_atom(sides[1]) and not sides[1].free <= sides[0].mentions and is_atom(lowered[1])
    if step.is_later:
        if (is_atom(lowered[0]) and sides[0].free) or names_result or _assigns_several(step):
            return Role.PREMISE
        return Role.COMPUTATION if _works_out(plain) else Role.REWRITING
    if is_presented_as_consequence(step) and (step.link.joint in ARROWS or not _computes(plain)):
        return Role.CONSEQUENCE
    return Role.PREMISE if names_result else _first_link(step, plain)


def names_in_passing(step: Step) -> bool:
    """Whether running text gives a name, or a tuple of names, a value with no word of how that follows."""
    left = step.sides[0]
    names = left.children if left.kind == Kind.MATRIX else (left,)
    derived = Cue.MANIPULATION in step.cues or concludes_a_solution(step)
    listed = Cue.VARIANT in step.cues or left.kind == Kind.MATRIX or not derived
    inline = step.formula.kind == ItemKind.INLINE and step.link.joint not in ARROWS
    return inline and listed and not step.is_later and not step.must_hold and all(map(head_name, names))


def _assigns_several(step: Step) -> bool:
    """The last link of `a = b = 0` in running text."""
    left, right = step.sides
    value = tree.unsigned(right)
    is_literal = all(own.kind == Kind.NUMBER for own in (value.children if value.kind == Kind.DIVIDE else (value,)))
    return bool(head_name(left)) and is_literal and step.formula.kind == ItemKind.INLINE


def _first_link(step: Step, plain: Trial) -> Role:
    left, cues, link = plain.reading.value[0], step.cues, step.link
    introduced = not cues.isdisjoint((Cue.PREMISE, Cue.PASSING)) or link.joint in ("note", "system")
    if name := head_name(left):
        right = plain.reading.value[1]
        again = any(fact.name == name and not _is_parallel(fact.right, right) for fact in plain.used) and not introduced
        is_drawn = link.joint == "row" or step.cited or (Cue.THEREFORE in cues and left.kind == Kind.CALL)
        return Role.REWRITING if again and is_drawn else Role.PREMISE
    if _is_solved_for_next(step):
        return Role.PREMISE
    if _computes(plain) and not (Cue.PASSING in cues and left.free and left.kinds.isdisjoint(OPERATORS | UNKNOWNS)):
        return Role.COMPUTATION
    if Cue.CONDITION not in cues and not introduced and is_miscollected(plain):
        return Role.REWRITING
    if _gives_exponential_form(plain) and cues.isdisjoint((Cue.CONDITION, Cue.PASSING, Cue.SOLVING)):
        return Role.IDENTITY
    if _is_universal(step) and (left.kind == Kind.NABLA or not is_atom(left)):
        return Role.IDENTITY
    solved_next = step.following is not None and step.following.joint in ARROWS
    differentiates = left.kind == Kind.DERIVATIVE and not is_atom(left) and left.free == plain.reading.value[1].free
    if differentiates and Kind.CALL in left.kinds and Cue.UNIVERSAL in cues and not introduced:
        return Role.REWRITING
    if Cue.ASSERTED in cues and cues.isdisjoint((Cue.CONDITION, Cue.PASSING)) and _looks_like_identity(plain):
        return Role.REWRITING
    if is_atom(left) or introduced or Cue.CONDITION in cues or solved_next:
        return Role.PREMISE
    chained = step.following is not None and step.following.chain == link.chain
    worked_out = is_given_as_result(step) and any(fact.right.free for fact in plain.used)
    return Role.REWRITING if Cue.REWRITING in cues or (chained and left.size > 6) or worked_out else Role.STATEMENT


def _is_solved_for_next(step: Step) -> bool:
    """In `2x = 6 \\implies x = 3`, the equation is a fresh one, whatever value `x` had before."""
    after = step.following
    return bool(after and after.joint in ARROWS and spell(after.left.run) in step.sides[0].free)


def _looks_like_identity(plain: Trial) -> bool:
    """A function or a power of a compound, set equal to an expression in the same symbols."""
    left, right = plain.reading.value[:2]
    compound = left.kind in (Kind.FUNCTION, Kind.POWER) and not is_atom(left.children[0])
    return compound and bool(left.free) and left.free == right.free and not plain.used


def is_miscollected(plain: Trial) -> bool:
    """Like terms are collected, and as an equation the result would say that a number or a lone symbol is zero."""
    left, right = (list(_linear_terms(side)) for side in plain.reading.value[:2])
    names = [name for name, _ in left]
    if plain.used or None in names or len(right) >= len(left) or len(names) == len({*names}) or not any(names):
        return False
    gaps = dict.fromkeys(names, Fraction())
    for name, size in (*left, *((name, -size) for name, size in right)):
        if name not in gaps:
            return False
        gaps[name] += size
    return sum(map(bool, gaps.values())) == 1 and {*filter(None, names)} <= {name for name, _ in right}


def _linear_terms(node: Node, factor: Fraction = Fraction(1)) -> Iterator[tuple[str | None, Fraction]]:
    """Each symbol with its coefficient. A number has the empty name, and any other term None."""
    first, *rest = node.children or (node,)
    if node.kind in (Kind.ADD, Kind.NEGATE):
        for term in node.children:
            yield from _linear_terms(term, factor if node.kind == Kind.ADD else -factor)
    elif node.kind == Kind.MULTIPLY and len(rest) == 1 and first.text.isdigit():
        yield from _linear_terms(rest[0], factor * int(first.text))
    elif node.kind == Kind.NUMBER and node.text.isdigit():
        yield "", factor * int(node.text)
    else:
        yield node.text if node.kind == Kind.SYMBOL or node == tree.IMAGINARY else None, factor


def _gives_exponential_form(plain: Trial) -> bool:
    """`\\cosh z` or `\\sin z` is set equal to a quotient of exponentials of `z` alone."""
    left, right = plain.reading.value[:2]
    if left.text not in WITH_EXPONENTIAL_FORM or left.kind != Kind.FUNCTION or left.children[0].kind != Kind.SYMBOL:
        return False
    powers = [own for own in tree.find(Kind.FUNCTION, right) if own.text == "exp"]
    return (
        len(tree.find(Kind.SYMBOL, right)) == len(powers) > 1 and right.free == left.free and Kind.DIVIDE in right.kinds
    )


def _is_parallel(one: Node, other: Node) -> bool:
    """`y = 2x + 3` and `y = 2x - 3` are two lines, not a line and its rewriting."""
    names = [[part.text for part in tree.walk(node) if part.text and part.kind != Kind.NUMBER] for node in (one, other)]
    return names[0] == names[1] and abs(one.size - other.size) <= 3


def _is_universal(step: Step) -> bool:
    """The "for all" of a remark speaks of the formula beside it, and not of the remark's own conditions."""
    return Cue.UNIVERSAL in step.cues and Cue.CONDITION not in step.cues and step.link.joint != "note"


def _sets_to_zero(step: Step, lowered: Sides) -> bool:
    """`... = 0` is how a condition is imposed, unless the left side only evaluates something."""
    left, right = step.sides
    # A slope that is zero at a point is how that point, or a parameter, is chosen.
    evaluates = (left.kind == Kind.AT and left.children[0].kind != Kind.DERIVATIVE) or _is_universal(step)
    return right == tree.ZERO and bool(lowered[0].free) and not evaluates and not is_presented_as_consequence(step)


def _works_out(plain: Trial) -> bool:
    """Whether the left side applies an operator to something that is fully known."""
    left, right = plain.reading.value[:2]
    if plain.problem is None or not plain.problem.sides[0].kinds.isdisjoint(UNKNOWNS):
        return False
    summed_symbols = any(part.children for part in tree.find(Kind.SYMBOL, *tree.find(Kind.SUM, plain.problem.sides[0])))
    return (not left.kinds.isdisjoint(OPERATORS) and not summed_symbols) or Kind.ORDER in right.kinds


def _computes(plain: Trial) -> bool:
    left = plain.reading.value[0]
    if plain.problem is None or head_name(left):
        return False
    defined = [fact for fact in plain.used if fact in plain.facts.definitions and fact.name in left.free]
    calls = any(fact.left.kind == Kind.CALL or Kind.MATRIX in fact.right.kinds for fact in defined)
    explicit = plain.problem.sides[0].kinds.isdisjoint(UNKNOWNS)
    arithmetic = explicit and (calls or Kind.MATRIX in left.kinds)
    return _works_out(plain) or arithmetic or (bool(defined) and is_atom(left)) or not free_names(plain.problem)


def is_presented_as_consequence(step: Step) -> bool:
    link, cues = step.link, step.cues
    if step.is_later or not (step.previous or step.cited) or link.joint in ("system", "note", "beside"):
        return False
    if link.joint in ARROWS:
        return True
    left, right = step.sides
    if step.previous and step.previous.sign != "=" and link.sign == "=" and not step.cited:
        return False
    again = step.previous is not None and left == step.previous.left and not right.free
    names, before = left.free | right.free, step.previous.free if step.previous else frozenset()
    derived = {Cue.MANIPULATION, Cue.CONSEQUENCE} <= cues and bool(right.free) and step.previous is not None
    mentioned = step.formula.kind == ItemKind.INLINE and not (derived and step.previous and left != step.previous.left)
    if concludes_a_solution(step):
        return True
    listed = (
        again and step.formula.kind == ItemKind.INLINE and step.previous is not None and not step.previous.right.free
    )
    if listed or (head_name(left) and (again or mentioned)):
        # A second value for a symbol is another case, and running text names values and substitutions all the time.
        return False
    if link.joint in ("row", "or"):
        solving = Cue.SOLVING in cues and Cue.SYSTEM not in cues
        reasoned = bool(link.note.strip()) and not CONDITIONAL_NOTE.match(link.note)
        return step.in_derivation or reasoned or solving or _tidies(step) or _leads_on(step)
    concluded = Cue.THEREFORE in cues and names == before and step.previous is not None
    return (Cue.MANIPULATION in cues or concluded) and cues.isdisjoint((Cue.PREMISE, Cue.PASSING, Cue.SYSTEM))


def is_given_as_result(step: Step) -> bool:
    """Whether the words or the arrow before an equation say that it follows, rather than introduce it."""
    link, cues = step.link, step.cues
    if step.is_later or link.sign in DEFINES | {DEMANDED} or link.joint in ("note", "beside"):
        return False
    # In "hence y = a = b", the first link only names what the chain works out.
    if step.following and step.following.chain == link.chain:
        return False
    is_introduced = not cues.isdisjoint((Cue.PREMISE, Cue.PASSING, Cue.MENTIONED, Cue.GUESS, Cue.EXERCISE))
    return link.joint in ARROWS or (Cue.DERIVED in cues and not is_introduced)


def concludes_a_solution(step: Step) -> bool:
    """The `x = 3` of "§, so §", after an equation in `x` alone; or a value of "so either § or §"."""
    left, right = step.sides
    if lists_roots(step) and Cue.EITHER in step.cues:
        return True
    return Cue.THEREFORE in step.cues and left.kind == Kind.SYMBOL and not right.free and _has_one_unknown(step)


def _has_one_unknown(step: Step) -> bool:
    """Whether the line before is an equation to solve, in the one symbol of this line."""
    (left, right), previous = step.sides, step.previous
    if previous is None or previous.sign != "=" or is_atom(previous.left) or is_atom(previous.right):
        return False
    return len(previous.free) == 1 and previous.free == left.free | right.free


def _tidies(step: Step) -> bool:
    """Whether a row is shorter than the one above, and keeps its left side or, with one unknown, a term of that."""
    (left, right), previous = step.sides, step.previous
    if previous is None or left.size + right.size >= previous.left.size + previous.right.size:
        return False
    if previous.left == left:
        same_symbols = bool(right.free) and right.free == previous.right.free
        return same_symbols and not is_atom(left) and not _is_parallel(previous.right, right)
    return _has_one_unknown(step) and not is_atom(left) and left in tree.terms_of(previous.left)


def _leads_on(step: Step) -> bool:
    """Whether a row in one unknown is followed by its own consequence, which a row in a list of equations is not."""
    names, after = step.sides[0].free | step.sides[1].free, step.following
    if len(names) != 1 or not step.previous or step.previous.free != names or not after or after.position:
        return False
    sides = try_reading((after.left, after.right), step.lexicon)
    if sides is None or after.sign != "=" or sides[0].free | sides[1].free != names:
        return False
    return attempt(Reading(sides), Facts(equations=(relate("=", step.sides),)), step.budget()).agrees
