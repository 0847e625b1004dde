"""Letters: their names, what their scripts and accents do, and whether they apply to a bracket."""

import re
from typing import NamedTuple

from slipcheck.expr import tree
from slipcheck.expr import vocabulary as words
from slipcheck.expr.errors import UnreadableError
from slipcheck.expr.functions import FUNCTIONS, LETTER_FUNCTIONS, TRIGONOMETRIC, Function
from slipcheck.expr.tree import Kind, Node
from slipcheck.parse.pieces import ROUND, SQUARE, Piece, Run, descend, letters_in, spell, split
from slipcheck.read.constants import (
    FIXED_CONSTANTS,
    read_conjugate,
    read_constant,
)
from slipcheck.read.readings import DOUBTFUL, Cursor, Meaning, Reader
from slipcheck.read.superscripts import TRANSPOSES, raised
from slipcheck.read.survey import arguments

TIME = tree.symbol("t")
DOTS = {r"\dot": 1, r"\ddot": 2, r"\dddot": 3}
FUNCTION_LETTERS = frozenset({"f", "g", "h", "F", "G", r"\psi", r"\Psi", r"\delta", r"\Gamma", r"\zeta"})
DIFFERENTIATED_LETTERS = frozenset({"u", "v", "w", "f", "g", "z", "y", r"\phi", r"\varphi", r"\psi", r"\Phi", r"\Psi"})
COORDINATES = frozenset({"x", "y", "z", "t", "r", "s", r"\theta", r"\xi", r"\eta", r"\tau"})
USUAL_VARIABLES = ("x", "t", "s", "z", "u", "r", r"\theta", "y")
ANGLE_LETTERS = frozenset({*"abnxyz", r"\alpha", r"\beta", r"\gamma", r"\theta", r"\phi", r"\varphi"})
LABEL = re.compile(r"[+\-*]+|\\(pm|mp|perp|parallel|star|uparrow|downarrow|circ)|\(.*\)|\[.*\]|\\(max|min)|max|min")
MARKS = frozenset({"*", r"\times", r"\wedge", r"\vee", r"\oplus", r"\odot", r"\square", r"\triangle"})
POWER_MARKS = frozenset({*TRANSPOSES, *"knp"})
STEP = re.compile(r"([nk])(?:[+-](?:1|1/2|\\frac\{1\}\{2\}))?")
CONDITIONS = frozenset(
    {"|", r"\|", r"\mid", r"\cap", r"\cup", r"\dots", r"\parallel", *words.RELATIONS, r"\in", r"\to", r"\ll", r"\gg"}
)
AVERAGES = frozenset({r"\mathbb{E}", r"\mathbb{P}", r"\mathbb{V}"})
TRANSFORMS = frozenset({r"\mathcal{L}", r"\mathcal{F}", r"\mathcal{Z}", "E"})
ORDERS = {"O": "O", r"\mathcal{O}": "O", r"\mathrm{O}": "O", "o": "o"}


class Name(NamedTuple):
    """A letter taken apart."""

    base: str  # with its fonts and accents
    dots: int
    scripts: tuple[tuple[str, Run], ...]


def name_of(piece: Piece) -> Name | None:
    """None unless the piece is one letter or word, perhaps under accents."""
    if piece.kind == "letter":
        return Name(piece.text, 0, piece.scripts)
    if piece.kind in ("word", "text", "name"):
        word = spell((piece.without(),))
        return Name(rf"\mathrm{{{word}}}", 0, piece.scripts) if word.replace("-", "").rstrip(".").isalnum() else None
    if piece.kind != "command" or piece.text not in words.ACCENTS or len(piece.parts[0]) != 1:
        return None
    inner = name_of(piece.parts[0][0])
    if inner is None or any(mark == "^" for mark, _ in inner.scripts):
        return None
    if piece.text in DOTS:
        return Name(inner.base, inner.dots + DOTS[piece.text], inner.scripts + piece.scripts)
    return Name(f"{piece.text}{{{inner.base}}}", inner.dots, inner.scripts + piece.scripts)


def lists_names(bracket: Piece) -> bool:
    """Whether it is the `(q_i, p_i, t)` of a function of several variables."""
    parts = arguments(bracket) if bracket.text == ROUND else []
    return len(parts) > 1 and all(len(part) == 1 and name_of(part[0]) for part in parts)


