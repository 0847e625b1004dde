"""What an `expect` directive speaks of: the next formula's last right-hand side, and what is known there."""

from dataclasses import dataclass, replace

from slipcheck.document.account import Account, Judged
from slipcheck.document.step import claim_budget, read_sides, try_reading
from slipcheck.expr import vocabulary as words
from slipcheck.expr.facts import Fact, Facts
from slipcheck.expr.tree import Node
from slipcheck.findings import Span
from slipcheck.numeric.evaluate import Budget
from slipcheck.parse.links import Side
from slipcheck.read.directives import DirectiveError
from slipcheck.read.readings import Lexicon


@dataclass(frozen=True)
class Subject:
    item: int  # the formula
    side: Side
    head: Node | None  # the first side of its chain, such as `V(x)`, if there is one that can be read
    lexicon: Lexicon
    facts: Facts  # without the equation that the side stands in

    @property
    def node(self) -> Node:
        """The likeliest reading. Raises UnreadableError."""
        return read_sides((self.side,), self.lexicon).value[0]

    @property
    def span(self) -> Span:
        return Span(self.side.start, self.side.end, self.item)


def expectations_in(account: Account) -> list[tuple[int, str]]:
    """The item of each `expect` that this passage reports and that has a formula after it, with its text."""
    return [
        (item, text)
        for item, name, text in account.directives
        if name == "expect" and item in account.facts_before and item >= account.passage.lead_in
        if _formula_after(account, item) not in account.unchecked
    ]


def _formula_after(account: Account, directive: int) -> int:
    return min(at for at in account.formulas if at > directive)


def subject_of(account: Account, directive: int) -> Subject:
    """A condition or a "where" clause beside the formula is not its subject. Raises DirectiveError."""
    item = _formula_after(account, directive)
    facts, equations = account.facts_before[directive], equations_in(account, item)
    if equations:
        subject = subject_at(account, equations[-1])
        return replace(subject, facts=_merged(facts, subject.facts))
    formula = account.formulas[item]
    sides = formula.loose or [link.right for link in formula.links if link.sign in words.EQUATIONS]
    if not sides:
        raise DirectiveError(formula.refusal or "the formula after `expect` has no right-hand side")
    return Subject(item, sides[-1], None, Lexicon(facts.symbols, facts.topics), facts)


def subject_at(account: Account, judged: Judged) -> Subject:
    """The first link's facts hold the formula's earlier rows and its "where" clauses, but not its own chain."""
    step = judged.step
    first = next(
        own.step for own in account.judged if own.item == judged.item and own.step.link.chain == step.link.chain
    )
    head = try_reading((first.link.left,), first.lexicon)
    return Subject(judged.item, step.link.right, head[0] if head else None, step.lexicon, first.facts)


def equations_in(account: Account, item: int) -> list[Judged]:
    """The equals signs of a formula, apart from those in its notes."""
    own = [judged for judged in account.judged if judged.item == item and judged.step.link.sign in words.EQUATIONS]
    return [judged for judged in own if judged.step.link.joint != "note"] or own


def _merged(before: Facts, within: Facts) -> Facts:
    def both(old: tuple[Fact, ...], new: tuple[Fact, ...]) -> tuple[Fact, ...]:
        return (*new, *(fact for fact in old if fact not in new))

    definitions = {fact.name: fact for fact in (*before.definitions, *within.definitions)}
    return replace(
        within,
        definitions=tuple(definitions.values()),
        equations=both(before.equations, within.equations),
        conditions=both(before.conditions, within.conditions),
        symbols=before.symbols.merged(within.symbols),
    )


def budget_for(account: Account) -> Budget:
    return claim_budget(account.options.deep)
