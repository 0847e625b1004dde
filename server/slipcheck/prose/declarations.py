"""Kinds and domains that the text declares: "for integer $n$", "let $A$ be a matrix", $x \\in (0, 1)$."""

import re
from collections.abc import Iterable, Iterator

from slipcheck.expr.symbols import Trait
from slipcheck.expr.tree import Kind, Node
from slipcheck.languages import GRAMMAR
from slipcheck.parse.links import Formula
from slipcheck.parse.pieces import spell
from slipcheck.prose.cues import plain
from slipcheck.prose.declaring import find_declarations, kinds_before
from slipcheck.prose.sentences import Prose
from slipcheck.read.members import array_sizes, subjects

# Words for which `e`, `i` and `\pi` keep their mathematical meaning.
MATHEMATICAL = re.compile(r"euler|base|imaginary|irrational|transcendental|circle|complex|factor|multipl|constant §")
NAMING = re.compile(r"§ (?:is|be|denotes?) (?:the|an?) |(?:with|where) § the |(?:charge|eccentricity|policy|error) §")
# "A function of $x$ and $t$" or "depends on $x$", where the list ends its clause.
VARIABLES = re.compile(
    rf"(?: of|(?<= on)|(?<= with)) §(?:(?:,|,? {GRAMMAR['and']}) §){{0,8}}(?=[.;:)¶]| only| alone|, [a-z])"
)
SPECIAL, FUNCTION_WORD = (r"\zeta", r"\Gamma"), re.compile(GRAMMAR["special_function"])


def declared_in_prose(prose: Prose, formulas: dict[int, Formula]) -> dict[int, list[Trait]]:
    """The traits that the words around each inline formula give to its symbols."""
    at = {prose.offsets[index]: index for index in formulas}
    declared: dict[int, list[Trait]] = {}
    for symbols, words, traits in find_declarations(prose):
        shapes = [formulas[at[offset]] for offset in words if offset in at]
        listed = VARIABLES.match(prose.text, words.stop) if traits & {"function", "varying"} else None
        named = (formulas[at[offset]] for offset in (range(*listed.span()) if listed else ()) if offset in at)
        variables = [node for formula in named for node in subjects(formula) if node.kind == Kind.SYMBOL]
        for index in (at[offset] for offset in symbols if offset in at):
            for node in subjects(formulas[index]) if "any" not in traits or not formulas[index].links else ():
                shown = Node(Kind.CALL, "", (node, *variables)) if variables and node.kind == Kind.SYMBOL else node
                declared.setdefault(index, []).extend(applied(shown, traits, shapes))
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


def declared_inside(formula: Formula) -> Iterator[Trait]:
    """By a note such as `\\text{for odd } n` or `\\forall x`."""
    for side in (side for side in formula.loose if side.prose):
        for node in subjects(Formula(loose=(side,))):
            yield from applied(node, kinds_before(plain(side.prose)))


def applied(node: Node, traits: Iterable[str], shapes: Iterable[Formula] = ()) -> Iterator[Trait]:
    name = node.children[0].text if node.kind == Kind.CALL else node.text
    shape = next((array_sizes(side.run) for formula in shapes for side in formula.loose), ())
    for trait in traits:
        if trait in ("function", "varying"):
            yield Trait(name, trait, tuple(part.text for part in node.children[1:] if node.kind == Kind.CALL))
        else:
            yield Trait(name, trait, shape if trait == "matrix" and len(shape) == 2 else ())
