"""The value check for a scaling law: the formula over the right side must not depend on that side's symbols."""

import re
from typing import NamedTuple

from slipcheck.checks import written_out
from slipcheck.checks.doubts.text import doubts_in_text
from slipcheck.checks.written_out import Component
from slipcheck.document.account import Account
from slipcheck.document.step import Sides, Step, try_reading
from slipcheck.evidence import Evidence, Result, observed, remark, untested
from slipcheck.expr import tree
from slipcheck.expr import vocabulary as words
from slipcheck.expr.facts import Fact, is_atom, relate
from slipcheck.expr.tree import Kind, Node
from slipcheck.languages import WORD_END, WORD_START, phrases
from slipcheck.lower.definitions import expand_all
from slipcheck.parse.links import Link
from slipcheck.parse.pieces import spell
from slipcheck.prose.cues import Cue
from slipcheck.read.readings import Lexicon

FARTHEST_ITEM = 12
HELD, ALONE = (re.compile(WORD_START + phrases("scaling")[key] + WORD_END) for key in ("held", "alone"))
# More words than these before a law can give another ground for it than the formula.
LONGEST_CONNECTIVE = 4
CONSTANTS = words.PHYSICAL_CONSTANTS | {r"\sigma", "h"}
POWER_LAW = frozenset({Kind.NUMBER, Kind.CONSTANT, Kind.SYMBOL, Kind.NEGATE, Kind.MULTIPLY, Kind.DIVIDE, Kind.POWER})


class Scaled(NamedTuple):
    formula: Fact
    is_alone: bool  # no other relation stands between it and the claim, and nothing is held fixed
    is_direct: bool  # the words between them add nothing, or say that nothing else varies
    held: frozenset[str]  # the letters in a sentence that holds something fixed


def gather(account: Account, index: int, link: Link) -> Scaled | None:
    if link.sign != words.PROPORTIONAL or link.position:
        return None
    name, near = spell(link.left.run), account.claims_before(index, FARTHEST_ITEM)
    stated = next((own for own in near if not own.step.is_later and spell(own.step.link.left.run) == name), None)
    if stated is None or not stated.sides or stated.step.link.sign not in words.EQUATIONS:
        return None
    if stated.evidence.is_disputed or stated.ignored or not is_atom(stated.sides[0]):
        return None
    chains = {
        (at, own.chain)
        for at in range(stated.item, index + 1)
        if at in account.formulas
        for own in account.formulas[at].links
    }
    is_held = HELD.search(account.prose.text, *account.prose.sentence(index))
    between = account.prose.text[account.prose.offsets[stated.item] : account.prose.offsets[index]]
    is_direct = len(re.findall(r"\w+", between)) <= LONGEST_CONNECTIVE or bool(ALONE.search(between))
    beside = (account.formulas[at] for at in account.prose.neighbours(index) if is_held and at in account.formulas)
    held = frozenset(spell(side.run) for own in beside for side in own.loose if len(side.run) == 1)
    return Scaled(relate("=", stated.sides, age=stated.item), len(chains) <= 2 and not is_held, is_direct, held)


def makes_claim(link: Link, lexicon: Lexicon) -> bool:
    """In symbols that the formula lacks, it is a new law."""
    scaled = lexicon.gathered_as(Scaled)
    sides = try_reading((link.left, link.right), lexicon) if scaled else None
    return bool(scaled and sides and sides[1].free and sides[1].free <= scaled.formula.right.free)


def examine(step: Step) -> Evidence | None:
    scaled = step.lexicon.gathered_as(Scaled)
    if scaled is None or not makes_claim(step.link, step.lexicon):
        return None
    names, used = step.sides[1].free, (scaled.formula,)
    definitions = tuple(fact for fact in step.facts.definitions if fact.name not in names)
    (formula,), _ = expand_all([scaled.formula.right], definitions)

    if not scaled.held <= formula.free | scaled.formula.free:
        # At a fixed voltage, the current in `P = I^2 R` varies with `R`.
        return untested(remark("other-symbols-vary"))

    def write(sides: Sides) -> list[Component]:
        others = {name: tree.symbol(name + "~") for name in names}
        ratio = tree.divide(formula, sides[1])
        return [Component((ratio, tree.substitute(ratio, others)))]

    result = written_out.test(step, step.sides, write, step.budget())
    if result.holds:
        return written_out.agreement(step, step.sides, result, used, ())._replace(found=remark("scales-so", used[0]))
    # With a sum in the formula, the law may hold in a limit.
    is_drawn = (
        scaled.is_alone and Cue.CONSEQUENCE in step.cues and _is_power_law(formula) and _is_power_law(step.sides[1])
    )
    if result.trial is None or not is_drawn:
        return untested(result.obstacle or remark("other-symbols-vary"))
    repair = written_out.find_slip(step, step.sides, write, step.budget())
    evidence = written_out.failure(step, result, repair, write, used, ())
    if evidence.result != Result.FAILS:
        return evidence
    may_vary = not scaled.is_direct and not formula.free <= names | CONSTANTS
    signs = (*observed({"found-by-search": True, "other-symbols-vary": may_vary}), *doubts_in_text(step))
    return evidence._replace(found=remark("scales-otherwise", used[0]), marks=()).with_signs(*signs)


def _is_power_law(node: Node) -> bool:
    return all(own.kind in POWER_LAW or own.text == "sqrt" for own in tree.walk(node))
