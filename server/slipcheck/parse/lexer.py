"""Expanded TeX tokens into lexemes: arguments get braces, digits become numbers, and fonts go into letters."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

from slipcheck import limits
from slipcheck.expr import vocabulary as words
from slipcheck.sources.tex.extent import DISPLAY_ENVIRONMENTS
from slipcheck.sources.tex.tokens import Token, untokenize


class Lexeme(NamedTuple):
    """`type` is a terminal of the grammar, or GAP, LABEL, HEDGE, BREAK or a kind of bar, which go before parsing."""

    type: str
    text: str
    start: int
    end: int
    spaced: bool = False  # an explicit thin space stands before it
    tokens: tuple[Token, ...] = ()  # the contents of a text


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
    (":", "="): r"\coloneqq",
    ("=", ":"): r"\eqqcolon",
    ("<", "="): r"\le",
    (">", "="): r"\ge",
    ("=", "="): "=",
    ("=", ">"): r"\implies",
}
SPACES = words.THIN_SPACES | {" "}
OPERAND_ENDS = frozenset({"NUMBER", "LETTER", "WORD", "RBRACE", "CLOSE", "PRIME"})
OPERAND_STARTS = words.LETTERS | words.OPERATOR_NAMES | words.ACCENTS | words.FONTS | words.OPENERS
OPERAND_STARTS |= {"{", r"\left", r"\frac", r"\sqrt", r"\nabla", r"\partial"}
# An equation number, a repeating decimal, digits in another font, or a power of ten.
UNCLEAR_STOP = re.compile(r"0?\.\(\d+\)(?!\^)|0\.(?:\\[a-z]+)?\{+\d|0\.[eE][+-]?\d")
# Names typed in italics: `xScale` surely, and perhaps `rank` or `cost`, whose vowel a product seldom has inside it.
CAMEL_CASE = re.compile(r"(?:[a-z]+|[A-Z][a-z]{2,})(?:[A-Z](?=[a-z]*[aeiou])[a-z]{2,})+")
PRONOUNCEABLE = re.compile(r"[a-zA-Z][a-z]*[aeiou][a-z]+(?<!d[a-z])")
AFTER_A_NAME = words.RELATIONS | words.ADDITIVE | {"", r"\\", r"\]", r"\end", r"\cdot", *")}&,$*"}
BARE_FUNCTION = re.compile(
    r"((?:arc)?(?:sin|cos|tan)|sinh|cosh|tanh|exp|log|ln|max|min)(?:\^\d|\\[ ,])?(?:\(|\\left\()"
)
ANGLES = {"<": r"\langle", ">": r"\rangle"}
# Matched against the next tokens, with `;` for a thin space and `:` for `{,}`.
NUMBER = re.compile(r"[1-9]\d{0,2}(?:[,:;]\d{3})+(?![\d]|,\d)(?:\.\d+)?|\d+:\d+|\d*\.\d+(?:;\d{3}(?!\d))*|\d+")
BRACED_MARKS = {"{,}": ":", "{.}": "."}
DECIMAL_COMMA = re.compile(r"\d+,\d+(?![\d.]|, ?[\d\\])")
MARKS_OVER_EQUALS = (
    (re.compile(r"def|\\Delta|\\triangle"), r"\coloneqq"),
    (re.compile(r"[!?]|set"), words.DEMANDED),
)


@dataclass
class Lexer:
    tokens: list[Token]
    at: int = 0
    output: list[Lexeme] = field(default_factory=list)
    font: str = ""
    spaced: bool = False
    depth: int = 0
    brackets: int = 0
    scripts: int = 0

    def peek(self) -> str:
        while self.at < len(self.tokens) and self.tokens[self.at].text == " ":
            self.at += 1
        return self.tokens[self.at].text if self.at < len(self.tokens) else ""

    def emit(self, type: str, text: str, first: Token, tokens: tuple[Token, ...] = ()) -> None:
        """Add a lexeme that runs from `first` to the last token taken."""
        end = max(first.end, self.tokens[self.at - 1].end)
        self.output.append(Lexeme(type, text, first.start, end, self.spaced, tokens))
        self.spaced = False

    def raw_argument(self, opener: str = "{", closer: str = "}") -> tuple[Token, ...]:
        """Take a group, or else one token, without reading it."""
        if not self.peek():
            return ()
        if self.peek() != opener:
            self.at += 1
            return (self.tokens[self.at - 1],)
        start, depth = self.at + 1, 0
        for index in range(self.at, len(self.tokens)):
            depth += (self.tokens[index].text == opener) - (self.tokens[index].text == closer)
            if depth == 0:
                self.at = index + 1
                return tuple(self.tokens[start:index])
        self.at = len(self.tokens)
        return tuple(self.tokens[start:])


def lex(tokens: list[Token]) -> list[Lexeme]:
    lexer = Lexer(list(tokens))
    while lexer.peek():
        _step(lexer)
    return lexer.output


def _is_product_stop(lexer: Lexer) -> bool:
    """Whether the full stop just taken is the product of `2.x` or `P . v`. A sentence's is spaced only after it."""
    tokens, at = lexer.tokens, lexer.at
    if not lexer.output or lexer.output[-1].type not in OPERAND_ENDS:
        return False
    ahead = next((index for index in range(at, len(tokens)) if tokens[index].text not in SPACES), None)
    if ahead is None or (ahead > at) != (tokens[at - 2].text in SPACES):
        return False
    text = tokens[ahead].text
    return text.isalnum() or text in OPERAND_STARTS


