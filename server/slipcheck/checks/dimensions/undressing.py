"""Notation that has no value for us but a plain dimension, rewritten as notation that can be read.

A mean or a bare sum is like its term, a derivative by a velocity like a quotient, and a component like its vector.
"""

import re
from dataclasses import replace

from slipcheck.checks.dimensions.orders import uneven_orders
from slipcheck.document.step import Sides
from slipcheck.expr import tree
from slipcheck.expr.tree import Kind, Node
from slipcheck.expr.vocabulary import LETTERS, UPRIGHT_D
from slipcheck.parse.links import Side
from slipcheck.parse.pieces import ANGLE, ROUND, SQUARE, Piece, Run, descend, letters_in, spell
from slipcheck.read.applications import INCREMENTS
from slipcheck.read.derivatives import D_MARKS
from slipcheck.read.letters import name_of

# A formula that has none of these needs no undressing.
DRESSED = re.compile(
    r"\\(?:langle|bar|overline|sum|Re|Pr|partial|diff?|ud|rmd|d|kB)(?![a-zA-Z])|\{(?:Re|Pr)\}|\)\s*_|<|d\}?\s*\^"
    r"|\(\s*\\?[a-z]+\s*(?:[_)]|\\right)|[vV]ec"
)
# Any other sum, such as a bare one or one over `i \ne j`, has the dimension of its term.
PLAIN_INDEX = re.compile(r"\\?\w+(?:=.*)?")
# What a quantity is written as depending on, and the letters that act on a bracket instead.
ARGUMENTS = frozenset({"t", r"\tau", "x", "y", "z", "r", r"\omega"})
OPERATORS = frozenset({"d", "D", "e", r"\mathrm{d}", r"\partial", r"\nabla", r"\pi", *INCREMENTS})
PARTIAL, DOTS = r"\partial", (r"\dot", r"\ddot")
# A macro that we don't know, but whose name shows that it makes a vector of one letter.
VECTOR = re.compile(r"\\(?:(?P<unit>u|unit|hat)|b|bold)?[vV]ec(?:t|tor)?\{ ?(?P<letter>\\?[a-zA-Z]+) ?\}")
# What authors nearly always mean by these, when the file that defines them is missing.
USUAL_MACROS = {**dict.fromkeys((r"\dif", r"\diff", r"\ud", r"\rmd", r"\d"), UPRIGHT_D), r"\kB": "k_{B}"}
# Tensors that are pure numbers, each with its least rank.
PURE_TENSORS = {r"\delta": 2, r"\eta": 2, r"\epsilon": 3, r"\varepsilon": 3}
LATIN, GREEK = "ijkl", (r"\mu", r"\nu", r"\alpha", r"\beta")


def undressed(side: Side) -> Side:
    run = _undressed(side.run)
    return side if run == side.run else replace(side, run=run)


def _undressed(run: Run) -> Run:
    pieces: list[Piece] = []
    for piece, following in zip(run, (*run[1:], None), strict=False):
        is_bare_sum = piece.is_sign((r"\sum",)) and following and not PLAIN_INDEX.fullmatch(spell(piece.script("_")))
        if not is_bare_sum and not (pieces and _is_argument(piece, pieces[-1])):
            own = piece._replace(parts=tuple(map(_undressed, piece.parts))) if piece.parts else piece
            pieces.append(_plain(own, following))
    return tuple(pieces)


