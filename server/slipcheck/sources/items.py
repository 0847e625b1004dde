"""What a document holds once it is scanned: a flat stream of formulas, directives and boundaries."""

from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

from slipcheck.sources.source import Source
from slipcheck.sources.tex.macros import Macro


class ItemKind(StrEnum):
    INLINE = "inline"
    DISPLAY = "display"
    UNFINISHED = "unfinished"
    DIRECTIVE = "directive"
    BOUNDARY = "boundary"
    # The scanner's own: it stands on each side of a command that changes how the text after it is read.
    SEAM = "seam"


FORMULAS = frozenset({ItemKind.INLINE, ItemKind.DISPLAY, ItemKind.UNFINISHED})
# The text of a seam. A loose one stands where the scanner looked for an end, and found none in the file.
PAUSE, RESUME, LOOSE = "pause", "resume", "loose"


class Item(NamedTuple):
    """One thing in a document, free of its position, so that moving it changes no cache key.

    A formula's text includes its delimiters. A boundary's text is `section`, `paragraph`, `item`, `end`,
    `begin NAME` or `end NAME`.
    """

    kind: ItemKind
    text: str
    prose: str = ""  # the text since the item before
    macros: tuple[Macro, ...] = ()  # only those that the text uses

    @property
    def is_formula(self) -> bool:
        return self.kind in FORMULAS


class Located(NamedTuple):
    item: Item
    source: Source
    start: int
    defined: int = 0  # how many of the document's definitions come before it


class FileProblem(NamedTuple):
    source: Source
    offset: int
    message: str


@dataclass
class Document:
    """A root file with all that it includes, in reading order."""

    root: Source
    items: list[Located] = field(default_factory=list)
    problems: list[FileProblem] = field(default_factory=list)
    sources: dict[Path, Source] = field(default_factory=dict)
    includes: dict[Path, set[Path]] = field(default_factory=dict)
    repeated: set[Path] = field(default_factory=set)  # read more than once, or for their macros alone
    definitions: list[Macro] = field(default_factory=list)

    def reached_from(self, path: Path) -> set[Path]:
        """A file and everything that it includes, at any depth."""
        reached, pending = {path}, [path]
        while pending:
            fresh = self.includes.get(pending.pop(), set()) - reached
            reached |= fresh
            pending += fresh
        return reached
