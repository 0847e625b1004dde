"""Kinds and domains that the text declares: "for integer $n$", "let $A$ be a matrix", $x \\in (0, 1)$."""

import re
from collections.abc import Iterator

from slipcheck.claims.facts import Fact, Trait
from slipcheck.claims.links import Formula, Link, Side
from slipcheck.claims.prose import Prose
from slipcheck.limits import LimitError
from slipcheck.syntax import tree
from slipcheck.syntax.pieces import Run, UnreadableError, spell, split
from slipcheck.syntax.reader import readings
from slipcheck.syntax.tree import Kind, Node

# Each word, and the traits that it gives.
WORDS = {
    r"integers?|whole numbers?|ganze zahl(?:en)?": ("integer", "real"),
    r"natural numbers?|natürliche zahl(?:en)?": ("integer", "positive"),
    r"even": ("integer", "even"),
    r"odd": ("integer", "odd"),
    r"reals?|reelle?n?": ("real",),
    r"complex|komplexe?n?": ("complex",),
    r"wave ?functions?": ("complex",),
    r"mass(?:es)?|stiffness|wave ?numbers?|spring constant|slope": ("continuous",),
    r"matrix|matrices|matrizen": ("matrix",),
    r"vectors?|vektor(?:en)?": ("vector",),
    r"operators?|operatoren|observables?": ("operator",),
    r"functions?|funktion(?:en)?|polynomials?": ("function",),
    r"constants?|konstanten?|parameters?": ("constant",),
    r"scalars?|numbers?|variables?": ("variable",),
    r"positive[- ](?:semi-?)?definite|covariance": ("symmetric", "definite"),
    r"positive|non-?negative": ("positive",),
    r"negative": ("negative",),
    r"(?:skew|anti)-?symmetric": ("antisymmetric",),
    r"self-adjoint|hermitian": ("hermitian",),
    r"projection|idempotent": ("idempotent",),
    r"rotation|orthogonal": ("orthogonal",),
    **{word: (word,) for word in ("symmetric", "unitary", "diagonal", "unit")},
}
FILLERS = (
    r"an?|the|any|all|every|some|two|three|both|arbitrary|fixed|given|invertible|square|smooth|non-?zero|random|column"
    r"|(?:twice|continuously) differentiable|differentiable|continuous|linear|distinct|field|fields|state|§"
)
_WORD = "|".join(WORDS)
_LIST = r"§(?:(?:, ?| and |, and | und )§)*"
_PHRASE = rf"(?:(?:{_WORD}|{FILLERS}),? )*(?:{_WORD})(?: fields?| tensors?)?(?![a-zäöü-])"
BEFORE = re.compile(rf"(?<![a-z-])(?P<words>{_PHRASE}) (?P<symbols>{_LIST})")
# "For every real return $r$": any noun can stand between the kind of number and the symbol.
_NOUN = r"(?!part|axis|line|side|root|(?:and|or|for|if|when|since|in|on|of|so) )[a-z]{3,}"
QUALIFIED = re.compile(
    rf"(?<![a-z-])(?P<words>real|complex|integer|positive|negative)(?:-valued)? {_NOUN} (?P<symbols>{_LIST})"
)
VARYING = re.compile(r"(?P<symbols>§)(?: of the [a-z]+)? (?P<words>depends on|(?:changes|varies) (?:with|in|over))")
ANY = re.compile(rf"for (?P<words>all|every|any) (?P<symbols>{_LIST})")
AFTER = re.compile(rf"(?P<symbols>{_LIST}),? (?:be|is|are|denotes?|sei|ist|sind|an?) (?P<words>{_PHRASE})")
# Words for which `e`, `i` and `\pi` keep their mathematical meaning.
MATHEMATICAL = re.compile(r"euler|base|imaginary|irrational|transcendental|circle|complex|factor|multipl|constant §")
NAMING = re.compile(r"§ (?:is|be|denotes?) (?:the|an?) |(?:with|where) § the |(?:charge|eccentricity|policy|error) §")
SPECIAL, FUNCTION_WORD = (
    (r"\zeta", r"\Gamma"),
    re.compile(r"fun[ck]tion|fonction|関数|riemann|euler|gamma|zeta|poles?\b"),
)
NUMBER_SETS = {
    "R": ("real",),
    "C": ("complex",),
    "Z": ("integer", "real"),
    "N": ("integer", "positive"),
    "Q": ("real",),
}
MATRIX_GROUPS = {
    **dict.fromkeys(("GL", "SL", "Sp", "Mat", "M"), ()),
    **dict.fromkeys(("SO", "O"), ("orthogonal",)),
    "SU": ("unitary", "complex"),
}
# `O(n)` is also an order of growth.
MATRIX_GROUP = re.compile(r"(GL|SL|Sp|Mat|SO|SU|M(?=_\{[^}]*\}\(\\mathbb)|O(?=\([23]\)))[_(]")


