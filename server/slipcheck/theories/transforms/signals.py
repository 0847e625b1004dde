"""A rule for an unknown function is tried on a random signal whose transform is known."""

import re
from fractions import Fraction
from functools import partial

from slipcheck.expr import tree
from slipcheck.expr.errors import UndecidedError
from slipcheck.expr.facts import Facts
from slipcheck.expr.tree import IMAGINARY, TWO, Kind, Node
from slipcheck.lower.derivatives import Variation, derivative
from slipcheck.numeric.sampling import uniform
from slipcheck.theories.transforms import kernels
from slipcheck.theories.transforms.kernels import FOURIER, INVERSE, LAPLACE, TRANSFORMS, TWO_SIDED, Z
from slipcheck.theories.transforms.terms import HALF, exponential, holds, step

AT_REST = "at rest"
TIME, COUNT = tree.symbol("t~"), tree.symbol("n~")
ACCENTED = re.compile(r"\\(?:hat|tilde|bar)\{([^{}]+)\}(_\{.*\})?")
PARTS = 3


def signal_of(spectrum: str) -> str:
    """The `f` of `F` or `\\hat f`; or nothing."""
    if accented := ACCENTED.fullmatch(spectrum):
        return accented[1] + (accented[2] or "")
    base = tree.base_name(spectrum)
    is_capital = re.fullmatch(r"[A-Z]|\\[A-Z][a-z]+", base)
    return base.lower() + spectrum.removeprefix(base) if is_capital else ""


def calls_in(*nodes: Node) -> list[Node]:
    calls = tree.find(Kind.CALL, *nodes)
    return [call for call in calls if len(call.children) == 2 and not call.children[0].text.endswith("~")]


def arguments_of(body: Node) -> frozenset[str]:
    """The symbols that are no names of functions."""
    return body.free - {call.children[0].text for call in tree.find(Kind.CALL, body)}


def shows_initial_values(*nodes: Node) -> bool:
    return any(not call.children[1].free and not signal_of(call.children[0].text) for call in calls_in(*nodes))


def is_at_rest(nodes: list[Node], facts: Facts) -> bool:
    return AT_REST in facts.topics and not shows_initial_values(*nodes)


def with_spectra(nodes: list[Node]) -> list[Node]:
    """A function that is only ever transformed whole has any function for its transform, which equations can fix."""
    forward = [own for own in kernels.binders_in(*nodes) if kernels.is_transform(own) and INVERSE not in own.text]
    for transform in dict.fromkeys(forward):
        call = kernels.operand_of(transform)
        if calls_in(call) != [call] or call.text or call.children[1] != transform.children[1]:
            continue
        head = call.children[0]
        whole = [own for own in forward if kernels.operand_of(own) == call and own.text == transform.text]
        uses = [own for own in calls_in(*nodes) if own.children[0] == head and own.children[1].free]
        names = {own.children[0].text for own in calls_in(*nodes)}
        is_paired = signal_of(head.text) in names or head.text in map(signal_of, names)
        if len(uses) == len(whole) and not is_paired:
            spectrum = tree.symbol(rf"\mathcal{{T}}{head.text}")
            nodes = [tree.rewrite(node, partial(_as_spectrum, whole, spectrum)) for node in nodes]
    return nodes


def _as_spectrum(transforms: list[Node], spectrum: Node, part: Node) -> Node:
    return Node(Kind.CALL, "", (spectrum, kernels.point_of(part))) if part in transforms else part


