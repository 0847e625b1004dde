"""Transforms, convolutions, deltas and steps in the core's notation."""

from contextlib import suppress
from dataclasses import dataclass

from slipcheck.expr import tree
from slipcheck.expr.errors import UndecidedError
from slipcheck.expr.facts import Facts
from slipcheck.expr.tree import IMAGINARY, ONE, ZERO, Kind, Node
from slipcheck.lower.derivatives import Variation, derivative
from slipcheck.numeric.binders import infinite_sign
from slipcheck.theories.transforms import deltas, kernels
from slipcheck.theories.transforms.closed_forms import Tails, closed
from slipcheck.theories.transforms.kernels import CONVOLUTION, FOURIER, INVERSE, LAPLACE, TRANSFORMS, TWO_SIDED, Z
from slipcheck.theories.transforms.signals import calls_in, with_signals, with_spectra
from slipcheck.theories.transforms.terms import (
    DELTA,
    HALF,
    STEP,
    NotClosedError,
    holds,
    is_call,
    linear_parts,
    signal_terms,
    vanishes,
)

CONCERNED = frozenset({Kind.INTEGRAL, Kind.SUM, Kind.FUNCTION})


@dataclass(frozen=True)
class Setting:
    facts: Facts
    has_deltas: bool  # so a wave that never dies down is meant as a distribution
    is_modelled: bool  # unknown functions were replaced, so every integral is of known terms


def write_out_transforms(nodes: list[Node], facts: Facts) -> list[Node]:
    if all(node.kinds.isdisjoint(CONCERNED) for node in nodes):
        return nodes
    binders = kernels.binders_in(*nodes)
    if binders and any(map(deltas.is_indexed_delta, tree.find(Kind.SYMBOL, *nodes))):
        nodes = [tree.rewrite(node, deltas.as_kronecker) for node in nodes]
        binders = kernels.binders_in(*nodes)
    if any(own.text in TRANSFORMS and not kernels.is_transform(own) for own in binders):
        raise UndecidedError("a transform with another kernel is not modelled")
    if any(map(kernels.is_transform, binders)):
        nodes = with_spectra(nodes)
        binders = kernels.binders_in(*nodes)
    transforms = [own for own in binders if kernels.is_marked(own) or _is_spelt_out(own, facts)]
    has_deltas = holds(DELTA, *nodes)
    is_discrete = bool(binders) and any(map(deltas.is_kronecker, tree.find(Kind.CASES, *nodes)))
    if not (transforms or has_deltas or is_discrete or holds(STEP, *nodes) or any(map(_is_wave, binders))):
        return nodes
    modelled = with_signals(nodes, transforms, facts)
    setting = Setting(facts, has_deltas, modelled is not nodes)
    nodes = [_worked(node, setting, setting.is_modelled) for node in modelled]
    if stuck := next(filter(kernels.is_transform, kernels.binders_in(*nodes[:2])), None):
        nodes[:2] = _from_the_other_side(nodes[:2], stuck, setting)
    left = [own for own in kernels.binders_in(*nodes) if kernels.is_transform(own)]
    if left and tree.find(Kind.CALL, *nodes):
        raise UndecidedError("this transform of an unknown function is not modelled")
    nodes = [tree.rewrite(node, _unmarked) for node in nodes]
    if holds(DELTA, *nodes):
        with suppress(NotClosedError):
            nodes = deltas.tried_out(nodes)
    if any(map(_is_on_edge, tree.find(Kind.FUNCTION, *nodes))):
        raise UndecidedError("authors differ on the value of a step at its edge")
    return nodes


def _waves(binder: Node) -> list[Node]:
    """The exponentials in an integral or a sum over an infinite range."""
    body, variable, *ends = binder.children
    found = tree.find(Kind.FUNCTION, body) if any(map(infinite_sign, ends)) else []
    return [part for part in found if part.text == "exp" and variable.text in part.free]


def _is_wave(binder: Node) -> bool:
    return binder.kind == Kind.INTEGRAL and any(IMAGINARY in wave.parts for wave in _waves(binder))


def _is_spelt_out(binder: Node, facts: Facts) -> bool:
    """Whether it is the defining integral of an unknown function's transform."""
    if facts.topics.isdisjoint((LAPLACE, FOURIER)) or binder.kind != Kind.INTEGRAL:
        return False
    is_laplace = LAPLACE in facts.topics and binder.children[2] != kernels.WHOLE_LINE[0]
    fits = any("s" in wave.free for wave in _waves(binder)) if is_laplace else _is_wave(binder)
    name = binder.children[1].text
    return fits and any(name in call.free for call in calls_in(binder)) and not deltas.has_delta(binder, name)


def _worked(node: Node, setting: Setting, is_inside: bool) -> Node:
    """From the inside out. A transform that has no closed form keeps its mark."""
    if node.kind in tree.NAMED or node.kinds.isdisjoint((Kind.INTEGRAL, Kind.SUM, Kind.DERIVATIVE, Kind.AT)):
        return node
    node = node.rebuilt(_worked(child, setting, is_inside or kernels.is_marked(node)) for child in node.children)
    body, *variables = node.children
    is_singular = holds(STEP, body) or holds(DELTA, body)
    if node.kind == Kind.DERIVATIVE and any(map(kernels.is_marked, kernels.binders_in(body))):
        # Differentiating would take the kernel and the operand of a transform apart.
        return node
    if node.kind == Kind.DERIVATIVE and (is_singular or (is_inside and variables[0].text in body.free)):
        for variable in variables:
            body = derivative(body, Variation(variable.text))
        return body
    if node.kind == Kind.AT and len(variables) == 2 and (is_singular or is_inside) and not infinite_sign(variables[1]):
        return tree.substitute(body, {variables[0].text: variables[1]})
    if node.kind not in (Kind.INTEGRAL, Kind.SUM) or not node.binds:
        return node
    if node.text.startswith(INVERSE) and TRANSFORMS[node.text].family != FOURIER:
        return node
    node = _with_range(node, setting.facts) if node.text == CONVOLUTION else node
    try:
        return _evaluated(node, setting, is_inside)
    except NotClosedError:
        return node


