"""The variables, values and laws that a sentence mentions."""

import re
from dataclasses import dataclass

from slipcheck.expr.tree import Kind, Node
from slipcheck.expr.vocabulary import core_letter
from slipcheck.languages import GRAMMAR, WORD_END, WORD_START, phrases
from slipcheck.parse.links import Formula
from slipcheck.parse.pieces import CURLY, PARENTHESES, Run, descend, letters_in, spell, split
from slipcheck.read.members import read_quietly
from slipcheck.theories.probability.laws import LAWS, Law, law_named
from slipcheck.theories.probability.variables import family, looks_random

WORDS = {key: re.compile(WORD_START + own + WORD_END) for key, own in phrases("probability").items()}
LAW_WORDS = {key: re.compile(WORD_START + own + WORD_END) for key, own in phrases("laws").items()}
LIST = re.compile(rf"§(?:(?:, ?|,? {GRAMMAR['and']} )§)*")
FOLLOWING = re.compile(rf" (?:{GRAMMAR['is']} )?({LIST.pattern})")
PRECEDING = re.compile(rf"({LIST.pattern}) {GRAMMAR['is']} [^§,]{{0,40}}$")
NUMBERS = {"zero": "0", "one": "1"}
VALUE = re.compile(rf" (?:{LIST.pattern}|\d+(?:\.\d+)?|{'|'.join(NUMBERS)})(?![a-z])")


@dataclass(frozen=True)
class Sentence:
    text: str
    formulas: dict[int, Formula]  # by their place in the text

    def lists(self, is_sure: bool) -> list[tuple[int, list[str]]]:
        """The variables that each list of formulas names, and where it starts. Unless sure, only the likely ones."""
        found = []
        for match in LIST.finditer(self.text):
            named = (own for at in range(*match.span()) if at in self.formulas for own in names_in(self.formulas[at]))
            names = [name for name, is_random in named if is_random or (is_sure and core_letter(name) in "uvwxyz")]
            is_value = WORDS["value"].search(self.text[max(match.start() - 30, 0) : match.start() + 1])
            found += [(match.start(), list(dict.fromkeys(names)))] * bool(names and not is_value)
        return found

    def declared(self, word: re.Match[str]) -> list[str]:
        """Whatever their letters, the names in "random variables § and §" and in "§ is a random variable"."""
        found = FOLLOWING.match(self.text, word.end()) or PRECEDING.search(self.text, word.start() - 400, word.start())
        places = range(*found.span(1)) if found else ()
        return [name for at in places if at in self.formulas for name, _ in names_in(self.formulas[at])]

    def values(self, start: int) -> list[str]:
        """The numbers or formulas that stand here."""
        match = VALUE.match(self.text, start)
        if match and "§" not in match[0]:
            return [NUMBERS.get(match[0].strip(), match[0].strip())]
        places = range(*match.span()) if match else ()
        return [spell(run) for at in places if at in self.formulas for run in _values(self.formulas[at])]


def members_of(formula: Formula) -> list[Node]:
    """The symbols that a formula lists, as in `X, Y`, `(X_n)` and `X_1, \\dots, X_n \\sim F`."""
    sides = [
        *formula.loose,
        *(side for link in formula.links if link.sign in (r"\sim", r"\in") for side in (*link.others, link.left)),
    ]
    runs = [side.run for side in sides]
    runs = [
        own
        for run in runs
        if len(run) == 1
        for own in (split(run[0].parts[0], ",") if run[0].text in PARENTHESES else [run])
    ]
    runs += [
        (piece,) for side in sides if any(own.is_sign((r"\perp", r"\dots")) for own in side.run) for piece in side.run
    ]
    nodes = (read_quietly(run) for run in dict.fromkeys(runs) if len(run) == 1 and run[0].kind != "sign")
    return [node for node in nodes if node and node.kind == Kind.SYMBOL]


def has_dots(formula: Formula) -> bool:
    return any(
        r"\dots" in spell(side.run)
        for side in (*formula.loose, *(own for link in formula.links for own in link.others))
    )


def names_in(formula: Formula) -> list[tuple[str, bool]]:
    """Each name or family, and whether it looks like a random variable or an event."""
    is_drawn, is_listed = any(link.sign == r"\sim" for link in formula.links), has_dots(formula)
    return [
        (
            family(node.text) if node.children and (is_listed or node.children[0].text in (*"ijknt",)) else node.text,
            is_drawn or is_listed or looks_random(node.text) or core_letter(node.text).isupper(),
        )
        for node in members_of(formula)
    ]


def _values(formula: Formula) -> list[Run]:
    """In `\\mu = 5` the value is the number, and in `\\sigma^2 < \\infty` it is the letter."""
    if not formula.links:
        return [side.run for side in formula.loose if read_quietly(side.run)]
    link = formula.links[0]
    is_right = link.sign == "=" and (not letters_in(link.right.run) or len(link.left.run) > 1)
    run = (link.right if is_right or not letters_in(link.left.run) else link.left).run
    return [run] if read_quietly(run) else []


def law_in(run: Run) -> tuple[Law, list[str]] | None:
    """As in `N(0, 1)`, `Poisson(2)` and `\\chi^2_n`."""
    # In braces stand the values of a discrete law.
    if not run or any(piece.text == CURLY for own in descend(run) for piece in own):
        return None
    if run[-1].kind == "bracket" and not run[-1].scripts:
        head, listed = spell(run[:-1]), split(run[-1].parts[0], (",", ";"))
    else:
        head, listed = spell((*run[:-1], run[-1].without("_"))), [run[-1].script("_")]
        listed = split(listed[0][0].parts[0], ",") if listed[0] and listed[0][0].kind == "bracket" else listed
    if len(listed) == 1 and len(listed[0]) == 1 and listed[0][0].kind == "bracket":
        listed = split(listed[0][0].parts[0], ",")
    listed = [split(own, "=")[-1] for own in listed]
    law = law_named(re.sub(r"^i\.?i\.?d\.?", "", head), len(listed))
    return (law, [spell(own) for own in listed]) if law and all(map(read_quietly, listed)) else None


def law_in_words(name: str, sentence: Sentence, start: int) -> tuple[Law, list[str]] | None:
    """As in "exponential with rate §", "uniform on §" and "standard normal"."""
    if name == "standard":
        return LAWS["normal"], ["0", "1"]
    places = (match.end() for match in WORDS["parameter"].finditer(sentence.text, start))
    values = [value for at in places for value in sentence.values(at)]
    values = values[0][1:-1].split(",") if name == "uniform" and len(values) == 1 else values
    return (LAWS[name], values) if len(values) == LAWS[name].arity else None
