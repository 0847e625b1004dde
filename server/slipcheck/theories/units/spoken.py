"""Units that follow a value in words, as in "$a = 2$ km". The value is then a bare number to every later step."""

import re
from collections.abc import Mapping
from fractions import Fraction
from itertools import combinations

from slipcheck.checks.trials import Trial
from slipcheck.expr import tree
from slipcheck.expr.facts import is_value
from slipcheck.expr.measures import dimension_of, size_of
from slipcheck.expr.symbols import Trait
from slipcheck.expr.tree import Kind
from slipcheck.expr.unit_names import parse_unit
from slipcheck.parse.links import Formula
from slipcheck.prose.sentences import Prose
from slipcheck.read.members import subjects

MEASURED = "measured"
# Prose is in lower case, so only the units that are then unmistakable.
_UNIT = (
    r"(?:[kcmn]?m|[km]?g|m?s|min|h|ft|m?l|(?:kilo|centi|milli)?(?:met(?:er|re)|gram|second)s?|(?:minute|hour|day)s?)"
)
# Plain numbers, which a formula needs as radians or as fractions.
SCALED = frozenset({("degree",), ("degrees",), ("percent",)})
FOLLOWING = re.compile(rf" ?({_UNIT}(?:/{_UNIT})?|degrees?|percent)(?![\w'-]|\.\w)")


def declare(prose: Prose, formulas: Mapping[int, Formula]) -> dict[int, list[Trait]]:
    """A value with no unit after it ends the unit of the one before."""
    declared: dict[int, list[Trait]] = {}
    measured = set[str]()
    for index, formula in formulas.items():
        unit = FOLLOWING.match(prose.text, prose.offsets[index] + 1)
        if (unit or measured) and [link.sign for link in formula.links] == ["="]:
            for name in (node.text for node in subjects(formula) if unit or node.text in measured):
                measured.add(name)
                declared[index] = [Trait(name, MEASURED, unit.groups() if unit else (), holds=bool(unit))]
    return declared


def mixes_units(trial: Trial) -> bool:
    """Whether bare values were combined, although their units, or those of the claim, measure one thing differently."""
    spoken = [unit for fact in trial.used if is_value(fact) for unit in trial.facts.symbols[fact.name].detail(MEASURED)]
    if not spoken:
        return False
    printed = (own.text for own in tree.find(Kind.UNIT, *trial.reading.value))
    units = {(factor._replace(power=Fraction(1)),) for text in (*spoken, *printed) for factor in parse_unit(text) or ()}
    pairs = combinations(units, 2)
    is_mixed = any(dimension_of(one) == dimension_of(other) and size_of(one) != size_of(other) for one, other in pairs)
    scaled = {fact.name for fact in trial.used if trial.facts.symbols[fact.name].detail(MEASURED) in SCALED}
    products = tree.find(Kind.MULTIPLY, *trial.reading.value)
    is_mixed |= any(own.free & scaled and own.free - scaled for own in products)
    # A number beside the values may be the very conversion.
    return is_mixed and not any(side.free and _has_factor(side) for side in trial.reading.value)


def _has_factor(side: tree.Node) -> bool:
    return any(len(own.text) > 1 for own in tree.find(Kind.NUMBER, side))