def with_signals(nodes: list[Node], binders: list[Node], facts: Facts) -> list[Node]:
    """The unknown functions under these integrals and sums as signals, and their capitals as transforms."""
    names = _signal_names(nodes, binders)
    if not names:
        return nodes
    keys = sorted({own.text.removeprefix(INVERSE) for own in binders if kernels.is_transform(own)})
    if len(keys) > 1:
        raise UndecidedError("an unknown function under two kinds of transform is not modelled")
    if holds("conjugate", *filter(kernels.is_marked, binders)):
        raise UndecidedError("the transform of a complex signal is not modelled")
    key = keys[0] if keys else _likely_transform(binders, facts)
    heads = {call.children[0].text: call.children[0] for call in calls_in(*nodes)}
    is_resting, is_started = is_at_rest(nodes, facts), shows_initial_values(*nodes)
    signals = {name: _signal(heads[name], key, is_resting, is_started) for name in names}
    variable = COUNT if key.endswith(Z) else TIME
    spectra = {name: signal_of(name) for node in nodes for name in node.free if signal_of(name) in names}
    # Where the Laplace transform of `F(t)` is `f(s)`, the capital is the signal.
    spectra |= {signal_of(name): name for name in names if key == LAPLACE and signal_of(name) not in names}
    spectra = spectra if key in TRANSFORMS else {}
    point = next((kernels.point_of(own) for own in binders if own.text == key), None)
    is_differentiated = any(call.text for call in calls_in(*nodes))

    def change(part: Node) -> Node:
        if part.kind != Kind.CALL or len(part.children) != 2:
            return part
        name, argument = part.children[0].text, part.children[1]
        if name in spectra:
            own = tree.symbol("z~")
            body = kernels.transformed(key, signals[spectra[name]], variable, own)
            if TRANSFORMS[key].family == FOURIER and _is_imaginary(name, nodes):
                argument = tree.divide(argument, IMAGINARY)
            slope = Node(Kind.DERIVATIVE, "partial", (body, *[own] * int(part.text))) if part.text else body
            return tree.substitute(slope, {own.text: argument})
        if name not in signals:
            return part
        body = signals[name]
        for _ in range(int(part.text or 0)):
            body = derivative(body, Variation(variable.text))
        return tree.substitute(body, {variable.text: argument})

    if point and is_differentiated:
        # A bare capital is otherwise as likely to be an amplitude.
        bare = {name: Node(Kind.CALL, "", (tree.symbol(name), point)) for name in spectra if name not in heads}
        nodes = [tree.substitute(node, bare) for node in nodes]
    return [tree.rewrite(node, change) for node in nodes]


def _signal_names(nodes: list[Node], binders: list[Node]) -> set[str]:
    called, names = {call.children[0].text for call in calls_in(*nodes)}, set[str]()
    for binder in binders:
        if binder.text.startswith(INVERSE):
            names |= {signal_of(call.children[0].text) for call in calls_in(binder)} & called
            continue
        bound = {own.children[1].text for own in kernels.binders_in(binder)}
        inside = {call.children[0].text for call in calls_in(binder) if bound & call.free}
        is_dual = binder.text != LAPLACE
        names |= {signal_of(name) if is_dual and signal_of(name) in called else name for name in inside}
    return names - {name for name in names if signal_of(name) in names}


def _likely_transform(binders: list[Node], facts: Facts) -> str:
    """With no operator in sight, Fourier's convention is unknown. That name is no key, so no capital is paired."""
    if any(own.kind == Kind.SUM for own in binders):
        return TWO_SIDED + Z
    is_whole = any(own.children[2] == kernels.WHOLE_LINE[0] and not kernels.is_marked(own) for own in binders)
    is_half = any(own.children[2] == tree.ZERO for own in binders)
    return (
        LAPLACE if not is_whole and (is_half or (LAPLACE in facts.topics and FOURIER not in facts.topics)) else FOURIER
    )


def _is_imaginary(name: str, nodes: list[Node]) -> bool:
    """Whether the transform is written as `X(j\\omega)`."""
    arguments = [call.children[1] for call in calls_in(*nodes) if call.children[0].text == name]
    terms = [term for own in arguments if own != tree.ZERO for term in tree.terms_of(own)]
    return all(IMAGINARY in tree.walk(term) for term in terms)


def _signal(head: Node, key: str, is_resting: bool, is_started: bool) -> Node:
    """The amplitudes are values of the unknown function itself, so an equation about it can still be imposed."""

    def between(low: int, high: int, part: str) -> Node:
        return tree.number(Fraction(low + int((high - low) * uniform(head.text + part, 0)), 1009))

    def shape(at: int) -> Node:
        if key.endswith(Z):
            return tree.power(between(200 + 250 * at, 400 + 250 * at, str(at)), COUNT)
        rate = tree.negate(between(400 + 500 * at, 800 + 500 * at, str(at)))
        if key == LAPLACE:
            return exponential(tree.multiply(rate, TIME))
        return exponential(tree.multiply(rate, tree.power(tree.subtract(TIME, between(-900, 900, f"{at}|")), TWO)))

    count = PARTS if key == LAPLACE and not is_resting else PARTS - 1
    total = tree.add(*(tree.multiply(Node(Kind.CALL, "", (head, tree.number(at))), shape(at)) for at in range(count)))
    if key.endswith(Z) and (is_resting or not (is_started or key == Z)):
        # A two-sided sequence starts before zero.
        return tree.multiply(total, step(tree.add(COUNT, HALF, tree.number(0 if is_resting else 3))))
    if key == LAPLACE and is_resting:
        return tree.multiply(total, tree.power(TIME, tree.number(4)), step(TIME))
    return total
