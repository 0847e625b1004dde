"""Expanded TeX tokens into lexemes: arguments get braces, and fonts go into letters."""

import re
from collections.abc import Callable

from slipcheck import limits
from slipcheck.expr import vocabulary as words
from slipcheck.parse.digits import SPACES, is_product_stop, lex_number
from slipcheck.parse.lexemes import NOTE, STRUCK, STRUCK_END, Lexeme, Lexer, top_level
from slipcheck.parse.names import bare_function, bare_word, emit_word, lex_text_font, lex_upright, lex_upright_switch
from slipcheck.parse.stacks import is_order_of_series, lex_atop, lex_general_fraction
from slipcheck.sources.tex.extent import DISPLAY_ENVIRONMENTS
from slipcheck.sources.tex.tokens import Token, untokenize

PLAIN_TYPES = {
    **dict.fromkeys(words.SIGNS, "SIGN"),
    **dict.fromkeys(words.OPENERS, "OPEN"),
    **dict.fromkeys(words.CLOSERS, "CLOSE"),
    **dict.fromkeys(words.BARS, "BAR"),
    **dict.fromkeys(words.FRACTIONS, "OVER"),
    "'": "PRIME",
    "&": "CELL",
    r"\quad": "GAP",
    r"\hedge@": "HEDGE",
}
IGNORED = frozenset({" ", "$", r"\[", r"\]", r"\(", r"\)"})
JOINED = {
    ("<", "<"): r"\ll",
    (">", ">"): r"\gg",
    (":", "="): r"\coloneqq",
    ("=", ":"): r"\eqqcolon",
    ("<", "="): r"\le",
    (">", "="): r"\ge",
    ("=", "="): "=",
    ("=", ">"): r"\implies",
}
# An equation number, a repeating decimal, digits in another font, or a power of ten.
UNCLEAR_STOP = re.compile(r"0?\.\(\d+\)(?!\^)|0\.(?:\\[a-z]+)?\{+\d|0\.[eE][+-]?\d")
# Names typed in italics: `xScale` surely, and perhaps `rank` or `cost`, whose vowel a product seldom has inside it.
CAMEL_CASE = re.compile(r"(?:[a-z]+|[A-Z][a-z]{2,})(?:[A-Z](?=[a-z]*[aeiou])[a-z]{2,})+")
PRONOUNCEABLE = re.compile(r"[a-zA-Z][b-df-hj-np-tv-z]*+[aeiou][a-z]++(?<!d[a-z])")
BETWEEN_TERMS = words.RELATIONS | words.ADDITIVE
LONE_PRESCRIPT = re.compile(r"[_^](?:\w|\{\w+\}) ?\}")
ANGLES = {"<": r"\langle", ">": r"\rangle"}
MARKS_OVER_EQUALS = (
    (re.compile(r"def|\\Delta|\\triangle"), r"\coloneqq"),
    (re.compile(r"[!?]|set"), words.DEMANDED),
)
# What is only asked, or holds only in distribution, is no fact.
LOOSE_MARK = re.compile(r"\?|^(?:\\[a-z]+|[\s{])*+(?:[dD]|law|dist)[\s}]*$")


def lex(tokens: list[Token]) -> list[Lexeme]:
    lexer = Lexer(list(tokens))
    while lexer.peek():
        _step(lexer)
    return lexer.output


