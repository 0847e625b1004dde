"""Bars and brackets that evaluate an expression at a point, or between two."""

from slipcheck.expr import tree
from slipcheck.expr.errors import UnreadableError
from slipcheck.expr.tree import Kind, Node
from slipcheck.parse.pieces import PARENTHESES, ROUND, Piece, split
from slipcheck.read.letters import USUAL_VARIABLES, read_variable
from slipcheck.read.readings import Reader
from slipcheck.read.superscripts import refuse_scripts


def is_evaluation(piece: Piece) -> bool:
    """Whether a bracket's scripts are points to evaluate it at."""
    below = piece.script("_")
    named = any(part.is_sign("=") for part in below)
    return piece.text in PARENTHESES and bool(below) and (named or (bool(piece.script("^")) and piece.text != ROUND))


def read_evaluation(reader: Reader, body: Node, piece: Piece) -> Node:
    refuse_scripts(piece, "'")
    lower, upper = piece.script("_"), piece.script("^")
    if not lower:
        raise UnreadableError("cannot tell where the bar evaluates")
    if not upper and all(len(split(part, "=")) == 2 for part in split(lower, ",")):
        for name, value in (split(part, "=") for part in split(lower, ",")):
            body = Node(Kind.AT, "", (body, read_variable(reader, name), reader.expression(value)))
        return body
    if not upper:
        raise UnreadableError("the bar does not name its variable")
    ends = [split(limit, "=") for limit in (lower, upper)]
    values = tuple(reader.expression(parts[-1]) for parts in ends)
    named = next((parts[0] for parts in ends if len(parts) == 2), None)
    variable = read_variable(reader, named) if named else _evaluated_variable(reader, body, values)
    return Node(Kind.AT, "", (body, variable, *values))


def _evaluated_variable(reader: Reader, body: Node, values: tuple[Node, ...]) -> Node:
    called = {call.children[0].text for call in tree.find(Kind.CALL, body)}
    present = body.free - called
    for name in (*reader.survey.differentials, *reader.lexicon.variables):
        if name in present and name not in reader.bound:
            return tree.symbol(name)
    candidates = sorted(present - {*reader.bound}.union(*(value.free for value in values))) or sorted(present)
    if not candidates:
        raise UnreadableError("the bar has no variable to evaluate")
    candidates.sort(key=lambda name: USUAL_VARIABLES.index(name) if name in USUAL_VARIABLES else len(USUAL_VARIABLES))
    if len(candidates) == 1:
        return tree.symbol(candidates[0])
    return tree.symbol(reader.choose(f"the variable among {', '.join(candidates)}", *candidates))
