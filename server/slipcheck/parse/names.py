"""Runs of letters that are one name: upright words, text, and functions typed without a backslash."""

import re

from slipcheck.expr import vocabulary as words
from slipcheck.parse.lexemes import Lexer
from slipcheck.sources.tex.tokens import Token, untokenize

OPENING = r"(?:\^\d|\\[ ,])? ?(?:\\left)?[(\[]"
PLAIN_NAMES = "arcsin arccos arctan sin cos tan sinh cosh tanh cot coth csc exp ln gcd lcm det erf erfc sgn LL SS"
# These may have a base, a range, or the date of what is known below them.
SUBSCRIPTED_NAMES = "log max min Var var Cov cov Corr corr"
BARE_FUNCTION = re.compile(
    rf"(?:{PLAIN_NAMES.replace(' ', '|')})(?={OPENING})"
    rf"|(?:{SUBSCRIPTED_NAMES.replace(' ', '|')})(?=(?:_(?:\w|\\[a-zA-Z]+|\{{[^{{}}]*\}}))?{OPENING})"
)
# The first two letters spare most places the search.
BARE_STARTS = frozenset(name[:2] for name in f"{PLAIN_NAMES} {SUBSCRIPTED_NAMES} Re Im".split())
LONGEST_BARE = 16
COMPLEX_PART = re.compile(r"(Re|Im)(?:\\left)?(?:[(\[]|\\\{)")


def bare_function(lexer: Lexer, first: Token) -> str:
    """The name in `sin(x)`, typed without its backslash."""
    if lexer.ahead(lexer.at - 1, 2) not in BARE_STARTS:
        return ""
    before = lexer.output[-1] if lexer.output else None
    if lexer.font or (before and before.type == "LETTER" and before.end == first.start and len(before.text) == 1):
        return ""
    found = BARE_FUNCTION.match("".join(token.text for token in lexer.tokens[lexer.at - 1 : lexer.at + LONGEST_BARE]))
    return found[0] if found else _complex_part(lexer)


def _complex_part(lexer: Lexer) -> str:
    """`Re` before a bracket is a Reynolds number, unless something complex stands there."""
    found = COMPLEX_PART.match("".join(token.text for token in lexer.tokens[lexer.at - 1 : lexer.at + 5]))
    if not found:
        return ""
    return found[1] if any(token.text in ("i", "j", "z") for token in lexer.tokens[lexer.at : lexer.at + 80]) else ""


def bare_word(lexer: Lexer) -> str:
    """The letters that start here, if they are four or more and stand outside a script."""
    tokens, start = lexer.tokens, lexer.at - 1
    if lexer.scripts or (start and tokens[start - 1].text.isalpha()):
        return ""
    end = start
    while end < len(tokens) and tokens[end].text.isalpha():
        end += 1
    return "".join(token.text for token in tokens[start:end]) if end - start >= 4 else ""


def lex_upright_switch(lexer: Lexer, token: Token) -> None:
    """In `x_{\\rm max}` the rest of the group is one word. Over a whole formula, the font says nothing."""
    rest = [own.text for own in lexer.tokens[lexer.at :]]
    end = next((at for at, text in enumerate(rest) if text in ("{", "}") or text in words.RELATIONS), len(rest))
    if rest[end : end + 1] != ["}"]:
        return lexer.emit("UNKNOWN", token.text, token)
    lexer.at += end
    return emit_word(lexer, token, "WORD", tuple(lexer.tokens[lexer.at - end : lexer.at]))


def lex_upright(lexer: Lexer, token: Token) -> None:
    lexer.at += lexer.peek() == "*"
    types = {r"\operatorname": "NAME", r"\text": "TEXT", r"\intertext": "BREAK"}
    emit_word(lexer, token, types.get(token.text, "WORD"), lexer.raw_argument())


def lex_text_font(lexer: Lexer, token: Token) -> None:
    """A lone letter in `\\textbf` or `\\textit` is a symbol, unless it is a label, or a unit after its number."""
    contents, font = lexer.raw_argument(), words.TEXT_FONTS[token.text]
    text = untokenize(contents)
    is_unit = lexer.spaced and bool(lexer.output) and lexer.output[-1].type == "NUMBER"
    if re.fullmatch("[a-zA-Z]", text) and not (lexer.scripts or is_unit):
        lexer.emit("LETTER", f"{font}{{{text}}}" if font else text, token)
    else:
        emit_word(lexer, token, "TEXT", contents)


def emit_word(lexer: Lexer, token: Token, type: str, contents: tuple[Token, ...]) -> None:
    text = untokenize(contents)
    plain = re.sub(r"\\(?:mathrm|text(?:bf|it)?|rm|mathsf)\b|[{}]", "", text)
    bare = plain.strip()
    if type == "BREAK":
        lexer.emit(type, text, token, contents)
    elif not re.sub(r"\\[, ]|\\quad|~", "", bare).strip():
        lexer.spaced = True
    elif re.fullmatch(r"\d+(\.\d+)?", bare):
        lexer.emit("NUMBER", bare, token)
    elif bare in (",", ".", ";") or (bare in words.LETTERS and type == "WORD" and bare not in (r"\Omega", r"\mu")):
        lexer.emit("SIGN" if len(bare) == 1 else "LETTER", bare, token)
    elif (plain if type == "TEXT" else bare) in ("d", "e", "i", "j"):
        lexer.emit("LETTER", rf"\mathrm{{{bare}}}", token)
    else:
        lexer.emit(type, bare if type == "NAME" else text, token, contents)
