"""The value check for operators under stated relations, or defined by their action."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import product

from slipcheck.checks import written_out
from slipcheck.checks.trials import Trial, might_be_array
from slipcheck.checks.written_out import Component, Test
from slipcheck.document.step import Sides, Step
from slipcheck.evidence import Evidence, Remark, imposed, observed, remark, withheld
from slipcheck.expr import tree
from slipcheck.expr import vocabulary as words
from slipcheck.expr.facts import head_name, is_atom, reaching
from slipcheck.expr.tree import Kind
from slipcheck.lower.definitions import expand_all
from slipcheck.lower.domains import is_capital
from slipcheck.numeric.evaluate import Budget
from slipcheck.prose.cues import Cue
from slipcheck.sources.items import ItemKind
from slipcheck.theories.operators.actions import apply_sides, find_actions
from slipcheck.theories.operators.normal_order import Algebra, as_numbers, polynomial
from slipcheck.theories.operators.ordering import Ordering, relation_pairs
from slipcheck.theories.operators.relations import is_basic, states_order, suspected_operators
from slipcheck.theories.operators.states import has_known_values
from slipcheck.theories.tensors.check import is_indexed
from slipcheck.theories.tensors.components import Frame


def examine(step: Step) -> Evidence | None:
    if step.link.sign not in words.EQUALS | words.APPROXIMATES or is_indexed(step):
        return None
    sides, facts = step.sides, step.facts
    if not (facts.equations or sides[0].kind == Kind.COMMUTATOR):
        return _by_order_alone(step)
    if step.is_repeated:
        return None
    name = "" if step.is_later else head_name(sides[0])
    if name and not any(fact.name == name for fact in facts.definitions):
        # Solving `\hat H \psi = E \psi` for the operator would be dividing by the state.
        hatted = name.startswith(r"\hat") and is_capital(name) and not step.must_hold and name not in sides[1].free
        return imposed("defines", name) if hatted else None
    if has_known_values(sides, facts.topics):
        return None
    return _by_action(step) or _by_relations(step) or _as_relation(step) or _by_order_alone(step)


def doubt_agreement(step: Step, trial: Trial) -> Remark | None:
    """The search for a derivation seals `f(x)` as a number, which then commutes with `p`."""
    facts = step.facts.equations if trial.options.sealed else ()
    related = {
        name for own in facts if own.right != tree.ZERO and states_order(own, step.facts) for name in own.left.free
    }
    products = tree.find(Kind.MULTIPLY, *trial.reading.value) if related else ()
    is_ordered = any(sum(not related.isdisjoint(own.free) for own in product.children) > 1 for product in products)
    return remark("may-not-commute") if is_ordered else None


def _by_order_alone(step: Step) -> Evidence | None:
    """A step that only reorders what look like operators must not pass as one about numbers."""
    sides, facts = step.sides, step.facts
    suspects = suspected_operators(sides, facts.topics) - facts.symbols.named(
        "variable", "real", "constant", "operator", "matrix"
    )
    if len(suspects) < 2 or reaching(facts.definitions, frozenset(suspects)) or has_known_values(sides, facts.topics):
        return None

    def writing(commuting: bool) -> written_out.Writing:
        def write(own: Sides) -> Iterator[Component]:
            algebra = Algebra(lambda name: name in suspects or is_capital(name), lambda name: False)
            yield Component(as_numbers([polynomial(side, algebra) for side in own], commuting))

        return write

    budget = step.budget()
    if (
        written_out.test(step, sides, writing(False), budget).holds
        or not written_out.test(step, sides, writing(True), budget).holds
    ):
        return None
    return withheld(remark("may-not-commute"))


def _as_relation(step: Step) -> Evidence | None:
    """The bracket of two operators of which nothing is known is what the text says it is."""
    left, right = step.sides
    defined = reaching(step.facts.definitions, left.free)
    if step.is_later or step.must_hold or not is_basic(left) or defined or len(left.free & right.free) > 1:
        return None
    same = left.children[0] == left.children[1]
    return None if same or left.free <= right.free else imposed("commutation-relation")


def _names(step: Step) -> frozenset[str]:
    names = step.sides[0].free | step.sides[1].free
    return names.union(*(fact.right.free for fact in reaching(step.facts.definitions, names)))


def _by_action(step: Step) -> Evidence | None:
    if not (actions := find_actions(step.facts)):
        return None
    names, sides = _names(step), step.sides
    actions = {name: action for name, action in actions.items() if name in names}
    if not actions or (any(action.fact.left == sides[0] for action in actions.values()) and not step.is_later):
        return None
    definitions = reaching(tuple(fact for fact in step.facts.definitions if fact.name not in actions), names)

    def write(own: Sides) -> Iterator[Component]:
        yield Component(apply_sides(tuple(expand_all(list(own), definitions)[0]), actions))

    used, budget = [*(action.fact for action in actions.values()), *definitions], step.budget()
    result = written_out.test(step, sides, write, budget)
    notes = [remark("acting")]
    if result.holds:
        return written_out.agreement(step, sides, result, used, notes)
    if result.trial is None:
        return _by_relations(step) or written_out.unproven(step, result.obstacle or remark("some-functions"))
    doubts = written_out.doubts_about_facts(step, used)
    repair = written_out.find_slip(step, sides, write, budget)
    known = sides[0].free.union(*(fact.free for fact in used))
    computes = sides[0].kind == Kind.COMMUTATOR and sides[0].free <= actions.keys() and _same_constants(step, result)
    if not (repair or step.must_hold or (computes and sides[1].free <= known)):
        return written_out.unproven(step, (*doubts, remark("no-repair-by-relations"))[0])
    return written_out.doubted(step, written_out.failure(step, result, repair, write, used, notes), doubts)


def _is_posed(step: Step) -> bool:
    """`[H, A] = 0` is how a symmetry is demanded."""
    return written_out.may_be_condition(step) and (step.sides[1] == tree.ZERO or step.formula.kind == ItemKind.INLINE)


def _same_constants(step: Step, result: Test) -> bool:
    """A side that lacks the other's `\\hbar` may be in natural units."""
    assert result.trial is not None
    left, right = result.trial.reading.value
    return step.sides[1] == tree.ZERO or (r"\hbar" in left.free) == (r"\hbar" in right.free)


