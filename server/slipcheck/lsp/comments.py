"""Where to insert a directive, so that the document is set as before and no other step is covered."""

import re
from typing import NamedTuple

from lsprotocol import types

from slipcheck.lsp.positions import Page
from slipcheck.lsp.projects import Project, Spot
from slipcheck.sources.formats import format_of
from slipcheck.sources.items import ItemKind, Located

# A line up to its comment. In an address or in verbatim text, `%` starts none.
CODE = re.compile(r"(?:\\(?:url|href)\{[^{}]*\}|\\verb\*?([^a-zA-Z\s]).*?\1|\\.?|[^\\%])*+")
# What puts a line of Markdown into block quotes and list items.
CONTAINERS = re.compile(r"(?:[ \t>]|(?:[-*+]|\d+[.)])[ \t])*")
DELIMITERS = ("$", r"\[", r"\(", r"\begin")
ROLE = re.compile(r"(?:\$|\{math\})`\Z")
MATH_FENCE = re.compile(r"(?<![`~:])[`~:]{3,}+[ \t]*\{?math")
AFTER_FORMULA = re.compile(r"(?:`\$?)?[.,;:]?")
RUNNING_TEXT = re.compile(r"(?![#<]|:::|```|~~~|\$\$).*[\w.,;:)]")
# A quote stays on one line, and holds no comment and no backtick.
UNQUOTABLE = re.compile(r"[\r\n`]|(?<!\\)%")
QUOTE_START = re.compile(r".{24}\S*")


class Slot(NamedTuple):
    """A place for a comment, with what must go around it."""

    offset: int
    before: str = ""
    after: str = ""


def before_step(page: Page, spot: Spot, directive: str) -> list[types.TextEdit]:
    """Ahead of all the formulas on the step's line, which is where a suggested directive was tried."""
    first = spot.place
    for _, other in reversed(list(spot.unit.formulas(page.source.path))):
        if other.start < first.start and other.start + len(other.item.text) > page.line_around(first.start)[0]:
            first = other if other.item.is_formula else first
    if _opener(page) == "%":
        return [_insert(page, _line_above(page, first.start), directive)]
    slot = _before_in_markdown(page, first) if _opener(page) == "<" else None
    return [_insert(page, slot, directive)] if slot else []


def on_steps(project: Project, page: Page, steps: list[Spot], word: str) -> list[types.TextEdit]:
    """`given` or `ignore`. It quotes the steps if it would otherwise cover another claim."""
    if (reach := {"%": _reach_in_latex, "<": _reach_in_markdown}.get(_opener(page))) is None:
        return []
    slots: dict[tuple[Slot, int, int], list[Spot]] = {}
    for spot in steps:
        slots.setdefault(reach(page, spot), []).append(spot)
    edits = []
    for (slot, low, high), own in slots.items():
        signs = {spot.sign for spot in project.spots(page.source.path, low, high) if low <= spot.sign < high}
        quotes = " ".join(f"`{_quote(spot, page.source.text[low:high])}`" for spot in own)
        is_exact = signs <= {spot.sign for spot in own} and not _shares_line(page, own[0])
        edits.append(_insert(page, slot, word if is_exact else f"{word} only {quotes}"))
    return edits


def _opener(page: Page) -> str:
    """That of LaTeX's comments or of Markdown's. Those of reStructuredText cannot stand in running text."""
    return format_of(page.source.path).directive[0]


def _insert(page: Page, slot: Slot, directive: str) -> types.TextEdit:
    # `-->` would end the comment, and spaces mean nothing in mathematics.
    comment = format_of(page.source.path).directive.format(directive.replace("--", "- -"))
    ending = "\r\n" if "\r\n" in page.source.text else "\n"
    return page.edit(slot.offset, slot.offset, (slot.before + comment + slot.after).replace("\n", ending))


def _shares_line(page: Page, spot: Spot) -> bool:
    """Whether its line has a directive already. The steps that one hides are among no spots."""
    start, end = page.line_around(spot.sign)
    return "slipcheck" in page.source.text[start:end].lower()


