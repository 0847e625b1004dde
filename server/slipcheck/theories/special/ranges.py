"""What a handbook prints beside a formula: `n=0,1,2,\\dots`, `\\Re z\\gtrless0`, `0<\\Re z<1`, `z=x+iy`."""

import math
import re
from dataclasses import replace
from typing import NamedTuple

from slipcheck.document.account import Account
from slipcheck.document.step import Sides, Step, try_reading
from slipcheck.expr import tree
from slipcheck.expr import vocabulary as words
from slipcheck.expr.exact import exact_value
from slipcheck.expr.facts import Fact, Facts, relate
from slipcheck.expr.functions import FUNCTIONS
from slipcheck.expr.symbols import Trait
from slipcheck.expr.tree import Kind, Node
from slipcheck.parse.links import Formula, Link, read_formula
from slipcheck.parse.pieces import Run, spell
from slipcheck.read.members import read_quietly
from slipcheck.sources.items import Item, ItemKind

PAIRED = {r"\gtrless": ">", r"\lessgtr": "<"}
# What the usual check makes no use of: paired relations, a list, an upper bound in a chain, or a substitution.
BESIDE = re.compile(
    r"(?s).*?(?:gtrless|lessgtr|,\s*\\[lc]?dots|\bz\s*=)|(?>.*?(?:<|\\le)){2}|[^,]*+,[^=]*+=.*\\(?:mathrm\{i\}|tan)"
)
ENDLESS = re.compile(r"gtrless|lessgtr|,\s*\\[lc]?dots\W*$")
Z, X, Y = map(tree.symbol, "zxy")
CARTESIAN = Fact("=", Z, tree.add(X, tree.multiply(tree.IMAGINARY, Y)))
# The rows whose last argument, or else whose first, counts something.
COUNTED_LAST = frozenset({"bernoullinumber", "eulernumber", "harmonicnumber"})
COUNTED_FIRST = frozenset(
    [
        "bernoullipoly",
        "eulerpoly",
        "polygamma",
        "rising",
        "lambertbranch",
        "laguerre",
        "genlaguerre",
        "gegenbauer",
        "jacobipoly",
    ]
)


class Ranges(NamedTuple):
    traits: tuple[Trait, ...] = ()
    conditions: tuple[Fact, ...] = ()
    definitions: tuple[Fact, ...] = ()


class Sentence(NamedTuple):
    """The lists and paired relations that are formulas of their own in a claim's sentence."""

    items: tuple[Item, ...]


def gather(account: Account, index: int, link: Link) -> Sentence | None:
    if link.sign != "=" or account.passage.items[index].kind != ItemKind.DISPLAY:
        return None
    others = (account.passage.items[at] for at in account.prose.neighbours(index) if at != index)
    items = tuple(own._replace(prose="") for own in others if own.kind == ItemKind.INLINE and ENDLESS.search(own.text))
    return Sentence(items) if items else None


def in_sentence(step: Step) -> tuple[Item, ...]:
    sentence = step.lexicon.gathered_as(Sentence)
    return sentence.items if sentence else ()


def stated_beside(step: Step) -> Ranges:
    formula = read_formula(step.formula)
    found = [_of_link(link, formula, step) for link in _side_links(formula, step.link)]
    runs = [side.run for side in formula.loose if side.start > step.link.start]
    for other in map(read_formula, in_sentence(step)):
        found += [_of_link(link, other, step) for link in other.links]
        runs += [side.run for side in other.loose]
    return Ranges(
        tuple(trait for own in found for trait in own.traits),
        (*(fact for own in found for fact in own.conditions), *(fact for run in runs for fact in _paired(run))),
        tuple(fact for own in found for fact in own.definitions),
    )


def _side_links(formula: Formula, claim: Link) -> list[Link]:
    """The links after a claim in its row, or after the last row."""
    later = [link for link in formula.links if link.chain > claim.chain]
    beside = [link for link in later if link.joint in ("beside", "note")]
    return beside if beside == later[: len(beside)] else []


def _of_link(link: Link, formula: Formula, step: Step) -> Ranges:
    sides = try_reading((link.left, link.right), step.lexicon)
    if sides is None or not sides[0].free | sides[1].free:
        return Ranges()
    if link.sign in words.ORDERS:
        is_finite = tree.INFINITY not in map(tree.unsigned, sides)
        names = [side for side in sides if side.kind == Kind.SYMBOL]
        return Ranges(conditions=(relate(link.sign, sides),)) if is_finite else Ranges(_traits(names, "real"))
    if link.sign != "=" or sides[0].kind != Kind.SYMBOL or link.position:
        return Ranges()
    end = min((own.left.start for own in formula.links if own.left.start > link.right.start), default=math.inf)
    listed = [side.run for side in formula.loose if link.right.start < side.start < end]
    if any(spell(run) == r"\dots" for run in listed):
        names = [node for side in link.others if (node := read_quietly(side.run))]
        return _enumeration([*names, sides[0]], [link.right.run, *listed])
    defines = sides[1].free and sides[0].text not in sides[1].free and not listed
    return Ranges(definitions=(relate("=", sides),)) if defines else Ranges()


