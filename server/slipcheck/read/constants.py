"""Letters that may be no variables: pi, `e`, the imaginary unit, the identity, and a conjugate."""

import re

from slipcheck.expr import tree
from slipcheck.expr import vocabulary as words
from slipcheck.expr.tree import Kind, Node
from slipcheck.parse.pieces import Piece, descend, letters_in, spell, split
from slipcheck.read.readings import DOUBTFUL, Meaning, Reader
from slipcheck.read.survey import Survey

UNIT = "the imaginary unit"
SQUARE_ONLY = frozenset({"det", "tr", "Tr"})
BESIDE_EULER = frozenset({*"eixytnC", r"\pi"})
SIZES = frozenset("dkmnpN")
IDENTITIES = re.compile(r"(\\math(bf|bb)\{I\}|\\mathbb\{1\}|I|\\hat\{[I1]\})(_\{.*\})?")
FIXED_CONSTANTS = {r"\mathrm{e}": tree.EULER, r"\mathrm{i}": tree.IMAGINARY, r"\mathrm{j}": tree.IMAGINARY}


def read_constant(reader: Reader, head: Node, piece: Piece) -> Node | None:
    """The mathematical constant that a letter stands for here, if any."""
    constant = FIXED_CONSTANTS.get(head.text) or _usual_constant(reader, head, piece)
    return constant and constant.spanning(head.start, head.end)


def _usual_constant(reader: Reader, head: Node, piece: Piece) -> Node | None:
    name, found = head.text, reader.survey
    # An eccentricity or a charge is not raised to a power that has letters.
    is_base = name == "e" and bool(letters_in(piece.script("^")))
    if name in reader.bound or (name in reader.symbols.values and not is_base):
        return None
    if (upright := rf"\mathrm{{{name}}}") in found.letters and upright in FIXED_CONSTANTS:
        # Beside an upright letter, the italic one is another thing, unless the author mixes them.
        may_mix = name not in found.in_subscripts and (name != "e" or piece.script("^"))
        is_mixed = may_mix and reader.choose(f"`{name}`", Meaning.VARIABLE, upright) == upright
        return FIXED_CONSTANTS[upright] if is_mixed else None
    if name == r"\pi":
        return tree.PI if reader.choose(r"`\pi`", Meaning.PI, DOUBTFUL + Meaning.VARIABLE) == Meaning.PI else None
    if name == "e":
        options = ("Euler's number", Meaning.VARIABLE)[:: -1 if _is_a_quantity(found) else 1]
        return tree.EULER if reader.choose("`e`", *options) != Meaning.VARIABLE else None
    if name in found.differentials:
        return None
    if name in (r"\imath", r"\jmath"):
        # Without a hat it is no unit vector, unless both stand in the claim, or a dot or a cross does and no `e`.
        has_product = not found.signs.isdisjoint((r"\cdot", r"\times")) and found.letters[name] > 1
        is_alone = not {r"\imath", r"\jmath"} <= found.letters.keys() and (not has_product or "e" in found.letters)
        return tree.IMAGINARY if is_alone and reader.choose(f"`{name}`", UNIT, Meaning.VARIABLE) == UNIT else None
    if name in ("i", "j"):
        return tree.IMAGINARY if _is_imaginary(reader, name) else None
    return tree.IDENTITY if IDENTITIES.fullmatch(name) and _is_identity(reader, head) else None


def _is_a_quantity(found: Survey) -> bool:
    """Whether `e` is never raised, and has a differential or is added to other quantities, as in `h = e + pv`."""
    if any(letter == "e" for letter, _ in found.superscripts):
        return False
    sums = (side for side in found.sides if "e" in map(spell, split(side, words.ADDITIVE)))
    return "e" in found.differentials or any(letters_in(side) - BESIDE_EULER for side in sums)


def _is_imaginary(reader: Reader, name: str) -> bool:
    found = reader.survey
    likely = name not in found.in_subscripts and (name == "i" or "phasor" in reader.lexicon.topics)
    options = (UNIT, Meaning.VARIABLE)[:: 1 if likely else -1]
    if likely and any(letter == "e" and re.match(rf"-?{name}", above) for letter, above in found.superscripts):
        options = (UNIT, DOUBTFUL + Meaning.VARIABLE)
    if unit := first_in_a_phase(reader):
        options = (UNIT, DOUBTFUL + Meaning.VARIABLE) if name == unit else (Meaning.VARIABLE, DOUBTFUL + UNIT)
    elif _counts(reader, name) and not (name == "j" and likely):
        options = (Meaning.VARIABLE, DOUBTFUL * (name == "j") + UNIT)
    return reader.choose(f"`{name}`", *options) == UNIT


def _is_identity(reader: Reader, head: Node) -> bool:
    name, lexicon, found = head.text, reader.lexicon, reader.survey
    company = (
        lexicon.symbols.arrays
        or found.has_arrays
        or r"\dagger" in found.signs
        or any(own != "I" and own.isupper() for own in found.letters)
        or found.letters.keys() == {"I"}
    )
    likely = (
        name[0] != "I"
        or bool(lexicon.symbols.arrays)
        or bool(company and lexicon.topics & {"matrices", "operators", "pauli"})
        or (found.has_arrays and name == "I")
        or any(own.text in SQUARE_ONLY for run in descend(*found.sides) for own in run)
    )
    is_possible = likely and not head.children
    likely &= sum(letter == "I" for letter, _ in found.subscripts) < 2 and len(head.children) < 2
    likely &= not head.children or head.children[0].text in {*"234ndmpkN"}
    options = ("the identity", Meaning.VARIABLE) if likely else (Meaning.VARIABLE, "?the identity")
    is_sized = bool(head.children and head.children[0].text in SIZES and company)
    return (likely or is_possible or is_sized) and reader.choose(f"`{name}`", *options) == "the identity"


def first_in_a_phase(reader: Reader) -> str:
    """Of the two letters in `e^{-ijt}` or `e^{j \\pi i}`, the first is the imaginary unit, unless only it counts."""
    if not (phase := reader.survey.phase):
        return ""
    counters = reader.symbols.named("integer").union(reader.bound, reader.survey.in_subscripts)
    return min(phase, key=counters.__contains__)


def _counts(reader: Reader, name: str) -> bool:
    """Beside `j`, in a binomial coefficient, or as the whole value of a function at some letter, `i` counts."""
    found = reader.survey
    alone = any(spell(side) == name for side in found.sides)
    pieces = (own for run in descend(*found.sides) for own in run)
    if any(own.text == r"\binom" and name in letters_in(sum(own.parts, ())) for own in pieces):
        return True
    return {"i", "j"} <= found.bare - found.in_subscripts or (alone and bool(found.called))


def read_conjugate(reader: Reader, head: Node) -> Node | None:
    barred = re.fullmatch(r"\\bar\{(.*)\}(_\{.*\})?", tree.base_name(head.text))
    if barred is None or not ("complex" in reader.lexicon.topics or barred[1] in ("z", "w")):
        return None
    if reader.choose("a bar", "the conjugate", "part of the name") != "the conjugate":
        return None
    plain = Node(Kind.SYMBOL, barred[1] + head.text.removeprefix(barred[0]), head.children)
    return tree.function("conjugate", plain).spanning(head.start, head.end)
