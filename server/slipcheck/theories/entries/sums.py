"""In `\\sum_i x_i^2 = x^\\top x`, the `x_i` are the entries of `x`. Both are written out for a vector of three."""

from slipcheck.expr import tree
from slipcheck.expr.facts import Facts
from slipcheck.expr.tree import Kind, Node
from slipcheck.expr.vocabulary import core_letter, is_bold

SIZE = 3
OF_VECTORS = ("transpose", "norm")


def write_out(nodes: list[Node], facts: Facts) -> list[Node] | None:
    sums = tree.find(Kind.SUM, *nodes[:2])
    vectors = _vectors(nodes[:2]) if sums else {}
    if not vectors or not all(_runs_over(total, vectors, nodes) for total in sums):
        return None
    if any(size.isdigit() for own in vectors.values() for size in facts.symbols[own.text].shape or ()):
        return None
    listed = {letter: vectors[letter] for total in sums for letter in map(_letter, _members(total))}
    columns = {own.text: Node(Kind.MATRIX, "1", _entries(letter)) for letter, own in listed.items()}

    def expanded(node: Node) -> Node:
        is_over_entries = node.kind == Kind.SUM and node.children[1:] == sums[0].children[1:]
        if not is_over_entries or not {*map(_letter, _members(node))} <= listed.keys():
            return node
        return tree.add(*(_term(node, at) for at in range(SIZE)))

    return [tree.substitute(tree.rewrite(node, expanded), columns) for node in nodes]


def _vectors(sides: list[Node]) -> dict[str, Node]:
    """By their letters, the symbols that stand in a scalar product or a norm."""
    products = tree.find(Kind.DOT, *sides) + [own for own in tree.find(Kind.FUNCTION, *sides) if own.text in OF_VECTORS]
    named = [own for product in products for own in product.children if _is_whole(own)]
    named += [own for own in tree.find(Kind.SYMBOL, *sides) if named and _is_whole(own)]
    shown = {own for product in products for own in product.children}
    return {_letter(own): own for own in named if own in shown or is_bold(own.text)}


def _is_whole(node: Node) -> bool:
    is_plain = node.kind == Kind.SYMBOL and "_" not in node.text and _letter(node).lstrip("\\")[:1].islower()
    return is_plain and (node.text == _letter(node) or is_bold(node.text)) and "hat" not in node.text


def _letter(symbol: Node) -> str:
    return core_letter(symbol.text)


def _members(total: Node) -> list[Node]:
    body, index = total.children[:2]
    return [own for own in tree.find(Kind.SYMBOL, body) if index.text in own.mentions]


def _runs_over(total: Node, vectors: dict[str, Node], nodes: list[Node]) -> bool:
    """From 1 to a size that nothing else uses, with plain entries only. Elsewhere, `x_i` may be one of many vectors."""
    body, index, lower, upper = total.children
    members = _members(total)
    if lower != tree.ONE or upper.kind != Kind.SYMBOL or not members or Kind.SUM in body.kinds or _vectors([body]):
        return False
    if any(own.text in OF_VECTORS for own in tree.walk(body)) or any(own.text in body.free for own in vectors.values()):
        return False
    sums = tree.find(Kind.SUM, *nodes)
    is_size = sum(own == upper for own in tree.walk(*nodes)) == len(sums)
    is_alike = all(own.children[1:] == total.children[1:] for own in sums)
    entries = (own.children == (index,) and tree.base_name(own.text) in vectors for own in members)
    return is_size and is_alike and all(entries)


def _entries(letter: str) -> tuple[Node, ...]:
    """With `#` in its name, a symbol takes either sign."""
    return tuple(tree.symbol(f"entry~{letter}#{at}") for at in range(SIZE))


def _term(total: Node, at: int) -> Node:
    return tree.substitute(total.children[0], {own.text: _entries(_letter(own))[at] for own in _members(total)})
