"""The index of a document: for each block, the scopes that are open there and the nearest binding of each name.

It is plain data in the parent process. After an edit, whatever is made from unchanged parts is taken over.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from slipcheck.document import outline as scopes
from slipcheck.document.bindings import ARRAY, DESCRIBED, LISTED, Binding, bind, find_bindings, is_claim, mentioned_in
from slipcheck.document.blocks import Block, PlacedBlock, Sources, cut_blocks, edit_blocks
from slipcheck.document.outline import Move, Outline
from slipcheck.document.passages import Described, Passage, Recalled
from slipcheck.prose.sentences import REFERENCE
from slipcheck.sources.items import Document, Item, ItemKind
from slipcheck.sources.source import Change, Source
from slipcheck.sources.tex.extent import used_macros
from slipcheck.sources.tex.packages import read_definitions

LEAD_IN, MOST_RECALLED, RECALLED_PROSE = 40, 48, 200
# One table for the document, one for the section, and one for each local scope that is open.
Table = Mapping[str, Binding | None]
Tables = tuple[Table, ...]


class Effect(NamedTuple):
    """What a stretch of items does to the tables: the first `kept` live on, and each level gains some bindings."""

    outline: Outline  # after it
    kept: int
    gains: Tables

    def on(self, tables: Tables) -> Tables:
        kept = ({**old, **new} if new else old for old, new in zip(tables[: self.kept], self.gains, strict=False))
        return (*kept, *self.gains[self.kept :])


class Walk(NamedTuple):
    """A block, read from a given outline. Its last items are the next block's lead-in, so there is a stop there."""

    outline: Outline
    head: Effect
    tail: Effect
    names: tuple[str, ...]  # that its claims mention
    citations: tuple[str, ...]
    following: str  # the words after it, which may describe its last symbol


class Entry(NamedTuple):
    block: Block
    walk: Walk
    tables: Tables  # at its start
    middle: Tables  # where the next lead-in starts
    after: Tables
    context: "Context"
    passage: Passage
    borrowed: tuple[Item | None, ...]  # the originals of the items before the lead-in proper; None if there is none


class Following(NamedTuple):
    """What comes after a block."""

    words: str = ""
    is_same_section: bool = False


class Context(NamedTuple):
    """All that a passage takes from outside its block."""

    lead: Block | None
    outline: Outline
    tables: Tables
    sought: frozenset[str]  # the keys that were looked up, found or not
    cited: tuple[Item | None, ...]
    following: Following
    folder: str


@dataclass(frozen=True)
class Index:
    sources: Sources
    scanned: Document  # as it was before any edit, for its macros
    settings: tuple[Item, ...]  # the directives from the settings
    blocks: Sequence[PlacedBlock]
    entries: list[Entry] = field(default_factory=list)


def index_document(document: Document, directives: Iterable[str] = (), macros: str = "") -> Index:
    known = read_definitions(macros)
    settings = tuple(Item(ItemKind.DIRECTIVE, text, "", used_macros(text, known)) for text in directives)
    return _linked(Index(document.sources, replace(document, items=[]), settings, list(cut_blocks(document.items))), [])


def edit_index(index: Index, source: Source, change: Change) -> Index | None:
    """None if the edit changes how the rest of the document is read."""
    sources = {**index.sources, source.path: source}
    blocks = edit_blocks(index.blocks, sources, source, change, index.scanned)
    return None if blocks is None else _linked(replace(index, sources=sources, blocks=blocks), index.entries)


def _linked(index: Index, earlier: list[Entry]) -> Index:
    blocks = [placed.block for placed in index.blocks]
    known, current = {entry.block: entry for entry in earlier}, set(blocks)
    replaced = [entry for entry in earlier if entry.block not in current]
    labels: dict[str, Item] = {}
    for block in blocks:
        labels.update(block.labels)
    entries: list[Entry] = []
    for number, block in enumerate(blocks):
        old = known.get(block) or next((own for own in replaced if _is_alike(own.block, block)), None)
        first = blocks[number + 1].items[0] if number + 1 < len(blocks) else None
        following = Following(first.prose, first.text != "section") if first else Following()
        entries.append(_entry(block, entries[-1] if entries else None, old, labels, following, index.settings))
    return replace(index, entries=entries)


