"""What a text says about its units. These topics last to the end of the document."""

import re
from collections.abc import Iterable
from functools import lru_cache

from slipcheck.languages import phrases
from slipcheck.prose import cues
from slipcheck.prose.quantity_names import CONSTANTS
from slipcheck.sources.items import Item

# The units of the constants that each system sets to 1.
SYSTEMS = {
    "si": (),
    "natural": ("m/s", "J s", "J/K", "F/m"),
    "geometric": ("m/s", "N m^2/kg^2", "J/K", "F/m"),
    "gaussian": ("F/m",),
}
SET_TO_ONE = {"c": "m/s", r"\hbar": "J s", "G": "N m^2/kg^2", "k_B": "J/K"}
WORDS = phrases("units") | {name: constant.words for name, constant in CONSTANTS.items()}
PATTERNS = {topic: re.compile(words) for topic, words in WORDS.items()}
ANY_TOPIC = re.compile("|".join(WORDS.values()))
_CONSTANT = r"(?<![a-zA-Z_^\\])(c|\\hbar|G|k_B)"
_EQUATED = rf"{_CONSTANT}(?:=|\\equiv)"
ONES = re.compile(rf"{_EQUATED}(?>{_EQUATED}|[\w\\*]{{1,16}}=){{0,10}}?1(?![\d/^]|\.\d|\\times)")


def unit_topics(items: Iterable[Item]) -> frozenset[str]:
    return frozenset().union(*(topics_in(item.prose, item.text if item.is_formula else "") for item in items))


@lru_cache(maxsize=16384)
def topics_in(prose: str, formula: str) -> frozenset[str]:
    """A formula such as `\\hbar = c = 1` gives the topics `\\hbar = 1` and `c = 1`."""
    text = cues.plain(prose)
    found = {topic for topic, pattern in PATTERNS.items() if pattern.search(text)} if ANY_TOPIC.search(text) else set()
    if len(formula) < 120 and "1" in formula:
        for match in ONES.finditer(re.sub(r"\\(?:mathrm|rm|text)|[\s{}&]", "", formula.replace(r"\pi", "*"))):
            found.update(f"{name} = 1" for name in re.findall(_CONSTANT, match[0]))
    return frozenset(found)
