"""The dimension check: relations constrain their symbols, and the first to contradict earlier ones is at fault."""

import re
from collections import Counter
from dataclasses import dataclass, field, replace

from slipcheck.checks.dimensions import doubts
from slipcheck.checks.dimensions import equations as printed
from slipcheck.checks.dimensions.directives import read_dim, read_units
from slipcheck.checks.dimensions.inference import Inference, MismatchError, coefficients, is_lone_logarithm
from slipcheck.checks.dimensions.scope import DimensionScope
from slipcheck.checks.dimensions.sources import consistent, inconsistent
from slipcheck.document.account import Account, Judged, Review
from slipcheck.document.step import Sides, Step, try_reading
from slipcheck.evidence import Evidence, remark
from slipcheck.expr import tree
from slipcheck.expr.dimension import Basis, Solver, Source
from slipcheck.expr.errors import UnreadableError
from slipcheck.expr.exact import is_bare
from slipcheck.expr.measures import dimension_named
from slipcheck.expr.tree import Kind, Node
from slipcheck.findings import Label, Span
from slipcheck.languages import GRAMMAR
from slipcheck.limits import LimitError
from slipcheck.lower.lowering import has_integration_constant
from slipcheck.prose import cues
from slipcheck.prose.cues import Cue
from slipcheck.prose.quantities import Description, describe_symbols, name_of_quantity
from slipcheck.prose.quantity_names import QUANTITIES
from slipcheck.prose.unit_systems import unit_topics
from slipcheck.read.directives import DirectiveError
from slipcheck.read.members import read_quietly
from slipcheck.sources.items import ItemKind

RESCALING, ABOUT_DIMENSIONS = re.compile(GRAMMAR["rescaling"]), re.compile(GRAMMAR["dimension"])
UNIT_QUANTITY = re.compile(r"(?<!per )\bunit (mass|length|radius|charge|speed|density|area|volume|frequency)")
NUMBER_IN_PROSE = re.compile(r"(?<![\w.])\d[\d.,]* ?-?(?:[ck]?m|k?g|s|ft|lb|[a-z]*(?:met|gram|sec|feet|inch|lit))")
CONSTANT_LETTERS = frozenset({"e", "i", "j", "I", r"\pi"})
# Prose that leads to this many alarms was misread, or its symbol has been reused.
MOST_ALARMS = 2


@dataclass
class Audit:
    """The state of a walk through a passage."""

    account: Account
    scope: DimensionScope
    review: Review = field(default_factory=Review)
    blamed: dict[int, frozenset[Source]] = field(default_factory=dict)  # the prose behind each alarm
    before_chain: Solver = field(default_factory=Solver)  # what was inferred before the current chain
    in_dimensions: bool = False  # the current chain relates dimensions rather than values


def review(account: Account) -> Review:
    with account.guard("dimensions") as refusal:
        return Review(cacheable=False) if refusal else audit_passage(account, len(account.passage.items)).review


def audit_passage(account: Account, end: int, described: bool = False) -> Audit:
    """Walk through the items before `end`, and if `described` on to the words that speak of that one."""
    audit = Audit(account, DimensionScope(account.passage.outline.topics))
    descriptions = _descriptions(account)
    directives = {index: (name, rest) for index, name, rest in account.directives if name in ("dim", "units")}
    claims: dict[int, list[int]] = {}
    for position, judged in enumerate(account.judged):
        claims.setdefault(judged.item, []).append(position)
    resets = set(account.resets)
    for index in range(account.passage.distant, end + described):
        if index in resets:
            audit.scope.reset()
        _read_words(audit, index)
        if index in directives:
            _directive(audit, index, *directives[index])
        audit.scope.expire(index)
        for description in descriptions.get(index, ()):
            audit.scope.describe(description)
        for position in claims.get(index, ()) if index < end else ():
            if evidence := _claim(audit, position, account.judged[position]):
                audit.review.evidence[position] = evidence
    _note_repeated_alarms(audit)
    return audit


