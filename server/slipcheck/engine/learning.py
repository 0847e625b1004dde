"""What a claim adds to the facts. Disputed and identically true equations add nothing."""

import re
from dataclasses import replace

from slipcheck.checks.conditions import undetermined_coefficients
from slipcheck.checks.derive.operations import is_explicit
from slipcheck.checks.doubts.text import INTRODUCING
from slipcheck.checks.solutions.differential import read_equation
from slipcheck.checks.values.rounding import is_decimal
from slipcheck.document.account import Judged
from slipcheck.document.scope import RETRACTED_KEPT, signatures
from slipcheck.document.step import Sides, Step, try_reading
from slipcheck.document.walk import Fold
from slipcheck.evidence import remark
from slipcheck.expr import tree
from slipcheck.expr import vocabulary as words
from slipcheck.expr.facts import Fact, equation, head_name, is_atom, relate
from slipcheck.expr.symbols import Trait
from slipcheck.expr.tree import Kind
from slipcheck.findings import Span
from slipcheck.languages import GRAMMAR
from slipcheck.parse.links import Link
from slipcheck.prose.cues import Cue
from slipcheck.read.letters import USUAL_VARIABLES
from slipcheck.read.members import membership, read_quietly
from slipcheck.read.readings import Lexicon
from slipcheck.read.unknown_macros import unknown_macro
from slipcheck.sources.items import ItemKind

EQUATIONS = words.EQUATIONS | {words.DEMANDED}
LISTING = re.compile(rf"\s*(?:,|,?\s*(?:{GRAMMAR['or']}|{GRAMMAR['up_to']}))[\s~]*")
NOT_IN_CONDITIONS = frozenset({Kind.CALL, Kind.OPAQUE, Kind.DERIVATIVE, Kind.INTEGRAL, Kind.SUM, Kind.LIMIT})
POINT_LETTERS = frozenset("abc")
LARGEST_CONDITION = 12


def learn(fold: Fold, judged: Judged) -> None:
    scope, chain, step, link = fold.scope, fold.chain, judged.step, judged.step.link
    evidence = judged.evidence
    if not step.is_later:
        left = judged.sides or try_reading((link.left,), step.lexicon)
        chain.head, chain.is_approximate = left[0] if left else None, False
    chain.is_approximate |= link.sign in words.APPROXIMATES or bool(evidence.approximations)
    if link.sign not in EQUATIONS:
        chain.head = None
        if judged.sides and (not evidence.holds or link.joint in ("implies", "iff", "row")):
            scope.previous = relate(link.sign, judged.sides, age=judged.item)
        if judged.sides and evidence.is_assumed and link.is_claim and not _is_only_mentioned(step):
            assume(fold, judged.item, link, judged.sides, step.cues)
        return
    right = judged.sides[1:] if judged.sides else try_reading((link.right,), step.lexicon)
    if right and not (judged.ignored or link.right.hedged or step.alternatives or _is_no_fact(judged)):
        _learn_equation(fold, judged, right[0])
        return
    if chain.head is not None and not step.is_later:
        # What the left side stands for is no longer known.
        scope.definitions.pop(head_name(chain.head), None)
    scope.previous = scope.previous if step.alternatives else None


def record(fold: Fold, judged: Judged) -> None:
    """Keep a link for later derivations, tied to the start of its chain. Unlike a fact, it may have unread parts."""
    step, link, evidence, scope = judged.step, judged.step.link, judged.evidence, fold.scope
    sides = judged.sides or try_reading((link.left, link.right), step.tolerant.lexicon)
    is_doubtful = link.left.hedged or link.right.hedged or step.alternatives or evidence.is_disputed
    if not sides or link.sign not in EQUATIONS or judged.ignored or is_doubtful or _is_no_fact(judged):
        return
    head = fold.chain.head if step.is_later else sides[0]
    firm = link.sign not in words.APPROXIMATES and Cue.APPROXIMATION not in step.cues
    fact = Fact("=", sides[0] if head is None else head, sides[1], firm, judged.item, fold.chain.is_approximate)
    # What is only mentioned or listed has just been taken back, and an identity adds nothing.
    if fact not in scope.retracted and not (evidence.holds and not evidence.used and not step.is_later):
        label(fold, judged.item, link, fact)
        is_derived = step.is_later or evidence.holds or step.cues.isdisjoint(INTRODUCING)
        scope.record(fact, is_derived, evidence.used if evidence.holds else ())


