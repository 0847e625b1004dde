"""Which region an integral runs over: from its subscript, or from the sentence that describes it."""

import re
from itertools import pairwise
from typing import NamedTuple

from slipcheck.document.account import Account
from slipcheck.expr import tree
from slipcheck.expr import vocabulary as words
from slipcheck.expr.tree import ONE, TWO, ZERO, Kind, Node
from slipcheck.languages import WORD_END, WORD_START, phrases
from slipcheck.lower.vector_calculus import AXES
from slipcheck.parse.links import Formula, Link
from slipcheck.parse.pieces import CURLY, SQUARE, Piece, Run, spell, split
from slipcheck.prose.cues import find_topics
from slipcheck.read.members import read_quietly
from slipcheck.read.readings import Lexicon

WORDS = {
    name: re.compile(WORD_START + phrases("grammar")[name] + WORD_END)
    for name in ("region", "round", "sphere", "circle", "radius", "unit_round", "unit_box", "part_of_a_region")
}
FARTHEST = 16
Bound = tuple[Node, Node]  # the smaller side and the larger


class Region(NamedTuple):
    radii: tuple[Node, ...] = ()  # the inner and the outer one, if it is round
    edges: tuple[tuple[str, Node, Node], ...] = ()  # otherwise each coordinate with its limits, the outermost first
    dimension: int = 0  # or 0 if the measure must tell
    is_surface: bool = False  # the text calls it a sphere
    is_circle: bool = False  # or a circle, which may mean the curve


EVERYWHERE = Region((ZERO, tree.INFINITY))


class Described(NamedTuple):
    """The regions that the text has described, latest first, under their names. One that is not simple is None."""

    regions: tuple[tuple[str, Region | None], ...] = ()
    is_here: bool = False  # the integral's own sentence names a shape
    wholes: frozenset[str] = frozenset()  # the topics of that sentence, whose end the scope has not yet reached


def described_in(lexicon: Lexicon) -> Described:
    return lexicon.gathered_as(Described) or Described()


def is_unbounded(piece: Piece) -> bool:
    return piece.is_sign(words.INTEGRALS) and (piece.text != r"\int" or not (piece.script("_") and piece.script("^")))


def gather(account: Account, index: int, link: Link) -> Described | None:
    if not any(map(is_unbounded, (*link.left.run, *link.right.run))):
        return None
    prose, found = account.prose, []
    near = range(max([index - FARTHEST, *account.resets[-1:], 0]), prose.neighbours(index).stop)
    for start, end in dict.fromkeys(prose.sentence(at) for at in reversed(near)):
        if not WORDS["region"].search(text := prose.text[start:end]):
            continue
        formulas = {
            at: account.formulas[at] for at in near if at in account.formulas and start <= prose.offsets[at] < end
        }
        formulas = {at: own for at, own in formulas.items() if not _integrates(own)}
        radius = WORDS["radius"].search(prose.text, start, end)
        sized = next(
            (formulas.pop(at) for at in list(formulas) if radius and prose.offsets[at] == radius.end() + 1), None
        )
        names = [spell(run) for own in formulas.values() if len(run := _first_run(own)) == 1 and _is_name(own)]
        region = None if WORDS["part_of_a_region"].search(text) else _described(text, [*formulas.values()], sized)
        found.append((names[0] if names else "", region))
    sentence = prose.text[slice(*prose.sentence(index))]
    wholes = find_topics(sentence) & {"all space", "whole sphere", "part of the sphere"}
    return Described(tuple(found), bool(WORDS["region"].search(sentence)), wholes) if found or wholes else None


def _integrates(formula: Formula) -> bool:
    return any(piece.is_sign(words.INTEGRALS) for link in formula.links for piece in (*link.left.run, *link.right.run))


def _first_run(formula: Formula) -> Run:
    return next((side.run for side in (*(link.left for link in formula.links), *formula.loose)), ())


def _is_name(formula: Formula) -> bool:
    return (
        _first_run(formula)[0].kind == "letter"
        and words.core_letter(spell(_first_run(formula))).lstrip("\\")[:1].isupper()
    )