def _descriptions(account: Account) -> dict[int, list[Description]]:
    """By the item from which each holds: a "where" clause speaks of the formulas before it in its sentence."""
    prose, items = account.prose, account.passage.items
    found: dict[int, list[Description]] = {}
    for description in describe_symbols(items, prose, account.formulas):
        first, start = description.item, prose.sentence(description.item)[0]
        while first > account.passage.distant and prose.offsets[first - 1] >= start:
            first -= 1
        follows_display = first > 0 and items[first - 1].kind == ItemKind.DISPLAY
        if follows_display and re.match(r"\W*(?:here|where)\b", prose.text[start : start + 12]):
            first -= 1
        if items[first].kind == ItemKind.BOUNDARY and first < description.item:
            first += 1
        found.setdefault(first, []).append(description)
    return found


def _read_words(audit: Audit, index: int) -> None:
    """Take in what the text says of units, up to the end of the item's sentence."""
    scope, prose, items = audit.scope, audit.account.prose, audit.account.passage.items
    last, end = index, prose.sentence(index)[1]
    while last + 1 < min(len(items), index + 8) and prose.offsets[last] < end:
        last += 1
    scope.topics |= unit_topics(items[index : last + 1])
    words = prose.text[
        prose.offsets[index - 1] if index else 0 : max(min(end, prose.offsets[last]), prose.offsets[index])
    ]
    scope.rescaled |= bool(RESCALING.search(words))
    scope.numerical |= bool(NUMBER_IN_PROSE.search(words) or re.search(r"\\(?:SI|qty)\b", items[index].prose))
    for name in UNIT_QUANTITY.findall(cues.plain(items[index].prose)):
        scope.normalized.append(dimension_named(QUANTITIES[name].unit))
    if items[index].kind == ItemKind.INLINE and not scope.numerical and re.match(r"\W*\d", items[index].text):
        numbers = (read_quietly(side.run) for side in audit.account.formulas[index].loose)
        scope.numerical |= any(node is not None and not node.free for node in numbers)


def _directive(audit: Audit, index: int, name: str, rest: str) -> None:
    scope, item = audit.scope, audit.account.passage.items[index]
    try:
        if name == "units":
            scope.system = read_units(rest)
        else:
            for symbol, dimension in read_dim(rest, item).items():
                # What was inferred from the symbol's old dimension no longer holds.
                if scope.symbols[symbol].declared not in (None, dimension):
                    scope.open.clear()
                scope.set(symbol, declared=dimension.citing(Source(Basis.DIRECTIVE, symbol, index)))
        scope.rescaled = False
    except DirectiveError as error:
        audit.review.problems.append(Label(Span(0, len(item.text), index), str(error)))


def _claim(audit: Audit, position: int, judged: Judged) -> Evidence | None:
    step, scope = judged.step, audit.scope
    if not step.is_later:
        audit.before_chain = scope.solver.copy()
        audit.in_dimensions = printed.is_dimension_of(step.link.left.run)
    if judged.ignored or step.link.left.hedged or step.link.right.hedged or Cue.MISTAKE in step.cues:
        return None
    if step.link.sign == r"\propto":
        return None
    if audit.in_dimensions:
        return _printed_dimensions(audit, judged)
    quantities = scope.symbols.only(CONSTANT_LETTERS.__contains__)
    if quantities.values:
        step = replace(step, lexicon=replace(step.lexicon, symbols=step.lexicon.symbols.merged(quantities)))
    sides = try_reading((step.link.left, step.link.right), step.lexicon)
    if (
        sides is None
        or Cue.UPDATE in step.cues
        or _gives_a_value(audit, judged, sides)
        or not _has_sources(scope, sides)
    ):
        return None
    inference = _inference(scope, sides)
    mismatch = _mismatch(inference, sides)
    if mismatch is None:
        # What its right side implies may rule out its left, as in `q \ln q = x`. Then a unit is hidden somewhere.
        if _mismatch(inference, sides[:1]):
            return None
        _learn(audit, judged, sides, inference)
        dimension = inference.solver.resolve(inference.of(sides[0]))
        checked = inference.complete and not dimension.unknowns and (dimension.sources or Kind.UNIT in sides[0].kinds)
        return consistent(dimension) if checked and (sides[1] == tree.ZERO or not is_bare(sides[1])) else None
    evidence = None
    is_reported = step.is_later and _mismatch(_inference(scope, sides), sides[:1])
    if not is_reported and _is_slip(audit, judged, step, sides, mismatch):
        audit.blamed[position] = frozenset(own for own in mismatch.residual.sources if own.basis == Basis.PROSE)
        evidence = inconsistent(mismatch, step, scope, audit.account.passage.items)
    elif not is_reported and _mismatch(_inference(scope, sides, lenient=True), sides):
        # The text is not using these symbols as we thought.
        for source in mismatch.residual.sources:
            scope.forget(source.symbol)
    # Any member of the chain may be the wrong one.
    scope.solver = audit.before_chain.copy() if step.is_later else scope.solver
    return evidence


