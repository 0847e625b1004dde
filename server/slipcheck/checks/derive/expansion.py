"""An approximation whose right side is a polynomial, as the expansion for a small variable."""

from dataclasses import replace

from slipcheck.checks.values import equality
from slipcheck.document.step import Step
from slipcheck.evidence import Evidence, observed, remark
from slipcheck.expr import tree
from slipcheck.expr.facts import symbols_behind
from slipcheck.expr.tree import Kind, Node
from slipcheck.prose.cues import Cue
from slipcheck.read.letters import USUAL_VARIABLES
from slipcheck.read.reader import parse_text

SMALL = (r"\epsilon", r"\varepsilon", r"\delta", "h", *USUAL_VARIABLES)
MOST_VARIABLES, HIGHEST_ORDER = 3, 8


def as_expansion(step: Step) -> Evidence | None:
    """It holds if the sides agree to the order that the right one shows."""
    left, right = step.sides
    names = symbols_behind(step.facts, left.free)
    if Cue.ELSEWHERE in step.cues:
        return None
    if not symbols_behind(step.facts, right.free) <= names or any(
        "." in own.text for own in tree.find(Kind.NUMBER, right)
    ):
        return None
    orders = {name: order for name in right.free & names if 0 < (order := _degree(right, name)) <= HIGHEST_ORDER}
    likeliest = sorted(orders, key=lambda name: (SMALL.index(name) if name in SMALL else len(SMALL), name))
    failed = []
    for name in likeliest[:MOST_VARIABLES]:
        evidence = equality.check(_with_order_term(step, name, orders[name]))
        if evidence and evidence.holds:
            return evidence._replace(found=remark("by-expansion", name))
        signs = observed({"found-by-search": True, "unnamed-way": Cue.SMALL not in step.cues})
        failed.append(evidence and evidence.with_signs(*signs))
    return failed[0] if failed and (len(failed) == 1 or likeliest[0] in SMALL) else None


def _with_order_term(step: Step, name: str, order: int) -> Step:
    side = step.link.right
    term = tuple(
        piece._replace(start=side.end, end=side.end) for piece in parse_text(f"+O({{{name}}}^{{{order + 1}}})")
    )
    link = replace(step.link, sign="=", right=replace(side, run=side.run + term))
    # As a later link it is a rewriting, even if its left side is a name.
    link, facts = replace(link, position=1), replace(step.facts, equations=())
    return replace(step, link=link, facts=facts, cues=step.cues - {Cue.APPROXIMATION}, previous=None, cited=())


def _degree(node: Node, name: str) -> int:
    """Past the highest order if it is no polynomial in that name."""
    if name not in node.free:
        return 0
    if node.kind == Kind.SYMBOL:
        return 1
    degrees = [_degree(child, name) for child in node.children]
    if node.kind in (Kind.ADD, Kind.NEGATE) or (node.kind == Kind.DIVIDE and not degrees[1]):
        return max(degrees)
    if node.kind == Kind.POWER and node.children[1].text.isdigit():
        return degrees[0] * int(node.children[1].text)
    return sum(degrees) if node.kind == Kind.MULTIPLY else HIGHEST_ORDER + 1
