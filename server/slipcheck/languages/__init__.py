"""The words that slipcheck knows in each language.

Every `.toml` file in this folder is one language. A theory adds its own in a `words.toml`, as `[en.topics]` and so on.
"""

import re
import tomllib
from collections import Counter
from functools import lru_cache
from pathlib import Path

Tables = dict[str, dict[str, list[str]]]


def _read_languages(folder: Path) -> dict[str, Tables]:
    found = {path.stem: tomllib.loads(path.read_text("utf-8")) for path in sorted(folder.glob("*.toml"))}
    for path in sorted(folder.parent.glob("theories/*/words.toml")):
        for language, tables in tomllib.loads(path.read_text("utf-8")).items():
            for table, entries in tables.items():
                for key, words in entries.items():
                    found[language].setdefault(table, {}).setdefault(key, []).extend(words)
    return found


LANGUAGES = _read_languages(Path(__file__).parent)
ANY_LANGUAGE = ""
LONGEST_WORD = 40
# A language with a script of its own lists no common words: its cues cannot be mistaken for another's.
COMMON_WORDS = {
    name: frozenset("|".join(own["grammar"]["common"]).split("|"))
    for name, own in LANGUAGES.items()
    if "common" in own.get("grammar", {})
}
# Chinese and Japanese set no space between words, so only these letters make a word go on.
_LETTER = "a-zß-öø-ÿа-яё"
WORD_START, WORD_END = rf"(?:(?<![{_LETTER}\\])|(?![{_LETTER}]))", rf"(?:(?![{_LETTER}])|(?<![{_LETTER}]))"


def phrases(table: str, language: str = ANY_LANGUAGE) -> dict[str, str]:
    """For each key of a table, one regular expression that matches its words."""
    tables = [
        own.get(table, {})
        for name, own in LANGUAGES.items()
        if language in (name, ANY_LANGUAGE) or name not in COMMON_WORDS
    ]
    entries = {key: [entry for own in tables for entry in own.get(key, ())] for key in LANGUAGES["en"][table]}
    return {key: _bounded(f"(?:{'|'.join(own)})") for key, own in entries.items() if own}


def _bounded(pattern: str) -> str:
    """No word is endless. Otherwise a long run of letters or digits would be read to its end from each of them."""
    return pattern.replace(r"\w*", rf"\w{{0,{LONGEST_WORD}}}").replace(r"\w+", rf"\w{{1,{LONGEST_WORD}}}")


@lru_cache(maxsize=16384)
def language_of(text: str) -> str:
    """The language whose common words a lower-case text has most of, if one stands out."""
    words = re.findall(rf"[{_LETTER}]+", text)
    counts = Counter({name: sum(word in common for word in words) for name, common in COMMON_WORDS.items()})
    (likeliest, most), (_, second) = counts.most_common(2)
    return likeliest if most > second + 1 else ANY_LANGUAGE


GRAMMAR = phrases("grammar")
