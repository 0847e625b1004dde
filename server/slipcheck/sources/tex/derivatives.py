"""The derivative commands of the packages derivative, diffcoeff and esdiff, whose arguments are lists."""

import re

from slipcheck.sources.tex.arguments import BadCallError, take_argument
from slipcheck.sources.tex.conditionals import NO_VALUE
from slipcheck.sources.tex.tokens import BODY_TOKEN, Token, tokenize, untokenize

KEYED = r"\keyed@"
ORDERS = re.compile(r"(?:ord(?:er)?=)?\{?((?:\d,)*\d|[a-z])\}?")


def write_out_derivative(call: Token, pending: list[Token]) -> list[Token]:
    """From its sign, its orders, its function and its variables."""
    sign, option, function, listed = (take_argument(pending)[0] for _ in range(4))
    variables, text = _variables(listed), untokenize(option).replace(" ", "")
    if not (found := ORDERS.fullmatch("1" if text == NO_VALUE else text)):
        raise BadCallError
    orders = [*found[1].split(","), *"1" * len(variables)][: len(variables)]
    if len(variables) > 1 and not all(map(str.isdigit, orders)):
        raise BadCallError

    def words(latex: str) -> list[Token]:
        return [call._replace(text=token.text) for token in tokenize(latex, BODY_TOKEN)]

    def power(order: str) -> list[Token]:
        return words(f"^{{{order}}}" * (order != "1"))

    total = str(sum(map(int, orders))) if len(orders) > 1 else orders[0]
    below = [token for own, order in zip(variables, orders, strict=True) for token in (*sign, *own, *power(order))]
    return [*words(r"\frac{"), *sign, *power(total), *function, *words("}{"), *below, *words("}")]


def _variables(tokens: list[Token]) -> list[list[Token]]:
    """They are parted by commas, or in esdiff each stands in braces."""
    if tokens and tokens[0].text == "{":
        rest, groups = [token for token in reversed(tokens) if token.text != ","], []
        while any(token.text != " " for token in rest):
            groups.append(take_argument(rest)[0])
        return groups
    variables: list[list[Token]] = [[]]
    depth = 0
    for token in tokens:
        depth += (token.text == "{") - (token.text == "}")
        if token.text == "," and not depth:
            variables.append([])
        else:
            variables[-1].append(token)
    return variables