def read_variable(reader: Reader, run: Run) -> Node:
    """A name where only a name can stand, as after `d` or under a sum."""
    name = name_of(run[0]) if len(run) == 1 else None
    if name is None or name.dots:
        raise UnreadableError(f"`{spell(run)}` is not a plain variable")
    piece = run[0]._replace(scripts=name.scripts)
    if piece.script("^") and not LABEL.fullmatch(spell(piece.script("^"))):
        raise UnreadableError(f"`{spell(run)}` is not a plain variable")
    return _symbol(reader, name.base + _label(piece.script("^")) + "'" * piece.primes, piece)


def read_symbol(reader: Reader, name: Name, piece: Piece, cursor: Cursor) -> Node:
    """A letter with all that belongs to it. The cursor stands after it."""
    piece, base = piece if piece.scripts == name.scripts else piece._replace(scripts=name.scripts), name.base
    if _is_average(base, cursor.peek()):
        bracket = cursor.take()
        return raised(reader, opaque((piece._replace(kind="letter", text=base), bracket.without("^"))), bracket)
    above, order = piece.script("^"), 0
    if _is_label(reader, piece, base):
        order = _derivative_order(reader, base, piece)
        base, piece = base + ("" if order else _label(above)), piece.without("^")
    variables = _subscript_derivative(reader, base, piece)
    piece = piece.without("_") if variables else piece
    if piece.primes and _primes_differentiate(reader, _symbol(reader, base, piece).text, piece, cursor):
        order += piece.primes
    else:
        base += "'" * piece.primes
    head = _symbol(reader, base, piece)
    following = cursor.peek()
    if following and following.kind == "bracket" and _applies(reader, head, piece, following, order + name.dots > 0):
        cursor.take()
        call = _call(reader, head, piece, following, order + name.dots, variables)
        return raised(reader, raised(reader, call, piece), following).spanning(piece.start, following.end)
    node = read_constant(reader, head, piece) or read_conjugate(reader, head) or head
    variables += [TIME] * name.dots + ([prime_variable(reader, head)] * order if order else [])
    if variables:
        node = Node(Kind.DERIVATIVE, "total" if order or name.dots else "partial", (node, *variables), *_span(piece))
    return raised(reader, node, piece)


def opaque(run: Run) -> Node:
    """Notation that we don't model, as an unknown function of the letters in it."""
    inner = [piece for part in descend(run[1:] if len(run) > 1 else run) for piece in part]
    if unknown := next((piece for piece in inner if piece.kind == "unknown"), None):
        raise unknown_piece(unknown)
    letters = sorted({piece.text for piece in (*inner, *run[0].script("_")) if piece.kind == "letter"})
    return Node(Kind.OPAQUE, spell(run), tuple(map(tree.symbol, letters)), run[0].start, run[-1].end)


def unknown_piece(piece: Piece) -> UnreadableError:
    if piece.text in words.OPENERS or piece.text in words.CLOSERS or piece.text in "{}|":
        return UnreadableError(f"`{piece.text}` has no partner")
    if piece.text.endswith("@") or not piece.text.startswith("\\") or piece.kind != "unknown":
        return UnreadableError(f"cannot read `{piece.text}` here".replace("`\\unknown@`", "a macro"))
    return UnreadableError(f"unknown macro `{piece.text.partition('{')[0]}`")


def prime_variable(reader: Reader, body: Node) -> Node:
    """The variable that a prime differentiates by."""
    known = reader.signature(body.text) if body.kind == Kind.SYMBOL else None
    inner = [call.children[1].text for call in tree.find(Kind.CALL, body) if call.children[1].kind == Kind.SYMBOL]
    if known or inner:
        return tree.symbol((known or inner)[0])
    present = body.free if body.kind != Kind.SYMBOL else {*reader.survey.letters} - {body.text}
    if len(present) == 1 and body.kind != Kind.SYMBOL and not present & DIFFERENTIATED_LETTERS:
        return tree.symbol(next(iter(present)))
    usual = [name for name in USUAL_VARIABLES[: 2 if body.kind == Kind.SYMBOL else 8] if name in present]
    return tree.symbol(next(iter(usual), "t" if words.core_letter(body.text) == "x" else "x"))


def _span(piece: Piece) -> tuple[int, int]:
    return piece.start, piece.end


def _label(above: Run) -> str:
    return f"^{{{spell(above)}}}" if above else ""


def _symbol(reader: Reader, base: str, piece: Piece) -> Node:
    below, above = piece.script("_"), piece.script("^")
    end = piece.end
    if above:
        # Leave the exponent out of the span, so that a repair can change the symbol alone.
        end = piece.start + len(piece.text) if not below and piece.kind == "letter" else piece.start
    if not below:
        return Node(Kind.SYMBOL, base, (), piece.start, end)
    return Node(Kind.SYMBOL, f"{base}_{{{spell(below)}}}", _indices(reader, below), piece.start, end)


