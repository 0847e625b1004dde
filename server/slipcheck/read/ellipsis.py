"""Sums and products written with dots, where the printed terms leave no doubt about the pattern."""

from collections import Counter
from fractions import Fraction
from itertools import pairwise

from slipcheck.expr import tree
from slipcheck.expr.errors import Cause, Obstacle, UnreadableError
from slipcheck.expr.exact import exact_value
from slipcheck.expr.tree import Kind, Node

DOTS = Node(Kind.ORDER, "dots")
STEP = tree.symbol("k~")
NO_PATTERN = Obstacle("the terms around the dots show no clear pattern", Cause.NO_PATTERN)


def fill_dots(kind: Kind, parts: list[Node]) -> list[Node]:
    """Replace the dots among terms (for SUM) or factors (for PRODUCT) by what they stand for."""
    places = [index for index, part in enumerate(parts) if tree.unsigned(part) == DOTS]
    if len(places) > 1 or places[0] == 0:
        raise UnreadableError(NO_PATTERN)
    before, after = parts[: places[0]], parts[places[0] + 1 :]
    if kind == Kind.PRODUCT and len(before) == 1 and before[0].kind == Kind.NUMBER:
        # `2 \dots 15` and `1 \dots n` are ranges.
        raise UnreadableError(NO_PATTERN)
    if not after and kind == Kind.SUM and any(term.free for term in before):
        return [*before, Node(Kind.ORDER, "dots", (tree.unsigned(before[-1]),))]
    negative = [term.kind == Kind.NEGATE for term in before[-3:]]
    alternates = len(negative) > 1 and negative[-1] != negative[-2]
    known = [tree.unsigned(term) for term in before[-3:]]
    if any(term.kind == Kind.PLUS_MINUS for term in parts):
        raise UnreadableError(r"a sum with dots and `\pm` is not modelled")
    if (
        len(known) == 2
        and known[0] == tree.ONE
        and known[1].kind == Kind.DIVIDE
        and known[1].children[1].text.isdigit()
    ):
        # The 1 of `1 + 1/3 + \dots` shows the step too.
        known[0] = Node(Kind.DIVIDE, "", (tree.ONE, tree.ONE)) if known[1].children[0] == tree.ONE else known[0]
    general, count = _general_term(known, tree.unsigned(after[0]) if after else None)
    if general is None and after:
        general, count = _shifted_term(known, tree.unsigned(after[0]))
    if general is None or (after and _sign_disagrees(count, negative[-1], after[0], alternates)):
        raise UnreadableError(NO_PATTERN)
    if after and _has_rival_pattern(known, general, tree.unsigned(after[0])):
        raise UnreadableError("the terms around the dots fit two patterns")
    sign = tree.power(tree.number(-1), STEP) if alternates else tree.ONE
    body = tree.multiply(sign, tree.negate(general) if negative[-1] else general)
    return [*before, Node(kind, "pattern", (body, STEP, tree.ONE, count)), *after[1:]]


def _has_rival_pattern(known: list[Node], general: Node, last: Node) -> bool:
    """Whether the last term gives the printed ones too, but another after them, as in `1 + 2 + \\dots + 2^n`."""
    if len(last.free) != 1 or any(term.free for term in known):
        return False
    (counter,), printed = last.free, list(map(exact_value, known))
    values = [exact_value(tree.substitute(last, {counter: tree.number(at)})) for at in range(len(known) + 2)]
    following = exact_value(tree.substitute(general, {STEP.text: tree.ONE}))
    return any(values[at : at + len(known)] == printed and values[at + len(known)] != following for at in (0, 1))


def _sign_disagrees(count: Node, negative: bool, last: Node, alternates: bool) -> bool:
    steps = exact_value(count) if alternates else 0
    return steps is None or (last.kind == Kind.NEGATE) != (negative ^ bool(steps % 2))


