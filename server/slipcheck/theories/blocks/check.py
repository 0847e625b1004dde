"""Printed matrices whose entries are matrices. The core compares them, once it knows which letters those are."""

import re
from dataclasses import replace

from slipcheck.checks.trials import attempt, imposing
from slipcheck.checks.values import equality
from slipcheck.checks.written_out import may_be_condition
from slipcheck.document.step import Step
from slipcheck.evidence import Evidence, remark, withheld
from slipcheck.expr import tree
from slipcheck.expr import vocabulary as words
from slipcheck.expr.facts import Facts, reaching
from slipcheck.expr.symbols import Symbol, Symbols, all_of
from slipcheck.expr.tree import Kind, Node
from slipcheck.lower.domains import is_capital, symbols_of
from slipcheck.read.readings import Reading
from slipcheck.theories.blocks.regression import examine_regression

ZEROS = frozenset({"O", r"\mathbf{0}", r"\mathbf{O}"})
UNIT = re.compile(r"(?:I|\\mathbf\{I\})_\{[dkmnpqrN]\}")
SIZED = "blocks of one size"


def examine(step: Step) -> Evidence | None:
    if step.link.sign not in words.EQUALS:
        return None
    facts = step.facts
    used = reaching(facts.definitions, step.sides[0].free | step.sides[1].free)
    trees = (*step.sides, *(fact.right for fact in used))
    if not (printed := tree.find(Kind.MATRIX, *trees)):
        return examine_regression(step, trees) if "regression" in facts.topics else None
    unknown = symbols_of(trees) - {fact.name for fact in used} - ZEROS
    unknown -= facts.symbols.named("vector", "variable", "real", "constant", "integer", "function")
    names = {name for name in unknown if is_capital(name) and r"\vec" not in name and not UNIT.fullmatch(name)}
    inside = names & symbols_of(printed)
    if not inside or any(own.children[1].free & inside for own in tree.find(Kind.DIVIDE, *printed)):
        return None
    is_sure = _has_blocks(printed, inside, facts)
    if not is_sure and "perhaps blocks" not in facts.topics:
        return None
    # The blocks act on the parts of a column.
    parts = {entry.text for own in printed if own.text == "1" for entry in own.children} & unknown - names
    facts = replace(facts, symbols=facts.symbols.merged(all_of("vector", parts)))
    # The sign of a determinant can depend on whether the blocks have an even or an odd size.
    counts = any(own.text in ("det", "trace") for own in tree.walk(*step.sides))
    found = equality.check(replace(step, facts=_with_blocks(facts, names, ("3", "3") if counts else ())))
    if found and counts and not any(fact in facts.equations for fact in found.used):
        even = attempt(Reading(step.sides), imposing(_with_blocks(facts, names, ("2", "2"))), step.budget())
        if even.differs if found.holds else even.agrees:
            return withheld(remark("block-size"))
    if (
        found
        and not (found.holds or is_sure)
        and attempt(Reading(step.sides), imposing(step.facts), step.budget()).agrees
    ):
        return found.with_signs(remark("commuting"))
    return found.without_doubt("no-repair", remark("plain")) if found and _is_general(step) else found


def _is_general(step: Step) -> bool:
    """Whether it multiplies out or transposes blocks that are all different, and of which nothing is known."""
    (left, right), facts = step.sides, step.facts
    letters = [own.text for own in tree.find(Kind.SYMBOL, left)]
    is_known = facts.equations or facts.definitions or any(facts.symbols[own].traits - {"matrix"} for own in letters)
    is_worked_out = right.kind == Kind.MATRIX and right not in tree.walk(left) and left.free == right.free
    return is_worked_out and len(letters) == len(left.free) and not is_known and not may_be_condition(step)


def _has_blocks(printed: list[Node], names: set[str], facts: Facts) -> bool:
    """The entries of an ordinary matrix may be capitals too, but nobody transposes those."""
    transposed = any(own.text == "transpose" and own.children[0].text in names for own in tree.walk(*printed))
    is_declared = not names.isdisjoint(facts.symbols.named("matrix"))
    return "blocks" in facts.topics or transposed or is_declared or any(map(_is_unit, tree.walk(*printed)))


def _is_unit(node: Node) -> bool:
    return node == tree.IDENTITY or (node.kind == Kind.SYMBOL and bool(UNIT.fullmatch(node.text)))


def _with_blocks(facts: Facts, names: set[str], shape: tuple[str, ...]) -> Facts:
    """All are square and of one size. What holds for those holds for any sizes that fit."""
    blocks = {name: Symbol(facts.symbols[name].traits | {"matrix"}, shape) for name in names}
    # The topic of operators comes with any word of commuting.
    order = set() if "operators" in facts.topics else {"noncommuting"}
    return replace(facts, symbols=Symbols({**facts.symbols.entries, **blocks}), topics=facts.topics | {SIZED} | order)


def write_out_units(nodes: list[Node], facts: Facts) -> list[Node] | None:
    """A zero or an identity has the size of its place: one block inside a printed matrix, and all beside one."""
    if SIZED not in facts.topics:
        return None
    count = max((int(own.text) for own in tree.find(Kind.MATRIX, *nodes)), default=1)
    block = tree.power(tree.symbol(min(facts.symbols.named("matrix") & symbols_of(nodes), default="I~")), tree.ZERO)
    whole = Node(
        Kind.MATRIX, str(count), tuple(block if at % (count + 1) == 0 else tree.ZERO for at in range(count**2))
    )

    def sized(node: Node, is_whole: bool) -> Node:
        if _is_unit(node):
            return whole if is_whole else block
        if node.kind == Kind.SYMBOL:
            return tree.ZERO if node.text in ZEROS else node
        if node.kind == Kind.MATRIX or node.text in ("det", "trace"):
            is_whole = node.kind != Kind.MATRIX and Kind.MATRIX in node.kinds
        return node.rebuilt(sized(child, is_whole) for child in node.children)

    # The nodes come in pairs, as the sides of equations.
    return [sized(node, any(Kind.MATRIX in own.kinds for own in nodes[at & ~1 :][:2])) for at, node in enumerate(nodes)]
