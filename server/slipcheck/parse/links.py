"""A formula's rows into chains, and the chains into links: one for each relation sign."""

import re
from bisect import bisect_left
from dataclasses import dataclass, field, replace
from functools import lru_cache

from slipcheck.expr import vocabulary as words
from slipcheck.expr.errors import UnreadableError
from slipcheck.languages import GRAMMAR
from slipcheck.limits import NESTING, LimitError
from slipcheck.parse.brackets import pair_brackets
from slipcheck.parse.lexemes import NOTE, Lexeme
from slipcheck.parse.lexer import lex
from slipcheck.parse.parser import DEPTH_CHANGES, parse
from slipcheck.parse.pieces import Run
from slipcheck.parse.struck import without_struck
from slipcheck.parse.symbols import name_constants, name_symbols
from slipcheck.sources.items import Item, ItemKind
from slipcheck.sources.tex.expand import expand
from slipcheck.sources.tex.tokens import Token, untokenize

ALL_RELATIONS = words.RELATIONS | words.LOOSE_RELATIONS
OPERATORS = words.ADDITIVE | words.MULTIPLICATIVE
PUNCTUATION = frozenset({",", ";", ".", ":", "?"})
CONNECTIVES = {r"\implies": "implies", r"\therefore": "implies", r"\iff": "iff", r"\vee": "or", r"\lor": "or"}
SPOKEN_SIGNS = {r"\forall": " for all ", r"\because": " since ", r"\exists": " for some ", r"\land": " and "}
NEAR_LINKS = 2
# Words that lead on to another statement, or that end in a mark of their own. "Times" and "boxes of" do neither.
PARTING = re.compile(rf"\b{GRAMMAR['parting']}\b|[^\W\d]{{4}}[,:;.!] *$", re.IGNORECASE)
STATEMENT_STARTS = frozenset({"LETTER", "NUMBER", "NAME", "SIGN", "OPEN", "UNARY", "BINARY"})
EXPLAINING = re.compile(rf"\W*{GRAMMAR['where']}\W*", re.IGNORECASE)
PROSE_WORDS = re.compile(rf"\W*{GRAMMAR['prose']}\b", re.IGNORECASE)


@dataclass(frozen=True)
class Side:
    """One member of a chain. A `hedged` one may be cut short or run on, so it is never the ground for an alarm."""

    run: Run
    start: int
    end: int
    error: str = ""
    hedged: bool = False
    noted: bool = False  # a note under a brace gives a part a value, which the next step may use
    missing: bool = False  # nothing stands before the first relation sign
    prose: str = ""  # if it stands in no relation, the text inside the formula just before it


@dataclass(frozen=True)
class Link:
    sign: str
    start: int
    end: int
    left: Side
    right: Side
    chain: int
    position: int  # 0 for the first link of its chain
    joint: str  # what ties the chain to the one before: implies, iff, or, row, beside, system, note or nothing
    prose: str = ""  # text inside the formula, just before the chain
    note: str = ""  # text inside the formula, just after the link
    label: str = ""
    others: tuple[Side, ...] = ()  # the `a` of `a, b > 0`

    @property
    def is_claim(self) -> bool:
        return self.sign in words.RELATIONS


@dataclass(frozen=True)
class Formula:
    links: tuple[Link, ...] = ()
    loose: tuple[Side, ...] = ()  # expressions that stand in no relation
    labels: tuple[str, ...] = ()
    refusal: str = ""  # the limit that the formula exceeds
    modular: bool = False


@dataclass
class Member:
    lexemes: list[Lexeme] = field(default_factory=list)
    hedged: bool = False


@dataclass(eq=False)
class Chain:
    joint: str
    prose: str
    members: list[Member] = field(default_factory=lambda: [Member()])
    signs: list[Lexeme] = field(default_factory=list)
    notes: dict[int, str] = field(default_factory=dict)
    labels: dict[int, str] = field(default_factory=dict)
    others: list[Member] = field(default_factory=list)
    indented: bool = False
    column: int = 0  # of its first sign
    explains: "Chain | None" = None  # the one that it interrupts, and that the next row may go on with


