"""A letter that was held constant under a derivative, an integral, a sum or a limit may in fact vary."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from slipcheck.checks.trials import Trial, attempt
from slipcheck.checks.values.rivals import attempt_with
from slipcheck.document.step import Step
from slipcheck.evidence import Evidence, remark, withheld
from slipcheck.expr import tree
from slipcheck.expr.facts import Fact, Facts
from slipcheck.expr.symbols import Trait
from slipcheck.expr.tree import Kind, Node
from slipcheck.expr.vocabulary import PHYSICAL_CONSTANTS
from slipcheck.lower.domains import is_capital, symbols_of
from slipcheck.lower.vector_calculus import AXES, POSITIONS
from slipcheck.numeric.evaluate import Budget
from slipcheck.prose.cues import Cue
from slipcheck.read.letters import USUAL_VARIABLES

OPERATIONS = (Kind.DERIVATIVE, Kind.NABLA, Kind.INTEGRAL)
SPACETIME = frozenset({*AXES, "t"})
# As a factor of what is differentiated in space, these are seldom constants.
FUNCTIONS = frozenset({r"\psi", r"\Psi", "f"})
# Nor are these, beside another field.
FIELDS = frozenset({r"\rho", r"\phi", r"\varphi", r"\Phi"})
MOVING = {"x": frozenset("y"), "t": POSITIONS | {r"\hat{r}", r"\hat{\mathbf{r}}", r"\hat{\theta}"}}
# In stochastic calculus these capitals are not random.
DETERMINISTIC = frozenset("TKCDR")
VARYING_LETTERS = frozenset("fgpqrtuvwxyzPSTV")
INTEGRANDS = FUNCTIONS | FIELDS | frozenset("uvwyF")
SUBSTITUTED = frozenset({*USUAL_VARIABLES, *"TnN"})
INCREMENT = r"\Delta "
MOST_SUSPECTS = 3


class Operation(NamedTuple):
    how: str  # total, partial or integral
    body: Node
    variables: tuple[str, ...]


def holds_a_variable(step: Step, trial: Trial, budget: Budget) -> Evidence | None:
    nodes = (*trial.reading.value, *(side for fact in trial.facts.equations for side in (fact.left, fact.right)))
    if not trial.agrees or tree.kinds_of(nodes).isdisjoint(OPERATIONS):
        return None
    operations, symbols = _operations(*nodes), trial.facts.symbols
    known = _known(step)
    settled = symbols.named("constant", "function").union(map(_said_constant, known))
    shown = {(own.body.text, own.variables) for own in operations if own.body.kind == Kind.SYMBOL and _is_slope(own)}
    suspects = {
        (name, own.variables): None
        for own in operations
        for name in sorted(own.body.free.intersection(_varying(step, own, known, operations)) - settled)
        if name not in own.variables and (name, own.variables) not in shown
    }
    for name, variables in list(suspects)[:MOST_SUSPECTS]:
        if attempt_with(step, trial, symbols.declare([Trait(name, "function", variables)])).fails:
            return withheld(remark("held-constant", name))._replace(directive=f"assume {name} constant")
    return None


def holds_a_term(step: Step, trial: Trial, budget: Budget) -> Evidence | None:
    """The same for a limit or a sum that is worked out. No random function has a limit, so none is tried."""
    left, right = trial.reading.value[:2]
    expanded = {fact.name for fact in trial.used if fact in trial.facts.definitions}
    settled = expanded | trial.facts.symbols.named("constant")
    for side, other in ((left, right), (right, left)):
        for part in (
            own for kind in (Kind.LIMIT, Kind.SUM) if kind not in other.kinds for own in tree.find(kind, side)
        ):
            body, variable = part.children[:2]
            names = {name for fact in _known(step) for name in _tied_by(fact, {variable.text})}
            if part.kind == Kind.LIMIT and trial.problem:
                names |= _moving_with(variable, body, symbols_of(trial.problem.sides))
            # What stands in the limits cannot change with the variable.
            if moving := (names & body.free) - settled - symbols_of(part.children[1:]):
                return withheld(remark("held-constant", min(moving)))
    return None


def holds_an_integrand(step: Step, trial: Trial, budget: Budget) -> Evidence | None:
    """`\\int \\rho\\,dx = M` is solved as if `\\rho` were constant, which tells nothing of its other integrals."""

    def integrated(*nodes: Node) -> set[str]:
        integrals = (own for own in tree.find(Kind.INTEGRAL, *nodes) if own.binds)
        return {name for own in integrals for name in (own.children[0].free & own.free & INTEGRANDS)}

    sides = trial.reading.value[:2]
    equations = (fact for fact in trial.used if fact in trial.facts.equations)
    others = (side for fact in equations for side in (fact.left, fact.right) if side not in sides)
    called = {own.children[0].text for own in tree.find(Kind.CALL, *sides)}
    settled = trial.facts.symbols.named("constant", "function").union(called, (own.name for own in trial.used))
    held = (integrated(*sides) & integrated(*others)) - settled
    return withheld(remark("held-constant", min(held))) if held else None


def holds_a_factor(step: Step, trial: Trial, budget: Budget) -> Evidence | None:
    """`d(xy) = x\\,dy` holds only because `x`, which has no differential of its own, was taken to be constant."""
    bodies = [own.children[0] for own in tree.find(Kind.DIFFERENTIAL, *trial.reading.value)]
    factors = {own.text for body in bodies if body.kind == Kind.MULTIPLY for own in body.children}
    fixed = trial.facts.symbols.named("constant").union(fact.name for fact in trial.used)
    held = sorted(factors & VARYING_LETTERS - fixed - {body.text for body in bodies})
    if not held or not trial.agrees or trial.options.free_dependence:
        return None
    freely = attempt(trial.reading, trial.facts, budget, replace(trial.options, free_dependence=True))
    return withheld(remark("held-constant", held[0])) if freely.differs else None


def _moving_with(variable: Node, body: Node, remaining: set[str]) -> set[str]:
    """The members of a sequence that nothing defines, whose model is bounded; and the other increments."""
    members = {own.text for own in tree.find(Kind.SYMBOL, body) if variable.text in own.mentions}
    increments = {name for name in body.free if name.startswith(INCREMENT) and variable.text.startswith(INCREMENT)}
    return (members | increments) & remaining


def _known(step: Step) -> tuple[Fact, ...]:
    return (*step.facts.definitions, *step.facts.equations, *step.cited, *filter(None, [step.previous]))


def said_to_vary(facts: Facts) -> frozenset[str]:
    names = facts.symbols.named("varying", "changing") | ({"m"} if "variable mass" in facts.topics else set())
    return names - facts.symbols.named("constant")


def _operations(*nodes: Node) -> list[Operation]:
    def described(node: Node) -> Operation:
        body, *rest = node.children
        if node.kind == Kind.NABLA:
            return Operation("partial", body, AXES if node.text == "along" or not rest else (rest[0].text,))
        if node.kind == Kind.INTEGRAL:
            return Operation("integral", body, (rest[0].text,))
        return Operation(node.text, body, tuple(dict.fromkeys(own.text for own in rest)))

    return [described(node) for kind in OPERATIONS for node in tree.find(kind, *nodes)]


def _is_slope(operation: Operation) -> bool:
    return operation.how != "integral"


def _said_constant(fact: Fact) -> str:
    is_flat = fact.left.kind in (Kind.DERIVATIVE, Kind.NABLA) and fact.right == tree.ZERO
    return fact.left.children[0].text if is_flat else ""


def _varying(step: Step, operation: Operation, known: tuple[Fact, ...], beside: list[Operation]) -> Iterator[str]:
    """The names that may change with the variables of an operation."""
    symbols, variables = step.facts.symbols, {*operation.variables}
    moving = variables.union(own.body.text for own in beside if _is_slope(own) and own.variables == operation.variables)
    for name in said_to_vary(step.facts):
        named = symbols[name].detail("varying")
        yield from [name] * (not named or not moving.isdisjoint(named))
    for fact in known:
        yield from _tied_by(fact, variables)
    if Cue.STEADY in step.cues:
        return
    for other in (*beside, *_operations(*(side for fact in known for side in (fact.left, fact.right)))):
        if other.body.kind == Kind.SYMBOL and _is_slope(other) and _shows_change(other, operation):
            yield other.body.text
    if _is_slope(operation) and "incompressible" not in step.facts.topics:
        yield from _usually_varying(step, operation, moving - variables)


def _shows_change(seen: Operation, operation: Operation) -> bool:
    """A partial derivative holds fixed what only moves along a path. What has one in space or time is a field."""
    if seen.how == "total":
        return operation.how != "partial" and seen.variables == operation.variables
    in_spacetime = operation.how == "partial" and {*seen.variables, *operation.variables} <= SPACETIME
    return in_spacetime or seen.variables == operation.variables


def _tied_by(fact: Fact, variables: set[str]) -> Iterator[str]:
    """The `r` of `r^2 = x^2 + y^2` changes with `x`, and the `T` of `\\beta = 1/kT` with `\\beta`."""
    left = fact.left.children[0] if fact.left.kind == Kind.POWER and not fact.left.children[1].free else fact.left
    if left.kind != Kind.SYMBOL or not fact.right.kinds.isdisjoint(OPERATIONS):
        return
    if not variables.isdisjoint(fact.right.free):
        yield left.text
    elif left.text in variables - {"t"} and fact.right.kind != Kind.SYMBOL:
        # With any other letter, as in `x = L/2`, it names a place and no substitution.
        others = fact.right.free - PHYSICAL_CONSTANTS - {"k"}
        yield from others & SUBSTITUTED if len(others) == 1 else ()


def _usually_varying(step: Step, operation: Operation, moving: set[str]) -> set[str]:
    body, variables = operation.body, operation.variables
    parts = body.children if body.kind in (Kind.MULTIPLY, Kind.DOT, Kind.CROSS) else ()
    usual = MOVING.get(variables[0], frozenset()) if operation.how == "total" else frozenset()
    if "x" in variables:
        fields = FIELDS | {name for name in step.facts.symbols.named("field") if not name.endswith("_{0}")}
        usual |= FUNCTIONS | fields if moving & body.free else FUNCTIONS
    return {own.text for own in parts if own.kind == Kind.SYMBOL} & usual


def needs_itos_term(step: Step, trial: Trial, budget: Budget) -> Evidence | None:
    """The ordinary chain rule holds for no curved function of a diffusion."""
    if "ito" not in trial.facts.topics or "stratonovich" in trial.facts.topics:
        return None
    sides = trial.reading.value[:2]
    left, right = ({*tree.find(Kind.DIFFERENTIAL, side)} for side in sides)
    for part in tree.walk(*(own.children[0] for own in left ^ right)):
        is_curved = part.kind in (Kind.POWER, Kind.FUNCTION)
        names = part.free if is_curved else part.children[1].free if part.kind == Kind.DIVIDE else ()
        if any(is_capital(name) and tree.base_name(name) not in DETERMINISTIC for name in names):
            return withheld(remark("ito-term"))
    return None
