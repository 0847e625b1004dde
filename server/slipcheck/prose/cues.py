"""What prose says about the formula beside it. The words themselves are in `languages/`."""

import re
from enum import StrEnum
from functools import cache, lru_cache

from slipcheck.languages import ANY_LANGUAGE, GRAMMAR, LANGUAGES, WORD_END, WORD_START, phrases


class Cue(StrEnum):
    MISTAKE = "quoted mistake"
    EXERCISE = "exercise"
    APPROXIMATION = "approximation"
    ASSERTED = "asserted"  # an exercise states it as true
    KNOWN_BOUND = "known bound"  # it is given as a standard inequality
    ROUNDED = "rounded"
    EXACT = "exact"
    UPDATE = "update rule"
    PREMISE = "premise"  # the words just before it introduce it: let, suppose, where
    ANEW = "anew"  # they give its name a new meaning: now let
    PASSING = "passing"  # it holds for a moment only: if, when, at
    CIRCUMSTANCE = "circumstance"  # it marks out the case that its sentence is about
    MENTIONED = "mentioned"  # it is asked about, excluded or given as a criterion, so it need not hold
    CONDITION = "condition"  # the sentence speaks of an equation to satisfy
    IDENTITY = "identity"  # the words just before it call it one, whatever else its sentence asks for
    UNIVERSAL = "universal"
    REWRITING = "rewriting"
    CONSEQUENCE = "consequence"
    DERIVED = "derived"  # the text gives it as a result
    THEREFORE = "therefore"  # nothing but a word of conclusion stands before it
    MANIPULATION = "manipulation"  # it names what was done to the line before
    SOLVING = "solving"
    SOLUTION = "solution"
    SYSTEM = "system"
    GUESS = "guess"
    HOMOGENEOUS = "homogeneous"
    PARTICULAR = "particular"  # it is a particular solution, or has one in it
    GENERAL = "general"  # it is said to be the general solution
    CONSERVED = "conserved"
    SOLVES = "solves"
    AHEAD = "ahead"  # the equation that it solves comes after it
    RESTRICTED = "restricted"  # words that we cannot read limit it to some case
    CONDITIONAL = "conditional"  # a condition follows it, whether or not we can read that
    VARIANT = "variant"  # it is another choice or convention, so earlier equations need not fit it
    SUBJECT = "subject"  # it stands for the thing that it defines, of which the sentence goes on to speak
    STATIONARY = "stationary"  # it is where a derivative vanishes
    CALCULUS = "calculus"  # both sides of an equation were differentiated, integrated or summed
    RECALLED = "recalled"  # it is said to have been stated before
    MOTION = "motion"  # it is an equation of motion
    CONSTRAINED = "constrained"  # an optimum need not be a stationary point
    EIGENVALUE = "eigenvalue"
    EITHER = "either"  # its sentence concludes that one of several things holds
    AT_POINT = "at point"  # it is about the point that the text has named
    ANY_REAL = "any real"  # it is stated for all real numbers, with no symbol named
    ANY_COMPLEX = "any complex"
    STEADY = "steady"  # its paragraph holds something constant
    DECAYING = "decaying"  # it is said to vanish at infinity
    UNIT_FOLLOWS = "unit follows"  # the words after it may be a unit that rescales it


# What stands before and after the words of each table.
FRAMES = {
    **dict.fromkeys(("paragraph", "sentence", "clause"), (WORD_START, WORD_END)),
    "opening": ("(?:^|[.?!¶]) ?", ""),
    "lead": (WORD_START, "[ ,:]*$"),
    "trailing": ("^ ?", ""),
}
LOOKS_BACK, LEAVES_CASE = (re.compile(f"[ .]*{GRAMMAR[key]}") for key in ("looks_back", "leaves_case"))
RENAMES = re.compile(GRAMMAR["renames"])

TOPICS = phrases("topics")
TOPICS["other algebra"] += "|" + TOPICS["other arithmetic"]
TOPIC_PATTERNS = {name: re.compile(f"{WORD_START}(?:{words}){WORD_END}") for name, words in TOPICS.items()}
ANY_TOPIC = re.compile(f"(?:^|(?! )){WORD_START}(?:{'|'.join(TOPICS.values())}){WORD_END}")
# These hold for the rest of the document. Those in PASSING_TOPICS end with their example, item or subsection.
LASTING_TOPICS = frozenset({"summation convention", "log base 2", "log base 10", "pauli", "phasor", "laplace"})
PASSING_TOPICS = frozenset(
    {"other algebra", "other arithmetic", "number base", "loose equality", "degrees", "implicit", "initial conditions"}
)
# In a text on quantum theory, these beside a printed matrix or in a commutator can only be Pauli's matrices.
PAULI_USE = re.compile(r"(?s)[\[{]\s*\\sigma_\{?[xyz123]\}?\s*,|^(?>.*?\\sigma_\{?[xyz123]).*\\begin\{[pb]matrix\}")
GROUP_COMMUTATOR = re.compile(r"\[(\w), ?(\w)\] ?:?= ?(?:(?:\1|\2)(?:\^\{-1\})? ?){4}")
DECIMAL_COMMA = re.compile(r"\d\{,\}(?:\d{1,2}|\d{4,})(?!\d)|(?<![\d,(\[{])0(?:,|\{,\})\d\d")
RING = re.compile(
    r"\\[QR]+\s*/\s*\\Z+\b"
    r"|\\mathbb\s*\{?[QR]\}?\s*/\s*\\mathbb|\\mathbb\s*\{?[ZF]\}?\s*(?:_\s*\{?[\dpqnm]|/)|GF\}?\("
)

