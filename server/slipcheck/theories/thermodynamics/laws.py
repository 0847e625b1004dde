"""Which symbols are variables of the state, and which equations hold in every state."""

from collections.abc import Iterable, Iterator, Set
from dataclasses import dataclass, replace

from slipcheck.expr import tree
from slipcheck.expr.facts import Fact, Facts, head_name
from slipcheck.expr.tree import ZERO, Kind, Node
from slipcheck.read.reader import template
from slipcheck.theories.thermodynamics.reading import halves, held, is_jacobian, jacobians_in
from slipcheck.theories.thermodynamics.states import depth

PRESSURES, VOLUMES = frozenset("Pp"), frozenset({"V", "v", r"\rho"})
MECHANICAL = PRESSURES | VOLUMES | {"T"}
VARIABLES = MECHANICAL | {*"SsUuHFGxyzr", r"\mu", r"\theta", r"\phi", r"\varphi"}
CHEMICAL_POTENTIAL = r"\mu"
CONSTANTS = frozenset({*"RkabcmnN", "k_{B}", "N_{A}", r"\gamma", r"\hbar"})
AMOUNTS, PATH_FUNCTIONS = frozenset("Nn"), frozenset("QWqw")
# The letters that may stand for each of the usual ones.
SPELLINGS = {"P": "p", "V": "v", "S": "s", "U": "Eue", "F": "Af", "H": "h", "G": "g", "N": "n"}
FIRST_LAW = (r"\mathrm{d}U", r"T\,\mathrm{d}S - P\,\mathrm{d}V + \mu\,\mathrm{d}N")
POTENTIALS = {"H": "U + PV", "F": "U - TS", "G": "U - TS + PV"}
NATURAL_VARIABLES = {"F": ("TV",), "A": ("TV",), "G": ("TP", "Tp"), "H": ("SP", "Sp"), "U": ("SV",), "S": ("UV", "EV")}
# The names of each response function, its factor, and the letters of its derivative.
RESPONSES = (
    (("C_{V}", "C_{v}", "c_{V}", "c_{v}"), "T", "STV"),
    (("C_{P}", "C_{p}", "c_{P}", "c_{p}"), "T", "STP"),
    ((r"\alpha", r"\alpha_{P}", r"\alpha_{p}"), "1/V", "VTP"),
    ((r"\kappa_{T}", r"\beta_{T}", r"\chi_{T}"), "-1/V", "VPT"),
    ((r"\kappa_{S}", r"\beta_{S}", r"\chi_{S}"), "-1/V", "VPS"),
)
RESPONSE_NAMES = frozenset(name for names, _, _ in RESPONSES for name in names)


@dataclass(frozen=True)
class Text:
    """The facts, sorted into the names that are only abbreviations and the laws."""

    abbreviations: tuple[Fact, ...]
    laws: tuple[Fact, ...]
    variables: frozenset[str]

    def expanded(self, node: Node) -> Node:
        for _ in range(len(self.abbreviations) + 1):
            before, node = node, tree.rewrite(node, self._uncalled)
            for fact in self.abbreviations:
                is_form = fact.left.kind == Kind.DIFFERENTIAL
                node = (
                    tree.replace(node, fact.left, fact.right)
                    if is_form
                    else tree.substitute(node, {fact.name: fact.right})
                )
            if node == before:
                break
        return node

    def _uncalled(self, node: Node) -> Node:
        """`P(V, T)` is `P`."""
        known = head_name(node) in self.variables or any(fact.left == node for fact in self.abbreviations)
        return node.children[0] if node.kind == Kind.CALL and known else node


def members_of(*nodes: Node) -> list[Node]:
    """All that is differentiated or held fixed."""
    return [own for part in (*jacobians_in(*nodes), *tree.find(Kind.DIFFERENTIAL, *nodes)) for own in part.children]


def symbols_in(*nodes: Node) -> set[str]:
    return {part.text for part in tree.find(Kind.SYMBOL, *nodes)}


def sort_facts(sides: tuple[Node, ...], facts: Facts) -> Text:
    known = [fact for fact in (*facts.definitions, *facts.equations) if fact.sign == "=" and _is_plain(fact)]
    # A clause after a formula is learnt twice.
    known = list({(fact.left, fact.right): fact for fact in reversed(known)}.values())[::-1]
    members = members_of(*sides, *(side for fact in known for side in (fact.left, fact.right)))
    lone = {head_name(own) or head_name(own.children[0]) for own in members if head_name(own) or own.text == "ln"}
    variables = VARIABLES | lone - {fact.name for fact in known if depth(fact.right)}

    def abbreviates(fact: Fact) -> bool:
        if fact.left.kind == Kind.DIFFERENTIAL:
            return fact.left.children[0].text in PATH_FUNCTIONS
        return fact in facts.definitions and fact.name not in variables and not is_jacobian(fact.left)

    laws = sorted((fact for fact in known if not abbreviates(fact)), key=lambda fact: -fact.age)
    return Text(tuple(filter(abbreviates, known)), tuple(laws), variables)


def _is_plain(fact: Fact) -> bool:
    return (fact.left.kinds | fact.right.kinds).isdisjoint((Kind.UNIT, Kind.MATRIX, Kind.TENSOR, Kind.ORDER))


