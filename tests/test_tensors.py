"""What the index and operator checks say, and that no mangled formula breaks them."""

import random
import re
from pathlib import Path

import pytest

from support import apply_fix, check

SUMMED = "In three dimensions, with the summation convention,\n"


def last_claim(text):
    return check(text).claims[-1]


def test_an_unbalanced_index_is_named():
    claim = last_claim(r"\[ \partial_\mu F^{\mu\nu} = J_\nu \]")
    assert (claim.verdict, claim.rule) == ("refuted", "unbalanced-index")
    assert r"`^{\nu}`" in claim.message and r"`_{\nu}`" in claim.message


def test_balanced_indices_verify_nothing():
    claim = last_claim(r"\[ \partial_\mu F^{\mu\nu} = J^\nu \]")
    assert claim.verdict == "given"
    assert ("indices", "verified") in [(own.name, own.verdict) for own in claim.checks]


def test_the_wrong_component_is_named():
    claim = last_claim(SUMMED + r"\[ \epsilon_{ijk}\epsilon_{klm} = \delta_{il}\delta_{jm} \]")
    assert claim.verdict == "refuted"
    assert "0 against 1 at `i = 1, j = 1, l = 1, m = 1`" in claim.message


@pytest.mark.parametrize(
    ("wrong", "right"),
    [
        (SUMMED + r"\[ \epsilon_{ijk}\epsilon_{ljk} = \delta_{il} \]", r"2\delta_{il}"),
        (r"With $[x,p] = i\hbar$, \[ [x,p^3] = 2i\hbar p^2 \]", r"3i\hbar p^2"),
    ],
)
def test_the_fix_gives_the_right_factor(wrong, right):
    assert right in apply_fix(wrong, last_claim(wrong).fix)


@pytest.mark.parametrize(
    "text",
    [
        SUMMED + r"\[ a_ib_jc_kd_lf_mh_nu_pv_qw_s A_{ijk}B_{lmn}C_{pqs} A_{abc}B_{def}C_{abc}D_{def} = x = 2y_iy_i \]",
        r"With $[a,a^\dagger] = 1$, \[ ((a + a^\dagger)^8)^8 = a \]",
    ],
)
def test_a_huge_expansion_is_left_undecided(text):
    assert last_claim(text).verdict in ("given", "inconclusive")


@pytest.mark.parametrize("topic", ["tensors", "operators"])
def test_mangled_cases_still_get_verdicts(topic):
    chance = random.Random(topic)
    cases = (Path(__file__).with_name("cases") / f"{topic}.tex").read_text("utf-8").split("%%% ")[1:]
    claims = 0
    for case in cases:
        tokens = re.findall(r"\\[a-zA-Z]+|.", re.sub(r"%=>.*", "", case), re.DOTALL)
        inner = [at for at, token in enumerate(tokens) if at and tokens[at - 1] in "^_{"]
        for at in chance.sample(inner, min(2, len(inner))):
            tokens[at] = chance.choice([r"\mu ", "i", "0", ",", r"\dagger ", ""])
        claims += len(check("".join(tokens)).claims)
    assert claims > len(cases)
