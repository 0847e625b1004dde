"""The model for polynomials and events: each moment that the text does not fix is a free symbol.

The text's equations are then linear in those symbols, so the core can impose several at once.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import combinations, permutations

from slipcheck.expr import tree
from slipcheck.expr.errors import UndecidedError
from slipcheck.expr.exact import exact_value
from slipcheck.expr.printer import latex
from slipcheck.expr.tree import ONE, ZERO, Kind, Node
from slipcheck.lower.derivatives import Variation, derivative
from slipcheck.theories.probability import notation, terms
from slipcheck.theories.probability.laws import Distribution
from slipcheck.theories.probability.notation import CHANCE, MEAN, Statistic, made_up, statistic
from slipcheck.theories.probability.terms import AT_MOST, EQUALS, EXPONENTIAL, OCCURS, VALUE, Atom, Term
from slipcheck.theories.probability.variables import Variables

Atoms = tuple[Atom, ...]
POINT = tree.symbol("value~")
MOST_ATOMS = 6
# The core gives either sign to a symbol with this in its name.
SIGNED = "#"


@dataclass(frozen=True)
class Moments:
    variables: Variables
    bound: frozenset[str]  # the variables of the claim's sums, integrals and derivatives
    label: str = ""  # the subscript of the mean

    def of(self, found: Statistic) -> Node:
        """A mean, a covariance or a chance, given nothing or given events."""
        condition = terms.product(*(terms.indicator(event, self.variables) for event in found.given))
        expand = terms.indicator if found.name == CHANCE else terms.expand
        factors = [expand(argument, self.variables) for argument in found.arguments]
        if found.name == notation.COVARIANCE and not found.given:
            return tree.add(*(own.summed(self._covariance(own.atoms, cut)) for own, cut in terms.pairs(*factors)))

        def mean(*parts: list[Term]) -> Node:
            return tree.divide(self._total(terms.product(*parts, condition)), self._total(condition))

        is_centred = found.name == notation.COVARIANCE
        return tree.subtract(mean(*factors), tree.multiply(*map(mean, factors)) if is_centred else ZERO)

    def _total(self, parts: list[Term]) -> Node:
        return tree.add(*(term.summed(self._by_cases(term.atoms, self._moment)) for term in parts))

    def _covariance(self, atoms: Atoms, cut: int) -> Node:
        def centred(own: Atoms) -> Node:
            if [atom.kind for atom in own] == [VALUE, VALUE]:
                return self._second(own[0].variable, own[1].variable)
            return tree.subtract(self._moment(own), tree.multiply(self._moment(own[:cut]), self._moment(own[cut:])))

        return self._by_cases(atoms, centred) if 0 < cut < len(atoms) else ZERO

    def _by_cases(self, atoms: Atoms, value: Callable[[Atoms], Node], unequal: Sequence[set[Node]] = ()) -> Node:
        """Under a sum, `X_i` and `X_j` are sometimes one variable."""
        for one, other in combinations(dict.fromkeys(atom.variable for atom in atoms), 2):
            indices = one.children + other.children
            counts = any(name in self.bound or name.endswith("~") for index in indices for name in index.free)
            if not counts or tree.base_name(one.text) != tree.base_name(other.text) or {one, other} in unequal:
                continue
            if len(one.children) != 1 or len(other.children) != 1:
                raise terms.not_polynomial(one)
            merged = tuple(atom._replace(variable=one) if atom.variable == other else atom for atom in atoms)
            same, different = (
                self._by_cases(merged, value, unequal),
                self._by_cases(atoms, value, [*unequal, {one, other}]),
            )
            # Zero to a power is Kronecker's delta. Cases would be sampled as a kink, down to an empty sum.
            delta = tree.power(ZERO, tree.power(tree.subtract(*indices), tree.TWO))
            return tree.add(tree.multiply(delta, same), tree.multiply(tree.subtract(ONE, delta), different))
        return value(atoms)

    def _moment(self, atoms: Atoms) -> Node:
        groups = self.variables.groups(atom.variable.text for atom in atoms)
        if len(groups) != 1:
            return tree.multiply(*(self._moment(tuple(a for a in atoms if a.variable.text in own)) for own in groups))
        simple = self._without_repeats(atoms)
        if simple is None:
            return ZERO
        if len(groups[0]) == 1 and simple[0].kind != OCCURS and (law := self._law(simple[0].variable)):
            return _by_law(law, simple)
        if any(atom.kind == EXPONENTIAL for atom in simple):
            raise terms.not_polynomial(simple[0].variable)
        if [atom.kind for atom in simple] == [VALUE, VALUE]:
            means = tree.multiply(self._moment(simple[:1]), self._moment(simple[1:]))
            return tree.add(means, self._second(simple[0].variable, simple[1].variable))
        values = sum(atom.kind == VALUE for atom in simple)
        stated = self._stated(simple[0].variable, "mean") if len(simple) == values == 1 else None
        return stated or self._unknown(MEAN if values else CHANCE, simple, values > 1)

    def _second(self, one: Node, other: Node) -> Node:
        if one != other:
            is_zero = any(self.variables.are(trait, one.text, other.text) for trait in ("independent", "uncorrelated"))
            return ZERO if is_zero else self._unknown(notation.COVARIANCE, (Atom(one), Atom(other)), True)
        if law := self._law(one):
            return law.value(law.law.variance)
        return self._stated(one, "variance") or self._unknown(notation.VARIANCE, (Atom(one),), False)

    def _law(self, variable: Node) -> Distribution | None:
        """Under another measure it has another law, unless the subscript only names it or a parameter."""
        law = self.variables.law(variable)
        names = {"", variable.text}.union(*(own.free for own in law.parameters)) if law else ()
        return law if self.label in names else None

    def _stated(self, variable: Node, trait: str) -> Node | None:
        return None if self.label else self.variables.stated(variable, trait)

    def _without_repeats(self, atoms: Atoms) -> Atoms | None:
        """With one indicator for each variable, as far as possible. None if they cannot all occur."""
        kept = list(dict.fromkeys(atom for atom in atoms if atom.kind not in (VALUE, EXPONENTIAL)))
        others = tuple(atom for atom in atoms if atom not in kept)
        for one, other in permutations(kept, 2):
            if one.kind == other.kind == OCCURS and self.variables.are("disjoint", one[0].text, other[0].text):
                return None
            if one.variable != other.variable or OCCURS in (one.kind, other.kind):
                continue
            gap = 0 if one.value == other.value else exact_value(tree.subtract(other.value, one.value))
            rest = (*others, *(atom for atom in kept if atom not in (one, other)))
            if one.kind == EQUALS and gap is not None:
                fits = gap == 0 or (gap > 0 and other.kind == AT_MOST)
                return self._without_repeats((*rest, one)) if fits else None
            if one.kind == other.kind == AT_MOST:
                least = tree.function("min", one.value, other.value) if gap is None else (other, one)[gap > 0].value
                return self._without_repeats((*rest, one._replace(value=least)))
        return (*others, *kept)

    def _unknown(self, head: str, atoms: Atoms, is_signed: bool) -> Node:
        """A symbol, or a function of the bounds. The order of a family's members must not matter."""
        if len(atoms) > MOST_ATOMS or any(atom.variable.text in self.bound for atom in atoms):
            raise terms.not_polynomial(atoms[0].variable)
        is_alike = (
            len({atom.variable for atom in atoms}) == 1 and "identical" in self.variables.known(atoms[0][0].text).traits
        )
        shown = {atom: _shown(atom, is_alike) for atom in atoms}
        ordered = sorted(atoms, key=lambda atom: (shown[atom], atom.variable.text))
        names = [shown[atom] for atom in ordered]
        name = f"{head}{f'_{{{self.label}}}' * bool(self.label)}[{', '.join(names)}]{SIGNED * is_signed}"
        found = []
        for order in dict.fromkeys(own for own in permutations(ordered) if [shown[atom] for atom in own] == names):
            symbol = made_up(name, () if is_alike else tuple(at for atom in order for at in atom.variable.children))
            bounds = [atom.value for atom in order if exact_value(atom.value) is None]
            found.append(Node(Kind.CALL, "", (symbol, *bounds)) if bounds else symbol)
        return tree.add(*found)


