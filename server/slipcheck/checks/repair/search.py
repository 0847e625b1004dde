"""The search for one small edit that makes a step true. It is the best sign of a slip, and the quick fix."""

import math
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property, lru_cache, partial
from itertools import chain, combinations, islice, product
from typing import NamedTuple

from slipcheck.checks.lonely import count_names, lonely_names
from slipcheck.checks.repair import edits
from slipcheck.checks.repair.edits import Edit, Site
from slipcheck.checks.trials import Trial, attempt, branches, imposing, lowered
from slipcheck.document.step import Sides, Step, try_reading
from slipcheck.evidence import Remark, remark
from slipcheck.expr import tree
from slipcheck.expr.errors import OutOfWorkError, UndecidedError, UndefinedError
from slipcheck.expr.facts import head_name
from slipcheck.expr.functions import FUNCTIONS
from slipcheck.expr.tree import Kind, Node
from slipcheck.findings import Label
from slipcheck.limits import LimitError
from slipcheck.lower.domains import symbols_of
from slipcheck.lower.lowering import lower
from slipcheck.numeric.backends import BALLS, precision
from slipcheck.numeric.compare import BITS, differences, observe, points_at
from slipcheck.numeric.endpoints import failing_end
from slipcheck.numeric.evaluate import Budget, Point
from slipcheck.numeric.matrices import Value, entries
from slipcheck.numeric.problem import Problem
from slipcheck.parse.links import read_formula
from slipcheck.sources.tex.pinpoint import pinpoint

LARGEST_SIDE, MOST_NUMBERS = 260, 6
MOST_SMALL_EDITS = 120
SMALL_FACTORS = tuple(tree.number(Fraction(factor)) for factor in ("2", "1/2", "3", "4", "6"))
CLOSE = 1e-11
UNMOVABLE = tree.BINDERS | {Kind.OPAQUE, Kind.KET, Kind.TENSOR, Kind.ORDER, Kind.DIFFERENTIAL}
PLAIN_KINDS = frozenset(
    {Kind.NUMBER, Kind.CONSTANT, Kind.ADD, Kind.NEGATE, Kind.MULTIPLY, Kind.DIVIDE, Kind.POWER, Kind.FUNCTION}
    | {Kind.MATRIX, Kind.DOT, Kind.CROSS}
)


@dataclass(frozen=True)
class Repair:
    edit: Edit
    side: int
    sides: Sides  # after the edit


class Repairs(NamedTuple):
    first: Repair | None = None  # the most usual edit that makes the step hold
    accepted: Repair | None = None  # the first that the caller accepts


def repaired(sides: Sides, side: int, edit: Edit) -> Repair:
    changed = edits.applied(sides[side], edit.site.path, edit.new)
    return Repair(edit, side, (sides[0], changed) if side else (changed, sides[1]))


def small_repairs(step: Step, sides: Sides) -> Iterator[Repair]:
    """Each changed sign, digit or small factor, for a check that has no gap to measure and must try them all."""
    source = step.formula.text
    for side in (1,) if step.continued else (1, 0):
        places = edits.sites(sides[side])
        found = chain(
            (edit for change in (edits.signs, edits.digits) for site in places for edit in change(site, source)),
            (edits.scaled(site, factor, source) for factor in SMALL_FACTORS for site in places if site.is_term),
        )
        yield from (repaired(sides, side, edit) for edit in islice(found, MOST_SMALL_EDITS))


