"""A random expression or an event, multiplied out into terms whose means can be taken one by one."""

from functools import reduce
from typing import NamedTuple

from slipcheck.expr import tree
from slipcheck.expr.errors import UndecidedError
from slipcheck.expr.exact import exact_value
from slipcheck.expr.printer import latex
from slipcheck.expr.tree import ONE, ZERO, Kind, Node
from slipcheck.theories.probability.notation import NOT, as_symbol, statistic
from slipcheck.theories.probability.variables import Variables, looks_random, reindexed

# What an atom is of its variable. All but the first two are indicators.
VALUE, EXPONENTIAL, OCCURS, AT_MOST, EQUALS = "value", "exponential", "occurs", r"\le", "="
HIGHEST_POWER, MOST_TERMS = 8, 300
INDICATORS = (r"\mathbb{1}", r"\mathbf{1}", r"\mathbb{I}")
FLIPPED = {"<": ">", ">": "<", r"\le": r"\ge", r"\ge": r"\le", "=": "=", r"\ne": r"\ne"}
# Each relation's indicator, as the multiples of one, of `X \le t` and of `X = t` that add up to it.
RELATIONS = {
    r"\le": (0, 1, 0),
    "<": (0, 1, -1),
    ">": (1, -1, 0),
    r"\ge": (1, -1, 1),
    "=": (0, 0, 1),
    r"\ne": (1, 0, -1),
}


class Atom(NamedTuple):
    variable: Node
    kind: str = VALUE
    value: Node = ZERO  # the rate of an exponential, or the bound of a relation


class Term(NamedTuple):
    coefficient: Node = ONE
    atoms: tuple[Atom, ...] = ()
    sums: tuple[tuple[Node, ...], ...] = ()  # the index and the limits of each sum around it

    def summed(self, body: Node) -> Node:
        body = tree.multiply(self.coefficient, body)
        return reduce(lambda inner, own: Node(Kind.SUM, "", (inner, *own)), self.sums, body) if body != ZERO else ZERO

    @property
    def mentions(self) -> frozenset[str]:
        parts = (self.coefficient, *(atom.variable for atom in self.atoms), *(own[0] for own in self.sums))
        return frozenset[str]().union(*(part.mentions for part in parts))


def not_polynomial(node: Node) -> UndecidedError:
    return UndecidedError(f"the mean of `{latex(node)}` is not modelled")


def apart(term: Term, other: Term) -> Term:
    """With new names for those of its indices that the other term uses."""
    for index in (own[0].text for own in term.sums if own[0].text in other.mentions):
        name = index + "~"
        while name in term.mentions | other.mentions:
            name += "~"
        fresh = tree.symbol(name)
        term = Term(
            reindexed(term.coefficient, index, fresh),
            tuple(
                Atom(reindexed(own, index, fresh), kind, reindexed(at, index, fresh)) for own, kind, at in term.atoms
            ),
            tuple(tuple(reindexed(part, index, fresh) for part in own) for own in term.sums),
        )
    return term


def pairs(first: list[Term], second: list[Term]) -> list[tuple[Term, int]]:
    """Each product of two terms, and how many of its atoms come from the first."""
    if len(first) * len(second) > MOST_TERMS:
        raise UndecidedError("the mean has too many terms")
    renamed = ((apart(one, late), late) for one in first for other in second for late in [apart(other, one)])
    return [
        (Term(tree.multiply(one.coefficient, other.coefficient), one.atoms + other.atoms, one.sums + other.sums), size)
        for one, other in renamed
        for size in [len(one.atoms)]
    ]


def product(*factors: list[Term]) -> list[Term]:
    return reduce(lambda first, second: [term for term, _ in pairs(first, second)], factors, [Term()])


def _negated(terms: list[Term]) -> list[Term]:
    return [term._replace(coefficient=tree.negate(term.coefficient)) for term in terms]


def _complement(terms: list[Term]) -> list[Term]:
    return [Term(), *_negated(terms)]


