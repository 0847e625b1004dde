"""What stands above a letter, a number or a bracket: powers, transposes, conjugates and degrees."""

from itertools import pairwise

from slipcheck.expr import tree
from slipcheck.expr import vocabulary as words
from slipcheck.expr.errors import UnreadableError
from slipcheck.expr.tree import Kind, Node
from slipcheck.parse.pieces import Piece, Run, descend, spell
from slipcheck.read.readings import Meaning, Reader

TRANSPOSES = {r"\top": "transpose", "T": "transpose", "t": "transpose", r"\dagger": "adjoint", "H": "adjoint"}


def raised(reader: Reader, node: Node, piece: Piece) -> Node:
    for mark, run in piece.scripts:
        if mark == "^":
            node = _raise(reader, node, run).spanning(piece.start, piece.end)
    return node


def refuse_scripts(piece: Piece, marks: str) -> None:
    """For the scripts that a notation has no use for. To pass over them would change what it says."""
    if any(mark in marks for mark, _ in piece.scripts):
        raise UnreadableError(f"`{spell((piece,))}` is not modelled")


def _raise(reader: Reader, base: Node, above: Run) -> Node:
    text = spell(above)
    if text == r"\circ":
        # In `360/12 = 30^\circ`, the sign only names the unit of the result.
        result = base.kind == Kind.NUMBER and len(reader.survey.sides[-1]) == 1 and not reader.survey.letters
        if result and reader.choose("a degree sign", Meaning.ANGLE, "?a label") == "a label":
            return base
        return Node(Kind.MULTIPLY, "degrees", (base, tree.divide(tree.PI, tree.number(180))))
    if text in ("*", r"\star"):
        # In linear algebra, a star transposes as well.
        is_array = not base.free.isdisjoint(reader.symbols.named("matrix", "vector"))
        is_adjoint = is_array and reader.choose("a star on an array", "conjugate", "adjoint") == "adjoint"
        return tree.function("adjoint" if is_adjoint else "conjugate", base)
    is_difference = base.kind == Kind.ADD and any(term.kind == Kind.NEGATE for term in base.children)
    if text == "+" and is_difference and not reader.survey.has_arrays and not reader.symbols.arrays:
        # The positive part, as in the payoff of an option. On a matrix it would be an inverse or an adjoint.
        return tree.function("max", base, tree.ZERO)
    if above[0].text == r"\dagger" and len(above) > 1:
        return _raise(reader, tree.function("adjoint", base), above[1:])
    mark = text.removeprefix("-")
    if mark in TRANSPOSES and _transposes(reader, base, above[-1]):
        flipped = tree.function(TRANSPOSES[mark], base)
        return flipped if mark == text else tree.power(flipped, tree.number(-1))
    exponent = reader.expression(above)
    if base == tree.EULER:
        return Node(Kind.FUNCTION, "exp", (exponent,))
    return Node(Kind.POWER, "", (base, exponent))


def _is_squared(reader: Reader, base: Node) -> bool:
    """Nobody writes the power `x^{T+1}` as `x^T x`."""
    pairs = (pair for run in descend(*reader.survey.sides) for pair in pairwise(run))
    return any(one.text == other.text == base.text and spell(one.script("^")) == "T" for one, other in pairs)


def _transposes(reader: Reader, base: Node, mark: Piece) -> bool:
    if mark.kind != "letter":
        return True
    if not base.free and Kind.MATRIX not in base.kinds:
        return False
    arrays = Kind.MATRIX in base.kinds or any(
        words.is_bold(name) or name in reader.symbols.arrays for name in base.free
    )
    as_superscript = sum(text == mark.text for _, text in reader.survey.superscripts)
    capital = any(words.core_letter(name)[:1].isupper() for name in base.free)
    alone = base.kind != Kind.SYMBOL or reader.survey.letters[mark.text] <= as_superscript + 1
    likely = (
        arrays
        or (mark.text == "T" and reader.survey.transposes and "T" not in reader.symbols.named("integer", "variable"))
        or (mark.text == "T" and _is_squared(reader, base))
        or (mark.text == "T" and alone and (capital or "matrices" in reader.lexicon.topics))
    )
    if not likely and mark.text != "T":
        return False
    options = ("a transpose", "?a power") if likely else ("a power", "a transpose")
    return reader.choose(f"the superscript `{mark.text}`", *options) == "a transpose"
