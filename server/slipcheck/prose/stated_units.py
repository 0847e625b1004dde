"""Units as running text gives them: "metres per second", `m\\,s$^{-1}$`, "dimensions of force per area"."""

import re
from functools import lru_cache
from typing import NamedTuple

from slipcheck.expr.unit_names import parse_unit
from slipcheck.languages import WORD_END, WORD_START, phrases
from slipcheck.prose.quantity_names import ENGLISH_NAMES

WORDS = phrases("describing")
RESPELLINGS = [
    (re.compile(pattern, re.IGNORECASE), replacement)
    for pattern, replacement in (
        (r"\\(?:nice|s)frac", r"\\frac"),
        (r"\\textsuperscript", "^"),
        (r"<sup>([^<]*)</sup>", r"^{\1}"),
        (r"[⁻⁰¹²³⁴⁵⁶⁷⁸⁹]+", r"^{\g<0>}"),
        (r"\\(?:si|unit|units|pu|ensuremath)(?![a-z])(?:\[[^\[\]]*\])?", ""),
        (r"\btimes\b(?<!\\times)", " "),
        (r"\\\$|[€£]", " dollar "),
        (r"M_\{?\\(?:odot|sun)\}?", " solar mass "),
    )
]
UNIT_WORDS = list(phrases("unit_words").items())
UNIT_WORD = re.compile(r"\b(?:" + "|".join(f"({words})" for _, words in UNIT_WORDS) + r")\b", re.IGNORECASE)
# The unit before these words is cut short, as in "joules per kilogram of water per kelvin".
GOES_ON = re.compile(r"[^,.;:§¤¶()]{0,24}\b(?:per|squared|cubed)\b(?! unit)| (?:over|divided by|to the \w+th)\b")
CHARACTERS = str.maketrans("⁻⁰¹²³⁴⁵⁶⁷⁸⁹−·⋅µ\u2126", "-0123456789-  μΩ")
# A unit stops at the first of these. `per` is a part of it.
END = re.compile(
    rf"(?<!\\)[,;:&|§¤¶。，、；]|\.(?![\w\\])"
    rf"|(?<!\\)(?<![^ ]) ?(?!per\b)(?:{WORDS['link']}|{WORDS['is']}|the|where)\b(?![/^])"
    r"| -+ |[–—]|[ぁ-ん]"
)
NO_UNIT_STARTS = re.compile(r" ?(?:$|[§¤]|(?:the|an?|this|that|which|and|we|so|then|where|is|it|order|terms)\b )")
# Only where its phrase ends is this word a unit.
INCH = re.compile(r"in(?=$| ?[,;&)\]}])")
BRACKET = re.compile(r"[()\[\]{}]")
# "in newtons acts on it", and "in metres (or feet)".
AFTERWORD = re.compile(r" [a-z]{3,}(?:s|ed|ing)\b| [(\[]")
MULTIPLES = frozenset({"hundred", "thousand", "million", "billion", "trillion", "dozen", "speed_of_light"})
BASE_UNITS = {"M": "kg", "L": "m", "T": "s", "I": "A", "Q": "C", "Theta": "K", "Θ": "K", "K": "K", "N": "mol"}
BASES = re.compile(r"(?:[\[\]\s{}/\d^()-]|\\(?:mathsf|mathrm|text|rm|cdot|[,;! ])|\\Theta|[MLTIQΘKN])+")
_NAMES = "|".join(sorted(map(re.escape, ENGLISH_NAMES), key=len, reverse=True))
NAMED_FACTOR = re.compile(
    rf" ?(?P<below>/ ?|(?:per|over|divided by|inverse|reciprocal) )?(?:times |\\times |× ?)?(?:an? |unit )?"
    rf"(?P<name>{_NAMES})\b(?P<power> squared| cubed|\^\{{?-?\d\}}?)?"
)
PURE = re.compile(rf"{WORD_START}{WORDS['pure']}{WORD_END}", re.IGNORECASE)
LONGEST = 90


class Found(NamedTuple):
    unit: str  # as `parse_unit` takes it, or `1`
    end: int


def respelled(text: str) -> str:
    for pattern, replacement in RESPELLINGS:
        text = pattern.sub(replacement, text)
    return UNIT_WORD.sub(lambda own: UNIT_WORDS[(own.lastindex or 1) - 1][0], text).translate(CHARACTERS)


@lru_cache(maxsize=8192)
def as_unit(text: str) -> str:
    """The text in a form that `parse_unit` takes, or nothing if it is no unit."""
    text = respelled(text).strip()
    unit = parse_unit(text)
    return text if unit and any(factor.name not in MULTIPLES for factor in unit) else ""


def unit_at(text: str, start: int) -> Found | None:
    """The unit that starts here and runs to the end of its phrase."""
    rest = text[start : start + LONGEST]
    if NO_UNIT_STARTS.match(rest):
        return None
    if INCH.match(rest):
        return Found("inch", start + len("in"))
    inside = {at for own in UNIT_WORD.finditer(rest) for at in range(own.start() - 1, own.end())}
    rest = _balanced(
        rest[: next((own.start() for own in END.finditer(rest) if own.start() not in inside), None)]
    ).rstrip()
    cuts = [len(rest), *(own.start() for own in AFTERWORD.finditer(rest))]
    for cut in sorted(cuts, reverse=True):
        if cut and (unit := as_unit(rest[:cut])) and (unit != "second" or cut == len(rest)):
            goes_on = GOES_ON.match(text, start + cut) and not text.startswith(" and ", start + cut)
            is_cut_short = goes_on or (
                " per " in unit and re.match(r" and (?:per )?(?:kelvin|mole|second)\b", text[start + cut :])
            )
            return None if is_cut_short else Found(unit, start + cut)
    return None


def _balanced(text: str) -> str:
    """Up to the first bracket that closes one from before."""
    depth = 0
    for bracket in BRACKET.finditer(text):
        depth += 1 if bracket[0] in "([{" else -1
        if depth < 0:
            return text[: bracket.start()]
    return text


def dimension_at(text: str, start: int) -> Found | None:
    """`M L^2 T^{-2}`, or "energy per unit time", as a unit."""
    factors, end = [], start
    while named := NAMED_FACTOR.match(text, end):
        power = {" squared": "^2", " cubed": "^3"}.get(named["power"], named["power"] or "")
        factors.append(f"({'1/' * bool(named['below'])}({ENGLISH_NAMES[named['name']]}){power})")
        end = named.end()
    if not factors and (bases := BASES.match(text, start)):
        written = _balanced(bases[0]).rstrip()
        letters = re.sub(r"\\(?:mathsf|mathrm|text|rm)|[\[\]]", "", written)
        factors, end = (
            [re.sub(r"\\?(Theta|[A-ZΘ])", lambda own: f" {BASE_UNITS[own[1]]}", letters)],
            start + len(written),
        )
    unit, rest = " ".join(factors), text[end:].lstrip(" ")
    is_whole = not rest or rest[0] in ")]" or END.match(rest)
    return Found(unit, end) if is_whole and parse_unit(unit) else None
