"""What TeX does and browsers don't: bold and script letters, space around `sin`, and breaks in a long formula."""

import unicodedata
from collections.abc import Iterator
from functools import cache
from itertools import chain
from xml.etree.ElementTree import Element

SCRIPTED = frozenset({"msub", "msup", "msubsup", "munder", "mover", "munderover"})
CLOSING, BARS = frozenset(")]}⟩⌋⌉!′"), frozenset("|‖/")
SIGNS = frozenset("+−±∓")
BREAKS = SIGNS | frozenset("=≈≃≡≤≥<>×")
THIN = "0.167em"
LONGEST_GROUP = 30  # in characters


def styled(text: str, variant: str) -> str:
    """Chromium ignores `mathvariant`, so each letter becomes the Unicode one of that style."""
    letters = _styled_letters()
    # No digit is italic.
    return "".join(
        letters.get((variant, own)) or letters.get((variant.removesuffix("-italic"), own), own) for own in text
    )


@cache
def _styled_letters() -> dict[tuple[str, str], str]:
    letters = {}
    for letter in map(chr, chain(range(0x2102, 0x2135), range(0x1D400, 0x1D800))):
        kind, _, plain = unicodedata.decomposition(letter).partition(" ")
        words = unicodedata.name(letter, "").lower().replace("black-letter", "fraktur").split()
        styles = ("bold", "sans-serif", "italic", "script", "fraktur", "double-struck", "monospace")
        if kind == "<font>" and (style := "-".join(own for own in styles if own in words)):
            letters[style, chr(int(plain, 16))] = letter
    return letters


def space_row(row: Element) -> None:
    children = list(row)
    row[:] = []
    for before, child in zip([None, *children], children, strict=False):
        if child.tag == "mo" and child.text in BARS:
            child.attrib |= {"lspace": "0", "rspace": "0"}
        elif child.tag == "mo" and child.text in SIGNS:
            child.set("form", "infix" if before is not None and _ends_operand(before) else "prefix")
        if before is not None and _needs_space(before, child):
            row.append(Element("mspace", width=THIN))
        row.append(child)


def _ends_operand(element: Element) -> bool:
    own = _base(element)
    return own.tag != "mo" or own.text in CLOSING | BARS - {"/"}


def _needs_space(before: Element, after: Element) -> bool:
    if "mspace" in (before.tag, after.tag):
        return False
    first = after[0] if after.tag == "mrow" and len(after) else after
    return (_is_function(after) and _ends_operand(before)) or (_is_function(before) and first.tag != "mo")


def _is_function(element: Element) -> bool:
    own = _base(element)
    return own.tag == "mi" and len(own.text or "") > 1 and (own.text or "").isalpha()


def _base(element: Element) -> Element:
    is_wrapper = element.tag in SCRIPTED or (element.tag == "mrow" and len(element) == 1)
    return _base(element[0]) if is_wrapper and len(element) else element


def pieces(row: Element) -> list[list[Element]]:
    """The stretches between which a line may break: each starts with a sign."""
    found: list[list[Element]] = [[]]
    for child in _opened(row):
        if child.tag == "mo" and child.text in BREAKS and child.get("form") != "prefix" and found[-1]:
            child.set("form", "infix")
            found.append([])
        found[-1].append(child)
    return found


def _opened(row: Element) -> Iterator[Element]:
    for child in row:
        is_long = child.tag == "mrow" and (len(row) == 1 or len("".join(child.itertext())) > LONGEST_GROUP)
        # Brackets stretch only to the piece that they are in, so those of a matrix must stay with it.
        yield from _opened(child) if is_long and (len(row) == 1 or child.find("mtable") is None) else (child,)
