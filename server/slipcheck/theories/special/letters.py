"""Letters that handbooks use for special functions and constants, and that everyone else uses for other things."""

import re
from collections.abc import Callable, Set
from fractions import Fraction
from typing import NamedTuple

from slipcheck.expr import tree
from slipcheck.expr.functions import FUNCTIONS
from slipcheck.expr.tree import Kind, Node
from slipcheck.parse.pieces import ROUND, Piece, Run, spell, split
from slipcheck.read.letters import applied, by_convention, differentiated_at
from slipcheck.read.readings import DOUBTFUL, Cursor, Reader
from slipcheck.read.superscripts import raised
from slipcheck.read.survey import arguments, plain_name

# No text has these topics. Under the first, every handbook meaning is tried. Under the second, each is a little off.
GUESSING, DISTORTING = "any special function", "look-alike functions"
SQUEEZE = tree.number(Fraction(7, 8))
EULER_GAMMA, ORDINARY = "Euler's constant", "something else"
HIGHEST_ORDER = 4
ANALYSIS = frozenset({r"\int", r"\sum", r"\prod"})

# A shape has `_` for a subscript, a `^` for each entry of a bracket above, and a dot for each argument.
# With no topic, only the formula itself can support a meaning. A topic after `?` supports it, but leaves it a guess,
# since authors scale the function differently or use its letter for much else.
TABLE = r"""
\gamma | Euler's constant | euler's constant
\Gamma(..) | uppergamma | gamma function
\gamma(..) | lowergamma | gamma function
P(..) | lowershare |
Q(..) | uppershare |
\zeta(..) | hurwitz | hurwitz zeta
B(..) \mathrm{B}(..) | beta | beta function
B_(..) \mathrm{B}_(..) | lowerbeta | ?beta function
I_(..) | betashare | ?beta function
\psi(.) | digamma | digamma
\Psi(.) | digamma |
\psi^(.) | polygamma | digamma
\psi_(.) | polygamma |
\Gamma^(.) | gamma |
\zeta^(.) | zetaderivative |
w^(.) | faddeeva | ?faddeeva
G(.) | barnesg | ?barnes
B_ | bernoullinumber | bernoulli numbers
B_(.) | bernoullipoly | bernoulli numbers
E_ | eulernumber | ?euler polynomials
E_(.) \mathrm{E}_(.) | expint | exponential integral
E_(.) | eulerpoly | ?euler polynomials
H_ | harmonicnumber | harmonic numbers
C(.) | fresnelc | ?fresnel integrals
S(.) | fresnels | ?fresnel integrals
\mathcal{F}(.) | fresneltail |
\mathrm{f}(.) f(.) | sinef |
\mathrm{g}(.) g(.) | sineg |
\mathrm{f}(.) f(.) | fresnelf |
\mathrm{g}(.) g(.) | fresnelg |
F(.) | dawson | ?dawson
w(.) | faddeeva | ?faddeeva
G(.) | goodwin |
W(.) | lambertw | lambert
W_(.) | lambertbranch | ?lambert
J_(.) | besselj | bessel
Y_(.) | bessely | bessel
I_(.) | besseli | bessel
K_(.) | besselk | bessel
j_(.) \mathrm{j}_(.) | sphericalj | bessel
y_(.) \mathrm{y}_(.) | sphericaly |
H1_(.) | hankelone | ?hankel
H2_(.) | hankeltwo | ?hankel
P_(.) | legendre | legendre
H_(.) | hermite | hermite
L_(.) | laguerre | laguerre
L_^(.) | genlaguerre | ?laguerre
T_(.) | chebyshevt | chebyshev
U_(.) | chebyshevu | chebyshev
C_^(.) | gegenbauer | ?gegenbauer
P_^^(.) | jacobipoly | ?jacobi polynomials
K(.) | ellipk | elliptic
E(.) | ellipe | elliptic
F(...) M(...) | kummer | hypergeometric
U(...) | tricomi | ?hypergeometric
F(....) | gauss | hypergeometric
\mathbf{M}(...) | olverkummer |
\mathbf{F}(....) | olvergauss |
"""
# The first of these are 0, 1 or x, so a slip about an amplitude `E_0` or a polynomial `P_1(x)` could hold for them.
FAMILIES = re.compile("bernoulli|euler|harmonic|legendre|hermite|laguerre|chebyshev")


class Meaning(NamedTuple):
    name: str
    topic: str
    is_firm: bool


def _read_table() -> dict[str, list[Meaning]]:
    meanings: dict[str, list[Meaning]] = {}
    for line in TABLE.strip().splitlines():
        shapes, name, topic = (cell.strip() for cell in line.split("|"))
        for shape in shapes.split():
            meanings.setdefault(shape, []).append(Meaning(name, topic.removeprefix(DOUBTFUL), DOUBTFUL not in topic))
    return meanings


MEANINGS = _read_table()
LETTERS = frozenset(re.split(r"[_^(\d]", shape)[0] for shape in MEANINGS)
NAMES = {own.name: own.topic for meanings in reversed(MEANINGS.values()) for own in meanings}
TOPICS = frozenset({GUESSING, *NAMES.values()})


class Use(NamedTuple):
    """A letter with all that belongs to it."""

    piece: Piece  # with only the scripts that are powers and primes
    shape: str
    indices: tuple[Run, ...]
    bracket: Piece | None