def _bare_function(lexer: Lexer, first: Token) -> str:
    """The name in `sin(x)`, typed without its backslash."""
    before = lexer.output[-1] if lexer.output else None
    if lexer.font or (before and before.type == "LETTER" and before.end == first.start and len(before.text) == 1):
        return ""
    found = BARE_FUNCTION.match("".join(token.text for token in lexer.tokens[lexer.at - 1 : lexer.at + 9]))
    return found[1] if found else ""


def _bare_word(lexer: Lexer) -> str:
    """The letters that start here, if they are four or more and stand outside a script."""
    tokens, start = lexer.tokens, lexer.at - 1
    end = start
    while end < len(tokens) and tokens[end].text.isalpha():
        end += 1
    if end - start < 4 or lexer.scripts or (start and tokens[start - 1].text.isalpha()):
        return ""
    return "".join(token.text for token in tokens[start:end])


def _step(lexer: Lexer, single: bool = False) -> None:
    """Read one token and its arguments. With `single`, a digit does not start a longer number."""
    token = lexer.tokens[lexer.at]
    text, word = token.text, ""
    lexer.at += 1
    if text in "acelmst" and not single and (name := _bare_function(lexer, token)):
        lexer.at += len(name) - 1
        lexer.emit("NAME", name, token)
    elif text.isalpha() and not single and (word := _bare_word(lexer)) and CAMEL_CASE.fullmatch(word):
        lexer.at += len(word) - 1
        lexer.emit("WORD", word, token)
    elif text == "." and _is_product_stop(lexer):
        ahead = "".join(own.text for own in lexer.tokens[lexer.at : lexer.at + 12] if own.text not in SPACES)
        unclear = UNCLEAR_STOP.match("0" * (lexer.output[-1].type == "NUMBER") + "." + ahead)
        lexer.emit("HEDGE", "", token)
        lexer.emit(*(("UNKNOWN", text) if unclear else ("SIGN", r"\cdot")), token)
    elif (len(text) == 1 and text.isascii() and text.isalpha()) or text in words.LETTERS:
        if word and PRONOUNCEABLE.fullmatch(word):
            lexer.emit("HEDGE", "", token)
        lexer.emit("LETTER", f"{lexer.font}{{{text}}}" if lexer.font else text, token)
    elif text in "0123456789" or (text == "." and _ahead(lexer, lexer.at, 1).isdigit()):
        _number(lexer, token, single)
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


def _ahead(lexer: Lexer, start: int, count: int) -> str:
    return "".join(token.text[0] for token in lexer.tokens[start : start + count])


