"""A derivative by a vector or a matrix, in either layout."""

from collections.abc import Iterator
from dataclasses import replace

from slipcheck.checks import written_out
from slipcheck.checks.repair import edits
from slipcheck.checks.repair.edits import Edit
from slipcheck.checks.repair.search import Repair, repaired
from slipcheck.checks.trials import Trial, attempt, imposing
from slipcheck.checks.values import equality
from slipcheck.document.step import Sides, Step
from slipcheck.evidence import Evidence, Result, remark, untested, withheld
from slipcheck.expr import tree
from slipcheck.expr import vocabulary as words
from slipcheck.expr.facts import Facts, reaching
from slipcheck.expr.symbols import all_of
from slipcheck.expr.tree import Kind, Node
from slipcheck.expr.vocabulary import core_letter
from slipcheck.numeric.evaluate import Budget
from slipcheck.read.readings import Reading
from slipcheck.theories.gradients.shapes import array_operands, with_arrays

# A vector on which both sides of a claim about a Jacobian act.
PROBE = tree.symbol(r"\mathbf{u}~")
OFTEN_SYMMETRIC = frozenset({*"CGHKLMPQRSV", r"\Sigma", r"\Lambda", r"\Omega"})
LAYOUTS = ("denominator layout", "numerator layout")
SLOPES = (Kind.NABLA, Kind.DERIVATIVE)
MOST_READINGS = 3


def examine(step: Step) -> Evidence | None:
    if step.link.sign not in words.EQUALS or step.sides[0].kinds.isdisjoint(SLOPES) or step.is_repeated:
        return None
    # Under a gradient, a superscript `T` is a transpose wherever it can be.
    readings = sorted(
        (own for own in step.readings() if own.supported), key=lambda own: -len(array_operands(*own.value))
    )
    left, right = readings[0].value
    nodes = [left, right, *(fact.right for fact in reaching(step.facts.definitions, left.free | right.free))]
    slopes = [part for part in tree.walk(_with_variable(left, step.facts, nodes)) if _is_slope(part)]
    variables = [part.children[1] for part in slopes]
    symbols = with_arrays(nodes, variables, step.facts.symbols) if _is_algebra(slopes, nodes, step.facts) else None
    if symbols is None or not all(own.text in symbols.arrays for own in variables):
        return None
    step, budget = replace(step, facts=replace(step.facts, symbols=symbols)), step.budget()
    by_matrix = [own.text for own in variables if "matrix" in symbols[own.text].traits]
    stated = [is_numerator for is_numerator in (False, True) if LAYOUTS[is_numerator] in step.facts.topics]
    # A row shows its layout, but the two layouts of a square matrix look alike.
    is_either = not stated and all("symmetric" in symbols[name].traits for name in by_matrix)
    failed: list[Trial] = []
    for reading in readings[:MOST_READINGS]:
        sides = (_with_variable(reading.value[0], step.facts, nodes), reading.value[1])
        for is_numerator in stated or (False, True):
            trial = _trial(reading._replace(value=sides), step.facts, is_numerator, budget)
            if trial.agrees and (is_either or stated or not is_numerator or not failed[-1].comparison):
                return equality.agreement(step, trial, budget)
            if trial.agrees and (slopes[0].kind == Kind.DERIVATIVE or _often_symmetric(sides) & {*by_matrix}):
                return withheld(remark("other-layout"))
            failed += [trial] * (not trial.agrees)
    compared = [trial for trial in failed if trial.differs]
    return _failure(step, compared, budget) if compared else None


def _is_slope(node: Node) -> bool:
    is_operator = node.kind == Kind.DERIVATIVE or (node.kind == Kind.NABLA and node.text in ("grad", "laplacian"))
    return is_operator and len(node.children) == 2


def _is_algebra(slopes: list[Node], nodes: list[Node], facts: Facts) -> bool:
    """Whether the variable stands among arrays. A plain time or index under a transpose is no vector."""
    operands = array_operands(*nodes)
    acted_on = [part.children[-1] for part in tree.find(Kind.MULTIPLY, *nodes) if array_operands(part.children[-2])]
    leaves = (tree.factors_of(tree.unsigned(term))[-1] for own in (*operands, *acted_on) for term in tree.terms_of(own))
    shown = {leaf.text for leaf in leaves} - {"t", "s"} | facts.symbols.arrays
    shown |= {name for own in operands for name in own.free if core_letter(name).isupper()}
    names = [slope.children[1].text for slope in slopes]
    has_space = any(Kind.CROSS in node.kinds for node in nodes) or any(core_letter(name) == "r" for name in names)
    return bool(names) and not has_space and all(name in shown or words.is_bold(name) for name in names)


