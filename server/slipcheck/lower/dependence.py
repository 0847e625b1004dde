"""Which symbols depend on which without saying so, and taking all derivatives accordingly."""

from collections.abc import Mapping, Set
from dataclasses import dataclass, field
from itertools import combinations

from slipcheck.expr import tree
from slipcheck.expr.errors import UndecidedError
from slipcheck.expr.facts import head_name
from slipcheck.expr.symbols import Symbols
from slipcheck.expr.tree import Kind, Node
from slipcheck.lower.derivatives import Variation, derivative
from slipcheck.lower.vector_calculus import AXES

# Differentials are derivatives by a hidden parameter along some curve.
PARAMETER = "s~"
SLOPES = frozenset({Kind.DERIVATIVE, Kind.DIFFERENTIAL})
PAIRS = (frozenset("uv"), frozenset("fg"), frozenset({r"\phi", r"\psi"}))
# Under a total derivative, the coordinates of one point move together.
MOVING_PAIRS = (*PAIRS, *map(frozenset, combinations(AXES, 2)))


@dataclass
class Dependence:
    depends: dict[str, tuple[str, ...]] = field(default_factory=dict)
    on_curve: set[str] = field(default_factory=set)
    held: frozenset[str] = frozenset()
    guessed: bool = False  # the text did not show which symbols vary
    constants: set[str] = field(default_factory=set)  # symbols taken as constant under a derivative


def find_dependence(nodes: list[Node], symbols: Symbols, arrays: frozenset[str], freely: bool) -> Dependence:
    """The fewest dependences that give every derivative something to do; or with `freely`, all that are possible."""
    kinds = tree.kinds_of(nodes)
    if kinds.isdisjoint((Kind.DERIVATIVE, Kind.DIFFERENTIAL, Kind.CALL, Kind.INTEGRAL)):
        return Dependence()
    derivatives = tree.find(Kind.DERIVATIVE, *nodes)
    differentials = [part.children[0] for part in tree.find(Kind.DIFFERENTIAL, *nodes)]
    called = {part.children[0].text: part.children[1:] for part in tree.find(Kind.CALL, *nodes)}
    plain = {part.text for part in tree.find(Kind.SYMBOL, *nodes)}
    found: dict[str, dict[str, str]] = {}
    for name in plain:
        # In `f(x(t), t)`, the variables of `f` are `x` and `t`.
        known = [variable for part in called.get(name, ()) if (variable := head_name(part))]
        usual = known if len(known) == len(called.get(name, ())) and known else symbols.functions.get(name, ())
        if usual and (derivatives or name in called or Kind.INTEGRAL in kinds):
            found[name] = dict.fromkeys((variable for variable in usual if variable != name), "stated")
    if any(_reaches(found, name, {name}) for name in found):
        raise UndecidedError("the functions are each other's variables")
    if not derivatives and not differentials:
        return Dependence({name: tuple(variables) for name, variables in found.items()})
    result, fixed = Dependence(), symbols.named("constant") | called.keys()

    def vary(names: frozenset[str] | set[str], part: Node) -> None:
        variables = (
            AXES if part.text == "field" and part.children[1].text in AXES else [v.text for v in part.children[1:]]
        )
        for name in names - set(variables):
            for variable in variables:
                # A partial derivative shows an explicit dependence, which a total one leaves open.
                if found.setdefault(name, {}).get(variable, "total") == "total":
                    found[name][variable] = part.text

    for part in derivatives:
        body = _innermost(part.children[0])
        if body.kind == Kind.SYMBOL and "~" not in part.children[1].text and "#" not in part.children[1].text:
            if not (
                part.text != "total" and body.text in {v.text for d in derivatives for v in d.children[1:]} & {*AXES}
            ):
                vary({body.text}, part)
    for part in derivatives:
        body, variables = part.children[0], {variable.text for variable in part.children[1:]}
        if any("~" in variable or "#" in variable for variable in variables):
            continue
        variables |= set(AXES) if part.text == "field" else set()
        if partners := _partners(part, found.keys() - variables) - fixed - variables - found.keys():
            vary(partners, part)
            result.guessed = True
        vary(body.free & symbols.named("varying") if part.text == "total" else set(), part)
        reached = any(name in variables or _reaches(found, name, variables) for name in body.free)
        loose = body.free - fixed - ({*AXES, "t"} if part.text != "total" else set())
        if freely or (not reached and not (part.text == "partial" and body.free & {*AXES, "t"})):
            vary(loose, part)
            result.guessed |= bool(loose)
        elif part.text == "field" and body.free.isdisjoint(AXES):
            vary(loose & arrays, part)
        result.constants |= {name for name in loose - variables if name not in found}
    _settle_cycles(result, found, derivatives, differentials, fixed, freely)
    for name, ways in found.items():
        # In dy/dx = dy/du du/dx, y depends on x only through u.
        direct = [variable for variable, how in ways.items() if not _indirect(found, ways, variable, how)]
        result.depends[name] = tuple(sorted(direct)) if "stated" not in ways.values() else tuple(direct)
    partial = {v.text for part in derivatives if part.text != "total" for v in part.children[1:]}
    listed = {name for ways in found.values() for name, how in ways.items() if how == "stated"}
    unbound = {name for name in partial if set(found.get(name, {}).values()) <= {"total", "curve"}}
    result.held = frozenset(unbound | partial & listed)
    return result


def _partners(slope: Node, varying: Set[str]) -> set[str]:
    """Where `v` varies, the `u` of a product `uv` is no constant: taken as one, half the product rule would pass."""
    body, pairs = slope.children[0], MOVING_PAIRS if slope.text == "total" else PAIRS
    products = (
        {own.text for own in part.children if own.kind == Kind.SYMBOL} for part in tree.find(Kind.MULTIPLY, body)
    )
    return {name for own in products for pair in pairs if pair <= own and not pair.isdisjoint(varying) for name in pair}