def _number(lexer: Lexer, first: Token, single: bool) -> None:
    if lexer.font and first.text == "1" and not lexer.peek().isdigit():
        return lexer.emit("LETTER", f"{lexer.font}{{1}}", first)
    if single:
        return lexer.emit("NUMBER", first.text, first)
    spelled, ends, at = "", [], lexer.at - 1
    while at < len(lexer.tokens):
        text = lexer.tokens[at].text
        braced = BRACED_MARKS.get(_ahead(lexer, at, 3), "") if text == "{" else ""
        mark = braced or (";" if text == r"\," else text)
        # Inside brackets and arguments a bare comma separates a list.
        if not braced and text != r"\," and (text not in "0123456789., " or (text == "," and _in_list(lexer))):
            break
        at += 3 if braced else 1
        spelled += mark
        ends.append(at)
    found = NUMBER.match(spelled)
    digits = found[0] if found else spelled[0]
    if digits.isdigit() and DECIMAL_COMMA.match(spelled + _ahead(lexer, at, 1)):
        lexer.emit("HEDGE", "", first)
        digits = "".join(re.findall(r"^\d+,\d+", spelled))
    lexer.at = ends[len(digits) - 1]
    if _ends_a_name(lexer, first, digits):
        for type, text in (("SCRIPT", "_"), ("LBRACE", "{"), ("NUMBER", digits), ("RBRACE", "}")):
            lexer.emit(type, text, first)
        return None
    return lexer.emit("NUMBER", digits.replace(";", "").replace(":", ","), first)


def _ends_a_name(lexer: Lexer, first: Token, digits: str) -> bool:
    """Whether the digits just taken are those of `x1`, typed without an underscore. In `k2\\pi` they are a factor."""
    before = lexer.output[-1] if lexer.output else None
    if before is None or before.type != "LETTER" or before.end != first.start or before.text in "eEij":
        return False
    after = next((token.text for token in lexer.tokens[lexer.at : lexer.at + 2] if token.text != " "), "")
    return len(before.text) == 1 and digits.isdigit() and len(digits) < 3 and after in AFTER_A_NAME


def _in_list(lexer: Lexer) -> bool:
    return lexer.brackets > 0 or (bool(lexer.output) and lexer.output[-1].text == ",")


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
        return lexer.emit("UNKNOWN", owner.text, owner)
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
        return _word(lexer, token, "WORD", lexer.raw_argument()[1:])
    start, spaced = len(lexer.output), lexer.spaced
    closed = _contents(lexer)
    if protects and token.text == r"\brace@":
        while lexer.peek() in ("^", "_"):
            lexer.at += 1
            # A note such as "= 0" under a brace is a fact that the next step uses.
            if re.match(r"\s*(?:0|=|\\approx|\\to)", untokenize(lexer.raw_argument())):
                lexer.output.insert(start, Lexeme("HEDGE", "", token.start, token.start))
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
        return outer[0].type != "OPEN"
    summed = any(lexeme.text in words.ADDITIVE for lexeme in outer)
    return protects and summed and outer[0].text not in words.ADDITIVE


def top_level(lexemes: list[Lexeme]) -> list[Lexeme]:
    """The lexemes outside all brackets, and the outermost brackets themselves."""
    outer, depth = [], 0
    for lexeme in lexemes:
        depth -= lexeme.type in ("RBRACE", "CLOSE", "END")
        if depth <= 0:
            outer.append(lexeme)
        depth += lexeme.type in ("LBRACE", "OPEN", "BEGIN")
    return outer


def _protected_group(lexer: Lexer, token: Token) -> None:
    lexer.at += lexer.peek() == "{"
    _group(lexer, token, protects=True)


def _script(lexer: Lexer, token: Token) -> None:
    lexer.emit("SCRIPT", token.text, token)
    # The primes of `s^{'}` and `s^'` are those of `s^{\prime}`.
    at = lexer.at + (lexer.peek() == "{")
    while token.text == "^" and _ahead(lexer, at, 1) == "'":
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


def _upright_switch(lexer: Lexer, token: Token) -> None:
    """In `x_{\\rm max}` the rest of the group is one word. Over a whole formula, the font says nothing."""
    rest = [own.text for own in lexer.tokens[lexer.at :]]
    end = next((at for at, text in enumerate(rest) if text in ("{", "}") or text in words.RELATIONS), len(rest))
    if rest[end : end + 1] != ["}"]:
        return lexer.emit("UNKNOWN", token.text, token)
    lexer.at += end
    return _word(lexer, token, "WORD", tuple(lexer.tokens[lexer.at - end : lexer.at]))