def _quote(spot: Spot, around: str) -> str:
    """The sign and what follows it, or as much more as tells it from the rest."""
    start, end, _ = spot.finding.extent or spot.finding.span
    text, sign = spot.place.item.text, spot.finding.sign
    left, right = UNQUOTABLE.split(text[start:sign])[-1], UNQUOTABLE.split(text[sign:end])[0]
    choices = [*QUOTE_START.findall(right)[:1], right, left + right]
    squeezed = "".join(around.split())
    return " ".join(next((own for own in choices if squeezed.count("".join(own.split())) == 1), choices[-1]).split())


def _line_above(page: Page, offset: int) -> Slot:
    start, end = page.line_around(offset)
    line = page.source.text[start:end]
    return Slot(start, line[: len(line) - len(line.lstrip(" \t"))], "\n")


def _row_start(page: Page, spot: Spot, line_start: int) -> int:
    """A directive that ends a line covers all of the row with which that begins."""
    places = (place for _, place in spot.unit.formulas(page.source.path) if place.item.is_formula)
    first = next((own for own in places if own.start + len(own.item.text) > line_start), spot.place)
    return min(line_start, first.start + max(first.item.text.rfind(r"\\", 0, max(line_start - first.start, 0)), 0))


def _reach_in_latex(page: Page, spot: Spot) -> tuple[Slot, int, int]:
    """The end of the step's line, or the line above if that has a directive; and the stretch that it would cover."""
    start, end = page.line_around(spot.sign)
    comment = CODE.sub("", page.source.text[start:end], 1)
    if re.match(r"%+\s*slipcheck", comment, re.IGNORECASE):
        return _line_above(page, start), start, end - len(comment)
    return Slot(end - len(comment), "" if comment else " ", " " * bool(comment)), _row_start(page, spot, start), end


def _reach_in_markdown(page: Page, spot: Spot) -> tuple[Slot, int, int]:
    """Just after a formula in a line of text or a table, and above one that is set apart."""
    place, text = spot.place, page.source.text
    end = place.start + len(place.item.text)
    start, (last_start, last_end) = _opening(page, place), page.line_around(end)
    is_first = CONTAINERS.fullmatch(text, page.line_around(start)[0], start)
    is_apart = place.item.kind == ItemKind.DISPLAY and is_first and "|" not in text[end:last_end]
    if is_apart or (last_start > start and (place.item.kind == ItemKind.DISPLAY or r"\\" in place.item.text)):
        slot = _on_own_line(page, start)
        return slot, place.start, max(end, page.line_around(start)[1])
    after = AFTER_FORMULA.match(text, end)
    return Slot(after.end() if after else end), _row_start(page, spot, last_start), end


def _opening(page: Page, place: Located) -> int:
    """The text of a role or a fenced block starts after its marks."""
    text = page.source.text
    if role := ROLE.search(text, max(place.start - 8, 0), place.start):
        return role.start()
    if place.item.text.startswith(DELIMITERS):
        return place.start
    return max((found.start() for found in MATH_FENCE.finditer(text, 0, place.start)), default=place.start)


def _after_containers(page: Page, offset: int) -> int:
    found = CONTAINERS.match(page.source.text, *page.line_around(offset))
    return found.end() if found else offset


def _on_own_line(page: Page, offset: int) -> Slot:
    """The rest of the line moves down, and stays in its quotes and lists."""
    start, content = page.line_around(offset)[0], _after_containers(page, offset)
    margin = "\n" + re.sub(r"[^>\t]", " ", page.source.text[start:content])
    return Slot(offset, margin * (offset > content), margin)


def _before_in_markdown(page: Page, place: Located) -> Slot | None:
    """A comment that starts a line ends the paragraph or table above it, and hides the rest of its line."""
    text, start = page.source.text, _opening(page, place)
    line_start, line_end = page.line_around(start)
    if start > _after_containers(page, start):
        return Slot(start)
    is_in_table = "|" in text[place.start + len(place.item.text) : line_end]
    if line_start and (is_in_table or place.item.kind == ItemKind.INLINE) and not text[line_start:start].strip(" \t>"):
        above = page.line_around(line_start - 1)[1]
        if RUNNING_TEXT.fullmatch(text, _after_containers(page, above), above):
            return Slot(above, " ")
        if is_in_table and text[page.line_around(above)[0] : above].strip(" \t>"):
            return None
    return _on_own_line(page, start)
