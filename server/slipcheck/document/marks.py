"""Which part of which formula each `given` and `ignore` covers. Only these directives depend on lines."""

import re
from bisect import bisect_right
from collections.abc import Iterator

from slipcheck.sources.items import Item, ItemKind, Located

Mark = tuple[int, str, int, int]  # an item, the directive's word, and a span in the item


def first_word(directive: Item) -> str:
    return re.split(r"[\s\[]", directive.text)[0].lower()


def find_marks(items: list[Located]) -> tuple[Mark, ...]:
    marks: list[Mark] = []
    for index, located in enumerate(items):
        if located.item.kind == ItemKind.DIRECTIVE and (word := first_word(located.item)) in ("given", "ignore"):
            covered = [(formula, word, start, end) for formula, start, end in _covered(items, index)]
            marks += covered or [(index, "unused", 0, 0)]
    return tuple(marks)


def _covered(items: list[Located], directive: int) -> Iterator[tuple[int, int, int]]:
    _, source, at, _ = items[directive]
    line_start = source.line_starts[bisect_right(source.line_starts, at) - 1]
    alone = source.text[line_start:at].lstrip().startswith(("%", "<!--", ".. "))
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
