"""Seeded properties: true identities are never refuted, broken ones never verified, and no input crashes the reader."""

import re
from fractions import Fraction

from hypothesis import assume, example, given, settings
from hypothesis import strategies as st

from support import apply_fix, check

LETTERS = ("x", "y", "a", r"\alpha", "t_1", r"\omega")
STYLES = st.fixed_dictionaries(
    {
        "brackets": st.sampled_from(["(%s)", r"\left(%s\right)", r"\bigl[%s\bigr]", r"\left\{%s\right\}"]),
        "times": st.sampled_from([" ", r"\,", r" \cdot ", r" \times "]),
        "fraction": st.sampled_from([r"\frac{%s}{%s}", r"\dfrac{%s}{%s}", r"{%s \over %s}", "(%s)/(%s)"]),
        "display": st.sampled_from(
            [
                r"\[ %s = %s . \]",
                "\\begin{align*}\n %s \\\\\n &= %s\n\\end{align*}",
                "$%s = %s$",
                r"$$%s = \boxed{%s}$$",
            ]
        ),
    }
)
# A polynomial maps the powers of two letters to a coefficient.
POLYNOMIALS = st.dictionaries(
    st.tuples(st.integers(0, 2), st.integers(0, 2)), st.integers(-9, 9).filter(bool), min_size=2, max_size=3
)


def times(one, other):
    product = {}
    for (a, b), c in one.items():
        for (d, e), f in other.items():
            product[a + d, b + e] = product.get((a + d, b + e), 0) + c * f
    return {powers: value for powers, value in product.items() if value}


def printed(polynomial, letters, style):
    text = ""
    for powers, value in sorted(polynomial.items(), reverse=True):
        factors = [letter + f"^{{{n}}}" * (n > 1) for letter, n in zip(letters, powers, strict=True) if n]
        factors = [str(abs(value))] * (abs(value) != 1 or not factors) + factors
        text += (" - " if value < 0 else " + " if text else "") + style["times"].join(factors)
    return text


@st.composite
def identities(draw):
    """A document that states an identity, and the same with one coefficient changed."""
    one, other, style = draw(POLYNOMIALS), draw(POLYNOMIALS), draw(STYLES)
    letters, product = draw(st.permutations(LETTERS))[:2], times(one, other)
    place = draw(st.sampled_from(sorted(product)))
    changed = draw(st.sampled_from([-product[place], product[place] + 1, 2 * product[place]]))
    assume(changed)
    first, second = (printed(polynomial, letters, style) for polynomial in (one, other))
    bracket, fraction = style["brackets"], style["fraction"]
    left, right = draw(
        st.sampled_from(
            [
                (bracket % first + style["times"] + bracket % second, "@"),
                (second, fraction % ("@", first)),
                (rf"\left(e^{{{first}}}\right)^{{{second}}}", r"\exp(@)"),
                (rf"\frac{{d}}{{dz}} \left[z \cdot ({first}) ({second})\right]", "@"),
            ]
        )
    )
    return [
        "Expanding, " + style["display"] % (left, right.replace("@", printed(result, letters, style)))
        for result in (product, {**product, place: changed})
    ]


@settings(max_examples=150)
@given(identities())
def test_identities_pass_and_edited_ones_do_not(texts):
    true, false = (check(text).claims for text in texts)
    assert [claim.verdict for claim in true] == ["verified"]
    assert false[0].verdict != "verified"
    if false[0].fix:
        assert check(apply_fix(texts[1], false[0].fix)).claims[0].verdict == "verified"


@settings(max_examples=60)
@given(st.fractions(1, 500, max_denominator=97), st.integers(1, 4))
def test_a_printed_result_stands_for_its_rounding_interval(value, places):
    def verdict(result):
        return (
            check(rf"\[ \frac{{{value.numerator}}}{{{value.denominator}}} = {float(result):.{places}f} \]")
            .claims[0]
            .verdict
        )

    assert verdict(round(value, places)) == "verified"
    assert verdict(round(value, places) + Fraction(3, 10**places)) != "verified"


PIECES = re.findall(
    r"\S+",
    r"""x y f d e i n 1 2 0 .5 , . ; + - * / = = = < ^ _ ' ! { { } } ( ( ) ) [ ] | \| & \\ $ $$ \[ \] % # ~ é ² α \frac
    \sqrt \sin \log \exp \int \sum \prod \lim \to \infty \partial \nabla \cdot \times \dots \pm \left \right \left.
    \right| \langle \rangle \hat \dot \vec \bar \mathbf \mathrm \text \operatorname \over \binom \quad \implies \approx
    \begin{pmatrix} \end{pmatrix} \begin{cases} \end{cases} \begin{align} \end{align} \def\m \m #1 \newcommand \let \SI
    \underbrace \overset \label \intertext \iffalse \fi \verb \dv \ket \in \mathbb{R} \circ \% \not \rm \,""",
)


@settings(max_examples=600)
@given(st.lists(st.sampled_from(PIECES), max_size=14), st.lists(st.sampled_from(PIECES), max_size=8))
@example([r"\sqrt", "["], [r"\begin{pmatrix}", r"\end{pmatrix}"])
def test_no_soup_of_tokens_crashes_the_checker(left, right):
    text = "\\[ " + " ".join([*left, "=", *right]) + " \\]"
    for claim in check(text).claims:
        assert claim.message
        assert 1 <= claim.column <= len(text)
