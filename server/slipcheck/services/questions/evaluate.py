"""A worker job: the value of one expression, in LaTeX or in plain notation."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

from slipcheck import limits
from slipcheck.checks.witness import answers_of, model_notes
from slipcheck.decide.wording import sentence
from slipcheck.document.account import Guard
from slipcheck.engine.passage import unguarded
from slipcheck.expr import tree
from slipcheck.expr.errors import UndecidedError, UndefinedError, UnreadableError
from slipcheck.expr.exact import exact_value
from slipcheck.expr.facts import Facts
from slipcheck.expr.printer import latex
from slipcheck.expr.symbols import all_of
from slipcheck.expr.tree import Kind, Node
from slipcheck.limits import LimitError
from slipcheck.lower.lowering import lower
from slipcheck.numeric import matrices
from slipcheck.numeric.backends import BALLS, Scalar, precision
from slipcheck.numeric.binders import new_point
from slipcheck.numeric.compare import BITS, compare, free_names
from slipcheck.numeric.evaluate import Budget
from slipcheck.numeric.matrices import Matrix
from slipcheck.numeric.problem import Problem
from slipcheck.numeric.sampling import Sample
from slipcheck.read.plain import read_plain, symbol_name
from slipcheck.read.reader import parse_text, readings
from slipcheck.read.readings import Lexicon
from slipcheck.read.unknown_macros import unknown_macro

LATEX_SIGNS = re.compile(r"[\\{}$]")
BITS_PER_DIGIT, SPARE_BITS, LONGEST_EXACT_BITS = 4, 8, 4000
VALUELESS = {
    Kind.RELATION: "it is a relation, not an expression",
    Kind.PLUS_MINUS: "`\\pm` gives two values; ask for each",
    Kind.ORDER: "an order term or an open-ended sum has no one value",
    Kind.UNIT: "leave out the units",
}
FAILURES = (UnreadableError, UndecidedError, UndefinedError, LimitError)


def evaluate(expression: str, values: Mapping[str, str], digits: int, guard: Guard = unguarded) -> dict[str, Any]:
    """The reading, and the `value` or a `closed_form` or both; or else only an `error` that names the cause."""
    with guard("value") as refusal:
        try:
            if refusal:
                raise LimitError(refusal)
            answer, problem = _evaluate(expression, values, digits)
        except FAILURES as error:
            return {"error": str(error)}
        except RecursionError:
            return {"error": "the expression is nested too deeply"}
    names = ", ".join(f"`{name}`" for name in sorted(free_names(problem)))
    with guard("closed form") as refusal, suppress(*FAILURES):
        if not refusal and "exact" not in answer and (form := _closed_form(problem)):
            answer["closed_form"] = form
    if names and "closed_form" not in answer:
        return {"error": f"no closed form was found; give values for {names}"}
    answer["notes"] += [f"for positive {names}; give values to get a number"] * bool(names)
    return answer


def _evaluate(expression: str, values: Mapping[str, str], digits: int) -> tuple[dict[str, Any], Problem]:
    given = {_symbol(name): _read(text, frozenset())[0] for name, text in values.items()}
    node, notes = _read(expression, frozenset(given))
    if unused := sorted(given.keys() - node.mentions):
        raise UnreadableError(f"`{unused[0]}` has a value, but is not a variable of `{latex(node)}`")
    whole = tree.substitute(node, given)
    if refusal := next((reason for kind, reason in VALUELESS.items() if _holds(whole, kind)), ""):
        raise UndecidedError(refusal)
    if any(not part.binds for part in tree.find(Kind.INTEGRAL, whole)):
        raise UndecidedError("an indefinite integral has no one value; give it limits")
    problem = lower((whole, tree.ZERO), Facts())
    answer: dict[str, Any] = {"reading": latex(node), "notes": [*notes, *map(sentence, model_notes(problem))]}
    if not free_names(problem):
        answer["value"], estimated = _value(problem, digits)
        answer["notes"] += ["the error bound is an estimate"] * estimated
        exact = exact_value(problem.sides[0])
        if exact is not None and max(abs(exact.numerator), exact.denominator).bit_length() < LONGEST_EXACT_BITS:
            answer["exact"] = str(exact)
    return answer, problem


def _holds(node: Node, kind: Kind) -> bool:
    """The conditions of a definition by cases are relations too, and those are welcome."""
    return node.kind == kind if kind == Kind.RELATION else kind in node.kinds


def _read(text: str, variables: frozenset[str]) -> tuple[Node, list[str]]:
    if not LATEX_SIGNS.search(text):
        return read_plain(text, variables), []
    if unknown := unknown_macro(run := parse_text(text)):
        raise UnreadableError(unknown)
    reading = next(readings([run], Lexicon(all_of("variable", variables))))
    return reading.value[0], [*map(sentence, answers_of(reading))]


def _symbol(name: str) -> str:
    node = _read(name, frozenset({name, symbol_name(name)}))[0]
    if node.kind != Kind.SYMBOL:
        raise UnreadableError(f"`{name}` is not the name of a variable")
    return node.text


def _value(problem: Problem, digits: int) -> tuple[str, bool]:
    """The value, and whether its error bound is only an estimate."""
    # Full precision survives cancellation, but an integral or a sum would run out of time at it.
    is_cheap = problem.sides[0].kinds.isdisjoint(tree.BINDERS)
    with precision(BALLS, limits.PRECISION_BITS if is_cheap else BITS + BITS_PER_DIGIT * digits):
        point = new_point(BALLS, problem.model, Sample(0, "unit"), Budget())
        return _written(point.finite(problem.sides[0]), digits), point.estimated


def _written(value: matrices.Value, digits: int) -> str:
    if type(value) is Matrix:
        rows = [[_written(value.at(i, j), digits) for j in range(value.columns)] for i in range(value.rows)]
        return "[" + ", ".join(f"[{', '.join(row)}]" for row in rows) + "]"
    real, imaginary = _digits(value.real, digits), _digits(abs(value.imag), digits)
    if BALLS.is_real(value):
        return real
    return f"{real} {'-' if value.imag < 0 else '+'} {imaginary}i"


def _digits(part: Scalar, digits: int) -> str:
    """Only digits that are certain. A number that cannot be told from zero is given with its bound."""
    if part.is_zero():
        return "0"
    if part.rel_accuracy_bits() < SPARE_BITS:
        return f"(0 ± {(2 * part.abs_upper()).str(2, radius=False)})"
    return str(part.str(digits, radius=False))


def _closed_form(problem: Problem) -> str:
    """SymPy's answer, if our own numbers agree with it."""
    # Imported here because SymPy takes longer to load than most values take to compute.
    from slipcheck.symbolic import forms

    form = forms.closed_form(problem.sides[0], problem.model)
    if form is None or form.node is None:
        return ""
    sides = (problem.sides[0], lower((form.node, tree.ZERO), Facts()).sides[0])
    return form.text if compare(replace(problem, sides=sides), Budget()).witness.agrees else ""
