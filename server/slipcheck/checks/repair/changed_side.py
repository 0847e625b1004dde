"""Search for a repair in the side that differs from the previous line."""

from slipcheck.checks.doubts.edits import is_rework
from slipcheck.checks.doubts.text import INTRODUCING
from slipcheck.checks.repair.search import Repair, find_repair
from slipcheck.checks.roles import ARROWS
from slipcheck.checks.trials import Trial, attempt, imposing
from slipcheck.document.step import Step
from slipcheck.expr import tree
from slipcheck.expr.facts import is_atom
from slipcheck.expr.tree import Kind, Node
from slipcheck.numeric.evaluate import Budget
from slipcheck.prose.cues import Cue
from slipcheck.sources.items import ItemKind

ANNOUNCING = frozenset({Cue.REWRITING, Cue.MANIPULATION, Cue.CONSEQUENCE})
SMALLEST_UNANNOUNCED = 9


def find_rework(step: Step, trial: Trial, budget: Budget) -> Repair | None:
    """An edit that gives the rewritten side its old value. `trial` is the failure with the line before as a premise."""
    previous, sides = step.previous, trial.reading.value[:2]
    if previous is None or previous not in trial.used or previous.name or not _goes_on(step):
        return None
    before = (previous.left, previous.right)
    at = next((at for at in (0, 1) if before[1 - at] == sides[1 - at]), None)
    if at is None or not _changes_form(step, before[at], sides[at]):
        return None
    alone = attempt(trial.reading._replace(value=(before[at], sides[at])), imposing(step.facts), budget)
    repair = find_repair(step, alone, budget, is_rework, right_only=True).accepted if alone.differs else None
    if repair is None:
        return None
    return Repair(repair.edit, at, (sides[0], repair.sides[1]) if at else (repair.sides[1], sides[1]))


def _goes_on(step: Step) -> bool:
    if step.is_later or step.link.sign != "=" or step.alternatives or step.link.joint in ("system", "note", "beside"):
        return False
    if step.link.joint in ARROWS:
        return True
    announced = not step.cues.isdisjoint(ANNOUNCING) and step.formula.kind != ItemKind.INLINE
    return (step.link.joint == "row" or announced) and step.cues.isdisjoint(INTRODUCING | {Cue.SYSTEM})


def _changes_form(step: Step, old: Node, new: Node) -> bool:
    """Whether brackets were opened or made, or terms collected. Equations in a list differ only in their numbers."""
    if not old.free or old.free != new.free or is_atom(old) or is_atom(new):
        return False
    if (
        sum(side.size for side in step.sides) < SMALLEST_UNANNOUNCED
        and step.cues.isdisjoint(ANNOUNCING)
        and step.link.joint not in ARROWS
    ):
        return False
    return _brackets(old) != _brackets(new) or len(tree.terms_of(new)) < len(tree.terms_of(old))


def _brackets(side: Node) -> int:
    """How many sums stand inside a term."""
    return len(tree.find(Kind.ADD, *tree.terms_of(side)))
