"""Differential equations and their conditions among the facts, and what it takes for a formula to solve them."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

from slipcheck.checks.demands import Demand, without
from slipcheck.document.step import Sides
from slipcheck.expr import tree
from slipcheck.expr.facts import Fact, Facts, head_name
from slipcheck.expr.tree import Kind, Node
from slipcheck.lower.vector_calculus import AXES

# What an independent variable is called, the likeliest first. In `y'(a)` or `y(x_0)` the argument is a point.
VARIABLES = ("t", "x", "s", r"\tau", "r", r"\theta", "z", r"\xi", r"\eta", r"\phi", r"\varphi", r"\rho", "y", "u")
DIFFERENTIATING = frozenset({Kind.DERIVATIVE, Kind.NABLA, Kind.DIFFERENTIAL, Kind.CALL})
MARKED_NAME = re.compile(r"(.+?)(?:(?<!')('++)|_\{([xyztr]+)\})")


@dataclass(frozen=True)
class Equation:
    """A differential equation. In its sides an unknown is a bare symbol, whether it was typed `y` or `y(x)`."""

    fact: Fact
    sides: Sides
    unknowns: frozenset[str]
    variables: tuple[str, ...]
    unprinted: bool  # it has only primes or dots, so its variable's name is a guess

    @property
    def parameters(self) -> frozenset[str]:
        return (self.sides[0].free | self.sides[1].free) - self.unknowns - set(self.variables)

    @property
    def is_definition(self) -> bool:
        """Whether it may only name a derivative, as `v = \\dot x` does."""
        named = any(side.kind == Kind.SYMBOL and side.text in self.parameters for side in self.sides)
        return named and self.occurrences == 1

    @property
    def occurrences(self) -> int:
        return sum(part.text in self.unknowns for part in tree.find(Kind.SYMBOL, *self.sides))

    def order(self, name: str) -> int:
        return max(order_of(side, name) for side in self.sides)

    def in_variable(self, name: str) -> "Equation":
        if not self.unprinted or name in self.unknowns:
            return self
        return replace(self, sides=tuple(primes_by(side, name) for side in self.sides), variables=(name,))


def primes_by(node: Node, name: str) -> Node:
    """Make every prime and dot a derivative by one variable. Such a variable has no place in the source."""

    def change(part: Node) -> Node:
        if part.kind != Kind.DERIVATIVE or part.text != "total" or part.children[1].end:
            return part
        return part.rebuilt((part.children[0], *[tree.symbol(name)] * (len(part.children) - 1)))

    return tree.rewrite(node, change)


def order_of(node: Node, name: str) -> int:
    if name not in node.free or node.kind == Kind.SYMBOL:
        return 0
    own = len(node.children) - 1 if node.kind == Kind.DERIVATIVE else 2 * (node.kind == Kind.NABLA)
    return own + max((order_of(child, name) for child in node.children), default=0)


def read_equation(fact: Fact, sought: frozenset[str] = frozenset()) -> Equation | None:
    """The names in `sought` count as unknowns even if they stand only inside the derivative of a larger part."""
    sides: Sides = (fact.left, fact.right)
    if fact.sign != "=" or not any(side.kinds & DIFFERENTIATING for side in sides):
        return None
    sides = _divide_by_differential(sides, sought)
    unknowns = _differentiated(sides, sought)
    sides = tuple(bare(side, unknowns) for side in sides)
    parts = list(tree.walk(*sides))
    slopes = [part for part in parts if part.kind == Kind.DERIVATIVE]
    named = [variable for part in slopes for variable in part.children[1:] if variable.text not in unknowns]
    variables = (*dict.fromkeys(v.text for v in named), *(AXES if any(p.kind == Kind.NABLA for p in parts) else ()))
    at_points = any(part.kind == Kind.CALL and part.children[0].text in unknowns for part in parts)
    beyond = any(part.kind in (Kind.AT, Kind.DIFFERENTIAL, Kind.TENSOR, Kind.HOLE, Kind.LIMIT) for part in parts)
    if not unknowns or at_points or beyond or not variables or not unknowns.isdisjoint(variables):
        return None
    mentions = sum(part.kind == Kind.SYMBOL and part.text == variables[0] for part in parts)
    unprinted = len(variables) == 1 and mentions == len(named) and not any(variable.end for variable in named)
    return Equation(fact, sides, unknowns, tuple(dict.fromkeys(variables)), unprinted)


def _differentiated(sides: Sides, sought: frozenset[str]) -> frozenset[str]:
    """The `V` of `m \\ddot x = -V'(x)` is no unknown, but a given function of one."""
    found: dict[str, frozenset[str]] = {}
    for part in tree.walk(*sides):
        if (part.kind == Kind.CALL and part.text) or part.kind in (Kind.DERIVATIVE, Kind.NABLA):
            body, variables = part.children[0], frozenset().union(*(own.free for own in part.children[1:]))
            for name in {head_name(body)} - {""} or (body.free & sought) - variables:
                found[name] = found.get(name, frozenset()) | variables
    return frozenset(name for name, variables in found.items() if variables.isdisjoint(found))


def _divide_by_differential(sides: Sides, sought: frozenset[str]) -> Sides:
    """`M dx + N dy = 0` as `M + N dy/dx = 0`."""
    bodies = {part.children[0].text: part.children[0] for part in tree.find(Kind.DIFFERENTIAL, *sides)}
    if len(bodies) != 2 or any(body.kind != Kind.SYMBOL for body in bodies.values()):
        return sides
    variable, unknown = sorted(bodies, key=lambda name: (name in sought, (*VARIABLES, name).index(name)))
    slopes = {variable: tree.ONE, unknown: Node(Kind.DERIVATIVE, "total", (bodies[unknown], bodies[variable]))}

    def change(part: Node) -> Node:
        return slopes[part.children[0].text] if part.kind == Kind.DIFFERENTIAL else part

    return tuple(tree.rewrite(side, change) for side in sides)


def bare(node: Node, names: frozenset[str]) -> Node:
    """Write `y(x)` as `y`, and `y'(x)` as the derivative of `y`."""

    def change(part: Node) -> Node:
        if part.kind != Kind.CALL or part.children[0].text not in names:
            return part
        head, *arguments = part.children
        if not all(argument.kind == Kind.SYMBOL and argument.text in VARIABLES for argument in arguments):
            return part
        counts = map(int, part.text.split(",")) if part.text else [0] * len(arguments)
        variables = [argument for argument, count in zip(arguments, counts, strict=True) for _ in range(count)]
        how = "total" if len(arguments) == 1 else "partial"
        return Node(Kind.DERIVATIVE, how, (head, *variables)) if variables else head

    return tree.rewrite(node, change)


def marks_as_derivatives(fact: Fact, names: frozenset[str]) -> Fact:
    """Read `x'` and `u_t` as derivatives, where the text has since shown that `x` and `u` are the unknowns."""
    guess = tree.symbol("t" if "x" in names or "t" in fact.free else "x")

    def change(part: Node) -> Node:
        marked = MARKED_NAME.fullmatch(part.text) if part.kind == Kind.SYMBOL and part.text not in names else None
        if marked is None or marked[1] not in names:
            return part
        variables = [guess] * len(marked[2]) if marked[2] else list(map(tree.symbol, marked[3]))
        return Node(Kind.DERIVATIVE, "total" if marked[2] else "partial", (tree.symbol(marked[1]), *variables))

    return replace(fact, left=tree.rewrite(fact.left, change), right=tree.rewrite(fact.right, change))


def read_equations(facts: Iterable[Fact], sought: frozenset[str]) -> list[Equation]:
    """The latest first."""
    found = [equation for fact in dict.fromkeys(facts) if (equation := read_equation(fact, sought))]
    return sorted(reconciled(found), key=lambda equation: -equation.fact.age)


def reconciled(equations: list[Equation]) -> list[Equation]:
    """Alone, `y' = x` is an equation in `x`. Stated beside one for `x`, it is in `t`."""

    def in_time(equation: Equation) -> Equation:
        beside = [own for own in equations if abs(own.fact.age - equation.fact.age) <= 1]
        typed = any(part.children[1].end for part in tree.find(Kind.DERIVATIVE, *equation.sides))
        if typed or not any(equation.variables[0] in own.unknowns for own in beside):
            return equation
        return replace(equation, unprinted=True).in_variable("t")

    return list(map(in_time, equations))


def system_of(first: Equation, others: list[Equation]) -> list[Equation]:
    """An equation, with the latest one for each other unknown that it is coupled to."""
    system = [first]
    for member in system:
        for other in others:
            known = frozenset().union(*(equation.unknowns for equation in system))
            twin = other.unknowns == member.unknowns and len(system) < len(known)
            if other not in system and (twin or (other.unknowns - known) & member.parameters):
                system.append(other)
    return [equation.in_variable(first.variables[0]) for equation in system]


def facts_beside(facts: Facts, equations: list[Equation], free: Iterable[str] = ()) -> Facts:
    """What still holds while the unknowns and variables vary. An earlier solution or a point's value does not."""
    unknowns = frozenset().union(*(equation.unknowns for equation in equations))
    variables = {name for equation in equations for name in equation.variables}
    dependent = [
        fact.name
        for fact in facts.definitions
        if any(equation.fact == fact for equation in equations) or is_condition(fact, unknowns)
    ]
    kept = without(facts, {*unknowns, *variables, *dependent, *free})
    return replace(
        kept,
        conditions=tuple(fact for fact in kept.conditions if fact.free.isdisjoint(unknowns)),
        symbols=kept.symbols.without({"function"}, variables),
    )


