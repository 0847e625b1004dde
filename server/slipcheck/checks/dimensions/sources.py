"""A dimension check's evidence: the term at fault, and where each symbol got its dimension."""

from slipcheck.checks.dimensions import systems
from slipcheck.checks.dimensions.audit import Audit
from slipcheck.checks.dimensions.equations import Comparison
from slipcheck.checks.dimensions.failures import Failure
from slipcheck.checks.dimensions.inference import MismatchError
from slipcheck.checks.dimensions.meanings import Meaning
from slipcheck.checks.dimensions.orders import Uneven
from slipcheck.checks.dimensions.relations import Setting
from slipcheck.checks.dimensions.repairs import Repair, edit_for, spelled
from slipcheck.checks.dimensions.signs import Signs, is_declared
from slipcheck.checks.dimensions.signs.constants import missing_constants
from slipcheck.checks.dimensions.signs.place import is_in_other_units
from slipcheck.document.account import Judged
from slipcheck.document.step import Step, try_reading
from slipcheck.evidence import Evidence, Mark, Remark, failing, holding, observed, remark
from slipcheck.expr import tree
from slipcheck.expr.dimension import DIMENSIONLESS, Basis, Dimension, Source, is_product_of
from slipcheck.expr.measures import dimension_named
from slipcheck.expr.printer import latex
from slipcheck.expr.tree import Kind, Node
from slipcheck.findings import Span
from slipcheck.prose.cues import Cue
from slipcheck.prose.quantity_names import QUANTITIES

ORIGINS = {
    Basis.DIRECTIVE: "from-directive",
    Basis.VALUE: "from-value",
    Basis.PRINTED: "from-printed",
    Basis.UNIT: "from-unit",
    Basis.USAGE: "from-usage",
    Basis.PROSE: "from-prose",
    Basis.CONSTANT: "from-constant",
    Basis.CONVENTION: "from-convention",
    Basis.EQUATION: "from-equation",
    Basis.SCALING: "from-scaling",
}
GUESSED = frozenset({Basis.UNIT, Basis.PROSE, Basis.CONSTANT, Basis.CONVENTION, Basis.USAGE, Basis.SCALING})
LONGEST_QUOTE, MOST_SOURCES, MOST_REPAIRS = 48, 8, 3


def consistent(dimension: Dimension) -> Evidence:
    return holding(remark("alike-dimensions", _named(dimension)), check="dimension", method="exact")


def inconsistent(audit: Audit, failure: Failure, signs: Signs) -> Evidence:
    relation, repairs = failure.relation, failure.repairs
    meanings = {name: failure.chosen[name] for name in failure.blamed}
    evidence = mismatched(audit, failure.mismatch, relation.step, relation.setting, meanings)
    # Which of several factors is at fault cannot be told from dimensions.
    likeliest = [own for own in repairs if own.is_slip_of_a_power == repairs[0].is_slip_of_a_power]
    is_clear = sum(own.rank == repairs[0].rank for own in repairs) == 1
    # The rest of its chain may go on from the slip.
    is_last = not any(own.step.is_later for own in audit.account.judged[relation.position + 1 :][:1])
    fix = edit_for(likeliest[0], relation) if is_clear and is_last else None
    notes = [_offer(own, failure) for own in likeliest[:MOST_REPAIRS]] if repairs else _missing(audit, failure)
    return evidence._replace(signs=signs.seen, is_demanded=signs.is_demanded, fix=fix, notes=(*notes, *evidence.notes))


def _offer(repair: Repair, failure: Failure) -> Remark:
    old = _quote(repair.node, failure.relation.step)
    if repair.new == 0:
        return remark("matches-without", old)
    new = spelled(repair, failure.relation) or latex(tree.power(repair.base, tree.number(repair.new)))
    return remark("matches-with", " ".join(new.split()), old)


def _missing(audit: Audit, failure: Failure) -> list[Remark]:
    """As in "it matches with a factor `c^2`"."""
    mismatch, missing = failure.mismatch, missing_constants(audit, failure)
    unity = audit.unity(failure.relation.setting)
    for power in (1, -1, 2, -2, 3, -3, 4, -4, 5, -5) if len(missing) == 1 else ():
        if is_product_of(mismatch.residual * missing[0].dimension ** power, unity):
            factor = latex(tree.power(tree.symbol(missing[0].symbols[0]), tree.number(power)))
            return [remark("matches-times", _quote(tree.unsigned(mismatch.node), failure.relation.step), factor)]
    return []


