"""Kinds and domains that the text declares: "for integer $n$", "let $A$ be a matrix", $x \\in (0, 1)$."""

import re
from collections.abc import Iterator

from slipcheck.expr.symbols import Trait
from slipcheck.expr.tree import Kind, Node
from slipcheck.languages import GRAMMAR, phrases
from slipcheck.parse.links import Formula
from slipcheck.parse.pieces import spell
from slipcheck.prose.sentences import Prose
from slipcheck.read.members import array_sizes, subjects

WORDS = {words: traits.split() for traits, words in phrases("traits").items()}
_WORD = "|".join(WORDS)
_LIST = rf"§(?:(?:, ?|,? {GRAMMAR['and']} )§)*"
_PHRASE = rf"(?:(?:{_WORD}|{GRAMMAR['fillers']}),? )*(?:{_WORD})(?: fields?| tensors?)?(?![a-zäöü-])"
BEFORE = re.compile(rf"(?<![a-z-])(?P<words>{_PHRASE}) (?P<symbols>{_LIST})")
# "For every real return $r$": any noun can stand between the kind of number and the symbol.
_NOUN = r"(?!part|axis|line|side|root|(?:and|or|for|if|when|since|in|on|of|so) )[a-z]{3,}"
QUALIFIED = re.compile(
    rf"(?<![a-z-])(?P<words>real|complex|integer|positive|negative)(?:-valued)? {_NOUN} (?P<symbols>{_LIST})"
)
VARYING = re.compile(r"(?P<symbols>§)(?: of the [a-z]+)? (?P<words>depends on|(?:changes|varies) (?:with|in|over))")
ANY = re.compile(rf"for (?P<words>all|every|any) (?P<symbols>{_LIST})")
AFTER = re.compile(rf"(?P<symbols>{_LIST}),? {GRAMMAR['is']} (?P<words>{_PHRASE})")
# Words for which `e`, `i` and `\pi` keep their mathematical meaning.
MATHEMATICAL = re.compile(r"euler|base|imaginary|irrational|transcendental|circle|complex|factor|multipl|constant §")
NAMING = re.compile(r"§ (?:is|be|denotes?) (?:the|an?) |(?:with|where) § the |(?:charge|eccentricity|policy|error) §")
SPECIAL, FUNCTION_WORD = (r"\zeta", r"\Gamma"), re.compile(GRAMMAR["special_function"])


def declared_in_prose(prose: Prose, formulas: dict[int, Formula]) -> dict[int, list[Trait]]:
    """The traits that the words around each inline formula give to its symbols."""
    at = {prose.offsets[index]: index for index in formulas}
    declared: dict[int, list[Trait]] = {}
    for pattern in (BEFORE, AFTER, QUALIFIED, ANY, VARYING):
        for match in pattern.finditer(prose.text):
            marks = [offset for offset in range(*match.span("symbols")) if offset in at]
            shapes = [formulas[at[offset]] for offset in range(*match.span("words")) if offset in at]
            traits = {"any"} if pattern is ANY else {"varying"} if pattern is VARYING else _traits(match["words"])
            if traits & {"vector", "matrix"} and prose.text.startswith((" space", " element", " entr"), match.end()):
                continue
            for index in (at[offset] for offset in marks):
                for node in subjects(formulas[index]) if pattern is not ANY or not formulas[index].links else ():
                    declared.setdefault(index, []).extend(_applied(node, traits, shapes))
    for match in NAMING.finditer(prose.text):
        index = at.get(match.start() + match[0].index("§"), -1)
        if index >= 0 and not MATHEMATICAL.search(prose.text, *prose.sentence(index)):
            names = {node.text for node in subjects(formulas[index])} & {"e", "i", "j", r"\pi"}
            declared.setdefault(index, []).extend(Trait(name, "variable") for name in names)
    for index, formula in formulas.items():
        # Named on its own, with no word of a function, the letter is a damping ratio or a width.
        alone = [spell(side.run) for side in formula.loose if len(side.run) == 1 and side.run[0].text in SPECIAL]
        if alone and not FUNCTION_WORD.search(prose.text, *prose.sentence(index)):
            declared.setdefault(index, []).extend(Trait(name, "variable") for name in alone)
    return declared


def _traits(phrase: str) -> set[str]:
    found: set[str] = set()
    for word in re.finditer(rf"(?<![a-z-])(?:{_WORD})(?![a-z])", phrase):
        found.update(next(traits for pattern, traits in WORDS.items() if re.fullmatch(pattern, word[0])))
    if found & {"function", "matrix", "vector", "operator"}:
        found -= {"integer", "even", "odd", "variable", "positive", "negative", "real"}
    if "positive" in found:
        found.discard("real")
    return found


def _applied(node: Node, traits: set[str], shapes: list[Formula]) -> Iterator[Trait]:
    name = node.children[0].text if node.kind == Kind.CALL else node.text
    shape = next((array_sizes(side.run) for formula in shapes for side in formula.loose), ())
    for trait in traits:
        if trait == "function":
            yield Trait(name, trait, tuple(part.text for part in node.children[1:] if node.kind == Kind.CALL))
        else:
            yield Trait(name, trait, shape if trait == "matrix" and len(shape) == 2 else ())