def _is_alike(one: Block | None, other: Block | None) -> bool:
    return one is other or bool(one and other and one.items == other.items and one.marks == other.marks)


def _entry(
    block: Block,
    before: Entry | None,
    old: Entry | None,
    labels: Mapping[str, Item],
    following: Following,
    settings: tuple[Item, ...],
) -> Entry:
    outline, tables = (before.walk.tail.outline, before.after) if before else (Outline(), ({}, {}))
    is_walked = old and old.walk.outline == outline and old.walk.following == following.words
    walk = old.walk if old and is_walked else _walk(block.items, outline, following.words)
    if old and walk is old.walk and (tables is old.tables or tables == old.tables):
        tables, middle, after = old.tables, old.middle, old.after
    else:
        middle = walk.head.on(tables)
        after = walk.tail.on(middle)
    lead = before if before and block.items[0].text != "section" else None
    start, seen = (lead.walk.head.outline, lead.middle) if lead else (_at_section(outline), (tables[0], {}))
    cited = tuple([labels.get(name) for name in walk.citations])
    if old and _is_current(old.context, lead and lead.block, start, seen, cited, following):
        if (
            block is old.block
            and tables is old.tables
            and walk is old.walk
            and old.context.lead is (lead and lead.block)
        ):
            return old
        context = old.context._replace(lead=lead and lead.block, tables=seen)
        return Entry(block, walk, tables, middle, after, context, old.passage, old.borrowed)
    recalled, sought = _recall(
        (*walk.names, *(name for item in cited if item for name in mentioned_in(item.text))), seen
    )
    keys = [sort + name for sort in (LISTED, DESCRIBED) for name in walk.names]
    context = Context(lead and lead.block, start, seen, sought.union(keys), cited, following, _data_folder(block))
    passage, borrowed = _passage(block, context, recalled, settings)
    passage = passage._replace(described=_described(keys, seen))
    return Entry(block, walk, tables, middle, after, context, passage, borrowed)


def _described(keys: list[str], tables: Tables) -> tuple[Described, ...]:
    found = ((key.startswith(LISTED), table.get(key)) for key in keys for table in tables)
    return tuple(dict.fromkeys(Described(is_listed, own.item.macros, *own.traits) for is_listed, own in found if own))


def _at_section(outline: Outline) -> Outline:
    return Outline(lasting=outline.lasting, preamble=outline.preamble, is_off=outline.is_off)


def _is_current(
    old: Context,
    lead: Block | None,
    outline: Outline,
    tables: Tables,
    cited: tuple[Item | None, ...],
    following: Following,
) -> bool:
    if not (old.cited == cited and old.following == following and old.outline == outline and _is_alike(old.lead, lead)):
        return False
    changed = ((one, other) for one, other in zip(old.tables, tables, strict=True) if one is not other and one != other)
    return all(one.get(key, key) == other.get(key, key) for one, other in changed for key in old.sought)


def _walk(items: tuple[Item, ...], outline: Outline, following: str) -> Walk:
    found, stop = list(zip(items, find_bindings(items, following), strict=True)), max(len(items) - LEAD_IN, 0)
    head = _effect(found[:stop], outline)
    names = dict.fromkeys(name for item in items if is_claim(item) for name in mentioned_in(item.text))
    text = "".join([item.prose + item.text for item in items])
    citations = dict.fromkeys(name.strip() for listed in REFERENCE.findall(text) for name in listed.split(","))
    return Walk(outline, head, _effect(found[stop:], head.outline), tuple(names), tuple(citations), following)