def of_uneven_derivative(judged: Judged, uneven: Uneven) -> Evidence:
    cues, span = judged.step.cues, Span(uneven.fraction.start, uneven.fraction.end)
    seen = {
        "uneven-derivative": True,
        "several-variables": uneven.may_be_a_measure,
        "value-holds": judged.evidence.holds,
        "mistake": Cue.MISTAKE in cues,
    }
    fault = remark("unlike-orders", uneven.above, uneven.below)
    return failing(
        fault, check="dimension", method="exact", rule="dimension-mismatch", focus=span, signs=observed(seen)
    )


def compared(audit: Audit, position: int, setting: Setting, comparison: Comparison) -> Evidence:
    """An equation between printed dimensions."""
    step, (left, right) = audit.account.judged[position].step, comparison
    if is_product_of(left / right, audit.unity(setting)):
        return consistent(right)
    nodes = [Node(Kind.OPAQUE, "", (), side.start, side.end) for side in (step.link.left, step.link.right)]
    mismatch = MismatchError(nodes[1], right, nodes[0], left, "")
    usual = [own.dimension for own in systems.DROPPED[:-2] if not own.topic or own.topic in audit.topics]
    is_open = not setting.system and mismatch.residual.sources
    seen = {
        "stated-dimensions": True,
        "exercise": Cue.EXERCISE in step.cues,
        "scaled-variables": is_open and is_in_other_units(audit, setting),
        "dropped-constant": is_open and is_product_of(mismatch.residual, (*audit.unity(setting), *usual)),
    }
    return mismatched(audit, mismatch, step, setting, {})._replace(
        signs=observed(seen), is_demanded=is_declared(mismatch)
    )


def mismatched(
    audit: Audit, mismatch: MismatchError, step: Step, setting: Setting, meanings: dict[str, Meaning]
) -> Evidence:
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
    items, system = audit.account.passage.items, systems.named_system(setting.system, audit.topics)
    reasons = {source_of(name, own.dimension): origin(name, own) for name, own in sorted(meanings.items())}
    reasons |= {
        own: remark("convention", own.words)
        for own in sorted(mismatch.residual.sources)
        if own.basis == Basis.CONVENTION and own not in reasons
    }
    shown = list(reasons.items())[:MOST_SOURCES]
    marks += [Mark(Span(0, len(items[own.item].text), own.item), reason) for own, reason in shown if own.item >= 0]
    guessed = any(source.basis in GUESSED for source in mismatch.residual.sources)
    notes = [reason for own, reason in shown if own.item < 0]
    notes += [remark("in-other-units", system)] * (system not in ("", "si"))
    notes += [remark("with-constants-of-one", tuple(own.symbols[0] for own in audit.left_out))] * bool(audit.left_out)
    notes += [remark("declare-with-dim")] * guessed
    details = {"notes": tuple(notes), "marks": tuple(marks), "focus": _span(node, step), "guessed": guessed}
    return failing(fault, check="dimension", method="exact", rule="dimension-mismatch", **details)


def _named(dimension: Dimension) -> Remark:
    """As in "an energy (M L^2 T^-2)"."""
    if dimension == DIMENSIONLESS:
        return remark("dimensionless")
    name = next((name for name, own in QUANTITIES.items() if dimension_named(own.unit) == dimension), "")
    article = "an" if name.startswith((*"aeiou",)) else "a"
    return remark("quantity", article, name, dimension) if name else remark("of-dimension", dimension)


def source_of(name: str, dimension: Dimension) -> Source:
    """An inferred dimension also cites all that its equation rested on."""
    own = [source for source in dimension.sources if source.symbol == name]
    return max(own or dimension.sources, key=lambda source: (source.basis == Basis.EQUATION, source.item, source))


def origin(name: str, meaning: Meaning) -> Remark:
    """A symbol's dimension, and why it has that."""
    source = source_of(name, meaning.dimension)
    why = remark(ORIGINS[source.basis], source.words)
    others = meaning.votes - (source.basis == Basis.EQUATION)
    why = remark("borne-out" if others == 1 else "borne-out-often", why, others) if others > 0 else why
    return remark("has-dimension", name, _named(meaning.dimension), why)


def _span(node: Node, step: Step) -> Span | None:
    """None for a made-up node, and for one that may stand in the formula before."""
    inside = node.start >= step.link.right.start and node.end <= step.link.right.end
    before = (try_reading((step.link.left, step.link.right), step.lexicon) or ())[:1] if step.continued else ()
    own = not step.continued or (inside and not any(node is part for part in tree.walk(*before)))
    return Span(node.start, node.end) if node.end > node.start and own else None


def _quote(node: Node, step: Step) -> str:
    span = _span(node, step)
    text = step.quote(span.start, span.end) if span else latex(node)
    return f"`{text}`" if len(text) <= LONGEST_QUOTE else f"`{text[: LONGEST_QUOTE - 1]}…`"
