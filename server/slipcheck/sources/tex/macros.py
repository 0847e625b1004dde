"""Macro definitions, read from source text. A definition that cannot be read costs only its own name."""

import re
from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import NamedTuple


class Parameter(NamedTuple):
    """How one argument is taken, in the letters of xparse; `l` is literal text and `u` runs until its text."""

    kind: str
    delimiters: str = ""
    default: str | None = None


class Macro(NamedTuple):
    name: str
    parameters: tuple[Parameter, ...]
    body: str
    outside: bool = False  # defined outside the project, so reports must not show what it expands to


class Definition(NamedTuple):
    macros: tuple[Macro, ...]
    end: int


Macros = Mapping[str, Macro]

COMMAND = re.compile(r"\\[a-zA-Z@]+|\\.", re.DOTALL)
BLANKS = re.compile(r"(?:\s|%[^\r\n]*)*")
COMMENT = re.compile(r"(?<!\\)%[^\r\n]*")
NESTED = re.compile(r"\\.|%[^\r\n]*|[{}\]]", re.DOTALL)
XPARSE = re.compile(r"[\s+!]*(?:([mosg])|([OG])\{([^{}]*)\}|t(.)|([rd])(..)|[RD](..)\{([^{}]*)\})\s*")
UNKNOWN_BODY = r"\unknown@"
WRITTEN_OUT_DEPTH, LONGEST_WRITTEN_OUT = 4, 1000
LONG_GROUP, LONGEST_OPTION = 1000, 10_000
THEOREM = r"\theorem@"  # how the body of a theorem-like environment starts; its title follows
PRIMITIVE = r"\primitive@"


def read_group(text: str, at: int, brackets: str = "{}") -> tuple[str, int] | None:
    """The contents of the group that starts at `at`, after any blanks, and the offset that follows it."""
    start = skip_blanks(text, at)
    if not text.startswith(brackets[0], start):
        return None
    depth, last = 0, len(text) if brackets == "{}" else start + LONGEST_OPTION
    for match in NESTED.finditer(text, start + 1, last):
        if depth == 0 and match[0] == brackets[1]:
            return text[start + 1 : match.start()], match.end()
        depth += (match[0] == "{") - (match[0] == "}")
        if depth < 0 or (match.start() - start > LONG_GROUP and start in _unclosed_braces(text)):
            break
    return None


@lru_cache(maxsize=1)
def _unclosed_braces(text: str) -> frozenset[int]:
    """Found in one pass, so that each of them does not cost a search to the end of the file."""
    opened: list[int] = []
    for match in NESTED.finditer(text):
        if match[0] == "{":
            opened.append(match.start())
        elif match[0] == "}" and opened:
            opened.pop()
    return frozenset(opened)


def skip_blanks(text: str, at: int) -> int:
    blanks = BLANKS.match(text, at)
    return blanks.end() if blanks else at


def read_definition(command: str, text: str, at: int, known: Macros) -> Definition | None:
    """Read the definition that `command` starts; `at` is just after that command."""
    starless = at + text.startswith("*", at)
    # The newer packages take their options before the name.
    options = read_group(text, starless, "[]") if "theorem" in command else None
    named = read_argument(text, options[1] if options else starless)
    if named is None:
        return None
    name, at = named[0].strip(), named[1]
    definition = DEFINERS[command](name, text, at, known)
    if definition is None:
        return Definition((Macro(name, (), UNKNOWN_BODY),), at)
    if command.lower().startswith(r"\provide") and name in known:
        return Definition((), definition.end)
    return definition


def read_argument(text: str, at: int) -> tuple[str, int] | None:
    if group := read_group(text, at):
        return group
    start = skip_blanks(text, at)
    if command := COMMAND.match(text, start):
        return command[0], command.end()
    return (text[start], start + 1) if text[start : start + 1].isalnum() else None


def _read_arguments(text: str, at: int, count: int) -> tuple[list[str], int] | None:
    arguments = []
    for _ in range(count):
        if (argument := read_argument(text, at)) is None:
            return None
        arguments.append(argument[0])
        at = argument[1]
    return arguments, at


