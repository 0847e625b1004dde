"""The signs that the text states for the metric and for epsilon."""

import re

from slipcheck.expr import tree
from slipcheck.expr import vocabulary as words
from slipcheck.expr.exact import exact_value
from slipcheck.expr.facts import Fact, Facts
from slipcheck.parse.links import Formula
from slipcheck.parse.pieces import spell
from slipcheck.prose.sentences import Prose

# The names in the scene.
SIGNATURE, ORIENTATION = "signature", "orientation"
SIGNS = re.compile(r"(?:diag)?[(\[{\\]*([-+]?)1?(?:[,;]?(?:[-+]1?|1)){3}[)\]}\\]*")
EPSILON = re.compile(r"\\(?:var)?epsilon([_^])\{0123\}")
NAMED_SIGNATURES = {"mostly plus": -1, "mostly minus": 1}


def set_scene(prose: Prose, index: int, formula: Formula) -> dict[str, Fact | None]:
    found = {}
    for run in (*(side.run for side in formula.loose), *(link.right.run for link in formula.links)):
        if run and run[-1].kind == "bracket" and len(run) < 3 and (signs := SIGNS.fullmatch(text := spell(run))):
            if text.count("-") == (1 if signs[1] == "-" else 3):
                found[SIGNATURE] = -1 if signs[1] == "-" else 1
    for link in (link for link in formula.links if link.sign in words.EQUATIONS and len(link.left.run) == 1):
        epsilon, value = EPSILON.fullmatch(spell(link.left.run)), link.right.run
        if epsilon and spell(value).lstrip("+-") == "1":
            found[ORIENTATION] = 1 if (epsilon[1] == "_") != (value[0].text == "-") else -1
    return {name: Fact("=", tree.symbol(name), tree.number(sign), age=index) for name, sign in found.items()}


def stated_signs(facts: Facts, name: str) -> tuple[int, ...]:
    """The sign of the metric's or of epsilon's first entry. If the text gives none, both, with the usual one last."""
    if fact := dict(facts.scene).get(name):
        return (int(exact_value(fact.right) or 1),)
    named = tuple(sign for topic, sign in NAMED_SIGNATURES.items() if topic in facts.topics and name == SIGNATURE)
    return named or (-1, 1)