@dataclass(frozen=True)
class Probe:
    """Measures the gap that an edit leaves, at the point where the sides were seen to differ."""

    step: Step
    trial: Trial
    problem: Problem
    point: Point
    sides: Sides
    budget: Budget
    lonely: frozenset[str] = field(default=tree.NO_NAMES, kw_only=True)
    is_wanted: Callable[[Repair], bool] = field(default=bool, kw_only=True)  # the others are not worth a lowering
    gaps: dict[Sides, complex | None] = field(default_factory=dict, init=False)  # several kinds of edit can coincide

    def closes(self, side: int, edit: Edit, start: complex) -> bool:
        # To help, the edit must take each lonely name away or give it a partner.
        if self.lonely and not self.lonely <= edit.site.node.mentions | edit.new.mentions:
            return False
        repair = repaired(self.sides, side, edit)
        # Nor may it bring in a name that was only a bound variable.
        if not repair.sides[side].free <= self._names:
            return False
        if self.lonely and 1 in map(count_names(repair.sides).get, self.lonely):
            return False
        gap = self.gap(repair.sides) if self.is_quick(*repair.sides) or self.is_wanted(repair) else None
        return gap is not None and abs(gap) <= CLOSE * abs(start)

    @cached_property
    def _names(self) -> frozenset[str]:
        names = symbols_of((*self.sides, *self.problem.sides))
        return frozenset(names).union(*(fact.free for fact in self.trial.used))

    def edited(self, side: int, edit: Edit) -> Sides:
        return repaired(self.sides, side, edit).sides

    def gap(self, sides: Sides) -> complex | None:
        if sides not in self.gaps:
            self.gaps[sides] = self.measure(sides)
        return self.gaps[sides]

    def measure(self, sides: Sides) -> complex | None:
        try:
            point, plain = self._lowered(sides)
            if any(Kind.ORDER in side.kinds for side in sides):
                problem = replace(self.problem, sides=plain)
                return complex(not all(seen.agrees for seen in observe(problem, point.sample, self.budget)))
            values = list(map(point.finite, plain))
            return min(
                [_weighted(differences(point, *values[at : at + 2])) for at in range(0, len(values), 2)], key=abs
            )
        except OutOfWorkError:
            raise
        except (UndecidedError, UndefinedError, LimitError, IndexError):
            return None

    @cached_property
    def _pinned(self) -> Point | None:
        """The point, with the value of each name and operator in the sides. Edits around those need no lowering."""
        if self.problem.differentiated_by or len(self.problem.sides) > 2:
            return None
        atoms = list(dict.fromkeys(atom for side in self.sides for atom in _atoms(side)))
        try:
            problem = lower((*self.sides, *atoms), self.trial.facts, self.trial.options)
            if problem.sides[:2] != self.problem.sides or problem.unknown != self.problem.unknown:
                return None
            values = {atom: self.point.finite(plain) for atom, plain in zip(atoms, problem.sides[2:], strict=True)}
            point = replace(self.point, pinned=values, known={})
            # A sealed product of arrays is no product of its factors' values.
            pairs = zip(self.sides, problem.sides, strict=False) if self.trial.options.sealed else ()
            return point if all(point.scalar(own).overlaps(self.point.scalar(whole)) for own, whole in pairs) else None
        except (UndecidedError, UndefinedError, LimitError):
            return None

    def is_quick(self, *sides: Node) -> bool:
        point = self._pinned
        return point is not None and all(atom in point.pinned for side in sides for atom in _atoms(side))

    def _lowered(self, sides: Sides) -> tuple[Point, Sides]:
        if sides == self.sides:
            return self.point, self.problem.sides
        if self._pinned and self.is_quick(*sides):
            return self._pinned, sides
        self.budget.spend(0)
        problem = lowered(_branches(self.step, self.trial, sides), self.trial.facts, self.trial.options, self.budget)
        same = problem.unknown == self.problem.unknown and problem.model == self.point.model
        point = self.point if same else points_at(problem, self.point.sample, self.budget)[0]
        # The side that was not edited keeps its identity, and so its remembered value.
        kept = (next((own for own in self.problem.sides if own == side), side) for side in problem.sides)
        return point, tuple(kept)

    def value(self, node: Node) -> complex | None:
        return self.gap((node, tree.ZERO)) if self.is_quick(node) else None


def _weighted(gaps: tuple[Value, ...]) -> complex:
    """One number that serves for arrays too."""
    return sum([complex(gap) * math.sqrt(1 + at) for at, gap in enumerate(gaps)], 0j)


@lru_cache(maxsize=1024)
def _atoms(node: Node) -> list[Node]:
    """The largest parts that only lowering can give a value."""
    if node.kind in PLAIN_KINDS and not (node.kind == Kind.FUNCTION and FUNCTIONS[node.text].formula):
        return [atom for child in node.children for atom in _atoms(child)]
    # The number of a sum's terms is a factor that is easily lost.
    return [node, *(end for end in node.children[3:] if node.kind == Kind.SUM and end.kind == Kind.SYMBOL)]


