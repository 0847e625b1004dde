"""Keeping the equations of different cases apart."""

from collections.abc import Iterable
from dataclasses import replace

from slipcheck.document.account import Judged
from slipcheck.document.provisos import Provided, Proviso, are_rivals, is_called_outside, on_opposite_sides
from slipcheck.document.step import Step, try_reading
from slipcheck.document.walk import Fold
from slipcheck.engine.learning import is_simple_condition
from slipcheck.expr.facts import Fact, relate
from slipcheck.expr.vocabulary import core_letter


def within_case(fold: Fold, step: Step) -> Step:
    """Without the facts of other cases than the claim's. If it names none, it goes on with the latest."""
    own = fold.row_provisos.get(step.link.chain)
    if not (own or fold.provisos):
        return step
    foreign = _other_rows(fold, own)
    gone = {*_of_other_cases(fold, step, own)}

    def kept(facts: Iterable[Fact]) -> tuple[Fact, ...]:
        return tuple(fact for fact in facts if fact not in gone and replace(fact, firm=True) not in foreign)

    if wider := step.wider:
        step = replace(step, wider=within_case(fold, wider))
    if not (gone or foreign):
        return step
    facts, definitions = step.facts, kept(step.facts.definitions)
    named = (*facts.definitions, *(own.points if own and foreign else ()))
    lost = {fact.name for fact in named if fact.name} - {fact.name for fact in definitions}
    definitions += tuple(filter(None, (_displaced(fold, step, own, name) for name in sorted(lost))))
    # The scope keeps only the last few conditions of a long table.
    bounds = (fact for fact in (own.conditions if own and foreign else ()) if fact.sign != "=")
    conditions = tuple(dict.fromkeys((*kept(facts.conditions), *filter(is_simple_condition, bounds))))
    return replace(
        step,
        facts=replace(facts, definitions=definitions, equations=kept(facts.equations), conditions=conditions),
        previous=next(iter(kept(filter(None, [step.previous]))), None),
        cited=kept(step.cited),
        recent=kept(step.recent),
        earlier=kept(step.earlier),
    )


def _displaced(fold: Fold, step: Step, own: Proviso | None, name: str) -> Fact | None:
    """What another case has taken the place of: this row's own value, or the formula that holds in all cases."""
    values = (fact for fact in (own.points if own else ()) if not fact.right.free)
    formulas = (fact for fact in step.earlier if fact.right.free and not _proviso_of(fold, fact))
    general = (replace(fact, firm=False) for fact in formulas if fact.name not in fact.right.free)
    return next((fact for fact in (*values, *general) if fact.name == name), None)


def _other_rows(fold: Fold, own: Proviso | None) -> set[Fact]:
    """The conditions beside the other rows of a formula, if this one has its own."""
    rows = fold.row_provisos.values()
    return {fact for row in rows for fact in row.conditions if fact not in own.conditions} if own else set()


def leave_rows(fold: Fold) -> None:
    """The text after a formula goes on with its last case."""
    last = next(reversed(fold.row_provisos.values()), None)
    fold.scope.forget([fact for fact in _other_rows(fold, last) if fact.sign != "="])


def _of_other_cases(fold: Fold, step: Step, own: Proviso | None) -> Iterable[Fact]:
    known = (*step.facts.definitions, *step.facts.equations, *step.earlier, *step.recent, *step.cited, step.previous)
    provided = [(fact, proviso) for fact in filter(None, known) if (proviso := _proviso_of(fold, fact))]
    sides = try_reading((step.link.left, step.link.right), step.tolerant.lexicon) if provided else None
    if sides is None:
        return
    claim, taken = (relate("=", sides), own) if own else None, list[Provided]()
    provided.sort(key=lambda pair: (pair[0] not in step.cited, -pair[0].age, -pair[0].right.start))
    for fact, proviso in provided:
        # Each region may have a function of its own, and at the edge between two regions both formulas hold.
        others = [] if own and own.points else [pair for pair in taken if not _may_be_matched((fact, proviso), pair)]
        rivals = (are_rivals((fact, proviso), other) for other in filter(None, (claim, *others)))
        if any(rivals) or is_called_outside(fact, proviso, sides):
            yield fact
        else:
            taken.append((fact, proviso))


def _may_be_matched(one: Provided, other: Provided) -> bool:
    """Whether they define two names. Across a boundary that only words name, those must be of one quantity."""
    first, second = one[0].name, other[0].name
    is_unlike = on_opposite_sides(one[1], other[1]) and core_letter(first) != core_letter(second)
    return bool(first and second) and first != second and not is_unlike


def _proviso_of(fold: Fold, fact: Fact) -> Proviso | None:
    return fold.provisos.get((fact.age, frozenset((fact.left, fact.right))))


def note_case(fold: Fold, judged: Judged) -> None:
    """What follows from the equations of a case belongs to that case."""
    step, proviso = judged.step, fold.row_provisos.get(judged.step.link.chain)
    if proviso is None and fold.provisos and judged.evidence.holds and judged.sides and judged.sides[1].free:
        used = filter(None, map(step.current, judged.evidence.used))
        proviso = next(filter(None, (_proviso_of(fold, fact) for fact in used)), None)
    if proviso and (sides := judged.sides or try_reading((step.link.left, step.link.right), step.tolerant.lexicon)):
        for left in filter(None, (sides[0], fold.chain.head)):
            fold.provisos[judged.item, frozenset((left, sides[1]))] = proviso
