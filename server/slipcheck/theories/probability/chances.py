"""Events, their chances, and densities."""

import re
from collections.abc import Collection
from itertools import pairwise

from slipcheck.expr import tree
from slipcheck.expr import vocabulary as words
from slipcheck.expr.errors import UnreadableError
from slipcheck.expr.tree import Kind, Node
from slipcheck.parse.pieces import ANGLE, CURLY, PARENTHESES, ROUND, Piece, Run, descend, spell, split
from slipcheck.read.letters import name_of
from slipcheck.read.readings import Cursor, Reader
from slipcheck.read.superscripts import raised
from slipcheck.theories.probability.densities import labelled
from slipcheck.theories.probability.laws import distribution, law_named, variants_of
from slipcheck.theories.probability.notation import ANY_VALUE, CHANCE, Density, Statistic, as_symbol, joined, negated
from slipcheck.theories.probability.terms import RELATIONS

CHANCE_NAMES = frozenset({"P", "Pr", "Prob", "prob", r"\mathbb{P}", r"\mathbf{P}"})
DENSITY_LETTERS = frozenset({"p", "q", "Q", "f", r"\pi"})
BARS = ("|", r"\mid")
UNIONS, INTERSECTIONS = (r"\cup", r"\vee", r"\lor"), (r"\cap", r"\wedge", r"\land", ",")
SET_SIGNS = frozenset({*UNIONS, *INTERSECTIONS[:-1], r"\setminus"})
SPOKEN = {"and": r"\cap", r"\&": r"\cap", "or": r"\cup", "not": r"\neg"}
NEGATIONS, COMPLEMENTS = (r"\neg", r"\lnot", r"\sim"), ("c", "C", r"\complement")
# The marks that make `x_i`, `x^{(i)}` and `x'` values of the variable `x`.
VALUE_MARKS = re.compile(r"_\{[a-z]\}$|\^\{\([a-z]\)\}|'+")


def word_of(piece: Piece) -> str:
    if piece.kind in ("name", "word", "text"):
        return spell((piece.without(),))
    return piece.text if piece.kind == "letter" or piece.text == ANGLE else ""


def bracket_at(cursor: Cursor) -> Piece | None:
    piece = cursor.peek()
    return piece if piece and piece.kind == "bracket" and piece.text in PARENTHESES and piece.parts[0] else None


def is_declared(reader: Reader, piece: Piece, trait: str) -> bool:
    """Whether the passage gives a letter this use. An upright one has no entry, and goes by the topic."""
    if piece.kind != "letter":
        return "probability" in reader.lexicon.topics
    return trait in reader.symbols[piece.text].traits


def parted(run: Run, commas: Collection[str] = (",",)) -> tuple[list[Run], list[Run]]:
    """The entries before the bar, and those after it."""
    before, *after = split(run, BARS)
    return split(before, commas), [own for part in after for own in split(part, (",", ";"))]


def _as_sign(piece: Piece) -> Piece:
    sign = SPOKEN.get(piece.text if piece.kind == "unknown" else word_of(piece))
    return piece._replace(kind="sign", text=sign) if sign else piece


def read_event(reader: Reader, run: Run) -> Node:
    if not run:
        raise UnreadableError("an event is missing")
    run = tuple(map(_as_sign, run))
    for sign, forms in ((r"\cup", UNIONS), (r"\cap", INTERSECTIONS)):
        if len(parts := split(run, forms)) > 1:
            return joined(sign, [read_event(reader, part) for part in parts])
    first, signs = run[0], [piece.text for piece in run if piece.is_sign(RELATIONS)]
    if signs:
        return Node(Kind.RELATION, " ".join(signs), tuple(map(reader.expression, split(run, RELATIONS))))
    if len(parts := split(run, (r"\setminus",))) == 2:
        return joined(r"\cap", [read_event(reader, parts[0]), negated(read_event(reader, parts[1]))])
    if first.text in NEGATIONS:
        return negated(read_event(reader, run[1:]))
    if len(run) > 1:
        if not all(words.core_letter(spell((piece,))).isupper() for piece in run):
            raise UnreadableError(f"`{spell(run)}` is not known to be an event")
        return joined(r"\cap", [read_event(reader, (piece,)) for piece in run])
    if spell(first.script("^")) in COMPLEMENTS:
        return negated(read_event(reader, (first.without("^"),)))
    if first.text == r"\bar" and first.parts[0] and not first.script("^"):
        inner = first.parts[0]
        return negated(read_event(reader, (*inner[:-1], inner[-1]._replace(scripts=inner[-1].scripts + first.scripts))))
    if first.text in (ROUND, CURLY) or first.kind == "group":
        if first.scripts:
            raise UnreadableError(f"`{spell(run)}` is not known to be an event")
        return read_event(reader, first.parts[0])
    if first.primes == 1 and first.text.isupper():
        if reader.choose("a prime on an event", "the complement", "?a label") != "a label":
            return negated(read_event(reader, (first.without("'"),)))
    return _variable(reader, run)


