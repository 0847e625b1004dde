"""Reading for dimensions alone: what stands for one quantity, and the ways in which a relation can be read."""

import re
from collections.abc import Container
from dataclasses import replace
from functools import lru_cache

from slipcheck.checks.dimensions.undressing import DRESSED, undressed, without_indices
from slipcheck.document.step import Sides, Step, try_reading
from slipcheck.expr import tree
from slipcheck.expr.errors import UnreadableError
from slipcheck.expr.symbols import all_of
from slipcheck.expr.tree import Kind, Node
from slipcheck.expr.vocabulary import core_letter
from slipcheck.limits import LimitError
from slipcheck.parse.links import Side, read_formula
from slipcheck.parse.pieces import Run, letters_in
from slipcheck.prose.stated_units import as_unit
from slipcheck.read.applications import INCREMENTS
from slipcheck.read.letters import name_of
from slipcheck.read.members import read_quietly
from slipcheck.read.readings import Lexicon
from slipcheck.sources.items import Item, ItemKind
from slipcheck.sources.tex.macros import Macro

# A text that gives one of these a dimension does not mean the mathematical constant, or a differential.
RESERVED_LETTERS = frozenset({"e", "i", "j", "I", r"\pi", "d"})
LETTERS = Lexicon(all_of("variable", RESERVED_LETTERS - {"d"}))
# `f(x)` and `f(k)` may be different functions, where `v(t)` is the quantity `v`.
FUNCTION_LETTERS = frozenset({"f", "g", "h", "F", "G", "H", "p", "P", "O", r"\delta", r"\Gamma", r"\Theta"})
PLAIN_LETTER = re.compile(r"[a-zA-Z]'?")
UNREAD = Node(Kind.OPAQUE, "?")
LARGEST_QUANTITY = 8  # in nodes; with longer arguments it is an operator on them
DIFFERENTIALS = re.compile(r"\\o?i+nt|(?<![\\a-zA-Z])d ?[\\a-zA-Z].*(?<![\\a-zA-Z])d ?[\\a-zA-Z]", re.DOTALL)
UNIT_LABEL = re.compile(
    r"(?:\s|~|\\q?quad|\\[,; ]|\\left)*+[\[(] ?(?P<unit>\\(?:mathrm|text|si|unit|rm)\b.{1,60}?)(?:\\right)?[\])]"
    r"[\s.,;]*(?:\\\\|\\end|\\\]|\\label|\$)"
)


def name_of_quantity(node: Node) -> str:
    """The `x` of `x` and of `x(t)`; otherwise nothing."""
    if node.kind == Kind.CALL and not node.text:
        return node.children[0].text
    return node.text if node.kind == Kind.SYMBOL else ""


def key_of(node: Node, stated: Container[str]) -> str:
    """What stands for one quantity throughout a passage."""
    name = name_of_quantity(node)
    if node.kind != Kind.CALL or name in stated:
        return name
    # No quantity is written as depending on `x^2`, so `I[x]` and `I[x^2]` are values of an operator.
    is_function = is_function_letter(name) or node.size > LARGEST_QUANTITY or Kind.POWER in node.kinds
    return f"{name}({','.join(map(repr, node.children[1:]))})" if is_function else name


def is_function_letter(name: str) -> bool:
    return core_letter(name) in FUNCTION_LETTERS or r"\mathcal" in name


def symbol_name(side: Side) -> str:
    """Most sides are plainly no symbol, and reading them all would be the bulk of the work."""
    if not 0 < len(side.run) <= 2:
        return ""
    first, last = side.run[0], side.run[-1]
    if first.kind == "letter" and not first.scripts and last is first:
        return first.text
    is_simple = last is first or first.text in INCREMENTS or (last.kind == "bracket" and len(last.parts[0]) < 8)
    node = read_quietly(side.run) if is_simple and name_of(first) else None
    return name_of_quantity(node) if node else ""


@lru_cache(maxsize=4096)
def read_described(text: str, macros: tuple[Macro, ...]) -> tuple[Node, ...]:
    """What some words are about: both symbols of `m, M`, or one expression such as `\\dot m`."""
    if PLAIN_LETTER.fullmatch(text):
        return (tree.symbol(text),)
    sides = read_formula(Item(ItemKind.INLINE, f"${text}$", "", macros)).loose
    read = (try_reading((undressed(side),), LETTERS) for side in sides)
    return tuple(own[0] for own in read if own and own[0].free)


