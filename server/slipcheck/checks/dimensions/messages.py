"""The words of a dimension check: the term at fault, and where each symbol got its dimension."""

from slipcheck.checks.dimensions.doubts import rests_on_guess
from slipcheck.checks.dimensions.inference import MismatchError
from slipcheck.checks.dimensions.scope import DimensionScope, in_words, origin
from slipcheck.document.step import Step
from slipcheck.expr import tree
from slipcheck.expr.dimension import Basis, Dimension, Source
from slipcheck.expr.printer import latex
from slipcheck.expr.tree import Node
from slipcheck.findings import Label, Outcome, Span
from slipcheck.results import Verdict
from slipcheck.sources.items import Item

LONGEST_QUOTE, MOST_SOURCES = 48, 8


def consistent(dimension: Dimension) -> Outcome:
    return Outcome("dimension", Verdict.VERIFIED, f"both sides are {in_words(dimension)}", "exact")


def refutation(mismatch: MismatchError, step: Step, scope: DimensionScope, items: tuple[Item, ...]) -> Outcome:
    found, wanted = mismatch.found, mismatch.wanted
    node, reference = tree.unsigned(mismatch.node), mismatch.reference and tree.unsigned(mismatch.reference)
    labels: list[Label] = []
    if reference is None:
        message = f"{mismatch.role} must be dimensionless, but {_quote(node, step)} is {in_words(found)}"
    elif found.unknowns:
        message = f"{_quote(node, step)} and {_quote(reference, step)} differ in dimension by {mismatch.residual}"
    else:
        message = f"{_quote(node, step)} is {in_words(found)}, but {_quote(reference, step)} is {in_words(wanted)}"
        for part, dimension in ((reference, wanted), (node, found)):
            labels += [Label(span, f"this is {in_words(dimension)}") for span in [_span(part, step)] if span]
    sources = sorted(mismatch.residual.sources)[:MOST_SOURCES]
    labels += [Label(Span(0, len(items[s.item].text), s.item), _reason(s, scope)) for s in sources if s.item >= 0]
    notes = [_reason(source, scope) for source in sources if source.item < 0]
    notes += [f"they differ in {scope.unit_system} units too"] if scope.unit_system not in ("", "si") else []
    guessed = rests_on_guess(mismatch)
    return Outcome(
        "dimension",
        Verdict.REFUTED,
        message,
        "exact",
        "dimension-mismatch",
        "warning" if guessed else "error",
        notes=(*notes, *["if a symbol means something else here, declare it with `dim`"] * guessed),
        labels=tuple(labels),
        focus=_span(node, step),
    )


def _span(node: Node, step: Step) -> Span | None:
    """None for a made-up node, and for one that may stand in the formula before."""
    inside = node.start >= step.link.right.start and node.end <= step.link.right.end
    own = not step.continued or (inside and not any(node is part for part in tree.walk(step.sides[0])))
    return Span(node.start, node.end) if node.end > node.start and own else None


def _quote(node: Node, step: Step) -> str:
    span = _span(node, step)
    text = step.quote(span.start, span.end) if span else latex(node)
    return f"`{text}`" if len(text) <= LONGEST_QUOTE else f"`{text[: LONGEST_QUOTE - 1]}…`"


def _reason(source: Source, scope: DimensionScope) -> str:
    if source.basis == Basis.CONVENTION:
        return source.words
    dimension = scope.known(source.symbol)
    if dimension is None or source not in dimension.sources:
        return "dimensions were inferred from this"
    return f"`{source.symbol}` is {in_words(dimension)}, {origin(source)}"
