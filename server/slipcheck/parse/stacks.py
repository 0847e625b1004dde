"""Things set one above another with no bar, and the prescript of `{}_2F_1`."""

import re

from slipcheck.parse.lexemes import Lexer
from slipcheck.sources.tex.tokens import Token, untokenize

ORDERS_OF_F = re.compile(r"\{?(\d)\}?\}? ?\{?F\}?_")
NO_BAR = re.compile(r"(?:0*+\.)?0++ *[a-z]*")


def lex_general_fraction(lexer: Lexer, token: Token) -> None:
    """Put the plain commands that `\\genfrac` stands for in its place."""
    start = lexer.at - 1
    left, right, bar, _, top, bottom = (lexer.raw_argument() for _ in range(6))

    def typed(*texts: str) -> list[Token]:
        return [token._replace(text=text) for text in texts]

    operands = [*typed("{"), *top, *typed("}", "{"), *bottom, *typed("}")]
    if not NO_BAR.fullmatch(untokenize(bar).strip()):
        plain = [*left, *typed(r"\frac"), *operands, *right]
    elif untokenize(left + right) == "()":
        plain = [*typed(r"\binom"), *operands]
    else:
        plain = [*left, *top, *typed(r"\atop"), *bottom, *right]
    lexer.tokens[start : lexer.at], lexer.at = plain, start


def lex_atop(lexer: Lexer, token: Token) -> None:
    """Inside a bracket it parts two lists of parameters."""
    lexer.emit(*(("SIGN", ";") if lexer.brackets > 0 and not lexer.scripts else ("UNKNOWN", token.text)), token)


def is_order_of_series(lexer: Lexer) -> bool:
    """Whether the subscript that starts here is the 2 of `{}_2F_1`. If so, its empty base is dropped."""
    if not ORDERS_OF_F.match(lexer.ahead(lexer.at, 10)):
        return False
    if [own.type for own in lexer.output[-2:]] == ["LBRACE", "RBRACE"] and lexer.output[-1].start <= lexer.output[
        -2
    ].end + 1:
        del lexer.output[-2:]
        return True
    return lexer.spaced