def use_of(piece: Piece, following: Piece | None) -> Use | None:
    letter = rf"\mathrm{{{piece.text}}}" if piece.kind in ("word", "name") else piece.text
    if letter not in LETTERS:
        return None
    below, above, marks = piece.script("_"), piece.script("^"), "_"
    if letter == r"\gamma" and spell(below) in ("E", "e", "EM"):
        below = ()
    orders: list[Run] = []
    if len(above) == 1 and above[0].text == ROUND:
        orders, marks = split(above[0].parts[0], ","), "_^"
        if letter == "H" and spell(above) in ("(1)", "(2)"):
            letter, orders = letter + spell(orders[0]), []
    elif above and (above[0].kind in ("word", "text", "sign") or above[-1].kind == "sign"):
        return None
    shape, indices = letter + "_" * bool(below) + "^" * len(orders), (*filter(None, [below]), *orders)
    if following and following.text == ROUND and not (following.spaced or following.script("_") or following.primes):
        called = f"{shape}({'.' * len(arguments(following))})"
        if called in MEANINGS:
            return Use(piece.without(marks), called, indices, following)
    return Use(piece.without(marks), shape, indices, None) if shape in MEANINGS and not piece.primes else None


def meanings_of(use: Use, topics: Set[str]) -> list[Meaning]:
    stated = [own for own in MEANINGS[use.shape] if own.topic in topics and (own.is_firm or GUESSING in topics)]
    if stated or GUESSING not in topics:
        return stated
    is_first = bool(use.indices) and spell(use.indices[0]) in ("0", "1")
    return [own for own in MEANINGS[use.shape] if not (is_first and FAMILIES.match(own.name))]


def read_letter(reader: Reader, piece: Piece, cursor: Cursor) -> Node | None:
    topics = reader.lexicon.topics
    if topics.isdisjoint(TOPICS) or (use := use_of(piece, cursor.peek())) is None:
        return None
    names = [own.name for own in meanings_of(use, topics)]
    if not names or _has_other_meaning(reader, piece, use):
        return None
    # `B_n(x+1)` may also be a number times a bracket.
    plain = use_of(piece, None) if use.bracket and GUESSING in topics else None
    names += [own.name for own in meanings_of(plain, topics)] if plain else []
    name = reader.choose(
        f"`{piece.text}{use.shape.removeprefix(piece.text)}`".replace(".", "·"), *names, DOUBTFUL + ORDINARY
    )
    if name == ORDINARY:
        return None
    if plain and name in (own.name for own in MEANINGS[plain.shape]):
        use = plain
    values = tuple(map(reader.expression, (*use.indices, *(arguments(cursor.take()) if use.bracket else ()))))
    node = raised(reader, _value(reader, name, values, use), use.piece)
    return raised(reader, node, use.bracket) if use.bracket else node


def _has_other_meaning(reader: Reader, piece: Piece, use: Use) -> bool:
    name, symbols, found = plain_name(piece), reader.symbols, reader.survey
    # The words that name Euler's constant also declare a constant.
    is_named = use.shape == r"\gamma" and symbols[name].traits == {"constant"} and GUESSING not in reader.lexicon.topics
    if (
        (name in symbols.values and not is_named)
        or name in symbols.arrays
        or name in reader.bound
        or name in found.differentials
    ):
        return True
    if use.bracket:
        return name in found.bare and use.shape.endswith("(.)") and not use.indices
    if GUESSING in reader.lexicon.topics:
        return False
    # Where the text names these numbers, one in plain algebra is still as likely to be a rate or a field.
    if use.shape == r"\gamma":
        return found.signs.isdisjoint(ANALYSIS) and found.letters.keys().isdisjoint((r"\Gamma", r"\psi", r"\zeta"))
    return spell(use.indices[0]).isdigit() and len(found.letters) > 1


def _value(reader: Reader, name: str, values: tuple[Node, ...], use: Use) -> Node:
    order = use.piece.primes
    if name == EULER_GAMMA:
        return tree.negate(guessed(reader, "digamma", (tree.ONE,), is_index=True))
    if name in ("ellipk", "ellipe") and reader.choose("an elliptic integral's argument", "the modulus", "m") != "m":
        modulus = tree.symbol("k~") if order else values[0]
        node = guessed(reader, name, (tree.power(modulus, tree.TWO),))
        return differentiated_at(node, modulus, order, values[0]) if order else node
    if len(values) > FUNCTIONS[name].arity:
        return of_any_order(values[0], lambda count: guessed(reader, name, values[1:], count))
    return guessed(reader, by_convention(reader, FUNCTIONS[name]).name, values, order, is_index=not use.bracket)


def of_any_order(order: Node, derivative: Callable[[int], Node]) -> Node:
    """A derivative whose order is a symbol. It has a value, and so is tested, only for the first few."""
    cases = ((derivative(at), Node(Kind.RELATION, "=", (order, tree.number(at)))) for at in range(HIGHEST_ORDER + 1))
    return Node(Kind.CASES, "", tuple(part for case in cases for part in case))


def guessed(reader: Reader, name: str, values: tuple[Node, ...], order: int = 0, is_index: bool = False) -> Node:
    """A function, or its look-alike: one that is as real, as odd and as small at infinity, but has other values."""
    if DISTORTING not in reader.lexicon.topics or NAMES.get(name) in reader.lexicon.topics:
        return applied(name, values, order)
    last = values[-1] if is_index else tree.multiply(SQUEEZE, values[-1])
    # Each has a factor of its own, so that an identity between two of them fails too.
    stretch = tree.number(1 + Fraction(list(FUNCTIONS).index(name), 256))
    stretch = tree.power(stretch, last) if is_index else stretch
    return tree.multiply(stretch, applied(name, (*values[:-1], last), order))
