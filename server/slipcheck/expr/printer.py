"""A tree as LaTeX, bracketed so that it shows how the formula was read."""

from collections.abc import Callable

from slipcheck.expr.tree import Kind, Node
from slipcheck.expr.vocabulary import OPERATOR_NAMES

SUM, PRODUCT, POWER, ATOM = range(4)
LEVELS = {
    **dict.fromkeys((Kind.ADD, Kind.NEGATE, Kind.PLUS_MINUS, Kind.RELATION), SUM),
    **dict.fromkeys((Kind.MULTIPLY, Kind.DOT, Kind.CROSS, Kind.KRONECKER, Kind.UNIT), PRODUCT),
    **dict.fromkeys((Kind.POWER, Kind.DIVIDE, Kind.DERIVATIVE, Kind.NABLA, Kind.DIFFERENTIAL), POWER),
    **dict.fromkeys((Kind.SUM, Kind.PRODUCT, Kind.LIMIT, Kind.INTEGRAL, Kind.AT), PRODUCT),
}
CONSTANTS = {"pi": r"\pi", "infinity": r"\infty", "identity": "I"}
FUNCTION_FORMS = {
    "sqrt": r"\sqrt{{{}}}",
    "exp": "e^{{{}}}",
    "abs": "|{}|",
    "norm": r"\|{}\|",
    "floor": r"\lfloor {}\rfloor",
    "ceiling": r"\lceil {}\rceil",
    "conjugate": r"\overline{{{}}}",
    "binomial": r"\binom{{{}}}{{{}}}",
    "logarithm": r"\log_{{{}}}({})",
    "gamma": r"\Gamma({})",
    "zeta": r"\zeta({})",
    **{f"a{name}": rf"\arc{name}({{}})" for name in ("sin", "cos", "tan")},
    **{name[1:]: name + "({})" for name in OPERATOR_NAMES if name[1:] not in ("exp", "max", "min", "gcd")},
}
POSTFIXES = {"factorial": "!", "doublefactorial": "!!", "transpose": r"^\top", "adjoint": r"^\dagger"}
NABLAS = {"grad": r"\nabla", "div": r"\nabla\cdot", "curl": r"\nabla\times", "laplacian": r"\nabla^2"}


def latex(node: Node, level: int = SUM) -> str:
    text = PRINTERS[node.kind](node)
    return f"({text})" if LEVELS.get(node.kind, ATOM) < level else text


def _listed(nodes: tuple[Node, ...]) -> str:
    return ", ".join(map(latex, nodes))


def _braced(text: str) -> str:
    return text if len(text) == 1 else f"{{{text}}}"


def _add(node: Node) -> str:
    text = ""
    for term in node.children:
        signed = term.kind in (Kind.NEGATE, Kind.PLUS_MINUS)
        printed = latex(term, SUM if signed else PRODUCT)
        if text:
            printed = f" - {printed[1:]}" if printed[0] == "-" else f" {printed}" if signed else f" + {printed}"
        text += printed
    return text


def _multiply(node: Node) -> str:
    text = ""
    for index, factor in enumerate(node.children):
        open_ended = factor.kind in (Kind.DERIVATIVE, Kind.NABLA) and index < len(node.children) - 1
        printed = latex(factor, PRODUCT if factor.kind == Kind.MULTIPLY else ATOM if open_ended else POWER)
        if (text and (printed[0].isdigit() or printed[0] == "." or (printed[0] == "(" and text[-1].isalpha()))) or (
            text and factor.kind == Kind.DIVIDE and text[-1].isdigit()
        ):
            text += r" \cdot "
        elif text and printed[0].isalpha() and ("\\" in text[-12:] or "^" in text[-2:]):
            text += " "
        text += printed
    return text


def _function(node: Node) -> str:
    if node.text in POSTFIXES:
        return _base(node.children[0]) + POSTFIXES[node.text]
    if node.text in FUNCTION_FORMS:
        return FUNCTION_FORMS[node.text].format(*map(latex, node.children))
    return rf"\operatorname{{{node.text}}}({_listed(node.children)})"


def _power(node: Node) -> str:
    base, exponent = node.children
    return f"{_base(base)}^{_braced(latex(exponent))}"


def _base(node: Node) -> str:
    """What a power or a postfix is put on. One that has its own needs brackets: `(n!)!` is not `n!!`."""
    is_scripted = node.kind == Kind.FUNCTION and (node.text == "exp" or node.text in POSTFIXES)
    return f"({latex(node)})" if is_scripted else latex(node, ATOM)


def _call(node: Node) -> str:
    if node.children[0].text.endswith("~"):
        # A function that the reader made up for some notation has a tag as its last argument.
        return f"{latex(node.children[0])}[{latex(node.children[1])}]"
    marks = "'" * int(node.text) if node.text.isdigit() else f"^{{({node.text})}}" if node.text else ""
    return f"{latex(node.children[0])}{marks}({_listed(node.children[1:])})"


