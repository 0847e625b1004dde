"""The blind problem that an oracle is sent. The formula adds the names of its symbols to it, and nothing else.

Domains and points come from what the text states, not from how the formula uses a symbol or where it has a value.
"""

import json
import re
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import cycle, islice
from typing import Any

from slipcheck.checks.expectations.subject import Subject
from slipcheck.document.account import Account
from slipcheck.expr import tree
from slipcheck.expr.errors import UndecidedError, UndefinedError
from slipcheck.expr.exact import exact_value
from slipcheck.expr.facts import Fact, Facts, is_atom
from slipcheck.expr.printer import latex
from slipcheck.expr.tree import Kind, Node
from slipcheck.lower.lowering import lower
from slipcheck.numeric.backends import BALLS, precision
from slipcheck.numeric.compare import BITS, points_at
from slipcheck.numeric.evaluate import Budget
from slipcheck.numeric.problem import Problem
from slipcheck.numeric.sampling import SIGN, Domain, Sample
from slipcheck.parse.symbols import is_guessed
from slipcheck.read.directives import DirectiveError, read_expression
from slipcheck.read.readings import Lexicon
from slipcheck.sources.items import Item, ItemKind

PROTOCOL = 1
POINTS, ATTEMPTS = 12, 600
STYLES = ("unit", "fraction", "wide")
MATCHES = re.compile(r"matches\b", re.IGNORECASE)
WORDING = re.compile(r"matches\s+(\S+)\s+within\s+(.+)", re.IGNORECASE | re.DOTALL)
DECIMAL = re.compile(r"(?:[0-9]{1,30}\.?[0-9]{0,30}|\.[0-9]{1,30})(?:[eE][-+]?[0-9]{1,2})?")
UNKNOWN = frozenset({Kind.CALL, Kind.DERIVATIVE, Kind.DIFFERENTIAL})
Place = dict[str, complex]


@dataclass(frozen=True)
class Question:
    quantity: str
    domains: dict[str, Domain]
    conventions: Any
    points: tuple[Place, ...]

    def text(self) -> str:
        """The oracle's input, byte for byte."""
        request = {
            "protocol": PROTOCOL,
            "quantity": self.quantity,
            "symbols": {name: _described(domain) for name, domain in self.domains.items()},
            "conventions": self.conventions,
            "points": [
                {name: _written(value, self.domains[name]) for name, value in point.items()} for point in self.points
            ],
        }
        return json.dumps(request, indent=2) + "\n"


def read_matches(text: str, directive: Item) -> tuple[str, float]:
    """The oracle's name and the tolerance. Raises DirectiveError."""
    found = WORDING.fullmatch(text.replace("$", " ").strip())
    if not found:
        raise DirectiveError("write `expect matches NAME within TOLERANCE`, as in `expect matches period within 1e-8`")
    name, written = found.groups()
    is_decimal = DECIMAL.fullmatch(written)
    tolerance = Fraction(written) if is_decimal else exact_value(read_expression(written, directive, Lexicon()))
    if tolerance is None or not 1e-100 < tolerance < 1:
        raise DirectiveError(f"the tolerance is relative, so it must be a number between 0 and 1, not `{written}`")
    return name, float(tolerance)


def lower_formula(node: Node, facts: Facts) -> Problem:
    """The formula in terms of plain symbols, each of which can be sent as one number. Raises UndecidedError."""
    problem = lower((node,), replace(facts, equations=()))
    (formula,), written = problem.sides, [node, *(fact.right for fact in problem.used)]
    if any(Kind.UNIT in part.kinds for part in written):
        raise UndecidedError("an oracle gives plain numbers, and this formula has units")
    if problem.guessed or any(not part.binds for part in tree.find(Kind.INTEGRAL, *written)):
        raise UndecidedError("the formula has an antiderivative, or the text does not say which of its symbols vary")
    if SIGN in formula.free or Kind.ORDER in formula.kinds:
        raise UndecidedError("the formula has no single value: it has a choice of sign or a remainder")
    if calls := tree.find(Kind.CALL, formula):
        raise UndecidedError(f"`{calls[0].children[0].text}` is a function that the text does not define")
    if macro := next(filter(is_guessed, sorted(formula.free)), ""):
        raise UndecidedError(f"unknown macro `{macro}`")
    bound = {part.children[1].text for part in tree.walk(formula) if part.binds}
    for symbol in tree.find(Kind.SYMBOL, formula):
        if problem.model.domain(symbol.text).shape or any(index.free & bound for index in symbol.children):
            raise UndecidedError(f"an oracle is sent only numbers, and `{symbol.text}` stands for several")
    return replace(problem, sides=(_plain(formula),), conditions=())


