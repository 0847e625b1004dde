"""What a failing equation looks like, and what mends it. The model learns which way each of these points."""

from collections import Counter

from slipcheck.checks.doubts.edits import is_alike, is_near_miss, is_numerical, may_be_near_miss
from slipcheck.checks.doubts.equations import Case
from slipcheck.checks.doubts.omissions import flattened
from slipcheck.checks.repair.search import Repairs
from slipcheck.checks.roles import OPERATORS, UNKNOWNS, Role, is_miscollected, names_in_passing
from slipcheck.checks.trials import attempt
from slipcheck.document.step import Sides
from slipcheck.evidence import Remark, observed
from slipcheck.expr import tree
from slipcheck.expr.facts import head_name
from slipcheck.expr.tree import Kind, Node
from slipcheck.expr.vocabulary import INDEX_LETTERS
from slipcheck.lower.lowering import Options
from slipcheck.parse.symbols import is_guessed
from slipcheck.prose.cues import Cue

LONG, SHORT, MOSTLY = 24, 8, 0.7


def signs_of_sides(case: Case) -> tuple[Remark, ...]:
    (left, right), step = case.sides, case.step
    one, other = (Counter(part.text for part in tree.walk(side) if part.text) for side in case.sides)
    size, unknown = left.size + right.size, any(not side.kinds.isdisjoint(UNKNOWNS) for side in case.problem.sides)
    used, names = [fact for fact in case.trial.used if fact.sign == "="], left.free | right.free
    return observed(
        {
            f"role-{case.role.name.lower()}": True,
            "later-link": step.is_later,
            "numbers-only": case.is_closed,
            "same-symbols": not case.is_closed and not case.new and not case.lost,
            "mostly-copied": size > SHORT and (one & other).total() >= MOSTLY * max(one.total(), other.total()),
            "long": size > LONG,
            "short": size <= SHORT,
            "rests-on-facts": used,
            "several-facts": len(used) > 1,
            "unused-facts": any(fact not in used and not names.isdisjoint(fact.free) for fact in step.facts.equations),
            "named-anew": head_name(left) and not step.is_later,
            "named-in-passing": names_in_passing(step),
            "other-formula": any(fact.right.free and fact != step.previous for fact in used),
            "conditional": Cue.CONDITIONAL in step.cues,
            "calculus": not OPERATORS.isdisjoint(left.kinds | right.kinds),
            "gives-a-reason": step.link.note.strip() or step.cited,
            "arrays": case.has_symbolic_arrays,
            "unknown-functions": unknown,
            "ambiguous": len({own.value for own in step.readings() if own.supported}) > 1,
            "unknown-symbol": any(map(is_guessed, names)),
            "equals-zero": right == tree.ZERO,
            "named-point": not step.is_later and _is_at_named_point(left),
            "miscollected": case.role == Role.REWRITING and is_miscollected(case.trial),
        }
    )


def _is_at_named_point(left: Node) -> bool:
    """As in a formula for `P_n'(x_i)` that holds only at the roots `x_i` of that function."""
    point = left.children[-1] if left.kind in (Kind.FUNCTION, Kind.AT) else left
    return point is not left and point.kind == Kind.SYMBOL and any(own.text in INDEX_LETTERS for own in point.children)


def signs_of_repair(case: Case, repairs: Repairs) -> tuple[Remark, ...]:
    repair = repairs.accepted or repairs.first
    if repair is None:
        return ()
    kind, erases = repair.edit.kind, _erases(case, repair.sides)
    is_slight = repairs.accepted and kind in ("sign", "number") and not case.reworked
    return observed(
        {
            "telling-repair": repairs.accepted and not erases,
            "other-repair": not repairs.accepted,
            "repair-without-facts": repairs.accepted and all(fact.sign != "=" for fact in case.trial.used),
            "reworked": case.reworked,
            "near-miss": is_slight and may_be_near_miss(case.step, case.trial) and is_near_miss(case, repair),
            "mended-to-a-copy": is_alike(*repair.sides),
            "mended-on-the-left": not repair.side and case.sides[1] != tree.ZERO,
            "wrong-sign": kind == "sign",
            "wrong-number": kind != "sign" and is_numerical(repair),
            "wrong-symbol": kind == "symbol",
            "wrong-term": kind == "term",
            "erasing-repair": erases,
        }
    )


def _erases(case: Case, mended: Sides) -> bool:
    """An exponent of zero, or a remainder that swallows the symbols, only stands in for what we don't know."""
    before, after = (
        sum(own.children[1] == tree.ZERO for own in tree.find(Kind.POWER, *sides)) for sides in (case.sides, mended)
    )
    widens = tree.find(Kind.ORDER, *case.sides) != tree.find(Kind.ORDER, *mended)
    return after > before or (widens and bool(case.new and case.lost))


def distributes_wrongly(case: Case) -> bool:
    """Whether a function, power or reciprocal is applied to each term, or a number taken out of it, as if linear."""
    left, right = case.sides
    at = int(left.kind == Kind.DIVIDE or (left.kind == Kind.POWER and not left.children[0].free))
    if left.kind not in (Kind.FUNCTION, Kind.POWER, Kind.DIVIDE) or case.trial.used or case.is_closed:
        return False
    if Cue.CONDITIONAL in case.step.cues:
        return False
    inner = left.children[at]

    def applied_to(part: Node) -> Node:
        if part.kind == Kind.NEGATE:
            return tree.negate(applied_to(part.children[0]))
        return left.rebuilt((*left.children[:at], part, *left.children[at + 1 :]))

    if inner.kind == Kind.ADD and all(term.free for term in inner.children):
        return flattened(right) == flattened(inner.rebuilt(tuple(map(applied_to, inner.children))))
    is_multiple = inner.kind == Kind.MULTIPLY and len(inner.children) == 2 and inner.children[0].kind == Kind.NUMBER
    return is_multiple and right == inner.rebuilt((inner.children[0], applied_to(inner.children[1])))


def commutes_wrongly(case: Case) -> bool:
    """Whether it is a rule for numbers, applied to symbols of which the text says that they do not commute."""
    step, trial = case.step, case.trial
    is_supposed = not step.cues.isdisjoint((Cue.CONDITIONAL, Cue.PASSING, Cue.MENTIONED, Cue.GUESS))
    if "noncommuting" not in step.facts.topics or trial.used or is_supposed or is_alike(*case.sides):
        return False
    is_declared = len(step.facts.symbols.named("matrix", "operator") & case.sides[0].free) > 1
    return is_declared and attempt(trial.reading, trial.facts, step.budget(), Options(commuting=True)).agrees