def _variable(reader: Reader, run: Run) -> Node:
    """A name where only a name can stand, so that `e` is no number and a prime no derivative."""
    name = name_of(run[0]) if len(run) == 1 else None
    if name is None or name.dots:
        raise UnreadableError(f"`{spell(run)}` is not a plain variable")
    piece = run[0]._replace(scripts=name.scripts)
    plain = (
        reader.expression((run[0].without("'"),)) if piece.script("_") or piece.script("^") else tree.symbol(name.base)
    )
    base, mark, below = plain.text.partition("_{")
    text = base + "'" * piece.primes + mark + below
    return Node(Kind.SYMBOL, text, plain.children, piece.start, piece.end) if plain.kind == Kind.SYMBOL else plain


def is_event(run: Run) -> bool:
    """Whether it is a relation, is built from sets, or has the capital or the word with which events are named."""
    pieces = [piece for inner in descend(run) for piece in inner]
    if any(piece.is_sign(SET_SIGNS | RELATIONS.keys()) or piece.text in NEGATIONS for piece in run):
        return True
    letters = [piece for piece in run if piece.kind != "command"] or pieces[1:2]
    return all(
        own.kind in ("word", "text", "bracket") or own.text.isupper() or own.text == r"\Omega" for own in letters
    )


def read_chance(reader: Reader, piece: Piece, cursor: Cursor) -> Node | None:
    bracket, word = bracket_at(cursor), word_of(piece)
    if bracket is None or bracket.script("_") or bracket.primes or piece.script("^") or piece.text in reader.bound:
        return None
    targets, given = parted(bracket.parts[0])
    is_certain = word in CHANCE_NAMES and piece.text not in ("P", r"\mathbf{P}")
    is_plain = not any(own.is_sign({*BARS, *SET_SIGNS, *RELATIONS}) for own in bracket.parts[0])
    has_relation = any(own.is_sign(SET_SIGNS | RELATIONS.keys()) for own in bracket.parts[0])
    if (word in CHANCE_NAMES and all(map(is_event, targets + given))) or (
        word in (*CHANCE_NAMES, "p") and has_relation
    ):
        if is_plain and not is_certain and not any(is_declared(reader, piece, own) for own in ("chance", "density")):
            return None
        events = (tuple(read_event(reader, run) for run in runs) for runs in (targets, given))
        node = Statistic(CHANCE, next(events), next(events), read_measure(reader, piece.script("_"))).node
    elif bracket.text == ROUND and (given or is_certain or _is_density(reader, piece, targets)):
        node = _density(reader, piece, bracket).node
    else:
        return None
    return raised(reader, node.spanning(piece.start, piece.start if bracket.scripts else bracket.end), cursor.take())


def _is_density(reader: Reader, piece: Piece, targets: list[Run]) -> bool:
    """`f(x)` is a density only if its subscript names its variables, or the claim conditions it elsewhere."""
    if not is_declared(reader, piece, "density"):
        return False
    # In `p(1 - p)` and `2\pi(a + b)`, the letter is a factor.
    is_compound = any(len(run) > 1 for run in targets) and not piece.scripts
    if is_compound and (piece.text in (r"\pi", *reader.survey.bare) or spell(targets[0])[:1].isdigit()):
        return False
    if piece.text != "f" or spell(piece.script("_")).isupper():
        return True
    pairs = (pair for side in reader.survey.sides for run in descend(side) for pair in pairwise(run))
    return any(head.text == "f" and after.text == ROUND and parted(after.parts[0])[1] for head, after in pairs)


