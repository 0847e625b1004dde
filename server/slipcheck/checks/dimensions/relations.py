"""The walk through a passage: each relation, with what the text has stated by then."""

import re
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from slipcheck.checks.dimensions.directives import read_dim, read_units
from slipcheck.checks.dimensions.equations import Comparison, compare, is_dimension_of
from slipcheck.checks.dimensions.inference import Inference, MismatchError, is_lone_logarithm
from slipcheck.checks.dimensions.reading import (
    has_unit_label,
    key_of,
    name_of_quantity,
    other_readings,
    plain_sides,
    plain_step,
)
from slipcheck.checks.dimensions.statements import Statement, Statements, read_statements, stating
from slipcheck.document.account import Account, Judged
from slipcheck.document.step import Sides, Step
from slipcheck.expr import tree
from slipcheck.expr.dimension import Basis, Dimension, Source, unknown
from slipcheck.expr.exact import is_bare
from slipcheck.expr.measures import dimension_named
from slipcheck.expr.tree import Kind, Node
from slipcheck.findings import Label, Span
from slipcheck.languages import GRAMMAR
from slipcheck.lower.lowering import has_integration_constant
from slipcheck.prose import cues
from slipcheck.prose.cues import Cue
from slipcheck.prose.quantity_names import ENGLISH_NAMES
from slipcheck.read.directives import DirectiveError
from slipcheck.sources.items import ItemKind

RESCALING = re.compile(GRAMMAR["rescaling"])
UNIT_QUANTITY = re.compile(r"(?<!per )\bunit (mass|length|radius|charge|speed|density|area|volume|frequency)")
NUMBER_IN_PROSE = re.compile(r"(?<![\w.])\d[\d.,]* ?-?(?:[ck]?m|k?g|s|ft|lb|[a-z]*(?:met|gram|sec|feet|inch|lit))\b")
BARE_NUMBER = re.compile(r"\$\d[\d.,]*\$")


class Setting(NamedTuple):
    """How the text treats units at one place."""

    system: str = ""  # from a directive
    normalized: tuple[Dimension | str, ...] = ()  # the quantities and symbols that it sets to 1
    numerical: bool = False  # it gives numbers, so that any coefficient may stand for a quantity
    rescaled: bool = False  # it has made its variables dimensionless


@dataclass(eq=False)
class Relation:
    position: int  # in `Account.judged`
    judged: Judged
    step: Step  # as it is read for dimensions
    sides: Sides
    chain: int  # the position of its chain's first link
    setting: Setting
    statements: Statements
    head: Node | None = None  # the first side of its chain, if it is a later link

    @property
    def item(self) -> int:
        return self.judged.item

    @property
    def stretch(self) -> int:
        return self.statements.stretches[self.item]

    def key(self, node: Node) -> str:
        return key_of(node, self.statements)

    @cached_property
    def members(self) -> Sides:
        return (self.head, *self.sides) if self.head else self.sides

    @cached_property
    def names(self) -> list[str]:
        return names_in(self.members, self.statements)

    @cached_property
    def has_lone_logarithm(self) -> bool:
        return is_lone_logarithm(self.sides) and not any(map(has_integration_constant, self.sides))

    @cached_property
    def expressions(self) -> list[Statement]:
        """What is stated of expressions in it, such as `\\dot m` and `k_B T`."""
        return [own for own in self.statements.expressions_at(self.item) if own.subject.free.issubset(self.names)]


@dataclass
class Walk:
    statements: Statements
    relations: list[Relation] = field(default_factory=list)
    printed: dict[int, tuple[Setting, Comparison]] = field(default_factory=dict)  # by position
    problems: list[Label] = field(default_factory=list)
    setting: Setting = field(default_factory=Setting)


def names_in(nodes: Sides, statements: Statements) -> list[str]:
    calls = tree.find(Kind.CALL, *nodes)
    heads = {id(own.children[0]) for own in calls}
    named = [own for own in tree.find(Kind.SYMBOL, *nodes) if id(own) not in heads]
    return list(
        dict.fromkeys(
            key_of(own, statements) for own in (*named, *(Node(Kind.CALL, "", own.children) for own in calls))
        )
    )