def plain_step(step: Step, stated: Container[str]) -> Step:
    link, lexicon = step.link, step.lexicon
    if len(link.right.run) > 1 and link.right.run[-1].spaced and has_unit_label(step, link.right.run[-1].start):
        link = replace(link, right=replace(link.right, run=link.right.run[:-1]))
    if "'" in step.formula.text:
        link = replace(link, left=_unprimed_side(link.left, stated), right=_unprimed_side(link.right, stated))
    if DRESSED.search(step.formula.text) or step.formula.macros:
        link = replace(link, left=undressed(link.left), right=undressed(link.right))
    # As a variable, `e` can be a charge or an eccentricity, and still be the base of an exponential.
    letters = letters_in(link.left.run + link.right.run) & RESERVED_LETTERS
    if "d" in letters and DIFFERENTIALS.search(step.formula.text):
        letters -= {"d"}
    if variables := {name for name in letters if name in stated or (name == "e" and _has_plain_e(step))}:
        lexicon = replace(lexicon, symbols=lexicon.symbols.merged(all_of("variable", variables)))
    return replace(step, link=link, lexicon=lexicon, wider=None).tolerant


def plain_sides(step: Step) -> Sides | None:
    """Those of a plain step. If only one can be read, its terms must still be alike."""
    link = step.link
    if sides := try_reading((link.left, link.right), step.lexicon):
        return without_indices(sides)
    left, right = (try_reading((side,), step.lexicon) for side in (link.left, link.right))
    if bool(left) == bool(right):
        return None
    return without_indices((*(left or (UNREAD,)), *(right or (UNREAD,))))


def has_unit_label(step: Step, start: int) -> bool:
    """Whether the row ends from there with a unit in brackets, as `P = V I \\quad [\\mathrm{W}]` does."""
    label = UNIT_LABEL.match(step.formula.text, start)
    return label is not None and bool(as_unit(label["unit"]))


def _has_plain_e(step: Step) -> bool:
    sides = try_reading((step.link.left, step.link.right), step.lexicon)
    return sides is None or any(own == tree.EULER or (own.text == "exp" and not own.free) for own in tree.walk(*sides))


def _unprimed_side(side: Side, stated: Container[str]) -> Side:
    """Where the text says what `f'` is, that is one symbol."""

    def unprimed(run: Run) -> Run:
        return tuple(
            own.without("'")._replace(text=f"{own.text}'")
            if own.kind == "letter" and own.primes == 1 and f"{own.text}'" in stated
            else own._replace(parts=tuple(map(unprimed, own.parts)))
            for own in run
        )

    return replace(side, run=unprimed(side.run))


def other_readings(step: Step) -> list[Sides]:
    """Read as a variable, `\\pi`, `\\Delta` or the `i` of `i \\hbar` would take up any dimension."""
    try:
        constants = {r"\pi", r"\Delta", r"\delta", "e", "i", "j"} - step.sides[0].free - step.sides[1].free
        others = [reading.value for reading in step.readings()[1:]]
    except (UnreadableError, LimitError):
        return []
    for change in (_as_product, _as_pseudoinverse):
        if (changed := tuple(tree.rewrite(side, change) for side in step.sides)) not in (step.sides, *others):
            others.append(changed)
    # As the subject of an equation, `x(t)` is never a product.
    is_function = _is_plain_call(step.sides[0]) and not step.is_later
    return [
        without_indices(sides)
        for sides in others
        if all(constants.isdisjoint(side.free) for side in sides)
        and (sides[0].kind == Kind.CALL or not is_function)
        # Nobody raises a quantity to the power 0, so `B^0` has a label.
        and not any(own.children[1] == tree.ZERO for own in tree.find(Kind.POWER, *sides))
    ]


def _is_plain_call(node: Node) -> bool:
    return node.kind == Kind.CALL and len(node.children) == 2 and node.children[1].kind == Kind.SYMBOL


def plain_calls(sides: Sides) -> int:
    return sum(map(_is_plain_call, tree.find(Kind.CALL, *sides)))


def may_be_a_product(node: Node) -> bool:
    """As `g (a / b)^3` and `k (x - x_0)` may, where `v(t)^2` hardly does."""
    call = node.children[0] if node.kind == Kind.POWER else node
    return not _is_plain_call(call) and _as_product(node) is not node


def _as_product(node: Node) -> Node:
    """Even where `a(x)` is a function, `a(x - x_0)` and `R (I)^2` may be products."""
    call = node.children[0] if node.kind == Kind.POWER else node
    if call.kind != Kind.CALL or call.text or len(call.children) != 2:
        return node
    head, argument = call.children
    if call is not node:
        return Node(Kind.MULTIPLY, "", (head, node.rebuilt((argument, node.children[1]))), node.start, node.end)
    return Node(Kind.MULTIPLY, "", call.children, node.start, node.end) if argument.kind == Kind.ADD else node


def _as_pseudoinverse(node: Node) -> Node:
    is_dagger = node.kind == Kind.FUNCTION and node.text == "adjoint"
    return tree.power(node.children[0], tree.number(-1)) if is_dagger else node