def find_repair(
    step: Step,
    trial: Trial,
    budget: Budget,
    accept: Callable[[Repair], bool] = bool,
    slight: bool = False,
    right_only: bool = False,
    with_first: bool = False,
) -> Repairs:
    """Edits of the right side come first, since that is the one that the step wrote.

    With `slight`, only a sign or a digit is changed. Only `with_first` is an edit sought that is not accepted.
    """
    sides, first = trial.reading.value[:2], None
    if trial.problem is None or trial.comparison is None or max(side.size for side in sides) > LARGEST_SIDE:
        return Repairs()
    lonely = lonely_names(trial.reading.value, trial.problem)
    # No sign or digit helps a lonely name, and no edit reaches those of more than two terms.
    if sum(not lonely.isdisjoint(term.free) for side in sides for term in tree.terms_of(side)) > (0 if slight else 2):
        return Repairs()
    point = replace(trial.comparison.witness.point, watching=False, known={}, drawn={}, budget=budget)

    def is_wanted(repair: Repair) -> bool:
        return (with_first and not first) or accept(repair)

    probe = Probe(step, trial, trial.problem, point, sides, budget, lonely=lonely, is_wanted=is_wanted)
    with suppress(OutOfWorkError, OverflowError), precision(BALLS, BITS):
        start = probe.gap(sides) if Kind.ORDER not in sides[0].kinds | sides[1].kinds else 1
        for side in (1,) if right_only or step.continued or head_name(sides[0]) else (1, 0):
            for edit in (_slight_edits if slight else promising_edits)(probe, side, start) if start else ():
                repair = repaired(sides, side, edit)
                if is_wanted(repair) and _holds(step, trial, repair.sides, step.budget() if slight else budget):
                    first = first or repair
                    if accept(repair):
                        return Repairs(first, repair)
    return Repairs(first)


def _holds(step: Step, trial: Trial, sides: Sides, budget: Budget) -> bool:
    reading = trial.reading._replace(value=_branches(step, trial, sides))
    mended = attempt(reading, trial.facts, budget, trial.options)
    if not mended.agrees or (tree.ZERO not in sides and vanishes(mended) and not trial.facts.equations):
        return False
    if mended.problem and failing_end(mended.problem, budget):
        return False
    # A consequence that was edited into a triviality follows from anything.
    return not trial.facts.equations or not attempt(reading, imposing(trial.facts), budget, trial.options).agrees


def vanishes(trial: Trial) -> bool:
    """An edit or a fact that makes both sides zero has hidden the difference, not explained it."""
    value = trial.comparison.witness.left if trial.comparison else None
    return value is not None and all(entry.contains(0) for entry in entries(value))


def _branches(step: Step, trial: Trial, sides: Sides) -> Sides:
    return branches(step, sides) if trial.facts.equations else sides


def _slight_edits(probe: Probe, side: int, start: complex) -> Iterator[Edit]:
    source = probe.step.formula.text
    for site in edits.sites(probe.sides[side]):
        found = (*edits.signs(site, source), *islice(edits.digits(site, source), 2))
        yield from (edit for edit in found if probe.closes(side, edit, start))


def promising_edits(probe: Probe, side: int, start: complex) -> Iterator[Edit]:
    """The edits that close the gap at one point, the most usual kinds first."""
    source, places = probe.step.formula.text, edits.sites(probe.sides[side])
    names = [site.node for own in probe.sides for site in edits.sites(own) if edits.is_name(site.node)]
    names += [part.spanning(0, 0) for fact in probe.trial.used for part in tree.find(Kind.SYMBOL, fact.right)]
    names = list(dict.fromkeys(names))[:12]

    closes = partial(probe.closes, side, start=start)

    def root(edit: Edit) -> complex | None:
        """How many times this edit's change would close the gap, if the gap were linear in it."""
        sides = probe.edited(side, edit)
        # A lonely name may be a lost factor, which shows outside the operators too.
        gap = probe.gap(sides) if not probe.lonely or probe.is_quick(*sides) else None
        return start / (start - gap) if gap is not None and abs(start - gap) > CLOSE * abs(start) else None

    yield from filter(closes, (edit for site in places for edit in edits.signs(site, source)))
    for site in places:
        if site.node.kind == Kind.NUMBER and len(site.node.text) < 30 and not probe.lonely:
            value = Fraction(site.node.text.removesuffix("..."))
            times = root(edits.with_number(site, value + 1, source))
            solved = (
                None if times is None else _simple(complex(value) + times, 10**6, 1000 if "." in site.node.text else 1)
            )
            if solved is not None and solved > 0:
                yield edits.with_number(site, solved, source)
    yield from filter(closes, (edit for site in places for edit in edits.digits(site, source)))
    ratios = [
        (site, root(edits.scaled(site, tree.TWO, source))) for site in places if site.is_term and not site.is_exponent
    ]
    for site, times in ratios:
        yield from _factors(site, times, [(tree.ONE, 1)], source)
        yield from filter(
            closes, (edits.scaled(site, factor, source) for factor in (tree.TWO, tree.number(Fraction(1, 2))))
        )
    yield from filter(closes, (edit for site in places for edit in edits.paired_signs(site, source)))
    stretches = [(site, run) for site in places[:12] for run in edits.runs(site)]
    for site, run in stretches:
        flipped = [next(edits.signs(term, source), None) for term in run]
        yield from filter(closes, edits.combined("sign", site, flipped, source))
    yield from filter(closes, (edit for site in places for edit in edits.structure(site, source)))
    yield from filter(closes, (edit for site in places for edit in edits.symbols(site, names, source)))
    yield from filter(closes, _miscopied(probe, places, source))
    parts = _parts(probe, names)
    for site, times in ratios:
        is_sum = tree.unsigned(site.node).kind == Kind.ADD
        letters = (pair for pair in parts if pair[0].size == 1 and (is_sum or pair[0].free.isdisjoint(site.node.free)))
        yield from _factors(site, times, parts + _inverses(letters), source)
    yield from filter(closes, _undistributed_in_arguments(places, [part for part, _ in parts], source))
    for site, run in stretches:
        for doubled in edits.combined("factor", site, [edits.scaled(term, tree.TWO, source) for term in run], source):
            for factor in _ratios(root(doubled), [(tree.ONE, 1), *parts, *_inverses(parts)], signed=False):
                yield from edits.combined("factor", site, [edits.scaled(term, factor, source) for term in run], source)
    if places and not places[0].path:
        for part, size in [(tree.ONE, 1 + 0j), *parts, *_cross_terms(probe, probe.sides[1 - side])]:
            is_whole_side = any(part == tree.unsigned(own) for own in probe.sides)
            if not is_whole_side and (count := _simple((start if side else -start) / size, 24, 12)):
                term = tree.multiply(tree.number(abs(count)), part)
                yield edits.extended(places[0], term if count > 0 else tree.negate(term), source)