def variable_of(solution: Sides, equation: Equation) -> str:
    """What a solution calls the variable of an ordinary equation."""
    left, body = solution
    if left.kind == Kind.CALL:
        return left.children[1].text
    usual = (equation.variables[0], *VARIABLES)
    taken = equation.parameters | equation.unknowns
    return next((name for name in usual if name in body.free and name not in taken), usual[0])


def substituted(equation: Equation, bodies: Mapping[str, Node], facts: Facts, homogeneous: bool = False) -> Demand:
    """With `homogeneous`, the terms that are left when the unknowns vanish are taken out."""

    def sides_for(values: Mapping[str, Node]) -> Sides:
        explicit = {name: _showing(body, equation.variables) for name, body in values.items()}
        return tuple(tree.substitute(side, explicit) for side in equation.sides)

    sides = sides_for(bodies)
    if homogeneous:
        forcing = sides_for({name: Node(Kind.MULTIPLY, "", (tree.ZERO, body)) for name, body in bodies.items()})
        sides = (tree.add(sides[0], forcing[1]), tree.add(sides[1], forcing[0]))
    return Demand(
        sides, without(facts, (own.name for own in facts.definitions if own.right.free & {*bodies})), equation.fact
    )


def _showing(body: Node, variables: Iterable[str]) -> Node:
    """A factor `t^0` keeps the evaluator from guessing that the constants in a body without `t` depend on it."""
    missing = [name for name in variables if name not in body.free and name not in AXES[1:]]
    return tree.multiply(*(Node(Kind.POWER, "", (tree.symbol(name), tree.ZERO)) for name in missing), body)