def _derivative(node: Node) -> str:
    body, *variables = node.children
    mark = "d" if node.text == "total" else r"\partial "
    order = f"^{len(variables)}" if len(variables) > 1 else ""
    counts = {latex(variable): variables.count(variable) for variable in variables}
    below = " ".join(mark + name + f"^{count}" * (count > 1) for name, count in counts.items())
    if body.kind == Kind.SYMBOL:
        return rf"\frac{{{mark.strip()}{order} {latex(body)}}}{{{below}}}"
    return rf"\frac{{{mark.strip()}{order}}}{{{below}}}({latex(body)})"


def _ends(nodes: tuple[Node, ...], prefix: str = "") -> str:
    return "".join(
        f"{mark}{{{start}{latex(end)}}}" for mark, start, end in zip("_^", (prefix, ""), nodes, strict=False)
    )


def _ranged(command: str) -> Callable[[Node], str]:
    return lambda n: f"{command}{_ends(n.children[2:], latex(n.children[1]) + '=')} {latex(n.children[0], PRODUCT)}"


def _infix(sign: str) -> Callable[[Node], str]:
    return lambda node: f" {sign} ".join(latex(child, POWER) for child in node.children)


def _matrix(node: Node) -> str:
    width, cells = int(node.text), [latex(child) for child in node.children]
    rows = (" & ".join(cells[at : at + width]) for at in range(0, len(cells), width))
    return r"\begin{pmatrix} " + r" \\ ".join(rows) + r" \end{pmatrix}"


def _cases(node: Node) -> str:
    cells = [*map(latex, node.children), r"\text{otherwise}"]
    rows = (f"{cells[at]} & {cells[at + 1]}" for at in range(0, len(node.children), 2))
    return r"\begin{cases} " + r" \\ ".join(rows) + r" \end{cases}"


def _relation(node: Node) -> str:
    pairs = zip(node.text.split(), node.children[1:], strict=True)
    return latex(node.children[0]) + "".join(f" {sign} {latex(side)}" for sign, side in pairs)


def _nabla(node: Node) -> str:
    body, *rest = node.children
    if node.text == "along":
        return rf"({latex(rest[0])} \cdot \nabla) {latex(body, ATOM)}"
    return f"{NABLAS[node.text]}{_ends(tuple(rest))} {latex(body, ATOM)}"


def _tensor(node: Node) -> str:
    indices = "{}".join(latex(child) for child in node.children if child.kind == Kind.INDEX)
    return node.text + indices + "".join(f"({latex(child)})" for child in node.children if child.kind != Kind.INDEX)


PRINTERS: dict[Kind, Callable[[Node], str]] = {
    Kind.NUMBER: lambda node: node.text.replace("...", r"\dots"),
    Kind.CONSTANT: lambda node: CONSTANTS.get(node.text, node.text),
    **dict.fromkeys((Kind.SYMBOL, Kind.OPAQUE, Kind.KET), lambda node: node.text.replace("~", "")),
    Kind.UNIT: lambda node: (
        "".join(latex(child, PRODUCT) + r"\," for child in node.children) + rf"\mathrm{{{node.text}}}"
    ),
    Kind.ADD: _add,
    Kind.NEGATE: lambda node: "-" + latex(node.children[0], PRODUCT),
    Kind.PLUS_MINUS: lambda node: (r"\pm " if node.text == "+" else r"\mp ") + latex(node.children[0], PRODUCT),
    Kind.MULTIPLY: _multiply,
    Kind.DIVIDE: lambda node: r"\frac{{{}}}{{{}}}".format(*map(latex, node.children)),
    Kind.POWER: _power,
    Kind.FUNCTION: _function,
    Kind.CALL: _call,
    Kind.DERIVATIVE: _derivative,
    Kind.DIFFERENTIAL: lambda node: rf"\mathrm{{d}}{latex(node.children[0], ATOM)}",
    Kind.INTEGRAL: lambda n: rf"\int{_ends(n.children[2:])} {latex(n.children[0], PRODUCT)} \,d{latex(n.children[1])}",
    Kind.SUM: _ranged(r"\sum"),
    Kind.PRODUCT: _ranged(r"\prod"),
    Kind.LIMIT: lambda n: (
        rf"\lim_{{{latex(n.children[1])} \to {latex(n.children[2])}{n.text and '^' + n.text}}} "
        + latex(n.children[0], PRODUCT)
    ),
    Kind.AT: lambda node: f"[{latex(node.children[0])}]{_ends(node.children[2:], latex(node.children[1]) + '=')}",
    Kind.ORDER: lambda node: r"\dots" if node.text == "dots" else f"{node.text}({_listed(node.children)})",
    Kind.CASES: _cases,
    Kind.RELATION: _relation,
    Kind.MATRIX: _matrix,
    Kind.DOT: _infix(r"\cdot"),
    Kind.CROSS: _infix(r"\times"),
    Kind.KRONECKER: _infix(r"\otimes"),
    Kind.ENTRY: lambda node: f"({latex(node.children[0])})" + (f"_{int(node.text) + 1}" if node.text.isdigit() else ""),
    Kind.NABLA: _nabla,
    Kind.COMMUTATOR: lambda node: ("[{}]" if node.text == "-" else r"\{{{}\}}").format(_listed(node.children)),
    Kind.TENSOR: _tensor,
    Kind.INDEX: lambda node: f"{node.text[0]}{{{node.text[1:]}}}",
    Kind.HOLE: lambda node: r"\cdot",
}