def _step(lexer: Lexer, single: bool = False) -> None:
    """Read one token and its arguments. With `single`, a digit does not start a longer number."""
    token = lexer.tokens[lexer.at]
    text, word = token.text, ""
    lexer.at += 1
    if text.isalpha() and not single and (name := bare_function(lexer, token)):
        lexer.at += len(name) - 1
        lexer.emit("NAME", name, token)
    elif text.isalpha() and not single and (word := bare_word(lexer)) and CAMEL_CASE.fullmatch(word):
        lexer.at += len(word) - 1
        lexer.emit("WORD", word, token)
    elif text == "." and lexer.ahead(lexer.at, 2) == "..":
        while lexer.ahead(lexer.at, 1) == ".":
            lexer.at += 1
        lexer.emit("SIGN", r"\dots", token)
    elif text == "." and is_product_stop(lexer):
        ahead = "".join(own.text for own in lexer.tokens[lexer.at : lexer.at + 12] if own.text not in SPACES)
        unclear = UNCLEAR_STOP.match("0" * (lexer.output[-1].type == "NUMBER") + "." + ahead)
        lexer.emit("HEDGE", "", token)
        lexer.emit(*(("UNKNOWN", text) if unclear else ("SIGN", r"\cdot")), token)
    elif (len(text) == 1 and text.isascii() and text.isalpha()) or text in words.LETTERS:
        if word and PRONOUNCEABLE.fullmatch(word):
            lexer.emit("HEDGE", "", token)
        lexer.emit("LETTER", f"{lexer.font}{{{text}}}" if lexer.font else text, token)
    elif text in "0123456789" or (text == "." and lexer.ahead(lexer.at, 1).isdigit()):
        lex_number(lexer, token, single)
    elif handler := HANDLERS.get(text):
        lexer.depth += 1
        if lexer.depth > 2 * limits.NESTING:
            raise limits.LimitError(f"the formula is nested deeper than the limit of {limits.NESTING}")
        handler(lexer, token)
        lexer.depth -= 1
    elif text in words.THIN_SPACES:
        lexer.spaced = True
    elif text in words.OPERATOR_NAMES:
        lexer.emit("NAME", text[1:], token)
    elif lexer.output and (joined := JOINED.get((lexer.output[-1].text, text))):
        lexer.output[-1] = lexer.output[-1]._replace(text=joined, end=token.end)
    elif text not in IGNORED:
        type = PLAIN_TYPES.get(text, "UNKNOWN")
        lexer.brackets += (type == "OPEN") - (type == "CLOSE")
        # The groups after an unknown macro may be its arguments.
        while type == "UNKNOWN" and token.text[1:].isalpha() and lexer.peek() == "{":
            text += f"{{{untokenize(lexer.raw_argument())}}}"
        lexer.emit(type, text, token)


def _contents(lexer: Lexer) -> bool:
    """Read up to the closing brace, and say whether there was one."""
    font = lexer.font
    while (text := lexer.peek()) and text != "}":
        _step(lexer)
    lexer.font = font
    lexer.at += bool(text)
    return bool(text)


def _argument(lexer: Lexer, owner: Token) -> None:
    """Read one argument, and put it in braces whether or not it was typed in them."""
    if lexer.peek() in ("", "}", "&", r"\\", "$", r"\]", r"\end"):
        # The braces keep it from being taken for the command, whose piece always has its arguments.
        return lexer.emit("UNKNOWN", owner.text + "{}", owner)
    first = lexer.tokens[lexer.at]
    lexer.output.append(Lexeme("LBRACE", "{", first.start, first.start))
    if first.text != "{":
        _step(lexer, single=True)
        return lexer.emit("RBRACE", "}", first)
    lexer.at += 1
    closed = _contents(lexer)
    lexer.spaced = False
    return lexer.emit("RBRACE" if closed else "UNKNOWN", "}" if closed else "{", lexer.tokens[lexer.at - 1])


def _group(lexer: Lexer, token: Token, protects: bool = False) -> None:
    """Braces print nothing, so they are kept only where they change the meaning."""
    if lexer.peek() == r"\rm":
        lexer.at = next(index for index in range(lexer.at, -1, -1) if lexer.tokens[index].text == "{")
        return emit_word(lexer, token, "WORD", lexer.raw_argument()[1:])
    if lexer.peek() in ("^", "_") and _lone_prescript(lexer):
        return None
    start, spaced = len(lexer.output), lexer.spaced
    closed = _contents(lexer)
    if protects and token.text == r"\brace@":
        while lexer.peek() in ("^", "_"):
            lexer.at += 1
            # A note such as "= 0" under a brace is a fact that the next step uses.
            if re.match(r"\s*(?:0|=|\\approx|\\to)", untokenize(lexer.raw_argument())):
                lexer.output.insert(start, Lexeme("HEDGE", NOTE, token.start, token.start))
    inside = lexer.output[start:]
    if not closed:
        return lexer.emit("UNKNOWN", "{", token)
    last = lexer.tokens[lexer.at - 1]
    if _needs_braces(inside, lexer.output[start - 1] if start else None, lexer.peek(), protects):
        lexer.output.insert(start, Lexeme("LBRACE", "{", token.start, token.start, spaced))
        lexer.emit("RBRACE", "}", last)
    return None


