"""The measure and the region of an integral that a claim works out."""

import re
from typing import NamedTuple

from slipcheck.expr import tree
from slipcheck.expr import vocabulary as words
from slipcheck.expr.tree import ONE, TWO, ZERO, Kind, Node
from slipcheck.lower.domains import COMPLEX_FUNCTIONS
from slipcheck.lower.vector_calculus import AXES
from slipcheck.parse.pieces import ROUND, Piece, Run, ends_term, spell
from slipcheck.read.letters import name_of, read_variable
from slipcheck.read.readings import Cursor, Reader
from slipcheck.theories.regions.coordinates import ANGLES, AZIMUTH, GUESSED, POLE, WHOLE, over_region, over_sphere
from slipcheck.theories.regions.shapes import EVERYWHERE, Region, described_in, is_unbounded, printed_region

D_MARKS = ("d", words.UPRIGHT_D)
ELEMENTS = {"V": 3, "A": 2, "S": 2}
WHOLE_SPACE = re.compile(r"\\mathbb\{R\}\^\{[23]\}|all(?:space)?")
WHOLE_SPHERE = re.compile(r"4\\pi|(?:S|\\mathbb\{S\})\^\{2\}|sphere")
COORDINATES = frozenset({*AXES, "r", POLE.text, AZIMUTH.text, *ANGLES})
WORKED, UNWORKED = "worked out", "left as it is"


class Measure(NamedTuple):
    length: int  # in pieces
    dimension: int  # or 0 for a solid angle
    variable: Piece | None = None  # the `k` of `d^3k`; `dV` and `dA` have none
    may_be_arc: bool = False  # as `dS` is on a circle


def _measure_at(run: Run, at: int) -> Measure | None:
    if at + 1 >= len(run) or run[at].text not in D_MARKS or run[at].script("_") or not name_of(name := run[at + 1]):
        return None
    power = spell(run[at].script("^"))
    if name.text == r"\Omega" and power in ("", "2") and not name.script("^"):
        return Measure(2, 0)
    if power:
        return Measure(2, int(power), name) if power in ("2", "3") and not name.script("^") else None
    if name.text in ELEMENTS and not name.scripts:
        return Measure(2, ELEMENTS[name.text], may_be_arc=name.text == "S")
    for size in (3, 2):
        marks, axes = run[at : at + 2 * size : 2], run[at + 1 : at + 2 * size : 2]
        if all(own.text in D_MARKS for own in marks) and sorted(spell((own,)) for own in axes) == [*AXES[:size]]:
            return Measure(2 * size, size)
    return None


def read_region_integral(reader: Reader, piece: Piece, cursor: Cursor) -> Node | None:
    """Only where the other side has no such integral: between two of them, equal insides are the better proof."""
    if not is_unbounded(piece) or piece.script("^"):
        return None
    sides = reader.survey.sides
    if sum(any(map(is_unbounded, side)) for side in sides) > 1 or (len(sides[0]) == 1 and name_of(sides[0][0])):
        return None
    if (found := _taken_apart(cursor)) is None:
        return None
    measure, inside, end = found
    region = _region(reader, piece, measure)
    if region is None or any(own.is_sign(words.INTEGRALS) for own in inside):
        return None
    node = _sifted(reader, inside, measure.variable) if measure.variable and region == EVERYWHERE else None
    node = node or _worked_out(reader, inside, measure, region, is_stated=bool(piece.scripts))
    cursor.at = end if node else cursor.at
    return node


def _worked_out(reader: Reader, inside: Run, measure: Measure, region: Region, *, is_stated: bool) -> Node | None:
    letter = words.core_letter(spell((measure.variable,))) if measure.variable else "r"
    if (measure.variable and measure.variable.scripts) or (letter not in ("r", "x") and region.edges):
        return None
    body = reader.expression(inside) if inside else ONE
    # In `d^3x`, a lone `x` may be the distance or one coordinate.
    if letter == "x" and body.free & {*AXES} == {"x"} and not region.edges:
        return None
    if measure.variable and _is_no_length(tree.symbol(letter), body):
        return None
    shown = {words.core_letter(name) for name in body.free} & {letter, *COORDINATES}
    called, known = {call.children[0].text for call in tree.find(Kind.CALL, body)}, reader.symbols.functions.keys()
    is_explicit = called <= known and (shown or not body.free or body.free & known or region != EVERYWHERE)
    if not is_explicit and reader.choose("an integral over a region", UNWORKED, WORKED) == UNWORKED:
        return None
    if not measure.dimension:
        is_stated |= "whole sphere" in reader.lexicon.topics | described_in(reader.lexicon).wholes
        return over_sphere(body, WHOLE if is_stated else GUESSED)
    if region.is_surface and measure.dimension == 2:
        on_surface = tree.substitute(over_sphere(body, WHOLE), {"r": region.radii[1]})
        return tree.multiply(tree.power(region.radii[1], TWO), on_surface)
    is_cartesian = bool(shown) and shown <= {*AXES} and not any(map(words.is_bold, body.free))
    is_smooth = not any(
        own.text == "sqrt" or (own.kind == Kind.DIVIDE and own.children[1].free & shown) for own in tree.walk(body)
    )
    if region == EVERYWHERE and is_cartesian and is_smooth:
        region = Region(edges=tuple((axis, tree.negate(tree.INFINITY), tree.INFINITY) for axis in AXES))
    return over_region(body, region, measure.dimension, "r" if letter == "x" else letter)


