"""Dirac's matrices as they are typed, and the conventions that the text states for them."""

import re

from slipcheck.document.step import try_reading
from slipcheck.expr import tree
from slipcheck.expr import vocabulary as words
from slipcheck.expr.facts import Fact
from slipcheck.expr.tree import Kind, Node
from slipcheck.parse.links import Formula
from slipcheck.parse.pieces import CURLY, SQUARE, Piece, Run, descend, spell, split
from slipcheck.prose.sentences import Prose
from slipcheck.read.members import read_quietly
from slipcheck.read.readings import Cursor, Lexicon, Reader
from slipcheck.read.superscripts import raised
from slipcheck.theories.tensors.indices import GREEK, LATIN, SPACETIME
from slipcheck.theories.tensors.reading import Index, tensor

GAMMA, SLASHED = r"\gamma", r"\slashed"
CHIRALITY = tree.symbol(r"\gamma_{5}")
# The names in the scene.
ALGEBRA, DIMENSION = "anticommutator of gammas", "dimensions"
_GAMMA = r"\\gamma[_^]\{\\(?:mu|nu|alpha|beta)\}"
ANTICOMMUTATOR = re.compile(
    rf"\\\{{{_GAMMA},{_GAMMA}\\\}}|\[{_GAMMA},{_GAMMA}\]_\{{\+\}}|(?:{_GAMMA}){{2}}\+(?:{_GAMMA}){{2}}"
)
TWICE_THE_METRIC = re.compile(r"[-+]?2(?:g|\\eta|\\delta)[_^].*")
DIMENSION_WORD = re.compile(r"[- ]*(?:space-?time )?dimens")
DIMENSION_LETTERS = ("d", "D", "n")


def set_scene(prose: Prose, index: int, formula: Formula) -> dict[str, Fact | None]:
    scene: dict[str, Fact | None] = {}

    def note(name: str, value: Node, left: Node | None = None) -> None:
        scene[name] = Fact("=", left or tree.symbol(name), value, age=index)

    counts = DIMENSION_WORD.match(prose.text, prose.offsets[index] + 1)
    for side in formula.loose if counts else ():
        note(DIMENSION, read_quietly(side.run) or tree.symbol("d"))
    for link in (link for link in formula.links if link.sign in words.EQUATIONS and 0 < len(link.left.run) < 6):
        left, value = spell(link.left.run), link.right.run
        if ANTICOMMUTATOR.fullmatch(left) and TWICE_THE_METRIC.fullmatch(spell(value)):
            if sides := try_reading((link.left, link.right), Lexicon()):
                note(ALGEBRA, sides[1], sides[0])
        elif left in DIMENSION_LETTERS and (counts or spell(value).startswith(("4-", "4+"))):
            note(DIMENSION, read_quietly(value) or tree.symbol(left))
    return scene


def _is_dirac(reader: Reader) -> bool:
    scripts = {text for letter, text in reader.survey.superscripts | reader.survey.subscripts if letter == GAMMA}
    if not scripts.isdisjoint(SPACETIME) and (len(scripts) > 1 or reader.survey.letters[GAMMA] > 1):
        return True
    # A Lorentz factor is often squared or cubed.
    if scripts - {"2", "3"} and not reader.lexicon.topics.isdisjoint(("gamma matrices", ALGEBRA)):
        return True
    # Beside Dirac's equation, `\gamma_0` and `\gamma_1` may still be hoppings or rates.
    above = {text for letter, text in reader.survey.superscripts if letter == GAMMA}
    if (above - {"2", "3"} or scripts - {*"01234"}) and "dirac" in reader.lexicon.topics:
        return True
    return any(piece.text == SLASHED for side in reader.survey.sides for run in descend(side) for piece in run)


def read_gamma(reader: Reader, piece: Piece, cursor: Cursor) -> Node | None:
    if piece.text == CURLY or (piece.text == SQUARE and spell(piece.script("_")) in ("+", "-")):
        parts = split(piece.parts[0], ",")
        if len(parts) != 2 or not _is_dirac(reader):
            return None
        sign = spell(piece.script("_")) or "+"
        return raised(reader, Node(Kind.COMMUTATOR, sign, tuple(map(reader.expression, parts))), piece)
    if piece.text != GAMMA or not piece.scripts or piece.primes or not _is_dirac(reader):
        return None
    mark = "_" if piece.script("_") else "^"
    label, *rest = piece.script(mark)
    above: Run = piece.script("^") if mark == "_" else tuple(rest)
    if (rest and mark == "_") or label.scripts or spell(above) not in ("", "2", r"\dagger"):
        return None
    if label.text == "5":
        node = CHIRALITY
    elif label.text in (*"01234", *GREEK, *LATIN):
        node = tensor(GAMMA, [Index(mark, f"{{{label.text}}}" if label.kind == "number" else label.text)])
    else:
        return None
    return raised(reader, node, piece._replace(scripts=(("^", above),) if above else ()))
