"""Means, variances, entropies and divergences, however they are typed."""

from collections.abc import Callable

from slipcheck.expr import vocabulary as words
from slipcheck.expr.errors import UnreadableError
from slipcheck.expr.tree import Kind, Node
from slipcheck.parse.pieces import ANGLE, ROUND, Piece, Run, descend, ends_term, letters_in, spell, split
from slipcheck.read.letters import name_of
from slipcheck.read.readings import Cursor, Reader
from slipcheck.read.superscripts import raised
from slipcheck.theories.probability import chances, notation
from slipcheck.theories.probability.chances import bracket_at, is_declared, parted, word_of
from slipcheck.theories.probability.notation import MEAN, VARIANCE, Statistic
from slipcheck.theories.probability.variables import family

_NAMES = {
    MEAN: r"\mathbb{E} E \mathbf{E} \mathsf{E}",
    VARIANCE: r"Var var VAR \mathbb{V} V \mathbf{V} D \mathbb{D}",
    notation.COVARIANCE: "Cov cov COV Kov",
    notation.CORRELATION: r"Corr corr Cor cor \rho",
    notation.DEVIATION: "SD sd Std std",
}
MOMENT_NAMES = {form: name for name, forms in _NAMES.items() for form in forms.split()}
ARITIES = {notation.COVARIANCE: (1, 2), notation.CORRELATION: (2,)}
# Whatever the text is about, these letters mean nothing else.
CERTAIN = frozenset({r"\mathbb{E}", r"\mathbb{V}"})
NOT_IN_A_MEAN = frozenset({",", ";", "|", r"\|", r"\mid", r"\dots", *words.RELATIONS})
UNMODELLED = frozenset({Kind.TENSOR, Kind.KET, Kind.HOLE, Kind.UNIT})


def read_factor(reader: Reader, piece: Piece, cursor: Cursor) -> Node | None:
    """What cannot be read here is left to the core, which takes it for an unknown number."""
    word = word_of(piece)
    read = READERS.get(word) or (chances.read_law if piece.kind != "letter" and word.isalpha() else None)
    if read is None or piece.primes:
        return None
    start = cursor.at
    try:
        node = read(reader, piece, cursor)
    except UnreadableError:
        node = None
    if node is None or not node.kinds.isdisjoint(UNMODELLED):
        cursor.at = start
        return None
    return node


def _finished(reader: Reader, found: Statistic, first: Piece, last: Piece) -> Node:
    return raised(reader, found.node.spanning(first.start, last.end if not last.scripts else first.start), last)


def _is_random(reader: Reader, run: Run) -> bool:
    names = {name for letter in letters_in(run) for name in (letter, family(letter))}
    return any(name in ("X", "Y", "Z") or "random" in reader.symbols[name].traits for name in names)


def _moment(reader: Reader, piece: Piece, cursor: Cursor) -> Node | None:
    name, bracket, above = MOMENT_NAMES[word_of(piece)], bracket_at(cursor), piece.script("^")
    is_certain = piece.text in CERTAIN or (piece.kind != "letter" and (bracket is not None or len(word_of(piece)) > 1))
    if not is_certain and not is_declared(reader, piece, "statistic" if name == MEAN else "spread"):
        return None
    run = bracket.parts[0] if bracket else _operand(cursor)
    if not run or (not is_certain and (name != MEAN or not bracket) and not _is_random(reader, run)):
        return None
    if bracket and _goes_on(reader, bracket, cursor):
        run, bracket = _operand(cursor), None
    cursor.at += 1 if bracket else len(run)
    is_power = spell(above).isdigit()
    arguments, given = parted(run)
    if len(arguments) not in ARITIES.get(name, (1,)) or (bracket and bracket.script("_")):
        return None
    measure = chances.read_measure(reader, piece.script("_") + (() if is_power else above))
    conditions = tuple(chances.read_event(reader, own) for own in given)
    found = Statistic(name, tuple(map(reader.expression, arguments)), conditions, measure)
    node = _finished(reader, found, piece, bracket or run[-1].without())
    return raised(reader, node, piece) if is_power else node


def _operand(cursor: Cursor) -> Run:
    """Without a bracket, a mean reaches to the end of its term, or to the next one."""
    run, end = cursor.run, cursor.at
    while end < len(run) and (run[end].kind != "sign" or run[end].is_sign(words.BIG_OPERATORS)):
        if word_of(run[end]) in MOMENT_NAMES.keys() - {"V", "D", r"\rho"}:
            break
        end += 1
    return run[cursor.at : end]


