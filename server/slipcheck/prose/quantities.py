"""What the text says of a symbol's dimension: its unit or its quantity, in a sentence, a list or a table."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from slipcheck.expr.unit_names import parse_unit
from slipcheck.languages import GRAMMAR, WORD_END, WORD_START
from slipcheck.prose.mentions import BREAK, FORMULA, NUMBER, SYMBOL, Mention, read_mentions
from slipcheck.prose.naming import Name, name_after, name_before, subject_of
from slipcheck.prose.stated_units import PURE, WORDS, Found, dimension_at, unit_at
from slipcheck.sources.items import Item


class Description(NamedTuple):
    """With no unit, the words say that the symbol is something we don't know."""

    symbol: str  # as typed; nothing for the left side of the item's equation
    item: int
    unit: str = ""
    words: str = ""  # those that name the quantity, if no unit is printed
    is_listed: bool = False  # it is an entry in a list or a table
    is_valued: bool = False  # the unit is that of a value
    is_explained: bool = False  # the words say what it is, as "is the ..." does, and don't merely mention it
    is_ansatz: bool = False  # they call it just a constant, so it is whatever its formula needs


class Phrase(NamedTuple):
    """Symbols that are spoken of together, as in "$a$ and $b$ are", with the words up to the next on either side."""

    mentions: list[Mention]
    head: str
    tail: str
    is_last: bool  # no symbol follows in its sentence


_IS, _ARE, _ARTICLE, _CLAUSE = (WORDS[key] for key in ("is", "are", "article", "clause"))
_AND = f"(?:{GRAMMAR['and']}|y|e)"
STOP = re.compile(rf"[{BREAK};。；]|(?<!\beq)(?<!\bi\.e)(?<!\be\.g)[.?!](?= |$|{BREAK})")
JOINING = re.compile(rf" ?(?:[,、，]|,? ?{_AND}|と|和) ?")
SINGULAR, PLURAL = (re.compile(rf",? ?{verb}{WORD_END}") for verb in (_IS, _ARE))
EXPLAINS = re.compile(rf" (?:{_IS}|{_ARE}) (?:now )?(?:{_ARTICLE}|any)\b")
ANSATZ = re.compile(rf" ?(?:{_IS}|{_ARE}) (?:{_ARTICLE} )?{WORDS['ansatz']}{WORD_END}", re.IGNORECASE)
INTRODUCED = re.compile(rf"\b{_ARTICLE} (?:(?!(?:{WORDS['link']}|gives|yields|implies|becomes) )[a-z-]+ ){{1,3}}$")
SEPARATOR = re.compile(rf"(?:[,，、] ?(?:{_CLAUSE} )?| {_CLAUSE} )(?![^()]*\))")
OTHER_SUBJECT = re.compile(rf"(?<!^)\b{_CLAUSE} |, {_ARTICLE} .*\b(?:{_IS}|{_ARE})\b|{FORMULA}")
SHARED = re.compile(rf"^,? ?{_ARE}{WORD_END}|(?:[,(]|{_ARE}) ?{WORDS['both']}{WORD_END}")
# What may stand before a unit: words that announce it, a value, or the start of a bracket, a cell or a clause.
LEAD = re.compile(
    rf"(?P<dimension>\bdimensions?(?: of| is| are|:)? )|(?P<words>(?<!per ){WORD_START}{WORDS['in_unit']}{WORD_END} ?)"
    rf"|(?P<value>(?:^ ?(?:=|of|is|equals)|[(&,:=]) ?{NUMBER} ?)"
    r"|(?P<field>(?:^|(?<![a-zA-Z/]))[(\[] ?|[&,:，] ?|\}\{| -+ |[–—] ?|^/)"
    r"|(?P<bare>^ (?=(?:[a-z]{4,}s|[a-z]*(?:hertz|tesla|kelvin))\b))"
)
CLOSING_UNIT = re.compile(rf", (?:{WORDS['in_unit']}|which) [^,]*: ?$")
PLURAL_NOUN = re.compile(r"[^isu]s $")
NEXT_IN_LIST = re.compile(rf"(?:,? {_AND}|,) (?:{WORDS['in_unit']} )?")
NO_UNIT = re.compile(r"[&(\[] ?\[?(?:-+|[–—]|1|none|\\si\{\})\]? ?(?:[&)\]}]|$)")
DASH_IN_BRACKETS = re.compile(r"^ \[1\]|^[^,(\[]* [(\[](?:-+|[–—])[)\]]")
UNIT_OF = re.compile(r"\b(?:units?|dimensions?|that) (?:of|for) (?:the )?(?:[a-z]+ ){0,3}$")
UNIT_FOR = re.compile(r"(?:\b(?:use|using|with|take|and) |, |^)(?=[^,]* for (?:the )?(?:[a-z]+ ){0,3}$)")
PURE_BEFORE = re.compile(rf"{PURE.pattern}(?: [\w'-]+){{0,4}}(?:,| &)? ?$", re.IGNORECASE)
ENTRY = re.compile(r"^[ \[{]*&[ \[{]*$|& ?$")
PREPOSITION = re.compile(r"\b(?:of|on|at|to|in|by|from|between|along|with respect to) $")
INSIDE = re.compile(rf"{PREPOSITION.pattern.removesuffix('$')}(?:{_ARTICLE} (?:[a-z-]+ ){{1,3}})?$")
# In "the drift of $V$ is 2 mV/K", the unit is not that of the symbol.
PROPERTY_OF = re.compile(r"\b(?!(?:value|term|magnitude|unit|dimension|function|each|both|all|that|those)s?\b)\w+ of $")
MAY_END_IN_UNIT = re.compile(rf"[)\]&]|\b{WORDS['in_unit']} \S")
# These units also stand for another quantity: a pound for a force, a degree for a temperature.
LOOSE_UNITS = frozenset({"pound", "ounce", "degree", "electron_volt"})
REACH = 240