def varying_in(nodes: Iterable[Node], variables: Set[str], equations: Iterable[Fact]) -> frozenset[str]:
    """In doubt a symbol varies, which is more general. The other letters of an equation of state are constants."""
    nodes = list(nodes)
    forms = [node for node in nodes if Kind.DIFFERENTIAL in node.kinds]
    called = {call.children[0].text for call in tree.find(Kind.CALL, *nodes)}
    constants = CONSTANTS.union(called, *(fact.free for fact in equations if not depth(fact.left) + depth(fact.right)))
    return frozenset(symbols_in(*nodes) & variables | symbols_in(*members_of(*nodes), *forms) - constants)


def holds_in_every_state(law: Fact, variables: Set[str], size: int) -> bool:
    """`PV^\\gamma = K` and `dU = C_V dT` hold along a path only, and `T = 300` at a point."""
    differentials = {own.children[0] for own in tree.find(Kind.DIFFERENTIAL, law.left, law.right)}
    if differentials:
        return len(differentials) > size and PATH_FUNCTIONS.isdisjoint(own.text for own in differentials)
    names = symbols_in(law.left, law.right) & variables
    if depth(law.left) or depth(law.right) or len(names) != 2:
        return len(names) > 1
    is_radiation = law.name in PRESSURES and "T" in names and r"\gamma" not in law.free
    return not names <= MECHANICAL or names <= VOLUMES or is_radiation


def are_rivals(one: Fact, other: Fact, variables: Set[str]) -> bool:
    """Two equations of state are about different substances."""
    if any(map(depth, (one.left, one.right, other.left, other.right))):
        return False
    first, second = one.free & variables, other.free & variables
    return first == second or all(own <= MECHANICAL and not own.isdisjoint(PRESSURES) for own in (first, second))


def restricted(law: Fact, mentioned: Set[str], size: int) -> Fact | None:
    """Without the terms of work that a claim passes over, and so holds fixed. None if too many are left."""
    terms = list(tree.terms_of(law.right))
    bodies = symbols_in(*tree.find(Kind.DIFFERENTIAL, law.right))
    uses = [own.text for own in tree.find(Kind.SYMBOL, law.right) if own.text in bodies]
    if law.left.kind != Kind.DIFFERENTIAL or len(uses) != len(bodies) or len(terms) != len(bodies):
        return law
    for term in reversed(terms.copy()):
        if len(terms) > size and term.free.isdisjoint(mentioned):
            terms.remove(term)
    return replace(law, right=tree.add(*terms)) if len(terms) <= size else None


def with_amounts(node: Node, active: Set[str]) -> Node:
    """The number of particles is held fixed without a word, unless the claim lets it change."""

    def change(part: Node) -> Node:
        if part.kind == Kind.DIFFERENTIAL and part.children[0].text in AMOUNTS - active:
            return ZERO
        if not is_jacobian(part):
            return tree.multiply(*part.children) if part.kind == Kind.MULTIPLY else part
        top, bottom = halves(part)
        idle = {own for own in top if own in bottom and own.text in AMOUNTS - active}
        named = {own.text for own in bottom}
        missing = set() if CHEMICAL_POTENTIAL in named else active - named - top[0].free
        unnamed = list(map(tree.symbol, sorted(missing)))
        return part.rebuilt(own for own in (*top, *unnamed, *bottom, *unnamed) if own not in idle)

    node = tree.rewrite(node, change)
    return tree.add(*node.children) if node.kind == Kind.ADD else node


def active_amounts(sides: tuple[Node, ...]) -> frozenset[str]:
    """Those that are differentiated, or whose place among three variables the chemical potential has taken."""
    pairs = [tuple({own.text for own in half} for half in halves(part)) for part in jacobians_in(*sides)]
    changed = symbols_in(*tree.find(Kind.DIFFERENTIAL, *sides)).union(*(top ^ bottom for top, bottom in pairs))
    is_open = any(CHEMICAL_POTENTIAL in bottom and len(bottom - AMOUNTS) > 2 for _, bottom in pairs)
    return AMOUNTS & changed or frozenset("N" * is_open)


def spelling(names: Set[str]) -> dict[str, Node]:
    """The text's own letter for each usual one."""
    letters = {
        usual: next((own for own in usual + others if own in names), usual) for usual, others in SPELLINGS.items()
    }
    found = {usual: tree.symbol(own) for usual, own in letters.items()}
    return found | ({"V": template(r"1/\rho")} if names & VOLUMES == {r"\rho"} else {})


def usual_laws(letters: dict[str, Node], names: Set[str]) -> Iterator[Fact]:
    potentials = [pair for pair in POTENTIALS.items() if letters[pair[0]].text in names]
    for left, right in (*potentials, FIRST_LAW):
        yield Fact("=", tree.substitute(template(left), letters), tree.substitute(template(right), letters))


def usual_responses(letters: dict[str, Node], names: Set[str]) -> Iterator[Fact]:
    for spellings, factor, variables in RESPONSES:
        body, variable, fixed = (letters.get(own, tree.symbol(own)) for own in variables)
        value = tree.multiply(tree.substitute(template(factor), letters), held(body, variable, [fixed]))
        yield from (Fact("=", tree.symbol(name), value) for name in spellings if name in names)
