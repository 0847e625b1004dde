"""Which symbols are operators, and which commutation relations the text states for them."""

import re
from collections.abc import Iterable, Iterator
from itertools import combinations

from slipcheck.expr import tree
from slipcheck.expr.facts import Fact, Facts
from slipcheck.expr.tree import Kind, Node
from slipcheck.expr.vocabulary import core_letter, is_bold
from slipcheck.lower.domains import is_capital, symbols_of
from slipcheck.theories.operators.normal_order import Algebra, impose

Pair = tuple[Node, Node]
OBSERVABLES = re.compile(r"(\\hat\{)?([xyzpqXP]|[JLS](?=\}?[_#]))\}?(_\{[xyz123]\}|#[123])?")
ANGULAR_MOMENTUM = re.compile(r"((?:\\hat\{)?[JLS]\}?)_\{([xyz123])\}")
AXIS = re.compile(r"(.*)_\{([xyz123])\}")
AXIS_NUMBERS = dict(zip("xyz123", "123123", strict=True))
# With one index these are Dirac's and Pauli's matrices; and where the text speaks of operators, generators.
MATRIX_COMPONENT = re.compile(r"(\\gamma|\\sigma|\\tau|\\bar\{\\sigma\}|D|\\mathcal\{D\})#\d(?!\d).*")
GENERATOR_COMPONENT = re.compile(r"[JLSKTPXQ]#\d(?!\d).*")
DIRAC_MATRIX = re.compile(r"\\slashed\{.*|\\gamma_\{5\}")
SPINORS = frozenset({r"\psi", r"\Psi", r"\chi"})
ANTICOMMUTING = SPINORS | {r"\theta", r"\xi", r"\eta", r"\omega", r"\zeta", "c", "e"}


def states_order(fact: Fact, facts: Facts) -> bool:
    """Whether an equation says how operators commute, by a bracket or by one product in both orders."""
    if fact.sign != "=" or Kind.MATRIX in fact.left.kinds | fact.right.kinds:
        return False
    if Kind.COMMUTATOR in fact.left.kinds:
        return True
    # A bare `AB = BA` is as often a slip as a premise.
    if Kind.ADD not in (fact.left.kind, fact.right.kind) or max(fact.left.size, fact.right.size) >= 12:
        return False
    pairs = {part.children[-2:] for part in tree.find(Kind.MULTIPLY, fact.left, fact.right)}
    turned = [pair[0] for pair in pairs if pair[::-1] in pairs and pair[0] != pair[1]]
    return any(own.free & marked_operators((fact.left, fact.right), facts) for own in turned)


def is_basic(node: Node) -> bool:
    """Whether it is the bracket of two single operators."""
    parts = (part.children[0] if part.text == "adjoint" else part for part in node.children)
    return node.kind == Kind.COMMUTATOR and all(part.kind in (Kind.SYMBOL, Kind.TENSOR) for part in parts)


def marked_operators(nodes: Iterable[Node], facts: Facts) -> set[str]:
    """The symbols that are declared as operators, or stand in a commutator or under a dagger."""
    parts = list(tree.walk(*nodes))
    found = {name for part in parts for name in part.free if r"\hat" in name} | facts.symbols.named(
        "operator", "matrix"
    )
    for part in parts:
        if part.kind == Kind.COMMUTATOR or (part.kind == Kind.FUNCTION and part.text == "adjoint"):
            bases = (child.children[0] if child.kind == Kind.POWER else child for child in part.children)
            found |= {base.text for base in bases if base.kind in (Kind.SYMBOL, Kind.TENSOR)}
    return found


def build_algebra(sides: tuple[Node, ...], relations: list[Pair], facts: Facts, indexed: bool) -> Algebra:
    """Where it is in doubt a symbol is an operator, since what holds for operators holds for numbers too."""
    stated = [side for pair in relations for side in pair]
    marked = marked_operators((*sides, *stated), facts)
    if indexed:
        marked -= facts.symbols.named("matrix") - marked_operators((*sides, *stated), Facts())
    families = {_family(name) for name in marked if "#" in name or AXIS.fullmatch(name)} | marked
    names = symbols_of(sides)
    numbers = facts.symbols.named("variable", "constant", "real", "integer") - marked
    spinors = any(name.startswith((r"\gamma#", r"\bar{\psi")) for name in names)
    odd = ANTICOMMUTING if "other algebra" in facts.topics else SPINORS if spinors else frozenset()
    dirac = _dirac_factors(names, spinors)
    generators = "operators" in facts.topics or bool(relations)

    def is_operator(name: str) -> bool:
        family = _family(name)
        if name in marked or (family in families and name != family and not name.endswith("_{0}")):
            return True
        if name in numbers or not indexed:
            return name not in numbers and (
                is_capital(name) or is_bold(name) or name[0] == "|" or core_letter(name) in SPINORS | {r"\rho"}
            )
        if name in dirac or MATRIX_COMPONENT.fullmatch(name) or (generators and GENERATOR_COMPONENT.fullmatch(name)):
            return True
        return (
            core_letter(family) in odd
            or ("other algebra" in facts.topics and ";d" in name)
            or (bool(relations) and is_capital(name))
        )

    # Whoever states `[q, q^\dagger] = 1` means no observable.
    daggered = {own.children[0].text for left, _ in relations for own in tree.walk(left) if own.text == "adjoint"}

    def is_hermitian(name: str) -> bool:
        return name in facts.symbols.named("hermitian") or (name not in daggered and bool(OBSERVABLES.fullmatch(name)))

    algebra = Algebra(is_operator, is_hermitian)
    for left, right in (*relations, *_cyclic(relations), *_commuting_components(relations)):
        impose(left, right, algebra)
    return algebra


