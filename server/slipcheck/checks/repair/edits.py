"""The small edits that people really get wrong, each as a changed tree and as a change to the source text."""

import re
from collections.abc import Iterator
from fractions import Fraction
from functools import reduce
from itertools import pairwise
from typing import NamedTuple

from slipcheck.expr import tree
from slipcheck.expr.printer import ATOM, PRODUCT, latex
from slipcheck.expr.tree import Kind, Node
from slipcheck.findings import Label, Span
from slipcheck.lower.domains import is_capital

Path = tuple[int, ...]
MOST_TERMS = 8
CONFUSED = {
    "sin": ("cos",),
    "cos": ("sin",),
    "sinh": ("cosh",),
    "cosh": ("sinh",),
    "tan": ("cot", "sec"),
    "cot": ("tan",),
}


TRANSPOSE = re.compile(r"\^(?:T|\\top|\{(?:T|\\top|\\math(?:rm|sf)\{T\})\})(?![a-z])")


class Site(NamedTuple):
    """A node, with the way to it from the top of its side."""

    path: Path
    node: Node
    parent: Node | None

    @property
    def is_exponent(self) -> bool:
        return self.parent is not None and self.parent.kind == Kind.POWER and self.path[-1] == 1

    @property
    def is_term(self) -> bool:
        """Whether it is a whole side, a term, an entry, an argument, an integrand or half of a fraction."""
        parent = self.parent
        if parent is None or parent.kind in (Kind.ADD, Kind.MATRIX, Kind.FUNCTION, Kind.DIVIDE):
            return self.node.kind != Kind.ORDER
        return self.is_exponent or (parent.binds and self.path[-1] == 0)


class Edit(NamedTuple):
    kind: str
    site: Site
    new: Node
    start: int
    end: int
    text: str

    @property
    def added_term(self) -> Node | None:
        return self.new.children[-1] if self.kind == "term" and self.new.kind == Kind.ADD else None

    @property
    def fix(self) -> Label:
        return Label(Span(self.start, self.end), self.text)


def sites(side: Node) -> list[Site]:
    found, pending = [], [Site((), side, None)]
    while pending:
        found.append(site := pending.pop(0))
        node = site.node
        for index, child in enumerate(node.children if node.kind not in tree.NAMED else ()):
            names = index == 0 if node.kind == Kind.CALL else index == 1 and node.kind in tree.BINDERS
            if not names and not (node.kind == Kind.DERIVATIVE and index):
                pending.append(Site((*site.path, index), child, node))
    return [site for site in found if site.node.end > site.node.start]


def applied(side: Node, path: Path, new: Node) -> Node:
    if not path:
        return new
    at = path[0]
    return side.rebuilt((*side.children[:at], applied(side.children[at], path[1:], new), *side.children[at + 1 :]))


def _whole(kind: str, site: Site, new: Node, text: str, source: str) -> Edit:
    """Replace a node's text. An argument that was typed without braces gets them if it grows."""
    node = site.node
    before = source[: node.start].rstrip()
    unbraced = before.endswith(("^", "_", "frac", "sqrt")) or re.search(r"frac *(\w|\{[^{}]*\})$", before[-40:])
    return Edit(kind, site, new, node.start, node.end, f"{{{text}}}" if unbraced and len(text) > 1 else text)


def signs(site: Site, source: str) -> Iterator[Edit]:
    node, parent = site.node, site.parent
    later = parent is not None and parent.kind == Kind.ADD and site.path[-1] > 0
    if node.kind == Kind.NEGATE and source[node.start] in "-−":
        yield Edit("sign", site, node.children[0], node.start, node.start + 1, "+" if later else "")
    elif later and parent is not None:
        plus = source.rfind("+", parent.children[site.path[-1] - 1].end, node.start)
        yield Edit("sign", site, tree.negate(node), *((plus, plus + 1) if plus >= 0 else (0, 0)), "-")
    elif parent is not None and parent.kind == Kind.POWER and node == tree.ONE and not site.is_exponent:
        yield Edit("sign", site, tree.negate(node), node.start, node.end, "(-1)")
    elif site.is_term and node.kind not in (Kind.ADD, Kind.NEGATE):
        yield _whole("sign", site, tree.negate(node), "-" + source[node.start : node.end], source)


def paired_signs(site: Site, source: str) -> Iterator[Edit]:
    """Both signs of `(x - 2)(x + 3)`, which a wrong factorization often has the wrong way round."""
    factors = enumerate(site.node.children if site.node.kind == Kind.MULTIPLY else ())
    binomials = [(at, own) for at, own in factors if own.kind == Kind.ADD and len(own.children) == 2]
    if len(binomials) != 2:
        return
    terms = (Site((at, 1), own.children[1], own) for at, own in binomials)
    yield from combined("sign", site, [next(signs(term, source), None) for term in terms], source)


