"""Worker jobs: the claims of a passage, and what messages quote, as MathML, in the author's notation."""

import re
from itertools import accumulate

from slipcheck.document.account import Guard
from slipcheck.document.passages import Passage
from slipcheck.engine.passage import unguarded
from slipcheck.expr import vocabulary as words
from slipcheck.expr.unit_names import PREFIXED, PREFIXES, UNPREFIXED, parse_unit
from slipcheck.limits import LimitError
from slipcheck.parse.links import read_formula
from slipcheck.report.figures import Typeset
from slipcheck.report.mathml import mathml
from slipcheck.sources.items import Item
from slipcheck.sources.project import OUTSIDE
from slipcheck.sources.tex.expand import expand
from slipcheck.sources.tex.macros import Macro
from slipcheck.sources.tex.tokens import Token, untokenize

ROW_MARKS = frozenset({"&", "\\\\"})
# The commands that expansion makes up, and how they print.
PRINTED = {r"\brace@": r"\underbrace", r"\bar": r"\overline", r"\group@": " ", r"\hedge@": " ", r"\struck@": " "}
UNPRINTED = re.compile(r"\\(left|right)\s*(?=\\\1(?![a-zA-Z]))|\\label\s*\{[^{}]*\}|(?<!\\)\$")
QUANTITY = re.compile(r"\\quantity@" + r"\s*\{((?:[^{}]|\{[^{}]*\})*)\}" * 2)
# The shortest spelling of a unit or a prefix is its symbol.
SPELLINGS = sorted([*PREFIXED.items(), *UNPREFIXED.items(), *PREFIXES.items(), ("", 0)], key=lambda row: len(row[0]))
SYMBOLS = {meaning: spelling for spelling, meaning in reversed(SPELLINGS)}
END = re.compile(r"\\end\s*\{[^{}]*\}")
CUT = re.compile(r"(?:\\[a-zA-Z]*)?…$")
SIZED = re.compile(r"\\(left|right)(?![a-zA-Z])\s*\.?")


def typeset_passage(passage: Passage, guard: Guard = unguarded) -> dict[tuple[int, int], Typeset]:
    """By item and place of the relation sign."""
    found: dict[tuple[int, int], Typeset] = {}
    for index, item in enumerate(passage.items[passage.lead_in :], passage.lead_in):
        if item.is_formula and OUTSIDE not in item.macros:
            with guard(f"typeset:{index}") as refusal:
                found |= {} if refusal else {(index, sign): own for sign, own in _typeset_item(item).items()}
    return found


def typeset_phrases(wanted: list[tuple[set[str], tuple[Macro, ...]]], guard: Guard = unguarded) -> list[dict[str, str]]:
    """Each set of phrases comes with the macros of the formula that it speaks of."""
    found = []
    for at, (phrases, macros) in enumerate(wanted):
        with guard(f"phrases:{at}") as refusal:
            is_shown = not refusal and not any(macro.outside for macro in macros)
            found.append({phrase: _typeset_phrase(phrase, macros) for phrase in phrases if is_shown})
    return found


def _typeset_phrase(phrase: str, macros: tuple[Macro, ...]) -> str:
    """One that was cut short loses a word or two more, until what is left can be typeset."""
    whole = [phrase] * (phrase.count("{") == phrase.count("}"))
    words = CUT.sub("", phrase).split()
    shorter = [" ".join(words[:end]) + r" \dots" for end in range(len(words), 0, -1)[:3]]
    try:
        drawn = (mathml(_latex(expand(own, macros))) for own in (shorter if CUT.search(phrase) else whole))
        return next(filter(None, drawn), "")
    except LimitError:
        return ""


def _typeset_item(item: Item) -> dict[int, Typeset]:
    links = [link for link in read_formula(item._replace(prose="")).links if link.is_claim]
    # What a macro from outside the project stands for is kept out of every report.
    tokens = expand(item.text, item.macros) if links and not any(macro.outside for macro in item.macros) else []
    found = {}
    for link in links:
        start = min([link.start, *(side.start for side in (link.left, *link.others) if side.end > side.start)])
        end = max(link.end, link.right.end)
        left = _between(tokens, start, min(link.start, link.left.end), link.start)
        rest = [token for token in tokens if link.start <= token.start < end]
        whole = mathml(f"{_latex(left)} {_latex(rest)}") if rest else ""
        later = whole and link.position > 0 and mathml("{}" + _latex(rest))
        found[link.start] = Typeset(item.text[start:end], whole, later or "")
    return found


def _between(tokens: list[Token], start: int, end: int, sign: int) -> list[Token]:
    """A side can start inside the argument of a macro or a font, which then belongs to it too."""
    chosen = [at for at, token in enumerate(tokens) if start < token.end <= sign and token.start < end]
    if not chosen:
        return []
    before = [token.text for token in tokens[max(chosen[0] - 2, 0) : chosen[0]]]
    in_font = before[1:] == ["{"] and before[0] in (*words.FONTS, *words.TEXT_FONTS, *words.UPRIGHT)
    return tokens[chosen[0] - 2 * in_font : chosen[-1] + 1]


def _latex(tokens: list[Token]) -> str:
    """A part of a formula on its own: without the rows around it, and with its groups closed."""
    kept: list[Token] = []
    environments = groups = 0
    for token in tokens:
        environments += (token.text == r"\begin") - (token.text == r"\end")
        if (token.text in ROW_MARKS and environments <= 0 and not groups) or (token.text == "}" and not groups):
            continue
        groups += (token.text == "{") - (token.text == "}")
        kept.append(token._replace(text=PRINTED.get(token.text, token.text)))
    text = QUANTITY.sub(_quantity, UNPRINTED.sub(" ", untokenize(kept))) + "}" * groups
    # latex2mathml puts a script on a matrix only if the matrix is in a group.
    text = END.sub(r"\g<0>}", text.replace(r"\begin", r"{\begin"))
    sizes = SIZED.findall(text)
    depths = list(accumulate(1 if size == "left" else -1 for size in sizes))
    return SIZED.sub("", text) if depths and (min(depths) < 0 or depths[-1]) else text


def _quantity(found: re.Match[str]) -> str:
    """A siunitx command as it prints. One with an unknown unit is left as it is, and so is not typeset."""
    unit = parse_unit(found[2]) if found[2].strip() else ()
    if unit is None:
        return found[0]
    number = re.sub(r"[eE]([-+]?\d+)", r"\\times 10^{\1}", found[1])
    factors = [
        rf"\text{{{SYMBOLS[prefix]}{SYMBOLS[name]}}}" + f"^{{{power}}}" * (power != 1) for name, prefix, power in unit
    ]
    return r"\,".join(filter(None, [number, *factors]))