def _is_no_fact(judged: Judged) -> bool:
    sides, found = judged.sides, judged.step.cues
    # An unknown macro may hide the very variable of the function that it would define.
    if sides and sides[0].kind == Kind.CALL and unknown_macro(judged.step.link.right.run):
        return True
    # It holds under another reading, so as we read it, it is not what the text says.
    is_misread = any(own.name == "other-reading" for own in judged.evidence.signs)
    if is_misread and sides and not is_atom(sides[0]) and not judged.step.is_later:
        return True
    # Taken as exact, `\sin x \approx x` would say that x is zero.
    is_about_functions = sides and not is_atom(sides[0]) and sides[1].free and sides[1].free <= sides[0].free
    if is_about_functions and judged.step.link.sign in words.APPROXIMATES and not judged.step.is_later:
        return True
    # What an inequality implies holds only in that case.
    previous, is_first = judged.step.previous, not judged.step.is_later
    if judged.step.link.joint == "implies" and is_first and previous and previous.sign in words.ORDERS:
        return True
    return Cue.MISTAKE in found or (Cue.UPDATE in found and sides is not None and sides[0].free <= sides[1].free)


def _learn_equation(fold: Fold, judged: Judged, right: tree.Node) -> None:
    """`own` is the link itself, and `whole` ties its right side to the start of its chain."""
    scope, chain, step, link = fold.scope, fold.chain, judged.step, judged.step.link
    evidence = judged.evidence
    exact = link.sign not in words.APPROXIMATES and Cue.APPROXIMATION not in step.cues
    firm = exact and (evidence.holds or evidence.is_assumed or evidence.is_disputed)
    own = equation(link.sign, judged.sides, judged.item, firm) if judged.sides else None
    whole = Fact("=", chain.head, right, firm, judged.item, chain.is_approximate) if chain.head is not None else own
    if own and own.right.kind == Kind.SYMBOL and (link.sign in (r"\eqqcolon", r"\equiv") or step.is_later):
        if not head_name(own.left) and own.right.text not in scope.definitions:
            own = replace(own, left=own.right, right=own.left)
    if whole is None:
        return
    label(fold, judged.item, link, whole)
    uses_facts = any(fact.sign == "=" for fact in judged.evidence.used)
    if evidence.holds and not evidence.is_assumed and not step.is_later and not uses_facts:
        scope.previous, chain.head = None, None
    elif evidence.is_carried and whole.name:
        # The author goes on from the flagged line, and so must we, or every later line would fail too.
        scope.previous = whole
        scope.learn(replace(whole, firm=exact), derived=True)
    elif evidence.is_disputed:
        # Kept as a premise, a false identity such as (a+b)^2 = a^2+b^2 would verify other slips.
        stands = evidence.rule != "false-step" or bool(head_name(whole.left))
        if stands or is_atom(whole.left) or (uses_facts and not step.is_later):
            scope.retracted = [whole, *scope.retracted][:RETRACTED_KEPT]
        scope.previous = whole if stands else None
    elif not evidence.holds and (_is_only_mentioned(step) or _is_false_rule(judged) or _starts_a_list(fold, judged)):
        # As a clause after a formula, it was learnt ahead.
        scope.forget([fact for fact in scope.everything if fact.age == judged.item])
        scope.retract([whole])
        scope.previous = None
    else:
        if link.joint != "note" and (not evidence.holds or chain.head is not None):
            scope.previous = whole
        for fact in _worth_keeping(judged, own, whole):
            _keep(fold, judged, fact)


def _is_only_mentioned(step: Step) -> bool:
    """Such an equation can excuse a later step, but verifies none. A display is worked on, whatever leads to it."""
    return Cue.MENTIONED in step.cues and Cue.SUBJECT not in step.cues and step.formula.kind == ItemKind.INLINE