def _goes_on(reader: Reader, bracket: Piece, cursor: Cursor) -> bool:
    """Whether the mean takes in the power of `E(X - m)^2`, or the second bracket of `E(X - a)(Y - b)`."""
    following = cursor.peek(1)
    is_sum = bracket.text == ROUND and any(map(ends_term, bracket.parts[0][1:]))
    is_product = is_sum and following is not None and following.text == ROUND and not following.spaced
    if not (is_product or spell(bracket.script("^")).isdigit()) or len(parted(bracket.parts[0])[1]) > 0:
        return False
    options = ("inside the mean", "outside") if is_sum else ("outside", "?inside the mean")
    return reader.choose(f"what follows `{spell((bracket.without(),))}`", *options) != "outside"


def _angle(reader: Reader, piece: Piece, cursor: Cursor) -> Node | None:
    if not _is_mean(piece) or not reader.lexicon.topics.isdisjoint(("operators", "quantum")):
        return None
    pieces = (own for side in reader.survey.sides for run in descend(side) for own in run)
    insides = [own.parts[0] for own in pieces if own.text == ANGLE and _is_mean(own)]
    # Alone, or with only simple insides, a mean is a name that the text may define.
    is_worked = any(part.is_sign(words.ADDITIVE) or part.kind == "number" for own in insides for part in _factors(own))
    if len(insides) < 2 or (not is_worked and len({spell(own) for own in insides}) < 2):
        return None
    if reader.choose("a mean", *("linear", "a name")[:: 1 if is_worked else -1]) != "linear":
        return None
    label = notation.as_symbol(spell(piece.script("_"))) if piece.script("_") else None
    return _finished(reader, Statistic(notation.ANGLES, (reader.expression(piece.parts[0]),), (), label), piece, piece)


def _is_mean(bracket: Piece) -> bool:
    inside = bracket.parts[0]
    return bool(inside) and not any(own.is_sign(NOT_IN_A_MEAN) for own in inside) and r"\hat" not in spell(inside)


def _factors(run: Run) -> list[Piece]:
    """The pieces of a run and of its brackets, without those in scripts."""
    return [*run, *(own for piece in run if piece.kind == "bracket" for own in _factors(piece.parts[0]))]


def _divergence(reader: Reader, piece: Piece, cursor: Cursor) -> Node | None:
    second = cursor.peek()
    is_spelled = piece.text == "K" and second is not None and second.text == "L" and not piece.scripts
    cursor.at += is_spelled
    is_named = is_spelled or "KL" in (word_of(piece), spell(piece.script("_") + piece.script("^")).upper())
    bracket = bracket_at(cursor)
    if bracket is None or not (is_named or (piece.text == "D" and not piece.scripts)):
        return _moment(reader, piece, cursor) if word_of(piece) in MOMENT_NAMES else None
    sides = [run for run in split(bracket.parts[0], (r"\|", r"\parallel", "|", *[","] * is_named)) if run]
    if len(sides) != 2 or not (is_named or is_declared(reader, piece, "divergence")):
        return _moment(reader, piece, cursor) if word_of(piece) in MOMENT_NAMES and not is_named else None
    found = Statistic(notation.DIVERGENCE, tuple(chances.read_distribution(reader, side) for side in sides))
    return _finished(reader, found, piece, cursor.take())


def _entropy(reader: Reader, piece: Piece, cursor: Cursor) -> Node | None:
    bracket = bracket_at(cursor)
    if bracket is None or piece.scripts:
        return None
    is_of_q = words.core_letter(piece.text) == "H" and spell(bracket.parts[0]).partition("(")[0] == "q"
    if not (is_of_q or piece.text == r"\mathbb{H}" or is_declared(reader, piece, "entropy")):
        return None
    arguments, given = parted(bracket.parts[0], (",", ";"))
    name = notation.INFORMATION if words.core_letter(piece.text) == "I" else notation.ENTROPY
    if all(len(run) == 1 and name_of(run[0]) and _is_random(reader, run) for run in arguments):
        if name == notation.INFORMATION and len(arguments) != 2:
            return None
        events = (tuple(chances.read_event(reader, run) for run in runs) for runs in (arguments, given))
        return _finished(reader, Statistic(name, next(events), next(events)), piece, cursor.take())
    if (
        name != notation.ENTROPY
        or given
        or not all(run and is_declared(reader, run[0], "density") for run in arguments)
    ):
        return None
    found = Statistic(name, tuple(chances.read_distribution(reader, run) for run in arguments[:2]))
    return _finished(reader, found, piece, cursor.take()) if len(arguments) < 3 else None


READERS: dict[str, Callable[[Reader, Piece, Cursor], Node | None]] = {
    ANGLE: _angle,
    **dict.fromkeys(MOMENT_NAMES, _moment),
    **dict.fromkeys(("KL", "K", "D", r"\mathcal{D}", r"\mathbb{D}"), _divergence),
    **dict.fromkeys(("H", "h", r"\mathbb{H}", r"\mathcal{H}", "I", r"\mathbb{I}"), _entropy),
    **dict.fromkeys(chances.CHANCE_NAMES | chances.DENSITY_LETTERS, chances.read_chance),
    **dict.fromkeys(("N", r"\mathcal{N}"), chances.read_law),
}