def _indices(reader: Reader, subscript: Run) -> tuple[Node, ...]:
    """The expressions in a subscript, or nothing if it is only a label."""
    pieces = [piece for run in descend(subscript) for piece in run]
    if unknown := next((piece for piece in pieces if piece.kind == "unknown"), None):
        raise unknown_piece(unknown)
    if any(piece.is_sign(words.ORDERS | {r"\in"}) for piece in pieces) and len(pieces) > 2:
        raise UnreadableError("a symbol with a condition below it, such as an indicator, is not modelled")
    if len(subscript) == 1 and subscript[0].kind == "letter" and not subscript[0].scripts:
        return (tree.symbol(subscript[0].text),)
    if all(piece.kind == "letter" and not piece.scripts for piece in subscript):
        return tuple(tree.symbol(piece.text) for piece in subscript)
    letters = tuple(piece.text for piece in pieces if piece.kind == "letter")
    try:
        with reader.binding(*letters):
            indices = (reader.expression(part) for part in split(subscript, (",",)))
            # The `rot` of `q_{rot}` is a word, and no operator that waits for its operand.
            return tuple(own for own in indices if Kind.HOLE not in own.kinds)
    except UnreadableError:
        # The marks beside the letters, such as a spin's arrow, tell the members of a family apart too.
        marks = "".join(spell((piece,)) if piece.kind != "letter" or piece.scripts else " " for piece in subscript)
        return tuple(map(tree.symbol, (*letters, marks))) if letters else ()


def _is_average(base: str, following: Piece | None) -> bool:
    if following is None or following.kind != "bracket" or len(following.text) > 4:
        return False
    conditional = any(piece.is_sign(CONDITIONS) for piece in following.parts[0])
    if following.text[0] not in "([\\":
        return False
    if base in AVERAGES or (base.startswith(r"\mathrm{") and base not in FIXED_CONSTANTS and base not in ORDERS):
        return True
    letters = letters_in(following.parts[0])
    if base == "P" and following.text == ROUND and len(letters) > 1 and letters <= {*"ABCDE"}:
        return True
    return (base in TRANSFORMS and following.text != ROUND) or (
        conditional and r"\dots" not in spell(following.parts[0])
    )


def _is_label(reader: Reader, piece: Piece, base: str) -> bool:
    above = piece.script("^")
    if not above or base in ("e", *FIXED_CONSTANTS):
        return False
    text = spell(above)
    if text in ("*", r"\star"):
        options = ("the conjugate", "a label")
        return reader.choose("a star", *(options if "complex" in reader.lexicon.topics else options[::-1])) == "a label"
    if text == r"\circ":
        return _is_standard_state(reader, piece)
    is_word = above[0].kind in ("word", "text") or (above[0].kind == "name" and len(above) == 1)
    if is_word and text not in TRANSPOSES:
        return True
    if any(own.is_sign(",") for own in above):
        return True
    if text in reader.symbols.named("vector"):
        return True
    if words.is_bold(base) and above[0].kind == "letter" and text == above[0].text and text not in POWER_MARKS:
        # A vector has no such power, and a matrix has one only by a count.
        if text not in reader.bound and (text[0] == "\\" or not words.core_letter(base).isupper()):
            return reader.choose(f"the letter above `{base}`", "a label", "?a power") == "a label"
    # No power starts or ends with one of these, as the marks in `h^\times` and `\psi^{\alpha *}` do.
    if above[0].is_sign(MARKS) or above[-1].is_sign(MARKS):
        return True
    if _is_time_level(reader, piece, base, text):
        return reader.choose(f"the superscripts of `{base}`", "steps", "powers") == "steps"
    # Letters both above and below, as in the amplitude `t_{ij}^{ab}`, are indices.
    if all(len(run) > 1 and all(own.kind == "letter" for own in run) for run in (above, piece.script("_"))):
        return reader.choose(f"the letters above `{base}`", "labels", "?powers") == "labels"
    if text.isdigit() and {(base, "0"), (base, "1")} & reader.survey.superscripts:
        likely = "coordinates" in reader.lexicon.topics or bool(piece.script("_"))
        options = ("labels", "powers") if likely else ("powers", "?labels")
        return reader.choose(f"the numbers above `{base}`", *options) == "labels"
    if len(above) == 1 and above[0].text == ROUND and len(above[0].parts[0]) > 1:
        return reader.choose("a bracket as a superscript", "a power", "a label") == "a label"
    return bool(LABEL.fullmatch(text)) and (text[0] != "(" or len(above) == 1)