def _innermost(body: Node) -> Node:
    return _innermost(body.children[0]) if body.kind in (Kind.DERIVATIVE, Kind.ENTRY) else body


def _reaches(
    found: dict[str, dict[str, str]], name: str, targets: set[str], seen: frozenset[str] = frozenset()
) -> bool:
    inner = found.get(name, {}).keys()
    return not targets.isdisjoint(inner) or any(_reaches(found, own, targets, seen | {name}) for own in inner - seen)


def _indirect(found: dict[str, dict[str, str]], variables: dict[str, str], variable: str, how: str) -> bool:
    others = [other for other in variables if other != variable]
    if how == "total":
        return any(_reaches(found, other, {variable}) for other in others)
    return how != "stated" and any(found.get(other, {}).get(variable) == how for other in others)


def _settle_cycles(
    result: Dependence,
    found: dict[str, dict[str, str]],
    derivatives: list[Node],
    differentials: list[Node],
    fixed: frozenset[str],
    freely: bool,
) -> None:
    """With differentials, or with both dy/dx and dx/dy, everything that varies does so along one curve."""
    cyclic = {name for name in found if _reaches(found, name, {name}) or name in found[name]}
    if not differentials and not cyclic:
        return
    if any(how != "total" for name in cyclic for how in found[name].values()):
        raise UndecidedError("the partial derivatives don't show which variables are independent")
    curve = {body.text for body in differentials if body.kind == Kind.SYMBOL}
    for name in [name for name, variables in found.items() if set(variables.values()) == {"total"}]:
        curve |= {name, *found.pop(name)}
    curve |= {variable.text for part in derivatives if part.text == "total" for variable in part.children[1:]}
    for body in differentials:
        if freely or (curve.isdisjoint(body.free) and not any(_reaches(found, name, curve) for name in body.free)):
            curve |= body.free - fixed
    curve |= {variable for name in curve & found.keys() for variable in found[name]}
    result.on_curve = curve - found.keys()
    found.update({name: {PARAMETER: "curve"} for name in result.on_curve})
    if any(_reaches(found, name, {name}) for name in found):
        raise UndecidedError("the derivatives don't show which variables are independent")


def differentiate(node: Node, dependence: Dependence, arrays: frozenset[str]) -> Node:
    """Carry out every derivative and differential."""
    if SLOPES.isdisjoint(node.kinds):
        return node
    variations: dict[tuple[str, frozenset[str]], Variation] = {}

    def by(name: str, held: frozenset[str] = frozenset()) -> Variation:
        return variations.setdefault((name, held), Variation(name, dependence.depends, arrays, held))

    def change(part: Node) -> Node:
        if part.kind == Kind.DIFFERENTIAL:
            return derivative(part.children[0], by(PARAMETER))
        if part.kind != Kind.DERIVATIVE:
            return part
        body = part.children[0]
        for variable in reversed(part.children[1:]):
            _refuse_hidden_match(body, variable)
            if part.text == "field" and (held := sorted(body.free & dependence.held - {*AXES, "t"})):
                _refuse_other_coordinates(held, dependence)
            if part.text == "total" and variable.text in dependence.on_curve:
                body = tree.divide(derivative(body, by(PARAMETER)), derivative(variable, by(PARAMETER)))
            else:
                body = derivative(body, by(variable.text, frozenset() if part.text == "total" else dependence.held))
        return body

    return tree.rewrite(node, change, SLOPES)


def _refuse_other_coordinates(held: list[str], dependence: Dependence) -> None:
    """A coordinate cannot both be held fixed and change from place to place."""
    if moving := [name for name in held if not {*AXES}.isdisjoint(dependence.depends.get(name, ()))]:
        raise UndecidedError(f"the gradient of the coordinate `{moving[0]}` is not modelled")


def _refuse_hidden_match(body: Node, variable: Node) -> None:
    """In the derivative of a sum of `x_j` by `x_i`, one term matches although the names don't."""
    if variable.children and not body.kinds.isdisjoint((Kind.SUM, Kind.PRODUCT)):
        if any(tree.base_name(name) == tree.base_name(variable.text) for name in body.free):
            raise UndecidedError("a derivative by one member of a summed family is not modelled")


def show_dependence(node: Node, depends: Mapping[str, tuple[str, ...]]) -> Node:
    """Write each dependent symbol as a call, so that it varies under an integral and at an evaluation bar too."""
    return _shown(node, depends, {}) if depends else node


def _shown(node: Node, depends: Mapping[str, tuple[str, ...]], done: dict[Node, Node]) -> Node:
    """Derivatives repeat their parts many times over, so each is `done` once."""
    if node.free.isdisjoint(depends):
        return node
    if node.kind != Kind.SYMBOL and not node.children:
        return node
    if known := done.get(node):
        return known
    if node.kind == Kind.SYMBOL:
        variables = [_shown(tree.symbol(name), depends, done) for name in depends[node.text]]
        return done.setdefault(node, Node(Kind.CALL, "", (node, *variables)))
    first, *rest = node.children
    if node.binds:
        inner = {name: variables for name, variables in depends.items() if name != rest[0].text}
        parts = [show_dependence(first, inner), rest[0], *[_shown(end, depends, done) for end in rest[1:]]]
    else:
        parts = [first if node.kind == Kind.CALL else _shown(first, depends, done)]
        parts += rest if node.kind == Kind.INTEGRAL else [_shown(part, depends, done) for part in rest]
    return done.setdefault(node, node.rebuilt(parts))