def _needs_braces(inside: list[Lexeme], before: Lexeme | None, after: str, protects: bool) -> bool:
    outer = [lexeme for lexeme in top_level(inside) if lexeme.type != "HEDGE"]
    if after in ("^", "_", "'"):
        return not outer or outer[-1].type not in ("CLOSE", "RIGHT_BAR", "BAR")
    if any(lexeme.type == "OVER" for lexeme in outer):
        return True
    if not outer or any(lexeme.text in words.RELATIONS or lexeme.type in ("ROW", "CELL") for lexeme in outer):
        return False
    if before and (before.type == "NAME" or before.text == "/"):
        return outer[0].type != "OPEN" or len(outer) > 2
    summed = any(lexeme.text in words.ADDITIVE for lexeme in outer)
    return protects and summed and outer[0].text not in words.ADDITIVE


def _protected_group(lexer: Lexer, token: Token) -> None:
    lexer.at += lexer.peek() == "{"
    _group(lexer, token, protects=True)


def _struck(lexer: Lexer, token: Token) -> None:
    lexer.emit("HEDGE", STRUCK, token)
    _protected_group(lexer, token)
    # Nothing may part a script from its base.
    if lexer.peek() not in ("^", "_", "'"):
        lexer.output.append(Lexeme("HEDGE", STRUCK_END, token.start, token.start))


def _has_no_base(lexer: Lexer) -> bool:
    before = lexer.output[-1] if lexer.output else None
    opens = (
        before is None or before.type in ("OPEN", "LBRACE", "LEFT_BAR", "CELL", "ROW") or before.text in BETWEEN_TERMS
    )
    return opens and not lexer.scripts


def _lone_prescript(lexer: Lexer) -> bool:
    """The braces of `{^2}E` only keep the script from what stands before."""
    start, tokens = lexer.at, lexer.tokens
    if not (found := LONE_PRESCRIPT.match(lexer.ahead(start, 12))) or not (_has_no_base(lexer) or lexer.spaced):
        return False
    closer = start + found.end() - 1
    lexer.tokens, lexer.at = tokens[:closer] + tokens[closer + 1 :], start + 1
    if _prescript(lexer, tokens[start]):
        return True
    lexer.tokens, lexer.at = tokens, start
    return False


def _prescript(lexer: Lexer, token: Token) -> bool:
    """Scripts before a letter are part of its name, as the frame is in `^N R`."""
    start, marks = lexer.at, token.text + f"{{{untokenize(lexer.raw_argument()).strip()}}}"
    if lexer.peek() in ("^", "_"):
        lexer.at += 1
        marks += lexer.tokens[lexer.at - 1].text + f"{{{untokenize(lexer.raw_argument()).strip()}}}"
    count = len(lexer.output)
    if lexer.peek() and r"\circ" not in marks:
        _step(lexer, single=True)
    if [own.type for own in lexer.output[count:]] == ["LETTER"]:
        letter = lexer.output[-1]
        # The marks go above the letter, where they are a label whatever they hold.
        lexer.output[-1] = letter._replace(text=f"{letter.text}^{{[{marks}]}}".replace("_{", "_ {"), start=token.start)
        return True
    lexer.at, lexer.output[count:] = start, []
    return False


def _script(lexer: Lexer, token: Token) -> None:
    if ((token.text == "_" and is_order_of_series(lexer)) or _has_no_base(lexer)) and _prescript(lexer, token):
        return
    lexer.emit("SCRIPT", token.text, token)
    # The primes of `s^{'}` and `s^'` are those of `s^{\prime}`.
    at = lexer.at + (lexer.peek() == "{")
    while token.text == "^" and lexer.ahead(at, 1) == "'":
        lexer.tokens[at], at = lexer.tokens[at]._replace(text=r"\prime"), at + 1
    font, lexer.font = lexer.font, ""
    lexer.brackets, lexer.scripts = lexer.brackets + 1, lexer.scripts + 1
    _argument(lexer, token)
    lexer.brackets, lexer.scripts = lexer.brackets - 1, lexer.scripts - 1
    lexer.font = font


