"""Reading units, and their sizes."""

import subprocess
import sys
from fractions import Fraction
from pathlib import Path

import pytest

from slipcheck.expr.measures import ANGLES, EVERYDAY, TURNS, ask_pint, dimension_named, measure_of, size_of
from slipcheck.expr.unit_names import PREFIXED, UNPREFIXED, parse_unit
from slipcheck.prose.quantity_names import CONSTANTS, QUANTITIES
from support import apply_fix, check

NUMBER_WORDS = {"dozen", "hundred", "thousand", "million", "billion", "trillion"}


@pytest.mark.parametrize("name", sorted(EVERYDAY.keys() - ANGLES - TURNS - NUMBER_WORDS))
def test_everyday_units_agree_with_pint(name):
    size, dimension = ask_pint(f"delta_{name}" if name.startswith("degree_") else name)
    # Pint's acre is made of survey feet.
    size *= (ask_pint("foot").size / ask_pint("survey_foot").size) ** 2 if name == "acre" else 1
    assert measure_of(name).dimension == dimension
    assert float(measure_of(name).size) == pytest.approx(float(size), rel=1e-12)


def test_every_name_has_a_measure():
    assert all(measure_of(name).size > 0 for name in {*PREFIXED.values(), *UNPREFIXED.values()})
    assert all(dimension_named(row.unit) is not None for row in (*QUANTITIES.values(), *CONSTANTS.values()))


@pytest.mark.parametrize(
    ("text", "dimension", "size"),
    [
        (r"\kilo\metre\per\hour", "L T^-1", Fraction(5, 18)),
        (r"\newton\per\square\milli\metre", "M L^-1 T^-2", 10**6),
        (r"\joule\per\mole\kelvin", "M L^2 T^-2 Θ N^-1", 1),
        ("J/kg K", "L^2 T^-2 Θ^-1", 1),
        ("W/m^2/K", "M T^-3 Θ^-1", 1),
        (r"g\,cm^{-3}", "M L^-3", 1000),
        ("Nm^2kg^{-2}", "M^-1 L^3 T^-2", 1),
        ("ms", "T", Fraction(1, 1000)),
        ("ms^{-2}", "L T^-2", 1),
        (r"M\Omega", "M L^2 T^-3 I^-2", 10**6),
        (r"V/\sqrt{Hz}", "M L^2 T^(-5/2) I^-1", 1),
        ("feet per second squared", "L T^-2", Fraction("0.3048")),
    ],
)
def test_units_are_read(text, dimension, size):
    assert (str(dimension_named(text)), size_of(parse_unit(text))) == (dimension, size)


@pytest.mark.parametrize("text", ["", "at", "as", "cats", "m/", "(m", "m)", "m^", "m^99", "m^{x}", "m + s", "(" * 99])
def test_other_text_is_no_unit(text):
    assert parse_unit(text) is None


def test_a_repair_keeps_the_unit():
    text = r"\[ \frac{\SI{400}{\watt}}{\SI{200}{\volt}} = \SI{12.5}{\ampere} \]"
    (claim,) = check(text).claims
    assert apply_fix(text, claim.fix) == text.replace("12.5", "2")


def test_everyday_units_do_not_start_pint():
    script = (
        "import sys, support\n"
        r"assert support.verdicts(r'$3\,\mathrm{kW} \cdot 2\,\mathrm{h} = 21.6\,\mathrm{MJ}$') == ['verified']"
        "\nassert 'pint' not in sys.modules and 'scipy' not in sys.modules"
    )
    assert subprocess.run([sys.executable, "-c", script], cwd=Path(__file__).parent, check=False).returncode == 0
