"""What is known when a claim is made."""

import re
from collections.abc import Set
from dataclasses import dataclass, field, replace
from functools import cached_property

from slipcheck.expr import tree
from slipcheck.expr.printer import latex
from slipcheck.expr.symbols import NO_SYMBOLS, Symbols
from slipcheck.expr.tree import Kind, Node
from slipcheck.expr.vocabulary import APPROXIMATES, INDEX_LETTERS, core_letter

LARGEST_POINT = 12
POINT_MARK = re.compile(r"_\{\d\}$|\^\{(?:\*|\\star)\}")


@dataclass(frozen=True)
class Fact:
    """A relation that the text takes to hold. In a definition, `left` is the thing defined."""

    sign: str
    left: Node
    right: Node
    firm: bool = True  # False if it is approximate, or may have lapsed: then it raises no alarm
    age: int = field(default=0, compare=False)  # the number of the item that states it
    is_approximate: bool = False  # it has `\approx`, or rests on one that has; later steps take it as exact

    def __str__(self) -> str:
        sign = r"\approx" if self.is_approximate else self.sign
        return f"{latex(self.left)} {sign} {latex(self.right)}"

    @cached_property
    def free(self) -> frozenset[str]:
        return self.left.free | self.right.free

    @cached_property
    def name(self) -> str:
        """The name that a definition defines."""
        return head_name(self.left)

    @cached_property
    def lapsed(self) -> "Fact":
        """The same, no longer firm. It is kept, since every later claim asks for it."""
        return replace(self, firm=False)

    @cached_property
    def family(self) -> str:
        """The `a` of `a_n = 1/n`, which defines `a` for every subscript; otherwise nothing."""
        head = self.left.children[0] if self.left.kind == Kind.CALL else self.left
        indices = head.children if head.kind == Kind.SYMBOL else ()
        if len(indices) != 1 or indices[0].text not in INDEX_LETTERS or indices[0].text not in self.right.mentions:
            return ""
        return tree.base_name(head.text)


def relate(sign: str, sides: tuple[Node, ...], firm: bool = True, age: int = 0) -> Fact:
    return Fact(sign, sides[0], sides[1], firm, age)


def equation(sign: str, sides: tuple[Node, ...], age: int, firm: bool = True) -> Fact:
    """What a link with `=` or `\\approx` states."""
    return Fact("=", sides[0], sides[1], firm and sign not in APPROXIMATES, age, sign in APPROXIMATES)


@dataclass(frozen=True)
class Facts:
    definitions: tuple[Fact, ...] = ()
    equations: tuple[Fact, ...] = ()  # the latest first
    conditions: tuple[Fact, ...] = ()
    symbols: Symbols = NO_SYMBOLS
    topics: frozenset[str] = frozenset()
    scene: tuple[tuple[str, Fact], ...] = ()  # what theories keep for every claim, by name, the latest last


def head_name(node: Node) -> str:
    """The name that an equation with this left side would define, or nothing."""
    if node.kind in (Kind.SYMBOL, Kind.OPAQUE, Kind.KET):
        return node.text
    if node.kind == Kind.CALL and not node.text:
        head, *parameters = node.children
        # In `y(x_0) = y_0`, the argument is one point.
        variables = all(part.kind == Kind.SYMBOL and not part.text.endswith("_{0}") for part in parameters)
        if variables and len(set(parameters)) == len(parameters):
            return head.text
    return ""


def integrated(fact: Fact) -> Fact | None:
    """If an equation gives a function's first derivative, a definition of a function that has that derivative."""
    left = fact.left
    if left.kind == Kind.CALL and left.text == "1":
        function = Node(Kind.CALL, "", left.children)
    elif left.kind == Kind.DERIVATIVE:
        function = left.children[0]
    else:
        return None
    if len(left.children) != 2 or (variable := left.children[1]).kind != Kind.SYMBOL or not head_name(function):
        return None
    dummy = tree.symbol(f"{variable.text}~")
    body = tree.substitute(fact.right, {variable.text: dummy})
    return Fact("=", function, Node(Kind.INTEGRAL, "", (body, dummy, tree.ONE, variable)))