@lru_cache(maxsize=64)
def describe_symbols(items: tuple[Item, ...], *, with_equations: bool = True) -> tuple[Description, ...]:
    """In the order of the text. Words may also name the left side of an equation."""
    text, mentions = read_mentions(items)
    phrases = list(_phrases(text, mentions))
    named: list[list[Name | None]] = [
        _names(own, text) if with_equations or own.mentions[0].symbol else [None] for own in phrases
    ]
    units = _units_of_all(phrases, named)
    columns = _units_below(text)
    found = []
    for phrase, names, own in zip(phrases, named, units, strict=True):
        for mention, name, unit in zip(phrase.mentions, names, own, strict=True):
            if description := _description(phrase, mention, name, unit or columns.get(mention.at, "")):
                found.append(description)
    return tuple(found)


def _description(phrase: Phrase, mention: Mention, name: Name | None, unit: str) -> Description | None:
    is_listed = _is_entry(phrase) and not mention.is_valued
    blank = Description(mention.symbol, mention.item, is_listed=is_listed, is_valued=mention.is_valued)
    factors = parse_unit(unit) or ()
    is_loose = len(factors) == 1 and factors[0].name in LOOSE_UNITS
    if unit and not (is_loose and name and name.unit and not name.fits(unit)):
        return blank._replace(unit=unit)
    blank = blank._replace(is_explained=bool(EXPLAINS.match(phrase.tail)), is_valued=False)
    if not (name and name.unit) and ANSATZ.match(phrase.tail):
        return blank._replace(is_explained=True, is_ansatz=True)
    if name:
        return blank._replace(unit=name.unit, words=name.words, is_explained=blank.is_explained or not name.unit)
    return blank if blank.is_explained or INTRODUCED.search(phrase.head[-60:].lower()) else None


def _is_entry(phrase: Phrase) -> bool:
    return bool(
        ENTRY.search(phrase.head[-12:]) or (not phrase.head.strip(" {}lcr|") and re.match(" ?[&:]", phrase.tail))
    )


