"""The statement of a metric; and after one, components such as `\\Gamma^\\theta_{\\phi\\phi}`, which are no powers."""

import re
from dataclasses import dataclass
from itertools import pairwise

from slipcheck.document.account import Account
from slipcheck.document.step import try_reading
from slipcheck.expr import tree
from slipcheck.expr import vocabulary as words
from slipcheck.expr.facts import Fact
from slipcheck.expr.symbols import NO_SYMBOLS, Trait
from slipcheck.expr.tree import Kind, Node
from slipcheck.languages import WORD_END, WORD_START, phrases
from slipcheck.parse.links import Formula, Link
from slipcheck.parse.pieces import ROUND, Piece, Run, descend, spell, split
from slipcheck.prose.sentences import Prose
from slipcheck.read.derivatives import operand
from slipcheck.read.readings import Cursor, Lexicon, Reader
from slipcheck.read.superscripts import raised
from slipcheck.theories.tensors.indices import GREEK, PARTIAL
from slipcheck.theories.tensors.reading import Index, indices_of, tensor

METRIC, CHRISTOFFEL = "metric", r"\Gamma"
RANKS = {CHRISTOFFEL: (3,), "R": (2, 4), "G": (2,), "g": (2,)}
# In the order in which they are usually listed.
COORDINATES = re.findall(r"\S+", r"t \tau \eta u v r \rho \chi \xi \psi \theta \vartheta \phi \varphi x y z w")
INDICES = (GREEK - {r"\rho", r"\tau"}) | {*"ijklmnabcd"}
LINE_ELEMENT = re.compile(r"-?(?:c\^\{2\})?\(?d(?:[sl]|\\(?:ell|tau|sigma))\)?\^\{2\}")
METRIC_TENSOR = re.compile(r"[(\[]?g(?:_\{([^{}]*)\})?[)\]]?")
METRIC_WORD = re.compile("m[eé]tri[ckq]|fundamental form")
SCALAR, SCRIPT_SCALAR, INVARIANT, DETERMINANT = "R", r"\mathcal{R}", "K", "g"
SCALAR_WORD = re.compile(
    WORD_START + "(?:(?P<curvature>{curvature})|{other})".format(**phrases("curvature")) + WORD_END
)
NEAR = 600


def set_scene(prose: Prose, index: int, formula: Formula) -> dict[str, Fact | None]:
    scene: dict[str, Fact | None] = {}
    for head in (link for link in formula.links if link.position == 0 and 0 < len(link.left.run) < 5):
        left, at = spell(head.left.run), prose.offsets[index]
        is_tensor = METRIC_TENSOR.fullmatch(left) and METRIC_WORD.search(prose.text, max(at - NEAR, 0), at + 80)
        if head.sign not in words.EQUATIONS or not (is_tensor or LINE_ELEMENT.fullmatch(left)):
            continue
        chain = [link for link in formula.links if link.chain == head.chain]
        fact = _stated(head, chain[-1], index, all(link.sign not in words.APPROXIMATES for link in chain))
        if is_tensor and not _is_general(head.left.run):
            is_entry = fact and fact.left.kind == Kind.TENSOR and fact.left.text == "g"
            if fact and is_entry and all(own.is_fixed for own in indices_of(fact.left)):
                scene[f"{METRIC} {left}"] = fact
        elif not (fact and "g" in fact.right.free) and (left != "g" or (fact and _is_whole(fact.right))):
            # A metric that cannot be read still puts an end to the one before.
            scene[METRIC] = fact
    return scene


@dataclass(frozen=True)
class Announced:
    """The words before a claim say that it gives a curvature."""


def gather(account: Account, index: int, link: Link) -> Announced | None:
    if len(link.left.run) != 1 or link.left.run[0].text not in (SCALAR, SCRIPT_SCALAR, INVARIANT):
        return None
    mentions = [*SCALAR_WORD.finditer(account.prose.introduction(index) + link.prose.lower())]
    return Announced() if mentions and mentions[-1]["curvature"] else None


def _is_general(left: Run) -> bool:
    """Whether a `g` has no index that names a coordinate."""
    below = [own for run in descend(left) for piece in run for own in piece.script("_")]
    return all(own.text in INDICES for own in below) and (len(below) != 2 or below[0].text != below[1].text)


