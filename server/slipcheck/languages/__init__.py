"""The words that slipcheck knows in each language. Every `.toml` file in this folder is one language."""

import tomllib
from pathlib import Path

LANGUAGES: dict[str, dict[str, dict[str, list[str]]]] = {
    path.stem: tomllib.loads(path.read_text("utf-8")) for path in sorted(Path(__file__).parent.glob("*.toml"))
}


def phrases(table: str) -> dict[str, str]:
    """For each key of a table, one regular expression that matches its words in any language."""
    return {
        key: f"(?:{'|'.join(entry for own in LANGUAGES.values() for entry in own.get(table, {}).get(key, ()))})"
        for key in LANGUAGES["en"][table]
    }


GRAMMAR = phrases("grammar")
# Where a word in Latin letters starts and ends. Other scripts may set no space between words.
WORD_START, WORD_END = r"(?<![a-zà-ÿß\\])", r"(?:(?![a-zà-ÿß])|(?<![a-zà-ÿß]))"
