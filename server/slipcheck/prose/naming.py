"""The name of a quantity beside a symbol: "a mass $m$", "where $v$ is the speed". All text here is in lower case."""

import re
from functools import lru_cache
from typing import NamedTuple

from slipcheck.expr.measures import dimension_named
from slipcheck.languages import WORD_END, WORD_START
from slipcheck.prose.quantity_names import CONSTANTS, NAMES, QUANTITIES
from slipcheck.prose.stated_units import WORDS


class Name(NamedTuple):
    """With no unit, other words have made something else of it, as in "specific energy"."""

    words: str = ""
    unit: str = ""

    def fits(self, unit: str) -> bool:
        return bool(self.unit) and dimension_named(self.unit) == dimension_named(unit)


_LINK, _ARTICLE = WORDS["link"], WORDS["article"]
CONSTANT = re.compile(f"(?:{'|'.join(own.words for own in CONSTANTS.values())})")
CONSTANT_BEFORE = re.compile(CONSTANT.pattern + "$")
VERB = re.compile(rf"[,(]? ?(?:(?P<verb>{WORDS['is']}|{WORDS['are']}){WORD_END} ?)?(?P<article>{_ARTICLE} |l')?")
ENDS_NAME = re.compile(rf" ?(?:[,.;:()\[\]}}&§¤，、]|$|-+ )| ?{_LINK}{WORD_END}| [a-z]+ed\b| [a-z]+ing (?:on|in|at)\b")
IS_LINK = re.compile(rf"{_LINK}|{_ARTICLE}")
# "The acceleration at its equator is", before a displayed formula.
SUBJECT = re.compile(
    r"(?:^|, |\b(?:so|then|and|that|thus|hence|define|write|find) ) ?(?:the|its) (?P<words>(?:(?!, ).){3,110}?)"
    r" (?:(?:is|equals|becomes)(?: (?:then|therefore|thus|simply|now))?(?: given by| defined as)?|as)(?: \(.*\))?[ :]*$"
)
COMPLEMENT = re.compile(
    r"(?:(?: [a-z]+ed| done)? (?:of|at|in|on|for|by|about|across|between|(?:due|relative) to)"
    r"(?: (?!(?:is|are|was|which|that|when|if) |and the )[a-z'§-]+){1,10})?"
)
ALTERING = re.compile(
    rf"{WORD_START}{WORDS['altering']}\W*$"
    r"|\b(?:specific|molar|generali[sz]ed|scaled|normali[sz]ed|per)\b[a-z -]{0,16}$|単位.{0,6}$|单位.{0,6}$"
    r"|\b(?:cent(?:er|re)|change|square|cube|inverse|moment|ratio|units?|logarithm|derivative|density|flux|gradient"
    r"|rate|fraction|product|variance|transform|functions?) (?:of|in) (?:the |an? )?(?:[a-z]+ )?$"
)
# These alter only some names.
ALTERED = re.compile(
    r"\b(?:surface (?:mass )?density|thermal (?:res|cond(?=uctance)|cap|imp|mass)|mechanical imp|body force"
    r"|(?:flux|power|particle|electron|ion|spin|entropy|momentum|plasma|weight) density)"
)
ALTERING_AFTER = re.compile(
    r"[^,.;§¶]{0,50}?\b(?:per|pro|par|por|divided|times|multiplied|squared|cubed|in (?:units|terms|multiples) of"
    r"|relative to(?!(?: [a-z'-]+){0,4} (?:axis|origin|frame|point|pivot|ground|observer|cent(?:er|re))\b)"
    r"|normali[sz]ed|scaled|as a (?:fraction|percentage)|over|convergence)\b"
)
# Near these words, a density need not be a mass per volume.
OTHER_DENSITY = re.compile(
    r"\b(?:string|rod|wire|rope|chain|cable|beam|bar|hoop|ring|curve|sheet|plate|lamina|membrane|dis[ck]|shell|region"
    r"|charge|[eé]le[ck]tr|probabili|traffic|population|cars|states|dimension|particles|energy density|cosmolog"
    r"|universe|carga|ladung)|[電电]荷|確率|概率"
)
# The length of these may be a time or a count.
_MEASURED = r"\b(?:interval|step|period|sequence|vector|window|list|signal|word|code|run|queue)s?"
OTHER_LENGTH = re.compile(rf"{_MEASURED}(?:[ §]+of(?: equal)?)?[ -]$")
# In "a step § of length §", the words before the name start after the first symbol.
OTHER_LENGTH_AROUND = re.compile(rf"{_MEASURED} +[§¤] +of length §")
MOST_WORDS, MOST_ADJECTIVES, MOST_CHARACTERS = 4, 3, 10


