"""What a unit measures, and how large it is in SI. Pint is slow to start, so the everyday units are listed here."""

from fractions import Fraction
from functools import cache, lru_cache
from typing import Any, NamedTuple

from slipcheck.expr import tree
from slipcheck.expr.dimension import BASES, DIMENSIONLESS, Dimension, base
from slipcheck.expr.exact import is_bare
from slipcheck.expr.tree import Kind, Node
from slipcheck.expr.unit_names import Unit, parse_unit

BASE_UNITS = {"meter": "L", "second": "T", "ampere": "I", "kelvin": "Θ", "mole": "N", "candela": "J"}
# Each entry is a name, a size and a unit. A test compares them with Pint, whose acre is the old survey acre.
_EVERYDAY = """
newton 1 kg m/s^2; joule 1 N m; watt 1 J/s; pascal 1 N/m^2; hertz 1 1/s; coulomb 1 A s; volt 1 W/A; ohm 1 V/A
siemens 1 A/V; farad 1 C/V; weber 1 V s; tesla 1 Wb/m^2; henry 1 Wb/A; volt_ampere 1 W; watt_hour 1 W h
minute 60 s; hour 60 min; day 24 h; year 365.25 day; liter 1 dm^3; bar 100 kPa; erg 1e-7 J
electron_volt 1.602176634e-19 J; speed_of_light 299792458 m/s; inch 2.54 cm; foot 12 in; mile 5280 ft; acre 43560 ft^2
pound 0.45359237 kg; degree_Celsius 1 K; degree_Fahrenheit 5/9 K; rpm 1 rev/min; revolution 1; radian 1; steradian 1
degree 1/180; arcminute 1/10800; arcsecond 1/648000; percent 1/100; dozen 12; hundred 100; thousand 1e3; million 1e6
billion 1e9; trillion 1e12
"""
EVERYDAY = dict(entry.split(maxsplit=1) for entry in _EVERYDAY.strip().replace("\n", ";").split(";"))
# The size of these is still to be multiplied by pi, and that of a turn by 2 pi if angles are in radians.
ANGLES = frozenset({"degree", "arcminute", "arcsecond"})
TURNS = frozenset({"revolution", "rpm"})
ZEROS = {"degree_Celsius": Fraction("273.15"), "degree_Fahrenheit": Fraction("459.67")}
_PINT_NAMES = ("mass", "length", "time", "current", "temperature", "substance", "luminosity")
PINT_BASES = {f"[{name}]": own for name, own in zip(_PINT_NAMES, BASES, strict=True)}


class Measure(NamedTuple):
    size: Fraction
    dimension: Dimension


@cache
def measure_of(name: str) -> Measure:
    if name in BASE_UNITS:
        return Measure(Fraction(1), base(BASE_UNITS[name]))
    if name == "gram":
        return Measure(Fraction(1, 1000), base("M"))
    if name not in EVERYDAY:
        return ask_pint(name)
    size, _, text = EVERYDAY[name].partition(" ")
    unit = parse_unit(text) or ()
    return Measure(Fraction(size) * size_of(unit), dimension_of(unit))


def ask_pint(name: str) -> Measure:
    quantity = _registry().Quantity(Fraction(1), name).to_base_units()
    powers = quantity.dimensionality.items()
    return Measure(Fraction(quantity.magnitude), Dimension({PINT_BASES[key]: Fraction(n) for key, n in powers}))


@cache
def _registry() -> Any:
    import pint

    return pint.UnitRegistry(non_int_type=Fraction)


def dimension_of(unit: Unit) -> Dimension:
    product = DIMENSIONLESS
    for factor in unit:
        product *= measure_of(factor.name).dimension ** factor.power
    return product


@lru_cache(maxsize=1024)
def dimension_named(text: str) -> Dimension:
    """The dimension of a unit from one of our own tables."""
    unit = () if text == "1" else parse_unit(text)
    assert unit is not None, text
    return dimension_of(unit)


def size_of(unit: Unit) -> Fraction:
    """Exact unless a power is fractional."""
    size = Fraction(1)
    for factor in unit:
        size *= Fraction((measure_of(factor.name).size * Fraction(10) ** factor.prefix) ** factor.power)
    return size


def size_expression(unit: Unit, radians: bool) -> Node:
    parts = [tree.number(size_of(tuple(factor for factor in unit if factor.power.denominator == 1)))]
    for factor in unit:
        exponent = tree.number(factor.power)
        if factor.power.denominator != 1:
            parts.append(tree.power(tree.number(size_of((factor._replace(power=Fraction(1)),))), exponent))
        if factor.name in ANGLES:
            parts.append(tree.power(tree.PI, exponent))
        elif factor.name in TURNS and radians:
            parts.append(tree.power(tree.multiply(tree.TWO, tree.PI), exponent))
    return tree.multiply(*parts)


def unit_names(*nodes: Node) -> set[str]:
    return {factor.name for node in tree.find(Kind.UNIT, *nodes) for factor in parse_unit(node.text) or ()}


def result_unit(side: Node) -> Unit | None:
    """The unit of a side that is one number with one unit."""
    *numbers, last = tree.factors_of(tree.unsigned(side))
    if last.kind != Kind.UNIT or not all(map(is_bare, (*numbers, *last.children))):
        return None
    return parse_unit(last.text)
