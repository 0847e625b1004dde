"""`expect conserved along FILE`: how far a quantity drifts over the states in a table."""

import re
import unicodedata
from dataclasses import dataclass, replace

from slipcheck.checks.demands import met, quoted, undecided, unmet, without
from slipcheck.checks.expectations.symmetry import written_out
from slipcheck.checks.expectations.tables import Table, TableError
from slipcheck.checks.solutions.differential import bare
from slipcheck.evidence import Evidence, remark
from slipcheck.expr import tree
from slipcheck.expr.errors import UndecidedError, UndefinedError
from slipcheck.expr.facts import Facts
from slipcheck.expr.printer import latex
from slipcheck.expr.tree import Kind, Node
from slipcheck.lower.lowering import lower
from slipcheck.numeric.backends import BALLS, precision
from slipcheck.numeric.binders import new_point
from slipcheck.numeric.compare import BITS, Observation, confirm
from slipcheck.numeric.evaluate import Budget, Point
from slipcheck.numeric.matrices import Matrix
from slipcheck.numeric.problem import Problem
from slipcheck.numeric.sampling import Sample

UNIT = re.compile(r"\s{0,20}(?:\[[^\]]{0,80}\]|\([^)]{0,80}\)|\s/\s*+\S++|\sin\s.*)$")
MARKUP = re.compile(r"\\(?:math[a-z]+|text|var(?=[a-z]))|[\\${}_\s]")
GREEK = re.compile(r"GREEK (SMALL|CAPITAL) LETTER (\w+)")
# A first value this much smaller than its largest term is a zero with rounding in it.
CANCELLED = 1e-6


@dataclass(frozen=True)
class State:
    line: int
    point: Point
    value: float


def conserved_along(node: Node, facts: Facts, table: Table, tolerance: float, budget: Budget) -> Evidence:
    """Raises TableError or UndecidedError."""
    if len(table.rows) < 2:
        raise TableError(f"it has {'only one state' if table.rows else 'no states'}, and drift needs two")
    problem, columns = _in_columns(node, facts, [_key(name) for name in table.header])
    numbers = table.columns(list(columns.values()))
    with precision(BALLS, BITS):
        states = [
            _state(problem, dict(zip(columns, row, strict=True)), line, budget)
            for (line, _), row in zip(table.rows, numbers, strict=True)
        ]
    first, values = states[0], [state.value for state in states]
    worst = max(states, key=lambda state: abs(state.value - first.value))
    kind, scale = _scale(problem.sides[0], first, min(values), max(values))
    drift = abs(worst.value - first.value) / scale
    summary = remark("extremes", first.value, values[-1], min(values), max(values))
    if drift <= tolerance:
        return met(remark("steady", kind, len(states), drift, tolerance, summary))
    if not _is_confirmed(problem, first, worst, budget):
        return undecided(remark("unconfirmed-drift"))
    return unmet(remark("drifts", kind, drift, worst.line, tolerance, summary))


def _scale(quantity: Node, first: State, least: float, greatest: float) -> tuple[str, float]:
    """Drift is relative to the first value, unless the quantity is about zero."""
    terms = tree.terms_of(quantity)
    with precision(BALLS, BITS):
        largest = max(abs(complex(first.point.scalar(term))) for term in terms)
    if abs(first.value) > CANCELLED * largest and not least <= 0 <= greatest:
        return "relative", abs(first.value)
    # In units where every term is tiny, any absolute drift would pass.
    tiny = len(terms) > 1 and 0 < largest < CANCELLED
    return ("relative (to its largest term)", largest) if tiny else ("absolute", 1.0)


def _key(name: str) -> str:
    """A column's or a symbol's name without its unit and its markup: `θ_1 (rad)` and `\\theta_{1}` give `theta1`."""
    name = UNIT.sub("", name) or name
    letters = []
    for letter in unicodedata.normalize("NFKD", name):
        greek = GREEK.fullmatch(unicodedata.name(letter, ""))
        word = greek[2].lower().replace("lamda", "lambda") if greek else {"\u0307": "dot", "\u0308": "ddot"}.get(letter)
        letters.append(word.capitalize() if greek and word and greek[1] == "CAPITAL" else word or letter)
    return MARKUP.sub("", "".join(letters))


