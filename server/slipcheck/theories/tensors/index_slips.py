"""Whether unbalanced indices look like one slip. Labels, such as those of mesh cells, unbalance a formula all over."""

from collections.abc import Iterator
from itertools import combinations, islice

from slipcheck.checks.repair.edits import Path, applied
from slipcheck.document.step import Sides
from slipcheck.expr import tree
from slipcheck.expr.tree import Kind, Node
from slipcheck.expr.vocabulary import core_letter
from slipcheck.theories.tensors.contraction import Fault, all_indices, find_faults, is_greek
from slipcheck.theories.tensors.reading import DERIVATIVES, indices_of

MOST_EDITS = 400
# These are rarely indices, and often short for a word.
LABEL_LETTERS = frozenset("efghpsw")
FRESH = "fresh"
OPPOSITE = {"^": "_", "_": "^"}
Change = list[tuple[Path, str]]


def is_one_slip(sides: Sides, faults: list[Fault], kinds: frozenset[str]) -> bool:
    """Whether one term is the odd one out, or one small edit leaves no fault of these kinds."""
    if set.intersection(*({*fault.terms} for fault in faults)) and all(len(fault.letters) <= 2 for fault in faults):
        return True
    whole = Node(Kind.RELATION, "=", sides)
    for change in islice(_changes(whole), MOST_EDITS):
        edited = whole
        for path, text in change:
            edited = applied(edited, path, Node(Kind.INDEX, text))
        if kinds.isdisjoint(fault.kind for fault in find_faults(edited.children)):
            return True
    return False


def _changes(whole: Node) -> Iterator[Change]:
    """One index renamed or moved, all of one tensor's moved, or a summed pair renamed."""
    slots = list(_slots(whole, ()))
    letters = sorted({text[1:] for _, text in slots})
    for path, text in slots:
        yield from ([(path, text[0] + letter)] for letter in letters if letter != text[1:])
        yield [(path, OPPOSITE[text[0]] + text[1:])]
    for tensor in dict.fromkeys(path[:-1] for path, _ in slots):
        yield [(path, OPPOSITE[text[0]] + text[1:]) for path, text in slots if path[:-1] == tensor]
    for pair in combinations(slots, 2):
        if pair[0][1][1:] == pair[1][1][1:]:
            yield [(path, text[0] + FRESH) for path, text in pair]


def _slots(node: Node, path: Path) -> Iterator[tuple[Path, str]]:
    if node.kind == Kind.INDEX and not node.text[1:].startswith("{"):
        yield path, node.text
    for at, child in enumerate(node.children if Kind.TENSOR in node.kinds else ()):
        yield from _slots(child, (*path, at))


def has_greek_label(fault: Fault, sides: Sides) -> bool:
    """The constant `C_\\mu` of a formula in which no other symbol has that letter, and no Greek index is raised."""
    if any(_is_one_of_several_labels(letter, sides) for letter in filter(is_greek, fault.letters)):
        return True
    if any(index.mark == "^" and is_greek(index.name) for index in all_indices(*sides)):
        return False
    tensors = tree.find(Kind.TENSOR, *sides)
    for letter in filter(is_greek, fault.letters):
        bearers = {node for node in tensors if letter in {index.name for index in indices_of(node)}}
        if len(bearers) == 1 and all(len(own.children) == 1 and own.text not in DERIVATIVES for own in bearers):
            return True
    return False


def _is_one_of_several_labels(letter: str, sides: Sides) -> bool:
    """No Greek index is lowered, and the letter names a quantity too, or stands as `C^\\mu` does beside `C^e`."""
    if any(index.mark == "_" and is_greek(index.name) for index in all_indices(*sides)):
        return False
    if any(core_letter(own.text) == letter for own in tree.find(Kind.SYMBOL, *sides)):
        return True
    raised: dict[str, set[str]] = {}
    for node in tree.find(Kind.TENSOR, *sides):
        names = (own.name.strip("{}") for own in indices_of(node) if own.mark == "^")
        raised.setdefault(core_letter(node.text), set()).update(names)
    for node in tree.find(Kind.POWER, *sides):
        raised.setdefault(core_letter(node.children[0].text), set()).add(node.children[1].text)
    return any(letter in own and not own.isdisjoint(LABEL_LETTERS) for own in raised.values())
