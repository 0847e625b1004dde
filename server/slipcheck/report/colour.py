"""Colour on a terminal."""

import os
from collections.abc import Callable
from typing import TextIO

Paint = Callable[[str, str], str]  # a style's name and a text
STYLES = {
    "error": "1;31",
    "warning": "1;33",
    "verified": "1;32",
    "inconclusive": "1;36",
    "given": "2",
    "margin": "1;34",
    "strong": "1",
}


def plain(style: str, text: str) -> str:
    return text


def coloured(style: str, text: str) -> str:
    return f"\x1b[{STYLES[style]}m{text}\x1b[0m" if text else ""


def is_terminal(stream: TextIO | None) -> bool:
    return stream is not None and stream.isatty() and os.environ.get("TERM") != "dumb"


def paint_for(stream: TextIO) -> Paint:
    """`NO_COLOR` outranks `FORCE_COLOR`, which outranks what the stream is."""
    wanted = os.environ.get("FORCE_COLOR", "") not in ("", "0") or (is_terminal(stream) and _knows_escapes())
    return coloured if wanted and not os.environ.get("NO_COLOR") else plain


def _knows_escapes() -> bool:
    """The old Windows console prints them as text."""
    return os.name != "nt" or any(name in os.environ for name in ("WT_SESSION", "TERM", "TERM_PROGRAM"))