@dataclass
class Layout:
    """The state of a walk through the rows."""

    chains: list[Chain] = field(default_factory=list)
    current: Chain | None = None
    anchors: dict[int, Chain] = field(default_factory=dict)  # the chain that a sign in each column continues
    in_row: list[Chain] = field(default_factory=list)
    column: int = 0
    gap: list[str] = field(default_factory=list)  # the separators since the last mathematics
    prose: str = ""
    joint: str = ""
    system: bool = False
    label: str = ""
    nested: list[tuple[str, list[Token]]] = field(default_factory=list)


@lru_cache(maxsize=8192)
def read_formula(item: Item, near: range | None = None) -> Formula:
    """With `near`, only the links at those offsets are read, and a few on each side.

    The item's prose plays no part, so callers strip it to share the cache.
    """
    try:
        lexemes = name_symbols(pair_brackets(name_constants(lex(expand(item.text, item.macros)))))
        layout = _lay_out(lexemes)
        chains = layout.chains
        for prose, tokens in layout.nested:
            inner = _lay_out(pair_brackets(lex(tokens))).chains
            chains += [replace(chain, joint="note", prose=prose + chain.prose) for chain in inner]
        error = "the formula is unfinished" if item.kind == ItemKind.UNFINISHED else ""
        signs = sorted(sign.start for chain in chains for sign in chain.signs)
        if near is not None:
            signs = signs[
                max(bisect_left(signs, near.start) - NEAR_LINKS, 0) : bisect_left(signs, near.stop) + NEAR_LINKS
            ]
        wanted = set(signs)
        links = [link for number, chain in enumerate(chains) for link in _links(chain, number, error, wanted)]
        loose = tuple(replace(_side(own.members[0], error), prose=own.prose) for own in chains if not own.signs)
    except LimitError as limit:
        return Formula(refusal=str(limit))
    except RecursionError:
        return Formula(refusal=f"the formula is nested deeper than the limit of {NESTING}")
    labels = tuple(lexeme.text for lexeme in lexemes if lexeme.type == "LABEL")
    modular = bool(re.search(r"\\[bp]?mod\b|\bmod(ulo)?\b", item.text))
    return Formula(tuple(sorted(links, key=lambda link: link.start)), loose, labels, "", modular)


def _units(lexemes: list[Lexeme]) -> list[list[Lexeme]]:
    """Lexemes at the top level, each bracket or environment with its contents."""
    units: list[list[Lexeme]] = []
    depth = 0
    for lexeme in lexemes:
        if depth:
            units[-1].append(lexeme)
        else:
            units.append([lexeme])
        depth += DEPTH_CHANGES.get(lexeme.type, 0)
    return units


def _lay_out(lexemes: list[Lexeme]) -> Layout:
    layout = Layout()
    _walk(layout, _units(lexemes))
    _end_row(layout)
    return layout


def _walk(layout: Layout, units: list[list[Lexeme]]) -> None:
    for index, unit in enumerate(units):
        first = unit[0]
        if first.type == "BEGIN" and _is_layout(layout, unit):
            outer, layout.system = layout.system, layout.system or first.text not in words.LAYOUTS
            _walk(layout, _units(unit[1:-1]))
            layout.system = outer
        elif first.text == "(" and _is_remark(layout, unit):
            layout.prose += " for "
            _walk(layout, _units(unit[1:-1]))
        elif first.type == "LABEL":
            layout.label = first.text
        elif first.type == "SIGN" and first.text in ALL_RELATIONS:
            _relation(layout, first, any(own[0].type == "CELL" for own in units[max(index - 1, 0) : index + 2]))
        elif _parts_statements(layout, units, index):
            _speak(layout, first)
            layout.gap.append(first.type)
        elif not _separate(layout, first, _following(units, index)):
            if layout.gap or layout.current is None:
                _resume(layout, units, index)
            assert layout.current is not None
            layout.current.members[-1].lexemes += unit


def _following(units: list[list[Lexeme]], index: int) -> Lexeme | None:
    """The next lexeme, looking past one alignment mark."""
    ahead = [unit[0] for unit in units[index + 1 : index + 3]]
    return next(
        iter(ahead[1:] if ahead and ahead[0].type == "CELL" and ahead[-1].text in ALL_RELATIONS else ahead), None
    )