def _general_term(known: list[Node], last: Node | None) -> tuple[Node | None, Node]:
    """The term STEP places after the last known one, and the place of the final term."""
    counts: list[Node] = []
    for size in (3, 2, 1):
        terms = known[-size:]
        if len(terms) < size or (last is None and size < 2):
            continue
        counts.clear()
        general = _generalize(terms, last, counts)
        if general is not None and STEP.text in general.mentions and len(set(counts)) <= 1:
            steps = exact_value(counts[0]) if counts else None
            if steps is not None and (steps.denominator != 1 or steps < 1):
                return None, tree.ONE
            # Two terms could start any sequence, so a third or the last one must confirm it.
            return (general, counts[0] if counts else tree.INFINITY) if counts or len(known) >= 3 else (None, tree.ONE)
        if size > 1 and all(_same_shape(terms[0], term) for term in terms):
            break
    return None, tree.ONE


def _shifted_term(known: list[Node], last: Node) -> tuple[Node | None, Node]:
    """The same for terms that differ by a whole number, as in `z(z+1)\\cdots(z+n-1)`."""
    (rest, offset), earlier = _split_offset(known[-1]), [_split_offset(term) for term in known[:-1]]
    offsets = [*(own for others, own in earlier if others == rest), offset]
    steps = {after - before for before, after in pairwise(offsets)}
    if not rest or len(steps) != 1 or steps == {0} or earlier[-1][0] != rest:
        return None, tree.ONE
    step, (final, final_offset) = tree.number(steps.pop()), _split_offset(last)
    gained, lost = (final - rest).elements(), map(tree.negate, (rest - final).elements())
    count = tree.divide(tree.add(*gained, *lost, tree.number(final_offset - offset)), step)
    return tree.add(known[-1], tree.multiply(step, STEP)) if count.free else None, count


def _split_offset(node: Node) -> tuple[Counter[Node], Fraction]:
    """The terms with symbols, and the sum of the plain numbers."""
    terms = tree.terms_of(node)
    values = (exact_value(term) or Fraction() for term in terms)
    return Counter(term for term in terms if exact_value(term) is None), sum(values, Fraction())


def _same_shape(one: Node, other: Node) -> bool:
    if one.kind != other.kind or len(one.children) != len(other.children):
        return False
    return all(map(_same_shape, one.children, other.children))


def _as_power_of(base: Node, term: Node) -> Node:
    """The `z` of `1 + z + \\dots + z^n` is a first power."""
    return Node(Kind.POWER, "", (base, tree.ONE)) if term == base and base.free else term


def _generalize(terms: list[Node], last: Node | None, counts: list[Node]) -> Node | None:
    """Match the terms part by part. Parts that differ must be whole numbers in even steps."""
    if power := next((own for own in (last, *terms) if own and own.kind == Kind.POWER), None):
        terms = [_as_power_of(power.children[0], term) for term in terms]
        last = last and _as_power_of(power.children[0], last)
    newest = terms[-1]
    if all(term == newest for term in terms) and last in (None, newest):
        return newest
    if all(term.kind == Kind.NUMBER and term.text.isdigit() for term in terms):
        values = [int(term.text) for term in terms]
        step = values[-1] - values[-2] if len(values) > 1 else 1
        if step == 0 or (len(values) == 3 and values[1] - values[0] != step):
            return None
        if last is not None:
            count = tree.divide(tree.subtract(last, newest), tree.number(step))
            exact = exact_value(count)
            counts.append(count if exact is None else tree.number(exact))
        return tree.add(newest, tree.multiply(tree.number(step), STEP))
    everyone = [*terms, *([last] if last else [])]
    label = tree.base_name(newest.text)
    if not newest.children or any(
        (term.kind, tree.base_name(term.text), len(term.children)) != (newest.kind, label, len(newest.children))
        for term in everyone
    ):
        return None
    children = []
    for index in range(len(newest.children)):
        child = _generalize([term.children[index] for term in terms], last and last.children[index], counts)
        if child is None:
            return None
        children.append(child)
    return Node(newest.kind, f"{label}_{{{STEP.text}}}" if newest.kind == Kind.SYMBOL else newest.text, tuple(children))
