"""A lexeme, and the lexer's place in a formula's tokens."""

from dataclasses import dataclass, field
from typing import NamedTuple

from slipcheck.sources.tex.tokens import Token

# The text of a HEDGE that bears only on the step after it.
NOTE = "note"
# The texts of the two that stand around what is struck out.
STRUCK, STRUCK_END = "struck", "struck end"


class Lexeme(NamedTuple):
    """`type` is a terminal of the grammar, or GAP, LABEL, HEDGE, BREAK or a kind of bar, which go before parsing."""

    type: str
    text: str
    start: int
    end: int
    spaced: bool = False  # an explicit thin space stands before it
    tokens: tuple[Token, ...] = ()  # the contents of a text


@dataclass
class Lexer:
    tokens: list[Token]
    at: int = 0
    output: list[Lexeme] = field(default_factory=list)
    font: str = ""
    spaced: bool = False
    depth: int = 0
    brackets: int = 0
    scripts: int = 0

    def peek(self) -> str:
        while self.at < len(self.tokens) and self.tokens[self.at].text == " ":
            self.at += 1
        return self.tokens[self.at].text if self.at < len(self.tokens) else ""

    def ahead(self, start: int, count: int) -> str:
        """The first character of each of some tokens."""
        return "".join(token.text[0] for token in self.tokens[start : start + count])

    def emit(self, type: str, text: str, first: Token, tokens: tuple[Token, ...] = ()) -> None:
        """Add a lexeme that runs from `first` to the last token taken."""
        end = max(first.end, self.tokens[self.at - 1].end)
        self.output.append(Lexeme(type, text, first.start, end, self.spaced, tokens))
        self.spaced = False

    def raw_argument(self, opener: str = "{", closer: str = "}") -> tuple[Token, ...]:
        """Take a group, or else one token, without reading it."""
        if not self.peek():
            return ()
        if self.peek() != opener:
            self.at += 1
            return (self.tokens[self.at - 1],)
        start, depth = self.at + 1, 0
        for index in range(self.at, len(self.tokens)):
            depth += (self.tokens[index].text == opener) - (self.tokens[index].text == closer)
            if depth == 0:
                self.at = index + 1
                return tuple(self.tokens[start:index])
        self.at = len(self.tokens)
        return tuple(self.tokens[start:])


def top_level(lexemes: list[Lexeme]) -> list[Lexeme]:
    """The lexemes outside all brackets, and the outermost brackets themselves."""
    outer, depth = [], 0
    for lexeme in lexemes:
        depth -= lexeme.type in ("RBRACE", "CLOSE", "END")
        if depth <= 0:
            outer.append(lexeme)
        depth += lexeme.type in ("LBRACE", "OPEN", "BEGIN")
    return outer
