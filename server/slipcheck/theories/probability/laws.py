"""The named distributions: one row each, with the usual ways to parametrize it."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from slipcheck.expr import tree
from slipcheck.expr.tree import Kind, Node
from slipcheck.expr.vocabulary import core_letter
from slipcheck.lower.derivatives import apply_template


@dataclass(frozen=True)
class Law:
    """The formulas are LaTeX in the parameters `n` and `m`, and in one more number `x`."""

    name: str
    forms: str  # a pattern for its names in a formula
    arity: int
    mean: str
    variance: str
    density: str
    low: str = r"-\infty"
    high: str = r"\infty"
    is_discrete: bool = False
    generating: str = ""  # the moment-generating function
    pole: str = ""  # that function exists where this is less than 1
    moment: str = ""  # of order `x`, where that function does not give it
    cumulative: str = ""
    entropy: str = ""
    # The mean of minus the log density, over a variable with mean `k` and variance `x`.
    surprise: str = ""
    # How the last parameter may be meant, the most usual first, and how the row's own then follows from it.
    variants: Mapping[str, str] = field(default_factory=dict)


def _counting(name: str, forms: str, arity: int, mean: str, variance: str, density: str, **more: str) -> Law:
    return Law(name, forms, arity, mean, variance, density, more.pop("low", "0"), is_discrete=True, variants={}, **more)


SPREADS = {"variance": "x", "deviation": "x^2", "precision": "1/x"}
RATES = {"rate": "x", "scale": "1/x"}
ROWS = (
    Law(
        *("normal", r"N|\\mathcal\{N\}|[Nn]orm(?:al)?|Gauss(?:ian)?", 2, "n", "m"),
        r"\frac{\exp(-\frac{(x-n)^2}{2m})}{\sqrt{2\pi m}}",
        generating=r"\exp(nx + \frac{mx^2}{2})",
        cumulative=r"\frac12 + \frac12\operatorname{erf}(\frac{x-n}{\sqrt{2m}})",
        entropy=r"\frac12 + \frac12\ln(2\pi m)",
        surprise=r"\frac12\ln(2\pi m) + \frac{x + (k-n)^2}{2m}",
        variants=SPREADS,
    ),
    Law(
        *("lognormal", r"[Ll]og-?[Nn](?:orm(?:al)?)?|LN", 2, r"\exp(n + \frac m2)", r"(\exp(m) - 1)\cdot\exp(2n + m)"),
        *(r"\frac{\exp(-\frac{(\ln(x)-n)^2}{2m})}{x\sqrt{2\pi m}}", "0"),
        moment=r"\exp(nx + \frac{mx^2}{2})",
        variants=SPREADS,
    ),
    Law(
        *(
            "exponential",
            r"[Ee]xp(?:o|on|onential)?|\\mathcal\{E\}",
            1,
            r"\frac1n",
            r"\frac{1}{n^2}",
            r"n\exp(-nx)",
            "0",
        ),
        generating=r"\frac{n}{n-x}",
        pole="x/n",
        cumulative=r"1 - \exp(-nx)",
        entropy=r"1 - \ln(n)",
        surprise=r"nk - \ln(n)",
        variants=RATES,
    ),
    Law(
        *("gamma", r"[Gg]a(?:m|mma)?|\\Gamma", 2, r"\frac nm", r"\frac{n}{m^2}"),
        *(r"\frac{m^n x^{n-1}\exp(-mx)}{\Gamma(n)}", "0"),
        generating=r"(\frac{m}{m-x})^n",
        pole="x/m",
        variants=RATES,
    ),
    Law(
        *("chi-squared", r"\\chi(?:\^\{2\})", 1, "n", "2n", r"\frac{x^{n/2-1}\exp(-x/2)}{2^{n/2}\Gamma(n/2)}", "0"),
        generating=r"(1-2x)^{-n/2}",
        pole="2x",
    ),
    Law(
        *("beta", r"[Bb]eta|Be", 2, r"\frac{n}{n+m}", r"\frac{nm}{(n+m)^2\cdot(n+m+1)}"),
        *(r"\frac{\Gamma(n+m)}{\Gamma(n)\Gamma(m)} x^{n-1}\cdot(1-x)^{m-1}", "0", "1"),
        moment=r"\frac{\Gamma(n+x)\Gamma(n+m)}{\Gamma(n)\Gamma(n+m+x)}",
    ),
    Law(
        *("uniform", r"U|\\mathcal\{U\}|[Uu]nif(?:orm)?", 2, r"\frac{n+m}{2}", r"\frac{(m-n)^2}{12}"),
        *(r"\frac{1}{m-n}", "n", "m"),
        generating=r"\frac{\exp(mx) - \exp(nx)}{x\cdot(m-n)}",
        moment=r"\frac{m^{x+1} - n^{x+1}}{(x+1)\cdot(m-n)}",
        cumulative=r"\frac{x-n}{m-n}",
        entropy=r"\ln(m-n)",
    ),
    Law(
        *("laplace", r"Lap(?:lace)?", 2, "n", "2m^2", r"\frac{\exp(-|x-n|/m)}{2m}"),
        generating=r"\frac{\exp(nx)}{1 - m^2x^2}",
        pole="m^2x^2",
        variants={"scale": "x", "rate": "1/x"},
    ),
    _counting(
        *("bernoulli", r"[Bb]er(?:n|noulli)?|Be|B|\\mathcal\{B\}", 1, "n", r"n\cdot(1-n)", r"n^x\cdot(1-n)^{1-x}"),
        high="1",
        generating=r"1 - n + n\exp(x)",
        entropy=r"-n\ln(n) - (1-n)\cdot\ln(1-n)",
        surprise=r"-k\ln(n) - (1-k)\cdot\ln(1-n)",
    ),
    _counting(
        *("binomial", r"[Bb]in(?:om|omial)?|Bi?|\\mathcal\{B\}", 2, "nm", r"nm\cdot(1-m)"),
        r"\binom{n}{x} m^x\cdot(1-m)^{n-x}",
        high="n",
        generating=r"(1 - m + m\exp(x))^n",
    ),
    _counting(
        *("poisson", r"[Pp]o(?:i|is|iss|isson)?|\\mathcal\{P\}", 1, "n", "n", r"\frac{n^x\exp(-n)}{x!}"),
        generating=r"\exp(n\exp(x) - n)",
    ),
    _counting(
        *("geometric", r"[Gg]eo(?:m|metric)?|\\mathcal\{G\}", 1, r"\frac1n", r"\frac{1-n}{n^2}", r"n\cdot(1-n)^{x-1}"),
        low="1",
        generating=r"\frac{n\exp(x)}{1 - (1-n)\cdot\exp(x)}",
        pole=r"(1-n)\cdot\exp(x)",
        cumulative="1 - (1-n)^x",
    ),
    _counting(
        *("failures", "", 1, r"\frac{1-n}{n}", r"\frac{1-n}{n^2}", r"n\cdot(1-n)^x"),
        generating=r"\frac{n}{1 - (1-n)\cdot\exp(x)}",
        pole=r"(1-n)\cdot\exp(x)",
        cumulative="1 - (1-n)^{x+1}",
    ),
)
LAWS = {row.name: row for row in ROWS}
# A geometric variable counts either the trials or the failures, which makes two rows.
COUNTED = {"trials": "geometric", "failures": "failures"}
# These letters, bare, are seldom a rate or a variance.
TELLING_LETTERS = {"scale": (r"\theta", r"\mu", r"\tau", "s"), "deviation": (r"\sigma", "s")}
PRECISIONS = (r"\tau", r"\lambda", r"\beta")


@dataclass(frozen=True)
class Distribution:
    law: Law
    parameters: tuple[Node, ...]

    def value(self, formula: str, *more: Node) -> Node:
        """`more` is `x`, or `k` and `x`."""
        return apply_template(formula, (self.parameters[0], self.parameters[-1], *(more or (tree.ZERO,))))


def law_named(form: str, arity: int) -> Law | None:
    return next((row for row in ROWS if row.arity == arity and form and re.fullmatch(row.forms, form)), None)


def variants_of(law: Law, last: Node) -> list[str]:
    """The ways to mean the last parameter, the likeliest first. A square is a variance."""
    names = list(COUNTED if law.name == "geometric" else law.variants) or [""]
    if "variance" in names and last.free and last.kind != Kind.SYMBOL and last.text != "sqrt":
        return names[:1]
    letter = core_letter(last.text) if last.kind == Kind.SYMBOL else ""
    if "precision" in names and letter in PRECISIONS:
        return ["variance", "precision", "deviation"]
    return sorted(names, key=lambda name: letter not in TELLING_LETTERS.get(name, ()))


def distribution(law: Law, variant: str, parameters: Sequence[Node]) -> Distribution:
    last = apply_template(law.variants.get(variant, "x"), (parameters[-1],))
    return Distribution(LAWS[COUNTED.get(variant, law.name)], (*parameters[:-1], last))
