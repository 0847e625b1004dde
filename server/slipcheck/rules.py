"""The rules: the one source of `slipcheck explain`, the pages under docs/rules and SARIF's rule text."""

from typing import NamedTuple


class Rule(NamedTuple):
    """The prose is Markdown. `wrong` breaks the rule and `right` is its repair; a test runs both."""

    name: str
    summary: str
    meaning: str
    wrong: str
    right: str
    caveats: tuple[str, ...]  # when the flag may be wrong, each with its remedy
    files: tuple[tuple[str, str], ...] = ()  # the name and text of each other file that the examples need


SILENCING = (
    "To leave a row unchecked, end it with `% slipcheck: ignore`. On a line of its own, that comment covers the next "
    "formula. Stating the missing fact is better, because the step stays checked."
)

FALSE_STEP = Rule(
    "false-step",
    "The two sides of an equation are not equal",
    "The text presents an equation as true: it is a later link of a chain, a closed computation or a stated "
    "identity. Its sides differ under every plausible reading, with every fact in scope, and a second, independent "
    "evaluation agrees. The report gives a point where they differ and, if one small edit makes the step hold, "
    "that edit.",
    r"""\begin{align*}
  (x+3)^2 - 9 &= (x+3)(x+3) - 9 \\
              &= x^2 + 3x
\end{align*}""",
    r"""\begin{align*}
  (x+3)^2 - 9 &= (x+3)(x+3) - 9 \\
              &= x^2 + 6x
\end{align*}""",
    (
        "The step uses a fact that is stated only in words, or much earlier. "
        r"State it: `% slipcheck: let \gamma = 1/\sqrt{1-\beta^2}`.",
        "The step holds only on a domain that was not recognised. State it: `% slipcheck: assume n integer`.",
        "The symbols are not ordinary numbers. Say what they are: `% slipcheck: assume A, B matrix`.",
        "The equation is a condition or a definition. Mark it with `% slipcheck: given`.",
    ),
)

FALSE_CONSEQUENCE = Rule(
    "false-consequence",
    "An equation does not follow from the one before it",
    'An equation is presented as following from an earlier one, by an arrow, by words such as "hence", or as the '
    "next line of a solution. There are values that satisfy the earlier equation and not this one. Each line is "
    "judged against the line before it, so a slip that is carried forward is reported once.",
    r"""\begin{align*}
  & 3x + 5 = 20 \\
  \implies & 3x = 25
\end{align*}""",
    r"""\begin{align*}
  & 3x + 5 = 20 \\
  \implies & 3x = 15
\end{align*}""",
    (
        "The line also uses an equation that is out of scope. State it with `% slipcheck: let`.",
        "The line keeps one root for a reason given in words. State the reason: `% slipcheck: assume x > 0`.",
        "The line is a new premise. Mark it with `% slipcheck: given`.",
    ),
)

FALSE_INEQUALITY = Rule(
    "false-inequality",
    "An inequality fails",
    "The text presents an inequality as true, and there is a point in the stated domain where it fails. One point "
    "is enough to refute an inequality. Verifying one takes an argument, so a true inequality may stay inconclusive.",
    r"""% slipcheck: assume a, b real
% slipcheck: expect identity
\[ a^2 + b^2 \le 2ab \]""",
    r"""% slipcheck: assume a, b real
% slipcheck: expect identity
\[ a^2 + b^2 \ge 2ab \]""",
    (
        "It holds only on a range that was not recognised, such as for large `n`. "
        "State the range: `% slipcheck: assume n > 4`.",
        "It is a condition, not a claim. Mark it with `% slipcheck: given`.",
    ),
)

NOT_A_SOLUTION = Rule(
    "not-a-solution",
    "A proposed solution does not satisfy its equation",
    "A formula is said to solve an equation or a system, in the text or by `expect solves`. Putting it into the "
    "equation leaves a remainder. The check is by substitution: it does not ask whether the solution is the most "
    "general one.",
    r"""\begin{equation} y'' + 9y = 0 \label{eq:spring} \end{equation}
% slipcheck: expect solves \eqref{eq:spring}
\[ y(t) = A \cos 9t \]""",
    r"""\begin{equation} y'' + 9y = 0 \label{eq:spring} \end{equation}
% slipcheck: expect solves \eqref{eq:spring}
\[ y(t) = A \cos 3t \]""",
    (
        "It is a solution only if its parameters are related, as by a dispersion relation. "
        r"State the relation: `% slipcheck: let \omega = c k`.",
        "The solution is approximate, or belongs to the homogeneous equation only.",
    ),
)

