"""Dimensions that the prose gives: "a mass $m$", "where $v$ is the speed", "$x$ is measured in metres"."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from slipcheck.expr.tree import Kind, Node
from slipcheck.expr.unit_names import parse_unit
from slipcheck.expr.vocabulary import core_letter
from slipcheck.parse.links import Formula, Side
from slipcheck.prose.quantity_names import CONSTANTS, QUANTITIES
from slipcheck.prose.sentences import Prose
from slipcheck.read.applications import INCREMENTS
from slipcheck.read.letters import name_of
from slipcheck.read.members import read_quietly
from slipcheck.sources.items import Item, ItemKind


class Description(NamedTuple):
    """What some words say of a symbol. With no unit, they say that it is something we don't know."""

    symbol: str
    item: int
    unit: str = ""
    words: str = ""  # those that name the quantity, if no unit is printed
    is_constant: bool = False
    is_measured: bool = False  # the text names the unit, so a formula may relate the bare numbers
    is_listed: bool = False  # it is an entry in a list of symbols


_NAMES = "|".join(sorted(map(re.escape, QUANTITIES), key=len, reverse=True))
_CONSTANTS = "|".join(constant.words for constant in CONSTANTS.values())
_NOUN = rf"(?<![a-z'-])(?P<noun>{_CONSTANTS}|{_NAMES})(?:e?s)?"
_LINKS = r"of|at|in|on|to|by|for|from|with|due|between|and|or|that|which|is|are|as|per|through|across|along|after"
_ADJECTIVES = rf"(?P<adjectives>(?:(?!(?:{_LINKS}|the|an?) )[a-z'-]+ ){{0,3}}?)"
_REST = rf"(?= ?[,.;:()¶&§]| ?$| (?:{_LINKS}|respectively|measured|above|below|[a-z]+ed|[a-z]+ing (?:on|in|at))\b)"
NAMED_BEFORE = re.compile(rf"{_NOUN}(?: of magnitude|,)? ?$")
NAMED_AFTER = re.compile(
    rf",? ?(?P<verb>(?:is|be|are|being|denotes?|represents?|stands for|for(?= the)) )?"
    rf"(?P<article>(?:the|an?|its|their) )?{_ADJECTIVES}{_NOUN}{_REST}"
)
LISTED = re.compile(rf"[ &:–—=-]*(?:the )?{_ADJECTIVES}{_NOUN}{_REST}")
# "The acceleration at its equator is", before a displayed formula.
SUBJECT = re.compile(
    rf"(?:^|, | (?:so|then|and|that|thus|hence) )[ ¶]*(?:the|its) {_ADJECTIVES}{_NOUN}"
    r"(?P<rest>(?: (?:of|at|in|on|for|between|due to)"
    r"(?: (?!(?:is|are|was|which|that|when|if) |and the )[a-z'§-]+){1,10}?)?)"
    r" (?:is|equals|becomes)(?: (?:then|therefore|thus|simply|now))?(?: given by)?[ :]*$"
)
# Each of these makes another quantity of the noun that it goes with.
ALTERING = re.compile(
    r"\b(?:specific|molar|angular|linear|line|areal|surface(?= (?:mass )?density)|column|spectral|probability|number"
    r"|optical|inverse|reciprocal|squared?|log\w*|relative|fractional|reduced|scaled|rescaled|normali[sz]ed|per|unit"
    r"|generali[sz]ed|canonical|conjugate|conformal|imaginary|discrete|four|comoving|volumetric|rotational|torsional"
    r"|thermal(?= (?:res|cond|cap|imp|mass))|acoustic|mechanical(?= imp)|spatial|running|free|statistical|differential"
    r"|(?:charge|energy|current|flux|power|particle|electron|spin|entropy|momentum)(?= density)|body(?= force))\W*$"
    r"|\b(?:specific|molar|generali[sz]ed|scaled|normali[sz]ed|per)\b[a-z -]{0,16}$"
    r"|\b(?:cent(?:er|re)|change|square|cube|inverse|moment|ratio|units?|logarithm|derivative|density|flux|gradient"
    r"|rate|fraction|product|variance|transform|functions?) (?:of|in) (?:the |an? )?(?:[a-z]+ )?$"
)
ALTERING_AFTER = re.compile(
    r"[^,.;§¶]{0,50}?\b(?:per|divided|times|multiplied|squared|cubed|in (?:units|terms|multiples) of|relative to"
    r"|normali[sz]ed|scaled|as a (?:fraction|percentage)|over|convergence)\b"
)
DIMENSIONLESS_BEFORE = re.compile(r"\b(?:dimensionless|non-?dimensional|unitless)(?: [a-z-]+){0,2},? ?$")
DIMENSIONLESS_AFTER = re.compile(
    r",? (?:(?:is|are|be|being) )?(?:an? |the |some )?(?:dimensionless|non-?dimensional|unitless|pure number)"
)
MEASURED = re.compile(
    r"\s*[,(]?\s*(?:(?:is|are|be)\s+)?(?:(?:the|an?)(?:\s+[a-z-]+){1,4}?[\s,(]+)?"
    r"(?:(?:(?:measured|expressed|given)\s+)?in|(?:has|have|with)\s+(?:the\s+)?(?:SI\s+)?units?(?:\s+of)?)[\s~]+"
    r"(?P<unit>\\(?:si|unit)\{[^{}]*\}|[^,.;:()]*?(?=\s*(?:[,.;:()]|\band\b|$)))"
)
LIST_ENTRY = re.compile(r"\\nomenclature(?:\[[^\]]*\])?\{\s*$|^\s*\[\s*$")
LISTED_UNIT = re.compile(r"[&(\[,]\s*(?:\\(?:si|unit)(?=\{))?(?P<unit>[^&()\[\],]+?)\s*(?:[)\]]|\\\\)")
DESCRIBED_AFTER = re.compile(r" (?:is|be|are|denotes?|represents?) (?:now )?(?:the|an?|some|any)\b")
DESCRIBED_BEFORE = re.compile(rf"\b(?:the|an?) (?:(?!(?:{_LINKS}|gives|yields|implies|becomes) )[a-z-]+ ){{1,3}}$")
JOINED = re.compile(r"(?:(?:, ?| and |, and )§)+")
JOINING = re.compile(r"(?:§(?:, ?| and |, and ))+$")
# Near these words, a density need not be a mass per volume.
OTHER_DENSITY = re.compile(
    r"\b(?:string|rod|wire|rope|chain|cable|beam|bar|hoop|ring|curve|sheet|plate|lamina|membrane|dis[ck]|shell|region"
    r"|charge|electr|probabilit|traffic|population|cars|states|dimension|particles|energy density|cosmolog|universe)"
)
REACH = 120


