"""Where mathematics starts and ends in LaTeX source, including behind the author's own macros."""

import re
from typing import NamedTuple

from slipcheck.sources.tex.macros import COMMAND, Macro, Macros, read_group

DISPLAY_ENVIRONMENTS = frozenset(
    name + star
    for name in (
        *("equation", "align", "gather", "multline", "flalign", "alignat", "xalignat", "eqnarray"),
        *("displaymath", "math", "dmath", "IEEEeqnarray", "empheq"),
    )
    for star in ("", "*")
)
MARK = re.compile(
    r"%[^\r\n]*|\\(?:begin|end)\s*\{[^{}]*\}|\\[a-zA-Z]+|\\.|\$\$?|[{}]|(?:\r\n?+|\n)[ \t]*(?:\r|\n)", re.DOTALL
)
SIMPLE_INLINE = re.compile(r"(?:[^$%\\{}\r\n]++|\\[^\r\n]|\{(?:[^$%{}\r\n]++|\{[^$%{}\r\n]*+\})*+\})++\$")
OPENERS = frozenset({r"\[", r"\(", *(rf"\begin{{{name}}}" for name in DISPLAY_ENVIRONMENTS)})
CLOSERS = frozenset({r"\]", r"\)", *(rf"\end{{{name}}}" for name in DISPLAY_ENVIRONMENTS)})
ALIAS_DEPTH = 3


class Extent(NamedTuple):
    end: int
    closed: bool


def find_end(text: str, opener: str, at: int, macros: Macros) -> Extent:
    """Find the end of the formula whose opener ends at `at`. An unfinished one ends with its paragraph."""
    if opener == "$" and (simple := SIMPLE_INLINE.match(text, at)):
        return Extent(simple.end(), True)
    depth, fallback = 0, None
    for match in MARK.finditer(text, at):
        mark = match[0]
        if mark in "{}":
            depth += 1 if mark == "{" else -1
        elif mark[0] == "$":
            if depth <= 0 and mark.startswith(opener):
                return Extent(match.start() + len(opener), True)
            if opener[0] == "$":
                fallback = fallback or match.end()
            if depth <= 0:
                return Extent(fallback or match.start(), False)
        elif mark[0] in "\r\n":
            fallback = fallback or match.start()
            if opener == "$":
                break
        elif mark[0] == "\\":
            role = math_role(mark, macros)
            nested = depth > 0 and mark in (r"\(", r"\)") and opener != r"\("
            if role == "closes" and not nested:
                return Extent(match.end(), True)
            if (role == "opens" and not nested) or mark == r"\end{document}":
                return Extent(fallback or match.start(), False)
    return Extent(fallback or len(text), False)


def math_role(command: str, macros: Macros, depth: int = 0) -> str:
    """Whether a command `opens` or `closes` mathematics, `wraps` its argument in it, or none of these."""
    if command[-1] == "}":
        command = "".join(command.split())
    macro = macros.get(command)
    if macro is None or command in OPENERS or command in CLOSERS:
        return "opens" if command in OPENERS else "closes" if command in CLOSERS else ""
    if depth >= ALIAS_DEPTH:
        return ""
    marks = [mark for mark in MARK.findall(macro.body) if mark[0] in "\\$"]
    # Each is asked once, since a body that repeats a macro would multiply the work at every depth.
    known = {mark: "wraps" if mark == "$$" else math_role(mark, macros, depth + 1) for mark in set(marks)}
    roles = [known[mark] for mark in marks]
    balance = roles.count("opens") - roles.count("closes")
    if balance:
        return "opens" if balance > 0 else "closes"
    return "wraps" if any(roles) and macro.parameters and command[-1] != "}" else ""


def call_end(text: str, at: int, macro: Macro) -> int:
    """The end of a macro's arguments."""
    for parameter in macro.parameters:
        group = read_group(text, at, parameter.delimiters if parameter.kind == "d" else "{}")
        at = group[1] if group else at
    return at


def used_macros(text: str, macros: Macros) -> tuple[Macro, ...]:
    """The macros that expanding a text can reach."""
    used: dict[str, Macro] = {}
    pending = [text]
    while pending:
        body = pending.pop()
        names = COMMAND.findall(body)
        if r"\begin" in names or r"\end" in names:
            names += re.findall(r"\\(?:begin|end)\{[^{}]*\}", body)
        for name in names:
            # In a document `@` is no letter, but in a macro's body it is.
            macro = macros.get(name) or ("@" in name and macros.get(name.partition("@")[0]))
            if macro and macro.name not in used:
                used[macro.name] = macro
                pending.append(macro.body)
    return tuple(used.values())
