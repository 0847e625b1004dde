"""The value check for `<`, `\\le`, `\\ne` and their kin. Sampling can refute one; verifying it takes an argument.

Most inequalities are conditions, which later steps rely on. So one that is neither proved nor presented as true
is `given`, and the usual default of positive symbols is kept for estimates, lest it "prove" a condition.
"""

from dataclasses import dataclass, replace
from functools import cache, cached_property
from itertools import islice
from typing import Any

from slipcheck.checks import witness
from slipcheck.checks.doubts.text import doubts_in_text
from slipcheck.checks.repair.search import Repair, describe_repair, small_repairs
from slipcheck.checks.roles import UNKNOWNS, is_presented_as_consequence
from slipcheck.checks.trials import Trial, attempt, imposing, may_not_commute
from slipcheck.checks.values.rivals import in_named_domain
from slipcheck.document.step import Sides, Step, try_reading
from slipcheck.evidence import Evidence, Reason, Remark, failing, holding, imposed, observed, remark, untested
from slipcheck.expr import tree
from slipcheck.expr import vocabulary as words
from slipcheck.expr.errors import UndecidedError, obstacle_of
from slipcheck.expr.exact import exact_value
from slipcheck.expr.facts import Fact, Facts, is_atom
from slipcheck.expr.tree import Kind
from slipcheck.findings import Label, Span
from slipcheck.lower.lowering import lower
from slipcheck.numeric.algebra import ORDERINGS
from slipcheck.numeric.compare import confirm, free_names, is_stated
from slipcheck.numeric.evaluate import Budget, last_place
from slipcheck.numeric.inequalities import Survey, over_the_reals, survey
from slipcheck.numeric.problem import Problem
from slipcheck.parse.links import read_formula
from slipcheck.prose.cues import Cue
from slipcheck.read.readings import Reading
from slipcheck.sources.items import ItemKind
from slipcheck.symbolic.inequalities import prove
from slipcheck.symbolic.ranges import prove_on_range

MOST_EDITS = 60
UNEQUAL = r"\ne"
FLIPPED = {"<": ">", ">": "<", r"\le": r"\ge", r"\ge": r"\le"}
INTRODUCED = frozenset({Cue.PREMISE, Cue.PASSING})
SUPPOSING = frozenset({Cue.CONDITION, Cue.PASSING, Cue.GUESS, Cue.MENTIONED, Cue.CONDITIONAL})
LETTER_E = frozenset({tree.EULER, tree.function("exp", tree.TWO)})


