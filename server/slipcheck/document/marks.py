"""Which part of which formula each `given` and `ignore` covers. Only these directives depend on lines."""

import re
from bisect import bisect_right
from collections.abc import Iterator

from slipcheck.sources.items import Item, ItemKind, Located

Mark = tuple[int, str, int, int]  # an item, the directive's word, and a span in the item
ONLY = re.compile(r"\w+\s+only((?:\s*`[^`]+`)+)", re.IGNORECASE)
# From a directive to the end of the next line that holds no comment of its own.
NEXT_LINE = re.compile(r"[^\r\n]*(?:[\s>]*+(?:%|<!--|\.\. slipcheck)[^\r\n]*)*[\s>]*[^\r\n]*")


def first_word(directive: Item) -> str:
    return re.split(r"[\s\[]", directive.text)[0].lower()


def find_marks(items: list[Located]) -> tuple[Mark, ...]:
    marks: list[Mark] = []
    for index, located in enumerate(items):
        if located.item.kind == ItemKind.DIRECTIVE and (word := first_word(located.item)) in ("given", "ignore"):
            only = ONLY.match(located.item.text)
            spans = _quoted(items, index, only[1].split("`")[1::2]) if only else _covered(items, index)
            covered = [(formula, word, start, end) for formula, start, end in spans]
            marks += covered or [(index, "unmatched" if only else "unused", 0, 0)]
    return tuple(marks)


def _quoted(items: list[Located], directive: int, quotes: list[str]) -> Iterator[tuple[int, int, int]]:
    """The quoted parts of what it would cover. From a line of its own, it also reaches all of the next line."""
    own, source, at, _ = items[directive]
    spans = list(_covered(items, directive))
    if _is_alone(items[directive]) and (line := NEXT_LINE.match(source.text, at)):
        near = (index for index, other in enumerate(items) if other.source is source and other.item.is_formula)
        spans += [(index, 0, line.end() - items[index].start) for index in near if items[index].start < line.end()]
        spans = [(index, max(start, at + len(own.text) - items[index].start), end) for index, start, end in spans]
    for quote in filter(str.strip, quotes):
        pattern = re.compile(r"\s*".join(map(re.escape, "".join(quote.split()))))
        for index, start, end in dict.fromkeys(spans):
            yield from ((index, *found.span()) for found in pattern.finditer(items[index].item.text, start, end))


def _line_start(directive: Located) -> int:
    return directive.source.line_starts[bisect_right(directive.source.line_starts, directive.start) - 1]


def _is_alone(directive: Located) -> bool:
    return directive.source.text[_line_start(directive) : directive.start].lstrip().startswith(("%", "<!--", ".. "))


def _covered(items: list[Located], directive: int) -> Iterator[tuple[int, int, int]]:
    _, source, at, _ = items[directive]
    line_start, alone = _line_start(items[directive]), _is_alone(items[directive])
    found = False
    for index in range(directive - 1, -1, -1):
        item, own, start, _ = items[index]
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
