"""A dimension check's evidence: the term at fault, and where each symbol got its dimension."""

from slipcheck.checks.dimensions.doubts import is_declared, rests_on_guess
from slipcheck.checks.dimensions.inference import MismatchError
from slipcheck.checks.dimensions.scope import DimensionScope
from slipcheck.document.step import Step
from slipcheck.evidence import Evidence, Mark, Remark, failing, holding, observed, remark
from slipcheck.expr import tree
from slipcheck.expr.dimension import DIMENSIONLESS, Basis, Dimension, Source
from slipcheck.expr.measures import dimension_named
from slipcheck.expr.printer import latex
from slipcheck.expr.tree import Node
from slipcheck.findings import Span
from slipcheck.prose.quantity_names import QUANTITIES
from slipcheck.sources.items import Item

ORIGINS = {
    Basis.DIRECTIVE: "from-directive",
    Basis.VALUE: "from-value",
    Basis.PRINTED: "from-printed",
    Basis.PROSE: "from-prose",
    Basis.CONSTANT: "from-constant",
    Basis.CONVENTION: "from-convention",
    Basis.EQUATION: "from-equation",
}

LONGEST_QUOTE, MOST_SOURCES = 48, 8


def consistent(dimension: Dimension) -> Evidence:
    return holding(remark("alike-dimensions", _named(dimension)), check="dimension", method="exact")


def inconsistent(mismatch: MismatchError, step: Step, scope: DimensionScope, items: tuple[Item, ...]) -> Evidence:
    found, wanted = _named(mismatch.found), _named(mismatch.wanted)
    node, reference = tree.unsigned(mismatch.node), mismatch.reference and tree.unsigned(mismatch.reference)
    marks: list[Mark] = []
    if reference is None:
        fault = remark("not-dimensionless", mismatch.role, _quote(node, step), found)
    elif mismatch.found.unknowns:
        fault = remark("dimensions-differ-by", _quote(node, step), _quote(reference, step), mismatch.residual)
    else:
        fault = remark("unlike-dimensions", _quote(node, step), found, _quote(reference, step), wanted)
        spans = ((_span(reference, step), wanted), (_span(node, step), found))
        marks += [Mark(span, remark("this-is", dimension, None, None)) for span, dimension in spans if span]
    sources, guessed = sorted(mismatch.residual.sources)[:MOST_SOURCES], rests_on_guess(mismatch)
    marks += [Mark(Span(0, len(items[s.item].text), s.item), _reason(s, scope)) for s in sources if s.item >= 0]
    notes = [_reason(source, scope) for source in sources if source.item < 0]
    notes += [remark("in-other-units", scope.unit_system)] * (scope.unit_system not in ("", "si"))
    notes += [remark("declare-with-dim")] * guessed
    details = {"notes": tuple(notes), "marks": tuple(marks), "focus": _span(node, step), "guessed": guessed}
    details |= {"signs": observed({"guessed-dimension": guessed}), "is_demanded": is_declared(mismatch)}
    return failing(fault, check="dimension", method="exact", rule="dimension-mismatch", **details)


def _named(dimension: Dimension) -> Remark:
    """As in "an energy (M L^2 T^-2)"."""
    if dimension == DIMENSIONLESS:
        return remark("dimensionless")
    name = next((name for name, own in QUANTITIES.items() if dimension_named(own.unit) == dimension), "")
    article = "an" if name.startswith((*"aeiou",)) else "a"
    return remark("quantity", article, name, dimension) if name else remark("of-dimension", dimension)


def origin(name: str, dimension: Dimension, source: Source) -> Remark:
    """A symbol's dimension, and why it has that."""
    is_printed_unit = source.basis == Basis.PROSE and not source.words
    why = remark("from-unit") if is_printed_unit else remark(ORIGINS[source.basis], source.words)
    return remark("has-dimension", name, _named(dimension), why)


def _reason(source: Source, scope: DimensionScope) -> Remark:
    if source.basis == Basis.CONVENTION:
        return remark("convention", source.words)
    dimension = scope.known(source.symbol)
    return origin(source.symbol, dimension, source) if dimension and source in dimension.sources else remark("inferred")


def _span(node: Node, step: Step) -> Span | None:
    """None for a made-up node, and for one that may stand in the formula before."""
    inside = node.start >= step.link.right.start and node.end <= step.link.right.end
    own = not step.continued or (inside and not any(node is part for part in tree.walk(step.sides[0])))
    return Span(node.start, node.end) if node.end > node.start and own else None


def _quote(node: Node, step: Step) -> str:
    span = _span(node, step)
    text = step.quote(span.start, span.end) if span else latex(node)
    return f"`{text}`" if len(text) <= LONGEST_QUOTE else f"`{text[: LONGEST_QUOTE - 1]}…`"
