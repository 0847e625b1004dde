"""Parts that are zero whatever their symbols are, where the text treats them as something."""

import re
from collections import Counter
from collections.abc import Iterator

from slipcheck.checks.form.terms import Fault, terms_in
from slipcheck.checks.trials import attempt
from slipcheck.document.step import claim_budget
from slipcheck.expr import tree
from slipcheck.expr import vocabulary as words
from slipcheck.expr.facts import Facts
from slipcheck.expr.tree import Kind
from slipcheck.lower.lowering import Options
from slipcheck.parse.pieces import PARENTHESES, Piece, Run, descend, spell, split
from slipcheck.read.members import read_quietly
from slipcheck.read.readings import Reading

OPPOSITE = {"+": "-", "-": "+"}
SHORTEST_TERM = 8
TRIVIAL = re.compile(r"|0|\\frac\{.*\}\{0\}|\\(?:vec|mathbf)\{0\}|(?:[+-]|\\pm)?\\infty")


def vanishing_parts(side: Run, chain: list[Run]) -> Iterator[Fault]:
    """`chain` has the other sides of its chain. Where one of those is zero or infinite, the text knows."""
    for fault in _vanishing(side):
        if not any(TRIVIAL.fullmatch(spell(own)) for own in chain):
            yield fault


def _vanishing(side: Run) -> Iterator[Fault]:
    terms = terms_in(side)
    if len(terms) == 2 and len(terms[0].run) == len(terms[1].run) and _cancels(side):
        yield from [Fault("cancels-itself", side)] * (len(spell(terms[0].run)) >= SHORTEST_TERM)
    for run, at, piece in ((inner, *own) for inner in descend(side) for own in enumerate(inner)):
        if piece.text == r"\frac" and len(terms_in(below := piece.parts[1])) > 2 and _cancels(below):
            yield from [Fault("zero-denominator", below)] * (not _cancels(piece.parts[0]))
        elif _has_empty_range(piece):
            yield Fault("empty-range", (piece,))
        elif piece.is_sign((r"\sum",)) and len(terms) == 1 and _sums_deviations(piece, run[at + 1 :]):
            yield Fault("sums-deviations", run[at + 1 :])


def _has_empty_range(piece: Piece) -> bool:
    """From infinity to infinity: the lower limit has lost its sign."""
    if not piece.scripts or not piece.is_sign(words.INTEGRALS | {r"\sum"}):
        return False
    lower, upper = spell(split(piece.script("_"), "=")[-1]), spell(piece.script("^"))
    return lower.lstrip("+") == upper.lstrip("+") and lower.lstrip("+-") == r"\infty"


def _signed_terms(run: Run, sign: str = "+") -> Iterator[tuple[str, str]]:
    for term in terms_in(run):
        own = term.sign if sign == "+" else OPPOSITE.get(term.sign, "")
        first = term.run[0]
        if len(term.run) == 1 and first.text in PARENTHESES and not first.scripts and own in OPPOSITE:
            yield from _signed_terms(first.parts[0], own)
        else:
            yield own, spell(term.run)


def _cancels(run: Run) -> bool:
    """Dots, remainders and operators that reach over a minus sign are not the same twice."""
    if any(own.kind == "unknown" or own.is_sign(words.BIG_OPERATORS | words.INTEGRALS) for own in run):
        return False
    terms = Counter(_signed_terms(run))
    if any(r"\dots" in text or text.startswith(("O(", "o(", r"\mathcal{O}")) for _, text in terms):
        return False
    return bool(terms) and all(terms[OPPOSITE.get(sign, "?"), text] == count for (sign, text), count in terms.items())


def _sums_deviations(sign: Piece, body: Run) -> bool:
    """Whether a sum over the whole sample is zero, given that each barred letter is the mean of its family."""
    is_whole = spell(sign.script("^")) in ("", "n", "N") and r"\bar" in spell(body)
    total = read_quietly((sign, *body)) if is_whole else None
    if total is None or not total.kinds.isdisjoint((Kind.OPAQUE, Kind.CALL)):
        return False
    return attempt(Reading((total, tree.ZERO)), Facts(), claim_budget(False), Options(means=True)).agrees
