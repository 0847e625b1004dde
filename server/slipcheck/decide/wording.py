"""Remarks into sentences, from the templates in `sentences.toml` here and in the folder of each theory."""

import tomllib
from pathlib import Path
from string import Formatter

from slipcheck.evidence import Reason, Remark
from slipcheck.expr.errors import Obstacle

SENTENCE_FILES = (
    Path(__file__).with_name("sentences.toml"),
    *sorted(Path(__file__).parents[1].glob("theories/*/sentences.toml")),
)
SENTENCES: dict[str, str] = {
    name: text for path in SENTENCE_FILES for name, text in tomllib.loads(path.read_text("utf-8")).items()
}


class _Filler(Formatter):
    def format_field(self, value: object, format_spec: str) -> str:
        if isinstance(value, Remark | Obstacle):
            return sentence(value)
        if not isinstance(value, tuple):
            return "" if value is None else format(value, format_spec)
        parts = [self.format_field(part, "") for part in value]
        return ", ".join(f"`{part}`" for part in parts) if format_spec == "code" else (format_spec or ", ").join(parts)


def sentence(reason: Reason) -> str:
    return _Filler().format(SENTENCES[reason.name], *reason.values) if isinstance(reason, Remark) else reason.text