def _effect(items: list[tuple[Item, list[tuple[str, Binding | None]]]], outline: Outline) -> Effect:
    gains: list[dict[str, Binding | None]] = [{} for _ in range(outline.level + 1)]
    kept = len(gains)

    def follow(moves: list[Move]) -> Outline:
        nonlocal kept
        for opens in (move.opens for move in moves if move.frame.part in scopes.LOCAL):
            gains[:] = [*gains, {}] if opens else gains[:-1]
            kept = min(kept, len(gains))
        return scopes.moved(outline, moves)

    for item, bindings in items:
        outline = scopes.told(follow(scopes.moves_before(outline, item)), item)
        outline = scopes.passed(follow(scopes.moves_at(outline, item)), item)
        for key, binding in bindings if not outline.is_off else ():
            if key.startswith(ARRAY):
                # An array stays one after its example.
                gains[1][key] = gains[0 if len(gains) == 2 else 1][key] = binding
            elif key.startswith(LISTED):
                gains[0][key] = binding
            else:
                bind(gains, key, binding, bool(binding and binding.is_function))
    return Effect(outline, kept, tuple(gains))


def _recall(names: Iterable[str], tables: Tables) -> tuple[list[tuple[int, str, Binding | None]], frozenset[str]]:
    """The bindings of these names at each level, and of the names that those use, with the latter first."""
    pending = list(dict.fromkeys(names))
    found: list[tuple[int, str, Binding | None]] = []
    sought: set[str] = set()
    for name in pending:
        if name in sought or len(found) >= MOST_RECALLED:
            continue
        for key in (name, ARRAY + name):
            sought.add(key)
            own = [(level, key, table.get(key)) for level, table in enumerate(tables) if key in table]
            if bindings := [binding for _, _, binding in own if binding]:
                found += own
                pending += [used for binding in bindings if key == name for used in mentioned_in(binding.item.text)]
    return found[::-1], frozenset(sought)


def _passage(
    block: Block, context: Context, recalled: list[tuple[int, str, Binding | None]], settings: tuple[Item, ...]
) -> tuple[Passage, tuple[Item | None, ...]]:
    lead = context.lead.items[-LEAD_IN:] if context.lead else ()
    cited = [item for item in context.cited if item and item not in block.positions and item not in lead]
    distant = list(dict.fromkeys([*(binding.item for _, _, binding in recalled if binding), *cited]))
    # Each stands in a paragraph of its own, so that no sentence runs on from one to the next.
    items = [item._replace(prose="\n\n" + item.prose[-RECALLED_PROSE:]) for item in distant]
    items += [Item(ItemKind.BOUNDARY, "end")] * bool(distant)
    standing = (*context.outline.preamble, *context.outline.standing)
    borrowed = (*distant, *[None] * (len(items) - len(distant) + len(settings)), *standing)
    count, first = len(items), len(borrowed) + len(lead)
    items += [*settings, *(item._replace(prose="") for item in standing), *lead, *block.items]
    # The words after the last formula belong to the item that follows it.
    words, goes_on = context.following
    items += [Item(ItemKind.BOUNDARY, "end", words)] * bool(words)
    marks = [(first + at, word, start, end) for at, word, start, end in block.marks]
    if context.lead:
        size = len(context.lead.items)
        marks += [(first - size + own[0], *own[1:]) for own in context.lead.marks if own[0] >= size - len(lead)]
    bound = tuple(
        Recalled(distant.index(own.item) if own else -1, level, key, own.traits if own else ())
        for level, key, own in recalled
    )
    outline = context.outline._replace(preamble=(), standing=())
    return Passage(tuple(items), first, count, bound, outline, tuple(marks), context.folder, goes_on), borrowed


def _data_folder(block: Block) -> str:
    """A trajectory is looked for beside the file whose directive names it."""
    naming: Iterable[Path] = (
        own.path for own in block.scanned if own.item.kind == ItemKind.DIRECTIVE and "along" in own.item.text
    )
    return next((str(path.parent) for path in naming), "")