def _command(lexer: Lexer, token: Token) -> None:
    if token.text == r"\sqrt" and lexer.peek() == "[":
        lexer.emit("BINARY", r"\root", token)
        degree = lex(list(lexer.raw_argument("[", "]")))
        braces = [Lexeme(type, "", token.end, token.end) for type in ("LBRACE", "RBRACE")]
        lexer.output += [braces[0], *degree, braces[1]]
    elif token.text in words.FRACTIONS.values():
        lexer.emit("BINARY", token.text, token)
        _argument(lexer, token)
    else:
        lexer.emit("UNARY", token.text, token)
    _argument(lexer, token)


def _font(lexer: Lexer, token: Token) -> None:
    font, lexer.font, start = lexer.font, token.text, len(lexer.output)
    if lexer.peek() == "{":
        lexer.at += 1
        _contents(lexer)
    elif lexer.peek():
        _step(lexer, single=True)
    lexer.font = font
    if len(lexer.output) > start + 1:
        lexer.output[start] = lexer.output[start]._replace(start=token.start)
        lexer.output[-1] = lexer.output[-1]._replace(end=lexer.tokens[lexer.at - 1].end)
    elif len(lexer.output) > start:
        lexer.output[start] = lexer.output[start]._replace(start=token.start, end=lexer.tokens[lexer.at - 1].end)


def _font_switch(lexer: Lexer, token: Token) -> None:
    lexer.font = words.FONT_SWITCHES[token.text]


def _equation_number(lexer: Lexer, token: Token) -> None:
    while lexer.peek() not in ("", "$", r"\]", r"\end", r"\label"):
        lexer.at += 1


def _quantity(lexer: Lexer, token: Token) -> None:
    value, unit = (untokenize(lexer.raw_argument()).strip() for _ in range(2))
    lexer.emit("QUANTITY", f"{value}|{unit}", token)


def _delimiter(lexer: Lexer, token: Token) -> None:
    side, text = token.text[1:].upper(), lexer.peek()
    if text in words.BARS or text == ".":
        lexer.at += 1
        lexer.emit(f"{side}_BAR" if text != "." else f"{side}_NULL", text, token)
    elif text in ANGLES:
        lexer.at += 1
        lexer.emit(PLAIN_TYPES[ANGLES[text]], ANGLES[text], token)
    elif text in words.OPENERS or text in words.CLOSERS:
        _step(lexer)
        lexer.output[-1] = lexer.output[-1]._replace(start=min(token.start, lexer.output[-1].start))


def _environment(lexer: Lexer, token: Token) -> None:
    full_name = untokenize(lexer.raw_argument()).strip()
    name, begins = full_name.rstrip("*"), token.text == r"\begin"
    if begins and lexer.peek() == "[" and re.match(r"\[[tbclr]\]", lexer.ahead(lexer.at, 3)):
        lexer.at += 3
    if begins and name in words.ENVIRONMENTS_WITH_COLUMNS:
        if lexer.peek() == "[":
            lexer.raw_argument("[", "]")
        lexer.raw_argument()
    if full_name not in DISPLAY_ENVIRONMENTS:
        lexer.brackets += 1 if begins and name in words.MATRICES else -(name in words.MATRICES)
        lexer.emit("BEGIN" if begins else "END", name, token)


def _row(lexer: Lexer, token: Token) -> None:
    if options := re.match(r"\*?(<[\d+.,-]+>)?( ?\[ ?-?(\\\]|[\d.]+ ?([a-z]{2}|\\) ?\]))?", lexer.ahead(lexer.at, 20)):
        lexer.at += options.end()
    lexer.emit("ROW", token.text, token)