def _latex_parameters(text: str, at: int) -> tuple[tuple[Parameter, ...], int]:
    count = read_group(text, at, "[]")
    if count is None or not re.fullmatch(r"\s*[0-9]\s*", count[0]):
        return (), at
    parameters = [Parameter("m")] * int(count[0])
    if default := read_group(text, count[1], "[]"):
        return (Parameter("d", "[]", default[0]), *parameters[1:]), default[1]
    return tuple(parameters), count[1]


def _xparse_parameters(specification: str) -> tuple[Parameter, ...] | None:
    parameters, at = [], 0
    while at < len(specification.rstrip()):
        match = XPARSE.match(specification, at)
        if match is None:
            return None
        kind, at = match[1] or match[2] or "", match.end()
        if kind == "m":
            parameters.append(Parameter("m"))
        elif kind == "s" or match[4]:
            parameters.append(Parameter("t", match[4] or "*"))
        else:
            delimiters = {"o": "[]", "g": "{}"}.get(kind.lower()) or match[6] or match[7]
            parameters.append(Parameter("d", delimiters, match[3] if match[2] else match[8]))
    return tuple(parameters)


def _newcommand(name: str, text: str, at: int, known: Macros) -> Definition | None:
    parameters, at = _latex_parameters(text, at)
    body = read_argument(text, at)
    return body and Definition((Macro(name, parameters, body[0]),), body[1])


def _newenvironment(name: str, text: str, at: int, known: Macros) -> Definition | None:
    parameters, at = _latex_parameters(text, at)
    if (found := _read_arguments(text, at, 2)) is None:
        return None
    (begin, end), at = found
    return Definition((Macro(rf"\begin{{{name}}}", parameters, begin), Macro(rf"\end{{{name}}}", (), end)), at)


def _document_command(name: str, text: str, at: int, known: Macros) -> Definition | None:
    if (found := _read_arguments(text, at, 2)) is None:
        return None
    (specification, body), at = found
    parameters = _xparse_parameters(specification)
    return Definition((Macro(name, parameters or (), UNKNOWN_BODY if parameters is None else body),), at)


def _def(name: str, text: str, at: int, known: Macros) -> Definition | None:
    brace = text.find("{", at, at + 200)
    body = read_group(text, brace) if brace >= 0 else None
    if body is None:
        return None
    prefix, *delimiters = (part.strip() for part in re.split(r"#[1-9]", COMMENT.sub("", text[at:brace])))
    parameters = [Parameter("l", prefix)] if prefix else []
    parameters += [Parameter("u", until) if until else Parameter("m") for until in delimiters]
    return Definition((Macro(name, tuple(parameters), body[0]),), body[1])


def _edef(name: str, text: str, at: int, known: Macros) -> Definition | None:
    if (found := _def(name, text, at, known)) is None:
        return None
    (macro,) = found.macros
    return Definition((macro._replace(body=written_out(macro.body, known)),), found.end)


def written_out(text: str, known: Macros) -> str:
    """With the bodies of the macros that take no arguments in their place. Those from outside must not show."""

    def body(command: re.Match[str]) -> str:
        macro = known.get(command[1])
        is_plain = macro and not (macro.parameters or macro.outside) and len(macro.body) < LONGEST_WRITTEN_OUT
        # A space keeps a body that ends with a command apart from the letters after it.
        return macro.body + " " * bool(re.search(r"\\[a-zA-Z@]+$", macro.body)) if macro and is_plain else command[0]

    for _ in range(WRITTEN_OUT_DEPTH):
        text = re.sub(r"(\\[a-zA-Z@]+) ?", body, text) if len(text) < LONGEST_WRITTEN_OUT else text
    return text


def _let(name: str, text: str, at: int, known: Macros) -> Definition | None:
    at = skip_blanks(text, at)
    target = read_argument(text, at + text.startswith("=", at))
    if target is None:
        return None
    # The copy keeps today's meaning even if the target is redefined later.
    copy = known.get(target[0]) or Macro(name, (), f"{PRIMITIVE} {target[0]}")
    return Definition((copy._replace(name=name),), target[1])


