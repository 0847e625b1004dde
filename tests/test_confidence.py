"""Confidence, reasons, suspects, and what a message may say."""

import json
import sys

import pytest

from slipcheck.decide.model import BASE, OTHER_DOUBT, POINTS, THRESHOLD
from slipcheck.decide.verdicts import decide
from slipcheck.decide.wording import SENTENCES
from slipcheck.evidence import failing, remark, untested
from slipcheck.languages import language_of
from support import REPOSITORY, apply_fix, check, run_command

SLIP = "\\begin{align*}\n y &= (x+1)(x+2) \\\\\n &= x^2 + 4x + 2\n\\end{align*}\n"
SUSPECT = r"""\begin{align*}
  y &= (x+1)(x+2)(x+3) \\
    &= (x^2+3x+2)(x+3) \\
    &= x^3 + 5x^2 + 12x + 7
\end{align*}"""


def test_a_flag_has_a_confidence_and_reasons():
    definition, slip = check(SLIP).claims
    assert (definition.confidence, definition.reasons) == (None, ())
    assert slip.verdict == "refuted" and THRESHOLD < slip.confidence < 1
    assert "likelier a slip: one small edit mends it" in slip.reasons


def test_a_doubt_lowers_the_confidence_and_is_named():
    quoted = check("Spot the mistake:\n" + SLIP).claims[1]
    assert quoted.verdict == "inconclusive" and quoted.fix is None
    assert 0 < quoted.confidence < check(SLIP).claims[1].confidence
    assert "less likely a slip: the text may be quoting a mistake" in quoted.reasons


def test_a_directive_outranks_the_prose():
    (claim,) = check("Spot the mistake:\n% slipcheck: expect identity\n\\[ 2(x+1) = 2x+1 \\]").claims
    assert (claim.verdict, claim.confidence) == ("refuted", 1)


def test_no_score_flags_what_did_not_fail_or_was_taken_as_a_fact():
    signs = tuple(remark(name) for name, points in POINTS.items() if points > 0 and name != BASE)
    assert decide(failing(remark("differs"), signs=signs)).verdict == "refuted"
    assert decide(untested(remark("unconfirmed"), signs=signs)).confidence is None
    assumed = failing(remark("differs"), signs=signs, premise=remark("premise"), is_disputed=False)
    assert decide(assumed).verdict == "inconclusive"


def test_every_feature_has_words():
    assert POINTS.keys() - {BASE, OTHER_DOUBT} <= SENTENCES.keys()


def test_the_weights_are_those_that_the_data_give(monkeypatch):
    monkeypatch.setattr(sys, "path", [str(REPOSITORY / "benchmarks"), *sys.path])
    from fit_model import fit_and_validate, read_rows

    points, _ = fit_and_validate(read_rows(), validate=False)
    assert points.keys() == POINTS.keys()
    assert all(abs(points[name] - POINTS[name]) <= 1 for name in points)


@pytest.mark.parametrize("style", ["full", "concise", "github", "sarif"])
def test_suspects_are_listed_only_on_request(style):
    quiet, review = (
        run_command("check", "--format", style, *flags, "-", input=SUSPECT) for flags in ([], ["--review"])
    )
    assert (quiet.returncode, review.returncode) == (0, 0)
    assert "the two sides differ" in review.stdout and "the two sides differ" not in quiet.stdout


def test_a_suspect_is_inconclusive_in_the_json():
    report = json.loads(run_command("check", "--format", "json", "-", input=SUSPECT).stdout)
    claim = report["files"][0]["claims"][-1]
    assert claim["verdict"] == "inconclusive" and 0.2 <= claim["confidence"] < THRESHOLD and claim["reasons"]


def test_the_fix_is_on_the_underlined_row():
    text = "\\begin{align*}\n y &= \\ln(x \\cdot x) \\\\\n &= \\ln(x^2) \\\\\n &= \\ln x\n\\end{align*}\n"
    assert apply_fix(text, check(text).claims[2].fix) == text.replace("\\ln x", "2\\ln x")


def test_an_edit_inside_a_macro_is_not_described():
    (claim,) = check("\\newcommand{\\half}{\\frac13}\n\\[ \\int_0^1 x\\,dx = \\half \\]").claims
    assert (claim.message, claim.fix) == ("the two sides differ: 0.5 against 1/3", None)


@pytest.mark.parametrize(
    ("lead", "verdict"),
    [("Solving the heat equation gives", "inconclusive"), ("Hence", "inconclusive"), ("Thus we define", "given")],
)
def test_a_result_that_was_not_checked_is_not_given(lead, verdict):
    assert check(lead + r" \[ T = T_0 e^{-t/\tau} \]").claims[0].verdict == verdict


@pytest.mark.parametrize(
    ("text", "language"),
    [("for the klein-gordon field", "en"), ("wir setzen die masse auf eins", "de"), ("also", ""), ("行列の積", "")],
)
def test_the_language_of_a_paragraph(text, language):
    assert language_of(text) == language


def test_a_doubt_about_a_claim_with_conventions_is_weighed():
    contraction = r"\[ \gamma^\mu\gamma^\nu\gamma_\mu = -4\gamma^\nu \]"
    plain, doubted = (check(lead + contraction).claims[0] for lead in ("We have ", "To first order, "))
    assert 0 < doubted.confidence <= THRESHOLD < plain.confidence
