"""Where a wrapper's inside starts and ends, and what makes two wrappers the same."""

import re

from slipcheck.expr import tree
from slipcheck.expr import vocabulary as words
from slipcheck.expr.tree import Node
from slipcheck.parse.pieces import ROUND, Piece, Run, ends_term, spell
from slipcheck.read.letters import name_of
from slipcheck.read.readings import Cursor, Reader
from slipcheck.theories.wrappers.model import INTEGRAL, OPTIMUM, wrapped

D_MARKS = frozenset({"d", words.UPRIGHT_D, r"\mathcal{D}"})
OPTIMA = re.compile(r"(?:arg(?:\\,| )?)?(?:min|max)|sup|inf")


def read_wrapper(reader: Reader, piece: Piece, cursor: Cursor) -> Node | None:
    if piece.is_sign(words.INTEGRALS):
        return _integral(reader, piece, cursor)
    return _optimum(reader, piece, cursor) if piece.kind in ("name", "word", "text") else None


def _end_of_term(run: Run, at: int) -> int:
    return next((end for end in range(at + 1, len(run)) if ends_term(run[end])), len(run))


def _measure_end(run: Run, at: int) -> int:
    """Where the differentials that start here end, as in `d^3x`, `dx\\,dy` and `d\\mu(x)`."""
    while at + 1 < len(run) and run[at].text in D_MARKS and not run[at].script("_") and name_of(run[at + 1]):
        is_applied = run[at + 1].text in (r"\mu", r"\nu", "P") and [own.text for own in run[at + 2 : at + 3]] == [ROUND]
        at += 2 + is_applied
    return at


def _integral(reader: Reader, piece: Piece, cursor: Cursor) -> Node | None:
    run, start = cursor.run, cursor.at
    if run[start:] and run[start].text == r"\frac" and (size := _measure_end(top := run[start].parts[0], 0)):
        # The measure stands on a fraction, as in momentum space.
        rest = top[size:] or (Piece("number", "1", top[0].start, top[0].start),)
        run = (*run[:start], *top[:size], run[start]._replace(parts=(rest, run[start].parts[1])), *run[start + 1 :])
    first = next((at for at in range(start, len(run)) if _measure_end(run, at) > at), None)
    if first is None or any(own.is_sign(words.INTEGRALS) for own in run[start:first]):
        return None
    last = _measure_end(run, first)
    measure = run[first:last]
    is_directed = words.is_bold(spell(measure[-1:]))
    is_region = piece.text != r"\int" or bool(piece.script("_")) != bool(piece.script("^"))
    if not (is_region or is_directed or measure[0].scripts or measure[0].text == r"\mathcal{D}"):
        return None
    end = last if ends_term(run[last] if last < len(run) else None) else _end_of_term(run, last)
    before, after = run[start:first], run[last:end]
    is_product = any(own.is_sign((r"\cdot", r"\times")) for own in (*before[-1:], *after[:1]))
    # A directed element is one more vector of the integrand.
    element = Piece("letter", r"\mathbf{d}" + spell(measure[-1:]), measure[0].start, measure[-1].end)
    kept = element if is_directed and is_product else Piece("number", "1", element.start, element.start)
    if kept is not element and (before or after) and not is_product and not (before and ends_term(before[-1])):
        inside = (*before, *after)
    else:
        inside = (*before, kept, *after)
    cursor.at = end - (len(run) - len(cursor.run))
    names = [spell((own.without("^"),)) for own in measure if own.text not in D_MARKS and name_of(own)]
    return wrapped(f"{spell((piece,))}{spell(measure)}", INTEGRAL, _inside(reader, inside, names))


def _inside(reader: Reader, run: Run, bound: list[str]) -> Node:
    """A bound letter gets a name of its own, so that no value of its namesake reaches it."""
    outer, reader.bound = reader.bound, (*reader.bound, *bound)
    try:
        body = reader.expression(run)
    finally:
        reader.bound = outer
    if not body.kinds.isdisjoint((tree.Kind.DERIVATIVE, tree.Kind.NABLA)):
        return body

    def renamed(part: Node) -> Node:
        is_bound = part.kind == tree.Kind.SYMBOL and part.text in bound
        return Node(part.kind, part.text + "~", part.children, part.start, part.end) if is_bound else part

    return tree.rewrite(body, renamed)


def _optimum(reader: Reader, piece: Piece, cursor: Cursor) -> Node | None:
    following = cursor.peek()
    is_parted = piece.text == "arg" and not piece.scripts and following is not None
    head = following if following and is_parted else piece
    name, below = "arg" * is_parted + spell((head.without(),)), head.script("_")
    run, start = cursor.run, cursor.at + is_parted
    if not below or head.script("^") or not OPTIMA.fullmatch(name) or start >= len(run):
        return None
    # It reaches to the term that has the next one.
    end = _end_of_term(run, start)
    while end < len(run) and not any(OPTIMA.fullmatch(own.text) for own in run[end : _end_of_term(run, end)]):
        end = _end_of_term(run, end)
    cursor.at = end
    bound = [spell(below[:1])] if name_of(below[0]) else []
    label = rf"\operatorname{{{re.sub('[^a-z]', '', name)}}}_{{{spell(below)}}}"
    return wrapped(label, OPTIMUM, _inside(reader, run[start:end], bound))
