"""A message as HTML, with its mathematics typeset. Whatever comes from the document stays text."""

import re
from collections.abc import Iterable, Mapping
from html import escape

from slipcheck.report.wording import printable

# Besides what stands between backticks, the values of a counterexample are mathematics: `at \gamma = 1, t = 4`.
MATHEMATICS = re.compile(
    r"`([^`]*)`|(?<!\S)((?:\\[a-zA-Z]+ (?=\S+ = ))?[\\a-zA-Z][^\s`]* = -?\d+(?:[./]\d+)?(?![^\s,;])|\\[^\s`]*[\w}])"
)
CODE = re.compile(r"(?:%|<!--|\.\.) slipcheck|--[a-z]|(?:assume|let|dim|units|expect)\b|[a-z_-]{5,}$")
POWER = re.compile(r"(?<=\w)\^(-?\d+(?:/\d+)?)")


def phrases_in(messages: Iterable[str]) -> set[str]:
    """What is worth typesetting. A directive or a name is better shown as typed."""
    found = (own[1] or own[2] for message in messages for own in MATHEMATICS.finditer(message))
    return {phrase for phrase in found if phrase and not CODE.match(phrase)}


def prose(message: str, typeset: Mapping[str, str]) -> str:
    parts, at = [], 0
    for found in MATHEMATICS.finditer(message):
        phrase = found[1] or found[2] or ""
        parts += [_words(message[at : found.start()]), typeset.get(phrase) or f"<code>{text(phrase)}</code>"]
        at = found.end()
    return "".join([*parts, _words(message[at:])])


def _words(words: str) -> str:
    return POWER.sub(lambda power: f"<sup>{power[1].replace('-', '&minus;')}</sup>", text(words))


def text(words: str) -> str:
    return escape(printable(words))