FAILED_EXPECTATION = Rule(
    "failed-expectation",
    "A formula lacks a property that an `expect` directive asks for",
    "An `expect` directive names a limit, a symmetry, a conservation law or a property of a matrix, and the last "
    "right-hand side of the next formula does not have it. Such checks find slips in results whose derivation is "
    "not written down.",
    r"""% slipcheck: expect limit v t as k \to 0
\[ x = \frac{v}{k} (1 - e^{-2kt}) \]""",
    r"""% slipcheck: expect limit v t as k \to 0
\[ x = \frac{v}{k} (1 - e^{-kt}) \]""",
    (
        "The slip may be in the directive rather than in the formula.",
        "A symbol depends on the variable, but the text does not say how. State it with `% slipcheck: let`.",
        "The property needs a sign or a kind: `% slipcheck: assume k > 0`.",
    ),
)

AREA_ORACLE = """import json, math, sys

# A polygon of a million sides stands in for the circle.
radii = [point["r"] for point in json.load(sys.stdin)["points"]]
areas = [5e5 * r * r * math.sin(math.tau / 1e6) for r in radii]
errors = [1e-10 * area for area in areas]
answer = {"quantity": "A", "conventions": {}, "values": areas, "errors": errors}
json.dump(answer, sys.stdout)"""

ORACLE_MISMATCH = Rule(
    "oracle-mismatch",
    "A formula disagrees with an independent computation",
    "`expect matches NAME` compares a formula with the values from a program that `slipcheck.toml` names. The "
    "program is never shown the formula. The two differ by more than the tolerance. Oracles run only with "
    "`--allow-run`.",
    r"""% slipcheck: expect matches area within 1e-8
\[ A = 2 \pi r^2 \]""",
    r"""% slipcheck: expect matches area within 1e-8
\[ A = \pi r^2 \]""",
    (
        "The oracle may be wrong, or less accurate than the tolerance.",
        "The two may use different conventions, such as a sign or a normalisation. "
        "Record them under `conventions` in the oracle's settings.",
    ),
    (
        ("slipcheck.toml", '[oracles.area]\ncommand = ["python3", "area.py"]'),
        ("area.py", AREA_ORACLE),
    ),
)

DIMENSION_MISMATCH = Rule(
    "dimension-mismatch",
    "Quantities of different dimensions are added or equated",
    "Two sides of a relation or two terms of a sum have different physical dimensions, or the argument of a "
    "function such as `\\exp` has one. Dimensions come from `dim` directives, from the units and names in the text, "
    "from what letters usually mean in its field, and from the other equations. The rule also applies to definitions "
    "and laws. Matching dimensions never verify a step.",
    r"""% slipcheck: dim x = length, v = velocity, a = acceleration, t = time
\[ x = v t + \tfrac12 a t \]""",
    r"""% slipcheck: dim x = length, v = velocity, a = acceleration, t = time
\[ x = v t + \tfrac12 a t^2 \]""",
    (
        "The text sets constants to 1. Name the unit system: `% slipcheck: units natural`.",
        "A letter has a new meaning here. Declare it again with `% slipcheck: dim`.",
        "A bare number stands for a quantity whose unit was left out.",
    ),
)

UNBALANCED_INDEX = Rule(
    "unbalanced-index",
    "Tensor indices do not balance",
    "Under the summation convention, every term must have the same free indices, and a summed index must appear "
    "exactly twice. With `einstein` indices their heights must match too, and a summed pair has one up and one "
    "down. Balanced indices never verify a step.",
    r"""% slipcheck: assume indices einstein
\[ p_\mu = g_{\mu\nu} p^\mu \]""",
    r"""% slipcheck: assume indices einstein
\[ p_\mu = g_{\mu\nu} p^\nu \]""",
    (
        "The space is Euclidean, so the height of an index means nothing: `% slipcheck: assume indices cartesian`.",
        "A letter is a label rather than an index, or a repeated index is not summed.",
    ),
)

SHAPE_MISMATCH = Rule(
    "shape-mismatch",
    "The sizes of matrices or vectors do not fit",
    "A product, a sum or an equation joins matrices or vectors whose sizes do not allow it. Sizes come from the "
    "entries that are written out and from statements such as `A \\in \\mathbb{R}^{m \\times n}`.",
    r"""Let $X \in \mathbb{R}^{n \times d}$ and $w \in \mathbb{R}^d$. Then
\[ \|Xw\|^2 = (Xw)^\top (Xw) = w^\top X X^\top w. \]""",
    r"""Let $X \in \mathbb{R}^{n \times d}$ and $w \in \mathbb{R}^d$. Then
\[ \|Xw\|^2 = (Xw)^\top (Xw) = w^\top X^\top X w. \]""",
    (
        "Two sizes with different names are equal, but the text says so only in words.",
        "The text broadcasts, as array libraries do, or does not tell rows from columns.",
    ),
)

