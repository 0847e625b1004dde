"""Macro expansion. Arguments keep their own place in the source; a body's tokens take the place of the call."""

import re
from collections.abc import Container, Iterable
from functools import lru_cache
from itertools import accumulate

from slipcheck import limits
from slipcheck.sources.tex.arguments import BadCallError, skip_spaces, take_argument, take_until
from slipcheck.sources.tex.conditionals import FALSE, NO_VALUE, TRUE, conditional
from slipcheck.sources.tex.derivatives import KEYED, write_out_derivative
from slipcheck.sources.tex.macros import DEFINERS, PRIMITIVE, UNKNOWN_BODY, Macro, Parameter, read_definition
from slipcheck.sources.tex.packages import standard_macros
from slipcheck.sources.tex.tokens import BODY_TOKEN, Token, tokenize, untokenize

TEX_TEST = re.compile(r"\\if(?:num|x|dim|case|odd|cat)?(?![a-zA-Z])")
# What may stand in a box before its formula: switches of size and weight, and braces.
BOX_OPENING = re.compile(r" ?\{((?:[ {]|\\(?:boldmath|tiny|small|[lL]arge|\w+size)(?![a-zA-Z]))*)\$")
RELATION = re.compile(r"[=<>]|\\(?:[lgn]eq?|[lg]eqslant|in|to|ll|gg|forall|approx)(?![a-zA-Z])")
LONGEST_DEFINITION = 2000


def expand(text: str, macros: Iterable[Macro] = ()) -> list[Token]:
    """Expand every known macro. One that cannot be expanded stays as it is, and so makes its side unreadable."""
    if len(text) > limits.FORMULA_CHARACTERS:
        raise limits.LimitError(f"the formula is longer than the limit of {limits.FORMULA_CHARACTERS:,} characters")
    own, standard = {macro.name: macro for macro in macros}, standard_macros()
    pending, output, spent = tokenize(text)[::-1], [], 0
    while pending:
        token = pending.pop()
        name = token.text
        if name[0] != "\\":
            output.append(token)
            continue
        if name == PRIMITIVE and skip_spaces(pending):
            token = pending.pop()
            macro = standard.get(token.text)
        elif name in (r"\begin", r"\end"):
            macro = _environment(name, pending, own)
        elif name in DEFINERS:
            own |= _define(name, pending, own)
            continue
        else:
            macro = own.get(name) or standard.get(name)
        try:
            # What a standard command means does not change when the author redefines another.
            shielded = own if macro is standard.get(token.text) else {}
            replacement = _call(macro, token, pending, shielded) if macro else _built_in(token, pending, own)
        except BadCallError:
            replacement = None
            token = token._replace(text=UNKNOWN_BODY)
        if replacement is None:
            output.append(token)
            continue
        spent += len(replacement) + 1
        if spent > limits.MACRO_TOKENS:
            raise limits.LimitError(f"macros expand to more than the limit of {limits.MACRO_TOKENS:,} tokens")
        pending.extend(reversed(replacement))
    return output


def _built_in(token: Token, pending: list[Token], own: dict[str, Macro]) -> list[Token] | None:
    if token.text == r"\text":
        return _boxed_formula(token, pending)
    return write_out_derivative(token, pending) if token.text == KEYED else conditional(token.text, pending, own)


def _boxed_formula(call: Token, pending: list[Token]) -> list[Token] | None:
    """A box around one expression, as in `\\mbox{\\boldmath $v$}`, sets its weight, size or width, and is no text."""
    if not (opening := BOX_OPENING.match(untokenize(reversed(pending[-12:])))):
        return None
    rest, is_bold = pending.copy(), r"\boldmath" in opening[1]
    inside, end = take_argument(rest)
    _, formula, *after = untokenize(inside).split("$")
    # A relation in a box, or what a space sets apart, is a remark beside the formula.
    is_remark = RELATION.search(formula) or opening[1] == " "
    if not is_bold and (len(after) != 1 or after[0].strip(" }") or is_remark):
        return None
    del pending[len(rest) :]
    font, opener, closer = (Token(text, call.start, end) for text in (r"\mathbf", "{", "}"))
    return [*[font] * is_bold, opener, *(token for token in inside if token.text != "$"), closer]


def _environment(command: str, pending: list[Token], own: dict[str, Macro]) -> Macro | None:
    ahead = untokenize(reversed(pending[-40:])).lstrip()
    macro = own.get(command + ahead[: ahead.find("}") + 1])
    if macro:
        take_argument(pending)
    return macro


def _define(command: str, pending: list[Token], known: dict[str, Macro]) -> dict[str, Macro]:
    """A definition inside a formula holds to the formula's end."""
    words = [token.text + " " * (token.text[0] == "\\") for token in pending[: -LONGEST_DEFINITION - 1 : -1]]
    definition = read_definition(command, "".join(words), 0, known)
    if definition is None:
        return {}
    taken = sum(start < definition.end for start in accumulate(map(len, words[:-1]), initial=0))
    del pending[len(pending) - taken :]
    return {macro.name: macro for macro in definition.macros}


def _call(macro: Macro, call: Token, pending: list[Token], shielded: Container[str]) -> list[Token] | None:
    # A macro that calls itself under one of TeX's own tests would never end here.
    if macro.body == UNKNOWN_BODY or (TEX_TEST.search(macro.body) and macro.name in _words(macro.body)):
        raise BadCallError
    arguments, end = [], call.end
    for parameter in macro.parameters:
        argument, last = _take(parameter, pending, call)
        end = max(end, last)
        if parameter.kind != "l":
            arguments.append(argument)
    replacement: list[Token] = []
    for word in _words(macro.body):
        if word[0] == "#" and word[1:].isdigit() and int(word[1:]) <= len(arguments):
            replacement += arguments[int(word[1:]) - 1]
        elif word == "##":
            replacement.append(Token("#", call.start, end))
        else:
            replacement += [Token(PRIMITIVE, call.start, end)] * (word in shielded) + [Token(word, call.start, end)]
    return replacement


@lru_cache(maxsize=4096)
def _words(body: str) -> tuple[str, ...]:
    return tuple(token.text for token in tokenize(body, BODY_TOKEN))


def _take(parameter: Parameter, pending: list[Token], call: Token) -> tuple[list[Token], int]:
    """Take one argument; also say where its text ends."""
    if parameter.kind == "m":
        return take_argument(pending)
    if parameter.kind in "lu":
        return take_until(pending, [word for word in _words(parameter.delimiters) if word != " "])
    ahead = next((token.text for token in reversed(pending) if token.text != " "), "")
    if ahead != parameter.delimiters[0]:
        absent = FALSE if parameter.kind == "t" else NO_VALUE if parameter.default is None else parameter.default
        return [call._replace(text=word) for word in _words(absent)], 0
    skip_spaces(pending)
    opener = pending.pop()
    if parameter.kind == "t":
        return [opener._replace(text=TRUE)], opener.end
    return take_until(pending, [parameter.delimiters[1]], opener.text)