def is_condition(fact: Fact, unknowns: frozenset[str]) -> bool:
    """Whether it speaks of the unknowns only at points, as `y(0) = 1` and `u_x(L, t) = 0` do."""
    parts = list(tree.walk(*(bare(side, unknowns) for side in (fact.left, fact.right))))
    at_points = sum(part.kind == Kind.CALL and part.children[0].text in unknowns for part in parts)
    return 0 < at_points == sum(part.kind == Kind.SYMBOL and part.text in unknowns for part in parts)


def at_condition(condition: Fact, solutions: Iterable[Fact], facts: Facts) -> Demand:
    sizes = {own.children[0]: len(own.children) for own in tree.find(Kind.CALL, condition.left, condition.right)}

    def as_called(left: Node) -> Node:
        """A solution `y(x, k)` may list parameters that the condition `y(0) = 1` leaves out."""
        return left.rebuilt(left.children[: sizes.get(left.children[0])]) if left.kind == Kind.CALL else left

    defined = replace(
        facts, definitions=(*facts.definitions, *(replace(own, left=as_called(own.left)) for own in solutions))
    )
    return Demand((condition.left, condition.right), defined, condition)


def constancy(quantity: Node, equations: list[Equation], facts: Facts, given: tuple[Fact, ...] = ()) -> Demand:
    """The demand that a quantity does not change along the solutions of ordinary equations."""
    variable = tree.symbol(equations[0].variables[0])
    unknowns = frozenset().union(*(equation.unknowns for equation in equations))

    def rate(node: Node) -> Node:
        return Node(Kind.DERIVATIVE, "total", (_showing(node, [variable.text]), variable))

    def in_step(node: Node) -> Node:
        return primes_by(bare(node, unknowns), variable.text)

    quantity = in_step(quantity)
    imposed = [Fact("=", left, right) for left, right in (equation.sides for equation in equations)]
    # A quantity with `\dot x` in it needs `\ddot x`, which a first-order equation gives only when differentiated.
    imposed += [
        Fact("=", rate(equation.sides[0]), rate(equation.sides[1]))
        for equation in equations
        if any(order_of(quantity, name) >= equation.order(name) for name in equation.unknowns)
    ]
    imposed += [Fact("=", in_step(own.left), in_step(own.right)) for own in given]
    return Demand((rate(quantity), tree.ZERO), replace(facts, equations=tuple(imposed)), equations[0].fact)
