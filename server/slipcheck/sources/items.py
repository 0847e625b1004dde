"""What a document holds once it is scanned: a flat stream of formulas, directives and boundaries."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

from slipcheck.sources.source import Source
from slipcheck.sources.tex.macros import Macro, Macros


class ItemKind(StrEnum):
    INLINE = "inline"
    DISPLAY = "display"
    UNFINISHED = "unfinished"
    DIRECTIVE = "directive"
    BOUNDARY = "boundary"
    # The scanner's own: it stands on each side of a command that changes how the text after it is read.
    SEAM = "seam"


FIRST_WORD = re.compile(r"[*{ ]{0,4}([^\W\d_]{4,12})")
FORMULAS = frozenset({ItemKind.INLINE, ItemKind.DISPLAY, ItemKind.UNFINISHED})
# The text of a seam. A loose one stands where the scanner looked for an end, and found none in the file.
PAUSE, RESUME, LOOSE = "pause", "resume", "loose"


class Item(NamedTuple):
    """One thing in a document, free of its position, so that moving it changes no cache key.

    A formula's text includes its delimiters. A boundary's text is `section`, `paragraph WORD`, `item`, `end`,
    `begin NAME` or `end NAME`.
    """

    kind: ItemKind
    text: str
    prose: str = ""  # the text since the item before
    macros: tuple[Macro, ...] = ()  # only those that the text uses

    @property
    def is_formula(self) -> bool:
        return self.kind in FORMULAS


def titled(boundary: str, text: str, at: int) -> str:
    """The first word of a subsection's title, which starts at `at`, may say that it is a problem or a solution."""
    word = FIRST_WORD.match(text, at) if boundary == "paragraph" else None
    return f"{boundary} {word[1]}" if word else boundary


class Defined(NamedTuple):
    """One change to the table of macros. The end of a group makes such changes too."""

    name: str
    macro: Macro | None
    before: Macro | None
    is_global: bool = False


class Group(NamedTuple):
    """An open brace, environment or branch of a conditional."""

    name: str
    defined: int  # how many changes to the macros came before it
    is_local: bool = True  # what is defined in it ends with it
    is_guard: bool = False  # TeX may not run it, so a file that it names may be absent


class State(NamedTuple):
    """All that the scanner needs to go on from an item."""

    defined: int = 0
    groups: tuple[Group, ...] = ()


class Located(NamedTuple):
    item: Item
    source: Source
    start: int
    state: State = State()


class FileProblem(NamedTuple):
    source: Source
    offset: int
    message: str


class Surroundings(NamedTuple):
    """What a scanner may use besides its file."""

    load: Callable[[Path], Source | None]  # None for a missing file
    is_inside: Callable[[Path], bool]  # whether a file's text may be quoted
    macros: Macros  # from the settings


@dataclass
class Document:
    """A root file with all that it includes, in reading order."""

    root: Source
    items: list[Located] = field(default_factory=list)
    problems: list[FileProblem] = field(default_factory=list)
    sources: dict[Path, Source] = field(default_factory=dict)
    includes: dict[Path, set[Path]] = field(default_factory=dict)
    repeated: set[Path] = field(default_factory=set)  # read more than once, or for their macros alone
    outside: set[Path] = field(default_factory=set)  # the files that must not be quoted
    definitions: list[Defined] = field(default_factory=list)
    defined_by_end: dict[Path, int] = field(default_factory=dict)  # how many of those precede the end of each file

    def reached_from(self, path: Path) -> set[Path]:
        """A file and everything that it includes, at any depth."""
        reached, pending = {path}, [path]
        while pending:
            fresh = self.includes.get(pending.pop(), set()) - reached
            reached |= fresh
            pending += fresh
        return reached