def _is_no_length(letter: Node, body: Node) -> bool:
    """A letter that has a modulus or a conjugate is a vector or a complex number, wherever else it stands."""
    calls = [own for own in tree.find(Kind.FUNCTION, body) if own.children == (letter,)]
    lengths = sum(own.text in ("abs", "norm") for own in calls)
    is_complex = any(own.text in COMPLEX_FUNCTIONS for own in calls)
    return is_complex or 0 < lengths < tree.find(Kind.SYMBOL, body).count(letter)


def _taken_apart(cursor: Cursor) -> tuple[Measure, Run, int] | None:
    """The measure, the integrand, and where the integral ends."""
    run, start = cursor.run, cursor.at
    for at in range(start, len(run)):
        top = run[at].parts[0] if run[at].text == r"\frac" else ()
        if (measure := _measure_at(top, 0)) and not any(own.text in D_MARKS for own in run[at].parts[1]):
            one = Piece("number", "1", run[at].start, run[at].start)
            kept: Run = (run[at]._replace(parts=(top[measure.length :] or (one,), run[at].parts[1])),)
            after = at + 1
        elif measure := _measure_at(run, at):
            kept, after = (), at + measure.length
        else:
            continue
        end = next((own for own in range(after, len(run)) if ends_term(run[own])), len(run))
        inside = (*run[start:at], *kept, *run[after:end])
        is_directed = bool(inside) and any(own.is_sign(words.MULTIPLICATIVE) for own in (inside[0], inside[-1]))
        return None if is_directed or any(own.text in D_MARKS for own in inside) else (measure, inside, end)
    return None


def _region(reader: Reader, piece: Piece, measure: Measure) -> Region | None:
    below, topics = piece.script("_"), reader.lexicon.topics
    name = spell(below)
    described = described_in(reader.lexicon)
    if not measure.dimension:
        is_full = WHOLE_SPHERE.fullmatch(name) if below else "part of the sphere" not in topics | described.wholes
        return EVERYWHERE if is_full else None
    is_whole = "all space" in described.wholes or (
        not described.is_here and (measure.variable or "all space" in topics)
    )
    if WHOLE_SPACE.fullmatch(name) or (not below and is_whole and "part of the sphere" not in described.wholes):
        region: Region | None = EVERYWHERE
    elif len(below) > 1 or (below and below[0].kind == "bracket"):
        region = printed_region(below)
    else:
        region = next((own for title, own in described.regions if title in (name, "") or not name), None)
    if region is None or region.dimension not in (0, measure.dimension) or (region.is_circle and measure.may_be_arc):
        return None
    return region if piece.text != r"\oint" or (region.is_surface and measure.dimension == 2) else None


def _sifted(reader: Reader, inside: Run, variable: Piece) -> Node | None:
    """The value that `\\delta^3(\\mathbf r - \\mathbf a)` picks out of a product."""
    at = next((at for at in range(len(inside) - 1) if (inside[at].text, inside[at + 1].text) == (r"\delta", ROUND)), -1)
    if at < 0 or any(own.kind == "sign" for own in inside):
        return None
    delta, bracket = inside[at : at + 2]
    if delta.primes or delta.script("_") or bracket.scripts:
        return None
    position, terms = read_variable(reader, (variable,)).text, tree.terms_of(reader.expression(bracket.parts[0]))

    def is_position(name: str) -> bool:
        return (
            words.core_letter(name) == words.core_letter(position)
            and name.count("'") == position.count("'")
            and "_" not in name
        )

    moving = [term for term in terms if is_position(tree.unsigned(term).text)]
    if len(moving) != 1 or not (words.is_bold(name := tree.unsigned(moving[0]).text) or delta.script("^")):
        return None
    rest = tree.add(*(term for term in terms if term is not moving[0]))
    root, others = rest if moving[0].kind == Kind.NEGATE else tree.negate(rest), inside[:at] + inside[at + 2 :]
    body = reader.expression(others) if others else ONE
    # The length and the coordinates of the position vary too, and are known only at the origin.
    hidden = {other for other in body.free - {name} if other in COORDINATES or is_position(other)}
    if name in root.free or (hidden and root != ZERO) or body.kinds & {Kind.NABLA, Kind.DERIVATIVE, Kind.OPAQUE}:
        return None
    return tree.substitute(body, dict.fromkeys((name, *hidden), root))