def _equation_number(lexer: Lexer, token: Token) -> None:
    while lexer.peek() not in ("", "$", r"\]", r"\end", r"\label"):
        lexer.at += 1


def _upright(lexer: Lexer, token: Token) -> None:
    lexer.at += lexer.peek() == "*"
    types = {r"\operatorname": "NAME", r"\text": "TEXT", r"\intertext": "BREAK"}
    _word(lexer, token, types.get(token.text, "WORD"), lexer.raw_argument())


def _text_font(lexer: Lexer, token: Token) -> None:
    """A lone letter in `\\textbf` or `\\textit` is a symbol, unless it is a label, or a unit after its number."""
    contents, font = lexer.raw_argument(), words.TEXT_FONTS[token.text]
    text = untokenize(contents)
    is_unit = lexer.spaced and bool(lexer.output) and lexer.output[-1].type == "NUMBER"
    if re.fullmatch("[a-zA-Z]", text) and not (lexer.scripts or is_unit):
        lexer.emit("LETTER", f"{font}{{{text}}}" if font else text, token)
    else:
        _word(lexer, token, "TEXT", contents)


def _word(lexer: Lexer, token: Token, type: str, contents: tuple[Token, ...]) -> None:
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
    if begins and lexer.peek() == "[" and re.match(r"\[[tbclr]\]", _ahead(lexer, lexer.at, 3)):
        lexer.at += 3
    if begins and name in words.ENVIRONMENTS_WITH_COLUMNS:
        if lexer.peek() == "[":
            lexer.raw_argument("[", "]")
        lexer.raw_argument()
    if full_name not in DISPLAY_ENVIRONMENTS:
        lexer.brackets += 1 if begins and name in words.MATRICES else -(name in words.MATRICES)
        lexer.emit("BEGIN" if begins else "END", name, token)


def _row(lexer: Lexer, token: Token) -> None:
    if options := re.match(
        r"\*?(<[\d+.,-]+>)?( ?\[ ?-?(\\\]|[\d.]+ ?([a-z]{2}|\\) ?\]))?", _ahead(lexer, lexer.at, 20)
    ):
        lexer.at += options.end()
    lexer.emit("ROW", token.text, token)


def _overset(lexer: Lexer, token: Token) -> None:
    note, base = lexer.raw_argument(), lex(list(lexer.raw_argument()))
    if len(base) == 1 and base[0].text == "=":
        mark = untokenize(note)
        lexer.output.append(base[0]._replace(text=next((s for p, s in MARKS_OVER_EQUALS if p.search(mark)), "=")))
    elif len(base) == 1 and base[0].type == "NAME":
        braces = [token._replace(text=text) for text in "_{}"]
        lexer.output += [*base, *lex([*braces[:2], *note, braces[2]])]
    elif len(base) == 1 and base[0].type == "SIGN":
        lexer.output += base
    else:
        lexer.emit("UNKNOWN", token.text, token)


def _phantom(lexer: Lexer, token: Token) -> None:
    """A phantom letter or digit may be a blank to fill in."""
    if any(part.text.isalnum() for part in lexer.raw_argument()):
        lexer.emit("HEDGE", "", token)


def _negation(lexer: Lexer, token: Token) -> None:
    negated = lexer.peek()
    lexer.at += bool(negated)
    lexer.emit("SIGN", r"\ne" if negated == "=" else r"\notin", token)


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
    **dict.fromkeys(words.TEXT_FONTS, _text_font),
    **dict.fromkeys(words.FONT_SWITCHES, _font_switch),
    **dict.fromkeys((*words.UPRIGHT, r"\operatorname", r"\text", r"\intertext"), _upright),
    **dict.fromkeys((r"\left", r"\right"), _delimiter),
    **dict.fromkeys((r"\begin", r"\end"), _environment),
    **dict.fromkeys((r"\label", r"\ref", r"\eqref", r"\cref"), _reference),
    **dict.fromkeys((r"\eqno", r"\leqno"), _equation_number),
    r"\rm": _upright_switch,
    r"\quantity@": _quantity,
    r"\\": _row,
    r"\overset": _overset,
    r"\phantom": _phantom,
    r"\not": _negation,
}