def _miscopied(probe: Probe, places: list[Site], source: str) -> Iterator[Edit]:
    """Another of the step's numbers in an exponent or a root, where no linear solve finds it."""
    known = (*probe.sides, *(fact.right for fact in probe.trial.used))
    numbers = [part for part in dict.fromkeys(tree.find(Kind.NUMBER, *known)) if part.text.isdigit()][:MOST_NUMBERS]
    rates = [site for site in places if site.parent and site.parent.kind == Kind.FUNCTION and site.node.free]
    for site in (site for site in places if site.node.kind == Kind.FUNCTION and site.node.text == "sqrt"):
        yield from (edits.with_degree(site, number, source) for number in numbers if int(number.text) > 2)
    for site in (site for site in places if site.is_exponent and site.node.kind == Kind.NUMBER):
        yield from (edits.with_number(site, Fraction(number.text), source) for number in numbers if number != site.node)
    for rate in rates:
        inside = [own for own in places if own.path[: len(rate.path)] == rate.path and own.node.kind == Kind.NUMBER]
        for number in (number for number in numbers if int(number.text) > 2):
            yield from (edits.with_number(own, Fraction(number.text), source) for own in inside if own.node != number)
            if not inside:
                yield edits.scaled(rate, number, source)


def _undistributed_in_arguments(places: list[Site], parts: list[Node], source: str) -> Iterator[Edit]:
    """A factor that one term of a function's argument has, and the next lacks."""
    for site in places:
        if site.node.kind == Kind.ADD and site.parent and site.parent.kind == Kind.FUNCTION:
            first, *rest = site.node.children
            factors = [own for own in tree.factors_of(tree.unsigned(first)) if own in parts or own.text.isdigit()]
            terms = (Site((*site.path, at), term, site.node) for at, term in enumerate(rest, 1))
            yield from (edits.scaled(term, factor, source) for term in terms for factor in factors)


def _factors(site: Site, times: complex | None, parts: list[tuple[Node, complex]], source: str) -> Iterator[Edit]:
    return (edits.scaled(site, factor, source) for factor in _ratios(times, parts, signed=site.parent is None))


def _ratios(times: complex | None, parts: list[tuple[Node, complex]], signed: bool) -> Iterator[Node]:
    """The factors that close a gap which doubling would close `times` times."""
    for part, value in parts if times is not None else ():
        count = _simple((1 + (times or 0)) / value, 24, 24)
        if count and (part == tree.ONE or count == 1) and (count > 0 or signed):
            factor = tree.multiply(tree.number(abs(count)), part)
            yield factor if count > 0 else tree.negate(factor)


def _inverses(parts: Iterable[tuple[Node, complex]]) -> list[tuple[Node, complex]]:
    return [(tree.divide(tree.ONE, part), 1 / value) for part, value in parts]