def _evaluated(node: Node, setting: Setting, is_inside: bool) -> Node:
    body, variable, *ends = node.children
    undone = picked = ZERO
    if kernels.is_transform(node):
        body, pairs = linear_parts(
            body, lambda part: part.text == kernels.opposite(node.text) and kernels.is_transform(part)
        )
        undone = tree.add(*(_undone(node, *pair) for pair in pairs))
    if deltas.has_delta(body, variable.text):
        counts_edges = LAPLACE in setting.facts.topics or is_inside or kernels.is_marked(node)
        body, picked = deltas.sifted(node.rebuilt((body, variable, *ends)), counts_edges=counts_edges)
    rest = node.rebuilt((body, variable, *ends))
    is_endless = any(map(infinite_sign, ends)) and holds(STEP, body)
    if body == ZERO or not (is_inside or is_endless or kernels.is_marked(node) or _is_wave(node)):
        return tree.add(undone, picked, ZERO if body == ZERO else rest)
    try:
        return tree.add(undone, picked, closed(rest, _tails(node, setting)))
    except NotClosedError:
        if undone == ZERO and picked == ZERO:
            raise
        return tree.add(undone, picked, _unmarked(rest))


def _tails(node: Node, setting: Setting) -> Tails:
    if not kernels.is_transform(node):
        return Tails(impulsive=setting.has_deltas or setting.is_modelled)
    point, is_fourier = kernels.point_of(node), TRANSFORMS[node.text].family == FOURIER
    # A stated region of convergence tells a causal signal from one that runs backwards.
    is_stated = node.text.startswith(TWO_SIDED) and any(point.free & own.free for own in setting.facts.conditions)
    is_continued = not (is_fourier or is_stated or IMAGINARY in tree.walk(point))
    return Tails(is_continued, is_fourier, causal=node.text == TWO_SIDED + Z)


def _with_range(convolution: Node, facts: Facts) -> Node:
    """Signals such as `t` and `\\sin t` have no convolution unless they start at zero."""
    body, variable, *ends = convolution.children
    is_discrete = convolution.kind == Kind.SUM

    def is_endless(factor: Node) -> bool:
        try:
            terms = signal_terms(factor, variable.text, is_discrete=is_discrete)
        except NotClosedError:
            return LAPLACE in facts.topics and not (holds(STEP, factor) or deltas.has_delta(factor, variable.text))
        return not any(term.steps or term.curvature != ZERO for term in terms)

    is_causal = infinite_sign(ends[0]) and ends[1].kind == Kind.ADD and all(map(is_endless, body.children))
    if is_causal:
        return convolution.rebuilt((body, variable, ZERO, ends[1].children[-1]))
    return convolution.rebuilt((body, variable, *kernels.WHOLE_LINE)) if infinite_sign(ends[0]) else convolution


def _undone(outer: Node, coefficient: Node, inner: Node) -> Node:
    """A transform of its own inverse, which an exponential before that shifts."""
    variable, own = outer.children[1], TRANSFORMS[outer.text]
    terms = signal_terms(coefficient, variable.text, is_discrete=own.family == Z)
    values = []
    for term in terms:
        starts_late = any(edge not in (variable, tree.add(variable, HALF)) for edge in term.steps)
        if kernels.point_of(inner) != variable or (term.degree, term.curvature) != (ZERO, ZERO) or starts_late:
            raise NotClosedError
        if (own.family == FOURIER and term.steps) or (term.rate != ZERO if own.family == Z else term.ratio != ONE):
            raise NotClosedError
        point = tree.divide(ONE, term.ratio) if own.family == Z else tree.divide(term.rate, own.rate)
        value = tree.substitute(kernels.operand_of(inner), {inner.children[1].text: point})
        values.append(tree.multiply(tree.divide(term.coefficient, own.scale), value))
    return tree.add(*values)


def _from_the_other_side(sides: list[Node], stuck: Node, setting: Setting) -> list[Node]:
    """Two signals are equal if their transforms are, so an inverse need never be found."""
    point, variable = kernels.point_of(stuck), stuck.children[1]
    is_fourier = TRANSFORMS[stuck.text].family == FOURIER
    if point.kind != Kind.SYMBOL or not (is_fourier or stuck.text.startswith(INVERSE)):
        return sides
    if any(variable.text in side.free for side in sides):
        return sides
    key = kernels.opposite(stuck.text)
    moved = [_worked(kernels.transformed(key, side, point, variable), setting, False) for side in sides]
    return sides if is_fourier and any(map(kernels.is_transform, kernels.binders_in(*moved))) else moved


def _unmarked(node: Node) -> Node:
    """What is left goes to the core's quadrature."""
    if not kernels.is_marked(node):
        return node
    if node.text.startswith(INVERSE) and TRANSFORMS[node.text].family != FOURIER:
        raise UndecidedError("an inverse transform is checked only where it is a term of a side")
    body, variable, lower, upper = node.children
    if deltas.has_delta(body, variable.text):
        raise UndecidedError("this use of a delta is not modelled")
    return Node(node.kind, "", (body, variable, ZERO if node.text == TWO_SIDED + Z else lower, upper))


def _is_on_edge(part: Node) -> bool:
    with suppress(NotClosedError):
        return is_call(part, STEP) and not part.free and vanishes(part.children[0])
    return False
