"""Which transform a name stands for: the one that the text states, or else the usual ones."""

import re

from slipcheck.parse.links import Link
from slipcheck.parse.pieces import spell
from slipcheck.read.readings import DOUBTFUL
from slipcheck.theories.transforms.kernels import FOURIER, TWO_SIDED, Z, convention

ANGULAR, CYCLIC = (r"\omega", "w"), ("f", r"\nu")
_FREQUENCY = r"(?:\\omega|\\xi|\\nu|[wkfpq])"
_SPECTRUM = rf"(?:[A-Z]|\\(?:hat|tilde)\{{\\?\w+\}})\([ij]?{_FREQUENCY}\)"
# A rule such as that for `f(at)` or `f'` defines nothing.
FORWARD = re.compile(rf"{_SPECTRUM}|\\mathcal\{{F\}}\\?[({{\[]?[a-z](?:\([tx]\))?\\?[)}}\]]?(?:\(.{{1,8}}\))?")
BACKWARD = re.compile(r"([a-z])\([tx]\)")
WHOLE_LINE = r"(?:_\{-\\infty\}\^\{\+?\\infty\}|\^\{\+?\\infty\}_\{-\\infty\}|_\{\\mathbb\{R\}\})?(?![_^])"
KERNEL = rf"(?:e\^\{{|exp[(\[])\+?(?P<exponent>-?(?:2|\\pi|\\cdot|{_FREQUENCY}|[ ijtx]){{3,}})[}})\]]"
DEFINING = re.compile(rf"(?P<scale>.*?)\\int{WHOLE_LINE}(?P<before>.*?){KERNEL}(?P<after>.*)")


def stated_convention(link: Link) -> str:
    """From a formula that defines the Fourier transform, or its inverse, of some function."""
    left = spell(link.left.run)
    backward = BACKWARD.fullmatch(left)
    found = DEFINING.fullmatch(spell(link.right.run)) if backward or FORWARD.fullmatch(left) else None
    if found is None or not re.search("[ij]", re.sub(r"\\[a-z]+", "", found["exponent"])):
        return ""
    factors = found["scale"] + found["before"] + found["after"]
    operand = rf"(?:{backward[1].upper()}|\{{{backward[1]}\}})\(" if backward else r"[a-z]\([tx]\)"
    if not re.search(operand, factors) or (found["scale"] and "pi" not in found["scale"]):
        return ""
    sign = "-" if found["exponent"].startswith("-") != bool(backward) else "+"
    if "pi" in found["exponent"]:
        return convention(sign, "cyclic")
    if re.search(r"sqrt|1/2|\{1\}\{2\}", factors):
        return convention(sign, "unitary")
    return convention(sign, "mean" if ("pi" in factors) != bool(backward) else "plain")


def keys_for(family: str, frequency: str, stated: str, topics: frozenset[str], *, has_j: bool) -> tuple[str, ...]:
    """The likeliest first. A rare one is marked as doubtful, so it excuses a step but verifies none."""
    if family != FOURIER:
        is_two_sided = "two-sided" in topics or (family == Z and "one-sided" not in topics)
        return (TWO_SIDED + family, family) if is_two_sided else (family, DOUBTFUL + TWO_SIDED + family)
    if stated and frequency not in (ANGULAR if stated.endswith("cyclic") else CYCLIC):
        return (stated,)
    # Whoever writes `j` has a minus sign in the kernel, and no factor before it.
    scalings = ["cyclic"] if frequency in CYCLIC else ["plain"] if has_j else ["plain", "unitary"]
    scalings += ["cyclic"] * (frequency in (r"\xi", "s", "u"))
    usual = [convention("-", scaling) for scaling in scalings]
    rare = (
        convention(sign, own) for own in ("plain", "unitary", "mean", "cyclic") for sign in ("-" if has_j else "-+")
    )
    return (*usual, *(DOUBTFUL + key for key in rare if key not in usual))