def describe_symbols(items: tuple[Item, ...], prose: Prose, formulas: dict[int, Formula]) -> list[Description]:
    found: list[Description] = []
    for index, formula in formulas.items():
        for symbol in described_symbols(formula, items[index].kind == ItemKind.INLINE):
            candidates = _descriptions(Description(symbol, index), items, prose, bool(formula.links))
            if description := next(candidates, None):
                vague = description.words == "density" and OTHER_DENSITY.search(_around(prose, index))
                found.append(Description(symbol, index) if vague else description)
    return found


def _around(prose: Prose, item: int) -> str:
    return prose.text[max(prose.offsets[item] - 3 * REACH, 0) : prose.offsets[item] + REACH]


def described_symbols(formula: Formula, inline: bool) -> list[str]:
    """The symbols that words beside a formula speak of: all of `$m, M$`, and the left side of an equation."""
    sides = [link.left for link in formula.links[:1]] or (list(formula.loose) if inline else [])
    return [name for side in sides if (name := symbol_name(side))]


def symbol_name(side: Side) -> str:
    """Most sides are plainly no symbol, and reading them all would be the bulk of the work."""
    if not 0 < len(side.run) <= 2:
        return ""
    first, last = side.run[0], side.run[-1]
    if first.kind == "letter" and not first.scripts and last is first:
        return first.text
    is_simple = last is first or first.text in INCREMENTS or (last.kind == "bracket" and len(last.parts[0]) < 8)
    node = read_quietly(side.run) if is_simple and name_of(first) else None
    return name_of_quantity(node) if node else ""


def name_of_quantity(node: Node) -> str:
    """The `x` of `x` and of `x(t)`; otherwise nothing."""
    if node.kind == Kind.CALL and not node.text:
        return node.children[0].text
    return node.text if node.kind == Kind.SYMBOL else ""


