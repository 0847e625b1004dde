"""Other ways to write an expression, for people to read. Each is None if SymPy finds none within its budget."""

from typing import NamedTuple

import sympy

from slipcheck.expr import tree
from slipcheck.expr.errors import UndecidedError
from slipcheck.expr.tree import Kind, Node
from slipcheck.numeric.sampling import Model
from slipcheck.symbolic.bridge import VALUELESS, Expression, from_sympy, show, to_sympy
from slipcheck.symbolic.work import CALLS, within_budget

UNEVALUATED = (sympy.Integral, sympy.Sum, sympy.Product, sympy.Limit, sympy.meijerg)
SERIES_TERMS, SERIES_ORDERS = 4, (5, 9, 14)


class Form(NamedTuple):
    text: str
    node: Node | None  # None if only SymPy can print it


def _form(expression: Expression) -> Form:
    try:
        return Form(show(expression), None if expression.is_Matrix else from_sympy(expression))
    except UndecidedError:
        return Form(show(expression), None)


def _simplified(expression: Expression) -> Expression:
    return within_budget(lambda: sympy.simplify(expression, doit=False), CALLS // 3) or expression


def closed_form(node: Node, model: Model) -> Form | None:
    """Where the form needs a condition, only the cases that SymPy could work out are shown."""

    def evaluate() -> Expression:
        result = to_sympy(node, model).doit()
        if isinstance(result, sympy.Piecewise):
            result = sympy.Piecewise(*(case for case in result.args if not case.has(*UNEVALUATED)))
        return result

    result = within_budget(evaluate)
    if result is None or result.has(*UNEVALUATED, *VALUELESS):
        return None
    return within_budget(lambda: _form(_simplified(result)))


def other_forms(node: Node, model: Model) -> dict[str, Form]:
    """The simplified, factored and expanded forms, where they differ from the expression and from each other."""
    written = within_budget(lambda: to_sympy(node, model))
    if written is None or written.has(*UNEVALUATED, *VALUELESS):
        return {}
    found = {"Simplified": _simplified(written)}
    if not written.is_Matrix and written.free_symbols:
        found["Factored"] = within_budget(lambda: sympy.factor(written), CALLS // 6)
        found["Expanded"] = within_budget(lambda: sympy.expand(written), CALLS // 6)
    forms: dict[str, Form] = {}
    seen = [None]
    for title, expression in found.items():
        form = _form(expression) if expression not in seen else None
        # SymPy collects terms as it builds, so a form that equals the input may still be shorter than the text.
        if form and (expression != written or (form.node is not None and form.node.size + 2 < node.size)):
            forms[title] = form
        seen.append(expression)
    return forms


def difference(left: Node, right: Node, model: Model) -> Form | None:
    gap = within_budget(lambda: (to_sympy(left, model) - to_sympy(right, model)).doit())
    return None if gap is None or gap.has(*UNEVALUATED, *VALUELESS) else _form(_simplified(gap))


def series(node: Node, name: str, model: Model) -> Node | None:
    """The first few terms about zero in rising powers, then the order of the next."""

    def expand() -> Node | None:
        expression, variable = to_sympy(node, model).doit(), to_sympy(tree.symbol(name), model)
        for order in SERIES_ORDERS:
            expansion = sympy.series(expression, variable, 0, order)
            parts = sympy.collect(expansion.removeO().expand(), variable, sympy.factor, evaluate=False)
            powers = sorted(parts, key=lambda part: part.as_coeff_exponent(variable)[1])
            if len(powers) > SERIES_TERMS or expansion.getO() is None:
                break
        rest = powers[SERIES_TERMS] if len(powers) > SERIES_TERMS else expansion.getO() and expansion.getO().expr
        terms = [from_sympy(parts[power] * power) for power in powers[:SERIES_TERMS]]
        return tree.add(*terms, *([Node(Kind.ORDER, "O", (from_sympy(rest),))] if rest else []))

    return within_budget(expand, 2 * CALLS)
