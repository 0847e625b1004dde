"""Pairing of brackets, bars, bras and kets, which no LALR grammar can do beside juxtaposition.

Afterwards every OPEN has its CLOSE. A bracket without a partner is UNKNOWN, and a lone bar is a SIGN.
"""

from dataclasses import dataclass, field
from itertools import accumulate, takewhile

from slipcheck.expr import vocabulary as words
from slipcheck.parse.lexemes import Lexeme
from slipcheck.parse.parser import DEPTH_CHANGES

BARS = ("BAR", "LEFT_BAR", "RIGHT_BAR")
NESTING = {"RBRACE": "LBRACE", "END": "BEGIN"}
OPERAND_ENDS = frozenset({"NUMBER", "LETTER", "WORD", "TEXT", "QUANTITY", "RBRACE", "CLOSE", "END", "PRIME", "UNKNOWN"})
SEPARATING = words.RELATIONS | words.IMPLICATIONS
DROPPED = "DROPPED"


@dataclass
class Pairing:
    output: list[Lexeme] = field(default_factory=list)
    open: list[int] = field(default_factory=list)  # positions in the output
    last_bra: int | None = None  # where the bra that a ket may complete was closed
    element: int | None = None  # where that bra was opened, unless it follows a ket, as in |a><a|A + B|b><b|

    @property
    def top(self) -> Lexeme | None:
        return self.output[self.open[-1]] if self.open else None

    def push(self, lexeme: Lexeme) -> None:
        self.open.append(len(self.output))
        self.output.append(lexeme)

    def close(self, lexeme: Lexeme) -> None:
        opener = self.open.pop()
        self.output[opener] = self.output[opener]._replace(type="OPEN")
        self.output.append(lexeme._replace(type="CLOSE"))

    def abandon(self) -> None:
        index = self.open.pop()
        type = self.output[index].type
        fate = "SIGN" if type == "BAR" else DROPPED if type == "LEFT_NULL" else "UNKNOWN"
        self.output[index] = self.output[index]._replace(type=fate)


def pair_brackets(lexemes: list[Lexeme]) -> list[Lexeme]:
    pairing = Pairing()
    for index, lexeme in enumerate(lexemes):
        type, following = lexeme.type, lexemes[index + 1] if index + 1 < len(lexemes) else None
        if type in ("OPEN", "LBRACE", "BEGIN", "LEFT_NULL"):
            pairing.push(lexeme)
        elif type in BARS:
            _bar(pairing, lexeme, following)
        elif _evaluates(pairing, lexeme, following):
            _bar(pairing, lexeme._replace(type="RIGHT_BAR", text="|"), following)
        elif type == "CLOSE":
            element = pairing.element if pairing.last_bra is not None and lexeme.text == r"\rangle" else None
            _close(pairing, lexeme)
            if element is not None and following and (following.type, following.text) == ("SCRIPT", "^"):
                _enclose(pairing, element)
        elif type in NESTING:
            _close_nesting(pairing, lexeme)
        elif type == "RIGHT_NULL":
            _null(pairing)
        else:
            if lexeme.text in SEPARATING and type == "SIGN":
                pairing.last_bra = None
                while pairing.top and pairing.top.type == "BAR":
                    pairing.abandon()
            pairing.output.append(lexeme)
    while pairing.open:
        pairing.abandon()
    return [lexeme for lexeme in pairing.output if lexeme.type != DROPPED]


def _evaluates(pairing: Pairing, closer: Lexeme, following: Lexeme | None) -> bool:
    """The lone bracket of `F(x)]_a^b` is a bar."""
    if (closer.type, closer.text) != ("CLOSE", "]") or following is None or following.type != "SCRIPT":
        return False
    top = pairing.top
    return top is None or top.type in ("LEFT_NULL", "BEGIN")


