"""The dimension check: a property over many formulas, what a finding shows, and the hover."""

import re
from contextlib import nullcontext

import pytest

from physics_formulas import FIELDS
from slipcheck.checks.dimensions import review as dimensions
from slipcheck.decide.verdicts import verdict_of
from slipcheck.engine.fold import fold_passage
from slipcheck.engine.plan import plan_check
from slipcheck.services.questions.symbol_dimension import describe_symbol
from slipcheck.sources.project import Files
from support import NOWHERE, apply_fix, check

FORMULAS = [
    pytest.param(" ".join(declared.split()), formula.strip(), id=formula.strip())
    for declared, formulas in FIELDS.items()
    for formula in formulas.strip().splitlines()
]


def first_task(text):
    path = NOWHERE / "case.tex"
    return plan_check([path], Files({path: text})).tasks[0]


def dimension_verdicts(declared, formulas):
    """Each formula's verdict, with values left unjudged."""
    task = first_task(f"% slipcheck: dim {declared}\n" + "\n".join(rf"\[ {formula} \]" for formula in formulas))
    account = fold_passage(task.placed.passage, task.options, lambda key: nullcontext("skipped" * (":" in key)))
    review = dimensions.review(account)
    assert not review.problems
    return [verdict_of(review.evidence[at]) if at in review.evidence else None for at in range(len(formulas))]


def raised_powers(declared, formula):
    """The formula with one dimensional symbol raised, for each place where one stands."""
    pure = re.search(r"= [^=,]*,([^=]*)= 1$", declared)
    symbols = set(re.findall(r"([\\\w]+)(?=,| =)", re.sub(r"= [^,]*", "=", declared)))
    symbols -= set(re.findall(r"[\\\w]+", pure[1] if pure else ""))
    tokens = formula.split()
    for at, token in enumerate(tokens):
        name, _, power = token.partition("^")
        if name in symbols and (not power or power.isdigit()):
            yield " ".join([*tokens[:at], f"{name}^{int(power or 1) + 1}", *tokens[at + 1 :]])


def test_there_are_over_a_hundred_formulas():
    assert len(FORMULAS) > 100


@pytest.mark.parametrize(("declared", "formula"), FORMULAS)
def test_raising_any_dimensional_symbol_is_caught(declared, formula):
    slips = list(raised_powers(declared, formula))
    original, *verdicts = dimension_verdicts(declared, [formula, *slips])
    assert original == "verified"
    assert slips
    assert [slip for slip, verdict in zip(slips, verdicts, strict=True) if verdict != "refuted"] == []


def refuted(text):
    return [claim for claim in check(text).claims if claim.verdict == "refuted"]


def test_the_odd_term_is_underlined_and_its_sources_are_named():
    line = r"\[ x = a t + \tfrac12 a t^2 \]"
    (claim,) = refuted("% slipcheck: dim x = length, a = acceleration, t = time\n" + line)
    assert line[claim.range.start.column - 1 : claim.range.end.column - 1] == "a t"
    assert claim.message == "`a t` is a velocity (L T^-1), but `x` is a length (L)"
    assert (claim.rule, claim.severity) == ("dimension-mismatch", "error")
    assert "`t` is a time (T), as a `dim` directive says" in [label.message for label in claim.related]


def test_a_finding_from_prose_is_a_warning():
    (claim,) = refuted(r"A mass $m$ with speed $v$ has energy $E = m v$.")
    assert claim.severity == "warning"


@pytest.mark.parametrize(("law", "verdict"), [("m c^2", "verified"), ("m", "verified"), ("m c^3", None)])
def test_a_constant_that_is_printed_must_be_right_to_match(law, verdict):
    text = rf"We use natural units. A mass $m$ has the energy $E$, and $c$ is the speed of light. \[ E = {law} \]"
    (claim,) = check(text).claims
    assert next((own.verdict for own in claim.checks if own.name == "dimension"), None) == verdict


def test_nothing_matches_in_units_where_anything_would():
    (*_, claim) = check(r"Set $\hbar = c = G = 1$. A mass $m$ has the radius $r$. \[ r = m^3 \]").claims
    assert not any(own.name == "dimension" and own.verdict == "verified" for own in claim.checks)


def test_prose_that_keeps_failing_is_distrusted():
    text = r"A mass $m$ has speed $v$ and energy $E$. \[ E = m v \] \[ E = m v^3 \] \[ E = m^2 v \]"
    assert refuted(text) == []


@pytest.mark.parametrize(
    ("law", "repaired"),
    [
        (r"r = \frac{2 G M}{c}", r"r = \frac{2 G M}{c^2}"),
        (r"v = \sqrt{\frac{G M}{r^{2}}}", r"v = \sqrt{\frac{G M}{r}}"),
        (r"t = \frac{1}{G \rho}", r"t = \sqrt{\frac{1}{G \rho}}"),
    ],
)
def test_the_one_repair_is_offered_as_an_edit(law, repaired):
    text = rf"A star of density $\rho$ collapses. \[ {law} \]"
    (claim,) = refuted(text)
    assert apply_fix(text, claim.fix) == text.replace(law, repaired)


def test_equally_likely_repairs_are_named_and_none_is_an_edit():
    (claim,) = refuted(r"With $A$ in m$^2$, and $b$ and $h$ in metres, \[ A = b^2 h^2 / \sqrt{A} . \]")
    assert claim.fix is None
    assert {"the dimensions match with `b` in place of `b^2`", "the dimensions match with `h` in place of `h^2`"} < {
        *claim.notes
    }


def test_a_missing_constant_is_named():
    (claim,) = refuted("% slipcheck: dim E = energy, m = mass\n" + r"\[ E = m \]")
    assert "the dimensions match if `m` is multiplied by `c^2`" in claim.notes


def test_consistent_dimensions_verify_nothing():
    (claim,) = check("% slipcheck: dim E = J, m = kg, v = m/s\n" + r"\[ E = 7 m v^2 \]").claims
    assert claim.verdict == "given"


def hover(text, formula, symbol):
    task = first_task(text)
    index = next(at for at, item in enumerate(task.placed.passage.items) if item.text == formula)
    return describe_symbol(task.placed.passage, task.options, index, formula.index(symbol))


@pytest.mark.parametrize(
    ("formula", "symbol", "shown"),
    [
        ("$m$", "m", "`m` is a mass (M), from the words “mass”"),
        ("$F = -k x$", "x", "`x` is a length (L), as a `dim` directive says"),
        ("$F = -k x$", "k", "`k` is a spring constant (M T^-2), inferred from `F = -k x`"),
        ("$F = -k x$", "=", ""),
        ("$y + x_0^2$", "y", ""),
        ("$y + x_0^2$", "x", "`x_{0}` is a length (L), since `x_{0}` is taken to be like `x`"),
    ],
)
def test_hover_shows_a_dimension_and_its_source(formula, symbol, shown):
    text = "% slipcheck: dim x = m, F = N\nA mass $m$ feels $F = -k x$, whatever $y + x_0^2$ may be."
    assert hover(text, formula, symbol) == shown


def test_hover_shows_a_usual_meaning_with_its_support():
    text = r"A planet has $g = G M / R^2$ and $v^2 = G M / R$ and $M = 4 \pi \rho R^3 / 3$."
    shown = hover(text, "$g = G M / R^2$", "M")
    assert shown == "`M` is a mass (M), as is usual in astrophysics, and 3 other equations agree"