def read_quietly(run: Run) -> Node | None:
    try:
        return next(readings([run])).value[0] if run else None
    except (UnreadableError, LimitError):
        return None


def subjects(formula: Formula) -> list[Node]:
    """The symbols that a short inline formula is about: `$a, b$`, `$f(x)$`, `$n \\ge 1$`, `$1 \\le k \\le n$`."""
    sides: list[Side] = list(formula.loose)
    for link in formula.links:
        sides += [link.left] if link.sign in ("=", r"\in", r"\ne") else [link.left, link.right]
    nodes = (_subject(side.run) for side in sides if len(side.run) <= 2)
    return [node for node in nodes if node]


def _subject(run: Run) -> Node | None:
    if len(run) == 1 and run[0].kind == "letter" and not run[0].scripts:
        return tree.symbol(run[0].text)
    node = read_quietly(run)
    if node and node.kind == Kind.TENSOR and len(node.children) > 1:
        return tree.symbol(node.text)
    return node if node and node.kind in (Kind.SYMBOL, Kind.CALL) else None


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
    shape = next((_dimensions(side.run) for formula in shapes for side in formula.loose), ())
    for trait in traits:
        if trait == "function":
            yield Trait(name, trait, tuple(part.text for part in node.children[1:] if node.kind == Kind.CALL))
        else:
            yield Trait(name, trait, shape if trait == "matrix" and len(shape) == 2 else ())


def _dimensions(run: Run) -> tuple[str, ...]:
    return tuple(spell(part) for part in split(run, (r"\times",)))


def membership(link: Link) -> tuple[list[Trait], list[Fact]]:
    """What `x \\in S` says, for sets of numbers, arrays and intervals."""
    members = [node for side in (*link.others, link.left) if (node := _subject(side.run)) and node.kind == Kind.SYMBOL]
    if not link.right.run:
        return [], []
    group = link.right.run[0]
    if found := re.fullmatch(r"\\mathb[bf]\{([RCZNQ])\}", group.text):
        above, marks = group.script("^"), spell(group.script("^") + group.script("_"))
        traits, shape = NUMBER_SETS[found[1]], _dimensions(above) if above and "+" not in spell(above) else ()
        if shape:
            traits = ("vector" if len(shape) == 1 else "matrix", *(("complex",) if found[1] == "C" else ()))
        elif re.search(r"\+|>|\\ge", marks):
            traits = (*(trait for trait in traits if trait != "real"), "positive")
        return [Trait(node.text, trait, shape) for node in members for trait in traits], []
    if found := MATRIX_GROUP.match(spell(link.right.run)):
        traits = ("matrix", *MATRIX_GROUPS[found[1]])
        return [Trait(node.text, trait) for node in members for trait in traits], []
    ends = [read_quietly(part) for part in split(group.parts[0], ",")] if group.kind == "bracket" else []
    if len(link.right.run) > 1 or len(ends) != 2 or group.text[0] not in "([" or not (ends[0] and ends[1]):
        return [], []
    signs = [r"\le" if bracket in "[]" else "<" for bracket in group.text]
    facts = [fact for node in members for fact in (Fact(signs[0], ends[0], node), Fact(signs[1], node, ends[1]))]
    finite = [fact for fact in facts if tree.INFINITY not in (tree.unsigned(fact.left), fact.right)]
    return [Trait(node.text, "real") for node in members], finite