def _density(reader: Reader, head: Piece, bracket: Piece) -> Density:
    """What follows a semicolon is a parameter, on which every density of its letter may depend."""
    inside, *parameters = split(bracket.parts[0], (";",))
    targets, given = parted(inside)
    values = [
        _variable(reader, run) if len(run) == 1 and name_of(run[0]) else reader.expression(run)
        for run in (*targets, *given)
    ]
    below = head.script("_")
    named = [spell(run) for run in split(below, (",", *BARS)) if run]
    slots = [_slot(run) for run in (*targets, *given)]
    if len(named) == len(slots) and all(
        name.isupper() or name == slot for name, slot in zip(named, slots, strict=True)
    ):
        slots, below = named, ()
    elif len(stripped := [VALUE_MARKS.sub("", slot) for slot in slots]) == len({*stripped}):
        slots = stripped
    if len({*slots}) < len(slots) or "" in slots:
        raise UnreadableError("cannot tell the variables of this density")
    more = [reader.expression(run) for part in parameters for run in split(part, ",")]
    is_parameter = len(below) == 1 and below[0].kind == "letter" and "\\" in below[0].text
    label = spell(below) or ",".join(spell(part) for part in parameters)
    # As a parameter of a definition, a variance must be a function of a plain letter.
    pairs = [
        (slot, _root(value) if slot.endswith("^{2}") else value) for slot, value in zip(slots, values, strict=True)
    ]
    letter = labelled("P" if word_of(head) in CHANCE_NAMES else head.text, label)
    more += [_variable(reader, below)] if is_parameter else []
    return Density(letter, dict(pairs[: len(targets)]), dict(pairs[len(targets) :]), tuple(map(_root, more)))


def _root(value: Node) -> Node:
    return value.children[0] if value.kind == Kind.POWER and value.children[1] == tree.TWO else value


def _slot(run: Run) -> str:
    """The variable that an argument is a value of: its first letter. A number shows none."""
    first = next((piece for piece in run if name_of(piece) or piece.text == r"\cdot"), None)
    return spell((first,)) if first else ""


def read_distribution(reader: Reader, run: Run) -> Node:
    """What a divergence compares, or a mean is taken under: `q`, `q(z|x)` or a named law."""
    cursor = Cursor(run, 1)
    if len(run) == 2 and (law := read_law(reader, run[0], cursor, is_expected=True)):
        return law
    if len(run) == 2 and run[1].text == ROUND and name_of(run[0]):
        return _density(reader, run[0], run[1]).node
    return _variable(reader, run)


def read_measure(reader: Reader, below: Run) -> Node | None:
    """The subscript of a mean: a density, perhaps after the variables that are drawn from it; or else a label."""
    if not below:
        return None
    *drawn, source = split(below, (r"\sim",))
    try:
        if not drawn and len(source) == 1:
            return _variable(reader, source)
        if len(source) == 2 and source[0].text in DENSITY_LETTERS | {"P"} and r"\cdot" not in spell(source):
            return read_distribution(reader, source)
        if len(drawn) == 1 and drawn[0] and source:
            names = drawn[0][0].parts[0] if drawn[0][0].text == ROUND else drawn[0]
            is_letter = source[0].kind == "letter" and (len(source) == 1 or source[0].text in DENSITY_LETTERS)
            head = source[0] if is_letter else source[0]._replace(text=as_symbol(spell(source)).text, scripts=())
            conditions = [own for part in source[1:2] if is_letter and part.parts for own in part.parts[0][1:]]
            return _density(reader, head, head._replace(parts=((*names, *conditions),))).node
    except UnreadableError:
        pass
    return as_symbol(spell(below))


def read_law(reader: Reader, piece: Piece, cursor: Cursor, is_expected: bool = False) -> Node | None:
    """A named distribution, or its density if a bar or a semicolon sets a value apart from the parameters."""
    bracket = bracket_at(cursor)
    if bracket is None or piece.scripts or bracket.scripts:
        return None
    *value, listed = split(bracket.parts[0], (*BARS, ";"))
    law = law_named(word_of(piece), len(split(listed, ",")))
    is_alone = is_expected or (piece.text == r"\mathcal{N}" and is_declared(reader, piece, "distribution"))
    if law is None or len(value) > 1 or not (value or is_alone):
        return None
    if piece.text == "N" and not is_expected and not is_declared(reader, piece, "distribution"):
        return None
    parameters = [reader.expression(run) for run in split(listed, ",")]
    likeliest, *rivals = variants_of(law, parameters[-1])
    variant = reader.choose(f"`{spell(listed)}`", likeliest, *("?" + own for own in rivals)) if rivals else likeliest
    known = distribution(law, variant, parameters)
    point = reader.expression(value[0]) if value else ANY_VALUE
    return Statistic(known.law.name, (point,), known.parameters).node.spanning(piece.start, cursor.take().end)
