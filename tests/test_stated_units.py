"""The ways in which people say what unit a symbol has. The letters are unusual, so that only the words can tell."""

import pytest

from slipcheck.expr.measures import dimension_named
from slipcheck.prose.quantities import describe_symbols
from support import check
from test_dimensions import first_task

# In each text `\xi` is a force, `\chi` a mass, `\psi` an acceleration and `\zeta` a pure number. LAW is the formula.
TEXTS = r"""
With $\xi$ in newtons, $\chi$ in kilograms, $\psi$ in metres per second squared and $\zeta$ a pure number, LAW
LAW where $\xi$ is the pull in N, $\chi$ the load in kg, $\psi$ the pick-up in m/s$^2$, and $\zeta$ is dimensionless.
LAW Here $\xi$ (N) is the pull, $\chi$ (kg) the load, $\psi$ (m\,s$^{-2}$) the pick-up and $\zeta$ (--) a factor.
LAW with $\xi$ [\si{\newton}], $\chi$ [\si{\kilogram}], $\psi$ [\si{\metre\per\second\squared}] and $\zeta$ [-].
Let $\xi$ be the pull (in $\mathrm{N}$), $\chi$ the load (in $\mathrm{kg}$), $\psi$ the pick-up (in $\mathrm{m\,s^{-2}}$) and $\zeta$ a dimensionless factor. Then LAW
The pull $\xi$ is measured in newtons. The load $\chi$ has units of kilograms; the unit of $\psi$ is m/s². The factor $\zeta$ has no units. LAW
The symbols $\xi$, $\chi$ and $\psi$ are in N, kg and m/s\textsuperscript{2}, respectively, and $\zeta$ is unitless: LAW
LAW where $\xi$, $\chi$ and $\psi$ are the pull (N), the load (kg) and the pick-up (m/s$^2$), and the pure number $\zeta$ is small.
The pull in newtons is $\xi$, the load (kg) $\chi$, and the pick-up, in \unit{m.s^{-2}}, $\psi$. With a dimensionless factor $\zeta$, LAW
We use newtons for $\xi$, kilograms for $\chi$ and metres per square second for $\psi$; $\zeta$ is non-dimensional. LAW
LAW where $\xi$ is the pull on the load $\chi$, in newtons; $\chi$ is in kg, $\psi$ in $m/s^2$, $\zeta$ being dimensionless.
Take $\xi = 12$ N, $\chi = 3\,\mathrm{kg}$, $\psi = 9.81$ m/s$^2$ and a dimensionless $\zeta$. LAW
A pull $\xi$ of \SI{12}{\newton} acts on a load $\chi$ = 3 kg, so that $\psi = \qty{4}{m/s^2}$ if the dimensionless $\zeta$ is small. LAW
Here $\xi$ has dimensions of force, $\chi$ has the dimension of a mass, $\psi$ has dimensions $L T^{-2}$ and $\zeta$ has dimension one. LAW
The units are $[\xi] = \mathrm{N}$, $[\chi] = \mathrm{kg}$, $[\psi] = \mathrm{m\,s^{-2}}$ and $[\zeta] = 1$. LAW
Write $\xi\,[\mathrm{N}]$, $\chi\,[\mathrm{kg}]$ and $\psi\ (\mathrm{m/s^2})$, and let $\zeta$ be a pure number. LAW
LAW The pull $\xi$, whose SI unit is the newton, grows with the load $\chi$ (SI unit: kg) and with $\psi$, expressed in N/kg. The coefficient $\zeta$ is a pure number.
LAW where \begin{itemize} \item $\xi$: pull (N), \item $\chi$ -- load, kg; \item $\psi$ is the pick-up in \si{m/s^2}, \item $\zeta$ = factor (dimensionless). \end{itemize}
\begin{description} \item[$\xi$] pull [N] \item[$\chi$] load and all, in kilograms \item[$\psi$] pick-up, $\text{m}/\text{s}^2$ \item[$\zeta$] factor [1] \end{description} LAW
\begin{itemize} \item pull $\xi$ in N \item load, $\chi$ (kg) \item pick-up (m/s$^2$): $\psi$ \item factor $\zeta$, no unit \end{itemize} LAW
\begin{tabular}{lll} \hline $\xi$ & pull & N \\ $\chi$ & load & kg \\ $\psi$ & pick-up & m s$^{-2}$ \\ $\zeta$ & factor & -- \\ \hline \end{tabular} LAW
LAW \begin{table}\begin{tabular}{lcc} Name & Symbol & Unit \\ \midrule Pull & $\xi$ & \si{N} \\ Load & $\chi$ & [kg] \\ Pick-up & $\psi$ & $\mathrm{m/s^2}$ \\ Factor & $\zeta$ & 1 \end{tabular}\end{table}
\begin{tabular}{llll} $\xi$ & 12 & N & pull \\ $\chi$ & 3 & kg & load \\ $\psi$ & 4 & m/s$^2$ & pick-up \\ $\zeta$ & 0.3 & - & factor \end{tabular} LAW
\begin{tabular}{ll} N & $\xi$ \\ kg & $\chi$ \\ m/s$^2$ & $\psi$ \\ dimensionless & $\zeta$ \end{tabular} LAW
\begin{tabular}{lcccc} Symbol & $\xi$ & $\chi$ & $\psi$ & $\zeta$ \\ Unit & N & kg & m/s$^2$ & -- \end{tabular} LAW
\nomenclature{$\xi$}{Pull\nomunit{\si{\newton}}} \nomenclature[A]{$\chi$}{Load, kg} \nomenclature{$\psi$}{Pick-up}{m/s$^2$} \nomenclature{$\zeta$}{Factor (-)} \section{One} Words. \section{Two} LAW
\section{Units} Throughout, $\xi$ is in N, $\chi$ in kg and $\psi$ in m/s$^2$; $\zeta$ is dimensionless. \section{Law} LAW
LAW where \begin{align*} \xi &= \text{pull (N)} \\ \chi &= \text{load in kg} \\ \psi &= \text{pick-up } (\mathrm{m/s^2}) \\ \zeta &= \text{a dimensionless factor} \end{align*}
LAW wobei $\xi$ in Newton, $\chi$ in Kilogramm und $\psi$ in Metern pro Sekunde zum Quadrat gemessen wird; $\zeta$ ist dimensionslos.
LAW où $\xi$ est la traction en newtons, $\chi$ la charge en kg, $\psi$ est en mètres par seconde carrée et $\zeta$ est sans dimension.
LAW donde $\xi$ se mide en newtons, $\chi$ en kilogramos, $\psi$ en metros por segundo al cuadrado y $\zeta$ es adimensional.
LAW onde $\xi$ é a tração em newtons, $\chi$ a carga em quilogramas, $\psi$ em m/s$^2$ e $\zeta$ é adimensional.
LAW ここで $\xi$ は引く力（N）、$\chi$ は荷の量（kg）、$\psi$ の単位は m/s$^2$ であり、$\zeta$ は無次元である。
LAW 其中 $\xi$ 的单位为 N，$\chi$ 的单位为 kg，$\psi$ 的单位为 m/s$^2$，$\zeta$ 是无量纲的。
""".strip().splitlines()  # noqa: E501
MARKDOWN = [
    "| Symbol | Name | Unit |\n|-|-|-|\n| $\\xi$ | pull | N |\n| $\\chi$ | load | kg |\n| $\\psi$ | pick-up | m/s² |\n"
    "| $\\zeta$ | factor | — |\n\nLAW",
    "LAW\n\nwhere\n\n- $\\xi$: pull (N)\n- $\\chi$: load (kg)\n- $\\psi$: pick-up (m/s^2)\n- $\\zeta$: a pure number\n",
]


