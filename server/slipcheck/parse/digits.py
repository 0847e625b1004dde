"""Digits and full stops into numbers: digit groups, decimal commas, and the `1` of `x1`."""

import re

from slipcheck.expr import vocabulary as words
from slipcheck.parse.lexemes import Lexer
from slipcheck.sources.tex.tokens import Token

SPACES = words.THIN_SPACES | {" "}
OPERAND_ENDS = frozenset({"NUMBER", "LETTER", "WORD", "RBRACE", "CLOSE", "PRIME"})
OPERAND_STARTS = words.LETTERS | words.OPERATOR_NAMES | words.ACCENTS | words.FONTS | words.OPENERS
OPERAND_STARTS |= {"{", r"\left", r"\frac", r"\sqrt", r"\nabla", r"\partial"}
AFTER_A_NAME = words.RELATIONS | words.ADDITIVE | {"", r"\\", r"\]", r"\end", r"\cdot", *")}&,$*"}
# Matched against the next tokens, with `;` for a thin space and `:` for `{,}`.
IN_FIVES = r"\d*\.\d{5}(?:[; ]+\d{5}(?!\d))*[; ]+\d{1,5}(?![\d.])"
NUMBER = re.compile(
    rf"{IN_FIVES}|" r"[1-9]\d{0,2}(?:[,:;]\d{3})+(?![\d]|,\d)(?:\.\d+)?|\d+:\d+|\d*\.\d+(?:;\d{3}(?!\d))*|\d+"
)
BRACED_MARKS = {"{,}": ":", "{.}": "."}
DECIMAL_COMMA = re.compile(r"\d+,\d+(?![\d.]|, ?[\d\\])")


def is_product_stop(lexer: Lexer) -> bool:
    """Whether the full stop just taken is the product of `2.x` or `P . v`. A sentence's is spaced only after it."""
    tokens, at = lexer.tokens, lexer.at
    if not lexer.output or lexer.output[-1].type not in OPERAND_ENDS:
        return False
    ahead = next((index for index in range(at, len(tokens)) if tokens[index].text not in SPACES), None)
    if ahead is None or (ahead > at) != (tokens[at - 2].text in SPACES):
        return False
    text = tokens[ahead].text
    return text.isalnum() or text in OPERAND_STARTS


def lex_number(lexer: Lexer, first: Token, single: bool) -> None:
    if lexer.font and first.text == "1" and not lexer.peek().isdigit():
        return lexer.emit("LETTER", f"{lexer.font}{{1}}", first)
    if single:
        return lexer.emit("NUMBER", first.text, first)
    spelled, ends, at = "", [], lexer.at - 1
    while at < len(lexer.tokens):
        text = lexer.tokens[at].text
        braced = BRACED_MARKS.get(lexer.ahead(at, 3), "") if text == "{" else ""
        mark = braced or (";" if text == r"\," else " " if text in SPACES else text)
        # Inside brackets and arguments a bare comma separates a list.
        if not braced and text not in SPACES and (text not in "0123456789.," or (text == "," and _in_list(lexer))):
            break
        at += 3 if braced else 1
        spelled += mark
        ends.append(at)
    found = NUMBER.match(spelled)
    digits = found[0] if found else spelled[0]
    if digits.isdigit() and DECIMAL_COMMA.match(spelled + lexer.ahead(at, 1)):
        lexer.emit("HEDGE", "", first)
        digits = "".join(re.findall(r"^\d+,\d+", spelled))
    lexer.at = ends[len(digits) - 1]
    if _ends_a_name(lexer, first, digits):
        for type, text in (("SCRIPT", "_"), ("LBRACE", "{"), ("NUMBER", digits), ("RBRACE", "}")):
            lexer.emit(type, text, first)
        return None
    return lexer.emit("NUMBER", re.sub("[; ]", "", digits).replace(":", ","), first)


def _ends_a_name(lexer: Lexer, first: Token, digits: str) -> bool:
    """Whether the digits just taken are those of `x1`, typed without an underscore. In `k2\\pi` they are a factor."""
    before = lexer.output[-1] if lexer.output else None
    if before is None or before.type != "LETTER" or before.end != first.start or before.text in "eEij":
        return False
    after = next((token.text for token in lexer.tokens[lexer.at : lexer.at + 2] if token.text != " "), "")
    return len(before.text) == 1 and digits.isdigit() and len(digits) < 3 and after in AFTER_A_NAME


def _in_list(lexer: Lexer) -> bool:
    return lexer.brackets > 0 or (bool(lexer.output) and lexer.output[-1].text == ",")
