"""Sweave and knitr: LaTeX with chunks of code, which are left out."""

import re
from pathlib import Path

from slipcheck.sources.items import Document, Surroundings
from slipcheck.sources.plain import LINE_START
from slipcheck.sources.source import Extract, Source
from slipcheck.sources.tex.scan import scan_latex

SUFFIXES = (".rnw", ".snw")
CHUNK = re.compile(rf"{LINE_START}[ \t]*<<[^\r\n]*>>=.*?(?:{LINE_START}[ \t]*@(?!\S)|\Z)", re.DOTALL)
INLINE_CODE = re.compile(r"\\Sexpr\{[^{}]*\}")


def scan_sweave(root: Source, surroundings: Surroundings) -> Document:
    def load(path: Path) -> Source | None:
        found = surroundings.load(path)
        return _without_code(found) if found and found.path.suffix.lower() in SUFFIXES else found

    return scan_latex(_without_code(root), surroundings._replace(load=load))


def _without_code(file: Source) -> Source:
    """Each line of a chunk becomes a comment of the same length."""
    text = CHUNK.sub(lambda chunk: re.sub(r"[^\r\n]", "%", chunk[0]), file.text)
    # In R, `$` and `%` are operators.
    return Extract(INLINE_CODE.sub(lambda code: re.sub(r"[$%]", ".", code[0]), text), file)
