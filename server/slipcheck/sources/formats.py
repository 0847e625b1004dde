"""The input formats, and which of them a file is written in."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from slipcheck.sources import sweave
from slipcheck.sources.items import Document, Surroundings
from slipcheck.sources.markdown import scan_markdown
from slipcheck.sources.notebook import scan_notebook
from slipcheck.sources.rst import scan_rst
from slipcheck.sources.source import Source
from slipcheck.sources.tex.scan import scan_latex


class Format(NamedTuple):
    suffixes: tuple[str, ...]
    scan: Callable[[Source, Surroundings], Document]
    directive: str  # how a directive is written in it


LATEX = Format((".tex", ".ltx", ".latex"), scan_latex, "% slipcheck: {}")
# By the name that editors give the language.
FORMATS = {
    "latex": LATEX,
    "markdown": Format((".md", ".markdown", ".qmd", ".rmd"), scan_markdown, "<!-- slipcheck: {} -->"),
    "jupyter": Format((".ipynb",), scan_notebook, "<!-- slipcheck: {} -->"),
    "restructuredtext": Format((".rst",), scan_rst, ".. slipcheck: {}"),
    "rsweave": Format(sweave.SUFFIXES, sweave.scan_sweave, "% slipcheck: {}"),
}
SUFFIXES = tuple(suffix for own in FORMATS.values() for suffix in own.suffixes)


def format_of(path: Path) -> Format:
    return next((own for own in FORMATS.values() if path.suffix.lower() in own.suffixes), LATEX)