def walk_passage(account: Account) -> Walk:
    walk = Walk(read_statements(account))
    directives = {index: (name, rest) for index, name, rest in account.directives if name in ("dim", "units")}
    claims: dict[int, list[int]] = {}
    for position, judged in enumerate(account.judged):
        claims.setdefault(judged.item, []).append(position)
    stretches, chain, heads = walk.statements.stretches, 0, dict[tuple[int, int], int]()
    for index in range(account.passage.distant, len(stretches)):
        if stretches[index] != stretches[index - 1]:
            walk.setting = walk.setting._replace(numerical=False, rescaled=False)
        _read_words(walk, account, index, index in claims)
        if index in directives:
            _directive(walk, account, index, *directives[index])
        for position in claims.get(index, ()):
            step = account.judged[position].step
            # A formula in the words between two rows interrupts their chain.
            key = (index, step.link.chain)
            chain = heads[key] = heads.get(key, chain) if step.is_later else position
            _claim(walk, account, position, chain)
    return walk


def _read_words(walk: Walk, account: Account, index: int, is_claim: bool) -> None:
    """Take in the words before an item, and those after a claim in its sentence."""
    prose, item, setting = account.prose, account.passage.items[index], walk.setting
    end = min(prose.sentence(index)[1], prose.offsets[index] + 200) if is_claim else prose.offsets[index]
    words = prose.text[prose.offsets[index - 1] if index else 0 : end]
    is_number = item.kind == ItemKind.INLINE and BARE_NUMBER.fullmatch(item.text)
    units = UNIT_QUANTITY.findall(cues.plain(item.prose)) if "unit " in words else []
    walk.setting = Setting(
        setting.system,
        (*setting.normalized, *(dimension_named(ENGLISH_NAMES[name]) for name in units)),
        bool(
            setting.numerical or is_number or NUMBER_IN_PROSE.search(words) or re.search(r"\\(?:SI|qty)\{", item.prose)
        ),
        bool(setting.rescaled or RESCALING.search(words)),
    )


def _directive(walk: Walk, account: Account, index: int, name: str, rest: str) -> None:
    item = account.passage.items[index]
    try:
        if name == "units":
            walk.setting = walk.setting._replace(system=read_units(rest))
        else:
            for symbol, dimension in read_dim(rest, item).items():
                walk.statements.add(stating(symbol, dimension, Source(Basis.DIRECTIVE, symbol, index)))
        walk.setting = walk.setting._replace(rescaled=False)
    except DirectiveError as error:
        walk.problems.append(Label(Span(0, len(item.text), index), str(error)))


def _claim(walk: Walk, account: Account, position: int, chain: int) -> None:
    judged = account.judged[position]
    link, around = judged.step.link, judged.step.cues
    is_hedged = link.left.hedged or (link.right.hedged and not has_unit_label(judged.step, link.right.end))
    if judged.ignored or is_hedged or Cue.MISTAKE in around or link.sign == r"\propto":
        return
    if is_dimension_of(account.judged[chain].step.link.left.run):
        if comparison := compare(account, judged, walk.statements):
            walk.printed[position] = (walk.setting, comparison)
        return
    step = plain_step(judged.step, walk.statements)
    sides = plain_sides(step)
    if sides is None or (Cue.UPDATE in around and sides[0].free <= sides[1].free):
        return
    if _gives_a_value(walk, judged, sides):
        return
    before = walk.relations[-1] if walk.relations and walk.relations[-1].chain == chain else None
    is_plain = (
        before
        and before.item == judged.item
        and (before.head or before.sides[0].size < 4 or not other_readings(before.step))
    )
    head = before.members[0] if before and is_plain else None
    walk.relations.append(Relation(position, judged, step, sides, chain, walk.setting, walk.statements, head))


def _gives_a_value(walk: Walk, judged: Judged, sides: Sides) -> bool:
    """Take note of `m = 2 kg` and `m = 1`, which say anew what a symbol is."""
    step, name, value, setting = judged.step, name_of_quantity(sides[0]), sides[1], walk.setting
    if not name or value.free:
        return False
    if is_bare(value):
        is_one = value == tree.ONE and step.link.sign in ("=", r"\equiv")
        normalized = (*setting.normalized, *[name] * is_one)
        walk.setting = setting._replace(normalized=normalized, numerical=setting.numerical or value != tree.ZERO)
        return True
    stated = walk.statements.about(name, judged.item)
    if (stated and stated.basis == Basis.DIRECTIVE) or step.is_later or len(tree.find(Kind.UNIT, value)) != 1:
        return False
    walk.setting = setting._replace(numerical=True)
    try:
        dimension = Inference(lambda node: unknown()).of(value)
    except MismatchError:
        return True
    if not dimension.unknowns and sides[0].kind == Kind.SYMBOL:
        walk.statements.add(stating(name, dimension, Source(Basis.VALUE, name, judged.item)))
    return True