def _has_sources(scope: DimensionScope, sides: Sides) -> bool:
    """With nothing known, every symbol could be dimensionless."""
    if scope.symbols.values or scope.solver.rows:
        return True
    return any(Kind.UNIT in side.kinds or any(map(scope.known, side.free)) for side in sides)


def _gives_a_value(audit: Audit, judged: Judged, sides: Sides) -> bool:
    """Take note of `m = 2 kg`, `m = 1` and "let x = ...", which say anew what a symbol is."""
    scope, step, name, value = audit.scope, judged.step, name_of_quantity(sides[0]), sides[1]
    if not name or (step.is_later and value.free):
        return False
    known = scope.known(name)
    if is_bare(value):
        if known and value == tree.ONE and step.link.sign in ("=", r"\equiv"):
            scope.normalized.append(known)
        scope.numerical |= value != tree.ZERO
        return True
    if scope.symbols[name].declared or step.is_later:
        return False
    if not value.free and len(tree.find(Kind.UNIT, value)) == 1:
        inference = _inference(scope, sides)
        if not _mismatch(inference, (value,)):
            dimension = inference.of(value)
            scope.forget(name)
            if not dimension.unknowns and sides[0].kind == Kind.SYMBOL:
                scope.state(dimension, Source(Basis.VALUE, name, judged.item))
        scope.numerical = True
        return True
    start = audit.account.prose.sentence(judged.item)[0]
    described = known and any(s.item >= 0 and audit.account.prose.offsets[s.item] >= start for s in known.sources)
    if (Cue.PREMISE in step.cues and not described) or (known is None and not scope.has_directives):
        scope.forget(name)
    return False


def _inference(scope: DimensionScope, sides: Sides, lenient: bool = False) -> Inference:
    measured = any(scope.symbols[name].measured for side in sides for name in side.free)
    numerical = (scope.numerical and not scope.has_directives) or measured
    return Inference(
        scope.lookup,
        scope.solver.copy(),
        scope.unity,
        lambda number: lenient and doubts.looks_measured(number, sides, numerical),
        dummies=lenient,
        logarithms=is_lone_logarithm(sides) and not any(map(has_integration_constant, sides)),
    )


def _mismatch(inference: Inference, sides: Sides) -> MismatchError | None:
    """A side that is only a number has its unit left out."""
    try:
        inference.alike([term for side in sides if not is_bare(side) for term in tree.terms_of(side)])
    except MismatchError as mismatch:
        return mismatch
    return None


def _learn(audit: Audit, judged: Judged, sides: Sides, inference: Inference) -> None:
    """Keep what a consistent equation says of its unknown symbols, unless it may have units left out."""
    scope, step = audit.scope, judged.step
    numerical = scope.numerical and not scope.has_directives
    if any(doubts.looks_measured(number, sides, numerical) for number in coefficients(*sides)) or scope.rescaled:
        return
    if not scope.has_directives and (len(sides[0].free | sides[1].free) < 3 and Kind.UNIT not in sides[1].kinds):
        return
    if Cue.PASSING in step.cues or len(inference.solver.rows) == len(scope.solver.rows) or _is_ambiguous(step):
        return
    words = step.quote(step.link.left.start if not step.continued else step.link.start, step.link.right.end)
    source = Source(Basis.EQUATION, "", judged.item, words if len(words) <= 60 else words[:57] + "…")
    for key, row in inference.solver.rows.items():
        scope.solver.rows.setdefault(key, row.citing(source))


