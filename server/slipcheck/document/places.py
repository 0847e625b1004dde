"""Where the items of a passage stand now. Only those that are asked for are looked up."""

from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

from slipcheck.document.blocks import Block
from slipcheck.document.index import Index
from slipcheck.document.passages import Passage
from slipcheck.sources.items import Located


class PlacedPassage(NamedTuple):
    passage: Passage
    document: Index
    number: int

    @property
    def block(self) -> Block:
        return self.document.blocks[self.number].block

    def place(self, item: int) -> Located | None:
        """None for an item that is in no file, such as a directive from the settings."""
        own, borrowed = item - self.passage.lead_in, self.document.entries[self.number].borrowed
        if own >= 0:
            return self._locate(self.number, own) if own < len(self.block.items) else None
        if item >= len(borrowed):
            return self._locate(self.number - 1, own)
        if (original := borrowed[item]) is None:
            return None
        numbers = chain(reversed(range(self.number)), range(self.number, len(self.document.blocks)))
        number = next(at for at in numbers if original in self.document.blocks[at].block.positions)
        return self._locate(number, self.document.blocks[number].block.positions[original])

    def own_places(self) -> Iterator[tuple[int, Located]]:
        """The items that it reports on."""
        return ((self.passage.lead_in + at, self._locate(self.number, at)) for at in range(len(self.block.items)))

    @property
    def ends(self) -> tuple[Located, Located]:
        return self._locate(self.number, 0), self._locate(self.number, -1)

    def _locate(self, number: int, at: int) -> Located:
        placed = self.document.blocks[number]
        return placed.locate(placed.block.rows[at], self.document.sources)._replace(item=placed.block.items[at])


def placed_passages(index: Index) -> list[PlacedPassage]:
    return [PlacedPassage(entry.passage, index, number) for number, entry in enumerate(index.entries)]