def pose(account: Account, subject: Subject, oracle: str, budget: Budget) -> Question:
    """Raises UndecidedError, UnreadableError or LimitError."""
    quantity, own, parameters = _named(subject.head, oracle)
    needed = lower_formula(subject.node, subject.facts).sides[0].free
    if own in needed:
        raise UndecidedError(f"`{own}` stands on both sides, so the formula does not give its value")
    # A bound on the quantity itself would say something about the answer.
    conditions = tuple(fact for fact in subject.facts.conditions if own not in fact.free and _is_plain(fact))
    stated = [fact for fact in conditions if _is_directive(account, fact) or fact.free & subject.node.free]
    wanted = sorted(needed.union(parameters, *(fact.free for fact in stated)))
    facts = replace(subject.facts, equations=(), conditions=conditions)
    space = lower(tuple(map(tree.symbol, wanted)), facts) if wanted else lower((tree.ZERO,), Facts())
    space = replace(space, sides=tuple(map(_plain, space.sides)), conditions=tuple(map(_plain, space.conditions)))
    # A defined symbol may be a piece of the answer, so only an argument of the quantity is sent with its value.
    sent = {name: tree.symbol(name) for side in space.sides if UNKNOWN.isdisjoint(side.kinds) for name in side.free}
    sent |= {name: side for name, side in zip(wanted, space.sides, strict=False) if name in parameters}
    domains = {name: space.model.domain(name) for name in sorted(sent) if not space.model.domain(name).shape}
    domains |= {name: Domain(signed=True) for name in domains if sent[name] != tree.symbol(name)}
    conventions = next((known.conventions for known in account.options.oracles if known.name == oracle), "{}")
    points = _points(space, {name: sent[name] for name in domains}, budget)
    return Question(quantity, domains, json.loads(conventions), points)


def _named(head: Node | None, oracle: str) -> tuple[str, str, frozenset[str]]:
    """What to call the quantity, its own symbol, and its arguments. A left side that is a formula is not sent."""
    if head is None or not is_atom(head):
        return oracle, "", frozenset()
    inner = head
    while inner.kind in (*UNKNOWN, Kind.NABLA):
        inner = inner.children[0]
    return latex(head), inner.text, head.free - inner.free


def _is_plain(condition: Fact) -> bool:
    return UNKNOWN.isdisjoint(condition.left.kinds | condition.right.kinds)


def _is_directive(account: Account, fact: Fact) -> bool:
    return account.passage.items[fact.age].kind == ItemKind.DIRECTIVE


def _plain(node: Node) -> Node:
    """A subscript becomes a mere part of the name."""
    return tree.rewrite(node, lambda part: tree.symbol(part.text) if part.kind == Kind.SYMBOL else part)


def _points(space: Problem, sent: dict[str, Node], budget: Budget) -> tuple[Place, ...]:
    """Distinct points. There are fewer than POINTS only if the draws repeat, as they do for a few whole numbers."""
    found: dict[tuple[complex, ...], None] = {}
    draws = 0
    with precision(BALLS, BITS):
        for seed, style in enumerate(islice(cycle(STYLES), ATTEMPTS)):
            try:
                for point in points_at(space, Sample(seed, style), budget):
                    found[tuple(complex(point.scalar(node)) for node in sent.values())] = None
                    draws += 1
            except UndefinedError:
                continue
            if len(found) == POINTS:
                break
    if draws < POINTS:
        raise UndecidedError(f"too few points satisfy the stated facts: {draws} of the {POINTS} needed")
    return tuple(dict(zip(sent, values, strict=True)) for values in found)


def _described(domain: Domain) -> dict[str, Any]:
    kind = "integer" if domain.integer else "complex" if domain.complex else "real"
    is_positive = domain.low is None and domain.high is None and not domain.signed and kind != "complex"
    bounds = {"low": int(domain.integer) if is_positive else domain.low, "high": domain.high}
    return {"kind": kind, **{end: float(bound) for end, bound in bounds.items() if bound is not None}}


def _written(value: complex, domain: Domain) -> Any:
    if domain.integer:
        return int(value.real)
    return {"re": value.real, "im": value.imag} if domain.complex or value.imag else value.real