def _cross_terms(probe: Probe, side: Node) -> list[tuple[Node, complex]]:
    """The products that arise when a bracket is squared, or two are multiplied out."""
    pairs: list[tuple[Node, ...]] = []
    for node in tree.find(Kind.POWER, side) + tree.find(Kind.MULTIPLY, side):
        sums = [own.children for own in node.children if own.kind == Kind.ADD]
        pairs += (
            product(*sums) if len(sums) == 2 else combinations(sums[0], 2) if tree.TWO in node.children and sums else ()
        )
    terms = (tree.multiply(*map(tree.unsigned, pair)) for pair in pairs[:12])
    return [(term, value) for term in terms if term.kinds.isdisjoint(UNMOVABLE) and (value := probe.value(term))]


def _parts(probe: Probe, names: list[Node]) -> list[tuple[Node, complex]]:
    """What a step may have lost: a symbol, or a small part of either side."""
    pieces = [site.node for side in probe.sides for site in edits.sites(side) if site.path and site.node.size <= 8]
    plain = [part for part in (*names, *map(tree.unsigned, pieces)) if part.free and part.kinds.isdisjoint(UNMOVABLE)]
    constants = [tree.PI, *[part for part in tree.walk(*probe.sides) if part == tree.IMAGINARY][:1]]
    return [(part, value) for part in [*list(dict.fromkeys(plain))[:16], *constants] if (value := probe.value(part))]


def _simple(value: complex, largest: int, denominator: int) -> Fraction | None:
    """The small fraction that a number is, if any."""
    if not abs(value) <= largest or abs(value.imag) > 1e-9:
        return None
    for below in range(1, denominator + 1):
        above = round(value.real * below)
        if abs(above / below - value.real) <= 1e-9 * abs(value.real):
            return Fraction(above, below) if above <= largest else None
    return None


def edited_sides(step: Step, fix: Label) -> Sides | None:
    """The step's sides as they read once a fix is made in the source."""
    text, (start, end, _) = step.formula.text, fix.span
    if not end:
        return None
    fixed = text[:start] + fix.text + text[end:]
    sign = step.link.start + (len(fixed) - len(text) if end <= step.link.start else 0)
    links = read_formula(step.formula._replace(text=fixed), range(sign, sign)).links
    link = next((link for link in links if link.start == sign), None)
    return try_reading((step.link.left if step.continued else link.left, link.right), step.lexicon) if link else None


def checked_fix(step: Step, trial: Trial, repair: Repair, budget: Budget) -> Label | None:
    """The edit as a fix, if the edited source really reads as a step that holds."""
    sides = edited_sides(step, repair.edit.fix)
    return repair.edit.fix if sides and (sides == repair.sides or _holds(step, trial, sides, budget)) else None


def describe_repair(step: Step, repair: Repair) -> Remark:
    """The edit in the author's notation, with enough around it to find it by."""
    found = describe_edit(step, repair.edit)
    return remark("in-row-above", found) if is_in_row_above(step, repair) else found


def is_in_row_above(step: Step, repair: Repair) -> bool:
    between = step.formula.text[repair.edit.end : step.link.start]
    # The rows of a matrix are no rows of the derivation.
    return "\\\\" in between.rpartition(r"\end")[2]


def describe_edit(step: Step, edit: Edit) -> Remark:
    node = edit.site.parent if not edit.text and edit.kind == "factor" and edit.site.parent else edit.site.node
    if edit.kind == "number" and edit.site.parent and edit.site.parent.kind != Kind.ADD and edit.site.parent.size <= 8:
        node = edit.site.parent if edit.site.parent.end else node
    if edit.kind == "term":
        change = edit.text.strip() or step.quote(edit.start, edit.end).lstrip("&\\ ")
        return remark("add-term" if edit.text else "drop-term", change)
    start, end = min(node.start, edit.start if edit.end else node.start), max(node.end, edit.end)
    if end - start > 60 or not edit.end:
        return remark("change", edit.kind, step.quote(start, start + 40))
    text = step.formula.text
    return describe_replacement(step, start, end, text[start : edit.start] + edit.text + text[edit.end : end])


@dataclass(frozen=True)
class Quoted:
    """One edit is the same wherever it is made, so what is shown around it is not compared."""

    text: str
    shown: str = field(compare=False)

    def __str__(self) -> str:
        return self.shown


def describe_replacement(step: Step, start: int, end: int, new: str) -> Remark:
    link, bare = step.link, (step.quote(start, end), " ".join(new.split()))
    low = min(start, link.start if step.continued else link.left.start)
    claim = step.formula.text[low : max(end, link.right.end)]
    before, after = map(Quoted, bare, pinpoint(claim, start - low, end - low, new) or bare)
    return remark("replace", after, before)
