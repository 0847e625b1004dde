"""Where each symbol lives: from what the text declares, and otherwise from how the formula uses it."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import pairwise

from slipcheck.expr import tree
from slipcheck.expr.exact import exact_value
from slipcheck.expr.facts import Fact, Facts
from slipcheck.expr.functions import FUNCTIONS
from slipcheck.expr.symbols import HINTS, WEAK_SIGNS
from slipcheck.expr.tree import Kind, Node
from slipcheck.expr.vocabulary import INDEX_LETTERS, core_letter, is_bold
from slipcheck.lower.fitting import SCALAR, USUAL_SCALARS, Choice, Choices, fitted
from slipcheck.numeric.sampling import POSITIVE, Domain

Shapes = dict[str, tuple[int, int]]
MATRIX_FUNCTIONS = frozenset({"transpose", "adjoint", "trace", "det"})
ARRAY_USES = frozenset({Kind.COMMUTATOR, Kind.KRONECKER})
COMPLEX_FUNCTIONS = frozenset({"conjugate", "re", "im", "arg", "adjoint"})
POLYNOMIALS = frozenset({"legendre", "hermite", "He", "chebyshevt", "chebyshevu"})
GREEK_MATRICES = frozenset({r"\Sigma", r"\Lambda", r"\Phi", r"\Omega", r"\Psi", r"\Gamma"})
COMPLEX_LETTERS = frozenset({"z", "w"})


def is_capital(name: str) -> bool:
    letter = core_letter(name)
    return (len(letter) == 1 and letter.isupper() and r"\mathrm" not in name) or letter in GREEK_MATRICES


def symbols_of(nodes: Iterable[Node]) -> set[str]:
    return set[str]().union(*[node.free for node in nodes])


def find_shapes(nodes: list[Node], facts: Facts, size: int, cautious: bool) -> tuple[Shapes, dict[str, int]]:
    """The arrays, and the sizes given to their named dimensions. With `cautious`, all that might be one is."""
    names = symbols_of(nodes)
    declared = {name: facts.symbols[name] for name in facts.symbols.arrays}
    marked = any(name in declared or is_bold(name) or name.startswith(("|", r"\underline")) for name in names)
    parts = list(tree.walk(*nodes))
    takers = [
        part
        for part in parts
        if part.kind in ARRAY_USES or (part.text in MATRIX_FUNCTIONS and part.kind == Kind.FUNCTION)
    ]
    if not (marked or cautious or takers):
        return {}, {}
    dimensions = sorted({part for name in names & declared.keys() for part in declared[name].shape})
    spare = iter([size, *(other for other in range(2, 8) if other != size)] * len(dimensions))
    sizes = {part: min(int(part), 6) if part.isdigit() else next(spare) for part in dimensions}
    has_functions = any(part.kind == Kind.FUNCTION for part in takers)
    geometric = not has_functions and not tree.kinds_of(nodes).isdisjoint((Kind.CROSS, Kind.NABLA, Kind.DOT))
    algebraic = not geometric and not facts.topics.isdisjoint(("matrices", "operators"))
    scalars = facts.symbols.named("variable", "integer", "real", "constant") | sizes.keys()
    shapes: Shapes = {}
    for name in names:
        if known := declared.get(name) or declared.get(tree.base_name(name) if is_bold(name) else name):
            shape = [sizes[part] for part in known.shape if part in sizes] or [size]
            shapes[name] = (shape[0], 1 if "vector" in known.traits else shape[-1])
        elif name.startswith("|") or (name.startswith(r"\underline") and _under_nabla(name, parts)):
            shapes[name] = (size, 1)
        elif is_bold(name):
            square = is_capital(name) and r"\vec" not in name and not geometric
            shapes[name] = (size, size if square and (algebraic or _used_as_matrix(name, parts)) else 1)
    for name in sorted(_arrays_by_use(parts, takers, shapes, facts, cautious) - scalars - shapes.keys()):
        shapes[name] = (size, size if is_capital(name) or r"\hat" in name or "operators" in facts.topics else 1)
    if has_functions and (open_names := (_outside_entries(parts) & names) - scalars - declared.keys()):
        equations = [Node(Kind.ADD, "", tuple(nodes[at : at + 2])) for at in range(0, len(nodes), 2)]
        shapes = fitted(equations, shapes, _choices(open_names, parts, shapes, {size, *sizes.values()}, size), size)
    return shapes, {part: value for part, value in sizes.items() if not part.isdigit()}


def _choices(names: set[str], parts: list[Node], shapes: Shapes, lengths: set[int], size: int) -> Choices:
    """An array stays one, or the order of factors would cease to matter. Only `N` is as often a count."""
    has_kets = any(name.startswith("|") for name in shapes)
    marks_vectors = any(is_bold(name) and not is_capital(name) for name in shapes)
    pairs = (pair for part in parts if part.kind == Kind.MULTIPLY for pair in pairwise(part.children))
    acting = {one.text for one, other in pairs if other.kind == Kind.SYMBOL}
    called = {part.children[0].text for part in parts if part.kind == Kind.CALL}
    choices = {}
    for name in names:
        cost = 3 if is_capital(name) or core_letter(name) in USUAL_SCALARS else 1
        # An author who marks some vectors, in bold, means no plain small letter for one, unless it is a map.
        may_be_vector = name not in acting if is_capital(name) else name in called or not marks_vectors
        others = [Choice((length, 1), cost) for length in sorted(lengths) if may_be_vector and not has_kets]
        others += [Choice((size, size), 1)] * (is_capital(name) and r"\vec" not in name)
        others += [Choice(SCALAR, 1)] * (tree.base_name(name) == "N")
        choices[name] = [own for own in others if own.shape != shapes.get(name, SCALAR)]
    return choices


def _under_nabla(name: str, parts: list[Node]) -> bool:
    return any(part.kind == Kind.NABLA and part.text in ("div", "curl") and name in part.free for part in parts)


def _used_as_matrix(name: str, parts: list[Node]) -> bool:
    for part in parts:
        if (
            part.kind == Kind.MULTIPLY
            and name in part.free
            and sum(any(map(is_bold, f.free)) for f in part.children) > 1
        ):
            return True
        inverted = part.kind == Kind.POWER and part.children[1] == tree.number(-1)
        if (inverted or (part.kind == Kind.FUNCTION and part.text in MATRIX_FUNCTIONS)) and name in part.free:
            return True
    return False


def _arrays_by_use(parts: list[Node], takers: list[Node], shapes: Shapes, facts: Facts, cautious: bool) -> set[str]:
    operands = [child for part in takers for child in part.children]
    found = {(child.children[0] if child.kind == Kind.CALL else child).text for child in operands}
    if not operands and not cautious:
        return set()
    outside = _outside_entries(parts)
    in_bold = any(map(is_bold, shapes))
    if (any(Kind.MATRIX not in child.kinds for child in operands) and not in_bold) or cautious:
        hats = "operators" in facts.topics or any(part.kind == Kind.COMMUTATOR for part in takers)
        found |= {name for name in outside if is_capital(name) or (hats and r"\hat" in name)}
    return found & outside


def _outside_entries(parts: list[Node]) -> set[str]:
    """The symbols that never stand where only a number can."""
    numeric = set[str]()
    for part in parts:
        if part.kind == Kind.MATRIX:
            numeric |= part.free
        elif part.kind in (Kind.DIVIDE, Kind.POWER) and part.children[1].kind == Kind.SYMBOL:
            numeric |= part.children[1].free
        elif part.kind in (Kind.SUM, Kind.PRODUCT, Kind.INTEGRAL, Kind.DERIVATIVE):
            numeric.update(
                name for child in part.children[1:] for name in child.free if not is_capital(name) or part.binds
            )
    return {part.text for part in parts if part.kind == Kind.SYMBOL} - numeric


def find_counters(nodes: list[Node]) -> frozenset[str]:
    """The symbols in the limits of sums and products."""
    ranged = tree.find(Kind.SUM, *nodes) + tree.find(Kind.PRODUCT, *nodes)
    return frozenset(name for part in ranged for end in part.children[2:] for name in end.free)


def find_domains(nodes: list[Node], facts: Facts, shapes: Shapes, whole_letters: bool) -> dict[str, Domain]:
    names, calls = symbols_of(nodes), tree.find(Kind.FUNCTION, *nodes)
    integers = set(find_counters(nodes)) | (names & INDEX_LETTERS if whole_letters else set())
    complexes: set[str] = set()
    for call in calls:
        if FUNCTIONS[call.text].integers:
            integers |= call.children[-1].free | (call.free & INDEX_LETTERS)
        elif call.text in POLYNOMIALS:
            integers |= call.children[0].free
        elif call.text in COMPLEX_FUNCTIONS:
            complexes |= _complex_in(call, shapes) | {name for name in names if tree.base_name(name) in COMPLEX_LETTERS}
    for power in tree.find(Kind.POWER, *nodes):
        base, exponent = power.children
        if exponent.free and (exact_value(base) or 0) < 0:
            integers |= exponent.free
    if shapes and (Kind.KET in tree.kinds_of(nodes) or any(call.text == "adjoint" for call in calls)):
        complexes |= shapes.keys()
    domains = {}
    for name in names | {name for fact in facts.conditions for name in fact.free}:
        own = facts.symbols[name].traits - HINTS
        # "For all x" says that x is any real number, unless x looks like a counter or more is known of it.
        own = frozenset({"real"}) if own == {"any"} and name not in INDEX_LETTERS | integers | complexes else own
        integer = "integer" in own or (name in integers and own.isdisjoint(("real", "continuous")))
        is_complex = "complex" in own or (
            name in complexes and own.isdisjoint(("real", "positive", "negative", "integer"))
        )
        if "indicator" in own:
            domains[name] = Domain(low=0, high=1, integer=True)
        elif own or integer or is_complex or name in shapes or "#" in name[1:]:
            properties = own - {strict for weak, strict in WEAK_SIGNS.items() if weak in own}
            domains[name] = Domain(
                low=int(integer and "positive" in properties) if "positive" in own else None,
                high=-int(integer and "negative" in properties) if "negative" in own else None,
                signed="real" in own or "#" in name[1:],
                integer=integer,
                complex=is_complex,
                shape=shapes.get(name),
                properties=properties,
            )
    for condition in facts.conditions:
        _narrow(domains, condition)
    return domains


def _complex_in(call: Node, shapes: Shapes) -> set[str]:
    """In the conjugate of `a + ib` the letters are real. Where no `i` shows, they are what is complex."""
    inside = call.children[0]
    if tree.contains(tree.IMAGINARY, inside):
        return set()
    return (
        {*inside.free, *shapes}
        - INDEX_LETTERS
        - {name for part in tree.find(Kind.CALL, inside) for arg in part.children[1:] for name in arg.free}
    )


def _narrow(domains: dict[str, Domain], condition: Fact) -> None:
    """Sample inside a simple bound. Every condition is also tested at each point."""
    if condition.sign == r"\ne":
        # Whoever leaves out zero means both sides of it.
        domain = domains.get(condition.left.text, POSITIVE)
        if condition.left.kind == Kind.SYMBOL and condition.right == tree.ZERO and not domain.shape:
            domains[condition.left.text] = replace(domain, signed=True)
        return
    small, large = (condition.left, condition.right)[:: 1 if condition.sign in ("<", r"\le") else -1]
    if small.kind == Kind.FUNCTION and small.text == "abs" and small.children[0].kind == Kind.SYMBOL:
        _narrow(domains, Fact("<", tree.negate(large), small.children[0]))
        small = small.children[0]
        domains[small.text] = replace(domains.get(small.text, POSITIVE), signed=True)
    if large.kind == Kind.FUNCTION and large.text == "abs" and (inner := large.children[0]).kind == Kind.SYMBOL:
        domains[inner.text] = replace(domains.get(inner.text, POSITIVE), signed=True)
    for side, other, is_upper in ((small, large, True), (large, small, False)):
        # The bounds of a complex number's domain are those of its real part.
        side = side.children[0] if side.kind == Kind.FUNCTION and side.text == "re" else side
        bound = approximately(other)
        if side.kind == Kind.SYMBOL and bound is not None:
            domain = domains.get(side.text, POSITIVE)
            if is_upper:
                domains[side.text] = replace(domain, high=min(bound, bound if domain.high is None else domain.high))
            else:
                domains[side.text] = replace(domain, low=max(bound, bound if domain.low is None else domain.low))


def approximately(node: Node) -> float | None:
    near = tree.rewrite(node, lambda part: NEAR_CONSTANTS.get(part, part)) if not node.free else node
    value = exact_value(near)
    return float(value) if value is not None and abs(value) < 1e300 else None


NEAR_CONSTANTS = {tree.PI: Node(Kind.NUMBER, "3.141592653589793"), tree.EULER: Node(Kind.NUMBER, "2.718281828459045")}


def contradicts(conditions: Iterable[Fact]) -> str:
    """The name of a symbol whose stated bounds leave no value, or nothing."""
    domains: dict[str, Domain] = {}
    strict = set[str]()
    for condition in conditions:
        _narrow(domains, condition)
        strict |= condition.free if condition.sign in ("<", ">") else set()
    for name, domain in domains.items():
        if domain.low is not None and domain.high is not None:
            if domain.low > domain.high or (domain.low == domain.high and name in strict):
                return name
    return ""