CONTRADICTED_PREMISE = Rule(
    "contradicted-premise",
    "Later lines disagree with a definition or a law",
    "Lines that use an equation do not follow from it, but all do once one of its signs or numbers is changed. The "
    "earlier line is then the likelier slip. The report points to the lines that need the edit.",
    r"""\[ U = \frac{a}{r^2} - \frac{b}{r^4} \]
Therefore \[ \frac{dU}{dr} = -\frac{2a}{r^3} + \frac{3b}{r^4}, \]
and we also obtain \[ r^3 U = a r - b. \]""",
    r"""\[ U = \frac{a}{r^2} - \frac{b}{r^3} \]
Therefore \[ \frac{dU}{dr} = -\frac{2a}{r^3} + \frac{3b}{r^4}, \]
and we also obtain \[ r^3 U = a r - b. \]""",
    (
        "The earlier line is right, and the later ones share one slip.",
        "The symbol has a new meaning in the later lines. State it with `% slipcheck: let`.",
    ),
)

CHANGED_RESTATEMENT = Rule(
    "changed-restatement",
    "A formula is stated again with one token changed",
    "An equation appears twice, or a step copies a long part of the line before, and the two differ in one sign, "
    "number or letter. Nothing is evaluated, so this also finds slips in formulas that cannot be. The version that "
    "stands alone is flagged, and otherwise the later one.",
    r"""The energy is
\[ E = \frac{1}{2} m v^2 + \frac{1}{2} k (x - x_0)^2 + m g (h - h_0) - F x. \]
Recall that
\[ E = \frac{1}{2} m v^2 + \frac{1}{2} k (x - x_0)^2 + m g (h - h_0) + F x. \]""",
    r"""The energy is
\[ E = \frac{1}{2} m v^2 + \frac{1}{2} k (x - x_0)^2 + m g (h - h_0) - F x. \]
Recall that
\[ E = \frac{1}{2} m v^2 + \frac{1}{2} k (x - x_0)^2 + m g (h - h_0) - F x. \]""",
    ("The two are different cases or conventions, and are meant to differ.", "The other version is the wrong one."),
)

ESCAPED_VARIABLE = Rule(
    "escaped-variable",
    "A variable of summation or integration appears on the other side",
    "One side sums, integrates or takes a limit over a variable, and so does not depend on it. The other side has "
    "that variable free.",
    r"\[ y_j = \sum_{j=1}^n a_{ij} x_j \]",
    r"\[ y_i = \sum_{j=1}^n a_{ij} x_j \]",
    ("The other side only names what is summed over, as `H(x)` does for an entropy.",),
)

STRAY_INDEX = Rule(
    "stray-index",
    "The terms of a sum have an index that nothing binds",
    "A counter such as `i` or `k` stands in the terms of a sum, but the sum runs over another, and neither the "
    "other side nor the sentence has it.",
    r"\[ F(x) = \sum_{i=0}^\infty a_i x^k \]",
    r"\[ F(x) = \sum_{i=0}^\infty a_i x^i \]",
    ("The letter is a parameter or a label that the other side does not show.",),
)

STRAY_VARIABLE = Rule(
    "stray-variable",
    "A function's formula is in another variable",
    "The left side is a function of one variable. The right side lacks that variable, and has another that the left "
    "side does not.",
    r"\[ f(x) = 3t^2 + 1 \]",
    r"\[ f(x) = 3x^2 + 1 \]",
    ("The other variable depends on this one. State how: `% slipcheck: let t = x - 1`.",),
)

BROKEN_PATTERN = Rule(
    "broken-pattern",
    "One term or row breaks the pattern of the others",
    "In a sum with dots, or in a list of rows that ends with the general one, every counter must move by the same "
    "number of steps. Three terms or rows that go by `x`, `y` and `z` must do so throughout. Nothing is evaluated.",
    r"\[ s = a_1 b_1 + a_2 b_2 + \dots + a_n b_{n-1} \]",
    r"\[ s = a_1 b_1 + a_2 b_2 + \dots + a_n b_n \]",
    ("The last term, or one component, is meant to differ from the others.",),
)

VANISHING_PART = Rule(
    "vanishing-part",
    "A part is zero whatever its symbols are",
    "A side takes a term from itself, a denominator cancels, a sum or an integral runs from infinity to infinity, or "
    "deviations from a mean are added up without a square. No side of the chain says that this is zero.",
    r"\[ s^2 = \frac{1}{n-1} \sum_{i=1}^n (x_i - \bar{x}) \]",
    r"\[ s^2 = \frac{1}{n-1} \sum_{i=1}^n (x_i - \bar{x})^2 \]",
    ("The text means to show that the part is zero, and says so in words or in a later formula.",),
)

RULES = {
    rule.name: rule
    for rule in (
        FALSE_STEP,
        FALSE_CONSEQUENCE,
        FALSE_INEQUALITY,
        NOT_A_SOLUTION,
        FAILED_EXPECTATION,
        ORACLE_MISMATCH,
        DIMENSION_MISMATCH,
        UNBALANCED_INDEX,
        SHAPE_MISMATCH,
        CONTRADICTED_PREMISE,
        CHANGED_RESTATEMENT,
        ESCAPED_VARIABLE,
        STRAY_INDEX,
        STRAY_VARIABLE,
        BROKEN_PATTERN,
        VANISHING_PART,
    )
}