def _phrases(text: str, mentions: list[Mention]) -> Iterator[Phrase]:
    first = 0
    for index, mention in enumerate(mentions):
        end = mentions[index + 1].at if index + 1 < len(mentions) else len(text)
        after = text[mention.at + 1 : min(end, mention.at + REACH)]
        if end < len(text) and text[end] == text[mention.at] == SYMBOL and JOINING.fullmatch(after):
            continue
        start = mentions[first - 1].at + 1 if first else 0
        head = STOP.split(text[max(start, mentions[first].at - REACH) : mentions[first].at])[-1]
        tail, *beyond = STOP.split(after, maxsplit=1)
        group, is_last, first = mentions[first : index + 1], bool(beyond) or end == len(text), index + 1
        # In "at $x$, $y$ is in metres", and in "a mass $m$ and $v$ in m/s", the words are not about both.
        name = name_before(head) if len(group) > 1 and not PLURAL.match(tail) else None
        if len(group) > 1 and (SINGULAR.match(tail) or (name and not head.rstrip().endswith(("s", "radii")))):
            yield Phrase(group[:-1], head, "", False)
            group, head = group[-1:], ", "
        yield Phrase(group, head, tail if mention.symbol else "", is_last)


def _own_words(phrase: Phrase) -> str:
    """The tail, without the words that lead up to the next symbol."""
    if phrase.is_last:
        return phrase.tail.rstrip()
    cuts = [own.start() for own in SEPARATOR.finditer(phrase.tail)]
    return phrase.tail[: cuts[-1]] if cuts and not CLOSING_UNIT.match(phrase.tail, cuts[-1]) else phrase.tail


def _names(phrase: Phrase, text: str) -> list[Name | None]:
    count, mention = len(phrase.mentions), phrase.mentions[0]
    head, tail = phrase.head.lower(), phrase.tail.lower()
    around = text[max(mention.at - 360, 0) : mention.at + 120]
    if not mention.symbol:
        sentence = STOP.split(text[max(mention.at - REACH, 0) : mention.at])[-1].lower()
        leading = None if head.rstrip().endswith(",") else name_before(head, "", around)
        return [leading or subject_of(sentence, around)]
    is_entry = _is_entry(phrase)
    leading = name_before(head.rstrip(" &") if is_entry else head, tail, around)
    if leading and leading.unit:
        return [leading] * count
    if PREPOSITION.search(head):
        return [leading] * count
    parts = re.split(rf",? {_AND} |, ", _own_words(phrase).lower())
    if count > 1 and PLURAL.match(tail) and len([part for part in parts if "respectively" not in part]) == count:
        names = [name_after(part, True, around) for part in parts[:count]]
        if all(names) or "respectively" in tail:
            return names
    return [name_after(tail, is_entry, around) or leading] * count


def _units_of_all(phrases: list[Phrase], named: list[list[Name | None]]) -> list[list[str]]:
    units = [_units_after(phrase) for phrase in phrases]
    has_unit_after = [any(own) for own in units]
    for at, phrase in enumerate(phrases):
        before = phrases[at - 1] if at and not phrases[at - 1].is_last and not any(units[at - 1]) else None
        if not phrase.mentions[0].symbol:
            continue
        if _deal_out(phrases, units, at):
            continue
        if not any(units[at]):
            # The words before it may be those that gave the last symbol its unit.
            is_taken = at and not phrases[at - 1].is_last and has_unit_after[at - 1]
            head = phrase.head[len(_own_words(phrases[at - 1])) :] if is_taken else phrase.head
            head = head or "".join(re.findall(r" (?:an?|the) [^,;]*$", phrase.head))
            units[at] = [_unit_before(head, phrase)] * len(phrase.mentions)
        elif before and before.tail and not SEPARATOR.search(before.tail) and "&" not in before.tail:
            owner = _owner(before, phrase, named[at - 1][0], named[at][0], units[at][0])
            if owner is not phrase:
                units[at - 1] = [units[at][0] * (owner is before)] * len(before.mentions)
                units[at] = [""] * len(phrase.mentions)
        elif PROPERTY_OF.search(phrase.head) and not (phrase.mentions[0].is_valued or phrase.tail.startswith(" (")):
            units[at] = [""] * len(phrase.mentions)
        elif before and SHARED.search(phrase.tail) and len(set(units[at])) == 1:
            _share(phrases, named, units, at)
    return units