_LINE_START = r"[\r\n](?:[ \t{*]|\\[a-zA-Z]+)*"
TYPED_HEADING = re.compile(
    _LINE_START
    + rf"(?:{GRAMMAR['heading']}[ ~]|Q)\d[\d.]*[.:}}*)]"
    + r"|[\r\n]\\[a-zA-Z]+\{\d+\.\d+\}\s*[\r\n]"
    + rf"|[\r\n][ \t]*\\(?i:{GRAMMAR['heading']})(?![a-zA-Z])"
    + r"|(?:(?:\r\n?+|\n)[ \t]*+){2}(?:\\(?!textbf)[a-z]++\s*+){0,12}+(?:\\textbf\{|\{\\bf )\d+[.)]"
    + rf"|\b{GRAMMAR['next_example']}\b"
)
OR = re.compile(rf"[\s,~]*{GRAMMAR['or']}(?![a-z])[\s~]*")
POINT, HERE = re.compile(f"{GRAMMAR['point']} ?$"), re.compile(rf"[ .]*{GRAMMAR['here']}\b")
TAG = re.compile(r"\\tag\*?\s*\{([^{}]*)\}")
CONDITIONAL_NOTE = re.compile(rf"\W*{GRAMMAR['if']}\b")
# Any part or case but the first, typed by hand: "(b)", "Case 2:", "2. Fall:".
TYPED_PART = re.compile(
    _LINE_START
    + rf"(?:\((?:[b-h]|ii+|iv)\)[ ~}}]|{GRAMMAR['case']}[ ~]\(?(?:[2-9b-hB-H]|(?i:ii+|iv))\b"
    + rf"|[2-9]\.[ ~]?{GRAMMAR['case']}\b)"
)


@cache
def _patterns(table: str, language: str) -> dict[Cue, re.Pattern[str]]:
    before, after = FRAMES[table]
    return {Cue[key.upper()]: re.compile(before + words + after) for key, words in phrases(table, language).items()}


@lru_cache(maxsize=65536)
def cues_in(text: str, table: str, language: str = ANY_LANGUAGE) -> frozenset[Cue]:
    return frozenset(cue for cue, pattern in _patterns(table, language).items() if pattern.search(text))


def find_cues(sentence: str, lead: str, language: str) -> frozenset[Cue]:
    places = {"sentence": sentence, "opening": sentence, "clause": lead, "lead": lead}
    found = frozenset().union(*(cues_in(text, table, language) for table, text in places.items()))
    return found - {Cue.CONDITION} if Cue.IDENTITY in found else found


def shows_decimal_commas(formula: str, language: str) -> bool:
    """Whether a formula has one that is no thousands separator, or stands in a language that writes them."""
    is_usual = LANGUAGES.get(language, {}).get("grammar", {}).get("decimal_mark") == [","]
    return "," in formula and (is_usual or bool(DECIMAL_COMMA.search(formula)))


@lru_cache(maxsize=16384)
def plain(prose: str) -> str:
    """Prose in lower case, without markup. A paragraph break becomes `¶`."""
    text = re.sub(
        r"\\(?:label|index|cite\w*|includegraphics)(?:\[[^\[\]]*\])?\{[^{}]*\}|(?<=\])\([^()\s]*\)", "", prose
    )
    text = re.sub(r"(?:\r\n?+|\n)[ \t]*(?:\r\n?+|\n)\s*", "¶", text.replace("¶", " ").replace("§", " "))
    text = re.sub(r"\\(?:eq|c|C|auto)?ref\*?\{[^{}]*\}", "eq", text)
    return re.sub(r"(?:\\[a-zA-Z]+\*?|\\.|[{}\[\]~*_\s])+", " ", text).lower()


@lru_cache(maxsize=16384)
def find_topics(prose: str) -> frozenset[str]:
    text, at, found = plain(prose), 0, set[str]()
    while place := ANY_TOPIC.search(text, at):
        found.update(name for name, pattern in TOPIC_PATTERNS.items() if pattern.match(text, place.start()))
        at = place.start() + 1
    return frozenset(found)
