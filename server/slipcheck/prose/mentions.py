"""A stretch of text as it is printed, with a mark for each symbol. It parses nothing, so the index can use it too."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from slipcheck.prose.stated_units import BASES, as_unit
from slipcheck.sources.items import Item, ItemKind

# The marks for a symbol, for any other formula, and for the end of a paragraph, an item or a row.
SYMBOL, FORMULA, BREAK = "§", "¤", "¶"
DELIMITERS = re.compile(r"^(?:\$+`?|\\\(|:math:`|\\ensuremath\{)\s*|[\s,.;]{0,80}+(?:`?\$+|\\\)|`)$")
MARKUP = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"[§¤¶]|\\(?:label|index|cite\w*|(?:eq|c|C|auto)?ref|cmidrule|cline)(?:\[[^\]]*\])?\{[^{}]*\}", " "),
        (r"(?:\r\n?+|\n)[ \t]*(?:\r\n?+|\n)|\\\\(?:\[\d[^\[\]]*\])?|\|[ \t]*(?:\r\n?+|\n)|\\tabularnewline", BREAK),
        (r"\\[SP](?![a-zA-Z])", " section "),
        (r"\\nomenclature(?:\[[^\]]*\])?\{|(?:\r\n?+|\n)[ \t]*\* - ", f"{BREAK}&"),
        (r"\\nomunit|\\[hd](?:ot)?fill|\\>|(?:\r\n?+|\n)[ \t]+- |\|", "&"),
        (r"\\(?:SI|qty)(?:\[[^\]]*\])?\{[^{}]*\}|\\num\{[^{}]*\}", "0 "),
        (r"\\(?:emph|text(?:bf|it|sc)|define|mbox)\{([^{}]*)\}", r"\1"),
        (r"(?:\\(?:hline|\w+rule|noindent|q?quad|pause)\b|\\[ ,;]|\*\*|[~\s])+", " "),
    )
]
WIDE = str.maketrans("（）［］：", "()[]:")
RELATION = re.compile(r"[=<>]|\\(?:[lg]eq?|approx|simeq|equiv|in|to|sim|propto|ll|gg)(?![a-zA-Z])")
NUMBER = r"[-+]?\d[\d.,{}]*(?:e[-+]?\d+)?(?: ?\\pi)?(?: ?(?:\\times|\\cdot|×) ?10\^\{?-?\d+\}?)?"
# The unit follows in the text, but its prefix may stand in the formula, as in `$L = 22\,\mu$H`.
VALUED = re.compile(
    rf"(?P<symbol>[^=]{{1,24}}?) ?(?:=|\\approx|\\simeq) ?(?:{NUMBER}|10\^\{{?-?\d+\}}?)(?:\\[, ;]|~)?"
    r"(?P<micro> ?\\mu)?"
)
WITH_UNIT = re.compile(
    r"(?P<symbol>[^=]{1,24}?)(?:\\[, ;]|[~ ]|\\left)*(?P<unit>[\[(] ?\\(?:mathrm|text|si|unit|rm)\b.*)"
)
UPRIGHT = re.compile(r"\\(?:mathrm|text\w*|si|unit|rm|mbox|mathsf|pu)\b")
# The part of a unit that is set as mathematics, as in `W/(m$^2\cdot$K)`.
FRAGMENT = re.compile(
    rf"(?:(?:\{{\}}|1/)?\^\{{?(?:-?\d(?:/\d)?|\\circ)\}}? ?[CF]?|\\cdot ?|\\times ?|\\,|/|_\\odot){{1,4}}|-+|{NUMBER}"
)
BEFORE_ITALICS = re.compile(r"(?:\bin|[(\[]) ?$")
NAMED_IN_ITALICS = re.compile(r"\\Omega|kg|Pa|Hz|mol|Wb|rad|[ck]m\b")
COMPOUND_IN_ITALICS = re.compile(r"/|\^\{-|^m\^")
UNIT_COMES = re.compile(r"(?:\bin|\bunits?(?: of)?|[(\[&\d]|\b[kMm]) ?$")
# A row of a display that only explains a symbol, as `F &= \text{force (N)}`.
EXPLAINED = re.compile(
    r"(?:\\\\|\\begin\{\w+\*?\}(?:\{[lcr@{} ]*\})?)[\s&]*+(?P<symbol>[^&=:\n]{1,24}?)\s*+(?:[=:&~-]\s*+|\\quad\s*+)++"
    r"\\(?:text|mbox)\{(?P<words>[a-zA-Z :(-][^{}]{3,})\}(?P<rest>(?:(?!\\\\|\\end)[^=]){0,60})"
)
LONGEST_SYMBOL, NEAR_ITEMS = 40, 8


class Mention(NamedTuple):
    item: int
    at: int  # where its mark stands in the text
    symbol: str  # as typed; nothing for an equation, where words speak of its left side
    is_valued: bool = False  # it is set to a bare number, so a unit may follow


def read_mentions(items: tuple[Item, ...]) -> tuple[str, list[Mention]]:
    text, mentions = "", []
    for index, item in enumerate(items):
        text += _printed(item.prose)
        if item.kind == ItemKind.BOUNDARY:
            text += BREAK + "&" * (item.text == "item")
        following = items[index + 1].prose[:1] if index + 1 < len(items) else ""
        if _is_italic_letter_for_unit(items, index):
            text += _body(item)
            continue
        for words, symbol in _parts(item, text[-16:], following) if item.is_formula else ():
            if symbol is not None:
                mentions.append(Mention(index, len(text), symbol, words.endswith("0 ")))
            text += words
    return text, mentions


def _body(item: Item) -> str:
    return " ".join(DELIMITERS.sub("", item.text).split())


def _is_italic_letter_for_unit(items: tuple[Item, ...], index: int) -> bool:
    """The `N` of "in $N$" is a unit if the same author writes "in $kg$" close by."""

    def unit_due(item: Item) -> str:
        is_due = item.kind == ItemKind.INLINE and BEFORE_ITALICS.search(item.prose[-8:].rstrip())
        return as_unit(_body(item)) if is_due and not UPRIGHT.search(item.text) else ""

    if len(items[index].text) > len(r"\(N\)") or len(unit_due(items[index])) != 1:
        return False
    near = map(unit_due, items[max(index - NEAR_ITEMS, 0) : index + NEAR_ITEMS])
    return any(re.search(r"kg|Pa|Hz|mol|m ?/ ?s|s\^\{-", own) for own in near)


@lru_cache(maxsize=16384)
def _printed(prose: str) -> str:
    for pattern, replacement in MARKUP:
        prose = pattern.sub(replacement, prose)
    return prose.translate(WIDE)


def _parts(item: Item, before: str, following: str) -> Iterator[tuple[str, str | None]]:
    """The words that stand for a formula, each with the symbol that they mention."""
    if item.kind != ItemKind.INLINE:
        rows = list(EXPLAINED.finditer(item.text)) if re.search(r"\\(?:text|mbox)\{", item.text) else []
        for row in rows:
            yield BREAK + "&", None
            yield f"{SYMBOL}&{_printed((row['words'] + row['rest']).replace('$', ''))}{BREAK}", row["symbol"]
        yield FORMULA + "." * bool(re.search(r"\.\s*(?:\\\]|\$\$|\\end\{\w+\*?\})$", item.text[-40:])), ""
        return
    body = _body(item)
    both = WITH_UNIT.fullmatch(body.replace(r"\right", ""))
    if both and as_unit(both["unit"][1:-1]) and not UPRIGHT.match(body):
        yield f"{SYMBOL} {_printed(both['unit'])}", both["symbol"]
    elif len(body) < 3 * LONGEST_SYMBOL and _is_printed_unit(body, before, following):
        yield "μ" if body == r"\mu" else _printed(body), None
    elif (valued := VALUED.fullmatch(body)) and (following.isalpha() or not valued["micro"]):
        yield f"{SYMBOL} = 0 ", valued["symbol"]
        yield "μ" * bool(valued["micro"]), None
    elif RELATION.search(body) or len(body) > 2 * LONGEST_SYMBOL:
        yield FORMULA, ""
    else:
        yield (SYMBOL, body) if len(body) <= LONGEST_SYMBOL else (FORMULA, None)


def _is_printed_unit(body: str, before: str, following: str) -> bool:
    """Italic letters are a unit only where one is due, and only if they could hardly be a symbol."""
    if FRAGMENT.fullmatch(body) or (body == r"\mu" and following.isalpha() and following.isascii()):
        return True
    if re.search(r"dimensions?(?: of| is| are|:)? ?$", before) and BASES.fullmatch(body):
        return True
    unit = re.sub(rf"^{NUMBER}(?:\\[, ;]|~)*|^\\(?:SI|qty)\{{[^{{}}]*\}}|^[\[(](?=.*[\])]$)(.*).$", r"\1", body)
    if UPRIGHT.search(body) or body.startswith((r"\SI", r"\qty")):
        return bool(as_unit(unit)) and not re.match(r"[a-zA-Z][\s\\]|\\(?:psi|nu)\b", body)
    if not UNIT_COMES.search(before) or (before.endswith("& ") and BREAK in before[-4:]):
        return False
    is_named = NAMED_IN_ITALICS.match(unit) and not re.search(rf"{BREAK}[ &\[]*$", before)
    is_compound = BEFORE_ITALICS.search(before) and COMPOUND_IN_ITALICS.search(unit)
    return bool((is_named or is_compound or before.endswith("measured in ")) and as_unit(unit))
