"""A part that a step copies from the line before with one sign or number changed, though the step was not tested."""

from collections.abc import Iterator

from slipcheck.checks.doubts.text import doubts_in_words
from slipcheck.checks.form.restatement import RULE
from slipcheck.checks.roles import is_given_as_result
from slipcheck.document.account import Account, Judged, Review
from slipcheck.document.step import Sides, try_reading
from slipcheck.evidence import Evidence, Mark, failing, observed, remark
from slipcheck.expr import tree
from slipcheck.expr.printer import latex
from slipcheck.expr.tree import Kind, Node
from slipcheck.findings import Span
from slipcheck.theory import theories

SMALLEST, SHORT, LARGEST_LINE = 5, 8, 300
# A change inside one of these cannot be made up for outside it, as a change of a factor or an exponent can.
SHIELDS = frozenset({Kind.ADD, Kind.FUNCTION, Kind.CALL, Kind.MATRIX})


def review(account: Account) -> Review:
    found = Review()
    for position, judged in enumerate(account.judged):
        evidence, step = judged.evidence, judged.step
        # Where an edit was found to mend the step, the check of its value has weighed that edit.
        is_tested = evidence.holds or evidence.is_disputed or evidence.has_repair
        is_open = not is_tested and judged.item >= account.passage.lead_in
        if not is_open or step.link.sign != "=" or not (step.is_later or is_given_as_result(step)):
            continue
        sides = try_reading((step.link.left, step.link.right), step.tolerant.lexicon) or ()
        before = sides[:1] if step.is_later else [side for own in step.earlier[:1] for side in (own.left, own.right)]
        pairs = _near_copies(tuple(before), sides[step.is_later :])
        # Where all else is copied too, the whole equation is stated again.
        is_restated = not step.is_later and not {*sides}.isdisjoint(before)
        pairs = (pair for pair in pairs if not (is_restated and pair[1] in sides))
        if pair := max(pairs, key=lambda pair: pair[0].size, default=None):
            found.evidence[position] = _evidence(judged, *pair, _likenesses(tuple(before), sides, pair[1]))
    return found


def _near_copies(before: Sides, after: Sides) -> Iterator[tuple[Node, Node]]:
    """Each version must stand on its own line only."""
    old, new = (dict.fromkeys(tree.walk(*line)) for line in (before, after))
    for part in (own for own in new if own.size >= SMALLEST and own not in old and len(new) <= LARGEST_LINE):
        for original in (own for own in old if abs(own.size - part.size) <= 1 and own not in new):
            if _is_shielded(original, part):
                yield original, part


def _is_shielded(one: Node, other: Node, is_inside: bool = False, may_shield: bool = True) -> bool:
    """Whether two parts differ in one sign or number only, which stands inside a sum or an argument."""
    if one.kind == other.kind == Kind.NUMBER or one == tree.negate(other):
        return is_inside
    if (one.kind, one.text, len(one.children)) != (other.kind, other.text, len(other.children)):
        return False
    changed = [at for at, child in enumerate(one.children) if child != other.children[at]]
    # The limits of a sum move when a term is taken out of it.
    if len(changed) != 1 or one.kind == Kind.SYMBOL or (one.binds and changed[0]):
        return False
    may_shield &= not (one.kind == Kind.POWER and changed[0])
    is_inside |= may_shield and one.kind in SHIELDS
    return _is_shielded(one.children[changed[0]], other.children[changed[0]], is_inside, may_shield)


def _likenesses(before: Sides, sides: Sides, copy: Node) -> dict[str, bool]:
    """Ways in which the change may be one of several that belong together."""
    left, earlier = sides[0], before[0]
    # A theory's own notation, such as a mean or an integral over a region, may hide a change of variable.
    is_wrapped = any(theory.signs((copy, copy)) for theory in theories())
    return {
        "reindexed": is_wrapped or not copy.free <= sides[0].free | sides[1].free,
        "other-root": tree.IMAGINARY in copy.parts or any(tree.unsigned(own).text == "sqrt" for own in copy.children),
        "sibling-line": left != earlier and (left.kind, left.size) == (earlier.kind, earlier.size),
    }


def _evidence(judged: Judged, original: Node, copy: Node, likenesses: dict[str, bool]) -> Evidence:
    doubts = doubts_in_words(judged.step)
    signs = {"copied-part": True, "short": copy.size < SHORT, "later-link": judged.step.is_later}
    return failing(
        remark("restated", latex(copy), latex(original)),
        check="restatement",
        method="exact",
        rule=RULE,
        signs=(*doubts, *observed(signs | likenesses)),
        marks=(Mark(Span(copy.start, copy.end), remark("stated-with", latex(copy))),) * (copy.end > copy.start),
    )