@dataclass(frozen=True)
class Question:
    """Whether one relation holds wherever some facts do. Its properties raise UndecidedError."""

    sign: str
    sides: Sides
    facts: Facts
    budget: Budget
    positive: bool = False  # symbols with no stated domain are positive
    whole_letters: bool = False  # at least `n` and its like are

    @cached_property
    def problem(self) -> Problem:
        problem = lower(self.sides, self.facts)
        if problem.guessed or any(not part.binds for part in tree.find(Kind.INTEGRAL, *self.sides)):
            raise UndecidedError("an inequality with an antiderivative or an unstated dependence is not decided")
        return problem if self.positive else over_the_reals(problem, self.whole_letters)

    @cached_property
    def survey(self) -> Survey:
        return survey(self.problem, frozenset(ORDERINGS[self.sign]), self.budget)

    @cached_property
    def is_proved(self) -> bool:
        """A point must satisfy the facts, since contradictory ones would prove anything."""
        problem, wanted = self.problem, frozenset(ORDERINGS[self.sign])
        if self.survey.witness or not self.survey.points:
            return False
        if (ends := _rounded_up(self.sides)) != self.sides and not replace(self, sides=ends).is_proved:
            return False
        if not free_names(problem) and 0 not in self.survey.signs:
            return True
        share = Budget(self.budget.work // 3)
        self.budget.spend(share.work // 4)
        claim = (tree.subtract(*problem.sides), wanted, problem.conditions, problem.model)
        return prove(*claim, share) or prove_on_range(*claim, Budget(self.budget.work // 6))

    @property
    def flipped(self) -> "Question":
        return replace(self, sign=FLIPPED[self.sign])

    def assuming(self, *conditions: Fact) -> "Question":
        return replace(self, facts=replace(self.facts, conditions=conditions))


def _rounded_up(sides: Sides) -> Sides:
    """With the most that digits which go on can come to: `0.999\\dots` may be 1."""

    def change(part: tree.Node) -> tree.Node:
        value = exact_value(part) if part.kind == Kind.NUMBER and part.text.endswith("...") else None
        return part if value is None else tree.number(value + last_place(part))

    return tuple(tree.rewrite(side, change) for side in sides)


def check(step: Step) -> Evidence | None:
    if step.link.sign not in words.ORDERS | {UNEQUAL}:
        return None
    question = Question(step.link.sign, step.sides, imposing(step.facts), step.budget())
    reason: Reason = remark("no-proof")
    if _is_condition(step):
        return imposed("condition")
    try:
        if evidence := (_consequence if _follows(step) and not step.must_hold else _statement)(step, question):
            return untested(remark("other-numbers")) if evidence.holds and _fails_as_named(step, question) else evidence
    except UndecidedError as error:
        reason = obstacle_of(error)
    if step.must_hold or _is_estimate(step) or not any(side.free for side in step.sides):
        return untested(reason)
    return imposed("condition")


def _fails_as_named(step: Step, question: Question) -> bool:
    named = in_named_domain(step, step.sides)
    facts = replace(question.facts, symbols=question.facts.symbols.merged(named))
    return (
        bool(named.entries)
        and not _follows(step)
        and bool(replace(question, facts=facts, budget=step.budget()).survey.witness)
    )


def _is_condition(step: Step) -> bool:
    """Whether the text only imposes it, so that it is not worth trying to prove."""
    if step.must_hold:
        return False
    sides, link = step.sides, step.link
    if tree.INFINITY in map(tree.unsigned, sides) or tree.IMAGINARY in sides or link.others:
        return True
    if not any(side.free for side in sides):
        # An eccentricity, an efficiency or a charge is also called e.
        return not step.in_derivation and not LETTER_E.isdisjoint(tree.walk(*sides))
    # A condition that is printed after its formula is already among the facts, and is no evidence for itself.
    if any((fact.sign, fact.left, fact.right) == (link.sign, *sides) for fact in step.facts.conditions):
        return True
    if _follows(step):
        return False
    introduced = not step.cues.isdisjoint(INTRODUCED) and Cue.UNIVERSAL not in step.cues and not step.in_derivation
    bound = all(is_atom(_bare(side)) or not side.free for side in sides)
    is_aside = introduced and not step.is_later and _is_inline(step) and not _is_quoted(step)
    return bound or link.joint == "note" or is_aside


def _is_quoted(step: Step) -> bool:
    """Whether it compares two functions of the same symbols, and no word supposes or demands that."""
    left, right = step.sides
    is_curved = not (left.kinds | right.kinds).isdisjoint((Kind.FUNCTION, Kind.POWER))
    return is_curved and left.free == right.free and step.cues.isdisjoint(SUPPOSING)


def _bare(side: tree.Node) -> tree.Node:
    """The `x` of `-x`, `|x|` and `\\|x\\|`."""
    side = tree.unsigned(side)
    return side.children[0] if side.kind == Kind.FUNCTION and side.text in ("abs", "norm") else side


def _is_inline(step: Step) -> bool:
    return step.formula.kind == ItemKind.INLINE


def _is_estimate(step: Step) -> bool:
    """Whether it is a later link that bounds one expression by another, rather than half of `a < x + 1 < b`."""
    left, right = step.sides
    if not step.is_later or Cue.CONDITION in step.cues or left.free.isdisjoint(right.free):
        return False
    return step.in_derivation or step.cues.isdisjoint(INTRODUCED)


def _follows(step: Step) -> bool:
    previous = step.previous
    if previous is None or previous.sign not in words.ORDERS or step.link.sign == UNEQUAL:
        return False
    # The same sides under another sign are the next case of a list, unless an arrow leads there.
    is_next_case = (previous.left, previous.right) == step.sides
    return (is_presented_as_consequence(step) and not is_next_case) or step.link.joint in ("implies", "iff")


def _statement(step: Step, question: Question) -> Evidence | None:
    if may_not_commute(step, step.sides) or ("other algebra" in step.facts.topics and not step.must_hold):
        return None
    if step.link.sign == UNEQUAL and not free_names(question.problem):
        return _closed_unequal(step, question)
    asserted = step.must_hold or _is_estimate(step)
    if not asserted and _is_inline(step):
        question = question.assuming(*(fact for fact in step.facts.conditions if fact.firm))
    for own in (question, replace(question, positive=True))[: 1 + asserted]:
        if own.is_proved:
            return _proof(step, own, remark("by-signs") if free_names(own.problem) else remark("holds"))
    if step.link.sign == UNEQUAL or _is_in_doubt(step):
        return None
    question = replace(question, facts=imposing(step.facts), whole_letters=True)
    if not question.survey.witness or not _is_slip(step, question) or not _fails_in_every_reading(step, question):
        return None
    turns = question.flipped.is_proved or (asserted and replace(question.flipped, positive=True).is_proved)
    return _failure(step, question, "false-inequality", _flip(step) if turns else None)


def _is_in_doubt(step: Step) -> bool:
    """Whether the text gives a reason to let a false inequality stand."""
    if step.must_hold:
        return False
    unknown = UNKNOWNS | {Kind.UNIT, Kind.PLUS_MINUS, Kind.ORDER, Kind.TENSOR}
    vague = any(not side.kinds.isdisjoint(unknown) for side in step.sides)
    return vague or bool(doubts_in_text(step) or step.alternatives) or Cue.APPROXIMATION in step.cues


def _is_slip(step: Step, question: Question) -> bool:
    """Whether the text presents it as true at the point where it fails."""
    (left, right), problem = step.sides, question.problem
    if step.must_hold:
        return bool(replace(question, positive=True).survey.witness)
    if not left.free | right.free:
        return _is_numeric_slip(step, question)
    if _reads_off_a_sign(step) and question.assuming().flipped.is_proved:
        return True
    names = free_names(problem)
    universal = Cue.UNIVERSAL in step.cues and step.cues.isdisjoint((Cue.CONDITION, Cue.PREMISE))
    # In running text, the inequality beside "for all" is as likely to be the range as the claim.
    universal &= not _is_inline(step)
    if names != left.free | right.free or any(not names.isdisjoint(fact.free) for fact in step.facts.equations):
        return False
    is_claimed = universal or _is_estimate(step)
    firm = question.assuming(*(fact for fact in step.facts.conditions if fact.firm))
    # What is nowhere true is no use as a condition.
    if (is_claimed or _is_quoted(step)) and firm.flipped.is_proved:
        return True
    if _is_lemma(step, problem):
        return bool(replace(question, positive=True).survey.witness)
    if not is_claimed:
        return False
    # It fails only somewhere, so the text must be seen to claim all of a domain that it has just stated.
    conditions = [fact for fact in problem.used if fact.sign != "="]
    ranged = (is_stated(problem, name) or problem.model.domain(name).properties == {"vector"} for name in names)
    stated = all(ranged) and all(f.firm and f.free <= names for f in conditions)
    alike = left.free == right.free or (universal and len(names) == 1 and bool(conditions))
    return stated and alike and (universal or (step.in_derivation and bool(conditions)))


def _reads_off_a_sign(step: Step) -> bool:
    """A chain is worked out to a square and ends on its sign. To force the square to vanish, it would go on."""
    left, right = step.sides
    is_last = step.following is None or step.following.joint not in ("implies", "iff")
    is_worked = step.is_later and step.in_derivation and step.cues.isdisjoint((Cue.CONDITION, Cue.MENTIONED))
    return right == tree.ZERO and Kind.POWER in left.kinds and is_worked and is_last


def _is_lemma(step: Step, problem: Problem) -> bool:
    """Whether a display is a standard inequality by name, or its sentence gives a range to each of its symbols."""
    (left, right), cues = step.sides, step.cues
    chained = step.is_later or (step.following is not None and step.following.chain == step.link.chain)
    if _is_inline(step) or chained or not cues.isdisjoint(SUPPOSING) or step.cited:
        return False
    uses = [own.text for own in tree.find(Kind.SYMBOL, left, right)]
    # A symbol that stands once may be a constant that is large enough.
    if any(uses.count(name) < 2 for name in uses) or any(not fact.firm for fact in problem.used):
        return False
    if Cue.KNOWN_BOUND in cues:
        return bool(left.free & right.free)
    is_drawn = not cues.isdisjoint((Cue.DERIVED, Cue.THEREFORE, Cue.MANIPULATION, Cue.PREMISE))
    return not is_drawn and {*uses} == {name for fact in problem.used for name in fact.free}


def _is_numeric_slip(step: Step, question: Question) -> bool:
    parts, witness = list(tree.walk(*step.sides)), question.survey.witness
    # Whole numbers that are plainly out of order are a contradiction, or a test of a point, that the text is after.
    plain = all(exact_value(side) is not None for side in step.sides) and not any(
        part.kind == Kind.DIVIDE or "." in part.text for part in parts
    )
    rounding = max((last_place(part) for part in parts if part.kind == Kind.NUMBER and "." in part.text), default=0)
    close = witness is None or abs(witness.left - witness.right) < float(rounding)
    return not plain and not close and step.cues.isdisjoint((Cue.PASSING, Cue.CONDITION)) and not _follows(step)


def _fails_in_every_reading(step: Step, question: Question) -> bool:
    """A reading that turns `e` into a variable is left out: a free variable can satisfy almost any inequality."""
    names = step.sides[0].free | step.sides[1].free
    others = [own.value for own in step.readings()[1:] if own.value[0].free | own.value[1].free <= names]
    return all(replace(question, sides=sides).survey.witness for sides in others)


def _closed_unequal(step: Step, question: Question) -> Evidence | None:
    trial = attempt(Reading(step.sides), question.facts, question.budget)
    if trial.differs:
        others = (attempt(own, question.facts, question.budget) for own in step.readings()[1:] if own.supported)
        is_open = _rounded_up(step.sides) != step.sides or any(own.agrees for own in others)
        return None if is_open else _proof(step, question, remark("differs"))
    # Decimals may be floating-point numbers, and two plain numbers a contradiction that the text is after.
    exact = not any("." in part.text for part in tree.walk(*step.sides)) and max(s.size for s in step.sides) > 2
    if not trial.agrees or not exact or trial.used or _is_in_doubt(step) or not step.cues.isdisjoint(INTRODUCED):
        return None
    if not all(attempt(reading, question.facts, question.budget).agrees for reading in step.readings()):
        return None
    reading = witness.reading_text(step, step.sides)
    details: dict[str, Any] = {"reading": reading, "grounds": trial.grounds, "is_demanded": step.must_hold}
    return failing(remark("equal"), rule="false-inequality", signs=(remark("plain"),), **details)


def _consequence(step: Step, question: Question) -> Evidence | None:
    previous = step.previous
    assert previous is not None
    premise = replace(previous, firm=True)
    others = [fact for fact in step.facts.conditions if replace(fact, firm=True) != premise]
    backwards = Question(previous.sign, (previous.left, previous.right), question.facts, question.budget)

    @cache
    def restates(fact: Fact) -> bool:
        """The lines further up are conditions too, and would give back the line before on their own."""
        return fact.free == premise.free and backwards.assuming(fact).is_proved

    def is_equivalent(own: Question) -> bool:
        if not own.assuming(*others, premise).is_proved:
            return False
        claimed = Fact(own.sign, own.sides[0], own.sides[1])
        return backwards.assuming(*(fact for fact in others if not restates(fact)), claimed).is_proved

    forwards = question.assuming(*others, premise)
    single = not step.is_later and (step.following is None or step.following.chain != step.link.chain)
    both_ways = step.link.joint == "iff" and single and not step.alternatives
    if not forwards.survey.points:
        # After a flagged line, the earlier conditions contradict it.
        others, forwards = [], question.assuming(premise)
    if forwards.is_proved and (not both_ways or is_equivalent(question)):
        return _proof(
            step, forwards, remark("follows-with-conditions", previous) if others else remark("follows", (previous,))
        )
    if not single or _is_in_doubt(step) or not forwards.survey.witness or free_names(forwards.problem) != previous.free:
        return None
    if not _fails_in_every_reading(step, forwards):
        return None
    # Only an edit that makes the two lines equivalent shows a slip, rather than a further condition.
    if is_equivalent(question.flipped):
        return _failure(step, forwards, "false-consequence", _flip(step))
    for repair in islice(small_repairs(step, step.sides), MOST_EDITS) if both_ways or Cue.SOLVING in step.cues else ():
        if is_equivalent(replace(question, sides=repair.sides)):
            return _failure(step, forwards, "false-consequence", (describe_repair(step, repair), _fix(step, repair)))
    return None


def _reads_as(step: Step, fix: Label, sign: str, sides: Sides) -> bool:
    """Whether the edited source is the relation that was proved."""
    text = step.formula.text
    links = read_formula(step.formula._replace(text=text[: fix.span.start] + fix.text + text[fix.span.end :])).links
    return any(link.sign == sign and try_reading((link.left, link.right), step.lexicon) == sides for link in links)


def _fix(step: Step, repair: Repair) -> Label | None:
    fix = Label(Span(repair.edit.start, repair.edit.end), repair.edit.text)
    return fix if repair.edit.end and _reads_as(step, fix, step.link.sign, repair.sides) else None


def _flip(step: Step) -> tuple[Remark, Label | None]:
    """The opposite sign, in the author's spelling."""
    link = step.link
    typed = step.formula.text[link.start : link.end]
    swaps = (("<", ">"), (r"\le", r"\ge"), (r"\lt", r"\gt"), ("≤", "≥"), ("⩽", "⩾"))
    pairs = (pair[::order] for pair in swaps for order in (1, -1))
    text = next((typed.replace(old, new, 1) for old, new in pairs if typed.startswith(old)), FLIPPED[link.sign])
    fix = Label(Span(link.start, link.end), text)
    found = remark("replace", text.strip(), typed.strip())
    return found, fix if _reads_as(step, fix, FLIPPED[link.sign], step.sides) else None


def _details(step: Step, question: Question, method: str) -> dict[str, Any]:
    trial = Trial(step.readings()[0]._replace(value=question.sides), question.facts, problem=question.problem)
    is_exact = None not in map(exact_value, question.problem.sides)
    return {"method": "exact" if is_exact else method, **witness.details(step, trial)}


def _proof(step: Step, question: Question, found: Remark) -> Evidence:
    return holding(found, **_details(step, question, "symbolic" if free_names(question.problem) else "numeric"))


def _failure(step: Step, question: Question, rule: str, repair: tuple[Remark, Label | None] | None) -> Evidence | None:
    seen = question.survey.witness
    if seen is None or not confirm(question.problem, seen, step.budget()):
        return None
    point = tuple(f"{name} = {witness.format_value(value)}" for name, value in sorted(seen.point.drawn.items()))
    left, right = (witness.format_value(value, 8) for value in (seen.left, seen.right))
    shown, fix = repair if repair and repair[1] else (remark("against", left, right, None, witness.at(point)), None)
    found = remark("because", remark("does-not-follow" if rule == "false-consequence" else "false-inequality"), shown)
    marks = witness.on_sides(
        step, remark("this-is", left, None, witness.at(point)), remark("this-is", right, None, None)
    )
    signs = observed({"inequality": True, "telling-repair": repair, "plain": not repair})
    details = _details(step, question, "numeric")
    return failing(found, rule=rule, marks=marks, fix=fix, signs=signs, is_demanded=step.must_hold, **details)