def _listing(name: str, text: str, at: int, known: Macros) -> Definition | None:
    return Definition((Macro(rf"\begin{{{name}}}", (), r"\begin{verbatim}"),), at)


def _theorem(name: str, text: str, at: int, known: Macros) -> Definition | None:
    counter = read_group(text, at, "[]")
    title = read_group(text, counter[1] if counter else at) or (name, at)
    return Definition((Macro(rf"\begin{{{name}}}", (), f"{THEOREM} {title[0]}"),), title[1])


def _operator(name: str, text: str, at: int, known: Macros) -> Definition | None:
    body = read_argument(text, at)
    if body is None:
        return None
    # Authors also declare a letter in some font this way, or a sign.
    is_symbol = re.fullmatch(r"\s*\\[a-zA-Z]+\s*+(?:\{\s*[a-zA-Z]\s*\}|[a-zA-Z])?\s*", body[0])
    return Definition((Macro(name, (), body[0] if is_symbol else rf"\operatorname{{{body[0]}}}"),), body[1])


def _paired_delimiter(name: str, text: str, at: int, known: Macros) -> Definition | None:
    if (found := _read_arguments(text, at, 2)) is None:
        return None
    (left, right), at = found
    parameters = (Parameter("t", "*"), Parameter("d", "[]"), Parameter("m"))
    return Definition((Macro(name, parameters, rf"\left{left} #3\right{right}"),), at)


def _paired_delimiter_around(name: str, text: str, at: int, known: Macros) -> Definition | None:
    parameters, at = _latex_parameters(text, at)
    if (found := _read_arguments(text, at, 3)) is None or len(parameters) > 7:
        return None
    (left, right, body), at = found
    inside = re.sub(r"#(\d)", lambda own: f"#{int(own[1]) + 2}", body).replace(r"\delimsize", "")
    return Definition(
        (Macro(name, (Parameter("t", "*"), Parameter("d", "[]"), *parameters), rf"\left{left} {inside}\right{right}"),),
        at,
    )


def _document_environment(name: str, text: str, at: int, known: Macros) -> Definition | None:
    if (found := _read_arguments(text, at, 3)) is None:
        return None
    (specification, begin, end), at = found
    opening = Macro(rf"\begin{{{name}}}", _xparse_parameters(specification) or (), begin)
    return Definition((opening, Macro(rf"\end{{{name}}}", (), end)), at)


DEFINERS: dict[str, Callable[[str, str, int, Macros], Definition | None]] = {
    **dict.fromkeys((r"\newcommand", r"\renewcommand", r"\providecommand", r"\DeclareRobustCommand"), _newcommand),
    **dict.fromkeys((r"\newrobustcmd", r"\renewrobustcmd", r"\DeclareSIUnit"), _newcommand),
    **dict.fromkeys((r"\newenvironment", r"\renewenvironment"), _newenvironment),
    **{rf"\{verb}DocumentCommand": _document_command for verb in ("New", "Renew", "Provide", "Declare")},
    **dict.fromkeys((r"\def", r"\gdef"), _def),
    **dict.fromkeys((r"\edef", r"\xdef"), _edef),
    **dict.fromkeys((r"\NewCommandCopy", r"\LetLtxMacro"), _let),
    **{rf"\{verb}DocumentEnvironment": _document_environment for verb in ("New", "Renew")},
    r"\DeclarePairedDelimiterX": _paired_delimiter_around,
    **dict.fromkeys((r"\lstnewenvironment", r"\DefineVerbatimEnvironment", r"\newtcblisting"), _listing),
    **dict.fromkeys((r"\newtheorem", r"\newmdtheoremenv", r"\newtcbtheorem", r"\spnewtheorem"), _theorem),
    r"\declaretheorem": _theorem,
    r"\let": _let,
    r"\DeclareMathOperator": _operator,
    r"\DeclarePairedDelimiter": _paired_delimiter,
}
