"""Macros in the settings of MyST, Jupyter Book and Quarto. These are plain data, and nothing in them is run."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache

from slipcheck.sources.items import Surroundings
from slipcheck.sources.reading import UnreadableFileError
from slipcheck.sources.source import Source
from slipcheck.sources.tex.macros import Macro, Parameter
from slipcheck.sources.tex.packages import read_definitions

SETTINGS_FILES = ("myst.yml", "_config.yml", "_quarto.yml")
TABLES = ("math", "macros", "Macros")
LONGEST = 200_000


def macros_around(source: Source, surroundings: Surroundings) -> dict[str, Macro]:
    """Those of the book that a page belongs to, and then those from slipcheck's own settings."""
    macros: dict[str, Macro] = {}
    for folder in reversed([own for own in source.path.parents if surroundings.is_inside(own)]):
        for name in SETTINGS_FILES:
            with suppress(UnreadableFileError):
                if (found := surroundings.load(folder / name)) and surroundings.is_inside(found.path):
                    macros |= macros_in(found.text)
    return macros | dict(surroundings.macros)


@lru_cache(maxsize=64)
def macros_in(settings: str) -> dict[str, Macro]:
    # Most settings hold no LaTeX, and need not wait for the parser.
    if "\\" not in settings or len(settings) > LONGEST:
        return {}
    import yaml

    try:
        return {macro.name: macro for macro in _search(yaml.safe_load(settings), set())}
    except (yaml.YAMLError, ValueError, RecursionError):
        return {}


def _search(value: object, seen: set[int]) -> Iterator[Macro]:
    if id(value) in seen:
        return
    seen.add(id(value))
    if isinstance(value, str):
        yield from read_definitions(value).values()
    elif isinstance(value, list):
        for part in value:
            yield from _search(part, seen)
    elif isinstance(value, dict):
        for key, part in value.items():
            if key in TABLES and isinstance(part, dict):
                yield from filter(None, (_macro(str(name), entry) for name, entry in part.items()))
            yield from _search(part, seen)


def _macro(name: str, entry: object) -> Macro | None:
    """MyST gives a body or a table with one; MathJax a body, or a list of it, a count and a default."""
    body, *rest = (
        entry if isinstance(entry, list) and entry else [entry.get("macro") if isinstance(entry, dict) else entry]
    )
    if not isinstance(body, str):
        return None
    count = (
        rest[0]
        if rest and isinstance(rest[0], int) and 0 <= rest[0] < 10
        else max(map(int, re.findall(r"#([1-9])", body)), default=0)
    )
    parameters = [Parameter("m")] * count
    if len(rest) > 1 and isinstance(rest[1], str):
        parameters[:1] = [Parameter("d", "[]", rest[1])]
    return Macro("\\" + name.removeprefix("\\"), tuple(parameters), body)
