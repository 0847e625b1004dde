"""The state of a walk through a passage, and what headings, environments and directives do to it."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace

from slipcheck.document import outline
from slipcheck.document.account import Account
from slipcheck.document.memory import Memory
from slipcheck.document.outline import Move, Outline, Part
from slipcheck.document.provisos import Proviso
from slipcheck.document.scope import Scope
from slipcheck.document.step import Held, Step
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
from slipcheck.sources.items import Item, ItemKind

# Localization takes some steps on trust, so that it can ask about them in pools.
Presume = Callable[[str, Step], Evidence | None]


@dataclass
class Chain:
    """What the links so far say about the chain that they belong to."""

    head: Node | None = None  # its first side, while only equals signs have followed
    is_approximate: bool = False  # one of its links is, or rests on one that is
    variables: tuple[str, ...] = ()
    last: Side | None = None
    held: Held | None = None
    previous: Fact | None = None  # the line before the chain
    older: tuple[Fact, ...] = ()  # the equations that were known before the chain
    history: tuple[Fact, ...] = ()  # likewise


@dataclass
class Fold:
    account: Account
    declared: dict[int, list[Trait]]
    scope: Scope
    presume: Presume
    outline: Outline
    memory: Memory
    standing: Scope = field(default_factory=Scope)  # from directives
    lists: list[tuple[Scope, frozenset[Cue]]] = field(default_factory=list)  # as each open list was introduced
    floats: list[Scope] = field(default_factory=list)  # and as each open figure or table was met
    provisos: dict[tuple[int, frozenset[Node]], Proviso] = field(default_factory=dict)  # by item and sides
    row_provisos: dict[int, Proviso] = field(default_factory=dict)  # those of the current formula, by chain
    chain: Chain = field(default_factory=Chain)
    item: int = 0
    derivation: int = 0
    must_hold: bool = False

    @property
    def is_in_question(self) -> bool:
        """Whether this is the text of an exercise, and not its answer or what follows it."""
        asking = (own for own in reversed(self.outline.frames) if own.part in (Part.EXERCISE, Part.ANSWER))
        return next((own.part == Part.EXERCISE for own in asking if own.environment), False)

    @property
    def is_setting_a_problem(self) -> bool:
        """Whether this is the first paragraph of an example, or the text of an exercise."""
        prose, opened = self.account.prose, self.account.resets[-1:]
        is_example = self.outline.frames[-1].part == Part.EXAMPLE
        return self.is_in_question or (
            is_example and any(prose.same_paragraph(min(at + 1, self.item), self.item) for at in opened)
        )

    def lexicon(self, letters: set[str], variables: tuple[str, ...] = ()) -> Lexicon:
        symbols = self.scope.symbols_on({core_letter(letter) for letter in letters}, self.standing)
        return Lexicon(symbols, self.scope.topics.union(self.standing.topics, self.scope.scene), variables)

    def cues_at(self, index: int) -> frozenset[Cue]:
        found = self.account.prose.cues(index).union(*(introduction for _, introduction in self.lists))
        return found | {Cue.EXERCISE} if self.is_in_question and Cue.ASSERTED not in found else found


def letters_of(link: Link) -> set[str]:
    return letters_in(link.left.run + link.right.run)


def start_fold(account: Account, declared: dict[int, list[Trait]], presume: Presume) -> Fold:
    start = account.passage.outline
    fold = Fold(
        account, declared, Scope(topics=start.topics), presume, start, Memory([{} for _ in range(start.level + 1)])
    )
    fold.lists += [(fold.scope.copy(), frozenset()) for frame in start.frames if frame.part == Part.LIST]
    return fold


def reach_item(fold: Fold, index: int, item: Item) -> None:
    """Follow the scopes that open and close up to an item, or at it."""
    fold.item = index
    _follow(fold, index, outline.moves_before(fold.outline, item))
    if cues.TYPED_PART.search(item.prose):
        fold.scope.leave_part()
    fold.outline = outline.told(fold.outline, item)
    fold.scope.topics |= fold.outline.topics
    _follow(fold, index, outline.moves_at(fold.outline, item))
    fold.outline = outline.passed(fold.outline, item)
    if item.kind == ItemKind.BOUNDARY:
        fold.chain = Chain()


def _follow(fold: Fold, index: int, moves: list[Move]) -> None:
    for move in moves:
        fold.outline, part = outline.moved(fold.outline, [move]), move.frame.part
        fold.memory.move_to(fold.outline.level)
        if part == Part.LIST and move.opens:
            fold.lists.append((fold.scope.copy(), fold.account.prose.cues(index) & {Cue.EXERCISE, Cue.MISTAKE}))
        elif part == Part.LIST or (part == Part.ITEM and move.opens):
            # What came before a list holds in each item, but no item's facts hold in the next.
            before = fold.lists.pop()[0] if part == Part.LIST else fold.lists[-1][0]
            fold.scope = replace(before.copy(), topics=fold.scope.topics, previous=None, passing=[])
            fold.account.resets.append(index)
        elif part in outline.FRESH and not _leads_to_proof(fold, move):
            _start_afresh(fold, move)
            fold.account.resets.append(index)
        elif part == Part.ANSWER:
            fold.scope.previous = None
        elif part == Part.FLOAT:
            _cross_float(fold, move)


def _leads_to_proof(fold: Fold, move: Move) -> bool:
    """The proof that answers a question works with all that the question gave."""
    return move.opens and move.frame.part == Part.PROOF and fold.outline.frames[-2].part == Part.EXERCISE


def _cross_float(fold: Fold, move: Move) -> None:
    """A caption or a cell names the values of one run. The text may use them, but its own values come first."""
    if move.opens:
        fold.floats.append(fold.scope.copy())
        fold.scope.previous = None
    elif fold.floats:
        listed = {name: fact.lapsed for name, fact in fold.scope.definitions.items()}
        outer = fold.floats.pop()
        fold.scope = replace(outer, topics=fold.scope.topics, definitions=listed | outer.definitions)


def _start_afresh(fold: Fold, move: Move) -> None:
    """Equations and values expire, and definitions are only remembered. Arrays stay arrays."""
    old = fold.scope
    if outline.keeps_domains(move):
        fold.scope = Scope(symbols=old.symbols, topics=old.topics, conditions=list(old.conditions), scene=old.scene)
        return
    arrays = old.symbols.keeping(ARRAY_KINDS).only(lambda name: name not in old.definitions)
    kept = frozenset() if move.frame.part == Part.SECTION else old.topics - cues.PASSING_TOPICS
    fold.scope = Scope(symbols=arrays, topics=kept | fold.outline.topics)
    if move.frame.part != Part.SECTION:
        fold.scope.set_scene({name: fact.lapsed for name, fact in old.scene.items()})


def obey_directive(fold: Fold, index: int, item: Item) -> None:
    account = fold.account
    try:
        name, rest = directives.split_directive(item.text)
        account.directives.append((index, name, rest))
        following = next((at for at in account.formulas if at > index), None)
        if (index, "unused", 0, 0) in account.passage.marks or (name == "expect" and following is None):
            raise DirectiveError(f"no formula follows `{name}`")
        if (index, "unmatched", 0, 0) in account.passage.marks:
            raise DirectiveError(f"what `{name} only` quotes is not in its row or formula")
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
