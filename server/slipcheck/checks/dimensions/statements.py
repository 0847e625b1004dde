"""What the text states of dimensions, and for how long that holds."""

import re
from dataclasses import dataclass, field
from enum import IntEnum
from typing import NamedTuple

from slipcheck.checks.dimensions.reading import name_of_quantity, read_described, symbol_name
from slipcheck.document.account import Account
from slipcheck.expr import tree
from slipcheck.expr.dimension import Basis, Dimension, Source
from slipcheck.expr.measures import dimension_named, size_of
from slipcheck.expr.tree import Node
from slipcheck.expr.unit_names import parse_unit
from slipcheck.expr.vocabulary import core_letter
from slipcheck.languages import GRAMMAR
from slipcheck.prose.quantities import Description, describe_symbols
from slipcheck.prose.quantity_names import CONSTANTS, NAMES, QUANTITIES
from slipcheck.sources.items import ItemKind

EXPLAINING = re.compile(rf"\W*(?:{GRAMMAR['here']}|{GRAMMAR['where']})\b")
# A name is trusted for this many items, since a letter may be reused with no warning. Then it is a hint.
TRUSTED_FOR = 40


class Trust(IntEnum):
    """How sure a symbol's dimension is."""

    HINTED = 0  # by a name beside an unusual letter
    USUAL = 1  # the letter has that meaning in the field
    INFERRED = 2  # from one other equation
    BORNE_OUT = 3  # by two of these
    CONFIRMED = 4  # by more
    NAMED = 5
    STATED = 6


class Statement(NamedTuple):
    subject: Node  # a symbol, or an expression such as `\dot m`
    dimension: Dimension | None  # None if the words say that it is something we don't know
    trust: Trust = Trust.HINTED
    item: int = -1  # from which it holds; -1 if it comes from before the passage
    is_listed: bool = False
    is_scaled: bool = False  # its unit is not that of SI, so a formula may relate the bare numbers
    is_explained: bool = False
    is_ansatz: bool = False  # a constant that its formula brings in, whatever the letter was before
    as_weight: Dimension | None = None  # its dimension if the pounds in its unit are those of force

    @property
    def name(self) -> str:
        return name_of_quantity(self.subject)

    @property
    def basis(self) -> Basis | None:
        return next((own.basis for own in self.dimension.sources), None) if self.dimension else None


def stating(name: str, dimension: Dimension, source: Source) -> Statement:
    return Statement(tree.symbol(name), Dimension(dimension.powers).citing(source), Trust.STATED, source.item)


@dataclass
class Statements:
    """Each symbol's statements in the order of the text. A *stretch* is an example, an item or a subsection."""

    stretches: list[int]  # for each item
    declared: dict[str, list[Statement]] = field(default_factory=dict)
    told: dict[str, list[Statement]] = field(default_factory=dict)
    of_expressions: list[Statement] = field(default_factory=list)
    displays: list[int] = field(default_factory=list)

    def add(self, statement: Statement) -> None:
        if statement.name:
            table = self.declared if statement.basis == Basis.DIRECTIVE else self.told
            table.setdefault(statement.name, []).append(statement)
            table[statement.name].sort(key=lambda own: own.item)
        elif statement.dimension and statement.trust >= Trust.NAMED:
            self.of_expressions.append(statement)

    def __contains__(self, name: object) -> bool:
        return name in self.declared or (
            isinstance(name, str) and any(own.dimension for own in self.told.get(name, ()))
        )

    @property
    def has_printed(self) -> bool:
        return any(own.basis == Basis.PRINTED for told in self.told.values() for own in told)

    def renewals(self, name: str) -> list[int]:
        """The items at which a letter is taken for a new constant."""
        return [own.item for own in self.told.get(name, ()) if own.is_ansatz]

    def about(self, name: str, item: int) -> Statement | None:
        """The one that holds at an item, trusted less if it stands far away."""
        declared = [own for own in self.declared.get(name, ()) if own.item <= item]
        if declared or name not in self.told:
            return declared[-1] if declared else None
        found = None
        for own in self.told[name]:
            if own.item <= item:
                found = own if found is None or self._replaces(own, found) else found
            elif own.dimension and self._looks_back(own, found, item):
                return own if self._is_next(own, item) else own._replace(trust=min(own.trust, Trust.BORNE_OUT))
        return found and self._aged(found, item)

    def _replaces(self, new: Statement, old: Statement) -> bool:
        if old.dimension is None or old.trust == Trust.HINTED:
            return True
        is_near = old.item >= 0 and self.stretches[old.item] == self.stretches[new.item]
        # "$\eta$ is the viscosity of the oil" adds to a unit that was given just before, and takes nothing back.
        if old.trust == Trust.STATED and new.trust < Trust.STATED and is_near and new.item - old.item < TRUSTED_FOR:
            is_same_display = not any(old.item <= at < new.item for at in self.displays)
            return not is_same_display and new.dimension != old.dimension and (new.is_explained or new.trust > 0)
        if new.dimension == old.dimension:
            return new.trust >= old.trust or not (is_near or old.is_listed)
        return new.is_explained or new.trust > Trust.HINTED or old.trust < Trust.STATED

    def _looks_back(self, later: Statement, found: Statement | None, item: int) -> bool:
        if found and found.dimension and (found.item >= 0 or not self._is_next(later, item)):
            return False
        return self.stretches[later.item] == self.stretches[item] or later.is_listed or self._is_next(later, item)

    def _is_next(self, later: Statement, item: int) -> bool:
        """Whether it follows the formula, and leads up to no other."""
        following = next((at for at in self.displays if at > item), None)
        is_close = later.is_listed or self.stretches[later.item] == self.stretches[item]
        return is_close and later.item - item < TRUSTED_FOR and (following is None or later.item + 4 < following)

    def _aged(self, own: Statement, item: int) -> Statement | None:
        is_near = own.item >= 0 and self.stretches[own.item] == self.stretches[item]
        if own.dimension is None:
            return own if is_near or own.is_explained else None
        if own.is_listed or own.basis == Basis.CONSTANT:
            return own if own.item >= 0 else own._replace(trust=min(own.trust, Trust.NAMED))
        if is_near and (own.basis == Basis.UNIT or item - own.item <= TRUSTED_FOR):
            return own
        return own._replace(trust=min(own.trust, Trust.CONFIRMED if own.basis == Basis.UNIT else Trust.BORNE_OUT))

    def expressions_at(self, item: int) -> list[Statement]:
        near = (own for own in self.of_expressions if own.is_listed or self.stretches[own.item] == self.stretches[item])
        return [own for own in near if own.item <= item or self._is_next(own, item)]