def _parts_statements(layout: Layout, units: list[list[Lexeme]], index: int) -> bool:
    """Whether words stand between one whole equation and the start of another."""
    text, chain = units[index][0], layout.current
    if text.type != "TEXT" or not PARTING.search(text.text) or not chain or not chain.signs:
        return False
    ahead = _rest_of_row(units, index + 1)
    starts = bool(ahead) and ahead[0].type in STATEMENT_STARTS and ahead[0].text not in OPERATORS | ALL_RELATIONS
    return starts and not _awaits_operand(chain) and any(own.text in ALL_RELATIONS for own in ahead)


def _has_relation(unit: list[Lexeme]) -> bool:
    return any(inner[0].type == "SIGN" and inner[0].text in ALL_RELATIONS for inner in _units(unit[1:-1]))


def _is_remark(layout: Layout, unit: list[Lexeme]) -> bool:
    """Whether a bracket after a relation holds a condition or a reason, and is no factor."""
    after = layout.current is not None and bool(layout.current.signs) and len(unit) > 1
    return after and (unit[1].text == r"\because" or (bool(layout.gap) and _has_relation(unit)))


def _is_layout(layout: Layout, unit: list[Lexeme]) -> bool:
    chain = layout.current
    starts_chain = chain is None or (bool(layout.gap) and bool(chain.members[-1].lexemes))
    return unit[0].text in words.LAYOUTS or (starts_chain and _has_relation(unit))


def _separate(layout: Layout, lexeme: Lexeme, following: Lexeme | None) -> bool:
    """Take note of a lexeme that stands between pieces of mathematics; False if it is none such."""
    type, text = lexeme.type, lexeme.text
    if type in ("ROW", "BREAK"):
        _end_row(layout)
    if type == "CELL":
        layout.column += 1
    if type == "BREAK" or (type in ("TEXT", "WORD") and _is_prose(layout, lexeme, following)):
        _speak(layout, lexeme)
    elif type == "SIGN" and text in SPOKEN_SIGNS:
        layout.prose += SPOKEN_SIGNS[text]
    elif type == "SIGN" and text in CONNECTIVES:
        layout.joint = CONNECTIVES[text]
    elif type not in ("ROW", "CELL", "GAP") and not (type == "SIGN" and text in PUNCTUATION):
        return False
    layout.gap.append(text if type == "SIGN" else type)
    return True


def _is_prose(layout: Layout, text: Lexeme, following: Lexeme | None) -> bool:
    if layout.current is None and text.text.rstrip().endswith((":", "：")):
        return True
    if "$" in text.text or (PROSE_WORDS.match(text.text) and (text.type == "TEXT" or bool(layout.gap))):
        return True
    is_operand = following is not None and (
        following.type == "SCRIPT"
        or (following.type == "OPEN" and not following.spaced and not text.text.endswith(" "))
        or following.text in ALL_RELATIONS | OPERATORS
    )
    if text.type == "WORD" or is_operand:
        return False
    awaited = layout.current is not None and _awaits_operand(layout.current)
    return not awaited and (layout.current is None or bool(layout.gap) or text.text.strip().startswith("("))


def _speak(layout: Layout, text: Lexeme) -> None:
    """Prose inside a formula, and the formulas inside that prose."""
    spoken = "" if text.tokens else text.text
    inner: list[Token] | None = None
    for token in text.tokens:
        if token.text not in ("$", r"\(", r"\)"):
            inner = inner if inner is None else [*inner, token]
            spoken += untokenize([token]) if inner is None else ""
        elif inner is None:
            inner = []
        else:
            layout.nested.append((spoken, inner))
            spoken, inner = spoken + "§", None
    if re.fullmatch(rf"\W*{GRAMMAR['or']}\W*", spoken):
        layout.joint = "or"
    chain = layout.current
    if chain and chain.signs and text.type != "BREAK" and chain in layout.in_row:
        chain.notes[len(chain.signs) - 1] = chain.notes.get(len(chain.signs) - 1, "") + " " + spoken
    layout.prose += " " + spoken


