"""The tests inside a formula or a macro's body. Each gives the tokens of the branch that holds."""

import re
from collections.abc import Callable

from slipcheck.sources.tex.arguments import BadCallError, skip_spaces, take_argument
from slipcheck.sources.tex.macros import Macros
from slipcheck.sources.tex.tokens import Token, untokenize

NO_VALUE, TRUE, FALSE = r"\novalue@", r"\true@", r"\false@"
# Each xparse test: the argument that it looks for, and whether finding it means yes.
XPARSE_TESTS = {
    rf"\If{name}{branches}": (marker, wanted, branches)
    for name, marker, wanted in (("Boolean", TRUE, True), ("NoValue", NO_VALUE, True), ("Value", NO_VALUE, False))
    for branches in ("TF", "T", "F")
}
EMPTY = frozenset({r"\empty", r"\@empty"})
Test = Callable[[list[Token], Macros], bool]


def conditional(name: str, pending: list[Token], known: Macros) -> list[Token] | None:
    """None if the token is no test. Raises BadCallError if it is one that cannot be decided."""
    if name in XPARSE_TESTS:
        marker, wanted, branches = XPARSE_TESTS[name]
        tested = [own.text for own in take_argument(pending)[0]]
        options = {branch: take_argument(pending)[0] for branch in branches}
        return options.get("T" if (tested == [marker]) == wanted else "F", [])
    if name in (r"\@ifstar", r"\@ifnextchar"):
        awaited = "*" if name == r"\@ifstar" else _text(pending)
        yes, no = (take_argument(pending)[0] for _ in range(2))
        is_next = skip_spaces(pending) and pending[-1].text == awaited
        if is_next and name == r"\@ifstar":
            pending.pop()
        return yes if is_next else no
    if name in WITH_ARGUMENTS:
        holds = WITH_ARGUMENTS[name](pending, known)
        return [take_argument(pending)[0] for _ in range(2)][not holds]
    if name in UP_TO_FI:
        holds = UP_TO_FI[name](pending, known)
        return _branches(pending)[not holds]
    return None


def _text(pending: list[Token]) -> str:
    return untokenize(take_argument(pending)[0]).strip()


def _branches(pending: list[Token]) -> tuple[list[Token], list[Token]]:
    branches: tuple[list[Token], list[Token]] = ([], [])
    depth, is_second = 0, False
    while pending:
        token = pending.pop()
        if depth == 0 and token.text == r"\fi":
            return branches
        if depth == 0 and token.text == r"\else":
            is_second = True
            continue
        depth += (token.text.startswith(r"\if") and token.text not in (*WITH_ARGUMENTS, r"\iff")) - (
            token.text == r"\fi"
        )
        branches[is_second].append(token)
    raise BadCallError


def _same_tokens(pending: list[Token], known: Macros) -> bool:
    """Only the usual ways to ask whether an argument is empty, such as `\\ifx\\relax#1\\relax`."""
    names = []
    for _ in range(2):
        if not skip_spaces(pending):
            raise BadCallError
        name = pending.pop().text
        if name == r"\detokenize":
            pending += [token._replace(text="x") for token in take_argument(pending)[0][:1]]
            name = pending.pop().text if skip_spaces(pending) else ""
        names.append(r"\empty" if name in EMPTY or (name in known and not known[name].body) else name)
    if names[0] != names[1] and all(name in known for name in names):
        return known[names[0]][1:3] == known[names[1]][1:3]
    return names[0] == names[1]


def _then_else(pending: list[Token], known: Macros) -> bool:
    test = take_argument(pending)[0][::-1]
    name = test.pop().text if skip_spaces(test) else ""
    if name not in (r"\equal", r"\isempty"):
        raise BadCallError
    texts = [_text(test), _text(test) if name == r"\equal" else ""]
    if skip_spaces(test) or any(text in known for text in texts):
        raise BadCallError
    return texts[0] == texts[1]


def _next_two(pending: list[Token], known: Macros) -> bool:
    first = _text(pending)
    return first == _text(pending)


def _contains(pending: list[Token], known: Macros) -> bool:
    """xstring expands its arguments first, so only those that are kept from that can be compared here."""
    whole, part = (re.fullmatch(r"(?s)\\detokenize\{(.*)\}|([^\\]*)", _text(pending)) for _ in range(2))
    if not whole or not part:
        raise BadCallError
    return (part[1] or part[2] or "") in (whole[1] or whole[2] or "")


WITH_ARGUMENTS: dict[str, Test] = {
    **dict.fromkeys((r"\ifstrempty", r"\ifblank"), lambda pending, known: not _text(pending)),
    r"\ifstrequal": _next_two,
    r"\IfSubStr": _contains,
    r"\ifthenelse": _then_else,
}
UP_TO_FI: dict[str, Test] = {
    **dict.fromkeys((r"\ifmmode", r"\iftrue"), lambda pending, known: True),
    r"\iffalse": lambda pending, known: False,
    **dict.fromkeys((r"\ifx", r"\if"), _same_tokens),
}