def read_statements(account: Account) -> Statements:
    """Those of the prose. The formulas add theirs as they are walked."""
    passage = account.passage
    displays = [at for at, item in enumerate(passage.items) if item.kind == ItemKind.DISPLAY and at >= passage.distant]
    statements = Statements(_stretches(account), displays=displays)
    for own in passage.described:
        for subject in read_described(own.symbol, own.macros):
            description = Description(own.symbol, -1, own.unit, own.words, own.is_listed, is_explained=True)
            if name_of_quantity(subject):
                statements.add(_statement(subject, description))
    for description in describe_symbols(passage.items[passage.distant :]):
        description = description._replace(item=description.item + passage.distant)
        for subject in _subjects(account, description):
            statements.add(_statement(subject, description)._replace(item=_start(account, description, displays)))
    return statements


def _stretches(account: Account) -> list[int]:
    """A list of symbols is one with the text around it, so a stretch ends only between two equations."""
    resets, claims = set(account.resets), {own.item for own in account.judged}
    stretches, count, has_claim, last = [], 0, False, max(claims, default=0)
    for index, item in enumerate(account.passage.items):
        is_heading = item.text.startswith(("section", "paragraph"))
        if index in resets and ((has_claim and index < last) or is_heading):
            count, has_claim = count + 1, False
        has_claim |= index in claims and item.kind == ItemKind.DISPLAY
        stretches.append(count)
    return stretches


def _subjects(account: Account, description: Description) -> tuple[Node, ...]:
    if description.symbol:
        return read_described(description.symbol, account.passage.items[description.item].macros)
    names = (symbol_name(link.left) for link in account.formulas[description.item].links[:1])
    return tuple(tree.symbol(name) for name in names if name)


def _start(account: Account, description: Description, displays: list[int]) -> int:
    """A "where" clause, or a list that starts so, speaks of the formulas before it."""
    prose, items, item = account.prose, account.passage.items, description.item
    first = max(prose.first_item(item), account.passage.distant)
    first += items[first].kind == ItemKind.BOUNDARY and first < item
    last = next((at for at in reversed(displays) if at < first), None)
    if last is None:
        return first
    start = prose.sentence(item)[0]
    between = prose.text[prose.offsets[last] + 1 : start].strip(" .,¶")
    if description.is_listed:
        return last if EXPLAINING.match(between) and item - last < TRUSTED_FOR else first
    has_display = any(prose.sentence(at)[0] == start for at in displays)
    return last if not between and EXPLAINING.match(prose.text, start) and not has_display else first


def _statement(subject: Node, description: Description) -> Statement:
    name = name_of_quantity(subject)
    own = Statement(subject, None, Trust.HINTED, description.item, description.is_listed)
    own = own._replace(is_explained=description.is_explained, is_ansatz=description.is_ansatz)
    if not description.unit:
        return own
    if description.words:
        unit, basis, words, trust = _named(name, description)
    else:
        unit, words, trust = description.unit, "", Trust.STATED
        basis = Basis.VALUE if description.is_valued else Basis.UNIT
    factors = () if description.words else parse_unit(unit) or ()
    dimension = dimension_named(unit).citing(Source(basis, name, description.item, words))
    pounds = sum(factor.power for factor in factors if factor.name in ("pound", "ounce"))
    return own._replace(
        dimension=dimension,
        trust=trust,
        is_scaled=basis == Basis.UNIT and size_of(factors) != 1,
        as_weight=dimension * dimension_named("m/s^2") ** pounds if pounds else None,
    )


def _named(name: str, description: Description) -> tuple[str, Basis, str, Trust]:
    words = description.words
    for title, constant in CONSTANTS.items():
        if name in constant.symbols and re.fullmatch(constant.words, words):
            return constant.unit, Basis.CONSTANT, title, Trust.STATED
    letter = core_letter(name.removeprefix(r"\Delta ").removeprefix(r"\delta "))
    usual = [QUANTITIES[key].unit for key in NAMES.get(words, ()) if letter in QUANTITIES[key].letters]
    is_sure = (usual or words not in NAMES) and r"\hat" not in name and name
    return (usual or [description.unit])[0], Basis.PROSE, words, Trust.NAMED if is_sure else Trust.HINTED