def _other_readings(step: Step) -> list[Sides]:
    """Read as a variable, `\\pi`, `\\Delta` or the `i` of `i \\hbar` would take up any dimension."""
    names = step.sides[0].free | step.sides[1].free
    constants = {r"\pi", r"\Delta", *["i"] * (r"\hbar" in names)} - names
    try:
        others = [reading.value for reading in step.readings()[1:]]
    except (UnreadableError, LimitError):
        return []
    return [sides for sides in others if all(constants.isdisjoint(side.free) for side in sides)]


def _is_ambiguous(step: Step) -> bool:
    """Whether a slash or a prime leaves the dimensions open to doubt."""
    text = step.quote(step.link.left.start, step.link.right.end)
    return "'" in text or bool(re.search(r"/\s*(?:\\[a-zA-Z]+|\w)[^-+=()]*[,*]", text))


def _is_slip(audit: Audit, judged: Judged, step: Step, sides: Sides, mismatch: MismatchError) -> bool:
    scope = audit.scope
    holds = judged.evidence.holds
    if (holds or Cue.EXERCISE in step.cues) and not doubts.is_declared(mismatch):
        return False
    for reading in (sides, *_other_readings(step)):
        found = _mismatch(_inference(scope, reading, lenient=True), reading)
        if found is None or doubts.is_excused(found, reading, scope):
            return False
    return True


def _printed_dimensions(audit: Audit, judged: Judged) -> Evidence | None:
    scope, step, link = audit.scope, judged.step, judged.step.link
    inference = _inference(scope, ())
    sides = (link.left, link.right)
    try:
        left, right = (
            printed.read_side(side.run, inference.of, side is link.left and not step.is_later) for side in sides
        )
    except MismatchError:
        return None
    prose = audit.account.prose
    announced = ABOUT_DIMENSIONS.search(
        prose.text, max(prose.offsets[judged.item] - 400, 0), prose.offsets[judged.item]
    )
    if left is None or right is None or not link.right.run or link.sign not in ("=", r"\equiv"):
        return None
    # `[x] = 1` and `[A] = M` have other meanings.
    if (
        not announced
        and not right.unknowns
        and len(right.powers) < 2
        and link.right.run[0].kind in ("number", "letter")
    ):
        return None
    left, right = map(inference.solver.resolve, (left, right))
    subject = None if step.is_later else read_quietly(link.left.run[0].parts[0])
    name = name_of_quantity(subject) if subject else ""
    known = not (left / right).unknowns
    if name and not right.unknowns and (not known or any(s.basis == Basis.PRINTED for s in left.sources)):
        scope.state(right, Source(Basis.PRINTED, name, judged.item))
        return None
    nodes = [Node(Kind.OPAQUE, "", (), side.start, side.end) for side in sides]
    if inference.equate(left, right):
        scope.solver = inference.solver
        return consistent(right) if known else None
    mismatch = MismatchError(nodes[1], right, nodes[0], left, "")
    if Cue.EXERCISE in step.cues or doubts.is_other_system(mismatch, scope):
        return None
    return inconsistent(mismatch, step, scope, audit.account.passage.items)


def _note_repeated_alarms(audit: Audit) -> None:
    formulas = {(source, audit.account.judged[at].item) for at, sources in audit.blamed.items() for source in sources}
    counts = Counter(source for source, _ in formulas)
    for position, sources in audit.blamed.items():
        if any(counts[source] > MOST_ALARMS for source in sources):
            audit.review.evidence[position] = audit.review.evidence[position].with_signs(remark("misread-description"))
