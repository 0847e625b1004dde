"""What the words and notes around a formula make true for it, before its own claims are judged."""

import re

from slipcheck.document.step import try_reading
from slipcheck.document.walk import Fold, letters_of
from slipcheck.engine.learning import EQUATIONS, assume, learn_loose_relation
from slipcheck.expr import tree
from slipcheck.expr import vocabulary as words
from slipcheck.expr.facts import Fact, equation, head_name
from slipcheck.expr.tree import Kind
from slipcheck.languages import GRAMMAR, WORD_END, WORD_START
from slipcheck.parse.links import Link
from slipcheck.parse.pieces import letters_in
from slipcheck.prose import cues
from slipcheck.prose.cues import Cue
from slipcheck.prose.declarations import declared_inside
from slipcheck.read.members import read_quietly
from slipcheck.read.readings import Lexicon
from slipcheck.sources.items import ItemKind
from slipcheck.theory import theories

DEFINING_CLAUSE = re.compile(WORD_START + GRAMMAR["where"] + WORD_END)
TRAILING_CLAUSE = re.compile(f"{WORD_START}(?:{GRAMMAR['where']}|{GRAMMAR['provided']}){WORD_END}")
DEFINING_SIGNS = words.DEFINES | {r"\equiv"}
LOOK_AHEAD = 12


def look_ahead(fold: Fold, index: int) -> None:
    """Conditions and "where" clauses that are printed after a formula hold for it too."""
    fold.scope.declare(declared_inside(fold.account.formulas[index]))
    own = fold.account.formulas[index].links
    beside = {link.chain for link in own if link.joint == "beside" and link.position == 0}
    # Both bounds of `0 < x < 1` hold.
    notes = [
        link
        for link in own
        if link.joint == "note" or (link.chain in beside and not (link.position and link.sign in EQUATIONS))
    ]
    trailing = [(index, link) for link in notes if link.sign not in EQUATIONS or _is_clause(link, own)]
    _rest_of_sentence(fold, index)
    trailing += _trailing_clauses(fold, index)
    subject, named = try_reading((own[0].left,), Lexicon()) if trailing else None, set[str]()
    for at, link in trailing:
        sides = try_reading((link.left, link.right), fold.lexicon(letters_of(link))) if link.is_claim else None
        if sides is None:
            learn_loose_relation(fold, index, link)
        elif link.sign not in EQUATIONS:
            assume(fold, index, link, sides, frozenset())
        elif link.position == 0 and at != index and _is_power_of_a_name(sides[0]):
            fold.scope.learn(equation(link.sign, sides, at))
        elif link.position == 0 and head_name(sides[0]) not in ("", subject and head_name(subject[0])):
            # In "§ for x = 2 and § for x = 5", the second value belongs to the second formula.
            if not link.right.hedged and head_name(sides[0]) not in named:
                named.add(head_name(sides[0]))
                fact = equation(link.sign, sides, at)
                fold.scope.learn(fact)
                fold.scope.passing += [fact] * (not sides[1].free)


def _rest_of_sentence(fold: Fold, index: int) -> None:
    """As in "with the natural logarithm" and "in $d$ dimensions"."""
    account, prose = fold.account, fold.account.prose
    rest = prose.text[prose.offsets[index] + 1 : prose.sentence(index)[1]].partition("§")[0]
    fold.scope.topics |= cues.find_topics(rest) - cues.PASSING_TOPICS
    after = account.formulas.get(index + 1)
    if after and not after.links and index + 1 in prose.neighbours(index):
        for theory in theories():
            fold.scope.set_scene(theory.set_scene(prose, index + 1, after) or {})


def _is_clause(link: Link, links: tuple[Link, ...]) -> bool:
    """A "where" goes on to the end of its list. The sign of a definition says it too, of a name that was just used."""
    before = [own for own in links if own.chain == link.chain - 1]
    letters = {letter for own in before for side in (own.left, own.right) for letter in letters_in(side.run)}
    is_defined = len(link.left.run) == 1 and link.left.run[0].text in letters and link.sign in DEFINING_SIGNS
    is_listed = link.joint == "beside" and any(DEFINING_CLAUSE.search(own.prose) for own in before)
    return bool(TRAILING_CLAUSE.search(link.prose)) or is_defined or is_listed


def _is_power_of_a_name(left: tree.Node) -> bool:
    """As in "where `\\omega^2 = k/m`"."""
    return left.kind == Kind.POWER and left.children[0].kind == Kind.SYMBOL and left.children[1].text.isdigit()


def _trailing_clauses(fold: Fold, index: int) -> list[tuple[int, Link]]:
    account, prose = fold.account, fold.account.prose
    here, end, found = prose.offsets[index], prose.sentence(index)[1], []
    is_explained = account.passage.items[index].kind == ItemKind.DISPLAY and cues.HERE.match(prose.text, here + 1)
    if is_explained and index + 1 < len(prose.offsets):
        end = prose.sentence(index + 1)[1]
    for later in range(index + 1, min(index + LOOK_AHEAD, len(prose.offsets))):
        item = account.passage.items[later]
        if prose.offsets[later] >= end or item.kind == ItemKind.BOUNDARY:
            break
        fold.scope.topics |= cues.find_topics(item.prose)
        if later in account.formulas and (is_explained or TRAILING_CLAUSE.search(prose.text, here, here + 16)):
            fold.scope.declare(fold.declared.get(later, ()))
            words_between = prose.text[here : prose.offsets[later]]
            around = cues.find_cues(words_between, words_between, prose.language(index))
            # After "when", a display of several rows is worked through, and is no clause.
            has_rows = any(link.joint == "row" for link in account.formulas[later].links)
            worked = has_rows and not DEFINING_CLAUSE.search(prose.text, here, here + 16)
            if not worked and around.isdisjoint((Cue.CONSEQUENCE, Cue.SOLUTION)):
                found += [(later, link) for link in account.formulas[later].links]
    return found


def note_point(fold: Fold, index: int) -> None:
    """After "the point $(2, 4)$", a formula "at this point" has these values for its coordinates."""
    account, scope = fold.account, fold.scope
    formula = account.formulas[index]
    if lent := [fact for fact in scope.point if scope.definitions.get(fact.name) is fact]:
        scope.forget(lent)
    if len(formula.loose) == 1 and not formula.links and cues.POINT.search(account.prose.lead(index)):
        point = read_quietly(formula.loose[0].run)
        values = point.children if point and point.kind == Kind.MATRIX and not point.free else ()
        scope.point = tuple(
            Fact("=", tree.symbol(name), value, age=index) for name, value in zip("xyz", values, strict=False)
        )
    elif scope.point and formula.links and Cue.AT_POINT in account.prose.cues(index):
        for fact in (fact for fact in scope.point if fact.name not in scope.definitions):
            scope.learn(fact)
