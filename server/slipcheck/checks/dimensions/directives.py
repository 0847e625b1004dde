"""The `dim` and `units` directives. An unknown token is a problem, never a partial reading."""

import difflib
import re
from fractions import Fraction

from slipcheck.checks.dimensions.reading import symbol_name
from slipcheck.expr.dimension import BASES, DIMENSIONLESS, Dimension, base
from slipcheck.expr.measures import dimension_named, dimension_of
from slipcheck.expr.unit_names import parse_unit
from slipcheck.prose.quantity_names import ENGLISH_NAMES
from slipcheck.prose.unit_systems import SYSTEMS
from slipcheck.read.directives import DirectiveError, known_word, read_mathematics, split_list
from slipcheck.sources.items import Item

BRACKETS = {**{name: base(name) for name in BASES}, "Q": base("I") * base("T"), "Theta": base("Θ")}
PURE = ("1", "dimensionless", "number", "none")
_NUMBER = r"[-+]?\d{1,3}(?:/[1-9]\d?|\.\d{1,3})?"
_POWER = rf"(?:\^\s*(?:[{{(]\s*(?P<grouped>{_NUMBER})\s*[}})]|(?P<plain>{_NUMBER})))?"
BRACKET = re.compile(rf"\s*+(?P<sign>/|\*|\\cdot)?\s*+\[\s*+\\?(?P<name>[^\[\]]{{0,200}}?)\s*\]\s*{_POWER}")
NAME = re.compile(
    rf"\s*+(?P<sign>/|\*|\\cdot|per )?\s*+(?P<name>[a-z][a-z' -]{{0,80}}?)\s*+{_POWER}\s*(?=$|[/*\\]|per )"
)


def read_units(text: str) -> str:
    if not text:
        raise DirectiveError(f"`units` needs a system; choose from {', '.join(SYSTEMS)}")
    return known_word(text.lower(), SYSTEMS, "unit system")


def read_dim(text: str, directive: Item) -> dict[str, Dimension]:
    """In `x, y = length`, both symbols get the dimension."""
    declared: dict[str, Dimension] = {}
    waiting: list[str] = []
    for part in split_list(text):
        name, equals, value = part.partition("=")
        waiting.append(name.strip())
        if equals:
            declared |= dict.fromkeys([_symbol(own, directive) for own in waiting], read_dimension(value.strip()))
            waiting = []
    if waiting:
        raise DirectiveError("`dim` needs a symbol, `=` and a dimension, as in `dim v = m/s`" + _instead(waiting[-1]))
    return declared


def _instead(text: str) -> str:
    return f", not `{text}`" if text else ""


def _symbol(text: str, directive: Item) -> str:
    formula = read_mathematics(text, directive)
    name = symbol_name(formula.loose[0]) if len(formula.loose) == 1 and not formula.links else ""
    if not name:
        raise DirectiveError("`dim` needs one symbol before each `=`" + _instead(text))
    return name


def read_dimension(text: str) -> Dimension:
    if text.lower() in PURE:
        return DIMENSIONLESS
    if "[" in text or "]" in text:
        return _product(text, BRACKET, "write only brackets, as in `[M][L][T]^-2`")
    if unit := parse_unit(text):
        return dimension_of(unit)
    return _product(text.lower().replace("_", " "), NAME, "write a name, a unit or brackets, as in `speed` or `m/s`")


def _product(text: str, pattern: re.Pattern[str], advice: str) -> Dimension:
    product, at = DIMENSIONLESS, 1 if re.match(r"1\s*/", text) else 0
    while at < len(text) or not text:
        found = pattern.match(text, at)
        if found is None:
            raise DirectiveError(f"cannot read the dimension `{text}`; {advice}")
        dimension = _bracket(found["name"]) if pattern is BRACKET else _quantity(found["name"])
        power = Fraction(found["grouped"] or found["plain"] or 1)
        product, at = product * dimension ** (-power if found["sign"] in ("/", "per ") else power), found.end()
    return product


def _bracket(name: str) -> Dimension:
    if name not in BRACKETS:
        raise DirectiveError(f"unknown dimension `[{name}]`; choose from [M], [L], [T], [Q], [I], [Theta], [N]")
    return BRACKETS[name]


def _quantity(name: str) -> Dimension:
    if name not in ENGLISH_NAMES:
        hint = "".join(f"; did you mean `{near}`?" for near in difflib.get_close_matches(name, ENGLISH_NAMES, 1))
        raise DirectiveError(f"unknown quantity or unit `{name}`{hint}")
    return dimension_named(ENGLISH_NAMES[name])
