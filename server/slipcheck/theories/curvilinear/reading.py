"""The coordinates that the text names, and the other ways to print nabla."""

import re

from slipcheck.expr import tree
from slipcheck.expr.facts import Fact
from slipcheck.expr.tree import Kind, Node
from slipcheck.languages import WORD_START
from slipcheck.parse.links import Formula
from slipcheck.parse.pieces import PARENTHESES, ROUND, Piece, Run, spell, split
from slipcheck.prose.cues import TOPICS
from slipcheck.prose.sentences import Prose
from slipcheck.read.derivatives import operand, read_nabla
from slipcheck.read.readings import Cursor, Reader

SYSTEM, NAMED = "coordinate system", "named coordinates"
SPHERICAL, CYLINDRICAL, POLAR = KINDS = ("spherical", "cylindrical", "polar")
SYSTEM_WORDS = re.compile(WORD_START + f"(?:{'|'.join(f'(?P<{kind}>{TOPICS[kind]})' for kind in KINDS)})")
SYSTEM_STEMS = re.compile("sph|esf|ylind|cilí|pola|kugel")
COORDINATE_WORD = re.compile("[ck]oord")
ANGLES = (r"\theta", r"\vartheta", r"\phi", r"\varphi")
RADII = ("r", r"\rho", r"\varrho", "s", "R")
NEAR = 200


def set_scene(prose: Prose, index: int, formula: Formula) -> dict[str, Fact | None]:
    """The last system that is named before a formula, or just after it. It holds for the formula itself."""
    at, scene = prose.offsets[index], dict[str, Fact | None]()
    after = prose.text[at + 1 : at + NEAR].partition("§")[0].partition(".")[0]
    around = prose.text[prose.text.rfind("§", 0, at) + 1 : at] + "§" + after
    if SYSTEM_STEMS.search(around) and (found := list(SYSTEM_WORDS.finditer(around))):
        scene[SYSTEM] = Fact("=", tree.symbol(found[-1].lastgroup or ""), tree.ONE, age=index - 1)
    runs = [side.run for side in formula.loose] + [link.right.run for link in formula.links[:1]]
    letters = next(filter(None, map(_listed, runs)), ())
    if letters and (scene or COORDINATE_WORD.search(prose.text, *prose.sentence(index))):
        scene[NAMED] = Fact("=", tree.symbol("x"), Node(Kind.MATRIX, "1", letters), age=index)
    return scene


def _listed(run: Run) -> tuple[Node, ...]:
    if len(run) != 1 or run[0].text != ROUND:
        return ()
    parts = [part[-1:] if part and part[0].text == "c" else part for part in split(run[0].parts[0], ",")]
    is_plain = len(parts) > 1 and all(
        len(part) == 1 and part[0].kind == "letter" and not part[0].scripts for part in parts
    )
    return tuple(tree.symbol(part[0].text) for part in parts) if is_plain else ()


def _component(reader: Reader, bracket: Piece) -> Node | None:
    """`(\\nabla\\times A)_\\theta`."""
    axis, inside = spell(bracket.script("_")), bracket.parts[0]
    if bracket.text not in PARENTHESES or axis not in (*ANGLES, *RADII, "z") or bracket.without("_").scripts:
        return None
    if not inside or spell(inside[:1]) not in (r"\nabla", r"\vec{\nabla}", r"\nabla^{2}", "curl", "rot", "grad"):
        return None
    return Node(Kind.DOT, "", (tree.symbol(rf"\mathbf{{e}}_{{{axis}}}"), reader.expression(inside)))


def read_operator(reader: Reader, piece: Piece, cursor: Cursor) -> Node | None:
    if piece.text == r"\vec" and [(own.text, own.primes) for own in piece.parts[0]] == [(r"\nabla", 0)]:
        return read_nabla(reader, piece.parts[0][0]._replace(scripts=piece.parts[0][0].scripts + piece.scripts), cursor)
    topics, following = reader.lexicon.topics, cursor.peek()
    if piece.kind == "bracket" and piece.scripts and SYSTEM in topics:
        return _component(reader, piece)
    if piece.text not in (r"\Delta", r"\triangle") or piece.scripts or not {SYSTEM, "laplacian"} <= topics:
        return None
    if following is None or (following.text in (*ANGLES, *RADII, *"xyzt") and not following.script("^")):
        return None
    if piece.kind == "letter" and reader.choose(r"`\Delta`", "the Laplacian", "?an increment") != "the Laplacian":
        return None
    return Node(Kind.NABLA, "laplacian", (operand(reader, cursor, wide=False),))