def _starts_a_list(fold: Fold, judged: Judged) -> bool:
    """The `a = 1` of "$a = 1$, $2$ or $3$", and of "$a = 1$ to $5$"."""
    after, items = judged.item + 1, fold.account.passage.items
    formula = fold.account.formulas.get(after)
    if not (formula and judged.sides) or formula.links or len(formula.loose) != 1 or judged.sides[1].free:
        return False
    value = read_quietly(formula.loose[0].run) if LISTING.fullmatch(items[after].prose) else None
    return value is not None and not value.free and judged.step.following is None


def _is_false_rule(judged: Judged) -> bool:
    """A reordering such as `AB = BA` that fails, and that nobody supposed, may be the very slip."""
    if not judged.sides or judged.evidence.premise != remark("fails-as-identity"):
        return False
    left, right = (sorted((own.kind, own.text) for own in tree.walk(side)) for side in judged.sides)
    return left == right


def _worth_keeping(judged: Judged, own: Fact | None, whole: Fact) -> list[Fact]:
    step, evidence = judged.step, judged.evidence
    if step.link.left.hedged and not step.link.others and not step.is_later:
        return []
    if evidence.holds and evidence.is_approximate:
        return [whole] if whole.name else []
    if evidence.holds and not evidence.is_assumed:
        derived = any(fact.sign == "=" for fact in set(evidence.used).difference(step.facts.definitions))
        # What follows from a flagged line would contradict the definitions that it was flagged for.
        is_carried = not whole.name and any(fact in step.retracted for fact in evidence.used)
        # Otherwise each function that is built on the last would be worked out again from the first.
        is_worked_out = whole.left.kind == Kind.CALL and whole.name and any(fact.name for fact in evidence.used)
        is_worked_out = is_worked_out and is_explicit(whole.right) and not any(map(is_decimal, tree.walk(whole.right)))
        return [whole] if (derived and not step.is_later and not is_carried) or is_worked_out else []
    if evidence.is_assumed and own:
        renewed = step.is_later and head_name(whole.left) and not is_atom(own.left) and own.right != tree.ZERO
        return [own, whole] if renewed else [own]
    return [whole] if head_name(whole.left) or not step.is_later else []


def _keep(fold: Fold, judged: Judged, fact: Fact) -> None:
    scope, step = fold.scope, judged.step
    listed = (old for old in scope.retracted if fact.name and old.name == fact.name)
    rival = scope.definitions.get(fact.name) or next(listed, None)
    if not fact.name and judged.evidence.is_assumed:
        # An equation for symbols that all have values, and that these values fail, puts an end to them.
        values = [scope.definitions.get(name) for name in fact.free]
        scope.forget(
            [known for known in values if known] if all(known and not known.right.free for known in values) else []
        )
    is_new = judged.evidence.is_assumed and fact not in scope.equations
    if is_new and (anew := undetermined_coefficients((fact.left, fact.right))):
        scope.forget([known for name, known in scope.definitions.items() if name in anew])
    points = {part.text for part in fact.left.children[1:]} - {*USUAL_VARIABLES} if fact.left.kind == Kind.CALL else ()
    if any(condition.free & {*points} for condition in scope.passing if condition.sign != "="):
        # After "if a > 0", the formula for `f(a)` need not hold at other points.
        fact = replace(fact, firm=False)
    # Straight after a formula, "let" may put a condition on it, unless the words say otherwise.
    adjacent = int(Cue.ANEW not in step.cues)
    if rival and Cue.PREMISE in step.cues and rival.age < fold.account.prose.first_item(judged.item) - adjacent:
        # "Now let" gives the name another meaning, and no second formula.
        scope.forget([rival] if rival.right.free and Cue.SYSTEM not in step.cues and not step.is_later else [])
    scope.declare(_points_of(fold, judged.item, fact))
    scope.learn(fact, derived=not judged.evidence.is_assumed or step.is_later)
    scope.declare(signatures((fact.left, fact.right)))
    in_passing = not fact.right.free and Cue.PREMISE not in step.cues and not step.is_later
    recent = (
        rival and rival != fact and not rival.right.free and rival.age >= fold.account.prose.first_item(judged.item)
    )
    if in_passing and recent and step.link.joint not in ("implies", "row"):
        # "x = 0 and x = 1" lists cases; neither is the value.
        scope.definitions.pop(fact.name, None)
        scope.retract([fact])
    mentioned = step.formula.kind == ItemKind.INLINE and fact.right.kinds.isdisjoint((Kind.UNIT, Kind.MATRIX))
    # The values that a question or an example gives are the ones that its answer works with.
    is_brief = in_passing and mentioned and not fold.is_setting_a_problem
    # A differential equation gives no value, whatever its right side is.
    if Cue.PASSING in step.cues or (is_brief and (is_atom(fact.left) or not read_equation(fact))):
        scope.passing.append(fact)
    if Cue.CIRCUMSTANCE in step.cues and mentioned:
        scope.local.append(fact)


