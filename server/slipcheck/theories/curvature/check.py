"""The value check for the connection and the curvature of a stated metric."""

import re
from collections.abc import Iterator
from dataclasses import replace

from slipcheck.checks import written_out
from slipcheck.checks.conventions import Convention, Excuse, judge
from slipcheck.document.step import Step
from slipcheck.evidence import Evidence, remark
from slipcheck.expr import tree
from slipcheck.expr import vocabulary as words
from slipcheck.expr.errors import UndecidedError
from slipcheck.expr.facts import Fact
from slipcheck.expr.tree import Kind, Node
from slipcheck.expr.vocabulary import PHYSICAL_CONSTANTS
from slipcheck.limits import LimitError
from slipcheck.read.reader import template
from slipcheck.theories.curvature.components import Chart
from slipcheck.theories.curvature.metric import TIMES, VARIANTS, Metric, from_components, from_statement
from slipcheck.theories.curvature.reading import (
    CHRISTOFFEL,
    DETERMINANT,
    INVARIANT,
    METRIC,
    RANKS,
    SCALAR,
    SCRIPT_SCALAR,
    Announced,
)
from slipcheck.theories.curvilinear.reading import NAMED
from slipcheck.theories.tensors.contraction import all_indices

ZERO_INDEX = re.compile(r"[_^]\s*(?:\{[\d\s]*0[\d\s]*\}|0)")
SIGNS = ((1, 1), (-1, -1), (-1, 1), (1, -1))
THETA = tree.symbol(r"\theta")
UNIT_SPHERE = Metric(
    (r"\theta", r"\phi"), [[tree.ONE, tree.ZERO], [tree.ZERO, tree.power(tree.function("sin", THETA), tree.TWO)]], ()
)
COLATITUDE = (Fact(">", THETA, tree.ZERO), Fact("<", THETA, tree.PI))


def examine(step: Step) -> Evidence | None:
    if step.link.sign not in words.EQUALS or not any(name.startswith(METRIC) for name, _ in step.facts.scene):
        return None
    scalars = _scalars(step)
    if not _is_about_this_metric(step, scalars):
        return None
    try:
        chart = next((_chart(step, metric, scalars) for metric in _metrics(step)), None)
        if chart is None:
            return None
        used = (*chart.metric.used, *chart.definitions)
    except (UndecidedError, LimitError):
        return None
    if DETERMINANT in scalars:
        step = replace(step, facts=replace(step.facts, conditions=(*step.facts.conditions, *COLATITUDE)))
    has_light = chart.metric.coordinates[0] == "t" and "c" in chart.metric.entries[0][0].free
    charts = [replace(chart, counts_light=not chart.counts_light)] * has_light + [chart]
    notes = (remark("metric-coordinates", chart.metric.coordinates),)
    conventions = [Convention(own, used, notes) for own in charts]
    return judge(step, conventions, _excuses(step, chart), lambda: _is_determined(step, chart))


def _scalars(step: Step) -> frozenset[str]:
    topics = step.facts.topics
    meant = {DETERMINANT} | ({SCALAR, SCRIPT_SCALAR} if "curvature" in topics or _objects(*step.sides) else set())
    meant |= set() if topics.isdisjoint(("gaussian curvature", "kretschmann")) else {INVARIANT}
    taken = {name for key, fact in step.facts.scene if key.startswith(METRIC) for name in fact.right.free}
    bare = {own.text for own in tree.find(Kind.SYMBOL, *step.sides)}
    # Away from a root, `g` is as often the acceleration of a fall.
    roots = (own for own in tree.find(Kind.FUNCTION, *step.sides) if own.text in ("sqrt", "det"))
    bare -= set() if any(own.free == {DETERMINANT} for own in roots) else {DETERMINANT}
    return frozenset(meant & bare - taken)


def _objects(*sides: Node) -> list[Node]:
    return [node for node in tree.find(Kind.TENSOR, *sides) if node.text in RANKS]


def _is_about_this_metric(step: Step, scalars: frozenset[str]) -> bool:
    """A general formula could be wrong, and yet hold for one metric."""
    if any(index.is_fixed for index in all_indices(*_objects(*step.sides))):
        return True
    curved = [any(own.text != "g" for own in _objects(side)) or bool(scalars & side.free) for side in step.sides]
    is_determinant = any(own.text == "det" and own.children[0].text == "g" for own in tree.walk(*step.sides))
    return (sum(curved) == 1 or is_determinant) and r"\partial" not in step.sides[0].free | step.sides[1].free


def _metrics(step: Step) -> Iterator[Metric]:
    """Components that came after the whole metric, and that don't fit it, belong to a new one."""
    scene = dict(step.facts.scene)
    named = [VARIANTS.get(own.text, own.text) for own in scene[NAMED].right.children] if NAMED in scene else []
    labels = {index.name[1:-1] for index in all_indices(*step.sides) if index.is_fixed}
    whole = scene.get(METRIC)
    is_listing = step.sides[0].text == "g" and all(index.mark == "_" for index in all_indices(step.sides[0]))
    entries = (fact for key, fact in scene.items() if key.startswith(METRIC + " ") and not is_listing)
    parts = [fact for fact in entries if not whole or fact.age >= whole.age]
    wanted = {VARIANTS.get(name, name) for name in labels if not name.isdigit()}
    for metric in from_statement(whole, named, wanted) if whole else ():
        steps = (((fact.left, fact.right), _chart(step, metric, frozenset())) for fact in parts)
        if not any(written_out.test(step, sides, chart, step.budget()).trial for sides, chart in steps):
            yield metric
    yield from from_components(parts, named)