def _orderings(step: Step) -> list[Ordering]:
    """First with every definition written out; then with the relations of defined operators, such as ladder ones."""
    facts = step.facts
    if not any(states_order(fact, facts) for fact in facts.equations):
        return []
    names = _names(step)
    defined = {fact.name for fact in facts.definitions}
    underlying = replace(facts, equations=tuple(fact for fact in facts.equations if defined.isdisjoint(fact.left.free)))
    found = []
    for own in dict.fromkeys((underlying, facts)):
        relations, pairs = relation_pairs(own, Frame())
        related = {name for left, right in pairs for name in left.free | {*filter(is_capital, right.free)}}
        related = {name.partition("#")[0] for name in related}
        present = [name for name in names if name in related or tree.base_name(name) in related]
        # One operator alone commutes with everything in the claim, so the usual check is right for it.
        if len(present) > 1 or (present and _mixes_operators(step)):
            found.append(Ordering(facts, relations, pairs))
    return found


def _mixes_operators(step: Step) -> bool:
    used = reaching(step.facts.definitions, _names(step))
    parts = tree.walk(*step.sides, *(fact.right for fact in used))
    several = sum(map(might_be_array, _names(step))) > 1
    return several or any(part.kind == Kind.COMMUTATOR or part.text == "adjoint" for part in parts)


def _by_relations(step: Step) -> Evidence | None:
    models, budget = _orderings(step), step.budget()
    readings = [own.value for own in step.readings() if own.supported][:4] if models else []
    for sides, model in product(readings, models):
        if (result := written_out.test(step, sides, model, budget)).holds:
            return written_out.agreement(step, sides, result, model.used, [remark("ordered")])
    if not models or any(not side.kinds.isdisjoint((Kind.KET, Kind.KRONECKER)) for side in step.sides):
        return None
    failures = [(model, written_out.test(step, step.sides, model, budget)) for model in models]
    model, result = next((failure for failure in failures if failure[0].complete), failures[0])
    return _judge_failure(step, model, result, budget) if result.trial else None


def _judge_failure(step: Step, model: Ordering, result: Test, budget: Budget) -> Evidence:
    sides, used, (left, right) = step.sides, [*model.relations, *model.used], model.operators
    if not step.is_later and any(fact.left == sides[0] for fact in model.relations):
        return written_out.unproven(step, remark("restates-relation"))
    is_variant = Cue.VARIANT in step.cues and not step.is_later and not step.must_hold
    doubts = [*written_out.doubts_about_facts(step, used), *observed({"variant": is_variant})]
    # Where every commutator is a number, nothing else can hold between the operators; spin has further relations.
    related = {name for pair in model.pairs for name in pair[0].free}
    canonical = not any(name in related or is_capital(name) for pair in model.pairs for name in pair[1].free)
    computes = sides[0].kind == Kind.COMMUTATOR or (canonical and step.is_later and right <= left)
    fresh = sides[1].free - sides[0].free.union(*(fact.free for fact in used))
    plain = computes and not fresh and _same_constants(step, result) and not _is_posed(step)
    certain = model.complete and (step.must_hold or plain)
    presented = step.is_later or step.must_hold or (model.complete and not is_atom(sides[0]))
    repair = written_out.find_slip(step, sides, model, budget) if presented else None
    if not repair and not certain:
        return written_out.unproven(step, (*doubts, remark("no-repair-by-relations"))[0])
    return written_out.doubted(
        step, written_out.failure(step, result, repair, model, used, [remark("ordered")]), doubts
    )
