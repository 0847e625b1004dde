"""The letters to which a passage gives a meaning in probability: `E` may be an energy, and `p(x)` a polynomial."""

import re
from collections.abc import Mapping
from functools import lru_cache
from itertools import pairwise

from slipcheck.expr.symbols import Trait
from slipcheck.parse.links import Formula
from slipcheck.parse.pieces import PARENTHESES, Piece, Run, descend, spell
from slipcheck.prose.sentences import Prose
from slipcheck.theories.probability.chances import BARS, CHANCE_NAMES, DENSITY_LETTERS, SET_SIGNS, is_event, parted
from slipcheck.theories.probability.mentions import WORDS, law_in

# The letters that get each trait.
LETTERS = {
    "statistic": ("E", r"\mathbf{E}"),
    "spread": ("V", "D", r"\mathbf{V}", r"\mathbb{D}", r"\rho"),
    "chance": ("P", r"\mathbf{P}"),
    "entropy": ("H", "h", r"\mathcal{H}", "I", r"\mathbb{I}"),
    "divergence": ("D",),
    "distribution": ("N", r"\mathcal{N}"),
}
WATCHED = frozenset({*DENSITY_LETTERS, *(letter for letters in LETTERS.values() for letter in letters)})
MEASURE = re.compile(r"(?:.*\\sim ?)?[pq](?![a-z])")
CERTAIN = re.compile(r"[Vv]ar|[Cc]ov|Pr|\\mathbb\{[EP]\}")


@lru_cache(maxsize=8192)
def _uses(formula: Formula) -> tuple[frozenset[str], frozenset[str]]:
    """The watched letters that a formula applies or subscripts, and the meanings that it shows by itself."""
    letters, shown = set[str](), set[str]()
    sides = (*formula.loose, *(side for link in formula.links for side in (link.left, link.right)[link.position > 0 :]))
    for run in (run for side in sides for run in descend(side.run)):
        letters.update(piece.text for piece in run if piece.text in WATCHED)
        calls = [pair for pair in pairwise(run) if pair[1].kind == "bracket" and pair[1].text in PARENTHESES]
        for head, bracket in calls:
            inside = bracket.parts[0]
            if CERTAIN.fullmatch(head.text):
                shown.add("statistic")
            if head.text.strip("}").endswith("E") and MEASURE.match(spell(head.script("_"))):
                shown.add("p")
            if _is_divergence(head, inside):
                shown |= {"divergence", "distribution", "p", "q"}
            if head.text in DENSITY_LETTERS | CHANCE_NAMES and any(own.is_sign({*BARS, *SET_SIGNS}) for own in inside):
                is_chance = head.text in CHANCE_NAMES and all(is_event(own) for part in parted(inside) for own in part)
                shown.add("chance" if is_chance else head.text)
    if any(link.sign == r"\sim" and law_in(link.right.run) for link in formula.links):
        shown.add("statistic")
    return frozenset(letters), frozenset(shown)


def _is_divergence(head: Piece, inside: Run) -> bool:
    if head.text in ("D", "L") and any(own.is_sign((r"\|", r"\parallel")) for own in inside):
        return True
    return "KL" in (spell((head,)) if head.scripts else head.text)


def letters_used(prose: Prose, formulas: Mapping[int, Formula]) -> dict[int, list[Trait]] | None:
    """A meaning that the passage shows anywhere holds in all of it, so that a letter is read alike throughout."""
    uses = {item: _uses(formula) for item, formula in formulas.items()}
    letters = frozenset[str]().union(*(own for own, _ in uses.values()))
    shown = set[str]().union(*(own for _, own in uses.values()))

    def says(key: str) -> bool:
        return bool(WORDS[key].search(prose.text))

    shown |= {trait for trait, own in LETTERS.items() if not letters.isdisjoint(own) and says(trait)}
    if "E" in letters and "statistic" in shown and says("energy") and not says("random"):
        shown.remove("statistic")
    if not letters.isdisjoint("pqfP") and says("density"):
        shown |= {"p", "q", "f"}
    shown |= {"p", "q"} if "p" in shown or "q" in shown else set()
    if not shown:
        return None
    traits = [Trait(letter, trait) for trait in LETTERS.keys() & shown for letter in LETTERS[trait]]
    traits = sorted({*traits, *(Trait(letter, "density") for letter in shown & WATCHED)})
    found = {item: [own for own in traits if own.name in used] for item, (used, _) in uses.items()} if traits else {}
    return {item: own for item, own in found.items() if own}