def _chart(step: Step, metric: Metric, scalars: frozenset[str]) -> Chart:
    digits = {index.name[1:-1] for index in all_indices(*step.sides) if index.name[1:-1].isdigit()}
    has_time, size = metric.coordinates[0] in TIMES, len(metric.coordinates)
    earlier = {index.name for fact in step.facts.equations for index in all_indices(*_objects(fact.left))}
    has_zero = "{0}" in earlier or ZERO_INDEX.search(step.formula.text)
    first = int(not has_zero and "0" not in digits and (not has_time or str(size) in digits))
    counts_light = bool(digits) and metric.coordinates[0] == "t" and "c" in metric.entries[0][0].free
    chart = Chart(metric, step.facts, step.sides, scalars, first, counts_light=counts_light)
    return replace(chart, signs=_defined_signs(step)[0]) if _has_sign(step, chart) else chart


def _has_sign(step: Step, chart: Chart) -> bool:
    return any(own.text in "RG" for own in _objects(*step.sides)) or bool(chart.scalars & {SCALAR, SCRIPT_SCALAR})


def _definitions(step: Step) -> list[Fact]:
    general = (fact for fact in step.facts.equations if not any(own.is_fixed for own in all_indices(fact.left)))
    return [fact for fact in general if fact.left.text == "R" and fact.right.free & {CHRISTOFFEL, "R"}]


def _defined_signs(step: Step) -> list[tuple[int, int]]:
    """The conventions under which the text's definitions of the curvature hold. A sphere tells them apart."""
    signs = list(SIGNS)
    for sides in ((fact.left, fact.right) for fact in _definitions(step)):
        charts = (Chart(UNIT_SPHERE, step.facts, sides, frozenset(), signs=own) for own in signs)
        signs = [own.signs for own in charts if written_out.test(step, sides, own, step.budget()).holds] or signs
    return signs


def _excuses(step: Step, chart: Chart) -> Iterator[Excuse]:
    if _has_sign(step, chart) and not _is_sign_settled(step, chart):
        yield from ((remark("curvature-sign"), replace(chart, signs=own)) for own in SIGNS if own != chart.signs)
    if any(r"\tau" in fact.left.free for fact in chart.metric.used):
        yield remark("curvature-sign"), replace(chart, metric_sign=-1)
    if (
        any(index.name[1:-1].isdigit() for index in all_indices(*step.sides))
        and chart.metric.coordinates[0] not in TIMES
    ):
        yield remark("other-numbering"), replace(chart, first=1 - chart.first)
    if len(chart.metric.coordinates) == 4 and THETA.text not in step.sides[1].free:
        yield remark("equatorial"), replace(chart, values={THETA.text: template(r"\pi/2")})
    silent = PHYSICAL_CONSTANTS - step.sides[1].free
    yield remark("geometric-units"), replace(chart, values=dict.fromkeys(silent, tree.ONE))


def _is_sign_settled(step: Step, chart: Chart) -> bool:
    """By a named convention, a definition, or an earlier component that has the usual sign and no other."""
    if "usual curvature sign" in step.facts.topics or len(_defined_signs(step)) < len(SIGNS):
        return True
    earlier = [(fact.left, fact.right) for fact in step.facts.equations if fact.left.kind == Kind.TENSOR]
    return any(
        [
            written_out.test(step, sides, replace(chart, claim=sides, signs=own), step.budget()).holds
            for own in SIGNS[:2]
        ]
        == [True, False]
        for sides in earlier
        if sides[0].text in "RG" and len(sides[0].children) == 2
    )


def _is_determined(step: Step, chart: Chart) -> bool:
    """Whether a component is worked out in the letters of the metric. A zero may be a field equation."""
    left, right = step.sides
    letters = {name for row in chart.geometry.metric for own in row for name in own.free}
    known = letters.union(chart.metric.coordinates, VARIANTS, (fact.name for fact in chart.definitions))
    # A bare `R` is as often a radius.
    is_scalar = left.text in chart.scalars and step.lexicon.gathered_as(Announced) is not None
    # So is `R_{12}` an entry of a rotation, unless words or an earlier component show that curvature is meant.
    is_meant = "curvature" in step.facts.topics or any(_objects(fact.left) for fact in step.facts.equations)
    is_component = is_scalar or (left.kind == Kind.TENSOR and (left.text not in "RG" or is_meant))
    is_exact = not chart.metric.is_guessed and "weak field" not in step.facts.topics
    functions, sums = (
        letters & chart.functions.keys(),
        tree.find(Kind.ADD, *(own for row in chart.metric.entries for own in row)),
    )
    # In `1 + 2\Phi`, the function is as a rule small, and its square is dropped without a word.
    is_perturbed = any(tree.ONE in map(tree.unsigned, own.children) and own.free & functions for own in sums)
    if (
        is_perturbed
        or (left.text != CHRISTOFFEL and (functions or right == tree.ZERO))
        or (functions and not right.free)
    ):
        return False
    return is_component and is_exact and {name.rstrip("'") for name in right.free} <= known
