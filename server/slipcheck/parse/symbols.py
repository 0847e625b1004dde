"""An unknown macro that can only be a symbol is one."""

import re
from itertools import pairwise

from slipcheck.expr import vocabulary as words
from slipcheck.parse.lexemes import Lexeme

# A shorter name is likely to be a constant, such as `\e` or `\ii`.
NAME = re.compile(r"\\[a-zA-Z]{3,}")
# What authors call Euler's number, if it carries an exponent, and the imaginary unit beside that.
EULER = frozenset({r"\e", r"\ee", r"\eu", r"\me", r"\rme"})
IMAGINARY = frozenset({r"\ii", r"\im", r"\iu", r"\mi", r"\rmi"})
BETWEEN = words.RELATIONS | words.ADDITIVE


def name_symbols(lexemes: list[Lexeme]) -> list[Lexeme]:
    """It must once stand alone between brackets or signs, and never just before a letter, as `\\del` would."""
    edge = Lexeme("SIGN", "=", 0, 0)
    alone, acting = set[str](), set[str]()
    for before, own, after in zip((edge, *lexemes), lexemes, (*lexemes[1:], edge), strict=False):
        if own.type == "UNKNOWN" and NAME.fullmatch(own.text):
            starts = before.type in ("LBRACE", "OPEN") or before.text in BETWEEN
            ends = after.type in ("RBRACE", "CLOSE") or after.text in words.RELATIONS
            alone.update([own.text] * (starts and ends))
            acting.update([own.text] * (after.type in ("LETTER", "NUMBER", "UNARY", "BINARY")))
    symbols = alone - acting - words.OPENERS - words.CLOSERS.keys()
    return [own._replace(type="LETTER") if own.type == "UNKNOWN" and own.text in symbols else own for own in lexemes]


def is_guessed(name: str) -> bool:
    """Whether a symbol is such a macro. It may as well stand for a number, so no demand fails on it."""
    return bool(NAME.fullmatch(name)) and name not in words.LETTERS


def name_constants(lexemes: list[Lexeme]) -> list[Lexeme]:
    """The definition of such a macro is often in a preamble that we don't have."""
    pairs = [(own.text, after.text) for own, after in pairwise(lexemes) if own.type == "UNKNOWN" and own.text in EULER]
    if not pairs or any(after != "^" for _, after in pairs):
        return lexemes
    names = dict.fromkeys(EULER, r"\mathrm{e}") | dict.fromkeys(IMAGINARY, r"\mathrm{i}")
    return [
        own._replace(type="LETTER", text=names[own.text]) if own.type == "UNKNOWN" and own.text in names else own
        for own in lexemes
    ]
