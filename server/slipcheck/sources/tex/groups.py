"""Groups, conditionals and definitions: which macros are in force where."""

import re
from itertools import takewhile

from slipcheck.expr import vocabulary as words
from slipcheck.sources.items import LOOSE, Group, ItemKind
from slipcheck.sources.tex.macros import (
    COMMAND,
    PRIMITIVE,
    UNKNOWN_BODY,
    Macro,
    read_definition,
    read_group,
    skip_blanks,
)
from slipcheck.sources.tex.packages import standard_macros
from slipcheck.sources.tex.state import FILE, Scan, Visit

BRACE, BRANCH = "{", "if@"
# The braces after these hold text that is run as it stands, and are no group.
RUNS_ITS_ARGUMENT = re.compile(r"\\(?:@?[iI]f[a-zA-Z@]+|AtBeginDocument|At(?:EndOf|EndPre)\w+|After\w+|mode|only)")
FIRST_ARGUMENT = re.compile(r"\s*(?:\[[^\]\r\n]*\]|<[^<>\r\n]*>)?\s*\{")
# The tests of ifthen and etoolbox take their branches as arguments, and have no `\fi`.
_WITHOUT_FI = r"f\b|thenelse|(?:un)?def(?!ined)|cs(?!name)|toggle|bool|str[a-z]|blank|num[a-z]|dim[a-z]"
TEX_CONDITIONAL = re.compile(rf"\\if(?!{_WITHOUT_FI})[a-zA-Z@]*")
CONDITIONAL = re.compile(rf"%[^\r\n]*|(?P<opens>{TEX_CONDITIONAL.pattern})|\\(?:else|fi)\b|\\.")
TESTED = re.compile(r"\s*(\\[a-zA-Z@]+)\s*(\\@?undefined|\\relax)?")
PREFIX = re.compile(r"\\(global|unless)\s*(?:\\long\s*)?$")
DEFAULT_OPTIONS = re.compile(r"\\ExecuteOptions\s*\{([^{}]*)\}")
LOW_LEVEL = re.compile(
    r"\\[a-zA-Z]*@|\\(?:[be]group|aftergroup|expandafter|futurelet|mathpalette|mathchar|mathaccent|setbox|[hv]box"
    r"|ooalign|ifx|ifnum|ifdim|csname|delimiter|radical)(?![a-zA-Z])"
)
STANDARD = frozenset().union(
    *(words.LETTERS, words.OPERATOR_NAMES, words.ACCENTS, words.FONTS, words.UPRIGHT, words.SIGNS),
    *(words.OPENERS, words.CLOSERS, words.BARS, words.THIN_SPACES, words.FRACTIONS.values()),
    COMMAND.findall(r"\\ \left \right \sqrt \text \operatorname \label \ref \eqref \[ \] \( \) \quad"),
)
TRUE, FALSE = rf"{PRIMITIVE} \iftrue", rf"{PRIMITIVE} \iffalse"


def open_brace(scan: Scan, visit: Visit, match: re.Match[str]) -> int:
    scan.say(visit, match[0])
    scan.open(BRACE)
    return match.end()


def close_brace(scan: Scan, visit: Visit, match: re.Match[str]) -> int:
    scan.say(visit, match[0])
    closed = scan.close(BRACE, lambda group: group.name == BRANCH)
    return open_argument(scan, visit, match.end(), closed.is_guard) if closed and not closed.is_local else match.end()


def open_argument(scan: Scan, visit: Visit, at: int, is_guard: bool) -> int:
    if not (opening := FIRST_ARGUMENT.match(visit.text, at, at + 40)):
        return at
    scan.say(visit, opening[0])
    scan.open(BRACE, is_local=False, is_guard=is_guard)
    return opening.end()


def cross_group(scan: Scan, visit: Visit, match: re.Match[str]) -> int:
    (scan.open if match[0].startswith(r"\b") else scan.close)("group@")
    return match.end()


def begin_conditional(scan: Scan, visit: Visit, match: re.Match[str]) -> int:
    """The mathematics of a false branch is still checked, as in hidden solutions. Its macros end with it."""
    truth = _truth(scan, visit, match)
    truth = not truth if truth is not None and prefix_of(visit, match) == "unless" else truth
    scan.open(BRANCH, is_local=truth is False, is_guard=truth is not True)
    return match.end()


def _truth(scan: Scan, visit: Visit, match: re.Match[str]) -> bool | None:
    own, tested = scan.macros.get(match[0]), TESTED.match(visit.text, match.end())
    if match[0] == r"\iftrue" or (own and own.body in (TRUE, FALSE)):
        return own is None or own.body == TRUE
    # A name that we don't know may still be defined by the TeX installation.
    if tested and tested[1] in scan.macros and (match[0] == r"\ifdefined" or (match[0] == r"\ifx" and tested[2])):
        return match[0] == r"\ifdefined"
    return None