def _overset(lexer: Lexer, token: Token) -> None:
    note, base = lexer.raw_argument(), lex(list(lexer.raw_argument()))
    if len(base) == 1 and base[0].text == "=":
        mark = untokenize(note)
        lexer.output.append(base[0]._replace(text=next((s for p, s in MARKS_OVER_EQUALS if p.search(mark)), "=")))
        if LOOSE_MARK.search(mark):
            lexer.emit("HEDGE", "", token)
    elif base and all(own.type in ("NAME", "WORD") for own in base):
        braces = [token._replace(text=text) for text in "_{}"]
        lexer.output += [*base, *lex([*braces[:2], *note, braces[2]])]
    elif len(base) == 1 and base[0].type == "SIGN":
        lexer.output += base
    elif len(base) == 1 and base[0].type in ("LETTER", "NUMBER") and len(note) == 1 and not note[0].text.isalnum():
        # A mark over a letter or a digit makes another name of it.
        lexer.emit("LETTER", f"{base[0].text}^{{[{note[0].text}]}}", token)
    else:
        lexer.emit("UNKNOWN", token.text, token)


def _operator(lexer: Lexer, token: Token) -> None:
    """`\\mathop` makes a word the name of a function, and only spaces anything else."""
    start = len(lexer.output)
    if lexer.peek() not in ("", "}"):
        _step(lexer, single=True)
    made = [at for at in range(start, len(lexer.output)) if lexer.output[at].type not in ("LBRACE", "RBRACE")]
    if len(made) == 1 and (word := lexer.output[made[0]]).type in ("WORD", "TEXT") and word.text.strip().isalpha():
        end = lexer.output[-1].end
        lexer.output[start:] = [word._replace(type="NAME", text=word.text.strip(), start=token.start, end=end)]


def _phantom(lexer: Lexer, token: Token) -> None:
    """A phantom letter or digit may be a blank to fill in."""
    if any(part.text.isalnum() for part in lexer.raw_argument()):
        lexer.emit("HEDGE", "", token)


def _negation(lexer: Lexer, token: Token) -> None:
    negated = lexer.peek()
    letter = "".join(own.text for own in lexer.tokens[lexer.at + 1 : lexer.at + 2]) if negated == "{" else negated
    if (len(letter) == 1 and letter.isalpha()) or letter in words.LETTERS:
        # Through a letter, the stroke is Feynman's slash.
        return _command(lexer, token._replace(text=r"\slashed"))
    lexer.at += bool(negated)
    return lexer.emit("SIGN", r"\ne" if negated == "=" else r"\notin", token)


def _reference(lexer: Lexer, token: Token) -> None:
    name = untokenize(lexer.raw_argument()).strip()
    if token.text == r"\label":
        lexer.emit("LABEL", name, token)
    else:
        lexer.emit("TEXT", rf" by \ref{{{name}}} ", token)


HANDLERS: dict[str, Callable[[Lexer, Token], None]] = {
    "{": _group,
    **dict.fromkeys((r"\group@", r"\brace@"), _protected_group),
    **dict.fromkeys("^_", _script),
    **dict.fromkeys((*words.ACCENTS, *words.FRACTIONS.values(), r"\sqrt"), _command),
    **dict.fromkeys(words.FONTS, _font),
    **dict.fromkeys(words.TEXT_FONTS, lex_text_font),
    **dict.fromkeys(words.FONT_SWITCHES, _font_switch),
    **dict.fromkeys((*words.UPRIGHT, r"\operatorname", r"\text", r"\intertext"), lex_upright),
    **dict.fromkeys((r"\left", r"\right"), _delimiter),
    **dict.fromkeys((r"\begin", r"\end"), _environment),
    **dict.fromkeys((r"\label", r"\ref", r"\eqref", r"\cref"), _reference),
    **dict.fromkeys((r"\eqno", r"\leqno"), _equation_number),
    r"\struck@": _struck,
    r"\rm": lex_upright_switch,
    r"\quantity@": _quantity,
    r"\\": _row,
    r"\overset": _overset,
    r"\genfrac": lex_general_fraction,
    r"\atop": lex_atop,
    r"\phantom": _phantom,
    r"\mathop": _operator,
    r"\not": _negation,
}
