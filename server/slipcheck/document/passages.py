"""A document cut into passages, the units of work. A passage holds all that its verdicts depend on, and no position."""

import re
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from slipcheck.prose import cues
from slipcheck.prose.sentences import REFERENCE
from slipcheck.prose.unit_systems import unit_topics
from slipcheck.sources.items import Document, Item, ItemKind, Located
from slipcheck.sources.tex.extent import used_macros
from slipcheck.sources.tex.packages import read_definitions

# A long section is cut where its content says, so that an edit does not move the cuts after it.
SHORTEST, LONGEST, CUT_ODDS, LEAD_IN = 160, 400, 48, 40
STANDING = re.compile(r"(?:assume|let|dim|units)\b")
LABEL = re.compile(r"\\label\s*\{([^{}]*)\}")


class Passage(NamedTuple):
    """The first `lead_in` items are only context: standing directives, cited formulas, and the text just before."""

    items: tuple[Item, ...]
    lead_in: int
    cited: int  # how many of the first items are formulas that are cited from here
    topics: frozenset[str]
    marks: tuple[tuple[int, str, int, int], ...]  # for `given`, `ignore` and `off`: an item, the word, and a span in it
    folder: str  # where data files are looked for

    @property
    def has_outside_macros(self) -> bool:
        """If so, nothing may be quoted that could show what they stand for."""
        return any(macro.outside for item in self.items for macro in item.macros)


@dataclass(frozen=True)
class PlacedPassage:
    passage: Passage
    places: tuple[Located | None, ...]  # None for a directive from the settings


def split_passages(document: Document, directives: tuple[str, ...] = (), macros: str = "") -> list[PlacedPassage]:
    items, known = document.items, read_definitions(macros)
    settings = [Item(ItemKind.DIRECTIVE, text, "", used_macros(text, known)) for text in directives]
    labelled = {
        label.strip(): index
        for index, located in enumerate(items)
        if located.item.kind == ItemKind.DISPLAY and r"\label" in located.item.text
        for label in LABEL.findall(located.item.text)
    }
    marks = _marks(items)
    preamble = next((index for index, located in enumerate(items) if located.item.text == "begin document"), 0)
    passages: list[PlacedPassage] = []
    topics: frozenset[str] = frozenset()
    standing: list[int] = []
    for section, start, end in _cuts(items):
        standing = [index for index in standing if index < preamble or index >= section]
        lead = range(max(section, start - LEAD_IN), start)
        text = "".join([item.prose + item.text for item, _, _ in items[start:end]])
        wanted = {labelled.get(name.strip(), start) for names in REFERENCE.findall(text) for name in names.split(",")}
        cited = sorted(index for index in wanted if index < lead.start or index >= end)
        chosen = [*cited, *(index for index in standing if index < lead.start), *lead, *range(start, end)]
        places = [*(items[index] for index in chosen[: len(cited)]), *[None] * len(settings)]
        places += [items[index] for index in chosen[len(cited) :]]
        own = [place.item for place in places if place]
        own[len(cited) : len(cited)] = settings
        if end < len(items):
            # The words after the last formula belong to the item that follows it.
            own.append(Item(ItemKind.BOUNDARY, "end", items[end].item.prose))
        first = len(places) - (end - lead.start)
        spans = tuple((first + i - lead.start, *mark) for i in range(lead.start, end) for mark in marks.get(i, ()))
        folder = _data_folder(items[start:end]) if "along" in text else ""
        passage = Passage(tuple(own), len(places) - (end - start), len(cited), topics, spans, folder)
        passages.append(PlacedPassage(passage, tuple(places)))
        # Item by item, as the fold reads them. Whole passages would fill the cache of `find_topics` as an author types.
        topics = topics.union(*[cues.find_topics(item.prose, cues.LASTING_TOPICS) for item, _, _ in items[start:end]])
        topics |= unit_topics(item for item, _, _ in items[start:end])
        standing += [i for i in range(start, end) if items[i].item.kind == ItemKind.DIRECTIVE and _stands(items[i])]
    return passages


def _data_folder(items: list[Located]) -> str:
    """A trajectory is looked for beside the file whose directive names it."""
    naming = (source for item, source, _ in items if item.kind == ItemKind.DIRECTIVE and "along" in item.text)
    return next((str(source.path.parent) for source in naming), "")


def _stands(directive: Located) -> bool:
    return bool(STANDING.match(directive.item.text))


def _cuts(items: list[Located]) -> Iterator[tuple[int, int, int]]:
    """For each passage: where its section starts, where it starts, and where it ends."""
    section = start = 0
    for index, (item, _, _) in enumerate(items):
        if item.text == "section" and item.kind == ItemKind.BOUNDARY:
            if index > start:
                yield section, start, index
            section = start = index
        elif index - start >= SHORTEST and items[index - 1].item.kind != ItemKind.DIRECTIVE:
            chance = zlib.crc32((item.prose + item.text).encode("utf-8", "replace")) % CUT_ODDS == 0
            fresh = item.text == "paragraph" or (item.text.startswith("begin ") and _starts_afresh(item.text[6:]))
            if fresh or index - start >= LONGEST or (chance and item.kind == ItemKind.DISPLAY):
                yield section, start, index
                start = index
    if start < len(items):
        yield section, start, len(items)


def _starts_afresh(environment: str) -> bool:
    return bool(cues.FRESH_ENVIRONMENT.fullmatch(environment) or cues.EXERCISE_ENVIRONMENT.fullmatch(environment))


def _marks(items: list[Located]) -> dict[int, list[tuple[str, int, int]]]:
    """Which part of which formula each `given`, `ignore` and `off` covers. Only these directives depend on lines."""
    marks: dict[int, list[tuple[str, int, int]]] = {}
    off = False
    for index, (item, _, _) in enumerate(items):
        if item.kind != ItemKind.DIRECTIVE:
            if off and item.is_formula:
                marks.setdefault(index, []).append(("off", 0, len(item.text)))
            continue
        word = re.split(r"[\s\[]", item.text)[0].lower()
        off = word == "off" or (off and word != "on")
        if word in ("given", "ignore"):
            covered = list(_covered(items, index))
            for formula, start, end in covered:
                marks.setdefault(formula, []).append((word, start, end))
            if not covered:
                marks[index] = [("unused", 0, 0)]
    return marks


def _covered(items: list[Located], directive: int) -> Iterator[tuple[int, int, int]]:
    _, source, at = items[directive]
    line_start = source.offset(source.position(at)[0])
    alone = source.text[line_start:at].lstrip().startswith(("%", "<!--"))
    found = False
    for index in range(directive - 1, -1, -1):
        item, own, start = items[index]
        if not item.is_formula:
            continue
        if own is not source or start + len(item.text) <= line_start:
            break
        found = True
        if alone:
            row_end = item.text.find(r"\\", at - start)
            yield index, at - start, len(item.text) if row_end < 0 else row_end
        else:
            row_start = max(item.text.rfind(r"\\", 0, max(line_start - start, 0)), 0)
            yield index, row_start, at - start
    following = (index for index in range(directive + 1, len(items)) if items[index].item.is_formula)
    if not found and (index := next(following, 0)):
        yield index, 0, len(items[index].item.text)