def _traits(names: list[Node], *traits: str) -> tuple[Trait, ...]:
    return tuple(Trait(name.text, trait) for name in names for trait in traits)


def _enumeration(names: list[Node], members: list[Run]) -> Ranges:
    """Whole numbers in steps of one or two, or `0, \\pm1, \\pm2` and so on."""
    gap = next(at for at, run in enumerate(members) if spell(run) == r"\dots")
    if any(run[0].is_sign((r"\pm",)) for run in members[:gap] if run):
        nonzero = (Fact(r"\ne", name, tree.ZERO) for name in names if spell(members[0]) != "0")
        return Ranges(_traits(names, "integer", "real"), tuple(nonzero))
    nodes = [read_quietly(run) for run in members[:gap]]
    values = [value for node in nodes if node and (value := exact_value(node)) is not None and value.denominator == 1]
    step = values[1] - values[0] if len(values) > 1 else 1
    if (
        len(values) < gap
        or abs(step) not in (1, 2)
        or any(own != values[0] + at * step for at, own in enumerate(values))
    ):
        return Ranges()
    parity = [("even", "odd")[int(values[0]) % 2]] * (abs(step) == 2)
    ends = [tree.number(values[0]), *filter(None, map(read_quietly, members[gap + 1 :][-1:]))]
    signs = (r"\ge", r"\le")[:: 1 if step > 0 else -1]
    bounds = (Fact(sign, name, end) for name in names for sign, end in zip(signs, ends, strict=False))
    return Ranges(_traits(names, "integer", *parity), tuple(bounds))


def _paired(run: Run) -> tuple[Fact, ...]:
    """The upper relation goes with the upper sign of each `\\pm`."""
    at = next((at for at, piece in enumerate(run) if piece.text in PAIRED), None)
    sides = [] if at is None else [node for part in (run[:at], run[at + 1 :]) if (node := read_quietly(part))]
    if at is None or len(sides) != 2:
        return ()
    return (Fact(PAIRED[run[at].text], Node(Kind.PLUS_MINUS, "+", (tree.subtract(*sides),)), tree.ZERO),)


def is_cartesian(sides: Sides, facts: Facts) -> bool:
    """Whether a function of `z` is given in terms of `x` and `y`, of which the text says nothing."""
    left, right = sides
    is_function = any(FUNCTIONS[call.text].flint and call.free == {"z"} for call in tree.find(Kind.FUNCTION, left))
    is_split = is_function and left.free == {"z"} and bool(right.free) and right.free <= {"x", "y"}
    return is_split and not any("z" in fact.free for fact in (*facts.definitions, *facts.equations))


def with_ranges(facts: Facts, ranges: Ranges, sides: Sides) -> Facts:
    """The facts in scope, with what stands beside the formula and what its functions need."""
    names = sides[0].free | sides[1].free
    calls = tree.find(Kind.FUNCTION, *sides)
    counts = [
        call.children[-(call.text in COUNTED_LAST)] for call in calls if call.text in COUNTED_LAST | COUNTED_FIRST
    ]
    counts += [case.children[0] for case in tree.find(Kind.RELATION, *sides) if case.text == "="]
    counters = {name for count in counts for name in count.free & names & words.INDEX_LETTERS}
    traits = [Trait(name, "integer") for name in sorted(counters) if not facts.symbols[name].traits]
    definitions = [fact for fact in ranges.definitions if fact.name in names and fact.left not in sides]
    definitions += [CARTESIAN] * (not definitions and is_cartesian(sides, facts))
    parts = {name for fact in definitions if fact.left == Z for name in fact.right.free & {"x", "y"}}
    traits += [Trait(name, "real") for name in sorted(parts)]
    defined = {fact.name for fact in definitions}
    return replace(
        facts,
        definitions=(*(fact for fact in facts.definitions if fact.name not in defined), *definitions),
        equations=(),
        conditions=tuple(dict.fromkeys((*facts.conditions, *ranges.conditions))),
        symbols=facts.symbols.declare([*traits, *ranges.traits]),
    )