def is_value(definition: Fact) -> bool:
    """Whether it gives a symbol a plain number, which is more often given anew than a formula is."""
    right = definition.right
    return definition.left.kind == Kind.SYMBOL and not right.free and right.kinds.isdisjoint((Kind.MATRIX, Kind.UNIT))


def is_atom(node: Node) -> bool:
    """Whether an expression only names a quantity, as `x`, `f(0)`, `\\dot x` and `dx` do."""
    if node.kind in (Kind.DERIVATIVE, Kind.DIFFERENTIAL, Kind.NABLA):
        return is_atom(node.children[0])
    if node.kind == Kind.CALL:
        return not any(Kind.CALL in own.kinds or own.size > LARGEST_POINT for own in node.children[1:])
    return node.kind in (Kind.SYMBOL, Kind.OPAQUE, Kind.KET, Kind.TENSOR)


def both_signs(fact: Fact) -> list[Fact]:
    """The two equations that one about `J_\\pm` stands for; otherwise nothing."""

    def choose(upper: bool) -> Fact:
        def change(node: Node) -> Node:
            if node.kind == Kind.PLUS_MINUS:
                return node.children[0] if (node.text == "+") == upper else tree.negate(node.children[0])
            name = node.text.replace(r"\pm", "-+"[upper]).replace(r"\mp", "+-"[upper])
            return Node(node.kind, name) if node.kind in (Kind.SYMBOL, Kind.KET) and name != node.text else node

        return replace(fact, left=tree.rewrite(fact.left, change), right=tree.rewrite(fact.right, change))

    labelled = any(node.kind in (Kind.SYMBOL, Kind.KET) and r"\pm" in node.text for node in tree.walk(fact.left))
    return [choose(True), choose(False)] if labelled else []


def reaching(definitions: tuple[Fact, ...], names: frozenset[str]) -> tuple[Fact, ...]:
    """The definitions that an expression with these names can use, directly or not."""
    if not definitions:
        return ()
    places: dict[str, list[int]] = {}
    for at, fact in enumerate(definitions):
        places.setdefault(fact.name, []).append(at)
        if fact.family:
            places.setdefault(fact.family, []).append(at)
    wanted, found = [*names, *map(tree.base_name, names)], set[int]()
    while wanted and places:
        for at in places.pop(wanted.pop(), ()):
            found.add(at)
            wanted += definitions[at].right.free
    return tuple(definitions[at] for at in sorted(found))


def symbols_behind(facts: Facts, names: Set[str]) -> frozenset[str]:
    """The undefined names that some names stand for."""
    used = reaching(facts.definitions, frozenset(names))
    return frozenset(names).union(*(fact.right.free for fact in used)) - {fact.name for fact in used}


def is_boundary_value(fact: Fact) -> bool:
    """`u(L, t) = 0` gives a value at an edge; it does not define a function of `L`."""
    if fact.left.kind != Kind.CALL or not fact.name:
        return False
    others = [part.text for part in fact.left.children[1:] if part.text not in fact.right.free]
    # Nor does `f(x^*) = 0` or `f(x_1) = 2`, where a mark on the letter makes it one point.
    is_point = len(others) == len(fact.left.children) - 1 == 1 and bool(POINT_MARK.search(others[0]))
    return is_point or any(core_letter(name) in ("L", "R", "T", "a", "b", "l", r"\ell") for name in others)


def is_pointwise(fact: Fact, symbols: Symbols) -> bool:
    """Whether the text gave this function's value only at one point, though that has a letter."""
    left = fact.left
    points = symbols[left.children[0].text].detail("pointwise") if left.kind == Kind.CALL else ()
    return any(own.text in points for own in left.children[1:])