def _spellings(atom: Node) -> list[str]:
    if atom.kind == Kind.SYMBOL:
        return [_key(atom.text)]
    name, variable, order = _key(atom.children[0].text), _key(atom.children[1].text), len(atom.children) - 1
    dots, power = "d" * (order - 1) + "dot", str(order) * (order > 1)
    leibniz = [f"d{power}{name}{bar}d{variable}{power}" for bar in ("/", "")]
    return [name + dots, dots + name, name + "'" * order, *leibniz, "d" * order + name]


def _column(atom: Node, keys: list[str], rivals: set[str]) -> int | None:
    """Upper and lower case may differ, unless the formula has both."""
    spellings = _spellings(atom)
    exact = [at for at, key in enumerate(keys) if key in spellings]
    loose = [at for at, key in enumerate(keys) if key.lower() in map(str.lower, spellings) and key not in rivals]
    if len(found := exact or loose) > 1:
        raise TableError(f"it has {len(found)} columns for {quoted(atom)}")
    return found[0] if found else None


def _in_columns(node: Node, facts: Facts, keys: list[str]) -> tuple[Problem, dict[Node, int]]:
    """The quantity in terms of one symbol for each column that it uses. A column outranks a definition."""
    facts = without(facts, [fact.name for fact in facts.definitions if _key(fact.name) in keys])
    body = written_out(node, facts)
    body = bare(body, frozenset(call.children[0].text for call in tree.find(Kind.CALL, body)))
    slopes = [part for part in tree.find(Kind.DERIVATIVE, body) if part.children[0].kind == Kind.SYMBOL]
    atoms = {tree.symbol(f"slope{at}"): slope for at, slope in enumerate(dict.fromkeys(slopes))}
    for symbol, slope in atoms.items():
        body = tree.replace(body, slope, symbol)
    problem = lower((body, tree.ZERO), Facts(topics=facts.topics))
    if calls := tree.find(Kind.CALL, problem.sides[0]):
        raise UndecidedError(f"it depends on what `{calls[0].children[0].text}` is")
    symbols = {part.text: part for part in tree.find(Kind.SYMBOL, *problem.sides) if part.text in problem.sides[0].free}
    if not symbols:
        raise TableError("the formula uses none of its columns")
    columns = {}
    for _, symbol in sorted(symbols.items()):
        atom = atoms.get(symbol, symbol)
        if (at := _column(atom, keys, set(map(_key, symbols)))) is None:
            raise TableError(f"it has no column for {quoted(atom)}; add one, or write `let {latex(atom)} = ...`")
        columns[symbol] = at
    return problem, columns


def _state(problem: Problem, row: dict[Node, float], line: int, budget: Budget) -> State:
    point = new_point(BALLS, problem.model, Sample(0, "unit"), budget)
    point.pinned, point.watching = {symbol: BALLS.number(value) for symbol, value in row.items()}, False
    try:
        value = point.finite(problem.sides[0])
    except UndefinedError as error:
        raise TableError(f"at line {line} the formula has no value: {error}") from None
    if type(value) is Matrix:
        raise UndecidedError("only a number is followed along a trajectory, not a vector or a matrix")
    if not BALLS.is_real(value) or abs(number := complex(value).real) == float("inf"):
        raise TableError(f"at line {line} the formula is not a real number")
    point.known = {}
    return State(line, point, number)


def _is_confirmed(problem: Problem, first: State, worst: State, budget: Budget) -> bool:
    start = tree.symbol("first~")
    worst.point.pinned[start] = BALLS.number(first.value)
    witness = Observation(False, worst.point, BALLS.number(worst.value), BALLS.number(first.value))
    return confirm(replace(problem, sides=(problem.sides[0], start)), witness, budget)