def _end_row(layout: Layout) -> None:
    chain = layout.in_row[0] if layout.in_row else layout.current
    if layout.label and chain:
        chain.labels[max(len(chain.signs) - 1, 0)], layout.label = layout.label, ""
    # A side note's chain must not swallow the row after it.
    if len(layout.in_row) > 1 and layout.in_row[-1].joint == "note":
        layout.current = layout.in_row[0]
    if layout.in_row and layout.in_row[0].explains and not _awaits_operand(layout.in_row[-1]):
        layout.current = layout.in_row[0].explains
    if layout.in_row:
        layout.prose = ""
    layout.column, layout.in_row = 0, []


def _awaits_operand(chain: Chain) -> bool:
    last = chain.members[-1].lexemes
    return last[-1].type == "SIGN" and last[-1].text in OPERATORS if last else bool(chain.signs)


def _relation(layout: Layout, sign: Lexeme, is_aligned: bool) -> None:
    chain = layout.current
    crossed = "ROW" in layout.gap or "BREAK" in layout.gap or layout.gap.count("CELL") > 1
    anchor = layout.anchors.get(layout.column)
    # Within a row, only a chain that starts in this column takes the sign from the one before it.
    if chain and crossed and chain.signs and anchor and (chain not in layout.in_row or anchor.column == layout.column):
        chain = anchor
    # Where words were the left side of the row above, they are that of this row too.
    is_worded = chain and crossed and not chain.members[0].lexemes and chain.prose.strip() and layout.prose.strip()
    if chain is None or is_worded or (layout.joint and not crossed):
        chain = _new_chain(layout)
    elif chain.signs and not chain.members[-1].lexemes and chain.signs[-1].text == sign.text and crossed:
        # The sign that ended a row is repeated on the next.
        chain.signs.pop()
        chain.members.pop()
    if not chain.signs and not is_aligned and _explains_the_row_above(layout, chain):
        chain.joint, chain.explains = "note", layout.chains[-2].explains or layout.chains[-2]
    chain.column = chain.column if chain.signs else layout.column
    chain.signs.append(sign)
    chain.members.append(Member())
    # Only a chain's first sign in a row marks its column; `a &= b &&= c` is one chain, not two columns.
    further = len(chain.signs) > 1 and chain in layout.in_row and chain in layout.anchors.values()
    if not further and not chain.explains and (anchor not in layout.in_row or chain.joint in ("implies", "iff")):
        layout.anchors[layout.column] = chain
    if layout.prose and len(chain.signs) > 1:
        chain.notes[len(chain.signs) - 1] = layout.prose
    _continue(layout, chain)


def _explains_the_row_above(layout: Layout, chain: Chain) -> bool:
    """Whether a row is a "where" clause, set in after the alignment mark that the signs of a chain stand at."""
    is_set_in = chain.joint == "row" and layout.column > 0 and bool(layout.chains[-2].signs)
    return is_set_in and bool(EXPLAINING.fullmatch(chain.prose))


def _continue(layout: Layout, chain: Chain) -> None:
    layout.current, layout.gap, layout.joint, layout.prose = chain, [], "", ""
    if chain not in layout.in_row:
        layout.in_row.append(chain)


def _resume(layout: Layout, units: list[list[Lexeme]], index: int) -> None:
    """Decide whether mathematics after a separator goes on with the current member or starts a chain."""
    chain, gap, first = layout.current, layout.gap, units[index][0]
    if chain is None or layout.joint:
        _new_chain(layout)
        return
    ahead = _rest_of_row(units, index)
    relates = any(lexeme.text in ALL_RELATIONS for lexeme in ahead)
    signed = first.type == "SIGN" and first.text in OPERATORS
    stopped = not PUNCTUATION.isdisjoint(gap) or "TEXT" in gap or "WORD" in gap
    indented = gap[-1] in ("CELL", "GAP") and not chain.indented and "ROW" in gap
    # In `a = \text{the mean of $x$}, b = 2`, the words were the right side.
    is_spoken = not chain.members[-1].lexemes and "TEXT" in gap and not PUNCTUATION.isdisjoint(gap)
    if (_awaits_operand(chain) and not is_spoken) or (
        signed and not stopped and (not relates or not chain.signs or first.text not in ("-", r"\pm") or indented)
    ):
        _continue(layout, chain)
        return
    listed = gap[0] in (",", ";", ":") and not {"ROW", "TEXT", "BREAK"} & {*gap}
    unclear = not stopped and (not relates or not chain.signs or (signed and "CELL" not in {p.type for p in ahead}))
    doubt = unclear or (listed and (not relates or not chain.signs or gap[0] == ":"))
    chain.members[-1].hedged |= doubt
    fresh = _new_chain(layout)
    fresh.members[0].hedged = doubt and not (unclear and not chain.signs and "ROW" in gap)
    if listed and not chain.signs:
        fresh.others, fresh.prose, fresh.joint = [*chain.others, chain.members[0]], chain.prose, chain.joint


