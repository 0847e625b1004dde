"""The state of a walk through a passage, and what headings, environments and directives do to it."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace

from slipcheck.document.account import Account
from slipcheck.document.scope import Scope
from slipcheck.document.step import Step
from slipcheck.evidence import Evidence
from slipcheck.expr.facts import Fact, Facts
from slipcheck.expr.symbols import ARRAY_KINDS, Trait
from slipcheck.expr.tree import Node
from slipcheck.expr.vocabulary import core_letter
from slipcheck.findings import Label, Span
from slipcheck.lower.domains import contradicts
from slipcheck.parse.links import Link, Side
from slipcheck.parse.pieces import letters_in
from slipcheck.prose import cues
from slipcheck.prose.cues import Cue
from slipcheck.read import directives
from slipcheck.read.directives import Assumptions, DirectiveError
from slipcheck.read.readings import Lexicon
from slipcheck.sources.items import Item

# Localization takes some steps on trust, so that it can ask about them in pools.
Presume = Callable[[str, Step], Evidence | None]


@dataclass
class Chain:
    """What the links so far say about the chain that they belong to."""

    head: Node | None = None  # its first side, while only equals signs have followed
    variables: tuple[str, ...] = ()
    last: Side | None = None
    previous: Fact | None = None  # the line before the chain
    older: tuple[Fact, ...] = ()  # the equations that were known before the chain


@dataclass
class Fold:
    account: Account
    declared: dict[int, list[Trait]]
    scope: Scope
    presume: Presume
    standing: Scope = field(default_factory=Scope)  # from directives
    lists: list[tuple[Scope, frozenset[Cue]]] = field(default_factory=list)  # as each open list was introduced
    environments: list[str] = field(default_factory=list)
    chain: Chain = field(default_factory=Chain)
    derivation: int = 0
    must_hold: bool = False

    def lexicon(self, letters: set[str], variables: tuple[str, ...] = ()) -> Lexicon:
        symbols = self.scope.symbols_on({core_letter(letter) for letter in letters}, self.standing)
        return Lexicon(symbols, self.scope.topics | self.standing.topics, variables)

    def cues_at(self, index: int) -> frozenset[Cue]:
        found = self.account.prose.cues(index).union(*(introduction for _, introduction in self.lists))
        for name in reversed(self.environments):
            if cues.ANSWER_ENVIRONMENT.fullmatch(name):
                break
            if cues.EXERCISE_ENVIRONMENT.fullmatch(name):
                return found if Cue.ASSERTED in found else found | {Cue.EXERCISE}
        return found


def letters_of(link: Link) -> set[str]:
    return letters_in(link.left.run + link.right.run)


def cross_boundary(fold: Fold, index: int, text: str) -> None:
    edge, _, name = text.partition(" ")
    is_list = cues.LIST_ENVIRONMENT.fullmatch(name)
    is_exercise = edge == "begin" and cues.EXERCISE_ENVIRONMENT.fullmatch(name)
    if edge == "begin":
        fold.environments.append(name)
    elif edge == "end" and name in fold.environments:
        while fold.environments.pop() != name:
            pass
    if is_list and edge == "begin":
        fold.lists.append((fold.scope.copy(), fold.account.prose.cues(index) & {Cue.EXERCISE, Cue.MISTAKE}))
    elif fold.lists and (text == "item" or is_list):
        # What came before a list holds in each item, but no item's facts hold in the next.
        before = fold.lists.pop()[0] if is_list else fold.lists[-1][0]
        fold.scope = replace(before.copy(), topics=fold.scope.topics, previous=None, passing=[])
        fold.account.resets.append(index)
    elif text in ("section", "paragraph", "item") or is_exercise or cues.FRESH_ENVIRONMENT.fullmatch(name):
        _start_afresh(fold, keeps_domains="proof" in name or (edge == "end" and "example" not in name))
        fold.account.resets.append(index)
    elif cues.ANSWER_ENVIRONMENT.fullmatch(name):
        fold.scope.previous = None
    fold.chain = Chain()


def cross_typed_heading(fold: Fold, index: int, prose: str) -> None:
    """Many authors type "Problem 2." or "(b)" rather than use an environment."""
    if cues.TYPED_HEADING.search(prose):
        _start_afresh(fold, keeps_domains=False)
        fold.account.resets.append(index)
    elif cues.TYPED_PART.search(prose):
        fold.scope.forget([*fold.scope.equations, *fold.scope.passing])
        fold.scope.previous = None


def _start_afresh(fold: Fold, keeps_domains: bool) -> None:
    """Equations and values expire. Arrays stay arrays, and a theorem's conditions still hold in its proof."""
    old = fold.scope
    if keeps_domains:
        fold.scope = Scope(symbols=old.symbols, topics=old.topics, conditions=list(old.conditions))
        return
    arrays = old.symbols.keeping(ARRAY_KINDS).only(lambda name: name not in old.definitions)
    fold.scope = Scope(symbols=arrays, topics=old.topics - cues.PASSING_TOPICS)


def obey_directive(fold: Fold, index: int, item: Item) -> None:
    account = fold.account
    try:
        name, rest = directives.split_directive(item.text)
        account.directives.append((index, name, rest))
        following = next((at for at in account.formulas if at > index), None)
        if (index, "unused", 0, 0) in account.passage.marks or (name == "expect" and following is None):
            raise DirectiveError(f"no formula follows `{name}`")
        if name in ("assume", "let"):
            read = directives.read_assume if name == "assume" else directives.read_relations
            _stand(fold.standing, index, read(rest, item, fold.lexicon(set(re.findall(r"\\[a-zA-Z]+|\w", rest)))))
        elif name == "expect" and following is not None:
            fold.must_hold |= rest == "identity"
            account.facts_before[index] = _all_facts(fold, index, following)
        elif name in ("off", "on") and rest and not rest.startswith(("-", "(", ":")):
            raise DirectiveError(f"`{name}` takes nothing after it")
    except DirectiveError as error:
        account.problems.append(Label(Span(0, len(item.text), index), str(error)))


def _stand(standing: Scope, index: int, stated: Assumptions) -> None:
    if symbol := contradicts(fact for fact in stated.facts if fact.sign != "="):
        raise DirectiveError(f"no value of `{symbol}` satisfies these assumptions")
    standing.declare(stated.traits)
    standing.topics |= frozenset(stated.topics)
    for fact in (replace(fact, age=index) for fact in stated.facts):
        if fact.sign == "=":
            standing.learn(fact)
        elif contradicts([*standing.conditions, fact]):
            standing.assume(fact, index)
        else:
            standing.conditions.append(fact)


def _all_facts(fold: Fold, index: int, following: int) -> Facts:
    names = {letter for link in fold.account.formulas[following].links for letter in letters_of(link)}
    for scope in (fold.scope, fold.standing):
        names.update(scope.symbols.entries, *(fact.free for fact in scope.everything))
    return fold.scope.facts_for(frozenset(names), index, fold.account.prose, fold.standing)