def _dirac_factors(names: set[str], has_gammas: bool) -> set[str]:
    """Slashes and gamma 5 where the claim is about Dirac's matrices, and the spinors around them."""
    matrices = set(filter(DIRAC_MATRIX.fullmatch, names))
    if not has_gammas and not any(name.startswith(r"\slashed") for name in matrices):
        return set()
    return matrices | {name for name in names if core_letter(name.partition("(")[0]) in ("u", "v") and "#" not in name}


def _family(name: str) -> str:
    return tree.base_name(name).partition("#")[0]


def _cyclic(relations: list[Pair]) -> Iterator[Pair]:
    """One relation of angular momentum stands for all three."""
    for left, right in relations:
        found = [own for name in left.free | right.free if (own := ANGULAR_MOMENTUM.fullmatch(name))]
        if is_basic(left) and len(found) == 3 and len({own[1] for own in found}) == 1:
            names = sorted(own[0] for own in found)
            for turn in (1, 2):
                moved = {name: tree.symbol(names[(at + turn) % 3]) for at, name in enumerate(names)}
                yield tree.substitute(left, moved), tree.substitute(right, moved)


def _commuting_components(relations: list[Pair]) -> Iterator[Pair]:
    """With `[x_i, p_j]` a number, the positions commute among themselves, and so do the momenta."""
    names = {name for left, _ in relations for name in left.free if "#" in name}
    closed = {name for left, right in relations if any("#" in name for name in right.free) for name in left.free}
    signs = {name: left.text for left, _ in relations if left.kind == Kind.COMMUTATOR for name in left.free}
    for one, other in combinations(sorted((names & signs.keys()) - closed), 2):
        if _family(one) == _family(other) and signs[one] == "-":
            yield Node(Kind.COMMUTATOR, "-", (tree.symbol(one), tree.symbol(other))), tree.ZERO


def with_squares(node: Node, related: set[str]) -> Node:
    """Beside a relation between `J_x`, `J_y` and `J_z`, `J^2` is the sum of their squares."""

    def change(part: Node) -> Node:
        if part.kind != Kind.POWER or part.children[1] != tree.TWO or part.children[0].kind != Kind.SYMBOL:
            return part
        base = part.children[0].text
        own = sorted(
            name for name in related if name != _family(name) and core_letter(_family(name)) == core_letter(base)
        )
        whole = "_" not in base and "#" not in base and core_letter(base) in ("J", "L", "S") and len(own) == 3
        axes = all(ANGULAR_MOMENTUM.fullmatch(name) or "#" in name for name in own)
        return tree.add(*(tree.power(tree.symbol(name), tree.TWO) for name in own)) if whole and axes else part

    return tree.rewrite(node, change)


def suspected_operators(sides: tuple[Node, ...], topics: frozenset[str]) -> set[str]:
    """Symbols that nothing declares, but that are usually operators or anticommuting where they stand like this."""
    names = symbols_of(sides)
    hatted = {name for name in names if name.startswith(r"\hat") and not is_bold(name)}
    quantum = "operators" in topics or r"\hbar" in names or any(Kind.KET in side.kinds for side in sides)
    found = {name for name in hatted if is_capital(name) or quantum}
    letters = {core_letter(name) for name in (names if quantum else hatted)}
    if "p" in letters and not letters.isdisjoint("xq"):
        found |= {name for name in names if core_letter(name) in ("x", "q", "p") and not is_bold(name)}
    if quantum or not topics.isdisjoint(("pauli", "spin", "quantum")):
        found |= {name for name in names if core_letter(name) == r"\sigma" and name != r"\sigma"}
    if any(name.startswith((r"\bar{\psi", r"\bar{\Psi")) for name in names):
        found |= {name for name in names if core_letter(name) in SPINORS}
    if dirac := _dirac_factors(names, "dirac" in topics and r"\gamma_{5}" in names):
        found |= dirac | set(filter(is_capital, names))
    for product in tree.find(Kind.MULTIPLY, *sides):
        kets = [at for at, factor in enumerate(product.children) if Kind.KET in factor.kinds]
        between = {name for factor in product.children[kets[0] : kets[-1]] for name in factor.free} if kets else set()
        found |= between & {"x", "p", "q", "a"}
    return found | {name for name in names if name[0] == "|"} if found else found


def as_components(node: Node, known: set[str]) -> Node:
    """Beside a relation in `L_i` or `x_i`, the symbols `L_x` and `y` name its components."""
    values = {}
    for name in node.free:
        found, letter = AXIS.fullmatch(name), core_letter(name)
        if found:
            component = f"{found[1]}#{AXIS_NUMBERS[found[2]]}"
        else:
            component = f"{name.replace(letter, 'x')}#{AXIS_NUMBERS.get(letter)}"
        if component in known:
            values[name] = tree.symbol(component)
    return tree.substitute(node, values)
