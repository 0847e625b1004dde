"""Macros and loops that act when they are called in the text: they define, read a file, or start a section."""

import re
from dataclasses import replace

from slipcheck import limits
from slipcheck.sources.tex.extent import used_macros
from slipcheck.sources.tex.groups import open_argument, prefix_of
from slipcheck.sources.tex.includes import IMPORTS, INPUTS, LIBRARIES
from slipcheck.sources.tex.macros import COMMAND, DEFINERS, UNKNOWN_BODY, Macro, read_argument, read_group
from slipcheck.sources.tex.state import Scan, Visit

HEADINGS = {
    **dict.fromkeys((r"\part", r"\chapter", r"\section"), "section"),
    **dict.fromkeys((r"\subsection", r"\subsubsection", r"\paragraph", r"\subparagraph"), "paragraph"),
    **dict.fromkeys((r"\item", r"\task", r"\question", r"\bibitem"), "item"),
}
ACTIONS = frozenset({*DEFINERS, *INPUTS, *IMPORTS, *LIBRARIES, *HEADINGS} - {r"\item", r"\bibitem"})
LOOP = re.compile(r"\s*(\\[a-zA-Z]+)\s*(?:\[[^\]]*\]\s*)?in\s*(\\[a-zA-Z]+|\{[^{}]*\})")
RANGE = re.compile(r"(\d{1,4})\s*,\s*(?:\d{1,4}\s*,\s*)?\.\.\.\s*,\s*(\d{1,4})")
PARAMETER = re.compile(r"#([#1-9])")
DEEPEST_CALL, LONGEST_ARGUMENT = 8, 200


def acts(scan: Scan, name: str) -> bool:
    if name not in scan.macros or name in HEADINGS:
        return False
    if name not in scan.acting:
        own = scan.macros[name]
        # `\bex` for `\begin{example}` opens what another macro closes.
        is_half = not name.endswith("}") and own.body.count(r"\begin{") != own.body.count(r"\end{")
        scan.acting[name] = is_half or _has_action(scan, own.body)
    return scan.acting[name]


def _has_action(scan: Scan, text: str) -> bool:
    bodies = (text, *(macro.body for macro in used_macros(text, scan.macros)))
    return any(not ACTIONS.isdisjoint(COMMAND.findall(body)) for body in bodies)


def call(scan: Scan, visit: Visit, macro: Macro, match: re.Match[str]) -> None:
    """Run a macro's body. Its arguments are still read where they stand, so only short and plain ones are put in."""
    arguments, at = [], match.end()
    for parameter in macro.parameters:
        is_optional = parameter.kind == "d"
        group = read_group(visit.text, at, parameter.delimiters) if is_optional else None
        group = read_argument(visit.text, at) if parameter.kind == "m" else group
        argument, at = group or (parameter.default or "", at)
        is_plain = len(argument) < LONGEST_ARGUMENT and (visit.call is not None or not _has_action(scan, argument))
        arguments.append(argument if is_plain and parameter.kind != "u" else UNKNOWN_BODY)

    def filled(found: re.Match[str]) -> str:
        return "#" if found[1] == "#" else "".join(arguments[int(found[1]) - 1 : int(found[1])])

    is_global = visit.is_global or prefix_of(visit, match) == "global"
    called = replace(visit, outside=visit.outside or macro.outside, is_global=is_global)
    _run(scan, called, PARAMETER.sub(filled, macro.body), match.start())


def loop(scan: Scan, visit: Visit, match: re.Match[str]) -> int:
    head = LOOP.match(visit.text, match.end())
    body = head and read_group(visit.text, head.end())
    if not head or not body or not _has_action(scan, body[0]):
        return match.end()
    listed = scan.macros[head[2]].body if head[2] in scan.macros else head[2].strip("{}")
    listed = RANGE.sub(lambda ends: ",".join(map(str, range(int(ends[1]), int(ends[2]) + 1))), listed)
    for value in listed.split(","):
        pieces = re.split(rf"{re.escape(head[1])}(?![a-zA-Z])", body[0])
        _run(scan, visit, value.strip().join(pieces), match.start())
    # The body is read once more where it stands, for its mathematics.
    return open_argument(scan, visit, head.end(), is_guard=True)


def _run(scan: Scan, visit: Visit, text: str, start: int) -> None:
    scan.calls += 1 + len(text) // LONGEST_ARGUMENT
    if scan.calls <= limits.MACRO_TOKENS and visit.depth < DEEPEST_CALL:
        scan.read(
            scan, replace(visit, text=text, call=start if visit.call is None else visit.call, depth=visit.depth + 1)
        )
    elif scan.calls > limits.MACRO_TOKENS and visit.call is None:
        scan.report(visit, start, f"macros in the text are past the limit of {limits.MACRO_TOKENS:,} calls")