def _rest_of_row(units: list[list[Lexeme]], index: int) -> list[Lexeme]:
    ahead = []
    for at in range(index, len(units)):
        first = units[at][0]
        if first.type in ("ROW", "BREAK", "GAP") or first.text in PUNCTUATION or first.text in CONNECTIVES:
            break
        if first.type == "TEXT" and PROSE_WORDS.match(first.text):
            break
        ahead.append(first)
    return ahead


def _new_chain(layout: Layout) -> Chain:
    beside = "beside" if re.fullmatch(rf"\s*|\W*{GRAMMAR['and']}\W*", layout.prose) else "note"
    joint = "system" if layout.system else "" if not layout.chains else beside if layout.in_row else "row"
    chain = Chain(layout.joint or joint, layout.prose, indented=layout.column > 0 and not layout.in_row)
    layout.chains.append(chain)
    _continue(layout, chain)
    return chain


def _links(chain: Chain, number: int, error: str, wanted: set[int]) -> list[Link]:
    signs = {at: sign for at, sign in enumerate(chain.signs) if sign.start in wanted}
    members = list(chain.members)
    for at, lexemes in enumerate(without_struck([member.lexemes for member in members]) if len(members) > 2 else ()):
        members[at] = replace(members[at], lexemes=lexemes)
    sides = {at: _side(member, error) for at, member in enumerate(members) if at in signs or at - 1 in signs}
    others = tuple(_side(member, error) for member in chain.others) if 0 in signs else ()
    if 0 in sides and not chain.members[0].lexemes:
        sides[0] = replace(sides[0], error="the formula starts with its relation sign", missing=True)
    return [
        Link(
            *(sign.text, sign.start, sign.end, sides[at], sides[at + 1], number, at, chain.joint, chain.prose),
            *(chain.notes.get(at, ""), chain.labels.get(at, ""), others if at == 0 else ()),
        )
        for at, sign in signs.items()
    ]


def _side(member: Member, error: str) -> Side:
    kept: list[Lexeme] = []
    hedged, environments, spaced = member.hedged, 0, False
    for index, lexeme in enumerate(member.lexemes):
        environments += (lexeme.type == "BEGIN") - (lexeme.type == "END")
        if lexeme.type in ("GAP", "HEDGE", "LABEL") or (lexeme.type in ("ROW", "CELL") and not environments):
            # A gap inside a bracket may set apart the entries of a row vector.
            inside = lexeme.type == "GAP" and not environments and not spaced
            hedged |= (lexeme.type == "HEDGE" and lexeme.text != NOTE) or (
                inside and member.lexemes[index - 1].type != "SIGN"
            )
            spaced = lexeme.type != "HEDGE"
        else:
            kept.append(lexeme._replace(spaced=True) if spaced else lexeme)
            spaced = False
    start, end = (min(lexeme.start for lexeme in kept), max(lexeme.end for lexeme in kept)) if kept else (0, 0)
    try:
        if error or not kept:
            raise UnreadableError(error or "the formula is unfinished")
        noted = any(own.type == "HEDGE" and own.text == NOTE for own in member.lexemes)
        return Side(parse(kept), start, end, "", hedged, noted)
    except UnreadableError as reason:
        return Side((), start, end, str(reason), hedged)
