"""Directives: comments that settle what the text leaves open."""

import difflib
import re
from collections.abc import Iterable
from dataclasses import dataclass

from slipcheck.expr import tree
from slipcheck.expr import vocabulary as words
from slipcheck.expr.errors import UnreadableError
from slipcheck.expr.facts import Fact, relate
from slipcheck.expr.symbols import Trait
from slipcheck.expr.tree import Kind, Node
from slipcheck.limits import LimitError
from slipcheck.parse.links import Formula, read_formula
from slipcheck.read.members import membership, read_quietly
from slipcheck.read.reader import readings
from slipcheck.read.readings import Lexicon
from slipcheck.read.unknown_macros import unknown_macro
from slipcheck.sources.items import Item, ItemKind

DIRECTIVES = ("assume", "let", "dim", "units", "given", "ignore", "off", "on", "expect")
KINDS = ("real", "complex", "integer", "function", "vector", "matrix", "operator", "constant", "variable")
PROPERTIES = ("positive", "negative", "symmetric", "antisymmetric", "hermitian", "orthogonal", "unitary", "diagonal")
CONVENTIONS = ("einstein", "cartesian")
TRAILING_WORDS = re.compile(r"(?:(?<![\\\w])[a-z]{3,}+\s*+){1,20}$")


class DirectiveError(Exception):
    """A directive cannot be used. The message names the cause."""


@dataclass(frozen=True)
class Assumptions:
    facts: tuple[Fact, ...] = ()
    traits: tuple[Trait, ...] = ()
    topics: tuple[str, ...] = ()


def split_directive(text: str) -> tuple[str, str]:
    """The directive's name, and what follows it."""
    word, rest = re.findall(r"(\w*)(.*)", text, re.DOTALL)[0]
    if not word:
        raise DirectiveError(f"the directive has no name; choose from {', '.join(DIRECTIVES)}")
    return known_word(word.lower(), DIRECTIVES, "directive"), rest.strip()


def known_word(word: str, choices: Iterable[str], what: str) -> str:
    choices = list(choices)
    if word in choices:
        return word
    nearest = difflib.get_close_matches(word, choices, 1)
    hint = f"did you mean `{nearest[0]}`?" if nearest else f"choose from {', '.join(choices)}"
    raise DirectiveError(f"unknown {what} `{word}`; {hint}")


def split_list(text: str) -> list[str]:
    """Split at the commas outside all brackets."""
    parts, depth = [""], 0
    for token in re.findall(r"\\.|.", text, re.DOTALL):
        depth += (token in "([{") - (token in ")]}")
        if token == "," and depth == 0:
            parts.append("")
        else:
            parts[-1] += token
    return [part.strip() for part in parts]


def read_mathematics(text: str, directive: Item) -> Formula:
    formula = read_formula(Item(ItemKind.INLINE, text, "", directive.macros))
    if formula.refusal:
        raise DirectiveError(formula.refusal)
    sides = (*formula.loose, *(side for link in formula.links for side in (link.left, link.right)))
    if unknown := unknown_macro(tuple(piece for side in sides for piece in side.run), is_strict=True):
        raise DirectiveError(f"cannot read `{text}`: {unknown}")
    return formula


def read_expression(text: str, directive: Item, lexicon: Lexicon) -> Node:
    formula = read_mathematics(text, directive)
    if formula.links or len(formula.loose) != 1:
        raise DirectiveError(f"expected one expression, not `{text}`")
    if formula.loose[0].error:
        raise DirectiveError(f"cannot read `{text}`: {formula.loose[0].error}")
    try:
        return next(readings([formula.loose[0].run], lexicon)).value[0]
    except (UnreadableError, LimitError) as error:
        raise DirectiveError(f"cannot read `{text}`: {error}") from None


def read_relations(text: str, directive: Item, lexicon: Lexicon) -> Assumptions:
    facts: list[Fact] = []
    traits: list[Trait] = []
    formula = read_mathematics(text, directive)
    for link in formula.links:
        if link.sign == r"\in" and any(found := membership(link)):
            traits, facts = traits + found[0], facts + found[1]
            continue
        if error := link.left.error or link.right.error or (not link.is_claim and f"`{link.sign}` is not supported"):
            raise DirectiveError(f"cannot read `{text}`: {error}")
        try:
            for left in (*link.others, link.left):
                sign = "=" if link.sign in words.EQUALS | words.DEFINES else link.sign
                facts.append(relate(sign, next(readings([left.run, link.right.run], lexicon)).value))
        except (UnreadableError, LimitError) as reason:
            raise DirectiveError(f"cannot read `{text}`: {reason}") from None
    if not formula.links or len(formula.loose) > sum(len(link.others) for link in formula.links):
        raise DirectiveError(
            f"`{text}` states nothing; write a relation such as `x > 0`, or a kind such as `n integer`"
        )
    return Assumptions(tuple(facts), tuple(traits))


def read_assume(text: str, directive: Item, lexicon: Lexicon) -> Assumptions:
    if convention := re.fullmatch(r"indices\s*(.*)", text):
        word = known_word(convention[1].lower(), CONVENTIONS, "summation convention")
        return Assumptions(topics=("summation convention", word))
    traits: list[Trait] = []
    relations: list[str] = []
    waiting: list[str] = []
    for part in split_list(text):
        if kinds := TRAILING_WORDS.search(part):
            chosen = [known_word(word, KINDS + PROPERTIES, "kind") for word in kinds[0].split() if word not in ("are",)]
            for name in (*waiting, re.sub(r"\bis\s*$", "", part[: kinds.start()])):
                traits += _declared(name, chosen, directive)
            waiting = []
        elif read_mathematics(part, directive).links:
            relations, waiting = [*relations, *waiting, part], []
        else:
            waiting.append(part)
    stated = (
        read_relations(", ".join(relations + waiting), directive, lexicon) if relations or waiting else Assumptions()
    )
    return Assumptions(stated.facts, (*traits, *stated.traits))


def _declared(text: str, kinds: list[str], directive: Item) -> list[Trait]:
    formula = read_mathematics(text, directive)
    run = formula.loose[0].run if len(formula.loose) == 1 and not formula.links else ()
    plain = len(run) == 1 and run[0].kind == "letter" and not run[0].scripts
    node = tree.symbol(run[0].text) if plain else read_quietly(run)
    if node is None or node.kind not in (Kind.SYMBOL, Kind.CALL):
        raise DirectiveError(f"`{' '.join(kinds)}` needs a symbol before it" + f", not `{text.strip()}`" * bool(text))
    head, *variables = node.children if node.kind == Kind.CALL else (node,)
    signed = "integer" in kinds and "positive" not in kinds
    return [Trait(head.text, kind, tuple(part.text for part in variables)) for kind in (*kinds, *["real"] * signed)]
