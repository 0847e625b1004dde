"""Equations whose shape shows that they fix something in them, although they look like steps that were worked out."""

from slipcheck.document.step import Sides, Step, try_reading
from slipcheck.expr import tree
from slipcheck.expr.facts import is_atom
from slipcheck.expr.tree import Kind, Node
from slipcheck.expr.vocabulary import INDEX_LETTERS, core_letter
from slipcheck.parse.links import read_formula

# What a point is called of which a theorem says only that there is one.
SOME_POINTS = frozenset({r"\xi", r"\eta", r"\zeta", "c"})
RATIONAL = frozenset({Kind.NUMBER, Kind.SYMBOL, Kind.ADD, Kind.NEGATE, Kind.MULTIPLY, Kind.DIVIDE, Kind.POWER})


def fixes_an_unknown(step: Step, lowered: Sides) -> bool:
    """`lowered` has the definitions put in."""
    return (
        _normalises(step.sides, lowered)
        or _names_a_point(step.sides, lowered)
        or bool(undetermined_coefficients(step.sides) - lowered[0].free)
        or _is_side_condition(step)
    )


def _normalises(sides: Sides, lowered: Sides) -> bool:
    """A sum or an integral is set to one, and has a free coefficient to make it so."""
    for at in (0, 1):
        if sides[1 - at] == tree.ONE and not sides[at].kinds.isdisjoint((Kind.SUM, Kind.INTEGRAL)):
            names = [own.text for own in tree.find(Kind.SYMBOL, lowered[at])]
            return any(names.count(own) == 1 for own in _coefficients(lowered[at]) & lowered[at].free)
    return False


def _coefficients(node: Node) -> frozenset[str]:
    """The symbols with which, or with a power of which, a whole expression grows."""
    if node.kind == Kind.SYMBOL:
        # The `p_j` of a sum differs from term to term.
        return node.free if node.mentions.isdisjoint(INDEX_LETTERS) or not node.children else frozenset()
    is_power = node.kind == Kind.POWER and not node.children[1].free
    if is_power or node.kind in (Kind.SUM, Kind.INTEGRAL) or (node.kind, node.text) == (Kind.FUNCTION, "abs"):
        return _coefficients(node.children[0])
    factors = node.children if node.kind in (Kind.MULTIPLY, Kind.DIVIDE) else ()
    return frozenset[str]().union(*map(_coefficients, factors))


def _names_a_point(sides: Sides, lowered: Sides) -> bool:
    """A mean value theorem brings in a point, as the argument of an unknown function that is a factor."""
    new = {name for name in lowered[1].free - sides[0].mentions if core_letter(name) in SOME_POINTS}
    if not new:
        return False
    products = (own for own in tree.walk(sides[1]) if own.kind in (Kind.MULTIPLY, Kind.DIVIDE))
    calls = [own for product in products for own in product.children if own.kind == Kind.CALL]
    points = [own.text for call in calls if call.children[0].text in lowered[1].free for own in call.children[1:]]
    uses = [own.text for own in tree.find(Kind.SYMBOL, sides[1])]
    return any(0 < points.count(name) == uses.count(name) for name in new)


def undetermined_coefficients(sides: Sides) -> frozenset[str]:
    """The letters that a fraction is split with, as in `A/s + (Bs + C)/(s^2 + 1)`. They are new, whatever they were."""
    left, terms = tree.unsigned(sides[0]), [tree.unsigned(own) for own in tree.terms_of(sides[1])]
    if len(terms) < 2 or any(own.kind != Kind.DIVIDE for own in (left, *terms)):
        return frozenset()
    if Kind.ADD not in left.children[1].kinds or not left.kinds <= RATIONAL:
        return frozenset()
    tops = [own.children[0].free - left.free for own in terms]
    names = frozenset[str]().union(*tops)
    is_split = all(own.children[1].free and own.children[1].free <= left.children[1].free for own in terms)
    uses = sum(own.text in names for own in tree.find(Kind.SYMBOL, sides[1]))
    return names if is_split and all(tops) and uses == len(names) else frozenset()


def _is_side_condition(step: Step) -> bool:
    """A function's value at a point is listed with a differential equation for that function."""
    left = step.sides[0]
    if step.is_later or left.kind != Kind.CALL or step.link.joint not in ("system", "row", "beside", "note"):
        return False
    if all(own.free for own in left.children[1:]):
        return False
    heads = (own for own in read_formula(step.formula).links if own.chain < step.link.chain and not own.position)
    stated = filter(None, (try_reading((own.left, own.right), step.lexicon) for own in heads))
    return any(_is_equation_for(left.children[0], sides) for sides in stated)


def _is_equation_for(function: Node, sides: Sides) -> bool:
    slopes = [own for own in tree.walk(*sides) if own.kind == Kind.DERIVATIVE or (own.kind == Kind.CALL and own.text)]
    is_differentiated = any(own.children[0] == function and all(part.free for part in own.children) for own in slopes)
    # `y' = 2x` only works out a derivative.
    return is_differentiated and (function.text in sides[1].free or not is_atom(sides[0]))
