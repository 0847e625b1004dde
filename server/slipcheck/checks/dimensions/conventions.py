"""What letters usually mean in each field. `languages/` has the words that show a passage's field."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from slipcheck.expr.dimension import SCALE, Dimension, base
from slipcheck.expr.measures import dimension_named
from slipcheck.expr.vocabulary import core_letter, is_bold
from slipcheck.languages import WORD_START, phrases
from slipcheck.prose.quantity_names import QUANTITIES, spelled

# Each row is a quantity or a unit, the letters that usually mean it, and those that may. A letter stands for all its
# subscripts, unless it is listed with one.
_FIELDS = {
    "physics": r"""
        time | t | T tau
        mass | m | M mu
        length | r ell | x y z l L R d D h a b s w H lambda delta xi
        velocity | v | u c V U w c_s
        frequency | omega | f nu Omega gamma Gamma lambda
        ratio | theta pi | phi varphi alpha beta gamma delta epsilon varepsilon eta N n k j i Z e d f A C x y psi chi xi
        ratio | hat_r hat_n hat_e hat_theta hat_phi | hat_x hat_y hat_z hat_k kappa mu nu lambda zeta s z
        energy | | E U V W K T H
        area | | A S
        volume | | V
        action | hbar |
        entropy | k_B |
    """,
    "mechanics": r"""
        length | x y z R l h | L q
        mass | M |
        acceleration | g a |
        frequency | f |
        force | F f | N T W
        energy | E U W K | L
        momentum | p | P p_theta p_phi p_varphi
        action | vec_L p_theta p_phi p_varphi | L J S l ell
        moment of inertia | | I J
        torque | vec_tau | tau M N
        power | | P
        spring constant | | k K
        angular acceleration | | alpha
        density | | rho
        kg/s | | b c gamma
    """,
    "astrophysics": r"""
        N m^2/kg^2 | G |
        mass | M |
        length | R | a p
        density | rho |
        velocity | c c_s | sigma
        acceleration | g | a
        pressure | P | p
        temperature | T |
        energy | E | epsilon
        power | | L
        time | | P
        frequency | | H n
        gravitational parameter | | mu
        specific angular momentum | | h
        specific energy | | Phi phi epsilon varepsilon E u
        number density | | n
        opacity | | kappa
        area | | sigma
        intensity | | F
        ratio | | tau X Y
    """,
    "orbits": r"""
        N m^2/kg^2 | G |
        gravitational parameter | mu |
        specific angular momentum | h |
        length | a p R | b X Y Z
        velocity | V |
        ratio | e nu M | E F f
        time | T | P
        specific energy | | E epsilon varepsilon
        frequency | | n
    """,
    "relativity": r"""
        velocity | c |
        energy | E epsilon | varepsilon
        momentum | p | P
        ratio | gamma beta |
        time | | tau
    """,
    "quantum": r"""
        energy | E | epsilon varepsilon hat_H
        momentum | p | hat_p
        action | h | L J S
        length | x hat_r hat_x | lambda
        wavenumber | | k q kappa
        velocity | c |
        charge | e | q
        ratio | Z |
    """,
    "thermodynamics": r"""
        temperature | T | theta Theta
        pressure | P p | u
        volume | V |
        energy | E U | F G Q mu epsilon varepsilon
        entropy | | S k C
        density | rho |
        number density | | n
        amount | | n
        1/mol | N_A |
        specific heat | | c C s R c_p c_v
        specific energy | | u h e q
        J/(mol K) | | R C
        1/J | | beta
        thermal conductivity | | k kappa lambda
    """,
    "electromagnetism": r"""
        F/m | epsilon_0 varepsilon_0 | epsilon varepsilon
        H/m | mu_0 | mu
        velocity | c |
        charge | q Q e |
        electric field | E | B
        magnetic field | B |
        current | I |
        force | F |
        length | x y z R |
        voltage | | V U phi varphi Phi
        charge density | | rho
        current density | vec_j vec_J | j J
        surface charge density | vec_D | sigma D P
        linear charge density | | lambda
        conductivity | | sigma
        A/m | vec_H | H M
        T m | | A
        magnetic flux | | Phi Psi psi
        magnetic moment | | m mu
        dipole moment | | p
        wavenumber | | k
        number density | | n
        energy density | | u w
        intensity | | S I
    """,
    "circuits": r"""
        resistance | R | Z X r
        inductance | L | M
        capacitance | C |
        current | I i |
        voltage | U V u v | e E
        power | P | p S Q
        frequency | f |
        time | T | tau
        ratio | N D |
        charge | | Q q
        conductance | | G Y g
        energy | | W
        magnetic flux | | Phi phi Psi psi
    """,
    "transport": r"""
        length | x y z | L h H eta
        velocity | u U | w V c
        density | rho |
        pressure | p P | tau sigma
        acceleration | g |
        diffusivity | nu | D kappa alpha psi
        dynamic viscosity | | mu eta
        volume flow rate | | Q
        wavenumber | | k
        frequency | | f zeta N
    """,
    "waves": r"""
        length | lambda x |
        wavenumber | k |
        velocity | c |
        frequency | | f nu
    """,
    "statistics": r"""
        scale | sigma S | s mu x X y Y
        ratio | n | N k p Z t
    """,
}
# These subscripts and marks make something else of a letter.
ODD = re.compile(
    r"\\(?:tilde|mathcal|mathbb|mathrm|mathfrak|check)|\(|_\{(?:\\(?:mu|nu|alpha|beta)){2}|_\{[ijkl]{2,4}\}|^[gR]_\{([0-3t])\1\}"
)
FIELD_WORDS = re.compile(
    WORD_START + "(?:" + "|".join(f"(?P<{key}>{own})" for key, own in phrases("fields").items()) + ")"
)
GENERAL, STATISTICS = "physics", "statistics"
# Set bold, any other letter may be a matrix or a list of unknowns.
VECTORS = frozenset({"r", "v", "a", "p", "k", "F", "E", "B", r"\omega"})
# A letter with an arrow is none of these.
_SCALARS = """time, mass, energy, specific energy, power, pressure, temperature, entropy, density, number density,
volume, charge, charge density, voltage, resistance, capacitance, inductance, conductance, diffusivity, N m^2/kg^2"""
SCALARS = frozenset(re.split(r",\s", _SCALARS))
# A constant is not numbered, as the coefficients `c_1` and `g_2` are, and a star often marks a scaled quantity.
UNUSUAL = re.compile(r"^[cgGe]_\{[1-9ijkn]\}|\^\{(?:\*|\\star|\\ast)\}")
# `\sigma_{xy}` is a covariance, and `S_{xx}` a sum of squares.
PAIRED = re.compile(r"_\{\w,?\w\}")
# Symbols that show a field when they stand in one equation.
SIGNATURES = {
    "astrophysics": [{"G", "M", "r"}, {"G", "M", "R"}, {"G", r"\rho", "t"}, {"G", "m", "r"}],
    "quantum": [{r"\hbar"}],
    "thermodynamics": [{"k", "T", "P"}],
    "electromagnetism": [{r"\varepsilon", r"\mu", "E", "B"}],
    "circuits": [{"R", "L", "C", r"\omega"}],
}


class Usage(NamedTuple):
    field: str
    dimension: Dimension
    is_usual: bool
    is_scalar: bool


@lru_cache(maxsize=1)
def _usages() -> dict[str, list[Usage]]:
    found: dict[str, list[Usage]] = {}
    for field, rows in _FIELDS.items():
        for row in rows.strip().splitlines():
            name, usual, possible = (cell.strip() for cell in row.split("|"))
            dimension = (
                base(SCALE)
                if name == "scale"
                else dimension_named(QUANTITIES[name].unit if name in QUANTITIES else name)
            )
            for letters in (usual, possible):
                for letter in letters.split():
                    found.setdefault(_symbol(letter), []).append(
                        Usage(field, dimension, letters is usual, name in SCALARS)
                    )
    return found


def _symbol(letter: str) -> str:
    head, _, script = letter.partition("_")
    if head in ("hat", "vec"):
        return rf"\{head}{{{spelled(script)[0]}}}"
    return spelled(head)[0] + "".join(f"_{{{own}}}" for own in spelled(script))


@lru_cache(maxsize=4096)
def usages_of(name: str, fields: frozenset[str]) -> list[Usage]:
    """Those of the other fields of physics as well, as the least likely."""
    plain = name.removeprefix(r"\Delta ").removeprefix(r"\delta ")
    has_arrow = r"\vec{" in plain.partition("_{")[0]
    letter = rf"\hat{{{core_letter(plain)}}}" if r"\hat" in plain else core_letter(plain)
    found = _usages().get(plain if (plain in _usages() and not has_arrow) or ODD.search(plain) else letter, [])
    if fields == {STATISTICS}:
        return [own for own in found if own.field == STATISTICS and not (PAIRED.search(name) or is_bold(name))]
    is_array = is_bold(name) and core_letter(plain) not in VECTORS and r"\hat" not in plain
    found = [own._replace(is_usual=False) for own in found] if is_array or UNUSUAL.search(plain) else found
    if has_arrow and found:
        found = [*_usages().get(rf"\vec{{{letter}}}", ()), *(own for own in found if not own.is_scalar)]
    return [own for own in found if fields and own.field != STATISTICS]


def fields_in(text: str, equations: Iterable[list[str]]) -> frozenset[str]:
    """Those that a passage's words show, or the symbols of one of its equations."""
    found = {str(own.lastgroup) for own in FIELD_WORDS.finditer(text)}
    for letters in {frozenset(map(core_letter, names)) for names in equations}:
        found.update(name for name, signatures in SIGNATURES.items() if any(own <= letters for own in signatures))
    return frozenset(found)