def _shown(atom: Atom, is_alike: bool) -> str:
    name = tree.base_name(atom.variable.text) + "_i" if atom.variable.children or is_alike else atom.variable.text
    bound = exact_value(atom.value)
    return name if atom.kind in (VALUE, OCCURS) else f"{name} {atom.kind} {'t' if bound is None else bound}"


def _by_law(known: Distribution, atoms: Atoms) -> Node:
    law, kinds = known.law, [atom.kind for atom in atoms]
    order, rate = kinds.count(VALUE), tree.add(*(atom.value for atom in atoms if atom.kind == EXPONENTIAL))
    if kinds in ([AT_MOST], [EQUALS]):
        return _chance(known, atoms[0])
    if kinds in ([VALUE], [VALUE, VALUE]):
        mean = known.value(law.mean)
        return mean if order == 1 else tree.add(tree.power(mean, tree.TWO), known.value(law.variance))
    if order == len(kinds) and law.moment:
        return known.value(law.moment, tree.number(order))
    if not law.generating or not {*kinds} <= {VALUE, EXPONENTIAL}:
        raise terms.not_polynomial(atoms[0].variable)
    generating = known.value(law.generating, POINT)
    for _ in range(order):
        generating = derivative(generating, Variation(POINT.text))
    value = tree.substitute(generating, {POINT.text: rate})
    if not law.pole or rate == ZERO or tree.IMAGINARY in tree.walk(rate):
        return value
    return Node(Kind.CASES, "", (value, Node(Kind.RELATION, "<", (known.value(law.pole, rate), ONE))))