def combined(kind: str, site: Site, parts: list[Edit | None], source: str) -> Iterator[Edit]:
    """Several edits as one, if each has its own place in the source. Their paths start at `site`."""
    found = [own for own in parts if own and own.end]
    if len(found) < len(parts) or any(one.end > other.start for one, other in pairwise(found)):
        return
    new = reduce(lambda node, own: applied(node, own.site.path, own.new), found, site.node)
    text = "".join(one.text + source[one.end : other.start] for one, other in pairwise(found)) + found[-1].text
    yield Edit(kind, site, new, found[0].start, found[-1].end, text)


def runs(site: Site) -> Iterator[list[Site]]:
    """Each stretch of a sum that may be the rest of a bracket, which a sign or a factor did not reach."""
    terms = [Site((at,), own, site.node) for at, own in enumerate(site.node.children)]
    if site.node.kind == Kind.ADD and len(terms) <= MOST_TERMS:
        yield from (terms[start:end] for start in range(1, len(terms)) for end in range(len(terms), start + 1, -1))


def with_number(site: Site, value: Fraction, source: str) -> Edit:
    text = latex(tree.number(value))
    if "." in site.node.text and (value * 10**12).denominator == 1:
        text = f"{float(value):.12f}".rstrip("0").rstrip(".")
    parent, after = site.parent, source[site.node.end : site.node.end + 1]
    if (
        value == 1
        and parent
        and parent.kind == Kind.MULTIPLY
        and site.path[-1] == 0
        and (after.isalpha() or after == "(")
    ):
        return Edit("number", site, tree.ONE, site.node.start, site.node.end, "")
    return _whole("number", site, tree.number(value), text, source)


def with_degree(site: Site, degree: Node, source: str) -> Edit:
    """Another root in place of a square root."""
    root = Node(Kind.POWER, "", (site.node.children[0], tree.divide(tree.ONE, degree)))
    text = source[site.node.start : site.node.end].replace(r"\sqrt", rf"\sqrt[{degree.text}]", 1)
    return _whole("function", site, root, text, source)


def digits(site: Site, source: str) -> Iterator[Edit]:
    if site.node.kind == Kind.NUMBER and len(site.node.text) < 30:
        value = Fraction(site.node.text.removesuffix("..."))
        near = (value - 1, value + 1, value * 2, value / 2, value - 2, value + 2, value * 10, value / 10)
        for other in dict.fromkeys(near):
            if other > 0 and other != value and (other.denominator == 1 or "." in site.node.text):
                yield with_number(site, other, source)


def scaled(site: Site, factor: Node, source: str, kind: str = "factor") -> Edit:
    """A term with another factor in front."""
    negative = site.node.kind == Kind.NEGATE
    inner = Site((*site.path, 0), site.node.children[0], site.node) if negative else site
    node, text = inner.node, source[inner.node.start : inner.node.end]
    text = f"({text})" if node.kind == Kind.ADD and not re.fullmatch(r"(\\left)?[(\[][^()\[\]]*[)\]]", text) else text
    # The author's own letter for the imaginary unit.
    written = (factor == tree.IMAGINARY and source[factor.start : factor.end]) or latex(factor, PRODUCT)
    numeric = (
        text[:1].isdigit()
        or text.startswith(("\\frac", "\\tfrac", "\\dfrac", "."))
        or (factor.kind == Kind.SYMBOL and text[:1] == "(")
    )
    joint = r" \cdot " if numeric else " " * (written[-1].isalpha() and "\\" in written)
    return _whole(kind, inner, Node(Kind.MULTIPLY, "", (factor, node)), written + joint + text, source)


def extended(site: Site, term: Node, source: str) -> Edit:
    """A side with one more term."""
    node = site.node
    text = f" - {latex(term.children[0], PRODUCT)}" if term.kind == Kind.NEGATE else f" + {latex(term, PRODUCT)}"
    return Edit("term", site, Node(Kind.ADD, "", (node, term)), node.end, node.end, text)