def known_name(words: str) -> str:
    """The singular, if it is the name of a quantity or a constant."""
    forms = (
        words,
        words.removesuffix("s"),
        words.removesuffix("es"),
        words.removesuffix("n"),
        words.removesuffix("en"),
    )
    return next((form for form in forms if form in NAMES), "")


def name_before(head: str, tail: str = "", around: str = "") -> Name | None:
    found = _last_name(head[-80:])
    # In "§ is the width, § is the ratio", the comma sets no name beside the symbol. Nor does a bracket there.
    if found is None or (head.rstrip().endswith((",", "(")) and re.match(r" (?!(?:of|in|at|and) )[a-z]", tail)):
        return None
    return _qualified(*found, tail if tail.startswith((" per", " (")) else "", around)


@lru_cache(maxsize=16384)
def _last_name(head: str) -> tuple[str, str] | None:
    """The name that ends some words, and the words before it."""
    head = re.sub(r"(?: of magnitude|,| \(|を|の)? ?$", "", head.lower(), count=1)
    if head.endswith(("constant", "light", "space", "vacuum", "ity", "charge", "mass", "on")):
        if constant := CONSTANT_BEFORE.search(head):
            return constant[0], head[: constant.start()]
    starts = [own.start() for own in re.finditer(r"(?<![^\W\d_]|-)[^\W\d_]", head)][-MOST_WORDS - 1 :]
    if head[-1:] > "\u3000":
        starts = list(range(max(len(head) - MOST_CHARACTERS, 0), len(head)))
    return next(((name, head[:at]) for at in starts if (name := known_name(head[at:]))), None)


def name_after(tail: str, is_entry: bool, around: str) -> Name | None:
    """It is not the symbol's in "given §, the speed is"."""
    tail = tail.lstrip(" &:–—=-]}{") if is_entry else tail
    verb = VERB.match(tail)
    found = _first_name(tail[verb.end() :]) if verb else None
    if verb is None or found is None:
        return None
    is_apposed = (verb["article"] or found[0] not in NAMES or tail.startswith("(")) and not tail.startswith(",")
    return _qualified(*found, around) if verb["verb"] or is_apposed or is_entry else None


@lru_cache(maxsize=16384)
def _first_name(text: str) -> tuple[str, str, str] | None:
    """The name that a noun phrase is about, with the words before and after it."""
    if text[:1] > "\u3000":
        phrase = re.split(r"[,，、(\[ ]|で|と[すし]|を", text)[0]
        return (*found, "") if (found := _last_name(phrase)) else None
    words = list(re.finditer(r"[^\W\d_][\w'-]*", text[:100]))[: MOST_WORDS + MOST_ADJECTIVES]
    for at, first in enumerate(words[: MOST_ADJECTIVES + 1]):
        if text[: first.start()].strip("abcdefghijklmnopqrstuvwxyzäöüßé' -") or IS_LINK.fullmatch(first[0]):
            return None
        constant = CONSTANT.match(text, first.start())
        ends = [*([constant.end()] if constant else []), *(own.end() for own in words[at : at + MOST_WORDS][::-1])]
        for end in ends:
            name = constant[0] if constant and end == constant.end() else known_name(text[first.start() : end])
            if name and ENDS_NAME.match(text, end):
                return name, text[: first.start()], text[end:]
    return None


def subject_of(sentence: str, around: str) -> Name | None:
    subject = SUBJECT.search(sentence)
    found = _first_name(subject["words"]) if subject else None
    return _qualified(*found, around) if found and COMPLEMENT.fullmatch(found[2]) else None


def _qualified(name: str, before: str, after: str, around: str) -> Name | None:
    last = before.rstrip().rpartition(" ")[2]
    if ALTERING.search(before[-48:]) or ALTERED.match(f"{last} {name}") or ALTERING_AFTER.match(after):
        return Name()
    if name == "length" and (
        OTHER_LENGTH.search(before[-48:]) or (before == " of " and OTHER_LENGTH_AROUND.search(around))
    ):
        return Name()
    if name not in NAMES:
        return Name(name, next(own.unit for own in CONSTANTS.values() if re.fullmatch(own.words, name)))
    is_vague = NAMES[name][0] == "density" and name != "mass density" and OTHER_DENSITY.search(around.lower())
    return None if is_vague else Name(name, QUANTITIES[NAMES[name][0]].unit)
