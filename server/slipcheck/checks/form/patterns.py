"""Terms or rows that follow a pattern, but for one: the last of a sum with dots, or one of three components."""

from collections import Counter
from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import groupby, pairwise, takewhile

from slipcheck.checks.form.terms import Fault, Outline, Slot, Term, is_dots, outline_of, terms_in
from slipcheck.expr import vocabulary as words
from slipcheck.parse.links import Link
from slipcheck.parse.pieces import Piece, Run, descend

AXES = ("x", "y", "z")
# How far a counter moves, in the form of a `Count`, without its zeros.
Move = frozenset[tuple[str, Fraction]]


def breaks_in_side(side: Run) -> Iterator[Fault]:
    for run in (own for own in descend(side) if len(own) > 4):
        terms = terms_in(run)
        for at in (at for at, term in enumerate(terms) if is_dots(term.run)):
            before, after = _printed(terms[:at][::-1])[2::-1], _printed(terms[at + 1 :])[:2]
            yield from (found for last in after if before for found in _out_of_step(before, last))
        yield from _wrong_axis([term.run for term in terms]) if len(terms) > 2 else ()


def breaks_in_rows(links: Sequence[Link]) -> Iterator[Fault]:
    """Among the equations of one display that are no part of a chain."""
    lengths = Counter(link.chain for link in links)
    links = [link for link in links if link.sign in words.EQUATIONS and lengths[link.chain] == 1]
    if len(links) < len(AXES):
        return
    sign = (Piece("sign", "=", 0, 0),)
    rows = [link.left.run + sign + link.right.run for link in links]
    yield from _wrong_axis(rows)
    for at in range(2, len(rows)):
        heads = [outline_of(link.left.run).slots for link in links[at - 2 : at + 1]]
        # The row for any `n` comes after two with numbers.
        if all(len(slots) == 1 for slots in heads) and [any(own[0].value) for own in heads] == [False, False, True]:
            yield from _out_of_step(rows[at - 2 : at], rows[at])


def _printed(terms: list[Term]) -> list[Run]:
    return list(takewhile(lambda run: not is_dots(run), (term.run for term in terms)))


def _move(start: Slot, end: Slot, step: Fraction = Fraction(1)) -> Move:
    names = start.value.keys() | end.value.keys()
    return frozenset((name, gap / step) for name in names if (gap := end.value[name] - start.value[name]))


def _letters(move: Move) -> Move:
    return frozenset(own for own in move if own[0])


def _steps(known: list[Outline]) -> list[Fraction] | None:
    """By how much each slot grows from one term to the next, if the terms agree on that."""
    moves = {tuple(map(_move, one.slots, other.slots)) for one, other in pairwise(known)}
    if len(moves) != 1 or any(map(_letters, *moves)):
        return None
    return [dict(move).get("", Fraction()) for move in moves.pop()]


def _out_of_step(before: list[Run], run: Run) -> Iterator[Fault]:
    """From the last term before the dots to one after them, every counter must take the same number of steps."""
    last = outline_of(run)
    known = list(takewhile(lambda own: own.frame == last.frame, map(outline_of, reversed(before))))[::-1]
    steps = _steps(known) if len(known) > 1 else _guessed_steps(known[0], last) if known else None
    if steps is None:
        return
    slots = list(zip(known[-1].slots, last.slots, steps, strict=True))
    moves = [(end, _move(start, end, step)) for start, end, step in slots if step and not _wraps_round(start, end)]
    counts = [move for _, move in moves]
    if not any(map(_letters, counts)):
        return
    usual = max(filter(_letters, counts), key=counts.count)
    odd = [end for end, move in moves if move != usual]
    # What stood still at `n` cannot end at `n - 1`.
    still = ((end, _move(start, end)) for start, end, step in slots if not step and any(start.value))
    odd += [end for end, move in still if move and not _letters(move)]
    yield from (Fault("out-of-step", slot.run) for slot in odd[:1])


def _guessed_steps(first: Outline, last: Outline) -> list[Fraction] | None:
    """One term shows no step, so each is the multiple of the letter that the counters run to."""
    moves = [_letters(move) for move in map(_move, first.slots, last.slots)]
    if len({name for move in moves for name, _ in move}) != 1 or any(
        abs(size) != 1 for own in moves for _, size in own
    ):
        return None
    return [sum((size for _, size in move), Fraction()) for move in moves]


def _wraps_round(start: Slot, end: Slot) -> bool:
    """As the second index of `x_1 x_2 + x_2 x_3 + \\dots + x_n x_1` does, or a weight that is special at the end."""
    is_plain = not any(start.value) and not any(end.value)
    return is_plain and (not end.is_script or bool(_move(start, end)))


def _tokens(run: Run) -> Iterator[Piece]:
    for piece in run:
        yield piece
        for inner in (*piece.parts, *(script for _, script in piece.scripts)):
            yield from _tokens(inner)


def _wrong_axis(runs: list[Run]) -> Iterator[Fault]:
    """Three terms differ only in their letters, and in one place have `x, x, z` for `x, y, z`."""
    if all(len(own) != len(AXES) for own in (list(group) for _, group in groupby(map(len, runs)))):
        return
    listed = (list(_tokens(run)) for run in runs)
    for _, group in groupby(listed, lambda tokens: [own.text * (own.kind != "letter") for own in tokens]):
        if len(three := list(group)) != len(AXES):
            continue
        columns = [(pieces, tuple(own.text for own in pieces)) for pieces in zip(*three, strict=True)]
        doubled = [column for column in columns if len({*column[1]}) == 2]
        varied = [texts for _, texts in columns if len({*texts}) == 3]
        if len(doubled) != 1 or not varied or not {*doubled[0][1]} <= {*AXES}:
            continue
        pieces = doubled[0][0]
        wrong = [piece for piece, axis in zip(pieces, AXES, strict=True) if piece.text != axis]
        is_named = any(own.text in (r"\partial", words.UPRIGHT_D) for own in three[0])
        if len(wrong) == 1 and (AXES in varied or is_named):
            yield Fault("wrong-axis", (wrong[0].without(),))
