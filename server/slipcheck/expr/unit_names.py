"""Units as they are printed, taken apart into prefixes, names and powers. What they measure is not known here."""

import re
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple


class Factor(NamedTuple):
    name: str  # as Pint spells it
    prefix: int = 0  # a power of ten
    power: Fraction = Fraction(1)


Unit = tuple[Factor, ...]


def _table(rows: str) -> dict[str, str]:
    """Each row is a name, then its other spellings."""
    return {spelling: row.split()[0] for row in re.split(r"[;\n]", rows) for spelling in row.split()}


_PREFIXES = _table(
    """-24 yocto; -21 zepto; -18 atto a; -15 femto f; -12 pico p; -9 nano n; -6 micro μ u; -3 milli m; -2 centi c
    -1 deci d; 1 deca deka; 2 hecto h; 3 kilo k; 6 mega M; 9 giga G; 12 tera T; 15 peta P; 18 exa E
    21 zetta; 24 yotta"""
)
PREFIXES = {spelling: int(power) for spelling, power in _PREFIXES.items() if spelling.isalpha()}
PREFIX_WORDS = [spelling for spelling in PREFIXES if len(spelling) > 1]
# Pint would also take `at`, `a`, `point` and `count` for units, so only these names reach it.
PREFIXED = _table(
    """meter m metre; gram g gramme; second s sec; ampere A amp; kelvin K; mole mol; candela cd; hertz Hz; newton N
    pascal Pa; joule J; watt W; coulomb C; volt V; farad F; ohm Ω Ohm; siemens S; weber Wb; tesla T; henry H; lumen lm
    lux lx; becquerel Bq; gray Gy; sievert Sv; katal kat; radian rad; steradian sr; liter L l ℓ litre; bar; barn
    electron_volt eV electronvolt; parsec pc; year yr; calorie cal; watt_hour Wh; ampere_hour Ah; volt_ampere VA var
    torr Torr; curie Ci; erg; poise; stokes St; molar"""
)
UNPREFIXED = _table(
    """minute min mins; hour h hr hrs; day; week; degree ° deg; arcminute arcmin; arcsecond arcsec; percent %; ppm
    revolution rev; rpm RPM; degree_Celsius °C celsius degreeCelsius degC ℃; degree_Fahrenheit °F fahrenheit degF
    angstrom Å AA; micron; fermi; astronomical_unit au AU astronomicalunit; light_year ly lightyear; hectare ha; tonne
    dalton Da u amu atomicmassunit; atmosphere atm; mmHg; psi; ksi; dyne dyn; inch in inches; foot ft feet; yard yd
    mile mi; nautical_mile nmi nauticalmile; knot kn; mph; kph; acre; gallon gal; pound lb lbs lbm; force_pound lbf
    force_kilogram kgf; kip; ounce oz; slug; horsepower hp; Btu BTU; speed_of_light c clight; cubic_centimeter cc
    debye Debye; hundred; thousand; million; billion; trillion; dozen"""
)
# These only look like a prefix and a unit. The `fl` is that of a fluid ounce.
NO_UNITS = ("as", "am", "al", "Eg", "fl")
# Products that are commonly printed with no space.
_PRODUCTS = "N m, N mm, N s, J s, V s, A s, W s, Pa s, eV s, kg m, kg K, mol K, Ω m, Ω cm, C m, V m, A m"
RUN_TOGETHER = {product.replace(" ", ""): product for product in _PRODUCTS.split(", ")}
POWER_WORDS = {"square": 2, "sq": 2, "cubic": 3}
POWERED_WORDS = {"squared": 2, "cubed": 3}
LONGEST, HIGHEST_POWER, DEEPEST = 200, 12, 6

