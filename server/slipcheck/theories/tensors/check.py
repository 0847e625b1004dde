"""The value check for index notation: both sides are compared component by component."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import product

from slipcheck.checks import written_out
from slipcheck.checks.values.variation import said_to_vary
from slipcheck.checks.written_out import Component, Test
from slipcheck.document.step import Sides, Step
from slipcheck.evidence import Evidence, Remark, imposed, observed, remark, withheld
from slipcheck.expr import tree
from slipcheck.expr import vocabulary as words
from slipcheck.expr.errors import OUT_OF_WORK
from slipcheck.expr.facts import Fact, Facts, head_name, reaching
from slipcheck.expr.tree import Kind, Node
from slipcheck.expr.vocabulary import core_letter
from slipcheck.lower.definitions import expand_all
from slipcheck.lower.domains import symbols_of
from slipcheck.numeric.evaluate import Budget
from slipcheck.read.sums import HIDDEN_COUNT
from slipcheck.theories.operators.ordering import Ordering, relation_pairs
from slipcheck.theories.tensors import contraction
from slipcheck.theories.tensors.components import Frame, components, prepare
from slipcheck.theories.tensors.contraction import all_indices, is_greek
from slipcheck.theories.tensors.conventions import SIGNATURE, stated_signs
from slipcheck.theories.tensors.indices import DELTA, EPSILONS, SUMMED
from slipcheck.theories.tensors.reading import COMPONENT, DERIVATIVES, INVARIANTS, POSITION, body_of, indices_of
from slipcheck.theories.tensors.vector_indices import with_traces

DIMENSIONS = (2, 3, 4)
# Those of Kaluza-Klein and string theories, which are too large to write out.
HIGHER_DIMENSIONS = frozenset({"5", "6", "10", "11", "26"})
FIELD_LETTERS = frozenset({"u", "v", "j", "J", "E", "B", "T", r"\sigma", r"\tau", r"\xi"})
SYMMETRIES = {"symmetric": 1, "antisymmetric": -1}


@dataclass
class Components:
    """Writes a claim out in one frame, and remembers what that took."""

    facts: Facts
    frame: Frame
    used: dict[Fact, None] = field(default_factory=dict)
    held: set[str] = field(default_factory=set)
    work: int = 0  # over all calls, so that a search for a repair is bounded too
    exact: bool = True  # the model leaves out nothing that the notation implies

    def __call__(self, sides: Sides) -> Iterator[Component]:
        names = sides[0].free | sides[1].free
        expanded, used = expand_all(list(sides), reaching(self.facts.definitions, names))
        plain, writer = prepare(with_traces(tuple(expanded)), self.frame)
        ordering = Ordering(self.facts, *relation_pairs(self.facts, self.frame), indexed=True)
        self.exact = writer.related and "\\nabla" not in names
        writer.work = self.work
        for values, pair in components(plain, writer):
            self.work = writer.work
            self.used |= dict.fromkeys((*used, *writer.used))
            self.held |= writer.held
            where = ", ".join(f"{name} = {value}" for name, value in values.items())
            component = Component(pair)
            if ordering.applies(pair):
                component = ordering.rewrite(pair)
                self.used |= dict.fromkeys(ordering.used)
                self.exact &= ordering.complete
            yield component._replace(place=remark("at-indices", where) if where else None)


def examine(step: Step) -> Evidence | None:
    if step.link.sign not in words.EQUALS | words.APPROXIMATES or not is_indexed(step) or step.is_repeated:
        return None
    left = step.sides[0]
    if _is_fresh(step):
        return imposed("defines", head_name(left) or left.text)
    budget, frames = step.budget(), _frames(step)
    failures: list[tuple[Components, Test]] = []
    for reading, frame in product([own for own in step.readings() if own.supported][:3], frames):
        model = Components(step.facts, frame)
        result = written_out.test(step, reading.value, model, budget)
        if result.holds and _needs_its_size(step, reading.value, frame, budget):
            doubt = remark("other-size", _size(reading.value, frame))
            return written_out.unproven(step, doubt)._replace(is_withheld=True)
        if result.holds and (varying := model.held & said_to_vary(step.facts)):
            return withheld(remark("held-constant", min(varying)))
        if result.holds:
            return written_out.agreement(step, reading.value, result, _used(step, model), _notes(reading.value, model))
        failures.append((model, result))
        if result.is_too_large:
            break
    return _judge_failure(step, *failures[0], frames, budget)


def _size(sides: Sides, frame: Frame) -> int:
    return frame.greek if any(is_greek(index.name) for index in all_indices(*sides)) else frame.latin


def _needs_its_size(step: Step, sides: Sides, frame: Frame, budget: Budget) -> bool:
    """Whether it holds only for the number of dimensions that we chose, though the text speaks of another."""
    topics = step.facts.topics
    ends = {total.children[3] for total in tree.find(Kind.SUM, *sides)} - {HIDDEN_COUNT}
    is_open = any(end.free for end in ends) or not topics.isdisjoint(("other dimension", "dimension 2"))
    if not is_open or f"dimension {_size(sides, frame)}" in topics or not EPSILONS.isdisjoint(symbols_of(sides)):
        return False
    smaller = replace(frame, greek=frame.greek - 1, latin=frame.latin - 1)
    return written_out.test(step, sides, Components(step.facts, smaller), budget).trial is not None


def is_indexed(step: Step) -> bool:
    return any(Kind.TENSOR in side.kinds for side in step.sides)


def _is_fresh(step: Step) -> bool:
    """Whether the left side only names something that nothing known has mentioned."""
    (left, right), facts = step.sides, step.facts
    name = head_name(left) or (left.text if left.kind == Kind.TENSOR and body_of(left) is None else "")
    known = right.free.union(*(fact.free for fact in (*facts.definitions, *facts.equations)), INVARIANTS)
    return bool(name) and name not in known and not step.must_hold and not step.is_later


def _frames(step: Step) -> list[Frame]:
    """The conventions that the text leaves open, the likeliest first."""
    sides, topics = step.sides, step.facts.topics
    definitions = tuple(tensor_definitions(step))
    trees = (*sides, *(fact.right for fact in (*definitions, *step.facts.definitions)))
    indices = all_indices(*trees)
    stated = [size for size in DIMENSIONS if f"dimension {size}" in topics]
    if "strain" in topics and 2 in stated and not EPSILONS.isdisjoint(symbols_of(trees)):
        stated.remove(2)
    ranks = {
        is_greek(own[0].name): len(own)
        for node in tree.find(Kind.TENSOR, *trees)
        if node.text in EPSILONS and len(own := indices_of(node)) > 2 - (2 in stated)
    }
    raised = any(index.mark == "^" and not index.is_fixed for index in indices)
    spacetime = raised or any(index.letter in (r"\mu", r"\nu") for index in indices)
    greek = [ranks[True]] if True in ranks else [4 if spacetime else 3]
    latin = [ranks[False]] if False in ranks else [3]
    sizes = [(greek[0], latin[0])]
    # A dimension that the text names is also worth a try, though it may be that of something else.
    sizes += [(ranks.get(True, size), ranks.get(False, size)) for size in stated]
    shows_time = any(index.is_fixed for index in indices) or len({is_greek(own.name) for own in indices}) > 1
    signs = stated_signs(step.facts, SIGNATURE)[::-1] if shows_time else (1,)
    orientations = (1, -1) if 4 in ranks.values() and any(index.is_fixed for index in indices) else (1,)
    optional = not raised and (SUMMED not in topics or contraction.is_nonlinear(*sides))
    constants = frozenset(
        core_letter(name) if "_" in name and name[-2] in "ijk" else name
        for name in step.facts.symbols.named("constant")
    )
    base = Frame(
        is_curved="curved space" in topics,
        symmetries=_symmetries(step)[0],
        definitions=definitions,
        constants=constants | _coefficients(sides),
    )
    choices = product((True, False)[: 1 + optional], dict.fromkeys(sizes), signs, orientations)
    return [
        replace(base, greek=size[0], latin=size[1], time_sign=sign, orientation=turn, summed=summed)
        for summed, size, sign, turn in choices
    ]


def _coefficients(sides: Sides) -> frozenset[str]:
    """Where the position itself is differentiated, the tensors that no derivative singles out are constant."""
    bodies = [node.children[-1] for node in tree.find(Kind.TENSOR, *sides) if node.text in DERIVATIVES]
    if not any(node.text == POSITION for node in tree.find(Kind.TENSOR, *bodies)):
        return frozenset()
    fields = {body.text for body in bodies if body.kind in (Kind.TENSOR, Kind.SYMBOL)}
    return frozenset(node.text for node in _unknown_tensors(tuple(bodies))) - fields - FIELD_LETTERS - {POSITION}


def tensor_definitions(step: Step) -> Iterator[Fact]:
    """The latest equation for each tensor that gives all its components, and does not lead back to it."""
    defined: set[str] = set()
    for fact in step.facts.equations:
        left, right = fact.left, fact.right
        if left.kind != Kind.TENSOR or body_of(left) or left.text in {*INVARIANTS, *DERIVATIVES, *defined, *right.free}:
            continue
        own = indices_of(left)
        balanced = right == tree.ZERO or sorted(own) == sorted(contraction.free_indices(right))
        plain = len({index.name for index in own if not index.is_fixed}) == len(own)
        circular = any(
            left.text in other.right.free and other.left.text in defined & right.free for other in step.facts.equations
        )
        if (
            balanced
            and plain
            and not circular
            and not contraction.is_nonlinear(right)
            and not contraction.hides_indices(right)
        ):
            defined.add(left.text)
            yield fact


def _symmetries(step: Step) -> tuple[frozenset[tuple[str, int]], list[Fact]]:
    """From the prose, and from equations such as `F_{\\mu\\nu} = -F_{\\nu\\mu}`."""
    declared = ((name, sign) for trait, sign in SYMMETRIES.items() for name in step.facts.symbols.named(trait))
    found = {tree.base_name(name): sign for name, sign in sorted(declared)}
    sources = []
    for fact in reversed(step.facts.equations):
        left, right = fact.left, tree.unsigned(fact.right)
        if left.kind == right.kind == Kind.TENSOR and left.text == right.text and fact.right.kind != Kind.PLUS_MINUS:
            one, other = indices_of(left), indices_of(right)
            if (
                len(one) == 2
                and one == other[::-1] != other
                and one[0].mark == one[1].mark
                and not (one[0].is_fixed or one[1].is_fixed)
            ):
                found[left.text] = 1 if right is fact.right else -1
                sources.append(fact)
    return frozenset(found.items()), sources


def _used(step: Step, model: Components) -> list[Fact]:
    names = step.sides[0].free | step.sides[1].free
    return [*model.used, *(fact for fact in _symmetries(step)[1] if fact.left.text in names)]


def _notes(sides: Sides, model: Components) -> Iterator[Remark]:
    frame, names = model.frame, sides[0].free | sides[1].free
    for greek in sorted({is_greek(index.name) for index in all_indices(*sides) if not index.is_fixed}):
        yield remark("index-range", *(("Greek", frame.greek) if greek else ("Latin", frame.latin)))
    yield remark("summed" if frame.summed else "not-summed")
    traits = {sign: trait for trait, sign in SYMMETRIES.items()}
    yield from (remark("symmetry", name, traits[sign]) for name, sign in sorted(frame.symmetries) if name in names)
    yield from (remark("constants", (name,)) for name in sorted(model.held))


def _judge_failure(step: Step, model: Components, result: Test, frames: list[Frame], budget: Budget) -> Evidence:
    sides, used = step.sides, _used(step, model)
    if result.trial is None:
        return written_out.unproven(step, result.obstacle or remark("some-components"))
    doubts = written_out.doubts_about_facts(step, used)
    if unmodelled := _doubt(step, model):
        return written_out.unproven(step, (*doubts, unmodelled)[0])
    repair = written_out.find_slip(step, sides, Components(step.facts, model.frame), budget)
    slip = repair is not None and (step.is_later or bool(used) or _is_worked(step))
    if not (slip or step.must_hold or _is_closed(sides)):
        return written_out.unproven(step, (*doubts, remark("no-repair"))[0])
    for reason, frame, reading in _other_explanations(step, frames):
        if written_out.test(step, reading, Components(step.facts, frame), budget).holds:
            return written_out.unproven(step, reason)
    if budget.work <= 0:
        return written_out.unproven(step, OUT_OF_WORK)
    failure = written_out.failure(step, result, repair, replace(model, work=0), used, _notes(sides, model))
    return written_out.doubted(step, failure, [*doubts, *observed({"unnamed-symbol": _may_be_any_array(step)})])


def _may_be_any_array(step: Step) -> bool:
    """A `\\delta_{ij}` may be a distance or a phase, unless words or a product show that it is Kronecker's."""
    sides, is_named = step.sides, not step.facts.topics.isdisjoint((SUMMED, "einstein", "cartesian", "kronecker"))
    is_plain = all(index.mark == "_" and not is_greek(index.name) for index in all_indices(*sides))
    counts = (len(tree.find(Kind.TENSOR, term)) for side in sides for term in tree.terms_of(side))
    return is_plain and symbols_of(sides) == {DELTA} and max(counts) == 1 and not (is_named or step.must_hold)