def _is_standard_state(reader: Reader, piece: Piece) -> bool:
    """The circle of `G^\\circ` is a label, and that of `\\sin A^\\circ` a degree sign."""
    pieces = [own for run in descend(*reader.survey.sides) for own in run]
    has_angles = any(
        (own.kind == "name" and own.text in TRIGONOMETRIC)
        or (own.kind == "number" and spell(own.script("^")) == r"\circ")
        for own in pieces
    )
    if has_angles or piece.text in ANGLE_LETTERS or "degrees" in reader.lexicon.topics:
        return False
    return reader.choose("a circle above a letter", "a label", DOUBTFUL + Meaning.ANGLE) == "a label"


def _is_time_level(reader: Reader, piece: Piece, base: str, above: str) -> bool:
    """Whether it may be the `u_j^{n+1}` of a scheme that steps from `u_j^n`."""
    counter = STEP.fullmatch(above)
    if not counter or not (words.is_bold(base) or piece.script("_")):
        return False
    levels = {text for letter, text in reader.survey.superscripts if letter == piece.text and STEP.fullmatch(text)}
    return len({level for level in levels if level[0] == counter[1]}) > 1


def _derivative_order(reader: Reader, base: str, piece: Piece) -> int:
    """The 4 of `f^{(4)}`, if that is a derivative."""
    order = re.fullmatch(r"\(([1-8])\)", spell(piece.script("^")))
    if not order or (reader.signature(base) is None and base not in ("f", "g", "y")):
        return 0
    return int(order[1]) if reader.choose(f"`{base}^{{(n)}}`", "a derivative", "?a label") == "a derivative" else 0


def _subscript_derivative(reader: Reader, base: str, piece: Piece) -> list[Node]:
    below = piece.script("_")
    known = reader.signature(base)
    names = [part.text for part in below]
    if not below or any(part.scripts for part in below) or not set(names) <= set(known or COORDINATES):
        return []
    others = {text for letter, text in reader.survey.subscripts if letter == base}
    # Beside `y_{t-1}`, `y_t` is a member of a sequence.
    if any(re.search("[+-]", text) for text in others):
        return []
    repeated = any(re.fullmatch(r"([xyztr])\1+", text) for text in others)
    evolving = "t" in others and (len(others) > 1 or "pde" in reader.lexicon.topics)
    if not (known and len(known) > 1) and not (base in DIFFERENTIATED_LETTERS and (repeated or evolving)):
        return []
    options = ("derivatives", "labels")
    answer = reader.choose(f"the subscripts of `{base}`", *(options if not words.is_bold(base) else options[::-1]))
    return list(map(tree.symbol, names)) if answer == "derivatives" else []


def _primes_differentiate(reader: Reader, name: str, piece: Piece, cursor: Cursor) -> bool:
    primed = name + "'" * piece.primes
    if primed in reader.survey.differentials or words.is_bold(name) or tree.base_name(name) == "t":
        return False
    following = cursor.peek()
    likely = (
        reader.signature(name) is not None
        or tree.base_name(name) in DIFFERENTIATED_LETTERS
        or piece.primes > 1
        or "ode" in reader.lexicon.topics
        or (following is not None and following.text == ROUND and len(following.parts[0]) == 1)
    )
    return reader.choose(f"the prime on `{name}`", *(("a derivative", "a label")[:: 1 if likely else -1])) != "a label"


