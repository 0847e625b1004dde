"""Operators that are defined by what they do to a function, as in `\\hat p f(x) = -i\\hbar f'(x)`."""

from typing import NamedTuple

from slipcheck.expr import tree
from slipcheck.expr.errors import UndecidedError
from slipcheck.expr.exact import exact_value
from slipcheck.expr.facts import Fact, Facts, head_name
from slipcheck.expr.printer import latex
from slipcheck.expr.tree import Kind, Node
from slipcheck.lower.definitions import expand_all
from slipcheck.lower.domains import is_capital, symbols_of

LARGEST_POWER = 4
TEST_FUNCTION, OPERAND = tree.symbol("f~"), tree.symbol("operand~")
FUNCTION_LETTERS = frozenset({"f", "g", r"\psi", r"\phi", r"\varphi", r"\Psi"})


class Action(NamedTuple):
    operand: Node  # the function as printed, with its variables
    fact: Fact


def find_actions(facts: Facts) -> dict[str, Action]:
    """An eigenvalue equation such as `\\hat H \\psi(x) = E \\psi(x)` is about one function, and defines nothing."""
    actions: dict[str, Action] = {}
    for fact in facts.equations:
        if fact.sign != "=" or fact.left.kind != Kind.MULTIPLY or len(fact.left.children) != 2:
            continue
        operator, operand = fact.left.children
        name = head_name(operand) if operand.kind == Kind.CALL else ""
        if operator.kind != Kind.SYMBOL or name not in fact.right.free or operator.text in fact.right.free:
            continue
        rest = [factor for factor in tree.factors_of(tree.unsigned(fact.right)) if factor != operand]
        variables = {variable.text for variable in operand.children[1:]}
        scales = all(factor.free.isdisjoint({name, *variables}) for factor in rest)
        marked = r"\hat" in operator.text or operator.text in facts.symbols.named("operator")
        if (marked or (is_capital(operator.text) and name == "f")) and name in FUNCTION_LETTERS and not scales:
            actions.setdefault(operator.text, Action(operand, fact))
    return actions


def apply_sides(sides: tuple[Node, ...], actions: dict[str, Action]) -> tuple[Node, ...]:
    """Both sides acting on a random function; or as they stand, if they print the function that they act on."""
    names = symbols_of(sides)
    variables = tuple(dict.fromkeys(own for name in sorted(actions) for own in actions[name].operand.children[1:]))
    if any(action.operand.children[1:] != variables for action in actions.values()):
        raise UndecidedError("the operators act on functions of different variables")
    if unknown := sorted(name for name in names - actions.keys() if r"\hat" in name):
        raise UndecidedError(f"the action of `{unknown[0]}` is not stated")
    called = {call.children[0].text for call in tree.find(Kind.CALL, *sides)}
    bare = {name: Node(Kind.CALL, "", (tree.symbol(name), *variables)) for name in names & FUNCTION_LETTERS - called}
    sides = tuple(tree.substitute(side, bare) for side in sides)
    moving = {variable.text for variable in variables}
    applied = all(_ends_in_function(side, actions, moving) for side in sides if not side.free.isdisjoint(actions))
    state = tree.ONE if applied else Node(Kind.CALL, "", (TEST_FUNCTION, *variables))
    return tuple(_act(side, state, actions) for side in sides)


def _ends_in_function(node: Node, actions: dict[str, Action], variables: set[str]) -> bool:
    if node.free.isdisjoint(actions):
        return not node.free.isdisjoint(variables) and node.kind != Kind.SYMBOL
    if node.kind in (Kind.ADD, Kind.NEGATE):
        return all(_ends_in_function(term, actions, variables) for term in node.children)
    return node.kind == Kind.MULTIPLY and _ends_in_function(node.children[-1], actions, variables)


def _act(node: Node, state: Node, actions: dict[str, Action]) -> Node:
    kind, children = node.kind, node.children
    if node == tree.IDENTITY:
        return state
    if node.free.isdisjoint(actions) and Kind.COMMUTATOR not in node.kinds and tree.IDENTITY not in tree.walk(node):
        return tree.multiply(node, state)
    if kind == Kind.SYMBOL:
        return _apply(actions[node.text], state)
    if kind in (Kind.ADD, Kind.NEGATE, Kind.PLUS_MINUS):
        return node.rebuilt(_act(child, state, actions) for child in children)
    if kind in (Kind.MULTIPLY, Kind.DOT):
        for child in reversed(children):
            state = _act(child, state, actions)
        return state
    if kind == Kind.COMMUTATOR:
        forth, back = (_act(Node(Kind.MULTIPLY, "", pair), state, actions) for pair in (children, children[::-1]))
        return tree.subtract(forth, back) if node.text == "-" else tree.add(forth, back)
    if kind == Kind.DIVIDE and children[1].free.isdisjoint(actions):
        return tree.divide(_act(children[0], state, actions), children[1])
    if kind == Kind.POWER and (count := exact_value(children[1])) in range(LARGEST_POWER + 1):
        return _act(Node(Kind.MULTIPLY, "", children[:1] * int(count or 0)), state, actions) if count else state
    raise UndecidedError(f"the action of `{latex(node)}` is not modelled")


def _apply(action: Action, state: Node) -> Node:
    """The action's right side, with the state in place of its function. That is renamed, as the state may use it."""
    head, *variables = action.operand.children
    operand = Node(Kind.CALL, "", (OPERAND, *variables))

    def rename(node: Node) -> Node:
        if node.kind == Kind.CALL and node.children[0] == operand:
            return node.rebuilt((OPERAND, *node.children[1:]))
        return operand if node == head else node

    return expand_all([tree.rewrite(action.fact.right, rename)], (Fact("=", operand, state),))[0][0]