# Applied in turn, these leave only words, powers, brackets and slashes.
SPELLINGS = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"\\(?:mathrm|mathsf|text(?:rm|normal|up)?|operatorname|rm|mbox|left|right|group@|brace@)(?![a-zA-Z]) ?", ""),
        (r"\\mathring ?\{?A\}?|\\r ?\{A\}", "Å"),
        (r"(?:\{\})?\^ ?\{? ?\\circ ?\}?|\\(?:text)?degree(?![a-zA-Z])", "°"),
        (r"\\(?:up|text)?mu(?![a-zA-Z]) ?(?:\\,)?", "μ"),
        (r"(\\[a-z]+)(?=\\ohm)", r"\1 "),
        (r"\\(?:Up|text)?(?:Omega|ohm)(?![a-zA-Z])", "Ω"),
        (r"\\ell(?![a-zA-Z])", "ℓ"),
        (r"\\tothe ?\{([^{}]*)\}", r"^{\1}"),
        (r"\\raiseto ?\{2\}", " square "),
        (r"\\raiseto ?\{3\}", " cubic "),
        (r"\^ ?\{ ?(-?) ?\\[td]?frac ?\{?(\d)\}?\{?(\d)\}? ?\}", r"^\1\2:\3 "),
        (r"\^ ?[{(] ?([-+]?) ?(\d+) ?/ ?([1-9]) ?[})]", r"^\1\2:\3 "),
        (r"\^ ?[{(] ?([-+]?) ?([\d.]+) ?[})]", r"^\1\2 "),
        (r"\\[td]?frac ?\{((?:[^{}]|\{[^{}]*\})*)\} ?\{((?:[^{}]|\{[^{}]*\})*)\}", r"((\1)/(\2))"),
        (r"\\sqrt ?\{((?:[^{}]|\{[^{}]*\})*)\}", r"(\1)^1:2 "),
        (r"\\per(?![a-zA-Z])", " ÷ "),
        (r"\\cdot|\\times|\\quad|\\[,;:! ]|[~*]|\.(?!\d)|(?<=[a-zA-Z])-(?=[a-zA-Z])", " "),
        (r"[{}]", ""),
        (r"\\", " "),
        (r"(?:°|\bdeg(?:rees?)?) *(?:([CF])(?:elsius|ahrenheit)?)\b", r"°\1"),
        (r"° *K\b", "K"),
        (r"\bper cent\b", "%"),
        (rf"\b({'|'.join(PREFIX_WORDS)}) +", r"\1"),
        (r"(?<![a-zA-Z])([kMGμ]) +(?=[a-zA-ZΩ])", r"\1"),
        # Nobody means an inverse millisecond by this, nor a millikelvin by the next.
        (r"(?<![a-zA-Z])(k?|c)ms ?\^-", r"\1m s^-"),
        (r"(W ?/ ?\(?c?m)K\b", r"\1 K"),
    )
]
TOKEN = re.compile(r"\^ ?[-+]?\d+(?::[1-9]|\.\d+)?|°[CF]|[^\W\d]+|\S")


@lru_cache(maxsize=2048)
def parse_unit(text: str) -> Unit | None:
    """None unless every token is known."""
    if len(text) > LONGEST or text.count("(") > DEEPEST:
        return None
    for pattern, replacement in SPELLINGS:
        text = pattern.sub(replacement, text)
    tokens = TOKEN.findall(text)[::-1]
    unit = _product(tokens)
    return unit if unit and not tokens and all(abs(factor.power) <= HIGHEST_POWER for factor in unit) else None


def _product(tokens: list[str]) -> Unit | None:
    """All that follows a slash is in the denominator, as in `J/kg K`; siunitx's `\\per` takes one unit."""
    factors: list[Factor] = []
    side, next_power, awaited = 1, 1, False
    while tokens and tokens[-1] != ")":
        token = tokens.pop()
        awaited = token in ("/", "per", "÷", *POWER_WORDS)
        if awaited:
            side = -1 if token in ("/", "per") else side
            next_power *= POWER_WORDS.get(token, -1 if token == "÷" else 1)
            continue
        found = _bracket(tokens) if token == "(" else () if token == "1" else _word(token)
        if found is None:
            return None
        power = _power(tokens)
        # In `Nm^2` only the metre is squared.
        first = 0 if token == "(" else len(found) - 1
        for at, factor in enumerate(found):
            factors.append(factor._replace(power=factor.power * side * next_power * (power if at >= first else 1)))
        next_power = 1
    return None if awaited else tuple(factors)


def _bracket(tokens: list[str]) -> Unit | None:
    inner = _product(tokens)
    return inner if tokens and tokens.pop() == ")" else None


def _power(tokens: list[str]) -> Fraction:
    if tokens and tokens[-1] in POWERED_WORDS:
        return Fraction(POWERED_WORDS[tokens.pop()])
    if tokens and tokens[-1][0] == "^" and len(tokens[-1]) > 1:
        return Fraction(tokens.pop()[1:].replace(":", "/").strip())
    return Fraction(1)


def _word(word: str) -> Unit | None:
    # In `Mohms` the capital is the prefix, but in `Meters` it only starts a word.
    kept = [word[0] + word[1:].lower().removesuffix("s")] * (word[0] in "MP" and not word.isupper())
    plain = [word.lower(), word.lower().removesuffix("s")]
    spellings = [word, *((*kept, *plain) if len(word) > 3 else ())]
    for spelling in spellings:
        if name := UNPREFIXED.get(spelling) or PREFIXED.get(spelling):
            return (Factor(name),)
        if spelling in RUN_TOGETHER:
            return parse_unit(RUN_TOGETHER[spelling])
        for prefix, exponent in PREFIXES.items():
            rest = spelling.removeprefix(prefix)
            if rest != spelling and spelling not in NO_UNITS and (found := _prefixable(rest)):
                return (found[0]._replace(prefix=exponent), *found[1:])
    return None


def _prefixable(word: str) -> Unit | None:
    if word in RUN_TOGETHER and not word.startswith("kg"):
        return _word(word)
    return (Factor(PREFIXED[word]),) if word in PREFIXED else None


def is_temperature_scale(unit: Unit | None) -> bool:
    """Whether it is a lone °C or °F, whose zero is not that of kelvins."""
    return unit is not None and len(unit) == 1 and unit[0].name.startswith("degree_") and unit[0].power == 1