def _deal_out(phrases: list[Phrase], units: list[list[str]], last: int) -> bool:
    """In "the mass $m$ and the speed $v$ are in kg and m/s", there are more units than the last symbol can take."""
    phrase = phrases[last]
    found = (
        _units_in(_own_words(phrase), True, False) if PLURAL.match(phrase.tail) or "respectively" in phrase.tail else []
    )
    if len(found) <= len(phrase.mentions):
        return False
    first, count = last, len(phrase.mentions)
    while count < len(found) and first and not phrases[first - 1].is_last and not any(units[first - 1]):
        first -= 1
        count += len(phrases[first].mentions)
    dealt = iter(found if count == len(found) else [""] * count)
    units[first : last + 1] = [[next(dealt) for _ in own.mentions] for own in phrases[first : last + 1]]
    return True


def _owner(before: Phrase, phrase: Phrase, earlier: Name | None, name: Name | None, unit: str) -> Phrase | None:
    """In "$v$ is the speed at time $t$, in m/s", the unit is not that of the symbol before it."""
    if phrase.mentions[0].is_valued or SINGULAR.match(phrase.tail) or (name and name.fits(unit)):
        return phrase
    if earlier and earlier.fits(unit):
        return before
    if not (SINGULAR.match(before.tail) or EXPLAINS.match(before.tail) or _is_entry(before)):
        return phrase
    return before if INSIDE.search(phrase.head) or (name and name.unit) else None


def _share(phrases: list[Phrase], named: list[list[Name | None]], units: list[list[str]], last: int) -> None:
    """The radius $r$ and the height $h$ are in metres; $a$ is one side and $b$ the other, both in metres."""
    unit, tail = units[last][0], phrases[last].tail
    is_told = re.search(WORD_START + WORDS["both"] + WORD_END, tail)
    wanted = 2 - len(phrases[last].mentions) if re.search(r"\bboth\b", tail) else last
    for at in reversed(range(max(last - wanted, 0), last)):
        phrase, name = phrases[at], named[at][0]
        is_joined = is_told or (len(phrases[last].mentions) == 1 and SEPARATOR.match(phrase.tail))
        # A plural verb after one thing needs a second, whatever that usually is: a reactor's diffusion is in cm.
        is_needed = at == last - 1 and len(phrases[last].mentions) == 1 and not PLURAL_NOUN.search(phrases[last].head)
        is_unfit = name and name.unit and not name.fits(unit) and not (is_needed and PLURAL.match(tail))
        if phrase.is_last or any(units[at]) or not is_joined or is_unfit:
            return
        units[at] = [unit * bool(mention.symbol) for mention in phrase.mentions]


def _units_after(phrase: Phrase) -> list[str]:
    """One for each symbol: the same for all, or each its own in their order."""
    count, words = len(phrase.mentions), _own_words(phrase)
    # A dash or a 1 in the one cell after a symbol is its unit only if a cell before it has its name.
    is_pure = re.search(r"[^\W\d_]{4}[^&]*& ?$", phrase.head) and NO_UNIT.fullmatch(words.strip())
    found = ["1"] if is_pure else _units_in(words, count > 1, _is_entry(phrase)) if words else []
    if (
        not found
        and words
        and UNIT_OF.search(phrase.head)
        and (verb := SINGULAR.match(words) or PLURAL.match(words) or re.match("(?= the )", words))
    ):
        start = verb.end() + len(re.split(r"(?<= )(?!the |that of |those of )", words[verb.end() :], maxsplit=1)[0])
        read = dimension_at if "dimension" in phrase.head[-40:] else unit_at
        found = [own.unit for own in [read(words, start)] if own]
    return found if len(found) == count else found * count if len(found) == 1 else [""] * count


@lru_cache(maxsize=16384)
def _units_in(words: str, several: bool, is_entry: bool) -> list[str]:
    found: list[str] = []
    pure = PURE.search(words)
    pure = (
        None
        if pure is None or re.search(r"\b(?:not|of the|of an?|by the|times an?) $", words[: pure.start()])
        else pure
    )
    at = 0
    while lead := LEAD.search(words, at):
        is_cell = is_entry or (lead["field"] or "").startswith(("(", "["))
        if not (found or is_entry) and _is_about_another(words[: lead.start()], several, is_cell):
            break
        own = _unit_after_lead(words, lead)
        if pure and own and pure.start() < lead.start() and not several:
            break
        at = own.end if own else lead.end()
        while own:
            found.append(own.unit)
            at, joint = own.end, NEXT_IN_LIST.match(words, own.end) if several else None
            own = unit_at(words, joint.end()) if joint else None
        if found and not several:
            return found
    if pure and (found or is_entry or not _is_about_another(words[: pure.start()], several, False)):
        found.insert(len(found) * (pure.start() >= at), "1")
    return found or ["1"] * bool((is_entry or DASH_IN_BRACKETS.search(words)) and _has_no_unit(words))


