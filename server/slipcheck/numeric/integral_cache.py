"""Remembering integrals and sums. A side of a chain stands in two links, and each is tried with several facts."""

from collections import OrderedDict
from collections.abc import Hashable
from dataclasses import dataclass, replace

from slipcheck.expr.errors import OutOfWorkError, UndecidedError, UndefinedError
from slipcheck.expr.tree import Node
from slipcheck.numeric.evaluate import Budget, Point, Rule
from slipcheck.numeric.matrices import Matrix, Value
from slipcheck.numeric.sampling import draw

KEPT = 256


@dataclass(frozen=True)
class Run:
    """An evaluation with all that it did to its point, so that recalling it changes no verdict."""

    value: Value
    error: Exception | None
    work: int
    after: Point


RUNS: OrderedDict[Hashable, Run] = OrderedDict()


def remembering(rule: Rule) -> Rule:
    def recall(point: Point, node: Node) -> Value:
        if point.bound or point.pinned or point.rounding or not _is_as_drawn(point):
            return rule(point, node)
        model = point.model
        domains = tuple(model.domain(name) for name in sorted(node.mentions))
        setting = (domains, model.size, model.counters, model.principal_roots, model.scalars_are_operators)
        key = (node, point.sample, point.backend, point.backend.bits, point.watching, setting)
        if (run := RUNS.get(key)) is None:
            run = RUNS[key] = _run(rule, point, node)
            if len(RUNS) > KEPT:
                RUNS.popitem(last=False)
        point.budget.spend(run.work)
        point.drawn.update(run.after.drawn)
        point.note_size(run.after.least)
        point.note_size(run.after.greatest)
        point.left_reals |= run.after.left_reals
        point.estimated |= run.after.estimated
        if run.error:
            raise run.error.with_traceback(None)
        return run.value

    return recall


def _is_as_drawn(point: Point) -> bool:
    """An oracle, a plot or a replay puts in values of its own, which the sample does not describe."""
    known = (point.backend, point.model, point.sample)
    return all(type(value) is not Matrix and value == draw(*known, name, name) for name, value in point.drawn.items())


def _run(rule: Rule, point: Point, node: Node) -> Run:
    budget = Budget(point.budget.work)
    fresh = replace(
        point, budget=budget, drawn={}, known={}, least=0.0, greatest=0.0, left_reals=False, estimated=False
    )
    value, error = None, None
    try:
        value = rule(fresh, node)
        budget.spend(0)
    except OutOfWorkError:
        point.budget.work = budget.work
        raise
    except (UndecidedError, UndefinedError) as failure:
        error = failure.with_traceback(None)
    return Run(value, error, point.budget.work - budget.work, replace(fresh, known={}))