def _bar(pairing: Pairing, bar: Lexeme, following: Lexeme | None) -> None:
    top, before = pairing.top, pairing.output[-1] if pairing.output else None
    after_operand = before is not None and (before.type in OPERAND_ENDS or before.text in ("!", r"\infty"))
    may_close = bar.type == "RIGHT_BAR" or (bar.type == "BAR" and after_operand)
    if top and top.text == r"\langle" and bar.text == "|" and bar.type != "LEFT_BAR" and before is not top:
        opener = pairing.open[-1]
        is_dyad = opener > 1 and pairing.output[opener - 1].text == r"\rangle" and _ends_a_ket(pairing, opener - 1)
        pairing.element = None if is_dyad else opener
        pairing.close(bar)
        pairing.last_bra = len(pairing.output)
    elif top and may_close and top.type in BARS and top.text == bar.text:
        pairing.close(bar)
    elif may_close and following and following.type == "SCRIPT" and bar.text == "|":
        if top and top.type == "LEFT_NULL":
            pairing.close(bar)
        else:
            pairing.output.append(bar._replace(type="SIGN"))
    elif bar.type == "RIGHT_BAR":
        pairing.output.append(bar._replace(type="UNKNOWN"))
    else:
        pairing.push(bar)


def _ends_a_ket(pairing: Pairing, end: int) -> bool:
    """One that is no part of a matrix element: no bra stands before it in its term."""
    term = takewhile(lambda own: own.type != "SIGN", reversed(pairing.output[:end]))
    return all(own.text != r"\langle" for own in term)


def _close(pairing: Pairing, closer: Lexeme) -> None:
    if closer.text == r"\rangle" and _close_ket(pairing, closer):
        return
    while pairing.top and pairing.top.type in ("BAR", "LEFT_NULL"):
        pairing.abandon()
    if pairing.top and pairing.top.type == "OPEN" and pairing.top.text in words.CLOSERS[closer.text]:
        pairing.close(closer)
    else:
        pairing.output.append(closer._replace(type="UNKNOWN"))


def _close_ket(pairing: Pairing, closer: Lexeme) -> bool:
    bra, top, output = pairing.last_bra, pairing.top, pairing.output
    pairing.last_bra = None
    # In |<a|b>| the open bar is that of the absolute value, not of the ket.
    if top and top.type in BARS and top.text == "|" and (bra is None or pairing.open[-1] >= bra):
        ket = pairing.open[-1]
        shares_bars = (
            bra is not None and pairing.element is not None and (len(pairing.open) < 2 or pairing.open[-2] < bra)
        )
        pairing.close(closer)
        between = output[bra:ket] if shares_bars else []
        if between and between[0].type != "SIGN" and between[-1].type != "SIGN" and _is_whole(between) and bra:
            # In <a|A + B|b> the bars also bracket the sum.
            output.insert(ket, Lexeme("RBRACE", "}", between[-1].end, between[-1].end))
            output.insert(bra, Lexeme("LBRACE", "{", between[0].start, between[0].start))
        return True
    if bra is not None and (not pairing.open or pairing.open[-1] < bra):
        output.insert(bra, output[bra - 1]._replace(type="OPEN"))
        output.append(closer)
        return True
    return False


def _is_whole(stretch: list[Lexeme]) -> bool:
    """Whether it closes the brackets that it opens, and no others."""
    depth = list(accumulate(DEPTH_CHANGES.get(own.type, 0) for own in stretch))
    return min(depth) >= 0 and not depth[-1]


def _enclose(pairing: Pairing, start: int) -> None:
    """The star or the power after <a|A|b> belongs to the whole number, and not to its ket."""
    output = pairing.output
    if _is_whole(output[start:]) and (not pairing.open or pairing.open[-1] < start):
        output.append(Lexeme("RBRACE", "}", output[-1].end, output[-1].end))
        output.insert(start, Lexeme("LBRACE", "{", output[start].start, output[start].start))


def _close_nesting(pairing: Pairing, closer: Lexeme) -> None:
    opener = NESTING[closer.type]
    if not any(pairing.output[index].type == opener for index in pairing.open):
        pairing.output.append(closer._replace(type="UNKNOWN"))
        return
    while pairing.top and pairing.top.type != opener:
        pairing.abandon()
    pairing.open.pop()
    pairing.output.append(closer)


def _null(pairing: Pairing) -> None:
    """`\\right.` ends a row in the middle of a bracket, or else ends a system with a brace on its left."""
    top, output = pairing.top, pairing.output
    if top and top.type == "LEFT_NULL":
        pairing.abandon()
    elif top and top.text == r"\{" and output[-1].type == "END" and output[pairing.open[-1] + 1].type == "BEGIN":
        brace = pairing.open.pop()
        output[brace] = top._replace(type=DROPPED)
        output[brace + 1] = output[brace + 1]._replace(text="cases")