def _has_no_unit(words: str) -> bool:
    """A dash in the last cell after a description, or in brackets."""
    found = [own for own in NO_UNIT.finditer(words) if own[0][0] != "&" or re.search(r"[^\W\d_]{4}", words)]
    return bool(found) and not re.search(r"& ?1 ?&", found[-1][0])


def _unit_after_lead(words: str, lead: re.Match[str]) -> Found | None:
    if lead["dimension"]:
        return dimension_at(words, lead.end()) or unit_at(words, lead.end())
    found = unit_at(words, lead.end())
    if lead["words"]:
        return found or (dimension_at(words, lead.end()) if "units of" in lead["words"][:9] else None)
    # After a mere comma or bracket, nothing but the unit may stand.
    is_alone = found and (lead["value"] or lead["bare"] or re.match(r" ?(?:$|[,;:&)\]}，]|and )", words[found.end :]))
    return found if found and is_alone and found.unit != "second" else None


def _is_about_another(between: str, several: bool, is_bracket: bool) -> bool:
    """Whether the words between a symbol and a unit have gone on to something else."""
    own = re.sub(r"\bbetween (.*?) and ", r"\1 ", between.strip())
    if several:
        own = re.sub(rf"\b{_AND} ", "", own)
    own = re.sub(r",? (?:and|so|and so) (?:is|are|has|have|its?)\b", " ", own)
    return (
        bool(OTHER_SUBJECT.search(own) or re.match(rf",? ?{_CLAUSE} ", own + " "))
        or own.count(" ") > 18 - 6 * is_bracket
    )


def _unit_before(head: str, phrase: Phrase) -> str:
    """In "the force in newtons is $F$", "a dimensionless factor $k$", "metres for $x$", and an earlier cell."""
    head = "&" * head.rstrip().endswith("&") + re.sub(r"^\{[^{}]*\}", "", head)[-100:]
    if PURE_BEFORE.search(head) and not re.search(r"\b(?:of|by|in|and|with|where|is|are),? $|dimensionless, $", head):
        return "1"
    if re.search(r" for (?:the [a-z ]+)?$", head):
        for start in UNIT_FOR.finditer(head):
            if (found := unit_at(head, start.end())) and len(found.unit) > 1 and head.startswith(" for", found.end):
                return found.unit
    for lead in LEAD.finditer(head) if MAY_END_IN_UNIT.search(head) else ():
        found = _unit_after_lead(head, lead) if lead["words"] or lead[0][0] in "([&" else None
        rest = (
            r"[^§]*& ?" if lead[0][0] == "&" else r"[)\]]?[,:]? ?(?:(?:is|be|denoted|written|called)(?: by| as)? |& ?)?"
        )
        is_subject = lead.start() > 1 or lead[0][0] == "&"
        if found and is_subject and re.fullmatch(rest, head[found.end :]):
            return found.unit * (not (SINGULAR.match(phrase.tail) or EXPLAINS.match(phrase.tail)))
    return ""


def _units_below(text: str) -> dict[int, str]:
    """A table may have a row of symbols, and their units in a later row."""
    found: dict[int, str] = {}
    for row in re.finditer(rf"{SYMBOL}(?: ?& ?{SYMBOL})+ ?{BREAK}", text):
        places = [row.start() + own.start() for own in re.finditer(SYMBOL, row[0])]
        for later in text[row.end() : row.end() + 2 * REACH].split(BREAK)[:3]:
            cells = [cell.strip(" []") for cell in later.split("&")[-len(places) :]]
            units = [own.unit if (own := unit_at(cell, 0)) else "1" * bool(NO_UNIT.match(f"&{cell}")) for cell in cells]
            if len(units) == len(places) and all(units) and set(units) != {"1"}:
                found.update(zip(places, units, strict=True))
    return found
