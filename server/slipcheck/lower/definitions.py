"""Putting definitions in place of the names that they define."""

from dataclasses import dataclass, field, replace

from slipcheck.expr import tree
from slipcheck.expr.errors import UndecidedError
from slipcheck.expr.facts import Fact, is_value
from slipcheck.expr.tree import Kind, Node
from slipcheck.expr.vocabulary import INDEX_LETTERS
from slipcheck.read.letters import USUAL_VARIABLES, differentiated_at

# A definition that has grown past this many parts is collected into like terms, if it can be.
LONGEST_UNCOLLECTED, LARGEST_COEFFICIENT = 12, 10**60
OPERATORS = frozenset({Kind.DERIVATIVE, Kind.DIFFERENTIAL, Kind.INTEGRAL})


@dataclass(frozen=True)
class Expansion:
    by_name: dict[str, Fact]
    by_family: dict[str, Fact]
    variables: tuple[str, ...]  # the variables of integration and differentiation in the claim
    used: dict[Fact, None] = field(default_factory=dict)
    hidden: frozenset[str] = frozenset()  # bound variables, and functions that are being expanded
    begun: set[str] = field(default_factory=set)  # the other definitions that are being expanded
    done: dict[tuple[str, frozenset[str]], Node] = field(default_factory=dict)  # by the name, and what was hidden

    def hiding(self, *names: str) -> "Expansion":
        return replace(self, hidden=self.hidden.union(names))


def expand_all(nodes: list[Node], definitions: tuple[Fact, ...]) -> tuple[list[Node], tuple[Fact, ...]]:
    """The expanded expressions, and the definitions that were used."""
    if not definitions:
        return nodes, ()
    operators = [part for node in nodes if node.kinds & OPERATORS for part in tree.walk(node) if part.kind in OPERATORS]
    # "At x = 0" gives a value at a point, which says nothing about the derivative there.
    varied = {node.children[0].text for node in operators if node.children[0].kind == Kind.SYMBOL}
    # Nor about a limit that would be that of a plain number.
    if limits := tree.find(Kind.LIMIT, *nodes):
        numbers = {fact.name for fact in definitions if is_value(fact)}
        varied.update(*(own.children[0].free for own in limits if own.children[0].free <= numbers))
    usable = [fact for fact in definitions if fact.right.free or fact.left.kind == Kind.CALL or fact.name not in varied]
    variables = tuple(node.children[1 if node.kind != Kind.DIFFERENTIAL else 0].text for node in operators)
    expansion = Expansion({f.name: f for f in usable}, {f.family: f for f in usable if f.family}, variables)
    return [_expand(node, expansion) for node in nodes], tuple(expansion.used)


def _expand(node: Node, expansion: Expansion) -> Node:
    if not node.free or (not expansion.by_family and node.mentions.isdisjoint(expansion.by_name)):
        return node
    if node.kind in (Kind.SYMBOL, Kind.OPAQUE, Kind.KET):
        return _name(node, expansion)
    if node.kind == Kind.CALL:
        return _call(node, expansion)
    if node.binds:
        body, variable, *rest = node.children
        inner = _expand(body, expansion.hiding(variable.text))
        return node.rebuilt((inner, variable, *(_expand(child, expansion) for child in rest)))
    if node.kind in (Kind.DERIVATIVE, Kind.INTEGRAL):
        return _derivative(node, expansion) if node.kind == Kind.DERIVATIVE else _antiderivative(node, expansion)
    if node.kind == Kind.NABLA and node.text != "along":
        return node.rebuilt((_expand(node.children[0], expansion.hiding("x", "y", "z")), *node.children[1:]))
    return node.rebuilt([_expand(child, expansion) for child in node.children])


def _name(node: Node, expansion: Expansion) -> Node:
    """Each is expanded once, or a chain in which every definition uses two earlier ones would double at each step."""
    if not (found := _definition(node, expansion)):
        return node
    if (body := expansion.done.get(key := (node.text, expansion.hidden))) is None:
        expansion.begun.add(found[0].name)
        body = _expand(found[1], expansion)
        expansion.begun.remove(found[0].name)
        is_grown = body.size > LONGEST_UNCOLLECTED and body is not found[1]
        expansion.done[key] = body = _collected(body) if is_grown else body
    return body


def _collected(node: Node) -> Node:
    """A sum of whole multiples of symbols, with each symbol once. One that cancels stays, for its shape and domain."""
    multiples, pending = dict[Node, int](), [(node, 1)]
    while pending:
        part, factor = pending.pop()
        if part.kind in (Kind.ADD, Kind.NEGATE):
            pending += [(child, factor if part.kind == Kind.ADD else -factor) for child in reversed(part.children)]
        elif part.kind == Kind.MULTIPLY and len(part.children) == 2 and _is_whole(part.children[0]):
            pending.append((part.children[1], factor * int(part.children[0].text)))
        elif _is_whole(part):
            multiples[tree.ONE] = multiples.get(tree.ONE, 0) + factor * int(part.text)
        elif part.kind == Kind.SYMBOL:
            multiples[part] = multiples.get(part, 0) + factor
        else:
            return node
    if any(abs(factor) > LARGEST_COEFFICIENT for factor in multiples.values()):
        return node
    terms = []
    for part, factor in multiples.items():
        size = tree.number(abs(factor))
        term = size if part == tree.ONE else part if size == tree.ONE else Node(Kind.MULTIPLY, "", (size, part))
        terms.append(tree.negate(term) if factor < 0 else term)
    return min(node, tree.add(*terms), key=lambda own: own.size)