def other_branch(scan: Scan, visit: Visit, match: re.Match[str]) -> int:
    if first := scan.close(BRANCH, lambda group: False):
        scan.open(BRANCH, is_local=not first.is_guard, is_guard=not first.is_local)
    return match.end()


def end_conditional(scan: Scan, visit: Visit, match: re.Match[str]) -> int:
    at = next((at for at in reversed(range(len(scan.groups))) if scan.groups[at].name in (BRANCH, FILE)), -1)
    if at >= 0 and scan.groups[at].name == BRANCH:
        # A conditional is no group, so one that was opened inside it stays open.
        inner = scan.groups[at + 1 :]
        scan.close(BRANCH)
        scan.groups += inner
    return match.end()


def skip_false(scan: Scan, visit: Visit, match: re.Match[str]) -> int:
    """Authors comment text out with `\\iffalse`."""
    depth = 0
    for mark in CONDITIONAL.finditer(visit.text, match.end()):
        if depth == 0 and mark[0] in (r"\fi", r"\else"):
            if mark[0] == r"\else":
                scan.open(BRANCH, is_local=False)
            return mark.end()
        depth += bool(mark["opens"]) - (mark[0] == r"\fi")
    return unclosed(scan, visit, match.end())


def unclosed(scan: Scan, visit: Visit, at: int) -> int:
    scan.emit(visit, ItemKind.SEAM, LOOSE, at)
    return at


def new_switch(scan: Scan, visit: Visit, match: re.Match[str]) -> int:
    if not (name := COMMAND.match(visit.text, skip_blanks(visit.text, match.end()))) or name[0][:3] != r"\if":
        return match.end()
    setters = (Macro(f"\\{name[0][3:]}{value}", (), rf"\let{name[0]}\if{value}") for value in ("true", "false"))
    # A package's switch may be set by an option that we don't follow.
    scan.define((Macro(name[0], (), UNKNOWN_BODY if visit.macros_only else FALSE), *setters))
    return name.end()


def define(scan: Scan, visit: Visit, match: re.Match[str]) -> int:
    definition = read_definition(match[0], visit.text, match.end(), scan.macros)
    if definition is None:
        return match.end()
    is_global = match[0] in (r"\gdef", r"\xdef") or visit.is_global or prefix_of(visit, match) == "global"
    kept = (_settled(scan, macro) for macro in definition.macros if not _only_restyles(macro))
    scan.define((macro._replace(outside=True) if visit.outside else macro for macro in kept), is_global)
    return definition.end


def _only_restyles(macro: Macro) -> bool:
    """A class that rebuilds `\\frac` or `\\\\` from TeX's primitives changes how it looks, and not what it means."""
    is_standard = macro.name in STANDARD or macro.name in standard_macros()
    return is_standard and bool(LOW_LEVEL.search(macro.body.replace(PRIMITIVE, "")))


def _settled(scan: Scan, macro: Macro) -> Macro:
    """If we cannot tell whether a branch is run, and it changes a macro's letters or digits, the macro is unknown."""
    before = scan.macros.get(macro.name)
    if before is None or not any(not group.is_local for group in guards(scan)):
        return macro
    printed = {re.sub(r"\\[a-zA-Z@]+|#\d|\W", "", own.body) for own in (before, macro)}
    is_open = len(printed - {""}) > 1 or {before.body, macro.body} == {TRUE, FALSE} or before.body == UNKNOWN_BODY
    return macro._replace(body=UNKNOWN_BODY) if is_open else macro


def guards(scan: Scan) -> list[Group]:
    """The open branches of this file that TeX may not run."""
    return [group for group in takewhile(lambda own: own.name != FILE, reversed(scan.groups)) if group.is_guard]


def prefix_of(visit: Visit, match: re.Match[str]) -> str:
    found = PREFIX.search(visit.text, max(match.start() - 20, 0), match.start())
    return found[1] if found else ""


def declare_option(scan: Scan, visit: Visit, match: re.Match[str]) -> int:
    """Its body is run if the option was given, or if none was and it is the default."""
    if not (name := read_group(visit.text, match.end())):
        return match.end()
    defaults = DEFAULT_OPTIONS.search(visit.text)
    chosen = visit.options or (defaults[1] if defaults else "")
    return open_argument(scan, visit, name[1], False) if name[0] in map(str.strip, chosen.split(",")) else name[1]
