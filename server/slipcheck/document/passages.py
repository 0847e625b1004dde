"""A passage, the unit of work: one block with all that its verdicts depend on, and no position."""

from typing import NamedTuple

from slipcheck.document.marks import Mark
from slipcheck.document.outline import Outline
from slipcheck.sources.items import Item
from slipcheck.sources.tex.macros import Macro


class Recalled(NamedTuple):
    """The binding of a name that the passage mentions, from before the passage."""

    item: int
    level: int  # that of the scope with which it ends
    key: str
    traits: tuple[str, ...]


class Described(NamedTuple):
    """What the text before the passage said of the dimension of a symbol that it mentions."""

    is_listed: bool
    macros: tuple[Macro, ...]
    symbol: str
    unit: str = ""
    words: str = ""


class Passage(NamedTuple):
    """The first `lead_in` items are only context: distant formulas, standing directives, and the text just before."""

    items: tuple[Item, ...]
    lead_in: int
    distant: int  # how many of the first items are there because they are cited or recalled
    recalled: tuple[Recalled, ...]
    outline: Outline  # as it is after those
    marks: tuple[Mark, ...]
    folder: str  # where data files are looked for
    goes_on: bool = False  # its section does, in the next passage
    described: tuple[Described, ...] = ()

    @property
    def has_outside_macros(self) -> bool:
        """If so, nothing may be quoted that could show what they stand for."""
        return any(macro.outside for item in self.items for macro in item.macros)
