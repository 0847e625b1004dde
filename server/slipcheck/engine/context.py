"""The facts, lines and labels that reach one claim."""

import re
from dataclasses import replace

from slipcheck.checks.doubts.text import INTRODUCING
from slipcheck.document.scope import Scope
from slipcheck.document.step import Sides, Step, try_reading
from slipcheck.document.walk import (
    Fold,
    letters_of,
)
from slipcheck.expr import tree
from slipcheck.expr import vocabulary as words
from slipcheck.expr.facts import Fact, Facts, head_name, integrated, is_boundary_value, is_value, reaching
from slipcheck.expr.tree import Kind
from slipcheck.expr.vocabulary import core_letter
from slipcheck.parse.links import Link
from slipcheck.parse.pieces import letters_in, spell
from slipcheck.prose import cues
from slipcheck.prose.cues import Cue
from slipcheck.prose.sentences import REFERENCE

# How far back, in items, "the line before" can be.
FARTHEST_PREVIOUS = 8
FARTHEST_SOURCE, MOST_SOURCES, MOST_CITED, MOST_EARLIER = 16, 3, 4, 24
APPLIED = r"(?:[\s}']|\\!|[_^](?:\{(?:[^{}]|\{[^{}]*\})*\}|\\?\w+))*(?:\\(?:left|[bB]igg?l?))?[('\[]"


def with_context(fold: Fold, index: int, at: int, step: Step, sides: Sides) -> Step:
    """With the facts in scope; and, as a second try, with the distant definitions that it can reach."""
    if not step.is_later:
        fold.chain.previous, fold.chain.older = fold.scope.previous, tuple(fold.scope.equations)
    near = _in_scope(fold, fold.scope, index, at, step, sides)
    is_introduced = head_name(sides[0]) and not step.is_later and not step.cues.isdisjoint(INTRODUCING)
    names = sides[0].free.union(sides[1].free, *(fact.free for fact in near.cited))
    if is_introduced or step.link.sign in words.DEFINES:
        return near
    # A number is given anew so often that an old one serves only to work out another number.
    with_values = not sides[1].free and not head_name(sides[0])
    distant = fold.memory.beyond(fold.scope, names, tuple(own for own in near.cited if _is_function(own)), with_values)
    # A letter that once named a function is another thing where it stands alone.
    text = step.quote(step.link.start if step.continued else step.link.left.start, step.link.right.end)
    functions = (fact.name for fact in distant if fact.left.kind == Kind.CALL and fact.name in names)
    is_bare = any(not re.search(re.escape(core_letter(name)) + APPLIED, text) for name in functions)
    if not distant or (is_bare and Kind.DERIVATIVE not in sides[0].kinds):
        return near
    scope = fold.scope.copy()
    for fact in distant:
        scope.learn(fact, derived=True)
    symbols = scope.symbols_on({core_letter(letter) for letter in letters_of(step.link)}, fold.standing)
    step = replace(
        step, lexicon=replace(step.lexicon, symbols=symbols), distant=frozenset(fact.name for fact in distant)
    )
    read = try_reading((step.link.left, step.link.right), step.lexicon)
    return replace(near, wider=_in_scope(fold, scope, index, at, step, read)) if read else near


def _is_function(fact: Fact) -> bool:
    return fact.left.kind == Kind.CALL and not is_boundary_value(fact)


def _in_scope(fold: Fold, scope: Scope, index: int, at: int, step: Step, sides: Sides) -> Step:
    account, link = fold.account, step.link
    links, names = account.formulas[index].links, sides[0].free | sides[1].free
    cited = _cited(fold, index, step)
    # A chain's earlier links are no evidence for its later ones: a slip among them would verify the next slip.
    previous, scope = fold.chain.previous, replace(scope, equations=[*fold.chain.older], previous=fold.chain.previous)
    if previous and (names.isdisjoint(previous.free) or index - previous.age >= FARTHEST_PREVIOUS):
        previous = None
    # A flagged line excuses a rewriting only if that uses the quantity which the line got wrong.
    retracted = [
        fact
        for fact in scope.retracted
        if (integrated(fact) or fact).name in names or not (step.is_later or names.isdisjoint(fact.free))
    ]
    names = names.union(*(fact.free for fact in cited))
    facts = scope.facts_for(names, index, account.prose, fold.standing, Cue.PREMISE in step.cues and not step.is_later)
    # A definition that is cited has not lapsed, however old it is.
    renewed = {replace(fact, firm=False): fact for fact in cited}
    facts = replace(facts, definitions=tuple(renewed.get(fact, fact) for fact in facts.definitions))
    if "other algebra" in facts.topics and _is_ordinary(sides, facts.topics):
        facts = replace(facts, topics=facts.topics - {"other algebra"})
    if len(names & fold.memory.arrays - facts.symbols.values) > 1:
        facts = replace(facts, topics=facts.topics | {"matrices"})
    # That x was once 1 says nothing about a step that keeps x on both sides; it can excuse the step, but no more.
    left, right = (side.free.union(*(fact.free for fact in reaching(facts.definitions, side.free))) for side in sides)
    values = [fact for fact in facts.definitions if is_value(fact) and fact.name in left & right]
    values = [fact for fact in values if fact not in fold.standing.everything and head_name(sides[0]) != fact.name]
    retracted += values
    return replace(
        step,
        facts=replace(facts, definitions=tuple(fact for fact in facts.definitions if fact not in values)),
        previous=previous,
        recent=() if step.is_later else _recent(scope, index, names),
        cited=cited[:MOST_CITED],
        retracted=tuple(retracted),
        alternatives=tuple(other for other in _disjunction(links, link) if other is not link)
        or _spoken_alternatives(fold, index),
        following=next((other for other in links[at + 1 :] if other.is_claim and other.joint != "note"), None),
    )


