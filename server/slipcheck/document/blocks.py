"""A document cut into blocks. An edit replaces the few that it touches, and only moves the rest."""

import re
import zlib
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from slipcheck.document.marks import Mark, find_marks
from slipcheck.document.outline import starts_afresh
from slipcheck.sources.items import LOOSE, PAUSE, Document, Item, ItemKind, Located, State
from slipcheck.sources.source import Change, Source
from slipcheck.sources.tex.scan import rescan

# A long section is cut where its content says, so that an edit does not move the cuts after it.
SHORTEST, LONGEST, CUT_ODDS = 160, 280, 16
# The scanner looks this far past the text of an item, to tell what it is.
MARGIN = 40
LABEL = re.compile(r"\\label\s*\{([^{}]*)\}")
BLANK_LINE = re.compile(r"(?:\r\n?+|\n)[ \t]*[\r\n]")
Sources = Mapping[Path, Source]


class Scanned(NamedTuple):
    """An item or a seam, and where it stood when its block was made."""

    item: Item
    path: Path
    start: int
    state: State


@dataclass(frozen=True, eq=False)
class Block:
    scanned: tuple[Scanned, ...]
    items: tuple[Item, ...]  # without the seams, whose prose goes to the item after them
    rows: tuple[int, ...]  # where each item is in `scanned`
    marks: tuple[Mark, ...]

    @cached_property
    def positions(self) -> dict[Item, int]:
        return {item: index for index, item in enumerate(self.items)}

    @cached_property
    def starts(self) -> dict[Path, int]:
        """Where it starts in each of its files."""
        return {own.path: own.start for own in reversed(self.scanned)}

    @cached_property
    def files(self) -> frozenset[Path]:
        """Those in which it has something to check."""
        return frozenset(own.path for own in self.scanned if own.item.kind not in (ItemKind.BOUNDARY, ItemKind.SEAM))

    @cached_property
    def labels(self) -> dict[str, Item]:
        displays = (item for item in self.items if item.kind == ItemKind.DISPLAY and r"\label" in item.text)
        return {label.strip(): item for item in displays for label in LABEL.findall(item.text)}

    @cached_property
    def loose_ends(self) -> tuple[Scanned, ...]:
        return tuple(own for own in self.scanned if own.item.kind == ItemKind.UNFINISHED or _is_seam(own.item, LOOSE))


class PlacedBlock(NamedTuple):
    block: Block
    shifts: Mapping[Path, int]  # how far edits have moved it since it was made

    def locate(self, row: int, sources: Sources) -> Located:
        item, path, start, state = self.block.scanned[row]
        return Located(item, sources[path], start + self.shifts.get(path, 0), state)

    def all_located(self, sources: Sources) -> Iterator[Located]:
        shifts = self.shifts
        return (Located(item, sources[path], at + shifts.get(path, 0), n) for item, path, at, n in self.block.scanned)

    def moved(self, path: Path, shift: int) -> "PlacedBlock":
        if path not in self.block.starts:
            return self
        return PlacedBlock(self.block, {**self.shifts, path: self.shifts.get(path, 0) + shift})


def cut_blocks(scanned: Iterable[Located]) -> Iterator[PlacedBlock]:
    own: list[Located] = []
    items: list[Located] = []
    rows: list[int] = []
    carried, awaited = "", False
    for located in scanned:
        own.append(located)
        item = located.item
        if item.kind == ItemKind.SEAM:
            carried += item.prose
            continue
        if carried:
            item, carried = item._replace(prose=carried + item.prose), ""
        if items and not awaited and _is_cut(item, len(items)):
            yield _block(own[: rows[-1] + 1], items, rows)
            own, items, rows = own[rows[-1] + 1 :], [], []
        items.append(located if item is located.item else located._replace(item=item))
        rows.append(len(own) - 1)
        # A directive stays with the formula after it.
        if item.kind != ItemKind.BOUNDARY:
            awaited = item.kind == ItemKind.DIRECTIVE and item.text.lower().startswith(("given", "ignore", "expect"))
    if items:
        yield _block(own, items, rows)


def _block(scanned: list[Located], items: list[Located], rows: list[int]) -> PlacedBlock:
    rest = tuple([Scanned(item, source.path, start, state) for item, source, start, state in scanned])
    return PlacedBlock(Block(rest, tuple([own.item for own in items]), tuple(rows), find_marks(items)), {})


def _is_cut(item: Item, count: int) -> bool:
    if item.kind == ItemKind.BOUNDARY and item.text == "section":
        return True
    if count < SHORTEST or item.kind == ItemKind.DIRECTIVE:
        return False
    # A directive at the end of a line covers every formula in that line.
    if "\n" not in item.prose and "\r" not in item.prose:
        return count >= 2 * LONGEST
    if (
        item.kind == ItemKind.DISPLAY
        and zlib.crc32((item.prose + item.text).encode("utf-8", "replace")) % CUT_ODDS == 0
    ):
        return True
    return count >= LONGEST or starts_afresh(item)