def _is_worked(step: Step) -> bool:
    """Whether a first link rewrites its left side, rather than stating a law or a symmetry."""
    left, right = (sorted(map(repr, tree.find(Kind.TENSOR, side))) for side in step.sides)
    return (
        (len(left) > 1 or step.sides[0].text == COMPONENT) and left != right and not written_out.may_be_condition(step)
    )


def _is_closed(sides: Sides) -> bool:
    """Whether only deltas, epsilons and the metric appear."""
    return all(side.free <= INVARIANTS for side in sides)


def _unknown_tensors(sides: Sides) -> list[Node]:
    known = INVARIANTS | DERIVATIVES | {COMPONENT}
    return [node for node in tree.find(Kind.TENSOR, *sides) if node.text not in known]


def _doubt(step: Step, model: Components) -> Remark | None:
    (left, right), frame = step.sides, model.frame
    if not model.exact:
        return remark("curvature")
    if step.must_hold:
        return None
    if any(fact.left == left for fact in step.facts.equations) and not step.is_later:
        return remark("restates-equation")
    lone = left.kind == Kind.TENSOR and not body_of(left) and not contraction.dummies(left)
    if lone and left.text in INVARIANTS and (right.free - {left.text} or not right.free):
        return remark("gives-components")
    if any(index.is_fixed for index in all_indices(left, right)) and not _is_closed(step.sides):
        return remark("single-components")
    if any(node.text in EPSILONS and len(indices_of(node)) != 3 for node in tree.find(Kind.TENSOR, left, right)):
        return remark("epsilon-sign")
    if any("'" in index.name for index in all_indices(left, right)):
        return remark("primed-index")
    for fact in (fact for fact in step.facts.equations if _constrains(fact, step.sides)):
        if not written_out.test(step, (fact.left, fact.right), Components(step.facts, frame), step.budget()).holds:
            return remark("constraint", fact)
    defined = {fact.left.text for fact in frame.definitions}
    if any(len(indices_of(node)) > 2 and node.text not in defined for node in _unknown_tensors(step.sides)):
        return remark("maybe-symmetric")
    return None


