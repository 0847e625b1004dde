"""`slipcheck.toml`, and the options of one run."""

import difflib
import json
import re
import tomllib
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from fnmatch import fnmatch
from pathlib import Path
from typing import Any, NamedTuple

from slipcheck.sources.reading import UnreadableFileError, codec_named, read_text

FILE_NAME = "slipcheck.toml"


class Program(NamedTuple):
    """An oracle or an outside verifier."""

    name: str
    folder: str
    command: tuple[str, ...] = ()
    conventions: str = "{}"  # as JSON
    url: str = ""
    model: str = ""
    key_variable: str = ""
    timeout: float = 0.0
    false_alarm: float = 0.1
    miss: float = 0.3


class Options(NamedTuple):
    """What a worker needs besides the passage. It is part of the cache key."""

    deep: bool = False
    allow_run: bool = False
    oracles: tuple[Program, ...] = ()


@dataclass(frozen=True)
class Settings:
    path: Path | None = None
    root: Path | None = None
    exclude: tuple[str, ...] = ()
    directives: tuple[str, ...] = ()
    macros: str = ""
    encoding: str = "utf-8"
    oracles: tuple[Program, ...] = ()
    verifiers: tuple[Program, ...] = ()
    problems: tuple[tuple[int, str], ...] = ()  # each with its line
    baseline: Path | None = None

    def excludes(self, path: Path) -> bool:
        if self.path is None or not path.is_relative_to(self.path.parent):
            return False
        relative = path.relative_to(self.path.parent)
        names = [part.as_posix() for part in (relative, *relative.parents)] + list(relative.parts)
        return any(fnmatch(name, pattern.strip("/")) for pattern in self.exclude for name in names)


def _is_strings(value: object) -> bool:
    return isinstance(value, list) and all(isinstance(part, str) for part in value)


Rule = tuple[str, Callable[[Any], bool]]
TEXT: Rule = ("a string", lambda value: isinstance(value, str))
STRINGS: Rule = ("an array of strings", _is_strings)
TABLES: Rule = (
    "a table of tables",
    lambda value: isinstance(value, dict) and all(isinstance(v, dict) for v in value.values()),
)
SECONDS: Rule = ("a positive number of seconds", lambda value: type(value) in (int, float) and 0 < value < 1e6)
RATE: Rule = ("a rate from 0 to below 0.5", lambda value: type(value) in (int, float) and 0 <= value < 0.5)
KEYS = {
    "root": TEXT,
    "exclude": STRINGS,
    "directives": STRINGS,
    "macros": ("a string or an array of strings", lambda value: isinstance(value, str) or _is_strings(value)),
    "encoding": (
        "the name of an encoding, such as `latin1`",
        lambda value: isinstance(value, str) and bool(codec_named(value)),
    ),
    "baseline": (
        "the name of a `.json` file",
        lambda value: isinstance(value, str) and value.lower().endswith(".json") and "\0" not in value,
    ),
    "oracles": TABLES,
    "verifiers": TABLES,
}
PROGRAM_KEYS: dict[str, dict[str, Rule]] = {
    "oracles": {"command": STRINGS, "conventions": ("anything", lambda value: True), "timeout": SECONDS},
    "verifiers": {
        "command": STRINGS,
        "url": TEXT,
        "model": TEXT,
        "key_variable": TEXT,
        "timeout": SECONDS,
        "false_alarm": RATE,
        "miss": RATE,
    },
}


def find_settings(file: Path) -> Path | None:
    return next((folder / FILE_NAME for folder in file.parents if (folder / FILE_NAME).is_file()), None)


def load_settings(path: Path | None) -> Settings:
    """A bad setting is reported and left out; the others still hold."""
    if path is None:
        return Settings()
    try:
        text = re.sub(r"\r\n?", "\n", read_text(path))
        table = tomllib.loads(text)
    except UnreadableFileError as error:
        return Settings(path, problems=((1, f"cannot read the settings: {error}"),))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        line = re.search(r"line (\d+)", str(error))
        hint = "; put LaTeX in single quotes" if "'\\'" in str(error) or "hex" in str(error) else ""
        return Settings(
            path,
            problems=(
                (
                    int(line[1]) if line else text.rstrip("\n").count("\n") + 1,
                    f"the settings are not valid TOML: {error}{hint}",
                ),
            ),
        )
    problems: list[tuple[str, str]] = []
    table = _valid(table, KEYS, problems)
    programs = {kind: _programs(table.get(kind, {}), kind, path.parent, problems) for kind in PROGRAM_KEYS}
    root = (path.parent / table["root"]).resolve() if "\0" not in table.get("root", "\0") else None
    if root and not root.is_file():
        problems.append(("root", f"the root file `{table['root']}` does not exist"))
    baseline = (path.parent / table["baseline"]).resolve() if "baseline" in table else None
    # The editor writes to it, so a project must not be able to name a file elsewhere.
    if baseline and not baseline.is_relative_to(path.parent.resolve()):
        problems.append(("baseline", f"the baseline must be in the folder of {FILE_NAME}, or below it"))
        baseline = None
    macros = table.get("macros", "")
    macros = macros if isinstance(macros, str) else "\n".join(macros)
    if re.search(r"[\b\f]|(?<![^\n\r\t])(?:ewcommand|enewcommand)", macros + "".join(table.get("directives", ()))):
        problems.append(("macros", "TOML reads a backslash in double quotes as an escape; put LaTeX in single quotes"))
    return Settings(
        *(path, root, tuple(table.get("exclude", ())), tuple(table.get("directives", ())), macros),
        codec_named(table.get("encoding", "utf-8")),
        *(programs["oracles"], programs["verifiers"]),
        tuple((line_of(text, key), message) for key, message in problems),
        baseline,
    )


def _valid(table: Mapping[str, Any], rules: Mapping[str, Rule], problems: list[tuple[str, str]]) -> dict[str, Any]:
    kept = {}
    for key, value in table.items():
        if key not in rules:
            nearest = difflib.get_close_matches(key, rules, 1)
            hint = f"did you mean `{nearest[0]}`?" if nearest else f"choose from {', '.join(rules)}"
            problems.append((key, f"unknown setting `{key}`; {hint}"))
        elif not rules[key][1](value):
            problems.append((key, f"the setting `{key}` must be {rules[key][0]}"))
        else:
            kept[key] = value
    return kept


def _programs(
    tables: Mapping[str, Any], kind: str, folder: Path, problems: list[tuple[str, str]]
) -> tuple[Program, ...]:
    programs = []
    for name, table in tables.items():
        own = _valid(table, PROGRAM_KEYS[kind], problems)
        if not own.get("command") and not (own.get("url") and own.get("model")):
            wanted = "a `command`" + ", or a `url` and a `model`" * (kind == "verifiers")
            problems.append((name, f"`{kind}.{name}` needs {wanted}"))
            continue
        conventions = json.dumps(own.pop("conventions", {}), sort_keys=True, default=str)
        programs.append(Program(name, str(folder), tuple(own.pop("command", ())), conventions, **own))
    return tuple(programs)


def line_of(text: str, fragment: str) -> int:
    return text.count("\n", 0, max(text.find(fragment), 0)) + 1
