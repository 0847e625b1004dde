"""The LALR parser: lexemes into a run of pieces."""

from collections.abc import Iterator, Sequence
from functools import cache
from importlib.resources import files
from typing import Any, cast

from lark import Lark, Token, Transformer
from lark.exceptions import UnexpectedToken
from lark.lexer import Lexer

from slipcheck import limits
from slipcheck.expr.errors import UnreadableError
from slipcheck.expr.vocabulary import FRACTIONS
from slipcheck.parse.lexemes import Lexeme
from slipcheck.parse.pieces import Piece, Run

END = Lexeme("$END", "", 0, 0)
DEPTH_CHANGES = {"LBRACE": 1, "OPEN": 1, "BEGIN": 1, "RBRACE": -1, "CLOSE": -1, "END": -1}


class NoLexer(Lexer):
    """Lexemes are fed to the parser directly."""

    def __init__(self, configuration: object) -> None:
        pass

    def lex(self, *state: object) -> Iterator[Token]:
        return iter(())


class Builder(Transformer[Token, Run]):
    def run(self, pieces: list[Piece]) -> Run:
        merged: list[Piece] = []
        for piece in pieces:
            # `T_a{}^b` hangs a script on an empty group to keep the indices in order.
            if merged and piece.kind == "group" and not piece.parts[0] and merged[-1].kind != "sign":
                merged[-1] = merged[-1]._replace(scripts=merged[-1].scripts + piece.scripts, end=piece.end)
            else:
                merged.append(piece)
        return tuple(merged)

    def leaf(self, children: list[Lexeme]) -> Piece:
        lexeme = children[0]
        return Piece(lexeme.type.lower(), lexeme.text, lexeme.start, lexeme.end, lexeme.spaced)

    def scripted(self, children: list[Any]) -> Piece:
        piece, mark, group = children
        run, scripts = _contents(group), _bare(piece).scripts
        while mark.text == "^" and run and run[0].text == r"\prime":
            run, scripts = run[1:], (*scripts, ("'", ()))
        scripts = (*scripts, (mark.text, run)) if run else scripts
        return _bare(piece)._replace(scripts=scripts, end=max(piece.end, group.end))

    def primed(self, children: list[Any]) -> Piece:
        piece, prime = _bare(children[0]), children[1]
        return piece._replace(scripts=(*piece.scripts, ("'", ())), end=max(piece.end, prime.end))

    def bracket(self, children: list[Any]) -> Piece:
        return _enclosed("bracket", children[0].text + children[2].text, children)

    def environment(self, children: list[Any]) -> Piece:
        return _enclosed("environment", children[0].text, children)

    def group(self, children: list[Any]) -> Piece:
        return _enclosed("group", "", children)

    def over(self, children: list[Any]) -> Piece:
        opener, top, word, bottom, closer = children
        return Piece("command", FRACTIONS[word.text], opener.start, closer.end, opener.spaced, (top, bottom))

    def command(self, children: list[Any]) -> Piece:
        word, *groups = children
        end = max(word.end, groups[-1].end)
        return Piece("command", word.text, word.start, end, word.spaced, tuple(map(_contents, groups)))


def _enclosed(kind: str, text: str, children: list[Any]) -> Piece:
    opener, run, closer = children
    return Piece(kind, text, opener.start, max(opener.end, closer.end), opener.spaced, (run,))


def _contents(group: Piece) -> Run:
    return group.parts[0] if group.kind == "group" else (group,)


def _bare(piece: Piece) -> Piece:
    """`{v}_1` is `v_1`, and `{x_0}^2` is `x_0^2`. But `{x^2}^3` keeps its braces."""
    if piece.kind == "group" and not piece.scripts and len(piece.parts[0]) == 1 and not piece.parts[0][0].script("^"):
        return piece.parts[0][0]._replace(start=piece.start, spaced=piece.spaced)
    return piece


@cache
def build_parser(strict: bool = False) -> Lark:
    grammar = files(__package__).joinpath("grammar.lark").read_text("utf-8")
    return Lark(grammar, start="run", parser="lalr", lexer=NoLexer, transformer=Builder(), strict=strict)


def parse(lexemes: Sequence[Lexeme]) -> Run:
    if any(lexeme.type == "OVER" for lexeme in lexemes):
        start, end = lexemes[0].start, lexemes[-1].end
        return _contents(_feed((Lexeme("LBRACE", "{", start, start), *lexemes, Lexeme("RBRACE", "}", end, end)))[0])
    return _feed(lexemes)


def _feed(lexemes: Sequence[Lexeme]) -> Run:
    state, depth = build_parser().parse_interactive().parser_state, 0
    try:
        for lexeme in lexemes:
            depth += DEPTH_CHANGES.get(lexeme.type, 0)
            if depth > limits.NESTING:
                raise limits.LimitError(f"the formula is nested deeper than the limit of {limits.NESTING}")
            state.feed_token(cast(Token, lexeme))
        return cast(Run, state.feed_token(cast(Token, END), True))
    except UnexpectedToken as error:
        text = cast(Lexeme, error.token).text
        raise UnreadableError(f"cannot read `{text}` here" if text else "the formula is unfinished") from None