def _described(text: str, formulas: list[Formula], sized: Formula | None) -> Region | None:
    links = [link for formula in formulas for link in formula.links]
    runs = [link.right.run for link in links if link.sign == "="] + [side.run for own in formulas for side in own.loose]
    if printed := next(filter(None, map(printed_region, runs)), None):
        return printed
    bounds = [
        _bound(side.run, link.sign, link.right.run)
        for link in links
        if link.sign in words.ORDERS
        for side in (link.left, *link.others)
    ]
    # That a size is positive bounds no coordinate.
    bounds = [
        own
        for own in bounds
        if own is None or not (own[0].free | own[1].free).isdisjoint((*AXES, "r", r"\theta", r"\phi"))
    ]
    if bounds:
        return _bounded(bounds)
    is_surface, is_circle = (bool(WORDS[key].search(text)) for key in ("sphere", "circle"))
    if sized and WORDS["round"].search(text) and (radius := read_quietly(_first_run(sized))):
        return Region((ZERO, radius), is_surface=is_surface, is_circle=is_circle)
    if WORDS["unit_round"].search(text):
        return Region((ZERO, ONE), is_surface=is_surface, is_circle=is_circle)
    return Region(edges=tuple((axis, ZERO, ONE) for axis in AXES)) if WORDS["unit_box"].search(text) else None


def printed_region(run: Run) -> Region | None:
    """`[0,a] \\times [0,b]`, `x^2 + y^2 \\le 1`, or a set with such conditions."""
    if len(run) == 1 and run[0].text == CURLY:
        run = split(run[0].parts[0], (":", "|", r"\mid", ";"))[-1]
    factors = split(run, (r"\times",))
    if all(len(own) == 1 and own[0].text == SQUARE for own in factors):
        copies = [own[0] for own in factors for _ in range({"2": 2, "3": 3}.get(spell(own[0].script("^")), 1))]
        ends = [[*filter(None, map(read_quietly, split(own.parts[0], ",")))] for own in copies]
        edges = tuple((axis, own[0], own[1]) for axis, own in zip(AXES, ends, strict=False) if len(own) == 2)
        return Region(edges=edges, dimension=len(edges)) if len(edges) == len(ends) > 1 else None
    bounds = []
    for chain in split(run, ","):
        signs = [piece.text for piece in chain if piece.is_sign(words.ORDERS)]
        bounds += [
            _bound(one, sign, other)
            for sign, (one, other) in zip(signs, pairwise(split(chain, words.ORDERS)), strict=True)
        ] or [None]
    return _bounded(bounds)


def _bound(left: Run, sign: str, right: Run) -> Bound | None:
    one, other = read_quietly(left), read_quietly(right)
    return None if not one or not other else (one, other) if sign in ("<", r"\le") else (other, one)


def _bounded(found: list[Bound | None]) -> Region | None:
    bounds = [own for own in found if own]
    if len(bounds) < len(found):
        return None
    outer = [(large, own) for small, large in bounds if (own := _distance(small)) is not None]
    inner = [(small, own) for small, large in bounds if (own := _distance(large)) is not None]
    if len(outer) == 1 and len(inner) == len(bounds) - 1 < 2:
        radii = [tree.function("sqrt", size) if dimension else size for size, dimension in (*inner, *outer)]
        is_fixed = all(own.free.isdisjoint((*AXES, r"\theta", r"\phi")) for own in radii)
        return Region((ZERO, *radii)[-2:], dimension=outer[0][1]) if is_fixed else None
    edges = []
    for axis in map(tree.symbol, AXES[: len(bounds) // 2]):
        # In `0 < y < x < 1`, the middle bound is one of `y` alone.
        lows, highs = (
            [small for small, large in bounds if large == axis],
            [large for small, large in bounds if small == axis],
        )
        lows, highs = ([end for end in own if end.text not in AXES] if len(own) > 1 else own for own in (lows, highs))
        if len(lows) != 1 or len(highs) != 1:
            return None
        edges.append((axis.text, lows[0], highs[0]))
    edges.sort(key=lambda edge: len((edge[1].free | edge[2].free) & {*AXES}))
    is_ordered = all(
        (low.free | high.free).isdisjoint(own[0] for own in edges[at:]) for at, (_, low, high) in enumerate(edges)
    )
    return Region(edges=tuple(edges), dimension=len(edges)) if len(bounds) in (4, 6) and is_ordered else None


def _distance(node: Node) -> int | None:
    """For a sum of squared coordinates, their number; for the distance from the origin itself, 0."""
    squares = [tree.power(tree.symbol(axis), TWO) for axis in AXES]
    if node.kind == Kind.ADD and len(node.children) > 1 and {*node.children} == {*squares[: len(node.children)]}:
        return len(node.children)
    is_length = node.kind == Kind.FUNCTION and node.text in ("abs", "norm")
    name = node.children[0].text if is_length else node.text
    return 0 if name in ("r", "k", "p") or (is_length and words.is_bold(name)) else None
