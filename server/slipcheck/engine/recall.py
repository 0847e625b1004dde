"""What a passage remembers: the formulas that it cites, and the definitions that have left its scope."""

from slipcheck.checks.derive.operations import is_explicit
from slipcheck.document.account import Judged
from slipcheck.document.bindings import ARRAY, defined_in, key_of
from slipcheck.document.passages import Recalled
from slipcheck.document.provisos import provisos_of
from slipcheck.document.step import Sides, try_reading
from slipcheck.document.walk import Fold
from slipcheck.engine import learning
from slipcheck.expr import tree
from slipcheck.expr import vocabulary as words
from slipcheck.expr.facts import Fact, head_name, relate
from slipcheck.expr.symbols import ARRAY_KINDS
from slipcheck.expr.tree import Kind, Node
from slipcheck.parse.links import Link
from slipcheck.prose.cues import Cue
from slipcheck.prose.declarations import applied
from slipcheck.read.members import subjects
from slipcheck.read.readings import Lexicon
from slipcheck.read.unknown_macros import unknown_macro

# An equation that is introduced so defines nothing for the rest of the document.
FLEETING = frozenset({Cue.PASSING, Cue.MENTIONED, Cue.MISTAKE, Cue.CIRCUMSTANCE, Cue.APPROXIMATION, Cue.UPDATE})


def read_distant(fold: Fold) -> None:
    """The items that the index has fetched are taken as stated."""
    passage = fold.account.passage
    for index in range(passage.distant - 1):
        links = fold.account.formulas[index].links
        for link in links:
            head = next(other for other in links if other.chain == link.chain)
            if link.sign in learning.EQUATIONS and (sides := try_reading((head.left, link.right), Lexicon())):
                fact = relate("=", sides, firm=link.sign not in words.APPROXIMATES, age=index)
                learning.label(fold, index, link, fact)
    for recalled in sorted(passage.recalled, key=lambda own: own.level):
        (_recall_array if recalled.key.startswith(ARRAY) else _recall_definition)(fold, recalled)


def _recall_array(fold: Fold, recalled: Recalled) -> None:
    if recalled.item < 0:
        fold.memory.arrays.discard(recalled.key.removeprefix(ARRAY))
        return
    nodes = subjects(fold.account.formulas[recalled.item])
    traits = [trait for node in nodes for trait in applied(node, ARRAY_KINDS.intersection(recalled.traits))]
    if recalled.level:
        fold.scope.declare(traits)
    else:
        fold.memory.arrays.update(trait.name for trait in traits)


def _recall_definition(fold: Fold, recalled: Recalled) -> None:
    index, account = recalled.item, fold.account
    table = fold.memory.tables[recalled.level]
    table[recalled.key] = None
    for link in account.formulas[index].links if index >= 0 else ():
        left = account.passage.items[index].text[link.left.start : link.left.end]
        if link.position == 0 and any(own[0] == recalled.key for own in defined_in(f"{left}=")):
            sides = try_reading((link.left, link.right), Lexicon())
            if sides and (name := head_name(sides[0])):
                last = [own for own in account.formulas[index].links if own.chain == link.chain][-1]
                whole = try_reading((link.left, last.right), Lexicon())
                link, sides = (last, whole) if whole and _works_out(sides[1], whole) else (link, sides)
                table[key_of(name)] = _lasting(link, sides, account.prose.cues(index), index)
                if proviso := provisos_of(account, index).get(link.chain):
                    fold.provisos[index, frozenset(sides)] = proviso


def remember(fold: Fold, judged: Judged) -> None:
    step = judged.step
    left = judged.sides or try_reading((step.link.left,), step.lexicon)
    if left and not step.is_later and step.link.sign in learning.EQUATIONS and (name := head_name(left[0])):
        is_sound = not (judged.evidence.is_disputed or judged.ignored or step.alternatives)
        lasting = _lasting(step.link, judged.sides, step.cues, judged.item) if judged.sides and is_sound else None
        fold.memory.bind(name, lasting)
    elif judged.sides and (head := fold.chain.head) and step.link.sign == "=":
        if _works_out(judged.sides[0], whole := (head, judged.sides[1])) and not judged.ignored:
            fold.memory.bind(head_name(head), _lasting(step.link, whole, step.cues, judged.item))


def _works_out(first: Node, whole: Sides) -> bool:
    """Whether a chain ends in a function's own formula, which the text goes on with, right or wrong."""
    is_function = whole[0].kind == Kind.CALL and bool(head_name(whole[0]))
    return is_function and Kind.CALL in first.kinds and is_explicit(whole[1])


def _lasting(link: Link, sides: Sides, around: frozenset[Cue], index: int) -> Fact | None:
    """With 0 or 1 for a symbol, too many wrong equations hold."""
    fact = relate("=", sides, firm=False, age=index)
    is_exact = link.sign not in words.APPROXIMATES and Kind.ORDER not in fact.right.kinds and not link.right.hedged
    is_whole = fact.name not in fact.right.free and not unknown_macro(link.right.run)
    return (
        fact
        if is_exact and is_whole and fact.right not in (tree.ZERO, tree.ONE) and around.isdisjoint(FLEETING)
        else None
    )
