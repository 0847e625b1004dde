"""One small edit that turns a formula into a solution. The edits are those of any step; only the test differs."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import chain, permutations

from slipcheck.checks.demands import Demand, first_unmet
from slipcheck.checks.repair import edits
from slipcheck.checks.repair.edits import Edit
from slipcheck.checks.repair.search import CLOSE, Probe, Repair, edited_sides, promising_edits, repaired
from slipcheck.checks.trials import Trial, lowered
from slipcheck.document.step import Sides, Step
from slipcheck.expr import tree
from slipcheck.expr.errors import OutOfWorkError, UndecidedError, UndefinedError
from slipcheck.expr.tree import Kind, Node
from slipcheck.findings import Label
from slipcheck.limits import LimitError
from slipcheck.lower.lowering import PLAIN
from slipcheck.numeric.backends import BALLS, precision
from slipcheck.numeric.compare import BITS, differences, points_at
from slipcheck.numeric.evaluate import Budget
from slipcheck.numeric.matrices import Value

LARGEST_SOLUTION = 120
MOST_LETTERS = 6
Demands = Callable[[Sides], list[Demand]]


@dataclass(frozen=True)
class ResidualProbe(Probe):
    """Its gap is what the formula leaves when it is put into the equations."""

    demands: Demands

    def measure(self, sides: Sides) -> complex | None:
        return self._total(self.demands(sides))

    def value(self, node: Node) -> complex | None:
        return self._total([Demand((node, tree.ZERO), self.demands(self.sides)[0].facts)])

    def _total(self, demands: list[Demand]) -> complex | None:
        gaps: list[Value] = []
        try:
            for demand in demands:
                self.budget.spend(0)
                problem = lowered(demand.sides, demand.facts, PLAIN, self.budget)
                point = points_at(problem, self.point.sample, self.budget)[0]
                gaps += differences(point, *map(point.finite, problem.sides))
        except OutOfWorkError:
            raise
        except (UndecidedError, UndefinedError, LimitError, IndexError):
            return None
        return sum(complex(gap) * (1 + at / 2) ** 0.5 for at, gap in enumerate(gaps))


def repair_solution(
    step: Step, sides: Sides, trial: Trial, demands: Demands, parameters: frozenset[str], editable: tuple[int, ...]
) -> Repair | None:
    """An edit must keep every symbol but the equation's parameters: a guess such as `e^{rx}` is not a slip."""
    if trial.problem is None or trial.comparison is None or sum(side.size for side in sides) > LARGEST_SOLUTION:
        return None
    budget, needed = step.budget(), (sides[0].free | sides[1].free) - parameters
    probe = ResidualProbe(step, trial, trial.problem, trial.comparison.witness.point, sides, budget, demands)
    whole = None
    try:
        with precision(BALLS, BITS):
            start = probe.gap(sides)
            for side in editable if start else ():
                for edit in chain(promising_edits(probe, side, start or 1), _with_parameters(probe, side, parameters)):
                    repair = repaired(sides, side, edit)
                    if _keeps(repair.sides, edit, needed) and first_unmet(demands(repair.sides), budget)[1].agrees:
                        # Scaling a whole sum also rescales its constants, so an edit of one term says more.
                        if edit.site.path or sides[side].kind != Kind.ADD:
                            return repair
                        whole = whole or repair
    except (OutOfWorkError, OverflowError):
        return whole
    return whole


def _keeps(sides: Sides, edit: Edit, needed: frozenset[str]) -> bool:
    """A zero wipes out a term although its symbols are still there. A decimal may only have been rounded."""
    wiped = edit.new == tree.ZERO and edit.kind != "term"
    rounded = edit.site.node.kind == Kind.NUMBER and "." in edit.site.node.text
    return needed <= sides[0].free | sides[1].free and not wiped and not rounded


def _with_parameters(probe: ResidualProbe, side: int, parameters: frozenset[str]) -> Iterator[Edit]:
    """Edits that bring in the equation's own letters, and rates that are off by a ratio such as `\\pi / L`."""
    source, places = probe.step.formula.text, edits.sites(probe.sides[side])
    start = abs(probe.gap(probe.sides) or 0)
    letters = [tree.symbol(name) for name in sorted(parameters)[:MOST_LETTERS]]
    found = [edit for site in places for edit in edits.symbols(site, letters, source)]
    for site in (site for site in places if site.is_term):
        is_rate = site.parent is not None and site.parent.kind == Kind.FUNCTION
        own = [part for part in tree.walk(site.node) if part.kind == Kind.SYMBOL or part == tree.PI] if is_rate else []
        pool = list(dict.fromkeys([*letters, *own]))[:MOST_LETTERS]
        factors = [*pool, *(tree.divide(tree.ONE, letter) for letter in pool)]
        factors += [tree.divide(*pair) for pair in permutations(pool, 2) if is_rate]
        found += [edits.scaled(site, factor, source) for factor in factors]
    for edit in found:
        gap = probe.gap(probe.edited(side, edit))
        if gap is not None and abs(gap) <= CLOSE * start:
            yield edit


def solution_fix(step: Step, repair: Repair, demands: Demands) -> Label | None:
    """The edit as a fix, if the edited source really reads as a solution."""
    sides = edited_sides(step, repair.edit.fix)
    return repair.edit.fix if sides and first_unmet(demands(sides), Budget())[1].agrees else None
