"""Reading for dimensions alone. Much that has no value for us, such as a mean or a bare sum, has a plain dimension."""

import re
from collections.abc import Container
from dataclasses import replace
from functools import lru_cache

from slipcheck.checks.dimensions.orders import uneven_orders
from slipcheck.document.step import Sides, Step, try_reading
from slipcheck.expr import tree
from slipcheck.expr.errors import UnreadableError
from slipcheck.expr.symbols import all_of
from slipcheck.expr.tree import Kind, Node
from slipcheck.expr.vocabulary import core_letter
from slipcheck.limits import LimitError
from slipcheck.parse.links import Side, read_formula
from slipcheck.parse.pieces import ANGLE, ROUND, SQUARE, Piece, Run, letters_in, spell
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
# Any other sum, such as a bare one or one over `i \ne j`, has the dimension of its term.
PLAIN_INDEX = re.compile(r"\\?\w+(?:=.*)?")
PLAIN_LETTER = re.compile(r"[a-zA-Z]'?")
# What a quantity is written as depending on, and the letters that act on a bracket instead.
ARGUMENTS = frozenset({"t", r"\tau", "x", "y", "z", "r", r"\omega"})
OPERATORS = frozenset({"d", "D", "e", r"\mathrm{d}", r"\partial", r"\nabla", r"\pi", *INCREMENTS})
LARGEST_QUANTITY = 8  # in nodes; with longer arguments it is an operator on them
DIFFERENTIALS = re.compile(r"\\o?i+nt|(?<![\\a-zA-Z])d ?[\\a-zA-Z].*(?<![\\a-zA-Z])d ?[\\a-zA-Z]", re.DOTALL)
UNIT_LABEL = re.compile(
    r"(?:\s|~|\\q?quad|\\[,; ]|\\left)*+[\[(] ?(?P<unit>\\(?:mathrm|text|si|unit|rm)\b.{1,60}?)(?:\\right)?[\])]"
    r"[\s.,;]*(?:\\\\|\\end|\\\]|\\label|\$)"
)
DRESSED = re.compile(
    r"\\(?:langle|bar|overline|sum|Re|Pr)(?![a-zA-Z])|\{(?:Re|Pr)\}|\)\s*_|<|(?:d\}?|partial)\s*\^"
    r"|\(\s*\\?[a-z]+\s*(?:[_)]|\\right)"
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
    read = (try_reading((_undressed_side(side),), LETTERS) for side in sides)
    return tuple(own[0] for own in read if own and own[0].free)


def plain_step(step: Step, stated: Container[str]) -> Step:
    link, lexicon = step.link, step.lexicon
    if len(link.right.run) > 1 and link.right.run[-1].spaced and has_unit_label(step, link.right.run[-1].start):
        link = replace(link, right=replace(link.right, run=link.right.run[:-1]))
    if "'" in step.formula.text:
        link = replace(link, left=_unprimed_side(link.left, stated), right=_unprimed_side(link.right, stated))
    if DRESSED.search(step.formula.text) or step.formula.macros:
        link = replace(link, left=_undressed_side(link.left), right=_undressed_side(link.right))
    # As a variable, `e` can be a charge or an eccentricity, and still be the base of an exponential.
    letters = letters_in(link.left.run + link.right.run) & RESERVED_LETTERS
    if "d" in letters and DIFFERENTIALS.search(step.formula.text):
        letters -= {"d"}
    if variables := {name for name in letters if name in stated or (name == "e" and _has_plain_e(step))}:
        lexicon = replace(lexicon, symbols=lexicon.symbols.merged(all_of("variable", variables)))
    return replace(step, link=link, lexicon=lexicon, wider=None).tolerant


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


def _undressed_side(side: Side) -> Side:
    run = _undressed(side.run)
    return side if run == side.run else replace(side, run=run)


def _undressed(run: Run) -> Run:
    pieces: list[Piece] = []
    for piece, following in zip(run, (*run[1:], None), strict=False):
        if piece.is_sign((r"\sum",)) and following and not PLAIN_INDEX.fullmatch(spell(piece.script("_"))):
            continue
        own = piece._replace(parts=tuple(map(_undressed, piece.parts))) if piece.parts else piece
        if piece.kind in ("name", "word", "text") and (name := spell((piece.without(),))) in ("Re", "Pr"):
            is_number = following is None or following.kind == "sign"
            own = piece._replace(kind="letter", text=rf"\mathrm{{{name}}}") if is_number else own
        elif _is_argument(piece, pieces[-1] if pieces else None):
            continue
        elif uneven := uneven_orders(own):
            top, bottom, order = *own.parts, uneven.below
            raised = top[0]._replace(
                scripts=(("^", (Piece("number", str(order), top[0].end, top[0].end),)),) * (order > 1)
            )
            own = own._replace(parts=((raised, *top[1:]), bottom))
        elif _is_mean(own) or (own.text in (ROUND, SQUARE) and _holds_fixed(own)):
            own = own.without("_")._replace(kind="bracket", text=ROUND, spaced=True)
        pieces.append(own)
    return tuple(pieces)


def _is_argument(piece: Piece, before: Piece | None) -> bool:
    """The `(t)` of a current `i(t)`, a coordinate `x^1(t)` or a rate `\\dot x(t)`, which might be read as a factor."""
    if before is None or piece.text != ROUND or piece.scripts or before.primes or len(piece.parts[0]) != 1:
        return False
    (inner,), above = piece.parts[0], spell(before.script("^"))
    # The number in `f^{(4)}(x)` is the order of a derivative.
    is_raised = before.kind == "letter" and before.text not in OPERATORS and above[:1] not in ("", "(")
    is_variable = inner.text in ARGUMENTS and not inner.script("^") and inner.text != before.text
    return is_variable and (is_raised or before.text in ("i", "j", r"\dot", r"\ddot"))


def _is_mean(piece: Piece) -> bool:
    is_wide = piece.text == r"\bar" and piece.kind == "command" and name_of(piece) is None
    return (piece.text == ANGLE or is_wide) and not any(own.is_sign((",", "|", r"\mid")) for own in piece.parts[0])


def _holds_fixed(piece: Piece) -> bool:
    """As the `V` does in `(\\partial P / \\partial T)_V`."""
    return bool(piece.script("_")) and not piece.script("^") and r"\partial" in spell(piece.parts[0])


def other_readings(step: Step) -> list[Sides]:
    """Read as a variable, `\\pi`, `\\Delta` or the `i` of `i \\hbar` would take up any dimension."""
    names = step.sides[0].free | step.sides[1].free
    constants = {r"\pi", r"\Delta", r"\delta", "e", "i", "j"} - names
    try:
        others = [reading.value for reading in step.readings()[1:]]
    except (UnreadableError, LimitError):
        return []
    for change in (_as_product, _as_pseudoinverse):
        if (changed := tuple(tree.rewrite(side, change) for side in step.sides)) not in (step.sides, *others):
            others.append(changed)
    # As the subject of an equation, `x(t)` is never a product.
    is_function = _is_plain_call(step.sides[0]) and not step.is_later
    return [
        sides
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
