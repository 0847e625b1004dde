"""Macro expansion. Arguments keep their own place in the source; a body's tokens take the place of the call."""

import re
from collections.abc import Container, Iterable
from functools import lru_cache

from slipcheck import limits
from slipcheck.sources.tex.macros import PRIMITIVE, UNKNOWN_BODY, Macro, Parameter
from slipcheck.sources.tex.packages import standard_macros
from slipcheck.sources.tex.tokens import BODY_TOKEN, Token, tokenize, untokenize

NO_VALUE, TRUE, FALSE = r"\novalue@", r"\true@", r"\false@"
# Each xparse test: the argument that it looks for, and whether finding it means yes.
TESTS = {
    rf"\If{name}{branches}": (marker, wanted, branches)
    for name, marker, wanted in (("Boolean", TRUE, True), ("NoValue", NO_VALUE, True), ("Value", NO_VALUE, False))
    for branches in ("TF", "T", "F")
}


TEX_TEST = re.compile(r"\\if(?:num|x|dim|case|odd|cat)?(?![a-zA-Z])")


class BadCallError(Exception):
    """A macro's arguments are not there."""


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
        if name == PRIMITIVE and _skip_spaces(pending):
            token = pending.pop()
            macro = standard.get(token.text)
        elif name in (r"\begin", r"\end"):
            macro = _environment(name, pending, own)
        else:
            macro = own.get(name) or standard.get(name)
        try:
            # What a standard command means does not change when the author redefines another.
            shielded = own if macro is standard.get(token.text) else {}
            replacement = _call(macro, token, pending, shielded) if macro else _conditional(name, pending)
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


def _environment(command: str, pending: list[Token], own: dict[str, Macro]) -> Macro | None:
    ahead = untokenize(reversed(pending[-40:])).lstrip()
    macro = own.get(command + ahead[: ahead.find("}") + 1])
    if macro:
        _take_argument(pending)
    return macro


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
        else:
            replacement += [Token(PRIMITIVE, call.start, end)] * (word in shielded) + [Token(word, call.start, end)]
    return replacement


@lru_cache(maxsize=4096)
def _words(body: str) -> tuple[str, ...]:
    return tuple(token.text for token in tokenize(body, BODY_TOKEN))


def _take(parameter: Parameter, pending: list[Token], call: Token) -> tuple[list[Token], int]:
    """Take one argument; also say where its text ends."""
    if parameter.kind == "m":
        return _take_argument(pending)
    if parameter.kind in "lu":
        return _take_until(pending, [word for word in _words(parameter.delimiters) if word != " "])
    ahead = next((token.text for token in reversed(pending) if token.text != " "), "")
    if ahead != parameter.delimiters[0]:
        absent = FALSE if parameter.kind == "t" else NO_VALUE if parameter.default is None else parameter.default
        return [call._replace(text=word) for word in _words(absent)], 0
    _skip_spaces(pending)
    opener = pending.pop()
    if parameter.kind == "t":
        return [opener._replace(text=TRUE)], opener.end
    return _take_until(pending, [parameter.delimiters[1]], opener.text)


def _take_argument(pending: list[Token]) -> tuple[list[Token], int]:
    if not _skip_spaces(pending) or pending[-1].text == "}":
        raise BadCallError
    first = pending.pop()
    return _take_until(pending, ["}"]) if first.text == "{" else ([first], first.end)


def _take_until(pending: list[Token], closer: list[str], opener: str = "{") -> tuple[list[Token], int]:
    depth = 0
    for index in range(len(pending) - 1, len(closer) - 2, -1):
        text = pending[index].text
        if depth == 0 and text == closer[0] and all(pending[index - n].text == w for n, w in enumerate(closer)):
            last = index - len(closer) + 1
            argument, end = pending[:index:-1], pending[last].end
            del pending[last:]
            return argument, end
        depth += (text in ("{", opener)) - (text in ("}", closer[0] if opener != "{" else "}"))
    raise BadCallError


def _skip_spaces(pending: list[Token]) -> bool:
    while pending and pending[-1].text == " ":
        pending.pop()
    return bool(pending)


def _conditional(name: str, pending: list[Token]) -> list[Token] | None:
    if name in TESTS:
        marker, wanted, branches = TESTS[name]
        tested = [token.text for token in _take_argument(pending)[0]]
        options = {branch: _take_argument(pending)[0] for branch in branches}
        return options.get("T" if (tested == [marker]) == wanted else "F", [])
    if name in (r"\ifmmode", r"\iftrue", r"\iffalse"):
        body = _take_until(pending, [r"\fi"])[0]
        split = next((index for index, token in enumerate(body) if token.text == r"\else"), len(body))
        return body[split + 1 :] if name == r"\iffalse" else body[:split]
    return None