def _is_whole(right: Node) -> bool:
    is_array = Kind.MATRIX in right.kinds or any(own.text == "diag" for own in tree.walk(right))
    return Kind.DIFFERENTIAL in right.kinds or (is_array and all(own.text != "det" for own in tree.walk(right)))


def _stated(head: Link, last: Link, index: int, is_exact: bool) -> Fact | None:
    """In a metric, a letter before a bracket of coordinates is a function."""
    calls = [
        Trait(spell((piece.without("^'"),)), "function")
        for run in descend(last.right.run)
        for piece, bracket in pairwise(run)
        if piece.kind == "letter" and piece.text not in ("d", words.UPRIGHT_D) and bracket.text == ROUND
        if all(spell(part) in COORDINATES for part in split(bracket.parts[0], ","))
    ]
    sides = try_reading((head.left, last.right), Lexicon(NO_SYMBOLS.declare(calls), frozenset({METRIC})))
    return Fact("=", sides[0], sides[1], is_exact, index) if sides and not last.right.hedged else None


def read_component(reader: Reader, piece: Piece, cursor: Cursor) -> Node | None:
    if not piece.scripts or not any(topic.startswith(METRIC) for topic in reader.lexicon.topics):
        return None
    if piece.kind == "group" and len(piece.parts[0]) == 1:
        piece = piece.parts[0][0]._replace(scripts=piece.parts[0][0].scripts + piece.scripts)
    if piece.text == PARTIAL and spell(piece.script("_")).isdigit() and not piece.script("^"):
        return tensor(PARTIAL, _indices(piece.script("_"), "_", False), operand(reader, cursor, wide=False))
    following = cursor.peek()
    if (
        piece.primes
        and piece.kind == "letter"
        and not piece.script("_")
        and not (following and following.text == ROUND)
    ):
        # The core would guess the variable from the letters around, which are indices here.
        is_geometric = any(letter in RANKS for letter, _ in reader.survey.subscripts) or "R" in reader.survey.bare
        return raised(reader, tree.symbol(piece.text + "'" * piece.primes), piece) if is_geometric else None
    if piece.text not in RANKS or piece.primes:
        return None
    below, *slopes = split(piece.script("_"), ",")
    if piece.text == CHRISTOFFEL and len(below) == 1:
        below, slopes = below + sum(slopes[:1], ()), slopes[1:]
    letters = reader.survey.letters
    is_general = not (INDICES & GREEK).isdisjoint(letters)
    rows = {"^": _indices(piece.script("^"), "^", is_general), "_": _indices(below, "_", is_general)}
    # With a single index above, it does not show where in the row that stands, and it is the first.
    is_spaced = bool(piece.script("^")) and piece.script("^")[0].spaced and piece.scripts[0][0] == "_"
    indices = rows["_"] + rows["^"] if is_spaced and piece.text == "R" else rows["^"] + rows["_"]
    varied = [own for run in slopes for own in _indices(run, "_", is_general)]
    known = all(own.name.strip("{}") in (*COORDINATES, *INDICES, *"01234") for own in indices + varied)
    plain = all(not own.scripts for own in (*piece.script("^"), *piece.script("_")))
    is_component = any(own.is_fixed for own in indices + varied)
    # Elsewhere `R_{ij}` may be a rotation or a distance, so only here is it read as a tensor.
    is_component |= not is_general and any(letter == "R" for letter, _ in reader.survey.subscripts)
    if len(indices) not in RANKS[piece.text] or not (known and plain and is_component):
        return None
    if piece.text in "RG" and len(below) == 1 and spell(piece.script("^")) == "2" and CHRISTOFFEL not in letters:
        return None
    node = tensor(piece.text, indices)
    for own in varied:
        node = tensor(PARTIAL, [own], node)
    return node


def _indices(run: Run, mark: str, is_general: bool) -> list[Index]:
    """Beside `\\mu` or `\\nu`, the letters `\\rho` and `\\tau` are indices too. Otherwise they are coordinates."""
    names = [name for piece in run for name in (piece.text if piece.kind == "number" else [piece.text])]
    free = INDICES | ({r"\rho", r"\tau"} if is_general else set())
    return [Index(mark, name if name in free else f"{{{name}}}") for name in names]