def _chance(known: Distribution, atom: Atom) -> Node:
    """A bound in letters is tried only where it is among the variable's values."""
    law, low, high, bound = known.law, known.value(known.law.low), known.value(known.law.high), exact_value(atom.value)
    if atom.kind == EQUALS and not law.is_discrete:
        return ZERO
    if law.is_discrete and bound is not None and bound.denominator > 1:
        raise UndecidedError("a count is compared with a fraction")
    if (exact_value(tree.subtract(atom.value, low)) or 0) < 0:
        return ZERO
    if (exact_value(tree.subtract(atom.value, high)) or 0) > 0:
        return ONE if atom.kind == AT_MOST else ZERO
    formula = law.density if atom.kind == EQUALS else law.cumulative
    value = known.value(formula, atom.value) if formula else summed(known, ONE, atom.value)
    for pair in ((low, atom.value), (atom.value, high)) if bound is None and not law.is_discrete else ():
        if tree.INFINITY not in map(tree.unsigned, pair):
            value = Node(Kind.CASES, "", (value, Node(Kind.RELATION, AT_MOST, pair)))
    return value


def summed(known: Distribution, body: Node, end: Node | None = None) -> Node:
    """The mean of an expression in POINT, as a sum or an integral that stops at `end`."""
    law = known.law
    weighted = tree.multiply(body, known.value(law.density, POINT))
    ends = (known.value(law.low), end or known.value(law.high))
    return Node(Kind.SUM if law.is_discrete else Kind.INTEGRAL, "", (weighted, POINT, *ends))


def write_out(nodes: list[Node], variables: Variables) -> list[Node]:
    """Raises UndecidedError for what this model cannot hold."""
    operators = (part for part in tree.walk(*nodes) if part.kind in (*tree.BINDERS, Kind.DERIVATIVE))
    bound = frozenset(part.children[1].text for part in operators)
    chances = [own for own in notation.statistics_in(*nodes) if own.name == CHANCE]
    events = {part for own in chances for part in tree.walk(*own.arguments, *own.given) if part.kind != Kind.RELATION}
    events -= {part for own in chances for side in tree.find(Kind.RELATION, own.node) for part in _compared(side)}

    def change(node: Node) -> Node:
        found = statistic(node)
        if found is None or found.name not in (MEAN, CHANCE, notation.COVARIANCE):
            return node
        label = latex(found.measure) if found.measure else ""
        if (found.name != CHANCE and not events.issuperset(found.given)) or (label and label in bound):
            raise terms.not_polynomial(node)
        model, names = Moments(variables, bound, label), variables.random & node.free
        try:
            return model.of(found)
        except UndecidedError:
            law = variables.law(tree.symbol(min(names))) if len(names) == 1 and found[::2] == (MEAN, ()) else None
            if law is None or label or not bound.isdisjoint(found.arguments[0].mentions - found.arguments[0].free):
                raise
            return summed(law, tree.substitute(found.arguments[0], {min(names): POINT}))

    return [tree.rewrite(node, change) for node in nodes]


def _compared(relation: Node) -> tuple[Node, ...]:
    return relation.children if relation.text.split()[0] in terms.RELATIONS else ()
