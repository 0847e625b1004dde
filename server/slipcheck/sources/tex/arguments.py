"""Taking a macro's arguments from the tokens that are still to be read. The next one is the last in the list."""

from slipcheck.sources.tex.tokens import Token


class BadCallError(Exception):
    """A macro's arguments are not there."""


def take_argument(pending: list[Token]) -> tuple[list[Token], int]:
    if not skip_spaces(pending) or pending[-1].text == "}":
        raise BadCallError
    first = pending.pop()
    return take_until(pending, ["}"]) if first.text == "{" else ([first], first.end)


def take_until(pending: list[Token], closer: list[str], opener: str = "{") -> tuple[list[Token], int]:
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


def skip_spaces(pending: list[Token]) -> bool:
    while pending and pending[-1].text == " ":
        pending.pop()
    return bool(pending)
