"""The names of physical quantities and constants, with their SI units and the letters that usually stand for them."""

from typing import NamedTuple


class Quantity(NamedTuple):
    unit: str
    letters: frozenset[str]  # prose gives the dimension only to these, so "a list of length $n$" says nothing


class Constant(NamedTuple):
    words: str  # a pattern for its name in prose
    unit: str
    symbols: tuple[str, ...]
    codata: str  # its name in scipy.constants
    unmistakable: tuple[str, ...] = ()  # the symbols that mean it without being named


# The first name of the first row with a dimension is what messages call it.
_ROWS = r"""
1 | angle, refractive index, index of refraction, efficiency, coefficient of friction, friction coefficient,
    drag coefficient, lorentz factor, reynolds number, mach number, strain, eccentricity, albedo, optical depth, phase,
    solid angle | theta vartheta phi varphi alpha beta gamma delta n eta epsilon varepsilon mu C M e tau Omega
kg | mass, rest mass, reduced mass, effective mass | m M mu
m | length, distance, height, radius, diameter, width, depth, thickness, displacement, position, separation, altitude,
    extension, elongation, circumference, semi-major axis, focal length, wavelength, wavelength interval,
    wavelength shift, mean free path, impact parameter
  | l L ell d D h H r R s x y z a b w f lambda delta
s | time, period, duration, lifetime, half-life, time constant, time interval, timescale, time scale | t T tau P
m^2 | area, cross-section, cross section | A S sigma a
m^3 | volume | V
m/s | velocity, speed | v u c V U w
m/s^2 | acceleration, gravity, gravitational field strength | a g
N | force, weight, tension, thrust, drag, lift | F f T W N D L
J | energy, work, heat, kinetic energy, potential energy, work function | E W K T U V Q epsilon varepsilon phi
J | torque | tau T M N
W | power, luminosity | P L
Pa | pressure, stress, young's modulus, bulk modulus, shear modulus, elastic modulus | p P sigma tau E Y K B G
Pa | energy density | u U w epsilon varepsilon
kg m/s | momentum, linear momentum, impulse | p P J
J s | action, angular momentum | L J S
kg m^2 | moment of inertia | I J
Hz | frequency, angular frequency, angular velocity, angular speed, decay constant, decay rate | f nu omega Omega lambda
1/s^2 | angular acceleration | alpha
1/m | wavenumber, wave number, wave vector, wavevector | k q
kg/m^3 | density, mass density | rho varrho
1/m^3 | number density | n
kg/m | linear density, linear mass density, mass per unit length | mu lambda rho
N/m | spring constant, stiffness, force constant, surface tension | k K gamma sigma
kg/s | mass flow rate |
m^3/s | volume flow rate, volumetric flow rate | Q
Pa s | dynamic viscosity | mu eta
Pa s | viscosity | eta
m^2/s | diffusivity, kinematic viscosity, diffusion coefficient, diffusion constant,
  thermal diffusivity | D nu alpha kappa
W/m^2 | intensity, heat flux, energy flux, irradiance |
K | temperature | T
J/K | entropy, heat capacity |
J/(kg K) | specific heat, specific heat capacity | c
J/kg | specific energy, latent heat |
W/(m K) | thermal conductivity | k kappa lambda
mol | amount, amount of substance, number of moles | n
kg/mol | molar mass | M
mol/m^3 | concentration |
C | charge, electric charge | q Q e
A | current, electric current | I i
V | voltage, potential difference, electric potential, electrostatic potential, emf | V U v u phi Phi varphi E
V/m | electric field, electric field strength | E
T | magnetic field, magnetic flux density, magnetic field strength | B
Wb | magnetic flux | Phi phi
A m^2 | magnetic moment | mu
C m | dipole moment |
C/m^3 | charge density, volume charge density |
C/m^2 | surface charge density | sigma
C/m | linear charge density, line charge density, charge per unit length | lambda
A/m^2 | current density | J j
Ω | resistance, impedance, reactance | R r Z X
S | conductance | G
Ω m | resistivity | rho
S/m | conductivity, electrical conductivity | sigma
F | capacitance | C
H | inductance | L M
F/m | permittivity |
H/m | permeability |
"""


def _read_rows() -> dict[str, Quantity]:
    quantities: dict[str, Quantity] = {}
    for row in _ROWS.replace("\n  ", " ").strip().splitlines():
        unit, names, letters = (cell.strip() for cell in row.split("|"))
        spelled = frozenset(letter if len(letter) == 1 else "\\" + letter for letter in letters.split())
        for name in (name.strip() for name in names.split(",")):
            quantities[name] = Quantity(unit, spelled | (quantities[name].letters if name in quantities else set()))
    return quantities


QUANTITIES = _read_rows()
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