def _constrains(fact: Fact, sides: Sides) -> bool:
    """A normalization or a gauge condition on these tensors, which the model does not impose."""
    own, present = ({node.text for node in _unknown_tensors(nodes)} for nodes in ((fact.left,), sides))
    return bool(own) and own <= present and fact.left.kind != Kind.ADD and Kind.TENSOR not in fact.right.kinds


def _other_explanations(step: Step, frames: list[Frame]) -> Iterator[tuple[Remark, Frame, Sides]]:
    sides, frame, topics = step.sides, frames[0], step.facts.topics
    for reading in [own for own in step.readings() if not own.supported][:6]:
        yield remark("another-reading"), frame, reading.value
    if step.must_hold:
        return
    if len(stated_signs(step.facts, SIGNATURE)) == 1:
        yield remark("other-signature"), replace(frame, time_sign=-frame.time_sign), sides
    if EPSILONS.isdisjoint(symbols_of(sides)) and not any(f"dimension {size}" in topics for size in DIMENSIONS):
        for size in DIMENSIONS:
            yield remark("other-size", size), replace(frame, greek=size, latin=size), sides
        if sides[1].text in HIGHER_DIMENSIONS and any(index.mark == "^" for index in all_indices(*sides)):
            # Such a number is right if the left side only counts the dimensions.
            yield remark("other-size", sides[1].text), replace(frame, greek=4, latin=4), (sides[0], tree.number(4))
    if frame.definitions:
        yield remark("earlier-definition"), replace(frame, definitions=()), sides
    defined = {fact.left.text for fact in frame.definitions}
    stated = {name for name, _ in frame.symmetries} | defined
    unknown = _unknown_tensors(sides)
    square = sorted({node.text for node in unknown if len(indices_of(node)) == 2} - stated)[:3]
    for signs in product((1, -1, 0), repeat=len(square)) if square else ():
        symmetries = frame.symmetries | set(zip(square, signs, strict=True))
        yield remark("symmetric"), replace(frame, symmetries=symmetries), sides
    slopes = [node for node in tree.find(Kind.TENSOR, *sides) if node.text in DERIVATIVES]
    fields = {name for node in slopes for name in node.free} - INVARIANTS - DERIVATIVES - {POSITION} - defined
    # If the only field were constant, every term would vanish.
    for name in sorted(fields)[:6] if len(fields) > 1 else ():
        yield remark("constant-field", name), replace(frame, constants=frame.constants | {name}), sides