def expand(node: Node, variables: Variables) -> list[Term]:
    """Raises UndecidedError unless it is a polynomial in the random letters and their exponentials."""
    random, parts = variables.random, node.children
    if random.isdisjoint(node.free):
        return [Term(node)]
    if node.kind == Kind.SYMBOL:
        is_indicator = tree.base_name(node.text) in INDICATORS and len(parts) == 1
        return [Term(ONE, (Atom(parts[0], OCCURS) if is_indicator else Atom(node),))]
    if node in variables.wholes:
        return [Term(ONE, (Atom(parts[0]),))]
    if node.kind in (Kind.ADD, Kind.NEGATE):
        terms = [term for part in parts for term in expand(part, variables)]
        return terms if node.kind == Kind.ADD else _negated(terms)
    if node.kind in (Kind.MULTIPLY, Kind.DOT):
        return product(*(expand(part, variables) for part in parts))
    if node.kind == Kind.DIVIDE and random.isdisjoint(parts[1].free):
        return product(expand(parts[0], variables), [Term(tree.divide(ONE, parts[1]))])
    if node.kind == Kind.SUM and all(random.isdisjoint(end.free) for end in parts[2:]):
        terms = [apart(term, Term(parts[1])) for term in expand(parts[0], variables)]
        return [term._replace(sums=(*term.sums, parts[1:])) for term in terms]
    if node.kind == Kind.POWER and parts[1].text.isdigit() and int(parts[1].text) <= HIGHEST_POWER:
        return product(*[expand(parts[0], variables)] * int(parts[1].text))
    if node.kind == Kind.POWER and random.isdisjoint(parts[0].free):
        return _exponential(tree.multiply(parts[1], tree.function("ln", parts[0])), variables)
    if node.kind == Kind.FUNCTION and node.text == "exp":
        return _exponential(parts[0], variables)
    raise not_polynomial(node)


def _exponential(exponent: Node, variables: Variables) -> list[Term]:
    terms = expand(exponent, variables)
    if any(term.sums or [atom.kind for atom in term.atoms] not in ([], [VALUE]) for term in terms):
        raise not_polynomial(exponent)
    constant = tree.add(*(term.coefficient for term in terms if not term.atoms))
    atoms = tuple(Atom(atom.variable, EXPONENTIAL, term.coefficient) for term in terms for atom in term.atoms)
    return [Term(tree.function("exp", constant) if constant != ZERO else ONE, atoms)]


def indicator(event: Node, variables: Variables) -> list[Term]:
    """The variable that is one where an event occurs, and zero elsewhere."""
    event = tree.terms_of(event)[0] if len(event.children) == 1 else event
    if (inner := statistic(event)) and inner.name == NOT:
        return _complement(indicator(inner.arguments[0], variables))
    if event.kind == Kind.SYMBOL:
        return [Term()] if event.text == r"\Omega" else [Term(ONE, (Atom(event, OCCURS),))]
    signs, parts = event.text.split() if event.kind == Kind.RELATION else [""], event.children
    if signs[0] == r"\cap":
        return product(*(indicator(part, variables) for part in parts))
    if signs[0] == r"\cup":
        return _complement(product(*(_complement(indicator(part, variables)) for part in parts)))
    if len(signs) == 1 and signs[0] in RELATIONS:
        return _relation(signs[0], parts[0], parts[1], variables)
    if len(signs) == 2 and {*signs} <= {"<", r"\le"}:
        below = _relation("<" if signs[0] == r"\le" else r"\le", parts[1], parts[0], variables)
        return [*_relation(signs[1], parts[1], parts[2], variables), *_negated(below)]
    raise not_polynomial(event)


def _relation(sign: str, left: Node, right: Node, variables: Variables) -> list[Term]:
    """A relation that is linear in one variable is solved for it. Any other is about its left side as a whole."""
    names = left.free | right.free
    random = {name for name in names if "random" in variables.known(name).traits or looks_random(name)}
    variable, bound = left, right
    if len(random) == 1 and (line := _line(tree.subtract(left, right), Variables(variables.facts, frozenset(random)))):
        variable, slope, rest = line
        # As everywhere, a letter of unstated sign is taken to be positive.
        size = exact_value(tree.substitute(slope, dict.fromkeys(slope.free, ONE)))
        if not size or Kind.ADD in slope.kinds:
            raise not_polynomial(left)
        sign, bound = sign if size > 0 else FLIPPED[sign], tree.divide(tree.negate(rest), slope)
    elif not random.isdisjoint(right.free) or not left.free:
        variable, bound = tree.subtract(left, right), ZERO
    if variable.kind != Kind.SYMBOL:
        variable = as_symbol(latex(variable), tuple(map(tree.symbol, sorted(variable.mentions))))
    atoms = ((), (Atom(variable, AT_MOST, bound),), (Atom(variable, EQUALS, bound),))
    return [Term(tree.number(count), own) for count, own in zip(RELATIONS[sign], atoms, strict=True) if count]


def _line(node: Node, variables: Variables) -> tuple[Node, Node, Node] | None:
    """The variable, the slope and the rest."""
    try:
        terms = expand(node, variables)
    except UndecidedError:
        return None
    linear = [term for term in terms if term.atoms]
    if not linear or any(term.sums or [atom.kind for atom in term.atoms] != [VALUE] for term in linear):
        return None
    slope, rest = (tree.add(*(term.coefficient for term in terms if bool(term.atoms) == own)) for own in (True, False))
    return linear[0].atoms[0].variable, slope, rest
