"""The names of physical quantities and constants, with their SI units and the letters that usually stand for them."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from slipcheck.expr.vocabulary import LETTERS
from slipcheck.languages import LANGUAGES


class Quantity(NamedTuple):
    unit: str
    letters: frozenset[str]  # beside any other letter its name is only a hint, as in "a list of length $n$"


class Constant(NamedTuple):
    words: str  # a pattern for its name in prose
    unit: str
    symbols: tuple[str, ...]
    codata: str  # its name in scipy.constants
    unmistakable: tuple[str, ...] = ()  # the symbols that mean it without being named


# The first row with a dimension is what messages call it. The other names of each are in `languages/`.
_ROWS = """
angle | 1 | theta vartheta phi varphi alpha beta gamma delta psi chi Omega nu i
ratio | 1 | alpha beta gamma delta n eta epsilon varepsilon mu nu C c f M e tau kappa chi zeta D A G Q a Z z Re Pr Nu Ma
count | 1 | N n Z m j
mass | kg | m M mu
length | m | l L ell d D h H r R s x y z a b w f lambda delta
time | s | t T tau P
area | m^2 | A S sigma a
volume | m^3 | V
velocity | m/s | v u c V U w
acceleration | m/s^2 | a g
force | N | F f T W N D L P
energy | J | E W K T U V Q H epsilon varepsilon phi
torque | J | tau T M N
power | W | P L
pressure | Pa | p P sigma tau E Y K B G
energy density | Pa | u U w epsilon varepsilon
momentum | kg m/s | p P J
action | J s | L J S
moment of inertia | kg m^2 | I J
frequency | Hz | f nu omega Omega lambda
angular acceleration | 1/s^2 | alpha
wavenumber | 1/m | k q
density | kg/m^3 | rho varrho
number density | 1/m^3 | n
linear density | kg/m | mu lambda rho
spring constant | N/m | k K gamma sigma
mass flow rate | kg/s |
volume flow rate | m^3/s | Q
dynamic viscosity | Pa s | mu eta
diffusivity | m^2/s | D nu alpha kappa
intensity | W/m^2 |
temperature | K | T
entropy | J/K |
specific heat | J/(kg K) | c
specific energy | J/kg |
thermal conductivity | W/(m K) | k kappa lambda
amount | mol | n
molar mass | kg/mol | M
concentration | mol/m^3 |
charge | C | q Q e
current | A | I i
voltage | V | V U v u phi Phi varphi E
electric field | V/m | E
magnetic field | T | B
magnetic flux | Wb | Phi phi
magnetic moment | A m^2 | mu
dipole moment | C m |
charge density | C/m^3 |
surface charge density | C/m^2 | sigma
linear charge density | C/m | lambda
current density | A/m^2 | J j
resistance | Ω | R r Z X
conductance | S | G
resistivity | Ω m | rho
conductivity | S/m | sigma
capacitance | F | C
inductance | H | L M
permittivity | F/m |
permeability | H/m |
second moment of area | m^4 | I J
gravitational parameter | m^3/s^2 | mu
specific angular momentum | m^2/s | h
opacity | m^2/kg | kappa
"""


def spelled(letters: str) -> list[str]:
    """`rho` is a Greek letter, and `Re` is two Latin ones."""
    return [f"\\{own}" if own.partition("_")[0].lower() in _GREEK else own for own in letters.split()]


def _read_names(tables: Iterable[Mapping[str, list[str]]]) -> dict[str, list[str]]:
    names: dict[str, list[str]] = {}
    for table in tables:
        for key, words in table.items():
            for word in words:
                names.setdefault(word, []).append(key)
    return names


_GREEK = {letter[1:].lower() for letter in LETTERS}
QUANTITIES = {
    key.strip(): Quantity(unit.strip(), frozenset(spelled(letters)))
    for key, unit, letters in (row.split("|") for row in _ROWS.strip().splitlines())
}
# The quantities that each name can mean. Its symbol tells which, as for the viscosities `\mu` and `\nu`.
NAMES = _read_names(own.get("quantities", {}) for own in LANGUAGES.values())
ENGLISH_NAMES = {name: QUANTITIES[keys[0]].unit for name, keys in _read_names([LANGUAGES["en"]["quantities"]]).items()}
_PERMITTIVITY = (r"\epsilon_{0}", r"\varepsilon_{0}")
CONSTANTS = {
    "the speed of light": Constant(r"(?:speed|velocity) of light", "m/s", ("c", "c_{0}"), "c"),
    "the reduced Planck constant": Constant(
        r"(?:reduced )?planck(?:'s)? constant", "J s", (r"\hbar",), "hbar", (r"\hbar",)
    ),
    "Planck's constant": Constant(r"planck(?:'s)? constant", "J s", ("h",), "h"),
    "the Stefan-Boltzmann constant": Constant(
        r"stefan(?:-+boltzmann|'s)? constant", "W/(m^2 K^4)", (r"\sigma", r"\sigma_{SB}"), "sigma", (r"\sigma_{SB}",)
    ),
    "Boltzmann's constant": Constant(r"boltzmann(?:'s)? constant", "J/K", ("k", "k_{B}", "k_{b}"), "k", ("k_{B}",)),
    "the gravitational constant": Constant(
        r"(?:gravitational|newton's) constant|constant of gravitation", "N m^2/kg^2", ("G", "G_{N}"), "G"
    ),
    "the gas constant": Constant(r"(?:universal|molar|ideal)[- ]gas constant", "J/(mol K)", ("R",), "R"),
    "Avogadro's constant": Constant(r"avogadro(?:'s)? constant", "1/mol", ("N_{A}",), "N_A"),
    "the vacuum permittivity": Constant(
        r"(?:vacuum|free[- ]space) permittivity|permittivity of (?:free space|(?:the )?vacuum)|electric constant",
        *("F/m", _PERMITTIVITY, "epsilon_0"),
    ),
    "the vacuum permeability": Constant(
        r"(?:vacuum|free[- ]space) permeability|permeability of (?:free space|(?:the )?vacuum)|magnetic constant",
        *("H/m", (r"\mu_{0}",), "mu_0"),
    ),
    "the elementary charge": Constant(r"(?:elementary|electron) charge", "C", ("e", "q_{e}"), "e"),
    "the electron mass": Constant(r"electron(?:'s)? mass|mass of (?:the|an) electron", "kg", ("m_{e}",), "m_e"),
    "the proton mass": Constant(r"proton(?:'s)? mass|mass of (?:the|a) proton", "kg", ("m_{p}",), "m_p"),
}
CONSTANT_SYMBOLS = {symbol: name for name, constant in CONSTANTS.items() for symbol in constant.symbols}
