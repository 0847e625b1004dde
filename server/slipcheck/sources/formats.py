"""The input formats, and which of them a file is written in."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from slipcheck.sources.items import Document
from slipcheck.sources.markdown import scan_markdown
from slipcheck.sources.source import Source
from slipcheck.sources.tex.macros import Macros
from slipcheck.sources.tex.scan import Loader, scan_latex


class Format(NamedTuple):
    suffixes: tuple[str, ...]
    # Takes the file, a way to load those that it includes, the project's folder, and the macros from the settings.
    scan: Callable[[Source, Loader, Path, Macros], Document]
    directive: str  # how a directive is written in it


LATEX = Format((".tex", ".ltx", ".latex"), scan_latex, "% slipcheck: {}")
# By the name that editors give the language.
FORMATS = {
    "latex": LATEX,
    "markdown": Format((".md", ".markdown", ".qmd", ".rmd"), scan_markdown, "<!-- slipcheck: {} -->"),
}
SUFFIXES = tuple(suffix for own in FORMATS.values() for suffix in own.suffixes)


def format_of(path: Path) -> Format:
    return next((own for own in FORMATS.values() if path.suffix.lower() in own.suffixes), LATEX)
