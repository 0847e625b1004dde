"""The value check for operators under stated relations or defined by their action, and the way to that for indices."""

from collections.abc import Iterator

from slipcheck.checks import components, written
from slipcheck.checks.ordering import Ordering, relation_pairs
from slipcheck.checks.step import Judgement, Sides, Step
from slipcheck.checks.written import VALUES, decide
from slipcheck.claims.facts import head_name, is_atom, reaching
from slipcheck.numeric.actions import apply_sides, find_actions
from slipcheck.numeric.definitions import expand_all
from slipcheck.numeric.quantum import has_known_values
from slipcheck.numeric.relations import marked_operators
from slipcheck.numeric.tensors import Frame
from slipcheck.syntax import tree
from slipcheck.syntax import vocabulary as words
from slipcheck.syntax.tree import Kind

NO_SLIP = "the sides differ, but no small slip explains it, so a relation may be missing"


def check(step: Step) -> Judgement | None:
    if step.link.sign not in words.EQUALS | words.APPROXIMATES:
        return None
    sides, facts = step.sides, step.facts
    indexed = any(Kind.TENSOR in side.kinds for side in sides)
    if not (indexed or facts.equations):
        return None
    if any({fact.left, fact.right} == set(sides) for fact in (*facts.definitions, *facts.equations)):
        return None
    if indexed:
        return components.check(step)
    name = head_name(sides[0])
    if (name and not step.is_later and not any(fact.name == name for fact in facts.definitions)) or has_known_values(
        sides, facts.topics
    ):
        return None
    return _by_action(step) or _by_relations(step)


def _names(step: Step) -> frozenset[str]:
    names = step.sides[0].free | step.sides[1].free
    return names.union(*(fact.right.free for fact in reaching(step.facts.definitions, names)))


def _by_action(step: Step) -> Judgement | None:
    names, sides = _names(step), step.sides
    actions = {name: action for name, action in find_actions(step.facts).items() if name in names}
    if not actions or any(action.fact.left == sides[0] for action in actions.values()) and not step.is_later:
        return None
    definitions = reaching(tuple(fact for fact in step.facts.definitions if fact.name not in actions), names)

    def write(own: Sides) -> Iterator[tuple[str, Sides]]:
        yield VALUES, apply_sides(tuple(expand_all(list(own), definitions)[0]), actions)

    used, budget = [*(action.fact for action in actions.values()), *definitions], step.budget()
    result = decide(step, sides, write, budget)
    notes = ["the operators act on any smooth function"]
    if result.holds:
        return written.verified(step, sides, used, notes)
    if result.trial is None:
        return _by_relations(step) or written.unproven(step, result.error or "it holds for some functions only")
    if reason := written.objection(step, used):
        return written.unproven(step, reason)
    repair = written.find_slip(step, sides, write, budget)
    known = sides[0].free.union(*(fact.free for fact in used))
    computes = sides[0].kind == Kind.COMMUTATOR and sides[0].free <= actions.keys() and _same_constants(step, result)
    if not (repair or step.must_hold or (computes and sides[1].free <= known)):
        return written.unproven(step, NO_SLIP)
    return written.refuted(step, sides, result, repair, write, used, notes)


def _same_constants(step: Step, result: written.Result) -> bool:
    """A side that lacks the other's `\\hbar` may be in natural units."""
    assert result.trial is not None
    left, right = result.trial.reading.value
    return step.sides[1] == tree.ZERO or (r"\hbar" in left.free) == (r"\hbar" in right.free)


def _by_relations(step: Step) -> Judgement | None:
    sides, facts, names = step.sides, step.facts, _names(step)
    relations, pairs = relation_pairs(facts, Frame())
    related = marked_operators([left for left, _ in pairs], facts) & {name for left, _ in pairs for name in left.free}
    if not related or {name.partition("#")[0] for name in related}.isdisjoint({*names, *map(tree.base_name, names)}):
        return None
    budget = step.budget()
    models = [Ordering(facts, relations, pairs)]
    if any(fact.name in related for fact in facts.definitions):
        models.append(Ordering(facts, relations, pairs, expands_all=True))
    notes = ["the operators are put in one order by the stated relations"]
    results = []
    for reading in [own for own in step.readings() if own.supported][:4]:
        for model in models:
            results.append(decide(step, reading.value, model, budget))
            if results[-1].holds:
                return written.verified(step, reading.value, model.used, notes)
    model, result = models[0], decide(step, sides, models[0], budget)
    if result.trial is None or any(not side.kinds.isdisjoint((Kind.KET, Kind.KRONECKER)) for side in sides):
        return None
    used, complete, (left, right) = [*relations, *model.used], model.complete, model.operators
    restated = not step.is_later and any(fact.left == sides[0] for fact in relations)
    if reason := written.objection(step, used) or ("it restates a relation" if restated else ""):
        return written.unproven(step, reason)
    repair = written.find_slip(step, sides, model, budget)
    if not step.is_later and not step.must_hold and (is_atom(sides[0]) or not complete):
        repair = None
    # Where every commutator is a number, nothing else can hold between the operators; spin has further relations.
    canonical = all(related.isdisjoint(value.free) and not any(map(str.isupper, value.free)) for _, value in pairs)
    computes = sides[0].kind == Kind.COMMUTATOR or (canonical and step.is_later and right <= left)
    fresh = sides[1].free - sides[0].free.union(*(fact.free for fact in used))
    certain = (
        complete and len(models) == 1 and (step.must_hold or (computes and not fresh and _same_constants(step, result)))
    )
    if not repair and not certain:
        return written.unproven(step, NO_SLIP)
    return written.refuted(step, sides, result, repair, model, used, notes)