def _is_whole(node: Node) -> bool:
    return node.kind == Kind.NUMBER and node.text.isdecimal()


def _definition(name: Node, expansion: Expansion) -> tuple[Fact, Node] | None:
    """The fact that defines a name, and its right side for the name's own subscript."""
    fact = expansion.by_name.get(name.text)
    body = fact.right if fact else None
    if fact is None and len(name.children) == 1 and name.children[0].free <= INDEX_LETTERS | expansion.hidden:
        if fact := expansion.by_family.get(tree.base_name(name.text)):
            head = fact.left.children[0] if fact.left.kind == Kind.CALL else fact.left
            body = tree.substitute(fact.right, {head.children[0].text: name.children[0]})
    if fact is None or body is None or fact.name in expansion.begun:
        return None
    if fact.name in expansion.hidden or name.text in expansion.hidden:
        return None
    expansion.used[fact] = None
    return fact, body


def _call(node: Node, expansion: Expansion) -> Node:
    head, *arguments = node.children
    arguments = [_expand(argument, expansion) for argument in arguments]
    found = _definition(head, expansion)
    names = _parameters(found[0], arguments, expansion, bool(node.text or expansion.variables)) if found else None
    if found is None or names is None:
        return node.rebuilt((head, *arguments))
    body = _expand(found[1], expansion.hiding(found[0].name, *names))
    # After `f(x) = y^2`, the variable may hide in `y`, so the formula says nothing about another argument.
    moved = any(argument.free and argument.text != name for name, argument in zip(names, arguments, strict=True))
    # And `G(I) = 0` gives a value at one point.
    if moved and (body.free or not {*names} <= {*USUAL_VARIABLES}) and body.free.isdisjoint(names):
        raise UndecidedError("a function's formula does not show how it depends on its argument")
    orders = [int(order) for order in node.text.split(",")] if node.text else []
    if not any(orders):
        return tree.substitute(body, dict(zip(names, arguments, strict=True)))
    fresh = [tree.symbol(name + "~") for name in names]
    body = tree.substitute(body, dict(zip(names, fresh, strict=True)))
    for variable, order, argument in zip(fresh, orders, arguments, strict=True):
        body = (
            differentiated_at(body, variable, order, argument)
            if order
            else Node(Kind.AT, "", (body, variable, argument))
        )
    return body


def _parameters(fact: Fact, arguments: list[Node], expansion: Expansion, is_varied: bool) -> list[str] | None:
    """The variables of a definition. After `y = x^2`, the call `y(3)` can only mean `x = 3`."""
    if fact.left.kind == Kind.CALL:
        names = [parameter.text for parameter in fact.left.children[1:]]
        return names if len(names) == len(arguments) else None
    present = fact.right.free - expansion.by_name.keys()
    if all(argument.kind == Kind.SYMBOL and argument.text in fact.right.free for argument in arguments):
        return [argument.text for argument in arguments]
    usual = [name for name in USUAL_VARIABLES[:2] if name in fact.right.free]
    if not usual and len(present) == len(arguments) == 1 and arguments[0].text in USUAL_VARIABLES[:2]:
        # But after `y = k`, the `t` of `y(t)` is no value of `k`. It may hide in `k`, which only a slope would show.
        return None if is_varied else [arguments[0].text]
    usual = usual or list(present)
    return usual if len(usual) == len(arguments) == 1 else None


def _derivative(node: Node, expansion: Expansion) -> Node:
    body, *variables = node.children
    names = list(dict.fromkeys(variable.text for variable in variables))
    inner = _expand(body, expansion.hiding(*names))
    if inner != body and not inner.free and body.kind != Kind.SYMBOL:
        inner = body
    result = Node(Kind.DERIVATIVE, node.text, (inner, *variables))
    for variable in dict.fromkeys(variables):
        value = _expand(variable, expansion)
        if value == variable:
            continue
        shared = value.free & inner.free
        if variable.text not in inner.free and len(variables) == len(shared) == 1:
            common = tree.symbol(next(iter(shared)))
            return tree.divide(*(Node(Kind.DERIVATIVE, node.text, (part, common)) for part in (inner, value)))
        result = Node(Kind.AT, "", (result, variable, value))
    return result


def _antiderivative(node: Node, expansion: Expansion) -> Node:
    """After `u = g(x)`, an integral in `u` is one in `x`."""
    body, variable = node.children
    value = _expand(variable, expansion)
    if value == variable or not value.free:
        return node.rebuilt((_expand(body, expansion.hiding(variable.text)), variable))
    candidates = [name for name in (*expansion.variables, *USUAL_VARIABLES) if name in value.free] or sorted(value.free)
    if len(value.free) > 1 and candidates == sorted(value.free) and candidates[0] not in expansion.variables:
        raise UndecidedError(f"cannot tell which symbol `{variable.text}` is a function of")
    inner = tree.symbol(candidates[0])
    slope = Node(Kind.DERIVATIVE, "total", (value, inner))
    return node.rebuilt((tree.multiply(_expand(body, expansion), slope), inner))
