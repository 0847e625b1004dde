"""The symbols that a formula is about, and what `x \\in S` declares of them."""

import re
from functools import lru_cache

from slipcheck.expr import tree
from slipcheck.expr import vocabulary as words
from slipcheck.expr.errors import UnreadableError
from slipcheck.expr.facts import Fact
from slipcheck.expr.symbols import Trait
from slipcheck.expr.tree import Kind, Node
from slipcheck.limits import LimitError
from slipcheck.parse.links import Formula, Link, Side
from slipcheck.parse.pieces import Run, spell, split
from slipcheck.read.reader import readings

NUMBER_SETS = {
    "R": ("real",),
    "C": ("complex",),
    "Z": ("integer", "real"),
    "N": ("integer", "positive"),
    "Q": ("real",),
}
# The marks on a set of numbers that keep one half of it.
HALVES = (
    (re.compile(r"\\ge ?0|\+.*0|0.*\+"), ("positive", "nonnegative")),
    (re.compile(r"\+|(?:>|\\ge)(?! ?-)"), ("positive",)),
    (re.compile(r"\\le ?0$|^(?:-0|0-)$"), ("negative", "nonpositive")),
    (re.compile(r"^-$|<0"), ("negative",)),
)
NEGATIVE_MEMBER = re.compile(r"[(\[{,](?:-|\\pm) ?(?:\d|\\infty)")
MATRIX_GROUPS = {
    **dict.fromkeys(("GL", "SL", "Sp", "Mat", "M", "End"), ()),
    **dict.fromkeys(("SO", "O"), ("orthogonal",)),
    "SU": ("unitary", "complex"),
}
# `O(n)` is also an order of growth.
MATRIX_GROUP = re.compile(r"(GL|SL|Sp|Mat|End|SO|SU|M(?=_\{[^}]*\}\(\\mathbb)|O(?=\([23]\)))[_(]")
# The usual names of groups and algebras.
ALGEBRA = re.compile(r"[GH]|[SAD]_\{[n\d]\}|\\mathfrak.*|\\mathbb\{H\}|Aut\(.*")


@lru_cache(maxsize=4096)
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


def array_sizes(run: Run) -> tuple[str, ...]:
    sizes = tuple(spell(part) for part in split(run, (r"\times",)))
    return sizes if all(size.strip("0") for size in sizes) else ()


def _is_made_from(rest: Run) -> bool:
    """Whether what follows a set makes another of it, as in `Z + 1/2`. `Z+` is only a part of it."""
    return bool(rest) and (rest[0].kind == "bracket" or (len(rest) > 1 and rest[0].is_sign("+/")))


def membership(link: Link) -> tuple[list[Trait], list[Fact]]:
    """What `x \\in S` says, for sets of numbers, arrays and intervals."""
    members = [node for side in (*link.others, link.left) if (node := _subject(side.run)) and node.kind == Kind.SYMBOL]
    if not link.right.run:
        return [], []
    group = link.right.run[0]
    if found := re.fullmatch(r"\\mathb[bf]\{([RCZNQ])\}", group.text):
        above, marks = group.script("^"), spell(group.script("^") + group.script("_"))
        # A star or a sign above the set leaves out zero, or one half. It is no size.
        is_sized = above and "+" not in spell(above) and any(piece.kind != "sign" for piece in above)
        is_sized = is_sized and not above[0].is_sign(words.ORDERS)
        traits, shape = NUMBER_SETS[found[1]], array_sizes(above) if is_sized else ()
        if shape:
            traits = ("vector" if len(shape) == 1 else "matrix", *(("complex",) if found[1] == "C" else ()))
        elif sign := next((own for pattern, own in HALVES if pattern.search(marks)), ()):
            traits = (*(trait for trait in traits if trait != "real"), *sign)
        elif found[1] == "N" and marks == "0":
            traits = (*traits, "nonnegative")
        elif _is_made_from(link.right.run[1:]):
            traits = NUMBER_SETS["C" if found[1] == "C" else "R"]
        return [Trait(node.text, trait, shape) for node in members for trait in traits], []
    if found := MATRIX_GROUP.match(spell(link.right.run)):
        traits = ("matrix", *MATRIX_GROUPS[found[1]])
        return [Trait(node.text, trait) for node in members for trait in traits], []
    if ALGEBRA.fullmatch(spell(link.right.run)):
        return [Trait(node.text, "element") for node in members], []
    if group.kind == "letter" and len(shape := array_sizes(group.script("^"))) == 2:
        return [Trait(node.text, "matrix", shape) for node in members], []
    ends = [read_quietly(part) for part in split(group.parts[0], ",")] if group.kind == "bracket" else []
    if (
        len(link.right.run) > 1
        or group.scripts
        or len(ends) != 2
        or group.text[0] not in "(["
        or not (ends[0] and ends[1])
    ):
        # Whatever else the set is, its members need not be positive.
        is_signed = group.kind == "bracket" and not group.scripts and NEGATIVE_MEMBER.search(spell(link.right.run))
        return [Trait(node.text, "real") for node in members if is_signed], []
    signs = [r"\le" if bracket in "[]" else "<" for bracket in group.text]
    facts = [fact for node in members for fact in (Fact(signs[0], ends[0], node), Fact(signs[1], node, ends[1]))]
    finite = [fact for fact in facts if tree.INFINITY not in (tree.unsigned(fact.left), fact.right)]
    return [Trait(node.text, "real") for node in members], finite