def dimension_verdict(text, law, name):
    claims = check(text.replace("LAW", f"\n$$ {law} $$\n"), name).claims
    line = text[: text.index("LAW")].count("\n") + 2
    return [own.verdict for claim in claims if claim.line == line for own in claim.checks if own.name == "dimension"]


@pytest.mark.parametrize(("text", "name"), [*((own, "a.tex") for own in TEXTS), *((own, "a.md") for own in MARKDOWN)])
def test_a_law_is_held_to_the_stated_units(text, name):
    assert dimension_verdict(text, r"\xi = \zeta \chi \psi", name) == ["verified"]
    assert dimension_verdict(text, r"\xi = \zeta \chi \psi^2", name) == ["refuted"]


def units_in(text):
    found = describe_symbols(first_task(text).placed.passage.items)
    return {own.symbol: dimension_named(own.unit) for own in found if own.unit}


@pytest.mark.parametrize(
    ("text", "units"),
    [
        (r"$a$ and $b$ are in newtons and $c$ is a pure number.", {"a": "N", "b": "N", "c": "1"}),
        (r"The gap $a$ and the rise $b$ are in metres.", {"a": "m", "b": "m"}),
        (r"$a$ is one side and $b$ the other, both in metres.", {"a": "m", "b": "m"}),
        (r"The gap $a$ and the rate $b$ have the units m and m/s, respectively.", {"a": "m", "b": "m/s"}),
        (r"The unit of $a$ is the joule, and that of $b$ the watt.", {"a": "J", "b": "W"}),
        (r"It moves $a$ metres under a pull $b$/N.", {"a": "m", "b": "N"}),
        (r"The drift of $a$ is 2 mV/K.", {}),
        (r"At $a$, $b$ is in metres.", {"b": "m"}),
        (r"$a$ is the gap between the plate and the wall, in mm.", {"a": "m"}),
        (r"$v$ is the speed at time $t$, in m/s.", {"v": "m/s", "t": "s"}),
        (r"$a$ is in watts per square metre per kelvin to the fourth.", {"a": "W/(m^2 K^4)"}),
        (r"$a$ is in J/(kg K), $b$ in $\mu$m, $c$ in k$\Omega$.", {"a": "J/(kg K)", "b": "m", "c": "Ω"}),
        (r"$a$ is in inverse seconds and $b$ in $^\circ$C.", {"a": "1/s", "b": "K"}),
        (r"$a$ is in W/mK, $b$ in J/kgK, $c$ in W/(m$^2\cdot$K).", {"a": "W/(m K)", "b": "J/(kg K)", "c": "W/(m^2 K)"}),
        (r"$a$ is in \si{\watt\ohm}, $b$ (in) is the gap and $c$ the width, in", {"a": "W Ω", "b": "m", "c": "m"}),
        (r"$a$ is in vehicles/km, $b$ in bits per second, $c$ in bytes.", {"a": "1/m", "b": "1/s", "c": "1"}),
        (r"$a$ is in mM, $b$ in m/d, $c$ in M$\Omega$.", {"a": "mol/m^3", "b": "m/s", "c": "Ω"}),
        (r"$a$ is in $N$, $b$ in $kg$ and $c$ in $m$.", {"a": "N", "b": "kg", "c": "m"}),
        (r"$a$ is a stopping power in MeV/cm, and $b$ the runoff share (--).", {"a": "N", "b": "1"}),
        (r"$a$ decays, $b$ is given in \S 2, and $c$ lies in cells.", {}),
        (r"$a$ has dimensions of energy per unit area.", {"a": "J/m^2"}),
        (r"$a$ is the total and all distances are in metres.", {}),
        (r"$a$ is linear in $m$, and $b$ lies in $V$ in second order.", {}),
        (r"$a$ is given in units of $c$, and $b$ is not dimensionless.", {}),
        (r"Here $a$ is the number of root(s).", {"a": "1"}),
        (r"Ein Körper der Masse $m$ hat die Geschwindigkeit $v$.", {"m": "kg", "v": "m/s"}),
        (r"où $\rho$ est la masse volumique et $\omega$ la pulsation.", {r"\rho": "kg/m^3", r"\omega": "Hz"}),
        (r"donde $v$ es la velocidad de la masa $m$.", {"v": "m/s", "m": "kg"}),
        (r"onde $p$ é a pressão e $T$ a temperatura.", {"p": "Pa", "T": "K"}),
        (r"質量 $m$ の粒子を考える。$\omega$ は角速度である。", {"m": "kg", r"\omega": "Hz"}),
        (r"质量 $m$，其中 $a$ 为加速度。", {"m": "kg", "a": "m/s^2"}),
    ],
)
def test_a_unit_goes_to_the_symbol_that_it_is_about(text, units):
    assert units_in(text) == {symbol: dimension_named(unit) for symbol, unit in units.items()}