def _plain(piece: Piece, following: Piece | None) -> Piece:
    if piece.kind in ("name", "word", "text") and (name := spell((piece.without(),))) in ("Re", "Pr"):
        is_number = following is None or following.kind == "sign"
        return piece._replace(kind="letter", text=rf"\mathrm{{{name}}}") if is_number else piece
    if piece.kind == "unknown" and piece.text in USUAL_MACROS:
        return piece._replace(kind="letter", text=USUAL_MACROS[piece.text])
    vector = VECTOR.fullmatch(piece.text) if piece.kind == "unknown" else None
    if vector and (len(vector["letter"]) == 1 or vector["letter"] in LETTERS):
        return piece._replace(kind="letter", text=rf"\{'hat' if vector['unit'] else 'vec'}{{{vector['letter']}}}")
    if uneven := uneven_orders(piece):
        top, bottom, order = *piece.parts, uneven.below
        raised = top[0]._replace(scripts=(("^", (Piece("number", str(order), top[0].end, top[0].end),)),) * (order > 1))
        return piece._replace(parts=((raised, *top[1:]), bottom))
    if _is_derivative_by_a_rate(piece):
        top, bottom = (tuple(own for own in part if own.text != PARTIAL) for part in piece.parts)
        return piece._replace(parts=(top, bottom))
    if _is_mean(piece) or (piece.text in (ROUND, SQUARE) and _holds_fixed(piece)):
        return piece.without("_")._replace(kind="bracket", text=ROUND, spaced=True)
    return piece


def _is_argument(piece: Piece, before: Piece) -> bool:
    """The `(t)` of a current `i(t)`, a coordinate `x^1(t)` or a product `(A B)(t)`, which might be read as a factor."""
    if piece.text != ROUND or piece.scripts or before.primes or len(piece.parts[0]) != 1:
        return False
    (inner,), above = piece.parts[0], spell(before.script("^"))
    if inner.text not in ARGUMENTS or inner.script("^") or inner.text in letters_in((before.without(),)):
        return False
    if before.text in (ROUND, SQUARE):
        # Factors that are set in brackets one by one, as in `(m)(g)(y)` and `(9.8)(t)`, are no function.
        inside = [own for run in descend(before.parts[0]) for own in run]
        return len(inside) > 1 and not any(own.kind in ("number", "quantity") for own in inside)
    # The number in `f^{(4)}(x)` is the order of a derivative.
    is_raised = before.kind == "letter" and before.text not in OPERATORS and above[:1] not in ("", "(")
    return is_raised or before.text in ("i", "j", *DOTS)


def _is_derivative_by_a_rate(piece: Piece) -> bool:
    """As `\\partial L / \\partial \\dot q` is."""
    if piece.text != r"\frac" or not all(len(part) > 1 and part[0].text == PARTIAL for part in piece.parts):
        return False
    return any(own.text in DOTS for own in piece.parts[1])


def _is_mean(piece: Piece) -> bool:
    is_wide = piece.text == r"\bar" and piece.kind == "command" and name_of(piece) is None
    return (piece.text == ANGLE or is_wide) and not any(own.is_sign((",", "|", r"\mid")) for own in piece.parts[0])


def _holds_fixed(piece: Piece) -> bool:
    """As the `V` does in `(\\partial P / \\partial T)_V`."""
    return bool(piece.script("_")) and not piece.script("^") and PARTIAL in spell(piece.parts[0])


def without_indices(sides: Sides) -> Sides:
    """All the components of a tensor are taken to be alike, as they are where the coordinates are lengths."""
    return tuple(tree.rewrite(side, _component, {Kind.TENSOR}) for side in sides)


def _component(node: Node) -> Node:
    if node.kind != Kind.TENSOR:
        return node
    indices = [own.text[1:] for own in node.children if own.kind == Kind.INDEX]
    body = node.children[len(indices) :]
    # One component that is singled out, as in `g_{00}`, may have a unit of its own.
    if not indices or any(own.startswith("{") for own in indices):
        return node
    if body:
        is_gradient = node.text in (PARTIAL, r"\nabla") and len(indices) == 1
        return Node(Kind.NABLA, "grad", body, node.start, node.end) if is_gradient else node
    if len(indices) >= PURE_TENSORS.get(node.text, len(indices) + 1):
        return tree.ONE.spanning(node.start, node.end)
    if "(" in node.text or node.text in D_MARKS or node.text == r"\nabla" or len(indices) > len(LATIN):
        return node
    letters = GREEK if indices[0].startswith("\\") else LATIN
    return tree.symbol(f"{node.text}_{{{''.join(letters[: len(indices)])}}}").spanning(node.start, node.end)