def _recent(scope: Scope, index: int, names: frozenset[str]) -> tuple[Fact, ...]:
    """Only those that could matter, so that an edit of another leaves the claim's cache key alone."""
    letters = {core_letter(name) for name in names}
    near = [fact for fact in reversed(scope.definitions.values()) if index - fact.age <= FARTHEST_SOURCE]
    return tuple(
        fact for fact in near if fact.right.kind == Kind.MATRIX or not letters.isdisjoint(map(core_letter, fact.free))
    )[:MOST_SOURCES]


def _is_ordinary(sides: Sides, topics: frozenset[str]) -> bool:
    """Whether a claim is about real numbers, though the text around it speaks of another algebra."""
    parts = list(tree.walk(*sides))
    if any(part.kind in (Kind.INTEGRAL, Kind.LIMIT) and part.binds for part in parts):
        return True
    closed = not (sides[0].free or sides[1].free or tree.IMAGINARY in parts or Kind.MATRIX in sides[0].kinds)
    return closed and "other arithmetic" not in topics


def _spoken_alternatives(fold: Fold, index: int) -> tuple[Link, ...]:
    """The other values in "$x = 1$ or $x = 2$", where each is a formula of its own."""
    items, formulas = fold.account.passage.items, fold.account.formulas

    def is_joined(at: int) -> bool:
        pair = [formulas[own].links if own in formulas else () for own in (at - 1, at)]
        if any(len(links) != 1 or links[0].sign != "=" for links in pair) or not cues.OR.match(items[at].prose):
            return False
        # Without an "either", an "or" between formulas in other symbols means "that is".
        numbers = not any(letters_in(links[0].right.run) - {"i"} for links in pair)
        values = (numbers and bool(cues.OR.fullmatch(items[at].prose))) or Cue.EITHER in fold.account.prose.cues(at)
        return values and spell(pair[0][0].left.run) == spell(pair[1][0].left.run)

    first = last = index
    while is_joined(first):
        first -= 1
    while is_joined(last + 1):
        last += 1
    return tuple(formulas[at].links[0] for at in range(first, last + 1) if at != index)


def _disjunction(links: tuple[Link, ...], link: Link) -> list[Link]:
    """The chains that "or" joins to this one."""
    heads = [other for other in links if other.position == 0]
    first = last = next((at for at, other in enumerate(heads) if other is link), -1)
    while first > 0 and heads[first].joint == "or":
        first -= 1
    while 0 <= last < len(heads) - 1 and heads[last + 1].joint == "or":
        last += 1
    return heads[first : last + 1] if first >= 0 else []


def with_history(fold: Fold, index: int, step: Step) -> Step:
    """With the earlier equations that share a symbol with the claim, or with one that does."""
    if not step.is_later:
        fold.chain.history = tuple(fold.scope.history)
    sides = try_reading((step.link.left, step.link.right), step.tolerant.lexicon)
    if sides is None or step.link.sign not in words.EQUATIONS:
        return step
    history, names = fold.chain.history, sides[0].mentions | sides[1].mentions
    names = names.union(*(fact.free for fact in history if not names.isdisjoint(fact.free)))
    earlier = tuple(fact for fact in history if not names.isdisjoint(fact.free) and not step.bars(fact))[:MOST_EARLIER]
    if step.tolerant is not step:
        symbols = fold.scope.symbols_on({core_letter(name) for name in names}, fold.standing)
        step = replace(step, facts=Facts(symbols=symbols, topics=step.lexicon.topics), cited=_cited(fold, index, step))
    return replace(step, earlier=earlier)


def _cited(fold: Fold, index: int, step: Step) -> tuple[Fact, ...]:
    account, link = fold.account, step.link
    labels = account.prose.cited(index) + REFERENCE.findall(link.note + link.prose)
    cited = (fact for label in labels for fact in account.labelled.get(label, ()) if fact.age != index or link.note)
    return tuple(dict.fromkeys(cited))
