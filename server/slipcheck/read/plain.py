"""Plain expressions such as `sin(x)/x`, read into the same tree as LaTeX. Nothing in them is executed."""

import difflib
from decimal import Decimal
from functools import cache

from lark import Lark, Token, Tree
from lark.exceptions import UnexpectedCharacters, UnexpectedToken

from slipcheck import limits
from slipcheck.expr import tree
from slipcheck.expr import vocabulary as words
from slipcheck.expr.errors import UnreadableError
from slipcheck.expr.functions import BY_FORM
from slipcheck.expr.tree import Kind, Node

# A product needs its sign, so that nothing is ambiguous: `1/2x` and `a(b+c)` are refused.
GRAMMAR = r"""
?start: sum
?sum: product (SIGN product)*
?product: unary (FACTOR_SIGN unary)*
?unary: power | SIGN unary -> signed
?power: postfix (_RAISED unary)?
?postfix: atom | atom "!" -> factorial
?atom: NUMBER | NAME | NAME "(" sum ("," sum)* ")" -> call | "(" sum ")"
SIGN: "+" | "-"
FACTOR_SIGN: "*" | "/"
_RAISED.2: "^" | "**"
NUMBER: /([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]{1,6})?/
NAME: /[A-Za-z][A-Za-z0-9]*(_[A-Za-z0-9]+)?/
%ignore /\s+/
"""
CONSTANTS = {"pi": tree.PI, "e": tree.EULER, "i": tree.IMAGINARY}
ALIASES = {"log": "ln", "ceil": "ceiling", "Abs": "abs", "conj": "conjugate", "Gamma": "gamma", "log10": "lg"}


@cache
def _parser() -> Lark:
    return Lark(GRAMMAR, parser="lalr")


def read_plain(text: str, variables: frozenset[str] = frozenset()) -> Node:
    """`e` and `i` are the constants unless they are among `variables`. Raises UnreadableError or LimitError."""
    if len(text) > limits.FORMULA_CHARACTERS:
        raise limits.LimitError(f"it is longer than the limit of {limits.FORMULA_CHARACTERS:,} characters")
    try:
        return _node(_parser().parse(text), variables, 0)
    except UnexpectedCharacters as error:
        raise UnreadableError(f"unexpected `{error.char}` at column {error.column}") from None
    except UnexpectedToken as error:
        if error.token.type == "$END":
            raise UnreadableError("the expression is unfinished") from None
        adjacent = error.token.type in ("NAME", "NUMBER", "LPAR")
        hint = "; write a product as `2*x` and a function as `sin(x)`" * adjacent
        raise UnreadableError(f"unexpected `{error.token}` at column {error.column}{hint}") from None


def symbol_name(name: str) -> str:
    r"""The name that LaTeX would give: `\theta_{0}` for `theta_0`."""
    base, _, subscript = name.partition("_")
    spelled = f"\\{base}" if f"\\{base}" in words.LETTERS else base if len(base) == 1 else rf"\mathrm{{{base}}}"
    return f"{spelled}_{{{subscript}}}" if subscript else spelled


def _node(part: Tree[Token] | Token, variables: frozenset[str], depth: int) -> Node:
    if depth > limits.NESTING:
        raise limits.LimitError(f"it is nested deeper than the limit of {limits.NESTING}")
    if isinstance(part, Token):
        return _number(part) if part.type == "NUMBER" else _name(part, variables)

    def read(children: list[Tree[Token] | Token]) -> list[Node]:
        return [_node(child, variables, depth + 1) for child in children]

    children = part.children
    match part.data:
        case "sum":
            signed = zip(("+", *children[1::2]), read(children[::2]), strict=True)
            return Node(Kind.ADD, "", tuple(term if sign == "+" else tree.negate(term) for sign, term in signed))
        case "product":
            return _product(list(zip(("*", *map(str, children[1::2])), read(children[::2]), strict=True)))
        case "signed":
            return read(children[1:])[0] if children[0] == "+" else tree.negate(*read(children[1:]))
        case "power":
            return Node(Kind.POWER, "", tuple(read(children)))
        case "factorial":
            return tree.function("factorial", *read(children))
        case _:
            return _call(str(children[0]), read(children[1:]))


def _product(factors: list[tuple[str, Node]]) -> Node:
    """Nothing is simplified away, so that `0*(1/0)` stays undefined."""
    top, bottom = (tuple(factor for sign, factor in factors if sign == wanted) for wanted in "*/")
    over, under = (group[0] if len(group) == 1 else Node(Kind.MULTIPLY, "", group) for group in (top, bottom))
    return Node(Kind.DIVIDE, "", (over, under)) if bottom else over


def _number(text: str) -> Node:
    digits = format(Decimal(text), "f")
    if len(digits) > limits.NUMBER_DIGITS:
        raise limits.LimitError(f"a number has more than the limit of {limits.NUMBER_DIGITS:,} digits")
    return Node(Kind.NUMBER, digits)


def _name(name: str, variables: frozenset[str]) -> Node:
    return CONSTANTS[name] if name in CONSTANTS and name not in variables else tree.symbol(symbol_name(name))


def _call(name: str, arguments: list[Node]) -> Node:
    if name == "log" and len(arguments) == 2:
        return tree.function("logarithm", *reversed(arguments))
    if name == "log2" and len(arguments) == 1:
        return tree.function("logarithm", tree.TWO, *arguments)
    row = BY_FORM.get(ALIASES.get(name, name))
    if row is None:
        nearest = difflib.get_close_matches(name, [*BY_FORM, *ALIASES], 1, 0.7)
        hint = f"did you mean `{nearest[0]}`?" if nearest else f"for a product, write `{name}*(...)`"
        raise UnreadableError(f"unknown function `{name}`; {hint}")
    if row.arity not in (0, len(arguments)):
        raise UnreadableError(f"`{name}` takes {row.arity} argument{'s' * (row.arity > 1)}, not {len(arguments)}")
    return tree.function(row.name, *arguments)