def _points_of(fold: Fold, index: int, fact: Fact) -> list[Trait]:
    """`f(c) = c` of a fixed point, and `f(a) = g(a)`, say nothing of `f` elsewhere, nor of its slope."""
    left, right = fact.left, fact.right
    if left.kind != Kind.CALL or not any(own.kind == Kind.SYMBOL for own in left.children[1:]):
        return []
    # A usual variable is one point only in the sentence that says so.
    said = (own for at in fold.account.prose.neighbours(index) for own in fold.declared.get(at, ()))
    points = {own.name for own in said if own.trait == "point"}
    # A later formula that is written out in the letter holds wherever the point may lie.
    if Kind.CALL in right.kinds or right.kind == Kind.SYMBOL or right.free.isdisjoint(left.free):
        points |= fold.scope.symbols.named("point") - {*USUAL_VARIABLES}
    if right.kind == Kind.CALL and right.children[1:] == left.children[1:]:
        points |= POINT_LETTERS
    name, found = left.children[0].text, tuple(own.text for own in left.children[1:] if own.text in points)
    is_news = found or "pointwise" in fold.scope.symbols[name].traits
    return [Trait(name, "pointwise", found, holds=bool(found))] if is_news else []


def label(fold: Fold, index: int, link: Link, fact: Fact) -> None:
    labels, labelled = fold.account.formulas[index].labels, fold.account.labelled
    start = link.start if link.left.missing or link.left.end > link.start else link.left.start
    fold.account.stated[index, fact.right] = Span(start, max(link.end, link.right.end), index)
    # One label over a system stands for all of its equations.
    for name in labels if len(labels) == 1 and (link.joint == "system" or not link.label) else [link.label]:
        same = [old for old in labelled.get(name, ()) if old.age == index and old.left != fact.left]
        labelled[name] = (*same, fact)


def assume(fold: Fold, index: int, link: Link, sides: Sides, around: frozenset[Cue]) -> None:
    listed = [found[0] for side in link.others if (found := try_reading((side,), Lexicon()))]
    for left in (*(node for node in listed if node.kind == Kind.SYMBOL), sides[0]):
        fact = Fact(link.sign, left, sides[1], age=index)
        if is_simple_condition(fact) and Cue.MISTAKE not in around:
            fold.scope.assume(fact, fold.account.prose.first_item(index))
            fold.scope.passing += [fact] * (Cue.PREMISE not in around)
            fold.scope.supposed += [fact] * (Cue.CIRCUMSTANCE in around)


def is_simple_condition(fact: Fact) -> bool:
    """Whether points can be drawn that meet it."""
    left, right = fact.left, fact.right
    is_plain = left.size + right.size < LARGEST_CONDITION and NOT_IN_CONDITIONS.isdisjoint(left.kinds | right.kinds)
    return bool(fact.free) and is_plain and tree.INFINITY not in (tree.unsigned(left), right)


def learn_loose_relation(fold: Fold, index: int, link: Link) -> None:
    """Membership declares a domain; an arrow ends what was known of its left side."""
    if link.sign == r"\in":
        traits, bounds = membership(link)
        fold.scope.declare(traits)
        for bound in bounds:
            fold.scope.assume(replace(bound, age=index), fold.account.prose.first_item(index))
    elif link.sign in (r"\leftarrow", r"\mapsto", r"\to") and (sides := try_reading((link.left,), Lexicon())):
        fold.scope.definitions.pop(head_name(sides[0]), None)
