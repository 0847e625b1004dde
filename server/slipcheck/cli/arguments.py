"""The kinds of argument that several commands take."""

import argparse
import re
from pathlib import Path

from slipcheck.cli.main import UsageError

PLACE = re.compile(r"(.+?):([0-9]{1,9})(?:-([0-9]{1,9})|:[0-9]+)?")


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"`{text}` is not a positive whole number")
    return int(text)


def read_place(text: str, *, several: bool) -> tuple[Path, int, int]:
    """A file with its first and last line. A column is allowed, so that a place can be pasted from a report."""
    found = PLACE.fullmatch(text)
    if found is None or (found[3] and not several):
        raise UsageError(f"`{text}` is not FILE:LINE" + " or FILE:FIRST-LAST" * several)
    path, first, last = Path(found[1]), int(found[2]), int(found[3] or found[2])
    if not 1 <= first <= last:
        raise UsageError(f"`{text}` names no line: they count from 1, and the first cannot follow the last")
    if path.is_dir():
        raise UsageError(f"{path} is a folder, not a file")
    return path, first, last