def _descriptions(blank: Description, items: tuple[Item, ...], prose: Prose, relates: bool) -> Iterator[Description]:
    """The strongest first."""
    index, at = blank.item, prose.offsets[blank.item]
    before = prose.text[max(prose.sentence(index)[0], at - REACH) : at]
    after = "" if relates else prose.text[at + 1 : at + REACH]
    several = JOINED.match(after)
    if several and re.match(r" (?:are|be|denote|represent) (?!.*respectively)", after[several.end() :]):
        after = after[several.end() :]
    if re.search(r"[a-z]s (?:§(?:, ?| and |, and ))+$", before):
        before = JOINING.sub("", before)
    if not relates:
        yield from _from_list(blank, items, after)
        yield from _from_unit(blank, items)
    if DIMENSIONLESS_BEFORE.search(before) or DIMENSIONLESS_AFTER.match(after):
        yield blank._replace(unit="1", words="dimensionless")
    leading, trailing = NAMED_BEFORE.search(before), NAMED_AFTER.match(after)
    # In "§ is the width, § is the ratio", the comma sets no name beside the symbol.
    if leading and not ("," in leading[0] and re.match(r" (?!(?:of|in|at|and) )[a-z]", after)):
        qualified = after if after.startswith((" per", " (")) else ""
        if (named := _named(blank, leading["noun"], before[: leading.start()], qualified)).unit or not trailing:
            yield named
    if trailing and _is_about_symbol(trailing, before):
        yield _named(blank, trailing["noun"], trailing["adjectives"], after[trailing.end() :])
    if relates and (subject := SUBJECT.search(before)):
        yield _named(blank, subject["noun"], subject["adjectives"], subject["rest"])
    if leading or DESCRIBED_AFTER.match(after) or DESCRIBED_BEFORE.search(before):
        yield blank


def _is_about_symbol(named: re.Match[str], before: str) -> bool:
    """It is not in "the force on § is the weight", or in "given §, the speed is"."""
    if re.search(r"\b(?:of|on|at|to|in|by|from|between) $", before):
        return False
    apposed = named["article"] or re.fullmatch(_CONSTANTS, named["noun"])
    return bool(named["verb"] or (apposed and not named[0].startswith(",")))


def _named(blank: Description, noun: str, before: str, after: str) -> Description:
    if ALTERING.search(before) or ALTERING_AFTER.match(after):
        return blank
    for name, constant in CONSTANTS.items():
        if blank.symbol in constant.symbols and re.fullmatch(constant.words, noun):
            return blank._replace(unit=constant.unit, words=name, is_constant=True)
    quantity = QUANTITIES.get(noun)
    letter = core_letter(blank.symbol.removeprefix(r"\Delta ").removeprefix(r"\delta "))
    if quantity is None or letter not in quantity.letters or r"\hat" in blank.symbol:
        return blank
    return blank._replace(unit=quantity.unit, words=noun)


def _from_unit(blank: Description, items: tuple[Item, ...]) -> Iterator[Description]:
    following = items[blank.item + 1 : blank.item + 2]
    if following and (stated := MEASURED.match(following[0].prose[:REACH])):
        text = re.sub(r"^\\(?:si|unit)", "", stated["unit"])
        if (
            not text
            and following[0].kind == ItemKind.INLINE
            and re.search(r"\\(?:mathrm|text|si|unit)", following[0].text)
        ):
            text = re.sub(r"\\(?:si|unit)\b|\$|\\[()]", "", following[0].text)
        if parse_unit(text):
            yield blank._replace(unit=text, is_measured=True)


def _from_list(blank: Description, items: tuple[Item, ...], after: str) -> Iterator[Description]:
    """An entry of a nomenclature, of a description list, or of a table of symbols."""
    entry = "".join(item.prose for item in items[blank.item + 1 : blank.item + 2])[:REACH]
    if not LIST_ENTRY.search(items[blank.item].prose[-40:]) and not re.match(r"\s*&\s*[A-Za-z]{3}", entry):
        return
    listed = blank._replace(is_listed=True)
    stated = LISTED_UNIT.search(entry[entry.find("&") + 1 :].partition("\n")[0])
    if stated and parse_unit(stated["unit"]):
        yield listed._replace(unit=stated["unit"])
    elif named := LISTED.match(after):
        yield _named(listed, named["noun"], named["adjectives"], after[named.end() :])