def _with_variable(side: Node, facts: Facts, nodes: list[Node]) -> Node:
    """The gradient of a defined function of one array is by that."""

    def change(part: Node) -> Node:
        if part.kind != Kind.NABLA or len(part.children) > 1 or not array_operands(*nodes):
            return part
        body = part.children[0]
        call = next((fact.left for fact in facts.definitions if fact.name == body.text), body)
        is_defined = call.kind == Kind.CALL and any(fact.name == call.children[0].text for fact in facts.definitions)
        is_plain = is_defined and [own.kind for own in call.children] == [Kind.SYMBOL] * 2
        return Node(part.kind, part.text, (call, call.children[1])) if is_plain else part

    return tree.rewrite(side, change)


def _trial(reading: Reading[Sides], facts: Facts, is_numerator: bool, budget: Budget) -> Trial:
    """If the sides don't fit as the gradient of a number, they may as a Jacobian or a Hessian."""
    left, right = reading.value

    def turned(part: Node) -> Node:
        return tree.function("transpose", part) if _is_slope(part) and is_numerator else part

    trial = attempt(
        reading._replace(value=(tree.rewrite(left, turned), tree.rewrite(right, turned))), imposing(facts), budget
    )
    if trial.comparison or not _is_slope(left) or "vector" not in facts.symbols[left.children[1].text].traits:
        return trial
    body, variable = left.children
    body = Node(Kind.NABLA, "grad", left.children) if left.text == "laplacian" else body
    slope = Node(Kind.NABLA, "grad", (tree.multiply(tree.function("transpose", PROBE), body), variable))
    image = tree.multiply(tree.function("transpose", right) if is_numerator else right, PROBE)
    symbols = facts.symbols.merged(all_of("vector", [PROBE.text]))
    return attempt(reading._replace(value=(slope, image)), replace(imposing(facts), symbols=symbols), budget)


def _failure(step: Step, failed: list[Trial], budget: Budget) -> Evidence | None:
    trial = failed[0]
    sides, symbols = trial.reading.value, trial.facts.symbols
    matrices = symbols.named("matrix") & (sides[0].free | sides[1].free)
    likely = matrices & _often_symmetric(sides)
    repair = next(
        (own for own in _transposings(step, sides) if attempt(Reading(own.sides), trial.facts, budget).agrees), None
    )
    # Whoever transposes a matrix in the result does not take it to be symmetric.
    turned = {call.children[0].text for call in tree.find(Kind.FUNCTION, sides[1]) if call.text == "transpose"}
    supposed = sorted((likely if repair else matrices) - turned)
    if supposed and attempt(trial.reading, _as_symmetric(trial, supposed), budget).agrees:
        return untested(remark("if-symmetric", tuple(supposed)))
    if repair and not likely & repair.edit.new.free:
        return written_out.plain_failure(step, trial, repair)
    found = equality.judge_failure(step, failed, budget)
    # The derivative by a symmetric matrix has formulas of its own.
    return (
        found
        if found.result != Result.FAILS or remark("telling-repair") in found.signs
        else untested(remark("no-repair"))
    )


def _often_symmetric(sides: Sides) -> set[str]:
    inverted = [part.children[0] for part in tree.find(Kind.POWER, *sides) if part.children[1].kind == Kind.NEGATE]
    return {
        own.text
        for own in tree.find(Kind.SYMBOL, *sides)
        if core_letter(own.text) in OFTEN_SYMMETRIC or own in inverted
    }


def _as_symmetric(trial: Trial, names: list[str]) -> Facts:
    return replace(trial.facts, symbols=trial.facts.symbols.merged(all_of("symmetric", names)))


def _transposings(step: Step, sides: Sides) -> Iterator[Repair]:
    source = step.formula.text
    for site in edits.sites(sides[1]):
        node, is_turned = site.node, site.node.kind == Kind.FUNCTION and site.node.text == "transpose"
        inner = node.children[0] if is_turned else node
        is_bare = is_turned or site.parent is None or site.parent.kind not in (Kind.FUNCTION, Kind.POWER)
        if is_bare and inner.kind == Kind.SYMBOL and "matrix" in step.facts.symbols[inner.text].traits:
            text = source[inner.start : inner.end] or inner.text
            new, text = (inner, text) if is_turned else (tree.function("transpose", node), text + r"^\top ")
            yield repaired(sides, 1, Edit("exponent", site, new, node.start, node.end, text))