def _applies(reader: Reader, head: Node, piece: Piece, bracket: Piece, differentiated: bool) -> bool:
    """Whether `a(x+y)` is a call rather than a product."""
    name, inside = head.text, bracket.parts[0]
    if bracket.text not in (ROUND, SQUARE) or not inside or inside[0].kind == "environment":
        return False
    if any(own.is_sign(";") for own in inside):
        return True
    if name in FIXED_CONSTANTS or name in reader.bound or (name in ("e", "i") and spell(inside) != "t"):
        return False
    # No side is just a product with zero or infinity.
    if spell(inside) in ("0", r"\infty") and any(len(side) == 2 and side[1] == bracket for side in reader.survey.sides):
        return True
    listed = len(arguments(bracket)) > 1
    if listed and bracket.text == ROUND and not bracket.spaced and name not in reader.symbols.values:
        return True
    single = len(inside) == 1 and inside[0].kind in ("letter", "number") and not inside[0].script("^")
    single &= inside[0].text != piece.text or bool(inside[0].script("_"))
    declared = name in reader.symbols.functions
    known = declared or name in reader.survey.called or name in ORDERS
    bare = name in reader.survey.bare or name in reader.symbols.values or name == r"\pi"
    if listed or (bracket.text == SQUARE and not (single or (declared and not bare))):
        return False
    if declared and not bare and not bracket.spaced:
        return True
    usual = tree.base_name(name) in FUNCTION_LETTERS and not (bracket.script("^") and name.isupper())
    likely = (known or usual) and not bare
    if single:
        number = inside[0].kind == "number"
        likely = not (number and bracket.script("^")) and (known or not (number and name in reader.symbols.values))
        likely &= name != r"\pi"
    elif bare and known:
        # Beside its own bare name, as in `x(t) = x(1 - x)`, only a shifted variable still looks like an argument.
        likely = spell(inside[:1]) in (reader.signature(name) or ()) or (differentiated and len(inside) <= 2)
    likely |= differentiated and not bare
    raised_variable = (
        piece.script("^") and (bare or spell(inside) not in USUAL_VARIABLES) and name not in FUNCTION_LETTERS
    )
    likely &= not raised_variable and not bracket.spaced
    likely |= single and name != r"\pi" and not bracket.spaced and _repeats_the_argument(reader, piece, inside)
    # A product needs no brackets around one letter.
    is_lone_letter = single and inside[0].kind == "letter"
    options = (
        ("a function", Meaning.FACTOR if bare and not is_lone_letter else DOUBTFUL + Meaning.FACTOR)
        if likely
        else (Meaning.FACTOR, "a function")
    )
    place = "a plain argument" if single else "a bracket"
    return reader.choose(f"`{name}` before {place}", *options, letter=name) == "a function"


def _repeats_the_argument(reader: Reader, piece: Piece, inside: Run) -> bool:
    """After `f(r) =`, the `(r)` of `\\theta^n(r)` is no factor."""
    left, letter = reader.survey.sides[0], spell(inside)
    is_shared = len(left) == 2 and (letter,) == reader.survey.called.get(left[0].text)
    return is_shared and bool(piece.script("^")) and piece.text not in ("e", letter)


def _call(reader: Reader, head: Node, piece: Piece, bracket: Piece, order: int, variables: list[Node]) -> Node:
    values = tuple(reader.expression(part) for part in arguments(bracket))
    if head.text in ORDERS and len(values) == 1 and head.text not in reader.symbols.functions:
        return Node(Kind.ORDER, ORDERS[head.text], values)
    if re.fullmatch(r"-1|\(.*\)", spell(piece.script("^"))) or bracket.script("_") or bracket.primes:
        raise UnreadableError(f"`{spell((piece, bracket))}` is not modelled")
    if special := _special_function(reader, head, values, order):
        return special
    counts = [0] * len(values)
    known = reader.signature(head.text) or ()
    names = known if len(known) == len(values) else tuple(value.text for value in values)
    for variable in (*variables, *([TIME] * order if len(values) > 1 else ())):
        if variable.text not in names:
            raise UnreadableError(f"cannot tell which argument of `{head.text}` is differentiated")
        counts[names.index(variable.text)] += 1
    counts[0] += order if len(values) == 1 else 0
    return Node(Kind.CALL, ",".join(map(str, counts)) if any(counts) else "", (head, *values), piece.start, bracket.end)


def _special_function(reader: Reader, head: Node, values: tuple[Node, ...], order: int) -> Node | None:
    name = LETTER_FUNCTIONS.get(head.text)
    if name is None or len(values) > 1 or head.text in reader.symbols.values or head.text in reader.symbols.functions:
        return None
    if reader.choose(f"`{head.text}`", f"the function {name}", "?an unknown function").startswith("an"):
        return None
    return applied(name, values, order)


def applied(name: str, values: tuple[Node, ...], order: int = 0) -> Node:
    """A row of the function table, or its derivative by the last argument."""
    if not order:
        return tree.function(name, *values)
    variable = tree.symbol("x~")
    return differentiated_at(tree.function(name, *values[:-1], variable), variable, order, values[-1])


def by_convention(reader: Reader, row: Function) -> Function:
    """The meaning that the text states. If it states none, the rarer one can excuse a step, but verifies none."""
    if not row.rival or row.topic in reader.lexicon.topics:
        return row
    rival = FUNCTIONS[row.rival]
    if rival.topic in reader.lexicon.topics:
        return rival
    return row if reader.choose(f"`{row.name}`", Meaning.USUAL, "?another convention") == Meaning.USUAL else rival


def differentiated_at(body: Node, variable: Node, order: int, point: Node) -> Node:
    return Node(Kind.AT, "", (Node(Kind.DERIVATIVE, "partial", (body, *[variable] * order)), variable, point))