def structure(site: Site, source: str) -> Iterator[Edit]:
    node, parent = site.node, site.parent
    text = source[node.start : node.end]
    inner = [source[child.start : child.end] for child in node.children]
    if node.kind == Kind.POWER:
        yield _whole("exponent", site, node.children[0], inner[0] or latex(node.children[0], ATOM), source)
        if node.children[1] == tree.number(-1):
            flipped = tree.function("transpose", node.children[0])
            yield _whole("transpose", site, flipped, latex(flipped), source)
    elif node.kind == Kind.FUNCTION and node.text not in ("sqrt", "exp") and not (parent and parent.kind == Kind.POWER):
        head = re.match(r"\\(?:sin|cos|tan|sec|csc|cot)h?(?![a-z])", text)
        raised = f"{head[0]}^2{text[head.end() :]}" if head else f"{text}^2" if node.text == "abs" else f"({text})^2"
        yield _whole("exponent", site, tree.power(node, tree.TWO), raised, source)
    elif node.kind in (Kind.SYMBOL, Kind.ADD, Kind.CALL) and parent and parent.kind != Kind.POWER:
        squared = tree.power(node, tree.TWO)
        yield _whole(
            "exponent",
            site,
            squared,
            text + "^2" if node.kind != Kind.ADD or text[0] in "(\\" else f"({text})^2",
            source,
        )
    if node.kind == Kind.DIVIDE and all(inner) and not node.text:
        yield _whole("fraction", site, node.rebuilt(node.children[::-1]), rf"\frac{{{inner[1]}}}{{{inner[0]}}}", source)
    if node.kind == Kind.FUNCTION and node.text == "sqrt":
        yield _whole("exponent", site, node.children[0], f"({inner[0]})", source)
    elif parent is None and node.kind not in (Kind.NUMBER, Kind.SYMBOL):
        yield _whole("exponent", site, tree.function("sqrt", node), rf"\sqrt{{{text}}}", source)
    for name in CONFUSED.get(node.text, ()) if node.kind == Kind.FUNCTION else ():
        yield _whole("function", site, tree.function(name, *node.children), text.replace(node.text, name, 1), source)
    if parent is not None and parent.kind == Kind.MULTIPLY and not parent.text and node.size <= 4:
        yield Edit("factor", site, tree.ONE, node.start, node.end, "")
    if parent is not None and parent.kind == Kind.ADD and site.path[-1] > 0:
        yield Edit("term", site, tree.ZERO, parent.children[site.path[-1] - 1].end, node.end, "")
    is_bound = parent is not None and (parent.kind == Kind.POWER or parent.binds) and site.path[-1] > 0
    is_counted = parent is not None and parent.kind == Kind.FUNCTION and parent.text == "binomial"
    if (is_bound or is_counted) and node.free:
        for shifted in (tree.add(node, tree.ONE), tree.subtract(node, tree.ONE)):
            yield _whole("bound", site, shifted, text + latex(shifted)[-4:].replace(" ", ""), source)
    yield from _transposes(site, source)
    yield from _swaps(site, source)
    yield from _lost_plus_signs(site)


def _transposes(site: Site, source: str) -> Iterator[Edit]:
    """One too many, or one too few in a formula that has others."""
    node = site.node
    if node.kind == Kind.FUNCTION and node.text == "transpose" and node.children[0].kind == Kind.SYMBOL:
        yield _whole("transpose", site, node.children[0], latex(node.children[0]), source)
    is_factor = node.kind == Kind.SYMBOL and site.parent is not None and site.parent.kind == Kind.MULTIPLY
    if is_factor and is_capital(node.text) and (mark := TRANSPOSE.search(source)):
        text = source[node.start : node.end] + mark[0]
        yield _whole("transpose", site, tree.function("transpose", node), text, source)


def _lost_plus_signs(site: Site) -> Iterator[Edit]:
    """Two terms that were run together read as a product."""
    factors = site.node.children if site.node.kind == Kind.MULTIPLY and site.is_term and not site.node.text else ()
    for at in range(1, len(factors)):
        one, other = factors[at - 1 : at + 1]
        if 0 < one.end <= other.start and one.size + other.size > 3:
            new = tree.add(tree.multiply(*factors[:at]), tree.multiply(*factors[at:]))
            yield Edit("sign", site, new, one.end, one.end, " +")


def _swaps(site: Site, source: str) -> Iterator[Edit]:
    factors = site.node.children if site.node.kind == Kind.MULTIPLY else ()
    for at, (one, other) in enumerate(pairwise(factors)):
        if one.free and other.free and one != other and one.start < one.end <= other.start:
            swapped = site.node.rebuilt((*factors[:at], other, one, *factors[at + 2 :]))
            text = f"{source[other.start : other.end]} {source[one.start : one.end]}"
            spaced = " " * source[other.end : other.end + 1].isalpha()
            yield Edit("order", site, swapped, one.start, other.end, text + spaced)


def is_name(node: Node) -> bool:
    """In `s_a^2` the exponent may stand inside the symbol's text, so the two are replaced together."""
    if node.kind not in (Kind.DERIVATIVE, Kind.POWER):
        return node.kind in (Kind.SYMBOL, Kind.CALL)
    body = node.children[0]
    return body.kind == Kind.SYMBOL and (node.kind == Kind.DERIVATIVE or body.end == body.start)


def symbols(site: Site, others: list[Node], source: str) -> Iterator[Edit]:
    """Another of the claim's symbols in place of this one, or of a number that should be one."""
    node = site.node
    named = is_name(node)
    for other in others if named or node.kind == Kind.NUMBER else ():
        same_power = other.kind != Kind.POWER or other.children[1:] == node.children[1:]
        if other != node and other.kind == (node.kind if named else Kind.SYMBOL) and same_power:
            text = source[other.start : other.end] or latex(other)
            spaced = (
                " " * (text[0].isalpha() and source[node.start - 1].isalpha()),
                " " * (text[0] == "\\" and text[-1].isalpha()),
            )
            yield _whole(
                "symbol", site, other, spaced[0] + text + spaced[1] * source[node.end : node.end + 1].isalpha(), source
            )