def edit_blocks(
    blocks: Sequence[PlacedBlock], sources: Sources, source: Source, change: Change, document: Document
) -> list[PlacedBlock] | None:
    """The blocks after an edit of a file that is included once. None if the whole document must be scanned again.

    `sources` holds the file's new version, but the blocks are those of its old one.
    """
    path = source.path
    starts = [
        (own.block.starts[path] + own.shifts.get(path, 0), at)
        for at, own in enumerate(blocks)
        if path in own.block.starts
    ]
    reach = min([change.start, *_loose_ends(blocks, source, change.start)])
    low, high = (starts[max(bisect_left(starts, (at, 0)) - 1, 0)][1] for at in (reach, change.old_end + 1))
    # An edit near a cut may move it, so then the block on the other side is taken too.
    for first, last in ((low, high + 1), (max(low - 1, 0), high + 2)):
        old = [located for own in blocks[first:last] for located in own.all_located(sources)]
        restart = _restart(old, source, reach)
        if restart is None or (first > 0 and restart <= blocks[first].block.rows[0]):
            continue
        if (fresh := _spliced(old, restart, change, document)) is not None:
            later = [own.moved(path, change.shift) for own in blocks[last:]]
            return [*blocks[:first], *_cut_again(fresh, later, sources)]
    return None


def _cut_again(fresh: list[Located], later: list[PlacedBlock], sources: Sources) -> list[PlacedBlock]:
    following = (located for own in later for located in own.all_located(sources))
    cut, taken, ends = [], -len(fresh), {0: 0}
    for block in cut_blocks(chain(fresh, following)):
        cut.append(block)
        taken += len(block.block.scanned)
        # Past the edit, the cuts are as they were from the first one that is.
        while (counted := max(ends)) < taken:
            ends[counted + len(later[len(ends) - 1].block.scanned)] = len(ends)
        if taken in ends:
            return cut + later[ends[taken] :]
    return cut


def _is_seam(item: Item, text: str) -> bool:
    return item.kind == ItemKind.SEAM and item.text == text


def _loose_ends(blocks: Sequence[PlacedBlock], source: Source, before: int) -> Iterator[int]:
    """Where the scanner looked for an end that this edit might supply. After `$` it looks only in the paragraph."""
    for block, shifts in blocks:
        for item, path, start, _ in block.loose_ends:
            at = start + shifts.get(path, 0)
            is_inline = item.text.startswith("$") and not item.text.startswith("$$")
            if path == source.path and at < before and not (is_inline and BLANK_LINE.search(source.text, at, before)):
                yield at


def _spliced(old: list[Located], first: int, change: Change, document: Document) -> list[Located] | None:
    """These items, with those from `first` to the edit's end scanned again, and those after it moved."""
    source = old[first].source
    stops: dict[int, int] = {}
    for row in range(first + 1, len(old)):
        item, _, start, _ = old[row]
        if start >= change.old_end and item.kind != ItemKind.DIRECTIVE and not _is_seam(item, LOOSE):
            stops.setdefault(start + change.shift, row)
        if _is_seam(item, PAUSE):
            break
    if not stops or (found := rescan(old[first], stops, document.definitions)) is None:
        return None
    fresh, stop, prose, state = found
    rest = old[stops[stop] :]
    # Which groups are open matters only to the macros that are defined in them, before the edit or after it.
    is_last = state.defined == rest[0].state.defined == document.defined_by_end[source.path]
    groups = (*state.groups, *rest[0].state.groups)
    # An open conditional also decides whether `\endinput` ends the file.
    is_last &= not any(own.is_guard for own in groups)
    if state != rest[0].state and not (is_last and all(own.defined == state.defined for own in groups if own.is_local)):
        return None
    rest[0] = rest[0]._replace(item=rest[0].item._replace(prose=prose), state=state)
    shift = change.shift
    moved = [Located(item, own, start + shift * (own is source), state) for item, own, start, state in rest]
    return [*old[:first], *fresh, *moved]


def _restart(old: list[Located], source: Source, reach: int) -> int | None:
    """The last item from which the scan is as it was. A command is read up to the line after it, at the most."""
    for row in reversed(range(len(old))):
        item, own, start, _ = old[row]
        if own is not source or start > reach or item.kind == ItemKind.DIRECTIVE or _is_seam(item, LOOSE):
            continue
        if _is_seam(item, PAUSE):
            if start < reach:
                return None
        elif item.kind == ItemKind.SEAM:
            return (
                row
                if start == 0 or source.text[start:reach].strip() or BLANK_LINE.search(source.text, start, reach)
                else None
            )
        elif start + len(item.text) + MARGIN < reach:
            return row
    return None
